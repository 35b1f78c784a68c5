//! Regular expressions, in Java's syntax.

use std::ops::Range;
use std::sync::Arc;

use fancy_regex::Regex;
use hg_protocol::QueryFault;

use crate::failure::fault;

/// What Java's `\p{…}` names mean within a class, where the engine does not know them.
const PROPERTIES: [(&str, &str); 19] = [
    ("Lower", "a-z"),
    ("Upper", "A-Z"),
    ("ASCII", "[:ascii:]"),
    ("Alpha", "[:alpha:]"),
    ("Digit", "0-9"),
    ("Alnum", "[:alnum:]"),
    ("Punct", "[:punct:]"),
    ("Graph", "[:graph:]"),
    ("Print", "[:print:]"),
    ("Blank", "[:blank:]"),
    ("Cntrl", "[:cntrl:]"),
    ("XDigit", "[:xdigit:]"),
    ("Space", "[:space:]"),
    ("javaLowerCase", r"\p{Lowercase}"),
    ("javaUpperCase", r"\p{Uppercase}"),
    ("javaWhitespace", r"\s"),
    ("javaDigit", r"\p{Nd}"),
    ("javaLetter", r"\p{L}"),
    ("javaLetterOrDigit", r"\p{L}\p{Nd}"),
];
/// The last two stay as they are under the flag `U`, and the others are then no longer held to ASCII.
const SHORTHANDS: [(char, &str); 5] = [
    ('d', "0-9"),
    ('w', "[:word:]"),
    ('s', "[:space:]"),
    ('h', r"\t\p{Zs}"),
    ('v', r"\n\x0B\f\r\x{85}\x{2028}\x{2029}"),
];

#[derive(Clone, Debug)]
pub(crate) struct Pattern(pub(crate) Arc<Regex>);

