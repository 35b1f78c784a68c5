//! Writes columns to a file as they lie in memory, and reads them back on all threads.
//!
//! A column is its length in bytes, those bytes, and a checksum. Only the program that wrote it can read it.

use std::io::{self, Write};
use std::ops::Range;

use bytemuck::Pod;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::parallel::in_order;
use crate::{Progress, Stop};

/// It is summed while it is still in the processor's cache.
const CHUNK_BYTES: usize = 1 << 20;

/// The sums of a column's chunks add up to its own.
fn checksum(chunk: &[u8], place: usize) -> u64 {
    xxh3_64_with_seed(chunk, place as u64)
}

pub struct Saver<'a>(pub &'a mut dyn Write);

impl Saver<'_> {
    pub fn column<T: Pod>(&mut self, items: &[T]) -> io::Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        let mut sum = bytes.len() as u64;
        self.0.write_all(&sum.to_le_bytes())?;
        for (place, chunk) in bytes.chunks(CHUNK_BYTES).enumerate() {
            sum = sum.wrapping_add(checksum(chunk, place));
            self.0.write_all(chunk)?;
        }
        self.0.write_all(&sum.to_le_bytes())
    }

    pub fn all<T: Pod>(&mut self, items: impl IntoIterator<Item = T>) -> io::Result<()> {
        self.column(&Vec::from_iter(items))
    }
}

/// Fills a buffer from an offset of the file.
type ReadAt<'a> = &'a (dyn Fn(u64, &mut [u8]) -> io::Result<()> + Sync);

/// Each byte is a step of progress.
pub struct Loader<'a> {
    pub read: ReadAt<'a>,
    /// What is left to read.
    pub range: Range<u64>,
    pub progress: &'a dyn Progress,
}

impl Loader<'_> {
    pub fn damaged() -> Stop {
        Stop::Unreadable(io::Error::other("it is damaged"))
    }

    /// The offset of the next bytes, which it passes.
    fn take(&mut self, bytes: u64) -> Result<u64, Stop> {
        let start = self.range.start;
        self.range.start =
            start.checked_add(bytes).filter(|&end| end <= self.range.end).ok_or_else(Self::damaged)?;
        Ok(start)
    }

    fn number(&mut self) -> Result<u64, Stop> {
        let mut bytes = [0; 8];
        (self.read)(self.take(8)?, &mut bytes).map_err(Stop::Unreadable)?;
        Ok(u64::from_le_bytes(bytes))
    }

    pub async fn column<T: Pod>(&mut self) -> Result<Vec<T>, Stop> {
        let length = self.number()?;
        let start = self.take(length)?;
        let mut items =
            bytemuck::try_zeroed_vec(length as usize / size_of::<T>()).or(Err(Stop::OutOfMemory))?;
        let read = self.read;
        let chunks = bytemuck::cast_slice_mut(&mut items).chunks_mut(CHUNK_BYTES).enumerate();
        let fill = |(place, chunk): (usize, &mut [u8])| {
            read(start + (place * CHUNK_BYTES) as u64, chunk).map(|()| checksum(chunk, place))
        };
        let mut sum = length;
        let add = |own: io::Result<u64>| own.map(|own| sum = sum.wrapping_add(own)).map_err(Stop::Unreadable);
        in_order(chunks.map(|chunk| (chunk.1.len() as u64, chunk)), fill, add, self.progress).await?;
        if self.number()? == sum { Ok(items) } else { Err(Self::damaged()) }
    }

    pub async fn numbers<const N: usize>(&mut self) -> Result<[u64; N], Stop> {
        self.column().await?.try_into().map_err(|_| Self::damaged())
    }
}
