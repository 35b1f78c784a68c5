//! Builds the graph, or what a draft lacks of it, in one pass over the file. The index says where references
//! lie, so all other bytes are skipped.

use std::ops::{AddAssign, Range};

use hg_graph::{Graph, Node, OutOfMemory, Ticker};
use hg_hprof::{Id, IdSize};

use super::roots::Roots;
use super::slots::{ClassSlots, Slots, class_links, static_references};
use crate::heap::Heap;
use crate::index::{Index, ObjectId};

/// References to objects that the dump has no record of.
#[derive(Clone, Copy, Debug, Default)]
pub struct Missing {
    /// Those in instances' fields. An undamaged dump has none: the JVM writes null for what it leaves out.
    pub from_fields: u64,
    pub from_elsewhere: u64,
}

impl AddAssign for Missing {
    fn add_assign(&mut self, other: Missing) {
        self.from_fields += other.from_fields;
        self.from_elsewhere += other.from_elsewhere;
    }
}

/// What all who link a dump go by.
pub struct LinkPlan<'a> {
    pub(super) heap: &'a Heap,
    pub(super) index: &'a Index,
    pub(super) slots: Slots,
    pub(super) roots: Roots,
}

/// Those of a range of the objects, or of all.
pub struct Edges {
    pub(super) graph: Graph,
    pub(super) missing: Missing,
}

impl Edges {
    /// Adds those of the next range.
    pub fn append(&mut self, part: &Edges) -> Result<(), OutOfMemory> {
        self.missing += part.missing;
        self.graph.append(&part.graph)
    }

    pub(super) fn with_room(objects: usize, entries: usize) -> Result<Edges, OutOfMemory> {
        Ok(Edges { graph: Graph::with_room(objects as u32, entries)?, missing: Missing::default() })
    }
}

/// Reads the references of a range of the objects.
pub struct Linker<'a> {
    plan: &'a LinkPlan<'a>,
    index: &'a Index,
    graph: Graph,
    missing: Missing,
    next: ObjectId,
    end: u32,
    /// How many of the next object's elements are done, if it is an array that has been begun.
    elements_done: Option<u32>,
    next_extra: usize,
    wanted: (u64, usize),
}

/// The bytes at hand, from a file offset on.
#[derive(Clone, Copy)]
struct View<'a> {
    start: u64,
    bytes: &'a [u8],
    reaches_end: bool,
}

impl<'a> View<'a> {
    /// The bytes from `offset` on, if there are `count` of them or the file has no more.
    #[inline(always)]
    fn at(self, offset: u64, count: usize) -> Option<&'a [u8]> {
        let rest = &self.bytes[(offset - self.start).min(self.bytes.len() as u64) as usize..];
        (rest.len() >= count || self.reaches_end).then_some(rest)
    }
}

impl<'a> LinkPlan<'a> {
    #[inline(never)]
    pub fn new(heap: &'a Heap, index: &'a Index) -> LinkPlan<'a> {
        LinkPlan { heap, index, slots: Slots::new(heap), roots: Roots::new(heap, index) }
    }

    /// Reserves room for every slot, nulls too, but for no more than `most_entries`.
    pub fn room_for_all(&self, most_entries: u64) -> Result<Edges, OutOfMemory> {
        let missing = Missing { from_fields: 0, from_elsewhere: self.roots.missing };
        Ok(Edges { graph: self.slots.empty_graph(self.heap, most_entries)?, missing })
    }

    /// It adds a node to the edges for each of the objects.
    pub fn linker(&self, objects: Range<u32>, Edges { graph, missing }: Edges) -> Linker<'_> {
        Linker {
            plan: self,
            index: self.index,
            graph,
            missing,
            next: Node(objects.start),
            end: objects.end,
            elements_done: None,
            next_extra: self.roots.extras.partition_point(|extra| extra.source.0 < objects.start),
            wanted: (self.heap.span.start, 0),
        }
    }

    /// It has edges of its own, to be appended to the others.
    pub fn part(&self, objects: Range<u32>) -> Result<Linker<'_>, OutOfMemory> {
        Edges::with_room(objects.len(), 3 * objects.len()).map(|edges| self.linker(objects, edges))
    }
}

