//! A worker that only runs jobs, and the lead's handle on one.

use std::cell::Cell;

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::lock::Mutex;
use futures::{FutureExt, StreamExt};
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

/// Answers each `[file, job]` with a piece and the size of its memory. Its first message says it is ready.
pub fn serve() {
    let lead: &'static MessagePort = Box::leak(Box::new(ports().pop().expect("the page sends a port")));
    let reply = move |piece: Option<Piece>| {
        let reply = Uint8Array::from(&encode(&(piece, memory_bytes()))[..]);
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
            let Some(job) = decode::<Job>(&bytes(message.get(1))) else { return reply(None) };
            let mut stream = BlobStream::for_job(message.get(0).unchecked_ref(), &job);
            reply(job.run(&mut stream, async |_| Ok(())).await.ok());
        });
    })
    .forget();
    lead.start();
    reply(None);
}

pub(crate) struct Helper {
    port: MessagePort,
    /// Ends if the worker dies.
    replies: Mutex<UnboundedReceiver<JsValue>>,
    sender: UnboundedSender<JsValue>,
    /// Held for the length of a job.
    turn: Mutex<()>,
    /// 0 until it has started.
    memory_bytes: Cell<u64>,
    /// Stays true if the lead gives up waiting.
    owes_reply: Cell<bool>,
    _listener: EventListener,
}

impl Helper {
    pub(crate) fn new(port: MessagePort) -> Helper {
        let (sender, replies) = unbounded();
        let direct = sender.clone();
        let _listener = EventListener::new(&port, "message", move |event| {
            match event.unchecked_ref::<MessageEvent>().data() {
                death if death.is_null() => direct.close_channel(),
                reply => drop(direct.unbounded_send(reply)),
            }
        });
        port.start();
        let (turn, memory_bytes, owes_reply) = Default::default();
        Helper { port, replies: Mutex::new(replies), sender, turn, memory_bytes, owes_reply, _listener }
    }

    /// Takes a reply that came by way of the page.
    pub(crate) fn receive(&self, reply: JsValue) {
        let _ = self.sender.unbounded_send(reply);
    }

    async fn reply(&self) -> Option<Option<Piece>> {
        let (piece, memory_bytes) = decode(&bytes(self.replies.lock().await.next().await?))?;
        self.memory_bytes.set(memory_bytes);
        self.owes_reply.set(false);
        Some(piece)
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.memory_bytes.get()
    }

    /// False if it failed to start, or is still at a start or a job that the lead gave up on.
    pub(crate) async fn is_ready(&self) -> bool {
        if self.owes_reply.get() {
            return self.reply().now_or_never().flatten().is_some();
        }
        // A start that takes too long is waited for only once, too.
        self.owes_reply.set(self.memory_bytes() == 0);
        !self.owes_reply.get() || self.reply().await.is_some()
    }

    /// After the jobs that it was given before. `None` if the helper has died, or is not ready.
    pub(crate) async fn run(&self, file: &Blob, job: &Job) -> Option<Piece> {
        let _turn = self.turn.lock().await;
        self.is_ready().await.then_some(())?;
        self.port.post_message(&Array::of2(file, &encode(job).into())).ok()?;
        self.owes_reply.set(true);
        self.reply().await?
    }
}
