//! The Start screen, which also stands in for a screen that has no files yet.

mod captures;

use std::rc::Rc;

use hg_protocol::Session;
use yew::prelude::*;

use crate::client::{Work, is_served, use_controller};
use crate::route::{Screen, sides};
use crate::widgets::{CommandLine, WorkBar, show_picker};
use captures::{
    CODE_CAPTURES, COMPILER_CAPTURES, Capture, HEAP_CAPTURES, MEMORY_CAPTURES, RECORDING_CAPTURES,
};

const SAMPLE: &str = "sample.zip";
const PRIVACY: &str =
    "Nothing is uploaded. The file is read in this tab, and the page may not contact any other site.";

const SERVED: &str =
    "This page shows the files that heapglass serve was given. Start that again with the others too.";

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
    let try_sample = move |_| controller.open_urls(vec![SAMPLE.into()]);
    let session = &props.session;
    let has_only_additions = !session.files.is_empty() && !Screen::Overview.has_input(session);
    let (title, text) = match props.screen {
        Screen::Code => (
            "Code needs a list of the code cache".into(),
            "Drop or paste jcmd output, a perf map, an hs_err file or a “CodeCache is full” warning. No \
             heap dump is needed.",
        ),
        Screen::Compiler => (
            "Compiler needs memory statistics".into(),
            "Drop or paste the output of Compiler.memory, or of a JVM that prints MemStat lines. No heap \
             dump is needed.",
        ),
        Screen::Timeline => (
            "Timeline needs a log, a recording or a snapshot".into(),
            "Drop GC logs, a JFR recording, jstat or jcmd output, an hsperfdata file or an hs_err file. No \
             heap dump is needed.",
        ),
        Screen::Allocations => (
            "Allocations needs a JFR recording".into(),
            "Drop one that has samples of allocations or of old objects. No heap dump is needed.",
        ),
        Screen::Compare => (
            ["Compare needs two dumps", "Now drop the second one"][sides(session).len().min(1)].into(),
            "Drop heap dumps or class histograms of one program, taken some time apart. Only one dump is \
             analysed at a time.",
        ),
        _ if has_only_additions => (
            "Now drop the heap dump".into(),
            "What is open only adds to other files: a class hierarchy to a dump, and flags to a GC log.",
        ),
        Screen::Start => (
            "Drop a heap dump anywhere".into(),
            "See what fills the heap and what keeps it alive, with the JVM’s own sizes. HPROF from JDK 5 to \
             25 and Android: plain, gzip, zstd, zip or tar. For metaspace, the code cache and memory over \
             time, drop GC logs, JFR recordings or jcmd output, or their whole folder.",
        ),
        screen => (
            format!("{} needs a heap dump", screen.title()),
            "Drop one anywhere in this window. With the same file, a link opens the same view.",
        ),
    };
    let (title, text) = match (is_served(), props.screen) {
        (false, _) => (title, text),
        (true, _) if session.files.is_empty() => {
            ("No file is open".into(), "Reload to see the files on the server.")
        }
        (true, Screen::Start) => ("To see more, give more files".into(), SERVED),
        (true, Screen::Compare) => ("Compare needs two dumps".into(), SERVED),
        (true, _) => (title, SERVED),
    };
    let captures: &[&[Capture]] = match props.screen {
        Screen::Start => &[&HEAP_CAPTURES, &MEMORY_CAPTURES, &CODE_CAPTURES, &COMPILER_CAPTURES],
        Screen::Code => &[&CODE_CAPTURES],
        Screen::Compiler => &[&COMPILER_CAPTURES],
        Screen::Timeline => &[&MEMORY_CAPTURES],
        Screen::Allocations => &[&RECORDING_CAPTURES],
        Screen::Loaders => &[&HEAP_CAPTURES[..1], &MEMORY_CAPTURES[..1], &MEMORY_CAPTURES[3..4]],
        _ => &[&HEAP_CAPTURES],
    };
    let capture = |&(title, note, command): &Capture| {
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
                        if !is_served() {
                            <button class="primary" onclick={|_| show_picker()}>{ "Choose files" }</button>
                            <button onclick={try_sample}>{ "Try a sample" }</button>
                        }
                    </WorkBar>
                </div>
                <p class="quiet">{ (!is_served()).then_some(PRIVACY) }</p>
            </section>
            <section>
                <h2>{ "Capture the files" }</h2>
                <ul class="captures">{ for captures.iter().copied().flatten().map(capture) }</ul>
            </section>
        </main>
    }
}
