//! The encodings of integers and strings.

use std::borrow::Cow;

/// What is left to read.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a>(pub(crate) &'a [u8]);

pub(crate) enum Text<'a> {
    Null,
    /// A key into the pool of strings.
    Pooled(i64),
    Utf8(&'a [u8]),
    Latin1(&'a [u8]),
    /// Each is encoded as an integer.
    Utf16(Cursor<'a>),
}

/// Of the event that `bytes` start with, which the first nine of them tell.
#[inline(always)]
pub fn event_size(bytes: &[u8]) -> Option<u64> {
    Cursor(bytes).integer()?.try_into().ok().filter(|&size| size >= 2)
}

impl<'a> Cursor<'a> {
    pub(crate) fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    /// The bytes that were read since `earlier`.
    pub(crate) fn since(self, earlier: Cursor<'a>) -> &'a [u8] {
        &earlier.0[..earlier.0.len() - self.0.len()]
    }

    #[inline(always)]
    pub(crate) fn integer(&mut self) -> Option<i64> {
        let mut value = 0;
        for shift in (0..56).step_by(7) {
            let byte = *self.0.split_off_first()?;
            value |= i64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        Some(value | i64::from(*self.0.split_off_first()?) << 56)
    }

    /// Passes so many integers, without working out their values.
    #[inline(always)]
    pub(crate) fn skip_integers(&mut self, count: usize) -> Option<()> {
        const LAST_BYTES: u64 = 0x8080_8080_8080_8080;
        for _ in 0..count {
            match self.0.first_chunk().map(|bytes| !u64::from_le_bytes(*bytes) & LAST_BYTES) {
                Some(last) => self.take(last.trailing_zeros() as usize / 8 + 1).map(drop)?,
                None => self.integer().map(drop)?,
            }
        }
        Some(())
    }

    /// Of things that follow, each of which takes a byte at least.
    pub(crate) fn count(&mut self) -> Option<usize> {
        usize::try_from(self.integer()?).ok().filter(|&count| count <= self.0.len())
    }

    pub(crate) fn text(&mut self) -> Option<Text<'a>> {
        Some(match self.0.split_off_first()? {
            0 => Text::Null,
            1 => Text::Utf8(&[]),
            2 => Text::Pooled(self.integer()?),
            3 => Text::Utf8(self.count().and_then(|count| self.take(count))?),
            4 => {
                let count = self.count()?;
                let start = *self;
                (0..count).try_for_each(|_| self.integer().map(drop))?;
                Text::Utf16(Cursor(self.since(start)))
            }
            5 => Text::Latin1(self.count().and_then(|count| self.take(count))?),
            _ => return None,
        })
    }
}

impl<'a> Text<'a> {
    pub(crate) fn decode(self) -> Option<Cow<'a, str>> {
        match self {
            Text::Null | Text::Pooled(_) => None,
            // The JVM's own symbols are modified UTF-8.
            Text::Utf8(bytes) => {
                Some(cesu8::from_java_cesu8(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes)))
            }
            Text::Latin1(bytes) => Some(bytes.iter().copied().map(char::from).collect()),
            Text::Utf16(mut units) => {
                let units: Vec<u16> =
                    std::iter::from_fn(|| units.integer().map(|unit| unit as u16)).collect();
                Some(String::from_utf16_lossy(&units).into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ninth_byte_gives_all_its_bits_and_padding_is_allowed() {
        assert_eq!(Cursor(&[0xFF; 9]).integer(), Some(-1));
        assert_eq!(Cursor(&[0x85, 0x81, 0x80, 0x00]).integer(), Some(133));
        assert_eq!(Cursor(&[0x85]).integer(), None);
    }

    #[test]
    fn skips_integers_of_every_length() {
        let integer =
            |length: usize| [vec![0x80; length - 1], vec![if length == 9 { 0xFF } else { 1 }]].concat();
        let bytes: Vec<u8> = (1..=9).chain([2, 1]).flat_map(integer).collect();
        let mut cursor = Cursor(&bytes);
        assert_eq!(cursor.skip_integers(10), Some(()));
        assert_eq!(cursor.0, [1]);
        assert_eq!(cursor.skip_integers(2), None);
    }

    #[test]
    fn decodes_each_kind_of_string_and_checks_its_length() {
        let decode = |bytes: &[u8]| Cursor(bytes).text().and_then(Text::decode).map(String::from);
        for bytes in [&[3, 2, 0xC3, 0xA9][..], &[4, 1, 0xE9, 0x01], &[5, 1, 0xE9]] {
            assert_eq!(decode(bytes).as_deref(), Some("é"));
        }
        assert_eq!(decode(&[3, 0xFF, 0xFF, 0xFF, 0x7F, b'a']), None);
    }
}
