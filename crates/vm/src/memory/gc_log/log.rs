//! Gathers the lines of each collection into its readings, and starts a new track where the JVM did.

use hg_protocol::{Cause, Collection, Figure, Moment, PauseKind, Plural, Reading};

use super::Change;
use crate::memory::amount::{Amount, MOST_BYTES};
use crate::memory::{Track, heap_info, histogram};
use crate::printout::Line;

/// Threads can write their lines a little out of order.
const DISORDER_MILLIS: i64 = 500;
/// A cycle of the old generation, one of the young, and those that end in no line of their own.
const MOST_CYCLES: usize = 8;
const MOST_INNER_PAUSES: usize = 10_000;

/// What a line's decorations tell.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamp {
    pub(super) uptime: Option<i64>,
    pub(super) epoch: Option<i64>,
    pub(super) pid: Option<u32>,
}

#[derive(Default)]
pub(super) struct Event {
    pub(super) gc_id: Option<u32>,
    pub(super) kind: Option<Collection>,
    pub(super) before: Reading,
    pub(super) after: Reading,
    pub(super) has_metaspace_line: bool,
    /// It stopped the application, so its line should end with for how long.
    pub(super) is_pause: bool,
}

/// What the lines of a concurrent cycle have told, before the one with its figures.
#[derive(Clone, Copy, Default)]
pub(super) struct Cycle {
    gc_id: Option<u32>,
    pub(super) cause: Option<Cause>,
    paused_micros: Option<u64>,
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) tracks: Vec<Track>,
    pub(super) track: Track,
    pub(super) event: Event,
    pub(super) histogram: histogram::Reader,
    /// Of the last line that mattered.
    pub(super) millis: Option<i64>,
    latest: Stamp,
    /// How often the time rose, and fell, from one line to the next.
    steps_forward: u64,
    steps_back: u64,
    /// Figures from between collections, such as those at exit.
    loose: Reading,
    /// The reading that a summary of the heap belongs to.
    pub(super) summary: Moment,
    heap_info: heap_info::Reader,
    cut_collections: u64,
    cut_pauses: u64,
    /// The one that was last used comes last.
    cycles: Vec<Cycle>,
    /// Pauses within the open collection. They wait for it, so that readings stay in the order of time.
    inner_pauses: Vec<Reading>,
}

impl Log {
    fn is_restart(&self, stamp: Stamp) -> bool {
        let last = self.latest;
        let goes_back = |old: Option<i64>, new: Option<i64>| {
            old.zip(new).is_some_and(|(old, new)| new < old - DISORDER_MILLIS)
        };
        let start = stamp.epoch.zip(stamp.uptime).map(|(epoch, uptime)| epoch - uptime);
        let has_moved = start
            .zip(self.track.facts.start_epoch_millis)
            .is_some_and(|(new, old)| new > old + DISORDER_MILLIS);
        goes_back(last.uptime.or(last.epoch), stamp.uptime.or(stamp.epoch))
            || (has_moved && start >= last.epoch)
            || (stamp.pid != last.pid && self.track.count > 0)
            || (stamp.uptime.is_some() != last.uptime.is_some() && self.track.span.is_some())
    }

    /// Comes before a line's figures.
    pub(super) fn at(&mut self, stamp: Stamp) {
        if self.is_restart(stamp) {
            self.end_track();
        }
        let facts = &mut self.track.facts;
        facts.pid = stamp.pid;
        facts.start_epoch_millis =
            facts.start_epoch_millis.or(stamp.epoch.zip(stamp.uptime).map(|(epoch, up)| epoch - up));
        self.track.has_wall_clock = stamp.uptime.is_none() && stamp.epoch.is_some();
        self.latest = stamp;
        let millis = stamp.uptime.or(stamp.epoch);
        self.steps_forward += u64::from(self.millis.is_some() && millis > self.millis);
        self.steps_back += u64::from(millis.is_some() && millis < self.millis);
        self.millis = millis;
    }

    /// Log viewers export the newest line first.
    pub(super) fn is_reversed(&self) -> bool {
        self.steps_back >= 8 && self.steps_back > 4 * self.steps_forward
    }

    /// At the line that names the collector.
    pub(super) fn start(&mut self, stamp: Stamp) {
        self.end_event();
        if self.track.has_start || self.track.count > 0 {
            self.end_track();
        }
        self.at(stamp);
        self.track.has_start = true;
        self.track.facts.start_epoch_millis = self.track.facts.start_epoch_millis.or(stamp.epoch);
    }

    pub(super) fn has_begun(&self) -> bool {
        self.track.has_start || self.track.count > 0 || self.event.kind.is_some()
    }

    pub(super) fn cycle(&mut self, gc_id: Option<u32>) -> &mut Cycle {
        let known = self.cycles.iter().position(|cycle| cycle.gc_id == gc_id);
        let cycle = known.map_or(Cycle { gc_id, ..Cycle::default() }, |place| self.cycles.remove(place));
        self.cycles.drain(..self.cycles.len().saturating_sub(MOST_CYCLES));
        self.cycles.push_mut(cycle)
    }

    /// JDK 8 numbers no cycle.
    pub(super) fn begin_cycle(&mut self, cause: Option<Cause>) {
        self.end_event();
        *self.cycle(None) = Cycle { cause, ..Cycle::default() };
    }

