//! The instances of the selected classes, and the whole preview of one of them.

use hg_protocol::{
    Answer, DumpId, InstanceRow, InstanceSort, InstanceTable, Plural, Question, Rows, printable,
};
use yew::prelude::*;

use super::with_margin;
use crate::route::Navigator;
use crate::use_answer::{Asked, use_answer};
use crate::widgets::{Column, TableRow, VirtualTable, prose, size};

/// Small, because each row is read from the file.
const ROW_STEP: u32 = 8;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) navigator: Navigator,
    pub(super) dump: DumpId,
    pub(super) revision: u32,
    pub(super) shows_classes: bool,
}

#[component]
pub(super) fn InstanceList(props: &Props) -> Html {
    let Props { ref navigator, dump, revision, shows_classes } = *props;
    let view = navigator.instance_view();
    let order = navigator
        .with(|route| {
            (route.filter, route.toggled, route.sort, route.reversed) =
                (view.selection.filter.clone(), Vec::new(), Default::default(), false)
        })
        .href();
    let wanted = use_state_eq(|| None::<Rows>);
    let active = use_state_eq(|| None::<u32>);
    let latest = use_answer(wanted.map(|rows| Asked {
        dump,
        revision,
        question: Question::Instances(view.clone(), rows),
    }));
    let set_active = active.setter();
    use_effect_with(order.clone(), move |_| set_active.set(None));

    let no_table = InstanceTable::default();
    let (first, table, problem) =
        match latest.as_deref().map(|latest| (&latest.asked.question, &latest.answer)) {
            // The rows of another selection must not pass for this one's.
            Some((Question::Instances(asked, _), _)) if *asked != view => (0, &no_table, None),
            Some((Question::Instances(_, rows), Ok(Answer::Instances(table)))) => (rows.first, table, None),
            Some((_, Err(problem))) => (0, &no_table, Some(problem)),
            _ => (0, &no_table, None),
        };
    let column = |title, class, sort| Column {
        title,
        class,
        is_ascending: (view.sort == sort).then_some((sort != InstanceSort::Bytes) != view.reversed),
        on_sort: Some(navigator.callback(move |route, _| {
            (route.instances_reversed, route.instance_sort) =
                (route.instance_sort == sort && !route.instances_reversed, sort);
        })),
    };
    let columns = [
        Some(column("Address", "address", InstanceSort::Address)),
        Some(column("Size", "number size", InstanceSort::Bytes)),
        shows_classes.then(|| column("Class", "name", InstanceSort::Class)),
        Some(Column { title: "Value", class: "value", is_ascending: None, on_sort: None }),
    ];
    let row = |(row, index): (&InstanceRow, u32)| {
        let class = shows_classes.then(|| {
            let name = printable(&row.class);
            html! { <span class="file-name" title={name.to_string()}>{ name.rsplit('.').next() }</span> }
        });
        let cells = [
            Some(row.address.to_string().into()),
            Some(size(row.shallow_bytes)),
            class,
            Some(row.value.clone().into()),
        ];
        TableRow {
            cells: cells.into_iter().flatten().collect(),
            is_selected: *active == Some(index),
            ..TableRow::default()
        }
    };
    let rows: Vec<TableRow> = table.rows.iter().zip(first..).map(row).collect();
    let detail = active.and_then(|index| table.rows.get(index.checked_sub(first)? as usize));
    html! {
        <>
            <VirtualTable
                id="instances"
                label="Instances"
                columns={columns.into_iter().flatten().collect::<Vec<_>>()}
                row_count={table.row_count}
                {first}
                {rows}
                {order}
                on_view={move |view| wanted.set(Some(with_margin(view, ROW_STEP)))}
                on_gesture={move |(index, _)| active.set(Some(index))}
            >
                if let Some(problem) = problem {
                    <p role="alert">{ prose(&problem.message) }</p>
                } else {
                    <p class="slow">{ "Listing…" }</p>
                }
            </VirtualTable>
            if let Some(row) = detail {
                <div class="detail" tabindex="0">
                    <p class="quiet">{ format!("{} at {}, {}", printable(&row.class), row.address, Plural(row.shallow_bytes, "byte")) }</p>
                    <code>{ &row.value }</code>
                </div>
            }
        </>
    }
}
