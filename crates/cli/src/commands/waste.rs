//! `heapglass waste`

use std::collections::BTreeMap;
use std::io::{self, Write};

use hg_protocol::{
    Bound, Bytes, Jvm, Phase, Plural, Problem, Rows, Search, WasteKind, WasteRow, WasteTable, WasteView, ask,
    printable,
};
use serde::Serialize;

use crate::arguments::{Format, Waste};
use crate::input::Opened;
use crate::output::{self, Failure};

const TABLE_ROWS: u32 = 10;
const TABLE_HOLDERS: usize = 3;
/// Of a string: in a terminal, and for a program.
const UNITS: [u32; 2] = [60, 1 << 20];

#[derive(Serialize)]
struct Report<'a> {
    dump: &'a str,
    #[serde(flatten)]
    lists: BTreeMap<&'a str, &'a [WasteRow]>,
    wasted_bytes: BTreeMap<&'a str, Option<u64>>,
    holders: BTreeMap<&'a str, Vec<HolderReport<'a>>>,
    jvm: JvmReport<'a>,
    problems: &'a [Problem],
}

#[derive(Serialize)]
struct HolderReport<'a> {
    held_by: &'a str,
    wasted_bytes: u64,
    bound: Bound,
}

#[derive(Serialize)]
struct JvmReport<'a> {
    version: Option<&'a str>,
    name: Option<&'a str>,
    properties: BTreeMap<&'a str, &'a str>,
}

pub(crate) fn run(arguments: &Waste) -> Result<(), Failure> {
    let mut opened = Opened::new(&arguments.input, Some(Phase::Link))?;
    let format = arguments.input.format;
    let rows = Rows {
        first: 0,
        count: arguments.limit.unwrap_or(if format == Format::Table { TABLE_ROWS } else { Rows::ALL.count }),
    };
    let units = UNITS[usize::from(format != Format::Table)];
    if let Some(text) = arguments.search.clone().or(arguments.pattern.clone()) {
        return search(
            opened,
            ask::Strings { search: Search { text, is_pattern: arguments.pattern.is_some() }, units, rows },
            format,
        );
    }
    let mut tables = Vec::new();
    for kind in WasteKind::ALL {
        let table = opened.ask(ask::Waste { view: WasteView { kind, units }, rows })?;
        tables.push((kind, table));
    }
    let jvm = opened.ask(ask::Jvm {})?;
    opened.problems.extend(tables[0].1.notes.iter().map(Problem::new));

    output::warn(&opened.problems);
    match format {
        Format::Table => print(&tables, &jvm, arguments.properties)?,
        Format::Json => {
            let holders = tables.iter().map(|(kind, table)| {
                (
                    kind.keyword(),
                    table
                        .holders
                        .iter()
                        .map(|(held_by, size)| HolderReport {
                            held_by,
                            wasted_bytes: size.bytes,
                            bound: size.bound,
                        })
                        .collect(),
                )
            });
            let properties = jvm.properties.iter().map(|(key, value)| (&**key, &**value)).collect();
            output::json(&Report {
                dump: &opened.dump.name,
                lists: tables.iter().map(|(kind, table)| (kind.keyword(), &table.rows[..])).collect(),
                wasted_bytes: WasteKind::ALL
                    .map(WasteKind::keyword)
                    .into_iter()
                    .zip(tables[0].1.totals)
                    .collect(),
                holders: holders.collect(),
                jvm: JvmReport { version: jvm.version.as_deref(), name: jvm.name.as_deref(), properties },
                problems: &opened.problems,
            })?
        }
        Format::Csv => output::csv_tables(
            "kind",
            tables.iter().map(|(kind, table)| (kind.keyword().into(), &*table.rows)),
        )?,
    }
    Ok(())
}

fn print(tables: &[(WasteKind, WasteTable)], jvm: &Jvm, has_properties: bool) -> io::Result<()> {
    let mut out = output::stdout();
    for (kind, table) in tables {
        match table.totals[*kind as usize].map(Bytes) {
            Some(bytes) => writeln!(out, "{}: {bytes} could be saved. {}", kind.title(), kind.remedy())?,
            None => writeln!(out, "{}: cannot be told.", kind.title())?,
        }
        if !table.rows.is_empty() {
            output::rows(&mut out, table.rows.iter())?;
            let holders: Vec<String> = table
                .holders
                .iter()
                .take(TABLE_HOLDERS)
                .map(|(name, size)| format!("{name} ({size})"))
                .collect();
            writeln!(out, "The fields with most: {}.", printable(&holders.join(", ")))?;
        }
        writeln!(out)?;
    }
    if let Some(title) = jvm.title() {
        writeln!(out, "The JVM was {}.", printable(&title))?;
    }
    jvm.properties
        .iter()
        .filter(|_| has_properties)
        .try_for_each(|(key, value)| writeln!(out, "{}={}", printable(key), printable(value)))?;
    out.flush()
}

fn search(mut opened: Opened, question: ask::Strings, format: Format) -> Result<(), Failure> {
    let found = opened.ask(question)?;
    opened.problems.extend(found.notes.iter().map(Problem::new));
    if format == Format::Csv && found.array_count > 0 {
        let arrays = Plural(found.array_count, "array");
        opened
            .problems
            .push(Problem::new(format!("CSV lists only strings. The table and JSON also have {arrays}.")));
    }

    output::warn(&opened.problems);
    match format {
        Format::Table => {
            let mut out = output::stdout();
            output::rows(&mut out, found.rows.iter())?;
            writeln!(out, "\n{}", found.summary())?;
            out.flush()?
        }
        Format::Json => output::json(&serde_json::json!({
            "dump": opened.dump.name,
            "count": found.count,
            "strings": Vec::from_iter(found.rows.iter().filter(|one| one.is_string())),
            "array_count": found.array_count,
            "arrays": Vec::from_iter(found.rows.iter().filter(|one| !one.is_string())),
            "problems": opened.problems,
        }))?,
        Format::Csv => output::csv_rows(found.rows.iter().filter(|one| one.is_string()))?,
    }
    Ok(())
}
