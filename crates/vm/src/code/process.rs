//! Decides whether a snapshot can be from the same process as some others.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use hg_protocol::{Address, Blob, BlobType, Span};

use super::join::{Relation, relation};
use super::{Format, MOST_CACHE_BYTES, Snapshot};
use crate::origin::Witness;

/// Enough blobs to compare, however long a list is.
const SAMPLED_BLOBS: usize = 2000;

#[derive(Default)]
pub(super) struct KnownCode<'a> {
    heaps: BTreeMap<BlobType, Option<Span>>,
    /// From the lowest address of any heap or blob to the highest.
    extent: Option<Span>,
    /// The longest list of each format stands for the others.
    lists: BTreeMap<Format, List<'a>>,
}

struct List<'a> {
    blobs: &'a [Blob],
    /// Sorted, once there is another list to compare.
    compile_ids: OnceCell<Vec<(u32, Option<Address>)>>,
}

impl KnownCode<'_> {
    fn extent_with(&self, snapshot: &Snapshot) -> Option<Span> {
        let ends = [snapshot.blobs.first(), snapshot.blobs.last()].into_iter().flatten();
        let blobs = ends.map(|blob| Span { start: blob.address, end: blob.address });
        let spans = blobs.chain(snapshot.heaps.iter().filter_map(|heap| heap.span)).chain(self.extent);
        spans.reduce(|a, b| Span { start: a.start.min(b.start), end: a.end.max(b.end) })
    }
}

impl<'a> Witness<'a> for KnownCode<'a> {
    type Part = Snapshot;

    fn pid_of(snapshot: &Snapshot) -> Option<u32> {
        snapshot.pid
    }

    fn add(&mut self, snapshot: &'a Snapshot) {
        self.extent = self.extent_with(snapshot);
        for (blob_type, span) in heaps_of(snapshot) {
            let known = self.heaps.entry(blob_type).or_default();
            *known = known.or(span);
        }
        if snapshot.blobs.len() > self.lists.get(&snapshot.format).map_or(0, |list| list.blobs.len()) {
            self.lists.insert(snapshot.format, List { blobs: &snapshot.blobs, compile_ids: OnceCell::new() });
        }
    }

    fn objection(&self, snapshot: &Snapshot) -> Option<&'static str> {
        let mut heaps = self.heaps.clone();
        for (blob_type, span) in heaps_of(snapshot) {
            let known = heaps.entry(blob_type).or_default();
            if known.zip(span).is_some_and(|(ours, theirs)| ours != theirs) {
                return Some("their code heaps have different bounds");
            }
            *known = known.or(span);
        }
        let is_whole =
            |types: &[BlobType]| types.iter().all(|each| heaps.get(each).is_some_and(Option::is_some));
        let are_bounds_known = is_whole(&[BlobType::All])
            || is_whole(&[BlobType::MethodNonProfiled, BlobType::MethodProfiled, BlobType::NonNMethod]);
        let bounds = || heaps.values().flatten();
        let is_outside = |extent: Span| {
            bounds().all(|span| extent.start < span.start) || bounds().all(|span| extent.end > span.end)
        };
        let extent = self.extent_with(snapshot);
        Some(if heaps.len() > 1 && heaps.contains_key(&BlobType::All) {
            "only one of their code caches is segmented"
        } else if extent.is_some_and(|extent| {
            extent.bytes() > MOST_CACHE_BYTES || (are_bounds_known && is_outside(extent))
        }) {
            "their addresses do not lie in one code cache"
        } else if self.lists.iter().any(|(&format, list)| list.contradicts(format, snapshot)) {
            "they have different code at the same addresses, as happens too when files are taken far apart"
        } else {
            return None;
        })
    }
}

/// A list of typed blobs tells at least whether the cache is segmented.
fn heaps_of(snapshot: &Snapshot) -> impl Iterator<Item = (BlobType, Option<Span>)> {
    let named =
        snapshot.full_heaps.iter().copied().chain(snapshot.blobs.first().and_then(|blob| blob.blob_type));
    snapshot.heaps.iter().map(|heap| (heap.blob_type, heap.span)).chain(named.map(|each| (each, None)))
}

impl List<'_> {
    fn compile_ids(&self) -> &[(u32, Option<Address>)] {
        self.compile_ids.get_or_init(|| {
            let ids = self.blobs.iter().filter_map(|blob| Some((blob.compile_id?, blob.code_begin)));
            let mut ids: Vec<_> = ids.collect();
            ids.sort_unstable();
            ids
        })
    }

    fn contradicts(&self, format: Format, snapshot: &Snapshot) -> bool {
        let methods = snapshot.blobs.iter().filter(|blob| blob.is_compiled_method());
        let sample = methods.step_by(snapshot.blobs.len() / SAMPLED_BLOBS + 1);
        if snapshot.blobs.first().is_some_and(|blob| blob.compile_id.is_some())
            && !self.compile_ids().is_empty()
        {
            // A compilation keeps its id and its address for life, however far apart two lists are taken.
            let moved = |blob: &Blob| {
                let place = self.compile_ids().binary_search_by_key(&blob.compile_id?, |&(id, _)| id).ok()?;
                Some(self.compile_ids()[place].1 != blob.code_begin)
            };
            return sample.filter_map(moved).map(|has_moved| if has_moved { 9 } else { -1 }).sum::<i32>() > 0;
        } else if format == Format::Crash || snapshot.format == Format::Crash {
            // These are the newest blobs, and may well lie where older ones did.
            return false;
        }
        let vote = |blob: &Blob| {
            let (before, after) =
                self.blobs.split_at(self.blobs.partition_point(|ours| ours.address <= blob.address));
            let relations = [
                before.last().map(|ours| relation(ours, blob)),
                after.first().map(|ours| relation(blob, ours)),
            ];
            if relations.contains(&Some(Relation::Same)) {
                -1
            } else {
                i32::from(relations.contains(&Some(Relation::Clash)))
            }
        };
        sample.map(vote).sum::<i32>() > 0
    }
}
