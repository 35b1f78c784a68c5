//! A saved analysis gives the answers that the dump does, or is passed over with a word.

use std::fs::{self, File};

use hg_testkit::ValueType::{Byte, Int, Reference};
use hg_testkit::{Framing, Heap, gunzip};
use tempfile::TempDir;

use crate::resources::sessions;
use crate::run::{fixture, heapglass, json};

struct Work {
    folder: TempDir,
    dump: String,
    index: String,
}

impl Work {
    fn new(bytes: &[u8]) -> Work {
        let folder = tempfile::tempdir().unwrap();
        let dump = folder.path().join("heap.hprof").display().to_string();
        fs::write(&dump, bytes).unwrap();
        Work { folder, index: format!("{dump}.heapglass"), dump }
    }

    fn of_fixture() -> Work {
        Work::new(&gunzip(&fs::read(fixture("jdk21-g1/heap.hprof.gz")).unwrap()))
    }

    fn save(&self) {
        assert_eq!(json(&["index", &self.dump])["index"], *self.index);
    }

    /// With what it warns of.
    fn answer(&self, command: &[&str]) -> (String, String) {
        let outcome = heapglass(&[command, &[&self.dump]].concat());
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        (outcome.stdout, outcome.stderr)
    }
}

const COMMANDS: [&[&str]; 7] = [
    &["leaks"],
    &["leaks", "--app", "java.util"],
    &["histogram", "--retained"],
    &["histogram", "--retained", "--layout", "16/8/24/8"],
    &["instances", "--class", "java.lang.String", "--holders"],
    &["threads"],
    &["waste"],
];

#[test]
fn the_answers_are_the_same_and_nothing_is_saved_unasked() {
    let art = fs::read(fixture("art/heap.hprof")).unwrap();
    for work in [Work::of_fixture(), Work::new(&art), Work::new(&sessions(70_000))] {
        let before = COMMANDS.map(|command| work.answer(command));
        assert_eq!(work.folder.path().read_dir().unwrap().count(), 1);
        work.save();
        for (command, before) in COMMANDS.into_iter().zip(before) {
            assert_eq!(work.answer(command), before, "{command:?}");
        }
    }
}

#[test]
fn it_holds_no_values() {
    let work = Work::of_fixture();
    work.save();
    assert!(heapglass(&["leaks", &work.index]).stderr.contains("Give its dump instead"));
    let [dump, saved] = [&work.dump, &work.index].map(|path| fs::read(path).unwrap());
    for text in [&b"Free shipping"[..], b"Signal Dispatcher", b"java.class.path"] {
        let has = |bytes: &[u8]| bytes.windows(text.len()).any(|window| window == text);
        assert!(has(&dump) && !has(&saved));
    }
}

#[test]
fn one_that_cannot_be_trusted_is_passed_over() {
    let work = Work::of_fixture();
    let command = COMMANDS[2];
    let (right, _) = work.answer(command);
    work.save();
    let saved = fs::read(&work.index).unwrap();
    let changed = |place: usize| [&saved[..place], &[saved[place] ^ 3], &saved[place + 1..]].concat();
    for (bytes, why) in [
        (saved[..saved.len() - 1].to_vec(), "cut short or damaged"),
        (saved[..20].to_vec(), "cut short or damaged"),
        (Vec::new(), "no saved analysis"),
        (changed(16), "another version"),
        (changed(saved.len() / 2), "it is damaged"),
        (changed(100), "it is damaged"),
        (changed(saved.len() - 30), "cut short or damaged"),
    ] {
        fs::write(&work.index, bytes).unwrap();
        let (answer, warning) = work.answer(command);
        assert!(
            answer == right && warning.contains("was passed over") && warning.contains(why),
            "{why}: {warning}"
        );
    }
}

#[test]
fn it_follows_a_copy_of_its_dump_and_notices_any_change() {
    let work = Work::of_fixture();
    let elsewhere = work.folder.path().join("elsewhere").display().to_string();
    json(&["index", &work.dump, "--to", &elsewhere]);
    let command = ["leaks", "--index", &elsewhere];
    let mut dump = fs::read(&work.dump).unwrap();
    let modified = fs::metadata(&work.dump).unwrap().modified().unwrap();
    fs::write(&work.dump, &dump).unwrap();
    assert_eq!(work.answer(&command).1, "");

    let place = dump.windows(4).rposition(|window| window == b"Free").unwrap();
    dump[place] = b'T';
    fs::write(&work.dump, &dump).unwrap();
    File::options().write(true).open(&work.dump).unwrap().set_modified(modified).unwrap();
    assert!(work.answer(&command).1.contains("not of the dump as that is now"));
    assert_eq!(heapglass(&["index", &work.dump, "--to", &work.dump, "--force"]).status, 2);
}

#[test]
fn a_saved_verdict_reads_its_keys_from_the_dump_and_needs_no_links() {
    let mut heap = Heap::default();
    let mut class = |name, fields: &[_]| heap.class(name, Heap::OBJECT, fields);
    let string = class("java.lang.String", &[("value", Reference), ("coder", Byte)]);
    let map = class("java.util.HashMap", &[("table", Reference), ("size", Int)]);
    let node =
        class("java.util.HashMap$Node", &[("key", Reference), ("value", Reference), ("next", Reference)]);
    let nodes = class("java.util.HashMap$Node[]", &[]);
    let account = class("shop.Account", &[("statement", Reference)]);
    let mut pairs = Vec::new();
    for number in 0..300 {
        let [text, statement] = [format!("xyzzy-{number}").as_bytes(), &[7; 30_000]]
            .map(|bytes| heap.primitive_array(Byte, bytes));
        pairs.push([heap.instance(string, &[text, 0]), heap.instance(account, &[statement])]);
    }
    for name in ["ALL", "OPEN"] {
        let entries = Vec::from_iter(pairs.iter().map(|&[key, value]| heap.instance(node, &[key, value, 0])));
        let table = heap.object_array(nodes, &entries);
        let accounts = heap.instance(map, &[table, 300]);
        heap.set_static(account, name, accounts);
    }
    let work = Work::new(&heap.write(Framing::default()).bytes);
    let command = ["leaks", "--format", "json"];
    let right = work.answer(&command);
    assert!(right.0.contains("xyzzy"), "{}", right.0);
    work.save();
    let mut saved = fs::read(&work.index).unwrap();
    assert!(!saved.windows(5).any(|window| window == b"xyzzy"));

    // The later phases' columns lie just before the contents.
    let length = u64::from_le_bytes(*saved[saved.len() - 16..].first_chunk().unwrap()) as usize;
    let end = saved.len() - 16 - length;
    saved[end - 3000..end].fill(0xAA);
    fs::write(&work.index, saved).unwrap();
    assert_eq!(work.answer(&command), right);
    assert!(work.answer(&["threads"]).1.contains("was passed over"));
}
