//! Finds the live strings, and the other arrays of bytes or chars, that match a test.

use hg_graph::{Bits, Node, OutOfMemory, Stop, Strength, push};
use hg_heap::{BatchReader, Form, Linked, ObjectId, PIECE_BYTES, Scanner, decode_text};
use hg_hprof::ValueType;

use super::Texts;

/// An array is searched piece by piece. A match across two pieces is found if it is no longer than this.
const OVERLAP_BYTES: usize = 4096;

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
pub struct TextSearch<'a, T> {
    pub linked: Linked<'a>,
    pub texts: Texts<'a>,
    /// Gives the first match from a byte of the text on.
    pub find: T,
}

/// The scan that tests each array of one range.
pub struct Searcher<'a, T> {
    linked: Linked<'a>,
    texts: &'a Texts<'a>,
    find: T,
    is_big_endian: bool,
    matching: Vec<ObjectId>,
    text: String,
    found: Found,
    /// The end of the last piece of the array that is being read, and where in the array that starts.
    carried: (Vec<u8>, u64),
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

    pub fn add<T>(&mut self, Searcher { matching, found, .. }: Searcher<T>) -> Result<(), OutOfMemory> {
        matching.into_iter().for_each(|array| _ = self.matching.insert(array));
        self.found.array_count += found.array_count;
        self.found.cut_count += found.cut_count;
        let room = Found::LISTED - self.found.arrays.len();
        found.arrays.into_iter().take(room).try_for_each(|array| push(&mut self.found.arrays, array))
    }
}

impl<T: Fn(&str, usize) -> Option<usize> + Clone> TextSearch<'_, T> {
    pub fn searcher(&self) -> Searcher<'_, T> {
        Searcher {
            linked: self.linked,
            texts: &self.texts,
            find: self.find.clone(),
            is_big_endian: self.linked.heap.has_big_endian_text(),
            matching: Vec::new(),
            text: String::new(),
            found: Found::default(),
            carried: Default::default(),
        }
    }

    /// It first tests the strings that use only part of their array, which the scan leaves out.
    pub async fn finish(&self, matches: Matches, reader: &mut BatchReader<'_>) -> Result<Found, Stop> {
        let Matches { mut matching, mut found } = matches;
        let Texts { layout, substrings, .. } = &self.texts;
        let test = |string, text: &str| _ = (self.find)(text, 0).is_some() && matching.insert(Node(string));
        reader.text(substrings.iter().map(|string| (string.0, string)), test).await?;
        let strings =
            (0..self.linked.index.objects()).map(Node).filter(|&object| layout.is_live_string(object));
        let text_of = |string| if substrings.has(string) { Some(string) } else { layout.array_of(string) };
        for string in strings.filter(|&string| text_of(string).is_some_and(|array| matching.has(array))) {
            found.count += 1;
            if found.strings.len() < Found::LISTED {
                push(&mut found.strings, string)?;
            }
        }
        Ok(found)
    }
}

impl<T: Fn(&str, usize) -> Option<usize>> Searcher<'_, T> {
    /// Where `bytes` match, which are UTF-8 or chars. With `is_later`, the array does not start with them.
    fn find_in(&mut self, bytes: &[u8], element: ValueType, is_later: bool) -> Option<u64> {
        self.text.clear();
        let text = match element {
            ValueType::Char => decode_text(bytes, (element, true), true, &mut self.text),
            _ if let Ok(text) = str::from_utf8(bytes) => text,
            _ => {
                // A zero for each byte that is no text keeps the others in their places.
                for chunk in bytes.utf8_chunks() {
                    self.text.push_str(chunk.valid());
                    self.text.extend(chunk.invalid().iter().map(|_| '\0'));
                }
                &self.text
            }
        };
        let from = text.chars().next().filter(|_| is_later).map_or(0, char::len_utf8);
        let at = (self.find)(text, from)?;
        Some(if element == ValueType::Char { 2 * text[..at].encode_utf16().count() } else { at } as u64)
    }

    fn array_piece(
        &mut self,
        array: ObjectId,
        element: ValueType,
        piece: &[u8],
        is_last: bool,
    ) -> Result<(), OutOfMemory> {
        let (mut carried, start) = std::mem::take(&mut self.carried);
        if self.matching.last() == Some(&array) {
            return Ok(());
        }
        carried.extend_from_slice(if start > 0 { piece } else { &[] });
        let bytes = if start > 0 { &carried } else { piece };
        if let Some(at) = self.find_in(bytes, element, start > 0) {
            push(&mut self.matching, array)?;
            self.found.array_count += 1;
            push(&mut self.found.arrays, (array, start + at))?;
        } else if !is_last {
            let passed = bytes.len() - OVERLAP_BYTES;
            self.carried = (bytes[passed..].to_vec(), start + passed as u64);
        }
        Ok(())
    }
}

impl<T: Fn(&str, usize) -> Option<usize>> Scanner for Searcher<'_, T> {
    #[inline(always)]
    fn wanted(&mut self, object: ObjectId) -> Result<Option<u64>, OutOfMemory> {
        let Linked { heap, index, links } = self.linked;
        if self.texts.is_text.has(object) {
            let bytes = index.data_bytes(heap, object);
            self.found.cut_count += u64::from(bytes > PIECE_BYTES);
            return Ok(Some(bytes.min(PIECE_BYTES)));
        }
        let may_match =
            matches!(heap.form(index.class(object)), Form::Array(ValueType::Byte | ValueType::Char))
                && links.marks.strength(object) != Strength::None;
        self.carried.1 = 0;
        Ok(may_match.then(|| index.data_bytes(heap, object)).filter(|&bytes| bytes > 0))
    }

    fn piece(&mut self, array: ObjectId, bytes: &[u8], is_last: bool) -> Result<(), OutOfMemory> {
        let Some((element, _)) = self.linked.index.elements(self.linked.heap, array) else { return Ok(()) };
        if !self.texts.is_text.has(array) {
            return self.array_piece(array, element, bytes, is_last);
        }
        let encoding = (element, self.texts.is_wide.has(array));
        if (self.find)(decode_text(bytes, encoding, self.is_big_endian, &mut self.text), 0).is_some() {
            push(&mut self.matching, array)?;
        }
        Ok(())
    }
}
