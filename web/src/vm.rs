//! What the screens that need no dump share: the process above, findings, and asking about it.

use std::rc::Rc;

use hg_protocol::{Answer, Finding, Method, ProcessSummary, Question, Session, VmQuestion, printable};
use yew::prelude::*;

use crate::code::CodeScreen;
use crate::compiler::CompilerScreen;
use crate::metaspace::MetaspaceTable;
use crate::navigator::Navigator;
use crate::route::{Route, Screen};
use crate::timeline::TimelineScreen;
use crate::use_answer::{Answered, Asked};
use crate::widgets::{CommandLine, chosen, prose, select};

#[derive(Clone, PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) navigator: Navigator,
    pub(crate) session: Rc<Session>,
    /// Among the screen's [`processes`].
    pub(crate) process: usize,
}

impl Props {
    pub(crate) fn question(&self, question: VmQuestion) -> Question {
        Question::Vm(self.process, question)
    }

    /// Among `all`, if there are several.
    pub(crate) fn choice(&self, all: &[ProcessSummary]) -> Option<Html> {
        let choices = all
            .iter()
            .enumerate()
            .map(|(place, each)| (printable(&each.to_string()).into(), place == self.process));
        (all.len() > 1).then(|| {
            select(
                "Process",
                choices,
                self.navigator.callback(|route, event| route.show_process(chosen(&event))),
            )
        })
    }

    pub(crate) fn asked(&self, question: VmQuestion) -> Option<Asked> {
        Some(Asked { dump: None, revision: self.session.revision, question: self.question(question) })
    }
}

pub(crate) fn answer_of(latest: &Option<Rc<Answered>>) -> Option<(&VmQuestion, &Answer)> {
    match latest.as_deref()? {
        Answered { asked: Asked { question: Question::Vm(_, question), .. }, answer: Ok(answer) } => {
            Some((question, answer))
        }
        _ => None,
    }
}

pub(crate) fn processes(session: &Session, screen: Screen) -> &[ProcessSummary] {
    match screen {
        Screen::Code => &session.code_caches,
        Screen::Compiler => &session.compiler_statistics,
        Screen::Timeline => &session.timelines,
        Screen::Loaders => &session.loader_lists,
        _ => &[],
    }
}

#[component]
pub(crate) fn VmScreen(props: &Props) -> Html {
    let Props { navigator, session, process } = props;
    let all = processes(session, navigator.screen);
    let title = printable(&all[*process].to_string()).to_string();
    html! {
        <main class="heap vm">
            <section class="summary" aria-label="The process">
                if let Some(choice) = props.choice(all) {
                    <h1>{ "Process" }</h1>
                    { choice }
                } else {
                    <h1 class="file-name" title={printable(&all[*process].files.join(", ")).to_string()}>{ title }</h1>
                }
            </section>
            <div class="panes">
                if navigator.screen == Screen::Code {
                    <CodeScreen ..props.clone() />
                } else if navigator.screen == Screen::Compiler {
                    <CompilerScreen ..props.clone() />
                } else if navigator.screen == Screen::Timeline {
                    <TimelineScreen ..props.clone() />
                } else {
                    <section class="pane whole" aria-label="Loaders"><MetaspaceTable vm={props.clone()} /></section>
                }
            </div>
        </main>
    }
}

pub(crate) fn findings(findings: &[Finding], navigator: &Navigator) -> Html {
    let item = |finding: &Finding| {
        let href = finding
            .evidence
            .as_ref()
            .map(|evidence| navigator.with(|route| route.show_evidence(evidence)).href());
        html! {
            <li>
                <p>
                    { prose(&finding.summary) }
                    if let Some(href) = href {
                        { " " }<a class="link" {href}>{ "Show" }</a>
                    }
                </p>
                if let Some(flags) = &finding.flags {
                    <CommandLine command={flags.clone()} />
                }
            </li>
        }
    };
    html! { <ul class="findings" aria-label="Findings">{ for findings.iter().map(item) }</ul> }
}

/// The package is dimmed, and is the first to go when there is no room.
pub(crate) fn method_name(method: &Method) -> Html {
    let class = method.class();
    let (package, simple) = class.split_at(class.rfind('.').map_or(0, |dot| dot + 1));
    let name = format!("{simple}{}{}", if class.is_empty() { "" } else { "." }, method.name());
    html! {
        <span class="method" title={printable(method.as_str()).to_string()}>
            <span class="quiet package">{ &*printable(package) }</span>
            <span>{ &*printable(&name) }</span>
            <span class="quiet parameters">{ &*printable(&method.parameters()) }</span>
        </span>
    }
}

/// A filter that came with a link, and goes at a click.
pub(crate) fn chip(text: &str, navigator: &Navigator, remove: fn(&mut Route)) -> Html {
    let text = Method::from_code_list(text)
        .map_or(text.into(), |method| format!("{}{}", method.name(), method.parameters()));
    let onclick = navigator.callback(move |route, _| remove(route));
    html! { <button class="chip" title="Remove this filter" {onclick}>{ format!("{} ×", printable(&text)) }</button> }
}

pub(crate) fn fact(title: &'static str, value: Option<impl Into<Html>>) -> Html {
    value.map(|value| html! { <div><dt>{ title }</dt><dd>{ value.into() }</dd></div> }).unwrap_or_default()
}
