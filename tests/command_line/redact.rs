//! A redacted dump has none of its values, and all of its structure.

use std::fs;
use std::process::Command;

use hg_testkit::ValueType::{Byte, Int, Long, Reference};
use hg_testkit::{Framing, Heap, gunzip};
use serde_json::Value;

use crate::run::{Saved, fixture, heapglass, in_tests, items, json};

fn redacted(dump: &str) -> Saved {
    let copy = Saved::new(b"");
    let outcome = heapglass(&["redact", dump, "--to", &copy]);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    copy
}

fn has(bytes: &[u8], wanted: &[u8]) -> bool {
    bytes.windows(wanted.len()).any(|window| window == wanted)
}

/// In Latin-1, and in UTF-16 of either order.
fn encodings(text: &str) -> [Vec<u8>; 3] {
    let wide = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    [text.into(), wide(u16::to_be_bytes), wide(u16::to_le_bytes)]
}

fn keys(list: &Value, keys: &[&str]) -> Vec<Vec<Value>> {
    items(list).iter().map(|item| keys.iter().map(|&key| item[key].clone()).collect()).collect()
}

#[test]
fn counts_sizes_suspects_and_states_stay() {
    for dump in ["jdk8-parallel/heap.hprof.gz", "jdk21-g1/heap.hprof.gz", "art/heap.hprof"].map(fixture) {
        let copy = redacted(&dump);
        let both = |command: &[&str]| [&*dump, &copy].map(|file| json(&[command, &[file]].concat()));
        let [before, after] = both(&["histogram", "--retained"]);
        for key in ["classes", "layout", "reachability", "missing_references", "partial"] {
            assert_eq!(before[key], after[key], "{key} of {dump}");
        }
        assert!(after["problems"].to_string().contains("was redacted. Its text"));

        let [before, after] = both(&["leaks"]);
        let fields = |answer: &Value| {
            let mut rows = keys(&answer["suspects"], &["held_by", "retained_bytes", "instances", "class"]);
            for row in &mut rows {
                // A thread's name is a value, and stands before its frame.
                row[0] = row[0].as_str().map(|held_by| held_by.rsplit(", frame ").next()).into();
            }
            rows
        };
        assert_eq!(fields(&before), fields(&after), "{dump}");
        let mut kinds = keys(&after["findings"], &["kind", "bytes"]);
        assert_eq!(kinds.extract_if(.., |finding| finding[0] == "wiped").count(), 1);
        assert_eq!(kinds, keys(&before["findings"], &["kind", "bytes"]), "{dump}");

        let [before, after] =
            both(&["threads"]).map(|answer| keys(&answer["threads"], &["address", "traits"]));
        assert_eq!(before, after);
        if !dump.contains("art/") {
            let sizes = "SELECT m.@objectAddress, m.size() FROM INSTANCEOF java.util.AbstractMap m";
            let [before, after] = both(&["query", "--sql", sizes]);
            assert!(before["rows"] == after["rows"], "{dump}");
        }
        assert_eq!(fs::read(&*redacted(&copy)).unwrap(), fs::read(&*copy).unwrap());
    }
}

#[test]
fn a_fixtures_text_is_gone() {
    let dump = fixture("jdk8-parallel/heap.hprof.gz");
    let before = gunzip(&fs::read(&dump).unwrap());
    let after = fs::read(&*redacted(&dump)).unwrap();
    for text in ["Free shipping on all orders", "Signal Dispatcher"] {
        assert!(encodings(text).iter().any(|text| has(&before, text)));
        assert!(!encodings(text).iter().any(|text| has(&after, text)), "{text}");
    }
}

#[test]
#[ignore = "needs a JDK; `cargo xtask test` runs it"]
fn nothing_survives_of_what_a_jvm_was_given() {
    let number = 0x5EC2_E7A1_u32.to_be_bytes().to_vec();
    for home in std::env::split_paths(&std::env::var_os("HEAPGLASS_JDKS").unwrap()) {
        let folder = tempfile::tempdir().unwrap();
        let dump = folder.path().join("heap.hprof");
        let made = Command::new(home.join("bin/java")).arg(in_tests("java/Secrets.java")).arg(&dump).status();
        assert!(made.unwrap().success());
        let before = fs::read(&dump).unwrap();
        let after = fs::read(&*redacted(dump.to_str().unwrap())).unwrap();
        for secret in encodings("xyzzy").into_iter().chain([number.clone()]) {
            assert!(has(&before, &secret) && !has(&after, &secret), "{secret:02x?}");
        }
    }
}

