//! Descends the dominator tree to its accumulation points, as Eclipse MAT calls them: the objects below which
//! many bytes spread out over small children.

use std::cmp::Reverse;

use hg_graph::{OutOfMemory, Strength};
use hg_heap::{Linked, ObjectId};

use super::Survey;
use super::parts::Part;
use crate::retained::ObjectWeights;

/// A pile must also have this much, since a tenth of a small heap is no trouble.
const LEAST_BYTES: u64 = 1 << 20;
/// A class that recurs this often on the way down forms a linked list, which is reported by its head.
const CHAIN: usize = 8;
const DEEPEST: usize = 64;
/// Below more objects than this, or smaller ones, the objects themselves are what piles up.
const MOST_FOLLOWED: usize = 256;
const LEAST_FOLLOWED_BYTES: u64 = 256 << 10;

/// One object, or many alike, with more than a tenth of the live heap. None of them dominates another.
#[derive(Clone, Debug, PartialEq)]
pub struct Pile {
    /// The first retains most.
    pub objects: Vec<ObjectId>,
    pub live_bytes: u64,
    /// The part of that which strong references hold.
    pub strong_bytes: u64,
}

impl Pile {
    pub fn is_soft(&self) -> bool {
        self.strong_bytes < self.live_bytes / 2
    }
}

impl Survey<'_> {
    /// `objects` must not be empty.
    pub fn pile(self, mut objects: Vec<ObjectId>) -> Pile {
        let (mut live_bytes, mut strong_bytes, mut heaviest) = (0, 0, (0, Reverse(0)));
        for (at, &object) in objects.iter().enumerate() {
            let own = self.live_bytes(object);
            live_bytes += own;
            strong_bytes += self.strong_bytes(object);
            heaviest = heaviest.max((own, Reverse(at)));
        }
        objects.swap(0, heaviest.1.0);
        Pile { objects, live_bytes, strong_bytes }
    }

    #[inline]
    pub(super) fn strong_bytes(self, object: ObjectId) -> u64 {
        let is_strong = self.linked.links.marks.strength(object) == Strength::Strong;
        if is_strong { self.sizes.strong(self.tree, object) } else { 0 }
    }

    /// The heap's piles, the largest first. None lies within another.
    pub fn piles(self) -> Result<Vec<Pile>, OutOfMemory> {
        self.piles_below(None, (self.linked.live_bytes() / 10).max(LEAST_BYTES))
    }

    /// The piles of more than `least` bytes that `top` dominates.
    pub fn piles_below(self, top: Option<ObjectId>, least: u64) -> Result<Vec<Pile>, OutOfMemory> {
        let mut descent = Descent { survey: self, least, above: Vec::from_iter(top), piles: Vec::new() };
        descent.visit(top)?;
        descent.piles.sort_by_key(|pile| Reverse(pile.live_bytes));
        descent.piles.dedup_by_key(|pile| pile.objects[0]);
        Ok(descent.piles)
    }
}

struct Descent<'a> {
    survey: Survey<'a>,
    least: u64,
    /// The dominators from the top of the tree down to the object being visited.
    above: Vec<ObjectId>,
    piles: Vec<Pile>,
}

