//! A table that draws only the rows in view, and works by keyboard.

mod gesture;
mod places;
mod scroll_bar;
mod scrolling;

use hg_protocol::Rows;
use web_sys::Element;
use yew::prelude::*;

use super::use_size;
use gesture::key_gesture;
pub(crate) use gesture::{Gesture, by_row};
use places::{recall, remember};
use scroll_bar::use_scroll_bar;
use scrolling::{ROW_PIXELS, Scrolling};

#[derive(Clone, PartialEq)]
pub(crate) struct Column {
    pub(crate) title: AttrValue,
    pub(crate) hint: Option<&'static str>,
    pub(crate) class: &'static str,
    /// `Some(true)` if the table is sorted by it in rising order.
    pub(crate) is_ascending: Option<bool>,
    pub(crate) on_sort: Option<Callback<MouseEvent>>,
}

impl Column {
    pub(crate) fn unsorted(title: impl Into<AttrValue>, class: &'static str) -> Column {
        Column { title: title.into(), hint: None, class, is_ascending: None, on_sort: None }
    }
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct TableRow {
    pub(crate) cells: Vec<Html>,
    pub(crate) class: Classes,
    pub(crate) is_selected: bool,
    /// Its depth in a tree, and whether it is open if it has children.
    pub(crate) branch: Option<(u32, Option<bool>)>,
    /// A click opens or closes it, so the second of a double click must not.
    pub(crate) toggles_on_click: bool,
}

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    /// Also names it for the style sheet.
    pub(crate) id: &'static str,
    pub(crate) label: &'static str,
    pub(crate) columns: Vec<Column>,
    pub(crate) row_count: u32,
    /// The rows at hand, from `first` on.
    pub(crate) first: u32,
    pub(crate) rows: Vec<TableRow>,
    /// The table goes back to its top when this changes, or after Back to where it was.
    /// It is the encoded parts of the view that decide the rows.
    pub(crate) order: Vec<u8>,
    /// A row to bring into view, whenever this changes.
    #[prop_or_default]
    pub(crate) reveal: Option<u32>,
    pub(crate) on_view: Callback<Rows>,
    pub(crate) on_gesture: Callback<(u32, Gesture)>,
    /// Shown instead of rows, if there are none.
    #[prop_or_default]
    pub(crate) children: Html,
}

/// A key can lead to a row that has not arrived yet. Its gesture then waits for the row.
#[hook]
fn use_deferred_gestures(props: &Props) -> Callback<(u32, Gesture)> {
    let waiting = use_mut_ref(|| None::<(u32, Gesture)>);
    let at_hand = props.first..props.first + props.rows.len() as u32;
    let on_gesture = props.on_gesture.clone();
    let deliver = Callback::from(move |gesture: Option<(u32, Gesture)>| {
        let gesture = gesture.or(waiting.take());
        match gesture.filter(|(row, _)| at_hand.contains(row)) {
            Some(gesture) => on_gesture.emit(gesture),
            None => drop(waiting.replace(gesture)),
        }
    });
    let again = deliver.clone();
    use_effect(move || again.emit(None));
    deliver.reform(Some)
}

