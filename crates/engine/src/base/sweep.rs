//! Feeds a sweep the bytes that it wants, and splits a scan among the threads that can read the file.

use std::rc::Rc;

use hg_graph::parallel::{by_ranges, ranges, threads};
use hg_graph::{OutOfMemory, Progress, Stop, Unwatched};
use hg_heap::{Index, Scan, Scanner, Sweep};
use hg_source::{SharedSource, Source, Window};

/// `None` if all reading is best left to this thread.
pub(crate) fn for_threads(source: &dyn Source) -> Option<SharedSource> {
    source.shared().filter(|_| threads() > 1)
}

/// Takes a step for each object.
pub(crate) async fn feed(
    window: &mut Window<'_>,
    sweep: &mut impl Sweep,
    progress: &dyn Progress,
) -> Result<(), Stop> {
    while let Some((offset, count)) = sweep.wants() {
        let before = sweep.objects_done();
        sweep.feed(window.at(offset, count).await)?;
        progress.advance((sweep.objects_done() - before).into()).await?;
    }
    window.take_failure().map_or(Ok(()), |failure| Err(Stop::Unreadable(failure)))
}

/// On any thread.
pub(crate) fn swept<S: Sweep>(source: &SharedSource, mut sweep: S) -> Result<S, Stop> {
    let mut stream = Rc::new(source.clone()).stream();
    pollster::block_on(feed(&mut Window::new(&mut *stream), &mut sweep, &Unwatched)).map(|()| sweep)
}

/// Runs a new scanner on each range of the objects, and gives them to `take` in order.
pub(crate) async fn scan<S: Scanner + Send>(
    index: &Index,
    source: Rc<dyn Source>,
    scanner: impl Fn() -> S + Sync,
    mut take: impl FnMut(S) -> Result<(), OutOfMemory>,
    progress: &dyn Progress,
) -> Result<(), Stop> {
    if let Some(source) = for_threads(&*source) {
        let scan = |range| swept(&source, Scan::new(index, range, scanner())).map(|scan| scan.scanner);
        return by_ranges(index.objects(), scan, |scanner| Ok(take(scanner?)?), progress).await;
    }
    let mut stream = source.stream();
    let mut window = Window::new(&mut *stream);
    for range in ranges(index.objects()) {
        let mut scan = Scan::new(index, range, scanner());
        feed(&mut window, &mut scan, progress).await?;
        take(scan.scanner)?;
    }
    Ok(())
}
