//! Opens the files of a command, and settles on one dump.

use std::fs::File;
use std::path::{Path, PathBuf};

use hg_engine::Engine;
use hg_protocol::{Answer, DumpSummary, Problem, Question, Stage, StageState};

use crate::arguments::{Format, Input};
use crate::files::DiskFile;
use crate::host::Terminal;
use crate::output::Failure;

pub(crate) struct Opened {
    engine: Engine,
    format: Format,
    pub(crate) dump: DumpSummary,
    pub(crate) problems: Vec<Problem>,
}

impl Opened {
    /// Runs the analysis as far as `goal`. If that fails, the reason is among the problems.
    pub(crate) fn new(input: &Input, goal: Option<Stage>) -> Result<Opened, Failure> {
        // Without a pool of its own size, the default one does.
        let _ =
            rayon::ThreadPoolBuilder::new().num_threads(input.threads.map_or(0, usize::from)).build_global();
        let (engine, mut problems) = open_files(&input.files, goal.is_some())?;
        let session = engine.session();

        let number = input.dump.map_or(1, usize::from);
        let choices = || {
            session
                .dumps
                .iter()
                .zip(1..)
                .map(|(dump, number)| format!("{number} for {}", dump.name))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let Some(id) = session.dumps.get(number - 1).map(|dump| dump.id) else {
            if !session.dumps.is_empty() {
                return Err(Failure::Usage(format!("there is no dump {number}; give --dump {}", choices())));
            } else if problems.is_empty() {
                problems.push(Problem::new(
                    "None of the files is a heap dump. Take one with `jcmd PID GC.heap_dump heap.hprof`.",
                ));
            }
            return Err(Failure::NoAnswer(problems, input.format));
        };
        if session.dumps.len() > 1 && input.dump.is_none() {
            let total = session.dumps.len();
            problems.push(Problem::new(format!(
                "This is the first of {total} dumps. Choose with --dump: {}.",
                choices()
            )));
        }
        if input.layout.is_some() {
            engine.set_layout(id, input.layout);
        }
        if let Some(goal) = goal {
            let terminal = Terminal::new(true);
            pollster::block_on(engine.analyse(&terminal, id, goal)).unwrap_or_default();
            terminal.clear();
        }
        let dump = engine.session().dumps.swap_remove(number - 1);
        problems.extend_from_slice(&dump.problems);
        if let Some(StageState::Failed(problem)) = goal.map(|goal| dump.state(goal)) {
            problems.push(problem.clone());
        }
        Ok(Opened { engine, format: input.format, dump, problems })
    }

    /// Does whatever further passes the answer takes.
    pub(crate) fn ask(&self, question: &Question) -> Result<Answer, Failure> {
        loop {
            let answer =
                self.engine.answer(self.dump.id, question).map_err(|problem| self.failure(problem))?;
            if !self.engine.has_chores(self.dump.id) {
                return Ok(answer);
            }
            let terminal = Terminal::new(true);
            pollster::block_on(self.engine.do_chore(&terminal, self.dump.id));
            terminal.clear();
        }
    }

    fn failure(&self, problem: Problem) -> Failure {
        let mut problems = self.problems.clone();
        problems.retain(|earlier| *earlier != problem);
        problems.push(problem);
        Failure::NoAnswer(problems, self.format)
    }
}

/// Only with `keeps_copies` can a packed dump be analysed beyond its counts.
pub(crate) fn open_files(paths: &[PathBuf], keeps_copies: bool) -> Result<(Engine, Vec<Problem>), Failure> {
    if paths.is_empty() {
        return Err(Failure::Usage("name at least one FILE to read".into()));
    }
    let (engine, terminal) = (Engine::default(), Terminal::new(keeps_copies));
    let mut problems = Vec::new();
    for path in paths {
        let name = path.display().to_string();
        problems.extend(match open_file(path, &name) {
            Ok(file) => pollster::block_on(engine.open(&terminal, &name, file)).unwrap_or_default(),
            Err(problem) => vec![problem],
        });
    }
    terminal.clear();
    problems.extend(engine.session().files.into_iter().flat_map(|file| file.problems));
    Ok((engine, problems))
}

fn open_file(path: &Path, name: &str) -> Result<DiskFile, Problem> {
    let unreadable = |error| Problem::new(format!("{name} cannot be read: {error}."));
    match path.metadata().map_err(unreadable)? {
        metadata if metadata.is_dir() => Err(Problem::folder(name)),
        metadata if metadata.is_file() => File::open(path).map(DiskFile::from).map_err(unreadable),
        _ => Err(Problem::new(format!(
            "{name} is a pipe or a device, and files are read out of order. Save it to a file first."
        ))),
    }
}
