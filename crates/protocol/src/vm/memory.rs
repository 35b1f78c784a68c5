//! A process's memory over time, in one vocabulary whichever file told of it.

use serde::{Deserialize, Serialize};

use crate::{Cause, Finding, NativeMemory, PauseKind, Pauses};

/// Metaspace includes class space. Those that change most often come first, which packs best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Figure {
    HeapUsed,
    PauseMicros,
    HeapCommitted,
    MetaspaceUsed,
    MetaspaceCommitted,
    MetaspaceReserved,
    ClassSpaceUsed,
    ClassSpaceCommitted,
    ClassSpaceReserved,
    CodeUsed,
    CodeReserved,
    /// Loaded now, without array classes.
    Classes,
    UnloadedClasses,
    NativeCommitted,
    NativeReserved,
}

impl Figure {
    pub const COUNT: usize = Figure::NativeReserved as usize + 1;
    /// Used, committed and reserved.
    pub const METASPACE: [Figure; 3] =
        [Self::MetaspaceUsed, Self::MetaspaceCommitted, Self::MetaspaceReserved];
    pub const CLASS_SPACE: [Figure; 3] =
        [Self::ClassSpaceUsed, Self::ClassSpaceCommitted, Self::ClassSpaceReserved];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Moment {
    #[default]
    Any,
    Before,
    After,
    /// The first look at the counters since a collection refreshed them.
    Since,
}

impl Moment {
    pub const ALL: [Moment; 4] = [Self::Any, Self::Before, Self::After, Self::Since];

    pub fn keyword(self) -> Option<&'static str> {
        [None, Some("before_gc"), Some("after_gc"), None][self as usize]
    }
}

/// The weightiest comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Collection {
    /// A pause of a concurrent cycle that frees little or nothing.
    Marking,
    Young,
    /// The pause in which G1 and CMS unload classes.
    Remark,
    Concurrent,
    Full,
}

impl Collection {
    pub const ALL: [Collection; 5] = [Self::Marking, Self::Young, Self::Remark, Self::Concurrent, Self::Full];

    pub fn keyword(self) -> &'static str {
        ["marking", "young", "remark", "concurrent", "full"][self as usize]
    }

    pub fn unloads_classes(self) -> bool {
        self >= Collection::Remark
    }
}

/// What one file told of one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    pub millis: Option<i64>,
    pub gc_id: Option<u32>,
    pub moment: Moment,
    /// Set once for each collection, on the reading that follows it.
    pub collection: Option<Collection>,
    /// Set if `PauseMicros` is one pause, and not the sum of a cycle's.
    pub pause: Option<PauseKind>,
    pub cause: Option<Cause>,
    /// A bit for each figure that is told. The values of the others are 0.
    pub told: u16,
    pub values: [u64; Figure::COUNT],
}

impl Reading {
    pub fn get(&self, figure: Figure) -> Option<u64> {
        (self.told >> figure as u16 & 1 == 1).then_some(self.values[figure as usize])
    }

    pub fn set(&mut self, figure: Figure, value: impl Into<Option<u64>>) {
        if let Some(value) = value.into() {
            self.told |= 1 << figure as u16;
            self.values[figure as usize] = value;
        }
    }

    pub fn seconds(&self) -> Option<f64> {
        self.millis.map(|millis| millis as f64 / 1000.0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub metaspace: Option<u64>,
    pub class_space: Option<u64>,
    pub heap: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MemorySummary {
    /// Of the last run.
    pub limits: Limits,
    /// Of metaspace.
    pub growth: Option<Growth>,
    pub heap_growth: Option<Growth>,
    pub pauses: Pauses,
    /// What was checked of the heap, or could not be, where that gave no finding.
    pub heap_verdict: Option<String>,
    pub findings: Vec<Finding>,
    pub checks: Vec<Check>,
    /// The latest comes last.
    pub native: Vec<NativeMemory>,
    /// What to know before reading the figures.
    pub notes: Vec<String>,
}

/// Of what collections leave.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    pub from_bytes: u64,
    pub to_bytes: u64,
    pub bytes_per_second: Option<f64>,
    /// Until the limit, at that rate.
    pub seconds_left: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub rule: String,
    pub holds: bool,
    pub figures: String,
    pub files: Vec<String>,
    /// The likely one, if it fails.
    pub cause: Option<String>,
}
