//! Runs the contenders on one dump.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use wait4::Wait4;

use crate::browser::Browser;
use crate::shell::{command, describe, output, root, say};

pub(super) struct Contenders {
    pub(super) browser: Browser,
    pub(super) slurp: PathBuf,
    pub(super) analyzer: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Measure {
    Slurp,
    Histogram,
    PageHistogram,
    Analyzer,
    Retained,
    PageRetained,
    OpenClass,
    OpenObject,
    OpenPath,
    OpenTreeNode,
    Leaks,
    Waste,
    PageVerdict,
    PageTreemap,
    PageWhatIf,
    PageWaste,
    PageQuery,
    Export,
    Link,
    Dominators,
}

impl Measure {
    pub(super) const VIEWS: [Measure; 4] =
        [Self::OpenClass, Self::OpenObject, Self::OpenPath, Self::OpenTreeNode];

    pub(super) fn title(self) -> &'static str {
        [
            "hprof-slurp",
            "heapglass histogram",
            "page, histogram painted",
            "hprof-analyzer",
            "heapglass histogram --retained",
            "page, retained sizes painted",
            "page, opening a class",
            "page, opening an object",
            "page, opening a path",
            "page, opening a tree node",
            "heapglass leaks",
            "heapglass waste",
            "page, verdict painted",
            "page, then the treemap",
            "page, then a what-if",
            "page, then the waste",
            "page, then a query of all strings",
            "heapglass export",
            "heapglass, up to the links",
            "heapglass, up to the dominators",
        ][self as usize]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub(super) seconds: f64,
    /// Peak resident memory, or the page's wasm memories. 0 where it is not measured.
    pub(super) megabytes: f64,
}

impl std::fmt::Display for Cost {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let memory = if self.megabytes > 0.0 { format!("{:.0} MB", self.megabytes) } else { String::new() };
        write!(out, "{:8.3} s {memory:>8}", self.seconds)
    }
}

/// What `time.js` prints.
#[derive(Deserialize)]
struct PageTimes {
    histogram: f64,
    retained: f64,
    wasm_bytes: f64,
    class: f64,
    object: f64,
    path: f64,
    tree_node: f64,
    verdict: f64,
    treemap: f64,
    what_if: Option<f64>,
    waste: f64,
    query: f64,
}

/// Those of the commands, and of the page in one browser.
pub(super) struct Medians {
    pub(super) browser: &'static str,
    pub(super) objects: f64,
    pub(super) costs: BTreeMap<Measure, Cost>,
}

impl Medians {
    pub(super) fn seconds(&self, measure: Measure) -> f64 {
        self.costs[&measure].seconds
    }
}

pub(super) fn heapglass(arguments: &[&str], dump: &Path) -> Command {
    let mut heapglass = command(root().join("target/release/heapglass"), arguments);
    heapglass.arg(dump);
    heapglass
}

impl Contenders {
    /// They take turns, so that a slow spell of the machine hits them all. The peers run in the first
    /// `peer_rounds` only, and the export in the first of those.
    pub(super) fn measure(
        &self,
        title: &str,
        dump: &Path,
        rounds: usize,
        peer_rounds: usize,
    ) -> Result<[Medians; 2]> {
        say(format!("Timing {}", dump.display()));
        let bytes = io::copy(&mut File::open(dump)?, &mut io::sink())?; // into the page cache
        let counted: serde_json::Value = serde_json::from_str(&output(&mut heapglass(
            &["histogram", "--limit=0", "--format=json"],
            dump,
        ))?)?;
        let objects = counted["instances"].as_f64().context("the histogram has no total")?;

        let browsers = self.browser.both();
        let mut all: [BTreeMap<Measure, Vec<Cost>>; 2] = Default::default();
        for round in 0..rounds {
            let commands = self.commands(dump, round, peer_rounds)?;
            for (browser, costs_by_measure) in browsers.iter().zip(&mut all) {
                for (measure, cost) in commands.iter().copied().chain(page(browser, dump)?) {
                    costs_by_measure.entry(measure).or_default().push(cost);
                }
            }
        }
        let summarise = |(&measure, costs): (&Measure, &Vec<Cost>)| {
            let of = |figure: fn(&Cost) -> f64| median(costs.iter().map(figure));
            (measure, Cost { seconds: of(|cost| cost.seconds), megabytes: of(|cost| cost.megabytes) })
        };
        let medians = [0, 1].map(|place| Medians {
            browser: browsers[place].name,
            objects,
            costs: all[place].iter().map(summarise).collect(),
        });
        println!(
            "\n{title}: {objects} objects, {} MB. Rounds: {rounds}. The page in Chromium, then Firefox",
            bytes / 1_000_000
        );
        for &measure in all[0].keys() {
            let shown = medians
                .iter()
                .take(if measure.title().starts_with("page") { 2 } else { 1 })
                .filter_map(|each| each.costs.get(&measure));
            println!("  {:36}{}", measure.title(), shown.map(Cost::to_string).collect::<String>());
        }
        Ok(medians)
    }

