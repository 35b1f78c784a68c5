//! Numbers the objects in file order, and keeps what is needed to list and read each.

mod android;
mod builder;
mod column;
mod lookup;
mod part;
mod spaces;

use hg_graph::{Loader, Node, OutOfMemory, Saver, Stop, with_room};
use hg_hprof::{Id, ValueType};
use hg_protocol::Space;

use crate::classes::ClassId;
use crate::count::InlineText;
use crate::heap::{Form, Heap};
pub use android::AndroidIndexer;
pub use builder::IndexBuilder;
use column::Column;
use lookup::Lookup;
pub(crate) use part::RawClass;
pub use part::{IndexPart, PartIndexer};
use spaces::Spaces;

pub type ObjectId = Node;

/// Each object's *kind*: its class's number among the classes that have instances. Two bytes nearly always
/// do.
enum KindColumn {
    Narrow(Vec<u16>),
    Wide(Vec<u32>),
}

/// About 8 bytes per object, or 14 if the dump is not in address order.
pub struct Index {
    class_by_kind: Vec<ClassId>,
    /// 2 bytes per object.
    kind_by_object: KindColumn,
    /// About 1.5 bytes per object; 4 out of address order.
    address_by_object: Column,
    /// About 2 bytes per object. Class objects have no data.
    data_offset_by_object: Column,
    /// About 1 byte per object. [`Heap::object_bytes`] says what an extent is.
    extent_by_object: Column,
    lookup: Lookup,
    spaces: Spaces,
    /// The arrays whose elements the dump leaves out, in rising order.
    emptied_arrays: Vec<ObjectId>,
    objects: u32,
    /// Class objects are numbered after all others, from here on.
    first_class_object: u32,
}

impl Index {
    pub fn objects(&self) -> u32 {
        self.objects
    }

    #[inline(always)]
    pub fn class(&self, object: ObjectId) -> ClassId {
        self.class_by_kind[match &self.kind_by_object {
            KindColumn::Narrow(kinds) => kinds[object.0 as usize].into(),
            KindColumn::Wide(kinds) => kinds[object.0 as usize] as usize,
        }]
    }

    pub fn address(&self, object: ObjectId) -> Id {
        Id(self.address_by_object.get(object.0))
    }

    #[inline(always)]
    pub fn bytes(&self, heap: &Heap, object: ObjectId) -> u64 {
        heap.object_bytes(self.class(object), self.extent(object))
    }

    /// Of a run of objects, as [`hg_graph::SIZED_AT_ONCE`] describes one.
    #[inline(never)]
    pub fn bytes_from(&self, heap: &Heap, first: ObjectId, bytes: &mut [u64]) {
        let mut extents = [0; hg_graph::SIZED_AT_ONCE];
        let extents = self.extent_by_object.block(first.index() / column::BLOCK, &mut extents);
        for ((bytes, &extent), object) in bytes.iter_mut().zip(extents).zip(first.0..) {
            *bytes = heap.object_bytes(self.class(Node(object)), extent as u32);
        }
    }

    /// An array's length. `None` for any other object.
    pub fn length(&self, heap: &Heap, object: ObjectId) -> Option<u32> {
        matches!(heap.form(self.class(object)), Form::Array(_)).then(|| self.extent(object))
    }

    /// The type and number of the elements that the file has of an array, or of an inline string.
    #[inline(always)]
    pub fn elements(&self, heap: &Heap, object: ObjectId) -> Option<(ValueType, u32)> {
        match heap.form(self.class(object)) {
            _ if !self.emptied_arrays.is_empty() && self.emptied_arrays.binary_search(&object).is_ok() => {
                None
            }
            Form::Array(element) => Some((element, self.extent(object))),
            Form::InlineString => Some(InlineText(self.extent(object)).elements()),
            _ => None,
        }
    }

    /// How many bytes an object's [`Self::elements`] take in the file.
    #[inline(always)]
    pub fn data_bytes(&self, heap: &Heap, object: ObjectId) -> u64 {
        self.elements(heap, object)
            .map_or(0, |(element, count)| u64::from(count) * element.width(heap.id_size.bytes()) as u64)
    }

    /// Where an instance's fields start in the file, given that they take `bytes`.
    #[inline(always)]
    pub(crate) fn fields_offset(&self, heap: &Heap, object: ObjectId, bytes: usize) -> u64 {
        let is_inline = heap.form(self.class(object)) == Form::InlineString;
        self.data_offset(object).saturating_sub(if is_inline {
            InlineText::GAP_BYTES + bytes as u64
        } else {
            0
        })
    }

