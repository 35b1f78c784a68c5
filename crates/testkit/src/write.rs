//! Writes a heap as HPROF.

use std::io::Write;

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use crate::heap::{ClassInfo, Heap};

#[derive(Clone, Copy, Debug)]
pub struct Framing {
    /// A segment closes once it is this long. `None` writes version 1.0.1, with one record.
    pub segment_bytes: Option<usize>,
    pub classes_last: bool,
    pub names_last: bool,
}

impl Default for Framing {
    fn default() -> Framing {
        Framing { segment_bytes: Some(1000), classes_last: false, names_last: false }
    }
}

#[derive(Default)]
pub struct Written {
    pub bytes: Vec<u8>,
    /// Where each heap record starts.
    pub records: Vec<usize>,
    /// Where each object's sub-record starts and ends.
    pub objects: Vec<std::ops::Range<usize>>,
}

pub fn record(tag: u8, body: &[u8]) -> Vec<u8> {
    [&[tag, 0, 0, 0, 0][..], &(body.len() as u32).to_be_bytes(), body].concat()
}

/// One member for each `member_bytes` of input, as the JVM writes.
pub fn gzip(bytes: &[u8], member_bytes: usize) -> Vec<u8> {
    let member = |chunk: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(chunk).and_then(|()| encoder.finish()).expect("a vector takes any bytes")
    };
    bytes.chunks(member_bytes).flat_map(member).collect()
}

/// Bytes that are not gzipped come back as they are.
pub fn gunzip(bytes: &[u8]) -> Vec<u8> {
    let mut unpacked = Vec::new();
    std::io::copy(&mut MultiGzDecoder::new(bytes), &mut unpacked).map_or_else(|_| bytes.into(), |_| unpacked)
}

/// A class's name is the symbol numbered like the class, and its fields' names follow.
fn symbol(class: &ClassInfo, field: usize) -> u64 {
    class.address + 0x1000_0000 + field as u64
}

impl Heap {
    pub fn write(&self, framing: Framing) -> Written {
        let version = if framing.segment_bytes.is_some() { 2 } else { 1 };
        let mut bytes = format!("JAVA PROFILE 1.0.{version}\0").into_bytes();
        bytes.extend((self.id_bytes as u32).to_be_bytes());
        bytes.extend(1_700_000_000_000_u64.to_be_bytes());
        let mut written = Written { bytes, ..Written::default() };

        let names: Vec<u8> = self.classes.iter().flat_map(|class| self.name_records(class)).collect();
        written.bytes.extend(if framing.names_last { &[][..] } else { &names });
        self.write_heap(framing, &mut written);
        written.bytes.extend(if framing.names_last { &names } else { &[][..] });
        written
    }

    fn write_heap(&self, framing: Framing, written: &mut Written) {
        let classes: Vec<Vec<u8>> = self
            .classes
            .iter()
            .filter(|class| class.has_record)
            .map(|class| self.class_dump(class))
            .collect();
        // The root names no object, which is normal.
        let roots = [&[[vec![0xFF], self.id(0xDEAD_0000)].concat()], &self.roots[..]].concat();
        let (before, after) = if framing.classes_last { (roots, classes) } else { (classes, roots) };
        let objects = self.objects.iter().map(|object| &object.sub_record);

        let Written { bytes, records, objects: places } = written;
        let mut is_full = true;
        for sub_record in before.iter().chain(objects).chain(&after) {
            if is_full {
                records.push(bytes.len());
                bytes.extend(record(if framing.segment_bytes.is_some() { 0x1C } else { 0x0C }, &[]));
            }
            if sub_record[0] > 0x20 && sub_record[0] != 0xFF {
                places.push(bytes.len()..bytes.len() + sub_record.len());
            }
            bytes.extend(sub_record);
            let body = records[records.len() - 1] + 9;
            let length = bytes.len() - body;
            bytes[body - 4..body].copy_from_slice(&(length as u32).to_be_bytes());
            is_full = framing.segment_bytes.is_some_and(|most| length >= most);
        }
        if framing.segment_bytes.is_some() {
            bytes.extend([record(0x1C, &[]), record(0x2C, &[])].concat());
        }
    }

    fn name_records(&self, class: &ClassInfo) -> Vec<u8> {
        let names = std::iter::once(class.name.replace('.', "/"))
            .chain(class.fields.iter().map(|field| field.0.clone()))
            .chain(class.statics.iter().map(|field| field.0.clone()));
        let utf8 = names
            .enumerate()
            .map(|(number, name)| record(1, &[self.id(symbol(class, number)), name.into_bytes()].concat()));
        let load =
            record(2, &[vec![0; 4], self.id(class.address), vec![0; 4], self.id(symbol(class, 0))].concat());
        utf8.chain([load]).flatten().collect()
    }

    fn class_dump(&self, class: &ClassInfo) -> Vec<u8> {
        let superclass = class.superclass.map_or(0, |superclass| self.classes[superclass.0].address);
        let mut bytes =
            [vec![0x20], self.id(class.address), vec![0; 4], self.id(superclass), self.id(class.loader)]
                .concat();
        bytes.extend(vec![0; 4 * self.id_bytes + 4 + 2]); // no signers, domain, size or pool
        bytes.extend((class.statics.len() as u16).to_be_bytes());
        for (number, &(_, object)) in class.statics.iter().enumerate() {
            bytes.extend(
                [self.id(symbol(class, class.fields.len() + number + 1)), vec![2], self.id(object)].concat(),
            );
        }
        bytes.extend((class.fields.len() as u16).to_be_bytes());
        for (number, &(_, kind)) in class.fields.iter().enumerate() {
            bytes.extend([self.id(symbol(class, number + 1)), vec![kind as u8]].concat());
        }
        bytes
    }
}
