//! Tables, bars and sentences, the same in every section.

use hg_protocol::{
    Bound, Bytes, Column, Columns, Grouped, Look, Plural, Rows, Unanswered, Value, cell, filled, printable,
};
use maud::{Markup, html};

pub(crate) const TOP: Rows = Rows { first: 0, count: 20 };

/// With what is between backticks set as code.
pub(crate) fn prose(text: &str) -> Markup {
    html! {
        @for (number, part) in printable(text).split('`').enumerate() {
            @if number % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

/// Shows an answer, or why there is none.
pub(crate) fn section<T>(answer: Result<T, Unanswered>, show: impl FnOnce(T) -> Markup) -> Markup {
    match answer {
        Ok(answer) => show(answer),
        Err(Unanswered::Problem(problem)) => html! { p.warning { (prose(&problem.message)) } },
        Err(Unanswered::Pending) => html! {},
    }
}

pub(crate) fn text(text: &str) -> Markup {
    html! { td { (printable(text)) } }
}

pub(crate) fn count(count: impl Into<Option<u64>>) -> Markup {
    html! { td.number { @if let Some(count) = count.into() { (Grouped(count)) } } }
}

/// With a bar for its share of `whole`, unless that is 0.
pub(crate) fn size(bytes: impl Into<Option<u64>>, whole: u64) -> Markup {
    let Some(bytes) = bytes.into() else { return html! { td {} } };
    let share = (whole > 0).then(|| format!("--share:{:.1}%", 100.0 * bytes as f64 / whole as f64));
    html! { td.number.bar[whole > 0] style=[share] title=(Plural(bytes, "byte")) { (Bytes(bytes)) } }
}

/// Without the columns that no row fills. Bars are shares of `whole`, unless a row has its own.
pub(crate) fn rows<'a, Row: Columns>(
    caption: &str,
    rows: impl Iterator<Item = &'a Row> + Clone,
    whole: u64,
) -> Markup {
    titled_rows(caption, Row::titled(), |column| column.title, rows, whole)
}

/// The same with only some columns, under titles that suit these rows.
pub(crate) fn titled_rows<'a, Row: Columns>(
    caption: &str,
    columns: Vec<&'static Column<Row, Row::Sort>>,
    title: impl Fn(&Column<Row, Row::Sort>) -> &'static str,
    rows: impl Iterator<Item = &'a Row> + Clone,
    whole: u64,
) -> Markup {
    let columns = filled(columns, rows.clone());
    let headings = columns.iter().map(|column| heading(title(column), column.hint, column.look.is_number()));
    let one_cell = |column: &Column<Row, _>, row: &Row| match (column.value)(row) {
        Some(Value::Size(exact)) if exact.bound == Bound::Exact => {
            size(exact.bytes, if column.look == Look::Bar { row.whole().unwrap_or(whole) } else { 0 })
        }
        value => html! { td.number[column.look.is_number()] { (printable(&cell(value))) } },
    };
    let rows = rows.map(|row| columns.iter().map(|column| one_cell(column, row)).collect());
    table(caption, headings, rows.collect())
}

pub(crate) fn heading(title: &str, hint: Option<&str>, is_number: bool) -> Markup {
    html! { th.number[is_number] scope="col" title=[hint] { (title) } }
}

/// No rows make no table.
pub(crate) fn table(
    caption: &str,
    headings: impl IntoIterator<Item = Markup>,
    rows: Vec<Vec<Markup>>,
) -> Markup {
    html! { @if !rows.is_empty() {
        table {
            caption { (printable(caption)) }
            thead { tr { @for heading in headings { (heading) } } }
            tbody { @for row in rows { tr { @for cell in row { (cell) } } } }
        }
    } }
}
