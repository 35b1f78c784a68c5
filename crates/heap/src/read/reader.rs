//! Reads an object's fields, elements or text from the file.

use std::io;

use hg_hprof::{Id, Value, ValueType};
use hg_protocol::HIDDEN;
use hg_source::BlockCache;

use super::{Text, masked_name};
use crate::classes::{ClassId, Field};
use crate::heap::{Form, Heap};
use crate::index::{Index, ObjectId};
use crate::links::{Linked, Links};

/// Fewer letters than this, before zeros, are more likely a number.
const FEWEST_BEFORE_PADDING: usize = 8;

#[derive(Clone, Copy)]
pub struct FieldValue<'a> {
    pub declarer: ClassId,
    pub field: &'a Field,
    pub value: Value,
}

/// Reads single objects, through a cache of the file's blocks.
pub struct Reader<'a> {
    pub heap: &'a Heap,
    pub index: &'a Index,
    pub links: Option<&'a Links>,
    pub file: &'a mut BlockCache,
    /// Hides the contents of strings, boxes, primitive arrays and keys, and the names that the application
    /// gave to threads and loaders.
    pub hides_values: bool,
}

impl<'a> Reader<'a> {
    pub fn new(heap: &'a Heap, index: &'a Index, links: Option<&'a Links>, file: &'a mut BlockCache) -> Self {
        Reader { heap, index, links, file, hides_values: false }
    }

