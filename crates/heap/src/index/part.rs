//! Indexes one range of a file apart from the others, on another thread or in another worker.

use hg_graph::Raw;
use hg_hprof::{Id, Object, Shape, Visitor};
use serde::{Deserialize, Serialize};

use super::column::{BLOCK, Column};
use crate::classes::ClassId;
use crate::count::{IdTable, StackSizeField};
use crate::heap::Heap;

/// What a record says of its object's class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum RawClass {
    Instance(Id),
    ObjectArray(Id),
    PrimitiveArray(u8),
}

impl RawClass {
    /// Those that the count met, and all primitive arrays, each with the class that it stands for.
    pub(crate) fn all(heap: &Heap) -> impl Iterator<Item = (RawClass, ClassId)> {
        let Heap { tally, classes, .. } = heap;
        let instances = tally.instances.iter().map(|instances| RawClass::Instance(instances.class));
        let arrays = tally.object_arrays.iter().map(|&(id, _)| RawClass::ObjectArray(id));
        instances
            .zip(classes.of_instances.iter().copied())
            .chain(arrays.zip(classes.of_object_arrays.iter().copied()))
            .chain((0..PRIMITIVES as u8).map(RawClass::PrimitiveArray).zip(classes.of_primitive_arrays))
    }
}

/// The first places among a part's classes are those of the primitive arrays, whether it has any or not.
pub(super) const PRIMITIVES: usize = 8;

/// An object's address, data offset and extent.
pub(super) type Figures = [u64; 3];

/// The objects of a range. Those that fill whole blocks of the index are packed already.
#[derive(Default, Serialize, Deserialize)]
pub struct IndexPart {
    pub(super) first_object: u64,
    /// In the order in which they were met.
    pub(super) classes: Vec<RawClass>,
    /// Each object's place in `classes`. With more classes than that can tell apart, the part is of no use.
    pub(super) class_by_object: Raw<u16>,
    pub(super) before: Vec<Figures>,
    pub(super) columns: [Column; 3],
    pub(super) after: Vec<Figures>,
    pub(super) all_address_bits: u64,
    pub(super) is_out_of_memory: bool,
}

pub struct PartIndexer {
    part: IndexPart,
    stack_size: Option<StackSizeField>,
    place_by_class: IdTable,
    place_by_array_class: IdTable,
    block: [[u64; BLOCK]; 3],
    next: u64,
}

impl PartIndexer {
    pub fn new(first_object: u64, stack_size: Option<StackSizeField>) -> PartIndexer {
        let classes = (0..PRIMITIVES as u8).map(RawClass::PrimitiveArray).collect();
        PartIndexer {
            part: IndexPart { first_object, classes, ..IndexPart::default() },
            stack_size,
            place_by_class: IdTable::default(),
            place_by_array_class: IdTable::default(),
            block: [[0; BLOCK]; 3],
            next: first_object,
        }
    }

    pub fn finish(mut self) -> IndexPart {
        self.part.after = self.unpacked(self.next as usize % BLOCK);
        self.part
    }

    /// This part's objects among the first of the block that is being filled.
    fn unpacked(&self, filled: usize) -> Vec<Figures> {
        let own = filled.min(self.part.class_by_object.len());
        (filled - own..filled).map(|place| self.block.each_ref().map(|values| values[place])).collect()
    }

    #[cold]
    fn add_class(&mut self, class: RawClass) -> u32 {
        let place = self.part.classes.len() as u32;
        self.part.classes.push(class);
        match class {
            RawClass::Instance(id) => self.place_by_class.insert(id, place),
            RawClass::ObjectArray(id) => self.place_by_array_class.insert(id, place),
            RawClass::PrimitiveArray(_) => {}
        }
        place
    }

    #[inline(never)]
    fn close_block(&mut self) {
        if self.part.class_by_object.len() < BLOCK {
            self.part.before = self.unpacked(BLOCK);
            return;
        }
        for (column, values) in self.part.columns.iter_mut().zip(&self.block) {
            self.part.is_out_of_memory |= column.push_block(values).is_err();
        }
    }

    /// Those met so far.
    pub(crate) fn classes(&self) -> &[RawClass] {
        &self.part.classes
    }

    /// Returns the place of the object's class.
    #[inline(always)]
    pub(crate) fn add(&mut self, Object { id, shape }: Object, data_at: u64, data: &[u8]) -> u32 {
        let (class, extent) = match shape {
            Shape::Instance { class, .. } => {
                let place = self.place_by_class.get(class);
                let words = StackSizeField::extent(self.stack_size, class, data);
                (place.unwrap_or_else(|| self.add_class(RawClass::Instance(class))), words)
            }
            Shape::ObjectArray { class, length } => {
                let place = self.place_by_array_class.get(class);
                (place.unwrap_or_else(|| self.add_class(RawClass::ObjectArray(class))), length)
            }
            Shape::PrimitiveArray { element, length } => (element.primitive_index() as u32, length),
        };
        self.part.class_by_object.push(class as u16);
        self.part.all_address_bits |= id.0;
        let place = self.next as usize % BLOCK;
        self.block[0][place] = id.0;
        self.block[1][place] = data_at;
        self.block[2][place] = extent.into();
        self.next += 1;
        if place == BLOCK - 1 {
            self.close_block();
        }
        class
    }
}

impl Visitor for PartIndexer {
    #[inline(always)]
    fn object(&mut self, object: Object, data_at: u64, data: &[u8]) {
        self.add(object, data_at, data);
    }
}
