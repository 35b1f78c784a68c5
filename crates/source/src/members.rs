//! The members of a gzip file, which unpack independently. The JVM writes one for each MiB of a dump.

use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::Range;

use flate2::bufread::GzDecoder;
use memchr::memmem;

use crate::{SourceReader, Stream};

const MAGIC: [u8; 3] = [0x1F, 0x8B, 8];
/// Packed bytes look like a member's start about once in 16 MiB.
const MOST_GUESSES: usize = 8;
/// Of one call's result. A dump that is mostly zeros would give a gigabyte.
const MOST_UNPACKED_BYTES: usize = 24 << 20;
/// Few dumps pack better.
const USUAL_RATIO: usize = 6;
const STEP_BYTES: usize = 256 << 10;

/// A step's worth of a stream, for a decoder that cannot wait. It is told to come back instead.
struct Packed<'a> {
    stream: &'a mut dyn Stream,
    bytes: Vec<u8>,
    unread: Range<usize>,
    /// The offset of what is unread.
    position: u64,
}

impl Packed<'_> {
    /// `None` if the stream ends or fails.
    async fn refill(&mut self) -> Option<()> {
        if self.unread.is_empty() {
            self.unread = 0..self.stream.read(self.position, &mut self.bytes).await.ok()?;
        }
        (!self.unread.is_empty()).then_some(())
    }

    /// Goes on to what looks like a member. One is missed if its mark lies across two steps, or in what a
    /// wrong guess has read. The caller then unpacks it.
    async fn find_member(&mut self, before: u64) -> Option<u64> {
        while self.position < before {
            self.refill().await?;
            let found = memmem::find(&self.bytes[self.unread.clone()], &MAGIC);
            self.consume(found.unwrap_or(self.unread.len()));
            if found.is_some() {
                break;
            }
        }
        Some(self.position).filter(|&start| start < before)
    }

    /// `None` unless it is whole, and its checksum is right.
    async fn unpack_member(&mut self, step: &mut [u8], unpacked: &mut Vec<u8>) -> Option<()> {
        let last_offset = self.position + MOST_UNPACKED_BYTES as u64;
        let mut member = GzDecoder::new(self);
        loop {
            match member.read(step) {
                Ok(0) => return Some(()),
                Ok(count) if unpacked.len() + count < MOST_UNPACKED_BYTES => {
                    unpacked.try_reserve(count).ok()?;
                    unpacked.extend_from_slice(&step[..count])
                }
                Err(error)
                    if error.kind() == io::ErrorKind::WouldBlock
                        && member.get_ref().position < last_offset =>
                {
                    member.get_mut().refill().await?
                }
                _ => return None,
            }
        }
    }
}

impl BufRead for Packed<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Some(&self.bytes[self.unread.clone()])
            .filter(|bytes| !bytes.is_empty())
            .ok_or(io::ErrorKind::WouldBlock.into())
    }

    fn consume(&mut self, count: usize) {
        self.unread.start += count;
        self.position += count as u64;
    }
}

impl Read for Packed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(buffer).inspect(|&count| self.consume(count))
    }
}

/// Unpacks the members that start in a range, from the first that is found. Returns where they lie, and what
/// they hold. That can be the inside of another member, so the caller has to prove it.
pub async fn unpack_members(stream: &mut dyn Stream, range: &Range<u64>) -> Option<(Range<u64>, Vec<u8>)> {
    let mut unpacked = Vec::new();
    unpacked.try_reserve(USUAL_RATIO * (range.end - range.start) as usize).ok()?;
    // Unpacking is much faster from and into buffers that stay in the cache.
    let mut packed = Packed { stream, bytes: vec![0; STEP_BYTES / 2], unread: 0..0, position: range.start };
    let mut step = vec![0; STEP_BYTES];
    for _ in 0..MOST_GUESSES {
        let start = packed.find_member(range.end).await?;
        let (mut end, mut whole_bytes) = (start, 0);
        while end < range.end && packed.unpack_member(&mut step, &mut unpacked).await.is_some() {
            (end, whole_bytes) = (packed.position, unpacked.len());
        }
        unpacked.truncate(whole_bytes);
        if end > start {
            return Some((start..end, unpacked));
        }
    }
    None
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
