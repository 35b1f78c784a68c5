//! `heapglass histogram`

use std::collections::BTreeMap;
use std::io::{self, Write};

use hg_engine::Engine;
use hg_protocol::{
    Address, Bytes, Certainty, ClassColumn, ClassRow, ClassSort, ClassTable, ClassView, Columns, DumpSummary,
    Grouped, Layout, LayoutBasis, Phase, Plural, Problem, Rows, Runtime, Scope, Share, StrengthRow, Totals,
    Unit, Value, ask, cell,
};
use serde::Serialize;

use crate::arguments::{Format, Histogram};
use crate::input::{Opened, analyse, answer, choose};
use crate::output::{self, Align, Failure};

#[derive(Default, Serialize)]
struct Report<'a> {
    dump: &'a str,
    runtime: Option<Runtime>,
    layout: Option<Layout>,
    layout_basis: Option<LayoutBasis>,
    instances: u64,
    shallow_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    reachability: Option<Split>,
    #[serde(skip_serializing_if = "Option::is_none")]
    missing_references: Option<u64>,
    partial: bool,
    classes: Vec<Class<'a>>,
    problems: &'a [Problem],
}

#[derive(Serialize)]
struct Split {
    strong: Totals,
    soft: Totals,
    weak: Totals,
    none: Totals,
}

#[derive(Serialize)]
struct Class<'a> {
    name: &'a str,
    loader: Option<Address>,
    loader_class: Option<&'a str>,
    #[serde(flatten)]
    figures: BTreeMap<&'static str, u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retained_objects: Option<u64>,
    estimate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    estimate_reason: Option<&'a str>,
}

impl<'a> From<&'a ClassRow> for Class<'a> {
    fn from(row: &'a ClassRow) -> Self {
        let figures = ClassRow::COLUMNS.iter().filter_map(|column| Some((column.key, column.value(row)?)));
        Class {
            name: &row.name,
            loader: row.loader.as_ref().and_then(|loader| loader.address),
            loader_class: row.loader.as_ref().and_then(|loader| loader.class.as_deref()),
            figures: figures.collect(),
            retained_objects: row.retained.map(|size| size.objects),
            estimate: row.certainty != Certainty::Exact,
            estimate_reason: row.caveat.as_deref(),
        }
    }
}

pub(crate) fn run(arguments: &Histogram) -> Result<(), Failure> {
    let scope =
        Scope { reachability: arguments.reachability, space: arguments.heap, query: arguments.sql.clone() };
    let for_query = |text: &String| {
        Engine::phase_for_query(text)
            .map_err(|fault| Failure::Query(text.clone(), fault, arguments.input.format))
    };
    let for_scope = arguments.sql.as_ref().map(for_query).transpose()?.max(scope.phase());
    let sorted_by = ClassRow::COLUMNS.iter().find(|column| column.sort == arguments.sort);
    let goal = match arguments {
        Histogram { retained: true, .. } => Some(Phase::ClassSizes),
        Histogram { totals: true, .. } => Some(Phase::Link),
        _ => for_scope,
    };
    let goal = goal.max(sorted_by.and_then(|column| column.phase));
    let (engine, problems) = arguments.input.open(goal)?;
    let view = ClassView {
        filter: arguments.filter.clone().unwrap_or_default(),
        scope,
        sort: arguments.sort,
        ..ClassView::default()
    };
    let rows = if arguments.totals { Rows { first: 0, count: 0 } } else { Rows::ALL };
    if goal.is_none() && engine.session().dumps.is_empty() && !engine.session().histograms.is_empty() {
        return run_on_text(arguments, &engine, problems, view);
    }
    let mut opened = Opened::among((engine, problems), &arguments.input, goal)?;
    opened.dump = analyse(&opened.engine, opened.dump.id, for_scope, &mut Vec::new());
    opened.check_space(arguments.heap)?;
    let mut table = opened.ask(ask::Classes { view, rows })?;
    table.rows.retain(|row| row.instances > 0);
    table.rows.truncate(arguments.limit.unwrap_or(u32::MAX) as usize);
    if table.rows.iter().any(|row| row.retained.is_some_and(|size| size.is_bound)) {
        opened.problems.push(Problem::new(
            "A path in this dump leads through more than 512 classes, so retained sizes are lower bounds.",
        ));
    }
    if let Some(column) = sorted_by.filter(|column| table.greatest(column).is_none()) {
        let message = format!("This dump has no figures for {}, so the order is by bytes.", column.title);
        opened.problems.push(Problem::new(message));
    }

    output::warn(&opened.problems);
    let classes = table.rows.iter().map(Class::from);
    match arguments.input.format {
        Format::Table => print_table(&table, opened.dump.shallow_bytes, Some(&opened.dump), arguments)?,
        Format::Json => output::json(&Report {
            dump: &opened.dump.name,
            runtime: Some(opened.dump.runtime),
            layout: Some(opened.dump.layout),
            layout_basis: Some(opened.dump.layout_basis),
            instances: table.instances,
            shallow_bytes: table.shallow_bytes,
            reachability: opened.dump.reachability.map(|[strong, soft, weak, none]| Split {
                strong,
                soft,
                weak,
                none,
            }),
            missing_references: opened.dump.missing_references,
            partial: opened.dump.is_partial,
            classes: classes.collect(),
            problems: &opened.problems,
        })?,
        Format::Csv if arguments.totals => output::csv_rows(StrengthRow::all_of(&opened.dump).iter())?,
        Format::Csv => print_csv(&table, Some(&opened.dump))?,
    }
    Ok(())
}

