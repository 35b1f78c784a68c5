//! The Waste screen: what could be saved of each kind, and the search of strings.

use hg_protocol::wire::encode;
use hg_protocol::{
    Address, Bytes, Columns, Look, Match, Matches, Rows, Search, Size, WasteKind, WasteRow, WasteTable,
    WasteView, ask, printable,
};
use wasm_bindgen::JsCast;
use yew::prelude::*;

use crate::client::use_answer;
use crate::panes::heap::Props;
use crate::route::{Navigator, Route};
use crate::widgets::{
    Column, EXPORTED_ROWS, Export, ExportButtons, Gesture, TableRow, VirtualTable, bounded, by_row, cells,
    class_name, headings, on_enter, prose, with_margin,
};

/// Rows are asked for in steps of this many. It is small, because each row is read from the file.
const ROW_STEP: u32 = 8;
const SHOWN_UNITS: u32 = 256;
const EXPORTED_UNITS: u32 = 16_384;
const NAMED_HOLDERS: usize = 4;

/// Reads the search box. Text between slashes is a regular expression.
fn search(text: &str) -> Option<Search> {
    let pattern = text.strip_prefix('/').and_then(|text| text.strip_suffix('/'));
    (!text.is_empty()).then(|| Search { text: pattern.unwrap_or(text).into(), is_pattern: pattern.is_some() })
}

fn export(route: &Route) -> Export {
    let units = EXPORTED_UNITS;
    let rows = EXPORTED_ROWS;
    match search(&route.fixes.search) {
        Some(search) => Export::of(ask::Strings { search, units, rows }),
        None => Export::of(ask::Waste { view: WasteView { kind: route.fixes.waste, units }, rows }),
    }
}

/// What the pane shows of either answer: a kind of waste, or the strings that a search found.
#[derive(Default)]
struct Listing {
    columns: Vec<Column>,
    first: u32,
    row_count: u32,
    rows: Vec<(Address, Vec<Html>)>,
    notes: Html,
    /// Shown if there are no rows.
    instead: Html,
}

fn waste_listing((asked, table): (&ask::Waste, &WasteTable)) -> Listing {
    let holder =
        |(name, bytes): &(String, Size)| html! { <li>{ bounded(*bytes) }{ text("file-name", name) }</li> };
    let holders = table.holders.iter().take(NAMED_HOLDERS).map(holder);
    Listing {
        columns: headings(&WasteRow::on_the_page(), None),
        first: asked.rows.first,
        row_count: table.row_count,
        rows: table.rows.iter().map(|row| (row.address, waste_cells(row, table.most_bytes))).collect(),
        notes: html! {
            <>
                <p>{ asked.view.kind.remedy() }{ " " }{ table.notes.join(" ") }</p>
                <ul class="holders" aria-label="The fields that hold most">{ for holders }</ul>
            </>
        },
        instead: html! { <p>{ table.totals[asked.view.kind as usize].map(|_| "None was found.") }</p> },
    }
}

fn search_listing((asked, found): (&ask::Strings, &Matches)) -> Listing {
    let cells = |one: &Match| cells(&Match::on_the_page(), one, 0, |_| None);
    let status = format!("{} {}", found.summary(), found.notes.join(" "));
    Listing {
        columns: headings(&Match::on_the_page(), None),
        first: asked.rows.first,
        row_count: found.row_count,
        rows: found.rows.iter().map(|one| (one.address, cells(one))).collect(),
        notes: html! { <p role="status">{ status }</p> },
        instead: html! {
            <p>{ "The search is case-sensitive. To ignore case, use a pattern: /(?i)text/" }</p>
        },
    }
}

fn text(class: &'static str, text: &str) -> Html {
    html! { <span {class} title={printable(text).into_owned()}>{ &*printable(text) }</span> }
}

fn waste_cells(row: &WasteRow, most_bytes: u64) -> Vec<Html> {
    cells(&WasteRow::on_the_page(), row, most_bytes, |column| {
        let preview = || row.value.as_ref().map(|value| text("preview", value));
        (column.look == Look::Name && !row.is_text())
            .then(|| html! { <>{ class_name(&row.class) }{ preview() }</> })
    })
}

