//! Whole dumps give the planted histogram, however they are written and split.

use std::cell::Cell;
use std::rc::Rc;

use hg_protocol::{LayoutBasis, Phase, PhaseState};
use hg_source::{Source, unpack_members};
use hg_testkit::{Framing, Heap, MemoryHost, Opened, ValueType, gunzip, gzip, record};
use proptest::prelude::*;

use crate::random::{framing, in_pieces, plan, seeded};

pub(crate) fn links(count: usize) -> Heap {
    let mut heap = Heap::default();
    let link =
        heap.class("p.Link", Heap::OBJECT, &[("position", ValueType::Int), ("next", ValueType::Reference)]);
    (0..count).fold(0, |next, position| heap.instance(link, &[position as u64, next]));
    heap
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_split_gives_the_planted_histogram(
        plan in plan(),
        framing in framing(),
        piece in 200..9000_u64,
        losing_every in 2..30_usize,
    ) {
        let heap = plan.heap();
        let opened =
            Opened::on(MemoryHost { losing_every, ..in_pieces(piece) }, &heap.write(framing).bytes).indexed();
        prop_assert_eq!(opened.problems(), [""; 0]);
        prop_assert_eq!(
            (opened.dump().layout, opened.dump().layout_basis),
            (plan.layout, LayoutBasis::Inferred)
        );
        prop_assert_eq!(opened.histogram(), heap.histogram(usize::MAX));

        let listed = &opened.listings(&["java.lang.Object"], true, u64::MAX)[0].objects;
        prop_assert_eq!(listed.len() as u64, opened.dump().objects);
        prop_assert_eq!(
            listed.iter().map(|object| object.shallow_bytes).sum::<u64>(),
            opened.dump().shallow_bytes
        );
    }

    #[test]
    fn an_index_from_parts_equals_that_from_one_walk(
        plan in plan(),
        framing in framing(),
        piece in 200..9000_u64,
        losing_every in 2..30_usize,
    ) {
        let bytes = plan.heap().write(framing).bytes;
        let objects =
            |host| Opened::on(host, &bytes).indexed().listings(&["java.lang.Object"], true, u64::MAX);
        let helped = MemoryHost { losing_every, ..in_pieces(piece) };
        prop_assert_eq!(objects(helped), objects(MemoryHost::default()));
    }

    #[test]
    fn helpers_unpack_just_what_one_thread_does(
        plan in plan(),
        member in 40..3000_usize,
        piece in 50..4000_u64,
        losing_every in 2..30_usize,
        damage in prop::option::of(any::<prop::sample::Index>()),
    ) {
        let mut packed = gzip(&plan.heap().write(Framing::default()).bytes, member);
        if let Some(place) = damage.map(|damage| damage.index(packed.len())) {
            packed[place] ^= 0x55;
        }
        let read = |host| {
            let opened = Opened::on(host, &packed);
            (opened.problems(), opened.has_dump().then(|| opened.histogram()))
        };
        prop_assert_eq!(read(MemoryHost { losing_every, ..in_pieces(piece) }), read(MemoryHost::default()));
    }

    #[test]
    fn gzip_members_may_end_anywhere(plan in plan(), framing in framing(), member in 9..5000_usize) {
        let heap = plan.heap();
        let opened = Opened::new(&gzip(&heap.write(framing).bytes, member * 4)).indexed();
        prop_assert_eq!(opened.histogram(), heap.histogram(usize::MAX));
        prop_assert!(opened.dump().has(Phase::Index));
    }
}

#[test]
fn workers_do_the_counting_even_in_one_giant_record() {
    for segment_bytes in [None, Some(10_000)] {
        let bytes = links(20_000).write(Framing { segment_bytes, ..Framing::default() }).bytes;
        let opened = Opened::on(in_pieces(50_000), &bytes);
        assert_eq!(opened.histogram()["p.Link"], (20_000, 480_000));
        assert!(
            opened.host.own_bytes.get() < 1000,
            "{} bytes were walked in order",
            opened.host.own_bytes.get()
        );
    }
}

#[test]
fn a_worker_does_not_search_through_a_giant_array() {
    let mut heap = links(10);
    heap.primitive_array(ValueType::Byte, &vec![0; 40 << 20]);
    heap.instance(Heap::OBJECT, &[]);
    let opened = Opened::on(in_pieces(16 << 20), &heap.write(Framing::default()).bytes);
    assert_eq!(opened.histogram(), heap.histogram(usize::MAX));
    assert!(opened.host.searched_bytes.get() < 6 << 20, "{} bytes", opened.host.searched_bytes.get());
}

