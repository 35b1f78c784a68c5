//! The Classes screen: the histogram, and beside it the instances of what is selected.

mod class_table;
mod instance_table;
mod selection;
mod summary;
mod toolbar;

use std::rc::Rc;

use hg_protocol::{DumpId, DumpSummary, Rows, Session};
use yew::prelude::*;

use crate::route::Navigator;
use class_table::Histogram;
use selection::SelectionPane;
use summary::Summary;

#[derive(Clone, PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) navigator: Navigator,
    pub(crate) session: Rc<Session>,
    pub(crate) dump: DumpSummary,
    pub(crate) is_indexing: bool,
    /// Called when the dump's counts are first rendered.
    pub(crate) on_counted: Callback<DumpId>,
}

#[component]
pub(crate) fn ClassesScreen(props: &Props) -> Html {
    html! {
        <main class="classes">
            <Summary ..props.clone() />
            <div class="panes">
                <Histogram ..props.clone() />
                <SelectionPane ..props.clone() />
            </div>
        </main>
    }
}

/// The rows in view and some around them, in steps, so that not every scrolled row is a question.
fn with_margin(view: Rows, step: u32) -> Rows {
    let first = (view.first / step).saturating_sub(1) * step;
    Rows { first, count: (view.first - first + view.count).next_multiple_of(step) + step }
}
