//! Where the records other than objects lie, for a visitor that copies a dump.

use std::ops::Range;

use crate::record::{RecordHeader, UTF8};
use crate::value::{Id, IdSize};

pub enum Part<'a> {
    /// Tags, lengths, serial numbers and ids, with nothing of the program's data.
    Structure(Range<u64>),
    /// A symbol's text, and its offset.
    Symbol(Id, u64, &'a [u8]),
    /// A whole sub-record, with the object that it names.
    Root(Id, Range<u64>),
    /// A whole sub-record, and its offset. See [`crate::ClassDump::primitives`].
    Class(u64, &'a [u8]),
    /// A symbol that names something which nothing else here reads, such as a method's signature.
    Name(Id),
}

/// A whole record.
pub fn symbol_record(id: Id, text: &str, id_size: IdSize) -> Vec<u8> {
    let id = &id.0.to_be_bytes()[8 - id_size.bytes()..];
    let length = (id.len() + text.len()) as u32;
    let header: [u8; RecordHeader::BYTES - 4] = [UTF8, 0, 0, 0, 0];
    [&header[..], &length.to_be_bytes(), id, text.as_bytes()].concat()
}
