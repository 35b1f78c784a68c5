//! `heapglass redact`

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use hg_protocol::{Phase, Problem};

use crate::arguments::{Format, Input, Redact};
use crate::host::Terminal;
use crate::input::Opened;
use crate::output::draft::{self, Draft};
use crate::output::target::{Kind, Target};
use crate::output::{self, Failure};

const REDACTED: Kind = Kind {
    flag: "--to",
    reason_to_keep: |file| (!is_redacted(file)).then_some("is not a dump that Heapglass redacted"),
    streams: true,
};

/// Its mark is its first record.
fn is_redacted(file: File) -> bool {
    let mut head = Vec::new();
    file.take(80).read_to_end(&mut head).is_ok()
        && head.starts_with(b"JAVA PROFILE ")
        && String::from_utf8_lossy(&head).contains("heapglass redacted ")
}

/// Returns the warnings, and how the writing went.
fn write(input: &Input, mut out: impl Write) -> Result<(Vec<Problem>, io::Result<()>), Failure> {
    let Opened { engine, dump, mut problems, .. } = Opened::new(input, Some(Phase::Index))?;
    if !dump.has(Phase::Index) {
        return Err(Failure::NoAnswer(problems, input.format));
    }
    let terminal = Terminal::new(true);
    let outcome = pollster::block_on(engine.redact(&terminal, dump.id, &mut |bytes| out.write_all(bytes)));
    terminal.clear();
    problems
        .extend(dump.is_partial.then(|| Problem::new("What could not be read is all zeros in the copy.")));
    match outcome {
        Ok(written) => Ok((problems, written.and_then(|()| out.flush()))),
        Err(problem) => Err(Failure::NoAnswer([problems, vec![problem]].concat(), input.format)),
    }
}

fn to_standard_output(input: &Input) -> Result<(), Failure> {
    if io::stdout().is_terminal() || input.format != Format::Table {
        return Err(Failure::Usage("`--to -` needs a pipe or a redirect, and takes no --format".into()));
    }
    let (problems, written) = write(input, io::stdout().lock())?;
    output::warn(&problems);
    Ok(written?)
}

pub(crate) fn run(arguments: &Redact) -> Result<(), Failure> {
    let Redact { input, to, force } = arguments;
    if to == Path::new("-") {
        return to_standard_output(input);
    }
    let target = Target {
        path: to.clone(),
        kind: REDACTED,
        has_values: false,
        is_forced: *force,
        inputs: &input.files,
    };
    let draft = Draft::begin(target).map_err(|refusal| refusal.failure(Vec::new(), input.format))?;
    let (problems, written) = write(input, draft.file())?;
    let written = written.map_err(|error| draft.target.unwritable(error));
    if let Err(refusal) = written.and_then(|()| draft::publish(&[draft])) {
        return Err(refusal.failure(problems, input.format));
    }
    output::warn(&problems);
    match input.format {
        Format::Json => {
            output::json(&serde_json::json!({ "redacted": to.to_string_lossy(), "problems": problems }))?
        }
        Format::Table | Format::Csv => output::say(&format!(
            "The redacted dump is in {}, as plain HPROF. It still names classes, fields and methods.",
            to.display()
        )),
    }
    Ok(())
}
