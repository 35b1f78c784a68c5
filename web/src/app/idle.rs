//! The footer of a dump's screens while nothing runs.

use hg_protocol::{DumpSummary, PhaseState};
use yew::prelude::*;

use crate::client::{is_served, use_controller};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) dump: DumpSummary,
    pub(super) is_working: bool,
}

#[component]
pub(super) fn Idle(Props { dump, is_working }: &Props) -> Html {
    let controller = use_controller();
    let id = dump.id;
    let stopped = dump
        .phases
        .contains(&PhaseState::Missing)
        .then_some("The analysis was cancelled, so some figures are missing.");
    match stopped.or(dump.unfinished.as_ref().map(|problem| &*problem.message)).filter(|_| !is_working) {
        Some(message) => {
            html! {
                <>
                    <span>{ message }</span>
                    <button onclick={move |_| controller.analyse(id)}>{ "Resume" }</button>
                </>
            }
        }
        None => reassurance(),
    }
}

pub(super) fn reassurance() -> Html {
    let words = match is_served() {
        true => "The files are read where heapglass serve runs. Only what is on screen comes here.",
        false => "Everything stays in this tab. Drop more files or paste text at any time.",
    };
    html! { <span class="quiet">{ words }</span> }
}
