//! What each node retains, in 4 bytes for all but the few that retain much.

use std::ops::{AddAssign, Range};

use crate::memory::Paged;
use crate::parallel::by_ranges;
use crate::{Cells, Loader, MaybeNode, Node, OutOfMemory, Progress, Saver, Stop};

/// The size of a set of nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Weight {
    pub bytes: u64,
    pub nodes: u32,
}

impl AddAssign for Weight {
    #[inline(always)]
    fn add_assign(&mut self, other: Weight) {
        *self = Weight { bytes: self.bytes.saturating_add(other.bytes), nodes: self.nodes + other.nodes };
    }
}

/// Sizes are asked for in runs of so many nodes, which start at its multiples.
pub const SIZED_AT_ONCE: usize = 64;

/// A cell from here on is an index into `large`. One below packs `bytes / 8` above a count of nodes.
const LARGE: u32 = 1 << 31;
const NODE_BITS: u32 = 12;
const MOST_NODES: u32 = (1 << NODE_BITS) - 1;
const SMALL_BYTES: u64 = (LARGE as u64 >> NODE_BITS) * 8;

pub(crate) struct Weights {
    cell_by_node: Cells,
    /// The high and low halves of the bytes, and the nodes: 12 bytes, where a [`Weight`] is padded to 16.
    large: Paged<[u32; 3]>,
}

#[inline(always)]
fn small_cell(Weight { bytes, nodes }: Weight) -> Option<u32> {
    (bytes < SMALL_BYTES && bytes.is_multiple_of(8) && nodes <= MOST_NODES)
        .then_some((bytes as u32 / 8) << NODE_BITS | nodes)
}

impl Weights {
    /// Each node weighs its own bytes. That is a step of progress for each.
    pub(crate) async fn of_each(
        nodes: usize,
        sizes: impl Fn(Node, &mut [u64]) + Sync,
        progress: &dyn Progress,
    ) -> Result<Weights, Stop> {
        let mut weights = Weights { cell_by_node: Cells::filled(0, nodes, nodes)?, large: Paged::new() };
        let weigh = |range: Range<u32>| {
            let mut large = Vec::new();
            let mut cells = vec![0; range.len()];
            let mut bytes = [0; SIZED_AT_ONCE];
            for (cells, first) in cells.chunks_mut(SIZED_AT_ONCE).zip(range.clone().step_by(SIZED_AT_ONCE)) {
                sizes(Node(first), &mut bytes[..cells.len()]);
                for ((cell, &bytes), node) in cells.iter_mut().zip(&bytes).zip(first..) {
                    let weight = Weight { bytes, nodes: 1 };
                    match small_cell(weight) {
                        Some(small) => *cell = small,
                        None => large.push((Node(node), weight)),
                    }
                }
            }
            (range.start, cells, large)
        };
        let take = |(first, mut cells, large): (u32, Vec<u32>, Vec<(Node, Weight)>)| {
            for (node, weight) in large {
                cells[(node.0 - first) as usize] = weights.cell_for(weight, 0)?;
            }
            weights.cell_by_node.write(first as usize, &cells);
            Ok(())
        };
        by_ranges(nodes as u32, weigh, take, progress).await?;
        Ok(weights)
    }

    #[inline(always)]
    pub(crate) fn get(&self, node: Node) -> Weight {
        self.weight_in(self.cell_by_node.get(node.index()))
    }

    pub(crate) fn each(&self, nodes: Range<u32>) -> impl Iterator<Item = Weight> {
        let cells = self.cell_by_node.copy_of(nodes.start as usize..nodes.end as usize);
        cells.into_iter().map(|cell| self.weight_in(cell))
    }

    #[inline(always)]
    fn weight_in(&self, cell: u32) -> Weight {
        if cell < LARGE {
            return Weight { bytes: u64::from(cell >> NODE_BITS) * 8, nodes: cell & MOST_NODES };
        }
        let [high, low, nodes] = self.large[(cell - LARGE) as usize];
        Weight { bytes: u64::from(high) << 32 | u64::from(low), nodes }
    }

    /// Adds the weight of `other` to that of `node`.
    #[inline(always)]
    pub(crate) fn add(&mut self, node: Node, other: Node) -> Result<(), OutOfMemory> {
        self.add_cell(node, self.cell_by_node.get(other.index()))
    }

    /// Adds the weight of each node from `first` on to that of its heir, from the last to the first.
    #[inline(never)]
    pub(crate) fn pass_on(&mut self, first: Node, heirs: &[MaybeNode]) -> Result<(), OutOfMemory> {
        let mut cells = self.cell_by_node.copy_of(first.index()..first.index() + heirs.len());
        for (place, heir) in heirs.iter().enumerate().rev() {
            let Some(heir) = heir.get() else { continue };
            let added = cells[place];
            match cells.get_mut(heir.index().wrapping_sub(first.index())) {
                Some(cell) => *cell = self.sum(*cell, added)?,
                None => self.add_cell(heir, added)?,
            }
        }
        self.cell_by_node.write(first.index(), &cells);
        Ok(())
    }

    #[inline(always)]
    fn add_cell(&mut self, node: Node, added: u32) -> Result<(), OutOfMemory> {
        let sum = self.sum(self.cell_by_node.get(node.index()), added)?;
        self.cell_by_node.set(node.index(), sum);
        Ok(())
    }

    /// The cell that takes the place of `own`.
    #[inline(always)]
    fn sum(&mut self, own: u32, added: u32) -> Result<u32, OutOfMemory> {
        let sum = own.wrapping_add(added);
        if (own | added | sum) < LARGE && (own & MOST_NODES) + (added & MOST_NODES) <= MOST_NODES {
            return Ok(sum);
        }
        let mut sum = self.weight_in(own);
        sum += self.weight_in(added);
        self.cell_for(sum, own)
    }

    /// One to take the place of `old`.
    #[inline(never)]
    fn cell_for(&mut self, weight: Weight, old: u32) -> Result<u32, OutOfMemory> {
        let large = [(weight.bytes >> 32) as u32, weight.bytes as u32, weight.nodes];
        if old >= LARGE {
            self.large[(old - LARGE) as usize] = large;
            return Ok(old);
        }
        let new = LARGE + self.large.len() as u32;
        small_cell(weight).map_or_else(|| self.large.push(large).map(|()| new), Ok)
    }
}

impl Weights {
    pub(crate) fn save(&self, out: &mut Saver) -> std::io::Result<()> {
        self.cell_by_node.save(out)?;
        out.all((0..self.large.len()).map(|place| self.large[place]))
    }

    pub(crate) async fn load(input: &mut Loader<'_>) -> Result<Weights, Stop> {
        let mut weights = Weights { cell_by_node: Cells::load(input).await?, large: Paged::new() };
        input.column().await?.into_iter().try_for_each(|large| weights.large.push(large))?;
        Ok(weights)
    }
}
