//! Describes a heap in a few lines, writes it as real HPROF bytes, and opens those in memory.
//! It knows each object's size by the obvious formula, and shares no code with the reader for it.

mod art;
mod everything;
mod heap;
mod host;
mod write;

pub use art::Art;
pub use everything::ask_everything;
pub use heap::{Class, Heap};
pub use hg_hprof::ValueType;
pub use host::{MemoryHost, Opened};
pub use write::{Framing, Written, gunzip, gzip, record};
