//! Fills the index from a second walk over the heap records.

use foldhash::HashMap;
use hg_graph::{Node, OutOfMemory, Progress, Stop, push, with_room};
use hg_hprof::{Id, Object, Shape, Visitor};
use hg_protocol::Space;

use super::column::{BLOCK, Column};
use super::lookup::Lookup;
use super::part::{Figures, IndexPart, PRIMITIVES, RawClass};
use super::{Index, KindColumn};
use crate::classes::ClassId;
use crate::count::{IdTable, StackSizeField};
use crate::heap::Heap;

pub struct IndexBuilder {
    index: Index,
    kind_by_class: IdTable,
    kind_by_array_class: IdTable,
    kind_by_primitive: [u32; 8],
    stack_size: Option<StackSizeField>,
    /// Address, extent and kind of each class object. They come last, in address order.
    class_objects: Vec<(Id, u32, u32)>,
    pub(super) space_by_class: HashMap<Id, Space>,
    /// Addresses, data offsets and extents of the block being filled.
    block: [[u64; BLOCK]; 3],
    count: u32,
    expected: u32,
    all_address_bits: u64,
    differs_from_count: bool,
    is_out_of_memory: bool,
}

impl Index {
    fn columns(&mut self) -> [&mut Column; 3] {
        [&mut self.address_by_object, &mut self.data_offset_by_object, &mut self.extent_by_object]
    }
}

impl IndexBuilder {
    #[inline(never)]
    pub fn new(heap: &Heap) -> Result<IndexBuilder, OutOfMemory> {
        let expected = u32::try_from(heap.grand_total().instances).map_err(|_| OutOfMemory)?;
        let classes = &heap.classes;
        let class_by_kind: Vec<ClassId> =
            classes.iter().map(|(class, _)| class).filter(|&class| heap.row(class).instances > 0).collect();
        let kind = |class: ClassId| class_by_kind.binary_search(&class).map_or(u32::MAX, |kind| kind as u32);

        let mut kind_by_class = IdTable::default();
        let mut kind_by_array_class = IdTable::default();
        let mut kind_by_primitive = [u32::MAX; PRIMITIVES];
        for (raw, class) in RawClass::all(heap) {
            match raw {
                RawClass::Instance(id) => kind_by_class.insert(id, kind(class)),
                RawClass::ObjectArray(id) => kind_by_array_class.insert(id, kind(class)),
                RawClass::PrimitiveArray(element) => kind_by_primitive[usize::from(element)] = kind(class),
            }
        }
        let class_objects = classes
            .iter()
            .filter_map(|(id, class)| Some((class.object?, id.0 + 1, kind(classes.of_class_objects))));
        let mut class_objects: Vec<_> = class_objects.collect();
        class_objects.sort_unstable();

        let column = || Column::with_room(expected as usize);
        Ok(IndexBuilder {
            kind_by_class,
            kind_by_array_class,
            kind_by_primitive,
            stack_size: heap.stack_size,
            class_objects,
            space_by_class: HashMap::default(),
            block: [[0; BLOCK]; 3],
            count: 0,
            expected,
            all_address_bits: 0,
            differs_from_count: false,
            is_out_of_memory: false,
            index: Index {
                kind_by_object: if class_by_kind.len() <= 1 << 16 {
                    KindColumn::Narrow(with_room(expected as usize)?)
                } else {
                    KindColumn::Wide(with_room(expected as usize)?)
                },
                class_by_kind,
                address_by_object: column()?,
                data_offset_by_object: column()?,
                extent_by_object: column()?,
                lookup: Lookup::default(),
                spaces: Default::default(),
                emptied_arrays: Vec::new(),
                objects: expected,
                first_class_object: expected,
            },
        })
    }

    #[inline(always)]
    fn push(&mut self, id: Id, kind: u32, data_at: u64, extent: u32) {
        if kind == u32::MAX || self.count == self.expected {
            self.differs_from_count = true;
            return;
        }
        match &mut self.index.kind_by_object {
            KindColumn::Narrow(kinds) => kinds.push(kind as u16),
            KindColumn::Wide(kinds) => kinds.push(kind),
        }
        self.all_address_bits |= id.0;
        let place = self.count as usize % BLOCK;
        self.block[0][place] = id.0;
        self.block[1][place] = data_at;
        self.block[2][place] = extent.into();
        self.count += 1;
        if place == BLOCK - 1 {
            self.close_block(BLOCK);
        }
    }

