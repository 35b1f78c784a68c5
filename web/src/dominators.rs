//! The Dominators screen: what each object alone keeps alive, as a tree or as an icicle.

mod boxes;
mod icicle;

use hg_protocol::{Stage, Subject};
use yew::prelude::*;

use crate::heap::{Needs, Props, tree_pane};
use crate::outline_table::Kind;
use crate::widgets::segments;
pub(crate) use boxes::{box_link, box_name};
use icicle::IcicleChart;

#[component]
pub(crate) fn DominatorsPane(props: &Props) -> Html {
    let navigator = &props.navigator;
    let mode = |(title, icicle)| {
        (
            title,
            navigator.shows_icicle == icicle,
            navigator.callback(move |route, _| route.shows_icicle = icicle),
        )
    };
    let lead = match navigator.shows_icicle {
        true => "A box is as wide as what its objects retain. Click one to zoom to it.",
        false => "Under each object is what would be freed with it.",
    };
    let controls = html! { <>{ segments("View", [("Tree", false), ("Icicle", true)].map(mode)) }<p class="quiet lead">{ lead }</p></> };
    if !navigator.shows_icicle {
        return tree_pane(props, Kind::Dominators, Subject::Dominated(None), controls);
    }
    html! {
        <>
            <div class="toolbar">{ controls }</div>
            <Needs heap={props.clone()} stage={Stage::Dominators}><IcicleChart ..props.clone() /></Needs>
        </>
    }
}
