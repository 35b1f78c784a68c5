//! Says in one line what an object holds, reading it from the file.

use std::io;

use hg_hprof::{Value, ValueType};
use hg_protocol::{Grouped, printable};
use hg_source::BlockCache;

use crate::classes::{ClassId, Field, STRING};
use crate::heap::{Form, Heap};
use crate::index::{Index, ObjectId};
use crate::literal::{Text, literal};

const TEXT_UNITS: u32 = 256;
const NESTED_TEXT_UNITS: u32 = 48;
const VALUES: usize = 16;
/// Strings and boxes that one preview looks into. Each may cost a browser two slow reads.
const NESTED_READS: usize = 3;
/// Named fields are looked for among this many.
const FIELDS: usize = 64;

const BOXES: [&str; 8] = ["Boolean", "Character", "Float", "Double", "Byte", "Short", "Integer", "Long"];

pub struct Previewer<'a> {
    pub heap: &'a Heap,
    pub index: &'a Index,
    pub file: &'a mut BlockCache,
}

impl<'a> Previewer<'a> {
    pub fn preview(&mut self, object: ObjectId) -> io::Result<String> {
        if let Some(value) = self.as_value(object, TEXT_UNITS)? {
            return Ok(value);
        }
        let mut reads = NESTED_READS;
        let mut parts = Vec::new();
        if let Form::Array(element) = self.form(object) {
            let length = self.index.extent(object);
            let contents = match self.array_text(object, element)? {
                Some(text) => text.literal(),
                None => {
                    for value in self.elements(object, element, 0, VALUES as u32)? {
                        parts.push(self.brief(value, &mut reads)?);
                    }
                    format!("{{{}}}", list(parts, length as usize))
                }
            };
            return Ok(format!("[{}] {contents}", Grouped(length.into())));
        }
        let mut fields = self.fields(object)?;
        if self.lists_fields_backwards() {
            fields.chunk_by_mut(|a, b| a.0 == b.0).for_each(<[_]>::reverse);
        }
        // A name or a key says more about an object than its other fields.
        let is_string = |object| &*self.heap.classes[self.index.class(object)].name == STRING;
        fields.sort_by_cached_key(|&(_, _, value)| !self.target(value).is_some_and(is_string));
        for &(_, field, value) in fields.iter().take(VALUES) {
            parts.push(format!("{}={}", printable(&field.name), self.brief(value, &mut reads)?));
        }
        Ok(list(parts, fields.len()))
    }

    /// The name that a class loader was given, if any.
    pub fn loader_name(&mut self, loader: ObjectId) -> io::Result<Option<String>> {
        let lineage = self.heap.classes.lineage(self.index.class(loader));
        let depth = lineage.take_while(|class| &*class.name != "java.lang.ClassLoader").count();
        let name =
            self.fields(loader)?.into_iter().find(|(at, field, _)| *at == depth && &*field.name == "name");
        let Some(name) = name.and_then(|(_, _, value)| self.target(value)) else { return Ok(None) };
        Ok(self.string(name, NESTED_TEXT_UNITS)?.map(|text| String::from_utf16_lossy(&text.units)))
    }

    fn form(&self, object: ObjectId) -> Form {
        self.heap.form_by_class[self.index.class(object).index()]
    }

    fn target(&self, value: Value) -> Option<ObjectId> {
        self.index.find(value.target()?)
    }

    /// Up to JDK 20 or so, a class record has its fields in reverse order of declaration.
    fn lists_fields_backwards(&self) -> bool {
        let string = self.heap.classes.boot(STRING).map(|class| &self.heap.classes[class]);
        string.is_some_and(|string| matches!(&string.fields[..], [_, .., last] if &*last.name == "value"))
    }

    fn is_string_or_box(&self, object: ObjectId) -> bool {
        let class = &self.heap.classes[self.index.class(object)];
        &*class.name == STRING || (class.package() == "java.lang" && BOXES.contains(&class.simple_name()))
    }

    /// Strings, boxes and class objects read as the value that they stand for.
    fn as_value(&mut self, object: ObjectId, text_units: u32) -> io::Result<Option<String>> {
        if let (Form::ClassObject, number @ 1..) = (self.form(object), self.index.extent(object)) {
            return Ok(Some(format!("{}.class", printable(&self.heap.classes[ClassId(number - 1)].name))));
        }
        if !self.is_string_or_box(object) {
            return Ok(None);
        }
        Ok(match self.fields(object)?[..] {
            [(_, field, value)] if field.kind != ValueType::Reference => Some(literal(value)),
            _ => self.string(object, text_units)?.map(|text| text.literal()),
        })
    }

    fn brief(&mut self, value: Value, reads: &mut usize) -> io::Result<String> {
        let Some(object) = self.target(value) else { return Ok(literal(value)) };
        if self.is_string_or_box(object) && *reads > 0 || self.form(object) == Form::ClassObject {
            *reads = reads.saturating_sub(1);
            if let Some(value) = self.as_value(object, NESTED_TEXT_UNITS)? {
                return Ok(value);
            }
        }
        let name = printable(self.heap.classes[self.index.class(object)].simple_name());
        Ok(match self.form(object) {
            Form::Array(_) => {
                name.replacen("[]", &format!("[{}]", Grouped(self.index.extent(object).into())), 1)
            }
            _ => name.into_owned(),
        })
    }

