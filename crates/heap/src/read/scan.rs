//! Reads the data of chosen objects in one pass over the file. The index says where they lie, so all others
//! are skipped.

use std::ops::Range;

use hg_graph::{Node, OutOfMemory, Ticker};

use crate::index::{Index, ObjectId, Sweep};

/// Longer data comes in pieces of exactly this size, however the file's reads happen to be cut.
pub const PIECE_BYTES: u64 = 1 << 20;

/// Chooses objects, and is given their data in file order.
pub trait Scanner {
    /// How much of the object's data it wants. `None` passes the object over.
    fn wanted(&mut self, object: ObjectId) -> Result<Option<u64>, OutOfMemory>;
    fn piece(&mut self, object: ObjectId, bytes: &[u8], is_last: bool) -> Result<(), OutOfMemory>;
}

pub struct Scan<'a, S> {
    index: &'a Index,
    pub scanner: S,
    next: u32,
    end: u32,
    /// The offset and length of the data still due for the next object. `None` until the scanner was asked.
    rest: Option<(u64, u64)>,
    wanted: (u64, usize),
}

impl<'a, S> Scan<'a, S> {
    pub fn new(index: &'a Index, objects: Range<u32>, scanner: S) -> Self {
        Scan { index, scanner, next: objects.start, end: objects.end, rest: None, wanted: (0, 0) }
    }
}

impl<S: Scanner> Sweep for Scan<'_, S> {
    fn objects_done(&self) -> u32 {
        self.next
    }

    fn wants(&self) -> Option<(u64, usize)> {
        (self.next < self.end).then_some(self.wanted)
    }

    /// An object that the file ends in is passed over.
    #[inline(never)]
    fn feed(&mut self, bytes: &[u8]) -> Result<(), OutOfMemory> {
        let scanner = &mut self.scanner;
        let start = self.wanted.0;
        let is_end = bytes.len() < self.wanted.1;
        let end = self.end.min(self.next.saturating_add(Ticker::BATCH as u32));
        self.wanted.1 = 0;
        while self.next < end {
            let object = Node(self.next);
            let rest = match self.rest.take() {
                None => scanner.wanted(object)?.map(|count| (self.index.data_offset(object), count)),
                begun => begun,
            };
            if let Some((offset, left)) = rest {
                let count = left.min(PIECE_BYTES);
                let ahead = &bytes[(offset - start).min(bytes.len() as u64) as usize..];
                if let Some(piece) = ahead.get(..count as usize) {
                    scanner.piece(object, piece, count == left)?;
                    self.rest = (count < left).then_some((offset + count, left - count));
                } else if !is_end {
                    self.rest = rest;
                    self.wanted = (offset, count as usize);
                    return Ok(());
                }
            }
            self.next += u32::from(self.rest.is_none());
        }
        Ok(())
    }
}
