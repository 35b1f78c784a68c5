//! The worker that holds the engine and answers the page.

use std::rc::Rc;

use gloo::events::EventListener;
use hg_engine::{CancelToken, Engine, Host, Platform, Server};
use hg_protocol::wire::{decode, encode};
use hg_protocol::{DumpId, Event, Problem, Request, Unanswered, ask};
use js_sys::Array;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{File, MessageEvent};

use crate::blob::BlobSource;
use crate::helper::Helper;
use crate::parcel;
use crate::rehearsal::rehearse;
use crate::scope::{bytes, memory_bytes, ports, scope};
use crate::scratch::remove_leftovers;
use crate::task::Task;

struct Lead {
    helpers: Rc<[Helper]>,
}

impl Platform for Lead {
    type File = BlobSource;

    fn host(&self, token: CancelToken) -> impl Host<File = BlobSource> {
        Task::new(self.helpers.clone(), token, |progress| post(&Event::Progress(progress)))
    }

    fn post(&self, event: &Event) {
        post(event);
    }

    fn memory_bytes(&self) -> u64 {
        memory_bytes() + self.helpers.iter().map(Helper::memory_bytes).sum::<u64>()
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

fn post(event: &Event) {
    scope().post_message(&encode(event).into()).expect("bytes can be cloned");
}

/// Each message is `[request, files]`, or a [`parcel`].
pub fn serve() {
    std::panic::set_hook(Box::new(|panic| post(&Event::Crashed(Problem::new(panic.to_string())))));
    crate::far_cells::install();
    let helpers: Rc<[Helper]> = (0..).zip(ports()).map(|(number, port)| Helper::new(number, port)).collect();
    let server: &'static Server<Lead> =
        Box::leak(Box::new(Server::new(Engine::default(), Lead { helpers: helpers.clone() })));
    let rehearsal = CancelToken::default();
    // No helpers: in Firefox, reading a blob that another worker made in memory now and then never ends.
    let rehearsal_task = Task::new(Rc::default(), rehearsal.clone(), |_| {});
    EventListener::new(&scope(), "message", move |event| {
        let message: Array = event.unchecked_ref::<MessageEvent>().data().unchecked_into();
        if let Some(number) = message.get(0).as_f64() {
            return parcel::open(&message).iter().for_each(|reply| helpers[number as usize].receive(reply));
        }
        let request = decode(&bytes(message.get(0))).expect("the page is built with this worker");
        let mut files = Vec::new();
        if request == Request::Open {
            rehearsal.cancel();
            let dropped: Array = message.get(1).unchecked_into();
            files.extend(
                dropped
                    .iter()
                    .map(File::unchecked_from_js)
                    .map(|file| (file.name(), BlobSource(file.into()))),
            );
        }
        spawn_local(server.handle(request, files));
    })
    .forget();
    // Where there is no storage, nothing is left in it either.
    spawn_local(async { drop(remove_leftovers().await) });
    post(&Event::Ready);
    spawn_local(async move { _ = rehearse(&rehearsal_task).await });
}
