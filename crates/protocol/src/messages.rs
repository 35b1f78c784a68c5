//! What passes between the page and the engine's worker.

use serde::{Deserialize, Serialize};

use crate::{
    ClassTable, ClassView, DumpId, FileId, InstanceTable, InstanceView, Layout, Listing, Problem, Progress,
    Rows, Selection, Session,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Reads the files that travel beside this request.
    Open,
    Index(DumpId),
    /// Stops the opening and indexing that were asked for so far.
    Cancel,
    Close(FileId),
    SetLayout(DumpId, Option<Layout>),
    Ask {
        ticket: u32,
        dump: DumpId,
        question: Question,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    Classes(ClassView, Rows),
    /// One listing per selector, in order. With a limit of 0 it needs no index.
    Listings {
        selection: Selection,
        limit: u64,
    },
    Instances(InstanceView, Rows),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Classes(ClassTable),
    Listings(Vec<Listing>),
    Instances(InstanceTable),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Requests posted before this are lost.
    Ready,
    Progress(Progress),
    /// Ends an `Open`, with a problem for each file that could not be read.
    Opened {
        session: Session,
        refusals: Vec<Problem>,
    },
    /// Ends an `Index`, whatever came of it.
    Indexed(Session),
    Changed(Session),
    Answered {
        ticket: u32,
        answer: Result<Answer, Problem>,
    },
    /// The worker cannot go on.
    Crashed(Problem),
}
