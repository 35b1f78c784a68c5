//! Finds how strongly each node is reachable, and by which shortest path: a breadth-first search from the
//! roots along strong edges, which goes on along soft edges, and then weak ones.

use std::collections::VecDeque;
use std::mem::{swap, take};
use std::ops::Range;

use crate::bits::{Bits, RankedBits};
use crate::order::{MANY, Sorter};
use crate::parallel::threads;
use crate::wide_level::{Columns, WideLevel};
use crate::{
    Cells, Edge, Graph, Loader, MaybeNode, Node, OutOfMemory, Progress, Saver, Stop, Strength, Ticker,
    filled, push,
};

const NO_HOLDER: u32 = MaybeNode::NONE.0;
/// A level is wide if it has one in so many of the nodes. Sharing it out copies two bits for every node.
const WIDE_SHARE: usize = 256;
const LEAST_WIDE: usize = 1 << 12;
/// Between two pauses.
const NODES_PER_THREAD: usize = 1 << 17;

/// Each node's strength and shortest path, in 4.5 bytes per node. The rest of the crate uses these terms:
///
/// An edge *counts* if it lies on one of the strongest paths to its target. So a weak reference to a strongly
/// held node does not count, and nor does any edge from an unreachable node to a reachable one.
///
/// A *junction* is a node that several counting edges lead to. Being a root is as good as one such edge.
///
/// A *top* is where paths start: a root, or one of the unreachable nodes from which all other unreachable
/// nodes can be reached.
pub struct Marks {
    holder_by_node: Cells,
    /// Two bits each.
    strength_by_node: Vec<u8>,
    /// Ranked, so that other columns can have rows for junctions only.
    pub(crate) junctions: RankedBits,
    /// The roots come first.
    pub(crate) tops: Vec<Node>,
}

impl Marks {
    /// `visit` is told each node's strength, once. An edge is left out if `is_cut(source, slot)`.
    pub async fn new(
        graph: &Graph,
        roots: impl Iterator<Item = Node>,
        is_cut: impl Fn(Node, u32) -> bool + Sync,
        visit: impl FnMut(Node, Strength),
        progress: &dyn Progress,
    ) -> Result<Marks, Stop> {
        let mut marker = Marker {
            graph,
            is_cut,
            visit,
            ticker: Ticker::new(progress),
            marks: Marks {
                holder_by_node: Cells::filled(0, graph.nodes(), graph.nodes())?,
                strength_by_node: filled(0, graph.nodes() / 4 + 1)?,
                junctions: RankedBits::default(),
                tops: Vec::new(),
            },
            seen: Bits::new(graph.nodes())?,
            junctions: Bits::new(graph.nodes())?,
            next: Vec::new(),
            sorter: Sorter::new(graph.nodes())?,
            waiting: Default::default(),
        };
        for root in roots {
            marker.add_top(root, Strength::Strong)?;
        }
        for strength in [Strength::Strong, Strength::Soft, Strength::Weak] {
            marker.flood(strength).await?;
        }
        marker.mark_the_rest().await?;
        Ok(Marks { junctions: RankedBits::new(marker.junctions)?, ..marker.marks })
    }

    #[inline(always)]
    pub fn strength(&self, node: Node) -> Strength {
        Strength::ALL[usize::from(self.strength_by_node[node.index() / 4] >> (node.0 % 4 * 2) & 3)]
    }

    /// The nodes of a strength other than strong, in rising order.
    pub fn held(&self, strength: Strength) -> impl Iterator<Item = Node> {
        let fours = self.strength_by_node.iter().zip(0..).filter(|(four, _)| **four != 0);
        let nodes = fours.flat_map(|(_, place): (_, u32)| 4 * place..4 * place + 4).map(Node);
        nodes.filter(move |&node| self.strength(node) == strength)
    }

    /// The node before this one on its shortest path of counting edges. `None` where paths start.
    #[inline(always)]
    pub fn holder(&self, node: Node) -> Option<Node> {
        Some(Node(self.holder_by_node.get(node.index()))).filter(|holder| holder.0 != NO_HOLDER)
    }

