//! What is open, and what is being done to it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Bytes, Layout, LayoutBasis, Problem, Runtime, Side, Totals, printable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DumpId(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// Rises whenever an earlier answer may have become stale.
    pub revision: u32,
    /// No answer has the contents of a string or of a primitive array, nor a map's key.
    pub hides_values: bool,
    /// How the names of the application's classes start, if the user has said.
    pub own_prefixes: Vec<String>,
    pub files: Vec<FileSummary>,
    pub dumps: Vec<DumpSummary>,
    pub code_caches: Vec<ProcessSummary>,
    pub compiler_statistics: Vec<ProcessSummary>,
    pub timelines: Vec<ProcessSummary>,
    pub allocations: Vec<ProcessSummary>,
    pub loader_lists: Vec<ProcessSummary>,
    pub histograms: Vec<HistogramSummary>,
}

/// Spells a moment that is given in milliseconds since 1970.
type Clock = fn(u64) -> String;

/// What tells apart files of one name.
impl Session {
    /// When its process started or its dump was taken, its size, and its process, as far as they are known.
    pub fn about_file(&self, file: &FileSummary, clock: Clock) -> String {
        let dumps = Vec::from_iter(self.dumps.iter().filter(|dump| dump.file == file.id));
        let lists = [&self.timelines, &self.loader_lists, &self.code_caches, &self.compiler_statistics];
        let pid =
            lists.into_iter().flatten().filter(|own| own.file_ids.contains(&file.id)).find_map(|own| own.pid);
        let taken = dumps.first().and_then(|dump| dump.taken_millis()).map(clock);
        let time = taken.or(file.start_epoch_millis.map(|start| format!("started {}", clock(start))));
        let process = dumps.first().map(|dump| dump.process.clone()).or(pid.map(|pid| format!("pid {pid}")));
        joined([time, Some(format!("{} on disk", Bytes(file.bytes))), process])
    }

    pub fn about_process(&self, process: &ProcessSummary, clock: Clock) -> String {
        let files = || self.files.iter().filter(|file| process.file_ids.contains(&file.id));
        let start = files().find_map(|file| file.start_epoch_millis);
        let bytes = Bytes(files().map(|file| file.bytes).sum()).to_string();
        joined([
            Some(process.to_string()),
            start.map(|start| format!("started {}", clock(start))),
            Some(bytes),
        ])
    }

    /// Its name, and then the rest.
    pub fn about_side(&self, side: Side, clock: Clock) -> Option<(&str, String)> {
        Some(match side {
            Side::Dump(id) => {
                let dump = self.dumps.iter().find(|dump| dump.id == id)?;
                let bytes = Bytes(dump.shallow_bytes).to_string();
                (
                    &dump.name,
                    joined([Some(dump.process.clone()), dump.taken_millis().map(clock), Some(bytes)]),
                )
            }
            Side::Histogram(place) => {
                let histogram = self.histograms.get(place)?;
                (&histogram.name, Bytes(histogram.shallow_bytes).to_string())
            }
        })
    }
}

fn joined(parts: [Option<String>; 3]) -> String {
    printable(&Vec::from_iter(parts.into_iter().flatten()).join(" · ")).into()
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
    /// The same in each of the session's lists. It counts from 0, in the order of opening.
    pub number: usize,
    pub pid: Option<u32>,
    pub files: Vec<String>,
    pub file_ids: Vec<FileId>,
    /// The files that joined only because nothing spoke against it.
    pub presumed: Vec<String>,
    /// What went wrong in joining them.
    pub problems: Vec<Problem>,
}

