//! Reading forward, which is all that a packed file allows, and all that a browser does quickly.

use std::io::{self, Read};
use std::rc::Rc;

use async_trait::async_trait;

use crate::{Scratch, Source};

#[async_trait(?Send)]
pub trait Stream {
    /// Reads at least one byte, unless the stream ends before `offset`. No read starts before the end
    /// of the last.
    async fn read(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;
}

/// For a source whose ranged reads are as fast as any.
pub struct RangedStream(pub Rc<dyn Source>);

#[async_trait(?Send)]
impl Stream for RangedStream {
    async fn read(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(offset, buffer)
    }
}

/// A decompressor, which may wait for others to do its work.
#[async_trait(?Send)]
pub trait Unpacker {
    async fn unpack(&mut self, buffer: &mut [u8]) -> io::Result<usize>;
}

#[async_trait(?Send)]
impl<R: Read> Unpacker for R {
    async fn unpack(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read(buffer)
    }
}

/// Reads a decompressor's output, and keeps a copy for later passes while there is room for one.
pub struct UnpackingStream<R> {
    reader: R,
    position: u64,
    copy: io::Result<Rc<dyn Scratch>>,
}

impl<R: Unpacker> UnpackingStream<R> {
    /// Larger than any heap that a JVM runs with, so that only a compression bomb is refused.
    const LIMIT: u64 = 1 << 40;

    pub fn new(reader: R, copy: io::Result<Rc<dyn Scratch>>) -> Self {
        UnpackingStream { reader, position: 0, copy }
    }

    pub fn without_copy(reader: R) -> Self {
        Self::new(reader, Err(io::ErrorKind::Unsupported.into()))
    }

    pub fn into_copy(self) -> io::Result<Rc<dyn Scratch>> {
        self.copy
    }

    async fn next(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position > Self::LIMIT {
            return Err(io::Error::other("it unpacks to more than the limit of 1 TiB"));
        }
        let count = self.reader.unpack(buffer).await?;
        self.position += count as u64;
        if let Ok(Err(error)) = self.copy.as_ref().map(|copy| copy.append(&buffer[..count])) {
            self.copy = Err(error);
        }
        Ok(count)
    }
}

#[async_trait(?Send)]
impl<R: Unpacker> Stream for UnpackingStream<R> {
    async fn read(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        while self.position < offset {
            let unwanted = (offset - self.position).min(buffer.len() as u64) as usize;
            if self.next(&mut buffer[..unwanted]).await? == 0 {
                return Ok(0);
            }
        }
        self.next(buffer).await
    }
}
