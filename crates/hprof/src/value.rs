//! Identifiers and Java values, as a dump spells them.

use serde::{Deserialize, Serialize};

/// Names an object, a class or a symbol. HotSpot uses addresses; other writers count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id(pub u64);

impl Id {
    pub const NULL: Id = Id(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IdSize {
    Four = 4,
    Eight = 8,
}

impl IdSize {
    #[inline(always)]
    pub fn bytes(self) -> usize {
        self as usize
    }

    #[inline(always)]
    pub fn read(self, bytes: &[u8], at: usize) -> Option<Id> {
        Some(Id(match self {
            IdSize::Four => read_u32(bytes, at)?.into(),
            IdSize::Eight => from_big_endian(read(bytes, at)?),
        }))
    }
}

#[inline(always)]
pub(crate) fn read<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

#[inline(always)]
pub(crate) fn read_u32(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(read(bytes, at)?))
}

#[cfg(not(target_feature = "simd128"))]
#[inline(always)]
fn from_big_endian(bytes: [u8; 8]) -> u64 {
    u64::from_be_bytes(bytes)
}

/// Wasm has no instruction to swap bytes. The usual stand-in takes twenty, and this takes three.
#[cfg(target_feature = "simd128")]
#[inline(always)]
fn from_big_endian(bytes: [u8; 8]) -> u64 {
    use std::arch::wasm32::{u8x16, u8x16_swizzle, u64x2_extract_lane, u64x2_splat};
    let reversed = u8x16(7, 6, 5, 4, 3, 2, 1, 0, 7, 6, 5, 4, 3, 2, 1, 0);
    u64x2_extract_lane::<0>(u8x16_swizzle(u64x2_splat(u64::from_le_bytes(bytes)), reversed))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ValueType {
    Reference = 2,
    Boolean = 4,
    Char = 5,
    Float = 6,
    Double = 7,
    Byte = 8,
    Short = 9,
    Int = 10,
    Long = 11,
}

impl ValueType {
    pub const PRIMITIVES: [ValueType; 8] = {
        use ValueType::*;
        [Boolean, Char, Float, Double, Byte, Short, Int, Long]
    };

    #[inline(always)]
    pub(crate) fn primitive(code: u8) -> Option<ValueType> {
        Self::PRIMITIVES.get(usize::from(code.wrapping_sub(4))).copied()
    }

    pub(crate) fn from_code(code: u8) -> Option<ValueType> {
        Self::primitive(code).or((code == 2).then_some(ValueType::Reference))
    }

    /// The place of a primitive type in [`Self::PRIMITIVES`].
    #[inline(always)]
    pub fn primitive_index(self) -> usize {
        (self as usize).wrapping_sub(4) & 7
    }

    /// Bytes that one value takes, where a reference takes `reference`.
    #[inline(always)]
    pub fn width(self, reference: usize) -> usize {
        // The codes of the primitives run through widths 1, 2, 4, 8 twice.
        if self == ValueType::Reference { reference } else { 1 << (self as usize & 3) }
    }

    pub fn keyword(self) -> &'static str {
        match self {
            ValueType::Reference => "java.lang.Object",
            ValueType::Boolean => "boolean",
            ValueType::Char => "char",
            ValueType::Float => "float",
            ValueType::Double => "double",
            ValueType::Byte => "byte",
            ValueType::Short => "short",
            ValueType::Int => "int",
            ValueType::Long => "long",
        }
    }

    /// Decodes the value at the start of `bytes`.
    pub fn read(self, bytes: &[u8], id_size: IdSize) -> Option<Value> {
        Some(match self {
            ValueType::Reference => Value::Reference(id_size.read(bytes, 0)?),
            ValueType::Boolean => Value::Boolean(*bytes.first()? != 0),
            ValueType::Char => Value::Char(u16::from_be_bytes(read(bytes, 0)?)),
            ValueType::Float => Value::Float(f32::from_be_bytes(read(bytes, 0)?)),
            ValueType::Double => Value::Double(f64::from_be_bytes(read(bytes, 0)?)),
            ValueType::Byte => Value::Integer(i8::from_be_bytes(read(bytes, 0)?).into()),
            ValueType::Short => Value::Integer(i16::from_be_bytes(read(bytes, 0)?).into()),
            ValueType::Int => Value::Integer(i32::from_be_bytes(read(bytes, 0)?).into()),
            ValueType::Long => Value::Integer(i64::from_be_bytes(read(bytes, 0)?)),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Reference(Id),
    Boolean(bool),
    Char(u16),
    Float(f32),
    Double(f64),
    Integer(i64),
}

impl Value {
    pub fn integer(self) -> Option<i64> {
        if let Value::Integer(number) = self { Some(number) } else { None }
    }

    /// The object referred to, unless this is null or a primitive.
    pub fn target(self) -> Option<Id> {
        match self {
            Value::Reference(id) if id != Id::NULL => Some(id),
            _ => None,
        }
    }
}
