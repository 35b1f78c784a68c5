//! The handle through which components reach the engine and change the page's state.

use std::cell::RefCell;
use std::rc::Rc;

use hg_protocol::{DumpId, Event, Leftovers, Problem, Request};
use wasm_bindgen_futures::spawn_local;
use web_sys::{File, FileSystemEntry, XmlHttpRequest};
use yew::prelude::*;

use super::connection::Client;
use super::download::{Download, download};
use super::folders::files_in;
use super::socket::is_served;
use super::state::{Action, State};

#[derive(Clone, PartialEq)]
pub(crate) struct Controller {
    pub(crate) client: Rc<Client>,
    pub(crate) dispatcher: UseReducerDispatcher<State>,
    pub(crate) downloads: Rc<RefCell<Vec<XmlHttpRequest>>>,
}

impl Controller {
    pub(crate) fn open(&self, files: &[File]) {
        self.open_beside(files, Leftovers::default());
    }

    fn open_beside(&self, files: &[File], leftovers: Leftovers) {
        if is_served() && !files.is_empty() {
            return self.alert(Problem::new(
                "This page shows only the files that `heapglass serve` was given. Start that again with the \
                 others too.",
            ));
        }
        self.dispatcher.dispatch(Action::OpenStarted(leftovers));
        self.client.open(files);
    }

    pub(crate) fn open_with_folders(&self, mut files: Vec<File>, folders: Vec<FileSystemEntry>) {
        let this = self.clone();
        spawn_local(async move {
            let mut leftovers = Leftovers::default();
            for folder in folders {
                let (inner, refusals) = files_in(folder).await;
                files.extend(inner);
                leftovers.refusals.extend(refusals);
            }
            this.open_beside(&files, leftovers);
        });
    }

    /// They open together, once all are here.
    pub(crate) fn open_urls(&self, urls: Vec<String>) {
        let this = self.clone();
        self.dispatcher.dispatch(Action::DownloadStarted);
        spawn_local(async move {
            let mut files = Vec::new();
            let mut leftovers = Leftovers::default();
            for (url, request) in urls.iter().zip(std::iter::from_fn(|| XmlHttpRequest::new().ok())) {
                if !leftovers.cancelled.is_empty() {
                    leftovers.cancelled.push(url.clone());
                    continue;
                }
                this.downloads.borrow_mut().push(request.clone());
                let dispatcher = this.dispatcher.clone();
                let outcome = download(&request, url, move |progress| {
                    dispatcher.dispatch(Action::Engine(Event::Progress(progress)))
                })
                .await;
                this.downloads.borrow_mut().retain(|other| *other != request);
                match outcome {
                    Ok(Some(Download { file, doubt })) => {
                        doubt
                            .into_iter()
                            .for_each(|doubt| this.dispatcher.dispatch(Action::Doubt(file.name(), doubt)));
                        files.push(file);
                    }
                    Ok(None) => leftovers.cancelled.push(url.clone()),
                    Err(refusal) => leftovers.refusals.push(refusal),
                }
            }
            this.open_beside(&files, leftovers);
            this.dispatcher.dispatch(Action::DownloadEnded);
        });
    }

    pub(crate) fn cancel(&self) {
        self.downloads.take().iter().for_each(|request| drop(request.abort()));
        self.client.send(&Request::Cancel);
    }

    pub(crate) fn analyse(&self, dump: DumpId) {
        self.dispatcher.dispatch(Action::AnalysisStarted(dump));
        self.client.send(&Request::Analyse(dump));
    }

    pub(crate) fn redact(&self, dump: DumpId) {
        self.dispatcher.dispatch(Action::RedactionStarted);
        self.client.send(&Request::Redact(dump));
    }

    pub(crate) fn alert(&self, problem: Problem) {
        self.dispatcher.dispatch(Action::Alert(problem));
    }

    /// A callback that sends `request`, whatever it is called with.
    pub(crate) fn sends<T>(&self, request: Request) -> Callback<T> {
        let client = self.client.clone();
        Callback::from(move |_| client.send(&request))
    }
}

#[hook]
pub(crate) fn use_controller() -> Controller {
    use_context().expect("the app provides it")
}
