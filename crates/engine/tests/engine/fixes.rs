//! Suspects, cuts and waste equal what the slow, obvious way finds.

use std::collections::BTreeMap;

use hg_protocol::{Diagnosis, Reachability, Rows, Totals, WasteKind, WasteTable, WasteView, ask};
use hg_testkit::ValueType::{Byte, Int, Long, Reference};
use hg_testkit::{Framing, Heap, Opened};
use proptest::prelude::*;

use crate::random::{framing, seeded};
use crate::tangle::tangle;

const MIB: usize = 1 << 20;

fn open(heap: &Heap) -> Opened {
    Opened::new(&heap.write(Framing::default()).bytes).analysed()
}

fn diagnosis(opened: &Opened) -> Diagnosis {
    opened.ask(ask::Findings {})
}

pub(crate) fn waste(opened: &Opened, kind: WasteKind) -> WasteTable {
    opened.ask(ask::Waste { view: WasteView { kind, units: 100 }, rows: Rows::ALL })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_cut_frees_what_has_no_path_left(
        tangle in tangle(),
        field in prop::sample::select(&["p.A.left", "p.A.right"][..]),
    ) {
        let (heap, oracle) = tangle.build();
        let opened = open(&heap);
        let before = oracle.strengths(None);
        let after = oracle.strengths(Some(field));
        let totals = |is_counted: fn(Reachability, Reachability) -> bool| {
            let objects = before.keys().filter(|object| is_counted(before[object], after[object]));
            let sizes: Vec<u64> =
                objects.map(|&object| opened.details(object, &[]).summary.shallow_bytes).collect();
            Totals { instances: sizes.len() as u64, shallow_bytes: sizes.iter().sum() }
        };
        let what_if = opened.ask(ask::WhatIf { cuts: vec![field.into()] });
        prop_assert_eq!(what_if.freed, totals(|before, after| before as u8 <= 1 && after as u8 > 1));
        prop_assert_eq!(
            what_if.softened,
            totals(|before, after| (before, after) == (Reachability::Strong, Reachability::Soft))
        );
        // Any shape of heap has a diagnosis, and one this small raises no alarm.
        prop_assert_eq!(diagnosis(&opened).findings, vec![]);
    }

    #[test]
    fn equal_strings_and_arrays_waste_all_but_one(
        planned in prop::collection::vec(
            (prop::collection::vec(b'a'..b'c', 0..3), 0..4_usize, prop::bool::weighted(0.8)),
            1..60,
        ),
        framing in framing(),
    ) {
        let mut heap = Heap::default();
        let string = heap.class("java.lang.String", Heap::OBJECT, &[("value", Reference), ("coder", Byte)]);
        // For each text or array, its objects and their bytes.
        let mut expected = [BTreeMap::<Vec<u8>, (u64, u64)>::new(), BTreeMap::new()];
        for (letters, sharers, is_live) in planned {
            let array = heap.primitive_array(Byte, &letters);
            let strings: Vec<u64> = (0..sharers).map(|_| heap.instance(string, &[array])).collect();
            if is_live {
                strings.iter().chain([&array]).for_each(|&object| heap.root(object));
                let array_bytes = (16 + letters.len() as u64).next_multiple_of(8);
                let sum = expected[usize::from(sharers == 0)].entry(letters).or_default();
                *sum = (sum.0 + sharers.max(1) as u64, sum.1 + array_bytes + 24 * sharers as u64);
            }
        }
        let opened = Opened::new(&heap.write(framing).bytes);
        opened.engine.set_layout(opened.dump().id, Some(hg_protocol::Layout::MODES[0].0));
        let opened = opened.analysed();
        for (sums, (kind, own)) in expected.iter().zip([(WasteKind::Strings, 24), (WasteKind::Arrays, 0)]) {
            let repeated = sums.iter().filter(|(letters, sum)| sum.0 > 1 && (own > 0 || !letters.is_empty()));
            let mut rows: Vec<_> = repeated
                .map(|(letters, sum)| (sum.0, sum.1 - own - (16 + letters.len() as u64).next_multiple_of(8)))
                .collect();
            let mut found: Vec<_> =
                waste(&opened, kind).rows.iter().map(|row| (row.count, row.wasted_bytes)).collect();
            rows.sort();
            found.sort();
            prop_assert_eq!(found, rows);
        }
    }
}

