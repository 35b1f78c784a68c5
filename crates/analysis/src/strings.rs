//! The text of the live strings, found in passes over the file.

mod search;
mod texts;

pub use search::{Found, Matches, TextSearch};
pub use texts::Texts;
pub(crate) use texts::{StringLayout, TextScanner};
