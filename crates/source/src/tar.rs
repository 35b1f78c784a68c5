//! The files in a tar archive, which is read once from its start.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

use crate::unpack::{Content, DEFLATE_GROWTH, SourceReader};

/// Between two files' contents. The `tar` crate holds a long name in memory, however long it is.
const MOST_HEADER_BYTES: u64 = 1 << 20;
const MOST_NAME_CHARS: usize = 1000;

/// Fails past an offset, which moves on with each entry.
struct Fenced<'a> {
    reader: Box<dyn Read + 'a>,
    position: u64,
    fence: Rc<Cell<u64>>,
}

impl Read for Fenced<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position > self.fence.get() {
            return Err(io::Error::other("a header is longer than the limit of 1 MiB"));
        }
        self.reader.read(buffer).inspect(|&count| self.position += count as u64)
    }
}

pub struct Tar<'a> {
    archive: tar::Archive<Fenced<'a>>,
    fence: Rc<Cell<u64>>,
    source: SourceReader,
}

impl<'a> Tar<'a> {
    pub fn new(content: Content<'a>, source: &SourceReader) -> Tar<'a> {
        let fence = Rc::new(Cell::new(MOST_HEADER_BYTES));
        let reader = Fenced { reader: content.reader, position: 0, fence: fence.clone() };
        Tar { archive: tar::Archive::new(reader), fence, source: source.clone() }
    }

    /// The name and content of each plain file, less the attribute files that macOS adds. Each must be read
    /// before the next is taken. An outer error is the archive's, and ends the list.
    pub fn files(
        &mut self,
    ) -> io::Result<impl Iterator<Item = io::Result<(String, io::Result<Content<'_>>)>>> {
        let (source, fence) = (&self.source, &self.fence);
        Ok(self.archive.entries()?.filter_map(move |entry| {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => return Some(Err(error)),
            };
            let end = entry.raw_file_position().saturating_add(entry.size());
            fence.set(end.saturating_add(MOST_HEADER_BYTES));
            let name = file_name(&entry)?;
            // Only the holes of a sparse file are bytes that the archive does not have.
            Some(Ok(match entry.header().entry_type().is_gnu_sparse() {
                _ if name.contains("GNUSparseFile.") => (
                    name,
                    Err(io::Error::other("it is a sparse file in the pax format, so unpack it with tar")),
                ),
                true => (name, Content::of(source.guard(entry, DEFLATE_GROWTH), source)),
                false => (name, Content::of(entry, source)),
            }))
        }))
    }

    /// Reads what follows the last file, since the checksum of a packed archive is at its end.
    pub fn finish(self) -> io::Result<()> {
        io::copy(&mut self.archive.into_inner().reader, &mut io::sink()).map(drop)
    }
}

fn file_name(entry: &tar::Entry<impl Read>) -> Option<String> {
    let path = entry.path_bytes();
    let path = String::from_utf8_lossy(&path);
    let name: String = path.trim_start_matches("./").chars().take(MOST_NAME_CHARS).collect();
    let kind = entry.header().entry_type();
    let is_attributes = name.rsplit('/').next().is_some_and(|own| own.starts_with("._"));
    ((kind.is_file() || kind.is_gnu_sparse()) && !is_attributes).then_some(name)
}
