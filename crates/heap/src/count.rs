//! Counts objects by raw class id. Each worker counts a range of the file, and the counts are merged. Names
//! and sizes are applied only after that, because class records may come last.

mod census;
mod counter;
mod damage_log;
mod id_table;
mod invented;
mod names;
mod seen_ids;
mod special_classes;
mod stacks;
mod tally;

pub use census::Census;
pub(crate) use census::CountedDump;
pub use counter::Counter;
pub(crate) use id_table::IdTable;
pub(crate) use invented::{Art, InlineText, Invented, InventedTally, SHADOW_CLASS};
pub(crate) use names::Names;
pub(crate) use seen_ids::SeenIds;
pub(crate) use special_classes::STACK_CHUNK;
pub use special_classes::{SpecialClasses, StackSizeField};
pub use stacks::StackFrame;
pub(crate) use tally::{ArrayGap, InstanceTally, Lengths, Tally};
