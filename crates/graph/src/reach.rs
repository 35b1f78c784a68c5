//! A breadth-first search that can stop early, and be run again with other edges left out.
//!
//! It costs only what it reaches. So asking whether some cuts free most of a graph is quick when they do, and
//! when they do not, the search ends as soon as that shows.

use std::ops::ControlFlow;

use foldhash::HashMap;

use crate::order::Sorter;
use crate::{Bits, Cells, Edge, Graph, Marks, Node, OutOfMemory, Progress, Stop, Strength, Ticker, push};

/// A search mostly reaches few nodes, which lie far apart. So many are taken at a time, to stay in the cache.
const FETCHED: usize = 256;

/// What the latest search reached, and by which paths.
pub struct Reach<'a> {
    seen: Bits,
    paths: Option<Paths<'a>>,
}

/// Only one edge that counts leads to most nodes, and the marks have that already.
struct Paths<'a> {
    marks: &'a Marks,
    /// By rank. A root is its own holder.
    holder_by_junction: Cells,
    /// Of the other nodes, those that were reached by an edge that does not count.
    holder_by_stray: HashMap<Node, Node>,
}

impl Paths<'_> {
    #[inline(always)]
    fn note(&mut self, source: Node, Edge { target, strength, .. }: Edge) -> Result<(), OutOfMemory> {
        let marks = self.marks;
        if let Some(rank) = marks.junctions.rank(target) {
            self.holder_by_junction.set(rank, source.0);
        } else if !marks.counts(marks.strength(source), strength, target) {
            self.holder_by_stray.try_reserve(1)?;
            self.holder_by_stray.insert(target, source);
        }
        Ok(())
    }

    fn holder(&self, node: Node) -> Option<Node> {
        match self.marks.junctions.rank(node) {
            Some(rank) => Some(Node(self.holder_by_junction.get(rank))).filter(|&holder| holder != node),
            None => self.holder_by_stray.get(&node).copied().or_else(|| self.marks.holder(node)),
        }
    }
}

impl<'a> Reach<'a> {
    /// It keeps no paths.
    pub fn new(graph: &Graph) -> Result<Reach<'a>, OutOfMemory> {
        Ok(Reach { seen: Bits::new(graph.nodes())?, paths: None })
    }

    /// Paths take 4 bytes per junction. The searches must start from the roots that the marks are of.
    pub fn with_paths(graph: &Graph, marks: &'a Marks) -> Result<Reach<'a>, OutOfMemory> {
        let holder_by_junction = Cells::filled(0, marks.junctions.len(), graph.nodes())?;
        let paths = Paths { marks, holder_by_junction, holder_by_stray: HashMap::default() };
        Ok(Reach { paths: Some(paths), ..Reach::new(graph)? })
    }

    pub fn has(&self, node: Node) -> bool {
        self.seen.has(node)
    }

    /// The node before this one on its path. `None` for a root, a node that was not reached, or without
    /// paths.
    pub fn holder(&self, node: Node) -> Option<Node> {
        self.paths.as_ref().filter(|_| self.has(node))?.holder(node)
    }

    /// Follows the edges that are no weaker than `weakest`, unless `is_cut(source, slot)`. Returns what
    /// `visit` did last.
    pub async fn search(
        &mut self,
        graph: &Graph,
        roots: impl Iterator<Item = Node>,
        weakest: Strength,
        is_cut: impl Fn(Node, u32) -> bool,
        mut visit: impl FnMut(Node) -> ControlFlow<()>,
        progress: &dyn Progress,
    ) -> Result<ControlFlow<()>, Stop> {
        self.seen = Bits::new(graph.nodes())?;
        let mut sorter = Sorter::new(graph.nodes())?;
        let mut ticker = Ticker::new(progress);
        let mut next = Vec::new();
        self.paths.iter_mut().for_each(|paths| paths.holder_by_stray.clear());
        for root in roots {
            self.reach(root, Edge { slot: 0, target: root, strength: Strength::Strong }, &mut next)?;
        }
        let mut current = Vec::new();
        while !next.is_empty() {
            current.clear();
            std::mem::swap(&mut current, &mut next);
            sorter.sort(&mut current, 0);
            for nodes in current.chunks(FETCHED) {
                if visit_all(nodes, &mut visit).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
                graph.fetch_each(nodes);
                self.expand(graph, nodes, weakest, &is_cut, &mut next)?;
                if ticker.steps(nodes.len()) {
                    ticker.pause().await?;
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    #[inline(always)]
    fn reach(&mut self, source: Node, edge: Edge, next: &mut Vec<Node>) -> Result<(), OutOfMemory> {
        if !self.seen.insert(edge.target) {
            return Ok(());
        }
        self.paths.as_mut().map_or(Ok(()), |paths| paths.note(source, edge))?;
        push(next, edge.target)
    }

    #[inline(never)]
    fn expand(
        &mut self,
        graph: &Graph,
        nodes: &[Node],
        weakest: Strength,
        is_cut: &impl Fn(Node, u32) -> bool,
        next: &mut Vec<Node>,
    ) -> Result<(), OutOfMemory> {
        for &source in nodes {
            for edge in graph.edges(source) {
                if edge.strength <= weakest && !is_cut(source, edge.slot) {
                    self.reach(source, edge, next)?;
                }
            }
        }
        Ok(())
    }
}

#[inline(never)]
fn visit_all(nodes: &[Node], visit: impl FnMut(Node) -> ControlFlow<()>) -> ControlFlow<()> {
    nodes.iter().copied().try_for_each(visit)
}
