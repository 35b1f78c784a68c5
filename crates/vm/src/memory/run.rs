//! One life of a JVM: decides which tracks can be from it, and merges their readings on its clock.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use hg_protocol::{Figure, Moment, PauseKind, Reading};

use super::agreement::{Agreement, agreement, shared_start};
use super::readings::{Cursor, widened};
use super::{Census, Facts, Loaders, Source, Track};
use crate::origin::{GivenFile, NO_EVIDENCE, PARTED_BY_HAND};

/// So many tracks of a run are compared with a new track.
const COMPARED: usize = 8;
/// In milliseconds. A start that the collections put no further off than this is left as it was told.
const MOST_CLOCK_ERROR: u64 = 100;

pub struct Placed {
    pub file: Rc<str>,
    pub track: Rc<Track>,
    /// The place of its file among those that were given, and its own among all tracks.
    pub(super) file_place: usize,
    pub(super) order: usize,
    pub(super) label: Option<u32>,
    /// What to add to its times. `None` if they cannot be put on the run's clock.
    shift: Option<i64>,
    /// What better tracks tell already.
    covers: Vec<Cover>,
}

#[derive(Clone, PartialEq)]
struct Cover {
    source: Source,
    told: u16,
    span: Option<(i64, i64)>,
    gc_ids: Option<(i64, i64)>,
    recorded_ids: Rc<[u32]>,
    paused_ids: Rc<[u32]>,
    last_cycle: Option<u32>,
    /// The covered log goes on where this one stops, so they share at most the last cycle.
    is_continued: bool,
}

#[derive(Default)]
pub struct Run {
    pub tracks: Vec<Placed>,
    pub facts: Facts,
    /// The wall clock at its time 0, which is its first reading if its start is not known.
    pub epoch_millis: Option<i64>,
    pub span: Option<(i64, i64)>,
    pub(super) label: Option<u32>,
    /// Of the heap and of metaspace, in any of its tracks.
    most_used: [u64; 2],
}

pub(super) fn overlap(ours: Option<(i64, i64)>, theirs: Option<(i64, i64)>) -> Option<(i64, i64)> {
    let (ours, theirs) = ours.zip(theirs)?;
    Some((ours.0.max(theirs.0), ours.1.min(theirs.1))).filter(|(first, last)| first <= last)
}

impl Cover {
    fn hides(&self, source: Source, reading: &Reading) -> bool {
        let is_within = |span: Option<(i64, i64)>, at: Option<i64>, slack: i64| {
            span.zip(at).is_some_and(|((first, last), at)| (first - slack..=last + slack).contains(&at))
        };
        if self.is_continued {
            return reading.pause.is_none() && reading.gc_id.is_some() && reading.gc_id == self.last_cycle;
        }
        let is_of_collection =
            matches!(reading.moment, Moment::Before | Moment::After) || reading.pause.is_some();
        match (is_of_collection, self.gc_ids.and(reading.gc_id)) {
            (true, Some(gc_id)) if self.source == Source::Recording => {
                // Of a cycle that its end cut off, it may have the first pauses and no collection.
                self.recorded_ids.binary_search(&gc_id).is_ok()
                    || (reading.pause.is_some_and(|kind| kind >= PauseKind::MarkStart)
                        && self.paused_ids.binary_search(&gc_id).is_ok()
                        && is_within(self.span, reading.millis, 20))
            }
            (true, Some(gc_id)) => is_within(self.gc_ids, Some(gc_id.into()), 0),
            (true, None) => is_within(self.span, reading.millis, if source == self.source { 0 } else { 20 }),
            _ => source == self.source && is_within(self.span, reading.millis, 2),
        }
    }
}

impl Placed {
    pub(super) fn new(file: GivenFile, name: Rc<str>, track: Rc<Track>, order: usize) -> Placed {
        Placed {
            file: name,
            track,
            file_place: file.place,
            label: file.label,
            order,
            shift: None,
            covers: Vec::new(),
        }
    }

    /// One of its track's times, on the run's clock.
    pub fn time(&self, millis: Option<i64>) -> Option<i64> {
        Some(millis? + self.shift?)
    }

