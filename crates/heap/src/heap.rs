//! One dump after counting: its classes, and the histogram under a layout.

mod field_place;
mod histogram;
mod layout;
mod rename;
mod types;

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use hg_hprof::{Header, Id, IdSize, Root, Value, ValueType};
use hg_protocol::{Problem, Runtime};

use crate::classes::{ClassId, Classes, Role, STRING, android, role_by_class};
use crate::count::{Art, Census, CountedDump, SpecialClasses, StackFrame, StackSizeField, Tally};
use crate::sizes::{HiddenFields, Inference, Rules, infer, marker_symbols};
pub use field_place::FieldPlace;
pub use histogram::Row;
use rename::DumpedNames;
pub use rename::{Original, Renamed};
pub use types::{Members, Types};

/// The symbol that a redacted dump has. The number is that of the rules for what is kept.
pub(crate) const REDACTED_MARK: &str = "heapglass redacted 1";

/// The symbols that tell something just by being in a dump.
pub(crate) fn marks() -> impl Iterator<Item = &'static str> {
    marker_symbols().chain([REDACTED_MARK])
}

/// What an object's size depends on, besides its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Instance,
    Array(ValueType),
    StackChunk,
    /// A string that holds its own characters.
    InlineString,
    ClassObject,
}

/// One dump's classes and histogram. It has nothing for each object: the index adds that.
#[derive(Clone)]
pub struct Heap {
    pub id_size: IdSize,
    pub runtime: Runtime,
    /// Heapglass has written it as a copy without values.
    pub is_redacted: bool,
    /// Where in the file its heap records start, and where the next dump's do.
    pub span: Range<u64>,
    pub classes: Classes,
    pub(crate) tally: Tally,
    pub stack_size: Option<StackSizeField>,
    pub(crate) art: Option<Art>,
    pub(crate) roots: Vec<Root>,
    pub(crate) frames_by_trace: HashMap<u32, Vec<Arc<StackFrame>>>,
    /// Up to JDK 20 or so, a class record has its fields in reverse order of declaration.
    pub(crate) lists_fields_backwards: bool,
    form_by_class: Vec<Form>,
    pub(crate) role_by_class: Vec<Role>,
    class_by_loader: HashMap<Id, ClassId>,
    hidden: HiddenFields,
    inference: Inference,
    rules: Rules,
    instance_bytes_by_class: Vec<u64>,
    /// For instances and arrays: the bytes without any elements, and the bytes of one element.
    sizing_by_class: Vec<Option<(u64, u8)>>,
    row_by_class: Vec<Row>,
    /// The names in the dump, once a mapping has replaced them.
    dumped_names: Option<Arc<DumpedNames>>,
}

impl Heap {
    /// Each dump in a counted file, and what is wrong with the file as a whole.
    pub fn all_in(census: Census, header: Header) -> (Vec<Heap>, Vec<Problem>) {
        let mut heaps = Vec::new();
        let problems = census.into_dumps(marks(), |dump| heaps.push(Heap::new(header, dump)));
        (heaps, problems)
    }

