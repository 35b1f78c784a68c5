//! Judges what bytes look like, where no trusted length says what they are.
//!
//! Each judgement takes constant time and sees exactly [`LOOKAHEAD`] bytes, or the rest of the file if
//! that is less. So it does not depend on how the file was read, and every pass over a dump agrees.

use crate::header::Header;
use crate::object::{INSTANCE, Object, PRIMITIVE_ARRAY, Shape};
use crate::record::{CLASS_DUMP, HEAP_DUMP_END, RecordHeader, SubRecord, Undecodable};
use crate::value::{Id, IdSize, read_u32};

/// Room for three of the longest symbols.
pub(crate) const LOOKAHEAD: usize = 200 << 10;

fn clip(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(LOOKAHEAD)]
}

pub(crate) fn skip(bytes: &[u8], count: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(count).ok()?..)
}

/// The header of a segment or an end record, as the VM writes them. No sub-record starts like that.
pub(crate) fn heap_boundary(bytes: &[u8]) -> bool {
    RecordHeader::decode(bytes).is_some_and(|header| {
        header.micros == 0 && (header.holds_heap() || (header.tag == HEAP_DUMP_END && header.length == 0))
    })
}

/// A run of well-formed records, or the end of the file.
pub(crate) fn records(bytes: &[u8], id_size: IdSize) -> bool {
    let mut rest = clip(bytes);
    for _ in 0..3 {
        if rest.is_empty() || Header::decode(rest).is_ok() {
            return true;
        }
        let Some(header) = RecordHeader::decode(rest) else { return false };
        if header.length_is_valid(id_size) != Some(true) {
            return false;
        }
        if header.holds_heap() && sub_records(&rest[RecordHeader::BYTES..], id_size, header.length.into()) {
            return true;
        }
        let Some(next) = skip(rest, header.record_bytes()) else { return false };
        rest = next;
    }
    true
}

/// A place to resume after damage. Stricter than [`records`], because every offset is tried.
pub(crate) fn record_start(bytes: &[u8], id_size: IdSize) -> bool {
    read_u32(bytes, 1) == Some(0) && records(bytes, id_size)
}

/// A run of well-formed sub-records, in a record with `room` bytes left.
pub(crate) fn sub_records(bytes: &[u8], id_size: IdSize, room: u64) -> bool {
    let mut rest = clip(bytes);
    let mut taken = 0;
    for _ in 0..8 {
        match rest.first() {
            // Decoding a class takes more than constant time, so its tag and id must do.
            Some(&CLASS_DUMP) => return id_size.read(rest, 1).is_some_and(|id| id != Id::NULL),
            Some(_) if heap_boundary(rest) => return taken > 0,
            _ => {}
        }
        match SubRecord::decode(rest, id_size) {
            Ok((_, length)) => {
                taken += length;
                rest = skip(rest, length).unwrap_or_default();
            }
            Err(Undecodable::Short) => return taken > 0,
            Err(Undecodable::Invalid) => return false,
        }
        if taken == room {
            break;
        }
    }
    true
}

/// A place for a worker to start. A wrong guess costs time, never a wrong count.
pub(crate) fn object_start(bytes: &[u8], id_size: IdSize) -> bool {
    // The VM gives every object the same empty stack trace, numbered 1.
    matches!(bytes.first(), Some(INSTANCE..=PRIMITIVE_ARRAY))
        && read_u32(bytes, 1 + id_size.bytes()).is_some_and(|trace| trace <= 1)
        && Object::decode(bytes, id_size).is_some_and(|object| match object.shape {
            Shape::Instance { class, field_bytes } => class != Id::NULL && field_bytes < 1 << 16,
            Shape::ObjectArray { class, .. } => class != Id::NULL,
            Shape::PrimitiveArray { .. } => object.id != Id::NULL,
        })
        && sub_records(bytes, id_size, u64::MAX)
}