    /// Each field with its value, and how many classes up it is declared.
    fn fields(&mut self, object: ObjectId) -> io::Result<Vec<(usize, &'a Field, Value)>> {
        let (heap, class) = (self.heap, self.index.class(object));
        if matches!(self.form(object), Form::Array(_))
            || self.index.data_offset(object) == 0
            || !heap.has_known_fields(class)
        {
            return Ok(Vec::new());
        }
        let lineage = heap.classes.lineage(class).enumerate();
        let fields: Vec<_> = lineage
            .flat_map(|(depth, class)| class.fields.iter().map(move |field| (depth, field)))
            .take(FIELDS)
            .collect();
        let width = |field: &Field| field.kind.width(heap.id_size.bytes());
        let bytes = self
            .file
            .read(self.index.data_offset(object), fields.iter().map(|(_, field)| width(field)).sum())?;
        let mut rest = &bytes[..];
        let value = |(depth, field): (usize, &'a Field)| {
            Some((depth, field, field.kind.read(rest.split_off(..width(field))?, heap.id_size)?))
        };
        Ok(fields.into_iter().map_while(value).collect())
    }

    /// Up to `count` elements from `first` on.
    fn elements(
        &mut self,
        array: ObjectId,
        element: ValueType,
        first: u32,
        count: u32,
    ) -> io::Result<Vec<Value>> {
        let count = count.min(self.index.extent(array).saturating_sub(first)) as usize;
        let width = element.width(self.heap.id_size.bytes());
        let bytes =
            self.file.read(self.index.data_offset(array) + u64::from(first) * width as u64, count * width)?;
        Ok(bytes.chunks(width).filter_map(|bytes| element.read(bytes, self.heap.id_size)).collect())
    }

    /// Bytes as Latin-1, and chars as they are.
    fn units(&mut self, array: ObjectId, element: ValueType, first: u32, count: u32) -> io::Result<Vec<u16>> {
        let unit = |value| match value {
            Value::Char(unit) => unit,
            other => (other.integer().unwrap_or(0) as u8).into(),
        };
        Ok(self.elements(array, element, first, count)?.into_iter().map(unit).collect())
    }

    /// The start of a `char[]` or `byte[]`, if it reads as text.
    fn array_text(&mut self, array: ObjectId, element: ValueType) -> io::Result<Option<Text>> {
        if !matches!(element, ValueType::Byte | ValueType::Char) {
            return Ok(None);
        }
        let units = self.units(array, element, 0, TEXT_UNITS)?;
        let is_letter = |&unit: &u16| {
            matches!(unit, 9 | 10 | 13 | 32..127) || (element == ValueType::Char && unit >= 160)
        };
        let is_text = !units.is_empty() && units.iter().all(is_letter);
        Ok(is_text.then(|| Text { units, is_cut: self.index.extent(array) > TEXT_UNITS }))
    }

    /// `None` unless it is a string whose array is in the dump.
    fn string(&mut self, string: ObjectId, most: u32) -> io::Result<Option<Text>> {
        let fields = self.fields(string)?;
        let field =
            |name: &str| fields.iter().find(|(_, field, _)| &*field.name == name).map(|field| field.2);
        let number = |name| field(name)?.integer().and_then(|number| u32::try_from(number).ok());
        let Some(array) = field("value").and_then(|value| self.target(value)) else { return Ok(None) };
        let Form::Array(element @ (ValueType::Byte | ValueType::Char)) = self.form(array) else {
            return Ok(None);
        };
        let length = self.index.extent(array);
        if element == ValueType::Byte && number("coder") == Some(1) {
            let [high, low] = if self.is_big_endian() { [0, 1] } else { [1, 0] };
            let bytes = self.units(array, element, 0, most * 2)?;
            let units = bytes.chunks_exact(2).map(|pair| pair[high] << 8 | pair[low]).collect();
            return Ok(Some(Text { units, is_cut: length / 2 > most }));
        }
        // Before JDK 7u6, strings share stretches of an array.
        let count = number("count").unwrap_or(length);
        let units = self.units(array, element, number("offset").unwrap_or(0), count.min(most))?;
        Ok(Some(Text { units, is_cut: count > most }))
    }

    /// UTF-16 strings are in the byte order of the machine that was dumped.
    fn is_big_endian(&self) -> bool {
        let classes = &self.heap.classes;
        classes
            .boot("java.lang.StringUTF16")
            .is_some_and(|class| classes[class].static_integer("HI_BYTE_SHIFT") == Some(8))
    }
}

fn list(mut parts: Vec<String>, total: usize) -> String {
    if total > parts.len() {
        parts.push("…".into());
    }
    parts.join(", ")
}
