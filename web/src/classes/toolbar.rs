//! The controls above the histogram.

use gloo::events::{EventListener, EventListenerOptions};
use hg_protocol::{Grouping, Reachability};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use crate::navigator::Navigator;
use crate::widgets::{chosen, segments, select};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) navigator: Navigator,
}

#[component]
pub(super) fn Toolbar(Props { navigator }: &Props) -> Html {
    let filter = use_node_ref();
    use_effect_with(filter.clone(), |filter| {
        let filter = filter.clone();
        let options = EventListenerOptions::enable_prevent_default();
        let listener =
            EventListener::new_with_options(&gloo::utils::document(), "keydown", options, move |event| {
                let is_typing = event.target().is_some_and(|target| target.has_type::<HtmlInputElement>());
                if !is_typing && event.dyn_ref::<KeyboardEvent>().is_some_and(|key| key.key() == "/") {
                    event.prevent_default();
                    let _ = filter.cast::<HtmlElement>().map(|filter| filter.focus());
                }
            });
        || drop(listener)
    });
    let oninput = {
        let navigator = navigator.clone();
        move |event: InputEvent| {
            let text = event.target_unchecked_into::<HtmlInputElement>().value();
            let change = |route: &mut crate::route::Route| (route.filter, route.toggled) = (text, Vec::new());
            if navigator.filter.is_empty() { navigator.go(change) } else { navigator.replace(change) }
        }
    };
    let grouping = |(grouping, title)| {
        let onclick =
            navigator.callback(move |route, _| (route.grouping, route.toggled) = (grouping, Vec::new()));
        (title, navigator.grouping == grouping, onclick)
    };
    let strengths = std::iter::once(None).chain(Reachability::ALL.map(Some)).map(|strength| {
        (
            strength.map_or("All objects".into(), |strength| strength.to_string()),
            strength == navigator.reachability,
        )
    });
    let on_strength = navigator.callback(|route, event| {
        route.reachability = chosen(&event).checked_sub(1).map(|place| Reachability::ALL[place])
    });
    let groupings = [
        (Grouping::Class, "Class"),
        (Grouping::Package, "Package"),
        (Grouping::Loader, "Loader"),
        (Grouping::Superclass, "Superclass"),
    ];
    html! {
        <div class="toolbar">
            <input
                ref={filter}
                type="search"
                aria-label="Filter classes"
                placeholder="Filter  ( / )"
                title="Names must hold every word. A word after - leaves classes out."
                spellcheck="false"
                value={navigator.filter.clone()}
                {oninput}
            />
            { segments("Group by", groupings.map(grouping)) }
            { select("Reachability", strengths, on_strength) }
            <label title="Count each class with its subclasses, and each interface with those that implement it">
                <input
                    type="checkbox"
                    checked={navigator.is_assignable()}
                    onchange={navigator.callback(|route, _| (route.assignable, route.grouping) = (!route.is_assignable(), Grouping::Class))}
                />
                { "Assignable" }
            </label>
        </div>
    }
}