    /// Adds the objects of the next range of the file.
    #[inline(never)]
    pub fn append(&mut self, part: IndexPart) {
        let IndexPart { first_object, classes, class_by_object, before, columns, after, .. } = part;
        self.is_out_of_memory |= part.is_out_of_memory;
        let kind_of = |class| match class {
            RawClass::Instance(id) => self.kind_by_class.get(id).unwrap_or(u32::MAX),
            RawClass::ObjectArray(id) => self.kind_by_array_class.get(id).unwrap_or(u32::MAX),
            RawClass::PrimitiveArray(element) => self.kind_by_primitive[usize::from(element)],
        };
        let kind_by_place = Vec::from_iter(classes.into_iter().map(kind_of));
        let kind = |&place: &u16| kind_by_place[usize::from(place)];
        self.differs_from_count |= first_object != self.count.into()
            || class_by_object.len() > (self.expected - self.count) as usize
            || kind_by_place.len() > 1 << 16
            || kind_by_place[PRIMITIVES..].contains(&u32::MAX)
            || (0..PRIMITIVES as u16)
                .any(|place| kind(&place) == u32::MAX && class_by_object.contains(&place));
        if self.differs_from_count || self.is_out_of_memory {
            return;
        }
        let (first, rest) = class_by_object.split_at(before.len());
        let (packed, last) = rest.split_at(rest.len() - after.len());
        self.push_all(before, first.iter().map(kind));
        if !packed.is_empty() {
            match &mut self.index.kind_by_object {
                KindColumn::Narrow(kinds) => kinds.extend(packed.iter().map(|place| kind(place) as u16)),
                KindColumn::Wide(kinds) => kinds.extend(packed.iter().map(kind)),
            }
            self.count += packed.len() as u32;
            self.all_address_bits |= part.all_address_bits;
            for (column, part) in self.index.columns().into_iter().zip(columns) {
                self.is_out_of_memory |= column.append(part).is_err();
            }
            self.move_out();
        }
        self.push_all(after, last.iter().map(kind));
    }

    /// Once this is true, no more parts can help.
    pub fn differs_from_count(&self) -> bool {
        self.differs_from_count
    }

    fn push_all(&mut self, objects: Vec<Figures>, kinds: impl Iterator<Item = u32>) {
        for ([address, data_at, extent], kind) in objects.into_iter().zip(kinds) {
            self.push(Id(address), kind, data_at, extent as u32);
        }
    }

    pub(super) fn add_instance(&mut self, id: Id, class: Id, data_at: u64, extent: u32) {
        let kind = self.kind_by_class.get(class);
        self.push(id, kind.unwrap_or(u32::MAX), data_at, extent);
    }

    /// Notes which of Android's heaps the next object is in.
    pub(super) fn note_space(&mut self, space: Space) {
        self.is_out_of_memory |= self.index.spaces.note(self.count, space).is_err();
    }

    /// Notes that the dump leaves out the elements of the array just added.
    pub(super) fn note_emptied(&mut self) {
        self.is_out_of_memory |=
            push(&mut self.index.emptied_arrays, Node(self.count.saturating_sub(1))).is_err();
    }

    #[inline(never)]
    fn close_block(&mut self, filled: usize) {
        let index = &mut self.index;
        for (column, values) in index.columns().into_iter().zip(&self.block) {
            self.is_out_of_memory |= column.push_block(&values[..filled]).is_err();
        }
        self.move_out();
    }

    /// Addresses and offsets are not needed for the graph's analyses, and extents are.
    fn move_out(&mut self) {
        for column in &mut self.index.columns()[..2] {
            self.is_out_of_memory |= column.move_out(self.expected as usize).is_err();
        }
    }

    /// `Ok(None)` if this walk met other objects than the count did, as when the file has changed.
    pub async fn finish(mut self, progress: &dyn Progress) -> Result<Option<Index>, Stop> {
        self.index.first_class_object = self.count;
        for (id, extent, kind) in std::mem::take(&mut self.class_objects) {
            self.note_space(self.space_by_class.get(&id).copied().unwrap_or(Space::App));
            self.push(id, kind, 0, extent);
        }
        self.close_block(self.count as usize % BLOCK);
        if self.is_out_of_memory {
            return Err(Stop::OutOfMemory);
        }
        if self.differs_from_count || self.count != self.expected {
            return Ok(None);
        }
        self.index.lookup =
            Lookup::new(&self.index.address_by_object, self.all_address_bits, progress).await?;
        Ok(Some(self.index))
    }
}

impl Visitor for IndexBuilder {
    #[inline(always)]
    fn object(&mut self, Object { id, shape }: Object, data_at: u64, data: &[u8]) {
        let (kind, extent) = match shape {
            Shape::Instance { class, .. } => {
                (self.kind_by_class.get(class), StackSizeField::extent(self.stack_size, class, data))
            }
            Shape::ObjectArray { class, length } => (self.kind_by_array_class.get(class), length),
            Shape::PrimitiveArray { element, length } => {
                (Some(self.kind_by_primitive[element.primitive_index()]), length)
            }
        };
        self.push(id, kind.unwrap_or(u32::MAX), data_at, extent);
    }
}
