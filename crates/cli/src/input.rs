//! Settles on one dump among the files of a command, and has it analysed.

pub(crate) mod files;
pub(crate) mod kept;
pub(crate) mod process;
pub(crate) mod saved;

use std::num::NonZero;
use std::rc::Rc;

use hg_engine::{Answerable, Engine};
use hg_protocol::{DumpId, DumpSummary, Phase, PhaseState, Problem, Space, Unanswered};

use crate::arguments::{Format, Input};
use crate::host::{Terminal, budget};
use crate::output::Failure;
use files::Opening;

pub(crate) struct Opened {
    pub(crate) engine: Rc<Engine>,
    format: Format,
    pub(crate) dump: DumpSummary,
    pub(crate) problems: Vec<Problem>,
}

/// The place of the one that `--{flag}` chose among `titles`, unless there is none. Says so if there are
/// others.
pub(crate) fn choose(
    [flag, plural]: [&str; 2],
    chosen: Option<NonZero<usize>>,
    titles: &[String],
    problems: &mut Vec<Problem>,
) -> Result<Option<usize>, Failure> {
    const LISTED: usize = 100;
    let choices = titles.iter().zip(1..).take(LISTED).map(|(title, number)| format!("{number} for {title}"));
    let choices = choices.collect::<Vec<_>>().join(if titles.iter().any(|title| title.contains(", ")) {
        "; "
    } else {
        ", "
    });
    match (chosen.map(usize::from), titles.len()) {
        (_, 0) => return Ok(None),
        (Some(number), total) if number > total => {
            return Err(Failure::Usage(format!("there is no {flag} {number}; give --{flag} {choices}")));
        }
        (None, total @ 2..) => problems.push(Problem::new(format!(
            "This is the first of {total} {plural}. Choose with --{flag}: {choices}."
        ))),
        _ => {}
    }
    Ok(Some(chosen.map_or(0, |number| number.get() - 1)))
}

pub(crate) fn choose_dump(
    engine: &Engine,
    chosen: Option<NonZero<usize>>,
    problems: &mut Vec<Problem>,
) -> Result<Option<DumpId>, Failure> {
    let dumps = engine.session().dumps;
    let names: Vec<String> = dumps.iter().map(|dump| dump.name.clone()).collect();
    Ok(choose(["dump", "dumps"], chosen, &names, problems)?.map(|place| dumps[place].id))
}

/// Of dumps that are all of one process, it takes the latest. It prepares the comparison with the first.
pub(crate) fn choose_dump_for_findings(
    engine: &Engine,
    input: &Input,
    problems: &mut Vec<Problem>,
) -> Result<Option<DumpId>, Failure> {
    let dumps = engine.session().dumps;
    let latest = dumps.iter().max_by_key(|dump| dump.epoch_millis).filter(|latest| {
        let first = latest.baseline;
        input.dump.is_none()
            && first.is_some()
            && dumps.iter().all(|dump| dump.baseline.or(Some(dump.id)) == first)
    });
    if latest.is_none() && input.dump.is_none() && dumps.len() > 1 {
        problems.push(Problem::new(
            "The dumps do not show one process at different times, so the findings \
         are of one alone.",
        ));
    }
    let id = match latest {
        Some(latest) => Some(latest.id),
        None => choose_dump(engine, input.dump, problems)?,
    };
    if input.layout.is_some() {
        dumps.iter().for_each(|dump| engine.set_layout(dump.id, input.layout));
    }
    if let Some(id) = id {
        let terminal = Terminal::new(true);
        pollster::block_on(engine.prepare_baseline(&terminal, id));
        terminal.clear();
    }
    Ok(id)
}

pub(crate) fn no_dump(mut problems: Vec<Problem>, format: Format) -> Failure {
    if problems.is_empty() {
        problems.push(Problem::new(
            "None of the files is a heap dump. Take one with `jcmd PID GC.heap_dump heap.hprof`.",
        ));
    }
    Failure::NoAnswer(problems, format)
}

fn summary(engine: &Engine, id: DumpId) -> DumpSummary {
    engine.session().dumps.into_iter().find(|dump| dump.id == id).expect("nothing closes a dump")
}

