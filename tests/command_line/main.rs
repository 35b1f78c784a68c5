//! The built command line, on real dumps.

mod capture;
mod code;
mod compiler;
mod diff;
mod files;
mod fixtures;
mod holders;
mod jvm_histogram;
mod leaks;
mod live_jvm;
mod memory;
mod recording;
mod run;
mod samples;
mod usage;
mod waste;
