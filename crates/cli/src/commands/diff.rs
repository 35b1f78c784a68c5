//! `heapglass diff`

use std::io::{self, Write};
use std::path::Path;

use hg_engine::Engine;
use hg_protocol::{
    Bytes, Change, Changes, CompareBy, CompareView, Grouped, Phase, Problem, Rows, Side, Signed, ask,
};
use serde::Serialize;

use crate::arguments::{Diff, Format};
use crate::input::files::Opening;
use crate::input::kept::new_engine;
use crate::input::{analyse, answer};
use crate::output::{self, Failure};

const TABLE_ROWS: usize = 15;
const GROUPINGS: [(CompareBy, &str); 3] =
    [(CompareBy::Class, "Class"), (CompareBy::Loader, "Loader"), (CompareBy::Holder, "Holder")];

#[derive(Serialize)]
struct Report<'a> {
    before: &'a str,
    after: &'a str,
    instances_delta: i64,
    shallow_bytes_delta: i64,
    classes: Vec<Row<'a>>,
    loaders: Vec<Row<'a>>,
    holders: Vec<Row<'a>>,
    problems: &'a [Problem],
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    instances_delta: i64,
    shallow_bytes_delta: i64,
    /// These two are of after.
    instances: u64,
    shallow_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    loaders_delta: Option<i64>,
}

/// Of several in a file, the first is before and the last is after. A dump is taken before a histogram.
fn open_side(
    engine: &Engine,
    path: &Path,
    is_after: bool,
    keeps_copies: bool,
    problems: &mut Vec<Problem>,
) -> Option<(Side, String)> {
    let earlier = engine.session();
    let problem_count = problems.len();
    problems.extend(Opening::new(keeps_copies).open_into(engine, &[path.into()]));
    let session = engine.session();
    let dumps =
        session.dumps.into_iter().skip(earlier.dumps.len()).map(|dump| (Side::Dump(dump.id), dump.name));
    let histograms = session
        .histograms
        .into_iter()
        .enumerate()
        .skip(earlier.histograms.len())
        .map(|(place, each)| (Side::Histogram(place), each.name));
    let mut all: Vec<_> = dumps.collect();
    if all.is_empty() {
        all.extend(histograms);
    }
    if all.is_empty() && problems.len() == problem_count {
        problems
            .push(Problem::new(format!("{} is neither a heap dump nor a class histogram.", path.display())));
    }
    if is_after { all.pop() } else { all.into_iter().next() }
}

pub(crate) fn run(arguments: &Diff) -> Result<(), Failure> {
    arguments.resources.take();
    let engine = new_engine();
    let mut problems = Vec::new();
    let format = arguments.format;
    problems.extend(Opening::new(false).open_into(&engine, arguments.mapping.as_slice()));
    let sides = [(&arguments.before, false), (&arguments.after, true)]
        .map(|(path, is_after)| open_side(&engine, path, is_after, !arguments.no_holders, &mut problems));
    let [Some((before, before_name)), Some((after, after_name))] = sides else {
        return Err(Failure::NoAnswer(problems, format));
    };
    let dumps: Vec<_> = [before, after]
        .into_iter()
        .filter_map(|side| if let Side::Dump(dump) = side { Some(dump) } else { None })
        .collect();
    let has_holders = dumps.len() == 2 && !arguments.no_holders;
    // Each analysis makes the last one give up its memory.
    for &dump in &dumps {
        if analyse(&engine, dump, has_holders.then_some(Phase::Dominators), &mut problems)
            .has(Phase::Dominators)
        {
            problems.extend(answer(&engine, Some(dump), ask::Holders {}).err());
        }
    }
    let mut tables: [Changes; 3] = Default::default();
    for (table, (by, _)) in
        tables.iter_mut().zip(GROUPINGS).take(1 + usize::from(dumps.len() == 2) + usize::from(has_holders))
    {
        let view = CompareView {
            by,
            filter: arguments.filter.clone().unwrap_or_default(),
            ..CompareView::default()
        };
        *table = answer(&engine, None, ask::Compare { sides: [before, after], view, rows: Rows::ALL })
            .map_err(|problem| Failure::NoAnswer(vec![problem], format))?;
        keep_largest(
            &mut table.rows,
            arguments.limit.unwrap_or(if format == Format::Table { TABLE_ROWS } else { usize::MAX }),
        );
        problems
            .extend(table.notes.iter().filter(|note| !problems.contains(note)).cloned().collect::<Vec<_>>());
    }

    output::warn(&problems);
    let [classes, loaders, holders] = &tables;
    match format {
        Format::Table => print(&tables)?,
        Format::Json => output::json(&Report {
            before: &before_name,
            after: &after_name,
            instances_delta: classes.total.instances_delta(),
            shallow_bytes_delta: classes.total.bytes_delta(),
            classes: rows(classes),
            loaders: rows(loaders),
            holders: rows(holders),
            problems: &problems,
        })?,
        Format::Csv => {
            let named =
                tables.iter().zip(GROUPINGS).map(|(table, (_, by))| (by.to_lowercase(), &*table.rows));
            output::csv_tables("by", named)?
        }
    }
    Ok(())
}

/// By the size of the change either way, and in the order that they had.
fn keep_largest(rows: &mut Vec<Change>, most: usize) {
    rows.sort_by_key(|row| std::cmp::Reverse(row.bytes_delta().unsigned_abs()));
    rows.truncate(most);
    rows.sort_by_key(|row| std::cmp::Reverse(row.bytes_delta()));
}

fn rows(table: &Changes) -> Vec<Row<'_>> {
    let all = table.rows.iter().map(|change| Row {
        name: &change.name,
        instances_delta: change.instances_delta(),
        shallow_bytes_delta: change.bytes_delta(),
        instances: change.instances[1],
        shallow_bytes: change.bytes[1],
        loaders_delta: (change.loaders != [0, 0]).then(|| change.loaders_delta()),
    });
    all.collect()
}

fn print(tables: &[Changes; 3]) -> io::Result<()> {
    let mut out = output::stdout();
    for (table, (_, title)) in tables.iter().zip(GROUPINGS).filter(|(table, _)| !table.rows.is_empty()) {
        output::named_rows(&mut out, Some(title), table.rows.iter())?;
        writeln!(out)?;
    }
    let total = &tables[0].total;
    writeln!(
        out,
        "The heap went from {} to {}: {} in {} objects.",
        Bytes(total.bytes[0]),
        Bytes(total.bytes[1]),
        Signed(total.bytes_delta(), Bytes),
        Signed(total.instances_delta(), Grouped)
    )?;
    out.flush()
}
