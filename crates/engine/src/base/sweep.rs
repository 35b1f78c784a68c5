//! Feeds a sweep the bytes that it wants, on any thread that can read the file.

use std::rc::Rc;

use hg_graph::parallel::threads;
use hg_graph::{Progress, Stop, Unwatched};
use hg_heap::Sweep;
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
