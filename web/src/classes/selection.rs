//! The pane beside the histogram: what is selected, how much of it there is, and its instances.

use hg_protocol::{Answer, Certainty, IndexState, Listing, Plural, Question, Rows, Selector};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::Props;
use super::instance_table::InstanceList;
use crate::export::ExportButtons;
use crate::route::Navigator;
use crate::state::use_controller;
use crate::use_answer::{Asked, use_answer};
use crate::widgets::{CommandLine, HIERARCHY_COMMAND, class_name, prose, size};

/// Each exported row is read from the file, and the worker answers nothing else meanwhile.
const EXPORTED_ROWS: Rows = Rows { first: 0, count: 20_000 };

#[component]
pub(super) fn SelectionPane(Props { navigator, session, dump, is_indexing, .. }: &Props) -> Html {
    let controller = use_controller();
    let view = navigator.instance_view();
    let question = Question::Listings { selection: view.selection.clone(), limit: 0 };
    let has_selection = !navigator.selected.is_empty();
    let latest =
        use_answer(has_selection.then_some(Asked { dump: dump.id, revision: session.revision, question }));
    let listings = match latest.as_deref().map(|latest| &latest.answer) {
        Some(Ok(Answer::Listings(listings))) => &listings[..],
        _ => &[],
    };
    let has_objects = listings.iter().any(|listing| listing.count > 0);
    let lacks_interfaces = listings.iter().any(|listing| listing.certainty >= Certainty::AtLeast);
    let shows_classes = listings.iter().map(|listing| listing.classes).sum::<u32>() > 1;

    let add = navigator.callback(|route, event: KeyboardEvent| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if event.key() == "Enter" {
            for name in input.value().split([' ', ',']).filter(|name| !name.is_empty()) {
                let selector = Selector::Name(name.into());
                route.selected.extend((!route.selected.contains(&selector)).then_some(selector));
            }
            input.set_value("");
        }
    });
    let id = dump.id;
    html! {
        <section class="pane selection" aria-label="Instances">
            <div class="toolbar">
                <h2>{ "Instances" }</h2>
                <input type="text" aria-label="Add classes by name" placeholder="Add classes by name" spellcheck="false" onkeydown={add} />
                if has_objects && dump.index == IndexState::Ready {
                    <ExportButtons dump={id} question={Question::Instances(view, EXPORTED_ROWS)} what="instances" />
                }
            </div>
            if has_selection {
                <ul class="selected">
                    { for listings.iter().enumerate().map(|(place, listing)| selected(navigator, place, listing)) }
                    if lacks_interfaces {
                        <li><CommandLine command={HIERARCHY_COMMAND} /></li>
                    }
                </ul>
            }
            { match &dump.index {
                _ if !has_selection => html! {
                    <div class="empty">
                        <p>{ "Select a class to list its instances." }</p>
                        <p>{ "Ctrl-click or Space adds more." }</p>
                    </div>
                },
                _ if !has_objects => html! {},
                IndexState::Ready => html! {
                    <InstanceList navigator={navigator.clone()} dump={id} revision={session.revision} {shows_classes} />
                },
                IndexState::Failed(problem) => html! { <div class="empty" role="alert"><p>{ prose(&problem.message) }</p></div> },
                IndexState::Missing if *is_indexing => html! {
                    <div class="empty"><p>{ "The instances will be listed when indexing is done." }</p></div>
                },
                IndexState::Missing => html! {
                    <div class="empty">
                        <p>{ "Listing instances needs the index, which was cancelled." }</p>
                        <button onclick={move |_| controller.index(id)}>{ "Index now" }</button>
                    </div>
                },
            } }
        </section>
    }
}

fn selected(navigator: &Navigator, place: usize, listing: &Listing) -> Html {
    let count = Plural(listing.count, "instance");
    let classes = if listing.classes > 1 {
        format!(" of {}", Plural(listing.classes.into(), "class"))
    } else {
        String::new()
    };
    let figures = match listing.certainty {
        Certainty::Exact => html! { <>{ format!("{count}{classes} · ") }{ size(listing.shallow_bytes) }</> },
        Certainty::Estimate => {
            html! { <>{ format!("{count}{classes} · ≈ ") }{ size(listing.shallow_bytes) }</> }
        }
        Certainty::AtLeast => {
            html! { <>{ format!("at least {count}{classes} · ") }{ size(listing.shallow_bytes) }</> }
        }
        Certainty::Unknown => html! { "unknown" },
    };
    let onclick = navigator.callback(move |route, _| {
        if place < route.selected.len() {
            route.selected.remove(place);
        }
    });
    html! {
        <li>
            <div class="line">
                { class_name(&listing.label) }
                <span class="figures">{ figures }</span>
                <button class="plain" {onclick} aria-label={format!("Remove {}", listing.label)}>{ "×" }</button>
            </div>
            if let Some(caveat) = &listing.caveat {
                <p class="quiet">{ prose(&caveat.message) }</p>
            }
        </li>
    }
}
