//! `heapglass histogram`

use std::io::{self, Write};

use hg_protocol::{
    Address, Answer, Bytes, Certainty, ClassRow, ClassSort, ClassTable, ClassView, DumpSummary, Grouped,
    Layout, LayoutBasis, Plural, Problem, Question, Rows,
};
use serde::Serialize;

use crate::arguments::{Format, Histogram, Sort};
use crate::input::Opened;
use crate::output::{self, Align, Failure};

#[derive(Serialize)]
struct Report<'a> {
    dump: &'a str,
    layout: Layout,
    layout_basis: LayoutBasis,
    instances: u64,
    shallow_bytes: u64,
    classes: Vec<Class<'a>>,
    problems: &'a [Problem],
}

#[derive(Serialize)]
struct Class<'a> {
    name: &'a str,
    loader: Option<Address>,
    loader_class: Option<&'a str>,
    instances: u64,
    shallow_bytes: u64,
    estimate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    estimate_reason: Option<&'a str>,
}

impl<'a> From<&'a ClassRow> for Class<'a> {
    fn from(row: &'a ClassRow) -> Self {
        Class {
            name: &row.name,
            loader: row.loader.as_ref().and_then(|loader| loader.address),
            loader_class: row.loader.as_ref().and_then(|loader| loader.class.as_deref()),
            instances: row.instances,
            shallow_bytes: row.shallow_bytes,
            estimate: row.certainty != Certainty::Exact,
            estimate_reason: row.caveat.as_deref(),
        }
    }
}

pub(crate) fn run(arguments: &Histogram) -> Result<(), Failure> {
    let opened = Opened::new(&arguments.input, false)?;
    let sort = match arguments.sort {
        Sort::Bytes => ClassSort::Bytes,
        Sort::Instances => ClassSort::Instances,
        Sort::Name => ClassSort::Name,
    };
    let view =
        ClassView { filter: arguments.filter.clone().unwrap_or_default(), sort, ..ClassView::default() };
    let Ok(Answer::Classes(mut table)) = opened.ask(&Question::Classes(view, Rows::ALL)) else {
        unreachable!("an open dump always has a histogram");
    };
    table.rows.retain(|row| row.instances > 0);
    table.rows.truncate(arguments.limit.unwrap_or(u32::MAX) as usize);

    output::warn(&opened.problems);
    let classes = table.rows.iter().map(Class::from);
    match arguments.input.format {
        Format::Table => print_table(&table, &opened.dump)?,
        Format::Json => output::json(&Report {
            dump: &opened.dump.name,
            layout: opened.dump.layout,
            layout_basis: opened.dump.layout_basis,
            instances: table.instances,
            shallow_bytes: table.shallow_bytes,
            classes: classes.collect(),
            problems: &opened.problems,
        })?,
        Format::Csv => output::csv(
            ["name", "loader", "loader_class", "instances", "shallow_bytes", "estimate"],
            classes.map(|class| {
                [
                    class.name.into(),
                    class.loader.map(|address| address.to_string()).unwrap_or_default(),
                    class.loader_class.unwrap_or_default().into(),
                    class.instances.to_string(),
                    class.shallow_bytes.to_string(),
                    class.estimate.to_string(),
                ]
            }),
        )?,
    }
    Ok(())
}

fn print_table(table: &ClassTable, dump: &DumpSummary) -> io::Result<()> {
    let mut out = output::stdout();
    let columns = [
        ("Instances", Align::Right),
        ("Bytes", Align::Right),
        ("Share", Align::Right),
        ("Class", Align::Left),
        ("Loader", Align::Left),
    ];
    let cells = |row: &ClassRow| {
        let mark = if row.certainty == Certainty::Exact { "" } else { "~" };
        [
            Grouped(row.instances).to_string(),
            format!("{mark}{}", Grouped(row.shallow_bytes)),
            format!("{:.1}%", 100.0 * row.shallow_bytes as f64 / dump.shallow_bytes as f64),
            row.name.clone(),
            row.loader.iter().filter(|loader| loader.address.is_some()).map(ToString::to_string).collect(),
        ]
    };
    output::table(&mut out, columns, table.rows.iter().map(cells))?;
    let (objects, classes) = (Plural(table.instances, "object"), Plural(table.classes.into(), "class"));
    writeln!(
        out,
        "\n{objects} in {classes} take {} ({}).",
        Plural(table.shallow_bytes, "byte"),
        Bytes(table.shallow_bytes)
    )?;
    let Layout { header, reference, array_header, alignment } = dump.layout;
    writeln!(
        out,
        "Layout ({}): header {header}, reference {reference}, array header {array_header}, alignment {alignment}.",
        dump.layout_basis
    )?;
    for (row, caveat) in table.rows.iter().filter_map(|row| Some((row, row.caveat.as_ref()?))).take(8) {
        writeln!(out, "~ {} is an estimate. {caveat}", hg_protocol::printable(&row.name))?;
    }
    out.flush()
}
