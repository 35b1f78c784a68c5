//! Builds the site.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::archive;
use crate::browser::Browser;
use crate::shell::{root, run, say};
use crate::toolchain::Toolchain;

pub(crate) const ARCHIVE: &str = "heapglass-site.zip";

pub(crate) fn build(toolchain: &Toolchain) -> Result<PathBuf> {
    say("Building the site");
    let mut trunk =
        toolchain.command("trunk", &["build", "--release", "--locked", "--skip-version-check"])?;
    // Trunk takes only "true" or "false" here, and refuses to start on the usual "1".
    run(trunk.args(toolchain.is_complete.then_some("--offline")).env_remove("NO_COLOR"))?;

    let dist = root().join("dist");
    stamp(&dist)?;
    let files =
        entries(&dist)?.into_iter().map(|name| Ok((format!("heapglass/{name}"), fs::read(dist.join(name))?)));
    archive::write(&dist.join(ARCHIVE), files.collect::<Result<_>>()?)?;
    say(format!("The site is in {}, and packed in {ARCHIVE} there", dist.display()));
    Ok(dist)
}

fn entries(folder: &Path) -> Result<Vec<String>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into()));
    let mut names: Vec<String> = names.collect::<Result<_>>()?;
    names.sort();
    Ok(names)
}

/// Trunk puts no hash in some names, so a cached worker could meet a newer page.
fn stamp(dist: &Path) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    for name in entries(dist)? {
        hasher.write(&fs::read(dist.join(name))?);
    }
    let build = format!("{:016x}", hasher.finish());
    for name in ["boot.js", "hg-lead.js", "hg-lead_bg.wasm", "hg-helper.js", "hg-helper_bg.wasm"] {
        fs::rename(dist.join(name), dist.join(name.replace('.', &format!("-{build}."))))?;
    }
    let (stamped, others): (Vec<_>, Vec<_>) =
        entries(dist)?.into_iter().partition(|name| ["index.html", "offline.js"].contains(&&**name));
    for path in stamped.iter().map(|name| dist.join(name)) {
        fs::write(
            &path,
            fs::read_to_string(&path)?.replace("__BUILD__", &build).replace("__FILES__", &others.join(" ")),
        )?;
    }
    Ok(())
}

pub(crate) fn take_pictures() -> Result<()> {
    build(&Toolchain::set_up()?)?;
    run(&mut Browser::set_up()?.command("node", &["tests/page/pictures.js"])?)
}