    fn new(Header { id_size, is_android, .. }: Header, dump: CountedDump) -> Heap {
        let CountedDump { span, names, special_classes, classes, mut tally, roots, frames_by_trace } = dump;
        let SpecialClasses { stack_size, art, .. } = *special_classes;
        let mut classes = Classes::new(names, classes, &tally);
        let runtime = android::runtime(&classes, is_android);
        match runtime {
            Runtime::Art => android::fold(&mut classes, &tally),
            // Its statics are in the array that `$staticOverhead` holds.
            Runtime::Dalvik => classes.iter_mut().for_each(|(_, class)| class.stated_class_bytes = Some(0)),
            Runtime::Jvm => {}
        }
        let hidden = HiddenFields::of(&classes, &names.markers);
        let inference = match runtime {
            Runtime::Jvm => infer(id_size, &classes, &hidden, &tally),
            Runtime::Art | Runtime::Dalvik => Inference::stated(android::LAYOUT, id_size),
        };

        let mut form_by_class = vec![Form::Instance; classes.iter().len()];
        let primitive_arrays = classes.of_primitive_arrays.iter().zip(ValueType::PRIMITIVES.map(Form::Array));
        let object_arrays =
            classes.of_object_arrays.iter().map(|class| (class, Form::Array(ValueType::Reference)));
        let chunk = stack_size.and_then(|field| classes.with_object(field.class));
        let strings = android::inline_strings(&classes, &tally);
        let others = (chunk.iter().zip([Form::StackChunk]))
            .chain(strings.iter().zip([Form::InlineString]))
            .chain([(&classes.of_class_objects, Form::ClassObject)]);
        for (class, form) in object_arrays.chain(primitive_arrays).chain(others) {
            form_by_class[class.index()] = form;
        }
        let loaders = std::mem::take(&mut tally.loaders).into_iter();
        let class_by_loader =
            loaders.filter_map(|(loader, class)| Some((loader, classes.with_object(class)?))).collect();

        let string_fields = classes.boot(STRING).map(|class| &classes[class].fields[..]);
        let mut heap = Heap {
            id_size,
            runtime,
            is_redacted: names.markers.contains(REDACTED_MARK),
            art,
            span,
            roots,
            frames_by_trace,
            lists_fields_backwards: runtime == Runtime::Jvm
                && matches!(string_fields, Some([_, .., last]) if &*last.name == "value"),
            role_by_class: role_by_class(&classes),
            classes,
            tally,
            stack_size,
            form_by_class,
            class_by_loader,
            hidden,
            rules: inference.rules,
            inference,
            instance_bytes_by_class: Vec::new(),
            sizing_by_class: Vec::new(),
            row_by_class: Vec::new(),
            dumped_names: None,
        };
        heap.set_layout(None);
        heap
    }

    #[inline(always)]
    pub fn form(&self, class: ClassId) -> Form {
        self.form_by_class[class.index()]
    }

    pub fn is_object_array(&self, class: ClassId) -> bool {
        self.form(class) == Form::Array(ValueType::Reference)
    }

    pub fn has_if_tables(&self) -> bool {
        android::lists_own_fields(&self.classes[self.classes.of_class_objects])
    }

    pub fn role(&self, class: ClassId) -> Role {
        self.role_by_class[class.index()]
    }

    /// The lengths of all arrays of references, added up.
    pub fn array_slots(&self) -> u64 {
        self.tally.object_arrays.iter().map(|(_, lengths)| lengths.sum).sum()
    }

    /// UTF-16 strings are in the byte order of the machine that was dumped.
    pub fn has_big_endian_text(&self) -> bool {
        self.boot_static("java.lang.StringUTF16", "HI_BYTE_SHIFT") == Some(Value::Integer(8))
    }

    pub fn boot_static(&self, class: &str, field: &str) -> Option<Value> {
        self.classes[self.classes.boot(class)?].static_value(field)
    }

    /// A thread's stack, the innermost frame first.
    pub fn frames(&self, trace: Option<u32>) -> &[Arc<StackFrame>] {
        trace.and_then(|trace| self.frames_by_trace.get(&trace)).map_or(&[], Vec::as_slice)
    }

    /// The class loaders that were met while counting, whether or not they have defined a class.
    pub fn loaders(&self) -> impl Iterator<Item = Id> {
        self.class_by_loader.keys().copied()
    }

    /// The class with most instances whose name differs only in case, package or the spelling of `$`.
    pub fn near_name(&self, name: &str) -> Option<&str> {
        let plain = |name: &str| format!(".{}", name.to_lowercase().replace('$', "."));
        let ending = plain(name);
        let near = self.classes.iter().filter(|(_, class)| plain(&class.name).ends_with(&ending));
        near.max_by_key(|&(id, _)| self.row(id).instances).map(|(_, class)| &*class.name)
    }

    /// Finds each class loader's own class, given the class of the object at an address. Android writes class
    /// records among the objects, so counting could not tell which objects are loaders.
    pub fn learn_loaders(&mut self, class_at: impl Fn(Id) -> Option<ClassId>) {
        let found =
            self.classes.iter().filter_map(|(_, class)| Some((class.loader, class_at(class.loader)?)));
        self.class_by_loader.extend(found);
    }

    pub fn loader_class(&self, loader: Id) -> Option<ClassId> {
        self.class_by_loader.get(&loader).copied()
    }
}
