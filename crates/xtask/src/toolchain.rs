//! The tools that build for the browser.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{cargo_install, command, conda, conda_install, output, path_with, root, run, say};

pub(crate) const WASM: &str = "wasm32-unknown-unknown";
const TRUNK: &str = "0.21.14";
/// Must equal the version of the crate in Cargo.toml.
const WASM_BINDGEN: &str = "0.2.130";
/// These tools run for seconds, and optimising them takes minutes.
const UNOPTIMISED: &[&str] = &["--debug", "--config", "profile.dev.debug=false"];
const CONDA_RUST: [&str; 2] = ["rust=1.96", "rust-std-wasm32-unknown-unknown=1.96"];
const CONDA_TRUNK: [&str; 2] = ["trunk=0.21.14", "binaryen=121"];

pub(crate) struct Toolchain {
    path: OsString,
    /// Trunk has all its helpers, and need fetch none.
    pub(crate) is_complete: bool,
}

impl Toolchain {
    pub(crate) fn set_up() -> Result<Toolchain> {
        let libraries = output(&mut command("rustc", &["--print", "target-libdir", "--target", WASM]))?;
        let has_target = Path::new(&libraries).exists();
        let mut folders = Vec::new();
        let conda = conda();
        match &conda {
            Some(conda) if has_target => {
                folders.push(conda_install(conda, &format!("trunk-{TRUNK}-conda"), &CONDA_TRUNK)?)
            }
            Some(conda) => {
                folders.push(conda_install(conda, "rust-1.96", &[CONDA_RUST, CONDA_TRUNK].concat())?)
            }
            None => {
                if !has_target {
                    say(format!("Adding the {WASM} target with rustup"));
                    run(&mut command("rustup", &["target", "add", WASM]))
                        .context("the wasm target needs one of rustup, micromamba, mamba and conda")?;
                }
                folders.push(cargo_install("trunk", TRUNK, &[&["--locked"], UNOPTIMISED].concat())?);
            }
        }
        // Not --locked: one of its pinned dependencies is no longer to be had.
        folders.push(cargo_install("wasm-bindgen-cli", WASM_BINDGEN, UNOPTIMISED)?);
        Ok(Toolchain { path: path_with(&folders)?, is_complete: conda.is_some() })
    }

    pub(crate) fn command(&self, program: &str, arguments: &[&str]) -> Result<Command> {
        let mut command = command(which::which_in(program, Some(&self.path), root())?, arguments);
        // This may be another compiler than the native one, and the two would rebuild each other's work.
        command
            .env("PATH", &self.path)
            .env("CARGO_TARGET_DIR", root().join("target/wasm"))
            .env_remove("CARGO");
        Ok(command)
    }
}
