//! Runs real software into memory trouble, and scores what `heapglass leaks` says of it.

mod case;
mod score;
mod table;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use self::case::Case;
use self::score::Score;
use crate::shell::{command, jdk_tool, root, run, say};

#[derive(Args)]
pub(crate) struct Options {
    /// Folders of tests/incidents, or whole batches of them [default: all]
    #[arg(value_name = "CASE")]
    cases: Vec<String>,
    /// Where the dumps are kept from run to run [default: target/incidents]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// The command line to score [default: this checkout's, built first]
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
}

pub(crate) fn check(options: Options) -> Result<()> {
    let cases = case::select(&options.cases)?;
    let dumps = std::path::absolute(options.dir.unwrap_or_else(|| root().join("target/incidents")))?;
    let program = match options.program {
        Some(program) => std::path::absolute(program)?,
        None => build()?,
    };
    ensure!(program.is_file(), "there is no program {}", program.display());

    // A case that cannot be made here does not keep the others from being scored.
    let making = make(&cases, &dumps);
    let mut scores = Vec::new();
    for case in cases.iter().filter(|case| case.dump_in(&dumps).exists()) {
        say(format!("Scoring {}", case.name));
        let score = Score::of(case, &program, &case.dump_in(&dumps));
        scores.push(score.with_context(|| format!("cannot score {}", case.name))?);
    }
    table::print(&scores);

    making.with_context(|| format!("only {} of {} cases were made", scores.len(), cases.len()))?;
    let failed: Vec<&str> =
        scores.iter().filter(|score| score.has_new_miss()).map(|score| score.case.name.as_str()).collect();
    ensure!(failed.is_empty(), "misses that truth.json does not record, in: {}", failed.join(", "));
    Ok(())
}

/// On new dumps, with the command line that the native tests have built.
pub(crate) fn check_quick_ones() -> Result<()> {
    let all = case::select(&[])?.into_iter().map(|case| case.name);
    let cases = all.filter(|name| name.trim_start_matches("healthy-").starts_with("jdk-")).collect();
    let dir = root().join("target/quick-incidents");
    if dir.exists() {
        std::fs::remove_dir_all(&dir)?;
    }
    let target = std::env::var_os("CARGO_TARGET_DIR").map_or(root().join("target"), PathBuf::from);
    check(Options { cases, dir: Some(dir), program: Some(target.join("debug/heapglass")) })
}

/// It is made unless an earlier run has left it.
pub(crate) fn dump_of(name: &str) -> Result<PathBuf> {
    let cases = case::select(&[name.into()])?;
    let dumps = root().join("target/incidents");
    make(&cases, &dumps).map(|()| cases[0].dump_in(&dumps))
}

fn build() -> Result<PathBuf> {
    run(&mut command("cargo", &["build", "--locked", "--profile", "test", "--package", "heapglass"]))?;
    Ok(root().join("target/debug/heapglass"))
}

fn make(cases: &[Case], dumps: &Path) -> Result<()> {
    let java = jdk_tool("java")?;
    let mut make = command("bash", &[]);
    make.arg(case::folder().join("make")).arg(dumps).args(cases.iter().map(|case| &case.name));
    run(make.env("JDK", java.ancestors().nth(2).context("the JDK has no home")?))
}
