//! Runs the phases that follow counting, within the memory that there is.

use std::rc::Rc;

use hg_analysis::{ObjectSet, Retained, retained_by_sets};
use hg_graph::{FarStore, MOST_NODES, OutOfMemory, RetainedByGroup, apart, with_room};
use hg_heap::{Heap, Linked, Links, ObjectFilter};
use hg_protocol::{Activity, Bytes, Grouped, Phase, PhaseState, Plural, Problem, Runtime};
use hg_source::Source;

use super::Dump;
use super::analysis::{DominatorsResult, IndexResult, LinkResult, Slot};
use super::android::space_totals;
use super::indexing::index;
use super::linking::{link, most_entries};
use super::saved::Restore;
use super::unreadable;
use crate::base::error::Error;
use crate::base::host::{Cancelled, Host};
use crate::base::jobs::Split;
use crate::base::memory::{CLASS_ANALYSIS_BYTES, OBJECT_BYTES, needed_bytes};
use crate::base::partner::send_to_partner;
use crate::base::progress::HostProgress;

/// Bytes per object that no heap does with less than, up to the end of each phase.
const LEAST_BYTES: [u64; Phase::ALL.len()] = [0, 6, 17, 21, 25];
/// The same, without the columns that a [`FarStore`] takes.
const LEAST_NEAR_BYTES: [u64; Phase::ALL.len()] = [0, 4, 11, 11, 11];
/// Held back when memory may run out, so that questions can still be answered afterwards.
const SPARE_BYTES: usize = 96 << 20;

/// A phase, with the results of those that it needs. So none can run before its time.
pub(crate) enum Input {
    Index(Rc<[Split]>),
    Link(Rc<IndexResult>),
    ClassSizes(Rc<IndexResult>, Rc<Links>),
    Dominators(Rc<IndexResult>, Rc<Links>),
}

impl Input {
    pub(super) fn phase(&self) -> Phase {
        match self {
            Input::Index(_) => Phase::Index,
            Input::Link(_) => Phase::Link,
            Input::Dominators(..) => Phase::Dominators,
            Input::ClassSizes(..) => Phase::ClassSizes,
        }
    }
}

#[derive(Clone)]
pub(crate) enum PhaseResult {
    Index(Rc<IndexResult>),
    Link(Rc<LinkResult>),
    Dominators(Rc<DominatorsResult>),
    ClassSizes(Rc<RetainedByGroup>),
}

/// A phase that can run now. It borrows nothing of its dump, so questions can be asked meanwhile.
pub(crate) struct NextPhase {
    input: Input,
    saved: Option<Rc<dyn Restore>>,
    heap: Rc<Heap>,
    store: Result<Rc<dyn Source>, Error>,
}

impl NextPhase {
    /// `None` if the phase has ended or failed, or one that it needs is not done.
    pub(crate) fn of(dump: &Dump, phase: Phase) -> Option<NextPhase> {
        let analysis = &dump.analysis;
        let index = || analysis.index.get().cloned();
        let input = match phase {
            _ if analysis.state(phase) != PhaseState::Missing => return None,
            Phase::Count => return None,
            Phase::Index => Input::Index(dump.splits.clone()),
            Phase::Link => Input::Link(index()?),
            Phase::ClassSizes => Input::ClassSizes(index()?, analysis.links()?.clone()),
            Phase::Dominators => Input::Dominators(index()?, analysis.links()?.clone()),
        };
        let saved = dump.saved.clone().filter(|_| dump.has_own_layout());
        Some(NextPhase { input, saved, heap: dump.heap.clone(), store: dump.checked_store() })
    }

    /// `goal` is the last phase that is likely to follow.
    pub(crate) async fn run(
        self,
        goal: Phase,
        progress: &HostProgress<'_, impl Host>,
    ) -> Result<PhaseResult, Error> {
        let NextPhase { input, saved, heap, store } = self;
        let phase = input.phase();
        let heap = &*heap;
        let objects = heap.grand_total().instances;
        // If the phase is refused, the draft goes too.
        let draft = if let Input::Link(indexed) = &input { indexed.draft.take() } else { None };
        let _spare = std::hint::black_box(spare_room(heap, phase, progress.host.memory_limit())?);
        let _for_answers = std::hint::black_box(room_for_classes(heap, progress.host.memory_left())?);
        let store = store?;
        let begin = |steps| progress.begin(Activity::Phase(phase), steps);
        if let Some(saved) = saved
            && let Some(bytes) = saved.bytes(phase)
            && let Some(result) = saved.load(&input, heap, store.clone(), begin(bytes)).await?
        {
            return Ok(result);
        }
        Ok(match &input {
            Input::Index(splits) => {
                let most_entries = entries_to_draft(heap, progress.host).filter(|_| goal.needs(Phase::Link));
                PhaseResult::Index(apart(index(heap, splits, store, most_entries, progress)).await?)
            }
            Input::Link(indexed) => {
                PhaseResult::Link(apart(link(heap, &indexed.index, draft, store, progress)).await?)
            }
            Input::ClassSizes(indexed, links) => {
                let linked = Linked { heap, index: &indexed.index, links };
                let set = |(class, _)| ObjectSet { classes: vec![class], loaders: Vec::new() };
                let sets: Vec<ObjectSet> = heap.classes.iter().map(set).collect();
                PhaseResult::ClassSizes(Rc::new(
                    apart(retained_by_sets(linked, &sets, &ObjectFilter::All, begin(2 * objects))).await?,
                ))
            }
            Input::Dominators(indexed, links) => {
                let linked = Linked { heap, index: &indexed.index, links };
                let has_partner = progress.host.has_partner(objects as usize, links.marks.junction_count());
                let partner = |errand| send_to_partner(progress.host, errand);
                PhaseResult::Dominators(DominatorsResult::new(
                    apart(Retained::new(linked, has_partner.then_some(&partner), begin(objects * 11 / 2)))
                        .await?,
                ))
            }
        })
    }
}

