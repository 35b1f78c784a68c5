//! What is open, and what is being done to it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Layout, LayoutBasis, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DumpId(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// Rises whenever an earlier answer may have become stale.
    pub revision: u32,
    pub files: Vec<FileSummary>,
    pub dumps: Vec<DumpSummary>,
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
    pub layout: Layout,
    pub layout_basis: LayoutBasis,
    /// The layout that applies without an override.
    pub own_layout: Layout,
    pub index: IndexState,
    pub problems: Vec<Problem>,
}

/// Whether a dump's instances can be listed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum IndexState {
    Missing,
    Ready,
    Failed(Problem),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub phase: Phase,
    pub file: String,
    /// In bytes of the file as it is stored.
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Count,
    Unpack,
    Index,
}

impl fmt::Display for Phase {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Phase::Count => "Counting",
            Phase::Unpack => "Unpacking and counting",
            Phase::Index => "Indexing",
        })
    }
}
