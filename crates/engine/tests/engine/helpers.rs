//! What helpers read, digest or survey gives the answers that the engine finds alone.

use hg_protocol::{Matches, Phase, Rows, Search, Subject, WasteKind, ask};
use hg_testkit::ValueType::{Byte, Char, Int, Long, Reference};
use hg_testkit::{Framing, Heap, MemoryHost, Opened};
use pollster::block_on;
use proptest::prelude::*;

use crate::fixes::waste;
use crate::random::{framing, in_pieces, seeded};
use crate::tangle::tangle;

const MIB: usize = 1 << 20;

/// Asks one engine that has helpers and one that has none, and returns what both said.
fn agreed<T: PartialEq + std::fmt::Debug>([helped, alone]: &[Opened; 2], ask: impl Fn(&Opened) -> T) -> T {
    let earlier_jobs = helped.host.delegated.get();
    let answer = ask(helped);
    assert!(helped.host.delegated.get() > earlier_jobs, "no helper was asked for {answer:?}");
    assert_eq!(answer, ask(alone));
    answer
}

fn both(helped: MemoryHost, bytes: &[u8], phase: Phase) -> [Opened; 2] {
    [helped, MemoryHost::default()].map(|host| Opened::on(host, bytes).analysed_to(phase))
}

fn search(opened: &Opened, text: &str, is_pattern: bool) -> Matches {
    opened.ask(ask::Strings { search: Search { text: text.into(), is_pattern }, units: 60, rows: Rows::ALL })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn waste_and_searches_do_not_depend_on_the_helpers(
        texts in prop::collection::vec(("[abé]{0,4}", 0..5_u8), 40..90),
        framing in framing(),
        piece_bytes in 60..900_u64,
        losing_every in 2..9_usize,
    ) {
        let mut heap = Heap::default();
        let string = heap.class("java.lang.String", Heap::OBJECT, &[("value", Reference), ("coder", Byte)]);
        let fields = [("elementData", Reference), ("size", Int)];
        let list = heap.class("java.util.ArrayList", Heap::OBJECT, &fields);
        let objects = heap.class("java.lang.Object[]", Heap::OBJECT, &[]);
        for (text, form) in &texts {
            let units = text.encode_utf16();
            let latin = Vec::from_iter(units.clone().map(|unit| unit as u8));
            let wide = Vec::from_iter(units.clone().flat_map(u16::to_le_bytes));
            let object = match form {
                0 => heap.primitive_array(Byte, text.as_bytes()),
                1 => heap.primitive_array(Char, &Vec::from_iter(units.flat_map(u16::to_be_bytes))),
                _ => {
                    let array = heap.primitive_array(Byte, if *form == 2 { &wide } else { &latin });
                    heap.instance(string, &[array, u64::from(*form == 2)])
                }
            };
            let slots = heap.object_array(objects, &[object, 0, 0].repeat(1 + 9 * text.len()));
            let holder = heap.instance(list, &[slots, 1]);
            heap.root(holder);
        }
        let helped = MemoryHost { losing_every, ..in_pieces(piece_bytes) };
        let opened = both(helped, &heap.write(framing).bytes, Phase::Dominators);
        agreed(&opened, |opened| WasteKind::ALL.map(|kind| waste(opened, kind)));
        for (wanted, is_pattern, plain) in [("éa", false, "éa"), ("b{2}", true, "bb")] {
            let found = agreed(&opened, |opened| search(opened, wanted, is_pattern));
            let forms = texts.iter().filter(|(text, _)| text.contains(plain)).map(|&(_, form)| form);
            let (arrays, strings): (Vec<_>, Vec<_>) = forms.partition(|&form| form < 2);
            prop_assert_eq!((found.count, found.array_count), (strings.len() as u64, arrays.len() as u64));
        }
    }

    #[test]
    fn the_dominator_tree_does_not_depend_on_the_partner(tangle in tangle(), losing_every in 2..12_usize) {
        let (heap, oracle) = tangle.build();
        let helped = MemoryHost { losing_every, ..in_pieces(u64::MAX - 1) };
        agreed(&both(helped, &heap.write(Framing::default()).bytes, Phase::Link), |opened| {
            block_on(opened.engine.analyse(&opened.host, opened.dump().id, Phase::Dominators)).unwrap();
            let retained = |&object| opened.details(object, &[]).summary.retained.unwrap();
            let sizes = Vec::from_iter(oracle.class_by_object.keys().map(retained));
            (opened.tree(Subject::Dominated(None)), sizes)
        });
    }
}

