//! Every question that can be put to the engine. A question's type gives the type of its answer.
//!
//! A question travels with the id of a dump, if one is open. Those with a `process` are about the files
//! that are not dumps: it is a place in the session's list for that kind of question.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{
    Address, AllocationView, BreakdownView, ChartView, ClassTable, ClassView, CodeMap, CodeTable, CodeView,
    CompareView, CompilationTable, CompilationView, FlameView, InstanceTable, InstanceView, Listing,
    LoaderTable, LoaderView, Locator, MapView, Problem, QueryFault, QueryTable, Rendering, RetainedSize,
    Rows, Search, Selection, Series, Side, ThreadReport, ThreadView, TreeView, WasteTable, WasteView,
};

pub trait Question: Clone + Debug + PartialEq + Into<AnyQuestion> + 'static {
    type Answer: Clone + Debug + PartialEq + Serialize + DeserializeOwned;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unanswered {
    /// The answer takes a pass over the whole heap. After it the session has a new revision.
    Pending,
    Problem(Problem),
}

impl Unanswered {
    /// For a caller that cannot wait.
    pub fn into_problem(self) -> Problem {
        match self {
            Unanswered::Pending => Problem::new("The work for this view is not finished."),
            Unanswered::Problem(problem) => problem,
        }
    }
}

impl From<Problem> for Unanswered {
    fn from(problem: Problem) -> Self {
        Unanswered::Problem(problem)
    }
}

/// Makes a struct of each `Name { fields } -> Answer`, and the enum that carries any of them.
macro_rules! questions {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* } -> $answer:ty;)*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
            pub struct $name { $(pub $field: $type),* }

            impl Question for $name {
                type Answer = $answer;
            }

            impl From<$name> for AnyQuestion {
                fn from(question: $name) -> Self {
                    AnyQuestion::$name(question)
                }
            }
        )*

        /// A question on its way to the engine. The reply is its own answer type, encoded.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum AnyQuestion { $($name($name)),* }
    };
}

questions! {
    Classes { view: ClassView, rows: Rows } -> ClassTable;
    /// One listing per selector, in order. With a limit of 0 it needs no index.
    Listings { selection: Selection, limit: u64 } -> Vec<Listing>;
    Instances { view: InstanceView, rows: Rows } -> InstanceTable;
    /// What all the selected objects retain together.
    Retained { selection: Selection } -> RetainedSize;
    Object { address: Address } -> crate::ObjectSummary;
    /// An object's fields and first `elements`, and a path that avoids the `excluded` classes and fields.
    ObjectDetails { object: Locator, excluded: Vec<String>, elements: u32 } -> crate::ObjectReport;
    /// So many bytes of an array, a string or a buffer, from `start` on.
    Payload { address: Address, rendering: Rendering, start: u64, length: u32 } -> crate::PayloadPiece;
    /// Those that retain most come first, unless they are `by_name`.
    Threads { view: ThreadView, by_name: bool, limit: u32 } -> Vec<ThreadReport>;
    Breakdown { view: BreakdownView, rows: Rows } -> crate::BreakdownTable;
    Tree { view: TreeView, rows: Rows } -> crate::Tree;
    /// The merged dominator tree, zoomed to the box of one object.
    Icicle { zoom: Option<Address> } -> Vec<crate::Icicle>;
    /// The same as tiles for a picture of so many pixels, marked with the findings that are known by then.
    Treemap { zoom: Option<Address>, width: u32, height: u32 } -> crate::Treemap;
    /// What would be freed without these classes, fields and references.
    WhatIf { cuts: Vec<String> } -> crate::WhatIf;
    Waste { view: WasteView, rows: Rows } -> WasteTable;
    /// The strings that match, and then the arrays of bytes or chars, each cut to so many UTF-16 `units`.
    Strings { search: Search, units: u32, rows: Rows } -> crate::Matches;
    Jvm {} -> crate::Jvm;
    Query { text: String, rows: Rows, has_previews: bool } -> Result<QueryTable, QueryFault>;
    /// What could stand at the byte `caret` of an unfinished query.
    Complete { text: String, caret: usize } -> crate::Completions;
    /// Has the dump add up what each field dominates, so that it can be compared once its analysis is gone.
    Holders {} -> ();
    /// Has it add up what is on shortest paths through each field, for the export.
    PathHolders {} -> ();

    /// Of all open files, and of the dump that comes with the question, if one does.
    Findings {} -> crate::Diagnosis;
    /// The sides are before and after.
    Compare { sides: [Side; 2], view: CompareView, rows: Rows } -> crate::Changes;
    /// One HTML file about all open files, and the dump that comes with the question, if one does. Unless
    /// told what is `compared`, it compares the first dump with the last by class.
    Report { has_values: bool, compared: Option<([Side; 2], CompareView)> } -> String;

    CodeSummary { process: usize } -> crate::CodeSummary;
    Blobs { process: usize, view: CodeView, rows: Rows } -> CodeTable;
    Map { process: usize, view: MapView } -> CodeMap;
    Lookup { process: usize, address: Address } -> crate::Lookup;
    CompilerSummary { process: usize } -> crate::CompilerSummary;
    Compilations { process: usize, view: CompilationView, rows: Rows } -> CompilationTable;
    MemorySummary { process: usize } -> crate::MemorySummary;
    Charts { process: usize, view: ChartView } -> crate::Charts;
    Thumbnails { process: usize } -> Vec<crate::Thumbnail>;
    /// Each series is thinned to at `most` so many samples, which keeps its peaks.
    Samples { process: usize, series: Vec<Series>, has_object_counts: bool, most: u32 } -> crate::Samples;
    Allocations { process: usize, view: AllocationView, rows: Rows } -> crate::AllocationTable;
    /// Of the view's selected row, or else of all its rows.
    Flame { process: usize, view: AllocationView, flame: FlameView } -> Vec<crate::FlameBox>;
    /// The loaders are joined to the dump that comes with the question, if one does.
    Loaders { process: usize, view: LoaderView, rows: Rows } -> LoaderTable;
    /// A histogram that a JVM printed, by its place in the session.
    Histogram { place: usize, view: ClassView, rows: Rows } -> ClassTable;
}
