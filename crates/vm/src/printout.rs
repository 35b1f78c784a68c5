//! Reads text in which the output of any commands is mixed with anything else.

use crate::code::{CodeReader, Snapshot};
use crate::fields::decimal;
use crate::memstat::{MemStat, MemStatReader};

/// What a reader made of a line.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Line {
    Read,
    /// It is of the reader's format, but cut or mixed with other text.
    Torn,
    Foreign,
}

impl Line {
    pub(crate) fn read_if_some<T>(outcome: Option<T>) -> Line {
        if outcome.is_some() { Line::Read } else { Line::Torn }
    }

    pub(crate) fn or_else(self, next: impl FnOnce() -> Line) -> Line {
        if self == Line::Foreign { next() } else { self }
    }
}

#[derive(Default)]
pub struct Printout {
    pub snapshots: Vec<Snapshot>,
    pub mem_stats: Vec<MemStat>,
    /// Counted from 1.
    pub unreadable_lines: Vec<usize>,
    /// Some of those are rows of a table whose header is missing.
    pub has_headless_rows: bool,
    /// A command ran but printed nothing to read, and this is what to do about it.
    pub advice: Option<&'static str>,
}

impl Printout {
    pub fn is_empty(&self) -> bool {
        self.snapshots.is_empty() && self.mem_stats.is_empty()
    }
}

/// Takes one line at a time, so that its caller can report progress.
#[derive(Default)]
pub struct PrintoutReader {
    printout: Printout,
    lines: usize,
    pid: Option<u32>,
    code: CodeReader,
    mem_stat: MemStatReader,
}

impl PrintoutReader {
    pub fn read(&mut self, indented: &str) {
        self.lines += 1;
        let line = indented.trim();
        if line.is_empty() {
            return;
        } else if let Some(pid) = line.strip_suffix(':').and_then(decimal) {
            self.end_command();
            self.pid = pid.try_into().ok();
            return;
        }
        match self.code.read(line).or_else(|| self.mem_stat.read(indented.trim_end())) {
            Line::Read => {}
            Line::Torn => {
                self.printout.unreadable_lines.push(self.lines);
                self.printout.has_headless_rows |= self.mem_stat.is_headless_row(line);
            }
            Line::Foreign => self.printout.advice = self.printout.advice.or(advice(line)),
        }
    }

    fn end_command(&mut self) {
        self.printout.snapshots.extend(std::mem::take(&mut self.code).finish(self.pid));
        self.printout.mem_stats.extend(std::mem::take(&mut self.mem_stat).finish(self.pid));
    }

    pub fn finish(mut self) -> Printout {
        self.end_command();
        self.printout
    }
}

fn advice(line: &str) -> Option<&'static str> {
    if line.ends_with("is only available as part of function 'all'") {
        Some("The JVM refused that function. Run `jcmd PID Compiler.CodeHeap_Analytics all`.")
    } else if ["compilation memory statistic", "compiler memory statistic"]
        .iter()
        .any(|title| line.get(..title.len()).is_some_and(|start| start.eq_ignore_ascii_case(title)))
    {
        Some("It lists no compilation. Start the JVM with `-XX:CompileCommand=MemStat,*.*`.")
    } else {
        None
    }
}
