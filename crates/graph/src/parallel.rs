//! Spreads work over the threads that there are. A browser's worker has one.
//!
//! Ranges are the same for any number of threads, and results are taken in order. So no answer depends on
//! that number.

use std::ops::Range;

use crate::progress::runs;
use crate::{Progress, Stop};

/// The nodes of one range: a few milliseconds of work, and a whole number of any column's blocks.
const RANGE: usize = 1 << 16;

pub(crate) fn ranges(nodes: u32) -> impl Iterator<Item = Range<u32>> {
    runs(0..nodes, RANGE)
}

/// Runs `work` on each range of the nodes, and gives `take` the results. Each node is a step of progress.
pub async fn by_ranges<R: Send>(
    nodes: u32,
    work: impl Fn(Range<u32>) -> R + Sync,
    take: impl FnMut(R) -> Result<(), Stop>,
    progress: &dyn Progress,
) -> Result<(), Stop> {
    in_order(ranges(nodes).map(|range| (range.len() as u64, range)), work, take, progress).await
}

/// Runs `work` on each item, and gives `take` the results. An item comes with its steps of progress.
pub async fn in_order<T: Send, R: Send>(
    mut items: impl Iterator<Item = (u64, T)>,
    work: impl Fn(T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), Stop>,
    progress: &dyn Progress,
) -> Result<(), Stop> {
    // Several for each thread, so that few wait for the last of a wave.
    let wave_size = if threads() == 1 { 1 } else { 6 * threads() };
    let mut done = Vec::new();
    loop {
        let (steps, wave): (Vec<u64>, Vec<T>) = items.by_ref().take(wave_size).unzip();
        let (next, taken) = beside(wave, &work, || done.into_iter().try_for_each(&mut take));
        taken?;
        if next.is_empty() {
            return Ok(());
        }
        done = next;
        progress.advance(steps.iter().sum()).await?;
    }
}

#[cfg(target_family = "wasm")]
pub fn threads() -> usize {
    1
}

#[cfg(not(target_family = "wasm"))]
pub fn threads() -> usize {
    rayon::current_num_threads()
}

/// Runs `own` on this thread, and `other` beside it if there is another.
pub(crate) fn both<A, B: Send>(own: impl FnOnce() -> A, other: impl FnOnce() -> B + Send) -> (A, B) {
    #[cfg(not(target_family = "wasm"))]
    if threads() > 1 {
        let mut others = None;
        let own = rayon::in_place_scope(|scope| {
            scope.spawn(|_| others = Some(other()));
            own()
        });
        return (own, others.expect("the scope waits for it"));
    }
    (own(), other())
}

pub(crate) fn on_threads<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    beside(items, &work, || ()).0
}

/// Maps the items on the pool's threads, while this one runs `meanwhile`.
fn beside<T: Send, R: Send, M>(
    items: Vec<T>,
    work: &(impl Fn(T) -> R + Sync),
    meanwhile: impl FnOnce() -> M,
) -> (Vec<R>, M) {
    #[cfg(not(target_family = "wasm"))]
    if items.len() > 1 {
        use rayon::prelude::*;
        let (outcome, results) =
            both(meanwhile, || items.into_par_iter().with_max_len(1).map(work).collect());
        return (results, outcome);
    }
    let outcome = meanwhile();
    (items.into_iter().map(work).collect(), outcome)
}
