//! One wide level of the search along strong edges, on all threads.
//!
//! Each thread takes a run of the level's nodes, and alone writes the marks of the nodes around those. Most
//! edges stay that near. The others are followed afterwards. Of several holders the earliest is kept, which
//! is the one that a single thread would have met first.

use crate::parallel::on_threads;
use crate::{Bits, Edge, Graph, Node, OutOfMemory, Strength, push};

/// The edges that a thread may set aside, at 16 bytes each.
const MOST_LEFT: usize = 1 << 18;

/// The columns that a level writes.
pub(crate) struct Columns<'a> {
    pub(crate) seen: &'a mut Bits,
    pub(crate) junctions: &'a mut Bits,
    pub(crate) holder_by_node: &'a mut [u32],
}

pub(crate) struct WideLevel<'a, C> {
    graph: &'a Graph,
    is_cut: &'a C,
    /// As they were before this level.
    seen: Bits,
    junctions: Bits,
}

/// One thread's nodes, and its part of each column.
struct Share<'a> {
    sources: &'a [Node],
    first: usize,
    seen: &'a mut [u64],
    junctions: &'a mut [u64],
    holder_by_node: &'a mut [u32],
}

/// What a thread has not followed.
#[derive(Default)]
struct Left {
    edges: Vec<(Node, Edge)>,
    /// Those for whose edges there might have been no room.
    sources: Vec<Node>,
}

impl<'a, C: Fn(Node, u32) -> bool + Sync> WideLevel<'a, C> {
    pub(crate) fn new(
        graph: &'a Graph,
        is_cut: &'a C,
        seen: &Bits,
        junctions: &Bits,
    ) -> Result<Self, OutOfMemory> {
        Ok(WideLevel { graph, is_cut, seen: seen.copy()?, junctions: junctions.copy()? })
    }

    /// Follows the strong edges of some of the level's nodes, which must come in rising order. Weaker edges
    /// to nodes that are not yet seen go to `put_off`.
    pub(crate) fn expand(
        &self,
        sources: &[Node],
        threads: usize,
        columns: &mut Columns,
        mut put_off: impl FnMut(Node, Edge) -> Result<(), OutOfMemory>,
    ) -> Result<(), OutOfMemory> {
        for left in on_threads(shares(sources, threads, columns), |share| self.expand_share(share)) {
            let Left { edges, sources } = left?;
            let whole =
                sources.into_iter().flat_map(|source| self.edges(source).map(move |edge| (source, edge)));
            edges.into_iter().chain(whole).try_for_each(|(source, edge)| match edge.strength {
                Strength::Strong => {
                    self.follow(source, edge.target, columns);
                    Ok(())
                }
                _ if columns.seen.has(edge.target) => Ok(()),
                _ => put_off(source, edge),
            })?;
        }
        Ok(())
    }

    #[inline(always)]
    fn edges(&self, source: Node) -> impl Iterator<Item = Edge> {
        self.graph.edges(source).filter(move |edge| !(self.is_cut)(source, edge.slot))
    }

    #[inline(always)]
    fn follow(&self, source: Node, target: Node, columns: &mut Columns) {
        let holder = &mut columns.holder_by_node[target.index()];
        if columns.seen.insert(target) {
            *holder = source.0;
        } else {
            columns.junctions.insert(target);
            if !self.seen.has(target) {
                *holder = source.0.min(*holder);
            }
        }
    }

    fn expand_share(&self, share: Share) -> Result<Left, OutOfMemory> {
        let mut left = Left::default();
        for &source in share.sources {
            if left.edges.len() + self.graph.entries(source).len() > MOST_LEFT {
                push(&mut left.sources, source)?;
                continue;
            }
            for edge in self.edges(source) {
                let place = edge.target.index().wrapping_sub(share.first);
                match share.holder_by_node.get_mut(place).filter(|_| edge.strength == Strength::Strong) {
                    Some(holder) => {
                        let (word, bit) = (place / 64, 1 << (place % 64));
                        if share.seen[word] & bit == 0 {
                            share.seen[word] |= bit;
                            *holder = source.0;
                        } else {
                            share.junctions[word] |= bit;
                        }
                    }
                    None if self.junctions.has(edge.target) => {}
                    None => push(&mut left.edges, (source, edge))?,
                }
            }
        }
        Ok(left)
    }

    /// The next level, in rising order.
    pub(crate) fn reached(&self, seen: &Bits, nodes: &mut Vec<Node>) -> Result<(), OutOfMemory> {
        seen.add_those_not_in(&self.seen, nodes)
    }

    /// Puts the next level in the order in which a single thread would have reached it.
    pub(crate) fn order_as_reached(mut self, nodes: &mut Vec<Node>, holder_by_node: &[u32]) {
        let mut holders = Vec::from_iter(nodes.drain(..).map(|node| Node(holder_by_node[node.index()])));
        holders.sort_unstable();
        holders.dedup();
        let mut seen = std::mem::take(&mut self.seen);
        for holder in holders {
            let edges = self.edges(holder).filter(|edge| edge.strength == Strength::Strong);
            nodes.extend(edges.map(|edge| edge.target).filter(|&target| seen.insert(target)));
        }
    }
}

fn shares<'a>(sources: &'a [Node], threads: usize, columns: &'a mut Columns) -> Vec<Share<'a>> {
    let mut seen = columns.seen.words_mut();
    let mut junctions = columns.junctions.words_mut();
    let mut holder_by_node = &mut *columns.holder_by_node;
    let share = |(number, sources): (usize, &'a [Node])| {
        let word = if number == 0 { 0 } else { sources[0].index() / 64 };
        let rest = "the sources are nodes, in rising order";
        Share {
            sources,
            first: 64 * word,
            seen: seen.split_off_mut(word..).expect(rest),
            junctions: junctions.split_off_mut(word..).expect(rest),
            holder_by_node: holder_by_node.split_off_mut(64 * word..).expect(rest),
        }
    };
    sources.chunks(sources.len().div_ceil(threads)).enumerate().rev().map(share).collect()
}
