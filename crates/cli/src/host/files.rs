//! The file system's byte sources.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Arc;

use hg_source::{RangedStream, Scratch, SharedSource, Source, Stream};
use positioned_io::ReadAt;

/// Clones share the open file, so each thread can have one.
#[derive(Clone)]
pub(crate) struct DiskFile(Arc<File>);

impl From<File> for DiskFile {
    fn from(file: File) -> Self {
        DiskFile(Arc::new(file))
    }
}

impl DiskFile {
    pub(crate) fn metadata(&self) -> io::Result<Metadata> {
        self.0.metadata()
    }

    pub(crate) fn for_threads(&self) -> SharedSource {
        SharedSource(Arc::new(self.clone()))
    }
}

impl Source for DiskFile {
    fn size(&self) -> u64 {
        self.0.metadata().map_or(0, |metadata| metadata.len())
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        ReadAt::read_at(&*self.0, offset, buffer)
    }

    fn stream(self: Rc<Self>) -> Box<dyn Stream> {
        Box::new(RangedStream(self))
    }

    fn shared(&self) -> Option<SharedSource> {
        Some(self.for_threads())
    }
}

impl Scratch for DiskFile {
    fn append(&self, bytes: &[u8]) -> io::Result<()> {
        (&*self.0).write_all(bytes)
    }
}
