//! What can be wrong with a dump's records. Offsets count from the start of the unpacked file.

use serde::{Deserialize, Serialize};

use crate::object::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Damage {
    /// The file ends inside the record or sub-record at `at`, whose header may have been readable.
    Cut { at: u64, object: Option<Shape> },
    /// The heap record at `at` is longer or shorter than it says. Its contents were read all the same.
    WrongLength { at: u64, stated: u64 },
    /// The sub-record at `at` cannot be decoded, and so neither can the rest of its record.
    BadSubRecord { at: u64, tag: u8, lost: u64 },
    /// Bytes from `at` on are not records.
    Unreadable { at: u64, lost: u64 },
    /// A whole record of an unknown kind.
    UnknownRecord { at: u64, tag: u8, lost: u64 },
}
