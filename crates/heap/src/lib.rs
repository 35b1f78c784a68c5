//! Classes, layouts, counting, the object index, reachability and retained sizes of a heap dump.
//! Knows nothing of workers or views: it is fed records and asked about them.

mod classes;
mod collections;
mod count;
mod heap;
mod id_table;
mod index;
mod interfaces;
mod linked;
mod links;
mod literal;
mod merged;
mod path;
mod preview;
mod reader;
mod retained;
mod scales;
mod sizes;
mod threads;
mod types;

pub use classes::{Class, ClassId, Classes, Field};
pub use collections::{Collection, Entry};
pub use count::{Census, Counter, StackFrame, Watch};
pub use heap::{Heap, Row};
pub use index::{Index, IndexBuilder, ObjectId};
pub use interfaces::Interfaces;
pub use linked::Linked;
pub use links::{Exclusions, Linker, Links, Local, Missing, Thread, Via};
pub use literal::literal;
pub use merged::{Branch, Merged, Twig};
pub use path::{Paths, Place, Reached, Step};
pub use reader::{FieldValue, Reader};
pub use retained::{ObjectSet, Retained};
pub use scales::{ClassSum, Scales};
pub use sizes::Caveat;
pub use threads::Stack;
pub use types::{Members, Types};