    pub fn space(&self, object: ObjectId) -> Space {
        self.spaces.of(object)
    }

    #[inline(always)]
    pub fn is_class_object(&self, object: ObjectId) -> bool {
        object.0 >= self.first_class_object
    }

    /// The class that a class object stands for.
    #[inline(always)]
    pub fn described_class(&self, object: ObjectId) -> Option<ClassId> {
        self.is_class_object(object).then(|| ClassId(self.extent(object) - 1))
    }

    /// An array's length. For other objects, see [`Heap::object_bytes`].
    #[inline(always)]
    pub fn extent(&self, object: ObjectId) -> u32 {
        self.extent_by_object.get(object.0) as u32
    }

    #[inline(always)]
    pub(crate) fn data_offset(&self, object: ObjectId) -> u64 {
        self.data_offset_by_object.get(object.0)
    }

    #[inline(always)]
    pub fn find(&self, address: Id) -> Option<ObjectId> {
        if address == Id::NULL { None } else { self.lookup.find(address.0).map(Node) }
    }

    pub fn class_at(&self, address: Id) -> Option<ClassId> {
        self.find(address).map(|object| self.class(object))
    }

    /// The first `limit` objects of each set of classes, from one pass over the index.
    pub fn list(
        &self,
        heap: &Heap,
        sets: &[&[ClassId]],
        limit: u64,
    ) -> Result<Vec<Vec<ObjectId>>, OutOfMemory> {
        let mut sets_by_class = vec![Vec::new(); heap.classes.iter().len()];
        let mut lists = Vec::new();
        for (number, &set) in sets.iter().enumerate() {
            set.iter().for_each(|class| sets_by_class[class.index()].push(number));
            let wanted = heap.total(set.iter().copied()).instances.min(limit) as usize;
            lists.push((with_room(wanted)?, wanted));
        }
        let sets_by_kind: Vec<&[usize]> =
            self.class_by_kind.iter().map(|class| &sets_by_class[class.index()][..]).collect();
        match &self.kind_by_object {
            KindColumn::Narrow(kinds) => fill_lists(kinds, &sets_by_kind, &mut lists),
            KindColumn::Wide(kinds) => fill_lists(kinds, &sets_by_kind, &mut lists),
        }
        Ok(lists.into_iter().map(|(objects, _)| objects).collect())
    }
}

fn fill_lists<K: Copy + Into<u32>>(
    kinds: &[K],
    sets_by_kind: &[&[usize]],
    lists: &mut [(Vec<ObjectId>, usize)],
) {
    let mut unfinished = lists.iter().filter(|(_, wanted)| *wanted > 0).count();
    if unfinished == 0 {
        return;
    }
    for (&kind, object) in kinds.iter().zip(0..) {
        for &set in sets_by_kind[kind.into() as usize] {
            let (objects, wanted) = &mut lists[set];
            if objects.len() < *wanted {
                objects.push(Node(object));
                unfinished -= usize::from(objects.len() == *wanted);
            }
            if unfinished == 0 {
                return;
            }
        }
    }
}

impl Index {
    pub fn save(&self, out: &mut Saver) -> std::io::Result<()> {
        let is_wide = matches!(self.kind_by_object, KindColumn::Wide(_));
        out.all([self.objects.into(), self.first_class_object.into(), u64::from(is_wide)])?;
        out.all(self.class_by_kind.iter().map(|class| class.0))?;
        match &self.kind_by_object {
            KindColumn::Narrow(kinds) => out.column(kinds)?,
            KindColumn::Wide(kinds) => out.column(kinds)?,
        }
        self.address_by_object.save(out)?;
        self.data_offset_by_object.save(out)?;
        self.extent_by_object.save(out)?;
        self.lookup.save(out)?;
        self.spaces.save(out)?;
        out.column(&self.emptied_arrays)
    }

    pub async fn load(input: &mut Loader<'_>) -> Result<Index, Stop> {
        let [objects, first_class_object, is_wide] = input.numbers().await?;
        Ok(Index {
            class_by_kind: input.column().await?.into_iter().map(ClassId).collect(),
            kind_by_object: match is_wide {
                0 => KindColumn::Narrow(input.column().await?),
                _ => KindColumn::Wide(input.column().await?),
            },
            address_by_object: Column::load(input).await?,
            data_offset_by_object: Column::load(input).await?,
            extent_by_object: Column::load(input).await?,
            lookup: Lookup::load(input).await?,
            spaces: Spaces::load(input).await?,
            emptied_arrays: input.column().await?,
            objects: objects as u32,
            first_class_object: first_class_object as u32,
        })
    }
}
