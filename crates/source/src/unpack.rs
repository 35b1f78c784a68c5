//! Takes gzip, zstd and zip wrappers off a file's content.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::rc::Rc;

use flate2::bufread::{DeflateDecoder, MultiGzDecoder};
use zip::ZipArchive;

use crate::zstd::ZstdFrames;
use crate::{Kind, Source};

/// A source as `std` readers want it. Clones share the position, which gives unpacking its progress.
#[derive(Clone)]
pub struct SourceReader {
    source: Rc<dyn Source>,
    position: Rc<Cell<u64>>,
    /// By all its layers and entries together.
    unpacked: Rc<Cell<u64>>,
}

impl SourceReader {
    pub fn new(source: Rc<dyn Source>) -> Self {
        SourceReader { source, position: Rc::default(), unpacked: Rc::default() }
    }

    pub fn position(&self) -> u64 {
        self.position.get()
    }

    /// Starts again at offset 0, with reads large enough for a browser.
    pub(crate) fn rewound(&self) -> BufReader<SourceReader> {
        self.position.set(0);
        BufReader::with_capacity(1 << 20, self.clone())
    }

    pub(crate) fn guard<R>(&self, reader: R, growth: u64) -> Guarded<R> {
        let limit = self.source.size().saturating_mul(growth).max(ALWAYS_UNPACKED_BYTES);
        Guarded { reader, unpacked: self.unpacked.clone(), limit, growth }
    }

    /// What the source is, and its first bytes.
    pub fn sniff(&self) -> io::Result<(Kind, Vec<u8>)> {
        let mut head = vec![0; Kind::HEAD_BYTES];
        let filled = self.source.fill(0, &mut head)?;
        head.truncate(filled);
        Ok((Kind::of(&head), head))
    }

    pub fn content(&self) -> io::Result<Content<'static>> {
        Content::of(self.rewound(), self)
    }

    /// The first entry of a zip file that has lost its directory, which is at the end.
    pub fn first_zip_entry(&self) -> io::Result<Content<'static>> {
        let mut reader = self.rewound();
        let mut header = [0; 30];
        reader.read_exact(&mut header)?;
        let field = |at: usize| u16::from_le_bytes([header[at], header[at + 1]]);
        reader.seek_relative(i64::from(field(26)) + i64::from(field(28)))?; // name and extra field
        match field(8) {
            0 => Content::of(reader, self),
            8 => Content::of(DeflateDecoder::new(reader), self),
            _ => Err(io::Error::other("the zip file has no directory")),
        }
    }
}

impl Read for SourceReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read_at(self.position(), buffer)?;
        self.position.set(self.position() + count as u64);
        Ok(count)
    }
}

impl Seek for SourceReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(step) => self.source.size().checked_add_signed(step),
            SeekFrom::Current(step) => self.position().checked_add_signed(step),
        };
        self.position.set(position.ok_or(io::ErrorKind::InvalidInput)?);
        Ok(self.position())
    }
}

/// What is under any layers of gzip or zstd, to be read once from the start.
pub struct Content<'a> {
    pub kind: Kind,
    pub head: Vec<u8>,
    /// How many times over it was packed.
    pub layers: usize,
    pub reader: Box<dyn Read + 'a>,
}

impl<'a> Content<'a> {
    const MOST_LAYERS: usize = 4;

    pub(crate) fn of(reader: impl Read + 'a, source: &SourceReader) -> io::Result<Self> {
        let mut reader: Box<dyn Read + 'a> = Box::new(reader);
        for layers in 0..=Self::MOST_LAYERS {
            let mut head = Vec::new();
            // What came before a failure is still worth reading, so the failure waits its turn.
            let rest: Box<dyn Read + 'a> =
                match reader.by_ref().take(Kind::HEAD_BYTES as u64).read_to_end(&mut head) {
                    Ok(_) => reader,
                    Err(error) if head.is_empty() => return Err(error),
                    Err(error) => Box::new(Failed(Some(error))),
                };
            let whole = Cursor::new(head.clone()).chain(rest);
            match Kind::of(&head) {
                Kind::Gzip => {
                    reader = Box::new(
                        source.guard(gunzip(BufReader::with_capacity(64 << 10, whole)), DEFLATE_GROWTH),
                    )
                }
                Kind::Zstd => {
                    reader = Box::new(
                        source.guard(ZstdFrames::new(BufReader::with_capacity(64 << 10, whole)), ZSTD_GROWTH),
                    )
                }
                kind => return Ok(Content { kind, head, layers, reader: Box::new(whole) }),
            }
        }
        Err(io::Error::other(format!("it is packed more than {} times over", Self::MOST_LAYERS)))
    }
}

/// The JVM writes a member per megabyte, and most decoders stop after the first.
fn gunzip(reader: impl BufRead) -> impl Read {
    MultiGzDecoder::new(reader)
}

/// One layer of deflate cannot pass 1,032 times, nor one of zstd 32,768, which a redacted dump can come near.
/// So only nested or overlapping packing is stopped.
pub(crate) const DEFLATE_GROWTH: u64 = 2000;
const ZSTD_GROWTH: u64 = 40_000;
const ALWAYS_UNPACKED_BYTES: u64 = 256 << 20;

/// Stops a compression bomb.
pub(crate) struct Guarded<R> {
    reader: R,
    unpacked: Rc<Cell<u64>>,
    limit: u64,
    growth: u64,
}

impl<R: Read> Read for Guarded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unpacked.get() > self.limit {
            let times = format!("{},000", self.growth / 1000);
            return Err(io::Error::other(format!(
                "it unpacks to more than the limit of {times} times its size"
            )));
        }
        self.reader.read(buffer).inspect(|&count| self.unpacked.update(|unpacked| unpacked + count as u64))
    }
}

struct Failed(Option<io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

pub struct Archive(ZipArchive<BufReader<SourceReader>>, SourceReader);

impl Archive {
    pub fn open(reader: &SourceReader) -> io::Result<Archive> {
        Ok(Archive(ZipArchive::new(reader.rewound())?, reader.clone()))
    }

    /// The number and name of each entry, less folders and the attribute files that macOS adds.
    pub fn files(&self) -> Vec<(usize, String)> {
        let names = self.0.file_names().map(|name| name.map(String::from).unwrap_or_default());
        names
            .enumerate()
            .filter(|(_, name)| !name.ends_with(['/', '\\']) && !name.starts_with("__MACOSX/"))
            .collect()
    }

    pub fn content(&mut self, entry: usize) -> io::Result<Content<'_>> {
        Content::of(self.1.guard(self.0.by_index(entry)?, DEFLATE_GROWTH), &self.1)
    }
}