    pub fn span(&self) -> Option<(i64, i64)> {
        span_of(&self.track, self.shift)
    }

    /// All that lie within `millis` and that no better track has, and some on either side.
    pub fn readings(&self, millis: RangeInclusive<i64>) -> impl Iterator<Item = Reading> {
        self.track.around(millis, self.shift).filter(|reading| !self.is_hidden(reading))
    }

    fn is_hidden(&self, reading: &Reading) -> bool {
        self.covers.iter().any(|cover| cover.hides(self.track.source, reading))
    }

    fn cover(&self) -> Cover {
        Cover {
            source: self.track.source,
            told: self.track.told,
            span: self.span(),
            gc_ids: self.track.collection_ids,
            paused_ids: self.track.paused_ids.clone(),
            recorded_ids: self.track.recorded_ids.clone(),
            last_cycle: self.track.last_cycle,
            is_continued: false,
        }
    }

    /// A concurrent cycle outlasts later collections, so the numbers of rotated logs can overlap.
    fn continues(&self, cover: &Cover) -> bool {
        let are_logs = self.track.source == Source::Log && cover.source == Source::Log;
        let repeats_last = || {
            let first =
                self.track.around(i64::MIN..=i64::MAX, Some(0)).find(|reading| reading.collection.is_some());
            first
                .and_then(|first| first.gc_id)
                .is_some_and(|id| cover.gc_ids.is_some_and(|ids| ids.1 == i64::from(id)))
        };
        are_logs
            && cover.gc_ids.is_some()
            && self.span().zip(cover.span).is_some_and(|((first, _), (_, last))| {
                first > last || (first == last && (cover.last_cycle.is_some() || !repeats_last()))
            })
    }

    fn is_covered_by(&self, cover: &Cover) -> bool {
        let track = &self.track;
        let metaspace = 1 << Figure::MetaspaceUsed as u16;
        let wanted = if track.source == Source::Jstat { track.told } else { track.told & metaspace };
        let meets = overlap(cover.span, self.span()).or(overlap(cover.gc_ids, track.gc_ids)).is_some();
        meets
            && (cover.told & wanted == wanted || self.continues(cover))
            && (track.source == Source::Jstat) == (cover.source == Source::Jstat)
    }
}

pub(super) fn span_of(track: &Track, shift: Option<i64>) -> Option<(i64, i64)> {
    track.span.zip(shift).map(|((first, last), shift)| (first + shift, last + shift))
}

fn is_log(track: &Track) -> bool {
    track.source <= Source::Log && track.has_figures()
}

/// `gc.log` for `gc.log.3.current`, as the JVM names the files of one rotating log.
fn unrotated(name: &str) -> &str {
    let name = name.trim_end_matches(".gz").trim_end_matches(".current");
    name.rsplit_once('.').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |(stem, _)| stem)
}

/// Whether one uses more than the other allows, or their limits differ.
fn limits_clash(limits: [Option<u64>; 2], most_used: [u64; 2]) -> bool {
    let passes =
        |bytes: u64, limit: Option<u64>| limit.is_some_and(|limit| bytes > limit.saturating_add(limit / 8));
    (0..2).any(|side| passes(most_used[side].max(limits[side].unwrap_or(0)), limits[1 - side]))
}