#[test]
fn no_damage_lets_a_value_through() {
    const TEXT: &[u8] = b"pass word! \"sec#ret\" ";
    let mut heap = Heap::default();
    let array = heap.class("java.lang.Object[]", Heap::OBJECT, &[]);
    let account = heap.class("p.Account", Heap::OBJECT, &[("pin", Long), ("text", Reference)]);
    let lost = heap.class("p.Lost", Heap::OBJECT, &[("pin", Long)]);
    heap.lose_record(lost);
    let pin = u64::from_be_bytes(*b"pass wor");
    for number in 0..12 {
        let text = heap.primitive_array(Byte, &TEXT.repeat(1 + number % 3));
        let parts = [heap.instance(account, &[pin, text]), heap.instance(lost, &[pin])];
        let list = heap.object_array(array, &parts);
        heap.root(list);
    }
    let whole = heap.write(Framing { segment_bytes: Some(700), ..Framing::default() }).bytes;
    let copy = Saved::new(b"");
    let mut copies = 0;
    for place in (whole.len() - 1200..whole.len()).step_by(3) {
        let mut damaged = whole.clone();
        damaged[place] = damaged[place].wrapping_add([1, 9, 40][place / 3 % 3]);
        if heapglass(&["redact", &Saved::new(&damaged), "--to", &copy]).status == 0 {
            let after = fs::read(&*copy).unwrap();
            assert!(!TEXT.windows(5).any(|part| has(&after, part)), "after damage at {place}");
            copies += 1;
        }
    }
    assert!(copies > 350);
}

#[test]
fn it_replaces_only_its_own_kind() {
    let dump = fixture("art/heap.hprof");
    let other = Saved::new(&fs::read(&dump).unwrap());
    assert_eq!(heapglass(&["redact", &dump, "--to", &other]).status, 1);
    assert_eq!(heapglass(&["redact", &other, "--to", &other, "--force"]).status, 2);
    assert_eq!(fs::read(&*other).unwrap(), fs::read(&dump).unwrap());
}

#[test]
fn what_rests_on_values_is_called_unknown() {
    let copy = redacted(&fixture("jdk21-g1/heap.hprof.gz"));
    let keys =
        heapglass(&["object", &copy, "--static", "shop.SessionCache.SESSIONS", "--collections", "keys"]);
    assert!(keys.status == 1 && keys.stderr.contains("cannot be told"), "{}", keys.stderr);
    assert!(heapglass(&["waste", &copy]).stdout.starts_with("Duplicate strings: cannot be told."));
    let texts = heapglass(&["query", &copy, "--sql", "SELECT toString(s) FROM java.lang.String s LIMIT 3"]);
    assert!(texts.stdout.contains("•••") && texts.stderr.contains("is all equal"), "{}", texts.stderr);
}

#[test]
fn a_redacted_limit_is_named() {
    let mut heap = Heap::default();
    let array = heap.class("java.lang.Object[]", Heap::OBJECT, &[]);
    let list = heap.class("java.util.ArrayList", Heap::OBJECT, &[("elementData", Reference), ("size", Int)]);
    let cache = heap.class("com.acme.Cache", Heap::OBJECT, &[("tiles", Reference), ("maxTiles", Int)]);
    let tiles = Vec::from_iter((0..2000).map(|_| heap.primitive_array(Byte, &[1; 4000])).chain([0; 9]));
    let tiles = heap.object_array(array, &tiles);
    let tiles = heap.instance(list, &[tiles, 2000]);
    let one = heap.instance(cache, &[tiles, 2000]);
    heap.set_static(cache, "ONE", one);
    let dump = Saved::new(&heap.write(Framing::default()).bytes);
    assert!(heapglass(&["leaks", &dump]).stdout.contains("`maxTiles` is 2,000"));
    assert!(heapglass(&["leaks", &redacted(&dump)]).stdout.contains("`maxTiles` was redacted"));
}

#[test]
fn a_dash_is_standard_output() {
    let dump = fixture("art/heap.hprof");
    let piped = Command::new(env!("CARGO_BIN_EXE_heapglass")).args(["redact", &dump, "--to", "-"]).output();
    assert_eq!(piped.unwrap().stdout, fs::read(&*redacted(&dump)).unwrap());
}
