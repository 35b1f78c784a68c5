//! Adjacency, marking, dominators and retained sets over plain numbers. Knows nothing of Java.
//!
//! Nothing here recurses, since a linked list can be millions of nodes deep, and every allocation that
//! grows with the graph can fail without harm.
//!
//! Its layers, from the bottom up. Each imports only from those before it.
//!
//! | Layer | What it adds |
//! |---|---|
//! | `memory`, `progress` | Allocation that can fail, and pauses in long loops |
//! | `parallel`, `stored`, `raw` | Work by ranges on all threads, and columns in a file or a message |
//! | `cells`, `bits`, `order`, `scan`, `weights`, `label_sets` | Compact columns and sets |
//! | `adjacency` | [`Graph`] |
//! | `wide_level` | A step of marking, on all threads |
//! | `marks` | [`Marks`]: reachability and shortest paths. It defines *junction*, *top* and *counts* |
//! | `reach` | [`Reach`]: what the roots still reach without some edges |
//! | `back_edges`, `survey`, `depth_first` | The walk that notes how the junctions are joined |
//! | `semidominators`, `partner`, `dominators` | [`Dominators`], and what each node retains |
//! | `retained_set`, `retained_by_group` | What sets of nodes retain |

mod adjacency;
mod back_edges;
mod bits;
mod cells;
mod depth_first;
mod dominators;
mod label_sets;
mod marks;
mod memory;
mod order;
pub mod parallel;
mod partner;
mod progress;
mod raw;
mod reach;
mod retained_by_group;
mod retained_set;
mod scan;
mod semidominators;
mod stored;
mod survey;
mod weights;
mod wide_level;

pub use adjacency::{Edge, Graph, MOST_NODES};
pub use bits::Bits;
pub use cells::{Cells, FarCells, FarStore};
pub use dominators::Dominators;
pub use marks::Marks;
pub use memory::{OutOfMemory, filled, push, with_room};
pub use partner::{Errand, Partner, Reply, Surveyor};
pub use progress::{Progress, Stop, Ticker, Unwatched, apart, batches, runs};
pub use raw::Raw;
pub use reach::Reach;
pub use retained_by_group::{Groups, RetainedByGroup, retained_by_groups};
pub use retained_set::retained_set;
pub use stored::{Loader, Saver};
pub use weights::{SIZED_AT_ONCE, Weight};

/// A node's number. They run from 0 without gaps, so that they index columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Node(pub u32);

impl Node {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An `Option<Node>` in the room of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct MaybeNode(u32);

impl MaybeNode {
    const NONE: MaybeNode = MaybeNode(u32::MAX);

    #[inline(always)]
    pub fn get(self) -> Option<Node> {
        (self != MaybeNode::NONE).then_some(Node(self.0))
    }
}

/// How firmly an edge, or the strongest path to a node, holds. A greater value is weaker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Strong,
    Soft,
    Weak,
    None,
}

impl Strength {
    pub const ALL: [Strength; 4] = [Strength::Strong, Strength::Soft, Strength::Weak, Strength::None];
}
