//! The headings and cells of a table, from its list of columns.

use hg_protocol::{Columns, Grouped, Look, Signed, Value, cell, filled, printable};
use yew::prelude::*;

use super::sorting::Sorting;
use super::table::Column;
use super::text::{bar, bounded, class_name, method_name};

pub(crate) type Listed<Row> = hg_protocol::Column<Row, <Row as Columns>::Sort>;

fn class_of(look: Look) -> &'static str {
    match look {
        Look::Name => "name",
        Look::Text => "text",
        Look::Words => "state",
        Look::Tag => "short",
        Look::Address => "address",
        Look::Number => "number short",
        Look::Figure => "number size",
        Look::Bar => "number bytes",
        Look::Drawing => "stack",
    }
}

pub(crate) fn headings<Row: Columns>(
    columns: &[&Listed<Row>],
    sorting: Option<&Sorting<Row::Sort>>,
) -> Vec<Column> {
    columns.iter().map(|column| heading(column, column.title, column.look, sorting)).collect()
}

/// Under a title and with a look that may differ from the column's own.
pub(crate) fn heading<Row, Sort: Copy + PartialEq + 'static>(
    column: &hg_protocol::Column<Row, Sort>,
    title: &'static str,
    look: Look,
    sorting: Option<&Sorting<Sort>>,
) -> Column {
    let heading = match sorting.zip(column.sort) {
        Some((sorting, sort)) => sorting.column(title, class_of(look), sort),
        None => Column::unsorted(title, class_of(look)),
    };
    Column { hint: column.hint, ..heading }
}

/// `own` gives the cells that the screen draws in its own way. Bars are shares of `most`.
pub(crate) fn cells<Row: Columns>(
    columns: &[&Listed<Row>],
    row: &Row,
    most: u64,
    own: impl Fn(&Listed<Row>) -> Option<Html>,
) -> Vec<Html> {
    let one = |column: &&Listed<Row>| {
        own(column).unwrap_or_else(|| value_cell((column.value)(row), column.look, most))
    };
    columns.iter().map(one).collect()
}

/// A few rows in full, with no bars and no sorting. `mark` gives what comes before a row's name.
pub(crate) fn short_table<Row: Columns>(
    label: &'static str,
    rows: &[Row],
    mark: impl Fn(&Row) -> Option<Html>,
) -> Html {
    let columns = filled(Row::on_the_page(), rows.iter());
    let heading = |column: &&Listed<Row>| {
        let class = classes!("quiet", column.look.is_number().then_some("number"));
        html! { <th scope="col" {class} title={column.hint}>{ column.title }</th> }
    };
    let one_cell = |column: &Listed<Row>, row| match column.look {
        Look::Name => html! { <th scope="row">{ mark(row) }{ &*printable(&cell((column.value)(row))) }</th> },
        look => {
            let class = classes!(look.is_number().then_some("number"));
            html! { <td {class}>{ value_cell((column.value)(row), Look::Figure, 0) }</td> }
        }
    };
    let one_row = |row| html! { <tr>{ for columns.iter().map(|column| one_cell(column, row)) }</tr> };
    html! {
        <table class="short-table" aria-label={label}>
            <thead><tr>{ for columns.iter().map(heading) }</tr></thead>
            <tbody>{ for rows.iter().map(one_row) }</tbody>
        </table>
    }
}

pub(crate) fn value_cell(value: Option<Value>, look: Look, most: u64) -> Html {
    let Some(value) = value else { return Html::default() };
    let text = printable(&value.to_string()).into_owned();
    let content = match value {
        Value::Class(name) => class_name(name),
        Value::Method(method) => method_name(method),
        Value::Size(size) => bounded(size),
        Value::ByteChange(change) => {
            html! { <span title={format!("{} bytes", Signed(change, Grouped))}>{ text }</span> }
        }
        Value::Text(_) if !look.is_number() => {
            html! { <span class="file-name" title={text.clone()}>{ text }</span> }
        }
        Value::Quoted(..) => html! { <span class="file-name string" title={text.clone()}>{ text }</span> },
        _ => text.into(),
    };
    match value.figure().filter(|_| look == Look::Bar) {
        Some(figure) => {
            html! { <>{ bar(figure.unsigned_abs(), most) }<span class="figure">{ content }</span></> }
        }
        None => content,
    }
}
