//! Runs each fuzz target for a while, from the project's own fixtures.

use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use flate2::read::MultiGzDecoder;

use crate::shell::{cargo_install, command, path_with, root, run, say};

const TARGETS: [&str; 6] = ["hprof", "text", "jfr", "counters", "packed", "query"];
/// Longer inputs are slow to run, and find no more.
const SEED_BYTES: usize = 16 << 10;
/// Of each long text, from all over it.
const TEXT_PIECES: usize = 6;

pub(crate) fn run_all(seconds: u32, only: Option<&str>) -> Result<()> {
    let path = path_with(&[cargo_install("cargo-fuzz", "0.13.1", &["--locked"])?])?;
    let corpus = root().join("target/fuzz/corpus");
    TARGETS.iter().try_for_each(|target| fs::create_dir_all(corpus.join(target)))?;
    seed(&root().join("tests/fixtures"), &corpus)?;
    run(command("cargo", &["run", "--quiet", "--package", "hg-testkit", "--example", "fuzz_seeds"])
        .arg(&corpus))?;
    for target in TARGETS.into_iter().filter(|&target| only.is_none_or(|only| only == target)) {
        say(format!("Fuzzing {target} for {seconds} s"));
        // The parsers have no `unsafe`, so they need no sanitizer, and thus no nightly compiler.
        let mut fuzz = command(
            "cargo",
            &[
                "fuzz",
                "run",
                "--sanitizer=none",
                "--debug-assertions",
                "--release",
                "--codegen-units=16",
                "--target-dir=target/fuzz",
                target,
            ],
        );
        fuzz.arg(corpus.join(target)).args([
            "--",
            "-timeout=10",
            "-rss_limit_mb=1024",
            "-verbosity=0",
            "-print_final_stats=1",
        ]);
        fuzz.env("PATH", &path).env("CARGO_PROFILE_RELEASE_LTO", "false");
        run(fuzz.arg(format!("-max_total_time={seconds}")))?;
    }
    Ok(())
}

fn seed(folder: &Path, corpus: &Path) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            seed(&path, corpus)?;
            continue;
        }
        let stored = fs::read(&path)?;
        let mut unpacked = Vec::new();
        let bytes = if MultiGzDecoder::new(&stored[..]).read_to_end(&mut unpacked).is_ok() {
            &unpacked
        } else {
            &stored
        };
        let (target, piece_bytes, pieces) = match bytes[..] {
            [b'J', b'A', b'V', b'A', ..] => ("hprof", SEED_BYTES, 1),
            // A recording and counters are of use only whole.
            [b'F', b'L', b'R', ..] => ("jfr", bytes.len(), 1),
            [0xCA, 0xFE, ..] => ("counters", bytes.len(), 1),
            _ => ("text", SEED_BYTES, TEXT_PIECES),
        };
        let name = path.strip_prefix(root())?.to_string_lossy().replace(['/', '\\'], "-");
        for (place, piece) in
            bytes.chunks(piece_bytes).enumerate().step_by(bytes.len().div_ceil(piece_bytes * pieces).max(1))
        {
            fs::write(corpus.join(target).join(format!("{name}-{place}")), piece)?;
        }
    }
    Ok(())
}
