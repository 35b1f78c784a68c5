//! Edges that are drafted while indexing equal those that are read afterwards.

use hg_protocol::{Address, Phase, Rows, Subject, ask};
use hg_testkit::{Framing, Heap, MemoryHost, Opened, ValueType, Written, gzip};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::random::{framing, in_pieces, seeded};
use crate::tangle::tangle;

/// Each object's references by name, and the dump's totals.
fn references(opened: &Opened, objects: impl Iterator<Item = u64>) -> Vec<String> {
    let dump = opened.dump();
    let totals = format!("{:?}", (dump.reachability, dump.missing_references, dump.is_partial));
    let of = |object| {
        let view = Subject::References(Address(object)).into();
        format!("{:?}", opened.try_ask(ask::Tree { view, rows: Rows::ALL }))
    };
    objects.map(of).chain([totals]).collect()
}

/// Links the dump both ways. Returns the first, and whether that read much of the dump twice after counting
/// it.
fn linked_both_ways(bytes: &[u8], objects: &[u64]) -> (Opened, bool) {
    let drafted = Opened::new(&gzip(bytes, usize::MAX)).analysed_to(Phase::Link);
    let readings = drafted.host.copy_read_bytes.get() as f64 / bytes.len() as f64;
    let read = Opened::new(bytes).indexed().analysed_to(Phase::Link);
    assert_eq!(references(&drafted, objects.iter().copied()), references(&read, objects.iter().copied()));
    (drafted, readings > 1.2)
}

/// Each link holds the one before, and lies so far after it. Returns the first and the last.
fn chain(links: usize, gap: u64) -> (Written, [u64; 2]) {
    let mut heap = Heap::default();
    let class = heap.class("p.Link", Heap::OBJECT, &[("next", ValueType::Reference)]);
    let first = heap.instance(class, &[0]);
    let last = (1..links).fold(first, |before, _| {
        heap.hole(gap);
        heap.instance(class, &[before])
    });
    heap.root(last);
    (heap.write(Framing::default()), [first, last])
}

fn retained_objects(opened: Opened, object: u64) -> u64 {
    opened.analysed().details(object, &[]).summary.retained.unwrap().objects
}

#[test]
fn indexing_and_linking_read_the_file_once_unless_the_addresses_lie_too_far_apart() {
    const LINKS: usize = 50_000;
    for (gap, is_given_up) in [(0, false), (3, false), (300 << 10, false), (400 << 10, true)] {
        let (dump, ends) = chain(LINKS, gap);
        let (opened, has_read_twice) = linked_both_ways(&dump.bytes, &ends);
        assert_eq!(has_read_twice, is_given_up, "with gaps of {gap}");
        assert_eq!(retained_objects(opened, ends[1]), LINKS as u64);
    }
}

#[test]
fn arrays_of_any_length_keep_their_elements_and_their_extra_edges() {
    // The link phase reads long arrays itself. With too many of their elements, it reads everything.
    for (length, is_given_up) in [(1000, false), (100_000, false), (530_000, false), (2_100_000, true)] {
        let mut heap = Heap::default();
        let class = heap.class("p.Leaf[]", Heap::OBJECT, &[]);
        let [first, last, local, loader] = [(); 4].map(|()| heap.instance(Heap::OBJECT, &[]));
        heap.set_loader(class, loader);
        let mut elements = vec![0; length];
        (elements[1], elements[2]) = (first, 0x6000_0000);
        let inner = heap.object_array(class, &elements);
        // What is read twice without a draft.
        let filler = heap.class("p.Filler", Heap::OBJECT, &[("next", ValueType::Reference); 400]);
        (0..6000).for_each(|_| _ = heap.instance(filler, &[]));
        (elements[0], elements[length - 3]) = (inner, last);
        let outer = heap.object_array(class, &elements);
        let holder = heap.object_array(class, &[outer, 0]);
        heap.thread(outer, &[local, holder]);
        let bytes = heap.write(Framing::default()).bytes;
        let (opened, has_read_twice) = linked_both_ways(&bytes, &[inner, outer, holder, loader]);
        assert_eq!(has_read_twice, is_given_up, "with {length} elements");
        // The test kit writes a root that names no object.
        assert_eq!(opened.dump().missing_references, Some(3));
        // With the class object.
        assert_eq!(retained_objects(opened, outer), 8);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn however_the_file_is_split_or_corrupt(
        tangle in tangle(),
        framing in framing(),
        piece_bytes in 40..900_u64,
        losing_every in 2..9_usize,
        edits in prop::collection::vec((any::<Index>(), any::<u8>()), 0..3),
    ) {
        let (heap, oracle) = tangle.build();
        let Written { mut bytes, objects, .. } = heap.write(framing);
        for (place, byte) in edits {
            let object = place.get(&objects);
            bytes[object.start + usize::from(byte) % object.len()] ^= byte;
        }
        let host = MemoryHost { losing_every, ..in_pieces(piece_bytes) };
        let [drafted, read] = [Opened::on(host, &bytes), Opened::new(&bytes)];
        prop_assume!(read.has_dump());
        let [drafted, read] = [drafted, read.indexed()].map(|opened| {
            references(&opened.analysed_to(Phase::Link), oracle.class_by_object.keys().copied())
        });
        prop_assert_eq!(drafted, read);
    }
}
