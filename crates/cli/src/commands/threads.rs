//! `heapglass threads`

use std::io::{self, Write};

use hg_protocol::{Bytes, Mention, Phase, Plural, Problem, ThreadReport, ThreadView, ask, printable};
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
        Format::Csv => output::csv(
            &[
                "thread",
                "thread_address",
                "method",
                "location",
                "address",
                "class",
                "retained_bytes",
                "request",
                "sql",
            ],
            threads.iter().flat_map(csv_rows),
        )?,
    }
    Ok(())
}

/// A row for the thread with its work, and one for each local, or for a frame without any.
fn csv_rows(thread: &ThreadReport) -> Vec<[String; 9]> {
    let row = |method: &str, location: &str, object: Option<&Mention>| {
        let address = object.map(|object| object.address.to_string()).unwrap_or_default();
        let retained = object
            .and_then(|object| object.retained_bytes)
            .map(|bytes| bytes.to_string())
            .unwrap_or_default();
        let class = object.map_or("", |object| &object.class);
        [&*thread.name, &thread.address.to_string(), method, location, &address, class, &retained, "", ""]
            .map(String::from)
    };
    let ThreadReport { address, retained_bytes, .. } = *thread;
    let mut rows = vec![row(
        "",
        "",
        Some(&Mention { address, class: thread.class.clone(), value: String::new(), retained_bytes }),
    )];
    let [.., request, sql] = &mut rows[0];
    [*request, *sql] = [&thread.request, &thread.sql].map(|text| text.as_deref().unwrap_or_default().into());
    for frame in &thread.frames {
        let locals = frame.locals.iter().map(Some).chain(frame.locals.is_empty().then_some(None));
        rows.extend(locals.map(|local| row(&frame.method, &frame.location, local)));
    }
    rows.extend(thread.other_locals.iter().map(|local| row("<outside these frames>", "", Some(local))));
    for entry in &thread.thread_locals {
        rows.push(row(
            "<thread local>",
            if entry.key.is_some() { "" } else { "stale" },
            entry.value.as_ref(),
        ));
    }
    rows.extend(thread.same_stack.iter().map(|other| row("<same stack>", &other.name, None)));
    rows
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
