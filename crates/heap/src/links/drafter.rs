//! Indexes one part of a file, and drafts its edges in the same walk.

use hg_graph::{Graph, Node};
use hg_hprof::{Id, IdSize, Object, Shape, Visitor};

use super::draft::{ALIGNMENT, DraftPart, DraftRules, MOST_ZONES, ZONE_BYTES, ZONE_PLACES};
use super::slots::ClassSlots;
use crate::count::IdTable;
use crate::index::{IndexPart, PartIndexer};

pub struct Drafter<'a> {
    indexer: PartIndexer,
    rules: &'a DraftRules,
    id_size: IdSize,
    /// By a class's place in the indexer.
    slots_by_place: Vec<Option<&'a ClassSlots>>,
    /// `None` once it has met something that only the link phase can deal with.
    writer: Option<Writer>,
}

struct Writer {
    part: DraftPart,
    most_objects: usize,
    /// The first key of each.
    key_by_zone: IdTable,
}

impl<'a> Drafter<'a> {
    pub fn new(indexer: PartIndexer, rules: &'a DraftRules, id_size: IdSize, most_objects: u32) -> Self {
        let writer = Graph::with_room(most_objects, 3 * most_objects as usize).ok().map(|graph| Writer {
            part: DraftPart { graph, zones: Vec::new(), long_arrays: Vec::new(), long_elements: 0 },
            most_objects: most_objects as usize,
            key_by_zone: IdTable::default(),
        });
        Drafter { indexer, rules, id_size, slots_by_place: Vec::new(), writer }
    }

    pub fn finish(self) -> (IndexPart, Option<DraftPart>) {
        (self.indexer.finish(), self.writer.map(|writer| writer.part))
    }

    #[cold]
    fn learn_classes(&mut self) {
        let rules = &self.rules.0;
        let slots =
            |class| rules.binary_search_by_key(class, |rule| rule.0).ok().map(|place| &rules[place].1);
        self.slots_by_place.extend(self.indexer.classes()[self.slots_by_place.len()..].iter().map(slots));
    }

    #[cold]
    fn give_up(&mut self) {
        self.writer = None;
    }
}

impl Visitor for Drafter<'_> {
    /// The link phase reads a longer array by itself, which takes a browser about as long as reading this.
    const WHOLE_BYTES: u64 = 4 << 20;

    #[inline(always)]
    fn object(&mut self, object: Object, data_at: u64, data: &[u8]) {
        let place = self.indexer.add(object, data_at, data) as usize;
        if place >= self.slots_by_place.len() {
            self.learn_classes();
        }
        if let Some(writer) = &mut self.writer
            && writer.add_object(self.slots_by_place[place], object.shape, data, self.id_size).is_none()
        {
            self.give_up();
        }
    }
}

impl Writer {
    /// It fills the slots as the `linker` does, in the order that `slots` describes.
    #[inline(always)]
    fn add_object(
        &mut self,
        slots: Option<&ClassSlots>,
        shape: Shape,
        data: &[u8],
        id_size: IdSize,
    ) -> Option<()> {
        let slots = slots?;
        let place = Some(self.part.graph.nodes()).filter(|&place| place < self.most_objects)?;
        match shape {
            Shape::ObjectArray { length, .. } if slots.is_object_array => {
                if data.len() / id_size.bytes() < length as usize {
                    self.part.long_arrays.push(place as u32);
                    self.part.long_elements += u64::from(length);
                } else {
                    self.add_class(slots)?;
                    for id in data.chunks_exact(id_size.bytes()) {
                        self.add(id_size.read(id, 0)?)?;
                    }
                }
            }
            _ if slots.is_object_array => return None,
            _ => {
                self.add_class(slots)?;
                for field in &slots.fields {
                    let id = id_size.read(data, field.offset as usize)?;
                    if field.is_referent { self.add_referent(id, slots)? } else { self.add(id)? }
                }
            }
        }
        self.part.graph.end_node().ok()
    }

    #[inline(always)]
    fn add_class(&mut self, slots: &ClassSlots) -> Option<()> {
        if let Some(class) = slots.class_object { self.add(class) } else { Some(()) }
    }

    #[inline(always)]
    fn add(&mut self, id: Id) -> Option<()> {
        if id == Id::NULL {
            self.part.graph.skip_slots(1);
            return Some(());
        }
        let key = self.key(id)?;
        self.part.graph.add_edge(key).ok()
    }

    #[inline(never)]
    fn add_referent(&mut self, id: Id, slots: &ClassSlots) -> Option<()> {
        if id == Id::NULL {
            return self.add(id);
        }
        let key = self.key(id)?;
        self.part.graph.add_weaker_edge(key, slots.is_soft).ok()
    }

    #[inline(always)]
    fn key(&mut self, Id(address): Id) -> Option<Node> {
        // The low bits stay with the zone, so an address that is not aligned loses nothing.
        let zone = address & !(ZONE_BYTES - ALIGNMENT);
        let first =
            if let Some(first) = self.key_by_zone.get(Id(zone)) { first } else { self.add_zone(zone)? };
        Some(Node(first + ((address - zone) / ALIGNMENT) as u32))
    }

    #[cold]
    fn add_zone(&mut self, zone: u64) -> Option<u32> {
        let first = Some(self.part.zones.len()).filter(|&zones| zones < MOST_ZONES)? as u32 * ZONE_PLACES;
        self.part.zones.push(zone);
        self.key_by_zone.insert(Id(zone), first);
        Some(first)
    }
}
