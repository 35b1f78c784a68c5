//! Numbers an object's references, so that an edge's slot tells what it is.
//!
//! An instance or array has its class first, unless that is a root anyway, and then its fields or
//! elements. A class object has its statics, and then the four in [`CLASS_LINKS`]. A thread's locals and
//! a loader's classes come after all that.

use hg_graph::{Graph, OutOfMemory};
use hg_hprof::{Id, ValueType};
use serde::{Deserialize, Serialize};

use super::Via;
use crate::classes::{Class, ClassId, Field};
use crate::heap::{Form, Heap};
use crate::index::{Index, ObjectId};

const REFERENCE: &str = "java.lang.ref.Reference";
const SOFT_REFERENCE: &str = "java.lang.ref.SoftReference";
const CLASS_LINKS: [Via; 4] = [Via::Superclass, Via::Loader, Via::Signers, Via::ProtectionDomain];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct FieldSlot {
    /// Within the instance's data.
    pub(super) offset: u32,
    pub(super) is_referent: bool,
    declarer: ClassId,
    field: u16,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct ClassSlots {
    pub(super) class_object: Option<Id>,
    pub(super) fields: Vec<FieldSlot>,
    /// How much of an instance's data holds all its references.
    pub(super) bytes: usize,
    pub(super) is_soft: bool,
    pub(super) is_object_array: bool,
}

pub(super) struct Slots {
    pub(super) by_class: Vec<ClassSlots>,
}

pub(super) fn static_references(class: &Class) -> impl Iterator<Item = (&Field, Id)> {
    let references = class.statics.iter().filter(|(field, _)| field.kind == ValueType::Reference);
    references.map(|(field, value)| (field, value.target().unwrap_or(Id::NULL)))
}

pub(super) fn class_links(heap: &Heap, class: &Class) -> [Id; CLASS_LINKS.len()] {
    let superclass = class.superclass.and_then(|superclass| heap.classes[superclass].object);
    [superclass.unwrap_or(Id::NULL), class.loader, class.signers, class.protection_domain]
}

impl Slots {
    pub(super) fn new(heap: &Heap) -> Slots {
        let without_fields = |(id, class): (ClassId, &Class)| ClassSlots {
            class_object: class.object.filter(|&object| class.loader != Id::NULL && object != Id::NULL),
            is_object_array: heap.form(id) == Form::Array(ValueType::Reference),
            ..ClassSlots::default()
        };
        let mut by_class: Vec<ClassSlots> = heap.classes.iter().map(without_fields).collect();
        for (instances, &class) in heap.tally.instances.iter().zip(&heap.classes.of_instances) {
            if heap.has_known_fields(class)
                && !matches!(heap.form(class), Form::Array(_) | Form::InlineString)
            {
                by_class[class.index()].find_fields(heap, class, instances.field_bytes);
            }
        }
        Slots { by_class }
    }

    /// It has room for every slot, nulls too, but for no more than `most_entries`.
    pub(super) fn empty_graph(&self, heap: &Heap, most_entries: u64) -> Result<Graph, OutOfMemory> {
        // An extra edge may need an entry for the empty slots before it.
        const EXTRA: u64 = 2;
        let of_class = |(id, class)| {
            let own = u64::from(self.first_own(id)) + self.fields(heap, id).count() as u64;
            heap.row(id).instances * own
                + (static_references(class).count() + CLASS_LINKS.len()) as u64
                + EXTRA
        };
        let entries = heap.classes.iter().map(of_class).sum::<u64>() + heap.array_slots();
        let entries = (entries + EXTRA * heap.roots.len() as u64).min(most_entries);
        let objects = u32::try_from(heap.grand_total().instances).or(Err(OutOfMemory))?;
        Graph::with_room(objects, usize::try_from(entries).or(Err(OutOfMemory))?)
    }

    pub(super) fn first_own(&self, class: ClassId) -> u32 {
        self.by_class[class.index()].class_object.is_some().into()
    }

    /// Each reference field's slot and declaring class.
    pub(super) fn fields<'a>(
        &self,
        heap: &'a Heap,
        class: ClassId,
    ) -> impl Iterator<Item = (u32, ClassId, &'a Field)> {
        let first = self.first_own(class);
        self.by_class[class.index()].fields.iter().enumerate().map(move |(place, slot)| {
            (
                first + place as u32,
                slot.declarer,
                &heap.classes[slot.declarer].fields[usize::from(slot.field)],
            )
        })
    }

    #[inline(always)]
    pub(super) fn count(&self, heap: &Heap, index: &Index, object: ObjectId) -> u32 {
        let class = index.class(object);
        let slots = &self.by_class[class.index()];
        match index.described_class(object) {
            Some(described) => {
                (static_references(&heap.classes[described]).count() + CLASS_LINKS.len()) as u32
            }
            None if slots.is_object_array => self.first_own(class).saturating_add(index.extent(object)),
            None => self.first_own(class) + slots.fields.len() as u32,
        }
    }

    /// What one of an object's slots stands for. Past its own slots, the error is an index into its extra
    /// edges.
    pub(super) fn via<'a>(
        &self,
        heap: &'a Heap,
        index: &Index,
        object: ObjectId,
        slot: u32,
    ) -> Result<Via<'a>, u32> {
        let class = index.class(object);
        let slots = &self.by_class[class.index()];
        let via = match (index.described_class(object), slot.checked_sub(self.first_own(class))) {
            (Some(described), _) => {
                let statics = static_references(&heap.classes[described]);
                statics.map(|(field, _)| Via::Static(described, field)).chain(CLASS_LINKS).nth(slot as usize)
            }
            (None, None) => Some(Via::Class),
            (None, Some(own)) if slots.is_object_array => {
                (own < index.extent(object)).then_some(Via::Element(own))
            }
            (None, Some(own)) => slots.fields.get(own as usize).map(|slot| {
                Via::Field(slot.declarer, &heap.classes[slot.declarer].fields[usize::from(slot.field)])
            }),
        };
        via.ok_or_else(|| slot - self.count(heap, index, object))
    }
}

impl ClassSlots {
    fn find_fields(&mut self, heap: &Heap, class: ClassId, data_bytes: u32) {
        let mut end = 0;
        for declarer in heap.classes.ancestry(class) {
            let name = &*heap.classes[declarer].name;
            self.is_soft |= name == SOFT_REFERENCE;
            for (Field { name: field_name, kind, is_hidden }, field) in
                heap.classes[declarer].fields.iter().zip(0..)
            {
                let offset = end as u32;
                end += kind.width(heap.id_size.bytes());
                if end > data_bytes as usize {
                    return;
                } else if *kind == ValueType::Reference && !is_hidden {
                    let is_referent = name == REFERENCE && &**field_name == "referent";
                    self.fields.push(FieldSlot { offset, is_referent, declarer, field });
                    self.bytes = end;
                }
            }
        }
    }
}
