//! Opens the files of a command that needs no dump, and settles on one process.

use hg_engine::Engine;
use hg_protocol::{Answer, Problem, ProcessSummary, Question, VmQuestion};

use crate::arguments::{Format, TextInput};
use crate::input::open_files;
use crate::output::Failure;

#[derive(Clone, Copy)]
pub(crate) enum Subject {
    Code,
    Compiler,
}

pub(crate) struct Process {
    engine: Engine,
    place: usize,
    format: Format,
    pub(crate) summary: ProcessSummary,
    pub(crate) problems: Vec<Problem>,
}

impl Process {
    pub(crate) fn open(input: &TextInput, subject: Subject) -> Result<Process, Failure> {
        let (engine, mut problems) = open_files(&input.files, false)?;
        let (all, missing) = match subject {
            Subject::Code => (
                engine.session().code_caches,
                "None of the files tells of a code cache. Save the output of `jcmd PID Compiler.codelist` and `jcmd PID Compiler.codecache`.",
            ),
            Subject::Compiler => (
                engine.session().compiler_statistics,
                "None of the files has compiler memory statistics. Start a JDK 22 or later with `-XX:CompileCommand=MemStat,*.*`, and save the output of `jcmd PID Compiler.memory`.",
            ),
        };
        let place = input.process.map_or(0, |number| number.get() - 1);
        let choices = all
            .iter()
            .zip(1..)
            .map(|(process, number)| format!("{number} for {process}"))
            .collect::<Vec<_>>()
            .join("; ");
        let Some(summary) = all.get(place).cloned() else {
            if !all.is_empty() {
                return Err(Failure::Usage(format!(
                    "there is no process {}; give --process {choices}",
                    place + 1
                )));
            }
            problems.push(Problem::new(missing));
            return Err(Failure::NoAnswer(problems, input.format));
        };
        problems.extend_from_slice(&summary.problems);
        if all.len() > 1 && input.process.is_none() {
            problems.push(Problem::new(format!(
                "This is the first of {} processes. Choose with --process: {choices}.",
                all.len()
            )));
        }
        Ok(Process { engine, place, format: input.format, summary, problems })
    }

    pub(crate) fn ask(&self, question: VmQuestion) -> Result<Answer, Failure> {
        let answer = self.engine.answer(None, &Question::Vm(self.place, question));
        answer.map_err(|problem| Failure::NoAnswer(vec![problem], self.format))
    }
}
