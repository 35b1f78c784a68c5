//! One long piece of work for the engine: its progress, its cancelling, and the helpers that share it.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::future::pending;
use std::io;
use std::pin::pin;
use std::rc::{Rc, Weak};

use futures::channel::oneshot::{Receiver, channel};
use futures::future::{Either, FutureExt, join, join_all, select, try_join_all};
use gloo::timers::future::TimeoutFuture;
use hg_engine::{CancelToken, Cancelled, Host, Job, Piece};
use hg_protocol::{Activity, Phase, Progress};
use hg_source::{Scratch, Source};
use js_sys::Date;
use web_sys::Blob;

use crate::blob::{BlobSource, BlobStream};
use crate::copy::UnpackedCopy;
use crate::helper::Helper;
use crate::reporter::Reporter;
use crate::scope::{memory_bytes, take_turn};

/// What browsers let a wasm32 instance allocate.
const MEMORY_BYTES: u64 = 4064 << 20;
/// Of one worker's count. With several streams open, the browser's threads wake each other less often.
const JOBS_AT_ONCE: usize = 2;
/// How long questions may have to wait.
const TURN_MILLIS: f64 = 40.0;
/// The same while the class sizes are worked out, since the verdict's questions come then.
const SHORT_TURN_MILLIS: f64 = 4.0;
/// How long the helpers may be silent after the lead's last piece, before it counts theirs itself.
const PATIENCE_MILLIS: u32 = 2000;
/// The same for a delegated job.
const DELEGATED_MILLIS: u32 = 10_000;
/// The helper that makes the dominators' survey.
const PARTNER: usize = 0;
/// With fewer, the survey is over before its code is optimised.
const LEAST_PARTNER_OBJECTS: usize = 1 << 20;
/// The last reply has 4 bytes for each.
const MOST_PARTNER_JUNCTIONS: usize = 8 << 20;
/// Past this the lead works alone. It could not survive a lack of room for a message, and it uses the
/// survey's room again, while a helper's memory never shrinks.
const MOST_LEAD_BYTES_WITH_PARTNER: u64 = 2 << 30;

pub(crate) struct Task {
    helpers: Rc<[Helper]>,
    next_helper: Cell<usize>,
    token: CancelToken,
    reporter: Rc<Reporter>,
    next_turn: Cell<f64>,
}

impl Task {
    pub(crate) fn new(helpers: Rc<[Helper]>, token: CancelToken, report: fn(Progress)) -> Self {
        Task {
            helpers,
            next_helper: Cell::new(0),
            token,
            reporter: Rc::new(Reporter::new(report)),
            next_turn: Cell::new(0.0),
        }
    }

    /// No piece comes once the task is cancelled, so the engine does not wait for one.
    fn start(&self, place: usize, file: Option<Blob>, job: Job) -> Receiver<Piece> {
        let (sender, receiver) = channel();
        let helpers = self.helpers.clone();
        let watch = watch(self.token.clone(), Rc::downgrade(&self.reporter)).shared();
        let mut run = Box::pin(async move {
            let helper = &helpers[place];
            let (run, silence) =
                (pin!(helper.run(file.as_ref(), job, watch.clone())), pin!(helper.silence(DELEGATED_MILLIS)));
            match select(select(run, silence), watch).await {
                Either::Left((Either::Left((Some(piece), _)), _)) => drop(sender.send(piece)),
                Either::Left(_) => {}
                Either::Right(((), reply)) => {
                    drop(sender);
                    // A helper that is given up on gets no other job until it replies.
                    reply.await;
                }
            }
        });
        // A spawned future would wait for the engine's next turn.
        if run.as_mut().now_or_never().is_none() {
            wasm_bindgen_futures::spawn_local(run);
        }
        receiver
    }

    async fn report_helpers_until_cancelled(&self) {
        let passed_bytes = || self.helpers.iter().map(Helper::take_passed_bytes).sum();
        // Those so far are of earlier work.
        let _: u64 = passed_bytes();
        while self.advance(passed_bytes()).await.is_ok() {
            TimeoutFuture::new(TURN_MILLIS as u32).await;
        }
    }
}