    /// The [`Self::holder`] of each.
    pub fn holders(&self, nodes: Range<u32>) -> Vec<MaybeNode> {
        bytemuck::cast_vec(self.holder_by_node.copy_of(nodes.start as usize..nodes.end as usize))
    }

    /// Whether more than one counting edge leads to it.
    #[inline(always)]
    pub fn is_junction(&self, node: Node) -> bool {
        self.junctions.has(node)
    }

    pub fn junction_count(&self) -> usize {
        self.junctions.len()
    }

    /// Whether an edge of this strength counts, given its source's strength.
    #[inline(always)]
    pub fn counts(&self, source: Strength, edge: Strength, target: Node) -> bool {
        let strength = source.max(edge);
        strength == Strength::Strong || strength == self.strength(target)
    }
}

/// An edge that is put off until the search gets to its strength.
#[derive(Clone, Copy)]
struct Waiting {
    distance: u32,
    source: Node,
    target: Node,
}

struct Marker<'a, C, V> {
    graph: &'a Graph,
    is_cut: C,
    visit: V,
    ticker: Ticker<'a>,
    marks: Marks,
    seen: Bits,
    junctions: Bits,
    /// The nodes one step further out than those being expanded.
    next: Vec<Node>,
    sorter: Sorter,
    /// By the strength of the edge.
    waiting: [Vec<Waiting>; 4],
}