#[test]
fn helpers_hash_and_search_long_arrays_to_their_ends() {
    let mut heap = Heap::default();
    // The word lies across two pieces, but for the last one.
    for at in [2 * MIB - 3, 2 * MIB - 3, 2 * MIB + 40] {
        let mut bytes = vec![b'.'; 2 * MIB + 46];
        bytes[at..at + 6].copy_from_slice(b"needle");
        let array = heap.primitive_array(Byte, &bytes);
        heap.root(array);
    }
    let opened = both(in_pieces(100_000), &heap.write(Framing::default()).bytes, Phase::Dominators);
    let waste = agreed(&opened, |opened| waste(opened, WasteKind::Arrays));
    assert_eq!(Vec::from_iter(waste.rows.iter().map(|row| row.count)), [2]);
    let found = agreed(&opened, |opened| search(opened, "needle", false));
    assert_eq!(found.rows.iter().filter(|row| row.value.contains("needle")).count(), 3);
}

#[test]
fn helpers_read_a_query_s_values_where_those_lie_far_apart() {
    let mut heap = Heap::default();
    let class = heap.class("p.Order", Heap::OBJECT, &[("number", Long)]);
    for number in 0..1000 {
        heap.instance(class, &[number]);
        heap.primitive_array(Byte, &[0; 200]);
    }
    let bytes = heap.write(Framing::default()).bytes;
    for losing_every in [usize::MAX, 7] {
        let opened = both(MemoryHost { losing_every, ..in_pieces(9000) }, &bytes, Phase::Link);
        let query = "SELECT o.number FROM p.Order o WHERE o.number < 1 OR o.number = 400 OR o.number > 998";
        assert_eq!(agreed(&opened, |opened| opened.query_rows(query)), ["0", "400", "999"]);
    }
}

#[test]
fn what_the_helpers_found_is_not_read_again() {
    let dump = |letter: u8, step: u64| {
        let mut heap = Heap::default();
        let class = heap.class("p.Order", Heap::OBJECT, &[("number", Long), ("note", Reference)]);
        for number in 0..200 {
            let note = heap.primitive_array(Byte, &[letter + (number * step % 2) as u8; 200]);
            let order = heap.instance(class, &[number * step, note]);
            heap.root(order);
        }
        heap.write(Framing::default()).bytes
    };
    let mut opened = Opened::on(in_pieces(5000), &dump(b'a', 1)).analysed();
    opened.host.helpers_file = Some(dump(b'x', 2));
    assert_eq!(search(&opened, "xxx", false).array_count, 200);
    assert_eq!(Vec::from_iter(waste(&opened, WasteKind::Arrays).rows.iter().map(|row| row.count)), [200]);
    assert_eq!(opened.query_rows("SELECT * FROM p.Order o WHERE o.number >= 200").len(), 100);
}

#[test]
fn the_partner_s_dominators_are_not_found_again() {
    let mut heap = Heap::default();
    let class = heap.class("p.Link", Heap::OBJECT, &[("next", Reference), ("after_next", Reference)]);
    let [last, _] = (0..100_000).fold([0, 0], |earlier, _| [heap.instance(class, &earlier), earlier[0]]);
    heap.root(last);
    let opened = both(in_pieces(u64::MAX - 1), &heap.write(Framing::default()).bytes, Phase::Link);
    let [helped, alone] = opened.map(|opened| {
        opened.host.own_bytes.set(0);
        opened.analysed_to(Phase::Dominators).host.own_bytes.get()
    });
    assert!(helped < alone, "the engine took {helped} steps with a partner, and {alone} without");
}