fn kinds(totals: Option<[Option<u64>; 5]>, navigator: &Navigator) -> Html {
    let button = |kind: WasteKind| {
        let onclick = navigator.callback(move |route, _| {
            route.fixes.waste = kind;
            route.fixes.search.clear();
        });
        let is_pressed = navigator.fixes.waste == kind && navigator.fixes.search.is_empty();
        let total = totals.map_or("…".into(), |totals| {
            totals[kind as usize].map_or("unknown".into(), |bytes| Bytes(bytes).to_string())
        });
        html! {
            <button {onclick} aria-pressed={is_pressed.to_string()}>
                { kind.title() }
                <strong>{ total }</strong>
            </button>
        }
    };
    html! {
        <div class="kinds segments" role="group" aria-label="Kind of waste">
            { for WasteKind::ALL.map(button) }
        </div>
    }
}

#[component]
pub(crate) fn WastePane(props: &Props) -> Html {
    let navigator = &props.navigator;
    let route = &props.navigator.fixes;
    let wanted = use_state_eq(|| Rows { first: 0, count: 3 * ROW_STEP });
    let search = search(&route.search);
    let view = WasteView { kind: route.waste, units: SHOWN_UNITS };
    let waste = use_answer(search.is_none().then(|| props.asked(ask::Waste { view, rows: *wanted })));
    let strings = search.clone().map(|search| ask::Strings { search, units: SHOWN_UNITS, rows: *wanted });
    let strings = use_answer(strings.map(|question| props.asked(question)))
        .only_if(|asked| Some(&asked.search) == search.as_ref());
    // The buttons keep their totals during a search.
    let totals = use_mut_ref(|| None);
    if let Some(table) = waste.answer() {
        totals.replace(Some(table.totals));
    }
    let input = use_node_ref();
    // What is typed stays the box's own until Enter, since each search reads the file.
    use_effect_with((input.clone(), route.search.clone()), |(input, text)| {
        input.cast::<web_sys::HtmlInputElement>().iter().for_each(|input| input.set_value(text))
    });
    let found = waste.answered().map(waste_listing).or(strings.answered().map(search_listing));
    let Listing { columns, first, row_count, rows, notes, instead } = found.unwrap_or_else(|| {
        let instead = match waste.problem().or(strings.problem()) {
            Some(problem) => html! { <p role="alert">{ prose(&problem.message) }</p> },
            None => html! { <p class="slow">{ "Reading the dump…" }</p> },
        };
        Listing { instead, ..Listing::default() }
    });
    let on_gesture = {
        let navigator = navigator.clone();
        by_row(first, rows.iter().map(|&(address, _)| address).collect(), move |&address, gesture| {
            let inspect = |route: &mut Route| route.inspect(Some(address));
            if gesture == Gesture::Arrive { navigator.replace(inspect) } else { navigator.go(inspect) }
        })
    };
    let row = |(address, cells)| TableRow {
        cells,
        is_selected: navigator.object == Some(address),
        ..TableRow::default()
    };
    let on_search = on_enter(navigator, |route, text| {
        route.fixes.search = text.into();
        false
    });
    // Escape, or the box's own button, empties it without Enter.
    let on_emptied = navigator.callback(|route, event: Event| {
        let input: web_sys::HtmlInputElement = event.target_unchecked_into();
        if input.value().is_empty()
            || event.dyn_ref().is_some_and(|key: &KeyboardEvent| key.key() == "Escape")
        {
            input.set_value("");
            route.fixes.search.clear();
        }
    });
    html! {
        <>
            { kinds(*totals.borrow(), navigator) }
            <div class="toolbar">
                <input
                    ref={input}
                    type="search"
                    aria-label="Search strings"
                    placeholder="Search strings and arrays by text or /pattern/, and press Enter"
                    spellcheck="false"
                    onkeydown={on_search}
                    onkeyup={on_emptied.reform(Event::from)}
                    oninput={on_emptied.reform(Event::from)}
                />
                <ExportButtons dump={props.dump.id} table={export(navigator)} what="waste" />
            </div>
            <div class="notes">{ notes }</div>
            <VirtualTable
                id="waste"
                label="Waste"
                {columns}
                {row_count}
                {first}
                rows={rows.into_iter().map(row).collect::<Vec<_>>()}
                order={encode(&(route.waste as u8, &route.search))}
                on_view={move |view| wanted.set(with_margin(view, ROW_STEP))}
                {on_gesture}
            >
                { instead }
            </VirtualTable>
        </>
    }
}
