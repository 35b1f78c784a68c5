//! What the depth-first walk notes about the junctions, for `semidominators` to work on.
//!
//! A node's *level* is its depth in the walk plus one. A junction's *region* is itself and the nodes below it
//! in the walk, as far as the next junctions.

use crate::back_edges::BackEdges;
use crate::bits::RankedBits;
use crate::memory::Paged;
use crate::{Cells, MaybeNode, Node, OutOfMemory, Stop, Ticker, batches};

/// Junctions are numbered in preorder. Number 0, which every cell starts as, is a virtual root above all
/// tops, at level 0.
pub(crate) const OUTSIDE: u32 = 0;
/// The node of that virtual root.
pub(crate) const NO_DOMINATOR: u32 = MaybeNode::NONE.0;

/// The walk soon comes to an object that many share, so most edges lead to the first eighth of the junctions.
const EARLY_SHARE: u32 = 8;

/// What the walk does, in one word.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Step(u32);

impl Step {
    /// No node's number has this bit.
    const DOWN: u32 = 1 << 31;
    /// It goes back up by one level.
    pub(crate) const LEAVE: Step = Step(u32::MAX);

    /// It goes down to a node.
    #[inline(always)]
    pub(crate) fn enter(node: Node) -> Step {
        Step(node.0 | Step::DOWN)
    }

    /// It finds an edge to a junction that it entered before, or that is a top.
    #[inline(always)]
    pub(crate) fn meet(node: Node) -> Step {
        Step(node.0)
    }
}

/// One node on the walk's path.
#[derive(Clone, Copy)]
struct Frame {
    node: Node,
    /// The nearest junction at or above this node.
    junction: u32,
    /// How many junctions were entered before this node. It is an ancestor of every junction so far whose
    /// number is at least this.
    earlier: u32,
}

/// The cells of a junction in [`Survey::by_rank`].
const NUMBER: usize = 0;
const SEMI: usize = 1;
const LAST_SOURCE: usize = 2;
const CELLS: usize = 3;

/// Takes 24 bytes per junction, 32 while it turns into [`Rows`], and 4 to 8 per edge from one region to an
/// earlier one.
// It is written beside the walk, so the two must not share a cache line.
#[repr(align(128))]
pub(crate) struct Survey {
    rows: u32,
    /// By level. The walk's own may go further, through nodes that have no junction below them yet.
    path: Paged<Frame>,
    /// All that an edge needs of its target lies together, so that it costs one cache miss. A top's cells
    /// stay 0.
    by_rank: Cells,
    above: Cells,
    level: Cells,
    semi_node: Cells,
    edges: Stages,
}

/// A finished survey, with a row for each junction in preorder.
pub(crate) struct Rows {
    pub(crate) count: usize,
    /// It is `OUTSIDE` for a top.
    pub(crate) number_by_rank: Cells,
    /// The nearest ancestor that is a junction.
    pub(crate) above: Cells,
    pub(crate) level: Cells,
    /// The semidominator's level so far: the least from which a path leads here through later nodes only.
    pub(crate) semi: Cells,
    /// The ancestor at that level.
    pub(crate) semi_node: Cells,
    pub(crate) edges: Stages,
}

/// The edges to the first few junctions, and those to all others.
pub(crate) struct Stages {
    pub(crate) early: BackEdges,
    pub(crate) late: BackEdges,
}

impl Survey {
    pub(crate) fn new(junctions: usize, nodes: usize) -> Result<Survey, OutOfMemory> {
        let column = || Cells::filled(0, junctions + 1, nodes);
        let mut path = Paged::new();
        path.push(Frame { node: Node(NO_DOMINATOR), junction: OUTSIDE, earlier: 0 })?;
        let mut semi_node = column()?;
        semi_node.set(OUTSIDE as usize, NO_DOMINATOR);
        Ok(Survey {
            rows: 1,
            path,
            by_rank: Cells::filled(0, junctions.checked_mul(CELLS).ok_or(OutOfMemory)?, nodes)?,
            above: column()?,
            level: column()?,
            semi_node,
            edges: Stages {
                early: BackEdges::new(1),
                late: BackEdges::new(junctions as u32 / EARLY_SHARE + 1),
            },
        })
    }

