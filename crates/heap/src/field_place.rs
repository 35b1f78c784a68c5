//! Where one field lies in the data of a class's instances, for passes that read it in each.

use hg_hprof::{Value, ValueType};

use crate::classes::ClassId;
use crate::heap::Heap;

#[derive(Clone, Copy)]
pub(crate) struct FieldPlace {
    start: u32,
    end: u32,
    kind: ValueType,
}

impl Heap {
    /// Of several fields with one name, this is the one declared highest up.
    pub(crate) fn field_place(&self, class: ClassId, name: &str) -> Option<FieldPlace> {
        let (mut end, mut found) = (0, None);
        for field in self.classes.ancestry(class).flat_map(|declarer| &self.classes[declarer].fields) {
            let start = end;
            end += field.kind.width(self.id_size.bytes()) as u32;
            found = (&*field.name == name).then_some(FieldPlace { start, end, kind: field.kind }).or(found);
        }
        found.filter(|_| self.has_known_fields(class))
    }
}

impl FieldPlace {
    /// How much of the data it takes to read the field.
    pub(crate) fn end(self) -> u64 {
        self.end.into()
    }

    #[inline(always)]
    pub(crate) fn read(self, data: &[u8], heap: &Heap) -> Option<Value> {
        self.kind.read(data.get(self.start as usize..self.end as usize)?, heap.id_size)
    }
}
