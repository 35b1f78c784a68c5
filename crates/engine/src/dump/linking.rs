//! The link phase: completes the index's draft of the edges or else reads them all, and marks from the roots.

use std::rc::Rc;

use futures::future::OptionFuture;
use hg_graph::parallel::by_ranges;
use hg_graph::{FarStore, Progress, Stop, Unwatched, apart};
use hg_heap::{Draft, Edges, Heap, Index, LinkPlan, Linker};
use hg_protocol::{Activity, Phase};
use hg_source::{Source, Window};

use super::analysis::LinkResult;
use crate::base::error::Error;
use crate::base::host::Host;
use crate::base::progress::HostProgress;
use crate::base::scan::for_threads;

/// How many of the graph's entries there is room for.
pub(super) fn most_entries(heap: &Heap, memory_limit: Option<u64>) -> u64 {
    let objects = heap.grand_total().instances;
    // What the index and the marks take beside the edges.
    let others = objects * if FarStore::takes(objects as usize) { 8 } else { 13 };
    // A browser gives no one allocation more than 2 GiB.
    memory_limit.map_or(u64::MAX, |limit| (limit - others).min(i32::MAX as u64)) / 4
}

pub(super) async fn link(
    heap: &Heap,
    index: &Index,
    draft: Option<Draft>,
    store: Rc<dyn Source>,
    progress: &HostProgress<'_, impl Host>,
) -> Result<Rc<LinkResult>, Error> {
    let plan = LinkPlan::new(heap, index);
    let drafted = draft.map(|draft| apart(from_draft(&plan, draft, &store, progress)));
    let edges = match OptionFuture::from(drafted).await {
        // Reading all again takes a little less memory.
        None | Some(Err(Stop::OutOfMemory)) => {
            let edges = plan.room_for_all(most_entries(heap, progress.host.memory_limit()))?;
            let progress = progress.begin(Activity::Phase(Phase::Link), index.objects().into());
            apart(from_file(&plan, index.objects(), edges, &store, progress)).await?
        }
        Some(edges) => edges?,
    };
    let links = apart(plan.finish(edges, progress.begin(Activity::Mark, index.objects().into()))).await?;
    LinkResult::new(heap, index, links, store)
}

async fn from_draft(
    plan: &LinkPlan<'_>,
    draft: Draft,
    store: &Rc<dyn Source>,
    progress: &HostProgress<'_, impl Host>,
) -> Result<Edges, Stop> {
    progress.begin(Activity::Phase(Phase::Link), draft.steps());
    let mut stream = store.clone().stream();
    let mut window = Window::new(&mut *stream);
    plan.complete(draft, async |linker| feed(&mut window, linker, progress).await, progress).await
}

async fn from_file(
    plan: &LinkPlan<'_>,
    objects: u32,
    mut edges: Edges,
    store: &Rc<dyn Source>,
    progress: &dyn Progress,
) -> Result<Edges, Stop> {
    if let Some(source) = for_threads(&**store) {
        let part = |range| -> Result<Edges, Stop> {
            let (mut linker, mut stream) = (plan.part(range)?, Rc::new(source.clone()).stream());
            pollster::block_on(feed(&mut Window::new(&mut *stream), &mut linker, &Unwatched))?;
            Ok(linker.into_edges())
        };
        by_ranges(objects, part, |part| Ok(edges.append(&part?)?), progress).await?;
        return Ok(edges);
    }
    let mut linker = plan.linker(0..objects, edges);
    feed(&mut Window::new(&mut *store.clone().stream()), &mut linker, progress).await?;
    Ok(linker.into_edges())
}

/// Takes a step for each object.
async fn feed(window: &mut Window<'_>, linker: &mut Linker<'_>, progress: &dyn Progress) -> Result<(), Stop> {
    while let Some((offset, count)) = linker.wants() {
        let before = linker.objects_done();
        linker.feed(window.at(offset, count).await)?;
        progress.advance((linker.objects_done() - before).into()).await?;
    }
    window.take_failure().map_or(Ok(()), |failure| Err(Stop::Unreadable(failure)))
}
