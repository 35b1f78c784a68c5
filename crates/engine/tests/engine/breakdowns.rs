//! Breakdowns of random heaps, against a walk up the dominators and the retained set of each group.

use std::collections::{BTreeMap, BTreeSet};

use hg_protocol::{
    Address, Base, BreakdownTable, BreakdownView, Criterion, Reachability, Rows, Selection, Selector, Step,
    Unanswered, ask,
};
use hg_testkit::ValueType::Reference;
use hg_testkit::{Framing, Heap, Opened};
use proptest::prelude::*;

use crate::random::seeded;
use crate::tangle::tangle;

pub(crate) fn question(class: &str, steps: &[Step], by: Criterion) -> ask::Breakdown {
    let selection = Selection { selectors: vec![Selector::Name(class.into())], ..Selection::default() };
    let view = BreakdownView {
        base: Base::Selection(selection),
        steps: steps.into(),
        by,
        sort: Default::default(),
        reversed: false,
    };
    ask::Breakdown { view, rows: Rows::ALL }
}

fn addresses(table: &BreakdownTable) -> BTreeSet<Address> {
    table.rows.iter().map(|row| row.address).collect()
}

/// The title and address of the nearest dominator outside the platform and the members, else the top one.
fn holder(opened: &Opened, object: Address, members: &BTreeSet<Address>) -> (String, Option<Address>) {
    let summary = |address| opened.ask(ask::Object { address });
    if summary(object).reachability == Some(Reachability::None) {
        return ("Nothing".into(), None);
    }
    let above = std::iter::successors(summary(object).dominator, |holder| summary(holder.address).dominator);
    let titled = above.map(|holder| match holder.value.strip_suffix(".class") {
        Some(class) => (format!("class {class}"), holder.address),
        None => (holder.class, holder.address),
    });
    let above: Vec<_> = titled.collect();
    let is_other = |(_, address): &&(String, Address)| !members.contains(address);
    let own =
        above.iter().filter(is_other).find(|(title, _)| title.trim_start_matches("class ").starts_with("p."));
    own.or(above.last().filter(is_other))
        .map_or(("No single object".into(), None), |(title, at)| (title.clone(), Some(*at)))
}

fn retained_bytes(opened: &Opened, objects: &BTreeSet<Address>) -> String {
    let objects = Vec::from_iter(objects.iter().map(Address::to_string)).join(", ");
    let query =
        format!("SELECT SUM(@usedHeapSize) FROM OBJECTS (SELECT AS RETAINED SET * FROM OBJECTS {objects})");
    opened.query_rows(&query).remove(0)
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn groups_and_steps_are_those_of_the_obvious_way(tangle in tangle()) {
        let opened = Opened::new(&tangle.build().0.write(Framing::default()).bytes).analysed();
        let listed = |steps: &[Step]| addresses(&opened.ask(question("p.A", steps, Criterion::Objects)));
        let members = listed(&[]);
        let mut expected = BTreeMap::<String, (BTreeSet<Address>, BTreeSet<Address>)>::new();
        for &object in &members {
            let (title, holder) = holder(&opened, object, &members);
            let (held, holders) = expected.entry(title).or_default();
            held.insert(object);
            holders.extend(holder);
        }
        let table = opened.ask(question("p.A", &[], Criterion::Holder));
        prop_assert_eq!(table.rows.len(), expected.len());
        for row in table.rows {
            let (held, holders) = &expected[&row.label];
            prop_assert_eq!(row.count, Some(held.len() as u64));
            prop_assert_eq!(row.holders.unwrap_or(0), holders.len() as u64);
            prop_assert_eq!(row.retained.bytes.to_string(), retained_bytes(&opened, held));
            prop_assert_eq!(&listed(&[row.step.unwrap()]), if holders.is_empty() { held } else { holders });
        }

        let mut seen = BTreeSet::new();
        for row in opened.ask(question("p.A", &[], Criterion::Value("classof(left)".into()))).rows {
            let own = listed(&[row.step.unwrap()]);
            prop_assert_eq!(row.count, Some(own.len() as u64));
            prop_assert_eq!(row.retained.bytes.to_string(), retained_bytes(&opened, &own));
            seen.extend(own);
        }
        prop_assert_eq!(seen, members);
    }
}

