//! The phases after counting, when they are cancelled, short of memory, or given a damaged dump.

use hg_protocol::{
    Address, ClassView, Grouping, InstanceView, Phase, PhaseState, Rows, Selection, Selector, Subject,
    TreeView, ask,
};
use hg_testkit::{Framing, Heap, MemoryHost, Opened, ValueType, Written};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::random::seeded;
use crate::tangle::tangle;

const LINKS: u64 = 100_000;

/// The address is that of the head, which is written first.
fn chain() -> (Written, u64) {
    let mut heap = Heap::default();
    let class = heap.class("p.Link", Heap::OBJECT, &[("next", ValueType::Reference)]);
    let head = heap.next_address();
    for left in (0..LINKS).rev() {
        heap.instance(class, &[if left > 0 { heap.next_address() + 16 } else { 0 }]);
    }
    heap.set_static(class, "HEAD", head);
    (heap.write(Framing::default()), head)
}

fn retained_objects(opened: &Opened, object: u64) -> u64 {
    opened.details(object, &[]).summary.retained.unwrap().objects
}

#[test]
fn every_phase_can_be_cancelled_and_resumed() {
    let (dump, head) = chain();
    let mut opened = Opened::new(&dump.bytes);
    for phase in Phase::ALL.into_iter().filter(|&phase| phase != Phase::Count) {
        opened.host.patience.set(LINKS / 2);
        opened = opened.analysed_to(phase);
        assert_eq!(opened.dump().state(phase), &PhaseState::Missing, "{phase:?}");
        assert_eq!(opened.histogram()["p.Link"], (LINKS, 16 * LINKS));
        opened.host.patience.set(u64::MAX);
        opened = opened.analysed_to(phase);
        assert!(opened.dump().has(phase), "{phase:?}");
    }
    assert_eq!(retained_objects(&opened, head), LINKS);
}

#[test]
fn a_dump_that_is_too_big_keeps_its_histogram_and_says_what_to_do() {
    let (dump, _) = chain();
    for (bytes_per_object, ready) in [(1, 1), (10, 2), (19, 3)] {
        let host = MemoryHost { memory_limit: Some(bytes_per_object * LINKS), ..MemoryHost::default() };
        let opened = Opened::on(host, &dump.bytes).analysed();
        assert_eq!(Phase::ALL.into_iter().filter(|&phase| opened.dump().has(phase)).count(), ready);
        let PhaseState::Failed(problem) = opened.dump().state(Phase::Dominators).clone() else { panic!() };
        assert!(problem.message.contains("too big") && problem.message.contains("heapglass serve"));
        assert_eq!(opened.histogram()["p.Link"].0, LINKS);
    }
}

#[test]
fn a_cut_dump_gets_partial_retained_sizes() {
    let (dump, head) = chain();
    let opened = Opened::new(&dump.bytes[..dump.objects[700].start + 3]).analysed();
    assert_eq!(retained_objects(&opened, head), 700);
    assert_eq!((opened.dump().is_partial, opened.dump().missing_references), (true, Some(1)));
    assert!(!Opened::new(&dump.bytes).analysed().dump().is_partial);
}

#[test]
fn a_thread_needs_no_name_holder_or_stack() {
    let mut heap = Heap::default();
    let [thread, local] = [(); 2].map(|()| heap.instance(Heap::OBJECT, &[]));
    heap.thread(thread, &[local]);
    let opened = Opened::new(&heap.write(Framing::default()).bytes).analysed();
    let threads = opened.ask(ask::Threads { view: Default::default(), by_name: false, limit: u32::MAX });
    let [only] = &threads[..] else { panic!("{threads:?}") };
    assert_eq!(
        (&*only.name, only.retained_bytes, only.other_locals[0].address),
        ("", Some(32), Address(local))
    );
    assert_eq!(opened.tree(Subject::Threads(Default::default())).rows[0].label, "(no name)");
}

/// Opens each tree three levels deep. Returns how many rows there were.
fn explore(opened: &Opened) -> usize {
    let all = Selection { selectors: vec![Selector::All], ..Selection::default() };
    let view = InstanceView { selection: all.clone(), ..InstanceView::default() };
    let objects = opened.ask(ask::Instances { view, rows: Rows::ALL });
    opened.rows(ClassView { grouping: Grouping::Loader, ..ClassView::default() });
    opened.ask(ask::Icicle { zoom: None });
    opened.ask(ask::Threads { view: Default::default(), by_name: false, limit: u32::MAX });
    let excluded = || vec!["p.A".to_string()];
    let mut subjects = vec![
        Subject::Dominated(None),
        Subject::Threads(Default::default()),
        Subject::Loaders,
        Subject::MergedPaths(all, excluded()),
    ];
    for address in objects.rows.iter().step_by(3).map(|row| row.address) {
        opened.details(address.0, &[]);
        subjects.extend(
            [Subject::Fields, Subject::References, Subject::Referrers].map(|subject| subject(address)),
        );
        subjects.push(Subject::Path(address, excluded()));
    }
    let open = |subject: Subject| {
        let mut view = TreeView::from(subject);
        for _ in 0..2 {
            let rows = opened.tree(view.clone()).rows;
            view.toggled.extend(rows.iter().filter(|row| row.is_open == Some(false)).map(|row| row.key));
        }
        opened.tree(view).rows.len()
    };
    subjects.into_iter().map(open).sum()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_corrupt_dump_gets_through_every_phase_and_view(
        tangle in tangle(),
        edits in prop::collection::vec(
            (any::<Index>(), any::<bool>(), prop_oneof![any::<u8>(), Just(0), Just(0xFF)]),
            1..8,
        ),
    ) {
        let Written { mut bytes, objects, .. } = tangle.build().0.write(Framing::default());
        for (place, is_in_objects, byte) in edits {
            let first = if is_in_objects { objects[0].start } else { 0 };
            let at = first + place.index(bytes.len() - first);
            bytes[at] = byte;
        }
        let opened = Opened::new(&bytes);
        prop_assume!(opened.has_dump());
        let opened = opened.analysed();
        let dump = opened.dump();
        prop_assert!(Phase::ALL.into_iter().all(|phase| dump.has(phase)), "{:?}", dump.phases);
        prop_assert_eq!(
            dump.reachability.unwrap().iter().map(|totals| totals.instances).sum::<u64>(),
            dump.objects
        );
        prop_assert!(explore(&opened) > 0);
    }
}
