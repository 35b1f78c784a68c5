//! `heapglass object --save` and `--as`

use std::io::Write;

use hg_protocol::{ObjectSummary, PayloadPiece, Plural, Rendering, ask, printable_lines};

use crate::arguments::{Form, Format, Object};
use crate::input::Opened;
use crate::output::draft::{self, Draft};
use crate::output::target::{Kind, Refusal, Target};
use crate::output::{self, Failure};

const CONTENTS: Kind = Kind { flag: "--save", reason_to_keep: |_| Some("is not empty"), streams: true };

/// Refuses what it can before the dump is read.
pub(super) fn begin(arguments: &Object) -> Result<Option<Draft<'_>>, Failure> {
    let input = &arguments.input;
    match (&arguments.save, arguments.form) {
        (None, Some(Form::Bytes)) => Err(Failure::Usage("--as bytes needs --save FILE".into())),
        (None, Some(_)) if input.format != Format::Table => {
            Err(Failure::Usage("--as prints plain text, and so takes no --format without --save".into()))
        }
        (None, _) => Ok(None),
        (Some(path), _) => {
            let target = Target {
                path: path.clone(),
                kind: CONTENTS,
                has_values: true,
                is_forced: arguments.force,
                inputs: &input.files,
            };
            Draft::begin(target).map(Some).map_err(|refusal| refusal.failure(Vec::new(), input.format))
        }
    }
}

pub(super) fn run(
    opened: &Opened,
    summary: &ObjectSummary,
    arguments: &Object,
    draft: Option<Draft>,
) -> Result<(), Failure> {
    let format = arguments.input.format;
    let address = summary.object.address;
    let rendering = match arguments.form {
        Some(Form::Text) => Rendering::Text,
        Some(Form::Hex) => Rendering::Hex,
        Some(Form::Bytes) => Rendering::Bytes,
        None => summary.payload.map_or(Rendering::Bytes, |payload| payload.usual_rendering()),
    };
    let refused = |refusal: Refusal| refusal.failure(opened.problems.clone(), format);
    let mut written = 0;
    for start in (0..summary.payload.map_or(0, |payload| payload.bytes).max(1))
        .step_by(PayloadPiece::MOST_BYTES as usize)
    {
        let piece = opened
            .ask(ask::Payload { address, rendering, start, length: PayloadPiece::MOST_BYTES })?
            .rendered;
        written += piece.len() as u64;
        match &draft {
            Some(draft) => {
                draft.file().write_all(&piece).map_err(|error| refused(draft.target.unwritable(error)))?
            }
            None => output::capture::Answer
                .write_all(printable_lines(&String::from_utf8_lossy(&piece)).as_bytes())?,
        }
    }
    let Some((draft, path)) = draft.zip(arguments.save.as_ref()) else {
        output::warn(&opened.problems);
        return Ok(());
    };
    draft::publish(&[draft]).map_err(refused)?;
    output::warn(&opened.problems);
    match format {
        Format::Json => output::json(&serde_json::json!({
            "dump": opened.dump.name,
            "address": address,
            "saved": path.to_string_lossy(),
            "bytes": written,
            "problems": opened.problems,
        }))?,
        Format::Table | Format::Csv => {
            output::say(&format!("Saved {} in {}.", Plural(written, "byte"), path.display()))
        }
    }
    Ok(())
}
