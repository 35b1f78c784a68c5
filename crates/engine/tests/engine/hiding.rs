//! With values hidden, no view gives away a planted secret.

use hg_protocol::{Address, ClassView, Criterion, Grouping, Rendering, Subject, ask};
use hg_testkit::ValueType::{Byte, Int, Long, Reference};
use hg_testkit::{Framing, Heap, Opened};

use crate::breakdowns::question;

const TOKEN: &str = "hunter";
const PIN: u64 = 731;
const NAMESAKES: u64 = 120;

struct Planted {
    opened: Opened,
    pin: u64,
    bytes: u64,
}

/// A thread that is named for its request holds most of the heap. Many more have names of one pattern.
fn planted() -> Planted {
    let mut heap = Heap::default();
    let mut class = |name, fields: &[_]| heap.class(name, Heap::OBJECT, fields);
    let string = class("java.lang.String", &[("value", Reference), ("hash", Int)]);
    let thread = class("java.lang.Thread", &[("name", Reference), ("tid", Long)]);
    let loader = class("java.lang.ClassLoader", &[("name", Reference)]);
    let integer = class("java.lang.Integer", &[("value", Int)]);
    let decimal = class("java.math.BigDecimal", &[("intCompact", Long)]);
    let account = class("p.Account", &[("pin", Reference), ("sum", Reference), ("logins", Int)]);
    let text = |heap: &mut Heap, text: &str| {
        let bytes = heap.primitive_array(Byte, text.as_bytes());
        heap.instance(string, &[bytes, PIN])
    };
    let start = |heap: &mut Heap, name: &str, id: u64, locals: &[u64]| {
        let name = text(heap, name);
        let own = heap.instance(thread, &[name, id]);
        heap.thread(own, locals);
    };
    let pin = heap.instance(integer, &[PIN]);
    let sum = heap.instance(decimal, &[PIN]);
    let own = heap.instance(account, &[pin, sum, 3]);
    let bytes = heap.primitive_array(Byte, &vec![b'Z'; 8 << 20]);
    start(&mut heap, "main", 1, &[own]);
    start(&mut heap, &format!("http-nio-8080-exec-1 GET /reset?token={TOKEN}"), 23, &[bytes]);
    start(&mut heap, &format!("exec-1 GET /reset?token={TOKEN}"), 24, &[]);
    start(&mut heap, "Thread-4111111111111111", 25, &[]);
    (0..NAMESAKES).for_each(|number| start(&mut heap, &format!("{TOKEN}-{number}"), 100 + number, &[]));
    let name = text(&mut heap, &format!("tenant {TOKEN}"));
    let tenant = heap.instance(loader, &[name]);
    heap.set_loader(account, tenant);
    Planted { opened: Opened::new(&heap.write(Framing::default()).bytes).analysed(), pin, bytes }
}

fn views_with_names(opened: &Opened) -> [String; 9] {
    let by_loader = ClassView { grouping: Grouping::Loader, ..ClassView::default() };
    [
        format!(
            "{:?}",
            opened.ask(ask::Threads { view: Default::default(), by_name: false, limit: u32::MAX })
        ),
        format!("{:?}", opened.ask(ask::Findings {})),
        format!("{:?}", opened.tree(Subject::Threads(Default::default())).rows),
        format!("{:?}", opened.rows(by_loader)),
        format!("{:?}", opened.ask(question("java.lang.Thread", &[], Criterion::Value("name".into())))),
        format!(
            "{:?}",
            opened.ask(question("java.lang.Thread", &[], Criterion::Value("name.trim()".into())))
        ),
        format!("{:?}", opened.ask(question("java.lang.ClassLoader", &[], Criterion::Objects))),
        opened.query_rows("SELECT toString(t), t.@displayName FROM java.lang.Thread t").concat(),
        opened.query_rows("SELECT MAX(toString(t.name)) FROM java.lang.Thread t WHERE t.tid = 24").concat(),
    ]
}

