//! The flags of the commands that work where a dump lies.

use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;

use super::{Format, Input, Resources};

#[derive(Args)]
pub(crate) struct Redact {
    #[command(flatten)]
    pub(crate) input: Input,
    /// The file to write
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
