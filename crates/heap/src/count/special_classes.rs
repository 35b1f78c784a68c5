//! The few classes whose instances need more than counting: class loaders, stack chunks and ART's strings.

use foldhash::{HashMap, HashSet};
use hg_hprof::{ClassDump, Id, IdSize, ValueType};
use serde::{Deserialize, Serialize};

use super::census::Part;
use super::{Art, SHADOW_CLASS};

pub(crate) const STACK_CHUNK: &str = "jdk.internal.vm.StackChunk";

/// Where a virtual thread's stack chunk says how long it is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct StackSizeField {
    pub(crate) class: Id,
    offset: usize,
}

impl StackSizeField {
    /// Of an instance of any class. Only a stack chunk has one.
    #[inline(always)]
    pub(crate) fn extent(field: Option<Self>, class: Id, fields: &[u8]) -> u32 {
        field.filter(|field| field.class == class).and_then(|field| field.words(fields)).unwrap_or(0)
    }

    pub(crate) fn words(self, fields: &[u8]) -> Option<u32> {
        fields.get(self.offset..)?.first_chunk().map(|bytes| u32::from_be_bytes(*bytes))
    }
}

/// Made from the classes that precede the first object, and handed to every worker.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SpecialClasses {
    pub(crate) stack_size: Option<StackSizeField>,
    pub(super) loader_classes: HashSet<Id>,
    pub(crate) art: Option<Art>,
}

impl SpecialClasses {
    pub(super) fn of(part: &Part, classes: &[ClassDump], id_size: IdSize) -> SpecialClasses {
        let wanted = [
            &b"jdk/internal/vm/StackChunk"[..],
            b"java/lang/ClassLoader",
            b"size",
            b"java.lang.String",
            SHADOW_CLASS.as_bytes(),
        ];
        let mut symbols = [None; 5];
        for (id, text) in part.symbols.iter() {
            if let Some(found) = wanted.iter().position(|name| *name == text) {
                symbols[found] = Some(id);
            }
        }
        let [chunk, loader, size, dotted_string, shadow] = symbols;
        let class_named =
            |symbol| part.class_names.iter().find(|entry| Some(entry.1) == symbol).map(|entry| entry.0);

        let stack_size = class_named(chunk).and_then(|class| {
            let fields = &classes.iter().find(|dump| dump.id == class)?.fields;
            let place =
                fields.iter().position(|&(name, kind)| Some(name) == size && kind == ValueType::Int)?;
            let offset = fields[..place].iter().map(|(_, kind)| kind.width(id_size.bytes())).sum();
            Some(StackSizeField { class, offset })
        });

        let mut subclasses: HashMap<Id, Vec<Id>> = HashMap::default();
        for class in classes {
            subclasses.entry(class.superclass).or_default().push(class.id);
        }
        let mut loader_classes = HashSet::default();
        let mut pending = Vec::from_iter(class_named(loader));
        while let Some(class) = pending.pop() {
            loader_classes.insert(class);
            pending.extend(subclasses.remove(&class).unwrap_or_default());
        }
        let art = shadow.and(class_named(dotted_string)).map(|string_class| Art { string_class });
        SpecialClasses { stack_size, loader_classes, art }
    }

    /// Whether ranges of the file can be counted apart. Not on ART, where a record may belong to the one
    /// before it.
    pub fn allows_splitting(&self) -> bool {
        self.art.is_none()
    }

    pub(super) fn covers(&self, class: Id) -> bool {
        self.loader_classes.contains(&class)
            || self.art.is_some_and(|art| art.string_class == class)
            || self.stack_size.is_some_and(|field| field.class == class)
    }
}
