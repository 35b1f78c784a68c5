//! The model of a heap dump: its classes, sizes, objects and references, and reading its objects' data.
//! Knows nothing of analyses, views or workers, and never opens a file: it is fed records and bytes.
//!
//! Its layers, from the bottom up. Each imports only from those before it.
//!
//! | Layer | What it adds |
//! |---|---|
//! | `count` | Counts of the records by raw id, which workers make apart and then merge |
//! | `classes` | The class table, with names, fields and superclasses |
//! | `sizes` | The JVM's object layout, inferred from addresses |
//! | `heap` | [`Heap`]: one dump's classes and histogram |
//! | `index` | [`Index`]: a number for each object, with its class, address and place in the file |
//! | `links` | [`Links`]: references, roots and reachability |
//! | `read` | Fields, elements, text and collections, read from the file on demand |
//! | `redaction` | Which bytes a copy without values keeps |
//! | `android` | What only Android's dumps hold |

mod android;
mod classes;
mod count;
mod heap;
mod index;
mod links;
mod read;
mod redaction;
mod sizes;

pub use android::{IfTables, NativeSizes};
pub use classes::{Class, ClassId, Classes, Field, Interfaces, Role, STRING, Shape, is_invented};
pub use count::{Census, Counter, SpecialClasses, StackFrame, StackSizeField};
pub use heap::{FieldPlace, Form, Heap, Members, Original, Renamed, Row, Types};
pub use index::{AndroidIndexer, Index, IndexBuilder, IndexPart, ObjectId, PartIndexer};
pub use links::{
    Cut, Draft, DraftPart, DraftRules, Drafter, Edges, Exclusions, LinkPlan, Linked, Linker, Links, Local,
    Missing, ObjectFilter, Subset, Thread, Via,
};
pub use read::{
    BatchReader, Collection, Delegated, Digest, Entry, FieldValue, Numbered, OtherReaders, PIECE_BYTES,
    Payload, Reader, Scan, Scanner, Stack, Text, Wanted, Wiping, Wish, decode_text, excerpts, masked_name,
    name_pattern,
};
pub use redaction::{Folders, NeededSymbols, Stencil, redacted_mark};
pub use sizes::Caveat;
