//! The histogram.

use hg_protocol::wire::encode;
use hg_protocol::{
    Certainty, ClassColumn, ClassRow, ClassSort, ClassTable, ClassView, Grouped, Grouping, Marked, Plural,
    Problem, RetainedSize, RowKind, Rows, Selector, Unit, ask, printable,
};
use yew::prelude::*;

use super::toolbar::Toolbar;
use crate::client::use_answer;
use crate::panes::heap::{Needs, Props};
use crate::route::{Navigator, Route, toggle};
use crate::widgets::{
    Column, Export, ExportButtons, Gesture, Sorting, TableRow, VirtualTable, bar, by_row, class_name,
    expander, prose, retained, share, size, with_margin,
};

const ROW_STEP: u32 = 32;

#[component]
pub(super) fn Histogram(props: &Props) -> Html {
    let Props { navigator, dump, on_counted, .. } = props;
    let wanted = use_state_eq(|| Rows { first: 0, count: 2 * ROW_STEP });
    let question = |rows| ask::Classes { view: navigator.class_view(), rows };
    let latest = use_answer(Some(props.asked(question(*wanted))));
    let no_view = ClassView::default();
    let no_table = ClassTable::default();
    let view = latest.answered().map_or(&no_view, |(asked, _)| &asked.view);
    let first = latest.answered().map_or(0, |(asked, _)| asked.rows.first);
    let table = latest.answer().unwrap_or(&no_table);
    let on_counted = on_counted.clone();
    use_effect_with(latest.has_come().then_some(dump.id), move |dump| {
        dump.iter().for_each(|&dump| on_counted.emit(dump))
    });

    let on_gesture = {
        let navigator = navigator.clone();
        by_row(first, table.rows.clone(), move |row, gesture| act(&navigator, row, gesture))
    };
    let is_tree = view.grouping != Grouping::Class;
    let rows: Vec<TableRow> = table.rows.iter().map(|row| table_row(row, table, is_tree, props)).collect();
    let matching = navigator.with(|route| route.selected = vec![Selector::All]).href();
    let order = encode(&(
        &view.filter,
        view.grouping as u8,
        view.assignable,
        &view.scope,
        view.sort as u8,
        view.reversed,
    ));
    html! {
        <section class="pane wide histogram" aria-label="Class histogram">
            <Toolbar navigator={navigator.clone()} has_spaces={dump.spaces.is_some()} />
            <VirtualTable
                id="classes"
                label="Classes"
                columns={columns(navigator, table)}
                row_count={table.row_count}
                {first}
                {rows}
                {order}
                on_view={move |view| wanted.set(with_margin(view, ROW_STEP))}
                {on_gesture}
            >
                if let Some(phase) = navigator.scope().phase().filter(|&phase| !dump.has(phase)) {
                    <Needs heap={props.clone()} {phase} />
                } else {
                    { why_empty(latest.outcome()) }
                }
            </VirtualTable>
            <div class="totals">
                if latest.has_come() {
                    <span>
                        if view.assignable {
                            { format!("{}, with ", Plural(table.row_count.into(), "row")) }
                        }
                        { Plural(table.classes.into(), "class").to_string() }
                        { " · " }
                        <a href={matching}>
                            { Plural(table.instances, "object").to_string() }
                            { " · " }
                            { size(table.shallow_bytes) }
                        </a>
                    </span>
                    <span class="quiet file-name">{ "≈ marks an estimate. Ctrl-click selects several" }</span>
                    <ExportButtons dump={dump.id} table={Export::of(question(Rows::ALL))} what="classes" />
                }
            </div>
        </section>
    }
}

fn why_empty(outcome: Option<Result<&ClassTable, &Problem>>) -> Html {
    match outcome {
        Some(Ok(_)) => html! { <p>{ "No class matches the filter." }</p> },
        Some(Err(problem)) => html! { <p role="alert">{ prose(&problem.message) }</p> },
        None => html! { <p class="slow">{ "Finding the objects…" }</p> },
    }
}

fn act(navigator: &Navigator, row: &ClassRow, gesture: Gesture) {
    let select = |route: &mut Route| route.selected = vec![row.selector.clone()];
    match gesture {
        Gesture::Arrive => navigator.replace(select),
        Gesture::Choose | Gesture::Follow => navigator.go(select),
        Gesture::ChooseAlso => navigator.go(|route| toggle(&mut route.selected, row.selector.clone())),
        Gesture::Open | Gesture::Close if row.is_open == Some(gesture == Gesture::Close) => {
            navigator.replace(|route| toggle(&mut route.toggled, row.selector.clone()));
        }
        Gesture::Open | Gesture::Close | Gesture::Remove => {}
    }
}

