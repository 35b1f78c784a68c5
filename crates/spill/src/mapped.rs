//! A heap in a mapped file, which grows as it is needed.

use std::alloc::Layout;
use std::cell::Cell;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::ptr::{null_mut, with_exposed_provenance_mut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use dlmalloc::Dlmalloc;
use rustix::fs::{FallocateFlags, fallocate, fstatvfs};
use rustix::mm::{MapFlags, ProtFlags, mmap};
use rustix::process::{Resource, getrlimit};

const STEP_BYTES: usize = 4 << 20;
/// Of addresses, which cost nothing until the file reaches them.
const MOST_BYTES: u64 = 1 << 40;
/// It is left to other programs, such as the service whose dump this is.
const SPARED_DISK_BYTES: u64 = 64 << 20;

pub(crate) struct Mapped {
    addresses: Range<usize>,
    heap: Mutex<Dlmalloc<Growing>>,
}

impl Mapped {
    pub(crate) fn new(file: File) -> io::Result<Mapped> {
        let disk = fstatvfs(&file)?;
        let free = disk.f_bavail.saturating_mul(disk.f_frsize);
        let bytes = (free - SPARED_DISK_BYTES.min(free / 8)).min(MOST_BYTES);
        // Past `ulimit -f`, a signal would end the process.
        let bytes = bytes.min(getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX));
        let bytes = usize::try_from(bytes).unwrap_or(usize::MAX / 4);
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: the system chooses addresses that nothing else uses. They are never unmapped.
        let start =
            unsafe { mmap(null_mut(), bytes, access, MapFlags::SHARED, &file, 0) }?.expose_provenance();
        let addresses = start..start + bytes;
        let growing = Growing { file, addresses: addresses.clone(), used: Cell::new(0) };
        Ok(Mapped { addresses, heap: Mutex::new(Dlmalloc::new_with_allocator(growing)) })
    }

    #[inline]
    pub(crate) fn has(&self, block: *mut u8) -> bool {
        self.addresses.contains(&block.addr())
    }

    fn heap(&self) -> MutexGuard<'_, Dlmalloc<Growing>> {
        self.heap.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Null if the disk has no room.
    pub(crate) fn allocate(&self, layout: Layout) -> *mut u8 {
        // SAFETY: a layout's alignment is a power of two.
        unsafe { self.heap().malloc(layout.size(), layout.align()) }
    }

    /// # Safety
    /// The block must have come from this heap, with this layout.
    pub(crate) unsafe fn free(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.heap().free(block, layout.size(), layout.align()) }
    }

    /// # Safety
    /// As for [`Self::free`]. If null is returned, the block stays as it was.
    pub(crate) unsafe fn resize(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.heap().realloc(block, layout.size(), layout.align(), bytes) }
    }
}

struct Growing {
    file: File,
    addresses: Range<usize>,
    used: Cell<usize>,
}

// SAFETY: each range is handed out once. The disk has set room aside for it, so no write to it can fail.
unsafe impl dlmalloc::Allocator for Growing {
    fn alloc(&self, bytes: usize) -> (*mut u8, usize, u32) {
        let used = self.used.get();
        let has_room = |&bytes: &usize| {
            bytes <= self.addresses.len() - used
                && fallocate(&self.file, FallocateFlags::empty(), used as u64, bytes as u64).is_ok()
        };
        let Some(bytes) = bytes.checked_next_multiple_of(STEP_BYTES).filter(has_room) else {
            return (null_mut(), 0, 0);
        };
        self.used.set(used + bytes);
        (with_exposed_provenance_mut(self.addresses.start + used), bytes, 0)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        rustix::param::page_size()
    }
}
