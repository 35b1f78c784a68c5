//! The built command line, on real dumps.

mod allocations;
mod android;
mod arrival;
mod capture;
#[cfg(unix)]
mod capture_faults;
mod code;
mod compiler;
mod diff;
#[cfg(unix)]
mod disk;
mod docs;
mod export;
mod files;
mod fixtures;
mod health;
mod holders;
mod joining;
mod leads;
mod leaks;
mod limits;
mod live_jvm;
mod logs;
mod mcp;
mod memory;
mod query;
mod recording;
mod redact;
mod released;
mod report;
mod resources;
mod saved_analysis;
mod serve;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod stand_in;
#[path = "../support/mod.rs"]
mod support;
mod usage;
mod waste;
#[cfg(unix)]
mod writing;

use support::{answers, jvm_histogram, planted, printed, run};
