//! Prints answers to standard output, and problems to standard error.

pub(crate) mod capture;
pub(crate) mod draft;
pub(crate) mod leftovers;
pub(crate) mod parquet_file;
pub(crate) mod target;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use hg_protocol::{
    Bytes, Column, Columns, Finding, Look, Mention, Problem, QueryFault, cell, filled, printable,
    spreadsheet_text,
};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::arguments::Format;
use capture::Answer;

pub(crate) enum Failure {
    Usage(String),
    NoAnswer(Vec<Problem>, Format),
    /// A part of the work failed. What was done is printed already.
    Partial(Vec<Problem>),
    /// With the query's text.
    Query(String, QueryFault, Format),
    Output(io::Error),
    /// With what is above the size.
    Gate(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Failure::Output(error)
    }
}

impl Failure {
    pub(crate) fn report(self) -> ExitCode {
        match self {
            // The reader, such as `head`, has all that it wanted.
            Failure::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Failure::Output(error) => complain("error", &format!("the answer cannot be written: {error}")),
            Failure::Gate(message) => {
                complain("error", &message);
                return ExitCode::from(3);
            }
            Failure::Usage(message) => {
                complain("error", &message);
                return ExitCode::from(2);
            }
            Failure::Query(text, fault, format) => {
                format!("error: {}", fault.pointed(&text)).lines().for_each(say);
                if format == Format::Json {
                    let problem = serde_json::json!({
                        "message": fault.to_string(),
                        "start": fault.span.start,
                        "end": fault.span.end,
                    });
                    let _ = json(&serde_json::json!({ "problems": [problem] }));
                }
            }
            Failure::Partial(problems) => {
                problems.iter().for_each(|problem| complain("error", &problem.message))
            }
            Failure::NoAnswer(problems, format) => {
                problems.iter().for_each(|problem| complain("error", &problem.message));
                if format == Format::Json {
                    let _ = json(&serde_json::json!({ "problems": problems }));
                }
            }
        }
        ExitCode::FAILURE
    }
}

fn complain(level: &str, message: &str) {
    say(&format!("{level}: {message}"));
}

/// On standard error, apart from the answer.
pub(crate) fn say(message: &str) {
    let line = printable(message);
    if !capture::takes_note(&line) {
        // With standard error closed, there is nowhere left to say so.
        let _ = writeln!(io::stderr(), "{line}");
    }
}

/// Before the answer, and part of it.
pub(crate) fn note(message: &str) -> io::Result<()> {
    writeln!(Answer, "{}\n", printable(message))
}

pub(crate) fn warn(problems: &[Problem]) {
    problems.iter().for_each(|problem| complain("warning", &problem.message));
}

pub(crate) fn stdout() -> BufWriter<Answer> {
    BufWriter::new(Answer)
}

pub(crate) fn json(answer: &impl Serialize) -> io::Result<()> {
    let mut out = stdout();
    serde_json::to_writer_pretty(&mut out, answer)?;
    writeln!(out)?;
    out.flush()
}

/// Cells past the last title are left out.
pub(crate) fn csv<const N: usize>(
    header: &[&str],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    let titles = header.iter().map(|&title| title.into()).collect();
    csv_records(std::iter::once(titles).chain(rows.map(|row| row.into_iter().take(header.len()).collect())))
}

pub(crate) fn csv_rows<'a, Row: Columns>(rows: impl Iterator<Item = &'a Row>) -> io::Result<()> {
    let header = Row::csv_header().into_iter().map(String::from).collect();
    csv_records(std::iter::once(header).chain(rows.map(Row::csv_record)))
}

/// The rows of several tables, each after its table's name in a column `key`.
pub(crate) fn csv_tables<'a, Row: Columns>(
    key: &str,
    tables: impl Iterator<Item = (String, &'a [Row])>,
) -> io::Result<()> {
    let header = [key].into_iter().chain(Row::csv_header()).map(String::from).collect();
    let records = tables.flat_map(|(name, rows)| {
        rows.iter().map(move |row| [name.clone()].into_iter().chain(row.csv_record()).collect())
    });
    csv_records(std::iter::once(header).chain(records))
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

pub(crate) fn findings(out: &mut impl Write, findings: &[Finding]) -> io::Result<()> {
    for finding in findings {
        writeln!(out, "{}: {}", finding.severity.label(), printable(&finding.summary))?;
        finding.flags.iter().try_for_each(|flags| writeln!(out, "    {}", printable(flags)))?;
        writeln!(out)?;
    }
    Ok(())
}

/// `shop.Cart 0x7ff81c28, retains 2.2 MiB: size=3`
pub(crate) fn mention(object: &Mention) -> String {
    const VALUE_LETTERS: usize = 100;
    let retains =
        object.retained_bytes.map(|bytes| format!(", retains {}", Bytes(bytes))).unwrap_or_default();
    let value = match object.value.char_indices().nth(VALUE_LETTERS) {
        _ if object.value.is_empty() => String::new(),
        Some((cut, _)) => format!(": {}…", &object.value[..cut]),
        None => format!(": {}", object.value),
    };
    format!("{} {}{retains}{value}", printable(&object.class), object.address)
}
