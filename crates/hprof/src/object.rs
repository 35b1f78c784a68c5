//! The three sub-records that make up nearly all of a dump.

use serde::{Deserialize, Serialize};

use crate::value::{Id, IdSize, ValueType, read_u32};

pub(crate) const INSTANCE: u8 = 0x21;
pub(crate) const OBJECT_ARRAY: u8 = 0x22;
pub(crate) const PRIMITIVE_ARRAY: u8 = 0x23;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    Instance { class: Id, field_bytes: u32 },
    ObjectArray { class: Id, length: u32 },
    PrimitiveArray { element: ValueType, length: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    pub id: Id,
    pub shape: Shape,
}

impl Object {
    /// The longest header: tag, id, trace, class and length.
    pub(crate) const MAX_HEADER: usize = 25;

    /// Decodes the header of an instance or array. `None` for anything else, or too few bytes.
    #[inline(always)]
    pub(crate) fn decode(bytes: &[u8], id_size: IdSize) -> Option<Object> {
        let after_trace = 5 + id_size.bytes();
        let shape = match *bytes.first()? {
            INSTANCE => Shape::Instance {
                class: id_size.read(bytes, after_trace)?,
                field_bytes: read_u32(bytes, after_trace + id_size.bytes())?,
            },
            PRIMITIVE_ARRAY => Shape::PrimitiveArray {
                length: read_u32(bytes, after_trace)?,
                element: ValueType::primitive(*bytes.get(after_trace + 4)?)?,
            },
            OBJECT_ARRAY => Shape::ObjectArray {
                length: read_u32(bytes, after_trace)?,
                class: id_size.read(bytes, after_trace + 4)?,
            },
            _ => return None,
        };
        Some(Object { id: id_size.read(bytes, 1)?, shape })
    }

    #[inline(always)]
    pub fn header_bytes(&self, id_size: IdSize) -> usize {
        match self.shape {
            Shape::PrimitiveArray { .. } => 10 + id_size.bytes(),
            _ => 9 + 2 * id_size.bytes(),
        }
    }

    /// Header, and fields or elements.
    #[inline(always)]
    pub fn record_bytes(&self, id_size: IdSize) -> u64 {
        let data = match self.shape {
            Shape::Instance { field_bytes, .. } => u64::from(field_bytes),
            Shape::ObjectArray { length, .. } => u64::from(length) * id_size.bytes() as u64,
            Shape::PrimitiveArray { element, length } => u64::from(length) << (element as u32 & 3),
        };
        self.header_bytes(id_size) as u64 + data
    }
}
