//! What has been worked out about a dump since it was counted: one result for each phase.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use hg_analysis::Retained;
use hg_graph::{OutOfMemory, RetainedByGroup};
use hg_heap::{
    ClassId, Draft, Heap, IfTables, Index, Linked, Links, NativeSizes, ObjectFilter, Reader, Subset,
};
use hg_protocol::{Phase, PhaseState, Problem, RetainedSize, Scope, Totals};
use hg_source::{BlockCache, Source};

use super::android::space_totals;
use super::passes::Passes;
use crate::base::catalog::group_size;
use crate::base::error::Error;
use crate::base::latest::Latest;

/// A phase's result. It is shared, so that later work can hold it while questions are answered.
#[derive(Default)]
pub(crate) enum Slot<T> {
    #[default]
    Missing,
    Ready(Rc<T>),
    Failed(Problem),
}

impl<T> Slot<T> {
    pub(crate) fn get(&self) -> Option<&Rc<T>> {
        if let Slot::Ready(result) = self { Some(result) } else { None }
    }

    fn state(&self) -> PhaseState {
        match self {
            Slot::Missing => PhaseState::Missing,
            Slot::Ready(_) => PhaseState::Ready,
            Slot::Failed(problem) => PhaseState::Failed(problem.clone()),
        }
    }
}

pub(crate) struct IndexResult {
    pub(crate) index: Index,
    pub(crate) file: RefCell<BlockCache>,
    pub(crate) if_tables: IfTables,
    /// The link phase takes it. Without one, that reads the file again.
    pub(super) draft: Cell<Option<Draft>>,
}

pub(crate) struct LinkResult {
    pub(crate) links: Rc<Links>,
    pub(crate) natives: NativeSizes,
}

pub(crate) struct DominatorsResult {
    pub(crate) retained: Retained,
    pub(crate) retained_natives: OnceCell<NativeSizes>,
}

impl IndexResult {
    pub(super) fn new(
        heap: &Heap,
        index: Index,
        draft: Option<Draft>,
        store: Rc<dyn Source>,
    ) -> Result<Rc<IndexResult>, Error> {
        let mut file = BlockCache::new(store);
        let if_tables = IfTables::read(&mut Reader::new(heap, &index, None, &mut file))?;
        Ok(Rc::new(IndexResult { index, file: RefCell::new(file), if_tables, draft: Cell::new(draft) }))
    }
}

impl LinkResult {
    pub(super) fn new(
        heap: &Heap,
        index: &Index,
        links: Links,
        store: Rc<dyn Source>,
    ) -> Result<Rc<LinkResult>, Error> {
        let mut file = BlockCache::new(store);
        let mut reader = Reader::new(heap, index, Some(&links), &mut file);
        let natives = NativeSizes::read(Linked { heap, index, links: &links }, &mut reader)?;
        Ok(Rc::new(LinkResult { links: Rc::new(links), natives }))
    }
}

impl DominatorsResult {
    pub(super) fn new(retained: Retained) -> Rc<DominatorsResult> {
        Rc::new(DominatorsResult { retained, retained_natives: OnceCell::new() })
    }
}

#[derive(Default)]
pub(crate) struct Analysis {
    /// Work goes on only for as long as this is the token that it started with.
    pub(crate) token: Rc<()>,
    pub(crate) index: Slot<IndexResult>,
    pub(crate) link: Slot<LinkResult>,
    /// A group for each class, in order.
    pub(crate) class_sizes: Slot<RetainedByGroup>,
    pub(crate) dominators: Slot<DominatorsResult>,
    /// See [`hg_protocol::DumpSummary::spaces`].
    pub(super) spaces: Option<[Totals; 3]>,
    /// The objects of the latest scope, by that scope and the result of its query.
    pub(super) scoped: Latest<(Scope, ObjectFilter), Result<Rc<Subset>, OutOfMemory>>,
    pub(crate) passes: Passes,
}

impl Analysis {
    pub(crate) fn index(&self) -> Option<&Index> {
        Some(&self.index.get()?.index)
    }

    pub(crate) fn links(&self) -> Option<&Rc<Links>> {
        Some(&self.link.get()?.links)
    }

    pub(crate) fn natives(&self) -> Option<&NativeSizes> {
        Some(&self.link.get()?.natives)
    }

    pub(crate) fn retained(&self) -> Option<&Retained> {
        Some(&self.dominators.get()?.retained)
    }

    pub(crate) fn spaces(&self) -> Option<[Totals; 3]> {
        self.spaces
    }

    /// What all instances of the class retain together.
    pub(crate) fn class_size(&self, class: ClassId) -> Option<RetainedSize> {
        Some(group_size(self.class_sizes.get()?, class.index()))
    }

    /// A phase has failed if one that it needs has.
    pub(crate) fn state(&self, phase: Phase) -> PhaseState {
        let own = |phase| match phase {
            Phase::Count => PhaseState::Ready,
            Phase::Index => self.index.state(),
            Phase::Link => self.link.state(),
            Phase::ClassSizes => self.class_sizes.state(),
            Phase::Dominators => self.dominators.state(),
        };
        let mut needed = Phase::ALL.into_iter().filter(|&earlier| phase.needs(earlier)).map(own);
        needed.find(|state| *state != PhaseState::Ready).unwrap_or(PhaseState::Ready)
    }

    pub(crate) fn require(&self, phase: Phase) -> Result<(), Error> {
        if self.state(phase) == PhaseState::Ready { Ok(()) } else { Err(Error::Lacks(phase)) }
    }

    pub(super) fn why_lacking(&self, phase: Phase) -> Problem {
        match (self.state(phase), phase) {
            (PhaseState::Failed(problem), _) => problem,
            (_, Phase::Count | Phase::Index) => Problem::new("This needs the index, which is not finished."),
            (_, Phase::Link) => Problem::new("This needs the references, which are not all read."),
            _ => Problem::new("This needs the retained sizes, which are not finished."),
        }
    }

    /// After a change of layout. Objects keep their numbers, and all that has bytes in it goes.
    pub(crate) fn keep_only_index(&mut self, heap: &Heap) {
        let index = self.index.get().cloned();
        *self = Analysis {
            spaces: index.as_ref().and_then(|result| space_totals(heap, &result.index)),
            index: index.map_or(Slot::Missing, Slot::Ready),
            ..Analysis::default()
        };
    }
}
