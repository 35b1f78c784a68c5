//! What the depth-first walk notes about the junctions, for `semidominators` to work on.
//!
//! A node's *level* is its depth in the walk plus one. A junction's *region* is itself and the nodes below it
//! in the walk, as far as the next junctions.

use crate::memory::Paged;
use crate::{Cells, Node, OutOfMemory};

/// Junctions are numbered in preorder. Number 0 is a virtual root above all tops, at level 0.
pub(crate) const OUTSIDE: u32 = 0;
/// The node of that virtual root.
pub(crate) const NO_DOMINATOR: u32 = u32::MAX;

/// One node on the walk's path.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) node: Node,
    /// How many of its entries have been followed.
    pub(crate) followed: u32,
    /// The nearest junction at or above this node.
    pub(crate) junction: u32,
    /// How many junctions were entered before this node. It is an ancestor of every junction so far whose
    /// number is at least this.
    pub(crate) earlier: u32,
}

/// The walk's stack, by level.
pub(crate) type Path = Paged<Frame>;

/// It has a row for each junction in preorder. Takes 28 bytes per junction, and 12 per edge from one region
/// to another.
pub(crate) struct Survey {
    pub(crate) rows: u32,
    /// Each junction's preorder number, by its rank. It is `OUTSIDE` for a top, and before it is entered.
    pub(crate) number_by_rank: Cells,
    /// The nearest ancestor that is a junction.
    pub(crate) above: Cells,
    pub(crate) level: Cells,
    /// The semidominator's level so far: the least from which a path leads here through later nodes only.
    pub(crate) semi: Cells,
    /// The ancestor at that level.
    pub(crate) semi_node: Cells,
    pub(crate) source_count: Cells,
    /// The source of the latest edge kept, which filters out most repeats.
    pub(crate) last_source: Cells,
    /// Edges to an earlier junction, as the source's region and the target.
    pub(crate) edges: Paged<(u32, u32)>,
}

impl Survey {
    pub(crate) fn new(junctions: usize, nodes: usize) -> Result<Survey, OutOfMemory> {
        let column = |cell| Cells::filled(cell, junctions + 1, nodes);
        Ok(Survey {
            rows: 1,
            number_by_rank: column(OUTSIDE)?,
            above: column(OUTSIDE)?,
            level: column(0)?,
            semi: column(0)?,
            semi_node: column(NO_DOMINATOR)?,
            source_count: column(0)?,
            last_source: column(OUTSIDE)?,
            edges: Paged::new(),
        })
    }

    /// Gives a row to a junction that the walk enters from `parent`, and returns its number.
    #[inline(always)]
    pub(crate) fn enter(&mut self, rank: usize, parent: Frame, level: usize) -> u32 {
        let number = self.rows;
        self.rows += 1;
        self.number_by_rank.set(rank, number);
        self.above.set(number as usize, parent.junction);
        self.level.set(number as usize, level as u32);
        self.semi.set(number as usize, level as u32 - 1);
        self.semi_node.set(number as usize, parent.node.0);
        number
    }

    /// The path's last node, which is in the region of `source`, has an edge to a junction that was entered
    /// before, or is a top.
    #[inline(always)]
    pub(crate) fn meet(&mut self, rank: usize, source: u32, path: &Path) -> Result<(), OutOfMemory> {
        let junction = self.number_by_rank.get(rank);
        let row = junction as usize;
        let semi = self.semi.get(row) as usize;
        if semi == 0 {
            return Ok(());
        }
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
            self.semi.set(row, high as u32);
            self.semi_node.set(row, path[high].node.0);
        }
        if source > junction && self.last_source.get(row) != source {
            self.last_source.set(row, source);
            self.edges.push((source, junction))?;
            self.source_count.set(row, self.source_count.get(row) + 1);
        }
        Ok(())
    }
}