impl PartialEq for Pattern {
    fn eq(&self, other: &Pattern) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

fn quoted(text: &str) -> String {
    text.chars().map(|letter| format!(r"\x{{{:x}}}", u32::from(letter))).collect()
}

/// What follows a backslash in the engine's syntax, and the rest of the pattern.
fn escape(letter: char, rest: &str, is_unicode: bool) -> (String, &str) {
    let class = |members: &str| format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" });
    let shorthand = SHORTHANDS
        .iter()
        .skip(if is_unicode { 3 } else { 0 })
        .find(|own| own.0 == letter.to_ascii_lowercase());
    let own = match letter {
        'Q' => {
            let (text, rest) = rest.split_once(r"\E").unwrap_or((rest, ""));
            return (quoted(text), rest);
        }
        'p' | 'P'
            if let Some((name, rest)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) =>
        {
            let known = PROPERTIES.iter().find(|own| own.0 == name).map(|own| class(own.1));
            let name =
                name.strip_prefix("In").filter(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(name);
            return (known.unwrap_or_else(|| format!(r"\{letter}{{{name}}}")), rest);
        }
        '0' => {
            let digits = rest.bytes().take(3).take_while(|digit| (b'0'..b'8').contains(digit)).count();
            let code = u32::from_str_radix(&rest[..digits], 8).unwrap_or(0);
            return (format!(r"\x{{{code:x}}}"), &rest[digits..]);
        }
        'c' if let Some(control) = rest.bytes().next().filter(u8::is_ascii) => {
            return (format!(r"\x{{{:x}}}", control ^ 64), &rest[1..]);
        }
        'R' => format!(r"(?:\r\n|[{}])", SHORTHANDS[4].1),
        'Z' => r"(?=\r?\n?\z)".into(),
        _ if let Some((_, members)) = shorthand => class(members),
        _ if letter.is_ascii_alphanumeric() => format!(r"\{letter}"),
        _ => quoted(letter.encode_utf8(&mut [0; 4])),
    };
    (own, rest)
}

/// Rewrites what Java has and the engine lacks, or takes for something else.
fn translated(mut rest: &str) -> String {
    let mut translated = String::new();
    let mut is_unicode = false;
    let mut class_depth = 0_u32;
    while let Some(letter) = rest.chars().next() {
        rest = &rest[letter.len_utf8()..];
        match letter {
            '\\' if let Some(next) = rest.chars().next() => {
                let own;
                (own, rest) = escape(next, &rest[next.len_utf8()..], is_unicode);
                translated += &own;
            }
            '(' if class_depth == 0
                && let Some(after) = rest.strip_prefix('?')
                && let tail = after.trim_start_matches(|flag| "idmsuxU-".contains(flag))
                && tail.starts_with([')', ':']) =>
            {
                let flags = &after[..after.len() - tail.len()];
                is_unicode |= flags.split('-').next().is_some_and(|set| set.contains('U'));
                let flags = flags.replace(['U', 'u', 'd'], "");
                let flags = flags.trim_end_matches('-');
                if !flags.is_empty() || tail.starts_with(':') {
                    translated += &format!("(?{flags}{}", &tail[..1]);
                }
                rest = &tail[1..];
            }
            '~' | '-' if class_depth > 0 && rest.starts_with(letter) => translated.extend(['\\', letter]),
            _ => {
                class_depth = (class_depth + u32::from(letter == '[')).saturating_sub((letter == ']').into());
                translated.push(letter);
            }
        }
    }
    translated
}

fn compiled(text: &str, span: Range<usize>) -> Result<Pattern, QueryFault> {
    Regex::new(text).map(|regex| Pattern(regex.into())).map_err(|error| {
        let reason = match error {
            fancy_regex::Error::ParseError(_, reason) => reason.to_string(),
            other => other.to_string(),
        };
        fault(span, format!("This regular expression cannot be read. {}.", reason.trim_end_matches('.')))
    })
}

impl Pattern {
    /// It may match any part of a text.
    pub(crate) fn part(text: &str, span: Range<usize>) -> Result<Pattern, QueryFault> {
        compiled(&translated(text), span)
    }

    pub(crate) fn whole(text: &str, span: Range<usize>) -> Result<Pattern, QueryFault> {
        let part = Pattern::part(text, span.clone())?;
        compiled(&format!(r"\A(?:{})\z", part.0.as_str()), span)
    }

    /// As in MAT, `[]` and a `$` within a name stand for themselves.
    pub(crate) fn of_class_names(text: &str, span: Range<usize>) -> Result<Pattern, QueryFault> {
        let mut escaped = String::new();
        for (at, letter) in text.char_indices() {
            let is_quoted = text[..at].rfind(r"\Q") > text[..at].rfind(r"\E");
            let is_literal = match letter {
                '$' => {
                    text[at + 1..].starts_with(|next: char| next.is_alphanumeric() || "$_.".contains(next))
                }
                '[' => text[at..].starts_with("[]"),
                _ => false,
            };
            escaped.extend((is_literal && !is_quoted && !escaped.ends_with('\\')).then_some('\\'));
            escaped.push(letter);
        }
        Pattern::whole(&escaped, span)
    }
}

/// For a pattern that has to backtrack, and met a text on which that has no end in sight.
pub(crate) fn too_slow(span: Range<usize>) -> QueryFault {
    fault(
        span,
        "This pattern takes over a million steps on one text. Do without look-around and back references.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_they_do_in_java() {
        for (pattern, matching, other) in [
            (r"\Qa.b\E\d", "a.b1", "axb1"),
            (r"\Q(a", "(a", "a"),
            (r"\w+", "cafe", "café"),
            (r"(?U)\w+", "café", "a b"),
            (r"(?iu)É", "é", "e"),
            (r"[\p{Upper}\d]\P{Alpha}", "A1", "Aa"),
            (r"\p{L}\p{IsGreek}\p{InCyrillic}\p{javaLowerCase}", "éλжa", "éλжA"),
            (r"[a-z&&[^m]]\h\R", "a \r\n", "m \n"),
            (r"(?!java\.).*", "shop.Cart", "java.util.Map"),
            (r".*(?<=\.txt)", "a.txt", "a.doc"),
            (r"(?<twice>.)\k<twice>\1", "aaa", "aab"),
            (r"a*+b|a*+a", "aab", "aa"),
            (r"\<\0101\cI\>", "<A\t>", "A\t"),
            (r"[\W]\S", "-é", "aé"),
        ] {
            let regex = Pattern::whole(pattern, 0..0).unwrap().0;
            assert!(regex.is_match(matching).unwrap() && !regex.is_match(other).unwrap(), "{pattern}");
        }
    }
}