impl Run {
    /// Why the track cannot be from this run, if there is a reason.
    pub(super) fn objection(&self, new: &Placed) -> Option<String> {
        let track = &*new.track;
        let ours = &self.facts;
        let theirs = &new.track.facts;
        let is_other_file = self.tracks.last().is_some_and(|last| last.file_place != new.file_place);
        match self.label.zip(new.label) {
            Some((ours, theirs)) if ours != theirs => return Some(PARTED_BY_HAND.into()),
            Some(_) if is_other_file => return None,
            _ => {}
        }
        if let Some(reason) = ours.identity.objection(theirs.identity) {
            return Some(reason);
        }
        if let Some((ours, theirs)) = ours.pid.zip(theirs.pid).filter(|(ours, theirs)| ours != theirs) {
            return Some(format!("their process ids are {theirs} and {ours}"));
        }
        let shared = self.shared_start(track);
        let start = shared.or(ours.start_epoch_millis).or(theirs.start_epoch_millis);
        let span = span_of(track, track.shift(start));
        // The two clocks of a JVM drift apart.
        let drift = 1000 + span.map_or(0, |(_, last)| last.max(0)) / 1000;
        let starts = shared.zip(shared).or(ours.start_epoch_millis.zip(theirs.start_epoch_millis));
        let limits = [ours.limits(), theirs.limits()];
        let compared =
            || self.tracks.iter().rev().filter(|other| other.track.source.is_series()).take(COMPARED);
        let is_restart = |other: &Placed| {
            let both_start = other.track.has_start && track.has_start;
            let is_alike = other.track.source == track.source && other.track.told & track.told != 0;
            let overlaps =
                overlap(other.track.span, track.span).is_some() && track.source != Source::Recording;
            let has_same_columns = track.source != Source::Jstat || other.track.told == track.told;
            other.file_place == new.file_place && (both_start || (is_alike && overlaps && has_same_columns))
        };
        let logs = || compared().filter(|other| is_log(&other.track) && is_log(track));
        let verdicts = || logs().map(|other| (other, agreement(&other.track, track, start)));
        // Replicas start at about one time. A log and a recording put their collections a little apart.
        let speaks_against_it = |(other, verdict): (&Placed, Agreement)| {
            let are_two_logs = other.track.source == track.source && other.file_place != new.file_place;
            verdict == Agreement::Contradicted && (starts.is_none() || are_two_logs)
        };
        let speaks_for_it = |(other, verdict): (&Placed, Agreement)| {
            other.file_place == new.file_place
                || verdict == Agreement::Confirmed
                || (verdict == Agreement::InOrder
                    && other.file != new.file
                    && unrotated(&other.file) == unrotated(&new.file))
        };
        Some(String::from(
            if starts.is_some_and(|(ours, theirs)| ours.abs_diff(theirs) > drift as u64)
                || span.is_some_and(|(first, _)| first < -drift)
            {
                "their JVMs started at different times"
            } else if limits_clash(
                limits.map(|each| each.metaspace),
                [self.most_used[1], track.most_metaspace_bytes],
            ) {
                "their limits of metaspace differ"
            } else if limits_clash(limits.map(|each| each.heap), [self.most_used[0], track.most_heap_bytes]) {
                "their limits of the heap differ"
            } else if compared().any(is_restart) {
                "the JVM restarted"
            } else if verdicts().any(speaks_against_it) {
                "they tell of different collections"
            } else if logs().next().is_some() && !self.is_known_to(new) && !verdicts().any(speaks_for_it) {
                NO_EVIDENCE
            } else {
                return None;
            },
        ))
    }

    fn shared_start(&self, track: &Track) -> Option<i64> {
        self.tracks.iter().rev().take(COMPARED).find_map(|other| shared_start(&other.track, track))
    }

    /// Whether anything speaks for it.
    pub(super) fn is_known_to(&self, new: &Placed) -> bool {
        let facts = &new.track.facts;
        self.label.and(new.label).is_some()
            || self.facts.pid.and(facts.pid).is_some()
            || self.facts.start_epoch_millis.and(facts.start_epoch_millis).is_some()
    }

    pub(super) fn add(&mut self, placed: Placed) {
        self.facts.add(&placed.track.facts);
        let is_off = |start: &i64| {
            self.facts.start_epoch_millis.is_some_and(|own| own.abs_diff(*start) > MOST_CLOCK_ERROR)
        };
        self.facts.start_epoch_millis =
            self.shared_start(&placed.track).filter(is_off).or(self.facts.start_epoch_millis);
        self.label = self.label.or(placed.label);
        self.most_used[0] = self.most_used[0].max(placed.track.most_heap_bytes);
        self.most_used[1] = self.most_used[1].max(placed.track.most_metaspace_bytes);
        self.tracks.push(placed);
    }

