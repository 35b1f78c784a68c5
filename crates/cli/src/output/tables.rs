//! Prints rows by their list of columns, aligned for a terminal or as CSV.

use std::borrow::Borrow;
use std::io::{self, Write};

use hg_protocol::{Column, Columns, Look, cell, filled, printable, spreadsheet_text};
use unicode_width::UnicodeWidthStr;

use super::capture::Answer;

pub(crate) fn csv_rows<'a, Row: Columns>(rows: impl Iterator<Item = &'a Row>) -> io::Result<()> {
    csv_made::<Row, _>(rows)
}

/// For rows that are made as they are written.
pub(crate) fn csv_made<Row: Columns, R: Borrow<Row>>(rows: impl Iterator<Item = R>) -> io::Result<()> {
    let (header, records) = Row::csv(rows);
    csv(header, records)
}

/// The rows of several tables, each after its table's name in a column `key`.
pub(crate) fn csv_tables<'a, Row: Columns>(
    key: &str,
    tables: impl Iterator<Item = (String, &'a [Row])>,
) -> io::Result<()> {
    let records = tables.flat_map(|(name, rows)| {
        Row::csv(rows).1.map(move |record| [name.clone()].into_iter().chain(record).collect())
    });
    csv([key].into_iter().chain(Row::saved().map(|column| column.key())), records)
}

pub(crate) fn csv<'a>(
    header: impl IntoIterator<Item = &'a str>,
    records: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    csv_records(std::iter::once(header.into_iter().map(String::from).collect()).chain(records))
}

pub(crate) fn csv_records(records: impl Iterator<Item = Vec<String>>) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in records {
        writer.write_record(record.iter().map(|cell| spreadsheet_text(cell).into_owned()))?;
    }
    Answer.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
}

#[derive(Clone, Copy)]
pub(crate) enum Align {
    Left,
    Right,
}

pub(crate) fn heading<Row, Sort>(column: &Column<Row, Sort>) -> (&'static str, Align) {
    (column.title, if column.look.is_number() { Align::Right } else { Align::Left })
}

pub(crate) fn cells<Row: Columns>(columns: &[&Column<Row, Row::Sort>], row: &Row) -> Vec<String> {
    columns.iter().map(|column| cell((column.value)(row))).collect()
}

/// A table of the columns that have a value in some row.
pub(crate) fn rows<'a, Row: Columns>(
    out: &mut impl Write,
    rows: impl Iterator<Item = &'a Row> + Clone,
) -> io::Result<()> {
    named_rows(out, None, rows)
}

/// The same, with `name` over the rows' names.
pub(crate) fn named_rows<'a, Row: Columns>(
    out: &mut impl Write,
    name: Option<&'static str>,
    rows: impl Iterator<Item = &'a Row> + Clone,
) -> io::Result<()> {
    let columns = filled(Row::printed(), rows.clone());
    let headings = columns.iter().map(|column| match name {
        Some(name) if column.look == Look::Name => (name, Align::Left),
        _ => heading(column),
    });
    table(out, headings.collect::<Vec<_>>(), rows.map(|row| cells(&columns, row)))
}

/// A column without a title is left out.
pub(crate) fn table<'a>(
    out: &mut impl Write,
    columns: impl AsRef<[(&'a str, Align)]>,
    rows: impl Iterator<Item = impl AsRef<[String]>>,
) -> io::Result<()> {
    /// One very long cell sticks out, rather than pushing every row apart.
    const WIDEST: usize = 48;
    let columns = columns.as_ref();
    let titles = columns.iter().map(|(title, _)| printable(title).into_owned()).collect();
    let rows = rows.map(|row| row.as_ref().iter().map(|cell| printable(cell).into_owned()).collect());
    let rows: Vec<Vec<String>> = std::iter::once(titles).chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(WIDEST);
    let widths: Vec<usize> = (0..columns.len()).map(width).collect();
    for row in &rows {
        let mut line = String::new();
        for ((cell, width), (_, align)) in
            row.iter().zip(&widths).zip(columns).filter(|(_, (title, _))| !title.is_empty())
        {
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            line.extend(match align {
                Align::Left => [cell, &*padding, "  "],
                Align::Right => [&*padding, cell, "  "],
            });
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
