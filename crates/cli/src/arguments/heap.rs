//! The flags of the commands on heap dumps.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use hg_protocol::{Address, ClassSort, Reachability, Space};

use super::{Breakdown, Format, Input, Resources, size};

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