/// A histogram that a JVM printed has no loaders and no layout.
fn run_on_text(
    arguments: &Histogram,
    engine: &Engine,
    mut problems: Vec<Problem>,
    view: ClassView,
) -> Result<(), Failure> {
    let all = engine.session().histograms;
    let input = &arguments.input;
    let names: Vec<String> = all.iter().map(|histogram| histogram.name.clone()).collect();
    let place = choose(["dump", "histograms"], input.dump, &names, &mut problems)?.unwrap_or(0);
    let rows = Rows { first: 0, count: arguments.limit.unwrap_or(u32::MAX) };
    let table = answer(engine, None, ask::Histogram { place, view, rows })
        .map_err(|problem| Failure::NoAnswer(vec![problem], input.format))?;

    output::warn(&problems);
    let classes = table.rows.iter().map(Class::from);
    match input.format {
        Format::Table => print_table(&table, all[place].shallow_bytes, None, arguments)?,
        Format::Json => output::json(&Report {
            dump: &names[place],
            instances: table.instances,
            shallow_bytes: table.shallow_bytes,
            partial: all[place].is_partial,
            classes: classes.collect(),
            problems: &problems,
            ..Report::default()
        })?,
        Format::Csv => print_csv(&table, None)?,
    }
    Ok(())
}

/// Those that have figures, after the phases that ran.
fn ready_columns(table: &ClassTable, dump: Option<&DumpSummary>) -> Vec<&'static ClassColumn> {
    let has_run = |phase| dump.is_some_and(|dump| dump.has(phase));
    table.columns().filter(|column| column.phase.is_none_or(has_run)).collect()
}

fn print_csv(table: &ClassTable, dump: Option<&DumpSummary>) -> io::Result<()> {
    /// Columns are only ever added at the end, so that scripts can count them.
    const FIGURES_BEFORE_ESTIMATE: usize = 2;
    let columns = ready_columns(table, dump);
    let record = |names: [String; 3], mut figures: Vec<String>, estimate: String| {
        figures.insert(FIGURES_BEFORE_ESTIMATE, estimate);
        names.into_iter().chain(figures).collect()
    };
    let keys = columns.iter().map(|column| column.key.into()).collect();
    let header = record(["name", "loader", "loader_class"].map(String::from), keys, "estimate".into());
    let records = table.rows.iter().map(|row| {
        let class = Class::from(row);
        let names = [class.name.into(), cell(class.loader), cell(class.loader_class)];
        let figures = columns.iter().map(|column| cell(column.value(row))).collect();
        record(names, figures, class.estimate.to_string())
    });
    output::csv_records(std::iter::once(header).chain(records))
}

