//! `heapglass instances`

use std::io::{self, Write};
use std::path::Path;

use hg_protocol::{
    Address, Base, Bytes, Certainty, Columns, Grouped, InstanceRow, InstanceSort, Listing, Phase, Plural,
    Problem, Scope, Selection, Selector, ask, cell, printable,
};
use serde::Serialize;

use super::breakdown;
use crate::arguments::{Format, Instances};
use crate::input::Opened;
use crate::output::{self, Failure};

#[derive(Serialize)]
struct Report<'a> {
    dump: &'a str,
    results: Vec<Found<'a>>,
    problems: &'a [Problem],
}

#[derive(Serialize)]
struct Found<'a> {
    class: &'a str,
    count: Option<u64>,
    shallow_bytes: Option<u64>,
    certainty: Certainty,
    objects: Vec<Address>,
    details: Vec<Detail<'a>>,
}

#[derive(Serialize)]
struct Detail<'a> {
    address: Address,
    class: &'a str,
    shallow_bytes: u64,
    value: &'a str,
}

impl<'a> From<&'a InstanceRow> for Detail<'a> {
    fn from(row: &'a InstanceRow) -> Self {
        Detail {
            address: row.address,
            class: &row.class,
            shallow_bytes: row.shallow_bytes,
            value: &row.value,
        }
    }
}

impl<'a> From<&'a Listing> for Found<'a> {
    fn from(listing: &'a Listing) -> Self {
        let is_known = listing.certainty != Certainty::Unknown;
        Found {
            class: &listing.label,
            count: is_known.then_some(listing.count),
            shallow_bytes: is_known.then_some(listing.shallow_bytes),
            certainty: listing.certainty,
            objects: listing.objects.iter().map(|object| object.address).collect(),
            details: listing.objects.iter().map(Detail::from).collect(),
        }
    }
}

pub(crate) fn run(mut arguments: Instances) -> Result<(), Failure> {
    // `--class` takes several names, and so swallows any files that follow it.
    while arguments.classes.len() > 1
        && let Some(file) = arguments.classes.pop_if(|last| Path::new(last).is_file())
    {
        arguments.input.files.insert(0, file.into());
    }
    let scope = Scope { space: arguments.heap, ..Scope::default() };
    let asked = arguments.breakdown.asked();
    let goal = (arguments.limit > 0).then_some(Phase::Index).or(scope.phase());
    let goal = asked.as_ref().map(|_| Phase::Dominators).or(goal);
    let (engine, problems) = arguments.input.open(goal.or(arguments.assignable.then_some(Phase::Index)))?;
    let has_interfaces =
        arguments.assignable && engine.session().dumps.iter().any(|dump| dump.has_interfaces);
    let mut opened =
        Opened::among((engine, problems), &arguments.input, goal.or(has_interfaces.then_some(Phase::Index)))?;
    opened.check_space(arguments.heap)?;
    let selectors = arguments.classes.into_iter().map(Selector::Name).collect();
    let selection = Selection { selectors, assignable: arguments.assignable, scope, ..Selection::default() };
    let limit = if opened.dump.has(Phase::Index) && asked.is_none() { arguments.limit } else { 0 };
    let listings = opened.ask(ask::Listings { selection: selection.clone(), limit })?;
    for listing in listings.iter().filter(|listing| listing.certainty != Certainty::Estimate) {
        let caveat = listing.caveat.as_ref();
        opened
            .problems
            .extend(caveat.map(|caveat| Problem::new(format!("{}: {}", listing.label, caveat.message))));
    }
    if let Some(asked) = asked {
        let limit = arguments.limit.try_into().unwrap_or(u32::MAX);
        return breakdown::run(&opened, Base::Selection(selection), asked, limit, arguments.input.format);
    }

    output::warn(&opened.problems);
    match arguments.input.format {
        Format::Table => print_tables(&listings)?,
        Format::Json => output::json(&Report {
            dump: &opened.dump.name,
            results: listings.iter().map(Found::from).collect(),
            problems: &opened.problems,
        })?,
        Format::Csv => print_csv(&listings)?,
    }
    Ok(())
}

/// A row per object, or one without an object so that the count is still there.
fn print_csv(listings: &[Listing]) -> io::Result<()> {
    // This command does not wait for the dominators.
    let columns =
        Vec::from_iter(InstanceRow::saved().filter(|column| column.sort != Some(InstanceSort::Retained)));
    let record = |listing: &Listing, object: Option<&InstanceRow>| {
        let is_known = listing.certainty != Certainty::Unknown;
        let count = if is_known { listing.count.to_string() } else { "unknown".into() };
        let cells = columns.iter().map(|column| cell(object.map(|object| column.plain(object))));
        [listing.label.clone(), count].into_iter().chain(cells).collect()
    };
    let records = listings.iter().flat_map(|listing| {
        let objects = listing.objects.iter().map(Some).chain(listing.objects.is_empty().then_some(None));
        objects.map(|object| record(listing, object))
    });
    output::csv(["asked", "count"].into_iter().chain(columns.iter().map(|column| column.key())), records)
}

fn print_tables(listings: &[Listing]) -> io::Result<()> {
    let mut out = output::stdout();
    for (number, listing) in listings.iter().enumerate() {
        let count = Plural(listing.count, "instance");
        let bytes = Bytes(listing.shallow_bytes);
        let summary = match listing.certainty {
            Certainty::Exact => format!("{count}, {bytes}"),
            Certainty::Estimate => format!("{count}, about {bytes}"),
            Certainty::AtLeast => format!("at least {count}, {bytes}"),
            Certainty::Unknown => "unknown".into(),
        };
        let spacer = if number > 0 && !listings[number - 1].objects.is_empty() { "\n" } else { "" };
        writeln!(out, "{spacer}{}: {summary}", printable(&listing.label))?;
        if listing.objects.is_empty() {
            continue;
        }
        output::rows(&mut out, listing.objects.iter())?;
        if let more @ 1.. = listing.count - listing.objects.len() as u64 {
            writeln!(out, "… and {} more; raise --limit to list them.", Grouped(more))?;
        }
    }
    out.flush()
}