    #[inline(never)]
    pub(crate) fn follow(&mut self, junctions: &RankedBits, steps: &[Step]) -> Result<(), OutOfMemory> {
        let row = |junction| CELLS * junctions.before(junction);
        for &step in steps {
            let last = self.path[self.path.len() - 1];
            let node = Node(step.0 & !Step::DOWN);
            match step {
                Step(..Step::DOWN) => self.meet(row(node), last.junction)?,
                Step::LEAVE => drop(self.path.pop()),
                // A top has no row.
                _ if self.path.len() > 1 && junctions.has(node) => self.enter(row(node), node, last)?,
                _ => self.path.push(Frame { node, earlier: self.rows, ..last })?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn enter(&mut self, row: usize, node: Node, parent: Frame) -> Result<(), OutOfMemory> {
        let (number, level) = (self.rows, self.path.len() as u32);
        self.rows += 1;
        self.by_rank.set(row + NUMBER, number);
        self.by_rank.set(row + SEMI, level - 1);
        self.by_rank.set(row + LAST_SOURCE, number);
        self.above.set(number as usize, parent.junction);
        self.level.set(number as usize, level);
        self.semi_node.set(number as usize, parent.node.0);
        self.path.push(Frame { node, junction: number, earlier: number })
    }

    #[inline(always)]
    fn meet(&mut self, row: usize, source: u32) -> Result<(), OutOfMemory> {
        let semi = self.by_rank.get(row + SEMI) as usize;
        if semi == 0 {
            return Ok(());
        }
        let (path, junction) = (&self.path, self.by_rank.get(row + NUMBER));
        // The nearest common ancestor of the edge's ends may be the semidominator. Binary search finds it.
        let mut high = semi.min(path.len() - 1);
        if path[high].earlier > junction {
            let mut low = 0;
            while high - low > 1 {
                let middle = low.midpoint(high);
                if path[middle].earlier <= junction { low = middle } else { high = middle }
            }
            high = low;
        }
        if high < semi {
            self.by_rank.set(row + SEMI, high as u32);
            self.semi_node.set(junction as usize, path[high].node.0);
        }
        // An earlier source is on the path, so it is an ancestor of the last one, and adds nothing to that.
        if source > self.by_rank.get(row + LAST_SOURCE) {
            self.by_rank.set(row + LAST_SOURCE, source);
            let Stages { early, late } = &mut self.edges;
            let stage = if junction < late.first_target { early } else { late };
            stage.push(source, junction)?;
        }
        Ok(())
    }

    pub(crate) async fn into_rows(
        self,
        junctions: usize,
        nodes: usize,
        ticker: &mut Ticker<'_>,
    ) -> Result<Rows, Stop> {
        let Survey { rows, by_rank, above, level, semi_node, edges, path } = self;
        drop(path);
        let mut semi = Cells::scratch(junctions + 1, nodes)?;
        let mut number_by_rank = Cells::filled(0, junctions, nodes)?;
        for ranks in batches(0..junctions as u32) {
            let cells = by_rank.copy_of(CELLS * ranks.start as usize..CELLS * ranks.end as usize);
            number_by_rank.write(ranks.start as usize, &spread_semis(cells.as_chunks().0, &mut semi));
            if ticker.steps(ranks.len()) {
                ticker.pause().await?;
            }
        }
        Ok(Rows { count: rows as usize, number_by_rank, above, level, semi, semi_node, edges })
    }
}

/// Returns the junctions' numbers.
#[inline(never)]
fn spread_semis(junctions: &[[u32; CELLS]], semi: &mut Cells) -> Vec<u32> {
    junctions.iter().for_each(|cells| semi.set(cells[NUMBER] as usize, cells[SEMI]));
    junctions.iter().map(|cells| cells[NUMBER]).collect()
}
