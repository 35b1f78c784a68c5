//! The page's end of the conversation with the engine.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use futures::channel::oneshot;
use gloo::events::EventListener;
use hg_protocol::ask::AnyQuestion;
use hg_protocol::wire::{decode, encode};
use hg_protocol::{DumpId, Event, Problem, Question, Request, Unanswered};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsCast;
use web_sys::{ErrorEvent, EventTarget, File, MessageEvent, WebSocket};
use yew::Callback;

use super::socket::{self, is_served};
use super::worker_pool::WorkerPool;

enum Peer {
    Workers(WorkerPool),
    Server(WebSocket),
}

struct Connection {
    peer: Peer,
    /// Messages wait here until the engine is ready.
    backlog: Option<Vec<Array>>,
    _listeners: [EventListener; 2],
}

type AnswerSender = oneshot::Sender<Result<Vec<u8>, Unanswered>>;

pub(crate) struct Client {
    /// Made when first needed, and again after a crash.
    connection: RefCell<Option<Connection>>,
    waiting: RefCell<Vec<(u32, AnswerSender)>>,
    last_ticket: Cell<u32>,
    /// A server is not tried again, since it would have forgotten what this page has set.
    is_lost: Cell<bool>,
    on_event: Callback<Event>,
    this: Weak<Client>,
}

impl PartialEq for Client {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Client {
    pub(crate) fn new(on_event: Callback<Event>) -> Rc<Client> {
        Rc::new_cyclic(|this| Client {
            connection: RefCell::default(),
            waiting: RefCell::default(),
            last_ticket: Cell::default(),
            is_lost: Cell::default(),
            on_event,
            this: this.clone(),
        })
    }

    pub(crate) fn start(&self) {
        self.connection.replace(self.connection.take().or_else(|| self.connect().ok()));
    }

    fn connect(&self) -> Result<Connection, Problem> {
        let peer = match is_served() {
            true if self.is_lost.get() => return Err(socket::lost()),
            true => Peer::Server(socket::connect()?),
            false => Peer::Workers(
                WorkerPool::start().ok_or_else(|| Problem::new("The browser would not start a worker"))?,
            ),
        };
        let target: &EventTarget = match &peer {
            Peer::Workers(pool) => &pool.lead,
            Peer::Server(socket) => socket,
        };
        let listen = |kind, read: fn(&web_sys::Event) -> Event| {
            let client = self.this.clone();
            EventListener::new(target, kind, move |event| {
                client.upgrade().iter().for_each(|client| client.receive(read(event)))
            })
        };
        let _listeners = [
            listen("message", |event| {
                let message = event.unchecked_ref::<MessageEvent>().data();
                let message = message.dyn_into().unwrap_or_else(|buffer| Uint8Array::new(&buffer));
                decode(&message.to_vec())
                    .unwrap_or_else(|| Event::Crashed(Problem::new("Its answer could not be read")))
            }),
            match peer {
                Peer::Workers(_) => listen("error", |event| {
                    Event::Crashed(Problem::new(event.dyn_ref().map(ErrorEvent::message).unwrap_or_default()))
                }),
                Peer::Server(_) => listen("close", |_| Event::Crashed(socket::lost())),
            },
        ];
        Ok(Connection { peer, backlog: Some(Vec::new()), _listeners })
    }

    fn receive(&self, event: Event) {
        match event {
            Event::Ready => {
                let backlog =
                    self.connection.borrow_mut().as_mut().and_then(|connection| connection.backlog.take());
                backlog.into_iter().flatten().for_each(|message| self.post(message));
            }
            Event::Answered { ticket, answer } => {
                let waiting = &mut *self.waiting.borrow_mut();
                if let Some((_, requester)) = waiting.extract_if(.., |(own, _)| *own == ticket).next() {
                    let _ = requester.send(answer.map(|bytes| bytes.into_vec()));
                }
            }
            Event::Crashed(_) => {
                self.is_lost.set(true);
                self.connection.take();
                self.waiting.take();
                self.on_event.emit(event);
            }
            _ => self.on_event.emit(event),
        }
    }

    fn post(&self, message: Array) {
        let mut connection = match self.connection.take().map_or_else(|| self.connect(), Ok) {
            Ok(connection) => connection,
            Err(problem) => return self.receive(Event::Crashed(problem)),
        };
        match (&mut connection.backlog, &connection.peer) {
            (Some(backlog), _) => backlog.push(message),
            (None, Peer::Workers(pool)) => {
                pool.lead.post_message(&message).expect("requests and files can be cloned")
            }
            // A socket that has failed tells so by closing.
            (None, Peer::Server(socket)) => {
                drop(socket.send_with_array_buffer_view(message.get(0).unchecked_ref()))
            }
        }
        self.connection.replace(Some(connection));
    }

    fn send_with(&self, request: &Request, files: &[File]) {
        self.post(Array::of2(&encode(request).into(), &files.iter().collect::<Array>()));
    }

    pub(crate) fn send(&self, request: &Request) {
        self.send_with(request, &[]);
    }

    pub(crate) fn open(&self, files: &[File]) {
        self.send_with(&Request::Open, files);
    }

    /// How many questions have been answered, or `None` while one is out.
    pub(crate) fn all_answered(&self) -> Option<u32> {
        self.waiting.borrow().is_empty().then(|| self.last_ticket.get())
    }

    /// The answer stays encoded, so that this code is in the page once and not for each type of question.
    pub(crate) async fn ask(
        &self,
        dump: Option<DumpId>,
        question: AnyQuestion,
    ) -> Result<Vec<u8>, Unanswered> {
        let (requester, answer) = oneshot::channel();
        self.last_ticket.update(|ticket| ticket + 1);
        let ticket = self.last_ticket.get();
        self.waiting.borrow_mut().push((ticket, requester));
        self.send(&Request::Ask { ticket, dump, question });
        answer.await.unwrap_or_else(|_| Err(Problem::new("The analysis has stopped.").into()))
    }
}

pub(crate) fn decode_answer<Q: Question>(encoded: &[u8]) -> Result<Q::Answer, Unanswered> {
    decode(encoded).ok_or_else(|| Problem::new("The analysis gave an answer that could not be read.").into())
}
