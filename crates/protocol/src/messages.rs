//! What passes between the page and the engine.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::ask::{AnyQuestion, Unanswered};
use crate::{DumpId, FileId, Layout, Problem, Progress, Session};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Reads the files that travel beside this request.
    Open,
    /// Runs the phases that a dump lacks, and tries again whatever was cancelled.
    Analyse(DumpId),
    /// Stops the opening and analysing that were asked for so far.
    Cancel,
    /// Writes a copy of a dump without its values.
    Redact(DumpId),
    Close(FileId),
    /// See [`crate::FileSummary::label`].
    SetLabel(FileId, Option<u32>),
    SetLayout(DumpId, Option<Layout>),
    HideValues(bool),
    /// How the names of the application's classes start. With none, the dump tells.
    SetOwnPrefixes(Vec<String>),
    Ask {
        ticket: u32,
        /// Only questions about a heap need one.
        dump: Option<DumpId>,
        question: AnyQuestion,
    },
}

/// The files of a drop that were not opened.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Leftovers {
    /// For each that could not be read.
    pub refusals: Vec<Problem>,
    /// The names of those that tell nothing of memory, where others did.
    pub unrelated: Vec<String>,
    pub cancelled: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Requests posted before this are lost.
    Ready,
    Progress(Progress),
    /// Ends an `Open`.
    Opened {
        session: Session,
        leftovers: Leftovers,
    },
    /// Ends an `Analyse`, whatever came of it, with the sizes of all the workers' memories added up.
    Analysed {
        session: Session,
        wasm_bytes: u64,
    },
    Changed(Session),
    /// The next piece of a redacted copy.
    Written(ByteBuf),
    /// Ends a `Redact`.
    Redacted(Result<DumpId, Problem>),
    Answered {
        ticket: u32,
        /// The question's own answer type, as [`crate::wire::encode`] gives it.
        answer: Result<ByteBuf, Unanswered>,
    },
    /// The worker cannot go on.
    Crashed(Problem),
}
