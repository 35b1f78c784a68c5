//! Opens the files of a command.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use hg_engine::Engine;
use hg_protocol::Problem;

use super::kept::{is_keeping, kept_or, new_engine};
use super::saved::{self, Saved};
use crate::arguments::Resources;
use crate::host::files::DiskFile;
use crate::host::{Terminal, budget, byte_counter, temporary_folder};
use crate::output::Failure;
use crate::system;

#[derive(Clone, Copy)]
pub(crate) struct Opening<'a> {
    /// Only then can a packed dump be analysed beyond its counts.
    pub(crate) keeps_copies: bool,
    /// A saved analysis, in place of those beside the files.
    pub(crate) index: Option<&'a Path>,
}

fn passed_over(index: &Path, why: impl std::fmt::Display) -> Problem {
    Problem::new(format!("{} was passed over: {why}. `heapglass index` saves it anew.", index.display()))
}

/// The saved analysis of this very file. One that cannot be checked against it is taken out too.
fn take_fitting(
    all: &mut Vec<(PathBuf, Saved)>,
    file: &DiskFile,
) -> Result<Option<Saved>, (PathBuf, io::Error)> {
    for place in 0..all.len() {
        match all[place].1.contents.dump.fits(file) {
            Ok(false) => {}
            Ok(true) => return Ok(Some(all.remove(place).1)),
            Err(error) => return Err((all.remove(place).0, error)),
        }
    }
    Ok(None)
}

impl Opening<'_> {
    pub(crate) fn new(keeps_copies: bool) -> Self {
        Opening { keeps_copies, index: None }
    }

    pub(crate) fn open(self, paths: &[PathBuf]) -> Result<(Rc<Engine>, Vec<Problem>), Failure> {
        if paths.is_empty() {
            return Err(Failure::Usage("name at least one FILE to read".into()));
        }
        let open = |opening: Opening| {
            let engine = new_engine();
            let problems = opening.open_into(&engine, paths);
            (engine, problems)
        };
        // A later command may need more than the counts.
        Ok(if is_keeping() {
            kept_or(paths, || open(Opening { keeps_copies: true, ..self }))
        } else {
            open(self)
        })
    }

    pub(crate) fn open_into(self, engine: &Engine, paths: &[PathBuf]) -> Vec<Problem> {
        Resources::default().take();
        let earlier = engine.session().files.len();
        let mut problems = Vec::new();
        let mut open_saved =
            |index: &Path| Saved::open(index).map_err(|why| problems.push(passed_over(index, why))).ok();
        let mut all_saved: Vec<(PathBuf, Saved)> = match self.index {
            Some(index) => vec![index.into()],
            None => paths.iter().map(|path| saved::beside(path)).filter(|index| index.exists()).collect(),
        }
        .into_iter()
        .filter_map(|index| open_saved(&index).map(|saved| (index, saved)))
        .collect();
        for path in paths {
            let name = name_of(path);
            match open_file(path, &name) {
                Ok(file) => {
                    let saved = take_fitting(&mut all_saved, &file)
                        .map_err(|(index, error)| {
                            problems.push(passed_over(&index, format!("{name} cannot be read ({error})")))
                        })
                        .unwrap_or_default();
                    problems.extend(self.add(engine, &name, file, saved));
                }
                Err(problem) => problems.push(problem),
            }
        }
        problems.extend(
            all_saved.iter().map(|(index, _)| passed_over(index, "it is not of the dump as that is now")),
        );
        let session = engine.session();
        session.dumps.iter().for_each(budget::prepare_for);
        problems.extend(session.files.into_iter().skip(earlier).flat_map(|file| file.problems));
        problems
    }

    /// Returns why it was refused, if it was.
    fn add(self, engine: &Engine, name: &str, file: DiskFile, mut saved: Option<Saved>) -> Vec<Problem> {
        let mut terminal = Terminal::new(self.keeps_copies);
        terminal.pieces = saved.as_mut().map(|saved| std::mem::take(&mut saved.contents.pieces).into());
        let earlier = engine.session().dumps.len();
        let refusals = pollster::block_on(engine.open(&terminal, name, file)).unwrap_or_default();
        terminal.clear();
        if let Some(saved) = saved
            && let Some(dump) = engine.session().dumps.get(earlier + saved.contents.place)
        {
            engine.use_saved(dump.id, saved.into_analysis());
        }
        refusals
    }
}

pub(crate) fn name_of(path: &Path) -> String {
    if is_standard_input(path) { "standard input".into() } else { path.display().to_string() }
}

pub(crate) fn open_file(path: &Path, name: &str) -> Result<DiskFile, Problem> {
    let unreadable = |error| Problem::new(format!("{name} cannot be read: {error}."));
    if is_standard_input(path) {
        return spooled_input().map(DiskFile::from).map_err(unreadable);
    }
    match path.metadata().map_err(unreadable)? {
        metadata if metadata.is_dir() => Err(Problem::folder(name)),
        metadata if metadata.is_file() => File::open(path).map(DiskFile::from).map_err(unreadable),
        _ => Err(Problem::new(format!(
            "{name} is a pipe or a device, and files are read out of order. Save it to a file first, or pipe \
             it in and give `-` as the file."
        ))),
    }
}

pub(crate) fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// Files are read out of order, so it is copied. The copy has no name, and goes however this process ends.
fn spooled_input() -> io::Result<File> {
    static IS_TAKEN: AtomicBool = AtomicBool::new(false);
    if is_keeping() {
        return Err(io::Error::other("it carries the conversation. Name a file"));
    } else if io::stdin().is_terminal() {
        return Err(io::Error::other("it is a terminal. Pipe a file into the command"));
    } else if IS_TAKEN.swap(true, Ordering::Relaxed) {
        return Err(io::Error::other("it can be named only once"));
    }
    let folder = temporary_folder();
    let no_room = |error| {
        io::Error::other(format!(
            "no copy of it fits in {} ({error}). TMPDIR names another folder",
            folder.display()
        ))
    };
    system::survive_size_limit()?;
    let mut copy = tempfile::tempfile_in(&folder).map_err(no_room)?;
    let bar = byte_counter("Reading standard input");
    let copied = io::copy(&mut io::BufReader::with_capacity(1 << 20, bar.wrap_read(io::stdin())), &mut copy);
    bar.finish_and_clear();
    copied.map_err(no_room).map(|_| copy)
}
