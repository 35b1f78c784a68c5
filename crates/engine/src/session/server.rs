//! The loop that serves a page: it takes requests, has the engine do the work, and posts events.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::lock::Mutex;
use hg_graph::apart;
use hg_protocol::ask::{AnyQuestion, Report};
use hg_protocol::wire::encode;
use hg_protocol::{DumpId, Event, Phase, Request, Unanswered};
use hg_source::Source;

use super::Engine;
use crate::base::host::{Cancelled, Host};

/// Tells a piece of work whether it has been cancelled.
#[derive(Clone, Default)]
pub struct CancelToken(Rc<Cell<bool>>);

impl CancelToken {
    pub fn cancel(&self) {
        self.0.set(true);
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.0.get() { Err(Cancelled) } else { Ok(()) }
    }
}

/// What a [`Server`] needs from the program around it: a browser's worker, or a native one.
pub trait Platform {
    type File: Source + 'static;

    /// The host for one piece of work. It must stop once the token is cancelled.
    fn host(&self, token: CancelToken) -> impl Host<File = Self::File>;

    fn post(&self, event: &Event);

    /// All the memory that the engine and its helpers have taken.
    fn memory_bytes(&self) -> u64;

    /// The report is written above the engine.
    fn report(&self, engine: &Engine, dump: Option<DumpId>, question: &Report) -> Result<String, Unanswered>;
}

/// Work of one kind, which runs one piece at a time in the order of asking.
#[derive(Default)]
struct Queue {
    turn: Mutex<()>,
    token: RefCell<CancelToken>,
}

impl Queue {
    fn token(&self) -> CancelToken {
        self.token.borrow().clone()
    }

    /// Cancels the work asked for so far, and none that is asked for later.
    fn cancel(&self) {
        self.token.take().cancel();
    }
}

pub struct Server<P> {
    engine: Engine,
    platform: P,
    opening: Queue,
    /// One phase or pass at a time, since each needs most of the memory that is left.
    analysing: Queue,
}

impl<P: Platform> Server<P> {
    pub fn new(engine: Engine, platform: P) -> Server<P> {
        Server { engine, platform, opening: Queue::default(), analysing: Queue::default() }
    }

    /// Run each request's future beside the others, so that questions and Cancel are served during long work.
    /// `files` are those that came with [`Request::Open`], with their names.
    pub async fn handle(&self, request: Request, files: Vec<(String, P::File)>) {
        match request {
            Request::Open => apart(self.open(files)).await,
            Request::Analyse(dump) => apart(self.analyse(dump)).await,
            Request::Redact(dump) => apart(self.redact(dump)).await,
            Request::Cancel => {
                self.opening.cancel();
                self.analysing.cancel();
            }
            Request::Close(file) => {
                self.engine.close(file);
                self.post_change();
            }
            Request::SetLabel(file, label) => {
                self.engine.set_label(file, label);
                self.post_change();
            }
            Request::SetLayout(dump, layout) => {
                self.engine.set_layout(dump, layout);
                self.post_change();
            }
            Request::SetOwnPrefixes(prefixes) => {
                self.engine.set_own_prefixes(prefixes);
                self.post_change();
            }
            Request::HideValues(hides_values) => {
                self.engine.hide_values(hides_values);
                self.post_change();
            }
            Request::Ask { ticket, dump, question } => {
                let answer = self.encoded_answer(dump, &question).map(Into::into);
                self.platform.post(&Event::Answered { ticket, answer });
                if let Some(dump) = dump {
                    apart(self.run_passes(dump)).await;
                }
            }
        }
    }

    #[inline(never)]
    fn post_change(&self) {
        self.platform.post(&Event::Changed(self.engine.session()));
    }

    async fn open(&self, files: Vec<(String, P::File)>) {
        let host = self.platform.host(self.opening.token());
        let _turn = self.opening.turn.lock().await;
        let leftovers = self.engine.open_all(&host, files).await;
        self.platform.post(&Event::Opened { session: self.engine.session(), leftovers });
    }

    async fn analyse(&self, dump: DumpId) {
        // Only the dump on screen is analysed.
        self.analysing.cancel();
        let token = self.analysing.token();
        let host = self.platform.host(token.clone());
        let _turn = self.analysing.turn.lock().await;
        self.engine.retry_passes(dump);
        self.engine.prepare_baseline(&host, dump).await;
        let mut phases = Phase::ALL.into_iter().filter(|&phase| phase != Phase::Count).peekable();
        while let Some(&phase) = phases.peek().filter(|_| token.check().is_ok()) {
            if self.engine.analyse_on_the_way(&host, dump, phase, Phase::ClassSizes).await.is_ok() {
                phases.next();
            } else if token.check().is_ok() && self.engine.has_urgent_passes(dump) {
                self.engine.run_pass(&host, dump).await;
            } else {
                break;
            }
            if phases.peek().is_some() {
                self.post_change();
            }
        }
        let wasm_bytes = self.platform.memory_bytes();
        self.platform.post(&Event::Analysed { session: self.engine.session(), wasm_bytes });
    }

    async fn redact(&self, dump: DumpId) {
        let host = self.platform.host(self.analysing.token());
        let _turn = self.analysing.turn.lock().await;
        let mut write = |bytes: &[u8]| {
            self.platform.post(&Event::Written(bytes.to_vec().into()));
            Ok(())
        };
        let outcome = self.engine.redact(&host, dump, &mut write).await;
        self.platform.post(&Event::Redacted(outcome.map(|_| dump)));
        self.post_change();
    }

    async fn run_passes(&self, dump: DumpId) {
        while self.engine.has_passes(dump) {
            let _turn = self.analysing.turn.lock().await;
            if self.engine.has_passes(dump) {
                self.engine.run_pass(&self.platform.host(self.analysing.token()), dump).await;
                self.post_change();
            }
        }
    }

    #[inline(never)]
    fn encoded_answer(&self, dump: Option<DumpId>, question: &AnyQuestion) -> Result<Vec<u8>, Unanswered> {
        let engine = &self.engine;
        Ok(match question {
            AnyQuestion::Classes(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Listings(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Instances(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Retained(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Object(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::ObjectDetails(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Threads(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Payload(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Breakdown(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Tree(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Icicle(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Treemap(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::WhatIf(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Waste(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Strings(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Jvm(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Query(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Complete(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Holders(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::PathHolders(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Findings(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Compare(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::CodeSummary(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Blobs(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Map(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Lookup(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::CompilerSummary(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Compilations(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::MemorySummary(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Charts(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Thumbnails(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Samples(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Allocations(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Flame(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Loaders(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Histogram(question) => encode(&engine.answer(dump, question)?),
            AnyQuestion::Report(question) => encode(&self.platform.report(engine, dump, question)?),
        })
    }
}
