//! Every `heapglass` command in the docs and in `--help`, as a shell runs it.

#![cfg(unix)]

use std::fs;
use std::process::Command;

use crate::run::{fixture, heapglass, in_tests, read};

/// The names that the examples use, and the fixtures that stand for them.
const FILES: [(&str, &str); 21] = [
    ("heap.hprof", "jdk21-g1/heap.hprof.gz"),
    ("heap.hprof.gz", "jdk21-g1/heap.hprof.gz"),
    ("hierarchy.txt", "jdk21-g1/hierarchy.txt"),
    ("before.hprof", "jdk8-parallel/heap.hprof.gz"),
    ("after.hprof", "jdk21-g1/heap.hprof.gz"),
    ("before.txt", "jdk8-parallel/histogram.txt"),
    ("after.txt", "jdk21-g1/histogram.txt"),
    ("app.hprof", "art/heap.hprof"),
    ("mapping.txt", "art/mapping.txt"),
    ("codelist.txt", "jdk25-compiled/codelist.txt"),
    ("codecache.txt", "jdk25-compiled/codecache.txt"),
    ("memory.txt", "jdk25-compiled/memory.txt"),
    ("stdout.txt", "jdk25-compiled/stdout.txt"),
    ("hs_err_pid4242.log", "jdk25-memory/hs_err.txt"),
    ("gc.log", "jdk25-memory/gc.log.gz"),
    ("gc.log.0", "jdk25-memory/gc.log.gz"),
    ("native.txt", "jdk25-memory/native.txt"),
    ("flags.txt", "jdk25-memory/counters.txt"),
    ("jstat.txt", "jdk25-memory/jstat-gc.txt"),
    ("recording.jfr", "health/leak-steady-g1-21/recording.jfr.gz"),
    ("capture.zip", "jdk25-memory/metaspace-loaders.txt.gz"),
];

fn examples() -> Vec<String> {
    let folders = ["../docs", "../docs/guides"].map(|folder| fs::read_dir(in_tests(folder)).unwrap());
    let docs = folders.into_iter().flatten().map(|entry| entry.unwrap().path().display().to_string());
    let mut texts: Vec<String> = docs
        .filter(|path| path.ends_with(".md"))
        .chain([in_tests("../README.md")])
        .map(|path| read(&path))
        .collect();
    let help = heapglass(&["--help"]).stdout;
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|&command| command != "help") {
        texts.push(heapglass(&[command, "--help"]).stdout);
        assert!(texts[texts.len() - 1].contains("Examples:"), "{command} has none");
    }
    let lines = texts
        .iter()
        .chain([&help])
        .flat_map(|text| text.lines())
        .map(|line| line.trim().trim_start_matches("target/release/"));
    // `capture` and `serve` have tests of their own, and the last would write to the home folder.
    lines
        .filter(|line| {
            line.starts_with("heapglass ")
                && !line.contains(" capture 4242")
                && !line.starts_with("heapglass serve ")
                && !line.contains('~')
        })
        .map(String::from)
        .collect()
}

#[test]
fn every_example_gives_an_answer() {
    let folder = tempfile::tempdir().unwrap();
    for (name, source) in FILES {
        fs::copy(fixture(source), folder.path().join(name)).unwrap();
    }
    let fails = |example: &String| {
        let script = format!("heapglass() {{ \"$0\" \"$@\"; }}; {example}");
        let output = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_heapglass")])
            .current_dir(&folder)
            .output()
            .unwrap();
        (!output.status.success()).then(|| format!("{example}: {}", String::from_utf8_lossy(&output.stderr)))
    };
    let examples = examples();
    assert!(examples.len() > 50);
    assert_eq!(examples.iter().filter_map(fails).collect::<Vec<_>>(), [""; 0]);
}
