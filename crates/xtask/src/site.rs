//! Builds the site.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;

use anyhow::Result;

use crate::shell::{root, run, say};
use crate::toolchain::Toolchain;

pub(crate) fn build(toolchain: &Toolchain) -> Result<PathBuf> {
    say("Building the site");
    let mut trunk =
        toolchain.command("trunk", &["build", "--release", "--locked", "--skip-version-check"])?;
    // Trunk takes only "true" or "false" here, and refuses to start on the usual "1".
    run(trunk.args(toolchain.is_complete.then_some("--offline")).env_remove("NO_COLOR"))?;

    // Trunk puts no hash in a worker's file names, so a cached worker could meet a newer page.
    let dist = root().join("dist");
    let mut hasher = DefaultHasher::new();
    for file in ["hg-worker.js", "hg-worker_bg.wasm"] {
        hasher.write(&fs::read(dist.join(file))?);
    }
    let index = dist.join("index.html");
    fs::write(&index, fs::read_to_string(&index)?.replace("__BUILD__", &format!("{:x}", hasher.finish())))?;
    say(format!("The site is in {}", dist.display()));
    Ok(dist)
}
