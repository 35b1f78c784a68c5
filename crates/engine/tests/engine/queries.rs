//! Queries, on a heap whose answers are planted.

use hg_protocol::Unanswered;
use std::collections::BTreeMap;

use hg_protocol::{Rows, ask};
use hg_testkit::ValueType::{Boolean, Byte, Char, Double, Float, Int, Long, Reference};
use hg_testkit::{Class, Framing, Heap, Opened, gzip};
use proptest::prelude::*;

use crate::random::seeded;

fn text(heap: &mut Heap, string: Class, text: &str) -> u64 {
    let (bytes, coder) = match text.chars().map(u8::try_from).collect::<Result<Vec<u8>, _>>() {
        Ok(latin) => (latin, 0),
        Err(_) => (text.encode_utf16().flat_map(u16::to_le_bytes).collect(), 1),
    };
    let array = heap.primitive_array(Byte, &bytes);
    heap.instance(string, &[array, coder])
}

/// Each order has a name, if it is not empty, and a number. The last is of a subclass that hides `number`.
fn shop(orders: &[(impl AsRef<str>, i32)], run: usize) -> Opened {
    let mut heap = Heap::default();
    heap.class("java.lang.Class", Heap::OBJECT, &[]);
    let string = heap.class("java.lang.String", Heap::OBJECT, &[("value", Reference), ("coder", Byte)]);
    let order = heap.class("p.Order", Heap::OBJECT, &[("name", Reference), ("number", Int)]);
    let rush = heap.class(
        "p.Order$Rush",
        order,
        &[
            ("number", Long),
            ("fee", Float),
            ("rate", Double),
            ("paid", Boolean),
            ("mark", Char),
            ("tip", Reference),
        ],
    );
    let array = heap.class("p.Order[]", Heap::OBJECT, &[]);
    let integer = heap.class("java.lang.Integer", Heap::OBJECT, &[("value", Int)]);
    let mut all = Vec::new();
    for (name, number) in orders {
        let name = if name.as_ref().is_empty() { 0 } else { text(&mut heap, string, name.as_ref()) };
        all.push(heap.instance(order, &[name, *number as u64]));
    }
    let tip = heap.instance(integer, &[7]);
    all.push(
        heap.instance(
            rush,
            &[1 << 40, 0.1_f32.to_bits().into(), 2.5_f64.to_bits(), 1, 'j'.into(), tip, 0, 9],
        ),
    );
    let all = heap.object_array(array, &all);
    heap.set_static(order, "ALL", all);
    heap.primitive_array(Int, &[0, 0, 0, 4, 255, 255, 255, 255]);
    heap.scatter(run);
    Opened::new(&heap.write(Framing::default()).bytes).analysed()
}

fn week() -> Opened {
    shop(
        &[("monday", 1), ("tuesday", 2), ("", -3), ("monday", 4), ("daylight ✓", 5), ("café", 6)],
        usize::MAX,
    )
}