impl Linker<'_> {
    /// The number of the next object.
    pub fn objects_done(&self) -> u32 {
        self.next.0
    }

    /// The offset and least number of the bytes to feed next. Offsets never decrease.
    pub fn wants(&self) -> Option<(u64, usize)> {
        (self.next.0 < self.end).then_some(self.wanted)
    }

    /// Takes the bytes asked for, and any more. Fewer mean that the file ends.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), OutOfMemory> {
        let view = View { start: self.wanted.0, bytes, reaches_end: bytes.len() < self.wanted.1 };
        self.wanted.1 = 0;
        let slots = &self.plan.slots.by_class;
        match self.plan.heap.id_size {
            IdSize::Four => self.link_objects::<4>(slots, view),
            IdSize::Eight => self.link_objects::<8>(slots, view),
        }
    }

    pub fn into_edges(self) -> Edges {
        Edges { graph: self.graph, missing: self.missing }
    }

    #[inline(never)]
    fn link_objects<const ID: usize>(&mut self, slots: &[ClassSlots], view: View) -> Result<(), OutOfMemory> {
        let LinkPlan { heap, roots, .. } = self.plan;
        let index = self.index;
        let end = self.end.min(self.next.0.saturating_add(Ticker::BATCH as u32));
        while self.next.0 < end {
            let object = self.next;
            let slots = &slots[index.class(object).index()];
            if let Some(class) = index.described_class(object) {
                let class = &heap.classes[class];
                for id in static_references(class).map(|field| field.1).chain(class_links(heap, class)) {
                    self.missing.from_elsewhere += self.add(id)?;
                }
            } else if slots.is_object_array {
                if !self.link_array::<ID>(slots, view)? {
                    return Ok(());
                }
            } else if slots.fields.is_empty() {
                self.add_class(slots)?;
            } else {
                let offset = index.data_offset(object);
                let Some(data) = view.at(offset, slots.bytes) else {
                    self.wanted = (offset, slots.bytes);
                    return Ok(());
                };
                self.link_instance::<ID>(slots, data)?;
            }
            while let Some(extra) = roots.extras.get(self.next_extra).filter(|extra| extra.source == object) {
                self.graph.add_edge(extra.target)?;
                self.next_extra += 1;
            }
            self.graph.end_node()?;
            self.next.0 += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn link_instance<const ID: usize>(&mut self, slots: &ClassSlots, data: &[u8]) -> Result<(), OutOfMemory> {
        self.add_class(slots)?;
        for field in &slots.fields {
            let id = id_size::<ID>().read(data, field.offset as usize).unwrap_or(Id::NULL);
            match field.is_referent.then(|| self.index.find(id)).flatten() {
                Some(referent) => self.graph.add_weaker_edge(referent, slots.is_soft)?,
                None => self.missing.from_fields += self.add(id)?,
            }
        }
        Ok(())
    }

    /// Links as many elements of the next object as `view` holds. False if more bytes are needed.
    #[inline(always)]
    fn link_array<const ID: usize>(&mut self, slots: &ClassSlots, view: View) -> Result<bool, OutOfMemory> {
        let done = match self.elements_done.take() {
            Some(done) => done,
            None => self.add_class(slots).map(|()| 0)?,
        };
        let offset = self.index.data_offset(self.next) + u64::from(done) * ID as u64;
        let left = self.index.extent(self.next) - done;
        let ids = view.at(offset, 0).unwrap_or_default().as_chunks::<ID>().0;
        let ids = &ids[..ids.len().min(left as usize)];
        for id in ids {
            self.missing.from_elsewhere += self.add(id_size::<ID>().read(id, 0).unwrap_or(Id::NULL))?;
        }
        let is_done = ids.len() == left as usize || view.reaches_end;
        if !is_done {
            self.elements_done = Some(done + ids.len() as u32);
            self.wanted = (offset + (ids.len() * ID) as u64, ID);
        }
        Ok(is_done)
    }

    #[inline(always)]
    fn add_class(&mut self, slots: &ClassSlots) -> Result<(), OutOfMemory> {
        if let Some(class) = slots.class_object { self.add(class).map(drop) } else { Ok(()) }
    }

    /// Fills one slot. Returns 1 if its object is missing.
    #[inline(always)]
    fn add(&mut self, id: Id) -> Result<u64, OutOfMemory> {
        match self.index.find(id) {
            Some(target) => self.graph.add_edge(target).map(|()| 0),
            None => {
                self.graph.skip_slots(1);
                Ok((id != Id::NULL).into())
            }
        }
    }
}

const fn id_size<const ID: usize>() -> IdSize {
    if ID == 4 { IdSize::Four } else { IdSize::Eight }
}