#[test]
fn long_arrays_are_equal_only_if_their_ends_are() {
    let mut heap = Heap::default();
    for last in [1, 1, 2] {
        let array = heap.primitive_array(Byte, &[&vec![7; 2 * MIB + 7][..], &[last]].concat());
        heap.root(array);
    }
    let rows = waste(&open(&heap), WasteKind::Arrays).rows;
    assert!(
        matches!(&rows[..], [only] if (only.count, only.wasted_bytes) == (2, 2 * MIB as u64 + 24)),
        "{rows:?}"
    );
}

#[test]
fn collections_and_boxes_waste_what_could_be_saved() {
    let mut heap = Heap::default();
    let list = heap.class("java.util.ArrayList", Heap::OBJECT, &[("elementData", Reference), ("size", Int)]);
    let objects = heap.class("java.lang.Object[]", Heap::OBJECT, &[]);
    let long = heap.class("java.lang.Long", Heap::OBJECT, &[("value", Long)]);
    let holder = heap.class("p.Holder", Heap::OBJECT, &[]);
    let shared = heap.object_array(objects, &[]);
    let boxed = heap.instance(long, &[1000]);
    for (name, size, room) in
        [("LAZY", 0, 0), ("ALSO_LAZY", 0, 0), ("CLEARED", 0, 10), ("ROOMY", 2, 100), ("SNUG", 6, 10)]
    {
        let slots: Vec<u64> = (0..room).map(|place| if place < size { boxed } else { 0 }).collect();
        let array = if room == 0 { shared } else { heap.object_array(objects, &slots) };
        let list = heap.instance(list, &[array, size]);
        heap.set_static(holder, name, list);
    }
    let opened = Opened::new(&heap.write(Framing::default()).bytes);
    opened.engine.set_layout(opened.dump().id, Some(hg_protocol::Layout::MODES[0].0));
    let sparse = waste(&opened.analysed(), WasteKind::Sparse);
    // Three lists and one array of their own; 98 slots; and a box, less what a long takes over a reference.
    assert_eq!(sparse.totals[2..], [3 * 24 + 56, 98 * 4, 24 - 4].map(Some));
    assert_eq!(sparse.holders[0].0, "p.Holder.ROOMY");
}

#[test]
fn suspects_are_apart_and_say_when_only_soft_references_hold_them() {
    let mut heap = Heap::default();
    let reference = heap.class("java.lang.ref.Reference", Heap::OBJECT, &[("referent", Reference)]);
    let soft = heap.class("java.lang.ref.SoftReference", reference, &[]);
    let service = heap.class(
        "p.Service",
        Heap::OBJECT,
        &[("images", Reference), ("log", Reference), ("name", Reference)],
    );
    let [images, log, name, cached] =
        [5 * MIB, 3 * MIB, 8, 2 * MIB].map(|bytes| heap.primitive_array(Byte, &vec![0; bytes]));
    let one = heap.instance(service, &[images, log, name]);
    let softly = heap.instance(soft, &[cached]);
    heap.set_static(service, "INSTANCE", one);
    heap.set_static(service, "CACHE", softly);
    let suspects = diagnosis(&open(&heap)).suspects;
    let found: Vec<_> = suspects
        .iter()
        .map(|one| (&*one.held_by, one.retained_bytes as usize / MIB, one.soft_only))
        .collect();
    assert_eq!(
        found,
        [("p.Service.images", 5, false), ("p.Service.log", 3, false), ("p.Service.CACHE", 2, true)]
    );
}
