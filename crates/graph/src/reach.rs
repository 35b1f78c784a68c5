//! A breadth-first search that can stop early, and be run again with other edges left out.
//!
//! It costs only what it reaches. So asking whether some cuts free most of a graph is quick when they do, and
//! when they do not, the search ends as soon as that shows.

use std::ops::ControlFlow;

use crate::order::Sorter;
use crate::{Bits, Cells, Graph, Node, OutOfMemory, Progress, Stop, Strength, Ticker, push};

/// What the latest search reached, and by which paths. It takes 4.1 bytes per node.
pub struct Reach {
    seen: Bits,
    /// A root is its own holder.
    holder_by_node: Cells,
}

impl Reach {
    pub fn new(graph: &Graph) -> Result<Reach, OutOfMemory> {
        Ok(Reach {
            seen: Bits::new(graph.nodes())?,
            holder_by_node: Cells::filled(0, graph.nodes(), graph.nodes())?,
        })
    }

    pub fn has(&self, node: Node) -> bool {
        self.seen.has(node)
    }

    /// The node before this one on its path. `None` for a root, or a node that was not reached.
    pub fn holder(&self, node: Node) -> Option<Node> {
        Some(Node(self.holder_by_node.get(node.index()))).filter(|&holder| holder != node && self.has(node))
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
        for root in roots {
            self.reach(root, root, &mut next)?;
        }
        let mut current = Vec::new();
        while !next.is_empty() {
            current.clear();
            std::mem::swap(&mut current, &mut next);
            sorter.sort(&mut current, 0);
            for nodes in current.chunks(Ticker::BATCH) {
                if nodes.iter().try_for_each(|&node| visit(node)).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
                self.expand(graph, nodes, weakest, &is_cut, &mut next)?;
                if ticker.steps(nodes.len()) {
                    ticker.pause().await?;
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    #[inline(always)]
    fn reach(&mut self, holder: Node, node: Node, next: &mut Vec<Node>) -> Result<(), OutOfMemory> {
        if !self.seen.insert(node) {
            return Ok(());
        }
        self.holder_by_node.set(node.index(), holder.0);
        push(next, node)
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
                    self.reach(source, edge.target, next)?;
                }
            }
        }
        Ok(())
    }
}
