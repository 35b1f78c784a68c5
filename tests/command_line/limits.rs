//! Input past the stated limits, under a cap on memory.

#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::process::Command;

use hg_testkit::{Framing, Heap, ValueType, gzip, record};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::run::Saved;

const MIB: usize = 1 << 20;

/// With 200 MB of data, and half a minute of a processor.
fn complaint(bytes: &[u8], more: &[&str]) -> String {
    let file = Saved::new(bytes);
    let script = r#"ulimit -d 200000 && ulimit -t 30 && exec "$@""#;
    let mut capped = Command::new("sh");
    let output = capped
        .args(["-c", script, "sh", env!("CARGO_BIN_EXE_heapglass"), "histogram", "--threads=2", &file])
        .args(more)
        .output()
        .unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// `head`, and then so many mebibytes of one byte.
fn bomb(head: &[u8], filler: u8, mebibytes: usize) -> Vec<u8> {
    [gzip(head, usize::MAX), gzip(&vec![filler; MIB], usize::MAX).repeat(mebibytes)].concat()
}

#[test]
fn each_limit_is_named() {
    let dump = Heap::default().write(Framing::default()).bytes;
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    (0..10_001).for_each(|entry| {
        zip.start_file(entry.to_string(), SimpleFileOptions::default())
            .and_then(|()| Ok(zip.write_all(b"x")?))
            .unwrap()
    });
    let nested = |layers, bytes: Vec<u8>| (0..layers).fold(bytes, |bytes, _| gzip(&bytes, usize::MAX));
    for (bytes, words) in [
        (nested(2, bomb(&dump, 0, 4000)), "2,000 times its size"),
        (nested(5, dump.clone()), "more than 4 times"),
        (zip.finish().unwrap().into_inner(), "10,000 entries"),
        (bomb(b"x", b'x', 400), "256 MiB of text"),
        (bomb(b"a.B -> a.a:\n", b'x', 400), "cannot be read: line 2"),
        ([&dump[..31], &record(0x0C, &[0x05, 0, 0, 0, 0, 0, 0, 0, 8]).repeat(1002)].concat(), "1,000 dumps"),
    ] {
        let complaint = complaint(&bytes, &[]);
        assert!(complaint.contains(words), "{words}: {complaint}");
    }
    assert!(complaint(&dump, &["--sql", &"(".repeat(60_000)]).contains("limit of 32"));
}

#[test]
fn more_memory_never_fails_where_less_is_enough() {
    let mut heap = Heap::default();
    let fields = [("next", ValueType::Reference)];
    let classes =
        Vec::from_iter((0..9000).map(|number| heap.class(&format!("p.C{number}"), Heap::OBJECT, &fields)));
    let mut last = 0;
    for (number, &class) in classes.iter().cycle().take(600_000).enumerate() {
        last = heap.instance(class, &[last]);
        if number % 5000 == 0 {
            heap.primitive_array(ValueType::Byte, &vec![1; MIB / 2]);
        }
    }
    heap.root(last);
    let file = Saved::new(&gzip(&heap.write(Framing::default()).bytes, MIB));
    for memory in ["56MiB", "64MiB", "68MiB", "70MiB", "72MiB", "80MiB", "96MiB"] {
        let arguments = ["leaks", &file, "--threads", "2", "--memory", memory];
        let outcome = crate::run::outcome(Command::new(env!("CARGO_BIN_EXE_heapglass")).args(arguments));
        assert_eq!(outcome.status, 0, "{memory}: {}", outcome.stderr);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_dump_of_many_classes_is_refused_with_a_figure_that_is_enough() {
    let mut heap = Heap::default();
    for number in 0..60_000 {
        let class = heap.class(&format!("generated.Script{number}"), Heap::OBJECT, &[]);
        let instance = heap.instance(class, &[]);
        heap.set_static(class, "INSTANCE", instance);
    }
    let file = Saved::new(&heap.write(Framing::default()).bytes);
    let within = |mebibytes: u64| {
        let script = format!(r#"ulimit -v {} && exec "$@""#, mebibytes << 10);
        crate::run::outcome(Command::new("sh").args([
            "-c",
            &script,
            "sh",
            env!("CARGO_BIN_EXE_heapglass"),
            "leaks",
            &file,
        ]))
    };
    let outcomes = Vec::from_iter((50..=130).step_by(5).map(within));
    assert_eq!(outcomes[0].status, 1);
    let refusals = outcomes.iter().filter(|outcome| outcome.status != 0);
    for refused in BTreeMap::from_iter(refusals.map(|refused| (&refused.stderr, refused))).into_values() {
        let (_, figure) =
            refused.stderr.rsplit_once("about ").unwrap_or_else(|| panic!("{}", refused.stderr));
        let mebibytes: f64 = figure.trim_end().strip_suffix(" MiB.").unwrap().parse().unwrap();
        assert!(mebibytes < 400.0 && within(mebibytes as u64).status == 0, "{}", refused.stderr);
    }
}
