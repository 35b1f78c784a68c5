//! Counts what a container holds, and finds what makes its elements large.

use std::io;
use std::iter::successors;

use foldhash::{HashMap, HashSet};
use hg_heap::{ClassId, Entry, ObjectId, Reader, Role};

use super::Survey;
use super::parts::Part;
use crate::paths::{Holding, stable_name};

/// So many elements tell what a collection is of.
const SAMPLED: usize = 200;
/// A container of unknown shape is walked for this many references.
const MOST_STEPS: usize = 1 << 22;
/// So many elements are checked for being of the usual class.
const MOST_CHECKED: usize = 5000;
const DEEPEST: usize = 32;

/// The elements of a container.
#[derive(Clone)]
pub struct Contents {
    /// The collection that was counted, which may be inside the one that was asked about.
    pub container: ObjectId,
    pub count: u64,
    /// Counting stopped early.
    pub is_at_least: bool,
    pub is_map: bool,
    /// The class of most values, if there is one.
    pub class: Option<ClassId>,
    /// How many are not of that class. In a long collection only the first are looked at.
    pub others: u64,
    pub key_class: Option<ClassId>,
    pub sample: Vec<Entry>,
}

/// The way from an object down to where most of its bytes are.
pub struct Bulk {
    pub fields: Vec<Holding>,
    /// The first key of a map on the way.
    pub key: Option<ObjectId>,
    /// The container or object at the end.
    pub end: ObjectId,
}

impl Contents {
    /// How many are of the usual class, if all were looked at.
    pub fn usual_count(&self) -> Option<u64> {
        (self.count <= MOST_CHECKED as u64).then(|| self.count.saturating_sub(self.others))
    }
}

