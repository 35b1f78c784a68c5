//! Phase 1: counts objects by raw class id. Names and sizes are applied after all counts are merged,
//! because classes may come last.

mod census;
mod counter;
mod damage_log;
mod names;
mod stacks;
mod tally;
mod watch;

pub use census::Census;
pub use counter::Counter;
pub(crate) use names::Names;
pub use stacks::StackFrame;
pub(crate) use tally::{ArrayGap, InstanceTally, Lengths, Tally};
pub use watch::Watch;
pub(crate) use watch::{STACK_CHUNK, StackSizeField};