impl Descent<'_> {
    fn visit(&mut self, parent: Option<ObjectId>) -> Result<(), OutOfMemory> {
        let survey = self.survey;
        let index = survey.linked.index;
        let links = survey.linked.links;
        let mut small = survey.tree.children(&links.graph, &links.marks, parent)?;
        small.retain(|&child| links.marks.strength(child) <= Strength::Soft);
        let is_large =
            |child| survey.tree.retained(child).bytes > self.least && survey.live_bytes(child) > self.least;
        let large: Vec<ObjectId> = small.extract_if(.., |child| is_large(*child)).collect();
        let large_bytes: u64 = large.iter().map(|&child| survey.live_bytes(child)).sum();
        let rest = parent.map_or(u64::MAX, |parent| survey.live_bytes(parent).saturating_sub(large_bytes));
        if let Some(parent) = parent.filter(|&parent| !survey.is_infrastructure(parent)) {
            let is_container = survey.part(parent).is_container();
            let ends_here = match large[..] {
                _ if self.above.len() >= DEEPEST => true,
                // One buffer is all that its object is for, so the object's holder tells more than its field.
                [only] if self.is_buffer_of(only, parent) => true,
                [] => is_container || !self.add_shared(parent, &small)?,
                _ => {
                    is_container
                        && (rest > large_bytes
                            || (self.are_alike(&large) && !self.has_outlier(parent, &large)))
                }
            };
            if ends_here {
                self.piles.push(survey.pile(vec![parent]));
            }
            if ends_here || large.is_empty() {
                return Ok(());
            }
        }
        if rest > self.least {
            self.add_classes(&small, self.least)?;
        }
        drop(small);
        for child in large {
            let is_alike = |&&above: &&ObjectId| {
                index.class(above) == index.class(child) && !survey.is_infrastructure(above)
            };
            let alike = || self.above.iter().filter(is_alike);
            if let Some(&head) = alike().next().filter(|_| alike().count() >= CHAIN) {
                self.piles.push(survey.pile(vec![head]));
            } else if self.above.len() <= DEEPEST {
                self.above.push(child);
                self.visit(Some(child))?;
                self.above.pop();
            }
        }
        Ok(())
    }

    fn is_buffer_of(&self, child: ObjectId, parent: ObjectId) -> bool {
        let Linked { heap, index, links } = self.survey.linked;
        index.length(heap, child).is_some()
            && !heap.is_object_array(index.class(child))
            && links.marks.strength(child) == links.marks.strength(parent)
            && self.survey.live_bytes(child) > self.survey.live_bytes(parent) / 2
    }

    /// Whether a single element has most of a container's bytes.
    fn has_outlier(&self, container: ObjectId, children: &[ObjectId]) -> bool {
        let survey = self.survey;
        let inward = |&outer: &ObjectId| survey.heavy_target(outer);
        let is_most = |&inner: &ObjectId| survey.live_bytes(inner) > survey.live_bytes(container) / 2;
        let way = |&child| std::iter::successors(Some(child), inward).take(CHAIN).take_while(is_most);
        children.iter().flat_map(way).any(|inner| survey.is_plain(inner))
    }

    /// Whether two of a container's children lead to the same kind of element. Unlike elements are more
    /// likely the services of a registry, each with a story of its own.
    fn are_alike(&self, children: &[ObjectId]) -> bool {
        let survey = self.survey;
        let element_class = |&child: &ObjectId| {
            let inward = |&object: &ObjectId| {
                (survey.part(object) != Part::Plain).then(|| survey.heavy_target(object))?
            };
            let element = std::iter::successors(Some(child), inward).take(CHAIN).last().unwrap_or(child);
            survey.linked.index.class(element)
        };
        let classes: Vec<_> = children.iter().map(element_class).collect();
        classes.iter().enumerate().any(|(place, class)| classes[..place].contains(class))
    }

    /// Looks for many objects that several of `parent`'s containers share. False if there are none.
    fn add_shared(&mut self, parent: ObjectId, children: &[ObjectId]) -> Result<bool, OutOfMemory> {
        let before = self.piles.len();
        if children.len() > MOST_FOLLOWED {
            self.add_classes(children, self.least.min(self.survey.live_bytes(parent) / 3))?;
        }
        Ok(self.piles.len() > before)
    }

    fn add_classes(&mut self, objects: &[ObjectId], least: u64) -> Result<(), OutOfMemory> {
        let survey = self.survey;
        let linked = survey.linked;
        let weights = ObjectWeights { heap: linked.heap, index: linked.index, tree: Some(survey.tree) };
        for (class, sum) in weights.sums(objects) {
            if sum.bytes <= least || class == linked.heap.classes.of_class_objects {
                continue;
            }
            let mut members = hg_graph::with_room(sum.objects as usize)?;
            members.extend(objects.iter().filter(|&&object| linked.index.class(object) == class));
            let pile = survey.pile(members);
            if pile.live_bytes > least {
                self.piles.push(self.followed(pile));
            }
        }
        Ok(())
    }

    /// Threads and a few large objects are not what grows. That is further down, in the same place in each.
    fn followed(&self, pile: Pile) -> Pile {
        let survey = self.survey;
        let count = pile.objects.len();
        let are_few_and_large =
            count <= MOST_FOLLOWED && pile.live_bytes / count as u64 >= LEAST_FOLLOWED_BYTES;
        if !are_few_and_large && !survey.is_infrastructure(pile.objects[0]) {
            return pile;
        }
        let deepest = |&object: &ObjectId| {
            let inward = |&object: &ObjectId| {
                let target = survey.heavy_target(object)?;
                (survey.linked.index.class(target) != survey.linked.index.class(object)).then_some(target)
            };
            std::iter::successors(Some(object), inward).take(DEEPEST).last().filter(|&end| end != object)
        };
        let mut ends: Vec<ObjectId> = pile.objects.iter().filter_map(deepest).collect();
        let Linked { heap, index, .. } = survey.linked;
        let sums = ObjectWeights { heap, index, tree: Some(survey.tree) }.sums(&ends);
        let heaviest = sums.into_iter().max_by_key(|(_, sum)| sum.bytes).map(|(class, _)| class);
        ends.retain(|&end| Some(index.class(end)) == heaviest);
        let inner = Some(ends).filter(|ends| !ends.is_empty()).map(|ends| survey.pile(ends));
        let is_where_they_grow = |inner: &Pile| {
            inner.live_bytes > pile.live_bytes / 2
                && (survey.is_infrastructure(pile.objects[0]) || survey.part(inner.objects[0]).is_container())
        };
        inner.filter(is_where_they_grow).unwrap_or(pile)
    }
}
