//! Opens the files of a command that needs no dump, and settles on one process.

use std::num::NonZero;

use std::rc::Rc;

use hg_engine::{Answerable, Engine};
use hg_protocol::{DumpId, Phase, Problem, ProcessSummary};

use super::files::Opening;
use crate::arguments::{Format, TextInput};
use crate::input::{analyse, answer, choose, choose_dump};
use crate::output::{self, Failure};

#[derive(Clone, Copy)]
pub(crate) enum Subject {
    Code,
    Compiler,
    Metaspace,
    Timeline,
    Allocations,
}

pub(crate) struct Process {
    engine: Rc<Engine>,
    pub(crate) place: usize,
    dump: Option<DumpId>,
    format: Format,
    pub(crate) summary: ProcessSummary,
    pub(crate) problems: Vec<Problem>,
}

impl Process {
    pub(crate) fn open(input: &TextInput, subject: Subject) -> Result<Process, Failure> {
        let (engine, mut problems) =
            Opening::new(matches!(subject, Subject::Metaspace)).open(&input.files)?;
        if input.join || input.apart {
            for (file, place) in engine.session().files.iter().zip(0..) {
                engine.set_label(file.id, Some(if input.apart { place } else { 0 }));
            }
        }
        let session = engine.session();
        let (all, missing) = match subject {
            Subject::Code => (
                session.code_caches,
                "None of the files tells of a code cache. Save the output of `jcmd PID Compiler.codelist` \
                 and `jcmd PID Compiler.codecache`.",
            ),
            Subject::Compiler => (
                session.compiler_statistics,
                "None of the files has compiler memory statistics. Start a JDK 22 or later with \
                 `-XX:CompileCommand=MemStat,*.*`, and save the output of `jcmd PID Compiler.memory`.",
            ),
            Subject::Allocations => (
                session.allocations,
                "None of the files has samples of allocations. Record with `jcmd PID JFR.start \
                 settings=profile`, and save with `jcmd PID JFR.dump filename=recording.jfr`.",
            ),
            Subject::Metaspace | Subject::Timeline => (
                Some(session.timelines).filter(|all| !all.is_empty()).unwrap_or(session.loader_lists),
                "None of the files tells of metaspace or of memory over time. Give a GC log, a JFR \
                 recording, or the output of `jstat -gc -t PID 1s` or `jcmd PID VM.metaspace show-loaders`.",
            ),
        };
        let titles = Vec::from_iter(all.iter().map(ToString::to_string));
        let mut choice = Vec::new();
        let Some(place) = choose(["process", "processes"], input.process, &titles, &mut choice)? else {
            problems.push(Problem::new(missing));
            return Err(Failure::NoAnswer(problems, input.format));
        };
        let summary = all[place].clone();
        problems.extend(summary.problems.iter().cloned().chain(choice));
        if let Some(note) = summary.note().filter(|_| input.format == Format::Table) {
            output::note(&note).map_err(Failure::Output)?;
        }
        Ok(Process { engine, place, dump: None, format: input.format, summary, problems })
    }

    /// Analyses a dump for the loaders to be joined to, if the files have both.
    pub(crate) fn join_dump(&mut self, chosen: Option<NonZero<usize>>) -> Result<(), Failure> {
        if !self.engine.session().loader_lists.is_empty() {
            self.dump = choose_dump(&self.engine, chosen, &mut self.problems)?;
            self.dump.into_iter().for_each(|dump| {
                drop(analyse(&self.engine, dump, Some(Phase::ClassSizes), &mut self.problems))
            });
        }
        Ok(())
    }

    pub(crate) fn ask<Q: Answerable>(&self, question: Q) -> Result<Q::Answer, Failure> {
        let answer = answer(&self.engine, self.dump, question);
        answer.map_err(|problem| Failure::NoAnswer(vec![problem], self.format))
    }
}
