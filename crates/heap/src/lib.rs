//! Classes, layouts, counting and the object index of a heap dump.
//! Knows nothing of threads, workers or views: it is fed records and asked about them.

mod classes;
mod count;
mod heap;
mod id_table;
mod index;
mod interfaces;
mod literal;
mod preview;
mod sizes;
mod types;

pub use classes::{Class, ClassId, Classes};
pub use count::{Census, Counter, Watch};
pub use heap::{Heap, Row};
pub use index::{Index, IndexBuilder, ObjectId, OutOfMemory};
pub use interfaces::Interfaces;
pub use preview::Previewer;
pub use sizes::Caveat;
pub use types::{Members, Types};
