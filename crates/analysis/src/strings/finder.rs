//! Tests the bytes of one array after another, as text.

use hg_heap::{Digest, decode_text};
use hg_hprof::ValueType;

/// An array is searched piece by piece. A match across two pieces is found if it is no longer than this.
const OVERLAP_BYTES: usize = 4096;

/// The bits of a hint: the array is of chars, it holds a string's text, and it holds UTF-16 in bytes.
pub(super) const OF_CHARS: u32 = 1;
pub(super) const IS_TEXT: u32 = 2;
pub(super) const IS_WIDE: u32 = 4;
pub(super) const NO_MATCH: u64 = u64::MAX;

/// Its digest is the byte at which an array matches, 0 for a string's text that does, or [`NO_MATCH`].
pub struct TextFinder<T> {
    find: T,
    is_big_endian: bool,
    text: String,
    /// The end of the last piece of the array that is being read, and where in the array that starts.
    carried: (Vec<u8>, u64),
    matched_at: Option<u64>,
}

impl<T: Fn(&str, usize) -> Option<usize>> TextFinder<T> {
    /// `find` gives the first match from a byte of the text on.
    pub fn new(find: T, is_big_endian: bool) -> Self {
        TextFinder { find, is_big_endian, text: String::new(), carried: Default::default(), matched_at: None }
    }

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

    fn search_piece(&mut self, element: ValueType, piece: &[u8], is_last: bool) -> Option<u64> {
        let (mut carried, start) = std::mem::take(&mut self.carried);
        carried.extend_from_slice(if start > 0 { piece } else { &[] });
        let bytes = if start > 0 { &carried } else { piece };
        let at = self.find_in(bytes, element, start > 0);
        if at.is_none() && !is_last {
            let passed = bytes.len() - OVERLAP_BYTES;
            self.carried = (bytes[passed..].to_vec(), start + passed as u64);
        }
        Some(start + at?)
    }
}

impl<T: Fn(&str, usize) -> Option<usize>> Digest for TextFinder<T> {
    fn piece(&mut self, hint: u32, bytes: &[u8], is_last: bool) -> u64 {
        let element = if hint & OF_CHARS == 0 { ValueType::Byte } else { ValueType::Char };
        if hint & IS_TEXT != 0 {
            let text = decode_text(bytes, (element, hint & IS_WIDE != 0), self.is_big_endian, &mut self.text);
            return (self.find)(text, 0).map_or(NO_MATCH, |_| 0);
        }
        let at = self.matched_at.or_else(|| self.search_piece(element, bytes, is_last));
        self.matched_at = at.filter(|_| !is_last);
        at.unwrap_or(NO_MATCH)
    }
}
