//! The lines of a text of any length: UTF-8, or whichever encoding a byte order mark names.

use std::io;

use anstream::adapter::strip_str;
use encoding_rs::{Decoder, UTF_8};
use memchr::memchr;

use crate::Stream;

const CHUNK: usize = 256 << 10;

pub struct Lines<'a> {
    stream: &'a mut dyn Stream,
    offset: u64,
    bytes: Vec<u8>,
    decoder: Decoder,
    /// What has been decoded of the next line.
    text: String,
    is_too_long: bool,
}

impl<'a> Lines<'a> {
    pub const MOST_LINE_BYTES: usize = 1 << 20;

    pub fn new(stream: &'a mut dyn Stream) -> Self {
        let bytes = vec![0; CHUNK];
        let decoder = UTF_8.new_decoder();
        Lines { stream, offset: 0, bytes, decoder, text: String::new(), is_too_long: false }
    }

    /// Reads on, and gives each line that ends to `each`, or `None` for one that is too long. Returns how
    /// many bytes it read, which is 0 at the end.
    pub async fn read(&mut self, mut each: impl FnMut(Option<&str>)) -> io::Result<u64> {
        let count = self.stream.read(self.offset, &mut self.bytes).await?;
        self.offset += count as u64;
        let start = self.text.len();
        self.text.reserve(self.decoder.max_utf8_buffer_length(count).unwrap_or(0));
        let _ = self.decoder.decode_to_string(&self.bytes[..count], &mut self.text, count == 0);
        // Text that was copied from a web page may have no-break spaces.
        if self.text[start..].contains('\u{a0}') {
            self.text = self.text.replace('\u{a0}', " ");
        }
        // A carriage return on its own is an old Mac's line end, or that of a line that writes over itself.
        let last_end = self.text.trim_end_matches('\r').rfind(['\n', '\r']);
        let end = if count == 0 { self.text.len() } else { last_end.map_or(0, |last| last + 1) };
        // Text that a terminal showed may have colour codes.
        let has_codes = self.text[..end].contains('\u{1b}');
        let mut give = |line: &str| {
            let plain = has_codes.then(|| strip_str(line).to_string());
            each(Some(plain.as_deref().unwrap_or(line)).filter(|_| !std::mem::take(&mut self.is_too_long)));
        };
        let mut rest = &self.text[..end];
        while !rest.is_empty() {
            let length = memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
            match rest[..length].trim_end_matches('\r') {
                line if memchr(b'\r', line.as_bytes()).is_none() => give(line),
                lines => lines.split('\r').for_each(&mut give),
            }
            rest = rest.get(length + 1..).unwrap_or_default();
        }
        self.text.drain(..end);
        if self.text.len() > Self::MOST_LINE_BYTES {
            self.text = " ".into();
            self.is_too_long = true;
        }
        Ok(count as u64)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;
    use crate::UnpackingStream;

    fn lines(reader: impl Read) -> Vec<Option<String>> {
        let mut stream = UnpackingStream::without_copy(reader);
        let mut all = Vec::new();
        let mut lines = Lines::new(&mut stream);
        while pollster::block_on(lines.read(|line| all.push(line.map(String::from)))).unwrap() > 0 {}
        all
    }

    #[test]
    fn lines_do_not_depend_on_where_reads_end() {
        let text = "\u{feff}é\u{a0}1\r\n\r\n\u{1b}[1;31m注\u{1b}[m\rlast";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf16] {
            for (head, tail) in (0..bytes.len()).map(|cut| bytes.split_at(cut)) {
                assert_eq!(lines(head.chain(tail)), ["é 1", "", "注", "last"].map(|line| Some(line.into())));
            }
        }
    }

    #[test]
    fn a_line_past_the_limit_is_reported_and_not_held() {
        let long = io::repeat(b'x').take(5 << 20);
        assert_eq!(lines(b"a\n".chain(long).chain(&b"\nb"[..])), [Some("a".into()), None, Some("b".into())]);
    }
}
