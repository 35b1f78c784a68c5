//! Holds the collections of two logs or recordings against each other.

use hg_protocol::{Figure, Moment, Reading};

use super::recording::MOST_STARTUP_MILLIS;
use super::run::{overlap, span_of};
use super::{Source, Track};

/// How far two files can put one collection apart, beyond its pause.
const SLACK_MILLIS: i64 = 300;
/// The same, between collections of one number and size, once the clocks are set alike.
const TWIN_SLACK_MILLIS: i64 = 50;
/// So many collections are compared.
const COMPARED: usize = 8;
/// So many with the same number at the same time are no chance.
const FEWEST_TWINS: usize = 3;
/// A rotation falls within a collection or two, and a concurrent cycle has a number of its own.
const MOST_SKIPPED: i64 = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Agreement {
    /// They have the same collections, or one goes on where the other stops.
    Confirmed,
    /// One could come after the other, with some time between them.
    InOrder,
    Unknown,
    Contradicted,
}

pub(super) fn agreement(ours: &Track, theirs: &Track, start_epoch_millis: Option<i64>) -> Agreement {
    let start = start_epoch_millis.or((ours.has_wall_clock && theirs.has_wall_clock).then_some(0));
    let our_shift = ours.shift(start);
    let their_shift = theirs.shift(start);
    let Some((our_span, their_span)) = span_of(ours, our_shift).zip(span_of(theirs, their_shift)) else {
        // Without one clock, only two logs that have no times at all can be held against each other.
        let [early, late] = if ours.gc_ids < theirs.gc_ids { [ours, theirs] } else { [theirs, ours] };
        let follows = ours.span.or(theirs.span).is_none() && follows_by_number(early, late);
        return if follows { Agreement::Confirmed } else { Agreement::Unknown };
    };
    let [early, late] = if our_span < their_span { [ours, theirs] } else { [theirs, ours] };
    let Some((first, last)) = overlap(Some(our_span), Some(their_span)).filter(|(first, last)| first < last)
    else {
        return succession(early, late, our_span.max(their_span).0 - our_span.min(their_span).1);
    };
    let (time_slack, size_slack) =
        if ours.source == theirs.source { (30, 1 << 20) } else { (SLACK_MILLIS, 2 << 20) };
    // `Some(true)` if the heap's size agrees too.
    let twin = |reading: Reading| {
        let at = reading.millis.unwrap_or(0);
        let pause = reading.get(Figure::PauseMicros).filter(|_| ours.source != theirs.source).unwrap_or(0);
        let slack = time_slack + pause as i64 / 1000;
        let likeness = |twin: Reading| {
            let is_near =
                |figure| twin.get(figure).zip(reading.get(figure)).map(|(a, b)| a.abs_diff(b) < size_slack);
            let is_same = twin
                .gc_id
                .zip(reading.gc_id)
                .map_or(is_near(Figure::HeapUsed) != Some(false), |(a, b)| a == b);
            (is_same && is_near(Figure::MetaspaceUsed) != Some(false))
                .then_some(is_near(Figure::HeapUsed) == Some(true))
        };
        collections(ours, our_shift, at - slack, at + slack).filter_map(likeness).max()
    };
    let twins: Vec<Option<bool>> =
        collections(theirs, their_shift, first, last).take(COMPARED).map(twin).collect();
    let found = twins.iter().flatten().count();
    match () {
        () if found * 2 < twins.len() => Agreement::Contradicted,
        () if found >= FEWEST_TWINS || (found > 0 && twins.iter().all(|&twin| twin == Some(true))) => {
            Agreement::Confirmed
        }
        () if follows_by_number(early, late) => Agreement::Confirmed,
        () => Agreement::Unknown,
    }
}

/// When a log's uptime was 0, by the wall clock of a recording that has the same collections. JFR's own
/// clock starts only once the heap is set up, which can take seconds.
pub(super) fn shared_start(ours: &Track, theirs: &Track) -> Option<i64> {
    let [recording, log] = if ours.source < theirs.source { [ours, theirs] } else { [theirs, ours] };
    let is_pair = recording.source == Source::Recording && log.source == Source::Log && !log.has_wall_clock;
    let own_start = recording.facts.start_epoch_millis.filter(|_| is_pair)?;
    let (first, last) = span_of(log, Some(own_start))?;
    let start_by = |reading: Reading| {
        let at = reading.millis?;
        let is_twin = |twin: &Reading| {
            let sizes = twin.get(Figure::HeapUsed).zip(reading.get(Figure::HeapUsed));
            twin.gc_id.is_some()
                && twin.gc_id == reading.gc_id
                && sizes.is_some_and(|(a, b)| a.abs_diff(b) <= 1 << 20)
        };
        let uptime = at - own_start;
        let mut near = collections(log, Some(0), uptime - SLACK_MILLIS, uptime + MOST_STARTUP_MILLIS);
        Some(at - near.find(is_twin)?.millis?)
    };
    let starts: Vec<Option<i64>> =
        collections(recording, Some(0), first, last).take(COMPARED).map(start_by).collect();
    let start = starts.iter().flatten().copied().max()?;
    let agreeing = starts.iter().flatten().filter(|&&own| start - own <= TWIN_SLACK_MILLIS).count();
    let fits_dates =
        log.facts.start_epoch_millis.is_none_or(|own| own.abs_diff(start) <= SLACK_MILLIS as u64);
    (agreeing >= FEWEST_TWINS && agreeing * 4 >= starts.len() * 3 && fits_dates).then_some(start)
}

fn collections(track: &Track, shift: Option<i64>, first: i64, last: i64) -> impl Iterator<Item = Reading> {
    track
        .around(first..=last, shift)
        .filter(|reading| reading.moment == Moment::After && reading.millis.is_some())
        .skip_while(move |reading| reading.millis < Some(first))
        .take_while(move |reading| reading.millis <= Some(last))
}

fn follows_by_number(early: &Track, late: &Track) -> bool {
    let ids = early.gc_ids.zip(late.gc_ids).filter(|_| !late.has_start && early.source == late.source);
    ids.is_some_and(|((first, last), (next, _))| next > first && next.abs_diff(last) <= MOST_SKIPPED as u64)
}

/// `gap` is the time from the end of one to the start of the other.
fn succession(early: &Track, late: &Track, gap: i64) -> Agreement {
    // Numbers rise with time, apart from those of a concurrent cycle.
    if late.has_start || early.gc_ids.zip(late.gc_ids).is_some_and(|(early, late)| late.1 < early.1) {
        return Agreement::Contradicted;
    }
    // There are about two readings for each collection.
    let usual_gap = |track: &Track| {
        track.span.map_or(0, |(first, last)| (last - first) * 2 / (track.count as i64 - 2).max(2))
    };
    let follows_by_time = early.gc_ids.and(late.gc_ids).is_none()
        && early.source == late.source
        && gap <= usual_gap(early).max(usual_gap(late)) * MOST_SKIPPED
        && early.most_heap_bytes.abs_diff(late.most_heap_bytes)
            <= early.most_heap_bytes.max(late.most_heap_bytes) / 2;
    if follows_by_number(early, late) || follows_by_time { Agreement::Confirmed } else { Agreement::InOrder }
}
