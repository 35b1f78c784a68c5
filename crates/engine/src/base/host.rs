//! What the engine needs from the program around it.

use std::io;
use std::rc::Rc;

use futures::channel::oneshot::{Receiver, channel};
use hg_protocol::Activity;
use hg_source::{Scratch, Source};

use super::jobs::{Job, Piece};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

#[expect(async_fn_in_trait, reason = "an engine stays on its thread, so its futures need not be Send")]
pub trait Host {
    type File: Source + 'static;

    /// How much of a file of `size` bytes to give a worker at a time.
    fn piece_bytes(&self, size: u64) -> u64;

    /// Runs the jobs side by side. The pieces may come in any order, and the engine does again itself
    /// any that are missing.
    async fn count(&self, file: &Rc<Self::File>, jobs: Vec<Job>) -> Result<Vec<Piece>, Cancelled>;

    /// How many jobs on this source can run beside the engine.
    fn helpers(&self, source: &dyn Source) -> usize;

    /// Gives a job to a helper at once. If that fails, no piece comes.
    fn delegate(&self, source: &dyn Source, job: Job) -> Receiver<Piece>;

    /// Whether a helper is to make the survey of the dominators, given the size of the graph.
    fn has_partner(&self, _objects: usize, _junctions: usize) -> bool {
        false
    }

    /// Gives a job that reads nothing to that helper, at once. It runs them in the order in which they come.
    fn delegate_to_partner(&self, _: Job) -> Receiver<Piece> {
        channel().1
    }

    /// Room for an unpacked copy. Without one a packed dump can be counted, but not indexed.
    async fn scratch(&self) -> io::Result<Rc<dyn Scratch>>;

    /// All the memory there is, if that has a hard limit.
    fn memory_limit(&self) -> Option<u64>;

    /// How much more may be allocated now, under a limit that the user has set.
    fn memory_left(&self) -> Option<u64> {
        None
    }

    fn begin(&self, activity: Activity, file: &str, total: u64);

    /// Lets other engines on this thread work for a while.
    async fn wait(&self) -> Result<(), Cancelled> {
        self.advance(0).await
    }

    /// Notes progress, and lets other work run.
    async fn advance(&self, steps: u64) -> Result<(), Cancelled>;
}
