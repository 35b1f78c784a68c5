//! Sorts nodes before they are visited, so that each column is read in order and the cache is used well.
//!
//! A hash table's entries lie all over a heap, and a cache miss costs several times as much as the visit.

use crate::bits::Bits;
use crate::{Node, OutOfMemory};

/// Fewer nodes than this are not worth ordering.
pub(crate) const MANY: usize = 128;

pub(crate) struct Sorter {
    /// A long list is sorted by setting its bits here and reading them back. Empty between calls.
    scratch: Bits,
    nodes: usize,
}

impl Sorter {
    pub(crate) fn new(nodes: usize) -> Result<Sorter, OutOfMemory> {
        Ok(Sorter { scratch: Bits::new(nodes)?, nodes })
    }

    /// Orders the nodes from `first` on, if there are many. Repeats may be dropped.
    #[inline(always)]
    pub(crate) fn sort(&mut self, nodes: &mut Vec<Node>, first: usize) {
        if nodes.len() - first >= MANY && !nodes[first..].is_sorted() {
            self.sort_many(nodes, first);
        }
    }

    fn sort_many(&mut self, nodes: &mut Vec<Node>, first: usize) {
        if nodes.len() - first < self.nodes / 1024 {
            nodes[first..].sort_unstable();
        } else {
            nodes.drain(first..).for_each(|node| _ = self.scratch.insert(node));
            self.scratch.drain_into(nodes);
        }
    }
}
