//! The dumps to time, written once by a real JVM.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::shell::{cached, command, jdk_tool, root, run};

/// As in the JVM's own `-gz=1`.
const MEMBER_BYTES: u64 = 1 << 20;

pub(super) fn dump(name: &str, program: &str, flags: &[&str], arguments: &[&str]) -> Result<PathBuf> {
    dump_on(&jdk_tool("java")?, name, program, flags, arguments)
}

pub(super) fn dump_on(
    java: &Path,
    name: &str,
    program: &str,
    flags: &[&str],
    arguments: &[&str],
) -> Result<PathBuf> {
    let write = |folder: &Path| {
        fs::create_dir_all(folder)?;
        let mut java = command(java, flags);
        run(java.arg(root().join("tests/java").join(program)).args(arguments).arg(folder.join("heap.hprof")))
    };
    Ok(cached(&format!("bench-{name}"), write)?.join("heap.hprof"))
}

pub(super) fn gzipped(name: &str, dump: &Path) -> Result<PathBuf> {
    let write = |folder: &Path| {
        fs::create_dir_all(folder)?;
        let file = File::create(folder.join("heap.hprof.gz"))?;
        let plain = File::open(dump)?;
        for _ in 0..plain.metadata()?.len().div_ceil(MEMBER_BYTES) {
            let mut member = GzEncoder::new(&file, Compression::fast());
            io::copy(&mut (&plain).take(MEMBER_BYTES), &mut member)?;
            member.finish()?;
        }
        Ok(())
    };
    Ok(cached(&format!("bench-{name}"), write)?.join("heap.hprof.gz"))
}