    fn commands(&self, dump: &Path, round: usize, peer_rounds: usize) -> Result<Vec<(Measure, Cost)>> {
        let mut costs = vec![
            (Measure::Histogram, cost(&mut heapglass(&["histogram"], dump))?),
            (Measure::Retained, cost(&mut heapglass(&["histogram", "--retained"], dump))?),
            (Measure::Link, cost(&mut heapglass(&["histogram", "--totals"], dump))?),
            (Measure::Dominators, cost(&mut heapglass(&["threads", "--limit", "1"], dump))?),
            (Measure::Leaks, cost(&mut heapglass(&["leaks"], dump))?),
            (Measure::Waste, cost(&mut heapglass(&["waste"], dump))?),
        ];
        if round == 0 && peer_rounds > 0 {
            let tables = root().join("target/bench-export");
            costs.push((
                Measure::Export,
                cost(heapglass(&["export", "--values", "--to"], &tables).arg(dump))?,
            ));
            std::fs::remove_dir_all(tables)?;
        }
        if round < peer_rounds {
            for (measure, peer) in [(Measure::Slurp, &self.slurp), (Measure::Analyzer, &self.analyzer)] {
                match cost(command(peer, &[]).arg(dump)) {
                    Ok(cost) => costs.push((measure, cost)),
                    Err(error) => say(format!("Left out: {error}")),
                }
            }
        }
        Ok(costs)
    }
}

pub(super) fn page(browser: &Browser, dump: &Path) -> Result<Vec<(Measure, Cost)>> {
    let mut costs = Vec::new();
    let page: PageTimes =
        serde_json::from_str(&output(browser.command("node", &["tests/page/time.js"])?.arg(dump))?)?;
    let time = |seconds| Cost { seconds, megabytes: 0.0 };
    costs.push((Measure::PageHistogram, time(page.histogram)));
    costs.push((Measure::PageRetained, Cost { seconds: page.retained, megabytes: page.wasm_bytes / 1e6 }));
    costs.extend(
        Measure::VIEWS.into_iter().zip([page.class, page.object, page.path, page.tree_node].map(time)),
    );
    let later = [Measure::PageVerdict, Measure::PageTreemap, Measure::PageWaste, Measure::PageQuery];
    costs.extend(later.into_iter().zip([page.verdict, page.treemap, page.waste, page.query].map(time)));
    costs.extend(page.what_if.map(|seconds| (Measure::PageWhatIf, time(seconds))));
    Ok(costs)
}

/// How many times as fast the first command is as the second, by the medians of rounds in turn.
pub(super) fn lead(mut commands: [Command; 2], rounds: usize) -> Result<f64> {
    let mut seconds = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        for (command, seconds) in commands.iter_mut().zip(&mut seconds) {
            seconds.push(cost(command)?.seconds);
        }
    }
    let [first, second] = seconds.map(|all| median(all.into_iter()));
    let [first_words, second_words] = commands.map(|command| describe(&command));
    println!("\n{first:.2} s: {first_words}\n{second:.2} s: {second_words}");
    Ok(second / first)
}

pub(super) fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures: Vec<f64> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// Linux counts the peak memory of this process into that of its children, so the benchmark holds no file
/// whole.
pub(super) fn cost(command: &mut Command) -> Result<Cost> {
    let start = Instant::now();
    let usage = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
    ensure!(usage.status.success(), "{} failed ({})", command.get_program().display(), usage.status);
    Ok(Cost { seconds: start.elapsed().as_secs_f64(), megabytes: usage.rusage.maxrss as f64 / 1e6 })
}
