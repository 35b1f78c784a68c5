//! Decodes the chunks of a JFR recording from byte slices, by their own metadata. Knows nothing of files,
//! nor of what any event means.

mod chunk;
mod cursor;
mod header;
mod metadata;
mod record;

pub use chunk::Chunk;
pub use cursor::event_size;
pub use header::{Header, HeaderFault};
pub use metadata::MetadataCache;
pub use record::Record;
