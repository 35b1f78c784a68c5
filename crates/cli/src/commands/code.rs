//! `heapglass code`

use std::io::{self, Write};

use hg_protocol::{
    Address, Blob, BlobType, Bound, CodeFilter, CodeGroup, CodeGrouping, CodeHeap, CodeRow, CodeSort,
    CodeState, CodeSummary, CodeView, Finding, Lookup, Method, Problem, Rows, ask, printable,
};
use serde::Serialize;

use crate::arguments::{BlobGroup, BlobSort, Code, Format};
use crate::input::process::{Process, Subject};
use crate::output::{self, Failure};

#[derive(Serialize)]
struct Report<'a> {
    pid: Option<u32>,
    heaps: Vec<HeapReport>,
    figures_from: Option<&'a str>,
    blobs: Vec<BlobReport<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<GroupReport<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lookup: Option<LookupReport<'a>>,
    findings: &'a [Finding],
    problems: &'a [Problem],
}

#[derive(Serialize)]
struct HeapReport {
    code_blob_type: BlobType,
    start: Option<Address>,
    end: Option<Address>,
    reserved_bytes: Option<u64>,
    committed_bytes: Option<u64>,
    used_bytes: Option<u64>,
    peak_bytes: Option<u64>,
    free_bytes: Option<u64>,
    largest_free_bytes: Option<u64>,
    largest_free_bound: Option<Bound>,
    fragmentation: Option<f64>,
    blobs: u32,
    blob_bytes: u64,
}

#[derive(Serialize)]
struct BlobReport<'a> {
    address: Address,
    address_is_header: bool,
    name: &'a str,
    size: Option<u64>,
    size_bound: Option<Bound>,
    code_blob_type: Option<BlobType>,
    method: Option<&'a Method>,
    tier: Option<u8>,
    state: Option<CodeState>,
    compile_id: Option<u32>,
    code_begin: Option<Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<u64>,
}

#[derive(Serialize)]
struct GroupReport<'a> {
    name: &'a str,
    blobs: u32,
    size: u64,
    size_bound: Bound,
}

#[derive(Serialize)]
struct LookupReport<'a> {
    address: Address,
    offset: Option<u64>,
    summary: &'a str,
}

pub(crate) fn run(arguments: &Code) -> Result<(), Failure> {
    let process = Process::open(&arguments.input, Subject::Code)?;
    let mut summary = process.ask(ask::CodeSummary { process: process.place })?;
    let mut problems = process.problems.clone();
    if let Some(wanted) = arguments.blob_type {
        problems.extend(missing_type(&summary, wanted));
        summary.heaps.retain(|heap| heap.blob_type == Some(wanted));
    }
    let lookup = arguments.at.map(|address| process.ask(ask::Lookup { process: process.place, address }));
    let lookup = lookup.transpose()?;
    let rows = match &lookup {
        Some(lookup) => lookup.blob.iter().cloned().map(CodeRow::Blob).collect(),
        None => {
            let rows = Rows { first: 0, count: arguments.limit.unwrap_or(u32::MAX) };
            process.ask(ask::Blobs { process: process.place, view: view(arguments), rows })?.rows
        }
    };
    let mut blobs = Vec::new();
    let mut groups = Vec::new();
    for row in &rows {
        match row {
            CodeRow::Blob(blob) => blobs.push(blob),
            CodeRow::Group(group) => groups.push(group),
        }
    }
    let groups = arguments.group.map(|_| groups);

    output::warn(&problems);
    match (arguments.input.format, groups) {
        (Format::Table, groups) => print(&summary, lookup.as_ref(), &blobs, groups)?,
        (Format::Json, groups) => output::json(&Report {
            pid: process.summary.pid,
            heaps: summary.heaps.iter().filter_map(heap_report).collect(),
            figures_from: summary.figures_from.as_deref(),
            blobs: blobs
                .iter()
                .map(|blob| blob_report(blob, lookup.as_ref().and_then(|lookup| lookup.offset)))
                .collect(),
            groups: groups.map(|groups| groups.into_iter().map(group_report).collect()),
            lookup: (arguments.at.zip(lookup.as_ref())).map(|(address, lookup)| LookupReport {
                address,
                offset: lookup.offset,
                summary: &lookup.verdict,
            }),
            findings: &summary.findings,
            problems: &problems,
        })?,
        (Format::Csv, None) => output::csv_rows(blobs.into_iter())?,
        (Format::Csv, Some(groups)) => output::csv_rows(groups.into_iter())?,
    }
    Ok(())
}

