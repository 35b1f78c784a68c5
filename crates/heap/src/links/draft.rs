//! Notes the references while the index is made, which saves reading the file a third time.
//!
//! Objects have no numbers yet, so each edge holds its target's address as a *key*: the number of a zone
//! of addresses, and a place in that zone. Each part of the file numbers its own zones.

use std::sync::Arc;

use hg_graph::{Graph, MOST_NODES, Node, Progress, Stop};
use hg_hprof::Id;
use serde::{Deserialize, Serialize};

use super::linker::{Edges, LinkPlan, Linker, Missing};
use super::slots::{ClassSlots, Slots};
use crate::heap::Heap;
use crate::index::{ObjectId, RawClass};

pub(super) const ALIGNMENT: u64 = 8;
pub(super) const ZONE_PLACES: u32 = 1 << 24;
pub(super) const ZONE_BYTES: u64 = ALIGNMENT * ZONE_PLACES as u64;
/// So one part can refer to nearly 16 GiB of the heap.
pub(super) const MOST_ZONES: usize = (MOST_NODES / ZONE_PLACES) as usize;

/// Of the classes and their reference fields together. The rules are sent with every part.
const MOST_RULES: usize = 1 << 20;
/// The elements of long arrays are held twice for a moment. One for each object takes less room than the
/// marks will, and so many are little in any case.
const FEW_ELEMENTS: u64 = 4 << 20;

/// Where the objects of each class have their references, in the order of the classes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DraftRules(pub(super) Arc<[(RawClass, ClassSlots)]>);

/// The edges of one part of the file.
#[derive(Serialize, Deserialize)]
pub struct DraftPart {
    pub(super) graph: Graph,
    /// The first address of each.
    pub(super) zones: Vec<u64>,
    /// By their places in the part. Their elements were not in view.
    pub(super) long_arrays: Vec<u32>,
    pub(super) long_elements: u64,
}

/// The edges of the parts so far.
pub struct Draft {
    graph: Graph,
    /// Each part's number of entries, and its zones.
    parts: Vec<(usize, Vec<u64>)>,
    long_arrays: Vec<ObjectId>,
    long_elements: u64,
    most_long_elements: u64,
}

impl Draft {
    /// Reserves room for no more than `most_entries`. `None` if the dump is best linked without one.
    #[inline(never)]
    pub fn new(heap: &Heap, most_entries: u64) -> Option<(Draft, DraftRules)> {
        let slots = Slots::new(heap);
        let rules = || RawClass::all(heap).map(|(raw, class)| (raw, &slots.by_class[class.index()]));
        if rules().map(|(_, slots)| 1 + slots.fields.len()).sum::<usize>() > MOST_RULES {
            return None;
        }
        let mut rules = Vec::from_iter(rules().map(|(raw, slots)| (raw, slots.clone())));
        rules.sort_unstable_by_key(|rule| rule.0);
        let rules = DraftRules(rules.into());
        let draft = Draft {
            graph: slots.empty_graph(heap, most_entries).ok()?,
            parts: Vec::new(),
            long_arrays: Vec::new(),
            long_elements: 0,
            most_long_elements: heap.grand_total().instances.max(FEW_ELEMENTS),
        };
        Some((draft, rules))
    }

    /// The index must have taken the same part. `None` if there is no room for it.
    #[inline(never)]
    pub fn with(mut self, part: DraftPart) -> Option<Draft> {
        self.long_elements += part.long_elements;
        if self.long_elements > self.most_long_elements
            || part.graph.entry_count() > self.graph.spare_entries()
        {
            return None;
        }
        let first = self.graph.nodes() as u32;
        self.long_arrays.extend(part.long_arrays.iter().map(|place| Node(first + place)));
        self.parts.push((part.graph.entry_count(), part.zones));
        self.graph.append(&part.graph).ok().map(|()| self)
    }

    /// Of [`LinkPlan::complete`].
    pub fn steps(&self) -> u64 {
        self.graph.entry_count() as u64
    }
}

impl LinkPlan<'_> {
    /// Gives the draft's edges their targets, and adds what it lacks. `read` runs a linker to its end.
    pub async fn complete(
        &self,
        Draft { mut graph, parts, long_arrays, long_elements, .. }: Draft,
        mut read: impl AsyncFnMut(&mut Linker) -> Result<(), Stop>,
        progress: &dyn Progress,
    ) -> Result<Edges, Stop> {
        let LinkPlan { heap, index, slots, roots } = self;
        let mut missing = Missing { from_fields: 0, from_elsewhere: roots.missing };
        let find = |zones: &Vec<u64>, key: u32| {
            index.find(Id(zones[(key / ZONE_PLACES) as usize] + u64::from(key % ZONE_PLACES) * ALIGNMENT))
        };
        let lose = |source| match slots.by_class[index.class(source).index()].is_object_array {
            true => missing.from_elsewhere += 1,
            false => missing.from_fields += 1,
        };
        graph.renumber(&parts, find, lose, progress).await?;
        let mut link = async |objects, edges| {
            let mut linker = self.linker(objects, edges);
            read(&mut linker).await.map(|()| linker.into_edges())
        };

        let class_objects = graph.nodes() as u32..index.objects();
        let sources = roots.extras.iter().map(|extra| extra.source);
        let mut unfinished = Vec::from_iter(sources.filter(|source| source.0 < class_objects.start));
        unfinished.extend(&long_arrays);
        unfinished.sort_unstable();
        unfinished.dedup();
        let mut additions = Edges::with_room(
            unfinished.len(),
            long_elements as usize + long_arrays.len() + 2 * roots.extras.len(),
        )?;
        for &object in &unfinished {
            if long_arrays.binary_search(&object).is_ok() {
                additions = link(object.0..object.0 + 1, additions).await?;
            } else {
                additions.graph.skip_slots(slots.count(heap, index, object) - graph.used_slots(object));
                roots.extras(object).iter().try_for_each(|extra| additions.graph.add_edge(extra.target))?;
                additions.graph.end_node()?;
            }
        }
        missing += additions.missing;
        let mut edges = link(class_objects, Edges { graph, missing }).await?;
        edges.graph.extend_nodes(&unfinished, &additions.graph)?;
        Ok(edges)
    }
}
