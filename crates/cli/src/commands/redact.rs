//! `heapglass redact`

use std::fs::File;
use std::io::{Read, Write};

use hg_protocol::{Phase, Problem};

use crate::arguments::{Format, Redact};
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

pub(crate) fn run(arguments: &Redact) -> Result<(), Failure> {
    let Redact { input, to, force } = arguments;
    let target = Target {
        path: to.clone(),
        kind: REDACTED,
        has_values: false,
        is_forced: *force,
        inputs: &input.files,
    };
    let draft = Draft::begin(target).map_err(|refusal| refusal.failure(Vec::new(), input.format))?;
    let Opened { engine, dump, mut problems, .. } = Opened::new(input, Some(Phase::Index))?;
    if !dump.has(Phase::Index) {
        return Err(Failure::NoAnswer(problems, input.format));
    }
    let terminal = Terminal::new(true);
    let outcome =
        pollster::block_on(engine.redact(&terminal, dump.id, &mut |bytes| draft.file().write_all(bytes)));
    terminal.clear();
    let written = match outcome {
        Ok(written) => written.map_err(|error| draft.target.unwritable(error)),
        Err(problem) => return Err(Failure::NoAnswer([problems, vec![problem]].concat(), input.format)),
    };
    if let Err(refusal) = written.and_then(|()| draft::publish(&[draft])) {
        return Err(refusal.failure(problems, input.format));
    }
    problems
        .extend(dump.is_partial.then(|| Problem::new("What could not be read is all zeros in the copy.")));
    output::warn(&problems);
    match input.format {
        Format::Json => {
            output::json(&serde_json::json!({ "redacted": to.to_string_lossy(), "problems": problems }))?
        }
        Format::Table | Format::Csv => output::say(&format!(
            "The redacted dump is in {}. It still names classes, fields and methods.",
            to.display()
        )),
    }
    Ok(())
}
