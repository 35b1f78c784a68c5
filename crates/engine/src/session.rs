//! The open files, and the questions that can be put to them.

mod analyse;
pub(crate) mod answers;
pub(crate) mod server;
mod shared;
mod state;

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use hg_protocol::{
    Diagnosis, DumpId, FileId, FileSummary, Layout, Leftovers, Phase, Problem, Session, Unanswered,
};
use hg_source::Source;

use crate::base::host::{Cancelled, Host};
use crate::dump::Dump;
use crate::dump::saved::{Restorer, SavedAnalysis, save_phase};
use crate::dump::saved_verdict::SavedVerdict;
use crate::dump::summary::dump_summary;
use crate::heap_views::export::{Export, Sink, export_table};
use crate::open::{Found, open, shorten};
use crate::vm_views::memory::Memory;
use state::{OpenFile, State, ViewCache, contents};

/// The long methods borrow the state only between their waits, so questions can be asked meanwhile.
#[derive(Default)]
pub struct Engine(RefCell<State>);

impl Engine {
    /// Reads a file of any kind and counts its dumps. Returns why it was refused, if it was.
    pub async fn open<H: Host>(
        &self,
        host: &H,
        name: &str,
        file: H::File,
    ) -> Result<Vec<Problem>, Cancelled> {
        let bytes = file.size();
        let mut found = open(host, name, Rc::new(file)).await?;
        let mut unrelated = Vec::from_iter(found.unrelated.drain(..).map(|(_, problem)| problem));
        shorten(&mut unrelated, name);
        found.problems.extend(unrelated);
        Ok(self.add(name, bytes, found))
    }

    /// Opens the files of one drop. Those that are about something else are refused only if all are.
    async fn open_all<H: Host>(&self, host: &H, files: Vec<(String, H::File)>) -> Leftovers {
        let mut leftovers = Leftovers::default();
        let mut unrelated = Vec::new();
        let mut has_opened = false;
        for (name, file) in files {
            let bytes = file.size();
            let outcome = async {
                host.advance(0).await?;
                open(host, &name, Rc::new(file)).await
            }
            .await;
            let Ok(mut found) = outcome else {
                leftovers.cancelled.push(name);
                continue;
            };
            unrelated.append(&mut found.unrelated);
            has_opened |= contents(&found).is_some();
            leftovers.refusals.extend(self.add(&name, bytes, found));
        }
        let (names, mut problems): (Vec<_>, Vec<_>) = unrelated.into_iter().unzip();
        if has_opened {
            leftovers.unrelated = names;
        } else {
            shorten(&mut problems, "this drop");
            leftovers.refusals.extend(problems);
        }
        leftovers
    }

    /// Gives why it was refused, if it was.
    fn add(&self, name: &str, bytes: u64, found: Found) -> Vec<Problem> {
        let Some(holds) = contents(&found) else { return found.problems };
        let state = &mut *self.0.borrow_mut();
        let id = FileId(state.take_id());
        for found in found.dumps {
            let mut dump = Dump::new(DumpId(state.take_id()), id, found);
            dump.hides_values = state.hides_values;
            state.dumps.push(dump);
        }
        let mut tracks = found.printouts.iter().flat_map(|(_, printout)| &printout.tracks);
        let start_epoch_millis = tracks.find_map(|track| track.facts.start_epoch_millis?.try_into().ok());
        let (name, problems) = (name.into(), found.problems);
        let summary = FileSummary { id, name, bytes, start_epoch_millis, holds, problems, label: None };
        let Found { hierarchies, mappings, printouts, .. } = found;
        state.files.push(OpenFile {
            summary,
            hierarchies: hierarchies.into(),
            mappings,
            printouts: printouts.into(),
        });
        state.files_changed();
        Vec::new()
    }

    pub fn close(&self, file: FileId) {
        let mut state = self.0.borrow_mut();
        state.files.retain(|open| open.summary.id != file);
        state.dumps.retain(|dump| dump.file != file);
        state.files_changed();
    }

    /// Files with one label are taken as of one process, and files with two as of two.
    pub fn set_label(&self, file: FileId, label: Option<u32>) {
        let mut state = self.0.borrow_mut();
        state
            .files
            .iter_mut()
            .filter(|open| open.summary.id == file)
            .for_each(|open| open.summary.label = label);
        state.files_changed();
    }

    /// `None` goes back to the dump's own layout.
    pub fn set_layout(&self, dump: DumpId, layout: Option<Layout>) {
        let mut state = self.0.borrow_mut();
        if let Some(dump) = state.dump(dump) {
            dump.holder_totals = None;
            Rc::make_mut(&mut dump.heap).set_layout(layout.and_then(|layout| layout.checked().ok()));
            dump.analysis.keep_only_index(&dump.heap);
        }
        state.forget_answers();
    }

    /// The classes whose names start with one of these are the application's. With none, the dump tells.
    pub fn set_own_prefixes(&self, prefixes: Vec<String>) {
        let mut state = self.0.borrow_mut();
        state.own_prefixes = prefixes;
        state.forget_answers();
    }

    pub fn hide_values(&self, hides_values: bool) {
        let mut state = self.0.borrow_mut();
        state.hides_values = hides_values;
        state.dumps.iter_mut().for_each(|dump| dump.hides_values = hides_values);
        state.forget_answers();
    }

    /// It needs all phases, and for [`crate::Table::Holders`] their totals. The inner error is the sink's.
    pub fn export(
        &self,
        dump: DumpId,
        export: Export,
        sink: &mut dyn Sink,
    ) -> Result<io::Result<()>, Problem> {
        let write = |dump: &Dump, _: &mut ViewCache| export_table(dump, export, sink);
        self.about_dump(Some(dump), write).map_err(Unanswered::into_problem)
    }

    /// Its phases are then read from there, and not run.
    pub fn use_saved(&self, dump: DumpId, saved: SavedAnalysis) {
        if let Some(dump) = self.0.borrow_mut().dump(dump) {
            dump.saved = Some(Rc::new(Restorer(saved, RefCell::default())));
        }
    }

    /// From the dump's findings with values shown, as they must be now, and with values hidden.
    pub fn verdict_to_save(&self, dump: DumpId, shown: Diagnosis, hidden: Diagnosis) -> Option<SavedVerdict> {
        self.about_dump(Some(dump), |dump, _| Ok(SavedVerdict::new(dump, shown, hidden))).ok()?
    }

    /// Writes the result of a phase that is done. The inner error is that of `out`.
    pub fn save(
        &self,
        dump: DumpId,
        phase: Phase,
        out: &mut dyn io::Write,
    ) -> Result<io::Result<()>, Problem> {
        self.about_dump(Some(dump), |dump, _| save_phase(dump, phase, out)).map_err(Unanswered::into_problem)
    }

    pub fn session(&self) -> Session {
        let state = self.0.borrow();
        Session {
            revision: state.revision,
            hides_values: state.hides_values,
            own_prefixes: state.own_prefixes.clone(),
            files: state.files.iter().map(|file| file.summary.clone()).collect(),
            dumps: state.dumps.iter().map(dump_summary).collect(),
            code_caches: state.printouts().code_caches(),
            compiler_statistics: state.printouts().compiler_statistics(),
            timelines: state.printouts().memories(Memory::has_history),
            allocations: state.printouts().memories(Memory::has_allocations),
            loader_lists: state.printouts().memories(Memory::has_loaders),
            histograms: state.printouts().histograms(),
        }
    }
}
