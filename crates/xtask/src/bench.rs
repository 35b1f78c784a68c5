//! Times Heapglass beside its peer, on dumps that a real JVM writes.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use wait4::Wait4;

use crate::browser::Browser;
use crate::shell::{cached, cargo_install, command, find_or_install, output, root, run, say};
use crate::site;
use crate::toolchain::Toolchain;

const PEER_VERSION: &str = "0.10.0";
const ROUNDS: usize = 5;

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

/// The medians for one dump.
struct Costs {
    peer: Cost,
    command_line: Cost,
    page_seconds: f64,
    indexed_seconds: f64,
}

pub(crate) fn compare(is_quick: bool) -> Result<()> {
    let browser = Browser::set_up()?;
    site::build(&Toolchain::set_up()?)?;
    run(&mut command("cargo", &["build", "--release", "--locked", "--package", "heapglass"]))?;
    let peer = cargo_install("hprof-slurp", PEER_VERSION, &[])?.join("hprof-slurp");
    let tree = dump("tree", "Tree.java", &[], &[])?;
    let listing = output(
        command("cargo", &["bench", "--quiet", "--package", "hg-engine", "--bench", "listing", "--"])
            .arg(tree),
    )?;

    let small = measure(&browser, &peer, &dump("10m", "BigHeap.java", &["-Xmx2g"], &["10"])?)?;
    let large = (!is_quick)
        .then(|| measure(&browser, &peer, &dump("100m", "BigHeap.java", &["-Xmx12g"], &["100"])?))
        .transpose()?;

    println!("\nMedians of {ROUNDS} rounds on {} processors\n", std::thread::available_parallelism()?);
    for (title, costs) in [("10 million objects", Some(&small)), ("100 million objects", large.as_ref())] {
        let Some(Costs { peer, command_line, page_seconds, indexed_seconds }) = costs else { continue };
        println!("{title}");
        println!("  hprof-slurp {PEER_VERSION}       {:6.2} s {:5.0} MB", peer.seconds, peer.megabytes);
        println!(
            "  heapglass histogram      {:6.2} s {:5.0} MB",
            command_line.seconds, command_line.megabytes
        );
        println!("  page, histogram painted  {page_seconds:6.2} s");
        println!("  page, instances ready    {indexed_seconds:6.2} s\n");
    }
    target("Page, times as fast as hprof-slurp", small.peer.seconds / small.page_seconds, ">=", 1.0);
    target(
        "Command line, times as fast as hprof-slurp",
        small.peer.seconds / small.command_line.seconds,
        ">=",
        3.0,
    );
    target("Command line, peak MB", small.command_line.megabytes, "<=", 100.0);
    if let Some(large) = large {
        target("Page, 100 million over 10 million", large.page_seconds / small.page_seconds, "<=", 12.0);
        target(
            "Command line, 100 million over 10 million",
            large.command_line.seconds / small.command_line.seconds,
            "<=",
            12.0,
        );
    }
    let [one, two, four, hundred]: [f64; 4] = serde_json::from_str(&listing)?;
    target("Listing, 4 classes over 1", four / one, "<=", 1.3);
    println!("\nListing 1, 2, 4 and 100 classes: {one:.2}, {two:.2}, {four:.2} and {hundred:.2} ms");
    Ok(())
}

fn target(what: &str, figure: f64, relation: &str, bound: f64) {
    let is_met = if relation == ">=" { figure >= bound } else { figure <= bound };
    println!(
        "{what:44} {figure:6.2}  target {relation} {bound:<4} {}",
        if is_met { "met" } else { "MISSED" }
    );
}

fn dump(name: &str, program: &str, flags: &[&str], arguments: &[&str]) -> Result<PathBuf> {
    let write = |folder: &Path| {
        fs::create_dir_all(folder)?;
        let mut java = command(find_or_install("java", "openjdk=21")?, flags);
        run(java.arg(root().join("tests/java").join(program)).args(arguments).arg(folder.join("heap.hprof")))
    };
    Ok(cached(&format!("bench-{name}"), write)?.join("heap.hprof"))
}

/// The contenders take turns, so that a slow spell of the machine hits them all.
fn measure(browser: &Browser, peer: &Path, dump: &Path) -> Result<Costs> {
    say(format!("Timing {}", dump.display()));
    io::copy(&mut File::open(dump)?, &mut io::sink())?; // into the page cache
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let peer = cost(command(peer, &[]).arg(dump))?;
        let command_line = cost(command(root().join("target/release/heapglass"), &["histogram"]).arg(dump))?;
        let page = output(browser.command("node", &["tests/page/time.js"])?.arg(dump))?;
        let [page_seconds, indexed_seconds] = serde_json::from_str(&page)?;
        rounds.push(Costs { peer, command_line, page_seconds, indexed_seconds });
    }
    let median = |figure: &dyn Fn(&Costs) -> f64| {
        let mut figures: Vec<f64> = rounds.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures[ROUNDS / 2]
    };
    let median_cost = |cost: fn(&Costs) -> Cost| Cost {
        seconds: median(&|round| cost(round).seconds),
        megabytes: median(&|round| cost(round).megabytes),
    };
    Ok(Costs {
        peer: median_cost(|round| round.peer),
        command_line: median_cost(|round| round.command_line),
        page_seconds: median(&|round| round.page_seconds),
        indexed_seconds: median(&|round| round.indexed_seconds),
    })
}

fn cost(command: &mut Command) -> Result<Cost> {
    let start = Instant::now();
    let usage = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
    ensure!(usage.status.success(), "{} failed ({})", command.get_program().display(), usage.status);
    Ok(Cost { seconds: start.elapsed().as_secs_f64(), megabytes: usage.rusage.maxrss as f64 / 1e6 })
}
