//! A worker that only runs jobs, and the lead's handle on one.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::pin::pin;
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot::{Receiver, Sender, channel};
use futures::future::{Either, select};
use futures::lock::Mutex;
use gloo::events::EventListener;
use gloo::timers::future::TimeoutFuture;
use hg_engine::{CancelToken, Cancelled, Job, Piece};
use hg_protocol::wire::{decode, encode, encoded_length};
use hg_source::{Source, Stream};
use js_sys::{Array, Date};
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, MessageEvent, MessagePort};

use crate::blob::BlobStream;
use crate::parcel;
use crate::rehearsal::rehearse_as_helper;
use crate::scope::{bytes, memory_bytes, ports, scope, take_turn};

/// A longer message is a [`parcel`].
const DIRECT_BYTES: usize = 256 << 10;

/// The number of the reply by which a helper says that it is ready. Those of jobs follow.
const STARTED: u32 = 0;
const REPORT_MILLIS: f64 = 100.0;

#[derive(Serialize, Deserialize)]
enum Reply {
    /// So many more bytes, in any of its jobs.
    Passed(u64),
    Done {
        number: u32,
        piece: Option<Piece>,
        memory_bytes: u64,
    },
}

/// Runs each numbered job beside the others. It comes as `[file, job]`, or in a [`parcel`]. A number alone
/// calls that job off.
pub fn serve() {
    let lead: &'static MessagePort = Box::leak(Box::new(ports().pop().expect("the page sends a port")));
    let send = move |reply: Reply| {
        let _ = match encoded_length(&reply) {
            ..DIRECT_BYTES => lead.post_message(&encode(&reply).into()),
            length => parcel::send(0, &reply, length as u32, &JsValue::NULL),
        };
    };
    let finish = move |number, piece| send(Reply::Done { number, piece, memory_bytes: memory_bytes() });
    let rehearsal = CancelToken::default();
    wasm_bindgen_futures::spawn_local(rehearse_as_helper(rehearsal.clone()).map(drop));
    let called_off: &'static RefCell<BTreeSet<u32>> = Box::leak(Box::default());
    let start = Rc::new(move |file: JsValue, job: Vec<u8>| {
        rehearsal.cancel();
        wasm_bindgen_futures::spawn_local(async move {
            let (number, job): (u32, Job) = decode(&{ job }).expect("the lead is of this build");
            let mut stream: Box<dyn Stream> = match file.dyn_ref() {
                Some(file) => Box::new(BlobStream::for_job(file, &job)),
                None => Rc::new(Vec::new()).stream(),
            };
            let untold = Cell::new(0);
            let next_report = Cell::new(0.0);
            let advance = async |bytes| {
                untold.update(|untold| untold + bytes);
                if Date::now() >= next_report.get() {
                    next_report.set(Date::now() + REPORT_MILLIS);
                    send(Reply::Passed(untold.take()));
                    take_turn().await;
                }
                if called_off.borrow_mut().remove(&number) { Err(Cancelled) } else { Ok(()) }
            };
            let piece = job.run(&mut *stream, advance).await.ok();
            if untold.get() > 0 {
                send(Reply::Passed(untold.take()));
            }
            finish(number, piece);
        });
    });
    let start_direct = start.clone();
    EventListener::new(lead, "message", move |event| {
        match event.unchecked_ref::<MessageEvent>().data().dyn_into::<Array>() {
            Ok(message) => start_direct(message.get(0), bytes(message.get(1))),
            Err(number) => called_off.borrow_mut().extend(number.as_f64().map(|number| number as u32)),
        }
    })
    .forget();
    EventListener::new(&scope(), "message", move |event| {
        let parcel: Array = event.unchecked_ref::<MessageEvent>().data().unchecked_into();
        parcel::open(&parcel).into_iter().for_each(|job| start(parcel.get(2), job));
    })
    .forget();
    lead.start();
    finish(STARTED, None);
}

#[derive(Default)]
struct Replies {
    /// By their numbers. One that the lead has given up waiting for stays until it comes.
    owed: RefCell<Vec<(u32, Sender<Option<Piece>>)>>,
    memory_bytes: Cell<u64>,
    passed_bytes: Cell<u64>,
    last_heard: Cell<f64>,
    is_dead: Cell<bool>,
}

