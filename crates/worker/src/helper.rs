//! A worker that only runs jobs, and the lead's handle on one.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot::{Receiver, Sender, channel};
use futures::lock::Mutex;
use gloo::events::EventListener;
use hg_engine::{CancelToken, Job, Piece};
use hg_protocol::wire::{decode, encode};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, MessageEvent, MessagePort};

use crate::blob::BlobStream;
use crate::rehearsal::rehearse_as_helper;
use crate::scope::{bytes, memory_bytes, ports, scope};

/// A longer reply goes by way of the page, since Firefox is slow to pass it from worker to worker.
const DIRECT_BYTES: u32 = 256 << 10;

/// The number of the reply by which a helper says that it is ready. Those of jobs follow.
const STARTED: u32 = 0;

/// Runs each `[file, numbered job]` beside the others. It answers with that number, a piece and the size of
/// its memory.
pub fn serve() {
    let lead: &'static MessagePort = Box::leak(Box::new(ports().pop().expect("the page sends a port")));
    let reply = move |number: u32, piece: Option<Piece>| {
        let reply = Uint8Array::from(&encode(&(number, piece, memory_bytes()))[..]);
        let _ = match reply.length() {
            ..DIRECT_BYTES => lead.post_message(&reply),
            _ => scope().post_message_with_transfer(&reply, &Array::of1(&reply.buffer())),
        };
    };
    let rehearsal = CancelToken::default();
    wasm_bindgen_futures::spawn_local(rehearse_as_helper(rehearsal.clone()).map(drop));
    EventListener::new(lead, "message", move |event| {
        let Ok(message) = event.unchecked_ref::<MessageEvent>().data().dyn_into::<Array>() else { return };
        rehearsal.cancel();
        wasm_bindgen_futures::spawn_local(async move {
            let Some((number, job)) = decode::<(u32, Job)>(&bytes(message.get(1))) else { return };
            let mut stream = BlobStream::for_job(message.get(0).unchecked_ref(), &job);
            reply(number, job.run(&mut stream, async |_| Ok(())).await.ok());
        });
    })
    .forget();
    lead.start();
    reply(STARTED, None);
}

#[derive(Default)]
struct Replies {
    /// By their numbers. One that the lead has given up waiting for stays until it comes.
    owed: RefCell<Vec<(u32, Sender<Option<Piece>>)>>,
    memory_bytes: Cell<u64>,
    is_dead: Cell<bool>,
}

impl Replies {
    fn expect(&self, number: u32) -> Receiver<Option<Piece>> {
        let (sender, receiver) = channel();
        self.owed.borrow_mut().push((number, sender));
        receiver
    }

    /// Null says that the worker has died.
    fn receive(&self, reply: JsValue) {
        let mut owed = self.owed.borrow_mut();
        let reply = Some(reply)
            .filter(|reply| !reply.is_null())
            .and_then(|reply| decode::<(u32, _, _)>(&bytes(reply)));
        let Some((number, piece, memory_bytes)) = reply else {
            self.is_dead.set(true);
            return owed.clear();
        };
        self.memory_bytes.set(memory_bytes);
        if let Some(place) = owed.iter().position(|owed| owed.0 == number) {
            let _ = owed.remove(place).1.send(piece);
        }
    }
}

pub(crate) struct Helper {
    port: MessagePort,
    replies: Rc<Replies>,
    /// Whoever first waits for it takes it, so a start that never comes is waited for only once.
    start: Mutex<Option<Receiver<Option<Piece>>>>,
    last_number: Cell<u32>,
    _listener: EventListener,
}

impl Helper {
    pub(crate) fn new(port: MessagePort) -> Helper {
        let replies = Rc::new(Replies::default());
        let start = Mutex::new(Some(replies.expect(STARTED)));
        let direct = replies.clone();
        let _listener = EventListener::new(&port, "message", move |event| {
            direct.receive(event.unchecked_ref::<MessageEvent>().data())
        });
        port.start();
        Helper { port, replies, start, last_number: Cell::new(STARTED), _listener }
    }

    /// Takes a reply that came by way of the page.
    pub(crate) fn receive(&self, reply: JsValue) {
        self.replies.receive(reply);
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.replies.memory_bytes.get()
    }

    /// False if it has died, or is still at a start or a job that the lead gave up on.
    pub(crate) async fn is_ready(&self) -> bool {
        let mut start = self.start.lock().await;
        if let Some(start) = start.take() {
            let _ = start.await;
        }
        !self.replies.is_dead.get()
            && !self.replies.owed.borrow().iter().any(|(_, sender)| sender.is_canceled())
    }

    /// `None` if the helper has died, or is not ready.
    pub(crate) async fn run(&self, file: &Blob, job: &Job) -> Option<Piece> {
        self.is_ready().await.then_some(())?;
        self.last_number.update(|number| number + 1);
        let number = self.last_number.get();
        self.port.post_message(&Array::of2(file, &encode(&(number, job)).into())).ok()?;
        self.replies.expect(number).await.ok()?
    }
}