impl<C: Fn(Node, u32) -> bool + Sync, V: FnMut(Node, Strength)> Marker<'_, C, V> {
    fn add_top(&mut self, node: Node, strength: Strength) -> Result<(), OutOfMemory> {
        if self.seen.has(node) {
            return Ok(());
        }
        push(&mut self.marks.tops, node)?;
        self.reach(NO_HOLDER, node, strength)
    }

    #[inline(always)]
    fn reach(&mut self, holder: u32, node: Node, strength: Strength) -> Result<(), OutOfMemory> {
        if self.seen.insert(node) {
            self.marks.holder_by_node.set(node.index(), holder);
            if strength != Strength::Strong {
                self.marks.strength_by_node[node.index() / 4] |= (strength as u8) << (node.0 % 4 * 2);
            }
            return push(&mut self.next, node);
        }
        if self.marks.counts(strength, strength, node) {
            self.junctions.insert(node);
        }
        Ok(())
    }

    /// Marks all that is reachable at this strength, breadth first. An edge that was put off joins the search
    /// at its own distance from the roots, so that paths stay shortest.
    async fn flood(&mut self, strength: Strength) -> Result<(), Stop> {
        let mut waiting = take(&mut self.waiting[strength as usize]);
        waiting.sort_unstable_by_key(|edge| (edge.distance, edge.source, edge.target));
        let mut waiting = VecDeque::from(waiting);
        let mut current = Vec::new();
        let mut distance = 0;
        loop {
            if self.next.is_empty() {
                let Some(edge) = waiting.front() else { return Ok(()) };
                distance = edge.distance;
            }
            while let Some(edge) = waiting.pop_front_if(|edge| edge.distance == distance) {
                self.reach(edge.source.0, edge.target, strength)?;
            }
            current.clear();
            swap(&mut current, &mut self.next);
            self.sorter.sort(&mut current, 0);
            distance += 1;
            if strength == Strength::Strong && self.expand_on_threads(&current, distance).await? {
                continue;
            }
            for nodes in current.chunks(Ticker::BATCH) {
                self.expand(nodes, strength, distance)?;
                if self.ticker.steps(nodes.len()) {
                    self.ticker.pause().await?;
                }
            }
        }
    }

    #[inline(never)]
    fn expand(&mut self, nodes: &[Node], strength: Strength, distance: u32) -> Result<(), OutOfMemory> {
        let graph = self.graph;
        for &source in nodes {
            (self.visit)(source, strength);
            for Edge { slot, target, strength: own } in graph.edges(source) {
                if (self.is_cut)(source, slot) {
                    continue;
                } else if own <= strength {
                    self.reach(source.0, target, strength)?;
                } else if !self.seen.has(target) {
                    push(&mut self.waiting[own as usize], Waiting { distance, source, target })?;
                }
            }
        }
        Ok(())
    }

    /// False if the level is best left to one thread.
    async fn expand_on_threads(&mut self, nodes: &[Node], distance: u32) -> Result<bool, Stop> {
        let is_wide = threads() > 1 && nodes.len() >= (self.graph.nodes() / WIDE_SHARE).max(LEAST_WIDE);
        let Some(holder_by_node) = self.marks.holder_by_node.near_mut().filter(|_| is_wide) else {
            return Ok(false);
        };
        let level = WideLevel::new(self.graph, &self.is_cut, &self.seen, &self.junctions)?;
        let mut columns = Columns { seen: &mut self.seen, junctions: &mut self.junctions, holder_by_node };
        for nodes in nodes.chunks(threads() * NODES_PER_THREAD) {
            nodes.iter().for_each(|&node| (self.visit)(node, Strength::Strong));
            level.expand(nodes, threads(), &mut columns, |source, Edge { target, strength, .. }| {
                push(&mut self.waiting[strength as usize], Waiting { distance, source, target })
            })?;
            if self.ticker.steps(nodes.len()) {
                self.ticker.pause().await?;
            }
        }
        level.reached(columns.seen, &mut self.next)?;
        if self.next.len() < MANY {
            level.order_as_reached(&mut self.next, columns.holder_by_node);
        }
        Ok(true)
    }

    /// Gives unreachable nodes tops and paths too, since they still hold one another. Nodes that nothing
    /// refers to become tops, and then one node of each cycle that nothing outside it refers to.
    async fn mark_the_rest(&mut self) -> Result<(), Stop> {
        let graph = self.graph;
        let nodes = self.graph.nodes();
        let mut passed = self.seen.copy()?;
        for node in self.seen.absent(nodes) {
            for edge in graph.edges(node).filter(|edge| !(self.is_cut)(node, edge.slot)) {
                passed.insert(edge.target);
            }
            if self.ticker.step() {
                self.ticker.pause().await?;
            }
        }
        for node in passed.absent(nodes) {
            self.add_top(node, Strength::None)?;
        }
        self.flood(Strength::None).await?;

        // A search from each node not yet passed can reach earlier starts, but never later ones. So taking
        // the starts backwards never makes a top of a node that another could reach, as in Kosaraju's
        // algorithm.
        let mut passed = self.seen.copy()?;
        let mut starts = Vec::new();
        let mut pending = Vec::new();
        for start in self.seen.absent(nodes) {
            if passed.insert(start) {
                push(&mut starts, start)?;
                push(&mut pending, start)?;
            }
            while let Some(node) = pending.pop() {
                for edge in graph.edges(node).filter(|edge| !(self.is_cut)(node, edge.slot)) {
                    if passed.insert(edge.target) {
                        push(&mut pending, edge.target)?;
                    }
                }
                if self.ticker.step() {
                    self.ticker.pause().await?;
                }
            }
        }
        for start in starts.into_iter().rev() {
            self.add_top(start, Strength::None)?;
            self.flood(Strength::None).await?;
        }
        Ok(())
    }
}

impl Marks {
    pub fn save(&self, out: &mut Saver) -> std::io::Result<()> {
        self.holder_by_node.save(out)?;
        out.column(&self.strength_by_node)?;
        out.column(self.junctions.words())?;
        out.column(&self.tops)
    }

    pub async fn load(input: &mut Loader<'_>) -> Result<Marks, Stop> {
        Ok(Marks {
            holder_by_node: Cells::load(input).await?,
            strength_by_node: input.column().await?,
            junctions: RankedBits::new(Bits::load(input).await?)?,
            tops: input.column().await?,
        })
    }
}
