//! Sizes of thousands of class shapes, against whichever JDKs are at hand.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::jvm_histogram::assert_same_sizes;
use crate::run::in_tests;

/// A JDK that lacks one of these modes refuses to start in it.
const MODES: [&[&str]; 6] = [
    &["-XX:+UseG1GC"],
    &["-XX:+UseParallelGC", "-XX:-UseCompressedOops"],
    &["-XX:+UseSerialGC", "-XX:-UseCompressedClassPointers"],
    &["-XX:+UseZGC"],
    &["-XX:+UseShenandoahGC", "-XX:ObjectAlignmentInBytes=32"],
    &["-XX:+UseCompactObjectHeaders"],
];

#[test]
#[ignore = "needs a JDK on PATH, or several in HEAPGLASS_JDKS"]
fn every_shape_has_the_jvms_size() {
    let homes = std::env::var_os("HEAPGLASS_JDKS");
    let folders = homes.map_or(vec![PathBuf::new()], |homes| {
        std::env::split_paths(&homes).map(|home| home.join("bin")).collect()
    });
    for folder in folders {
        let checked = MODES.iter().filter(|mode| check(&folder, mode)).count();
        assert!(checked >= 3, "only {checked} modes ran with {}", folder.display());
    }
}

fn check(tools: &Path, mode: &[&str]) -> bool {
    let work = tempfile::tempdir().unwrap();
    let run = |tool: &str, arguments: &[&str]| {
        Command::new(tools.join(tool)).args(arguments).current_dir(&work).output().unwrap()
    };
    if !run("java", &[mode, &["-version"]].concat()).status.success() {
        eprintln!("left out: {} has no {mode:?}", tools.join("java").display());
        return false;
    }
    assert!(run("javac", &["-d", ".", &in_tests("java/EveryShape.java")]).status.success());
    let ran =
        run("java", &[mode, &["-Xmx256m", "-cp", ".", "EveryShape", "histogram.txt", "heap.hprof"]].concat());
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));

    let [dump, histogram] =
        ["heap.hprof", "histogram.txt"].map(|file| work.path().join(file).display().to_string());
    let is_still =
        |name: &str| name.starts_with("shapes.") || ["float[]", "jdk.internal.vm.StackChunk"].contains(&name);
    assert!(assert_same_sizes(&dump, &histogram, is_still) > 3200);
    true
}
