//! The code cache: a reader for each format, and the join of what they read.

mod analytics;
mod blob_lines;
mod cache;
mod crash;
mod heaps;
mod join;
mod perf_map;
mod process;
mod summary;

use std::borrow::Cow;

use hg_protocol::{Address, Blob, BlobType, Size, Span};

use crate::printout::Line;
pub use cache::CodeCache;

/// HotSpot refuses a larger `ReservedCodeCacheSize`.
pub const MOST_CACHE_BYTES: u64 = 2 << 30;

/// Where two formats disagree, the earlier one here is believed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Format {
    #[default]
    WhiteBox,
    CodeList,
    PerfMap,
    /// `Compiler.codecache`
    Summary,
    /// `hs_err` and `VM.info`
    Crash,
    /// "CodeCache is full"
    Warning,
    Analytics,
}

/// What one command told of the code cache, at one moment.
#[derive(Default)]
pub struct Snapshot {
    format: Format,
    pid: Option<u32>,
    heaps: Vec<HeapFigures>,
    /// By address.
    blobs: Vec<Blob>,
    /// The heaps that a warning calls full.
    full_heaps: Vec<BlobType>,
    times_full: u64,
    is_compiler_stopped: bool,
    crash_pc: Option<Address>,
}

#[derive(Clone)]
struct HeapFigures {
    blob_type: BlobType,
    span: Option<Span>,
    reserved_bytes: u64,
    committed_bytes: Option<u64>,
    used_bytes: u64,
    peak_bytes: Option<u64>,
    free_bytes: u64,
    largest_free: Option<Size>,
}

impl Snapshot {
    fn is_empty(&self) -> bool {
        self.heaps.is_empty() && self.blobs.is_empty() && self.full_heaps.is_empty()
    }

    /// The whole cache's used and reserved bytes, if this tells of all its heaps.
    pub(crate) fn totals(&self) -> Option<[u64; 2]> {
        let is_whole = self.heaps.len() >= 3 || self.heaps.iter().any(|heap| heap.blob_type == BlobType::All);
        let sum = |figure: fn(&HeapFigures) -> u64| self.heaps.iter().map(figure).sum();
        (is_whole && self.format != Format::Analytics)
            .then(|| [sum(|heap| heap.used_bytes), sum(|heap| heap.reserved_bytes)])
    }

    /// A snapshot for each stretch of addresses that one code cache could hold.
    fn of_blobs(format: Format, mut blobs: Vec<Blob>) -> Vec<Snapshot> {
        blobs.sort_by_key(|blob| blob.address);
        let mut snapshots = Vec::new();
        while let Some(last) = blobs.last().map(|blob| blob.address.0) {
            let blobs = match blobs.partition_point(|blob| last - blob.address.0 > MOST_CACHE_BYTES) {
                0 => std::mem::take(&mut blobs),
                start => blobs.split_off(start),
            };
            snapshots.push(Snapshot { format, blobs, ..Snapshot::default() });
        }
        snapshots.sort_by_key(|snapshot| std::cmp::Reverse(snapshot.blobs.len()));
        snapshots
    }
}

/// A blob of which nothing else is known yet.
fn blob(address: u64, name: &str) -> Blob {
    let common = ["nmethod", "native nmethod"].into_iter().find(|common| *common == name);
    Blob {
        address: Address(address),
        name: common.map_or_else(|| name.to_string().into(), Cow::Borrowed),
        size: Size::UNKNOWN,
        blob_type: None,
        method: None,
        tier: None,
        state: None,
        compile_id: None,
        code_begin: None,
    }
}

/// The heap that `text` ends by naming, as `CodeHeap 'profiled nmethods'` or `CodeCache`.
fn heap_named(text: &str) -> Option<BlobType> {
    match text.strip_suffix('\'') {
        Some(quoted) => {
            let (_, name) = quoted.rsplit_once("CodeHeap '")?;
            BlobType::EACH.into_iter().find(|each| each.heap_name() == name)
        }
        None => (text.ends_with("CodeCache") || text.ends_with("CodeHeap")).then_some(BlobType::All),
    }
}

#[derive(Default)]
pub(crate) struct CodeReader {
    white_box: Vec<Blob>,
    code_list: Vec<Blob>,
    perf_map: perf_map::Reader,
    summary: summary::Reader,
    analytics: analytics::Reader,
    crash: crash::Reader,
}

impl CodeReader {
    /// A whole line of a code list is of no other format, and lists are long, so this is asked first of all.
    pub(crate) fn take_listed(&mut self, line: &str) -> bool {
        blob_lines::listed(line).map(|blob| self.code_list.push(blob)).is_some()
    }

    pub(crate) fn read(&mut self, line: &str) -> Line {
        blob_lines::torn_listing(line, &self.code_list)
            .or_else(|| blob_lines::white_box(line, &mut self.white_box))
            .or_else(|| self.perf_map.read(line))
            .or_else(|| self.analytics.read(line))
            .or_else(|| self.crash.read(line))
            .or_else(|| self.summary.read(line))
    }

    pub(crate) fn finish(self, pid: Option<u32>) -> Vec<Snapshot> {
        let mut snapshots = self.summary.finish(self.crash.is_report());
        let pid = self.crash.pid().or(pid);
        snapshots.extend(self.analytics.finish());
        snapshots.extend(Snapshot::of_blobs(Format::WhiteBox, self.white_box));
        snapshots.extend(Snapshot::of_blobs(Format::CodeList, self.code_list));
        snapshots.extend(self.perf_map.finish());
        snapshots.extend(self.crash.finish());
        snapshots.iter_mut().for_each(|snapshot| snapshot.pid = pid);
        snapshots
    }
}
