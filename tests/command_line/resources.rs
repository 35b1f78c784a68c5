//! No answer depends on the threads or the memory that a command is given.

use hg_testkit::ValueType::{Byte, Int, Reference};
use hg_testkit::{Framing, Heap, gzip};

use crate::run::{Saved, heapglass};

/// Sessions with equal strings, shared customers, soft references and garbage. Every 10,000 take 3 MB.
pub(crate) fn sessions(count: usize) -> Vec<u8> {
    let mut heap = Heap::default();
    let string = heap.class("java.lang.String", Heap::OBJECT, &[("value", Reference), ("coder", Byte)]);
    let array = heap.class("java.lang.Object[]", Heap::OBJECT, &[]);
    let list = heap.class("java.util.ArrayList", Heap::OBJECT, &[("elementData", Reference), ("size", Int)]);
    let reference = heap.class("java.lang.ref.Reference", Heap::OBJECT, &[("referent", Reference)]);
    let soft = heap.class("java.lang.ref.SoftReference", reference, &[]);
    let fields = ["name", "customer", "cart", "cached"].map(|name| (name, Reference));
    let session = heap.class("shop.Session", Heap::OBJECT, &fields);
    let mut all = Vec::new();
    let mut customer = 0;
    for number in 0..count {
        let text = heap.primitive_array(Byte, format!("user-{}", number * 7919 % 50_000).as_bytes());
        let name = heap.instance(string, &[text, 0]);
        if number % 3 == 0 {
            customer = heap.instance(Heap::OBJECT, &[]);
        }
        let slots = heap.object_array(array, &[name, 0, 0, 0][..1 + number % 4]);
        let cart = heap.instance(list, &[slots, 1]);
        let picture = heap.primitive_array(Byte, &vec![number as u8; number % 40]);
        let cached = if number % 5 == 0 { heap.instance(soft, &[picture]) } else { 0 };
        all.push(heap.instance(session, &[name, customer, cart, cached]));
    }
    let all = heap.object_array(array, &all);
    heap.set_static(session, "ALL", all);
    heap.write(Framing { segment_bytes: Some(1 << 20), ..Framing::default() }).bytes
}

const COMMANDS: [&[&str]; 7] = [
    &["leaks"],
    &["histogram", "--retained"],
    &["histogram", "--reachability", "soft"],
    &["instances", "--class", "shop.Session", "--limit", "200"],
    &["waste", "--limit", "50"],
    &["waste", "--pattern", "user-12.4$"],
    &["query", "--sql", r#"SELECT toString(s) FROM java.lang.String s WHERE toString(s) LIKE ".*123""#],
];

fn answer(command: &[&str], file: &str, more: &[&str]) -> String {
    let outcome = heapglass(&[command, &[file, "--format", "json"], more].concat());
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""), "{command:?}");
    outcome.stdout.replace(file, "")
}

#[test]
fn any_number_of_threads_gives_the_same_answers() {
    let dump = sessions(110_000);
    let plain = Saved::new(&dump);
    let packed = Saved::new(&gzip(&dump, 1 << 20));
    assert!(dump.len() > 24 << 20, "the file must be split for every phase");
    for command in COMMANDS {
        let alone = answer(command, &plain, &["--threads", "1"]);
        assert!(alone.len() > 400, "{alone}");
        assert_eq!(answer(command, &plain, &["--threads", "2"]), alone, "{command:?}");
        assert_eq!(answer(command, &packed, &["--threads", "7"]), alone, "{command:?}");
    }
}

#[cfg(target_os = "linux")]
mod within_a_budget {
    use std::process::Command;

    use super::*;
    use crate::run::{Outcome, outcome};

    /// The limit on data counts what is allocated, and not a mapped file.
    fn leaks_within(limits: &str, file: &str, more: &[&str]) -> Outcome {
        let script = format!(r#"ulimit -d 32768 && {limits} && exec "$@""#);
        let program = env!("CARGO_BIN_EXE_heapglass");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, "sh", program, "leaks", file, "--format", "json"]).args(more);
        outcome(shell.env("TMPDIR", env!("CARGO_TARGET_TMPDIR")))
    }

    #[test]
    fn what_does_not_fit_goes_to_a_file_and_a_full_disk_is_named() {
        let file = Saved::new(&sessions(280_000));
        let unaided = leaks_within("true", &file, &["--threads", "1"]);
        assert!(unaided.status == 1 && unaided.stderr.contains("not enough memory"), "{}", unaided.stderr);

        let within = leaks_within("true", &file, &["--memory", "32MiB"]);
        assert_eq!((within.status, &*within.stderr), (0, ""));
        assert_eq!(within.stdout.replace(&*file, ""), answer(&["leaks"], &file, &[]));

        let full = leaks_within("ulimit -f 16384", &file, &["--memory", "32MiB"]);
        assert!(full.status == 1 && full.stderr.contains("found no room in"), "{}", full.stderr);
    }

    #[test]
    fn without_a_file_a_small_budget_gets_an_answer_or_a_message() {
        let file = Saved::new(&sessions(280_000));
        for budget in ["32MiB", "56MiB", "80MiB"] {
            let mut command = Command::new(env!("CARGO_BIN_EXE_heapglass"));
            let ended = outcome(command.args(["leaks", &file, "--memory", budget]).env("TMPDIR", "/missing"));
            assert!(ended.status == 0 || ended.stderr.contains("cannot go to a file"), "{}", ended.stderr);
        }
    }

    #[test]
    fn too_small_a_budget_is_wrong_usage() {
        let refused = heapglass(&["leaks", "heap.hprof", "--memory", "1MiB"]);
        assert!(refused.status == 2 && refused.stderr.contains("the least is 32"), "{}", refused.stderr);
    }
}
