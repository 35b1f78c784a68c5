//! The flags of the commands that work where a dump lies.

use std::path::PathBuf;

use clap::Args;

use super::Input;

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
