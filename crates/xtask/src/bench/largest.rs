//! The largest dumps: in a budget of memory, from a saved analysis, and past the wasm memory of a tab.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::Bound::{AtLeast, AtMost};
use super::Targets;
use super::dumps::dump;
use super::measure::{Measure, Medians, cost, heapglass, lead};
use crate::browser::Browser;
use crate::shell::{command, output, root};

/// The system holds the command to its budget, by the limit on data.
pub(super) fn within_a_gibibyte(dump: &Path, targets: &mut Targets) -> Result<()> {
    let limited = || {
        let mut shell = command("sh", &["-c", r#"ulimit -d 1048576 && exec "$@""#, "sh"]);
        shell.arg(root().join("target/release/heapglass")).args(["leaks", "--memory", "1GiB"]).arg(dump);
        shell
    };
    ensure!(
        output(&mut limited())? == output(&mut heapglass(&["leaks"], dump))?,
        "--memory changes the answer"
    );
    let [free, within] = [cost(&mut heapglass(&["leaks"], dump))?.seconds, cost(&mut limited())?.seconds];
    println!("\nheapglass leaks {free:.1} s, and with --memory 1GiB {within:.1} s");
    targets.add("leaks --memory 1GiB over leaks, 100 million", within / free, AtMost(2.0));
    Ok(())
}

pub(super) fn from_a_saved_analysis(dump: &Path, targets: &mut Targets) -> Result<()> {
    let saved = root().join("target/bench.heapglass");
    let seconds = cost(heapglass(&["index", "--to"], &saved).arg(dump))?.seconds;
    println!("\nheapglass index {seconds:.1} s, for {} MB", saved.metadata()?.len() / 1_000_000);
    let with_saved = |words: &[&str]| {
        let mut command = heapglass(words, dump);
        command.arg("--index").arg(&saved);
        command
    };
    let gain = lead([with_saved(&["leaks"]), heapglass(&["leaks"], dump)], 1)?;
    targets.add("leaks from a saved analysis, times as fast, 100 million", gain, AtLeast(20.0));
    // With this flag the saved verdict does not apply, and the columns are read.
    lead([with_saved(&["leaks", "--app", "BigHeap"]), with_saved(&["threads"])], 1)?;
    Ok(std::fs::remove_file(saved)?)
}

/// What `time-largest.js` prints.
#[derive(Deserialize)]
struct PageTimes {
    verdict: f64,
    retained: f64,
    wasm_bytes: f64,
    findings: String,
}

pub(super) fn in_a_tab(browser: &Browser, small: &Medians, targets: &mut Targets) -> Result<()> {
    let dump = dump("200m", "BigHeap.java", &["-Xmx16g"], &["200"])?;
    let leaks: Value = serde_json::from_str(&output(&mut heapglass(&["leaks", "--format=json"], &dump))?)?;
    let PageTimes { verdict, retained, wasm_bytes, findings } =
        serde_json::from_str(&output(browser.command("node", &["tests/page/time-largest.js"])?.arg(&dump))?)?;
    let title = leaks["findings"][0]["title"].as_str().unwrap_or("no finding").replace('`', "");
    ensure!(findings.contains(&title), "the command finds \"{title}\", and the page: {findings}");
    println!(
        "\n200 million in {}: the verdict {verdict:.0} s, retained sizes {retained:.0} s, {:.0} MB of wasm",
        browser.name,
        wasm_bytes / 1e6
    );
    targets.browser = browser.name;
    for (what, seconds, measure) in
        [("verdict", verdict, Measure::PageVerdict), ("retained sizes", retained, Measure::PageRetained)]
    {
        targets.add(
            &format!("Page's {what}, 200 million over 10 million"),
            seconds / small.seconds(measure),
            AtMost(35.0),
        );
    }
    Ok(())
}
