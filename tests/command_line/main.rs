//! The built command line, on real dumps.

mod code;
mod compiler;
mod files;
mod fixtures;
mod holders;
mod jvm_histogram;
mod live_jvm;
mod run;
mod samples;
mod usage;
