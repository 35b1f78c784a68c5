//! The classes of one dump, with stand-ins for those that objects name and no record describes.

pub(crate) mod android;
mod interfaces;
mod library_shapes;
mod roles;

use std::iter::successors;
use std::ops::Index;
use std::sync::Arc;

use foldhash::HashMap;
use hg_hprof::{ClassDump, Id, Value, ValueType};
use serde::{Deserialize, Serialize};

use crate::count::{Names, Tally};
pub use android::is_invented;
pub use interfaces::Interfaces;
pub(crate) use interfaces::loose;
pub(crate) use roles::role_by_class;
pub use roles::{Role, Shape};

pub(crate) const OBJECT: &str = "java.lang.Object";
pub(crate) const CLASS: &str = "java.lang.Class";
pub const STRING: &str = "java.lang.String";
/// How the name made up for a class without one starts.
pub(crate) const NAMELESS: &str = "<unknown class";

/// A deeper chain of superclasses is cut, as is a circular one.
const DEEPEST: u32 = 1000;

/// Classes are numbered so that each comes after its superclass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClassId(pub(crate) u32);

impl ClassId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Arc<str>,
    pub kind: ValueType,
    /// The dump lists this field, but the Java class does not have it.
    pub(crate) is_hidden: bool,
}

impl Field {
    /// Whether the field may have this name. An ambiguous mapping gives a field several, joined by `|`.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.name.split('|').any(|own| own == name)
    }
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: Arc<str>,
    /// The class object, if the dump has a record of it.
    pub object: Option<Id>,
    pub superclass: Option<ClassId>,
    pub loader: Id,
    pub signers: Id,
    pub protection_domain: Id,
    pub(crate) fields: Vec<Field>,
    pub(crate) statics: Vec<(Field, Value)>,
    /// See [`ClassDump::instance_bytes`].
    pub(crate) stated_bytes: u32,
    /// On Android, what its class object takes beyond the stated size of a `Class`.
    pub(crate) stated_class_bytes: Option<u64>,
    /// Whether it and all its superclasses have records.
    pub(crate) is_complete: bool,
    depth: u32,
}

impl Class {
    pub(crate) fn declares(&self, field: &str) -> bool {
        self.fields.iter().any(|own| &*own.name == field)
    }

    /// Whether it declares a reference of this name, as a field or a static.
    pub fn has_reference(&self, name: &str) -> bool {
        let mut all = self.fields.iter().chain(self.statics.iter().map(|(field, _)| field));
        all.any(|field| &*field.name == name && field.kind == ValueType::Reference)
    }

    pub fn static_value(&self, name: &str) -> Option<Value> {
        self.statics.iter().find(|(field, _)| &*field.name == name).map(|found| found.1)
    }

    pub fn statics(&self) -> impl Iterator<Item = (&str, Value)> + Clone {
        self.statics.iter().map(|(field, value)| (&*field.name, *value))
    }

    /// The names of the statics that the source declares, without those that the dump's writer invented.
    pub fn static_names(&self) -> impl Iterator<Item = &str> {
        self.statics.iter().map(|(field, _)| &*field.name).filter(|name| !is_invented(name))
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| !field.is_hidden)
    }

    pub fn package(&self) -> &str {
        self.name.rsplit_once('.').map_or("", |(package, _)| package)
    }

    pub fn simple_name(&self) -> &str {
        self.name.rsplit_once('.').map_or(&self.name, |(_, simple)| simple)
    }
}

#[derive(Clone)]
pub struct Classes {
    all: Vec<Class>,
    by_object: HashMap<Id, ClassId>,
    by_name: HashMap<Arc<str>, Vec<ClassId>>,
    /// The class of each entry in the tally's `instances`. The next two do the same for its arrays.
    pub(crate) of_instances: Vec<ClassId>,
    pub(crate) of_object_arrays: Vec<ClassId>,
    pub of_primitive_arrays: [ClassId; 8],
    /// `java.lang.Class`.
    pub of_class_objects: ClassId,
}

