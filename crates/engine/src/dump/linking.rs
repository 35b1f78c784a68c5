//! The link phase: reads every object's references, and marks from the roots.

use std::rc::Rc;

use hg_graph::parallel::by_ranges;
use hg_graph::{FarStore, apart};
use hg_heap::{Heap, LinkPlan};
use hg_protocol::{Activity, Phase};
use hg_source::{Source, Window};

use super::analysis::{IndexResult, LinkResult};
use crate::base::error::Error;
use crate::base::host::Host;
use crate::base::progress::HostProgress;
use crate::base::sweep::{feed, for_threads, swept};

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
    IndexResult { index, draft, .. }: &IndexResult,
    store: Rc<dyn Source>,
    progress: &HostProgress<'_, impl Host>,
) -> Result<Rc<LinkResult>, Error> {
    let objects = u64::from(index.objects());
    let plan = LinkPlan::new(heap, index);
    let mut stream = store.clone().stream();
    let mut window = Window::new(&mut *stream);
    let edges = if let Some(draft) = draft.take() {
        progress.begin(Activity::Phase(Phase::Link), draft.steps());
        apart(plan.complete(draft, async |linker| feed(&mut window, linker, progress).await, progress))
            .await?
    } else {
        let mut edges = plan.room_for_all(most_entries(heap, progress.host.memory_limit()))?;
        progress.begin(Activity::Phase(Phase::Link), objects);
        if let Some(source) = for_threads(&*store) {
            let part = |range| swept(&source, plan.part(range)?).map(|linker| linker.into_edges());
            by_ranges(index.objects(), part, |part| Ok(edges.append(&part?)?), progress).await?;
            edges
        } else {
            let mut linker = plan.linker(0..index.objects(), edges);
            feed(&mut window, &mut linker, progress).await?;
            linker.into_edges()
        }
    };
    drop(window);
    drop(stream);
    let links = apart(plan.finish(edges, progress.begin(Activity::Mark, objects))).await?;
    LinkResult::new(heap, index, links, store)
}
