//! What is open, and what is being done to it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Layout, LayoutBasis, Problem, Runtime, Totals};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DumpId(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// Rises whenever an earlier answer may have become stale.
    pub revision: u32,
    /// No answer has the contents of a string or of a primitive array, nor a map's key.
    pub hides_values: bool,
    pub files: Vec<FileSummary>,
    pub dumps: Vec<DumpSummary>,
    pub code_caches: Vec<ProcessSummary>,
    pub compiler_statistics: Vec<ProcessSummary>,
    pub timelines: Vec<ProcessSummary>,
    pub loader_lists: Vec<ProcessSummary>,
    pub histograms: Vec<HistogramSummary>,
}

/// A class histogram that a JVM printed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistogramSummary {
    pub name: String,
    pub objects: u64,
    pub shallow_bytes: u64,
    /// Its rows add up to no total.
    pub is_partial: bool,
}

/// Files that can be from one process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProcessSummary {
    pub pid: Option<u32>,
    pub files: Vec<String>,
    /// What went wrong in joining them.
    pub problems: Vec<Problem>,
}

impl fmt::Display for ProcessSummary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const NAMED: usize = 3;
        out.write_str(&self.files[..self.files.len().min(NAMED)].join(", "))?;
        if self.files.len() > NAMED {
            write!(out, " and {} more", self.files.len() - NAMED)?;
        }
        self.pid.map_or(Ok(()), |pid| write!(out, " (pid {pid})"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileSummary {
    pub id: FileId,
    pub name: String,
    /// What it turned out to hold, in a few words.
    pub holds: String,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DumpSummary {
    pub id: DumpId,
    pub file: FileId,
    pub name: String,
    pub epoch_millis: u64,
    pub objects: u64,
    pub shallow_bytes: u64,
    pub classes: u32,
    pub runtime: Runtime,
    pub layout: Layout,
    pub layout_basis: LayoutBasis,
    /// The layout that applies without an override.
    pub own_layout: Layout,
    /// In the order of [`Stage::ALL`].
    pub stages: [StageState; 4],
    /// Why a figure that was asked for since the stages ended is still missing.
    pub unfinished: Option<Problem>,
    /// In the order of [`crate::Reachability::ALL`].
    pub reachability: Option<[Totals; 4]>,
    /// In the order of [`crate::Space::ALL`], once there is an index and if the dump tells them apart.
    pub spaces: Option<[Totals; 3]>,
    /// What objects have declared of native memory, if any have. It is in no other figure.
    pub native_bytes: Option<u64>,
    /// Its index tells who implements what.
    pub has_interfaces: bool,
    /// References to objects that the dump has no record of.
    pub missing_references: Option<u64>,
    /// It can be compared by holder.
    pub has_holders: bool,
    /// Damage may have cost objects or references, so retained sizes cover only what was read.
    pub is_partial: bool,
    pub problems: Vec<Problem>,
}

impl DumpSummary {
    pub fn state(&self, stage: Stage) -> &StageState {
        &self.stages[stage as usize]
    }

    pub fn has(&self, stage: Stage) -> bool {
        *self.state(stage) == StageState::Ready
    }
}

/// What can be worked out after counting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stage {
    /// Instances and their values.
    Index,
    /// References, reachability and paths.
    Links,
    /// What each class retains.
    ClassSizes,
    /// What each object retains. It does not need `ClassSizes`.
    Dominators,
}

impl Stage {
    pub const ALL: [Stage; 4] = [Stage::Index, Stage::Links, Stage::ClassSizes, Stage::Dominators];

    pub fn needs(self, other: Stage) -> bool {
        other == self || (other < self && other != Stage::ClassSizes)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StageState {
    Missing,
    Ready,
    Failed(Problem),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub phase: Phase,
    pub file: String,
    /// While opening, in bytes of the file as it is stored. After that, in steps of no set size.
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Download,
    Count,
    Unpack,
    Read,
    Index,
    Link,
    Mark,
    Retain,
    Dominate,
    Trace,
    Scan,
    Query,
}

impl Phase {
    pub fn is_opening(self) -> bool {
        matches!(self, Phase::Download | Phase::Count | Phase::Unpack | Phase::Read)
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Phase::Download => "Downloading",
            Phase::Count => "Counting",
            Phase::Unpack => "Unpacking and counting",
            Phase::Read => "Reading",
            Phase::Index => "Indexing",
            Phase::Link => "Reading the references of",
            Phase::Mark => "Marking from the roots of",
            Phase::Retain => "Finding retained sets in",
            Phase::Dominate => "Finding dominators in",
            Phase::Trace => "Merging paths in",
            Phase::Scan => "Reading the strings and arrays of",
            Phase::Query => "Querying",
        })
    }
}
