//! `heapglass metaspace`

use std::io::{self, Write};

use hg_protocol::{
    Address, Bound, Bytes, Check, Finding, Growth, Join, Limits, LoaderRow, LoaderTable, LoaderView,
    MemorySummary, Problem, Rows, Samples, Series, ask, printable,
};
use serde::Serialize;

use crate::arguments::{Format, Metaspace};
use crate::commands::samples::{self, Listed};
use crate::input::process::{Process, Subject};
use crate::output::{self, Failure};

const TABLE_LOADERS: usize = 20;

#[derive(Serialize)]
struct Report<'a> {
    pid: Option<u32>,
    limits: Limits,
    samples: Listed<'a>,
    loaders: Vec<Loader<'a>>,
    loader_classes: Vec<Loader<'a>>,
    checks: &'a [Check],
    growth: Option<Growth>,
    findings: &'a [Finding],
    notes: Vec<&'a String>,
    problems: &'a [Problem],
}

#[derive(Serialize)]
struct Loader<'a> {
    class: Option<&'a str>,
    name: Option<&'a str>,
    boot: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    loaders: Option<u64>,
    address: Option<Address>,
    loader_data: Option<Address>,
    classes: Option<u64>,
    used: Option<u64>,
    used_bound: Option<Bound>,
    hidden_classes: Option<u64>,
    hidden_used: Option<u64>,
    join: Option<Join>,
    instances: Option<u64>,
    shallow_bytes: Option<u64>,
    retained_bytes: Option<u64>,
    path_to: Option<Address>,
    path: Option<&'a [String]>,
}

impl<'a> From<&'a LoaderRow> for Loader<'a> {
    fn from(LoaderRow { told, group, heap, .. }: &'a LoaderRow) -> Self {
        let heap = heap.as_ref();
        Loader {
            class: told.class.as_deref(),
            name: told.name.as_deref(),
            boot: told.is_boot,
            loaders: group.map(|(loaders, _)| loaders),
            address: told.address,
            loader_data: told.loader_data,
            classes: told.classes,
            used: told.used.map(|size| size.bytes),
            used_bound: told.used.map(|size| size.bound),
            hidden_classes: told.hidden_classes,
            hidden_used: told.hidden_used.map(|size| size.bytes),
            join: heap.map(|heap| heap.join),
            instances: heap.map(|heap| heap.instances),
            shallow_bytes: heap.map(|heap| heap.shallow_bytes),
            retained_bytes: heap.and_then(|heap| Some(heap.retained?.bytes)),
            path_to: heap.and_then(|heap| heap.object),
            path: heap.map(|heap| &heap.path[..]).filter(|path| !path.is_empty()),
        }
    }
}

pub(crate) fn run(arguments: &Metaspace) -> Result<(), Failure> {
    let mut process = Process::open(&arguments.input, Subject::Metaspace)?;
    let format = arguments.input.format;
    process.join_dump(arguments.dump)?;
    let (summary, samples) = samples::ask(&process, vec![Series::Metaspace], false, arguments.limit, format)?;
    let view =
        LoaderView { is_all_open: format != Format::Table || arguments.loaders, ..LoaderView::default() };
    let table = process.ask(ask::Loaders { process: process.place, view, rows: Rows::ALL })?;
    let own = &samples.series[0].1;
    if own.is_empty() && table.rows.is_empty() && summary.checks.is_empty() {
        process.problems.push(Problem::new(
            "The files have no figures of metaspace. `heapglass timeline` shows what they have.",
        ));
    }

    output::warn(&process.problems);
    let rows = |is_group| table.rows.iter().filter(move |row| row.group.is_some() == is_group);
    match format {
        Format::Table => print(&summary, &samples, &table, arguments.loaders)?,
        Format::Json => output::json(&Report {
            pid: process.summary.pid,
            limits: summary.limits,
            samples: Listed(own),
            loaders: rows(false).map(Loader::from).collect(),
            loader_classes: rows(true).map(Loader::from).collect(),
            checks: &summary.checks,
            growth: summary.growth,
            findings: &summary.findings,
            notes: summary.notes.iter().chain(&table.notes).collect(),
            problems: &process.problems,
        })?,
        Format::Csv if arguments.loaders => output::csv_rows(table.rows.iter())?,
        Format::Csv => samples::csv(Series::Metaspace, own)?,
    }
    Ok(())
}

fn print(summary: &MemorySummary, samples: &Samples, table: &LoaderTable, lists_all: bool) -> io::Result<()> {
    let mut out = output::stdout();
    output::findings(&mut out, &summary.findings)?;
    samples::table(&mut out, &samples.series[0].1)?;
    if let Some(limit) = summary.limits.metaspace {
        writeln!(out, "The limit of metaspace is {}.\n", Bytes(limit))?;
    }
    if !table.rows.is_empty() {
        let shown = if lists_all { usize::MAX } else { TABLE_LOADERS };
        output::rows(&mut out, table.rows.iter().take(shown))?;
        writeln!(out, "{}", if table.rows.len() > shown { "--loaders lists them all.\n" } else { "" })?;
    }
    for Check { rule, holds, figures, files, cause } in &summary.checks {
        writeln!(out, "{}  {rule}", if *holds { "holds" } else { "FAILS" })?;
        writeln!(out, "       {figures} ({})", printable(&files.join(", ")))?;
        cause.iter().try_for_each(|cause| writeln!(out, "       {cause}"))?;
    }
    if !summary.checks.is_empty() {
        writeln!(out)?;
    }
    samples::notes(&mut out, samples, summary.notes.iter().chain(&table.notes))
}
