//! The flags of the commands that work where a dump lies.

use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;

use super::{Format, Input, Resources};

#[derive(Args)]
pub(crate) struct Redact {
    #[command(flatten)]
    pub(crate) input: Input,
    /// The file to write, which is not packed; `-` is standard output
    #[arg(long, value_name = "FILE")]
    pub(crate) to: PathBuf,
    /// Replace the file even if it is no redacted dump
    #[arg(long)]
    pub(crate) force: bool,
}

#[derive(Args)]
pub(crate) struct Index {
    /// A heap dump
    #[arg(value_name = "DUMP")]
    pub(crate) file: PathBuf,
    /// The file to write [default: DUMP.heapglass]
    #[arg(long, value_name = "FILE")]
    pub(crate) to: Option<PathBuf>,
    /// Replace the file even if it is no saved analysis
    #[arg(long)]
    pub(crate) force: bool,
    /// Which dump to read, where the file holds several [default: 1]
    #[arg(long, value_name = "NUMBER")]
    pub(crate) dump: Option<NonZero<usize>>,
    #[command(flatten)]
    pub(crate) resources: Resources,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t = Format::Table)]
    pub(crate) format: Format,
}

#[derive(Args)]
pub(crate) struct Serve {
    /// Any files that the page takes
    #[arg(value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// The port to listen on, at 127.0.0.1; 0 takes a free one [default: 7090, or else a free one]
    #[arg(long, value_name = "N")]
    pub(crate) port: Option<u16>,
    /// The folder of the page [default: the page inside this program]
    #[arg(long, value_name = "DIR")]
    pub(crate) site: Option<PathBuf>,
    /// The analysis that `index` saved [default: FILE.heapglass, if that is there]
    #[arg(long, value_name = "FILE")]
    pub(crate) index: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) resources: Resources,
}

#[derive(Args)]
pub(crate) struct Mcp {
    /// Show strings, arrays, the keys of maps and the names of threads, which may hold secrets
    #[arg(long)]
    pub(crate) values: bool,
    #[command(flatten)]
    pub(crate) resources: Resources,
}

#[derive(Args)]
pub(crate) struct Capture {
    /// The JVM's process id, as `jcmd -l` lists it
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) pid: u32,
    /// The zip to write. Its folder needs room for the dump as well
    #[arg(long, value_name = "FILE")]
    pub(crate) to: PathBuf,
    /// Replace the file if it exists, even if it is an earlier capture
    #[arg(long)]
    pub(crate) force: bool,
    /// Give up when the JVM neither answers nor writes for so long
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) timeout: u32,
    /// Leave out the heap dump, which pauses the JVM and holds the application's data
    #[arg(long)]
    pub(crate) no_dump: bool,
    /// The jcmd to run [default: the JVM's own, then that in JAVA_HOME, then that on PATH]
    #[arg(long, value_name = "PROGRAM")]
    pub(crate) jcmd: Option<PathBuf>,
    /// How to print what was taken
    #[arg(long, value_enum, default_value_t = Format::Table)]
    pub(crate) format: Format,
}
