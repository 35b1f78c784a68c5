//! Times Heapglass beside its peers, and holds the ratios against their targets.

mod code;
mod dumps;
mod largest;
mod measure;
mod memory;
mod shapes;

use anyhow::Result;

use crate::browser::Browser;
use crate::shell::{cargo_install, command, output, run};
use crate::toolchain::Toolchain;
use crate::{incidents, site};
use Bound::{AtLeast, AtMost};
use dumps::{dump, gzipped};
use measure::Measure::{self, Analyzer, Histogram, PageHistogram, PageRetained, PageVerdict, Slurp};
use measure::{Contenders, Medians, heapglass};

/// As `HardShape.java` names them, with their sizes in millions.
const HARD_SHAPES: [(&str, f64); 4] = [("list", 10.0), ("queue", 10.0), ("referrers", 10.0), ("array", 50.0)];

/// Real software, so that nothing is tuned to one shape.
const LARGEST_INCIDENT: &str = "spark-cache";

enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

/// Printed at the end, also of a run that fails on the way.
#[derive(Default)]
struct Targets {
    lines: Vec<String>,
    /// What stands for "Page" in the lines that are added.
    browser: &'static str,
}

impl Targets {
    fn add(&mut self, what: &str, figure: f64, bound: Bound) {
        let (is_met, bound) = match bound {
            AtLeast(least) => (figure >= least, format!(">= {least}")),
            AtMost(most) => (figure <= most, format!("<= {}", (most * 100.0).round() / 100.0)),
        };
        let what = what.replace("Page", self.browser).replace("the page", self.browser);
        let line =
            format!("{what:68}{figure:8.2}  target {bound:7} {}", if is_met { "met" } else { "MISSED" });
        // A command's figures come with those of each browser.
        if !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }
}

impl Drop for Targets {
    fn drop(&mut self) {
        let processors = std::thread::available_parallelism().map_or(1, usize::from);
        println!("\nOn {processors} processors\n{}", self.lines.join("\n"));
    }
}

/// Only what needs no heap dump, and so none of the peers that take long to build.
pub(crate) fn time_logs() -> Result<()> {
    build()?;
    let mut targets = Targets::default();
    logs_and_recordings(&Browser::set_up()?.both(), &mut targets)
}

/// Only the everyday shapes, which need no peer either.
pub(crate) fn time_shapes() -> Result<()> {
    build()?;
    shapes::time_all(&Browser::set_up()?, &mut Targets::default())
}

fn build() -> Result<()> {
    site::build(&Toolchain::set_up()?)?;
    run(&mut command("cargo", &["build", "--release", "--locked", "--package", "heapglass"]))
}

pub(crate) fn compare(is_quick: bool) -> Result<()> {
    let contenders = Contenders {
        browser: Browser::set_up()?,
        slurp: cargo_install("hprof-slurp", "0.10.0", &[])?.join("hprof-slurp"),
        // It does not build with the newest versions of its dependencies.
        analyzer: cargo_install("hprof-analyzer", "0.3.2", &["--locked"])?.join("hprof-analyzer"),
    };
    build()?;
    let mut targets = Targets::default();
    listing(&mut targets)?;
    let browsers = contenders.browser.both();
    browsers.iter().try_for_each(|browser| code_lists(browser, &mut targets))?;

    let plain = dump("10m", "BigHeap.java", &["-Xmx2g"], &["10"])?;
    let small = contenders.measure("A server's heap", &plain, 5, 5)?;
    small.iter().for_each(|small| beside_peers(small, &mut targets));
    let packed = gzipped("10m-gzip", &plain)?;
    let threads = |count| heapglass(&["histogram", "--threads", count], &packed);
    let gain = measure::lead([threads("2"), threads("1")], 5)?;
    targets.add("histogram of a gzipped dump, two threads over one", gain, AtLeast(1.6));

    if !is_quick {
        let unsorted = dump("10m-zgc", "BigHeap.java", &["-Xmx2g", "-XX:+UseZGC"], &["10"])?;
        contenders.measure("The same from ZGC, unsorted", &unsorted, 1, 1)?;
        contenders.measure("The same, gzipped", &packed, 1, 1)?;
        let incident = contenders.measure(LARGEST_INCIDENT, &incidents::dump_of(LARGEST_INCIDENT)?, 3, 3)?;
        incident.iter().for_each(|incident| verdict(LARGEST_INCIDENT, incident, &mut targets));
        hard_shapes(&contenders, &mut targets)?;
        shapes::time_all(&contenders.browser, &mut targets)?;
        let hundred = dump("100m", "BigHeap.java", &["-Xmx12g"], &["100"])?;
        let large = contenders.measure("Ten times as large", &hundred, 1, 1)?;
        small.iter().zip(&large).for_each(|(small, large)| ten_times_as_large(small, large, &mut targets));
        largest::within_a_gibibyte(&hundred, &mut targets)?;
        largest::from_a_saved_analysis(&hundred, &mut targets)?;
        for (browser, small) in browsers.iter().zip(&small) {
            largest::in_a_tab(browser, small, &mut targets)?;
        }
        logs_and_recordings(&browsers, &mut targets)?;
    }
    Ok(())
}

