//! `heapglass object`

mod rows;

use std::io::{self, Write};

use hg_protocol::{
    Address, Base, Bytes, FieldReport, Grouped, Locator, Mention, ObjectReport, PathStep, Phase, Plural,
    Problem, Reachability, RootNote, Space, ask, printable,
};
use serde::Serialize;

use super::{breakdown, payload};
use crate::arguments::{Format, Object};
use crate::input::Opened;
use crate::output::{self, Failure, mention};
use rows::{Part, StepRun};

#[derive(Serialize)]
struct Report<'a> {
    dump: &'a str,
    address: Address,
    class: &'a str,
    value: &'a str,
    shallow_bytes: u64,
    retained_bytes: Option<u64>,
    retained_objects: Option<u64>,
    reachability: Option<Reachability>,
    #[serde(skip_serializing_if = "Option::is_none")]
    heap: Option<Space>,
    #[serde(skip_serializing_if = "Option::is_none")]
    native_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retained_native_bytes: Option<u64>,
    dominator: Option<&'a Mention>,
    fields: &'a [FieldReport],
    length: Option<u64>,
    elements: &'a [FieldReport],
    root: Option<&'a RootNote>,
    path: &'a [PathStep],
    notes: &'a [String],
    partial: bool,
    problems: &'a [Problem],
}

pub(crate) fn run(arguments: &Object) -> Result<(), Failure> {
    let draft = payload::begin(arguments)?;
    let wants_payload = draft.is_some() || arguments.form.is_some();
    let opened =
        Opened::new(&arguments.input, Some(if wants_payload { Phase::Link } else { Phase::Dominators }))?;
    let object = arguments
        .at
        .map_or_else(|| Locator::Static(arguments.field.clone().unwrap_or_default()), Locator::At);
    let question =
        ask::ObjectDetails { object, excluded: arguments.exclude.clone(), elements: arguments.limit };
    let report = opened.ask(question)?;
    let summary = &report.summary;
    if wants_payload {
        return payload::run(&opened, summary, arguments, draft);
    } else if let Some(asked) = arguments.breakdown.asked() {
        let base = Base::Object(summary.object.address);
        return breakdown::run(&opened, base, asked, arguments.limit, arguments.input.format);
    }

    output::warn(&opened.problems);
    match arguments.input.format {
        Format::Table => print(&report)?,
        Format::Json => output::json(&Report {
            dump: &opened.dump.name,
            address: summary.object.address,
            class: &summary.object.class,
            value: &summary.object.value,
            shallow_bytes: summary.shallow_bytes,
            retained_bytes: summary.retained.map(|size| size.bytes),
            retained_objects: summary.retained.map(|size| size.objects),
            reachability: summary.reachability,
            heap: summary.space,
            native_bytes: summary.native_bytes,
            retained_native_bytes: summary.retained_native_bytes,
            dominator: summary.dominator.as_ref(),
            fields: &report.fields,
            length: report.length,
            elements: &report.elements,
            root: report.path_root.as_ref(),
            path: &report.path,
            notes: &report.notes,
            partial: opened.dump.is_partial,
            problems: &opened.problems,
        })?,
        Format::Csv => output::csv_rows(Part::all_of(&report).iter())?,
    }
    Ok(())
}

fn print(report: &ObjectReport) -> io::Result<()> {
    let mut out = output::stdout();
    let summary = &report.summary;
    writeln!(out, "{} {}", printable(&summary.object.class), summary.object.address)?;
    if !summary.object.value.is_empty() {
        writeln!(out, "  Value      {}", summary.object.value)?;
    }
    writeln!(out, "  Shallow    {}", Plural(summary.shallow_bytes, "byte"))?;
    if let Some(size) = summary.retained {
        writeln!(
            out,
            "  Retained   {} ({}) in {}",
            Plural(size.bytes, "byte"),
            Bytes(size.bytes),
            Plural(size.objects, "object")
        )?;
        let dominator =
            summary.dominator.as_ref().map_or("none: no one object is on all paths to it".into(), mention);
        writeln!(out, "  Dominator  {dominator}")?;
    }
    if let Some(retained) = summary.retained_native_bytes {
        writeln!(
            out,
            "  Native     {} of its own, {} retained",
            Bytes(summary.native_bytes.unwrap_or(0)),
            Bytes(retained)
        )?;
    }
    if let Some(space) = summary.space {
        writeln!(out, "  Heap       {}", space.keyword())?;
    }
    for (kind, title, all) in [("field", "Field", &report.fields), ("element", "Element", &report.elements)] {
        if !all.is_empty() {
            writeln!(out)?;
            let parts = Vec::from_iter(all.iter().map(|field| Part::of_field(kind, field)));
            output::named_rows(&mut out, Some(title), parts.iter())?;
        }
    }
    if let more @ 1.. = report.length.unwrap_or(0).saturating_sub(report.elements.len() as u64) {
        writeln!(out, "… and {} more; raise --limit to list them.", Grouped(more))?;
    }
    writeln!(out)?;
    if let Some(root) = &report.path_root {
        writeln!(out, "Root: {}. {}", root.kind, root.meaning)?;
        output::rows(&mut out, StepRun::all_of(&report.path).iter())?;
    }
    report.notes.iter().try_for_each(|note| writeln!(out, "{}", printable(note)))?;
    out.flush()
}
