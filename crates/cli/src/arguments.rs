//! The commands and their flags.

mod breakdown;
mod heap;
mod on_servers;
mod vm;

use std::num::NonZero;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use hg_protocol::{Bytes, Layout};

use crate::host::budget::LEAST_BYTES;
use crate::system::CAN_SPILL;
pub(crate) use breakdown::Breakdown;
pub(crate) use heap::*;
pub(crate) use on_servers::*;
pub(crate) use vm::*;

/// See what fills a JVM's heap, metaspace and code cache, and what keeps objects alive.
///
/// Files are recognised by content, plain or as gzip, zstd, zip or tar: HPROF dumps of a JVM or Android and
/// their mapping.txt, JFR recordings, GC logs, the output of jcmd and jstat, perf maps and crash reports.
/// `-` is standard input. The exit status is 0 when there is an answer, even from a damaged file, 1 when
/// there is none, 2 for wrong usage, and 3 past `--fail-above`.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  heapglass leaks heap.hprof
  heapglass histogram heap.hprof --retained --limit 20
  heapglass report heap.hprof gc.log --to report.html"
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Say what to fix: the fields that keep the heap alive, known patterns, and what a fix would free
    #[command(after_help = "Examples:
  heapglass leaks heap.hprof gc.log
  heapglass leaks heap.hprof --cut shop.SessionCache.SESSIONS
  heapglass leaks heap.hprof --fail-above 50MiB")]
    Leaks(Leaks),
    /// Show duplicate strings and arrays, empty and sparse collections and boxed numbers, or search strings
    #[command(after_help = "Examples:
  heapglass waste heap.hprof
  heapglass waste heap.hprof --pattern '^jdbc:'")]
    Waste(Waste),
    /// Compare two heap dumps or printed histograms, by class, loader and holder
    #[command(after_help = "Examples:
  heapglass diff before.hprof after.hprof
  heapglass diff before.txt after.txt --filter com.example")]
    Diff(Diff),
    /// Count the instances and bytes of each class, as the JVM itself does
    #[command(after_help = "Examples:
  heapglass histogram heap.hprof --limit 20
  heapglass histogram heap.hprof.gz --filter 'com.example -Lambda' --format csv
  heapglass histogram heap.hprof --retained --sort retained --limit 20
  heapglass histogram heap.hprof --totals")]
    Histogram(Histogram),
    /// Count and list the instances of one or more classes
    #[command(after_help = "Examples:
  heapglass instances heap.hprof --class java.lang.String --class 'byte[]'
  heapglass instances heap.hprof hierarchy.txt --class java.util.Map --assignable
  heapglass instances heap.hprof --class 'byte[]' --holders
  heapglass instances heap.hprof --class java.lang.Thread --group-by contextClassLoader")]
    Instances(Instances),
    /// Show an object's fields, what it retains, and the path that keeps it alive
    #[command(after_help = "Examples:
  heapglass object heap.hprof --static shop.SessionCache.SESSIONS
  heapglass object heap.hprof --at 0xf8400468 --exclude shop.Diamond.left
  heapglass object heap.hprof --static shop.SessionCache.SESSIONS --collections keys
  heapglass object heap.hprof --at 0xf8400478 --save request.bin")]
    Object(Object),
    /// Show each thread's stack, locals and thread locals, those that retain most first
    #[command(after_help = "Examples:
  heapglass threads heap.hprof --limit 3
  heapglass threads heap.hprof --filter 'exec blocked' --fold")]
    Threads(Threads),
    /// Run a query in Eclipse MAT's OQL, with GROUP BY, ORDER BY and LIMIT added
    #[command(after_help = "Examples:
  heapglass query heap.hprof --sql 'SELECT * FROM java.lang.String s WHERE toString(s) LIKE \"jdbc:.*\"'
  heapglass query heap.hprof --sql 'SELECT classof(dominatorof(b)), COUNT(*) FROM byte[] b \
  GROUP BY 1 ORDER BY 2 DESC'")]
    Query(Query),
    /// Write the objects, references and classes of each dump as Parquet tables
    #[command(after_help = "Examples:
  heapglass export heap.hprof --to tables
  heapglass export heap.hprof --to tables --name web-3/noon --holders")]
    Export(Export),
    /// Show what fills the code cache, or which blob contains an address
    #[command(after_help = "Examples:
  heapglass code codelist.txt codecache.txt --group package --limit 20
  heapglass code codelist.txt hs_err_pid4242.log --at 0x7f20bc11e750")]
    Code(Code),
    /// Show what compilations cost in memory, from -XX:CompileCommand=MemStat
    #[command(after_help = "Examples:
  heapglass compiler memory.txt --limit 10 --phases")]
    Compiler(Compiler),
    /// Show metaspace over time and by class loader, and check its counters
    #[command(after_help = "Examples:
  heapglass metaspace gc.log gc.log.0 flags.txt
  heapglass metaspace capture.zip --loaders")]
    Metaspace(Metaspace),
    /// Show the heap, metaspace, code cache, classes, native memory and object counts over time
    #[command(after_help = "Examples:
  heapglass timeline recording.jfr
  heapglass timeline gc.log jstat.txt --format csv")]
    Timeline(Timeline),
    /// Show which lines allocate most, and whose objects survive, from a JFR recording's samples
    #[command(after_help = "Examples:
  heapglass allocations recording.jfr
  heapglass allocations recording.jfr --by own --from 5 --until 60")]
    Allocations(Allocations),
    /// Ask a running JVM for all that it can tell, and write one zip
    #[command(after_help = "Examples:
  heapglass capture 4242 --to capture.zip
  heapglass capture 4242 --to capture.zip --no-dump")]
    Capture(Capture),
    /// Write the findings, charts and top tables as one HTML file
    #[command(after_help = "Examples:
  heapglass report heap.hprof gc.log --to report.html")]
    Report(Report),
    /// Give the page for files on this machine, with all its processors and memory
    #[command(after_help = "Examples:
  heapglass serve heap.hprof gc.log
  heapglass serve heap.hprof --port 0 --site dist")]
    Serve(Serve),
    /// Save the analysis of a dump, so that later commands on it start at once
    #[command(after_help = "Examples:
  heapglass index heap.hprof
  heapglass index heap.hprof --to saved.heapglass")]
    Index(Index),
    /// Write a copy of a dump without its text and numbers, to send to a vendor
    #[command(after_help = "Examples:
  heapglass redact heap.hprof --to redacted.hprof")]
    Redact(Redact),
    /// Let a coding assistant run the commands that read, by the Model Context Protocol on standard input
    #[command(after_help = "Examples:
  heapglass mcp
  heapglass mcp --values --memory 4GiB")]
    Mcp(Mcp),
    /// Print the completions for a shell
    #[command(after_help = "Examples:
  source <(heapglass completions bash)
  heapglass completions fish > ~/.config/fish/completions/heapglass.fish")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct Input {
    /// Heap dumps, and any other files of the same process, such as mapping.txt, GC logs or jcmd output
    #[arg(value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// Which dump to read, where the files hold several [default: 1]
    #[arg(long, value_name = "NUMBER")]
    pub(crate) dump: Option<NonZero<usize>>,
    /// Size objects by this layout, not the inferred one; for example 12/4/16/8
    #[arg(long, value_name = "HEADER/REFERENCE/ARRAY_HEADER/ALIGNMENT")]
    pub(crate) layout: Option<Layout>,
    /// The analysis that `index` saved [default: FILE.heapglass, if that is there]
    #[arg(long, value_name = "FILE")]
    pub(crate) index: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) resources: Resources,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t = Format::Table)]
    pub(crate) format: Format,
}

#[derive(Args, Default)]
pub(crate) struct Resources {
    /// Threads to work with [default: one per processor]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub(crate) threads: Option<u16>,
    /// The most memory to allocate, such as 1GiB; the rest goes to a temporary file [default: what is free]
    #[arg(long, value_name = "SIZE", value_parser = budget)]
    pub(crate) memory: Option<u64>,
}

fn budget(text: &str) -> Result<u64, String> {
    match size(text).or(Err("give a size, such as 512MiB or 2g"))? {
        _ if !CAN_SPILL => Err("this system pages memory out by itself, and no budget can be set".into()),
        ..LEAST_BYTES => Err(format!("the least is {}", Bytes(LEAST_BYTES))),
        bytes => Ok(bytes),
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Format {
    Table,
    Json,
    Csv,
}

/// A lone letter is binary, as in the JVM's own flags.
fn size(text: &str) -> Result<u64, parse_size::Error> {
    let is_decimal = text.to_lowercase().ends_with('b') && !text.to_lowercase().ends_with("ib");
    let config = parse_size::Config::new();
    if is_decimal { config } else { config.with_binary() }.parse_size(text)
}
