//! Runs the engine on bytes in memory.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot::{Receiver, channel};
use hg_engine::{Answerable, Cancelled, Engine, Host, Job, Piece};
use hg_protocol::wire::{decode, encode};
use hg_protocol::{
    Activity, Address, ClassRow, ClassView, DumpSummary, Listing, Locator, ObjectReport, Phase, Problem,
    QueryFault, QueryTable, Rows, Selection, Selector, Tree, TreeView, ask,
};
use hg_source::{RangedStream, Scratch, Source, Stream};

pub struct MemoryHost {
    pub piece_bytes: u64,
    /// Every job whose number is a multiple of this is lost, as if its worker had died.
    pub losing_every: usize,
    /// What helpers read in place of the file, to tell their work from the engine's own.
    pub helpers_file: Option<Vec<u8>>,
    pub scratch_bytes: usize,
    pub memory_limit: Option<u64>,
    /// Work is cancelled once it has passed this many bytes.
    pub patience: Cell<u64>,
    /// Bytes that the engine walked itself, and not in a job.
    pub own_bytes: Cell<u64>,
    /// Bytes that the jobs after the first passed.
    pub searched_bytes: Cell<u64>,
    /// How many jobs were delegated.
    pub delegated: Cell<usize>,
    /// Bytes that were read from unpacked copies.
    pub copy_read_bytes: Rc<Cell<u64>>,
}

impl Default for MemoryHost {
    fn default() -> Self {
        let patience = Cell::new(u64::MAX);
        let own_bytes = Cell::new(0);
        MemoryHost {
            piece_bytes: u64::MAX,
            losing_every: usize::MAX,
            helpers_file: None,
            scratch_bytes: usize::MAX,
            memory_limit: None,
            patience,
            own_bytes,
            searched_bytes: Cell::new(0),
            delegated: Cell::new(0),
            copy_read_bytes: Rc::default(),
        }
    }
}

struct Copy {
    bytes: RefCell<Vec<u8>>,
    room: usize,
    read_bytes: Rc<Cell<u64>>,
}

impl Source for Copy {
    fn size(&self) -> u64 {
        self.bytes.borrow().size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.borrow().read_at(offset, buffer)?;
        self.read_bytes.update(|read| read + count as u64);
        Ok(count)
    }

    fn stream(self: Rc<Self>) -> Box<dyn Stream> {
        Box::new(RangedStream(self))
    }
}

impl Scratch for Copy {
    fn append(&self, bytes: &[u8]) -> io::Result<()> {
        self.bytes.borrow_mut().extend(bytes);
        if self.bytes.borrow().len() > self.room { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }
}

struct Borrowed<'a>(&'a Vec<u8>);

#[async_trait::async_trait(?Send)]
impl Stream for Borrowed<'_> {
    async fn read(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(offset, buffer)
    }
}

impl MemoryHost {
    /// The job and its piece go over the wire, as a worker's do.
    fn run_as_helper(&self, file: &Vec<u8>, job: Job) -> Receiver<Piece> {
        let (sender, receiver) = channel();
        self.delegated.update(|count| count + 1);
        if !self.delegated.get().is_multiple_of(self.losing_every) {
            let job: Job = decode(&encode(&job)).unwrap();
            let piece = job.run(&mut Borrowed(file), async |_| Ok(())).now_or_never().unwrap().unwrap();
            let _ = sender.send(decode(&encode(&piece)).unwrap());
        }
        receiver
    }
}

impl Host for MemoryHost {
    type File = Vec<u8>;

    fn piece_bytes(&self, _: u64) -> u64 {
        self.piece_bytes
    }

    async fn count(&self, file: &Rc<Vec<u8>>, jobs: Vec<Job>) -> Result<Vec<Piece>, Cancelled> {
        let mut pieces = Vec::new();
        for (number, job) in
            jobs.iter().enumerate().rev().filter(|(number, _)| (number + 1) % self.losing_every != 0)
        {
            let advance = async |bytes| {
                self.searched_bytes.update(|searched| searched + if number > 0 { bytes } else { 0 });
                Ok(())
            };
            pieces.push(job.run(&mut *file.clone().stream(), advance).await?);
        }
        Ok(pieces)
    }

    fn helpers(&self, source: &dyn Source) -> usize {
        if self.piece_bytes < u64::MAX && (source as &dyn Any).is::<Vec<u8>>() { 2 } else { 0 }
    }

    fn delegate(&self, source: &dyn Source, job: Job) -> Receiver<Piece> {
        let file = (source as &dyn Any).downcast_ref().expect("only files have helpers");
        self.run_as_helper(self.helpers_file.as_ref().unwrap_or(file), job)
    }

    fn has_partner(&self, _: usize, _: usize) -> bool {
        self.piece_bytes < u64::MAX
    }

    fn delegate_to_partner(&self, job: Job) -> Receiver<Piece> {
        self.run_as_helper(&Vec::new(), job)
    }

    async fn scratch(&self) -> io::Result<Rc<dyn Scratch>> {
        Ok(Rc::new(Copy {
            bytes: RefCell::default(),
            room: self.scratch_bytes,
            read_bytes: self.copy_read_bytes.clone(),
        }))
    }

