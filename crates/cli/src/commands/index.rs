//! `heapglass index`

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::ops::Range;

use hg_engine::{Engine, SavedVerdict};
use hg_protocol::{Bytes, DumpSummary, Phase, Problem, ask};

use crate::arguments::{Format, Index};
use crate::host::{Terminal, budget};
use crate::input::files::{is_standard_input, name_of, open_file};
use crate::input::saved::{self, Contents, Identity};
use crate::input::{analyse, answer, choose_dump, no_dump};
use crate::output::draft::{self, Draft};
use crate::output::target::{Kind, Target};
use crate::output::{self, Failure};

const SAVED: Kind = Kind {
    flag: "--to",
    reason_to_keep: |file| (!is_saved_analysis(file)).then_some("is not an analysis that Heapglass saved"),
    streams: false,
};

fn is_saved_analysis(mut file: File) -> bool {
    let mut head = [0; saved::MARK.len()];
    file.read_exact(&mut head).is_ok() && head == saved::MARK
}

fn verdict_without_values(engine: &Engine, dump: &DumpSummary) -> Option<SavedVerdict> {
    let [hidden, shown] = [true, false].map(|hides_values| {
        engine.hide_values(hides_values);
        answer(engine, Some(dump.id), ask::Findings {}).ok()
    });
    let is_whole = !dump.is_partial && engine.session().dumps[0].unfinished.is_none();
    engine.verdict_to_save(dump.id, shown?, hidden?).filter(|_| is_whole)
}

fn write_phases(engine: &Engine, dump: &DumpSummary, file: &File) -> io::Result<Vec<(Phase, Range<u64>)>> {
    let mut out = BufWriter::with_capacity(1 << 20, file);
    out.write_all(saved::HEADER)?;
    let mut sections = Vec::new();
    for phase in Phase::ALL.into_iter().filter(|&phase| phase != Phase::Count) {
        let start = out.stream_position()?;
        engine.save(dump.id, phase, &mut out).map_err(|problem| io::Error::other(problem.message))??;
        sections.push((phase, start..out.stream_position()?));
    }
    Ok(sections)
}

pub(crate) fn run(arguments: &Index) -> Result<(), Failure> {
    let Index { file: path, format, .. } = arguments;
    if is_standard_input(path) {
        return Err(Failure::Usage("an analysis is saved for a file, so save the dump first".into()));
    }
    let to = arguments.to.clone().unwrap_or_else(|| saved::beside(path));
    let name = name_of(path);
    let failure = |problem| Failure::NoAnswer(vec![problem], *format);
    let file = open_file(path, &name).map_err(failure)?;
    let inputs = std::slice::from_ref(path);
    let target =
        Target { path: to.clone(), kind: SAVED, has_values: false, is_forced: arguments.force, inputs };
    let draft = Draft::begin(target).map_err(|refusal| refusal.failure(Vec::new(), *format))?;
    arguments.resources.take();
    let unreadable = |error| failure(Problem::new(format!("{name} cannot be read: {error}.")));
    let identity = Identity::of(&file).map_err(unreadable)?;

    let engine = Engine::default();
    let mut terminal = Terminal::new(true);
    terminal.pieces = Some(Default::default());
    let mut problems = pollster::block_on(engine.open(&terminal, &name, file.clone())).unwrap_or_default();
    terminal.clear();
    let dumps = engine.session().dumps;
    dumps.iter().for_each(budget::prepare_for);
    let Some(id) = choose_dump(&engine, arguments.dump, &mut problems)? else {
        return Err(no_dump(problems, *format));
    };
    analyse(&engine, id, Some(Phase::Dominators), &mut Vec::new());
    let dump = analyse(&engine, id, Some(Phase::ClassSizes), &mut Vec::new());
    let lacking = Phase::ALL.into_iter().find(|&phase| !dump.has(phase));
    analyse(&engine, id, lacking, &mut problems);
    if lacking.is_some() {
        return Err(Failure::NoAnswer(problems, *format));
    } else if !identity.fits(&file).map_err(unreadable)? {
        return Err(failure(Problem::new(format!(
            "{name} changed while it was read. Is it still being written?"
        ))));
    }
    let contents = Contents {
        dump: identity,
        place: dumps.iter().position(|dump| dump.id == id).unwrap_or(0),
        pieces: terminal.pieces.and_then(|pieces| pieces.into_inner().ok()).unwrap_or_default(),
        sections: Vec::new(),
        verdict: verdict_without_values(&engine, &dump),
    };
    let written = write_phases(&engine, &dump, draft.file())
        .and_then(|sections| Contents { sections, ..contents }.write(draft.file()))
        .and_then(|()| draft.file().stream_position())
        .map_err(|error| draft.target.unwritable(error));
    let bytes = match written.and_then(|bytes| draft::publish(&[draft]).map(|()| bytes)) {
        Ok(bytes) => bytes,
        Err(refusal) => return Err(refusal.failure(problems, *format)),
    };
    output::warn(&problems);
    match format {
        Format::Json => output::json(
            &serde_json::json!({ "index": to.to_string_lossy(), "bytes": bytes, "problems": problems }),
        )?,
        Format::Table | Format::Csv => {
            output::say(&format!("The analysis is in {}, and takes {}.", to.display(), Bytes(bytes)))
        }
    }
    Ok(())
}
