//! Prints answers to standard output, and problems to standard error.

pub(crate) mod capture;
pub(crate) mod draft;
pub(crate) mod leftovers;
pub(crate) mod parquet_file;
mod tables;
pub(crate) mod target;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use hg_protocol::{Bytes, Finding, Mention, Problem, QueryFault, printable};
use serde::Serialize;

use crate::arguments::Format;
use capture::Answer;
pub(crate) use tables::{
    Align, cells, csv, csv_made, csv_records, csv_rows, csv_tables, heading, named_rows, rows, table,
};

pub(crate) enum Failure {
    Usage(String),
    NoAnswer(Vec<Problem>, Format),
    /// A part of the work failed. What was done is printed already.
    Partial(Vec<Problem>),
    /// With the query's text.
    Query(String, QueryFault, Format),
    Output(io::Error),
    /// With what is above the size.
    Gate(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Failure::Output(error)
    }
}

impl Failure {
    pub(crate) fn report(self) -> ExitCode {
        match self {
            // The reader, such as `head`, has all that it wanted.
            Failure::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Failure::Output(error) => complain("error", &format!("the answer cannot be written: {error}")),
            Failure::Gate(message) => {
                complain("error", &message);
                return ExitCode::from(3);
            }
            Failure::Usage(message) => {
                complain("error", &message);
                return ExitCode::from(2);
            }
            Failure::Query(text, fault, format) => {
                format!("error: {}", fault.pointed(&text)).lines().for_each(say);
                if format == Format::Json {
                    let problem = serde_json::json!({
                        "message": fault.to_string(),
                        "start": fault.span.start,
                        "end": fault.span.end,
                    });
                    let _ = json(&serde_json::json!({ "problems": [problem] }));
                }
            }
            Failure::Partial(problems) => {
                problems.iter().for_each(|problem| complain("error", &problem.message))
            }
            Failure::NoAnswer(problems, format) => {
                problems.iter().for_each(|problem| complain("error", &problem.message));
                if format == Format::Json {
                    let _ = json(&serde_json::json!({ "problems": problems }));
                }
            }
        }
        ExitCode::FAILURE
    }
}

fn complain(level: &str, message: &str) {
    say(&format!("{level}: {message}"));
}

/// On standard error, apart from the answer.
pub(crate) fn say(message: &str) {
    let line = printable(message);
    if !capture::takes_note(&line) {
        // With standard error closed, there is nowhere left to say so.
        let _ = writeln!(io::stderr(), "{line}");
    }
}

/// Before the answer, and part of it.
pub(crate) fn note(message: &str) -> io::Result<()> {
    writeln!(Answer, "{}\n", printable(message))
}

pub(crate) fn warn(problems: &[Problem]) {
    problems.iter().for_each(|problem| complain("warning", &problem.message));
}

pub(crate) fn stdout() -> BufWriter<Answer> {
    BufWriter::new(Answer)
}

pub(crate) fn json(answer: &impl Serialize) -> io::Result<()> {
    let mut out = stdout();
    serde_json::to_writer_pretty(&mut out, answer)?;
    writeln!(out)?;
    out.flush()
}

pub(crate) fn findings(out: &mut impl Write, findings: &[Finding]) -> io::Result<()> {
    for finding in findings {
        writeln!(out, "{}: {}", finding.severity.label(), printable(&finding.summary))?;
        finding.flags.iter().try_for_each(|flags| writeln!(out, "    {}", printable(flags)))?;
        writeln!(out)?;
    }
    Ok(())
}

/// `shop.Cart 0x7ff81c28, retains 2.2 MiB: size=3`
pub(crate) fn mention(object: &Mention) -> String {
    const VALUE_LETTERS: usize = 100;
    let retains =
        object.retained_bytes.map(|bytes| format!(", retains {}", Bytes(bytes))).unwrap_or_default();
    let value = match object.value.char_indices().nth(VALUE_LETTERS) {
        _ if object.value.is_empty() => String::new(),
        Some((cut, _)) => format!(": {}…", &object.value[..cut]),
        None => format!(": {}", object.value),
    };
    format!("{} {}{retains}{value}", printable(&object.class), object.address)
}
