//! The members of a gzip file, which unpack independently. The JVM writes one for each MiB of a dump.

use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::Range;

use flate2::bufread::GzDecoder;
use memchr::memmem;

use crate::SourceReader;

const MAGIC: [u8; 3] = [0x1F, 0x8B, 8];
/// Packed bytes look like a member's start about once in 16 MiB.
const MOST_GUESSES: usize = 8;
/// Of one call's result. A dump that is mostly zeros would give a gigabyte.
const MOST_UNPACKED_BYTES: usize = 24 << 20;
const STEP_BYTES: usize = 256 << 10;

/// Unpacks the members that start before `last_start`, from the first that `packed` has whole. Returns where
/// they lie, and what they hold. That can be the inside of another member, so the caller has to prove it.
pub fn unpack_members(packed: &[u8], last_start: usize) -> Option<(Range<usize>, Vec<u8>)> {
    let mut unpacked = Vec::new();
    unpacked.try_reserve(4 * last_start).ok()?;
    // Unpacking is much faster into a buffer that stays in the cache.
    let mut step = vec![0; STEP_BYTES];
    let guesses = memmem::find_iter(packed, &MAGIC).take_while(|&start| start < last_start);
    for start in guesses.take(MOST_GUESSES) {
        let mut end = start;
        while end < last_start
            && let Some(length) = unpack_member(&packed[end..], &mut step, &mut unpacked)
        {
            end += length;
        }
        if end > start {
            return Some((start..end, unpacked));
        }
    }
    None
}

/// Returns the member's packed length. Nothing is added unless it is whole, and its checksum is right.
fn unpack_member(packed: &[u8], step: &mut [u8], unpacked: &mut Vec<u8>) -> Option<usize> {
    let before = unpacked.len();
    let mut member = GzDecoder::new(packed);
    loop {
        match member.read(step) {
            Ok(0) => return Some(packed.len() - member.into_inner().len()),
            Ok(count)
                if unpacked.len() + count < MOST_UNPACKED_BYTES && unpacked.try_reserve(count).is_ok() =>
            {
                unpacked.extend_from_slice(&step[..count])
            }
            _ => {
                unpacked.truncate(before);
                return None;
            }
        }
    }
}

/// Reads members of any size one at a time, and can pass over those that were unpacked elsewhere.
pub struct MemberReader {
    /// Exactly one of the two has the file.
    between: Option<BufReader<SourceReader>>,
    /// Buffered, so that damage loses the same bytes whatever the size of the caller's reads.
    inside: Option<BufReader<GzDecoder<BufReader<SourceReader>>>>,
}

impl MemberReader {
    pub fn new(reader: &SourceReader) -> MemberReader {
        MemberReader { between: Some(reader.rewound()), inside: None }
    }

    /// Reads on in the member that was begun. 0 at its end, and between two.
    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(member) = &mut self.inside else { return Ok(0) };
        let count = member.fill_buf()?.read(buffer)?;
        member.consume(count);
        if let Some(member) = self.inside.take_if(|_| count == 0) {
            self.between = Some(member.into_inner().into_inner());
        }
        Ok(count)
    }

    fn file(&mut self) -> &mut BufReader<SourceReader> {
        self.between.as_mut().expect("the member was read to its end")
    }

    /// Where the next member starts.
    pub fn position(&mut self) -> io::Result<u64> {
        self.file().stream_position()
    }

    pub fn skip(&mut self, bytes: u64) -> io::Result<()> {
        self.file().seek_relative(bytes as i64)
    }

    /// Begins the next member. False at the end of the file.
    pub fn begin(&mut self) -> io::Result<bool> {
        if self.file().fill_buf()?.is_empty() {
            return Ok(false);
        }
        self.inside =
            self.between.take().map(|file| BufReader::with_capacity(STEP_BYTES, GzDecoder::new(file)));
        Ok(true)
    }
}
