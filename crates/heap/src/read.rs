//! Reads objects' data from the file: one object, a batch of them, or all in one pass.

mod batch_reader;
mod collections;
mod excerpts;
mod nested;
mod payload;
mod reader;
mod scan;
mod secrets;
mod text;
mod threads;
mod wiping;

pub use batch_reader::{BatchReader, Numbered};
pub(crate) use collections::Header as CollectionHeader;
pub use collections::{Collection, Entry};
pub use excerpts::{Delegated, Digest, OtherReaders, PIECE_BYTES, Wanted, Wish, excerpts};
pub use payload::Payload;
pub use reader::{FieldValue, Reader};
pub use scan::{Scan, Scanner};
pub use secrets::{masked_name, name_pattern};
pub use text::{Text, decode_text};
pub use threads::Stack;
pub use wiping::Wiping;
