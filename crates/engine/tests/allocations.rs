//! What one more object costs at the peak of each phase, which decides how large a dump fits in a tab.

use hg_protocol::Phase;
use hg_testkit::ValueType::{Byte, Int, Long, Reference};
use hg_testkit::{Framing, Heap, MemoryHost, Opened};

/// Bytes per object, with all that the earlier phases keep. `docs/architecture.md` has the same figures.
const BUDGETS: [(Phase, f64); Phase::ALL.len()] = [
    (Phase::Count, 0.0),
    (Phase::Index, 7.5),
    (Phase::Link, 22.8),
    (Phase::Dominators, 26.54),
    (Phase::ClassSizes, 31.9),
];
/// Either way, so that a saving is written into the budget and cannot be lost again unseen.
const TOLERANCE: f64 = 0.25;
const SESSIONS_PER_CUSTOMER: usize = 4;

struct Dump {
    bytes: Vec<u8>,
    objects: u64,
}

/// A map of sessions with their strings and orders. Sessions share customers, and orders point back at
/// their session, so that there are junctions and cycles. Each session leaves one string as garbage.
fn server(sessions: usize) -> Dump {
    let mut heap = Heap::default();
    let mut class = |name, fields: &[_]| heap.class(name, Heap::OBJECT, fields);
    let string = class("java.lang.String", &[("value", Reference), ("hash", Int)]);
    let array = class("java.lang.Object[]", &[]);
    let list = class("java.util.ArrayList", &[("elementData", Reference), ("size", Int)]);
    let map = class("java.util.HashMap", &[("table", Reference), ("size", Int)]);
    let node =
        class("java.util.HashMap$Node", &[("key", Reference), ("value", Reference), ("next", Reference)]);
    let customer = class("shop.Customer", &[("name", Reference)]);
    let order = class("shop.Order", &[("session", Reference), ("note", Reference), ("cents", Long)]);
    let session = class("shop.Session", &[("id", Reference), ("customer", Reference), ("orders", Reference)]);
    let text = |heap: &mut Heap, length: usize| {
        let bytes = heap.primitive_array(Byte, &vec![b'x'; length]);
        heap.instance(string, &[bytes])
    };

    let mut table = vec![0; sessions];
    let mut owner = 0;
    for number in 0..sessions {
        if number % SESSIONS_PER_CUSTOMER == 0 {
            let name = text(&mut heap, 5 + number % 23);
            owner = heap.instance(customer, &[name]);
        }
        text(&mut heap, number % 200);
        let id = text(&mut heap, 32);
        let note = text(&mut heap, number % 61);
        // A session takes 24 bytes, and its list comes right after it.
        let own = heap.instance(session, &[id, owner, heap.next_address() + 24]);
        heap.instance(list, &[heap.next_address() + 24, 2]);
        let first = heap.next_address() + 56;
        heap.object_array(array, &[first, first + 32, 0, 0, 0, 0, 0, 0, 0, 0]);
        assert_eq!(heap.instance(order, &[own, note]), first);
        assert_eq!(heap.instance(order, &[own]), first + 32);
        let bucket = &mut table[(number.wrapping_mul(0x9e37_79b9) >> 8) % sessions];
        *bucket = heap.instance(node, &[id, own, *bucket]);
    }
    let table = heap.object_array(array, &table);
    let all = heap.instance(map, &[table, sessions as u64]);
    heap.set_static(session, "ALL", all);
    let written = heap.write(Framing { segment_bytes: Some(1 << 20), ..Framing::default() });
    Dump { objects: written.objects.len() as u64, bytes: written.bytes }
}

fn peak_bytes_by_phase(file: &[u8]) -> Vec<i64> {
    let mut opened = Opened::default();
    // The test kit's copy of the file stands for one on disk, and is left out.
    let mut kept = -(file.len() as i64);
    let mut peaks = Vec::new();
    for (phase, _) in BUDGETS {
        let cost = allocation_counter::measure(|| {
            let before = std::mem::take(&mut opened);
            opened = if phase == Phase::Count { before.and(file) } else { before.analysed_to(phase) };
        });
        peaks.push(kept + cost.bytes_max as i64);
        kept += cost.bytes_current;
    }
    assert_eq!(opened.problems(), [""; 0]);
    peaks
}

/// With the edges drafted while indexing, in parts that are small beside the dump.
fn peak_bytes_straight_to_link(file: &[u8]) -> i64 {
    let opened = Opened::on(MemoryHost { piece_bytes: 100_000, ..MemoryHost::default() }, file);
    allocation_counter::measure(|| assert!(opened.analysed_to(Phase::Link).dump().has(Phase::Link))).bytes_max
        as i64
}

#[test]
fn each_phase_takes_its_bytes_per_object() {
    // Only what this thread allocates is counted.
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    // Buffers and class tables are the same for both sizes, and so drop out of the difference.
    let small = server(32_768);
    let large = server(65_536);
    let added_objects = (large.objects - small.objects) as f64;
    let small_peaks = peak_bytes_by_phase(&small.bytes);
    let large_peaks = peak_bytes_by_phase(&large.bytes);

    let growths = large_peaks.iter().zip(small_peaks).map(|(large, small)| large - small);
    let straight = peak_bytes_straight_to_link(&large.bytes) - peak_bytes_straight_to_link(&small.bytes);

    let mut off_budget = Vec::new();
    for ((phase, budget), growth) in
        BUDGETS.into_iter().zip(growths).chain([(BUDGETS[Phase::Link as usize], straight)])
    {
        let bytes = growth as f64 / added_objects;
        if (bytes - budget).abs() > TOLERANCE {
            off_budget.push(format!("{phase:?} takes {bytes:.2} bytes per object, not {budget}"));
        }
    }
    assert_eq!(off_budget, [""; 0]);
}
