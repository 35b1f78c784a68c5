//! The code caches and compiler statistics in the open files, and the questions about them.

use hg_protocol::{Answer, Method, Problem, ProcessSummary, VmQuestion};
use hg_vm::{CodeCache, CompilerMemory, Origin, Printout};

use crate::code::Code;
use crate::compiler::Compilations;

/// One of each for every process that the files are from.
pub(crate) struct Printouts {
    code: Vec<Code>,
    compilations: Vec<Compilations>,
}

impl Printouts {
    pub(crate) fn join<'a>(files: impl Iterator<Item = &'a (String, Printout)> + Clone) -> Printouts {
        let snapshots =
            files.clone().flat_map(|(name, file)| file.snapshots.iter().map(move |each| (&**name, each)));
        let stats = files.flat_map(|(name, file)| file.mem_stats.iter().map(move |each| (&**name, each)));
        Printouts {
            code: CodeCache::of_each_process(snapshots).into_iter().map(Code::new).collect(),
            compilations: CompilerMemory::of_each_process(stats).into_iter().map(Compilations::new).collect(),
        }
    }

    pub(crate) fn code_caches(&self) -> Vec<ProcessSummary> {
        self.code.iter().map(|code| summary(&code.cache.origin)).collect()
    }

    pub(crate) fn compiler_statistics(&self) -> Vec<ProcessSummary> {
        self.compilations.iter().map(|each| summary(&each.memory.origin)).collect()
    }

    pub(crate) fn answer(&self, process: usize, question: &VmQuestion) -> Result<Answer, Problem> {
        let closed = || Problem::new("The files are closed.");
        let code = || self.code.get(process).ok_or_else(closed);
        let compilations = || self.compilations.get(process).ok_or_else(closed);
        // The two screens link by name, to the process that a link then opens.
        let blobs_of = |method: &Method| {
            self.code.get(process).or(self.code.first()).map_or(0, |code| code.versions(method))
        };
        let compilations_of = |method: &Method| {
            self.compilations.get(process).or(self.compilations.first()).map_or(0, |each| each.count(method))
        };
        Ok(match question {
            VmQuestion::CodeSummary => Answer::CodeSummary(code()?.summary()),
            VmQuestion::Blobs(view, rows) => Answer::Blobs(code()?.table(view, *rows)),
            VmQuestion::Map(view) => Answer::Map(code()?.map(view)),
            VmQuestion::Lookup(address) => {
                Answer::Lookup(Box::new(code()?.look_up(*address, compilations_of)))
            }
            VmQuestion::CompilerSummary => Answer::CompilerSummary(compilations()?.summary()),
            VmQuestion::Compilations(view, rows) => {
                Answer::Compilations(Box::new(compilations()?.table(view, *rows, blobs_of)))
            }
        })
    }
}

fn summary(origin: &Origin) -> ProcessSummary {
    ProcessSummary { pid: origin.pid, files: origin.files.clone(), problems: origin.problems.clone() }
}
