//! The dumps that a rehearsal reads.

use js_sys::{Array, Uint8Array};
use web_sys::Blob;

const HEADER: &[u8] = b"JAVA PROFILE 1.0.2\0\0\0\0\x08\0\0\0\0\0\0\0\0";
pub(crate) const GROUPS_PER_SEGMENT: u64 = 5000;
pub(crate) const SEGMENTS: usize = 50;
/// A browser optimises a loop after about this many rounds of four objects.
const ENTRIES: u64 = 1 << 16;
const ENTRIES_PER_SEGMENT: usize = 1 << 12;

const NAME: u8 = 0x01;
const LOADED_CLASS: u8 = 0x02;
const SEGMENT: u8 = 0x1C;
const END: u8 = 0x2C;
const REFERENCE: u8 = 2;
const BYTE: u8 = 8;
const INT: u8 = 10;
const NO_TRACE: [u8; 4] = [0; 4];

/// Each one's id follows from its place.
const CLASSES: [(&str, &[(&str, u8)]); 8] = [
    ("java/lang/Object", &[]),
    ("java/lang/Class", &[]),
    ("java/lang/String", &[("value", REFERENCE), ("hash", INT), ("coder", BYTE)]),
    ("java/util/HashMap", &[("table", REFERENCE), ("size", INT)]),
    ("java/util/HashMap$Node", &[("key", REFERENCE), ("value", REFERENCE), ("next", REFERENCE)]),
    ("[Ljava/util/HashMap$Node;", &[]),
    ("made/Entry", &[("name", REFERENCE), ("earlier", REFERENCE)]),
    ("made/Up", &[]),
];

fn record(tag: u8, body: &[u8]) -> Vec<u8> {
    [&[tag, 0, 0, 0, 0][..], &(body.len() as u32).to_be_bytes(), body].concat()
}

fn blob(bytes: &[u8]) -> Option<Blob> {
    Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).ok()
}

fn joined<'a>(parts: impl IntoIterator<Item = &'a Blob>) -> Option<Blob> {
    Blob::new_with_blob_sequence(&Array::from_iter(parts)).ok()
}

/// Its segments are all the same, so it takes little to make.
pub(crate) fn dump_to_count() -> Option<Blob> {
    let mut start = HEADER.to_vec();
    let mut objects = Vec::new();
    for group in 1..=GROUPS_PER_SEGMENT {
        let id = (group * 256).to_be_bytes();
        let one = 1_u32.to_be_bytes();
        start.extend(record(NAME, &id).repeat(8));
        objects.extend([&[0x21][..], &id, &NO_TRACE, &[1; 8], &one, &[0]].concat());
        objects.extend([&[0x22][..], &id, &NO_TRACE, &one, &[2; 8], &[0; 8]].concat());
        objects.extend([&[0x23][..], &id, &NO_TRACE, &one, &[BYTE, 0]].concat());
    }
    let (start, segment) = (blob(&start)?, blob(&record(SEGMENT, &objects))?);
    joined([&start].into_iter().chain([&segment; SEGMENTS]))
}

/// The static field `made.Up.MAP` holds a large map, whose values also refer to their keys and to each other.
pub(crate) fn dump_with_a_leak() -> Option<Blob> {
    let class = |place: usize| (0x1000 + 0x100 * place as u64).to_be_bytes();
    let [.., string, map, node, table, entry, _] = std::array::from_fn::<_, { CLASSES.len() }, _>(class);
    let (map_id, table_id) = (0x2000_u64.to_be_bytes(), 0x2018_u64.to_be_bytes());
    // An entry's node, key, characters and value take 24 bytes each.
    let id = |entry: u64, part: u64| (0x2028 + 4 * ENTRIES + 96 * entry + 24 * part).to_be_bytes();
    let add = |heap: &mut Vec<u8>, parts: &[&[u8]]| parts.iter().for_each(|part| heap.extend(*part));
    let instance = |heap: &mut Vec<u8>, id: &[u8], class: &[u8], fields: &[&[u8]]| {
        let length = fields.iter().map(|field| field.len() as u32).sum::<u32>();
        add(heap, &[&[0x21], id, &NO_TRACE, class, &length.to_be_bytes()]);
        add(heap, fields);
    };

    let (mut start, mut heap) = (HEADER.to_vec(), Vec::new());
    // A name's id is where its record starts.
    let name = |start: &mut Vec<u8>, text: &str| {
        let id = (start.len() as u64).to_be_bytes();
        start.extend(record(NAME, &[&id, text.as_bytes()].concat()));
        id
    };
    for (place, (own_name, fields)) in CLASSES.into_iter().enumerate() {
        let (serial, own_name) = ((place as u32 + 1).to_be_bytes(), name(&mut start, own_name));
        start.extend(record(LOADED_CLASS, &[&serial[..], &class(place), &NO_TRACE, &own_name].concat()));
        let superclass = if place == 0 { [0; 8] } else { class(0) };
        // No loader, signers, protection domain, size or constant pool.
        add(&mut heap, &[&[0x05], &class(place), &[0x20], &class(place), &NO_TRACE, &superclass, &[0; 46]]);
        match place + 1 == CLASSES.len() {
            true => add(&mut heap, &[&[0, 1], &name(&mut start, "MAP"), &[REFERENCE], &map_id]),
            false => heap.extend([0, 0]),
        }
        heap.extend([0, fields.len() as u8]);
        fields.iter().for_each(|&(field, kind)| add(&mut heap, &[&name(&mut start, field), &[kind]]));
    }
    let count = (ENTRIES as u32).to_be_bytes();
    instance(&mut heap, &map_id, &map, &[&table_id, &count]);
    add(&mut heap, &[&[0x22], &table_id, &NO_TRACE, &count, &table]);
    heap.extend((0..ENTRIES).flat_map(|slot| id(slot * 40_503 % ENTRIES, 0)));

    let mut parts = vec![blob(&start)?, blob(&record(SEGMENT, &heap))?];
    for first in (0..ENTRIES).step_by(ENTRIES_PER_SEGMENT) {
        heap.clear();
        for number in first..first + ENTRIES_PER_SEGMENT as u64 {
            let [own, key, characters, value] = [0, 1, 2, 3].map(|part| id(number, part));
            instance(&mut heap, &own, &node, &[&key, &value, &[0; 8]]);
            instance(&mut heap, &key, &string, &[&characters, &[0; 5]]);
            add(&mut heap, &[&[0x23], &characters, &NO_TRACE, &8_u32.to_be_bytes(), &[BYTE], b"made up."]);
            instance(&mut heap, &value, &entry, &[&key, &id(number / 2, 3)]);
        }
        parts.push(blob(&record(SEGMENT, &heap))?);
    }
    parts.push(blob(&record(END, &[]))?);
    joined(&parts)
}