    pub fn reborrow(&mut self) -> Reader<'_> {
        Reader { file: self.file, ..*self }
    }

    /// Runs `read` with nothing hidden, for a text that is not the user's data, or will not be shown.
    pub fn unhidden<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let hides_values = std::mem::take(&mut self.hides_values);
        let found = read(self);
        self.hides_values = hides_values;
        found
    }

    pub fn hides_elements(&self, array: ObjectId) -> bool {
        self.hides_values && !self.heap.is_object_array(self.index.class(array))
    }

    pub fn hides_field(&self, object: ObjectId, field: &Field) -> bool {
        self.hides_values
            && field.kind != ValueType::Reference
            && self.heap.is_value_field(self.index.class(object), &field.name)
    }

    /// For a name of a thread or loader that was read [unhidden](Self::unhidden).
    pub fn shown_name(&self, name: &str) -> String {
        if self.hides_values { masked_name(name) } else { name.into() }
    }

    pub fn linked(&self) -> Option<Linked<'a>> {
        Some(Linked { heap: self.heap, index: self.index, links: self.links? })
    }

    pub fn target(&self, value: Value) -> Option<ObjectId> {
        self.index.find(value.target()?)
    }

    pub fn reference(&self, object: Option<ObjectId>) -> Value {
        Value::Reference(object.map_or(Id::NULL, |object| self.index.address(object)))
    }

    pub(crate) fn form(&self, object: ObjectId) -> Form {
        self.heap.form(self.index.class(object))
    }

    /// The class's own fields and then its superclass's, each in order of declaration. A class object
    /// gives its statics.
    pub fn fields(&mut self, object: ObjectId) -> io::Result<Vec<FieldValue<'a>>> {
        let heap = self.heap;
        let class = self.index.class(object);
        if let Some(declarer) = self.index.described_class(object) {
            let statics = heap.classes[declarer].statics.iter();
            return Ok(statics.map(|&(ref field, value)| FieldValue { declarer, field, value }).collect());
        } else if matches!(self.form(object), Form::Array(_)) || !heap.has_known_fields(class) {
            return Ok(Vec::new());
        }
        let fields = || {
            let own = |declarer| heap.classes[declarer].fields.iter().map(move |field| (declarer, field));
            heap.classes.ancestry(class).flat_map(own)
        };
        let width = |field: &Field| field.kind.width(heap.id_size.bytes());
        let length = fields().map(|(_, field)| width(field)).sum();
        let bytes = self.file.read(self.index.fields_offset(heap, object, length), length)?;
        let mut rest = &bytes[..];
        let value = |(declarer, field): (ClassId, &'a Field)| {
            Some(FieldValue {
                declarer,
                field,
                value: field.kind.read(rest.split_off(..width(field))?, heap.id_size)?,
            })
        };
        let mut fields: Vec<FieldValue> =
            fields().map_while(value).filter(|found| !found.field.is_hidden).collect();
        if heap.lists_fields_backwards {
            fields.chunk_by_mut(|a, b| a.declarer == b.declarer).for_each(<[_]>::reverse);
        }
        Ok(fields)
    }

    /// A field's value. Of several with this name, it is the one declared highest in the hierarchy.
    pub fn field(&mut self, object: ObjectId, name: &str) -> io::Result<Option<Value>> {
        Ok(self.fields(object)?.iter().rfind(|found| &*found.field.name == name).map(|found| found.value))
    }

    /// Up to `count` elements from `first` on.
    pub fn elements(&mut self, array: ObjectId, first: u32, count: u32) -> io::Result<Vec<Value>> {
        let Some((element, length)) = self.index.elements(self.heap, array) else { return Ok(Vec::new()) };
        let count = count.min(length.saturating_sub(first)) as usize;
        let width = element.width(self.heap.id_size.bytes());
        let bytes =
            self.file.read(self.index.data_offset(array) + u64::from(first) * width as u64, count * width)?;
        Ok(bytes.chunks(width).filter_map(|bytes| element.read(bytes, self.heap.id_size)).collect())
    }

    /// Elements as UTF-16 units, with bytes read as Latin-1.
    fn units(&mut self, array: ObjectId, first: u32, count: u32) -> io::Result<Vec<u16>> {
        let unit = |value| match value {
            Value::Char(unit) => unit,
            other => (other.integer().unwrap_or(0) as u8).into(),
        };
        Ok(self.elements(array, first, count)?.into_iter().map(unit).collect())
    }

    /// The start of a `char[]` or `byte[]`, if it reads as text.
    pub fn array_text(&mut self, array: ObjectId, most: u32) -> io::Result<Option<Text>> {
        let Form::Array(element @ (ValueType::Byte | ValueType::Char)) = self.form(array) else {
            return Ok(None);
        };
        let mut units = self.units(array, 0, most)?;
        // A buffer is mostly longer than what was written to it.
        let written = units.iter().rposition(|&unit| unit != 0).map_or(0, |last| last + 1);
        let is_padded = written >= FEWEST_BEFORE_PADDING && written < units.len();
        units.truncate(if is_padded { written } else { units.len() });
        if element == ValueType::Byte {
            let bytes = Vec::from_iter(units.iter().map(|&unit| unit as u8));
            let whole = match str::from_utf8(&bytes) {
                Err(cut) if cut.error_len().is_none() && bytes.len() == most as usize => cut.valid_up_to(),
                _ => bytes.len(),
            };
            units = str::from_utf8(&bytes[..whole]).unwrap_or_default().encode_utf16().collect();
        }
        let is_letter = |&unit: &u16| matches!(unit, 9 | 10 | 13 | 32..127 | 160..);
        let is_text = !units.is_empty() && units.iter().all(is_letter);
        Ok(is_text.then(|| Text { units, is_cut: is_padded || self.index.extent(array) > most }))
    }

    /// Up to `most` characters of a string's array. If `is_wide`, its bytes are UTF-16.
    pub fn array_as_text(&mut self, array: ObjectId, is_wide: bool, most: u32) -> io::Result<Text> {
        if self.hides_values {
            return Ok(Text::hidden());
        }
        let length = self.index.elements(self.heap, array).map_or(0, |(_, length)| length);
        if !is_wide {
            return Ok(Text { units: self.units(array, 0, most)?, is_cut: length > most });
        }
        let [high, low] = if self.heap.has_big_endian_text() { [0, 1] } else { [1, 0] };
        let bytes = self.units(array, 0, most * 2)?;
        let units = bytes.chunks_exact(2).map(|pair| pair[high] << 8 | pair[low]).collect();
        Ok(Text { units, is_cut: length / 2 > most })
    }

    /// Up to `most` characters of a string. `None` unless it is one, and its array is in the dump.
    pub fn string(&mut self, string: ObjectId, most: u32) -> io::Result<Option<Text>> {
        if self.hides_values || self.form(string) == Form::InlineString {
            return self.array_as_text(string, false, most).map(Some);
        }
        let fields = self.fields(string)?;
        let field =
            |name: &str| fields.iter().find(|found| &*found.field.name == name).map(|found| found.value);
        let number = |name| field(name)?.integer().and_then(|number| u32::try_from(number).ok());
        let Some(array) = field("value").and_then(|value| self.target(value)) else { return Ok(None) };
        let Form::Array(element @ (ValueType::Byte | ValueType::Char)) = self.form(array) else {
            return Ok(None);
        };
        let length = self.index.extent(array);
        if element == ValueType::Byte && number("coder") == Some(1) {
            let count = number("count").unwrap_or(length / 2);
            let text = self.array_as_text(array, true, count.min(most))?;
            return Ok(Some(Text { is_cut: count > most, ..text }));
        }
        // Before JDK 7u6, a substring shares its parent's array, and has an offset and a count.
        let count = number("count").unwrap_or(length);
        let units = self.units(array, number("offset").unwrap_or(0), count.min(most))?;
        Ok(Some(Text { units, is_cut: count > most }))
    }

    /// The `name` that a JDK class declares for a thread, loader or enum constant, unless it is empty.
    /// While values are hidden, all but an enum constant's is masked.
    pub fn name(&mut self, object: ObjectId) -> io::Result<Option<String>> {
        const UNITS: u32 = 256;
        let classes = &self.heap.classes;
        let is_name = |found: &&FieldValue| {
            &*found.field.name == "name" && classes[found.declarer].package() == "java.lang"
        };
        let name = self.fields(object)?.iter().rfind(is_name).and_then(|found| self.target(found.value));
        let class = self.index.class(object);
        let is_constant = classes.extends(class, "java.lang.Enum");
        if self.heap.is_redacted && is_constant {
            // A constant is a static of its class, which has its name.
            let mut statics = classes.lineage(class).flat_map(|class| class.statics());
            return Ok(statics
                .find(|&(_, value)| self.target(value) == Some(object))
                .map(|(name, _)| name.into()));
        } else if self.heap.is_redacted {
            return Ok(name.map(|_| HIDDEN.into()));
        }
        let text = match name {
            // Up to JDK 8, a thread's name is a bare array.
            Some(name) if matches!(self.form(name), Form::Array(_)) => {
                self.unhidden(|reader| reader.array_text(name, UNITS))?
            }
            Some(name) => self.unhidden(|reader| reader.string(name, UNITS))?,
            None => None,
        };
        let name = text.map(|text| text.lossy()).filter(|name| !name.is_empty());
        Ok(name.map(|name| if is_constant { name } else { self.shown_name(&name) }))
    }
}