fn beside_peers(small: &Medians, targets: &mut Targets) {
    targets.browser = small.browser;
    let lead = |ours: Measure, peer: Measure| small.seconds(peer) / small.seconds(ours);
    targets.add("Page's histogram, times as fast as hprof-slurp", lead(PageHistogram, Slurp), AtLeast(1.2));
    targets.add("histogram, times as fast as hprof-slurp", lead(Histogram, Slurp), AtLeast(5.0));
    targets.add("histogram, peak MB", small.costs[&Histogram].megabytes, AtMost(100.0));
    verdict("10 million", small, targets);
    fixes("10 million", small, targets);
    targets.add(
        "Page's query of all strings over its histogram",
        lead(PageHistogram, Measure::PageQuery),
        AtMost(2.0),
    );
    export("10 million", small, targets);
}

fn verdict(size: &str, medians: &Medians, targets: &mut Targets) {
    targets.browser = medians.browser;
    let lead = |ours| medians.seconds(Analyzer) / medians.seconds(ours);
    targets.add(
        &format!("leaks, times as fast as hprof-analyzer, {size}"),
        lead(Measure::Leaks),
        AtLeast(11.0),
    );
    targets.add(
        &format!("Page's verdict, times as fast as hprof-analyzer, {size}"),
        lead(PageVerdict),
        AtLeast(5.0),
    );
    treemap(size, medians, targets);
}

fn treemap(size: &str, medians: &Medians, targets: &mut Targets) {
    let added = medians.seconds(Measure::PageTreemap) / medians.seconds(PageVerdict);
    targets.add(&format!("Page's treemap over its verdict, {size}"), added, AtMost(0.2));
}

fn fixes(size: &str, medians: &Medians, targets: &mut Targets) {
    let share = |measure| medians.seconds(measure) / medians.seconds(PageRetained);
    targets.add(
        &format!("Page's what-if over its retained sizes, {size}"),
        share(Measure::PageWhatIf),
        AtMost(1.0),
    );
    let [link, dominators, leaks] =
        [Measure::Link, Measure::Dominators, Measure::Leaks].map(|one| medians.seconds(one));
    let verdict = (leaks - dominators) / (dominators - link);
    targets.add(&format!("The verdict over the dominator tree, {size}"), verdict, AtMost(1.0 / 3.0));
    let lead =
        medians.seconds(Analyzer) / (medians.seconds(Measure::Leaks) + medians.seconds(Measure::Waste));
    targets.add(&format!("leaks and waste, times as fast as hprof-analyzer, {size}"), lead, AtLeast(3.0));
}

fn export(size: &str, medians: &Medians, targets: &mut Targets) {
    // `leaks` runs the same analysis. `histogram --retained` builds no dominator tree.
    let added = medians.costs[&Measure::Export].megabytes - medians.costs[&Measure::Leaks].megabytes;
    targets.add(&format!("export, MB beyond the analysis, {size}"), added, AtMost(200.0));
}

fn listing(targets: &mut Targets) -> Result<()> {
    let mut bench =
        command("cargo", &["bench", "--quiet", "--package", "hg-engine", "--bench", "listing", "--"]);
    let times = output(bench.arg(dump("tree", "Tree.java", &[], &[])?))?;
    let [one, two, four, hundred]: [f64; 4] = serde_json::from_str(&times)?;
    println!("\nListing 1, 2, 4 and 100 classes: {one:.2}, {two:.2}, {four:.2} and {hundred:.2} ms");
    targets.add("Listing, 4 classes over 1", four / one, AtMost(1.3));
    Ok(())
}

