//! The views of what a JVM prints and records. The readers in `hg-vm` fill these same values.

pub(crate) mod allocations;
pub(crate) mod charts;
pub(crate) mod code;
pub(crate) mod code_heap;
pub(crate) mod compiler;
pub(crate) mod loaders;
pub(crate) mod memory;
pub(crate) mod method;
pub(crate) mod native;
pub(crate) mod pauses;
pub(crate) mod samples;
