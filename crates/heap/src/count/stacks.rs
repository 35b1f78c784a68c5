//! Threads' stacks: the records as they came, and the frames of one dump's threads.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use hg_hprof::{Frame, Id, Root, RootKind, Trace};
use serde::{Deserialize, Serialize};

use super::names::Names;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct StackRecords {
    pub(super) frames: Vec<(Id, Frame)>,
    pub(super) traces: Vec<Trace>,
    /// The number of traces plus that of their frames, which is checked against a limit.
    pub(super) trace_entries: usize,
    pub(super) class_serials: Vec<(u32, Id)>,
}

impl StackRecords {
    pub(super) fn absorb(&mut self, mut next: StackRecords) {
        self.frames.append(&mut next.frames);
        self.traces.append(&mut next.traces);
        self.trace_entries += next.trace_entries;
        self.class_serials.append(&mut next.class_serials);
    }
}

#[derive(Debug)]
pub struct StackFrame {
    /// The class and method, as in `java.lang.Thread.run`.
    pub method: String,
    pub file: Option<Arc<str>>,
    pub line: Option<u32>,
    pub is_native: bool,
}

impl fmt::Display for StackFrame {
    /// The file and line, as a Java stack trace has them between brackets.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, self.line) {
            _ if self.is_native => out.write_str("Native Method"),
            (Some(file), Some(line)) => write!(out, "{file}:{line}"),
            (Some(file), None) => out.write_str(file),
            (None, _) => out.write_str("Unknown Source"),
        }
    }
}

/// The stack records so far in a file. A dump's own may precede it, and later ones win.
#[derive(Default)]
pub(super) struct Stacks {
    frame_by_id: HashMap<Id, Frame>,
    frames_by_trace: HashMap<u32, Vec<Id>>,
    class_by_serial: HashMap<u32, Id>,
}

impl Stacks {
    pub(super) fn learn(&mut self, records: StackRecords) {
        self.frame_by_id.extend(records.frames);
        self.frames_by_trace.extend(records.traces.into_iter().map(|trace| (trace.serial, trace.frames)));
        self.class_by_serial.extend(records.class_serials);
    }

    /// The frames of each trace that a thread among the roots has. Threads at the same place share a frame.
    pub(super) fn of_threads(&self, roots: &[Root], names: &Names) -> HashMap<u32, Vec<Arc<StackFrame>>> {
        let mut named: HashMap<Option<Frame>, Arc<StackFrame>> = HashMap::default();
        let mut frames_by_trace = HashMap::default();
        for trace in roots.iter().filter(|root| root.kind == RootKind::Thread).filter_map(|root| root.place) {
            let name = |id| {
                let frame = self.frame_by_id.get(id).copied();
                named.entry(frame).or_insert_with(|| Arc::new(self.name(frame, names))).clone()
            };
            let ids = self.frames_by_trace.get(&trace).into_iter().flatten();
            frames_by_trace.entry(trace).or_insert_with(|| ids.map(name).collect());
        }
        frames_by_trace
    }

    fn name(&self, frame: Option<Frame>, names: &Names) -> StackFrame {
        let class = frame.and_then(|frame| names.class(*self.class_by_serial.get(&frame.class_serial)?));
        let method = frame.and_then(|frame| names.symbol(frame.method));
        StackFrame {
            method: [class.as_deref(), method.as_deref()].map(|part| part.unwrap_or("<unknown>")).join("."),
            file: frame.and_then(|frame| names.symbol(frame.file)).filter(|file| !file.is_empty()),
            line: frame.and_then(|frame| u32::try_from(frame.line).ok()).filter(|&line| line > 0),
            is_native: frame.is_some_and(|frame| frame.line == -3),
        }
    }
}
