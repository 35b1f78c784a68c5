//! The sub-records that only Android writes, other than roots.

use crate::object::{Object, Shape};
use crate::record::{SubRecord, Undecodable};
use crate::value::{Id, ValueType, read_u32};

const UNREACHABLE: u8 = 0x90;
const ARRAY_WITHOUT_DATA: u8 = 0xC3;
const HEAP_INFO: u8 = 0xFE;

/// Decodes the sub-record that starts `bytes`, and gives its length.
pub(crate) fn decode(bytes: &[u8]) -> Result<(SubRecord, u64), Undecodable> {
    let number = |at| read_u32(bytes, at).ok_or(Undecodable::Short);
    Ok(match bytes[0] {
        UNREACHABLE => (SubRecord::Remark, 5),
        HEAP_INFO => (SubRecord::Space(number(1)?), 9),
        ARRAY_WITHOUT_DATA => {
            let code = *bytes.get(13).ok_or(Undecodable::Short)?;
            let element = ValueType::primitive(code).ok_or(Undecodable::Invalid)?;
            let shape = Shape::PrimitiveArray { element, length: number(9)? };
            (SubRecord::EmptiedArray(Object { id: Id(number(1)?.into()), shape }), 14)
        }
        _ => return Err(Undecodable::Invalid),
    })
}
