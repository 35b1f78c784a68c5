//! The one depth-first walk along the edges that count (see [`Marks`]). It surveys the junctions, and adds
//! each other node's weight to that of its only referrer.

use std::ops::Range;

use crate::bits::Bits;
use crate::order::{MANY, Sorter};
use crate::survey::{Frame, NO_DOMINATOR, OUTSIDE, Path, Survey};
use crate::weights::Weights;
use crate::{Graph, Marks, Node, OutOfMemory, Progress, Stop, Ticker};

/// A node with this many entries has its targets sorted before they are followed, which keeps memory access
/// local. Above the range, the sorted copy would take too much room.
const WIDE: Range<usize> = MANY..1 << 24;
const END: Node = Node(u32::MAX);

pub(crate) async fn walk(
    graph: &Graph,
    marks: &Marks,
    weights: &mut Weights,
    progress: &dyn Progress,
) -> Result<Survey, Stop> {
    let mut walk = Walk {
        graph,
        marks,
        survey: Survey::new(marks.junctions.len(), graph.nodes())?,
        weights,
        entered: Bits::new(graph.nodes())?,
        path: Path::new(),
        next_top: 0,
        ordered: Vec::new(),
        sorter: Sorter::new(graph.nodes())?,
    };
    walk.path.push(Frame { node: Node(NO_DOMINATOR), followed: 0, junction: OUTSIDE, earlier: 0 })?;
    // A top has no dominator, so edges into it change nothing.
    for &top in &marks.tops {
        walk.entered.insert(top);
    }
    while walk.batch()? {
        progress.advance(Ticker::BATCH as u64).await?;
    }
    Ok(walk.survey)
}

struct Walk<'a> {
    graph: &'a Graph,
    marks: &'a Marks,
    survey: Survey,
    weights: &'a mut Weights,
    /// Kept for junctions only, since nothing else can be reached twice.
    entered: Bits,
    /// 16 bytes per level.
    path: Path,
    next_top: usize,
    /// The sorted targets that the [`WIDE`] nodes on the path have yet to follow. An `END` lies under each
    /// node's.
    ordered: Vec<Node>,
    sorter: Sorter,
}

impl Walk<'_> {
    /// Enters up to [`Ticker::BATCH`] nodes. False when the walk is over.
    #[inline(never)]
    fn batch(&mut self) -> Result<bool, OutOfMemory> {
        let graph = self.graph;
        let marks = self.marks;
        let mut budget = Ticker::BATCH;
        let mut frame = self.path[self.path.len() - 1];
        while budget > 0 {
            let level = self.path.len() - 1;
            let node = frame.node;
            let mut child = None;
            if level == 0 {
                let Some(&top) = marks.tops.get(self.next_top) else { return Ok(false) };
                self.next_top += 1;
                budget -= 1;
                child = Some(Frame { node: top, followed: 0, junction: OUTSIDE, earlier: self.survey.rows });
            } else if let entries = graph.entries(node)
                && !WIDE.contains(&entries.len())
            {
                let strength = marks.strength(node);
                while child.is_none()
                    && let Some(&entry) = entries.get(frame.followed as usize)
                {
                    frame.followed += 1;
                    if let Some((target, own)) = graph.decode(node, entry)
                        && marks.counts(strength, own, target)
                    {
                        child = self.follow(frame, target, &mut budget)?;
                    }
                }
            } else {
                if frame.followed == 0 {
                    self.order_targets(node)?;
                    frame.followed = 1;
                }
                while child.is_none()
                    && let Some(target) = self.ordered.pop().filter(|&target| target != END)
                {
                    child = self.follow(frame, target, &mut budget)?;
                }
            }
            if let Some(child) = child {
                self.path[level].followed = frame.followed;
                self.path.push(child)?;
                frame = child;
            } else {
                self.path.pop();
                let parent = self.path[level - 1];
                if parent.junction == frame.junction && level > 1 {
                    self.weights.add(parent.node, node)?;
                }
                frame = parent;
            }
        }
        Ok(true)
    }

    /// Follows one edge of the path's last node. Returns the target's frame, if the walk goes on from there.
    #[inline(always)]
    fn follow(&mut self, from: Frame, node: Node, budget: &mut usize) -> Result<Option<Frame>, OutOfMemory> {
        let earlier = self.survey.rows;
        let junction = match self.marks.junctions.rank(node) {
            Some(rank) if self.entered.insert(node) => self.survey.enter(rank, from, self.path.len()),
            Some(rank) => return self.survey.meet(rank, from.junction, &self.path).map(|()| None),
            None if *budget > 1 && self.graph.entries(node).is_empty() => {
                *budget -= 1;
                return self.weights.add(from.node, node).map(|()| None);
            }
            None => from.junction,
        };
        *budget -= 1;
        Ok(Some(Frame { node, followed: 0, junction, earlier }))
    }

    fn order_targets(&mut self, node: Node) -> Result<(), OutOfMemory> {
        self.ordered.try_reserve(self.graph.entries(node).len() + 1)?;
        self.ordered.push(END);
        let first = self.ordered.len();
        let strength = self.marks.strength(node);
        let edges =
            self.graph.edges(node).filter(|edge| self.marks.counts(strength, edge.strength, edge.target));
        self.ordered.extend(edges.map(|edge| edge.target));
        self.sorter.sort(&mut self.ordered, first);
        self.ordered[first..].reverse();
        Ok(())
    }
}