    fn memory_limit(&self) -> Option<u64> {
        self.memory_limit
    }

    fn begin(&self, _: Activity, _: &str, _: u64) {}

    async fn advance(&self, bytes: u64) -> Result<(), Cancelled> {
        self.own_bytes.update(|own| own + bytes);
        self.patience.set(self.patience.get().checked_sub(bytes).ok_or(Cancelled)?);
        Ok(())
    }
}

/// An engine with files open, asked about its first dump.
#[derive(Default)]
pub struct Opened {
    pub engine: Engine,
    pub host: MemoryHost,
    refusals: Vec<String>,
}

impl Opened {
    pub fn new(bytes: &[u8]) -> Opened {
        Opened::on(MemoryHost::default(), bytes)
    }

    pub fn on(host: MemoryHost, bytes: &[u8]) -> Opened {
        Opened { host, ..Opened::default() }.and(bytes)
    }

    pub fn and(mut self, bytes: &[u8]) -> Opened {
        let refusals =
            pollster::block_on(self.engine.open(&self.host, "file", bytes.to_vec())).unwrap_or_default();
        self.refusals.extend(refusals.into_iter().map(|problem| problem.message));
        self
    }

    pub fn indexed(self) -> Opened {
        self.analysed_to(Phase::Index)
    }

    pub fn analysed(self) -> Opened {
        self.analysed_to(Phase::ClassSizes).analysed_to(Phase::Dominators)
    }

    pub fn analysed_to(self, goal: Phase) -> Opened {
        pollster::block_on(self.engine.analyse(&self.host, self.dump().id, goal)).unwrap_or_default();
        self
    }

    pub fn has_dump(&self) -> bool {
        !self.engine.session().dumps.is_empty()
    }

    pub fn dump(&self) -> DumpSummary {
        self.engine
            .session()
            .dumps
            .into_iter()
            .next()
            .unwrap_or_else(|| panic!("no dump: {:?}", self.refusals))
    }

    /// Every refusal and warning.
    pub fn problems(&self) -> Vec<String> {
        let session = self.engine.session();
        let files = session.files.into_iter().flat_map(|file| file.problems);
        let problems = files.chain(session.dumps.into_iter().flat_map(|dump| dump.problems));
        self.refusals.iter().cloned().chain(problems.map(|problem| problem.message)).collect()
    }

    /// Runs the passes that the answer takes, and hands it over as the page would get it.
    pub fn try_ask<Q: Answerable>(&self, question: Q) -> Result<Q::Answer, Problem> {
        let dump = self.engine.session().dumps.first().map(|dump| dump.id);
        let answer = self.engine.after_passes(&self.host, dump, || question.answer(&self.engine, dump));
        Ok(decode(&encode(&pollster::block_on(answer)?)).expect("the answer can be sent"))
    }

    pub fn ask<Q: Answerable>(&self, question: Q) -> Q::Answer {
        self.try_ask(question).expect("the question has an answer")
    }

    pub fn html_report(&self, has_values: bool) -> String {
        let dump = self.engine.session().dumps.first().map(|dump| dump.id);
        let write = || hg_report::write(&self.engine, dump, &ask::Report { has_values, compared: None });
        pollster::block_on(self.engine.after_passes(&self.host, dump, write)).expect("a report never fails")
    }

    pub fn tree(&self, view: impl Into<TreeView>) -> Tree {
        self.ask(ask::Tree { view: view.into(), rows: Rows::ALL })
    }

    pub fn details(&self, address: u64, excluded: &[&str]) -> ObjectReport {
        let object = Locator::At(Address(address));
        let excluded = excluded.iter().map(|&name| name.into()).collect();
        self.ask(ask::ObjectDetails { object, excluded, elements: 1000 })
    }

    pub fn query(&self, text: &str) -> Result<QueryTable, QueryFault> {
        self.ask(ask::Query { text: text.into(), rows: Rows::ALL, has_previews: false })
    }

    /// Each row's cells, with a bar between them.
    pub fn query_rows(&self, text: &str) -> Vec<String> {
        let table = self.query(text).unwrap_or_else(|fault| panic!("{}", fault.pointed(text)));
        table
            .rows
            .iter()
            .map(|row| row.cells.iter().map(hg_protocol::Cell::plain).collect::<Vec<_>>().join("|"))
            .collect()
    }

    pub fn rows(&self, view: ClassView) -> Vec<ClassRow> {
        let table = self.ask(ask::Classes { view, rows: Rows::ALL });
        table.rows
    }

    /// Count and bytes by class name, less the class objects.
    pub fn histogram(&self) -> BTreeMap<String, (u64, u64)> {
        let rows = self.rows(ClassView::default()).into_iter().filter(|row| row.name != "java.lang.Class");
        rows.map(|row| (row.name, (row.instances, row.shallow_bytes))).collect()
    }

    pub fn listings(&self, names: &[&str], assignable: bool, limit: u64) -> Vec<Listing> {
        let selectors = names.iter().map(|&name| Selector::Name(name.into())).collect();
        let selection = Selection { selectors, assignable, ..Selection::default() };
        self.ask(ask::Listings { selection, limit })
    }
}
