//! Learns which arrays hold the text of live strings, and in which encoding.

use foldhash::HashMap;
use hg_graph::{Bits, OutOfMemory, Strength, push};
use hg_heap::{ClassId, FieldPlace, Form, Linked, ObjectId, STRING, Scanner, Wanted};
use hg_hprof::{Value, ValueType};

/// Where a dump's strings keep their text.
#[derive(Clone, Copy)]
pub struct StringLayout<'a> {
    linked: Linked<'a>,
    class: Option<ClassId>,
    /// `None` where a string is its own array.
    value_slot: Option<u32>,
    coder: Option<FieldPlace>,
    /// Before JDK 7u6, a substring shares its parent's array, and has a `count` of its own.
    count: Option<FieldPlace>,
}

/// What the scan of one range found.
pub struct TextScanner<'a> {
    layout: StringLayout<'a>,
    /// The array of each string that uses all of it, and whether that holds UTF-16.
    arrays: Vec<(ObjectId, bool)>,
    substrings: Vec<ObjectId>,
}

pub struct Texts<'a> {
    pub layout: StringLayout<'a>,
    /// The arrays that hold a live string's text.
    pub(crate) is_text: Bits,
    /// Of those, the byte arrays that hold UTF-16.
    pub(crate) is_wide: Bits,
    /// For an array that several strings share, how many more than one.
    pub(crate) sharers_by_array: HashMap<ObjectId, u32>,
    /// The strings that use only part of their array. They do not put it in `is_text`.
    pub(crate) substrings: Bits,
    pub substring_count: u64,
}

impl<'a> Texts<'a> {
    pub fn new(linked: Linked<'a>) -> Result<Texts<'a>, OutOfMemory> {
        let Linked { heap, index, links } = linked;
        let value = heap.classes.boot(STRING).and_then(|class| match heap.form(class) {
            Form::InlineString => Some((class, None)),
            _ => Some((class, Some(links.slot(heap, class, "value")?))),
        });
        let place = |name| heap.field_place(value?.0, name);
        let bits = || Bits::new(index.objects() as usize);
        Ok(Texts {
            layout: StringLayout {
                linked,
                class: value.map(|(class, _)| class),
                value_slot: value.and_then(|(_, slot)| slot),
                coder: place("coder"),
                count: place("count").filter(|_| place("offset").is_some()),
            },
            is_text: bits()?,
            is_wide: bits()?,
            sharers_by_array: HashMap::default(),
            substrings: bits()?,
            substring_count: 0,
        })
    }

    pub fn add(&mut self, found: TextScanner) -> Result<(), OutOfMemory> {
        self.substring_count += found.substrings.len() as u64;
        found.substrings.into_iter().for_each(|string| _ = self.substrings.insert(string));
        for (array, is_wide) in found.arrays {
            if is_wide {
                self.is_wide.insert(array);
            }
            if !self.is_text.insert(array) {
                self.sharers_by_array.try_reserve(1)?;
                *self.sharers_by_array.entry(array).or_default() += 1;
            }
        }
        Ok(())
    }
}

impl<'a> StringLayout<'a> {
    pub fn scanner(self) -> TextScanner<'a> {
        TextScanner { layout: self, arrays: Vec::new(), substrings: Vec::new() }
    }

    #[inline(always)]
    pub(crate) fn array_of(&self, string: ObjectId) -> Option<ObjectId> {
        let Linked { heap, index, links } = self.linked;
        let is_text = |&array: &ObjectId| {
            matches!(index.elements(heap, array), Some((ValueType::Byte | ValueType::Char, _)))
        };
        self.value_slot.map_or(Some(string), |slot| links.graph.target(string, slot)).filter(is_text)
    }

    /// What a string takes beyond its array.
    pub(crate) fn string_bytes(&self) -> u64 {
        self.value_slot.and(self.class).map_or(0, |class| self.linked.heap.object_bytes(class, 0))
    }

    #[inline(always)]
    pub(crate) fn is_live_string(&self, object: ObjectId) -> bool {
        Some(self.linked.index.class(object)) == self.class
            && self.linked.links.marks.strength(object) != Strength::None
    }
}

impl Scanner for TextScanner<'_> {
    #[inline(always)]
    fn wanted(&mut self, object: ObjectId) -> Result<Option<Wanted>, OutOfMemory> {
        let layout = &self.layout;
        let bytes = layout.coder.or(layout.count).map_or(0, FieldPlace::end);
        Ok(layout.is_live_string(object).then_some(Wanted::Copy { bytes }))
    }

    #[inline(always)]
    fn take_copy(&mut self, string: ObjectId, data: &[u8]) -> Result<(), OutOfMemory> {
        let layout = &self.layout;
        let Linked { heap, index, .. } = layout.linked;
        let Some(array) = layout.array_of(string) else { return Ok(()) };
        let number = |place: Option<FieldPlace>| place?.read(data, heap).and_then(Value::integer);
        match number(layout.count) {
            Some(count) if count != index.extent(array).into() => push(&mut self.substrings, string),
            _ => push(&mut self.arrays, (array, number(layout.coder) == Some(1))),
        }
    }
}
