//! Figures and hostile text, spelled the same way on the page and in the terminal.

use std::borrow::Cow;
use std::fmt::{self, Write};

/// Stands for a value that is hidden, whatever its length.
pub const HIDDEN: &str = "•••";

/// `1,234,567`
pub struct Grouped(pub u64);

impl fmt::Display for Grouped {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            0..1000 => write!(out, "{}", self.0),
            number => write!(out, "{},{:03}", Grouped(number / 1000), number % 1000),
        }
    }
}

/// `1 class`, `1,200 classes`
pub struct Plural(pub u64, pub &'static str);

impl fmt::Display for Plural {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Plural(count, noun) = *self;
        let ending = match count {
            1 => "",
            _ if noun.ends_with('s') => "es",
            _ => "s",
        };
        write!(out, "{} {noun}{ending}", Grouped(count))
    }
}

/// `2.2 MiB`
pub struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.0 < 1024 {
            return write!(out, "{} B", self.0);
        }
        let mut unit = 1024;
        for name in ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"] {
            let tenths = (u128::from(self.0) * 10 + unit / 2) / unit;
            if tenths < 10_240 {
                return write!(out, "{}.{} {name}", tenths / 10, tenths % 10);
            }
            unit *= 1024;
        }
        Ok(())
    }
}

/// `+2.2 MiB` from `Signed(change, Bytes)`
pub struct Signed<F>(pub i64, pub F);

impl<F: Fn(u64) -> T, T: fmt::Display> fmt::Display for Signed<F> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sign = ["−", "", "+"][(self.0.signum() + 1) as usize];
        write!(out, "{sign}{}", self.1(self.0.unsigned_abs()))
    }
}

/// A part of a whole, as `12.5%` or `<0.1%`. Empty if the part is nothing.
pub struct Share(pub u64, pub u64);

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Share(part, whole) = *self;
        match (u128::from(part) * 1000 + u128::from(whole / 2)) / u128::from(whole.max(1)) {
            _ if part == 0 => Ok(()),
            0 => out.write_str("<0.1%"),
            tenths => write!(out, "{}.{}%", tenths / 10, tenths % 10),
        }
    }
}

/// Seconds, as `0.25 s`, `26.8 s`, `4 min 10 s`, `3 h 20 min` or `2 d 5 h`
pub struct Elapsed(pub f64);

impl fmt::Display for Elapsed {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let seconds = self.0.round() as u64;
        let (large, small) = match seconds {
            0..10 => return write!(out, "{} s", (self.0 * 1000.0).round() / 1000.0),
            10..100 => return write!(out, "{} s", (self.0 * 10.0).round() / 10.0),
            100..3600 => ((seconds / 60, "min"), (seconds % 60, "s")),
            3600..172_800 => ((seconds / 3600, "h"), (seconds / 60 % 60, "min")),
            _ => ((seconds / 86_400, "d"), (seconds / 3600 % 24, "h")),
        };
        write!(out, "{} {}", large.0, large.1)?;
        if small.0 > 0 { write!(out, " {} {}", small.0, small.1) } else { Ok(()) }
    }
}

/// A pause, as `85 µs`, `4.21 ms`, `312 ms` or `2.50 s`
pub struct Micros(pub u64);

impl fmt::Display for Micros {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let millis = self.0 as f64 / 1e3;
        match self.0 {
            0..1000 => write!(out, "{} µs", self.0),
            1000..9995 => write!(out, "{millis:.2} ms"),
            9995..99_950 => write!(out, "{millis:.1} ms"),
            99_950..999_500 => write!(out, "{millis:.0} ms"),
            999_500..9_995_000 => write!(out, "{:.2} s", millis / 1e3),
            _ => Elapsed((millis / 1e3).max(10.0)).fmt(out),
        }
    }
}

/// A table's cell, empty if its value is not known.
pub fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// The first of `labels` that is sure to fit in so many pixels, in a sans-serif font of 11.
pub fn fitting_label(labels: impl IntoIterator<Item = String>, pixels: u32) -> Option<String> {
    // Tenths of a pixel in DejaVu Sans, which is the widest of the usual fonts.
    let width = |letter: char| match letter {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ' ' => 36,
        'f' | 'r' | 't' | '[' | ']' | '(' | ')' => 46,
        'm' | 'w' | 'M' | 'W' => 110,
        'a'..='z' | '0'..='9' | '$' | '_' => 71,
        'A'..='Z' => 87,
        _ => 115,
    };
    let fits = |label: &String| !label.is_empty() && label.chars().map(width).sum::<u32>() <= 10 * pixels;
    labels.into_iter().find(fits)
}

/// Escapes whatever would move a terminal's cursor, reorder a line or hide in it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{200E}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut escaped = String::new();
    for letter in text.chars() {
        match letter {
            '\n' | '\r' | '\t' => escaped.extend(letter.escape_default()),
            _ if is_unsafe(letter) => drop(write!(escaped, "\\u{:04x}", u32::from(letter))),
            _ => escaped.push(letter),
        }
    }
    escaped.into()
}

/// As [`printable`], but lines and tabs stay what they are.
pub fn printable_lines(text: &str) -> String {
    let part = |part: &str| {
        let own = part.trim_end_matches(['\n', '\t']);
        printable(own).into_owned() + &part[own.len()..]
    };
    text.replace("\r\n", "\n").split_inclusive(['\n', '\t']).map(part).collect()
}

/// One cell that a spreadsheet will show, not run.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{}", printable(text)).into() } else { printable(text) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_figures() {
        assert_eq!(Grouped(1_002_030).to_string(), "1,002,030");
        assert_eq!(format!("{}, {}", Plural(1, "class"), Plural(2000, "class")), "1 class, 2,000 classes");
        let sizes = [1023, 1024, 2_304_448, (1 << 20) - 1, u64::MAX].map(|bytes| Bytes(bytes).to_string());
        assert_eq!(sizes, ["1023 B", "1.0 KiB", "2.2 MiB", "1.0 MiB", "16.0 EiB"]);
        let times = [0.2504, 26.77, 250.0, 7200.0, 190_800.0].map(|seconds| Elapsed(seconds).to_string());
        assert_eq!(times, ["0.25 s", "26.8 s", "4 min 10 s", "2 h", "2 d 5 h"]);
        let pauses = [85, 4210, 9999, 312_000, 999_999, 26_770_000].map(|micros| Micros(micros).to_string());
        assert_eq!(pauses, ["85 µs", "4.21 ms", "10.0 ms", "312 ms", "1.00 s", "26.8 s"]);
    }

    #[test]
    fn defuses_hostile_text() {
        assert_eq!(printable("a\x1b[2J\n\u{202E}é"), "a\\u001b[2J\\n\\u202eé");
        let cells = ["=SUM(A1)", " @x", "-1+2", "-12", "\t=1", "a=b"].map(spreadsheet_text);
        assert_eq!(cells, ["'=SUM(A1)", "' @x", "'-1+2", "-12", "'\\t=1", "a=b"]);
    }
}
