//! Hashes this crate's source. Messages have no field names, so a page and a server must have the very same.

use std::fs;
use std::path::{Path, PathBuf};

/// FNV-1a, which gives the same with any compiler.
fn hash(path: &Path, mut sum: u64) -> std::io::Result<u64> {
    if path.is_file() {
        let bytes = fs::read(path)?.into_iter().filter(|&byte| byte != b'\r');
        return Ok(bytes.fold(sum, |sum, byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)));
    }
    let mut entries: Vec<PathBuf> =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    entries.retain(|entry| entry.is_dir() || entry.extension().is_some_and(|extension| extension == "rs"));
    entries.sort();
    for entry in entries {
        sum = hash(&entry, sum)?;
    }
    Ok(sum)
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=PROTOCOL_HASH={:016x}", hash(Path::new("src"), 0xCBF2_9CE4_8422_2325)?);
    Ok(())
}
