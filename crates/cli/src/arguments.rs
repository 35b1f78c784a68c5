//! The commands and their flags.

mod breakdown;
mod on_servers;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::num::NonZero;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use hg_protocol::{Address, BlobType, Bytes, ClassSort, Layout, Reachability, Space};

use crate::host::budget::LEAST_BYTES;
use crate::system::CAN_SPILL;
pub(crate) use breakdown::Breakdown;
pub(crate) use on_servers::*;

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

#[derive(Args)]
pub(crate) struct Leaks {
    #[command(flatten)]
    pub(crate) input: Input,
    /// Tell what would be freed without a field (pkg.Class.field), a class, one reference (0xFROM-0xTO),
    /// thread:NAME, threads-in:METHOD, thread-local:FIELD or frame:METHOD
    #[arg(long, value_name = "NAME")]
    pub(crate) cut: Vec<String>,
    /// End with status 3 if a suspect or finding keeps more than this, such as 50MiB or 2g
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub(crate) fail_above: Option<u64>,
    /// End with status 3 if there is a finding this severe
    #[arg(long, value_name = "SEVERITY", value_enum)]
    pub(crate) fail_on: Option<FailOn>,
    #[command(flatten)]
    pub(crate) app: App,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum FailOn {
    Warning,
    Error,
}

#[derive(Args)]
pub(crate) struct App {
    /// Take the classes whose names start so for the application's own, and no others
    #[arg(long = "app", value_name = "PREFIX")]
    pub(crate) prefixes: Vec<String>,
}

/// A lone letter is binary, as in the JVM's own flags.
fn size(text: &str) -> Result<u64, parse_size::Error> {
    let is_decimal = text.to_lowercase().ends_with('b') && !text.to_lowercase().ends_with("ib");
    let config = parse_size::Config::new();
    if is_decimal { config } else { config.with_binary() }.parse_size(text)
}

#[derive(Args)]
pub(crate) struct Report {
    #[command(flatten)]
    pub(crate) input: Input,
    #[command(flatten)]
    pub(crate) app: App,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    pub(crate) to: PathBuf,
    /// Include the values of strings, the keys of maps and the names of threads, which may hold secrets
    #[arg(long)]
    pub(crate) values: bool,
    /// Replace the file even if it is no report
    #[arg(long)]
    pub(crate) force: bool,
}

#[derive(Args)]
pub(crate) struct Waste {
    #[command(flatten)]
    pub(crate) input: Input,
    /// List the live strings, and arrays of bytes or chars, that hold this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(crate) search: Option<String>,
    /// List those in which this regular expression matches
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, conflicts_with = "search")]
    pub(crate) pattern: Option<String>,
    /// Add the system properties to the table; JSON always has them
    #[arg(long)]
    pub(crate) properties: bool,
    /// Print only the first rows of each kind [default: 10 in a table, or else all]
    #[arg(long, value_name = "ROWS")]
    pub(crate) limit: Option<u32>,
}

#[derive(Args)]
pub(crate) struct Diff {
    /// The earlier heap dump or class histogram
    pub(crate) before: PathBuf,
    /// The later one
    pub(crate) after: PathBuf,
    /// Compare by class and loader only, which takes no more than counting
    #[arg(long)]
    pub(crate) no_holders: bool,
    /// Keep rows whose names hold all these words, in any case; -WORD leaves rows out
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub(crate) filter: Option<String>,
    /// Print only the largest changes of each kind [default: 15 in a table, or else all]
    #[arg(long, value_name = "ROWS")]
    pub(crate) limit: Option<usize>,
    /// The mapping.txt of R8 or ProGuard for both dumps; for two builds, zip each dump with its own
    #[arg(long, value_name = "FILE")]
    pub(crate) mapping: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) resources: Resources,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t = Format::Table)]
    pub(crate) format: Format,
}

#[derive(Args)]
pub(crate) struct Histogram {
    #[command(flatten)]
    pub(crate) input: Input,
    /// Keep classes whose names hold all these words, in any case; -WORD leaves classes out
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub(crate) filter: Option<String>,
    /// Add what each class's instances keep alive together
    #[arg(long)]
    pub(crate) retained: bool,
    /// Count only the objects whose strongest path is of this kind
    #[arg(long, value_name = "strong|soft|weak|none")]
    pub(crate) reachability: Option<Reachability>,
    /// Count only the objects in this heap of an Android process
    #[arg(long, value_name = "app|zygote|image", conflicts_with = "totals")]
    pub(crate) heap: Option<Space>,
    /// Count only the objects that this query finds
    #[arg(long, value_name = "TEXT", conflicts_with = "totals")]
    pub(crate) sql: Option<String>,
    /// Print only the totals, split by reachability
    #[arg(long, conflicts_with_all = ["filter", "retained"])]
    pub(crate) totals: bool,
    /// The order of the rows. `retained` implies --retained
    #[arg(long, value_parser = class_sort(), default_value = "bytes")]
    pub(crate) sort: ClassSort,
    /// Print only the first rows
    #[arg(long, value_name = "ROWS")]
    pub(crate) limit: Option<u32>,
}

fn class_sort() -> impl TypedValueParser<Value = ClassSort> {
    let keywords = ClassSort::keywords();
    PossibleValuesParser::new(keywords.iter().map(|&(_, keyword)| keyword)).map(move |word| {
        keywords.iter().find(|(_, keyword)| *keyword == word).map(|&(sort, _)| sort).unwrap_or_default()
    })
}

