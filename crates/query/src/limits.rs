//! What keeps a query within the stack and the memory.

pub(crate) const MOST_BYTES: usize = 64 << 10;
/// Of brackets of any kind, subqueries included.
pub(crate) const MOST_BRACKETS: usize = 32;
/// Of operators and steps that apply to each other's results.
pub(crate) const MOST_DEPTH: u32 = 100;
/// Of the texts that are held at once, to be sorted, compared or shown.
pub(crate) const MOST_TEXT_BYTES: usize = 512 << 20;
