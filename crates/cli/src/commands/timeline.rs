//! `heapglass timeline`

use std::cmp::Reverse;
use std::io::{self, Write};

use hg_protocol::{
    AllocationRate, Cause, Growth, MemorySummary, NativeMemory, NativeUse, ObjectCount, PauseFigures,
    PauseGroup, PauseKind, Pauses, SampleFigure, Samples, Series, printable,
};
use serde::Serialize;

use crate::arguments::{Format, Timeline};
use crate::commands::samples::{self, Listed};
use crate::input::process::{Process, Subject};
use crate::output::{self, Failure};

const TABLE_CLASSES: usize = 15;

#[derive(Serialize)]
struct Report<'a> {
    pid: Option<u32>,
    limits: hg_protocol::Limits,
    #[serde(flatten)]
    series: std::collections::BTreeMap<&'a str, Listed<'a>>,
    /// `None` if the files tell of no pause.
    pauses: Option<PauseReport>,
    allocation: Option<AllocationRate>,
    heap_growth: Option<Growth>,
    heap_verdict: Option<&'a str>,
    object_counts: &'a [ObjectCount],
    native_reports: Vec<NativeReport<'a>>,
    findings: &'a [hg_protocol::Finding],
    notes: &'a [String],
    problems: &'a [hg_protocol::Problem],
}

#[derive(Serialize)]
struct NativeReport<'a> {
    #[serde(flatten)]
    told: &'a NativeMemory,
    parts: Vec<NativeUse>,
}

#[derive(Serialize)]
struct PauseReport {
    #[serde(flatten)]
    all: PauseFigures,
    share: Option<f64>,
    groups: Vec<GroupReport>,
}

#[derive(Serialize)]
struct GroupReport {
    kind: PauseKind,
    cause: Option<&'static str>,
    #[serde(flatten)]
    figures: PauseFigures,
}

fn pause_report(pauses: &Pauses) -> Option<PauseReport> {
    let group = |&PauseGroup { kind, cause, figures }: &PauseGroup| GroupReport {
        kind,
        cause: cause.map(Cause::name),
        figures,
    };
    Some(PauseReport {
        all: pauses.all?,
        share: pauses.share,
        groups: pauses.groups.iter().map(group).collect(),
    })
}

fn parts(native: &NativeMemory) -> Vec<NativeUse> {
    native.part_rows().into_iter().filter(|row| row.part.is_some()).map(|row| row.told).collect()
}

pub(crate) fn run(arguments: &Timeline) -> Result<(), Failure> {
    let process = Process::open(&arguments.input, Subject::Timeline)?;
    let format = arguments.input.format;
    let (summary, samples) = samples::ask(&process, Series::ALL.into(), true, arguments.limit, format)?;

    output::warn(&process.problems);
    match format {
        Format::Table => print(&summary, &samples)?,
        Format::Json => output::json(&Report {
            pid: process.summary.pid,
            limits: summary.limits,
            series: samples.series.iter().map(|(series, own)| (series.keyword(), Listed(own))).collect(),
            pauses: pause_report(&summary.pauses),
            allocation: summary.pauses.allocation,
            heap_growth: summary.heap_growth,
            heap_verdict: summary.heap_verdict.as_deref(),
            object_counts: &samples.object_counts,
            native_reports: summary
                .native
                .iter()
                .map(|told| NativeReport { told, parts: parts(told) })
                .collect(),
            findings: &summary.findings,
            notes: &summary.notes,
            problems: &process.problems,
        })?,
        Format::Csv => output::csv_made::<SampleFigure, _>(samples.figure_rows())?,
    }
    Ok(())
}

fn print(summary: &MemorySummary, samples: &Samples) -> io::Result<()> {
    let mut out = output::stdout();
    output::findings(&mut out, &summary.findings)?;
    summary.heap_verdict.iter().try_for_each(|verdict| writeln!(out, "{verdict}\n"))?;
    if let sentences @ [_, ..] = &summary.pauses.sentences()[..] {
        writeln!(out, "{}", sentences.join(" "))?;
        if !summary.pauses.groups.is_empty() {
            output::rows(&mut out, summary.pauses.groups.iter())?;
        }
        writeln!(out)?;
    }
    samples.series.iter().try_for_each(|(_, own)| samples::table(&mut out, own))?;
    if !samples.last_count().is_empty() {
        let mut counts: Vec<&ObjectCount> = samples.last_count().iter().collect();
        counts.sort_by_key(|count| Reverse(count.shallow_bytes));
        writeln!(out, "The largest classes at the last count")?;
        output::rows(&mut out, counts.iter().copied().take(TABLE_CLASSES))?;
        writeln!(out)?;
    }
    if let Some(native) = summary.native.last() {
        writeln!(out, "Where the process’s memory is, from {}", printable(&native.file))?;
        output::rows(&mut out, native.part_rows().iter())?;
        writeln!(out)?;
    }
    samples::notes(&mut out, samples, summary.notes.iter())
}