#[test]
fn the_names_of_threads_and_loaders_follow_the_switch() {
    let Planted { opened, .. } = planted();
    for hides_values in [false, true, false] {
        opened.engine.hide_values(hides_values);
        for view in views_with_names(&opened) {
            assert_eq!(view.contains(TOKEN), !hides_values, "{view}");
        }
        assert!(opened.html_report(true).contains(TOKEN) && !opened.html_report(false).contains(TOKEN));
    }
}

#[test]
fn hidden_threads_can_be_told_apart_and_are_still_counted() {
    let Planted { opened, .. } = planted();
    let kinds = || opened.ask(ask::Findings {}).findings.iter().map(|one| one.finding.kind).collect();
    let shown: Vec<_> = kinds();
    opened.engine.hide_values(true);
    let names: Vec<String> = opened
        .ask(ask::Threads { view: Default::default(), by_name: false, limit: u32::MAX })
        .into_iter()
        .map(|thread| thread.name)
        .collect();
    for name in ["main", "http-nio-8080-exec-1 ••• #23", "••• #24", "••• #25"] {
        assert!(names.contains(&name.into()), "{name}");
    }
    assert_eq!(shown, kinds());
    assert!(opened.html_report(false).contains(&format!("{NAMESAKES} threads")));
}

#[test]
fn a_box_stays_hidden_however_it_is_reached() {
    let Planted { opened, pin, bytes } = planted();
    let has_pin = |text: &str| text.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == "731");
    for hides_values in [false, true] {
        opened.engine.hide_values(hides_values);
        let queries = [
            "SELECT MAX(i.value) FROM java.lang.Integer i",
            "SELECT MIN(value), SUM(value), AVG(value) FROM java.lang.Integer",
            "SELECT i.value * 1, i.value + 0 FROM java.lang.Integer i",
            "SELECT SUM(a.pin.value) - 0 FROM p.Account a",
            "SELECT i.value, COUNT(*) FROM java.lang.Integer i GROUP BY i.value",
            "SELECT MAX(toString(a.pin)) FROM p.Account a",
            "SELECT a.sum.intCompact FROM p.Account a",
            "SELECT s.hash FROM java.lang.String s",
            "SELECT SUM(pin), MAX(sum.intCompact) FROM p.Account",
            "SELECT pin + 0, pin.intValue(), pin.@fields, pin.getField(\"value\") FROM p.Account",
            "SELECT (SELECT MAX(pin) FROM p.Account) FROM p.Account",
            "SELECT (SELECT MAX(i) FROM OBJECTS (a.pin) i) FROM p.Account a",
            "SELECT x FROM OBJECTS (SELECT pin.value AS x FROM p.Account)",
            "SELECT (SELECT n FROM p.Account) FROM OBJECTS (SELECT pin.value FROM p.Account) n",
        ];
        let rows = queries.map(|query| format!("{query}: {}", opened.query_rows(query).join(" ")));
        let fields = format!("{:?}", opened.details(pin, &[]).fields);
        let tree = format!("{:?}", opened.tree(Subject::Fields(Address(pin))).rows);
        for view in rows.into_iter().chain([fields, tree]) {
            assert_eq!(has_pin(&view), !hides_values, "{view}");
        }
        let hex = ask::Payload { address: Address(bytes), rendering: Rendering::Hex, start: 0, length: 16 };
        assert_eq!(opened.try_ask(hex).is_ok(), !hides_values);
        assert_eq!(
            opened.query_rows("SELECT b[0:0] FROM byte[] b WHERE @length > 999") == ["90"],
            !hides_values
        );
        assert_eq!(opened.details(bytes, &[]).elements[0].value == "90", !hides_values);
        assert_eq!(opened.query_rows("SELECT MAX(logins) + COUNT(pin.value) FROM p.Account"), ["4"]);
    }
}
