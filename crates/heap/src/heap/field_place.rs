//! Where one field lies in the data of a class's instances, for passes that read it in each.

use hg_hprof::{Value, ValueType};

use super::Heap;
use crate::classes::{ClassId, Field};

#[derive(Clone, Copy)]
pub struct FieldPlace {
    pub(crate) start: u32,
    end: u32,
    kind: ValueType,
}

impl Heap {
    /// The class's own fields, and then those of each superclass.
    pub(crate) fn field_places(&self, class: ClassId) -> impl Iterator<Item = (&Field, FieldPlace)> {
        let fields = self.classes.lineage(class).flat_map(|declarer| &declarer.fields);
        fields.take_while(move |_| self.has_known_fields(class)).scan(0, |end, field| {
            let start = *end;
            *end += field.kind.width(self.id_size.bytes()) as u32;
            Some((field, FieldPlace { start, end: *end, kind: field.kind }))
        })
    }

    /// Of several fields with this name, the one declared highest in the hierarchy.
    pub fn field_place(&self, class: ClassId, name: &str) -> Option<FieldPlace> {
        self.field_places(class).filter(|(field, _)| &*field.name == name).last().map(|found| found.1)
    }

    /// Of several fields with this name, the one that Java code would see: that of the lowest subclass.
    pub(crate) fn nearest_field_place(&self, class: ClassId, name: &str) -> Option<FieldPlace> {
        self.field_places(class)
            .find(|(field, _)| field.answers_to(name) && !field.is_hidden)
            .map(|found| found.1)
    }

    /// Whether its instances have a field of this name.
    pub fn has_field(&self, class: ClassId, name: &str) -> bool {
        self.nearest_field_place(class, name).is_some()
    }

    pub(crate) fn field_bytes(&self, class: ClassId) -> usize {
        self.field_places(class).last().map_or(0, |(_, place)| place.end as usize)
    }
}

impl FieldPlace {
    /// The offset just after the field, which is how much data must be read to get it.
    pub fn end(self) -> u64 {
        self.end.into()
    }

    #[inline(always)]
    pub fn read(self, data: &[u8], heap: &Heap) -> Option<Value> {
        self.kind.read(data.get(self.start as usize..self.end as usize)?, heap.id_size)
    }
}