#[test]
fn mats_queries_mean_what_they_do_there() {
    let opened = week();
    for (query, expected) in [
        (r#"SELECT number FROM p.Order o WHERE toString(o.name) LIKE ".*day""#, "1 2 4"),
        (r#"SELECT number FROM p.Order WHERE toString(name) LIKE "day""#, ""),
        (r#"SELECT number FROM p.Order WHERE name != null AND toString(name) NOT LIKE "\w+day|x""#, "5 6"),
        (
            r#"select o.number from p.Order o where toString(o.name) = "café" or o.name = "daylight ✓";"#,
            "5 6",
        ),
        (r#"SELECT number FROM p.Order WHERE toString(name) != "monday""#, "2 -3 5 6"),
        ("SELECT number FROM p.Order WHERE name = null", "-3"),
        ("SELECT number FROM p.Order WHERE name IS NOT NULL AND NOT (number < 5)", "5 6"),
        ("SELECT number FROM p.Order WHERE number = 1 OR number > 1 AND number < 4L", "1 2"),
        ("SELECT number FROM p.Order WHERE ( number >= 6 ) = true", "6"),
        ("SELECT number FROM p.Order WHERE name.value.@length = 6 AND name.value[0] = 'm'", "1 4"),
        ("SELECT number FROM p.Order WHERE number IN (2, -3, 9)", "2 -3"),
        (r#"SELECT number FROM p.Order WHERE name IN ("café", "tuesday")"#, "2 6"),
        ("SELECT number FROM p.Order o WHERE o.name NOT IN dominators(o)", "-3"),
        ("SELECT number FROM p.Order WHERE number IN (SELECT number * 2 FROM p.Order)", "2 4"),
        ("SELECT number FROM p.Order WHERE name IN (SELECT * FROM java.lang.String WHERE coder = 1)", "5"),
        ("SELECT COUNT(*) FROM INSTANCEOF p.Order o WHERE o IN classof(o).ALL", "7"),
        (
            "SELECT number, fee, fee = 0.1, rate / 2, paid, mark, toString(tip) FROM p.Order$Rush",
            "1099511627776|0.1|true|1.25|true|j|7",
        ),
        (r#"SELECT COUNT(*) FROM "p\..*""#, "8"),
        (r#"SELECT COUNT(*) FROM "p.Order$Rush" UNION (SELECT COUNT(*) FROM "p.*[]")"#, "1 1"),
        ("SELECT a[1], a[2], a[-1], a.getValueAt(0), a.@length, a.@usedHeapSize FROM int[] a", "-1|||4|2|24"),
        ("SELECT ALL[1].number, c.@name FROM OBJECTS p.Order c", "2|p.Order"),
        ("SELECT @name FROM OBJECTS INSTANCEOF p.Order", "p.Order p.Order$Rush"),
        ("SELECT COUNT(*) FROM (SELECT * FROM OBJECTS p.Order)", "6"),
        ("SELECT COUNT(*) FROM INSTANCEOF (SELECT * FROM OBJECTS p.Order)", "7"),
        ("SELECT COUNT(*) FROM OBJECTS (SELECT OBJECTS classof(o) FROM p.Order o)", "6"),
        ("SELECT COUNT(*) FROM OBJECTS (SELECT DISTINCT OBJECTS classof(o) FROM p.Order o)", "1"),
        ("SELECT COUNT(*) FROM OBJECTS (SELECT OBJECTS name FROM p.Order)", "5"),
        (
            "SELECT COUNT(*), SUM(@usedHeapSize) FROM OBJECTS (SELECT AS RETAINED SET * FROM p.Order WHERE \
             number = 1)",
            "3|72",
        ),
        (
            "SELECT @retainedHeapSize, classof(dominatorof(o)).@name, inbounds(o).size(), \
             outbounds(o).@length FROM p.Order o LIMIT 1",
            "72|p.Order[]|1|2",
        ),
        ("SELECT DISTINCT toString(name) FROM p.Order WHERE number > 0 AND number < 5", "monday tuesday"),
        (
            r#"SELECT "n" + number + name, toHex(number * 16) /* note */ FROM p.Order LIMIT 1 // end"#,
            "n1monday|0x10",
        ),
        (
            "SELECT COUNT(*) FROM OBJECTS (SELECT * FROM p.Order UNION (SELECT * FROM p.Order) UNION SELECT \
             * FROM int[])",
            "13",
        ),
        (
            "SELECT COUNT(*), COUNT(name), SUM(number), MIN(number), MAX(toString(name)), AVG(number) FROM \
             p.Order",
            "6|5|15|-3|tuesday|2.5",
        ),
        ("SELECT COUNT(*), SUM(number) FROM p.Order WHERE false", "0|"),
        (
            "SELECT COUNT(*), MIN(name) FROM p.Order WHERE name != null GROUP BY name ORDER BY name LIMIT 3",
            "1|café 1|daylight ✓ 2|monday",
        ),
        ("SELECT COUNT(*) FROM OBJECTS (SELECT DISTINCT name FROM p.Order)", "4"),
        ("SELECT tip + 1, tip > 6, tip IN (7, 8), tip = \"7\" FROM p.Order$Rush", "8|true|true|true"),
        ("SELECT number FROM p.Order WHERE name IN (SELECT name FROM p.Order WHERE number = 1)", "1 4"),
        ("SELECT number FROM p.Order WHERE name IN (SELECT OBJECTS name FROM p.Order WHERE number = 1)", "1"),
        ("SELECT number FROM p.Order WHERE number = (SELECT MAX(number) FROM p.Order)", "6"),
        (
            r#"SELECT toString(name) AS day, SUM(number) AS "All" FROM p.Order GROUP BY day
               HAVING COUNT(*) > 1 OR MAX(number) < 3 ORDER BY "All" DESC"#,
            "monday|5 tuesday|2 |-3",
        ),
    ] {
        assert_eq!(opened.query_rows(query).join(" "), expected, "{query}");
    }
    let address = &opened.query_rows("SELECT @objectAddress FROM p.Order WHERE number = 4")[0];
    let class = &opened.query_rows("SELECT * FROM OBJECTS p.Order")[0];
    for query in [
        format!("SELECT number FROM OBJECTS {address}"),
        format!("SELECT number FROM {class} o WHERE o.@objectAddress = {address}"),
    ] {
        assert_eq!(opened.query_rows(&query), ["4"]);
    }
    let table = opened
        .query(r#"SELECT o.number + 1, COUNT(*) AS "How many" FROM p.Order o GROUP BY 1 LIMIT 2"#)
        .unwrap();
    assert_eq!((table.columns, table.objects.instances), (vec!["o.number + 1".into(), "How many".into()], 2));
}

#[test]
fn a_fault_has_its_place_and_the_near_name() {
    let opened = week();
    for (query, place, words) in [
        ("SELECT * FROM p.Ordre", "p.Ordre", "Did you mean p.Order?"),
        ("SELECT * FROM string", "string", "Did you mean java.lang.String?"),
        ("SELECT o.nmae FROM p.Order o", "nmae", "p.Order has no field nmae. Did you mean name?"),
        ("SELECT o.name.valeu FROM p.Order o", "valeu", "Did you mean value?"),
        ("SELECT o.ALL FROM p.Order o", "ALL", "is static"),
        ("SELECT x.name FROM p.Order o", "x", "Did you mean o?"),
        ("SELECT * FROM OBJECTS 0x18", "0x18", "No object is at 0x18"),
        ("SELECT name, COUNT(*) FROM p.Order", "name", "GROUP BY"),
        ("SELECT * FROM p.Order WHERE COUNT(*) > 1", "COUNT(*)", "HAVING"),
        ("SELECT name FROM p.Order ORDER BY 2", "2", "no column 2"),
        ("SELECT * FROM p.Order o WHERE o > 1", ">", "cannot order an object and a number"),
        ("SELECT SUM(name) FROM p.Order", "SUM", "a text"),
        ("SELECT (SELECT * FROM OBJECTS (name)) FROM p.Order", "name", "alias of an outer query"),
        ("SELECT * FROM p.Order o WHERE o IMPLEMENTS p.Ordre", "p.Ordre", "Did you mean p.Order?"),
        ("SELECT OBJECTS paid FROM p.Order$Rush", "paid", "must give objects"),
        ("select * FROM p.Order UNION (SELECT name FROM p.Order)", "SELECT", "same number of columns"),
    ] {
        let fault = opened.query(query).unwrap_err();
        assert!(
            &query[fault.span.clone()] == place && fault.to_string().contains(words),
            "{}",
            fault.pointed(query)
        );
    }
}

#[test]
fn what_means_nothing_for_an_object_is_said_with_the_count() {
    let opened = week();
    for (query, note) in [
        ("SELECT * FROM p.Order o WHERE o.size() > 100", "`size()` means nothing for 6 objects"),
        ("SELECT toString(o) FROM p.Order o LIMIT 2", "`toString()` means nothing for 2 objects"),
        (
            "SELECT classof(o).size() FROM p.Order o",
            "`size()` means nothing for 1 object, the class `p.Order`",
        ),
        ("SELECT tip FROM INSTANCEOF p.Order", "The field `tip` means nothing for 6 objects"),
        ("SELECT name[0] FROM p.Order", "Indexing means nothing for 5 objects"),
        ("SELECT number.@name FROM p.Order", "`@name` means nothing for 6 values, such as a number"),
        ("SELECT name.substring(5) FROM p.Order", "With these arguments, `substring()` means nothing"),
    ] {
        let notes = opened.query(query).unwrap().notes;
        assert!(notes.len() == 1 && notes[0].starts_with(note), "{query}: {notes:?}");
    }
    let guarded = "SELECT name.length(), o IMPLEMENTS p.Order$Rush AND o.tip > 1 FROM INSTANCEOF p.Order o";
    assert!(!opened.query(guarded).unwrap().notes.concat().contains("means nothing"));
}

#[test]
fn names_are_completed_from_the_dump() {
    let opened = week();
    for (query, expected) in [
        ("SELECT * FROM INSTANCEOF rus^", "p.Order$Rush"),
        ("SELECT o.n^ FROM p.Order o", "name number"),
        ("SELECT * FROM p.Order o WHERE o.name.^", "coder value"),
        ("SELECT * FROM p.Order WHERE num^", "number"),
        ("SELECT o.@ret^", "retainedHeapSize"),
        ("SELECT * FROM p.Order o WH^", "WHERE"),
        ("SELECT * FROM p.Order o^", ""),
        ("SELECT * FROM p.Order se^", ""),
        ("SELECT * FROM p.Order ord^", ""),
        ("SELECT * FROM p.Order sel WHERE sel^", ""),
        ("SELECT number AS num^", ""),
        ("SELECT o.name.sta^ FROM p.Order o", "startsWith"),
        ("SELECT * FROM p.Order WHERE name LIKE \"na^", ""),
    ] {
        let found =
            opened.ask(ask::Complete { text: query.replace('^', ""), caret: query.find('^').unwrap() });
        assert_eq!(
            found.choices.iter().map(|choice| &*choice.text).collect::<Vec<_>>().join(" "),
            expected,
            "{query}"
        );
    }
}

#[test]
fn texts_of_any_length_and_encoding_are_read_whether_their_arrays_come_first_or_last() {
    for run in [usize::MAX, 1] {
        let mut heap = Heap::default();
        let string = heap.class("java.lang.String", Heap::OBJECT, &[("value", Reference), ("coder", Byte)]);
        let mut expected = Vec::new();
        // Together they are more than a batch keeps in memory.
        for number in 0..400 {
            let text = format!("{number:03}{}", "é".repeat([0, 30_000, 70_000][number % 3]));
            let is_wide = number % 2 == 1;
            let units = text.encode_utf16().map(u16::to_le_bytes);
            let bytes = Vec::from_iter(units.flat_map(|unit| unit.into_iter().take(1 + number % 2)));
            let array = heap.primitive_array(Byte, &bytes);
            heap.instance(string, &[array, is_wide.into()]);
            expected.push(format!("{number:03}|{}", text.chars().count()));
        }
        heap.scatter(run);
        let opened = Opened::new(&heap.write(Framing::default()).bytes).analysed();
        let mut rows = opened.query_rows(
            r#"SELECT toString(s).substring(0, 3), toString(s).length() FROM java.lang.String s
               WHERE toString(s) LIKE "[0-9]{3}é*""#,
        );
        rows.sort();
        assert_eq!(rows, expected);
    }
}

#[test]
fn a_query_of_short_strings_reads_the_file_once() {
    let mut heap = Heap::default();
    let string = heap.class("java.lang.String", Heap::OBJECT, &[("value", Reference), ("coder", Byte)]);
    (0..100_000).for_each(|number| _ = text(&mut heap, string, &number.to_string()));
    let bytes = heap.write(Framing::default()).bytes;
    let opened = Opened::new(&gzip(&bytes, usize::MAX)).analysed();
    opened.host.copy_read_bytes.set(0);
    let rows = opened.query_rows(r#"SELECT COUNT(*) FROM java.lang.String s WHERE toString(s) LIKE ".*123""#);
    assert_eq!(rows, ["100"]);
    let readings = opened.host.copy_read_bytes.get() as f64 / bytes.len() as f64;
    assert!((0.9..1.1).contains(&readings), "{readings}");
}

#[test]
fn a_query_over_many_batches_is_whole_and_can_be_cancelled() {
    let orders: Vec<_> = (0..70_000).map(|number| (format!("n{}", number % 1000), number)).collect();
    let opened = shop(&orders, 777);
    assert_eq!(
        opened.query_rows(r#"SELECT COUNT(*), MAX(number) FROM p.Order WHERE name LIKE "n1.""#),
        ["700|69019"]
    );
    assert_eq!(
        opened.query_rows("SELECT number FROM p.Order ORDER BY toString(name) DESC, number LIMIT 2"),
        ["999", "1999"]
    );

    let dump = opened.dump().id;
    let question = ask::Query { text: "SELECT * FROM p.Order".into(), rows: Rows::ALL, has_previews: false };
    assert_eq!(opened.engine.answer(dump, &question), Err(Unanswered::Pending));
    opened.host.patience.set(150_000);
    pollster::block_on(opened.engine.run_pass(&opened.host, dump));
    assert!(opened.engine.answer(dump, &question).unwrap_err().into_problem().message.contains("cancelled"));
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn groups_and_order_are_those_of_the_obvious_way(
        orders in prop::collection::vec(("[aé✓]{1,2}", -9..9), 0..400),
        least in -9..9,
        limit in 0..15_usize,
        run in 1..50_usize,
    ) {
        let mut groups = BTreeMap::<&str, Vec<i32>>::new();
        orders
            .iter()
            .filter(|order| order.1 >= least)
            .for_each(|(name, number)| groups.entry(name).or_default().push(*number));
        let mut expected: Vec<_> = groups
            .iter()
            .map(|(name, numbers)| {
                (name, numbers.len(), numbers.iter().sum::<i32>(), numbers.iter().min().unwrap())
            })
            .collect();
        expected.sort_by_key(|group| -group.2);
        let expected =
            expected.iter().take(limit).map(|(name, count, sum, min)| format!("{name}|{count}|{sum}|{min}"));
        let query = format!(
            "SELECT toString(name), COUNT(*), SUM(number), MIN(number) FROM p.Order WHERE number >= {least} \
             GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT {limit}"
        );
        prop_assert_eq!(shop(&orders, run).query_rows(&query), expected.collect::<Vec<_>>());
    }

    #[test]
    fn a_subquery_for_each_row_gives_what_a_loop_would(
        orders in prop::collection::vec(("[ab]{1,2}", -9..9), 0..60),
        run in 1..50_usize,
    ) {
        let row = |(name, number): &(String, i32)| {
            let below = orders.iter().filter(|other| other.0 == *name && other.1 < *number);
            let mut below: Vec<i32> = below.map(|other| other.1).collect();
            let count = below.len();
            below.sort_by_key(|number| -number);
            below.dedup();
            format!("{count}|{}", Vec::from_iter(below.iter().take(2).map(i32::to_string)).join(" "))
        };
        let others = "FROM p.Order i WHERE i.name = o.name AND i.number < o.number";
        let query = format!(
            "SELECT (SELECT COUNT(*) {others}), (SELECT DISTINCT number {others} ORDER BY 1 DESC LIMIT 2) \
             FROM p.Order o ORDER BY o.@objectAddress"
        );
        prop_assert_eq!(shop(&orders, run).query_rows(&query), Vec::from_iter(orders.iter().map(row)));
    }

    #[test]
    fn any_query_that_parses_gives_rows_or_a_fault(
        parts in prop::collection::vec(expression(), 4),
        shape in 0..4_usize,
    ) {
        let [a, b, c, d] = &parts[..] else { unreachable!() };
        let query = [
            format!("SELECT {a}, {b} FROM INSTANCEOF java.lang.Object o WHERE {c} ORDER BY {d}"),
            format!("SELECT DISTINCT OBJECTS {a} FROM INSTANCEOF java.lang.Object o ORDER BY {b} LIMIT 3"),
            format!("SELECT {a}, MAX({b}) FROM INSTANCEOF java.lang.Object o GROUP BY {a} HAVING {c}"),
            format!(
                "SELECT AS RETAINED SET {a} FROM INSTANCEOF java.lang.Object o \
                 WHERE {b} IN (SELECT {c} FROM p.Order o)"
            ),
        ];
        match week().query(&query[shape]) {
            Ok(table) => prop_assert_eq!(table.rows.len(), table.row_count as usize),
            Err(fault) => {
                prop_assert!(!fault.message.starts_with("Expected"), "{}", fault.pointed(&query[shape]))
            }
        }
    }
}

const STEPS: &str = concat!(
    r"\.@(length|name|displayName|objectAddress|objectId|fields|staticFields|subclasses|objectIds|key|last)",
    r"|\.(toArray|trim|intValue|keySet|toCharArray)\(\)|\.name|\[0\]",
);

fn expression() -> impl Strategy<Value = String> {
    "o|o|name|number|value|ALL|null|2|1\\.5|'j'|\"café\"|9223372036854775807|COUNT\\(\\*\\)".prop_recursive(
        3,
        8,
        2,
        |inner| {
            let function = "toString|toHex|classof|dominatorof|dominators|inbounds|outbounds|SUM|NOT|-";
            prop_oneof![
                (function, inner.clone()).prop_map(|(function, a)| format!("({function}({a}))")),
                (inner.clone(), STEPS).prop_map(|(a, step)| format!("({a}){step}")),
                (inner.clone(), "[-+*/=<]|AND|OR", inner.clone())
                    .prop_map(|(a, operator, b)| format!("({a} {operator} {b})")),
                (inner.clone(), "get|contains|indexOf|substring|charAt|replace", inner.clone()).prop_map(
                    |(a, method, b)| {
                        format!("({a}).{method}({b}{})", if method == "replace" { ", 'x'" } else { "" })
                    }
                ),
                (inner.clone(), inner.clone(), inner.clone()).prop_map(|(a, b, c)| format!("({a})[{b}:{c}]")),
                (inner.clone(), inner.clone())
                    .prop_map(|(a, b)| format!("(SELECT {a} AS x, i FROM OBJECTS (o.name) i WHERE {b})")),
                (inner.clone(), inner).prop_map(|(a, b)| format!("({a} IN ({b}))")),
            ]
        },
    )
}
