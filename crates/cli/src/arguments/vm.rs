//! The flags of the commands on what a JVM prints and records.

use std::num::NonZero;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use hg_protocol::{Address, BlobType};

use super::Format;

#[derive(Args)]
pub(crate) struct TextInput {
    /// What the JVM printed
    #[arg(value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// Which process to show, where the files are from several [default: 1]
    #[arg(long, value_name = "NUMBER")]
    pub(crate) process: Option<NonZero<usize>>,
    /// Take all the files as of one process, whatever they say
    #[arg(long)]
    pub(crate) join: bool,
    /// Take each file as of a process of its own
    #[arg(long, conflicts_with = "join")]
    pub(crate) apart: bool,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t = Format::Table)]
    pub(crate) format: Format,
}

#[derive(Args)]
pub(crate) struct Code {
    #[command(flatten)]
    pub(crate) input: TextInput,
    /// List only the blobs of one heap: MethodNonProfiled, MethodProfiled, MethodHot, NonNMethod or All
    #[arg(long = "type", value_name = "TYPE")]
    pub(crate) blob_type: Option<BlobType>,
    /// Give only the blob that contains this address, in hexadecimal or decimal
    #[arg(long, value_name = "ADDRESS", value_parser = Address::typed)]
    #[arg(conflicts_with_all = ["filter", "group"])]
    pub(crate) at: Option<Address>,
    /// Keep blobs whose names hold all these words, in any case; -WORD leaves blobs out
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub(crate) filter: Option<String>,
    /// Add the blobs up
    #[arg(long, value_enum)]
    pub(crate) group: Option<BlobGroup>,
    /// The order of the rows
    #[arg(long, value_enum, default_value_t = BlobSort::Size)]
    pub(crate) sort: BlobSort,
    /// Print only the first rows
    #[arg(long, value_name = "ROWS")]
    pub(crate) limit: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum BlobGroup {
    Method,
    Class,
    Package,
    Tier,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum BlobSort {
    Size,
    Address,
    Name,
}

#[derive(Args)]
pub(crate) struct Compiler {
    #[command(flatten)]
    pub(crate) input: TextInput,
    /// Keep methods whose names hold all these words, in any case; -WORD leaves methods out
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub(crate) filter: Option<String>,
    /// Add what each phase held at the peak to the table
    #[arg(long)]
    pub(crate) phases: bool,
    /// Print only the largest compilations
    #[arg(long, value_name = "ROWS")]
    pub(crate) limit: Option<u32>,
}

#[derive(Args)]
pub(crate) struct Metaspace {
    #[command(flatten)]
    pub(crate) input: TextInput,
    /// Which dump to join the loaders to, where the files hold several [default: 1]
    #[arg(long, value_name = "NUMBER")]
    pub(crate) dump: Option<NonZero<usize>>,
    /// List every loader in the table, and give the loaders as the CSV
    #[arg(long)]
    pub(crate) loaders: bool,
    /// Thin the samples to so many, and keep the peaks [default: 20 in a table, or else all]
    #[arg(long, value_name = "SAMPLES")]
    pub(crate) limit: Option<u32>,
}

#[derive(Args)]
pub(crate) struct Timeline {
    #[command(flatten)]
    pub(crate) input: TextInput,
    /// Thin each series to so many samples, and keep the peaks [default: 20 in a table, or else all]
    #[arg(long, value_name = "SAMPLES")]
    pub(crate) limit: Option<u32>,
}

#[derive(Args)]
pub(crate) struct Allocations {
    #[command(flatten)]
    pub(crate) input: TextInput,
    /// What makes a row
    #[arg(long, value_enum, default_value_t = AllocationsBy::Site)]
    pub(crate) by: AllocationsBy,
    /// Only samples with these words in their class, thread or stack. A word after - must be absent
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub(crate) filter: Option<String>,
    /// Only what was allocated from this time of the timeline on
    #[arg(long, value_name = "SECONDS")]
    pub(crate) from: Option<f64>,
    /// Only what was allocated up to this time of the timeline
    #[arg(long, value_name = "SECONDS")]
    pub(crate) until: Option<f64>,
    /// List the survivors in CSV, and not all allocations. The other formats have both
    #[arg(long)]
    pub(crate) survivors: bool,
    /// List only so many rows [default: 20 in a table, or else all]
    #[arg(long, value_name = "ROWS")]
    pub(crate) limit: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum AllocationsBy {
    /// The method that allocates, and the class
    Site,
    /// The innermost line of the application's own code
    Own,
    Class,
    Thread,
}
