//! Where the process's memory is, by native memory tracking.

use hg_protocol::{Bytes, Elapsed, NativeMemory, NativeRow, NativeSite, printable, sorted_by};
use yew::prelude::*;

use super::chart::percent;
use crate::route::Navigator;
use crate::widgets::{chosen, select, short_table, size, swatch};

/// The colour of each of the parts.
const COLOURS: [usize; 7] = [3, 4, 1, 2, 0, 5, 6];

fn title(report: &NativeMemory) -> String {
    let time = report.seconds.map(|seconds| format!(" at {}", Elapsed(seconds))).unwrap_or_default();
    format!("{}{time}", printable(&report.file))
}

fn colour(row: &NativeRow) -> Option<Html> {
    Some(swatch(COLOURS[row.part?]))
}

fn site(site: &NativeSite) -> Html {
    let category = site.category.as_ref().map(|category| format!(" {}", printable(category)));
    html! {
        <li>
            <p><strong>{ size(site.bytes) }</strong>{ category }</p>
            <p class="quiet">{ &*printable(&site.frames.join(" ← ")) }</p>
        </li>
    }
}

pub(super) fn section(reports: &[NativeMemory], navigator: &Navigator) -> Html {
    let Some(last) = reports.len().checked_sub(1) else { return Html::default() };
    let place = navigator.memory.native.unwrap_or(last).min(last);
    let report = &reports[place];
    let parts = report.part_rows();
    let categories = report.category_rows();
    let categories = sorted_by(&categories, |a, b| b.told.committed.cmp(&a.told.committed));
    let categories = Vec::from_iter(categories.into_iter().cloned());
    let whole = report.all_committed().max(1) as f64;
    let mut start = 0;
    let segment = |NativeRow { told, part, .. }: &NativeRow| {
        let class = format!("colour-{}", COLOURS[(*part)?]);
        let [x, width] = [start, told.committed].map(|bytes| percent(bytes as f64 / whole));
        start += told.committed;
        Some(html! {
            <rect {class} {x} {width} height="100%">
                <title>{ format!("{}: {}", told.name, Bytes(told.committed)) }</title>
            </rect>
        })
    };
    let choices = reports.iter().enumerate().map(|(own, report)| (title(report), own == place));
    let on_report = navigator.callback(|route, event| route.memory.native = Some(chosen(&event)));
    html! {
        <>
            <h2>{ "Where the process’s memory is" }</h2>
            if last > 0 {
                { select("Native memory report", choices, on_report) }
            } else {
                <p class="quiet">{ title(report) }</p>
            }
            <svg
                class="parts"
                width="100%"
                height="24"
                role="img"
                aria-label="Committed memory by part, as in the table"
            >
                { for parts.iter().filter_map(segment) }
            </svg>
            { short_table("Memory by part", &parts, colour) }
            <details>
                <summary>{ "The JVM’s own categories" }</summary>
                { short_table("Memory by category", &categories, colour) }
                <p class="quiet">
                    { "What native libraries allocate is not tracked, so the process can be larger." }
                </p>
            </details>
            if !report.sites.is_empty() {
                <details>
                    <summary>{ "The calls that allocated most" }</summary>
                    <ul class="checks">{ for report.sites.iter().map(site) }</ul>
                </details>
            }
        </>
    }
}
