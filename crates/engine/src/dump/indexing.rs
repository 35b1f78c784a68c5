//! The index phase: a second walk over the file, in parts if the host has helpers.

use std::collections::VecDeque;
use std::io;
use std::rc::Rc;

use futures::future::OptionFuture;
use hg_graph::{Progress, apart};
use hg_heap::{AndroidIndexer, Draft, DraftRules, Heap, Index, IndexBuilder};
use hg_hprof::{Cursor, Until, Walker};
use hg_protocol::{Activity, Phase, Runtime};
use hg_source::Source;

use super::analysis::IndexResult;
use crate::base::error::Error;
use crate::base::host::{Cancelled, Host};
use crate::base::jobs::{IndexJob, Indexed, Job, Order, Outcome, Piece, Split};
use crate::base::progress::HostProgress;
use crate::base::walk::walk;

/// Of the file, for one part. Its objects are held apart until they are appended.
const MOST_PART_BYTES: u64 = 32 << 20;

/// With `most_entries`, it drafts the edges too where it can, in room for so many.
pub(super) async fn index(
    heap: &Heap,
    splits: &[Split],
    store: Rc<dyn Source>,
    most_entries: Option<u64>,
    progress: &HostProgress<'_, impl Host>,
) -> Result<Rc<IndexResult>, Error> {
    let bytes = heap.span.end.min(store.size()).saturating_sub(heap.span.start);
    let begin = || progress.begin(Activity::Phase(Phase::Index), bytes);
    let splits = if heap.runtime == Runtime::Jvm { splits } else { &[] };
    let jobs = jobs(heap, splits, progress.host.piece_bytes(store.size()).min(MOST_PART_BYTES));
    let helpers = if jobs.len() > 1 { progress.host.helpers(&*store) } else { 0 };
    if helpers > 0 || (most_entries.is_some() && !jobs.is_empty()) {
        match apart(in_parts(heap, jobs, helpers, most_entries, &store, begin())).await {
            Ok(Some((index, draft))) => return IndexResult::new(heap, index, draft, store),
            // One walk takes less memory.
            Ok(None) | Err(Error::OutOfMemory) => {}
            Err(error) => return Err(error),
        }
    }
    IndexResult::new(heap, apart(in_one_walk(heap, &store, begin())).await?, None, store)
}

#[inline(never)]
fn jobs(heap: &Heap, splits: &[Split], least_bytes: u64) -> Vec<IndexJob> {
    let objects_between = |from: Split, records: u64| records.saturating_sub(from.records) as u32;
    let mut jobs: Vec<IndexJob> = Vec::new();
    for &from in splits {
        let start = from.cursor.offset();
        if jobs.last().is_none_or(|last| start >= last.from.cursor.offset() + least_bytes) {
            if let Some(last) = jobs.last_mut() {
                (last.end, last.most_objects) = (start, objects_between(last.from, from.records));
            }
            jobs.push(IndexJob {
                id_size: heap.id_size,
                from,
                end: heap.span.end,
                most_objects: objects_between(from, heap.grand_total().instances),
                stack_size: heap.stack_size,
                rules: None,
            });
        }
    }
    jobs
}

/// `None` if the parts do not add up to what was counted. One walk then tells why.
async fn in_parts(
    heap: &Heap,
    jobs: Vec<IndexJob>,
    helpers: usize,
    most_entries: Option<u64>,
    store: &Rc<dyn Source>,
    progress: &HostProgress<'_, impl Host>,
) -> Result<Option<(Index, Option<Draft>)>, Error> {
    let host = progress.host;
    let mut builder = IndexBuilder::new(heap)?;
    let (mut draft, mut rules) = most_entries.and_then(|most| Draft::new(heap, most)).unzip();
    let mut jobs = jobs.into_iter();
    let mut start_next = |rules: Option<DraftRules>| {
        let job = IndexJob { rules, ..jobs.next()? };
        Some(((helpers > 0).then(|| host.delegate(&**store, Job(Order::Index(job.clone())))), job))
    };
    let mut running = VecDeque::from_iter((0..(2 * helpers).max(1)).map_while(|_| start_next(rules.clone())));
    while let Some((piece, job)) = running.pop_front() {
        let piece = OptionFuture::from(piece).await;
        running.extend(start_next(rules.clone()));
        let Indexed { objects, edges } = match piece {
            Some(Ok(Piece(Outcome::Indexed(part)))) => *part,
            _ => apart(job.run(&mut *store.clone().stream(), async |_| host.advance(0).await)).await?,
        };
        builder.append(objects);
        if builder.differs_from_count() {
            return Ok(None);
        }
        draft = draft.zip(edges).and_then(|(draft, edges)| draft.with(edges));
        rules.take_if(|_| draft.is_none());
        progress.advance(job.end.min(store.size()).saturating_sub(job.from.cursor.offset())).await?;
    }
    Ok(apart(builder.finish(progress)).await?.map(|index| (index, draft)))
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
