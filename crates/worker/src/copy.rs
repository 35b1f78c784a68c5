//! The unpacked copy of a dump: in the browser's storage while that has room, and after that in memory.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;

use hg_protocol::Bytes;
use hg_source::{RangedStream, Scratch, Source, Stream};
use js_sys::Uint8Array;

use crate::scope::new_array;
use crate::scratch::ScratchFile;

/// Of all copies together. They are arrays of JavaScript's, and so take none of the room for the analysis.
const MOST_KEPT_BYTES: u64 = 1 << 30;
const BLOCK_BYTES: u64 = 4 << 20;

thread_local! {
    static KEPT_BLOCKS: Cell<u64> = const { Cell::new(0) };
}

pub(crate) struct UnpackedCopy {
    file: Option<ScratchFile>,
    /// Why the storage takes no more.
    refusal: RefCell<Option<String>>,
    blocks: RefCell<Vec<Uint8Array>>,
    kept_bytes: Cell<u64>,
}

fn new_block() -> Option<Uint8Array> {
    new_array("Uint8Array", BLOCK_BYTES as u32)
}

impl UnpackedCopy {
    pub(crate) async fn create() -> UnpackedCopy {
        let file = ScratchFile::create().await;
        let refusal = RefCell::new(file.as_ref().err().map(io::Error::to_string));
        UnpackedCopy { file: file.ok(), refusal, blocks: RefCell::default(), kept_bytes: Cell::new(0) }
    }

    fn stored_bytes(&self) -> u64 {
        self.file.as_ref().map_or(0, Source::size)
    }

    /// `None` if there is no room.
    fn keep(&self, mut bytes: &[u8]) -> Option<()> {
        let blocks = &mut *self.blocks.borrow_mut();
        while !bytes.is_empty() {
            let start = self.kept_bytes.get() % BLOCK_BYTES;
            if start == 0 {
                blocks.push((KEPT_BLOCKS.get() * BLOCK_BYTES < MOST_KEPT_BYTES).then(new_block)??);
                KEPT_BLOCKS.set(KEPT_BLOCKS.get() + 1);
            }
            let (some, rest) = bytes.split_at(bytes.len().min((BLOCK_BYTES - start) as usize));
            blocks.last()?.subarray(start as u32, start as u32 + some.len() as u32).copy_from(some);
            self.kept_bytes.update(|kept| kept + some.len() as u64);
            bytes = rest;
        }
        Some(())
    }
}

impl Drop for UnpackedCopy {
    fn drop(&mut self) {
        KEPT_BLOCKS.set(KEPT_BLOCKS.get() - self.blocks.get_mut().len() as u64);
    }
}

impl Source for UnpackedCopy {
    fn size(&self) -> u64 {
        self.stored_bytes() + self.kept_bytes.get()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let stored = self.stored_bytes();
        if let Some(file) = self.file.as_ref().filter(|_| offset < stored) {
            // A write that failed may have left bytes past the end.
            let count = (stored - offset).min(buffer.len() as u64);
            return file.read_at(offset, &mut buffer[..count as usize]);
        }
        let offset = offset - stored;
        let start = offset % BLOCK_BYTES;
        let count =
            self.kept_bytes.get().saturating_sub(offset).min(BLOCK_BYTES - start).min(buffer.len() as u64);
        if count > 0 {
            let block = &self.blocks.borrow()[(offset / BLOCK_BYTES) as usize];
            block.subarray(start as u32, (start + count) as u32).copy_to(&mut buffer[..count as usize]);
        }
        Ok(count as usize)
    }

    fn stream(self: Rc<Self>) -> Box<dyn Stream> {
        Box::new(RangedStream(self))
    }
}

impl Scratch for UnpackedCopy {
    fn append(&self, bytes: &[u8]) -> io::Result<()> {
        let refusal = &mut *self.refusal.borrow_mut();
        if let Some(file) = self.file.as_ref().filter(|_| refusal.is_none()) {
            *refusal = file.append(bytes).err().map(|error| error.to_string());
        }
        let Some(refusal) = refusal else { return Ok(()) };
        self.keep(bytes).ok_or_else(|| {
            io::Error::other(format!("{refusal}, and memory takes only {}", Bytes(MOST_KEPT_BYTES)))
        })
    }
}
