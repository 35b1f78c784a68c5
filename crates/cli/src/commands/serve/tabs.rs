//! Runs an engine for each tab. They take turns on one thread, and share the files and their analysis.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::channel::oneshot::Receiver;
use futures::executor::{LocalPool, LocalSpawner};
use futures::task::LocalSpawnExt;
use hg_engine::{CancelToken, Cancelled, Engine, Host, Job, Piece, Platform, Server};
use hg_protocol::wire::encode;
use hg_protocol::{Activity, DumpId, Event, Progress, Request, Unanswered, ask};
use hg_source::{Scratch, Source};

use crate::host::Terminal;
use crate::host::files::DiskFile;

/// How long questions may have to wait.
const TURN: Duration = Duration::from_millis(30);
const REPORT_EVERY: Duration = Duration::from_millis(150);
/// Work for a tab waits while this much has not been sent to it.
const MOST_BACKLOG_BYTES: usize = 32 << 20;

/// The bytes of the events that wait to be sent.
#[derive(Clone, Default)]
pub(super) struct Backlog(Arc<AtomicUsize>);

impl Backlog {
    pub(super) fn take_off(&self, bytes: usize) {
        self.0.fetch_sub(bytes, Relaxed);
    }
}

#[derive(Clone)]
struct Outbox {
    events: UnboundedSender<Vec<u8>>,
    backlog: Backlog,
}

pub(super) struct Tab {
    requests: UnboundedReceiver<Request>,
    outbox: Outbox,
}

/// The connection's end of a [`Tab`].
pub(super) struct TabsEnd {
    pub(super) requests: UnboundedSender<Request>,
    pub(super) events: UnboundedReceiver<Vec<u8>>,
    pub(super) backlog: Backlog,
}

impl Tab {
    pub(super) fn new() -> (Tab, TabsEnd) {
        let (requests, requested) = unbounded();
        let (sender, events) = unbounded();
        let backlog = Backlog::default();
        let outbox = Outbox { events: sender, backlog: backlog.clone() };
        (Tab { requests: requested, outbox }, TabsEnd { requests, events, backlog })
    }

    async fn serve(mut self, engine: Engine, spawner: LocalSpawner) {
        self.outbox.post(&Event::Ready);
        let server = Rc::new(Server::new(engine, self.outbox));
        while let Some(request) = self.requests.next().await {
            let server = server.clone();
            let _ = spawner.spawn_local(async move { server.handle(request, Vec::new()).await });
        }
    }
}

/// Until no more tabs can arrive.
pub(super) fn serve_all(engine: &Engine, mut arrived: UnboundedReceiver<Tab>) {
    let mut pool = LocalPool::new();
    let spawner = pool.spawner();
    pool.run_until(async {
        while let Some(tab) = arrived.next().await {
            let _ = spawner.spawn_local(tab.serve(engine.fork(), spawner.clone()));
        }
    });
}

impl Platform for Outbox {
    type File = DiskFile;

    fn host(&self, token: CancelToken) -> impl Host<File = DiskFile> {
        let now = Instant::now();
        TabsWork {
            terminal: Terminal::new(true),
            outbox: self.clone(),
            token,
            progress: RefCell::default(),
            next_turn: Cell::new(now + TURN),
            next_report: Cell::new(now + REPORT_EVERY),
        }
    }

    fn post(&self, event: &Event) {
        let bytes = encode(event);
        self.backlog.0.fetch_add(bytes.len(), Relaxed);
        let _ = self.events.unbounded_send(bytes);
    }

    /// The tab's own memory has none of the analysis.
    fn memory_bytes(&self) -> u64 {
        0
    }

    fn report(
        &self,
        engine: &Engine,
        dump: Option<DumpId>,
        question: &ask::Report,
    ) -> Result<String, Unanswered> {
        hg_report::write(engine, dump, question)
    }
}

/// It has the terminal's threads and memory, and reports to a tab.
struct TabsWork {
    terminal: Terminal,
    outbox: Outbox,
    token: CancelToken,
    progress: RefCell<Option<Progress>>,
    next_turn: Cell<Instant>,
    next_report: Cell<Instant>,
}

impl TabsWork {
    /// It fails once the work is cancelled, or its tab is gone.
    async fn take_turn(&self) -> Result<(), Cancelled> {
        let mut has_yielded = false;
        std::future::poll_fn(|context| match std::mem::replace(&mut has_yielded, true) {
            true => Poll::Ready(()),
            false => {
                context.waker().wake_by_ref();
                Poll::Pending
            }
        })
        .await;
        self.next_turn.set(Instant::now() + TURN);
        if self.outbox.events.is_closed() { Err(Cancelled) } else { self.token.check() }
    }
}

impl Host for TabsWork {
    type File = DiskFile;

    fn piece_bytes(&self, size: u64) -> u64 {
        self.terminal.piece_bytes(size)
    }

    async fn count(&self, file: &Rc<DiskFile>, jobs: Vec<Job>) -> Result<Vec<Piece>, Cancelled> {
        self.terminal.count(file, jobs).await
    }

    fn helpers(&self, source: &dyn Source) -> usize {
        self.terminal.helpers(source)
    }

    fn delegate(&self, source: &dyn Source, job: Job) -> Receiver<Piece> {
        self.terminal.delegate(source, job)
    }

    async fn scratch(&self) -> io::Result<Rc<dyn Scratch>> {
        self.terminal.scratch().await
    }

    fn memory_limit(&self) -> Option<u64> {
        self.terminal.memory_limit()
    }

    fn memory_left(&self) -> Option<u64> {
        self.terminal.memory_left()
    }

    fn begin(&self, activity: Activity, file: &str, total: u64) {
        self.progress.replace(Some(Progress { activity, file: file.into(), done: 0, total }));
    }

    async fn wait(&self) -> Result<(), Cancelled> {
        std::thread::sleep(Duration::from_millis(1));
        self.take_turn().await
    }

    async fn advance(&self, steps: u64) -> Result<(), Cancelled> {
        let now = Instant::now();
        if let Some(progress) = &mut *self.progress.borrow_mut() {
            progress.done = progress.done.saturating_add(steps).min(progress.total);
            if now >= self.next_report.get() {
                self.next_report.set(now + REPORT_EVERY);
                self.outbox.post(&Event::Progress(progress.clone()));
            }
        }
        while self.outbox.backlog.0.load(Relaxed) > MOST_BACKLOG_BYTES {
            self.wait().await?;
        }
        if now >= self.next_turn.get() { self.take_turn().await } else { self.token.check() }
    }
}
