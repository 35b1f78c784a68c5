//! The index phase: a second walk over the file, in parts if the host has helpers.

use std::collections::VecDeque;
use std::io;
use std::rc::Rc;

use hg_graph::Progress;
use hg_heap::{AndroidIndexer, Heap, Index, IndexBuilder};
use hg_hprof::{Cursor, Until, Walker};
use hg_protocol::{Activity, Phase, Runtime};
use hg_source::Source;

use super::analysis::IndexResult;
use crate::base::error::Error;
use crate::base::host::{Cancelled, Host};
use crate::base::jobs::{IndexJob, Job, Order, Outcome, Piece, Split};
use crate::base::progress::HostProgress;
use crate::base::walk::walk;

/// Of the file, for one part. Its objects are held apart until they are appended.
const MOST_PART_BYTES: u64 = 32 << 20;

pub(super) async fn index(
    heap: &Heap,
    splits: &[Split],
    store: Rc<dyn Source>,
    progress: &HostProgress<'_, impl Host>,
) -> Result<Rc<IndexResult>, Error> {
    let bytes = heap.span.end.min(store.size()).saturating_sub(heap.span.start);
    let begin = || progress.begin(Activity::Phase(Phase::Index), bytes);
    let jobs = jobs(heap, splits, progress.host.piece_bytes(store.size()).min(MOST_PART_BYTES));
    let mut index = None;
    if jobs.len() > 1 && heap.runtime == Runtime::Jvm && progress.host.helpers(&*store) > 0 {
        index = in_parts(heap, jobs, &store, begin()).await?;
    }
    let index = match index {
        Some(index) => index,
        None => in_one_walk(heap, &store, begin()).await?,
    };
    IndexResult::new(heap, index, store)
}

fn jobs(heap: &Heap, splits: &[Split], least_bytes: u64) -> Vec<IndexJob> {
    let mut jobs: Vec<IndexJob> = Vec::new();
    for &from in splits {
        let start = from.cursor.offset();
        if jobs.last().is_none_or(|last| start >= last.from.cursor.offset() + least_bytes) {
            jobs.last_mut().into_iter().for_each(|last| last.end = start);
            jobs.push(IndexJob {
                id_size: heap.id_size,
                from,
                end: heap.span.end,
                stack_size: heap.stack_size,
            });
        }
    }
    jobs
}

/// `None` if the parts do not add up to what was counted. One walk then tells why.
async fn in_parts(
    heap: &Heap,
    jobs: Vec<IndexJob>,
    store: &Rc<dyn Source>,
    progress: &HostProgress<'_, impl Host>,
) -> Result<Option<Index>, Error> {
    let host = progress.host;
    let mut builder = IndexBuilder::new(heap)?;
    let mut started = jobs.iter().map(|job| (job, host.delegate(&**store, Job(Order::Index(job.clone())))));
    let mut running = VecDeque::from_iter(started.by_ref().take(2 * host.helpers(&**store)));
    while let Some((job, piece)) = running.pop_front() {
        let piece = piece.await;
        running.extend(started.next());
        builder.append(match piece {
            Ok(Piece(Outcome::Indexed(part))) => *part,
            _ => job.run(&mut *store.clone().stream(), async |_| host.advance(0).await).await?,
        });
        if builder.differs_from_count() {
            return Ok(None);
        }
        progress.advance(job.end.min(store.size()).saturating_sub(job.from.cursor.offset())).await?;
    }
    Ok(builder.finish(progress).await?)
}

async fn in_one_walk(heap: &Heap, store: &Rc<dyn Source>, progress: &dyn Progress) -> Result<Index, Error> {
    let mut builder = IndexBuilder::new(heap)?;
    let mut walker =
        Walker::new(heap.id_size, Cursor::record_at(heap.span.start), Until::Offset(heap.span.end));
    let mut stream = store.clone().stream();
    let go_on = async |bytes| progress.advance(bytes).await.map(|()| true).or(Err(Cancelled));
    let failure: Option<io::Error> = if heap.runtime == Runtime::Jvm {
        walk(&mut *stream, &mut walker, &mut builder, async |_, _, bytes| go_on(bytes).await).await?
    } else {
        let mut indexer = AndroidIndexer::new(heap, &mut builder);
        let failure =
            walk(&mut *stream, &mut walker, &mut indexer, async |_, _, bytes| go_on(bytes).await).await?;
        indexer.finish();
        failure
    };
    builder.finish(progress).await?.ok_or_else(|| failure.map_or_else(Error::file_changed, Error::Unreadable))
}
