//! The sub-record that describes a class.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::record::Undecodable;
use crate::value::{Id, IdSize, Value, ValueType, read, read_u32};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassDump {
    pub id: Id,
    pub superclass: Id,
    pub loader: Id,
    pub signers: Id,
    pub protection_domain: Id,
    /// Android states what an instance takes. Other VMs add up the fields as they are dumped.
    pub instance_bytes: u32,
    /// Name symbol, type and value of each static field.
    pub statics: Vec<(Id, ValueType, Value)>,
    /// Name symbol and type of the class's own instance fields, in the order of their values.
    pub fields: Vec<(Id, ValueType)>,
}

/// The name of a static, and where its value lies. A constant has no name.
type Primitive = (Option<Id>, Range<usize>);

impl ClassDump {
    /// Decodes the sub-record at the start of `bytes`, and says how many it took.
    pub(crate) fn decode(bytes: &[u8], id_size: IdSize) -> Result<(ClassDump, usize), Undecodable> {
        ClassDump::decode_noting(bytes, id_size, |_, _| {})
    }

    /// Where the sub-record has the values of primitive constants and statics.
    pub fn primitives(bytes: &[u8], id_size: IdSize) -> Option<(ClassDump, Vec<Primitive>)> {
        let mut places = Vec::new();
        let (class, _) =
            ClassDump::decode_noting(bytes, id_size, |name, place| places.push((name, place))).ok()?;
        Some((class, places))
    }

    fn decode_noting(
        bytes: &[u8],
        id_size: IdSize,
        mut note_primitive: impl FnMut(Option<Id>, Range<usize>),
    ) -> Result<(ClassDump, usize), Undecodable> {
        let mut typed_value = |input: &mut Input, name| {
            let start = input.at + 1;
            let (kind, value) = input.typed_value()?;
            if kind != ValueType::Reference {
                note_primitive(name, start..input.at);
            }
            Ok((kind, value))
        };
        let mut input = Input { bytes, at: 1, id_size };
        let id = input.id()?;
        input.at += 4; // trace
        let superclass = input.id()?;
        let loader = input.id()?;
        let signers = input.id()?;
        let protection_domain = input.id()?;
        input.at += 2 * id_size.bytes(); // two reserved
        let instance_bytes = input.advance(read_u32(bytes, input.at), 4)?;
        for _ in 0..input.count()? {
            input.at += 2; // constant pool index
            typed_value(&mut input, None)?;
        }
        let mut class = ClassDump {
            id,
            superclass,
            loader,
            signers,
            protection_domain,
            instance_bytes,
            statics: Vec::new(),
            fields: Vec::new(),
        };
        for _ in 0..input.count()? {
            let name = input.id()?;
            let (kind, value) = typed_value(&mut input, Some(name))?;
            class.statics.push((name, kind, value));
        }
        for _ in 0..input.count()? {
            class.fields.push((input.id()?, input.value_type()?));
        }
        Ok((class, input.at))
    }
}

struct Input<'a> {
    bytes: &'a [u8],
    at: usize,
    id_size: IdSize,
}

impl Input<'_> {
    fn advance<T>(&mut self, value: Option<T>, width: usize) -> Result<T, Undecodable> {
        self.at += width;
        value.ok_or(Undecodable::Short)
    }

    fn id(&mut self) -> Result<Id, Undecodable> {
        self.advance(self.id_size.read(self.bytes, self.at), self.id_size.bytes())
    }

    fn count(&mut self) -> Result<u16, Undecodable> {
        self.advance(read(self.bytes, self.at).map(u16::from_be_bytes), 2)
    }

    fn value_type(&mut self) -> Result<ValueType, Undecodable> {
        let code = self.advance(self.bytes.get(self.at).copied(), 1)?;
        ValueType::from_code(code).ok_or(Undecodable::Invalid)
    }

    fn typed_value(&mut self) -> Result<(ValueType, Value), Undecodable> {
        let kind = self.value_type()?;
        let value = kind.read(&self.bytes[self.at..], self.id_size);
        Ok((kind, self.advance(value, kind.width(self.id_size.bytes()))?))
    }
}
