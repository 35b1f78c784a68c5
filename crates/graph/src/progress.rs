//! Lets a long computation report progress, give way to other work, and be stopped.

use std::collections::TryReserveError;
use std::io;
use std::ops::Range;
use std::pin::Pin;

use async_trait::async_trait;

use crate::OutOfMemory;

/// Why a long computation did not finish. The crates above this one use it too.
#[derive(Debug)]
pub enum Stop {
    Cancelled,
    OutOfMemory,
    /// The data that it works on could not be read. Nothing in this crate reads.
    Unreadable(io::Error),
}

impl From<OutOfMemory> for Stop {
    fn from(_: OutOfMemory) -> Self {
        Stop::OutOfMemory
    }
}

impl From<TryReserveError> for Stop {
    fn from(_: TryReserveError) -> Self {
        Stop::OutOfMemory
    }
}

#[async_trait(?Send)]
pub trait Progress {
    /// Reports work done, and may yield or ask to stop. A step is about the work of visiting one node.
    async fn advance(&self, steps: u64) -> Result<(), Stop>;
}

/// For work on another thread, whose progress is reported when it is done.
pub struct Unwatched;

#[async_trait(?Send)]
impl Progress for Unwatched {
    async fn advance(&self, _: u64) -> Result<(), Stop> {
        Ok(())
    }
}

/// Cuts a range up for a hot loop. A browser optimises a function only between its calls.
pub fn batches(all: Range<u32>) -> impl DoubleEndedIterator<Item = Range<u32>> {
    runs(all, Ticker::BATCH)
}

/// Keeps a future's code out of its caller's. A browser optimises all of a function that is often resumed,
/// on processors that the work needs, and a large one takes it a tenth of a second.
pub fn apart<'a, T>(future: impl Future<Output = T> + 'a) -> Pin<Box<dyn Future<Output = T> + 'a>> {
    std::hint::black_box(Box::pin(future))
}

pub fn runs(all: Range<u32>, length: usize) -> impl DoubleEndedIterator<Item = Range<u32>> {
    all.clone().step_by(length).map(move |first| first..all.end.min(first.saturating_add(length as u32)))
}

/// Counts steps, so that a loop calls its [`Progress`] only every few milliseconds.
pub struct Ticker<'a> {
    progress: &'a dyn Progress,
    steps: usize,
}

impl<'a> Ticker<'a> {
    /// The steps between two pauses. A hot loop takes this many in a function that never waits.
    pub const BATCH: usize = 1 << 15;

    pub fn new(progress: &'a dyn Progress) -> Self {
        Ticker { progress, steps: 0 }
    }

    /// Takes a step. True when it is time to [`Self::pause`].
    #[inline(always)]
    pub fn step(&mut self) -> bool {
        self.steps(1)
    }

    #[inline(always)]
    pub fn steps(&mut self, count: usize) -> bool {
        self.steps += count;
        self.steps >= Self::BATCH
    }

    pub async fn pause(&mut self) -> Result<(), Stop> {
        self.progress.advance(std::mem::take(&mut self.steps) as u64).await
    }
}