impl ProcessSummary {
    pub fn note(&self) -> Option<String> {
        let (first, others) = self.presumed.split_first()?;
        let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        Some(format!("Joined with {first}{more}, since nothing speaks against it."))
    }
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
    pub bytes: u64,
    /// Of the first JVM that it tells this of.
    pub start_epoch_millis: Option<u64>,
    /// What it turned out to hold, in a few words.
    pub holds: String,
    /// Set by the user. Files with one label are of one process, and files with two are not.
    pub label: Option<u32>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DumpSummary {
    pub id: DumpId,
    pub file: FileId,
    pub name: String,
    pub epoch_millis: u64,
    /// A letter that the dumps of one process share, and its main class if that is known.
    pub process: String,
    pub objects: u64,
    pub shallow_bytes: u64,
    pub classes: u32,
    pub runtime: Runtime,
    pub layout: Layout,
    pub layout_basis: LayoutBasis,
    /// The layout that applies without an override.
    pub own_layout: Layout,
    /// In the order of [`Phase::ALL`].
    pub phases: [PhaseState; Phase::ALL.len()],
    /// Why a figure that was asked for since the phases ended is still missing.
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
    /// The first of the open dumps that was taken of the same process before this one.
    pub baseline: Option<DumpId>,
    /// Damage may have cost objects or references, so retained sizes cover only what was read.
    pub is_partial: bool,
    pub problems: Vec<Problem>,
}

impl DumpSummary {
    /// Outside the years 1995 to 2200, the writer had no clock.
    pub fn taken_millis(&self) -> Option<u64> {
        Some(self.epoch_millis).filter(|millis| (788_918_400_000..7_258_118_400_000).contains(millis))
    }

    pub fn state(&self, phase: Phase) -> &PhaseState {
        &self.phases[phase as usize]
    }

    pub fn has(&self, phase: Phase) -> bool {
        *self.state(phase) == PhaseState::Ready
    }
}

/// The steps in which a dump is analysed, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Phase {
    /// Gives the histogram. It is part of opening, so every open dump has it.
    Count,
    /// Gives instances and their values.
    Index,
    /// Gives references, reachability and paths.
    Link,
    /// Gives what each object retains, which is all that the verdict needs.
    Dominators,
    /// Gives what each class retains. It does not need `Dominators`.
    ClassSizes,
}

impl Phase {
    pub const ALL: [Phase; 5] = [Self::Count, Self::Index, Self::Link, Self::Dominators, Self::ClassSizes];

    pub fn needs(self, other: Phase) -> bool {
        other == self || (other < self && other != Phase::Dominators)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PhaseState {
    Missing,
    Ready,
    Failed(Problem),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub activity: Activity,
    pub file: String,
    /// While opening, in bytes of the file as it is stored. After that, in steps of no set size.
    pub done: u64,
    pub total: u64,
}

/// What a progress bar is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    Download,
    /// The count phase of a packed dump, and the reading of whatever is packed with it.
    Unpack,
    /// Of a file that is not a dump.
    Read,
    Phase(Phase),
    // The rest are passes that some view has asked for.
    Mark,
    Retain,
    Trace,
    Scan,
    Query,
    Group,
    Prove,
    Redact,
}

impl Activity {
    pub fn is_opening(self) -> bool {
        matches!(self, Self::Download | Self::Unpack | Self::Read | Self::Phase(Phase::Count))
    }
}

/// To go before a file's name.
impl fmt::Display for Activity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Download => "Downloading",
            Self::Redact => "Redacting",
            Self::Unpack => "Unpacking and counting",
            Self::Read => "Reading",
            Self::Phase(Phase::Count) => "Counting",
            Self::Phase(Phase::Index) => "Indexing",
            Self::Phase(Phase::Link) => "Linking",
            Self::Phase(Phase::ClassSizes) => "Finding class sizes in",
            Self::Phase(Phase::Dominators) => "Finding dominators in",
            Self::Mark => "Marking from the roots of",
            Self::Retain => "Finding retained sets in",
            Self::Trace => "Merging paths in",
            Self::Scan => "Reading the strings and arrays of",
            Self::Query => "Querying",
            Self::Group => "Grouping the objects of",
            Self::Prove => "Checking what a fix would free in",
        })
    }
}
