//! The loop that serves a page runs under a native host too.

use std::cell::RefCell;

use hg_engine::{CancelToken, Engine, Host, Platform, Server};
use hg_protocol::wire::decode;
use hg_protocol::{ClassTable, ClassView, DumpId, Event, Phase, Request, Rows, Unanswered, ask};
use hg_testkit::{Framing, Heap, MemoryHost};

struct Recorder<'a>(&'a RefCell<Vec<Event>>);

impl Platform for Recorder<'_> {
    type File = Vec<u8>;

    fn host(&self, _: CancelToken) -> impl Host<File = Vec<u8>> {
        MemoryHost::default()
    }

    fn post(&self, event: &Event) {
        self.0.borrow_mut().push(event.clone());
    }

    fn memory_bytes(&self) -> u64 {
        0
    }

    fn report(&self, _: &Engine, _: Option<DumpId>, _: &ask::Report) -> Result<String, Unanswered> {
        Err(Unanswered::Pending)
    }
}

#[test]
fn a_native_host_opens_analyses_and_answers() {
    let mut heap = Heap::default();
    let class = heap.class("p.Kept", Heap::OBJECT, &[]);
    let kept = heap.instance(class, &[]);
    heap.root(kept);
    let events = RefCell::default();
    let server = Server::new(Engine::default(), Recorder(&events));
    let last_event = |request, files| {
        pollster::block_on(server.handle(request, files));
        events.borrow_mut().pop().unwrap()
    };

    let file = ("heap.hprof".into(), heap.write(Framing::default()).bytes);
    let Event::Opened { session, .. } = last_event(Request::Open, vec![file]) else { panic!("not opened") };
    let dump = session.dumps[0].id;
    let analysed = last_event(Request::Analyse(dump), vec![]);
    assert!(matches!(analysed, Event::Analysed { session, .. } if session.dumps[0].has(Phase::Dominators)));

    let view = ClassView { filter: "p.Kept".into(), ..ClassView::default() };
    let question = ask::Classes { view, rows: Rows::ALL }.into();
    let answered = last_event(Request::Ask { ticket: 7, dump: Some(dump), question }, vec![]);
    let Event::Answered { ticket: 7, answer: Ok(bytes) } = answered else { panic!("{answered:?}") };
    let row = decode::<ClassTable>(&bytes).unwrap().rows.remove(0);
    assert_eq!((row.instances, row.retained.map(|size| size.objects)), (1, Some(1)));
}
