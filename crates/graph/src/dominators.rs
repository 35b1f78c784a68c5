//! The dominator tree along the edges that count (see [`Marks`]), and what each node retains.
//!
//! A node dominates another if it lies on every path from the roots to that other. One walk adds up the
//! sizes within each junction's region. Once the junctions' dominators are known (see `semidominators`), the
//! regions are added to those.

use crate::depth_first::walk;
use crate::memory::Paged;
use crate::order::Sorter;
use crate::scan::chunks_with;
use crate::semidominators::junction_dominators;
use crate::survey::NO_DOMINATOR;
use crate::weights::Weights;
use crate::{
    Bits, FarStore, Graph, Loader, Marks, Node, OutOfMemory, Progress, Saver, Stop, Ticker, Weight, push,
};

/// Takes 4 bytes per node for what it retains, and 4 per junction for its dominator. Any other node has one
/// referrer, which is its dominator and which [`Marks::holder`] already gives.
pub struct Dominators {
    dominator_by_junction: Vec<u32>,
    retained: Weights,
}

impl Dominators {
    /// `bytes` gives a node's own size. Reports a little over two steps of progress per node.
    pub async fn new(
        graph: &Graph,
        marks: &Marks,
        bytes: impl Fn(Node) -> u64 + Sync,
        progress: &dyn Progress,
    ) -> Result<Dominators, Stop> {
        let nodes = graph.nodes();
        let find = async || {
            let mut retained = Weights::of_each(nodes, &bytes, progress).await?;
            let survey = walk(graph, marks, &mut retained, progress).await?;
            let dominator_by_junction =
                junction_dominators(survey, marks.junctions.len(), nodes, progress).await?;
            Ok(Dominators { dominator_by_junction, retained })
        };
        let mut tree = FarStore::if_needed(nodes, find).await?;
        tree.add_regions(marks, nodes, progress).await?;
        Ok(tree)
    }

    /// Lists the junctions and all their dominators, each after its own, and adds them up backwards.
    async fn add_regions(
        &mut self,
        marks: &Marks,
        nodes: usize,
        progress: &dyn Progress,
    ) -> Result<(), Stop> {
        let mut ticker = Ticker::new(progress);
        let mut is_listed = Bits::new(nodes)?;
        let mut listed = Paged::new();
        for junction in marks.junctions.iter() {
            let first = listed.len();
            self.list_upwards(marks, junction, &mut is_listed, &mut listed)?;
            if ticker.steps(1 + listed.len() - first) {
                ticker.pause().await?;
            }
        }
        while let Some(node) = listed.pop() {
            if let Some(dominator) = self.dominator(marks, node) {
                self.retained.add(dominator, node)?;
            }
            if ticker.step() {
                ticker.pause().await?;
            }
        }
        Ok(())
    }

    /// A listed node that is no junction will be added to its holder again, so it is taken off that first.
    #[inline(always)]
    fn list_upwards(
        &mut self,
        marks: &Marks,
        mut node: Node,
        is_listed: &mut Bits,
        listed: &mut Paged<Node>,
    ) -> Result<(), OutOfMemory> {
        let first = listed.len();
        let mut in_holder = None;
        while is_listed.insert(node)
            && let Some(dominator) = self.dominator(marks, node)
        {
            listed.push(node)?;
            in_holder = match marks.is_junction(node) {
                true => None,
                false => {
                    let whole = self.retained.get(dominator);
                    let part = in_holder.unwrap_or_else(|| self.retained.get(node));
                    let bytes = whole.bytes.saturating_sub(part.bytes);
                    self.retained.set(dominator, Weight { bytes, nodes: whole.nodes - part.nodes })?;
                    Some(whole)
                }
            };
            node = dominator;
        }
        listed.reverse_from(first);
        Ok(())
    }

    /// The immediate dominator. `None` if no single node is on all paths to `node`.
    #[inline(always)]
    pub fn dominator(&self, marks: &Marks, node: Node) -> Option<Node> {
        match marks.junctions.rank(node) {
            Some(rank) => self.of_junction(rank),
            None => marks.holder(node),
        }
    }

    #[inline(always)]
    fn of_junction(&self, rank: usize) -> Option<Node> {
        Some(Node(self.dominator_by_junction[rank])).filter(|node| node.0 != NO_DOMINATOR)
    }

    /// The node itself, and all that it dominates.
    #[inline(always)]
    pub fn retained(&self, node: Node) -> Weight {
        self.retained.get(node)
    }

    /// The nodes whose immediate dominator is `parent`, or that have none. This scans all junctions, unless
    /// `parent`'s other children account for all that it retains.
    pub fn children(
        &self,
        graph: &Graph,
        marks: &Marks,
        parent: Option<Node>,
    ) -> Result<Vec<Node>, OutOfMemory> {
        let mut children = Vec::new();
        match parent {
            None => marks.tops.iter().try_for_each(|&top| push(&mut children, top))?,
            Some(parent) => graph
                .edges(parent)
                .filter(|edge| marks.counts(marks.strength(parent), edge.strength, edge.target))
                .try_for_each(|edge| push(&mut children, edge.target))?,
        }
        if children.len() > graph.nodes() / 1024 {
            Sorter::new(graph.nodes())?.sort(&mut children, 0);
        }
        children.retain(|&child| !marks.junctions.has(child));
        let explained: u32 = children.iter().map(|&child| self.retained(child).nodes).sum();
        if parent.is_none_or(|parent| explained < self.retained(parent).nodes - 1) {
            let wanted = parent.map_or(NO_DOMINATOR, |parent| parent.0);
            for (dominators, first) in
                chunks_with(&self.dominator_by_junction, |dominator| dominator == wanted)
            {
                children.try_reserve(dominators.len())?;
                add_junctions(&mut children, marks, first, dominators, wanted);
            }
        }
        Ok(children)
    }
}

#[inline(never)]
fn add_junctions(children: &mut Vec<Node>, marks: &Marks, first: usize, dominators: &[u32], wanted: u32) {
    marks.junctions.zip(first, dominators, |junction, dominator| {
        if dominator == wanted {
            children.push(junction);
        }
    });
}

impl Dominators {
    pub fn save(&self, out: &mut Saver) -> std::io::Result<()> {
        out.column(&self.dominator_by_junction)?;
        self.retained.save(out)
    }

    pub async fn load(input: &mut Loader<'_>) -> Result<Dominators, Stop> {
        Ok(Dominators { dominator_by_junction: input.column().await?, retained: Weights::load(input).await? })
    }
}
