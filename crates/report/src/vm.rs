//! The sections about memory over time, loaders, the code cache and the compiler.

use hg_protocol::{
    AllocationView, CodeFilter, CodeGrouping, CodeRow, CodeView, ProcessSummary, Session, ask, printable,
};
use maud::{Markup, html};

use crate::heap::class_table;
use crate::parts::{TOP, prose, rows, section};
use crate::{Source, charts, files};

pub(crate) fn sections(session: &Session, source: Source) -> Markup {
    let each = |title: &str, processes: &[ProcessSummary], body: fn(usize, Source) -> Markup| {
        html! {
            @for (place, process) in processes.iter().enumerate() {
                h2 { (title) }
                p.quiet {
                    "From " (session.about_process(process, files::clock)) ". "
                    (printable(&process.note().unwrap_or_default()))
                }
                (body(place, source))
            }
        }
    };
    html! {
        (each("Memory over time", &session.timelines, timeline))
        (each("Allocations", &session.allocations, allocations))
        (each("Metaspace by loader", &session.loader_lists, loaders))
        (each("The code cache", &session.code_caches, code))
        (each("The compiler’s memory", &session.compiler_statistics, compiler))
        @for (place, histogram) in session.histograms.iter().enumerate() {
            @if session.dumps.is_empty() {
                @let found = source.ask(ask::Histogram { place, view: Default::default(), rows: TOP });
                (section(found, |found| class_table(&histogram.name, &found, histogram.shallow_bytes)))
            }
        }
    }
}

fn timeline(process: usize, source: Source) -> Markup {
    let charts = section(source.ask(ask::Charts { process, view: Default::default() }), |all| {
        html! { @for chart in &all.charts { (charts::over_time(&all, chart)) } }
    });
    let summary = source.ask(ask::MemorySummary { process }).unwrap_or_default();
    html! {
        (charts)
        p { (summary.pauses.sentences().join(" ")) }
        (rows("Pauses", summary.pauses.groups.iter(), 0))
        @if let Some(latest) = summary.native.last() {
            (rows("Where the process’s memory is", latest.category_rows().iter(), 0))
        }
    }
}

fn allocations(process: usize, source: Source) -> Markup {
    let list = |caption: &str, survivors| {
        let view = AllocationView { survivors, ..AllocationView::default() };
        section(source.ask(ask::Allocations { process, view, rows: TOP }), |found| {
            html! {
                (rows(caption, found.rows.iter(), found.most_bytes))
                p.quiet { (prose(&found.missing.unwrap_or(found.notes.join(" ")))) }
            }
        })
    };
    html! { (list("What allocates most", false)) (list("What survives", true)) }
}

fn loaders(process: usize, source: Source) -> Markup {
    section(source.ask(ask::Loaders { process, view: Default::default(), rows: TOP }), |found| {
        rows("Loaders by their class", found.rows.iter().filter(|row| row.depth == 0), found.most_bytes)
    })
}

fn code(process: usize, source: Source) -> Markup {
    let filter = CodeFilter { grouping: CodeGrouping::Package, ..CodeFilter::default() };
    let view = CodeView { filter, ..CodeView::default() };
    let heaps = section(source.ask(ask::CodeSummary { process }), |summary| {
        rows("Code heaps", summary.heaps.iter(), 0)
    });
    let packages = section(source.ask(ask::Blobs { process, view, rows: TOP }), |found| {
        rows("Code by package", found.rows.iter().filter_map(CodeRow::group), found.most_bytes)
    });
    html! { (heaps) (packages) }
}

fn compiler(process: usize, source: Source) -> Markup {
    section(source.ask(ask::Compilations { process, view: Default::default(), rows: TOP }), |found| {
        rows("Compilations by their peak", found.rows.iter().map(|(_, one)| one), found.most_bytes)
    })
}