    /// Once it has all its tracks.
    pub(super) fn settle(&mut self) {
        let timed = || {
            self.tracks.iter().filter_map(|placed| Some((placed.track.has_wall_clock, placed.track.span?.0)))
        };
        let first_date = timed()
            .map(|(_, first)| first)
            .min()
            .filter(|_| timed().all(|(has_wall_clock, _)| has_wall_clock));
        self.epoch_millis = self.facts.start_epoch_millis.or(first_date);
        // The best first, and rotated files by their collections.
        self.tracks.sort_by_key(|Placed { track, order, .. }| {
            let detail = if track.source <= Source::Log {
                (!track.tells(Figure::MetaspaceUsed), track.gc_ids)
            } else {
                (false, None)
            };
            (track.source, detail, *order)
        });
        let mut covers: Vec<Cover> = Vec::new();
        for placed in &mut self.tracks {
            placed.shift = placed.track.shift(self.epoch_millis);
            self.span = placed
                .span()
                .map_or(self.span, |(first, last)| widened(widened(self.span, Some(first)), Some(last)));
            if placed.track.source <= Source::Jstat {
                placed.covers = covers
                    .iter()
                    .rev()
                    .take(1000)
                    .filter(|cover| placed.is_covered_by(cover))
                    .map(|cover| Cover { is_continued: placed.continues(cover), ..cover.clone() })
                    .collect();
                if placed.track.source != Source::History && !placed.covers.contains(&placed.cover()) {
                    covers.push(placed.cover());
                }
            }
        }
        // Those without a time keep the order in which they were given.
        self.tracks
            .sort_by_key(|placed| if placed.track.source <= Source::Log { 0 } else { placed.order + 1 });
    }

    /// By time. Those without one come last.
    pub fn for_each_reading<'a>(
        &'a self,
        millis: RangeInclusive<i64>,
        mut visit: impl FnMut(&'a Placed, &Reading),
    ) {
        let around = |placed: &'a Placed| placed.track.around(millis.clone(), placed.shift);
        let mut cursors = Vec::from_iter(self.tracks.iter().map(around));
        let advance = |cursor: &mut Cursor, place: usize| {
            while self.tracks[place].is_hidden(cursor.advance()?) {}
            Some((cursor.current().millis.unwrap_or(i64::MAX), place))
        };
        let firsts = cursors.iter_mut().enumerate().filter_map(|(place, cursor)| advance(cursor, place));
        let mut earliest = BinaryHeap::from_iter(firsts.map(Reverse));
        while let Some(Reverse(first @ (_, place))) = earliest.pop() {
            let cursor = &mut cursors[place];
            let mut next = Some(first);
            while next.is_some_and(|next| earliest.peek().is_none_or(|other| next < other.0)) {
                visit(&self.tracks[place], cursor.current());
                next = advance(cursor, place);
            }
            earliest.extend(next.map(Reverse));
        }
    }

    /// Each with its time on the run's clock, in that order.
    pub fn censuses(&self) -> Vec<(Option<i64>, &Census)> {
        let mut seen = foldhash::HashSet::default();
        let all = self
            .tracks
            .iter()
            .flat_map(|placed| placed.track.censuses.iter().map(move |census| (placed, census)));
        let new = all
            .filter(|(placed, census)| placed.track.source != Source::Recording || seen.insert(census.gc_id));
        let mut censuses: Vec<_> = new.map(|(placed, census)| (placed.time(census.millis), census)).collect();
        censuses.sort_by_key(|(millis, _)| millis.unwrap_or(i64::MAX));
        censuses
    }

    /// ZGC and Shenandoah collect while the application runs.
    pub fn is_concurrent(&self) -> bool {
        self.facts.identity.is_concurrent()
    }

    /// The time that its logs and recordings take in. It starts at 0 if one has the JVM's start.
    pub fn logged_span(&self) -> Option<(i64, i64)> {
        let logs = self.tracks.iter().filter(|placed| placed.track.source <= Source::Log);
        let spans =
            logs.flat_map(|placed| placed.track.has_start.then_some((0, 0)).into_iter().chain(placed.span()));
        spans.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
    }

    pub fn loaders(&self) -> Option<Loaders> {
        Loaders::of(self)
    }
}
