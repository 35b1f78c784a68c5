//! Chooses and folds threads, and tells all about them at once.

use std::cmp::Reverse;

use foldhash::HashMap;
use hg_heap::{ObjectId, Reader, Thread};
use hg_protocol::{FrameReport, ThreadLocalReport, ThreadName, ThreadReport, ThreadView, ask};

use super::details::{mentions, optional_mention};
use crate::base::catalog::Catalog;
use crate::base::error::Error;
use crate::base::name_filter::NameFilter;
use crate::words::cuts::thread_local_name;
use crate::words::work::{Work, thread_work};

/// All that a filter can find a thread by.
fn searched_text(catalog: Catalog, reader: &mut Reader, thread: Thread) -> Result<String, Error> {
    let Work { request, sql } = thread_work(catalog.linked()?, reader, thread.object)?;
    let own = [
        hg_preview::thread_name(reader, thread.object)?,
        Some(catalog.class_name(thread.object)),
        request,
        sql,
    ];
    let traits = reader.thread_traits(thread.object)?;
    let methods = catalog.heap.frames(thread.trace).iter().map(|frame| &*frame.method);
    Ok(Vec::from_iter(own.iter().flatten().map(String::as_str).chain(traits).chain(methods)).join(" "))
}

/// Each list is a fold, or else one thread. Those that retain most come first, also within a fold.
pub(crate) fn chosen_threads(
    catalog: Catalog,
    reader: &mut Reader,
    view: &ThreadView,
) -> Result<Vec<Vec<Thread>>, Error> {
    let filter = NameFilter::new(&view.filter);
    let mut threads = catalog.linked()?.threads()?;
    threads.sort_by_key(|thread| Reverse(catalog.weight(thread.object)));
    let mut folds: Vec<Vec<Thread>> = Vec::new();
    let mut place_by_stack = HashMap::default();
    for thread in threads {
        if !view.filter.trim().is_empty() && !filter.passes(&searched_text(catalog, reader, thread)?) {
            continue;
        }
        let frames = catalog.heap.frames(thread.trace);
        // The JVM's own threads have no stack, and nothing else in common.
        let may_fold =
            view.folds && (!frames.is_empty() || catalog.linked()?.is_virtual_thread(thread.object));
        let stack = || Vec::from_iter(frames.iter().map(|frame| (&*frame.method, frame.line)));
        let place =
            if may_fold { *place_by_stack.entry(stack()).or_insert(folds.len()) } else { folds.len() };
        folds.resize(folds.len().max(place + 1), Vec::new());
        folds[place].push(thread);
    }
    folds.sort_by_cached_key(|fold| {
        Reverse(fold.iter().map(|thread| catalog.weight(thread.object)).sum::<u64>())
    });
    Ok(folds)
}

pub(crate) fn thread_reports(
    catalog: Catalog,
    reader: &mut Reader,
    ask::Threads { view, by_name, limit }: &ask::Threads,
) -> Result<Vec<ThreadReport>, Error> {
    let mut field_by_key = HashMap::default();
    let mut reports = Vec::new();
    let mut folds = Vec::new();
    for fold in chosen_threads(catalog, reader, view)? {
        let name = if *by_name { hg_preview::thread_name(reader, fold[0].object)? } else { None };
        folds.push((name.unwrap_or_default().to_lowercase(), fold));
    }
    folds.sort_by(|a, b| alphanumeric_sort::compare_str(&a.0, &b.0));
    for (_, fold) in folds.into_iter().take(*limit as usize) {
        let mut report = thread_report(catalog, reader, fold[0], &mut field_by_key)?;
        for &Thread { object, .. } in &fold[1..] {
            report.same_stack.push(ThreadName {
                name: hg_preview::thread_name(reader, object)?.unwrap_or_default(),
                address: catalog.address(object),
                retained_bytes: catalog.retained_size(object).map(|size| size.bytes),
            });
        }
        report.same_stack.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        reports.push(report);
    }
    Ok(reports)
}

fn thread_report(
    catalog: Catalog,
    reader: &mut Reader,
    thread: Thread,
    field_by_key: &mut HashMap<ObjectId, Option<String>>,
) -> Result<ThreadReport, Error> {
    let object = thread.object;
    let linked = catalog.linked()?;
    let stack = linked.stack(thread);
    let Work { request, sql } = thread_work(linked, reader, object)?;
    let mut frames = Vec::new();
    for (frame, locals) in stack.frames {
        frames.push(FrameReport {
            method: frame.method.clone(),
            location: frame.to_string(),
            locals: mentions(catalog, reader, &locals)?,
        });
    }
    let mut thread_locals = Vec::new();
    for entry in reader.thread_locals(object)? {
        thread_locals.push(ThreadLocalReport {
            field: entry.key.and_then(|key| {
                field_by_key.entry(key).or_insert_with(|| thread_local_name(linked, key)).clone()
            }),
            key: optional_mention(catalog, reader, entry.key)?,
            value: optional_mention(catalog, reader, entry.value)?,
        });
    }
    Ok(ThreadReport {
        name: hg_preview::thread_name(reader, object)?.unwrap_or_default(),
        address: catalog.address(object),
        class: catalog.class_name(object),
        traits: reader.thread_traits(object)?.into_iter().map(String::from).collect(),
        retained_bytes: catalog.retained_size(object).map(|size| size.bytes),
        frames,
        other_locals: mentions(catalog, reader, &stack.other_locals)?,
        thread_locals,
        request,
        sql,
        same_stack: Vec::new(),
    })
}
