//! What one file told of one run of a JVM.

use std::ops::RangeInclusive;
use std::rc::Rc;

use hg_protocol::{Figure, NativeMemory, Reading};

use super::gc_log::Numbering;
use super::loader_list::LoaderList;
use super::readings::{Cursor, Readings, widened};
use super::{Allocations, Census, Counters, Facts};

/// In one file: its commands, or the restarts in its log.
pub const MOST_TRACKS: usize = 50_000;

/// Where two tell of the same collection, the earlier here is believed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Recording,
    #[default]
    Log,
    /// The last collections, in a crash report.
    History,
    Jstat,
    Counters,
    /// A command that reads the live pools.
    Snapshot,
}

impl Source {
    /// It follows a JVM for some time, and so can go on past a restart.
    pub fn is_series(self) -> bool {
        matches!(self, Source::Recording | Source::Log | Source::Jstat)
    }
}

#[derive(Default)]
pub struct Track {
    pub source: Source,
    pub facts: Facts,
    /// Its times count from 1970, and not from the JVM's start.
    pub(super) has_wall_clock: bool,
    /// It holds the line with which a JVM starts its log.
    pub(super) has_start: bool,
    readings: Readings,
    pub count: u64,
    pub(super) span: Option<(i64, i64)>,
    pub(super) gc_ids: Option<(i64, i64)>,
    /// The same, of the collections whose kind it tells.
    pub(super) collection_ids: Option<(i64, i64)>,
    /// Of a recording, in order. It leaves out some that a log has, such as a young one that became a full
    /// one.
    pub(super) recorded_ids: Rc<[u32]>,
    /// The same, of those whose pauses it has.
    pub(super) paused_ids: Rc<[u32]>,
    /// Its last collection, if that is a cycle of several lines, of which the next file may have more.
    pub(super) last_cycle: Option<u32>,
    pub(super) numbering: Numbering,
    /// A bit for each figure that any reading has.
    pub(super) told: u16,
    /// The most that any reading has in use, of the heap and of metaspace.
    pub(super) most_heap_bytes: u64,
    pub(super) most_metaspace_bytes: u64,
    /// How far the JVM may have rounded the figures of metaspace.
    pub grain: u64,
    pub censuses: Vec<Census>,
    pub(super) loader_lists: Vec<LoaderList>,
    pub native: Vec<NativeMemory>,
    pub counters: Vec<Counters>,
    pub allocations: Option<Box<Allocations>>,
    /// Each follows the file's name.
    pub damage: Vec<String>,
}

impl Track {
    pub(super) fn new(source: Source) -> Track {
        Track { source, ..Track::default() }
    }

    pub(super) fn push(&mut self, reading: &Reading) {
        if reading.told != 0 || reading.collection.is_some() {
            self.readings.push(reading);
            self.count += 1;
            self.most_heap_bytes = self.most_heap_bytes.max(reading.get(Figure::HeapUsed).unwrap_or(0));
            self.most_metaspace_bytes =
                self.most_metaspace_bytes.max(reading.get(Figure::MetaspaceUsed).unwrap_or(0));
            self.told |= reading.told;
            self.span = widened(self.span, reading.millis);
            self.gc_ids = widened(self.gc_ids, reading.gc_id.map(i64::from));
            if reading.collection.is_some() {
                self.collection_ids = widened(self.collection_ids, reading.gc_id.map(i64::from));
                self.last_cycle = reading.gc_id.filter(|_| reading.pause.is_none());
            }
        }
    }

    pub(super) fn around(&self, millis: RangeInclusive<i64>, shift: Option<i64>) -> Cursor<'_> {
        self.readings.around(millis, shift)
    }

    /// On its own clock.
    pub fn first_millis(&self) -> Option<i64> {
        self.span.map(|(first, _)| first)
    }

    pub fn tells(&self, figure: Figure) -> bool {
        self.told >> figure as u16 & 1 == 1
    }

    pub fn has_loaders(&self) -> bool {
        !self.loader_lists.is_empty()
    }

    /// More than flags, which only add to another file.
    pub fn has_figures(&self) -> bool {
        self.count > 0
            || self.has_loaders()
            || self.allocations.is_some()
            || !(self.censuses.is_empty() && self.native.is_empty() && self.counters.is_empty())
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.has_figures() && !self.facts.has_settings() && self.damage.is_empty()
    }

    /// What to add to its times, in a run that started at this time of the wall clock.
    pub(super) fn shift(&self, start_epoch_millis: Option<i64>) -> Option<i64> {
        if self.has_wall_clock { start_epoch_millis.map(|start| -start) } else { Some(0) }
    }
}
