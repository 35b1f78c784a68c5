//! Files as people bring them: packed, huge, cut, or of another kind.

use std::io::{Cursor, Seek, SeekFrom, Write};

use hg_testkit::{Framing, Heap, ValueType, gzip, record};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::run::{Saved, counts, fixture, heapglass, instances, items, json};

fn dump(objects: usize) -> Vec<u8> {
    let mut heap = Heap::default();
    (0..objects).for_each(|number| {
        _ = heap.primitive_array(ValueType::Byte, format!("{number:x}").repeat(number % 9).as_bytes())
    });
    heap.write(Framing { segment_bytes: Some(1 << 20), ..Framing::default() }).bytes
}

fn zip(method: CompressionMethod, entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer
            .start_file(name, SimpleFileOptions::default().compression_method(method).large_file(true))
            .unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn histogram(bytes: &[u8], flags: &[&str]) -> (Value, Vec<String>) {
    let answer = json(&[&["histogram", &Saved::new(bytes)], flags].concat());
    (
        answer["classes"].clone(),
        items(&answer["problems"]).iter().map(|problem| problem["message"].to_string()).collect(),
    )
}

#[test]
fn packing_changes_nothing() {
    let plain = dump(5000);
    let gzipped = gzip(&plain, 10_000);
    let from_a_mac = [("dumps/", &[][..]), ("__MACOSX/._heap", b"\0\x05\x16\x07"), ("dumps/heap", &plain)];
    for packed in [
        gzip(&gzipped, usize::MAX),
        zip(CompressionMethod::Deflated, &from_a_mac),
        zip(CompressionMethod::Stored, &[("heap.hprof.gz", &gzipped)]),
        gzipped.clone(),
    ] {
        assert_eq!(histogram(&packed, &[]), histogram(&plain, &[]));
    }
}

#[test]
fn threads_change_nothing() {
    let big = dump(900_000);
    assert!(big.len() > 24 << 20, "it must be long enough to split");
    let (classes, problems) = histogram(&big, &["--threads", "4"]);
    assert_eq!((&classes[0]["instances"], problems), (&json!(900_000), vec![]));
    assert_eq!(classes, histogram(&big, &["--threads", "1"]).0);
}

#[test]
fn a_zip_of_several_dumps_offers_the_choice() {
    let packed = zip(
        CompressionMethod::Deflated,
        &[("a.hprof", &dump(100)), ("notes.txt", b"hello"), ("b.hprof", &dump(200))],
    );
    let (classes, problems) = histogram(&packed, &[]);
    assert_eq!(classes[0]["instances"], 100);
    assert!(
        problems[0].contains("notes.txt is neither") && problems[1].contains("first of 2 dumps"),
        "{problems:?}"
    );
    assert_eq!(histogram(&packed, &["--dump", "2"]).0[0]["instances"], 200);
    assert_eq!(heapglass(&["histogram", &Saved::new(&packed), "--dump", "3"]).status, 2);
}

#[test]
fn a_hierarchy_packed_with_one_dump_is_not_joined_to_another() {
    let [dump, hierarchy] = ["heap.hprof.gz", "hierarchy.txt"]
        .map(|name| std::fs::read(fixture(&format!("jdk21-g1/{name}"))).unwrap());
    let packed = Saved::new(&zip(
        CompressionMethod::Stored,
        &[("heap.hprof.gz", &dump), ("hierarchy.txt", &hierarchy)],
    ));
    let other = fixture("jdk8-parallel/heap.hprof.gz");
    let priced = |dump| counts(&[&packed, &other, "--dump", dump, "--assignable"], &["shop.Priced"]);
    assert_eq!([priced("1"), priced("2")], [json!([550]), json!([null])]);
}

#[test]
fn a_cut_zip_gives_what_is_left() {
    let packed = zip(CompressionMethod::Deflated, &[("heap.hprof", &dump(50_000))]);
    let (classes, problems) = histogram(&packed[..packed.len() / 2], &[]);
    assert!((20_000..30_000).contains(&classes[0]["instances"].as_u64().unwrap()));
    assert!(
        problems[0].contains("zip file that is cut short") && problems.last().unwrap().contains("cut short"),
        "{problems:?}"
    );
}

/// Three arrays of 3 GiB, with a short one after each, in a file that is mostly a hole.
fn giant_dump(is_segmented: bool) -> Saved {
    const LENGTH: u32 = 3 << 30;
    let array = |address: u64, length: u32| {
        [&[0x23][..], &address.to_be_bytes(), &[0, 0, 0, 1], &length.to_be_bytes(), &[8]].concat()
    };
    let header = |tag: u8, length: u32| [&[tag, 0, 0, 0, 0][..], &length.to_be_bytes()].concat();
    let saved = Saved::new(&dump(0)[..31]);
    let mut file = saved.0.as_file();
    file.seek(SeekFrom::End(0)).unwrap();
    for number in 0..3 {
        let address = 8 + number * (u64::from(LENGTH) + 40);
        let pair_bytes = LENGTH + 18 + 22;
        match (is_segmented, number) {
            (true, _) => file.write_all(&header(0x1C, pair_bytes)).unwrap(),
            (false, 0) => file.write_all(&header(0x0C, pair_bytes.wrapping_mul(3))).unwrap(),
            _ => {}
        }
        file.write_all(&array(address, LENGTH)).unwrap();
        file.seek(SeekFrom::Current(LENGTH.into())).unwrap();
        file.write_all(&[array(address + u64::from(LENGTH) + 16, 4), format!("far{number}").into()].concat())
            .unwrap();
    }
    file.write_all(&if is_segmented { record(0x2C, &[]) } else { Vec::new() }).unwrap();
    saved
}

#[test]
fn records_and_files_may_pass_four_gibibytes() {
    for is_segmented in [true, false] {
        let file = giant_dump(is_segmented);
        let arrays = &instances(&[&file], &["byte[]"])[0];
        assert_eq!(arrays["shallow_bytes"], (9_u64 << 30) + 3 * 40);
        assert_eq!(arrays["details"][5]["value"], "[4] \"far2\"");
        assert_eq!(heapglass(&["histogram", &file, "--threads", "1"]).stderr.is_empty(), is_segmented);
    }
}

#[test]
fn other_files_are_refused_by_name_with_a_way_on() {
    let core = [&b"\x7fELF\x02\x01\x01"[..], &[0; 9], &[4, 0], &[0; 40]].concat();
    let recoded: Vec<u8> = "\u{FEFF}JAVA PROFILE 1.0.2\0".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &str, &str); 15] = [
        (b"", "is empty", "again"),
        (b"\0\x12portable heap dump\0\0\0\x06", "PHD", "Eclipse MAT"),
        (b"0SECTION       TITLE subcomponent dump routine\r\n", "javacore", "editor"),
        (br#"{"snapshot":{"meta":{"node_fields":["type"]"#, "V8 heap snapshot", "DevTools"),
        (&core, "ELF core", "jhsdb"),
        (&b"\x0a\x04\x40\x01\x50\x02".repeat(20), "Perfetto trace", "Perfetto UI"),
        (b"JAVA PROFILE 1.0.1, created Mon Jan 1", "text HPROF", "format=b"),
        (&gzip(b"FLR\0\0\0\0\x09", 99), "format 0.9", "Mission Control"),
        (b"JAVA PROFILE 1.0.4\0\0\0\0\x04\0\0\0\0\0\0\0\0", "HPROF version", "1.0.3"),
        (b"JAVA PROFILE 1.0.2\0\0\0", "inside its header", "disk"),
        (&recoded, "re-encoded as text", "binary"),
        (b"\xfd7zXZ\0", "xz", "Unpack"),
        (&zip(CompressionMethod::Stored, &[]), "nothing in it", "zip"),
        (&(0..6).fold(dump(1), |bytes, _| gzip(&bytes, usize::MAX)), "more than 4 times", "packed"),
        (b"\n\nstarting server\n", "neither a heap dump", "GC.heap_dump"),
    ];
    for (bytes, kind, way_on) in cases {
        let outcome = heapglass(&["histogram", &Saved::new(bytes)]);
        assert_eq!((outcome.status, &*outcome.stdout), (1, ""));
        assert!(outcome.stderr.contains(kind) && outcome.stderr.contains(way_on), "{}", outcome.stderr);
    }
    assert!(heapglass(&["histogram", env!("CARGO_MANIFEST_DIR")]).stderr.contains("is a folder"));
}

#[test]
fn a_bad_file_does_not_spoil_a_good_one() {
    let answer = json(&["histogram", "no-such-file", &Saved::new(&dump(100))]);
    assert_eq!(answer["classes"][0]["instances"], 100);
    assert!(answer["problems"][0]["message"].as_str().unwrap().starts_with("no-such-file cannot be read"));
}
