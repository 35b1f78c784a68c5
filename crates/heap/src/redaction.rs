//! Makes a copy of a dump in which only the structure is left.
//!
//! Every byte of the copy is zero unless a rule keeps it. So what could not be parsed is blank, and every
//! record keeps its place and length.

mod kept_fields;
mod names;
mod stencil;

use hg_hprof::{Id, IdSize, symbol_record};

use crate::heap::REDACTED_MARK;
pub use names::NeededSymbols;
pub use stencil::{Folders, Stencil};

/// The record that follows a copy's header, and tells that it is one.
pub fn redacted_mark(id_size: IdSize) -> Vec<u8> {
    // No symbol of a VM's is at an odd address, and Android numbers its own from 0x400000.
    symbol_record(Id(0x7FFF_FFF1), REDACTED_MARK, id_size)
}
