//! Numbers and words, as a JVM prints them.

use hg_protocol::{Bound, Size};

/// No address, size or count is as large, so sums of a few of them cannot overflow.
const MOST: u64 = 1 << 60;
/// A figure in bytes past this is a torn one. It leaves room to add up millions of them.
const MOST_BYTES: u64 = 1 << 38;

/// `split_once` at an ASCII character. That one takes several times as long over the few bytes of a field.
#[inline]
pub(crate) fn split_at_byte(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

pub(crate) fn decimal(text: &str) -> Option<u64> {
    text.parse().ok().filter(|&number| number < MOST && !text.starts_with('+'))
}

pub(crate) fn bare_hex(text: &str) -> Option<u64> {
    u64::from_str_radix(text, 16).ok().filter(|&number| number < MOST && !text.starts_with('+'))
}

pub(crate) fn hex(text: &str) -> Option<u64> {
    bare_hex(text.strip_prefix("0x")?)
}

/// `65456`, `65456B`, or rounded down as `191K`
pub(crate) fn size(text: &str) -> Option<Size> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit: u64 = match &text[digits.len()..] {
        "" | "B" => 1,
        "K" | "k" | "Kb" | "KB" => 1 << 10,
        "M" => 1 << 20,
        "G" => 1 << 30,
        _ => return None,
    };
    let bytes = decimal(digits)?.checked_mul(unit).filter(|&bytes| bytes < MOST_BYTES)?;
    Some(Size { bytes, bound: if unit == 1 { Bound::Exact } else { Bound::About } })
}

pub(crate) fn bytes(text: &str) -> Option<u64> {
    size(text).map(|size| size.bytes)
}

/// Seconds with three decimals, after a point or a comma.
pub(crate) fn millis(text: &str) -> Option<u64> {
    let (seconds, fraction) = text.split_once(['.', ',']).filter(|(_, fraction)| fraction.len() == 3)?;
    Some(decimal(seconds)?.checked_mul(1000)?.saturating_add(decimal(fraction)?))
}

/// Takes the first word off `rest`.
pub(crate) fn word<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let (word, after) = rest.split_once([' ', '\t']).unwrap_or((rest, ""));
    *rest = after.trim_start();
    (!word.is_empty()).then_some(word)
}

/// The word after `key`, without punctuation at its end.
pub(crate) fn value_of<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    word(&mut line.split_once(key)?.1.trim_start()).map(|value| value.trim_end_matches([',', ')']))
}
