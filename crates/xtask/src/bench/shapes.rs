//! Times every command and the page on everyday shapes, on which some view could take quadratic time.

use std::path::Path;

use anyhow::Result;

use super::Bound::AtMost;
use super::Targets;
use super::dumps::dump_on;
use super::measure::{cost, heapglass, page};
use crate::browser::Browser;
use crate::shell::{jdk, root};

/// As `EverydayShape.java` names them, with the larger of their two sizes.
const SHAPES: [(&str, u32); 6] = [
    ("orders", 1_600_000),
    ("events", 400_000),
    ("loaders", 50_000),
    ("messages", 4_000_000),
    ("stack", 100_000),
    ("virtual", 250_000),
];

const REFERRERS: &str = "SELECT COUNT(*) FROM INSTANCEOF java.lang.Object s WHERE inbounds(s).@length > 1";
const COMMANDS: [&[&str]; 8] = [
    &["histogram", "--retained"],
    &["histogram", "--totals"],
    &["instances", "--class", "java.lang.Object", "--assignable", "--holders"],
    &["threads", "--limit", "3"],
    &["waste"],
    &["waste", "--search", "message"],
    &["query", "--sql", REFERRERS],
    &["leaks", "--cut", "java.lang.Thread"],
];

/// The slowest step, with its time.
fn slowest(browser: &Browser, dump: &Path) -> Result<(String, f64)> {
    let mut times = Vec::new();
    for command in COMMANDS {
        times.push((command[0].to_string(), cost(&mut heapglass(command, dump))?.seconds));
    }
    let report = root().join("target/bench-report.html");
    times.push(("report".into(), cost(heapglass(&["report", "--to"], &report).arg(dump))?.seconds));
    times.extend(
        page(browser, dump)?.into_iter().map(|(measure, cost)| (measure.title().into(), cost.seconds)),
    );
    Ok(times.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default())
}

pub(super) fn time_all(browser: &Browser, targets: &mut Targets) -> Result<()> {
    let java = jdk(25)?.join("java");
    for (shape, count) in SHAPES.into_iter().flat_map(|(shape, count)| [(shape, count / 4), (shape, count)]) {
        let name = format!("{shape}-{count}");
        let dump = dump_on(&java, &name, "EverydayShape.java", &["-Xmx4g"], &[shape, &count.to_string()])?;
        cost(&mut heapglass(&["histogram"], &dump))?; // into the page cache
        let leaks = cost(&mut heapglass(&["leaks"], &dump))?.seconds;
        let (step, seconds) = slowest(browser, &dump)?;
        println!("{name}: leaks {leaks:.2} s, and the slowest is \"{step}\" with {seconds:.2} s");
        targets.add(
            &format!("{name}, the slowest step over 10 leaks and 1 s"),
            seconds / (10.0 * leaks + 1.0),
            AtMost(1.0),
        );
    }
    Ok(())
}