fn code_lists(browser: &Browser, targets: &mut Targets) -> Result<()> {
    targets.browser = browser.name;
    let small = code::measure(browser, 50_000)?;
    let large = code::measure(browser, 500_000)?;
    targets.add("code, 500,000 blobs over 50,000", large.command / small.command, AtMost(12.0));
    targets.add("Page's Code screen, 500,000 blobs over 50,000", large.page / small.page, AtMost(12.0));
    targets.add("Page's map of 500,000 blobs, slow frame in ms", large.slow_frame * 1e3, AtMost(34.0));
    Ok(())
}

fn logs_and_recordings(browsers: &[Browser], targets: &mut Targets) -> Result<()> {
    let lead = memory::allocations_lead(&memory::recording(500)?)?;
    targets.add("allocations, times as fast as jfr view", lead, AtLeast(3.0));
    browsers.iter().try_for_each(|browser| logs_on_the_page(browser, targets))
}

fn logs_on_the_page(browser: &Browser, targets: &mut Targets) -> Result<()> {
    targets.browser = browser.name;
    let recording = memory::recording(500)?;
    let pairs = [
        ("GC log", memory::gc_log(100, true)?, memory::gc_log(1000, true)?),
        ("Plain GC log", memory::gc_log(100, false)?, memory::gc_log(1000, false)?),
        ("Recording", memory::recording(50)?, recording.clone()),
    ];
    for (title, tenth, whole) in pairs {
        let small = memory::measure(browser, title, &tenth)?;
        let large = memory::measure(browser, title, &whole)?;
        targets.add(
            &format!("{title} on the page, over a tenth of it"),
            large.opened / small.opened,
            AtMost(12.0),
        );
        targets.add(&format!("{title} on the page, the worker's MB"), large.wasm_bytes / 1e6, AtMost(200.0));
        if whole == recording {
            let lead = memory::jfr_print_seconds(&whole)? / large.opened;
            targets.add("Recording on the page, times as fast as jfr print", lead, AtLeast(1.0));
        }
    }
    Ok(())
}

/// Four times the size would take 16 times as long in quadratic time.
fn hard_shapes(contenders: &Contenders, targets: &mut Targets) -> Result<()> {
    for (shape, millions) in HARD_SHAPES {
        let measure = |millions: f64| {
            let name = format!("{shape}-{millions}m");
            let dump = dump(&name, "HardShape.java", &["-Xmx2g"], &[shape, &millions.to_string()])?;
            contenders.measure(&name, &dump, 1, 0)
        };
        for (whole, quarter) in measure(millions)?.iter().zip(measure(millions / 4.0)?) {
            targets.browser = whole.browser;
            let growth = whole.seconds(PageRetained) / quarter.seconds(PageRetained);
            targets.add(&format!("Page's retained sizes, {shape} over a quarter of it"), growth, AtMost(6.0));
            treemap(shape, whole, targets);
        }
    }
    Ok(())
}

fn ten_times_as_large(small: &Medians, large: &Medians, targets: &mut Targets) {
    targets.browser = small.browser;
    let growth = |measure| large.seconds(measure) / small.seconds(measure);
    targets.add("Page's histogram, 100 million over 10 million", growth(PageHistogram), AtMost(12.0));
    targets.add("histogram, 100 million over 10 million", growth(Histogram), AtMost(12.0));
    targets.add("Page's retained sizes, 100 million over 10 million", growth(PageRetained), AtMost(15.0));
    let bytes = large.costs[&PageRetained].megabytes * 1e6 / large.objects;
    targets.add("Page's wasm bytes per object, 100 million", bytes, AtMost(40.0));
    fixes("100 million", large, targets);
    export("100 million", large, targets);
    let slowest = Measure::VIEWS.map(|view| large.seconds(view)).into_iter().fold(0.0, f64::max);
    targets.add(
        "Page's analysis over its slowest view, 100 million",
        large.seconds(PageRetained) / slowest,
        AtLeast(200.0),
    );
}
