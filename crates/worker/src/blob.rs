//! A dropped file as a byte source.

use std::io;
use std::rc::Rc;

use async_trait::async_trait;
use hg_source::{Source, Stream};
use js_sys::{ArrayBuffer, Uint8Array};
use wasm_bindgen::JsCast;
use web_sys::{Blob, FileReaderSync, ReadableStreamByobReader, ReadableStreamReadResult};

use crate::scope::{io_error, settled};

const CHUNK_BYTES: usize = 1 << 20;
/// Opening a stream takes about as long as reading this much.
const WORTH_REOPENING: u64 = 4 << 20;

pub(crate) struct BlobSource(pub(crate) Blob);

impl BlobSource {
    fn slice(&self, start: u64, end: u64) -> io::Result<Blob> {
        self.0.slice_with_f64_and_f64(start as f64, end as f64).map_err(io_error)
    }
}

impl Source for BlobSource {
    fn size(&self) -> u64 {
        self.0.size() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let slice = self.slice(offset, offset.saturating_add(buffer.len() as u64))?;
        let bytes =
            FileReaderSync::new().and_then(|reader| reader.read_as_array_buffer(&slice)).map_err(io_error)?;
        let bytes = Uint8Array::new(&bytes);
        let count = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..count]);
        Ok(count)
    }

    fn stream(self: Rc<Self>) -> Box<dyn Stream> {
        Box::new(BlobStream { source: self, reader: None, position: 0, spare: None })
    }
}

/// Reads into one buffer again and again, which is the fastest way and makes no garbage.
struct BlobStream {
    source: Rc<BlobSource>,
    reader: Option<ReadableStreamByobReader>,
    position: u64,
    spare: Option<ArrayBuffer>,
}

impl BlobStream {
    fn close(&mut self) {
        if let Some(reader) = self.reader.take() {
            // A stream that failed rejects this, which has been reported already.
            wasm_bindgen_futures::spawn_local(async move {
                drop(settled::<js_sys::Object>(reader.cancel()).await)
            });
        }
    }

    /// The next bytes, up to `count`. Empty at the end.
    async fn next(&mut self, count: usize) -> io::Result<Uint8Array> {
        let reader = match &self.reader {
            Some(reader) => reader,
            None => {
                let stream = self.source.slice(self.position, self.source.size())?.stream();
                self.reader.insert(ReadableStreamByobReader::new(&stream).map_err(io_error)?)
            }
        };
        let buffer = self.spare.take().unwrap_or_else(|| ArrayBuffer::new(CHUNK_BYTES as u32));
        let view = Uint8Array::new_with_byte_offset_and_length(&buffer, 0, count.min(CHUNK_BYTES) as u32);
        let result: ReadableStreamReadResult = settled(reader.read_with_array_buffer_view(&view)).await?;
        let bytes = result.get_value().dyn_into().unwrap_or_else(|_| Uint8Array::new_with_length(0));
        self.spare = Some(bytes.buffer()).filter(|buffer| buffer.byte_length() > 0);
        self.position += u64::from(bytes.length());
        Ok(bytes)
    }
}

impl Drop for BlobStream {
    fn drop(&mut self) {
        self.close();
    }
}

#[async_trait(?Send)]
impl Stream for BlobStream {
    async fn read(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if offset >= self.source.size() {
            return Ok(0);
        }
        if self.reader.is_none() || offset - self.position > WORTH_REOPENING {
            self.close();
            self.position = offset;
        }
        while self.position < offset {
            if self.next((offset - self.position) as usize).await?.length() == 0 {
                return Ok(0);
            }
        }
        let bytes = self.next(buffer.len()).await?;
        let count = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..count]);
        Ok(count)
    }

    fn chunk_bytes(&self) -> usize {
        CHUNK_BYTES
    }
}

#[cfg(test)]
mod tests {
    use hg_source::Window;
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    fn patterned_blob() -> (Vec<u8>, Rc<BlobSource>) {
        let bytes: Vec<u8> = (0..12_000_000_u32).map(|n| (n % 251) as u8).collect();
        let blob =
            Blob::new_with_u8_array_sequence(&js_sys::Array::of1(&Uint8Array::from(&bytes[..]))).unwrap();
        (bytes, Rc::new(BlobSource(blob)))
    }

    #[wasm_bindgen_test]
    fn reads_ranges_up_to_the_end() {
        let (bytes, source) = patterned_blob();
        let mut buffer = [0; 100];
        assert_eq!(source.read_at(11_999_990, &mut buffer).unwrap(), 10);
        assert_eq!(buffer[..10], bytes[11_999_990..]);
        assert_eq!(source.read_at(5 << 30, &mut buffer).unwrap(), 0);
    }

    #[wasm_bindgen_test]
    async fn streams_through_short_and_long_skips() {
        let (bytes, source) = patterned_blob();
        let mut stream = source.stream();
        let mut window = Window::new(&mut *stream);
        for (offset, count) in [(7, 1_500_000), (3_500_000, 9), (11_000_000, 2_000_000)] {
            let seen = window.at(offset as u64, count).await;
            assert!(seen.len() >= count.min(bytes.len() - offset) && bytes[offset..].starts_with(seen));
        }
        assert!(window.at(12_000_000, 1).await.is_empty());
        assert!(window.into_failure().is_none());
    }
}