#[test]
fn several_dumps_in_a_file_stay_apart() {
    for segment_bytes in [None, Some(500)] {
        let [first, second] =
            [100, 250].map(|count| links(count).write(Framing { segment_bytes, ..Framing::default() }).bytes);
        // With and without a header of its own.
        for bytes in [[&first[..], &second[31..]].concat(), [first, second].concat()] {
            let opened = Opened::on(in_pieces(700), &bytes).indexed();
            let dumps = opened.engine.session().dumps;
            assert_eq!(dumps.iter().map(|dump| dump.objects).collect::<Vec<_>>(), [102, 252]);
            assert_eq!(dumps[1].name, "file (dump 2 of 2)");
            assert_eq!((opened.problems(), opened.dump().phases[0].clone()), (vec![], PhaseState::Ready));
        }
    }
}

#[test]
fn too_many_dumps_are_refused() {
    let mut bytes = links(1).write(Framing::default()).bytes;
    bytes.extend(record(0x0C, &[]).repeat(100_000));
    let opened = Opened::new(&bytes);
    assert!(!opened.has_dump() && opened.problems()[0].contains("limit of 1,000 dumps"));
}

#[test]
fn cancelling_leaves_nothing_half_open() {
    let bytes = links(20_000).write(Framing::default()).bytes;
    let patient_for = |bytes| MemoryHost { patience: Cell::new(bytes), ..MemoryHost::default() };
    assert!(!Opened::on(patient_for(300_000), &bytes).has_dump());

    let opened = Opened::on(patient_for(bytes.len() as u64 + 300_000), &bytes).indexed();
    assert_eq!(opened.dump().state(Phase::Index), &PhaseState::Missing);
    opened.host.patience.set(u64::MAX);
    assert!(opened.indexed().dump().has(Phase::Index));
}

#[test]
fn full_storage_costs_the_instances_but_not_the_histogram() {
    let packed = gzip(&links(20_000).write(Framing::default()).bytes, usize::MAX);
    let opened =
        Opened::on(MemoryHost { scratch_bytes: 100_000, ..MemoryHost::default() }, &packed).indexed();
    assert_eq!(opened.histogram()["p.Link"].0, 20_000);
    let index = opened.dump().state(Phase::Index).clone();
    assert!(matches!(index, PhaseState::Failed(problem) if problem.message.contains("Unpack file")));
}

#[test]
fn more_classes_than_two_bytes_can_number_are_listed() {
    let mut heap = Heap::default();
    let add = |number| {
        let class = heap.class(&format!("C{number}"), Heap::OBJECT, &[]);
        heap.instance(class, &[])
    };
    let objects = Vec::from_iter((0..70_000).map(add));
    let bytes = heap.write(Framing::default()).bytes;
    // An instance takes 25 bytes, so the first piece has 68,000 of them.
    for host in [MemoryHost::default(), in_pieces(1_700_000)] {
        let opened = Opened::on(host, &bytes).indexed();
        for number in [66_000, 69_999] {
            let listing = &opened.listings(&[&format!("C{number}")], false, 9)[0];
            assert_eq!(listing.objects[0].address.0, objects[number]);
        }
    }
}

#[test]
fn a_helper_unpacks_members_that_take_several_reads() {
    let mut heap = Heap::default();
    let mut state = 1_u32;
    let mut noise = || {
        state = state.wrapping_mul(747_796_405).wrapping_add(1);
        (state >> 24) as u8
    };
    for _ in 0..30 {
        heap.primitive_array(ValueType::Byte, &Vec::from_iter((0..100_000).map(|_| noise())));
    }
    let bytes = heap.write(Framing::default()).bytes;
    let packed = gzip(&bytes, 400_000);
    let range = 500_000..1_300_000;
    let mut stream = Rc::new(packed.clone()).stream();
    let (members, unpacked) = pollster::block_on(unpack_members(&mut *stream, &range)).unwrap();
    assert!(unpacked == bytes[800_000..1_600_000]);
    assert!(gunzip(&packed[members.start as usize..members.end as usize]) == unpacked);
}

#[test]
fn helpers_do_the_indexing_and_the_unpacking() {
    let bytes = links(20_000).write(Framing::default()).bytes;
    let indexed = Opened::on(in_pieces(50_000), &bytes).indexed();
    assert!(indexed.host.delegated.get() >= bytes.len() / 100_000);
    assert!(indexed.host.own_bytes.get() < bytes.len() as u64 * 11 / 10, "the file was walked once more");

    let packed = gzip(&bytes, 10_000);
    let unpacked = Opened::on(in_pieces(9000), &packed);
    assert_eq!(unpacked.histogram(), indexed.histogram());
    assert!(unpacked.host.delegated.get() >= packed.len() / 10_000);
    assert_eq!(Opened::on(in_pieces(9000), &gzip(&bytes, usize::MAX)).host.delegated.get(), 0);
}