impl Replies {
    fn expect(&self, number: u32) -> Receiver<Option<Piece>> {
        let (sender, receiver) = channel();
        self.owed.borrow_mut().push((number, sender));
        receiver
    }

    /// `None` says that the worker has died.
    fn receive(&self, reply: Option<&[u8]>) {
        let mut owed = self.owed.borrow_mut();
        self.last_heard.set(Date::now());
        match reply.and_then(decode) {
            Some(Reply::Passed(bytes)) => self.passed_bytes.update(|passed| passed + bytes),
            Some(Reply::Done { number, piece, memory_bytes }) => {
                self.memory_bytes.set(memory_bytes);
                if let Some(place) = owed.iter().position(|owed| owed.0 == number) {
                    let _ = owed.remove(place).1.send(piece);
                }
            }
            None => {
                self.is_dead.set(true);
                owed.clear();
            }
        }
    }
}

pub(crate) struct Helper {
    number: u32,
    port: MessagePort,
    replies: Rc<Replies>,
    /// Whoever first waits for it takes it, so a start that never comes is waited for only once.
    start: Mutex<Option<Receiver<Option<Piece>>>>,
    last_number: Cell<u32>,
    _listener: EventListener,
}

impl Helper {
    pub(crate) fn new(number: u32, port: MessagePort) -> Helper {
        let replies = Rc::new(Replies::default());
        let start = Mutex::new(Some(replies.expect(STARTED)));
        let direct = replies.clone();
        let _listener = EventListener::new(&port, "message", move |event| {
            let reply = Some(event.unchecked_ref::<MessageEvent>().data()).filter(|reply| !reply.is_null());
            direct.receive(reply.map(bytes).as_deref())
        });
        port.start();
        Helper { number, port, replies, start, last_number: Cell::new(STARTED), _listener }
    }

    /// Takes a reply that came by way of the page.
    pub(crate) fn receive(&self, reply: &[u8]) {
        self.replies.receive(Some(reply));
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.replies.memory_bytes.get()
    }

    /// Since the last call.
    pub(crate) fn take_passed_bytes(&self) -> u64 {
        self.replies.passed_bytes.take()
    }

    /// Ends once nothing has been heard of it for so long, from now on. A slow disk is no silence.
    pub(crate) async fn silence(&self, millis: u32) {
        loop {
            let heard = self.replies.last_heard.get();
            TimeoutFuture::new(millis).await;
            if self.replies.last_heard.get() == heard {
                return;
            }
        }
    }

    /// Whether it has died, or is still at a start or a job that the lead gave up on.
    pub(crate) fn is_lost(&self) -> bool {
        self.replies.is_dead.get()
            || self.replies.owed.borrow().iter().any(|(_, sender)| sender.is_canceled())
    }

    /// Waits for its start.
    pub(crate) async fn is_ready(&self) -> bool {
        let mut start = self.start.lock().await;
        if let Some(start) = start.take() {
            let _ = start.await;
        }
        !self.is_lost()
    }

    /// `None` if the helper has died, is not ready, or has stopped because `unwanted` ended. Jobs without a
    /// file keep their order, since they all go the same way.
    pub(crate) async fn run(&self, file: Option<&Blob>, job: Job, unwanted: impl Future) -> Option<Piece> {
        self.is_ready().await.then_some(())?;
        self.last_number.update(|number| number + 1);
        let number = self.last_number.get();
        let message = (number, job);
        match (file, encoded_length(&message)) {
            (Some(file), ..DIRECT_BYTES) => {
                self.port.post_message(&Array::of2(file, &encode(&message).into()))
            }
            (file, length) => parcel::send(self.number, &message, length as u32, &file.cloned().into()),
        }
        .ok()?;
        drop(message);
        match select(self.replies.expect(number), pin!(unwanted)).await {
            Either::Left((piece, _)) => piece.ok()?,
            Either::Right((_, piece)) => {
                self.port.post_message(&number.into()).ok()?;
                piece.await.ok()?
            }
        }
    }
}
