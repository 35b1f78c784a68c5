//! Builds, serves, packs, tests, fuzzes and times the project. Knows the tools, and installs those that are
//! missing.

mod archive;
mod bench;
mod browser;
mod check;
mod fuzz;
mod incidents;
mod interop;
mod layers;
mod package;
mod serve;
mod shell;
mod site;
mod toolchain;
mod width;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser};
use toolchain::Toolchain;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the site and serve it on loopback
    Serve {
        #[arg(long, default_value_t = 8080)]
        port: u16,
    },
    /// Build the site into dist/, and pack it
    Dist,
    /// Pack one program for this platform, with the page inside it, and its completions
    Package {
        /// The site's archive, as `dist` packs it [default: it is built first]
        #[arg(long, value_name = "ZIP")]
        site: Option<PathBuf>,
    },
    /// Take the screenshots in docs/pictures again
    Pictures,
    /// Fuzz the parsers
    Fuzz {
        /// For each target
        #[arg(long, default_value_t = 60)]
        seconds: u32,
        /// One of those in fuzz/targets [default: all]
        target: Option<String>,
    },
    /// Run every check that needs only the project, or one part
    Test(Part),
    /// Run real software into memory trouble, and score the findings
    Incidents(incidents::Options),
    /// Read exported tables with DuckDB, run the Spark job, and talk to `mcp` with the official client
    Interop,
    /// Time the page and the command line beside hprof-slurp and hprof-analyzer
    Bench {
        /// Time only the plain dump of 10 million objects. The largest takes 16 GB of memory to write
        #[arg(long)]
        quick: bool,
        /// Time only GC logs and JFR recordings
        #[arg(long, conflicts_with = "quick")]
        logs: bool,
        /// Time only the everyday shapes, on which a view could take quadratic time
        #[arg(long, conflicts_with_all = ["quick", "logs"])]
        shapes: bool,
    },
}

#[derive(Args)]
#[group(multiple = false)]
struct Part {
    /// Run only the native tests, or those of them whose names hold this text
    #[arg(long, value_name = "TEXT", num_args = 0..=1, default_missing_value = "")]
    native: Option<String>,
    /// Build the site, and run only this file of page tests; `files` is tests/page/files.test.js
    #[arg(long, value_name = "NAME")]
    page: Option<String>,
    /// Run only the tests on the larger samples, which are in this folder's corpus/ and public/
    #[arg(long, value_name = "DIR")]
    samples: Option<PathBuf>,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Serve { port } => serve::serve(&site::build(&Toolchain::set_up()?)?, port),
        Task::Dist => site::build(&Toolchain::set_up()?).map(drop),
        Task::Test(Part { native: Some(filter), .. }) => check::native_tests(&filter),
        Task::Test(Part { page: Some(name), .. }) => check::one_page_test(&name),
        Task::Test(Part { samples: Some(folder), .. }) => check::sample_tests(&folder),
        Task::Test(_) => check::run_all(),
        Task::Package { site } => package::build(site),
        Task::Pictures => site::take_pictures(),
        Task::Fuzz { seconds, target } => fuzz::run_all(seconds, target.as_deref()),
        Task::Incidents(options) => incidents::check(options),
        Task::Interop => interop::check(),
        Task::Bench { logs: true, .. } => bench::time_logs(),
        Task::Bench { shapes: true, .. } => bench::time_shapes(),
        Task::Bench { quick, .. } => bench::compare(quick),
    }
}
