//! Goes through the data of chosen objects in one pass over the file. The index says where they lie, so all
//! others are skipped.

use std::ops::Range;

use hg_graph::{Node, OutOfMemory, push};

use super::excerpts::{Wanted, Wish};
use crate::index::{Index, ObjectId};

/// Chooses objects, and is later given what it wanted of their data, in file order.
pub trait Scanner {
    /// `None` passes the object over.
    fn wanted(&mut self, object: ObjectId) -> Result<Option<Wanted>, OutOfMemory>;

    fn take_copy(&mut self, _: ObjectId, _: &[u8]) -> Result<(), OutOfMemory> {
        Ok(())
    }

    fn take_digest(&mut self, _: ObjectId, _: u64) -> Result<(), OutOfMemory> {
        Ok(())
    }
}

/// A scanner that has chosen among some objects, and waits for their data.
pub struct Scan<S> {
    scanner: S,
    /// Those that it was asked about.
    pub objects: Range<u32>,
    chosen: Vec<ObjectId>,
    pub wishes: Vec<Wish>,
}

impl<S: Scanner> Scan<S> {
    /// It leaves the rest of the objects once the wishes span `most_bytes` of the file.
    #[inline(never)]
    pub fn new(
        index: &Index,
        mut objects: Range<u32>,
        most_bytes: u64,
        mut scanner: S,
    ) -> Result<Self, OutOfMemory> {
        let (mut chosen, mut wishes) = (Vec::new(), Vec::new());
        for object in objects.clone().map(Node) {
            let Some(wanted) = scanner.wanted(object)? else { continue };
            let wish = Wish::new(index.data_offset(object), wanted);
            push(&mut chosen, object)?;
            push(&mut wishes, wish)?;
            if wish.end() - wishes[0].offset >= most_bytes {
                objects.end = object.0 + 1;
                break;
            }
        }
        Ok(Scan { scanner, objects, chosen, wishes })
    }

    /// An object that the file ends in is passed over.
    #[inline(never)]
    pub fn finish(mut self, mut excerpts: &[u8]) -> Result<S, OutOfMemory> {
        for (object, wish) in self.chosen.into_iter().zip(self.wishes) {
            match wish.wanted() {
                Wanted::Copy { bytes } if let Some(copy) = excerpts.split_off(..bytes as usize) => {
                    self.scanner.take_copy(object, copy)?
                }
                Wanted::Digest { .. } if let Some((digest, later)) = excerpts.split_first_chunk() => {
                    excerpts = later;
                    self.scanner.take_digest(object, u64::from_le_bytes(*digest))?
                }
                _ => break,
            }
        }
        Ok(self.scanner)
    }
}