#[derive(Args)]
pub(crate) struct Instances {
    #[command(flatten)]
    pub(crate) input: Input,
    /// A class, spelled as in Java source; it covers that name in every loader
    #[arg(long = "class", value_name = "NAME", required = true, num_args = 1..)]
    pub(crate) classes: Vec<String>,
    /// Include subclasses, arrays of them, and on Android or with a class hierarchy an interface's
    /// implementers
    #[arg(long)]
    pub(crate) assignable: bool,
    /// List only the objects in this heap of an Android process
    #[arg(long, value_name = "app|zygote|image")]
    pub(crate) heap: Option<Space>,
    /// Objects to list for each class, or groups; 0 only counts, which is faster
    #[arg(long, value_name = "OBJECTS", default_value_t = 100)]
    pub(crate) limit: u64,
    #[command(flatten)]
    pub(crate) breakdown: Breakdown,
}

#[derive(Args)]
pub(crate) struct Object {
    #[command(flatten)]
    pub(crate) input: Input,
    /// The object's address, as 0x and hexadecimal digits
    #[arg(long, value_name = "ADDRESS", required_unless_present = "field", conflicts_with = "field")]
    pub(crate) at: Option<Address>,
    /// The object that this static field holds
    #[arg(long = "static", value_name = "pkg.Class.FIELD")]
    pub(crate) field: Option<String>,
    /// Find a path that avoids this class, or this field as pkg.Class.field; may be repeated
    #[arg(long, value_name = "NAME")]
    pub(crate) exclude: Vec<String>,
    /// Elements to list of an array or a collection, or groups
    #[arg(long, value_name = "ELEMENTS", default_value_t = 100)]
    pub(crate) limit: u32,
    /// Write the bytes of a primitive array or a buffer to this file, or a string's text in UTF-8
    #[arg(long, value_name = "FILE", conflicts_with = "Breakdown")]
    pub(crate) save: Option<PathBuf>,
    /// Print all of an array, a string or a buffer in this form, or with --save write it so
    #[arg(long = "as", value_enum, value_name = "FORM", conflicts_with = "Breakdown")]
    pub(crate) form: Option<Form>,
    /// With --save, replace the file if it exists
    #[arg(long, requires = "save")]
    pub(crate) force: bool,
    #[command(flatten)]
    pub(crate) breakdown: Breakdown,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Form {
    Text,
    Hex,
    /// As the dump has them; only with --save
    Bytes,
}

#[derive(Args)]
pub(crate) struct Threads {
    #[command(flatten)]
    pub(crate) input: Input,
    /// Print only the first threads
    #[arg(long, value_name = "THREADS")]
    pub(crate) limit: Option<usize>,
    /// Keep threads with all these words in their name, state, work or frames; -WORD leaves threads out
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub(crate) filter: Option<String>,
    /// Of threads with equal stacks, show the one that retains most, and only name the others
    #[arg(long)]
    pub(crate) fold: bool,
    /// The order of the threads
    #[arg(long, value_enum, default_value_t = ThreadSort::Retained)]
    pub(crate) sort: ThreadSort,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum ThreadSort {
    Retained,
    Name,
}

#[derive(Args)]
pub(crate) struct Query {
    #[command(flatten)]
    pub(crate) input: Input,
    /// The query
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(crate) sql: String,
    /// Print only the first rows [default: 100 in a table, or else all]
    #[arg(long, value_name = "ROWS")]
    pub(crate) limit: Option<u32>,
    #[command(flatten)]
    pub(crate) breakdown: Breakdown,
}

#[derive(Args)]
pub(crate) struct Export {
    #[command(flatten)]
    pub(crate) input: Input,
    /// The folder for the tables; dumps that are exported to one folder form one data set
    #[arg(long, value_name = "DIR")]
    pub(crate) to: PathBuf,
    /// What the column `dump` holds [default: the file's name as given]
    #[arg(long, value_name = "NAME")]
    pub(crate) name: Option<String>,
    /// Include the text of strings, which may hold secrets
    #[arg(long)]
    pub(crate) values: bool,
    /// Add the table `holders`: what is reached through each field
    #[arg(long)]
    pub(crate) holders: bool,
    /// Replace a file in a table's place even if it is no exported table
    #[arg(long)]
    pub(crate) force: bool,
}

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

#[derive(Args)]
pub(crate) struct Capture {
    /// The JVM's process id, as `jcmd -l` lists it
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) pid: u32,
    /// The zip to write. Its folder needs room for the dump as well
    #[arg(long, value_name = "FILE")]
    pub(crate) to: PathBuf,
    /// Replace the file if it exists, even if it is an earlier capture
    #[arg(long)]
    pub(crate) force: bool,
    /// Give up when the JVM neither answers nor writes for so long
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) timeout: u32,
    /// Leave out the heap dump, which pauses the JVM and holds the application's data
    #[arg(long)]
    pub(crate) no_dump: bool,
    /// The jcmd to run [default: the JVM's own, then that in JAVA_HOME, then that on PATH]
    #[arg(long, value_name = "PROGRAM")]
    pub(crate) jcmd: Option<PathBuf>,
    /// How to print what was taken
    #[arg(long, value_enum, default_value_t = Format::Table)]
    pub(crate) format: Format,
}