/// Puts a phase's result, or why it failed, in its place.
pub(crate) fn keep_phase(
    dump: &mut Dump,
    phase: Phase,
    outcome: Result<PhaseResult, Error>,
    memory_limit: Option<u64>,
) -> Result<(), Cancelled> {
    let analysis = &mut dump.analysis;
    match outcome {
        Ok(PhaseResult::Index(result)) => {
            if dump.heap.runtime != Runtime::Jvm {
                Rc::make_mut(&mut dump.heap).learn_loaders(|loader| result.index.class_at(loader));
            }
            analysis.spaces = space_totals(&dump.heap, &result.index);
            analysis.index = Slot::Ready(result);
        }
        Ok(PhaseResult::Link(result)) => analysis.link = Slot::Ready(result),
        Ok(PhaseResult::Dominators(result)) => analysis.dominators = Slot::Ready(result),
        Ok(PhaseResult::ClassSizes(sizes)) => analysis.class_sizes = Slot::Ready(sizes),
        Err(error) => {
            let problem = match error {
                Error::Cancelled | Error::Pending | Error::Lacks(_) => return Err(Cancelled),
                Error::OutOfMemory => too_big(phase, &dump.heap, memory_limit),
                Error::Unreadable(error) => unreadable(&dump.name, &error),
                Error::Problem(problem) => problem,
            };
            match phase {
                Phase::Count | Phase::Index => analysis.index = Slot::Failed(problem),
                Phase::Link => analysis.link = Slot::Failed(problem),
                Phase::ClassSizes => analysis.class_sizes = Slot::Failed(problem),
                Phase::Dominators => analysis.dominators = Slot::Failed(problem),
            }
        }
    }
    Ok(())
}

fn may_fit(heap: &Heap, phase: Phase, limit: Option<u64>) -> bool {
    let objects = heap.grand_total().instances;
    let least_bytes =
        if FarStore::takes(objects.min(u32::MAX.into()) as usize) { LEAST_NEAR_BYTES } else { LEAST_BYTES };
    objects * least_bytes[phase as usize] <= limit.unwrap_or(u64::MAX)
        && (phase <= Phase::Index || objects <= MOST_NODES.into())
}

/// The room for a draft of the edges. Under a tight limit of the user's there is none, and the index comes
/// first.
fn entries_to_draft(heap: &Heap, host: &impl Host) -> Option<u64> {
    let limit = Some(host.memory_limit()).filter(|&limit| may_fit(heap, Phase::Link, limit))?;
    let spare_bytes = host.memory_left().unwrap_or(u64::MAX).checked_sub(bytes_for_all(heap))?;
    // The bytes for all phases allow for these.
    let usual_entries = 2 * heap.grand_total().instances + heap.array_slots();
    Some(most_entries(heap, limit).min(usual_entries + spare_bytes / 4))
}

fn bytes_for_all(heap: &Heap) -> u64 {
    needed_bytes(heap.classes.iter().len() as u64, heap.grand_total().instances, heap.array_slots())
}

/// Refuses a phase that cannot fit, and holds room back from one that may not.
fn spare_room(heap: &Heap, phase: Phase, limit: Option<u64>) -> Result<Vec<u8>, OutOfMemory> {
    if !may_fit(heap, phase, limit) {
        return Err(OutOfMemory);
    }
    let limit = limit.unwrap_or(u64::MAX);
    let objects = heap.grand_total().instances;
    let may_run_out = objects * OBJECT_BYTES + 4 * heap.array_slots() > limit - limit / 8;
    with_room(if may_run_out { SPARE_BYTES } else { 0 })
}

/// Tables by class are allocated in ways that cannot fail, so under a limit their room is made sure of first.
/// Half of it is held back for the answers afterwards.
fn room_for_classes(heap: &Heap, memory_left: Option<u64>) -> Result<Vec<u8>, OutOfMemory> {
    const BUFFER_BYTES: u64 = 4 << 20;
    let bytes = heap.classes.iter().len() as u64 * CLASS_ANALYSIS_BYTES + BUFFER_BYTES;
    match memory_left {
        Some(left) if left < 2 * bytes => Err(OutOfMemory),
        left => with_room(left.map_or(0, |_| bytes as usize)),
    }
}

fn too_big(phase: Phase, heap: &Heap, limit: Option<u64>) -> Problem {
    let objects = heap.grand_total().instances;
    let (lost, kept) = match phase {
        Phase::Count | Phase::Index => ("instances and retained sizes", "The histogram is complete"),
        Phase::Link => ("paths and retained sizes", "The histogram and the instances are complete"),
        Phase::ClassSizes | Phase::Dominators => {
            ("retained sizes", "The histogram, instances and paths are complete")
        }
    };
    let count = Plural(objects, "object");
    let needed = Bytes(bytes_for_all(heap).max(limit.unwrap_or(0)));
    Problem::new(match limit {
        _ if objects > MOST_NODES.into() => {
            format!(
                "With {count}, the dump is past the limit of {} for {lost}. {kept}.",
                Grouped(MOST_NODES.into())
            )
        }
        Some(limit) => format!(
            "With {count} and their references, the dump is too big for {lost} in a browser tab, which has \
             {}. {kept}. For the rest, run `heapglass serve` on the command line, which gives this \
             page without the limit. It works best with {needed} of memory or more.",
            Bytes(limit)
        ),
        None => format!(
            "There is not enough memory for the {lost} of {count}. {kept}. The rest needs about {needed}."
        ),
    })
}
