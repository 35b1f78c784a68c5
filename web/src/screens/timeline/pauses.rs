//! The pauses in the Timeline's range, by kind and cause.

use hg_protocol::Pauses;
use yew::prelude::*;

use crate::widgets::short_table;

pub(super) fn section(pauses: &Pauses, is_zoomed: bool) -> Option<Html> {
    let sentences = Some(pauses.sentences()).filter(|sentences| !sentences.is_empty())?;
    Some(html! {
        <>
            <h2>{ if is_zoomed { "Pauses in this range" } else { "Pauses" } }</h2>
            <p>{ sentences.join(" ") }</p>
            if !pauses.groups.is_empty() {
                { short_table("Pauses by kind and cause", &pauses.groups, |_| None) }
            }
        </>
    })
}
