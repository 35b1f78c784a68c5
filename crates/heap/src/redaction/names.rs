//! Tells the symbols that name classes, fields and methods from the rest. A JVM dumps its whole table, which
//! has every string literal of the program too.

use foldhash::HashSet;
use hg_hprof::{ClassDump, Frame, Id, Object, Part, Visitor};

use crate::heap::marks;

/// The constants by which tools work out the sizes of objects, and the order of a string's bytes.
const KEPT_STATICS: [&str; 5] = [
    "ADDRESS_SIZE",
    "ARRAY_BYTE_BASE_OFFSET",
    "ARRAY_OBJECT_BASE_OFFSET",
    "ARRAY_OBJECT_INDEX_SCALE",
    "HI_BYTE_SHIFT",
];
/// ART gives the fields of a class object as statics with this prefix.
const ART_CLASS_FIELD: &[u8] = b"$class$";

/// What a first walk over the file finds.
pub struct NeededSymbols {
    marks: HashSet<&'static [u8]>,
    pub(super) names: HashSet<Id>,
    pub(super) named_classes: HashSet<Id>,
    /// The names of the statics that a boot class keeps, and of those that any class does.
    pub(super) boot_statics: HashSet<Id>,
    pub(super) class_fields: HashSet<Id>,
}

impl Default for NeededSymbols {
    fn default() -> Self {
        let (names, named_classes, boot_statics, class_fields) = Default::default();
        NeededSymbols {
            marks: marks().map(str::as_bytes).collect(),
            names,
            named_classes,
            boot_statics,
            class_fields,
        }
    }
}

impl Visitor for NeededSymbols {
    #[inline(always)]
    fn object(&mut self, _: Object, _: u64, _: &[u8]) {}

    fn symbol(&mut self, id: Id, text: &[u8]) {
        if self.marks.contains(text) {
            self.names.insert(id);
        } else if text.starts_with(ART_CLASS_FIELD) {
            self.class_fields.insert(id);
        } else if KEPT_STATICS.iter().any(|name| name.as_bytes() == text) {
            self.boot_statics.insert(id);
        }
    }

    fn class(&mut self, class: ClassDump) {
        self.names.extend(class.fields.iter().map(|field| field.0));
        self.names.extend(class.statics.iter().map(|field| field.0));
    }

    fn class_name(&mut self, _: u32, class: Id, symbol: Id) {
        self.named_classes.insert(class);
        self.names.insert(symbol);
    }

    fn frame(&mut self, _: Id, frame: Frame) {
        self.names.extend([frame.method, frame.file]);
    }

    fn part(&mut self, part: Part) {
        if let Part::Name(symbol) = part {
            self.names.insert(symbol);
        }
    }
}
