//! What each node retains, in 4 bytes for all but the few that retain much.

use std::ops::{AddAssign, Range};

use crate::memory::Paged;
use crate::parallel::by_ranges;
use crate::{Cells, Loader, Node, OutOfMemory, Progress, Saver, Stop};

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
        let take = |(first, cells, large): (u32, Vec<u32>, Vec<(Node, Weight)>)| {
            weights.cell_by_node.write(first as usize, &cells);
            Ok(large.into_iter().try_for_each(|(node, weight)| weights.set(node, weight))?)
        };
        by_ranges(nodes as u32, weigh, take, progress).await?;
        Ok(weights)
    }

    #[inline(always)]
    pub(crate) fn get(&self, node: Node) -> Weight {
        match self.cell_by_node.get(node.index()) {
            cell @ ..LARGE => Weight { bytes: u64::from(cell >> NODE_BITS) * 8, nodes: cell & MOST_NODES },
            cell => {
                let [high, low, nodes] = self.large[(cell - LARGE) as usize];
                Weight { bytes: u64::from(high) << 32 | u64::from(low), nodes }
            }
        }
    }

    /// Adds the weight of `other` to that of `node`.
    #[inline(always)]
    pub(crate) fn add(&mut self, node: Node, other: Node) -> Result<(), OutOfMemory> {
        let own = self.cell_by_node.get(node.index());
        let added = self.cell_by_node.get(other.index());
        let sum = own.wrapping_add(added);
        if (own | added | sum) < LARGE && (own & MOST_NODES) + (added & MOST_NODES) <= MOST_NODES {
            self.cell_by_node.set(node.index(), sum);
            return Ok(());
        }
        let mut sum = self.get(node);
        sum += self.get(other);
        self.set(node, sum)
    }

    #[inline(never)]
    fn set(&mut self, node: Node, weight: Weight) -> Result<(), OutOfMemory> {
        let large = [(weight.bytes >> 32) as u32, weight.bytes as u32, weight.nodes];
        match (self.cell_by_node.get(node.index()), small_cell(weight)) {
            (cell @ LARGE.., _) => self.large[(cell - LARGE) as usize] = large,
            (_, Some(cell)) => self.cell_by_node.set(node.index(), cell),
            (_, None) => {
                self.cell_by_node.set(node.index(), LARGE + self.large.len() as u32);
                self.large.push(large)?;
            }
        }
        Ok(())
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
