//! The text of the live strings, found in passes over the file.

mod finder;
mod search;
mod texts;

pub use finder::TextFinder;
pub use search::{Found, Matches, TextSearch};
pub use texts::Texts;
pub(crate) use texts::{StringLayout, TextScanner};
