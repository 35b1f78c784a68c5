//! Completes a graph that was built before its targets had numbers.

use super::{BLOCK, GAP, Graph, NOT_STRONG, slots_of};
use crate::parallel::in_order;
use crate::{Node, OutOfMemory, Progress, Stop, Ticker, push};

impl Graph {
    /// Edges and runs of empty slots.
    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    /// How many more entries it can take without moving them.
    pub fn spare_entries(&self) -> usize {
        self.entries.capacity() - self.entries.len()
    }

    /// Replaces each target with what `find` makes of it, at a step of progress for each entry.
    ///
    /// `runs` cover the entries in order, each with their number and a table for `find`. Where that finds
    /// nothing, the slot is emptied and `lose` is told its node.
    pub async fn renumber<T: Sync>(
        &mut self,
        runs: &[(usize, T)],
        find: impl Fn(&T, u32) -> Option<Node> + Sync,
        mut lose: impl FnMut(Node),
        progress: &dyn Progress,
    ) -> Result<(), Stop> {
        let mut entries = std::mem::take(&mut self.entries);
        let mut rest = &mut entries[..];
        let mut end = 0;
        let batches = runs.iter().flat_map(|(count, table)| {
            let run = rest.split_off_mut(..*count).expect("the runs are those of this graph");
            run.chunks_mut(2 * Ticker::BATCH).map(move |entries| (entries, table))
        });
        let batches = batches.map(|(entries, table)| {
            end += entries.len();
            (entries.len() as u64, (end - entries.len(), entries, table))
        });
        let mut source_at = self.source_finder();
        let work = |(first, entries, table)| renumber_batch(first, entries, |key| find(table, key));
        let take = |lost: Result<Vec<usize>, OutOfMemory>| {
            lost?.into_iter().map(&mut source_at).for_each(&mut lose);
            Ok(())
        };
        let outcome = in_order(batches, work, take, progress).await;
        drop(source_at);
        self.entries = entries;
        outcome
    }

    /// How many of a node's slots its entries stand for. Those that were skipped at its end have none.
    pub fn used_slots(&self, node: Node) -> u32 {
        self.entries(node).iter().copied().map(slots_of).sum()
    }

    /// Gives each of `nodes`, which rise, the strong edges of one node of `additions`, after its
    /// [used slots](Self::used_slots). No node can be added afterwards.
    pub fn extend_nodes(&mut self, nodes: &[Node], additions: &Graph) -> Result<(), OutOfMemory> {
        let added =
            || nodes.iter().enumerate().map(|(own, &node)| (node, additions.entries(Node(own as u32))));
        let mut end = self.entries.len();
        let mut shift = additions.entries.len();
        self.entries.try_reserve_exact(shift)?;
        self.entries.resize(end + shift, 0);
        for (node, entries) in added().rev() {
            let start = self.span(node).1;
            self.entries.copy_within(start..end, start + shift);
            shift -= entries.len();
            self.entries[start + shift..][..entries.len()].copy_from_slice(entries);
            end = start;
        }

        let mut added = added().peekable();
        for number in 0..self.blocks.len() {
            let first_entry = self.blocks[number].first_entry;
            let mut growth = 0;
            if added.peek().is_some_and(|(node, _)| node.index() / BLOCK == number) {
                let block = (number * BLOCK..self.nodes().min((number + 1) * BLOCK)).map(|node| node as u32);
                let ends = Vec::from_iter(block.map(Node).map(|node| {
                    growth += added.next_if(|added| added.0 == node).map_or(0, |added| added.1.len());
                    self.span(node).1 - first_entry + growth
                }));
                self.set_ends(number, &ends)?;
            }
            self.blocks[number].first_entry += shift;
            shift += growth;
        }
        Ok(())
    }

    fn set_ends(&mut self, block: usize, ends: &[usize]) -> Result<(), OutOfMemory> {
        for (narrow, &end) in self.end_by_node[block * BLOCK..].iter_mut().zip(ends) {
            *narrow = end as u16;
        }
        if ends.last().is_some_and(|&end| end > u16::MAX.into()) {
            self.wide_ends.try_reserve(ends.len())?;
            self.blocks[block].wide = self.wide_ends.len() as u32;
            self.wide_ends.extend(ends);
        }
        Ok(())
    }
}

/// Returns the places of the entries that it emptied. No step waits for another, so cache misses overlap.
#[inline(never)]
fn renumber_batch(
    first: usize,
    entries: &mut [u32],
    find: impl Fn(u32) -> Option<Node>,
) -> Result<Vec<usize>, OutOfMemory> {
    let mut lost = Vec::new();
    for (place, entry) in entries.iter_mut().enumerate().filter(|(_, entry)| **entry < GAP) {
        *entry = match find(*entry & !NOT_STRONG) {
            Some(target) => *entry & NOT_STRONG | target.0,
            None => push(&mut lost, first + place).map(|()| GAP + 1)?,
        };
    }
    Ok(lost)
}
