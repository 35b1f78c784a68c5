//! The dominator tree along the edges that count (see [`Marks`]), and what each node retains.
//!
//! A node dominates another if it lies on every path from the roots to that other. Once the junctions'
//! dominators are known (see `semidominators`), each node's size is added to its dominator's.

use std::iter::successors;
use std::ops::Range;

use crate::depth_first::survey;
use crate::memory::Paged;
use crate::order::Sorter;
use crate::partner::Series;
use crate::scan::chunks_with;
use crate::semidominators::junction_dominators;
use crate::survey::NO_DOMINATOR;
use crate::weights::Weights;
use crate::{
    Bits, FarStore, Graph, Loader, Marks, MaybeNode, Node, OutOfMemory, Partner, Progress, Saver, Stop,
    Ticker, Weight, apart, batches, push,
};

/// Takes 4 bytes per node for what it retains, and 4 per junction for its dominator. Any other node has one
/// referrer, which is its dominator and which [`Marks::holder`] already gives.
pub struct Dominators {
    dominator_by_junction: Vec<u32>,
    retained: Weights,
}

impl Dominators {
    /// `sizes` gives the own bytes of the nodes from one on. Reports four to five steps of progress per node.
    pub async fn new(
        graph: &Graph,
        marks: &Marks,
        sizes: impl Fn(Node, &mut [u64]) + Sync,
        partner: Option<Partner<'_>>,
        progress: &dyn Progress,
    ) -> Result<Dominators, Stop> {
        let nodes = graph.nodes();
        let weigh = || apart(Weights::of_each(nodes, &sizes, progress));
        let shared = async || -> Result<_, Stop> {
            let Some(partner) = partner else { return Ok(None) };
            let Some(series) = Series::walk(graph, marks, partner, progress).await? else { return Ok(None) };
            let retained = weigh().await?;
            Ok(series.dominators().await.map(|dominators| (dominators, retained)))
        };
        let alone = async || -> Result<_, Stop> {
            let survey = survey(graph, marks, progress).await?;
            Ok((junction_dominators(survey, marks.junctions.len(), nodes, progress).await?, weigh().await?))
        };
        let find = async || {
            let (dominator_by_junction, retained) = match apart(shared()).await? {
                Some(found) => found,
                None => apart(alone()).await?,
            };
            let mut tree = Dominators { dominator_by_junction, retained };
            tree.add_up(marks, nodes as u32, progress).await.map(|()| tree)
        };
        FarStore::if_needed(nodes, find).await
    }

    /// A collector mostly puts an object behind its holder. So one sweep from the last node to the first
    /// finds most sums whole when it passes them on, and reads memory in order. The other nodes follow.
    async fn add_up(&mut self, marks: &Marks, nodes: u32, progress: &dyn Progress) -> Result<(), Stop> {
        let (is_listed, mut listed) = self.out_of_order(marks, nodes, progress).await?;
        for batch in batches(0..nodes).rev() {
            let mut heirs = self.dominators(marks, batch.clone());
            is_listed
                .within(batch.clone())
                .for_each(|node| heirs[(node.0 - batch.start) as usize] = MaybeNode::NONE);
            self.retained.pass_on(Node(batch.start), &heirs)?;
            progress.advance(Ticker::BATCH as u64 / 4).await?;
        }
        while listed.len() > 0 {
            self.add_to_dominators(marks, std::iter::from_fn(|| listed.pop()).take(Ticker::BATCH))?;
            progress.advance(0).await?;
        }
        Ok(())
    }

    /// The nodes that directly dominate an earlier one, and all that dominate those. They come as a set, and
    /// as a list that has each after its own dominator.
    async fn out_of_order(
        &self,
        marks: &Marks,
        nodes: u32,
        progress: &dyn Progress,
    ) -> Result<(Bits, Paged<Node>), Stop> {
        let mut late = Bits::new(nodes as usize)?;
        for range in batches(0..nodes) {
            progress.advance(range.len() as u64).await?;
            self.note_later_dominators(marks, range, &mut late);
        }

        let mut ticker = Ticker::new(progress);
        let mut is_listed = Bits::new(nodes as usize)?;
        let mut listed = Paged::new();
        for dominator in late.iter() {
            let first = listed.len();
            let upwards = successors(Some(dominator), |&node| self.dominator(marks, node));
            for node in upwards.take_while(|&node| is_listed.insert(node)) {
                listed.push(node)?;
                if ticker.step() {
                    ticker.pause().await?;
                }
            }
            listed.reverse_from(first);
        }
        Ok((is_listed, listed))
    }

    #[inline(never)]
    fn note_later_dominators(&self, marks: &Marks, nodes: Range<u32>, late: &mut Bits) {
        for (dominator, node) in self.dominators(marks, nodes.clone()).into_iter().zip(nodes) {
            if let Some(dominator) = dominator.get().filter(|dominator| dominator.0 > node) {
                late.insert(dominator);
            }
        }
    }

    #[inline(never)]
    fn add_to_dominators(
        &mut self,
        marks: &Marks,
        nodes: impl Iterator<Item = Node>,
    ) -> Result<(), OutOfMemory> {
        for node in nodes {
            if let Some(dominator) = self.dominator(marks, node) {
                self.retained.add(dominator, node)?;
            }
        }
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

    /// The [`Self::dominator`] of each. Junctions are taken apart, which spares working out the rank of each.
    #[inline(never)]
    pub fn dominators(&self, marks: &Marks, nodes: Range<u32>) -> Vec<MaybeNode> {
        let mut dominators = marks.holders(nodes.clone());
        let [first, last] = [nodes.start, nodes.end].map(|node| marks.junctions.before(Node(node)));
        marks.junctions.zip(first, &self.dominator_by_junction[first..last], |junction, dominator| {
            dominators[(junction.0 - nodes.start) as usize] = MaybeNode(dominator)
        });
        dominators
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

    pub fn retained_by_each(&self, nodes: Range<u32>) -> impl Iterator<Item = Weight> {
        self.retained.each(nodes)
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
