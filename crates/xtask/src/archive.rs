//! Writes zip files.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// What is in a folder `bin` can be run.
pub(crate) fn write(path: &Path, files: Vec<(String, Vec<u8>)>) -> Result<()> {
    let mut zip = ZipWriter::new(File::create(path)?);
    for (name, bytes) in files {
        let mode = if name.contains("/bin/") { 0o755 } else { 0o644 };
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish().map(drop)?)
}
