//! A reusable buffer that slides forward over a stream.

use std::io;
use std::ops::DerefMut;

use crate::Stream;

/// Small enough to be parsed from the processor's second-level cache.
const CHUNK: usize = 256 << 10;

/// The usual [`WindowOn`], which borrows its stream.
pub type Window<'a> = WindowOn<&'a mut dyn Stream>;

pub struct WindowOn<S> {
    stream: S,
    buffer: Vec<u8>,
    /// The stream offset of `buffer[0]`.
    start: u64,
    filled: usize,
    failure: Option<io::Error>,
}

impl<'a, S: DerefMut<Target = dyn Stream + 'a>> WindowOn<S> {
    pub fn new(stream: S) -> Self {
        WindowOn { stream, buffer: Vec::new(), start: 0, filled: 0, failure: None }
    }

    /// Whether it can still show the bytes from `offset` on.
    pub fn reaches_back_to(&self, offset: u64) -> bool {
        offset >= self.start
    }

    /// The bytes from `offset` on: at least `count`, unless the stream ends or fails first.
    /// `offset` must not decrease from one call to the next, unless `count` is 0.
    pub async fn at(&mut self, offset: u64, count: usize) -> &[u8] {
        if count == 0 && offset < self.start {
            return &[];
        }
        let passed = (offset - self.start).min(self.filled as u64) as usize;
        if self.filled - passed >= count {
            return &self.buffer[passed..self.filled];
        }
        self.buffer.copy_within(passed..self.filled, 0);
        self.start = offset;
        self.filled -= passed;
        while self.filled < count && self.failure.is_none() {
            if self.buffer.len() < self.filled + CHUNK {
                self.buffer.resize(self.filled + CHUNK, 0);
            }
            match self
                .stream
                .read(offset + self.filled as u64, &mut self.buffer[self.filled..][..CHUNK])
                .await
            {
                Ok(0) => break,
                Ok(read) => self.filled += read,
                Err(error) => self.failure = Some(error),
            }
        }
        &self.buffer[..self.filled]
    }

    /// Why the stream ended early, if it did.
    pub fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take()
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::{Source, UnpackingStream};

    #[test]
    fn slides_and_skips_alike_over_both_kinds_of_stream() {
        let bytes: Vec<u8> = (0..3_000_000_u32).map(|n| (n % 251) as u8).collect();
        let unpacking = UnpackingStream::without_copy(&bytes[..]);
        for mut stream in [Rc::new(bytes.clone()).stream(), Box::new(unpacking) as Box<dyn Stream + '_>] {
            let mut window = Window::new(&mut *stream);
            for (offset, count) in [(0, 1), (9, 600_000), (10, 4), (2_000_000, 1), (2_999_990, 50)] {
                let seen = pollster::block_on(window.at(offset as u64, count));
                assert!(seen.len() >= count.min(bytes.len() - offset) && bytes[offset..].starts_with(seen));
            }
            assert!(pollster::block_on(window.at(4_000_000, 1)).is_empty());
        }
    }
}
