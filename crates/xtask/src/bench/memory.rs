//! Times GC logs and JFR recordings. The logs are made up, since a JVM takes days to write a gigabyte.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use super::measure::{Cost, cost, heapglass, lead};
use crate::browser::Browser;
use crate::shell::{cached, command, jdk, jdk_tool, output, root, run};

/// Those of the charts. Heapglass also reads the pauses and the allocation samples.
const EVENTS: &str = "GCHeapSummary,MetaspaceSummary,GarbageCollection,ObjectCount,ObjectCountAfterGC,\
                      ClassLoadingStatistics,ClassLoaderStatistics,CodeCacheStatistics,NativeMemoryUsage,\
                      NativeMemoryUsageTotal,JVMInformation,GCHeapConfiguration,UnsignedLongFlag,\
                      BooleanFlag,MetaspaceOOM";

/// What `time-memory.js` prints.
#[derive(Deserialize)]
pub(super) struct PageCost {
    pub(super) opened: f64,
    pub(super) wasm_bytes: f64,
}

fn write_collection(log: &mut impl Write, id: u64, is_detailed: bool) -> io::Result<()> {
    let mixed = id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
    let millis = id * 400 + mixed % 200;
    let used = 90_000 + id / 40 + mixed % 64;
    let mut line = |tags: &str, text: std::fmt::Arguments| {
        writeln!(log, "[{}.{:03}s][info][{tags}] GC({id}) {text}", millis / 1000, millis % 1000)
    };
    let pause = if id.is_multiple_of(500) {
        "Pause Full (System.gc())"
    } else {
        "Pause Young (Normal) (G1 Evacuation Pause)"
    };
    if is_detailed {
        line("gc,start    ", format_args!("{pause}"))?;
        line("gc,task     ", format_args!("Using 8 workers of 8 for evacuation"))?;
        for phase in [
            "Pre Evacuate Collection Set",
            "Merge Heap Roots",
            "Evacuate Collection Set",
            "Post Evacuate Collection Set",
            "Other",
        ] {
            line("gc,phases   ", format_args!("  {phase}: {}.{}ms", mixed % 7, mixed % 10))?;
        }
        for kind in ["Eden", "Survivor", "Old", "Humongous"] {
            line("gc,heap     ", format_args!("{kind} regions: {}->{}", mixed % 300, mixed % 17))?;
        }
        let space = |used: u64| format!("{used}K({0}K)->{used}K({0}K)", used.next_multiple_of(1024));
        line(
            "gc,metaspace",
            format_args!(
                "Metaspace: {} NonClass: {} Class: {}",
                space(used),
                space(used - used / 8),
                space(used / 8)
            ),
        )?;
        line("gc,cpu      ", format_args!("User=0.03s Sys=0.00s Real=0.01s"))?;
    }
    line(
        "gc",
        format_args!(
            "{pause} {}M->{}M(2048M) {}.{:03}ms",
            1200 + mixed % 300,
            400 + mixed % 90,
            mixed % 23,
            mixed % 1000
        ),
    )
}

/// As `-Xlog:gc*` writes it, or as `-Xlog:gc` does, which has the most collections to the byte.
pub(super) fn gc_log(megabytes: u64, is_detailed: bool) -> Result<PathBuf> {
    let write = |folder: &Path| {
        fs::create_dir_all(folder)?;
        let mut log = BufWriter::new(File::create(folder.join("gc.log"))?);
        writeln!(log, "[0.010s][info][gc] Using G1")?;
        for first in (0..).step_by(1000) {
            (first..first + 1000).try_for_each(|id| write_collection(&mut log, id, is_detailed))?;
            if log.stream_position()? >= megabytes * 1_000_000 {
                break;
            }
        }
        Ok(())
    };
    Ok(cached(&format!("bench-log-{megabytes}{}", if is_detailed { "" } else { "-plain" }), write)?
        .join("gc.log"))
}

pub(super) fn recording(megabytes: u64) -> Result<PathBuf> {
    let record = |folder: &Path| {
        fs::create_dir_all(folder)?;
        let mut java = command(jdk_tool("java")?, &["-Xmx256m"]);
        run(java
            .arg(root().join("tests/java/BusyRecording.java"))
            .arg(folder.join("recording.jfr"))
            .arg(megabytes.to_string()))
    };
    Ok(cached(&format!("bench-jfr-{megabytes}"), record)?.join("recording.jfr"))
}

pub(super) fn measure(browser: &Browser, title: &str, file: &Path) -> Result<PageCost> {
    let bytes = io::copy(&mut File::open(file)?, &mut io::sink())?; // into the page cache
    let Cost { seconds, megabytes } = cost(&mut heapglass(&["timeline"], file))?;
    let PageCost { opened, wasm_bytes } =
        serde_json::from_str(&output(browser.command("node", &["tests/page/time-memory.js"])?.arg(file))?)?;
    println!(
        "\n{title}, {} MB: heapglass timeline {seconds:.2} s in {megabytes:.0} MB, page {opened:.2} s in \
         {:.0} MB",
        bytes / 1_000_000,
        wasm_bytes / 1e6
    );
    Ok(PageCost { opened, wasm_bytes })
}

/// The first JDK that has `jfr view`, which came with 21.
fn viewer() -> Result<PathBuf> {
    let own = jdk_tool("jfr")?;
    if output(&mut command(&own, &["help"]))?.contains("jfr view") {
        return Ok(own);
    }
    Ok(jdk(21)?.join("jfr"))
}

/// How many times as fast as `jfr view` it is.
pub(super) fn allocations_lead(file: &Path) -> Result<f64> {
    let mut view = command(viewer()?, &["view", "allocation-by-site"]);
    view.arg(file);
    lead([heapglass(&["allocations"], file), view], 5)
}

pub(super) fn jfr_print_seconds(file: &Path) -> Result<f64> {
    let print = cost(command(jdk_tool("jfr")?, &["print", "--events", EVENTS]).arg(file))?;
    println!("jfr print of the charts' events: {:.2} s in {:.0} MB", print.seconds, print.megabytes);
    Ok(print.seconds)
}
