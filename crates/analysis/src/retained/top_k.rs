//! Selects the `k` heaviest of a stream of objects, in room for twice as many.

use std::cmp::Reverse;

use hg_heap::ObjectId;

/// An object with its bytes. Sorts the heaviest first, and of equals the earliest in the file.
pub(super) type Rank = (Reverse<u64>, ObjectId);

/// A buffer that is cut back to `k` whenever it fills. Every call on it must give the same `k`.
#[derive(Clone, Default)]
pub(super) struct TopK {
    ranks: Vec<Rank>,
    /// The last rank that the latest cut kept. Most offers fail this one comparison.
    worst: Option<Rank>,
}

impl TopK {
    /// After a cut, it returns the bytes of the lightest that were kept.
    #[inline(always)]
    pub(super) fn offer(&mut self, rank: Rank, k: usize) -> Option<u64> {
        if self.worst.is_none_or(|worst| rank < worst) {
            self.ranks.push(rank);
            if self.ranks.len() == 2 * k {
                self.trim(k);
                return self.worst.map(|(Reverse(bytes), _)| bytes);
            }
        }
        None
    }

    fn trim(&mut self, k: usize) {
        self.ranks.sort_unstable();
        self.ranks.truncate(k);
        self.worst = self.ranks.last().copied();
    }

    pub(super) fn into_sorted(mut self, k: usize) -> Vec<ObjectId> {
        self.trim(k);
        self.ranks.iter().map(|rank| rank.1).collect()
    }
}