impl Survey<'_> {
    /// The outermost container or wrapper of which the object is a piece, or else the object.
    pub fn outermost(self, object: ObjectId) -> ObjectId {
        let mut outermost = object;
        for above in self.dominators(object).skip(1).take(DEEPEST) {
            let is_element = self.part(outermost) == Part::Plain
                && self.linked.index.length(self.linked.heap, outermost).is_none();
            // A container in which it is one of many is not its own.
            let is_all_of_it = self.live_bytes(outermost) > self.live_bytes(above) / 2;
            if is_element
                || self.part(above) == Part::Plain
                || !is_all_of_it
                || self.is_entry(above, outermost)
            {
                break;
            }
            outermost = above;
        }
        outermost
    }

    /// Whether `inner` is a whole collection that is an element of another, at the slot or node `above`.
    fn is_entry(self, above: ObjectId, inner: ObjectId) -> bool {
        let heap = self.linked.heap;
        let class = |object| self.linked.index.class(object);
        matches!(heap.role(class(inner)), Role::Collection(_))
            && (heap.role(class(above)) == Role::Node || heap.is_object_array(class(above)))
    }

    /// `None` if the object is no container, and wraps none.
    pub fn contents(self, reader: &mut Reader, object: ObjectId) -> io::Result<Option<Contents>> {
        let linked = self.linked;
        let inward = |&outer: &ObjectId| {
            let is_array = linked.heap.is_object_array(linked.index.class(outer));
            (self.part(outer) != Part::Plain && !is_array).then(|| self.heavy_target(outer))?
        };
        let nested: Vec<ObjectId> = successors(Some(object), inward).take(DEEPEST).collect();
        for &container in &nested {
            if let Some(collection) = reader.collection(container)? {
                let sample: Vec<Entry> = collection.entries(linked).take(SAMPLED).collect();
                let contents =
                    self.counted(container, collection.size(linked).into(), collection.is_map(), sample);
                let values = collection.entries(linked).take(MOST_CHECKED).filter_map(|entry| entry.value);
                return Ok(Some(Contents { others: self.others(contents.class, values), ..contents }));
            }
        }
        let start = nested.into_iter().find(|&inner| self.part(inner).is_container());
        Ok(start.and_then(|start| self.walked(start)).or_else(|| self.chained(object)))
    }

    /// A cache keeps each value in a node of its own.
    fn unwrapped(self, value: ObjectId) -> ObjectId {
        let node = Some(value).filter(|&value| self.part(value) == Part::LikelyContainer);
        node.and_then(|node| self.linked.follow(node, "value")).unwrap_or(value)
    }

    fn others(self, usual: Option<ClassId>, values: impl Iterator<Item = ObjectId>) -> u64 {
        let Some(usual) = usual else { return 0 };
        let name = |class: ClassId| stable_name(&self.linked.heap.classes[class].name);
        let classes = values.map(|value| self.linked.index.class(self.unwrapped(value)));
        classes.filter(|&class| class != usual && name(class) != name(usual)).count() as u64
    }

    fn counted(self, container: ObjectId, count: u64, is_map: bool, mut sample: Vec<Entry>) -> Contents {
        sample.iter_mut().for_each(|entry| entry.value = entry.value.map(|value| self.unwrapped(value)));
        Contents {
            container,
            count,
            is_at_least: false,
            is_map,
            class: self.usual_class(sample.iter().filter_map(|entry| entry.value)),
            others: 0,
            key_class: self.usual_class(sample.iter().filter_map(|entry| entry.key)),
            sample,
        }
    }

    /// One name can be that of a class in each of many loaders.
    fn usual_class(self, objects: impl Iterator<Item = ObjectId>) -> Option<ClassId> {
        let mut votes: HashMap<String, (usize, ClassId)> = HashMap::default();
        for object in objects {
            let name = stable_name(&self.linked.class(object).name);
            votes.entry(name).or_insert((0, self.linked.index.class(object))).0 += 1;
        }
        let all: usize = votes.values().map(|(count, _)| count).sum();
        votes.into_values().find(|(count, _)| count * 2 > all).map(|(_, class)| class)
    }

    /// For a container of unknown shape: the commonest class among what its own pieces refer to.
    fn walked(self, container: ObjectId) -> Option<Contents> {
        let linked = self.linked;
        let mut pieces = HashSet::from_iter([container]);
        let mut elements = HashSet::default();
        let mut by_class: HashMap<ClassId, (u64, u64, Vec<Entry>)> = HashMap::default();
        let mut pending = vec![container];
        let mut steps = 0;
        while let Some(piece) = pending.pop().filter(|_| steps < MOST_STEPS) {
            for target in linked.links.graph.edges(piece).map(|edge| edge.target).take(MOST_STEPS - steps) {
                steps += 1;
                let class = linked.index.class(target);
                let is_own = self.dominators(target).nth(1).is_some_and(|above| pieces.contains(&above));
                let is_whole = matches!(linked.heap.role(class), Role::Collection(_));
                if self.part(target).is_container() && !is_whole {
                    pending.extend((is_own && pieces.insert(target)).then_some(target));
                } else if linked.index.described_class(target).is_none() && elements.insert(target) {
                    let (count, bytes, sample) = by_class.entry(class).or_default();
                    *count += 1;
                    *bytes += self.live_bytes(target);
                    sample.extend((sample.len() < SAMPLED).then_some(Entry::element(Some(target))));
                }
            }
        }
        let (_, (count, _, sample)) =
            by_class.into_iter().max_by_key(|&(class, (count, bytes, _))| (count, bytes, class))?;
        // A name like a container's is not enough, around a single object.
        let is_container = count > 1 || self.part(container) == Part::Container;
        is_container.then(|| Contents {
            is_at_least: steps >= MOST_STEPS,
            ..self.counted(container, count, false, sample)
        })
    }

    /// For objects that link one another by a field of their own.
    fn chained(self, head: ObjectId) -> Option<Contents> {
        const SHORTEST: usize = 8;
        let class = |object| self.linked.index.class(object);
        let next = |&link: &ObjectId| {
            self.owned(link).map(|edge| edge.target).find(|&next| class(next) == class(head))
        };
        let links = || successors(Some(head), next).take(MOST_STEPS);
        let count = Some(links().count()).filter(|&count| count >= SHORTEST)?;
        let sample = links().take(SAMPLED).map(|link| Entry::element(Some(link))).collect();
        Some(Contents { is_at_least: count == MOST_STEPS, ..self.counted(head, count as u64, false, sample) })
    }

    /// `None` unless one object below `object` has most of its bytes.
    pub fn bulk(self, object: ObjectId) -> Option<Bulk> {
        let inward = |&outer: &ObjectId| {
            let inner = self.heavy_target(outer)?;
            let is_link = self.linked.index.class(inner) == self.linked.index.class(outer);
            (!is_link && self.live_bytes(inner) > self.live_bytes(object) / 2).then_some(inner)
        };
        let way: Vec<ObjectId> = successors(Some(object), inward).take(DEEPEST).collect();
        let end = self.outermost(*way.last()?);
        let way = &way[..=way.iter().position(|&step| step == end).filter(|&place| place > 0)?];
        let mut fields: Vec<Holding> =
            self.named_along(way.iter().rev().copied(), super::namer::Naming::Outside).collect();
        fields.reverse();
        let is_node = |&&step: &&ObjectId| self.linked.heap.role(self.linked.index.class(step)) == Role::Node;
        let key = way.iter().filter(is_node).find_map(|&node| self.linked.entry_key(node));
        Some(Bulk { fields, key, end })
    }
}
