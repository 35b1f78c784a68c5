//! The engine behind a terminal. Knows how to find files and print answers, and nothing of their formats.

mod arguments;
mod capture;
mod code;
mod compiler;
mod diff;
mod export;
mod files;
mod histogram;
mod host;
mod input;
mod instances;
mod jcmd;
mod leaks;
mod metaspace;
mod object;
mod output;
mod parquet_file;
mod process;
mod query;
mod report;
mod samples;
mod threads;
mod timeline;
mod waste;

use std::io::Write;
use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::{CommandFactory, Parser};
use output::Failure;

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Histogram(arguments) => histogram::run(&arguments),
        Command::Instances(arguments) => instances::run(arguments),
        Command::Object(arguments) => object::run(&arguments),
        Command::Threads(arguments) => threads::run(&arguments),
        Command::Leaks(arguments) => leaks::run(&arguments),
        Command::Waste(arguments) => waste::run(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Query(arguments) => query::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Completions { shell } => completions(shell),
        Command::Code(arguments) => code::run(&arguments),
        Command::Compiler(arguments) => compiler::run(&arguments),
        Command::Metaspace(arguments) => metaspace::run(&arguments),
        Command::Timeline(arguments) => timeline::run(&arguments),
        Command::Capture(arguments) => capture::run(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => Failure::report(failure),
    }
}

fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    // The generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "heapglass", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
