//! Dumps as they come off a server: in a pipe, in a tar archive, and packed with zstd.

use std::io::Write;
use std::process::{Command, Stdio};

use hg_testkit::{gunzip, gzip};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::Value;

use crate::run::{Saved, fixture, heapglass, json};

fn dump() -> Vec<u8> {
    gunzip(&std::fs::read(fixture("jdk8-parallel/heap.hprof.gz")).unwrap())
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn suspects(answer: &Value) -> &Value {
    assert_eq!(answer["problems"], serde_json::json!([]));
    &answer["suspects"]
}

#[test]
fn every_packing_gives_the_same_suspects() {
    let dump = dump();
    let plain = json(&["leaks", &Saved::new(&dump)]);
    assert!(plain["suspects"].to_string().contains("shop.SessionCache.SESSIONS"));
    let long_name = format!("tmp/{}/heap.hprof", "folder/".repeat(30));
    let archive = tar(&[("._heap.hprof", b"\0\x05\x16\x07"), (&long_name, &dump)]);
    let (front, back) = dump.split_at(1_000_003);
    let skipped = [0x50, 0x2A, 0x4D, 0x18, 2, 0, 0, 0, 7, 7];
    for packed in [
        [&skipped[..], &zstd(front), &skipped, &zstd(back)].concat(),
        gzip(&archive, usize::MAX),
        zstd(&archive),
        tar(&[("heap.hprof.gz", &gzip(&dump, 1 << 20))]),
        archive.clone(),
    ] {
        assert_eq!(suspects(&json(&["leaks", &Saved::new(&packed)])), suspects(&plain));
    }
}

#[test]
fn a_cut_archive_gives_what_it_has_and_says_so() {
    let dump = dump();
    for packed in [zstd(&dump), tar(&[("heap.hprof", &dump)])] {
        let answer = json(&["histogram", &Saved::new(&packed[..packed.len() * 9 / 10])]);
        assert!(
            answer["partial"] == true && answer["instances"].as_u64() > Some(1000),
            "{}",
            answer["problems"]
        );
    }
    let two = tar(&[("a.hprof", &dump), ("b.hprof", &dump)]);
    let answer = heapglass(&["histogram", &Saved::new(&two[..dump.len().next_multiple_of(512) + 700])]);
    assert!(answer.stderr.contains("cut short or damaged, after 1 file"), "{}", answer.stderr);
}

#[test]
fn a_dash_is_standard_input_and_leaves_no_copy() {
    let folder = tempfile::tempdir().unwrap();
    let piped = |arguments: &[&str], bytes: &[u8]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_heapglass"));
        command.args(arguments).args(["--format", "json"]).env("TMPDIR", folder.path());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(bytes).unwrap();
        serde_json::from_slice::<Value>(&child.wait_with_output().unwrap().stdout).unwrap()
    };
    let dump = dump();
    let answer = piped(&["leaks", "-"], &gzip(&dump, 1 << 20));
    assert_eq!(answer["dump"], "standard input");
    assert_eq!(suspects(&answer), suspects(&json(&["leaks", &Saved::new(&dump)])));
    assert!(piped(&["leaks", "-"], b"")["problems"].to_string().contains("standard input is empty"));
    assert!(piped(&["diff", "-", "-"], &dump)["problems"].to_string().contains("named only once"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_packed_archives_checksum_is_read() {
    let mut packed = gzip(&tar(&[("heap.hprof", &dump())]), usize::MAX);
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    assert!(heapglass(&["histogram", &Saved::new(&packed)]).stderr.contains("may be wrong"));
}

#[test]
fn a_cut_zstd_file_loses_only_its_last_block() {
    let dump = dump();
    // Raw blocks, in a frame whose window of 8 MiB holds the whole dump.
    let mut packed = vec![0x28, 0xB5, 0x2F, 0xFD, 0, 13 << 3];
    for block in dump.chunks_exact(1 << 16) {
        packed.extend([&(1_u32 << 19).to_le_bytes()[..3], block].concat());
    }
    let count = |bytes: &[u8]| json(&["histogram", &Saved::new(bytes)])["instances"].clone();
    assert_eq!(count(&packed), count(&dump[..dump.len() >> 16 << 16]));
}

#[test]
fn a_name_without_end_is_refused() {
    let archive = tar(&[(&"x".repeat(3 << 20), &dump())]);
    let refused = heapglass(&["histogram", &Saved::new(&archive)]);
    assert!(refused.status == 1 && refused.stderr.contains("damaged") && refused.stderr.len() < 500);
}
