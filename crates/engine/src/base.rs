//! What every other layer may use.

pub(crate) mod catalog;
pub(crate) mod digests;
pub(crate) mod error;
pub(crate) mod host;
pub(crate) mod jobs;
pub(crate) mod latest;
pub(crate) mod memory;
pub(crate) mod name_filter;
pub(crate) mod partner;
pub(crate) mod progress;
pub(crate) mod scan;
pub(crate) mod walk;