#[test]
fn the_items_of_a_long_queue_find_its_owner_and_the_work_can_be_cancelled() {
    const ITEMS: u64 = 200_000;
    let mut heap = Heap::default();
    let item = heap.class("p.Item", Heap::OBJECT, &[]);
    let node = heap.class("java.util.Node", Heap::OBJECT, &[("item", Reference), ("next", Reference)]);
    let owner = heap.class("p.Owner", Heap::OBJECT, &[("queue", Reference)]);
    let head = (0..ITEMS).fold(0, |next, _| {
        let own = heap.instance(item, &[]);
        heap.instance(node, &[own, next])
    });
    let owner = heap.instance(owner, &[head]);
    heap.root(owner);
    let opened = Opened::new(&heap.write(Framing::default()).bytes).analysed();
    let row = opened.ask(question("p.Item", &[], Criterion::Holder)).rows.remove(0);
    assert_eq!(
        (&*row.label, &*row.detail, row.count, row.holders),
        ("p.Owner", "queue", Some(ITEMS), Some(1))
    );
    let distinct = opened.ask(question("p.Item", &[], Criterion::Value("this".into())));
    assert!(distinct.notes[0].contains("10,000 heaviest of 200,000 rows"), "{:?}", distinct.notes);

    let dump = opened.dump().id;
    let question = question("java.util.Node", &[], Criterion::Holder);
    assert_eq!(opened.engine.answer(dump, &question), Err(Unanswered::Pending));
    opened.host.patience.set(100_000);
    pollster::block_on(opened.engine.run_pass(&opened.host, dump));
    assert!(opened.engine.answer(dump, &question).unwrap_err().into_problem().message.contains("cancelled"));
}

#[test]
fn one_large_collection_makes_progress_by_its_entries() {
    const ITEMS: u64 = 300_000;
    let mut heap = Heap::default();
    let [item, items] = ["p.Item", "p.Item[]"].map(|name| heap.class(name, Heap::OBJECT, &[]));
    let elements = Vec::from_iter((0..ITEMS).map(|_| heap.instance(item, &[])));
    let array = heap.object_array(items, &elements);
    heap.root(array);
    let opened = Opened::new(&heap.write(Framing::default()).bytes).analysed();
    opened.host.own_bytes.take();
    let table = opened.ask(question("p.Item[]", &[], Criterion::Entries));
    assert!(table.notes[0].contains("10,000 heaviest of 300,000 rows"), "{:?}", table.notes);
    assert!(opened.host.own_bytes.get() >= ITEMS);
}

#[test]
fn lists_that_share_their_cells_are_counted_and_listed_once() {
    const CELLS: u64 = 100_000;
    let mut heap = Heap::default();
    let item = heap.class("p.Item", Heap::OBJECT, &[]);
    let name = "scala.collection.immutable.$colon$colon";
    let cell = heap.class(name, Heap::OBJECT, &[("head", Reference), ("next", Reference)]);
    let prepend = |heap: &mut Heap, rest| {
        let own = heap.instance(item, &[]);
        heap.instance(cell, &[own, rest])
    };
    let shared = (0..CELLS).fold(0, |rest, _| prepend(&mut heap, rest));
    for _ in 0..CELLS {
        let first = prepend(&mut heap, shared);
        heap.root(first);
    }
    let opened = Opened::new(&heap.write(Framing::default()).bytes).analysed();
    let total = CELLS * (CELLS + 1) / 2 + CELLS * (CELLS + 1);
    assert_eq!(opened.query_rows(&format!("SELECT SUM(c.size()) FROM {name} c")), [total.to_string()]);
    let count = |steps: &[Step], by| -> u64 {
        opened.ask(question(name, steps, by)).rows.iter().filter_map(|row| row.count).sum()
    };
    assert_eq!(count(&[], Criterion::Size), 2 * CELLS);
    assert_eq!(count(&[Step::Elements], Criterion::Value("classof(this)".into())), 2 * CELLS);
}

#[test]
fn a_cache_s_entries_have_the_values_inside_its_nodes() {
    let mut heap = Heap::default();
    let [key, value] = ["p.Key", "p.Value"].map(|name| heap.class(name, Heap::OBJECT, &[]));
    let mut class = |name, fields: [&'static str; 3]| {
        heap.class(name, Heap::OBJECT, &fields.map(|name| (name, Reference)))
    };
    let node = class("caffeine.cache.PSW", ["key", "value", "next"]);
    let pair = class("java.util.TreeMap$Entry", ["key", "value", "right"]);
    let map = class("java.util.TreeMap", ["root", "comparator", "values"]);
    let cache = class("caffeine.cache.BoundedLocalCache", ["data", "first", "weigher"]);
    let shared = heap.class("p.Shared", Heap::OBJECT, &[]);
    let shared = heap.instance(shared, &[]);
    let (root, first) = (0..5).fold((0, 0), |(right, next), number| {
        let key = heap.instance(key, &[]);
        let value = if number < 2 { shared } else { heap.instance(value, &[]) };
        let own = heap.instance(node, &[key, value, next]);
        (heap.instance(pair, &[key, own, right]), own)
    });
    let map = heap.instance(map, &[root, 0, 0]);
    let cache = heap.instance(cache, &[map, first, 0]);
    heap.root(cache);
    let opened = Opened::new(&heap.write(Framing::default()).bytes).analysed();
    let parts = r#"SELECT SUM(@usedHeapSize) FROM ".*(PSW|Entry|p\.Key|p\.Value)""#;
    let rows = opened.ask(question("caffeine.cache.BoundedLocalCache", &[], Criterion::Entries)).rows;
    assert!(rows[..3].iter().all(|row| row.detail.starts_with("Value")), "{rows:?}");
    assert_eq!(
        [rows.iter().map(|row| row.retained.bytes).sum::<u64>().to_string()],
        *opened.query_rows(parts)
    );
}
