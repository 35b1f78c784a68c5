//! The Start screen, which also stands in for a screen that has no dump yet.

use std::rc::Rc;

use gloo::net::http::Request;
use hg_protocol::{Problem, Session};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::file_drop::show_picker;
use crate::frame::WorkBar;
use crate::route::Screen;
use crate::state::{Work, use_controller};
use crate::widgets::{CommandLine, HIERARCHY_COMMAND};

const SAMPLE: &str = "sample.zip";

const CAPTURES: [(&str, &str, &str); 4] = [
    (
        "A heap dump, now",
        "Pauses the JVM. Plain jcmd lists the PIDs.",
        "jcmd PID GC.heap_dump /tmp/heap.hprof",
    ),
    (
        "The same, gzipped",
        "JDK 17 and later. No need to unpack it.",
        "jcmd PID GC.heap_dump -gz=1 /tmp/heap.hprof.gz",
    ),
    (
        "A dump when memory runs out",
        "Add to the java command.",
        "-XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=/tmp",
    ),
    ("Interfaces, optionally", "JDK 11 and later. Drop it beside the dump.", HIERARCHY_COMMAND),
];

async fn fetch_sample() -> Option<web_sys::File> {
    let response = Request::get(SAMPLE).send().await.ok().filter(|response| response.ok())?;
    let file = gloo::file::File::new(SAMPLE, &response.binary().await.ok()?[..]);
    Some(AsRef::<web_sys::File>::as_ref(&file).clone())
}

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    /// The one that the link is to.
    pub(crate) screen: Screen,
    pub(crate) opening: Work,
    pub(crate) session: Rc<Session>,
}

#[component]
pub(crate) fn StartScreen(props: &Props) -> Html {
    let controller = use_controller();
    let is_fetching = use_state(|| false);
    let try_sample = {
        let is_fetching = is_fetching.clone();
        move |_| {
            let (controller, is_fetching) = (controller.clone(), is_fetching.clone());
            is_fetching.set(true);
            spawn_local(async move {
                match fetch_sample().await {
                    Some(file) => controller.open(&[file], Vec::new()),
                    None => controller.alert(Problem::new("The sample could not be loaded from this site.")),
                }
                is_fetching.set(false);
            });
        }
    };
    let (title, text) = match (
        props.screen.shows_heap(),
        props.session.dumps.is_empty() && !props.session.files.is_empty(),
    ) {
        (_, true) => {
            ("Now drop the heap dump".into(), "The class hierarchy is open, and will be joined to the dump.")
        }
        (true, _) => (
            format!("{} needs a heap dump", props.screen.title()),
            "Drop one anywhere in this window. With the same file, a link opens the same view.",
        ),
        _ => (
            "Drop a heap dump anywhere".into(),
            "See what fills the heap and what keeps it alive, with the JVM’s own sizes. HPROF from JDK 5 to 25: plain, gzip or zip.",
        ),
    };
    let capture = |&(title, note, command): &(&str, &str, &'static str)| {
        html! {
            <li>
                <div><strong>{ title }</strong><span class="quiet">{ note }</span></div>
                <CommandLine {command} />
            </li>
        }
    };
    html! {
        <main class="start">
            <section class="target">
                <h1>{ title }</h1>
                <p>{ text }</p>
                <div class="actions">
                    <WorkBar work={props.opening.clone()}>
                        <button class="primary" onclick={|_| show_picker()}>{ "Choose files" }</button>
                        <button onclick={try_sample} disabled={*is_fetching}>{ "Try a sample" }</button>
                    </WorkBar>
                </div>
                <p class="quiet">{ "Nothing is uploaded. The file is read in this tab, and the page may not contact any other site." }</p>
            </section>
            <section>
                <h2>{ "Capture the files" }</h2>
                <ul class="captures">{ for CAPTURES.iter().map(capture) }</ul>
            </section>
        </main>
    }
}