fn missing_type(summary: &CodeSummary, wanted: BlobType) -> Option<Problem> {
    let types: Vec<&str> = summary.heaps.iter().filter_map(|heap| Some(heap.blob_type?.keyword())).collect();
    (!types.contains(&wanted.keyword())).then(|| match types.is_empty() {
        true => Problem::new(
            "These files do not tell a blob's type. Add the output of `jcmd PID Compiler.codecache`.",
        ),
        false => Problem::new(format!(
            "This code cache has no heap of type {}, only {}.",
            wanted.keyword(),
            types.join(", ")
        )),
    })
}

fn view(arguments: &Code) -> CodeView {
    let grouping = arguments.group.map_or(CodeGrouping::Blob, |group| match group {
        BlobGroup::Method => CodeGrouping::Method,
        BlobGroup::Class => CodeGrouping::Class,
        BlobGroup::Package => CodeGrouping::Package,
        BlobGroup::Tier => CodeGrouping::Tier,
    });
    let sort = match arguments.sort {
        BlobSort::Size => CodeSort::Size,
        BlobSort::Address => CodeSort::Address,
        BlobSort::Name => CodeSort::Name,
    };
    let words = arguments.filter.clone().unwrap_or_default();
    let filter = CodeFilter { words, blob_type: arguments.blob_type, grouping, ..CodeFilter::default() };
    CodeView { filter, sort, ..CodeView::default() }
}

fn heap_report(heap: &CodeHeap) -> Option<HeapReport> {
    let bounds = heap.span.filter(|_| heap.committed_bytes.is_some());
    Some(HeapReport {
        code_blob_type: heap.blob_type?,
        start: bounds.map(|span| span.start),
        end: bounds.map(|span| span.end),
        reserved_bytes: heap.reserved_bytes,
        committed_bytes: heap.committed_bytes,
        used_bytes: heap.used_bytes,
        peak_bytes: heap.peak_bytes,
        free_bytes: heap.free_bytes,
        largest_free_bytes: heap.largest_free.map(|size| size.bytes),
        largest_free_bound: heap.largest_free.map(|size| size.bound),
        fragmentation: heap.fragmentation().map(|share| share.thousandths as f64 / 1000.0),
        blobs: heap.blobs,
        blob_bytes: heap.blob_bytes.bytes,
    })
}

fn group_report(group: &CodeGroup) -> GroupReport<'_> {
    GroupReport {
        name: &group.name,
        blobs: group.blobs,
        size: group.size.bytes,
        size_bound: group.size.bound,
    }
}

fn blob_report(blob: &Blob, offset: Option<u64>) -> BlobReport<'_> {
    BlobReport {
        address: blob.address,
        address_is_header: blob.has_header(),
        name: &blob.name,
        size: blob.size.known().map(|size| size.bytes),
        size_bound: blob.size.known().map(|size| size.bound),
        code_blob_type: blob.blob_type,
        method: blob.method.as_ref(),
        tier: blob.tier,
        state: blob.state,
        compile_id: blob.compile_id,
        code_begin: blob.code_begin,
        offset,
    }
}

fn print(
    summary: &CodeSummary,
    lookup: Option<&Lookup>,
    blobs: &[&Blob],
    groups: Option<Vec<&CodeGroup>>,
) -> io::Result<()> {
    let mut out = output::stdout();
    if let Some(lookup) = lookup {
        writeln!(out, "{}\n", printable(&lookup.verdict))?;
    } else {
        output::findings(&mut out, &summary.findings)?;
        output::rows(&mut out, summary.heaps.iter())?;
        writeln!(out)?;
    }
    if let Some(groups) = groups {
        output::rows(&mut out, groups.into_iter())?;
    } else if !blobs.is_empty() {
        output::rows(&mut out, blobs.iter().copied())?;
    }
    out.flush()
}