    /// One that has no figures of the heap: a part of a concurrent cycle, or a stall.
    pub(super) fn add_pause(&mut self, gc_id: Option<u32>, kind: PauseKind, micros: u64) {
        let mut reading = Reading { millis: self.millis, gc_id, pause: Some(kind), ..Reading::default() };
        reading.set(Figure::PauseMicros, micros);
        if kind != PauseKind::Stall {
            let cycle = self.cycle(gc_id);
            cycle.paused_micros =
                Some(cycle.paused_micros.unwrap_or(0).saturating_add(micros).min(MOST_BYTES));
            reading.cause = cycle.cause;
        }
        if self.inner_pauses.len() == MOST_INNER_PAUSES {
            self.end_event();
        }
        self.inner_pauses.push(reading);
    }

    /// Gives the line's time to the collection.
    pub(super) fn touch(&mut self) -> &mut Event {
        self.event.after.millis = self.millis;
        &mut self.event
    }

    pub(super) fn end_event(&mut self) {
        if self.loose.told != 0 {
            self.track.push(&std::mem::take(&mut self.loose));
        }
        let Event { gc_id, kind, ref mut before, ref mut after, is_pause, .. } = self.event;
        let needs_figures = matches!(kind, Some(Collection::Young | Collection::Full));
        self.cut_collections += u64::from(needs_figures && after.get(Figure::HeapUsed).is_none());
        self.cut_pauses += u64::from(is_pause && after.pause.is_none());
        if kind.is_some()
            && let Some(cycle) = self.cycles.iter().find(|cycle| cycle.gc_id == gc_id)
        {
            after.cause = after.cause.or(cycle.cause);
            after.set(Figure::PauseMicros, after.get(Figure::PauseMicros).or(cycle.paused_micros));
        }
        let earlier = self.inner_pauses.partition_point(|pause| pause.millis <= after.millis);
        let (earlier, later) = self.inner_pauses.split_at(earlier);
        (before.millis, before.gc_id, before.moment) = (after.millis, gc_id, Moment::Before);
        (after.gc_id, after.moment, after.collection) = (gc_id, Moment::After, kind);
        earlier.iter().chain([&*before, after]).chain(later).for_each(|reading| self.track.push(reading));
        self.inner_pauses.clear();
        self.event = Event::default();
    }

    pub(super) fn end_track(&mut self) {
        self.end_event();
        self.histogram.finish(&mut self.track);
        if let cut @ 1.. = std::mem::take(&mut self.cut_collections) {
            self.track.damage.push(format!("has {} cut off before the figures.", Plural(cut, "collection")));
        }
        if let cut @ 1.. = std::mem::take(&mut self.cut_pauses) {
            self.track.damage.push(format!("has {} cut off before the length.", Plural(cut, "pause")));
        }
        self.tracks.extend(Some(std::mem::take(&mut self.track)).filter(|track| !track.is_empty()));
        (self.latest, self.summary, self.cycles) = Default::default();
    }

    /// Sets a figure of the reading that `summary` names.
    pub(super) fn set(&mut self, figure: Figure, amount: Amount) {
        if figure == Figure::MetaspaceUsed {
            self.track.grain = self.track.grain.max(amount.grain);
        }
        match self.summary {
            Moment::Before => self.touch().before.set(figure, amount.bytes),
            Moment::After => self.event.after.set(figure, amount.bytes),
            _ => {
                if self.loose.get(figure).is_some() || self.event.after.told != 0 {
                    self.end_event();
                }
                self.loose.millis = self.millis;
                self.loose.set(figure, amount.bytes);
            }
        }
    }

    pub(super) fn read_summary(&mut self, line: &str, mut before_figures: impl FnMut(&mut Log)) -> Line {
        let mut heap_info = std::mem::take(&mut self.heap_info);
        let outcome = heap_info.read(line, |figure, amount| {
            before_figures(self);
            self.set(figure, amount);
        });
        self.heap_info = heap_info;
        outcome
    }

    /// With one size in brackets it is what is reserved, and with two what is committed.
    pub(super) fn set_space(&mut self, [used, committed, reserved]: [Figure; 3], change: &Change) {
        self.track.grain = self.track.grain.max(change.after.grain);
        let Event { before, after, .. } = &mut self.event;
        before.set(used, change.before.bytes);
        after.set(used, change.after.bytes);
        before.set(committed, change.before_size.map(|size| size.bytes));
        after.set(
            if change.before_size.is_some() { committed } else { reserved },
            change.after_size.map(|size| size.bytes),
        );
    }

    /// The collection is this one pause.
    pub(super) fn set_pause(&mut self, kind: PauseKind, micros: u64) {
        self.event.after.pause = Some(kind);
        self.event.after.set(Figure::PauseMicros, micros);
    }

    /// Shenandoah cleans up twice in a cycle, and the second time tells what is left.
    pub(super) fn set_collection(&mut self, kind: Collection, change: &Change) {
        if self.event.kind.replace(kind).is_some() {
            self.event.after.set(Figure::HeapUsed, change.after.bytes);
        }
        self.set_heap(change);
    }

    /// A summary of the heap, where there is one, is finer than these.
    pub(super) fn set_heap(&mut self, change: &Change) {
        let Event { before, after, .. } = &mut self.event;
        let fill = |reading: &mut Reading, figure, amount: Option<Amount>| {
            reading.set(figure, reading.get(figure).or(amount.map(|amount| amount.bytes)))
        };
        fill(before, Figure::HeapUsed, Some(change.before));
        fill(before, Figure::HeapCommitted, change.before_size);
        fill(after, Figure::HeapUsed, Some(change.after));
        fill(after, Figure::HeapCommitted, change.after_size);
    }
}
