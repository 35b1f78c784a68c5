//! Byte sources: ranged and sequential reads, unpacking, and telling file kinds apart.
//! Knows nothing of what the bytes mean, nor of the file system or browser that holds them.

mod cache;
mod kind;
mod lines;
mod members;
mod stream;
mod tar;
mod unpack;
mod window;
mod zstd;

use std::any::Any;
use std::io;
use std::rc::Rc;
use std::sync::Arc;

pub use self::tar::Tar;
pub use cache::BlockCache;
pub use kind::{Foreign, Kind};
pub use lines::Lines;
pub use members::{MemberReader, unpack_members};
pub use stream::{RangedStream, Stream, Unpacker, UnpackingStream};
pub use unpack::{Archive, Content, SourceReader};
pub use window::{Window, WindowOn};

/// Bytes that can be read at any offset.
pub trait Source: Any {
    fn size(&self) -> u64;

    /// Reads at least one byte, unless `offset` is at or past the end.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Prepares to read forward through a long stretch.
    fn stream(self: Rc<Self>) -> Box<dyn Stream>;

    /// The same bytes for other threads, if they can read them.
    fn shared(&self) -> Option<SharedSource> {
        None
    }

    /// Fills `buffer` as far as the source reaches.
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.read_at(offset + filled as u64, &mut buffer[filled..])? {
                0 => break,
                count => filled += count,
            }
        }
        Ok(filled)
    }
}

/// Its reads block, and never leave a future pending.
#[derive(Clone)]
pub struct SharedSource(pub Arc<dyn Source + Send + Sync>);

impl Source for SharedSource {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(offset, buffer)
    }

    fn stream(self: Rc<Self>) -> Box<dyn Stream> {
        Box::new(RangedStream(self))
    }
}

/// Temporary storage for the unpacked copy of a dump. Dropping it removes the copy.
pub trait Scratch: Source {
    fn append(&self, bytes: &[u8]) -> io::Result<()>;
}

impl Source for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        io::Read::read(&mut &self[offset.min(self.size()) as usize..], buffer)
    }

    fn stream(self: Rc<Self>) -> Box<dyn Stream> {
        Box::new(RangedStream(self))
    }
}
