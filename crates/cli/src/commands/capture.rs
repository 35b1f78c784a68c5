//! `heapglass capture`

mod archive;
mod jcmd;
mod launcher;
mod process;
mod session;
mod staging;
mod watch;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hg_protocol::Problem;
use serde::Serialize;

use crate::arguments::{Capture, Format};
use crate::commands::capture::archive::Content;
use crate::commands::capture::jcmd::Jcmd;
use crate::commands::capture::process::Process;
use crate::commands::capture::session::{Session, Skipped, Taken};
use crate::commands::capture::staging::Site;
use crate::commands::capture::watch::Watch;
use crate::output::draft::{self, Draft};
use crate::output::target::{Kind, Refusal, Target};
use crate::output::{self, Failure};
use crate::system::links;

/// An earlier capture is of a moment that will not come again, so a new one does not take its place.
const CAPTURE: Kind = Kind { flag: "--to", reason_to_keep: |_| Some("is not empty"), streams: false };

#[derive(Serialize)]
struct Report {
    to: String,
    files: Vec<&'static str>,
    skipped: Vec<Skipped>,
    problems: Vec<Problem>,
}

pub(crate) fn run(arguments: &Capture) -> Result<(), Failure> {
    let format = arguments.format;
    let target = Target {
        path: arguments.to.clone(),
        kind: CAPTURE,
        has_values: true,
        is_forced: arguments.force,
        inputs: &[],
    };
    let draft = Draft::begin(target).map_err(|refusal| refusal.failure(Vec::new(), format))?;
    let process = Process(arguments.pid);
    let watch = Watch { process, patience: Duration::from_secs(arguments.timeout.into()) };
    let jcmd = Jcmd::attach(watch, arguments.jcmd.as_deref())
        .map_err(|message| Failure::NoAnswer(vec![Problem::new(message)], format))?;

    let sites = Site::all(process, &links::follow(&arguments.to)?.end.with_file_name(""));
    let mut taken = Session::new(jcmd, process, sites).take_all(!arguments.no_dump);
    if taken.entries.is_empty() {
        taken.problems.push(Problem::new("The JVM gave nothing, so no zip is written."));
        return Err(Failure::NoAnswer(taken.problems, format));
    }
    output::say(&format!("Packing {}", arguments.to.display()));
    let path = match keep(draft, &mut taken) {
        Ok(path) => path,
        Err(refusal) => return Err(refusal.failure(taken.problems, format)),
    };
    let report = Report {
        to: path.display().to_string(),
        files: taken.entries.iter().map(|entry| entry.name).collect(),
        skipped: taken.skipped,
        problems: taken.problems,
    };
    let printed = print(&report, format);
    if report.problems.is_empty() { Ok(printed?) } else { Err(Failure::Partial(report.problems)) }
}

/// The moment will not come again, so as much is saved as can be. Returns where.
fn keep(mut draft: Draft, taken: &mut Taken) -> Result<PathBuf, Refusal> {
    while let Err(error) = archive::pack(draft.file(), &taken.entries) {
        let large = taken.entries.iter().position(|entry| matches!(entry.content, Content::File(_)));
        let Some(place) = large.filter(|_| taken.entries.len() > 1) else {
            return Err(draft.target.unwritable(error));
        };
        let name = taken.entries.remove(place).name;
        taken.problems.push(Problem::new(format!("{name} could not be packed, and is left out: {error}.")));
    }
    if draft.check().is_err() {
        let asked = draft.target.path.clone();
        draft.target.path = free_name(&asked);
        taken.problems.push(Problem::new(format!(
            "{} has appeared meanwhile, and stays. The capture is {}.",
            asked.display(),
            draft.target.path.display()
        )));
    }
    draft::publish(std::slice::from_ref(&draft))?;
    Ok(draft.target.path)
}

/// `capture.2.zip` for `capture.zip`.
fn free_name(path: &Path) -> PathBuf {
    let mut names = (2..).map(|number| path.with_extension(format!("{number}.zip")));
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

fn print(report: &Report, format: Format) -> io::Result<()> {
    match format {
        Format::Table => writeln!(
            io::stdout(),
            "{} holds {}{}. Drop it on the page, or give it to any command.",
            report.to,
            if report.problems.is_empty() { "" } else { "only " },
            report.files.join(", ")
        ),
        Format::Json => output::json(report),
        Format::Csv => output::csv(["file"], report.files.iter().map(|&name| vec![name.into()])),
    }
}
