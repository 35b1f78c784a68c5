//! An allocator that keeps to a budget, and puts the rest in a temporary file.
//!
//! The file is mapped, so the system keeps its busiest pages in whatever memory is free, and can always take
//! them back. No column or algorithm needs to know of it.
#![cfg(unix)]

mod mapped;

use std::alloc::{GlobalAlloc, Layout, System};
use std::fs::File;
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use mapped::Mapped;

/// Smaller blocks are too many to count, and are never moved out. The budget leaves room for them.
const COUNTED_BYTES: usize = 1 << 10;
/// Smaller blocks are never refused, since most code that asks for one would abort.
const REFUSABLE_BYTES: usize = 4 << 20;

static IN_MEMORY: AtomicUsize = AtomicUsize::new(0);
static PREFERRED_BYTES: AtomicUsize = AtomicUsize::new(usize::MAX);
static MOST_BYTES: AtomicUsize = AtomicUsize::new(usize::MAX);
static HAS_REFUSED: AtomicBool = AtomicBool::new(false);
static MAPPED: OnceLock<Mapped> = OnceLock::new();

/// From now on, blocks go to the file once `preferred` bytes are in memory. Those that it has no room for
/// stay in memory up to `most`, and past that the large ones are refused.
pub fn set_budget(preferred: usize, most: usize) {
    PREFERRED_BYTES.store(preferred, Relaxed);
    MOST_BYTES.store(most, Relaxed);
}

/// From now on, a large block that is freed goes back to the system at once. That makes the next one slower
/// to get, so glibc would keep tens of megabytes for each thread.
pub fn keep_no_freed_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes the allocator's lock, and changes only a setting.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}

/// The file must be empty, and have no name by which another program could change it. Only one is taken.
pub fn spill_into(file: File) -> io::Result<()> {
    // No other system is known to set the disk's room aside for a mapped file.
    if !cfg!(target_os = "linux") {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let _ = MAPPED.set(Mapped::new(file)?);
    Ok(())
}

/// Whether a block was refused since the last call, because neither the budget nor the file had room.
pub fn take_refusal() -> bool {
    HAS_REFUSED.swap(false, Relaxed)
}

/// Counts the bytes, unless that takes the count past the limit.
fn reserve(bytes: usize, limit: &AtomicUsize) -> bool {
    let limit = limit.load(Relaxed);
    IN_MEMORY
        .fetch_update(Relaxed, Relaxed, |used| used.checked_add(bytes).filter(|&sum| sum <= limit))
        .is_ok()
}

fn counted(bytes: usize) -> usize {
    if bytes < COUNTED_BYTES { 0 } else { bytes }
}

/// Takes a block for which `bytes` were reserved, or null.
fn settle(block: *mut u8, bytes: usize) -> *mut u8 {
    if block.is_null() {
        IN_MEMORY.fetch_sub(bytes, Relaxed);
    }
    block
}

fn mapped_with(block: *mut u8) -> Option<&'static Mapped> {
    MAPPED.get().filter(|mapped| mapped.has(block))
}

pub struct Allocator;

// SAFETY: every block comes from `System` or from `Mapped`, and its address tells which to give it back to.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is passed on.
        let from_system = || unsafe { System.alloc(layout) };
        let bytes = layout.size();
        if bytes < COUNTED_BYTES {
            return from_system();
        } else if reserve(bytes, &PREFERRED_BYTES) {
            return settle(from_system(), bytes);
        }
        match MAPPED.get().map(|mapped| mapped.allocate(layout)) {
            Some(block) if !block.is_null() => block,
            _ if reserve(bytes, &MOST_BYTES) => settle(from_system(), bytes),
            _ if bytes < REFUSABLE_BYTES => {
                IN_MEMORY.fetch_add(bytes, Relaxed);
                settle(from_system(), bytes)
            }
            _ => {
                HAS_REFUSED.store(true, Relaxed);
                std::ptr::null_mut()
            }
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let bytes = counted(layout.size());
        // SAFETY: the caller's promise is passed on, and a block has room for its size.
        unsafe {
            if bytes == 0 || reserve(bytes, &PREFERRED_BYTES) {
                return settle(System.alloc_zeroed(layout), bytes);
            }
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, bytes);
            }
            block
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if let Some(mapped) = mapped_with(block) {
            // SAFETY: the block is in the file, and the caller gives its layout.
            return unsafe { mapped.free(block, layout) };
        } else if layout.size() >= COUNTED_BYTES {
            IN_MEMORY.fetch_sub(layout.size(), Relaxed);
        }
        // SAFETY: a block that is not in the file is the system's.
        unsafe { System.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        let (old, new) = (counted(layout.size()), counted(bytes));
        let growth = new.saturating_sub(old);
        let resized = match mapped_with(block) {
            // SAFETY: the block is in the file, and the caller gives its layout.
            Some(mapped) => unsafe { mapped.resize(block, layout, bytes) },
            None if growth == 0 || reserve(growth, &PREFERRED_BYTES) => {
                // SAFETY: a block that is not in the file is the system's.
                let resized = unsafe { System.realloc(block, layout, bytes) };
                if let unused @ 1.. = if resized.is_null() { growth } else { old.saturating_sub(new) } {
                    IN_MEMORY.fetch_sub(unused, Relaxed);
                }
                return resized;
            }
            None => std::ptr::null_mut(),
        };
        if !resized.is_null() {
            return resized;
        }
        // SAFETY: the caller promises that the new size fits the alignment. The two blocks are apart, and
        // both have the bytes that are copied.
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(bytes, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(bytes));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
