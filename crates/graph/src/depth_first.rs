//! The one depth-first walk along the edges that count (see [`Marks`]). It tells a [`Survey`] of the
//! junctions that it comes to, in batches. So the survey can work beside it, and its cache misses overlap.

use std::mem::{replace, swap};
use std::ops::Range;

use crate::adjacency::BLOCK;
use crate::memory::Paged;
use crate::order::{MANY, Sorter};
use crate::parallel::both;
use crate::survey::{Step, Survey};
use crate::{Bits, Graph, Marks, Node, OutOfMemory, Progress, Stop, Strength, Ticker};

/// A node with this many entries has its targets sorted before they are followed, which keeps memory access
/// local. Above the range, the sorted copy would take too much room.
const WIDE: Range<usize> = MANY..1 << 24;
/// In place of the entries that such a node has left.
const ORDERED: u32 = u32::MAX;
const END: Node = Node(u32::MAX);
/// Most nodes have no junction below them, and the survey never hears of those. A longer stretch of the path
/// is told anyway, so that a batch stays small.
const MOST_UNTOLD: usize = 1 << 10;
const RECENT_BLOCKS: usize = 256;

pub(crate) async fn survey(graph: &Graph, marks: &Marks, progress: &dyn Progress) -> Result<Survey, Stop> {
    let mut survey = Survey::new(marks.junctions.len(), graph.nodes())?;
    let mut walk = Walk::new(graph, marks)?;
    let mut steps = Vec::new();
    loop {
        let (work, surveyed) = both(|| walk.batch(), || survey.follow(&marks.junctions, &steps));
        let work = surveyed.and(work)?;
        swap(&mut steps, &mut walk.steps);
        walk.steps.clear();
        if work == 0 && steps.is_empty() {
            return Ok(survey);
        }
        progress.advance(work).await?;
    }
}

#[derive(Clone, Copy)]
struct Frame {
    node: Node,
    /// How many of its entries are still to be followed.
    left: u32,
}

pub(crate) struct Walk<'a> {
    graph: &'a Graph,
    marks: &'a Marks,
    /// Kept for junctions and tops only, since nothing else can be reached twice.
    entered: Bits,
    path: Paged<Frame>,
    /// How much of the path the survey has been told.
    told: usize,
    /// Those that nobody has taken yet.
    pub(crate) steps: Vec<Step>,
    next_top: usize,
    /// The sorted targets that the [`WIDE`] nodes on the path have yet to follow. An `END` lies under each
    /// node's.
    ordered: Vec<Node>,
    sorter: Sorter,
    /// The blocks of the graph that are likely in the cache, by the low bits of their numbers.
    fetched: [u32; RECENT_BLOCKS],
}

impl<'a> Walk<'a> {
    pub(crate) fn new(graph: &'a Graph, marks: &'a Marks) -> Result<Walk<'a>, OutOfMemory> {
        let mut entered = Bits::new(graph.nodes())?;
        marks.tops.iter().for_each(|&top| _ = entered.insert(top));
        Ok(Walk {
            graph,
            marks,
            entered,
            path: Paged::new(),
            told: 0,
            fetched: [0; RECENT_BLOCKS],
            steps: Vec::new(),
            next_top: 0,
            ordered: Vec::new(),
            sorter: Sorter::new(graph.nodes())?,
        })
    }

    /// Returns its work, in steps of progress. Once the walk is over, that is 0 and it notes no step.
    #[inline(never)]
    pub(crate) fn batch(&mut self) -> Result<u64, OutOfMemory> {
        let Walk { graph, marks, .. } = *self;
        let mut entered = 0;
        let (mut frame, mut rest) = self.resume();
        while entered + self.steps.len() < 4 * Ticker::BATCH {
            let target = if let Some(&entry) = rest.split_off_first() {
                match graph.decode(frame.node, entry) {
                    Some((target, own)) if marks.counts(marks.strength(frame.node), own, target) => target,
                    _ => continue,
                }
            } else if frame.left == ORDERED
                && let Some(target) = self.ordered.pop().filter(|&target| target != END)
            {
                target
            } else if self.path.pop().is_some() {
                if self.told > self.path.len() {
                    self.told -= 1;
                    self.steps.push(Step::LEAVE);
                }
                (frame, rest) = self.resume();
                continue;
            } else if let Some(&top) = marks.tops.get(self.next_top) {
                self.next_top += 1;
                entered += 1;
                (frame, rest) = self.push(top, graph.entries(top))?;
                continue;
            } else {
                break;
            };
            if self.entered.has(target) {
                self.steps.push(Step::meet(target));
                continue;
            }
            entered += 1;
            // An object's own parts mostly lie next to it.
            let block = target.0 / BLOCK as u32;
            if replace(&mut self.fetched[block as usize % RECENT_BLOCKS], block) != block {
                graph.fetch_block(target);
            }
            let is_junction = marks.junctions.has(target);
            let entries = if is_junction { graph.entries(target) } else { self.past_known(target) };
            if is_junction || self.path.len() - self.told >= MOST_UNTOLD {
                let untold = replace(&mut self.told, self.path.len())..self.path.len();
                self.steps.extend(untold.map(|level| Step::enter(self.path[level].node)));
            }
            if is_junction {
                self.entered.insert(target);
                self.steps.push(Step::enter(target));
                self.told += 1;
            } else if entries.is_empty() {
                continue;
            }
            self.leave_off(frame, rest);
            (frame, rest) = self.push(target, entries)?;
        }
        self.leave_off(frame, rest);
        // A node takes longer here than in a sweep, so it counts twice.
        Ok(2 * entered as u64)
    }

    /// Meets the junctions that a node's first entries lead to, and returns the others. Many objects refer
    /// only to their class and to shared ones, and so need not go on the path.
    #[inline(always)]
    fn past_known(&mut self, node: Node) -> &'a [u32] {
        let mut entries = self.graph.entries(node);
        while let [entry, later @ ..] = entries
            && entries.len() < MANY
            && let Some((target, Strength::Strong)) = self.graph.decode(node, *entry)
            && self.entered.has(target)
            && self.marks.strength(node) == Strength::Strong
        {
            self.steps.push(Step::meet(target));
            entries = later;
        }
        entries
    }

    #[inline(always)]
    fn push(&mut self, node: Node, entries: &'a [u32]) -> Result<(Frame, &'a [u32]), OutOfMemory> {
        let (frame, rest) = match WIDE.contains(&entries.len()) {
            true => (self.order_targets(node).map(|()| Frame { node, left: ORDERED })?, &[][..]),
            false => (Frame { node, left: 0 }, entries),
        };
        self.path.push(frame).map(|()| (frame, rest))
    }

    /// Notes where the path's last node is to go on.
    #[inline(always)]
    fn leave_off(&mut self, frame: Frame, rest: &[u32]) {
        if let Some(level) = self.path.len().checked_sub(1).filter(|_| frame.left != ORDERED) {
            self.path[level].left = rest.len() as u32;
        }
    }

    /// The path's last node, and the entries that it has left.
    #[inline(always)]
    fn resume(&self) -> (Frame, &'a [u32]) {
        let last = self.path.len().checked_sub(1);
        let frame = last.map_or(Frame { node: END, left: 0 }, |level| self.path[level]);
        if frame.left == 0 || frame.left == ORDERED {
            return (frame, &[]);
        }
        let entries = self.graph.entries(frame.node);
        (frame, &entries[entries.len() - frame.left as usize..])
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
