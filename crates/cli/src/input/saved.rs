//! The file of a saved analysis, and whether it may be trusted for a dump.
//!
//! It has a mark with the format's version, each phase's columns, a [`Contents`], and that one's length and
//! checksum.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use hg_engine::{SavedAnalysis, SavedVerdict};
use hg_protocol::Phase;
use hg_protocol::wire::{decode, encode};
use hg_source::Source;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::host::files::DiskFile;
use crate::system;

pub(crate) const MARK: &[u8] = b"heapglass index ";
pub(crate) const HEADER: &[u8] = b"heapglass index 1\n";
const FOOTER_BYTES: u64 = 16;
const MOST_CONTENTS_BYTES: u64 = 1 << 30;

pub(crate) fn beside(dump: &Path) -> PathBuf {
    dump.with_added_extension("heapglass")
}

/// What tells that a file is the very one that it was.
#[derive(Serialize, Deserialize)]
pub(crate) struct Identity {
    bytes: u64,
    /// Any write changes it, and so does a copy. The hash is looked at only then.
    stamp: Option<[i64; 4]>,
    hash: u64,
}

fn hash(file: &DiskFile) -> io::Result<u64> {
    const CHUNK: u64 = 1 << 20;
    let of_chunk = |buffer: &mut Vec<u8>, place| {
        file.fill(place * CHUNK, buffer).map(|count| xxh3_64_with_seed(&buffer[..count], place))
    };
    let hashes =
        (0..file.size().div_ceil(CHUNK)).into_par_iter().map_init(|| vec![0; CHUNK as usize], of_chunk);
    hashes.try_reduce(|| 0, |a, b| Ok(a.wrapping_add(b)))
}

impl Identity {
    pub(crate) fn of(file: &DiskFile) -> io::Result<Identity> {
        Ok(Identity { bytes: file.size(), stamp: system::stamp(&file.metadata()?), hash: hash(file)? })
    }

    pub(crate) fn fits(&self, file: &DiskFile) -> io::Result<bool> {
        if self.bytes != file.size() {
            return Ok(false);
        }
        let is_untouched = self.stamp.is_some() && self.stamp == system::stamp(&file.metadata()?);
        Ok(is_untouched || self.hash == hash(file)?)
    }
}

/// The columns are as this very program has them in memory, and the verdict is by its rules.
fn program() -> io::Result<u64> {
    hash(&File::open(std::env::current_exe()?)?.into())
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Contents {
    pub(crate) dump: Identity,
    /// Of the dump among those in its file.
    pub(crate) place: usize,
    /// What the jobs of the count found, encoded.
    pub(crate) pieces: Vec<ByteBuf>,
    pub(crate) sections: Vec<(Phase, Range<u64>)>,
    pub(crate) verdict: Option<SavedVerdict>,
}

impl Contents {
    /// It ends the file.
    pub(crate) fn write(&self, mut out: impl Write) -> io::Result<()> {
        let bytes = [&program()?.to_le_bytes()[..], &encode(self)].concat();
        out.write_all(&bytes)?;
        out.write_all([bytes.len() as u64, xxh3_64(&bytes)].map(u64::to_le_bytes).as_flattened())
    }
}

pub(crate) struct Saved {
    name: String,
    file: DiskFile,
    pub(crate) contents: Contents,
}

impl Saved {
    /// The error says why it is passed over.
    pub(crate) fn open(path: &Path) -> io::Result<Saved> {
        let fault = |why| Err(io::Error::other(why));
        if !path.metadata()?.is_file() {
            return fault("it is no file");
        }
        let file = DiskFile::from(File::open(path)?);
        let read = |range: Range<u64>| {
            let mut bytes = vec![0; (range.end - range.start) as usize];
            file.fill(range.start, &mut bytes).map(|_| bytes)
        };
        match read(0..HEADER.len() as u64)? {
            header if header == HEADER => {}
            header if header.starts_with(MARK) => return fault("it is in another version's format"),
            _ => return fault("it is no saved analysis"),
        }
        let end = file.size().saturating_sub(FOOTER_BYTES);
        let footer = read(end..end + FOOTER_BYTES)?;
        let [length, checksum] = [0, 1].map(|place| u64::from_le_bytes(footer.as_chunks().0[place]));
        let bytes =
            if length <= end.min(MOST_CONTENTS_BYTES) { read(end - length..end)? } else { Vec::new() };
        let Some((writer, contents)) = bytes.split_first_chunk().filter(|_| xxh3_64(&bytes) == checksum)
        else {
            return fault("it is cut short or damaged");
        };
        match Some(contents)
            .filter(|_| program().is_ok_and(|own| own.to_le_bytes() == *writer))
            .and_then(decode)
        {
            Some(contents) => Ok(Saved { name: path.display().to_string(), file, contents }),
            None => fault("another version or build of Heapglass wrote it"),
        }
    }

    pub(crate) fn into_analysis(self) -> SavedAnalysis {
        let Contents { sections, verdict, .. } = self.contents;
        SavedAnalysis { name: self.name, file: self.file.for_threads(), sections, verdict }
    }
}
