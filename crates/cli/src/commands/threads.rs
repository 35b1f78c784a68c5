//! `heapglass threads`

use std::io::{self, Write};

use hg_protocol::{
    Bytes, Column, Columns, Mention, Phase, Plural, Problem, ThreadName, ThreadReport, ThreadView, Value,
    ask, printable,
};
use serde::Serialize;

use crate::arguments::{Format, ThreadSort, Threads};
use crate::input::Opened;
use crate::output::{self, Failure, mention};

const NAMED_THREADS: usize = 10;

#[derive(Serialize)]
struct Report<'a> {
    dump: &'a str,
    threads: &'a [ThreadReport],
    partial: bool,
    problems: &'a [Problem],
}

pub(crate) fn run(arguments: &Threads) -> Result<(), Failure> {
    let mut opened = Opened::new(&arguments.input, Some(Phase::Dominators))?;
    let view = ThreadView { filter: arguments.filter.clone().unwrap_or_default(), folds: arguments.fold };
    // One at least, to tell whether there are any.
    let limit = arguments.limit.and_then(|limit| limit.max(1).try_into().ok()).unwrap_or(u32::MAX);
    let mut threads =
        opened.ask(ask::Threads { view, by_name: arguments.sort == ThreadSort::Name, limit })?;
    if threads.is_empty() {
        opened.problems.push(Problem::new(match arguments.filter {
            Some(_) => "No thread matches the filter.",
            None => "The dump names no thread among its roots.",
        }));
    }
    threads.truncate(arguments.limit.unwrap_or(usize::MAX));

    output::warn(&opened.problems);
    let dump = &opened.dump;
    let problems = &opened.problems;
    match arguments.input.format {
        Format::Table => print(&threads)?,
        Format::Json => {
            output::json(&Report { dump: &dump.name, threads: &threads, partial: dump.is_partial, problems })?
        }
        Format::Csv => output::csv_made::<Line, _>(threads.into_iter().flat_map(lines))?,
    }
    Ok(())
}

/// One for a thread with its work, and one for each local, or for a frame without any.
struct Line {
    thread: ThreadName,
    method: String,
    location: String,
    object: Option<Mention>,
    request: Option<String>,
    sql: Option<String>,
}

impl Columns for Line {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::only_saved(0, "thread", |line| Some(Value::text(&line.thread.name))),
        Column::only_saved(1, "thread_address", |line| Some(Value::Address(line.thread.address))),
        Column::only_saved(2, "method", |line| Some(Value::text(&line.method))),
        Column::only_saved(3, "location", |line| Some(Value::text(&line.location))),
        Column::only_saved(4, "address", |line| Some(Value::Address(line.object.as_ref()?.address))),
        Column::only_saved(5, "class", |line| Some(Value::Class(&line.object.as_ref()?.class))),
        Column::only_saved(6, "retained_bytes", |line| {
            line.object.as_ref()?.retained_bytes.map(Value::bytes)
        }),
        Column::only_saved(7, "request", |line| line.request.as_ref().map(Value::text)),
        Column::only_saved(8, "sql", |line| line.sql.as_ref().map(Value::text)),
    ];
}

fn lines(thread: ThreadReport) -> Vec<Line> {
    let ThreadReport { name, address, class, retained_bytes, request, sql, .. } = thread;
    let line = |method: &str, location: &str, object| Line {
        thread: ThreadName { name: name.clone(), address, retained_bytes },
        method: method.into(),
        location: location.into(),
        object,
        request: None,
        sql: None,
    };
    let itself = Mention { address, class, value: String::new(), retained_bytes };
    let mut lines = vec![Line { request, sql, ..line("", "", Some(itself)) }];
    for frame in thread.frames {
        lines.extend(frame.locals.is_empty().then(|| line(&frame.method, &frame.location, None)));
        lines.extend(frame.locals.into_iter().map(|local| line(&frame.method, &frame.location, Some(local))));
    }
    lines
        .extend(thread.other_locals.into_iter().map(|local| line("<outside these frames>", "", Some(local))));
    for entry in thread.thread_locals {
        lines.push(line("<thread local>", if entry.key.is_some() { "" } else { "stale" }, entry.value));
    }
    lines.extend(thread.same_stack.iter().map(|other| line("<same stack>", &other.name, None)));
    lines
}

fn print(threads: &[ThreadReport]) -> io::Result<()> {
    let mut out = output::stdout();
    for thread in threads {
        let retains = thread.retained_bytes.map(|bytes| format!("retains {}", Bytes(bytes)));
        let traits: Vec<&str> = thread.traits.iter().chain(&retains).map(String::as_str).collect();
        writeln!(out, "\"{}\" {} {}", printable(&thread.name), thread.address, traits.join(", "))?;
        if !thread.same_stack.is_empty() {
            let names = thread.same_stack.iter().take(NAMED_THREADS).map(|other| &*other.name);
            let names = Vec::from_iter(names.chain((thread.same_stack.len() > NAMED_THREADS).then_some("…")))
                .join(", ");
            let others = Plural(thread.same_stack.len() as u64, "more thread");
            writeln!(out, "    and {others} with this stack: {}", printable(&names))?;
        }
        for (title, text) in [("request", &thread.request), ("SQL", &thread.sql)] {
            text.iter().try_for_each(|text| writeln!(out, "    {title}: {}", printable(text)))?;
        }
        for frame in &thread.frames {
            writeln!(out, "    at {}({})", printable(&frame.method), printable(&frame.location))?;
            let mut locals = frame.locals.iter().filter(|local| local.address != thread.address);
            locals.try_for_each(|local| writeln!(out, "        local {}", mention(local)))?;
        }
        if thread.frames.is_empty() {
            writeln!(out, "    The dump has no stack for this thread.")?;
        }
        let place = if thread.frames.is_empty() { "local" } else { "outside these frames" };
        thread.other_locals.iter().try_for_each(|local| writeln!(out, "    {place}: {}", mention(local)))?;
        for entry in &thread.thread_locals {
            let kind = if entry.key.is_some() { "thread local" } else { "stale thread local" };
            let field =
                entry.field.as_ref().map(|field| format!(" {} =", printable(field))).unwrap_or_default();
            writeln!(out, "    {kind}{field} {}", entry.value.as_ref().map_or("null".into(), mention))?;
        }
        writeln!(out)?;
    }
    out.flush()
}