fn run_phases(engine: &Engine, id: DumpId, last: Phase, goal: Phase) {
    let terminal = Terminal::new(true);
    pollster::block_on(engine.analyse_on_the_way(&terminal, id, last, goal)).unwrap_or_default();
    terminal.clear();
}

/// For a command that may do with the index, and else goes on.
pub(crate) fn index_before_linking(engine: &Engine, id: DumpId) -> DumpSummary {
    run_phases(engine, id, Phase::Index, Phase::Link);
    summary(engine, id)
}

/// Runs the analysis as far as `goal`. If that fails, the reason is among the problems.
pub(crate) fn analyse(
    engine: &Engine,
    id: DumpId,
    goal: Option<Phase>,
    problems: &mut Vec<Problem>,
) -> DumpSummary {
    if let Some(goal) = goal {
        run_phases(engine, id, goal, goal);
    }
    let dump = summary(engine, id);
    problems.extend_from_slice(&dump.problems);
    if let Some(PhaseState::Failed(problem)) = goal.map(|goal| dump.state(goal)) {
        problems.extend(budget::refusal());
        problems.push(problem.clone());
    }
    dump
}

/// Asks until the engine has run whatever passes the answer takes.
pub(crate) fn after_passes<T>(
    engine: &Engine,
    dump: Option<DumpId>,
    ask: impl Fn() -> Result<T, Unanswered>,
) -> Result<T, Problem> {
    let terminal = Terminal::new(true);
    let answer = pollster::block_on(engine.after_passes(&terminal, dump, ask));
    terminal.clear();
    answer.map_err(|problem| match budget::refusal() {
        Some(cause) => Problem::new(format!("{} {}", problem.message, cause.message)),
        None => problem,
    })
}

pub(crate) fn answer<Q: Answerable>(
    engine: &Engine,
    dump: Option<DumpId>,
    question: Q,
) -> Result<Q::Answer, Problem> {
    after_passes(engine, dump, || question.answer(engine, dump))
}

impl Input {
    pub(crate) fn open(&self, goal: Option<Phase>) -> Result<(Rc<Engine>, Vec<Problem>), Failure> {
        self.resources.take();
        Opening { keeps_copies: goal.is_some(), index: self.index.as_deref() }.open(&self.files)
    }
}

impl Opened {
    pub(crate) fn new(input: &Input, goal: Option<Phase>) -> Result<Opened, Failure> {
        Opened::among(input.open(goal)?, input, goal)
    }

    pub(crate) fn among(
        (engine, mut problems): (Rc<Engine>, Vec<Problem>),
        input: &Input,
        goal: Option<Phase>,
    ) -> Result<Opened, Failure> {
        let Some(id) = choose_dump(&engine, input.dump, &mut problems)? else {
            return Err(no_dump(problems, input.format));
        };
        if input.layout.is_some() {
            engine.set_layout(id, input.layout);
        }
        let dump = analyse(&engine, id, goal, &mut problems);
        Ok(Opened { engine, format: input.format, dump, problems })
    }

    pub(crate) fn for_findings(
        (engine, mut problems): (Rc<Engine>, Vec<Problem>),
        input: &Input,
        goal: Option<Phase>,
    ) -> Result<Opened, Failure> {
        let Some(id) = choose_dump_for_findings(&engine, input, &mut problems)? else {
            return Err(no_dump(problems, input.format));
        };
        let dump = analyse(&engine, id, goal, &mut problems);
        Ok(Opened { engine, format: input.format, dump, problems })
    }

    pub(crate) fn ask<Q: Answerable>(&self, question: Q) -> Result<Q::Answer, Failure> {
        answer(&self.engine, Some(self.dump.id), question).map_err(|problem| self.failure(problem))
    }

    /// Only Android's own dumps tell their heaps apart.
    pub(crate) fn check_space(&self, space: Option<Space>) -> Result<(), Failure> {
        let is_unknown = space.is_some() && self.dump.spaces.is_none() && self.dump.has(Phase::Index);
        let problem = "--heap needs an Android dump that tells its heaps apart. hprof-conv removes that.";
        if is_unknown { Err(self.failure(Problem::new(problem))) } else { Ok(()) }
    }

    fn failure(&self, problem: Problem) -> Failure {
        let mut problems = self.problems.clone();
        problems.retain(|earlier| *earlier != problem);
        problems.push(problem);
        Failure::NoAnswer(problems, self.format)
    }
}
