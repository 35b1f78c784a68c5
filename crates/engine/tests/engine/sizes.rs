//! When addresses correct the formula, and when they do not.

use hg_protocol::{Certainty, Layout, LayoutBasis};
use hg_testkit::{Framing, Heap, Opened, ValueType};

use crate::counting::links;

/// Five cells of 24 bytes by formula, each followed by `hole` unused bytes.
fn cells(hole: u64) -> Opened {
    let mut heap = links(10);
    (0..100).for_each(|length| _ = heap.primitive_array(ValueType::Byte, &vec![0; length]));
    let cell = heap.class("p.Cell", Heap::OBJECT, &[("value", ValueType::Long)]);
    for _ in 0..5 {
        heap.instance(cell, &[]);
        heap.hole(hole);
    }
    heap.instance(Heap::OBJECT, &[]);
    Opened::new(&heap.write(Framing::default()).bytes)
}

#[test]
fn a_collectors_holes_are_not_charged_to_objects_but_contended_padding_is() {
    for (hole, bytes, certainty) in [(40, 120, Certainty::Exact), (256, 1400, Certainty::Estimate)] {
        let listing = &cells(hole).listings(&["p.Cell"], false, 0)[0];
        assert_eq!((listing.shallow_bytes, listing.certainty), (bytes, certainty));
    }
}

#[test]
fn alignment_is_inferred() {
    for alignment in Layout::ALIGNMENTS {
        let mut heap = Heap::new(8, Layout::MODES[0].0.with_alignment(alignment));
        (0..600).for_each(|length| _ = heap.primitive_array(ValueType::Byte, &vec![0; length]));
        let opened = Opened::new(&heap.write(Framing::default()).bytes);
        assert_eq!(
            (opened.dump().layout.alignment, opened.histogram()),
            (alignment, heap.histogram(usize::MAX))
        );
    }
}

#[test]
fn counter_ids_fall_back_on_the_formula_and_say_so() {
    let mut heap = Heap::default();
    heap.has_counter_ids = true;
    (0..100).for_each(|length| _ = heap.primitive_array(ValueType::Int, &vec![0; length]));
    let opened = Opened::new(&heap.write(Framing::default()).bytes);
    assert_eq!(
        (opened.dump().layout_basis, opened.histogram()),
        (LayoutBasis::Assumed, heap.histogram(usize::MAX))
    );
    assert!(opened.problems()[0].contains("not addresses"));
}

#[test]
fn an_override_resizes_everything_and_can_be_undone() {
    let opened = cells(0).indexed();
    let link_bytes = || {
        (opened.histogram()["p.Link"].1, opened.listings(&["p.Link"], false, 1)[0].objects[0].shallow_bytes)
    };
    opened.engine.set_layout(opened.dump().id, "16/8/24/8".parse().ok());
    assert_eq!((link_bytes(), opened.dump().layout_basis), ((320, 32), LayoutBasis::Overridden));
    opened.engine.set_layout(opened.dump().id, None);
    assert_eq!((link_bytes(), opened.dump().layout_basis), ((240, 24), LayoutBasis::Inferred));
}