pub(super) fn sorting(navigator: &Navigator) -> Sorting<'_, ClassSort> {
    Sorting {
        navigator,
        shown: (navigator.sort, navigator.reversed),
        in_route: |route| (&mut route.sort, &mut route.reversed),
        rising: &[ClassSort::Name, ClassSort::Loader],
    }
}

/// The headings of the figures. Each row's share of the heap follows its own bytes.
pub(super) fn figure_columns(navigator: &Navigator, table: &ClassTable) -> Vec<Column> {
    let mut columns = Vec::new();
    for column in table.columns() {
        let class = if column.unit == Unit::Count { "number count" } else { "number bytes" };
        columns.push(sorting(navigator).column(column.title, class, column.sort));
        columns.extend(column.has_share.then(|| Column::unsorted("Share", "number share")));
    }
    columns
}

/// The cells under `figure_columns`. With `href`, they lead to the row's objects.
pub(super) fn figure_cells(
    row: &ClassRow,
    table: &ClassTable,
    whole: u64,
    href: Option<AttrValue>,
    is_working: bool,
) -> Vec<Html> {
    let figure_cell = |column: &ClassColumn| {
        let Some(Marked { value, certainty }) = (column.figure)(row) else {
            return html! { <span class="quiet">{ if is_working { "…" } else { "" } }</span> };
        };
        let mark = match certainty {
            Certainty::Exact => None,
            Certainty::Estimate => Some("≈ "),
            Certainty::AtLeast => Some("≥ "),
            Certainty::Unknown => Some("unknown"),
        };
        let number = match (column.sort, row.retained) {
            (ClassSort::Native, _) if value == 0 => return Html::default(),
            (ClassSort::Retained, Some(size)) => retained(RetainedSize { is_bound: false, ..size }),
            _ if column.unit == Unit::Bytes => size(value),
            _ => Grouped(value).to_string().into(),
        };
        let text = html! {
            <>
                if let Some(mark) = mark {
                    <abbr title={row.caveat.clone()}>{ mark }</abbr>
                }
                { (certainty != Certainty::Unknown).then_some(number) }
            </>
        };
        html! {
            <>
                { bar(value, table.greatest(column).unwrap_or(0)) }
                if let Some(href) = &href {
                    <a {href} tabindex="-1">{ text }</a>
                } else {
                    <span class="figure">{ text }</span>
                }
            </>
        }
    };
    let mut cells = Vec::new();
    for column in table.columns() {
        cells.push(figure_cell(column));
        cells.extend(column.has_share.then(|| share(column.value(row).unwrap_or(0), whole).into()));
    }
    cells
}

fn columns(navigator: &Navigator, table: &ClassTable) -> Vec<Column> {
    let sorting = sorting(navigator);
    let names = [
        sorting.column("Class", "name", ClassSort::Name),
        sorting.column("Loader", "loader", ClassSort::Loader),
    ];
    names.into_iter().chain(figure_columns(navigator, table)).collect()
}

fn table_row(
    row: &ClassRow,
    table: &ClassTable,
    is_tree: bool,
    Props { navigator, dump, is_working, .. }: &Props,
) -> TableRow {
    let href = AttrValue::from(navigator.with(|route| route.selected = vec![row.selector.clone()]).href());
    let chosen_heap = navigator.space.zip(dump.spaces).map(|(space, all)| all[space as usize].shallow_bytes);
    let figures =
        figure_cells(row, table, chosen_heap.unwrap_or(dump.shallow_bytes), Some(href), *is_working);
    let loader = row.loader.as_ref().filter(|_| !matches!(row.selector, Selector::Loader(_))).map(|loader| {
        let title = loader.class.as_ref().map(|class| format!("{loader}, a {class}"));
        html! {
            <span class={classes!(loader.address.is_none().then_some("quiet"))} {title}>
                { &*printable(&loader.to_string()) }
            </span>
        }
    });
    TableRow {
        cells: [name_cell(row, is_tree, navigator), loader.unwrap_or_default()]
            .into_iter()
            .chain(figures)
            .collect(),
        class: classes!((row.kind == RowKind::Group).then_some("group")),
        is_selected: navigator.selected.contains(&row.selector),
        branch: is_tree.then_some((row.depth, row.is_open)),
        ..TableRow::default()
    }
}

pub(super) fn name_cell(row: &ClassRow, is_tree: bool, navigator: &Navigator) -> Html {
    let navigator = navigator.clone();
    let selector = row.selector.clone();
    let on_toggle = move |_| navigator.replace(|route| toggle(&mut route.toggled, selector.clone()));
    html! {
        <>
            { is_tree.then(|| expander(row.depth, row.is_open, Some(on_toggle.into()))) }
            if matches!(row.selector, Selector::Package(_) | Selector::Loader(_)) {
                <span class="file-name">{ &*printable(&row.name) }</span>
            } else {
                { class_name(&row.name) }
            }
        </>
    }
}
