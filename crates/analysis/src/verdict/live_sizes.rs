//! Splits a retained size by strength. What only weak references hold is in that size, but fills no heap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use hg_graph::{Bits, Dominators, OutOfMemory, Strength};
use hg_heap::{Linked, ObjectId};

/// The soft and the weak bytes below each object that is itself held more strongly.
#[derive(Default)]
pub struct LiveSizes {
    weaker_by_object: HashMap<ObjectId, [u64; 2]>,
    /// The keys of that map. Millions of objects are asked about, and few are among them.
    has_weaker: Option<Bits>,
}

impl LiveSizes {
    pub fn new(linked: Linked, tree: &Dominators) -> Result<LiveSizes, OutOfMemory> {
        let marks = &linked.links.marks;
        let mut sizes = LiveSizes::default();
        let mut has_weaker = Bits::new(linked.links.graph.nodes())?;
        for (place, strength) in [Strength::Soft, Strength::Weak].into_iter().enumerate() {
            if linked.bytes_held(strength) == 0 {
                continue;
            }
            // A dominator retains more objects than any below it, so each sum is whole before it is passed
            // up.
            let mut waiting = BinaryHeap::new();
            let mut add = |waiting: &mut BinaryHeap<_>, object: ObjectId, bytes: Option<u64>| {
                let Some(above) = tree.dominator(marks, object) else { return Ok::<_, OutOfMemory>(()) };
                if marks.strength(above) >= strength {
                    return Ok(());
                }
                let bytes = bytes.unwrap_or_else(|| sizes.weaker_by_object[&object][place]);
                sizes.weaker_by_object.try_reserve(1)?;
                has_weaker.insert(above);
                let sum = &mut sizes.weaker_by_object.entry(above).or_default()[place];
                if *sum == 0 {
                    waiting.try_reserve(1)?;
                    waiting.push(Reverse((tree.retained(above).nodes, above)));
                }
                *sum = sum.saturating_add(bytes.max(1));
                Ok(())
            };
            for object in marks.held(strength) {
                add(&mut waiting, object, Some(tree.retained(object).bytes))?;
            }
            while let Some(Reverse((_, object))) = waiting.pop() {
                add(&mut waiting, object, None)?;
            }
        }
        Ok(LiveSizes { has_weaker: Some(has_weaker), ..sizes })
    }

    #[inline]
    fn weaker(&self, object: ObjectId) -> [u64; 2] {
        let is_known = self.has_weaker.as_ref().is_some_and(|keys| keys.has(object));
        if is_known { self.weaker_by_object[&object] } else { [0; 2] }
    }

    /// Of an object that has a strong or a soft path, what it retains by such paths.
    #[inline]
    pub(super) fn live(&self, tree: &Dominators, object: ObjectId) -> u64 {
        tree.retained(object).bytes.saturating_sub(self.weaker(object)[1])
    }

    /// Of an object that has a strong path, no more than what it retains by strong paths.
    pub(super) fn strong(&self, tree: &Dominators, object: ObjectId) -> u64 {
        self.live(tree, object).saturating_sub(self.weaker(object)[0])
    }
}