#[component]
pub(crate) fn VirtualTable(props: &Props) -> Html {
    let scroller = use_node_ref();
    let filler = use_node_ref();
    let [_, height] = use_size(scroller.clone());
    let scrolling = Scrolling { rows: props.row_count, fitting: (height / ROW_PIXELS).saturating_sub(1) };
    let top_state = use_state_eq(|| 0);
    let active_state = use_state_eq(|| None::<u32>);
    let set_top = top_state.setter();
    let set_active = active_state.setter();
    let top = (*top_state).min(scrolling.last_top());
    let active = active_state.filter(|&row| row < props.row_count);

    use_scroll_bar(scroller.clone(), filler.clone(), scrolling, top, set_top.clone());
    let id = props.id;
    let last_order = use_mut_ref(|| None);
    let is_settled = last_order.borrow().as_ref() == Some(&props.order);
    let place = is_settled.then(|| (props.order.clone(), (*top_state, *active_state)));
    use_effect(move || place.into_iter().for_each(|(order, place)| remember(id, &order, place)));
    use_effect_with((props.order.clone(), props.reveal, height > 0), move |(order, reveal, _)| {
        let is_new_order = last_order.replace(Some(order.clone())).as_ref() != Some(order);
        if let Some((top, active)) = recall(id, order).filter(|_| is_new_order && reveal.is_none()) {
            top_state.set(top);
            active_state.set(active);
        } else if is_new_order || reveal.is_some() {
            let top = if is_new_order { 0 } else { top };
            let hidden = reveal.filter(|&row| height > 0 && scrolling.reveal(top, row) != top);
            top_state.set(hidden.map_or(top, |row| row.saturating_sub(scrolling.fitting / 2)));
            active_state.set(*reveal);
        }
    });
    let in_view = Rows { first: top, count: scrolling.fitting + 1 };
    let on_view = props.on_view.clone();
    use_effect_with(in_view, move |&rows| on_view.emit(rows));

    let reveal = set_top.clone();
    use_effect_with(scrolling.fitting, move |_| {
        active.into_iter().for_each(|row| reveal.set(scrolling.reveal(top, row)))
    });
    let on_key_gesture = use_deferred_gestures(props);

    let onkeydown = {
        let on_gesture = on_key_gesture;
        let set_active = set_active.clone();
        let scroller = scroller.clone();
        move |event: KeyboardEvent| {
            let is_on_table = event.target_dyn_into() == scroller.get() && !event.alt_key();
            let pressed = key_gesture(&event, active, top, scrolling).filter(|_| is_on_table);
            if let Some((row, gesture)) = pressed {
                event.prevent_default();
                set_active.set(Some(row));
                set_top.set(scrolling.reveal(top, row));
                gesture.into_iter().for_each(|gesture| on_gesture.emit((row, gesture)));
            }
        }
    };
    let row = |index: u32| {
        let placeholder = TableRow::default();
        let row = index
            .checked_sub(props.first)
            .and_then(|place| props.rows.get(place as usize))
            .unwrap_or(&placeholder);
        let on_gesture = props.on_gesture.clone();
        let set_active = set_active.clone();
        let toggles_on_click = row.toggles_on_click;
        let onclick = move |event: MouseEvent| {
            set_active.set(Some(index));
            // Such a link or button leads somewhere else than its row does.
            if event.target_unchecked_into::<Element>().closest(".own").is_ok_and(|own| own.is_some()) {
                return;
            }
            event.prevent_default();
            let gesture = match event.detail() {
                _ if event.ctrl_key() || event.meta_key() => Gesture::ChooseAlso,
                2.. if toggles_on_click => return,
                2 => Gesture::Follow,
                _ => Gesture::Choose,
            };
            on_gesture.emit((index, gesture));
        };
        let cell = |(place, column): (usize, &Column)| {
            html! {
                <div role="gridcell" class={column.class}>{ row.cells.get(place).cloned() }</div>
            }
        };
        html! {
            <div
                role="row"
                id={format!("{}-{index}", props.id)}
                class={classes!("row", row.class.clone(), (active == Some(index)).then_some("active"))}
                aria-rowindex={(u64::from(index) + 2).to_string()}
                aria-selected={row.is_selected.to_string()}
                aria-level={row.branch.map(|(depth, _)| (depth + 1).to_string())}
                aria-expanded={row.branch.and_then(|(_, is_open)| is_open).map(|is_open| is_open.to_string())}
                {onclick}
            >
                { for props.columns.iter().enumerate().map(cell) }
            </div>
        }
    };
    let shown = top..top.saturating_add(in_view.count).min(props.row_count);
    let active_id = active.filter(|row| shown.contains(row)).map(|row| format!("{}-{row}", props.id));
    html! {
        <div class="table-frame">
            <div
                ref={scroller}
                id={props.id}
                class="table"
                role={if props.rows.iter().any(|row| row.branch.is_some()) { "treegrid" } else { "grid" }}
                tabindex="0"
                aria-label={props.label}
                aria-rowcount={(u64::from(props.row_count) + 1).to_string()}
                aria-activedescendant={active_id}
                {onkeydown}
            >
                <div class="viewport" role="rowgroup">
                    <div role="row" class="row head" aria-rowindex="1">
                        { for props.columns.iter().map(column_header) }
                    </div>
                    { for shown.clone().map(row) }
                </div>
                <div ref={filler} role="presentation" />
            </div>
            if props.row_count == 0 {
                <div class="empty">{ props.children.clone() }</div>
            }
        </div>
    }
}

/// The rows in view and some around them, in steps, so that not every scrolled row is a question.
pub(crate) fn with_margin(view: Rows, step: u32) -> Rows {
    let first = (view.first / step).saturating_sub(1) * step;
    Rows { first, count: (view.first - first + view.count).next_multiple_of(step) + step }
}

/// A row's indent, and its triangle if it has children. Without `on_toggle`, a click on it is the row's.
pub(crate) fn expander(depth: u32, is_open: Option<bool>, on_toggle: Option<Callback<MouseEvent>>) -> Html {
    // Deep rows are indented less and less, to leave room for their names.
    let indent = depth.min(6) * 14 + depth.saturating_sub(6).min(20) * 5;
    let onclick = is_open.and(on_toggle);
    html! {
        <svg
            class={classes!("twisty", onclick.as_ref().map(|_| "own"))}
            width={(indent + 18).to_string()}
            height="24"
            aria-hidden="true"
            {onclick}
        >
            if let Some(is_open) = is_open {
                <path
                    d={format!("M{indent} 12{}", if is_open { "m2-2h9l-4.5 5z" } else { "m4-4.5v9l5-4.5z" })}
                />
            }
        </svg>
    }
}

fn column_header(column: &Column) -> Html {
    let sort = column.is_ascending.map(|is_ascending| if is_ascending { "ascending" } else { "descending" });
    html! {
        <div role="columnheader" class={column.class} title={column.hint} aria-sort={sort}>
            if let Some(onclick) = &column.on_sort {
                <button {onclick}>{ &column.title }</button>
            } else {
                { &column.title }
            }
        </div>
    }
}
