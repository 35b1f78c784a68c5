//! The types that a chunk describes itself by.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::HashMap;

use crate::cursor::Cursor;

/// The JDK's elements nest 5 deep, and its values 3.
const MOST_DEPTH: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    Integer,
    /// Of so many bytes.
    Fixed(usize),
    Text,
    Fields,
}

pub(crate) struct Type {
    pub(crate) name: String,
    pub(crate) encoding: Encoding,
    pub(crate) fields: Vec<Field>,
    /// It has fields, and each is stored as one integer. Most events are so.
    is_all_integers: bool,
}

pub(crate) struct Field {
    pub(crate) name: String,
    /// A place in [`Metadata::types`].
    pub(crate) kind: usize,
    pub(crate) is_array: bool,
    pub(crate) is_pooled: bool,
}

pub(crate) struct Metadata {
    pub(crate) types: Vec<Type>,
    pub(crate) place_by_id: HashMap<i64, usize>,
}

/// The latest metadata, which the next chunk nearly always repeats.
#[derive(Default)]
pub struct MetadataCache(Option<(Vec<u8>, Rc<Metadata>)>);

impl MetadataCache {
    pub(crate) fn decode(&mut self, event: &[u8]) -> Option<Rc<Metadata>> {
        let mut cursor = Cursor(event);
        let [_size, kind, _start, _duration, _id] = [(); 5].map(|()| cursor.integer());
        kind.filter(|&kind| kind == 0)?;
        if self.0.as_ref().is_none_or(|(body, _)| body != cursor.0) {
            self.0 = Some((cursor.0.into(), Rc::new(Metadata::decode(cursor)?)));
        }
        self.0.as_ref().map(|(_, metadata)| metadata.clone())
    }
}

struct Element<'a> {
    name: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
    children: Vec<Element<'a>>,
}

impl<'a> Element<'a> {
    fn decode(cursor: &mut Cursor, strings: &'a [Cow<str>], depth: u32) -> Option<Element<'a>> {
        let string = |cursor: &mut Cursor| Some(&**strings.get(usize::try_from(cursor.integer()?).ok()?)?);
        let name = string(cursor)?;
        let deeper = Some(depth + 1).filter(|&depth| depth <= MOST_DEPTH)?;
        let attributes =
            (0..cursor.count()?).map(|_| Some((string(cursor)?, string(cursor)?))).collect::<Option<_>>()?;
        let children =
            (0..cursor.count()?).map(|_| Element::decode(cursor, strings, deeper)).collect::<Option<_>>()?;
        Some(Element { name, attributes, children })
    }

    fn attribute(&self, key: &str) -> Option<&'a str> {
        self.attributes.iter().find(|(name, _)| *name == key).map(|&(_, value)| value)
    }

    fn each(&self, name: &str) -> impl Iterator<Item = &Element<'a>> {
        self.children.iter().filter(move |child| child.name == name)
    }
}

impl Metadata {
    fn decode(mut cursor: Cursor) -> Option<Metadata> {
        let strings: Vec<Cow<str>> = (0..cursor.count()?)
            .map(|_| Some(cursor.text()?.decode().unwrap_or_default()))
            .collect::<Option<_>>()?;
        let root = Element::decode(&mut cursor, &strings, 0)?;
        let classes = || root.each("metadata").flat_map(|metadata| metadata.each("class"));
        let place_by_id: HashMap<i64, usize> = (classes().zip(0..))
            .map(|(class, place)| Some((class.attribute("id")?.parse().ok()?, place)))
            .collect::<Option<_>>()?;
        let field = |field: &Element| {
            Some(Field {
                name: field.attribute("name")?.into(),
                kind: *place_by_id.get(&field.attribute("class")?.parse().ok()?)?,
                is_array: field.attribute("dimension") == Some("1"),
                is_pooled: field.attribute("constantPool") == Some("true"),
            })
        };
        let class = |class: &Element| {
            let name = class.attribute("name")?;
            let encoding = match name {
                "long" | "int" | "short" | "char" => Encoding::Integer,
                "boolean" | "byte" => Encoding::Fixed(1),
                "float" => Encoding::Fixed(4),
                "double" => Encoding::Fixed(8),
                "java.lang.String" => Encoding::Text,
                _ => Encoding::Fields,
            };
            Some(Type {
                name: name.into(),
                encoding,
                fields: class.each("field").map(field).collect::<Option<_>>()?,
                is_all_integers: false,
            })
        };
        let mut types: Vec<Type> = classes().map(class).collect::<Option<_>>()?;
        for place in 0..types.len() {
            let Type { encoding, fields, .. } = &types[place];
            let is_integer = |field: &Field| {
                !field.is_array && (field.is_pooled || types[field.kind].encoding == Encoding::Integer)
            };
            types[place].is_all_integers =
                *encoding == Encoding::Fields && !fields.is_empty() && fields.iter().all(is_integer);
        }
        Some(Metadata { types, place_by_id })
    }

    /// Every value takes a byte at least, so the work is bounded by the bytes.
    pub(crate) fn skip_value(&self, kind: usize, cursor: &mut Cursor, depth: u32) -> Option<()> {
        let Type { encoding, fields, is_all_integers, .. } = &self.types[kind];
        match *encoding {
            _ if *is_all_integers => cursor.skip_integers(fields.len()),
            Encoding::Integer => cursor.integer().map(drop),
            Encoding::Fixed(bytes) => cursor.take(bytes).map(drop),
            Encoding::Text => cursor.text().map(drop),
            Encoding::Fields if fields.is_empty() || depth > MOST_DEPTH => None,
            Encoding::Fields => fields.iter().try_for_each(|field| self.skip_field(field, cursor, depth + 1)),
        }
    }

    pub(crate) fn skip_field(&self, field: &Field, cursor: &mut Cursor, depth: u32) -> Option<()> {
        for _ in 0..if field.is_array { cursor.count()? } else { 1 } {
            if field.is_pooled {
                cursor.integer()?;
            } else {
                self.skip_value(field.kind, cursor, depth)?;
            }
        }
        Some(())
    }
}