impl Classes {
    pub(crate) fn new(names: &Names, dumps: Vec<ClassDump>, tally: &Tally) -> Classes {
        let mut waiting: HashMap<Id, &ClassDump> = dumps.iter().rev().map(|dump| (dump.id, dump)).collect();
        // Growing would take twice the room again, which a limit of memory does not allow for.
        let unrecorded = tally.instances.iter().filter(|instances| !waiting.contains_key(&instances.class));
        let most_stand_ins = unrecorded.count() + tally.object_arrays.len() + ValueType::PRIMITIVES.len() + 1;
        let mut classes = Classes {
            all: Vec::with_capacity(dumps.len() + most_stand_ins),
            by_object: HashMap::default(),
            by_name: HashMap::default(),
            of_instances: Vec::new(),
            of_object_arrays: Vec::new(),
            of_primitive_arrays: [ClassId(0); 8],
            of_class_objects: ClassId(0),
        };
        let name_of = |id: Id| names.class(id).unwrap_or_else(|| format!("{NAMELESS} {:#x}>", id.0).into());

        for dump in &dumps {
            let lineage: Vec<_> =
                successors(waiting.remove(&dump.id), |sub| waiting.remove(&sub.superclass)).collect();
            for dump in lineage.into_iter().rev() {
                classes.add_record(name_of(dump.id), dump, names);
            }
        }

        for instances in &tally.instances {
            let recorded = classes.with_object(instances.class);
            let class = recorded.unwrap_or_else(|| classes.add_stand_in(name_of(instances.class), Id::NULL));
            classes.of_instances.push(class);
        }
        for &(id, _) in &tally.object_arrays {
            let recorded = classes.with_object(id);
            let name = name_of(id);
            let loader = recorded.map_or(Id::NULL, |class| classes[class].loader);
            // Some old writers give the class of the elements.
            let class = match recorded {
                _ if !name.ends_with("[]") => classes.add_stand_in(format!("{name}[]").into(), loader),
                Some(class) => class,
                None => classes.add_stand_in(name, loader),
            };
            classes.of_object_arrays.push(class);
        }
        classes.of_primitive_arrays =
            ValueType::PRIMITIVES.map(|kind| classes.boot_or_stand_in(&format!("{}[]", kind.keyword())));
        classes.of_class_objects = classes.boot_or_stand_in(CLASS);
        classes
    }

    fn add_record(&mut self, name: Arc<str>, dump: &ClassDump, names: &Names) {
        let superclass = self.with_object(dump.superclass).filter(|&class| self[class].depth < DEEPEST);
        let field = |name, kind| Field { name: names.field(name), kind, is_hidden: false };
        let class = self.add(Class {
            name,
            object: Some(dump.id),
            superclass,
            loader: dump.loader,
            signers: dump.signers,
            protection_domain: dump.protection_domain,
            fields: dump.fields.iter().map(|&(name, kind)| field(name, kind)).collect(),
            statics: dump.statics.iter().map(|&(name, kind, value)| (field(name, kind), value)).collect(),
            stated_bytes: dump.instance_bytes,
            stated_class_bytes: None,
            is_complete: superclass.map_or(dump.superclass == Id::NULL, |class| self[class].is_complete),
            depth: superclass.map_or(0, |class| self[class].depth + 1),
        });
        self.by_object.insert(dump.id, class);
    }

    fn add_stand_in(&mut self, name: Arc<str>, loader: Id) -> ClassId {
        let superclass = self.boot(OBJECT);
        let fields = Vec::new();
        let statics = Vec::new();
        self.add(Class {
            name,
            object: None,
            superclass,
            loader,
            signers: Id::NULL,
            protection_domain: Id::NULL,
            fields,
            statics,
            stated_bytes: 0,
            stated_class_bytes: None,
            is_complete: false,
            depth: 1,
        })
    }

    fn boot_or_stand_in(&mut self, name: &str) -> ClassId {
        self.boot(name).unwrap_or_else(|| self.add_stand_in(name.into(), Id::NULL))
    }

    fn add(&mut self, class: Class) -> ClassId {
        let id = ClassId(self.all.len() as u32);
        self.by_name.entry(class.name.clone()).or_default().push(id);
        self.all.push(class);
        id
    }

    /// The class whose class object is at this address.
    pub fn with_object(&self, id: Id) -> Option<ClassId> {
        self.by_object.get(&id).copied()
    }

    pub fn named(&self, name: &str) -> &[ClassId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The class of this name that the boot loader defined.
    pub fn boot(&self, name: &str) -> Option<ClassId> {
        self.named(name).iter().copied().find(|&class| self[class].loader == Id::NULL)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (ClassId, &Class)> + ExactSizeIterator + Clone {
        self.all.iter().enumerate().map(|(index, class)| (ClassId(index as u32), class))
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (ClassId, &mut Class)> {
        (0..).map(ClassId).zip(&mut self.all)
    }

    /// Rebuilds the lookup by name, after classes were renamed.
    pub(crate) fn index_names(&mut self) {
        self.by_name.clear();
        for (class, id) in self.all.iter().zip(0..) {
            self.by_name.entry(class.name.clone()).or_default().push(ClassId(id));
        }
    }

    /// The class, its superclass, and so on.
    pub fn ancestry(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        successors(Some(class), |&class| self[class].superclass)
    }

    /// As [`Self::ancestry`], but gives the classes and not their ids.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = &Class> {
        self.ancestry(class).map(|class| &self[class])
    }

    /// Whether the class or one of its superclasses has this name.
    pub fn extends(&self, class: ClassId, name: &str) -> bool {
        self.lineage(class).any(|class| &*class.name == name)
    }
}

impl Index<ClassId> for Classes {
    type Output = Class;

    #[inline(always)]
    fn index(&self, class: ClassId) -> &Class {
        &self.all[class.index()]
    }
}
