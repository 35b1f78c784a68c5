//! One open dump: what opening gave, and what has been worked out since.

pub(crate) mod analysis;
pub(crate) mod android;
mod indexing;
pub(crate) mod lineage;
mod linking;
pub(crate) mod loaders;
pub(crate) mod passes;
pub(crate) mod phases;
pub(crate) mod redaction;
pub(crate) mod saved;
pub(crate) mod saved_verdict;
pub(crate) mod scope;
pub(crate) mod summary;

use std::cell::{OnceCell, RefCell};
use std::io;
use std::rc::Rc;

use foldhash::HashMap;
use hg_heap::{Heap, Interfaces, Linked, Reader, Types};
use hg_hprof::{Header, Id};
use hg_protocol::{DumpId, FileId, Phase, Problem, Unanswered};
use hg_source::Source;
use hg_vm::Mapping;

use crate::base::catalog::Catalog;
use crate::base::error::{Error, cause};
use crate::base::jobs::Split;
use crate::open::{FoundDump, Store};
use analysis::Analysis;
use passes::holder_totals::HolderTotals;
use saved::Restore;

pub(crate) struct Dump {
    pub(crate) id: DumpId,
    pub(crate) file: FileId,
    pub(crate) name: String,
    pub(crate) header: Header,
    pub(crate) hides_values: bool,
    damage: Vec<Problem>,
    pub(crate) heap: Rc<Heap>,
    pub(crate) hierarchy: Rc<Interfaces>,
    mappings: Vec<Rc<Mapping>>,
    mapping_problem: Option<Problem>,
    pub(crate) store: Store,
    splits: Rc<[Split]>,
    pub(crate) analysis: Analysis,
    pub(crate) saved: Option<Rc<dyn Restore>>,
    /// It outlasts the analysis, so that two dumps can be compared though only one is analysed at a time.
    pub(crate) holder_totals: Option<Rc<HolderTotals>>,
    /// See [`hg_protocol::DumpSummary::baseline`].
    pub(crate) baseline: Option<DumpId>,
    /// The same for the open dumps of one process. It counts from 0.
    pub(crate) process: usize,
    name_by_loader: RefCell<HashMap<Id, Option<String>>>,
    types: OnceCell<Rc<Types>>,
    own_interfaces: OnceCell<Option<Interfaces>>,
}

impl Dump {
    pub(crate) fn new(id: DumpId, file: FileId, found: FoundDump) -> Dump {
        let FoundDump { name, header, heap, store, splits, damage } = found;
        Dump {
            id,
            file,
            name,
            header,
            hides_values: false,
            damage,
            heap,
            hierarchy: Rc::default(),
            mappings: Vec::new(),
            mapping_problem: None,
            store,
            splits,
            analysis: Analysis::default(),
            saved: None,
            holder_totals: None,
            baseline: None,
            process: 0,
            name_by_loader: RefCell::default(),
            types: OnceCell::new(),
            own_interfaces: OnceCell::new(),
        }
    }

    /// The same dump, with nothing worked out about it.
    pub(crate) fn fork(&self) -> Dump {
        let Dump { name, header, heap, store, splits, damage, .. } = self;
        let found = FoundDump {
            name: name.clone(),
            header: *header,
            heap: heap.clone(),
            store: store.clone(),
            splits: splits.clone(),
            damage: damage.clone(),
        };
        Dump {
            mappings: self.mappings.clone(),
            mapping_problem: self.mapping_problem.clone(),
            saved: self.saved.clone(),
            ..Dump::new(self.id, self.file, found)
        }
    }

    /// The file, unless it was written over: not every system fails a read after that, but a new dump has
    /// another time in its header.
    fn checked_store(&self) -> Result<Rc<dyn Source>, Error> {
        let store = self.store.clone()?;
        let mut bytes = [0; Header::BYTES];
        store.fill(0, &mut bytes)?;
        if Header::decode(&bytes) == Ok(self.header) { Ok(store) } else { Err(Error::file_changed()) }
    }

    /// Lends what a look at single objects takes. That needs the index.
    pub(crate) fn inspect<T>(
        &self,
        look: impl FnOnce(Catalog, &mut Reader) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let indexed = self.analysis.index.get().ok_or(Error::Lacks(Phase::Index))?;
        self.checked_store()?;
        let links = self.analysis.links().map(Rc::as_ref);
        let catalog =
            Catalog { heap: &self.heap, index: &indexed.index, links, retained: self.analysis.retained() };
        let file = &mut *indexed.file.borrow_mut();
        let reader = Reader::new(&self.heap, &indexed.index, links, file);
        look(catalog, &mut Reader { hides_values: self.hides_values || self.heap.is_redacted, ..reader })
    }

    /// What was worked out elsewhere fits only then.
    pub(crate) fn has_own_layout(&self) -> bool {
        self.heap.layout() == self.heap.own_layout()
    }

    pub(crate) fn is_partial(&self) -> bool {
        !self.damage.is_empty()
            || self.heap.lacks_fields()
            || self.analysis.links().is_some_and(|links| links.missing.from_fields > 0)
    }

    pub(crate) fn linked(&self) -> Option<Linked<'_>> {
        Some(Linked { heap: &self.heap, index: self.analysis.index()?, links: self.analysis.links()? })
    }

    /// Why a question about this dump has no answer.
    pub(crate) fn explain(&self, error: Error) -> Unanswered {
        Unanswered::Problem(match error {
            Error::Pending | Error::Cancelled => return Unanswered::Pending,
            Error::Problem(problem) => problem,
            Error::Lacks(phase) => self.analysis.why_lacking(phase),
            Error::OutOfMemory => Problem::new("There is not enough memory left to list this many objects."),
            Error::Unreadable(error) => unreadable(&self.name, &error),
        })
    }

    /// Who implements what. The dump's own tables say more than any file beside it.
    pub(crate) fn interfaces(&self) -> &Interfaces {
        let read = || self.analysis.index.get()?.if_tables.interfaces(&self.heap.classes);
        self.own_interfaces.get_or_init(read).as_ref().unwrap_or(&self.hierarchy)
    }

    pub(crate) fn types(&self) -> Rc<Types> {
        self.types.get_or_init(|| Rc::new(Types::new(&self.heap, self.interfaces()))).clone()
    }

    /// After a change to the names, the hierarchy or the index.
    pub(crate) fn forget_types(&mut self) {
        self.types.take();
        self.own_interfaces.take();
    }
}

fn unreadable(name: &str, error: &io::Error) -> Problem {
    let cause = cause(&error.to_string()).to_string();
    Problem::new(format!("{name} can no longer be read: {cause}. Was it moved or changed? Open it again."))
}
