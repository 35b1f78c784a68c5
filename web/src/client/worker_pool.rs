//! Starts and stops the workers: one lead, and helpers that each have a channel to it.

use gloo::events::EventListener;
use js_sys::{Array, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageChannel, MessageEvent, Worker, WorkerOptions};

/// All reads pass through one thread of the browser, which more workers would only queue for.
const MOST_WORKERS: usize = 8;

pub(crate) struct WorkerPool {
    pub(crate) lead: Worker,
    helpers: Vec<Worker>,
    _relays: Vec<EventListener>,
}

impl WorkerPool {
    pub(crate) fn start() -> Option<WorkerPool> {
        let url = Reflect::get(&js_sys::global(), &"workerUrl".into()).ok()?.as_string()?;
        let lead = start_worker(&url, "lead")?;
        // One more than there are processors, since each spends part of its time waiting for the file.
        let workers = gloo::utils::window().navigator().hardware_concurrency() as usize + 1;
        let ports = Array::new();
        let helpers: Vec<Worker> =
            (1..workers.min(MOST_WORKERS)).filter_map(|_| start_helper(&url, &ports)).collect();
        let relays = helpers.iter().zip(0..).map(|(helper, number)| relay(helper, number, &lead));
        let _relays = relays.chain([relay_back(&lead, helpers.clone())]).collect();
        let pool = WorkerPool { lead, helpers, _relays };
        pool.lead.post_message_with_transfer(&JsValue::NULL, &ports).ok()?;
        Some(pool)
    }
}

/// Hands on `[a helper's number, bytes, perhaps a file]`, without a copy.
fn hand_on(parcel: &Array, to: &Worker) {
    let bytes: Uint8Array = parcel.get(1).unchecked_into();
    let _ = to.post_message_with_transfer(parcel, &Array::of1(&bytes.buffer()));
}

fn relay(helper: &Worker, number: u32, lead: &Worker) -> EventListener {
    let lead = lead.clone();
    EventListener::new(helper, "message", move |event| {
        let parcel: Array = event.unchecked_ref::<MessageEvent>().data().unchecked_into();
        parcel.set(0, number.into());
        hand_on(&parcel, &lead);
    })
}

/// The lead's parcels are no events, so no later listener gets them.
fn relay_back(lead: &Worker, helpers: Vec<Worker>) -> EventListener {
    EventListener::new(lead, "message", move |event| {
        let Ok(parcel) = event.unchecked_ref::<MessageEvent>().data().dyn_into::<Array>() else { return };
        event.stop_immediate_propagation();
        hand_on(&parcel, &helpers[parcel.get(0).unchecked_into_f64() as usize]);
    })
}

/// `web/boot.js` loads the program of that name.
fn start_worker(url: &str, name: &str) -> Option<Worker> {
    let options = WorkerOptions::new();
    options.set_name(name);
    Worker::new_with_options(url, &options).ok()
}

fn start_helper(url: &str, lead_ports: &Array) -> Option<Worker> {
    let channel = MessageChannel::new().ok()?;
    let helper = start_worker(url, "helper")?;
    helper.post_message_with_transfer(&JsValue::NULL, &Array::of1(&channel.port2())).ok()?;
    lead_ports.push(&channel.port1());
    Some(helper)
}

impl Drop for WorkerPool {
    fn drop(&mut self) {
        self.helpers.iter().chain([&self.lead]).for_each(Worker::terminate);
    }
}
