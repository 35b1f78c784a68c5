//! Starts and stops the workers: one lead, and helpers that each have a channel to it.

use gloo::events::EventListener;
use hg_protocol::wire::HELPER_NAME;
use js_sys::{Array, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{MessageChannel, MessageEvent, Worker, WorkerOptions};

/// All reads pass through one thread of the browser, which more workers would only queue for.
const MOST_WORKERS: usize = 8;

#[wasm_bindgen]
extern "C" {
    /// From `boot.js`.
    #[wasm_bindgen(catch, js_name = compileWorker)]
    async fn compile_worker() -> Result<JsValue, JsValue>;
}

pub(crate) struct WorkerPool {
    pub(crate) lead: Worker,
    helpers: Vec<Worker>,
    _relays: Vec<EventListener>,
}

impl WorkerPool {
    pub(crate) fn start() -> Option<WorkerPool> {
        let url = Reflect::get(&js_sys::global(), &"workerUrl".into()).ok()?.as_string()?;
        let lead = Worker::new(&url).ok()?;
        // One more than there are processors, since each spends part of its time waiting for the file.
        let workers = gloo::utils::window().navigator().hardware_concurrency() as usize + 1;
        let lead_ports = Array::new();
        let mut ports =
            Vec::from_iter((1..workers.min(MOST_WORKERS)).filter_map(|_| start_helper(&url, &lead_ports)));
        let helpers = Vec::from_iter(ports.iter().map(|(helper, _)| helper.clone()));
        let _relays = helpers.iter().zip(0..).map(|(helper, number)| relay(helper, number, &lead)).collect();
        ports.insert(0, (lead.clone(), lead_ports));
        spawn_local(hand_out_code(ports));
        Some(WorkerPool { lead, helpers, _relays })
    }
}

/// Firefox and Safari would compile and optimise the code once for each worker. A worker that gets null
/// fetches its own, and reports what is wrong with that.
async fn hand_out_code(workers: Vec<(Worker, Array)>) {
    let code = compile_worker().await.unwrap_or(JsValue::NULL);
    for (worker, ports) in workers {
        let post = |code: &JsValue| worker.post_message_with_transfer(code, &ports);
        let _ = post(&code).or_else(|_| post(&JsValue::NULL));
    }
}

/// Hands a helper's long replies on to the lead, without a copy.
fn relay(helper: &Worker, number: u32, lead: &Worker) -> EventListener {
    let lead = lead.clone();
    EventListener::new(helper, "message", move |event| {
        let reply: Uint8Array = event.unchecked_ref::<MessageEvent>().data().unchecked_into();
        let _ = lead
            .post_message_with_transfer(&Array::of2(&number.into(), &reply), &Array::of1(&reply.buffer()));
    })
}

/// With the ports that it is to get.
fn start_helper(url: &str, lead_ports: &Array) -> Option<(Worker, Array)> {
    let options = WorkerOptions::new();
    let channel = MessageChannel::new().ok()?;
    options.set_name(HELPER_NAME);
    let helper = Worker::new_with_options(url, &options).ok()?;
    lead_ports.push(&channel.port1());
    Some((helper, Array::of1(&channel.port2())))
}

impl Drop for WorkerPool {
    fn drop(&mut self) {
        self.helpers.iter().chain([&self.lead]).for_each(Worker::terminate);
    }
}
