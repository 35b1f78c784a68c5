//! One module for each command: it opens the files, asks the engine, and prints the answer.

pub(crate) mod allocations;
mod breakdown;
pub(crate) mod capture;
pub(crate) mod code;
pub(crate) mod compiler;
pub(crate) mod diff;
pub(crate) mod export;
pub(crate) mod histogram;
pub(crate) mod index;
pub(crate) mod instances;
pub(crate) mod leaks;
pub(crate) mod mcp;
pub(crate) mod metaspace;
pub(crate) mod object;
mod payload;
pub(crate) mod query;
pub(crate) mod redact;
pub(crate) mod report;
mod samples;
pub(crate) mod serve;
pub(crate) mod threads;
pub(crate) mod timeline;
pub(crate) mod waste;
