//! A dropped file as a byte source.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use async_trait::async_trait;
use hg_engine::Job;
use hg_source::{Source, Stream};
use js_sys::{ArrayBuffer, Promise, Reflect, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileReaderSync, ReadableStreamByobReader, ReadableStreamReadResult};

use crate::scope::{io_error, settled};

/// The browser hands over what it has ready, up to this much.
const BUFFER_BYTES: u32 = 2 << 20;
/// It would hand over as little as 32 KiB. Each read resumes every caller, which a browser then optimises.
const LEAST_READ_BYTES: u64 = 1 << 20;
const MOST_SPARE: usize = 2;
/// Opening a stream takes about as long as reading this much.
const WORTH_REOPENING: u64 = 4 << 20;

thread_local! {
    /// Those of ended streams. The system takes longer to hand out new memory than to fill it.
    static SPARE_BUFFERS: RefCell<Vec<ArrayBuffer>> = const { RefCell::new(Vec::new()) };
}

// `web-sys` has this method without its options. A browser that does not know them passes them over.
#[wasm_bindgen]
extern "C" {
    type ByobReader;

    #[wasm_bindgen(method)]
    fn read(this: &ByobReader, view: &Uint8Array, options: &JsValue) -> Promise;
}

#[derive(Serialize)]
struct ReadOptions {
    min: u32,
}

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
        Box::new(BlobStream::new(self, u64::MAX))
    }
}

/// Reads into one buffer again and again, which is the fastest way and makes no garbage.
pub(crate) struct BlobStream {
    source: Rc<BlobSource>,
    size: u64,
    /// The browser reads megabytes ahead, so a stream is first opened only as far as is likely needed.
    likely_end: u64,
    reader: Option<ReadableStreamByobReader>,
    /// The last bytes read, and their offset. They are copied on in steps that fit the processor's cache.
    fetched: Uint8Array,
    start: u64,
}

impl BlobStream {
    fn new(source: Rc<BlobSource>, likely_end: u64) -> BlobStream {
        let size = source.size();
        let fetched = Uint8Array::new_with_length(0);
        BlobStream { source, size, likely_end: likely_end.min(size), reader: None, fetched, start: 0 }
    }

    pub(crate) fn for_job(file: &Blob, job: &Job) -> BlobStream {
        // The job's last object reaches a little past its end.
        BlobStream::new(Rc::new(BlobSource(file.clone())), job.end().saturating_add(16 << 10))
    }

    fn close(&mut self) {
        if let Some(reader) = self.reader.take() {
            // A stream that failed rejects this, which has been reported already.
            wasm_bindgen_futures::spawn_local(async move {
                drop(settled::<js_sys::Object>(reader.cancel()).await)
            });
        }
    }

    /// `None` before the first read, and during one.
    fn buffer(&self) -> Option<ArrayBuffer> {
        Some(self.fetched.buffer()).filter(|buffer| buffer.byte_length() == BUFFER_BYTES)
    }

    fn end(&self) -> u64 {
        self.start + u64::from(self.fetched.length())
    }

    /// Reads on towards `offset`. False at the end of the file.
    async fn fetch(&mut self, offset: u64) -> io::Result<bool> {
        self.start = self.end();
        if offset >= self.likely_end {
            self.likely_end = self.size;
            self.close();
        } else if offset - self.start > WORTH_REOPENING {
            self.close();
        }
        if self.reader.is_none() {
            self.start = offset;
            let slice = self.source.slice(offset, self.likely_end)?;
            let can_stream = Reflect::has(&js_sys::global(), &"ReadableStreamBYOBReader".into()) == Ok(true);
            self.reader = can_stream.then(|| ReadableStreamByobReader::new(&slice.stream()).ok()).flatten();
        }
        // Before 26.4, Safari cannot read a stream into a buffer.
        let Some(reader) = &self.reader else {
            let slice = self.source.slice(offset, offset + u64::from(BUFFER_BYTES))?;
            self.fetched = Uint8Array::new(&*settled::<ArrayBuffer>(slice.array_buffer()).await?);
            return Ok(self.fetched.length() > 0);
        };
        let buffer = self.buffer().or_else(|| SPARE_BUFFERS.with_borrow_mut(Vec::pop));
        let view = Uint8Array::new(&buffer.unwrap_or_else(|| ArrayBuffer::new(BUFFER_BYTES)));
        let least = ReadOptions { min: (self.likely_end - self.start).clamp(1, LEAST_READ_BYTES) as u32 };
        let options = serde_wasm_bindgen::to_value(&least).expect("it is a plain value");
        let result: ReadableStreamReadResult =
            settled(reader.unchecked_ref::<ByobReader>().read(&view, &options)).await?;
        self.fetched = result.get_value().dyn_into().unwrap_or_else(|_| Uint8Array::new_with_length(0));
        Ok(self.fetched.length() > 0)
    }
}

impl Drop for BlobStream {
    fn drop(&mut self) {
        self.close();
        SPARE_BUFFERS
            .with_borrow_mut(|spare| spare.extend(self.buffer().filter(|_| spare.len() < MOST_SPARE)));
    }
}

#[async_trait(?Send)]
impl Stream for BlobStream {
    async fn read(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        while offset >= self.end() {
            if offset >= self.size || !self.fetch(offset).await? {
                return Ok(0);
            }
        }
        let first = (offset - self.start) as u32;
        let count = buffer.len().min((self.end() - offset) as usize);
        self.fetched.subarray(first, first + count as u32).copy_to(&mut buffer[..count]);
        Ok(count)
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
        let mut stream = BlobStream::new(source, 1_000_000);
        let mut window = Window::new(&mut stream);
        for (offset, count) in [(7, 1_500_000), (3_500_000, 9), (11_000_000, 2_000_000)] {
            let seen = window.at(offset as u64, count).await;
            assert!(seen.len() >= count.min(bytes.len() - offset) && bytes[offset..].starts_with(seen));
        }
        assert!(window.at(12_000_000, 1).await.is_empty());
        assert!(window.take_failure().is_none());
    }
}
