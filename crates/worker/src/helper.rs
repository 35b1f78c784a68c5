//! A worker that only counts, and the lead's handle on one.

use std::cell::Cell;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use futures::lock::Mutex;
use gloo::events::EventListener;
use hg_engine::{Job, Piece};
use hg_protocol::wire::{decode, encode};
use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, MessageEvent, Worker, WorkerOptions};

use crate::blob::BlobStream;
use crate::scope::{bytes, memory_bytes, scope};

pub(crate) const NAME: &str = "helper";

/// Answers each `[file, job]` with a piece and the size of its memory. Its first message says it is ready.
pub(crate) fn serve() {
    let reply = |piece: Option<Piece>| drop(scope().post_message(&encode(&(piece, memory_bytes())).into()));
    EventListener::new(&scope(), "message", move |event| {
        let message: Array = event.unchecked_ref::<MessageEvent>().data().unchecked_into();
        wasm_bindgen_futures::spawn_local(async move {
            let Some(job) = decode::<Job>(&bytes(message.get(1))) else { return reply(None) };
            let mut stream = BlobStream::for_job(message.get(0).unchecked_ref(), &job);
            reply(job.run(&mut stream, async |_| Ok(())).await.ok());
        });
    })
    .forget();
    reply(None);
}

pub(crate) struct Helper {
    worker: Worker,
    /// Ends if the worker dies.
    replies: Mutex<UnboundedReceiver<JsValue>>,
    /// 0 until it has started.
    memory_bytes: Cell<u64>,
    _listeners: [EventListener; 2],
}

impl Helper {
    pub(crate) fn start() -> Option<Helper> {
        let options = WorkerOptions::new();
        options.set_name(NAME);
        let worker = Worker::new_with_options(&scope().location().href(), &options).ok()?;
        let (sender, replies) = unbounded();
        let closer = sender.clone();
        let _listeners = [
            EventListener::new(&worker, "message", move |event| {
                let _ = sender.unbounded_send(event.unchecked_ref::<MessageEvent>().data());
            }),
            // Handled here, or the page would take it for the death of the lead.
            EventListener::new_with_options(
                &worker,
                "error",
                gloo::events::EventListenerOptions::enable_prevent_default(),
                move |event| {
                    event.prevent_default();
                    closer.close_channel();
                },
            ),
        ];
        Some(Helper { worker, replies: Mutex::new(replies), memory_bytes: Cell::new(0), _listeners })
    }

    async fn reply(&self) -> Option<Option<Piece>> {
        let (piece, memory_bytes) = decode(&bytes(self.replies.lock().await.next().await?))?;
        self.memory_bytes.set(memory_bytes);
        Some(piece)
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.memory_bytes.get()
    }

    /// False if it failed to start.
    pub(crate) async fn is_ready(&self) -> bool {
        self.memory_bytes() > 0 || self.reply().await.is_some()
    }

    /// `None` if the helper has died.
    pub(crate) async fn count(&self, file: &Blob, job: &Job) -> Option<Piece> {
        self.worker.post_message(&Array::of2(file, &encode(job).into())).ok()?;
        self.reply().await?
    }
}
