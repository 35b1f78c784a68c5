//! The answers are the same when the columns are kept outside the program's memory, as a tab keeps those of
//! its largest dumps. The store is the whole program's, so this test is a program of its own.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use hg_engine::{FarCells, FarStore};
use hg_protocol::{Rows, ask};
use hg_testkit::ValueType::{Byte, Reference};
use hg_testkit::{Framing, Heap, MemoryHost, Opened};

static COLUMNS: AtomicUsize = AtomicUsize::new(0);

struct Elsewhere(Vec<u32>);

impl FarCells for Elsewhere {
    fn get(&self, place: usize) -> u32 {
        self.0[place]
    }

    fn set(&mut self, place: usize, cell: u32) {
        self.0[place] = cell;
    }

    fn read(&self, first: usize, cells: &mut [u32]) {
        cells.copy_from_slice(&self.0[first..][..cells.len()]);
    }

    fn write(&mut self, first: usize, cells: &[u32]) {
        self.0[first..][..cells.len()].copy_from_slice(cells);
    }
}

fn allocate(cell: u32, len: usize) -> Option<Box<dyn FarCells>> {
    COLUMNS.fetch_add(1, Relaxed);
    Some(Box::new(Elsewhere(vec![cell; len])))
}

fn answers(bytes: &[u8], piece_bytes: u64) -> String {
    let opened = Opened::on(MemoryHost { piece_bytes, ..MemoryHost::default() }, bytes).analysed();
    assert_eq!(opened.problems(), [""; 0]);
    let text = "SELECT n.@objectAddress, n.@retainedHeapSize, dominatorof(n), n.data[0] FROM p.Node n".into();
    let rows = opened.ask(ask::Query { text, rows: Rows { first: 0, count: 60_000 }, has_previews: false });
    format!("{:?} {}", rows.unwrap(), opened.html_report(true))
}

#[test]
fn far_columns_give_the_same_answers() {
    let mut heap = Heap::default();
    let node = heap.class("p.Node", Heap::OBJECT, &["next", "other", "data"].map(|name| (name, Reference)));
    let mut nodes = vec![0];
    for number in 1..60_000_usize {
        let data = heap.primitive_array(Byte, &vec![number as u8; 1 + number % 90]);
        let other = nodes[number - 1 - (number * 7919) % number.min(9)];
        nodes.push(heap.instance(node, &[nodes[number - 1], other, data]));
        heap.hole(if number % 1000 == 0 { 1 << 36 } else { 0 });
    }
    heap.set_static(node, "LAST", nodes[nodes.len() - 1]);
    let bytes = heap.write(Framing::default()).bytes;

    let near = answers(&bytes, u64::MAX);
    FarStore { least_nodes: 1, allocate }.install();
    assert!(answers(&bytes, u64::MAX) == near && answers(&bytes, 1 << 20) == near);
    assert!(COLUMNS.load(Relaxed) > 20);
}
