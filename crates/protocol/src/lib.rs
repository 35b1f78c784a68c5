//! Questions, answers and progress as plain values. Knows nothing of how an answer is found or shown.

pub mod ask;
mod column;
mod display;
mod finding;
mod heap;
mod messages;
mod session;
mod sorting;
mod vm;
pub mod wire;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use ask::{Question, Unanswered};
pub use column::{Column, Columns, Look, Value, filled};
pub use display::{
    Bytes, Elapsed, Grouped, HIDDEN, Micros, Plural, Share, Signed, cell, fitting_label, printable,
    printable_lines, spreadsheet_text,
};
pub use finding::{Evidence, Finding, FindingKind, Severity, Wording};
pub use heap::android::{Bitmap, Pixels, Runtime, Space};
pub use heap::breakdown::{
    Base, BreakdownRow, BreakdownSort, BreakdownTable, BreakdownView, Criterion, Step,
};
pub use heap::classes::{
    Certainty, ClassColumn, ClassRow, ClassSort, ClassTable, ClassView, Grouping, Loader, Marked, RowKind,
    Unit,
};
pub use heap::compare::{Change, ChangeSort, Changes, CompareBy, CompareView, Side};
pub use heap::cut_name::{CutKind, CutName, reference_name};
pub use heap::instances::{
    InstanceRow, InstanceSort, InstanceTable, InstanceView, Listing, Scope, Selection, Selector,
};
pub use heap::layout::{Layout, LayoutBasis};
pub use heap::leaks::{ChainLink, Diagnosis, FreedClass, RankedFinding, StillHeld, Suspect, WhatIf};
pub use heap::object::{
    FieldReport, FrameReport, Locator, Mention, ObjectReport, ObjectSummary, PathStep, PayloadPiece,
    PayloadSummary, Rendering, RootNote, ThreadLocalReport, ThreadName, ThreadReport, ThreadView,
};
pub use heap::query::{Cell, Completion, Completions, QueryFault, QueryRow, QueryTable};
pub use heap::reachability::{Reachability, RetainedSize, StrengthRow, Totals};
pub use heap::tree::{Icicle, Subject, Tree, TreeRow, TreeSort, TreeView};
pub use heap::treemap::{Owner, Tile, Treemap};
pub use heap::waste::{Jvm, Match, Matches, Search, WasteKind, WasteRow, WasteTable, WasteView};
pub use messages::{Event, Leftovers, Request};
pub use session::{
    Activity, DumpId, DumpSummary, FileId, FileSummary, HistogramSummary, Phase, PhaseState, ProcessSummary,
    Progress, Session,
};
pub use sorting::sorted_by;
pub use vm::allocations::{
    AllocationGrouping, AllocationRow, AllocationSort, AllocationTable, AllocationView, FlameBox, FlameView,
    Site, without_package,
};
pub use vm::charts::{Chart, ChartLine, ChartPoint, ChartUnit, ChartView, Charts, Period, Role, Thumbnail};
pub use vm::code::{
    Blob, BlobType, Bound, CodeFilter, CodeGroup, CodeGrouping, CodeMap, CodeRow, CodeSort, CodeState,
    CodeSummary, CodeTable, CodeView, Colouring, Lookup, MapView, Size, Span, Strip,
};
pub use vm::code_heap::{CodeHeap, Fragmentation};
pub use vm::compiler::{
    ARENA_TITLES, Arenas, Compilation, CompilationSort, CompilationTable, CompilationView, Compiler,
    CompilerSummary, Outcome, PhaseStep, PhaseUsage, Point, SelectedCompilation, largest_arenas,
};
pub use vm::loaders::{Join, LoaderHeap, LoaderRow, LoaderSort, LoaderTable, LoaderUse, LoaderView};
pub use vm::memory::{Check, Collection, Figure, Growth, Limits, MemorySummary, Moment, Reading};
pub use vm::method::Method;
pub use vm::native::{NativeMemory, NativeRow, NativeSite, NativeUse};
pub use vm::pauses::{AllocationRate, Cause, Motive, PauseFigures, PauseGroup, PauseKind, Pauses, percent};
pub use vm::samples::{ObjectCount, Sample, SampleFigure, Samples, Series};

/// An object's id in the dump. It travels as `"0x…"`, because JavaScript numbers have only 53 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u64);

impl Address {
    /// As people find one: after `0x`, in bare hexadecimal as perf has it, or in decimal as WhiteBox does. It
    /// may be copied with its name and punctuation, as in `pc=0x10,`.
    pub fn typed(text: &str) -> Result<Address, &'static str> {
        let text = text.rsplit(['=', '@']).next().unwrap_or(text);
        let text = text.trim_matches(|letter: char| letter.is_whitespace() || ",;:.()[]".contains(letter));
        let decimal = text.parse().ok().filter(|_| !text.starts_with('0'));
        let bare = decimal.or(u64::from_str_radix(text, 16).ok());
        bare.map_or_else(|| text.parse(), |number| Ok(Address(number)))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:#x}", self.0)
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text
            .strip_prefix("0x")
            .or(text.strip_prefix("0X"))
            .and_then(|digits| u64::from_str_radix(digits, 16).ok());
        digits.map(Address).ok_or("an address is 0x and up to 16 hexadecimal digits")
    }
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Address {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

/// A plain statement of something that could not be read or told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub message: String,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Problem {
        Problem { message: message.into() }
    }

    /// The engine never sees a folder.
    pub fn folder(name: &str) -> Problem {
        Problem::new(format!("{name} is a folder. Open the files in it, or a zip of it."))
    }
}

/// The rows of a table that are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rows {
    pub first: u32,
    pub count: u32,
}

impl Rows {
    pub const ALL: Rows = Rows { first: 0, count: u32::MAX };

    pub fn of<T>(self, all: &[T]) -> &[T] {
        let rest = all.get(self.first as usize..).unwrap_or_default();
        &rest[..rest.len().min(self.count as usize)]
    }
}