/// Ends once the task is cancelled or over. It keeps the bar up, which is where Cancel is.
async fn watch(token: CancelToken, reporter: Weak<Reporter>) {
    loop {
        TimeoutFuture::new(TURN_MILLIS as u32).await;
        let Some(reporter) = token.check().ok().and(reporter.upgrade()) else { return };
        reporter.advance(0, Date::now());
    }
}

impl Host for Task {
    type File = BlobSource;

    fn piece_bytes(&self, size: u64) -> u64 {
        match self.helpers.len() as u64 {
            0 => u64::MAX,
            // Each piece costs a new stream, which takes as long as reading 5 MiB. A helper goes on to
            // the end of one that is cancelled.
            helpers => size.div_ceil(JOBS_AT_ONCE as u64 * (helpers + 1)).clamp(8 << 20, 128 << 20),
        }
    }

    async fn count(&self, file: &Rc<BlobSource>, jobs: Vec<Job>) -> Result<Vec<Piece>, Cancelled> {
        let jobs = RefCell::new(jobs.into_iter());
        let pieces = RefCell::new(Vec::new());
        let next_job = || jobs.borrow_mut().next();
        let own_jobs = async |_| {
            while let Some(job) = next_job() {
                let mut stream = BlobStream::for_job(&file.0, &job);
                let piece = job.run(&mut stream, async |bytes| self.advance(bytes).await).await?;
                pieces.borrow_mut().push(piece);
            }
            Ok::<_, Cancelled>(())
        };
        let help = async |helper: &Helper| {
            while helper.is_ready().await
                && let Some(job) = next_job()
                && let Some(piece) = helper.run(Some(&file.0), job, pending::<()>()).await
            {
                pieces.borrow_mut().push(piece);
            }
        };
        let own_share = try_join_all((0..JOBS_AT_ONCE).map(own_jobs)).shared();
        let helping = join_all((0..JOBS_AT_ONCE).flat_map(|_| self.helpers.iter()).map(help));
        let given_up = async {
            let _ = own_share.clone().await;
            join_all(self.helpers.iter().map(|helper| helper.silence(PATIENCE_MILLIS))).await;
        };
        let stopped = select(Box::pin(given_up), Box::pin(self.report_helpers_until_cancelled()));
        select(join(own_share.clone(), helping), stopped).await;
        self.token.check().map(|()| pieces.take())
    }

    /// An unpacked copy is in storage that only one worker can have open.
    fn helpers(&self, source: &dyn Source) -> usize {
        if (source as &dyn Any).is::<BlobSource>() { self.helpers.len() } else { 0 }
    }

    fn delegate(&self, source: &dyn Source, job: Job) -> Receiver<Piece> {
        let Some(BlobSource(file)) = (source as &dyn Any).downcast_ref() else { return channel().1 };
        let places = (0..self.helpers.len()).cycle().skip(self.next_helper.get());
        let mut able = places.take(self.helpers.len()).filter(|&place| !self.helpers[place].is_lost());
        let Some(place) = able.next() else { return channel().1 };
        self.next_helper.set(place + 1);
        self.start(place, Some(file.clone()), job)
    }

    fn has_partner(&self, objects: usize, junctions: usize) -> bool {
        objects >= LEAST_PARTNER_OBJECTS
            && junctions <= MOST_PARTNER_JUNCTIONS
            && memory_bytes() <= MOST_LEAD_BYTES_WITH_PARTNER
            && self.helpers.get(PARTNER).is_some_and(|helper| helper.is_ready().now_or_never() == Some(true))
    }

    fn delegate_to_partner(&self, job: Job) -> Receiver<Piece> {
        self.start(PARTNER, None, job)
    }

    async fn scratch(&self) -> io::Result<Rc<dyn Scratch>> {
        Ok(Rc::new(UnpackedCopy::create().await))
    }

    fn memory_limit(&self) -> Option<u64> {
        Some(MEMORY_BYTES)
    }

    fn begin(&self, activity: Activity, file: &str, total: u64) {
        self.reporter.begin(activity, file, total);
    }

    async fn advance(&self, steps: u64) -> Result<(), Cancelled> {
        let now = Date::now();
        self.reporter.advance(steps, now);
        if now >= self.next_turn.get() {
            let is_short = self.reporter.is_at(Activity::Phase(Phase::ClassSizes));
            self.next_turn.set(now + if is_short { SHORT_TURN_MILLIS } else { TURN_MILLIS });
            take_turn().await;
        }
        self.token.check()
    }
}
