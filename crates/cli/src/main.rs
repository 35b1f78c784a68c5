//! The engine behind a terminal. Knows how to find files and print answers, and nothing of their formats.

mod arguments;
mod commands;
mod host;
mod input;
mod output;
mod system;

use std::io::Write;
use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::{CommandFactory, Parser};
use output::Failure;

fn main() -> ExitCode {
    run(Arguments::parse().command)
}

fn run(command: Command) -> ExitCode {
    let outcome = match command {
        Command::Histogram(arguments) => commands::histogram::run(&arguments),
        Command::Instances(arguments) => commands::instances::run(arguments),
        Command::Object(arguments) => commands::object::run(&arguments),
        Command::Threads(arguments) => commands::threads::run(&arguments),
        Command::Leaks(arguments) => commands::leaks::run(&arguments),
        Command::Waste(arguments) => commands::waste::run(&arguments),
        Command::Diff(arguments) => commands::diff::run(&arguments),
        Command::Query(arguments) => commands::query::run(&arguments),
        Command::Export(arguments) => commands::export::run(&arguments),
        Command::Report(arguments) => commands::report::run(&arguments),
        Command::Serve(arguments) => commands::serve::run(&arguments),
        Command::Mcp(arguments) => commands::mcp::run(&arguments, run),
        Command::Index(arguments) => commands::index::run(&arguments),
        Command::Redact(arguments) => commands::redact::run(&arguments),
        Command::Completions { shell } => completions(shell),
        Command::Code(arguments) => commands::code::run(&arguments),
        Command::Compiler(arguments) => commands::compiler::run(&arguments),
        Command::Metaspace(arguments) => commands::metaspace::run(&arguments),
        Command::Timeline(arguments) => commands::timeline::run(&arguments),
        Command::Allocations(arguments) => commands::allocations::run(&arguments),
        Command::Capture(arguments) => commands::capture::run(&arguments),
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
