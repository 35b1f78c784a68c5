//! What the page knows of the engine, and how events change it.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::file::Blob;
use hg_protocol::{DumpId, Event, Leftovers, Problem, Progress, Session};
use yew::prelude::*;

use super::arrival::Arrival;
use super::browser::save_pieces;
use super::socket::is_served;

/// Requests of one kind that have not ended yet.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Work {
    pub(crate) pending: u32,
    pub(crate) progress: Option<Progress>,
}

impl Work {
    pub(crate) fn is_running(&self) -> bool {
        self.pending > 0 || self.progress.is_some()
    }

    fn end_one(&mut self) {
        *self = Work { pending: self.pending.saturating_sub(1), progress: None };
    }
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct State {
    pub(crate) session: Rc<Session>,
    pub(crate) opening: Work,
    pub(crate) analysing: Work,
    /// The dump that was last sent for analysis.
    pub(crate) analysis_target: Option<DumpId>,
    /// The workers' memories, when the last analysis ended.
    pub(crate) wasm_bytes: u64,
    /// How many times files were dropped.
    pub(crate) drops: u32,
    /// The first dump of the last drop that had any.
    pub(crate) newest: Option<DumpId>,
    pub(crate) arrival: Arrival,
    pub(crate) alerts: Vec<Problem>,
    /// What the last drop left out, through no fault.
    pub(crate) remarks: Vec<String>,
    /// The pieces so far, while a redacted copy is being written.
    pub(crate) redacted: Option<Rc<RefCell<Vec<Blob>>>>,
    /// For files on their way in, by name: what to say if they are damaged.
    doubts: Vec<(String, Problem)>,
}

pub(crate) enum Action {
    Engine(Event),
    OpenStarted(Leftovers),
    Doubt(String, Problem),
    DownloadStarted,
    DownloadEnded,
    AnalysisStarted(DumpId),
    RedactionStarted,
    Alert(Problem),
    Dismiss,
}

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut state = Rc::unwrap_or_clone(self);
        match action {
            Action::Engine(event) => state.apply(event),
            Action::OpenStarted(leftovers) => {
                state.opening.pending += 1;
                state.drops += 1;
                state.dismiss();
                state.tell_of(leftovers);
            }
            Action::Doubt(name, doubt) => state.doubts.push((name, doubt)),
            Action::DownloadStarted => state.opening.pending += 1,
            Action::DownloadEnded => state.opening.end_one(),
            Action::AnalysisStarted(dump) => {
                state.analysing.pending += 1;
                state.analysis_target = Some(dump);
            }
            Action::RedactionStarted => state.redacted = Some(Rc::default()),
            Action::Alert(problem) => state.alerts.push(problem),
            Action::Dismiss => state.dismiss(),
        }
        Rc::new(state)
    }
}

fn listed(names: &[String]) -> String {
    const NAMED: usize = 4;
    let some = names[..names.len().min(NAMED)].join(", ");
    if names.len() > NAMED { format!("{some} and {} more", names.len() - NAMED) } else { some }
}

fn redacted_name(dump: &str) -> String {
    let stem = dump.rsplit(['/', '\\']).next().and_then(|file| file.split('.').next());
    format!("{}-redacted.hprof", stem.unwrap_or(dump))
}

impl State {
    fn dismiss(&mut self) {
        self.alerts.clear();
        self.remarks.clear();
    }

    fn tell_of(&mut self, Leftovers { refusals, unrelated, cancelled }: Leftovers) {
        self.alerts.extend(refusals);
        for (why, names) in
            [("Cancelled, and not opened", cancelled), ("Left out, as not about memory", unrelated)]
        {
            self.remarks.extend((!names.is_empty()).then(|| format!("{why}: {}.", listed(&names))));
        }
    }

    fn apply(&mut self, event: Event) {
        match event {
            Event::Progress(progress) if progress.activity.is_opening() => {
                self.opening.progress = Some(progress)
            }
            Event::Progress(progress) => self.analysing.progress = Some(progress),
            Event::Opened { session, leftovers } => {
                self.opening.end_one();
                for (name, doubt) in std::mem::take(&mut self.doubts) {
                    let is_left_out =
                        leftovers.unrelated.contains(&name) || leftovers.cancelled.contains(&name);
                    let is_refused = !is_left_out && session.files.iter().all(|file| file.name != name);
                    let is_cut = session.dumps.iter().any(|dump| dump.name == name && dump.is_partial);
                    self.alerts.extend((is_refused || is_cut).then_some(doubt));
                }
                self.tell_of(leftovers);
                let new_file = |id| !self.session.files.iter().any(|file| file.id == id);
                let new_files = session.files.iter().filter(|file| new_file(file.id));
                self.alerts.extend(new_files.flat_map(|file| file.problems.clone()));
                self.arrival = Arrival::between(&self.session, &session);
                self.newest =
                    session.dumps.get(self.arrival.earlier_dumps).map(|dump| dump.id).or(self.newest);
                self.session = Rc::new(session);
            }
            Event::Analysed { session, wasm_bytes } => {
                self.analysing.end_one();
                self.wasm_bytes = wasm_bytes;
                self.refresh(session);
            }
            Event::Changed(session) => {
                // The engine starts a pass for a view on its own, so only its progress shows that it runs.
                self.analysing.progress.take_if(|_| self.analysing.pending == 0);
                self.refresh(session);
            }
            Event::Crashed(problem) if is_served() => {
                *self = State { drops: self.drops, alerts: vec![problem], ..State::default() };
            }
            Event::Crashed(problem) => {
                let message = format!(
                    "The analysis stopped, and its files were closed. Open them again to retry, or else \
                     reload. If the dump is too big for this tab, `heapglass serve` gives this page without \
                     the limit. The \
                     cause: {}",
                    problem.message
                );
                *self = State { drops: self.drops, alerts: vec![Problem::new(message)], ..State::default() };
            }
            Event::Written(bytes) => {
                self.redacted.iter().for_each(|pieces| pieces.borrow_mut().push(Blob::new(&bytes[..])))
            }
            Event::Redacted(outcome) => {
                let pieces = self.redacted.take().unwrap_or_default().take();
                match outcome.map(|id| self.session.dumps.iter().find(|dump| dump.id == id)) {
                    Ok(dump) => save_pieces(&redacted_name(dump.map_or("heap", |dump| &dump.name)), pieces),
                    Err(problem) => self.alerts.push(problem),
                }
            }
            Event::Ready | Event::Answered { .. } => {}
        }
    }

    /// Files of a drop that is still being read wait for its end, so that they arrive together.
    fn refresh(&mut self, mut session: Session) {
        let is_known = |id| self.session.files.iter().any(|file| file.id == id);
        if !session.files.iter().all(|file| is_known(file.id)) {
            session = Session {
                revision: session.revision,
                files: session.files,
                dumps: session.dumps,
                ..(*self.session).clone()
            };
        }
        session.files.retain(|file| is_known(file.id));
        session.dumps.retain(|dump| is_known(dump.file));
        self.session = Rc::new(session);
    }
}
