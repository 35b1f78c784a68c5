//! Finds the live strings that match a test.

use hg_graph::{Bits, Node, OutOfMemory, push};
use hg_hprof::ValueType;

use crate::heap::Form;
use crate::index::ObjectId;
use crate::linked::Linked;
use crate::scan::{PIECE_BYTES, Scanner};
use crate::texts::Texts;

pub struct Found {
    pub count: u64,
    /// The first [`Found::LISTED`].
    pub strings: Vec<ObjectId>,
    /// How many arrays were longer than what is searched of each.
    pub cut_count: u64,
    pub stretch_count: u64,
}

impl Found {
    pub const LISTED: usize = 1_000_000;
    pub const SEARCHED_BYTES: u64 = PIECE_BYTES;
}

/// The second pass, after [`Texts`].
pub struct Searcher<'a, T> {
    linked: Linked<'a>,
    texts: Texts<'a>,
    is_match: T,
    is_big_endian: bool,
    matching: Bits,
    text: String,
    cut_count: u64,
}

impl<'a, T: Fn(&str) -> bool> Searcher<'a, T> {
    pub fn new(linked: Linked<'a>, texts: Texts<'a>, is_match: T) -> Result<Self, OutOfMemory> {
        let (matching, is_big_endian) =
            (Bits::new(linked.index.objects() as usize)?, linked.heap.has_big_endian_text());
        Ok(Searcher { linked, texts, is_match, is_big_endian, matching, text: String::new(), cut_count: 0 })
    }

    pub fn finish(self) -> Result<Found, OutOfMemory> {
        let texts = &self.texts;
        let mut found = Found {
            count: 0,
            strings: Vec::new(),
            cut_count: self.cut_count,
            stretch_count: texts.stretch_count,
        };
        let strings = (0..self.linked.index.objects())
            .map(Node)
            .filter(|&object| texts.is_live_string(object) && !texts.stretches.has(object));
        for string in
            strings.filter(|&string| texts.array_of(string).is_some_and(|array| self.matching.has(array)))
        {
            found.count += 1;
            if found.strings.len() < Found::LISTED {
                push(&mut found.strings, string)?;
            }
        }
        Ok(found)
    }
}

impl<T: Fn(&str) -> bool> Scanner for Searcher<'_, T> {
    #[inline(always)]
    fn wanted(&mut self, object: ObjectId) -> Result<Option<u64>, OutOfMemory> {
        let bytes = self.texts.is_text.has(object).then(|| self.linked.data_bytes(object));
        self.cut_count += u64::from(bytes > Some(PIECE_BYTES));
        Ok(bytes.map(|bytes| bytes.min(PIECE_BYTES)))
    }

    fn piece(&mut self, array: ObjectId, bytes: &[u8], _: bool) -> Result<(), OutOfMemory> {
        let has_chars = self.linked.heap.form(self.linked.index.class(array)) == Form::Array(ValueType::Char);
        self.text.clear();
        if has_chars || self.texts.is_wide.has(array) {
            let unit = if has_chars || self.is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
            let letters = char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit));
            self.text.extend(letters.map(|letter| letter.unwrap_or(char::REPLACEMENT_CHARACTER)));
        } else {
            self.text.extend(bytes.iter().copied().map(char::from));
        }
        if (self.is_match)(&self.text) {
            self.matching.insert(array);
        }
        Ok(())
    }
}
