//! Finds the live strings, and the other arrays of bytes or chars, that match a test.

use std::ops::Range;

use hg_graph::{Bits, Node, OutOfMemory, Stop, Strength, batches, push};
use hg_heap::{BatchReader, Form, Linked, ObjectId, PIECE_BYTES, Scanner, Wanted};
use hg_hprof::ValueType;

use super::Texts;
use super::finder::{IS_TEXT, IS_WIDE, NO_MATCH, OF_CHARS};

#[derive(Default)]
pub struct Found {
    pub count: u64,
    /// The first [`Found::LISTED`].
    pub strings: Vec<ObjectId>,
    pub array_count: u64,
    /// The same, each with the byte at which it matches.
    pub arrays: Vec<(ObjectId, u64)>,
    /// How many strings were searched only up to [`Found::SEARCHED_BYTES`].
    pub cut_count: u64,
}

impl Found {
    pub const LISTED: usize = 1_000_000;
    pub const SEARCHED_BYTES: u64 = PIECE_BYTES;
}

/// What all ranges of a search go by. The scan of [`Texts`] comes first.
pub struct TextSearch<'a> {
    pub linked: Linked<'a>,
    pub texts: Texts<'a>,
}

/// The scan that has a [`TextFinder`](super::TextFinder) test each array of one range.
pub struct Searcher<'a> {
    linked: Linked<'a>,
    texts: &'a Texts<'a>,
    matching: Vec<ObjectId>,
    found: Found,
}

/// What the ranges so far have found.
pub struct Matches {
    matching: Bits,
    found: Found,
}

impl Matches {
    pub fn new(linked: Linked) -> Result<Matches, OutOfMemory> {
        Ok(Matches { matching: Bits::new(linked.index.objects() as usize)?, found: Found::default() })
    }

    pub fn add(&mut self, Searcher { matching, found, .. }: Searcher) -> Result<(), OutOfMemory> {
        matching.into_iter().for_each(|array| _ = self.matching.insert(array));
        self.found.array_count += found.array_count;
        self.found.cut_count += found.cut_count;
        let room = Found::LISTED - self.found.arrays.len();
        found.arrays.into_iter().take(room).try_for_each(|array| push(&mut self.found.arrays, array))
    }
}

impl TextSearch<'_> {
    pub fn searcher(&self) -> Searcher<'_> {
        Searcher { linked: self.linked, texts: &self.texts, matching: Vec::new(), found: Found::default() }
    }

    /// It first tests the strings that use only part of their array, which the scan leaves out.
    pub async fn finish(
        &self,
        matches: Matches,
        is_match: impl Fn(&str) -> bool,
        reader: &mut BatchReader<'_>,
    ) -> Result<Found, Stop> {
        let Matches { mut matching, mut found } = matches;
        let substrings = &self.texts.substrings;
        let test = |string, text: &str| _ = is_match(text) && matching.insert(Node(string));
        reader.text(substrings.iter().map(|string| (string.0, string)), test).await?;
        for objects in batches(0..self.linked.index.objects()) {
            self.add_strings(objects, &matching, &mut found)?;
            reader.pause().await?;
        }
        Ok(found)
    }

    #[inline(never)]
    fn add_strings(
        &self,
        objects: Range<u32>,
        matching: &Bits,
        found: &mut Found,
    ) -> Result<(), OutOfMemory> {
        let Texts { layout, substrings, .. } = &self.texts;
        let strings = objects.map(Node).filter(|&object| layout.is_live_string(object));
        let text_of = |string| if substrings.has(string) { Some(string) } else { layout.array_of(string) };
        for string in strings.filter(|&string| text_of(string).is_some_and(|array| matching.has(array))) {
            found.count += 1;
            if found.strings.len() < Found::LISTED {
                push(&mut found.strings, string)?;
            }
        }
        Ok(())
    }
}

impl Scanner for Searcher<'_> {
    #[inline(always)]
    fn wanted(&mut self, object: ObjectId) -> Result<Option<Wanted>, OutOfMemory> {
        let Linked { heap, index, links } = self.linked;
        let is_text = self.texts.is_text.has(object);
        if !is_text
            && (!matches!(heap.form(index.class(object)), Form::Array(ValueType::Byte | ValueType::Char))
                || links.marks.strength(object) == Strength::None)
        {
            return Ok(None);
        }
        let Some((element, _)) = index.elements(heap, object) else { return Ok(None) };
        let bytes = index.data_bytes(heap, object);
        let hint = if element == ValueType::Char { OF_CHARS } else { 0 };
        if !is_text {
            return Ok((bytes > 0).then_some(Wanted::Digest { bytes, hint }));
        }
        self.found.cut_count += u64::from(bytes > PIECE_BYTES);
        let hint = hint | IS_TEXT | if self.texts.is_wide.has(object) { IS_WIDE } else { 0 };
        Ok(Some(Wanted::Digest { bytes: bytes.min(PIECE_BYTES), hint }))
    }

    #[inline(always)]
    fn take_digest(&mut self, array: ObjectId, at: u64) -> Result<(), OutOfMemory> {
        if at == NO_MATCH {
            return Ok(());
        } else if !self.texts.is_text.has(array) {
            self.found.array_count += 1;
            push(&mut self.found.arrays, (array, at))?;
        }
        push(&mut self.matching, array)
    }
}
