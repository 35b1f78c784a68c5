//! The link phase: reads every object's references, and marks from the roots.

use std::rc::Rc;

use hg_graph::FarStore;
use hg_graph::parallel::by_ranges;
use hg_heap::{Heap, Index, LinkPlan};
use hg_protocol::{Activity, Phase};
use hg_source::{Source, Window};

use super::analysis::LinkResult;
use crate::base::error::Error;
use crate::base::host::Host;
use crate::base::progress::HostProgress;
use crate::base::sweep::{feed, for_threads, swept};

pub(super) async fn link(
    heap: &Heap,
    index: &Index,
    store: Rc<dyn Source>,
    progress: &HostProgress<'_, impl Host>,
) -> Result<Rc<LinkResult>, Error> {
    let objects = u64::from(index.objects());
    // What the index and the marks take beside the edges.
    let others = objects * if FarStore::takes(objects as usize) { 8 } else { 13 };
    // A browser gives no one allocation more than 2 GiB.
    let room = progress.host.memory_limit().map(|limit| (limit - others).min(i32::MAX as u64));
    let plan = LinkPlan::new(heap, index);
    let mut edges = plan.room_for_all(room.unwrap_or(u64::MAX) / 4)?;
    progress.begin(Activity::Phase(Phase::Link), objects);
    if let Some(source) = for_threads(&*store) {
        let part = |range| swept(&source, plan.part(range)?).map(|linker| linker.into_edges());
        by_ranges(index.objects(), part, |part| Ok(edges.append(&part?)?), progress).await?;
    } else {
        let mut linker = plan.linker(0..index.objects(), edges);
        feed(&mut Window::new(&mut *store.clone().stream()), &mut linker, progress).await?;
        edges = linker.into_edges();
    }
    let links = plan.finish(edges, progress.begin(Activity::Mark, objects)).await?;
    LinkResult::new(heap, index, links, store)
}