fn print_classes(
    out: &mut impl Write,
    table: &ClassTable,
    dump: Option<&DumpSummary>,
    all_bytes: u64,
) -> io::Result<()> {
    let columns = ready_columns(table, dump);
    let mut titles = Vec::new();
    for column in &columns {
        titles.push((if column.sort == ClassSort::Bytes { "Bytes" } else { column.title }, Align::Right));
        titles.extend(column.has_share.then_some(("Share", Align::Right)));
    }
    titles.extend([("Class", Align::Left), (if dump.is_some() { "Loader" } else { "" }, Align::Left)]);
    let cells = |row: &ClassRow| {
        let mut cells = Vec::new();
        for column in &columns {
            let figure = (column.figure)(row).filter(|figure| figure.value > 0);
            cells.push(cell(figure.map(|figure| {
                let is_estimate = column.unit == Unit::Bytes && figure.certainty == Certainty::Estimate;
                format!("{}{}", if is_estimate { "~" } else { "" }, Grouped(figure.value))
            })));
            cells.extend(
                column.has_share.then(|| cell(column.value(row).map(|bytes| Share(bytes, all_bytes)))),
            );
        }
        cells.push(row.name.clone());
        cells.push(cell(row.loader.as_ref().filter(|loader| loader.address.is_some())));
        cells
    };
    output::table(out, titles, table.rows.iter().map(cells))
}

/// In whole bytes, as the classes are, to be held against the JVM's own histogram.
fn print_strengths(out: &mut impl Write, dump: &DumpSummary) -> io::Result<()> {
    let columns = StrengthRow::printed();
    let in_full = |value| match value {
        Some(Value::Size(size)) => Grouped(size.bytes).to_string(),
        value => cell(value),
    };
    let rows = StrengthRow::all_of(dump);
    let cells =
        rows.iter().map(|row| Vec::from_iter(columns.iter().map(|column| in_full((column.value)(row)))));
    output::table(out, Vec::from_iter(columns.iter().map(|column| output::heading(column))), cells)
}

fn print_table(
    table: &ClassTable,
    all_bytes: u64,
    dump: Option<&DumpSummary>,
    arguments: &Histogram,
) -> io::Result<()> {
    let mut out = output::stdout();
    match dump.filter(|dump| arguments.totals && dump.reachability.is_some()) {
        None => print_classes(&mut out, table, dump, all_bytes)?,
        Some(dump) => print_strengths(&mut out, dump)?,
    }
    let which = arguments.heap.map(|heap| format!("{heap}: ")).into_iter();
    let which: String = which.chain(arguments.reachability.map(|kind| format!("{kind}: "))).collect();
    let objects = Plural(table.instances, "object");
    let classes = Plural(table.classes.into(), "class");
    writeln!(
        out,
        "\n{which}{objects} in {classes} take {} ({}).",
        Plural(table.shallow_bytes, "byte"),
        Bytes(table.shallow_bytes)
    )?;
    let Some(dump) = dump else { return out.flush() };
    let Layout { header, reference, array_header, alignment } = dump.layout;
    writeln!(
        out,
        "Layout ({}): header {header}, reference {reference}, array header {array_header}, alignment \
         {alignment}.",
        dump.layout_basis
    )?;
    if let Some(missing @ 1..) = dump.missing_references {
        writeln!(out, "The dump has {} to objects that it leaves out.", Plural(missing, "reference"))?;
    }
    for (row, caveat) in table.rows.iter().filter_map(|row| Some((row, row.caveat.as_ref()?))).take(8) {
        writeln!(out, "~ {} is an estimate. {caveat}", hg_protocol::printable(&row.name))?;
    }
    out.flush()
}
