//! Running programs, and the places where things are kept.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub(crate) const SAMPLES: &str = "HEAPGLASS_SAMPLES";

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in crates/")
}

/// The per-user cache, which `HEAPGLASS_CACHE` can move.
pub(crate) fn cache() -> Result<PathBuf> {
    let chosen = std::env::var_os("HEAPGLASS_CACHE").map(PathBuf::from);
    let cache = chosen
        .or_else(|| Some(dirs::cache_dir()?.join("heapglass")))
        .context("set HEAPGLASS_CACHE to a folder")?;
    fs::create_dir_all(&cache)?;
    Ok(std::path::absolute(cache)?)
}

pub(crate) fn say(what: impl std::fmt::Display) {
    eprintln!("==> {what}");
}

/// A command that runs in the project's root.
pub(crate) fn command(program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(root());
    // Only the tests on the larger samples are told where those are.
    command.env_remove(SAMPLES);
    // Build scripts that watch these would rebuild whenever a build came by another way.
    for (name, _) in std::env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            command.env_remove(name);
        }
    }
    command
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let status =
        command.status().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(status.success(), "{} failed ({status})", describe(command));
    Ok(())
}

pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(output.status.success(), "{} failed ({})", describe(command), output.status);
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}

pub(crate) fn describe(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
}

/// A folder of the cache, which `fill` makes unless an earlier run saw it through.
pub(crate) fn cached(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = cache()?.join(name);
    let stamp = folder.join(".complete");
    if !stamp.exists() {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        say(format!("Making {}, once", folder.display()));
        fill(&folder)?;
        fs::write(stamp, "")?;
    }
    Ok(folder)
}

/// Builds a crate's programs, and returns the folder that holds them.
pub(crate) fn cargo_install(name: &str, version: &str, flags: &[&str]) -> Result<PathBuf> {
    let install = |folder: &Path| {
        run(command("cargo", &["install", name, "--version", version, "--root"]).arg(folder).args(flags))
    };
    Ok(cached(&format!("{name}-{version}"), install)?.join("bin"))
}

pub(crate) fn conda() -> Option<PathBuf> {
    ["micromamba", "mamba", "conda"].into_iter().find_map(|name| which::which(name).ok())
}

/// Installs packages from conda-forge, and returns the folder that holds their programs.
pub(crate) fn conda_install(conda: &Path, name: &str, packages: &[&str]) -> Result<PathBuf> {
    let create =
        ["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"];
    Ok(cached(name, |folder| run(command(conda, &create).arg(folder).args(packages)))?.join("bin"))
}

/// A program on PATH, or else from conda-forge.
pub(crate) fn find_or_install(program: &str, package: &str) -> Result<PathBuf> {
    which::which(program).or_else(|_| {
        let conda =
            conda().with_context(|| format!("{program} is not on PATH: install {package}, or micromamba"))?;
        Ok(conda_install(&conda, &package.replace('=', "-"), &[package])?.join(program))
    })
}

pub(crate) fn jdk_tool(name: &str) -> Result<PathBuf> {
    Ok(find_or_install("javac", "openjdk=21")?.canonicalize()?.with_file_name(name))
}

/// The programs of a JDK of this very version.
pub(crate) fn jdk(version: u32) -> Result<PathBuf> {
    let conda =
        conda().with_context(|| format!("JDK {version} is installed by micromamba, which is not on PATH"))?;
    conda_install(&conda, &format!("jdk-{version}"), &[&format!("openjdk={version}")])
}

/// PATH with `folders` in front.
pub(crate) fn path_with(folders: &[PathBuf]) -> Result<std::ffi::OsString> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    Ok(std::env::join_paths(folders.iter().cloned().chain(std::env::split_paths(&path)))?)
}
