//! The step from an object to one below it in a merged tree, which decides the lower one's branch.

use std::ops::Range;

use hg_graph::{MaybeNode, Node};
use hg_heap::{ClassId, Linked, ObjectId};

use crate::paths::Paths;

pub(super) const MEMO_LINES: usize = 1 << 12;
/// The branch number of an object that has none yet.
pub(super) const UNSEEN: u32 = u32::MAX;

/// How an object is reached from the one above it: by the slot of this number, or in one of the named ways.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Link(pub(super) u32);

impl Link {
    const MOST_SLOTS: u32 = u16::MAX as u32;
    /// There is no reference from there.
    pub(super) const INDIRECT: Link = Link(Link::MOST_SLOTS);
    pub(super) const ELEMENT: Link = Link(Link::MOST_SLOTS + 1);
    /// As a thread's local, or a loader's class.
    pub(super) const EXTRA: Link = Link(Link::MOST_SLOTS + 2);
    /// It has not been looked for, since there is nothing above, or a class object is at either end.
    pub(super) const UNKNOWN: Link = Link(Link::MOST_SLOTS + 3);

    /// A dominator with a reference to the object is its `holder` on the shortest path. So no other's slots
    /// are searched. Nor are an array's, or a loader's classes, which would take quadratic time.
    #[inline(always)]
    pub(super) fn new(paths: Paths, above: ObjectId, object: ObjectId, holder: Option<ObjectId>) -> Link {
        let Linked { heap, index, links } = paths.linked;
        if holder != Some(above) {
            return Link::INDIRECT;
        } else if heap.is_object_array(index.class(above)) {
            return Link::ELEMENT;
        }
        let slots = links.own_slots(heap, index, above).min(Link::MOST_SLOTS);
        paths.edge(above, object, slots).map_or(Link::EXTRA, |edge| Link(edge.slot))
    }
}

/// All that decides the branch of an object, unless it or the one above is a class object.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Step {
    pub(super) above: u32,
    pub(super) holder: ClassId,
    pub(super) link: Link,
    pub(super) class: ClassId,
}

impl Step {
    #[inline(always)]
    pub(super) fn line(self) -> usize {
        let parts = [self.above, self.holder.index() as u32, self.link.0, self.class.index() as u32];
        let hash = parts.into_iter().fold(0_u32, |hash, part| (hash ^ part).wrapping_mul(0x9E37_79B1));
        (hash >> 16) as usize % MEMO_LINES
    }

    /// Those from the objects' dominators, without the branch above. None waits for another, so their cache
    /// misses overlap.
    #[inline(never)]
    pub(super) fn from_each(paths: Paths, dominators: &[MaybeNode], objects: Range<u32>) -> Vec<Step> {
        let index = paths.linked.index;
        let holders = paths.marks.holders(objects.clone());
        let step = |((dominator, holder), object): ((&MaybeNode, MaybeNode), ObjectId)| {
            let class = index.class(object);
            let is_usual = |&above: &ObjectId| !index.is_class_object(above.max(object));
            let (holder, link) = match dominator.get().filter(is_usual) {
                Some(above) => (index.class(above), Link::new(paths, above, object, holder.get())),
                None => (class, Link::UNKNOWN),
            };
            Step { above: UNSEEN, holder, link, class }
        };
        dominators.iter().zip(holders).zip(objects.map(Node)).map(step).collect()
    }
}
