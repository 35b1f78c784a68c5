//! What `metaspace` and `timeline` print alike.

use std::io::{self, Write};
use std::ops::Range;

use hg_protocol::{
    Cause, Collection, Columns, MemorySummary, Sample, Samples, Series, ask, cell, filled, printable,
};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::arguments::Format;
use crate::input::process::Process;
use crate::output::{self, Align, Failure};

/// A terminal is for an outline, and the other formats for everything.
const TABLE_ROWS: u32 = 20;

pub(crate) fn ask(
    process: &Process,
    series: Vec<Series>,
    has_object_counts: bool,
    limit: Option<u32>,
    format: Format,
) -> Result<(MemorySummary, Samples), Failure> {
    let most = limit.unwrap_or(if format == Format::Table { TABLE_ROWS } else { u32::MAX });
    let summary = process.ask(ask::MemorySummary { process: process.place })?;
    let samples = process.ask(ask::Samples { process: process.place, series, has_object_counts, most })?;
    Ok((summary, samples))
}

/// As a JSON list, with the series' own names for the figures.
pub(crate) struct Listed<'a>(pub(crate) &'a [Sample]);

struct One<'a>(&'a Sample);

impl Serialize for Listed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(One))
    }
}

impl Serialize for One<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let One(Sample { series, run, file, reading }) = self;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("seconds", &reading.seconds())?;
        series
            .figures()
            .iter()
            .try_for_each(|&(name, figure)| map.serialize_entry(name, &reading.get(figure)))?;
        match series {
            Series::Collections => {
                map.serialize_entry("kind", &reading.collection.map(Collection::keyword))?;
                map.serialize_entry("cause", &reading.cause.map(Cause::name))?
            }
            _ => map.serialize_entry("when", &reading.moment.keyword())?,
        }
        map.serialize_entry("gc_id", &reading.gc_id)?;
        map.serialize_entry("run", run)?;
        map.serialize_entry("file", file)?;
        map.end()
    }
}

fn title(name: &str) -> String {
    let words = name.replace('_', " ");
    words[..1].to_uppercase() + &words[1..]
}

/// Without the columns that no row fills, and without the run and the file where there is only one.
pub(crate) fn table(out: &mut impl Write, samples: &[Sample]) -> io::Result<()> {
    let Some(first) = samples.first() else { return Ok(()) };
    let mut columns = filled(Sample::printed(), samples.iter());
    columns.retain(|column| match column.title {
        "Run" => samples.iter().any(|sample| sample.run > 1),
        "File" => samples.iter().any(|sample| sample.file != first.file),
        _ => true,
    });
    let figures_at = columns.iter().take_while(|column| column.look.is_number()).count();
    let figure_titles = Vec::from_iter(first.series.figures().iter().map(|&(name, figure)| {
        if samples.iter().any(|sample| sample.reading.get(figure).is_some()) {
            title(name)
        } else {
            String::new()
        }
    }));
    let mut headings = Vec::from_iter(columns.iter().map(|column| output::heading(column)));
    headings.splice(figures_at..figures_at, figure_titles.iter().map(|title| (&**title, Align::Right)));
    let row = |sample| {
        let mut cells = output::cells(&columns, sample);
        cells.splice(figures_at..figures_at, Sample::values(sample).map(cell));
        cells
    };
    writeln!(out, "{}", title(first.series.keyword()))?;
    output::table(out, headings, samples.iter().map(row))?;
    writeln!(out)
}

/// A column for each of the series' figures.
pub(crate) fn csv(series: Series, samples: &[Sample]) -> io::Result<()> {
    /// Columns are only ever added at the end, so that scripts can count them.
    const FIGURES_AT: Range<usize> = 3..3;
    let (mut header, records) = Sample::csv(samples);
    header.splice(FIGURES_AT, series.figures().iter().map(|&(key, _)| key));
    let records = records.zip(samples).map(|(mut record, sample)| {
        record.splice(FIGURES_AT, sample.values().map(|value| cell(value.map(|value| value.plain()))));
        record
    });
    output::csv(header, records)
}

pub(crate) fn notes<'a>(
    out: &mut impl Write,
    samples: &Samples,
    notes: impl Iterator<Item = &'a String>,
) -> io::Result<()> {
    if samples.is_thinned {
        writeln!(out, "These rows are the peaks of longer series. --format json or csv gives all.")?;
    }
    notes.map(|note| printable(note)).try_for_each(|note| writeln!(out, "{note}"))?;
    out.flush()
}
