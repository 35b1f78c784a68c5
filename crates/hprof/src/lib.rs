//! Decodes HPROF records from byte slices. Knows nothing of graphs, files or browsers.
//!
//! A [`Walker`] says which bytes it wants next, and tells a [`Visitor`] what they hold.

mod android;
mod class_dump;
mod damage;
mod header;
mod names;
mod object;
mod part;
mod plausible;
mod record;
mod root;
mod stack;
mod value;
mod walker;

pub use class_dump::ClassDump;
pub use damage::Damage;
pub use header::{Header, HeaderError};
pub use names::{decode_symbol, source_name};
pub use object::{Object, Shape};
pub use part::{Part, symbol_record};
pub use root::{Root, RootKind};
pub use stack::{Frame, Trace};
pub use value::{Id, IdSize, Value, ValueType};
pub use walker::{Boundary, Cursor, Guess, Until, Visitor, Walker};
