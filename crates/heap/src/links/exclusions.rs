//! The references that a path must not use.

use foldhash::{HashMap, HashSet};

use super::Links;
use super::slots::static_references;
use crate::classes::ClassId;
use crate::heap::Heap;
use crate::index::{Index, ObjectId};

#[derive(Clone)]
enum Cut {
    Nothing,
    Slots(Vec<u32>),
    All,
    /// Each class object has statics of its own.
    ByObject,
}

impl Cut {
    fn has(&self, slot: u32) -> bool {
        matches!(self, Cut::All) || matches!(self, Cut::Slots(slots) if slots.contains(&slot))
    }
}

pub struct Exclusions {
    cut_by_class: Vec<Cut>,
    cut_by_class_object: HashMap<ObjectId, Cut>,
    /// The names that are neither a class nor a reference field in this dump.
    pub unknown: Vec<String>,
}

impl Exclusions {
    /// A name is a class, which covers its statics and subclasses, or a field as `pkg.Class.field`.
    pub fn new(heap: &Heap, index: &Index, links: &Links, names: &[String]) -> Exclusions {
        let (classes, mut unknown) = (&heap.classes, Vec::new());
        let mut is_excluded = vec![false; classes.iter().len()];
        let mut fields: HashSet<(ClassId, &str)> = HashSet::default();
        for name in names {
            classes.named(name).iter().for_each(|class| is_excluded[class.index()] = true);
            let (owner, field) = name.rsplit_once('.').unwrap_or_default();
            let owners = classes.named(owner).iter().copied().filter(|&class| {
                classes[class].declares(field)
                    || static_references(&classes[class]).any(|own| &*own.0.name == field)
            });
            let owners: Vec<ClassId> = owners.collect();
            if owners.is_empty() && classes.named(name).is_empty() {
                unknown.push(name.clone());
            }
            fields.extend(owners.into_iter().map(|class| (class, field)));
        }

        let (mut cut_by_class, mut cut_by_class_object) = (Vec::new(), HashMap::default());
        for (id, class) in classes.iter() {
            is_excluded[id.index()] |=
                class.superclass.is_some_and(|superclass| is_excluded[superclass.index()]);
            let cut = |slots: Vec<u32>| match slots.is_empty() {
                _ if is_excluded[id.index()] => Cut::All,
                true => Cut::Nothing,
                false => Cut::Slots(slots),
            };
            let own = links
                .slots
                .fields(heap, id)
                .filter(|(_, owner, field)| fields.contains(&(*owner, &field.name)));
            cut_by_class.push(cut(own.map(|found| found.0).collect()));
            let statics = static_references(class)
                .zip(0..)
                .filter(|((field, _), _)| fields.contains(&(id, &field.name)));
            let statics = cut(statics.map(|found| found.1).collect());
            if let Some(object) = class.object.and_then(|object| index.find(object)) {
                cut_by_class_object.extend((!matches!(statics, Cut::Nothing)).then_some((object, statics)));
            }
        }
        if !is_excluded[classes.of_class_objects.index()] {
            cut_by_class[classes.of_class_objects.index()] = Cut::ByObject;
        }
        Exclusions { cut_by_class, cut_by_class_object, unknown }
    }

    #[inline(always)]
    pub(crate) fn cuts(&self, index: &Index, source: ObjectId, slot: u32) -> bool {
        match &self.cut_by_class[index.class(source).index()] {
            Cut::Nothing => false,
            Cut::ByObject => self.cut_by_class_object.get(&source).is_some_and(|cut| cut.has(slot)),
            cut => cut.has(slot),
        }
    }
}
