//! Takes a JVM's text out of what log collectors put around each line.
//!
//! ```text
//! {"log":"[1.000s][info][gc] GC(0) Pause Young (Normal) 9M-\u003e2M(64M) 5.000ms\n","stream":"stdout"}
//! 2030-01-02T03:04:05.1Z stdout P [1.000s][info][gc] GC(0) Pause Young
//! ```

use serde::Deserialize;

/// Docker and Fluent, journald, Google Cloud, Splunk, CloudWatch and Elastic, and then Loki and others.
const KEYS: [&str; 9] = [
    "\"log\"",
    "\"MESSAGE\"",
    "\"textPayload\"",
    "\"_raw\"",
    "\"message\"",
    "\"@message\"",
    "\"line\"",
    "\"msg\"",
    "\"body\"",
];
const WRITER_KEYS: [&str; 3] = ["\"pod_name\"", "\"container_id\"", "\"@logStream\""];
const MOST_JOINED_BYTES: usize = 1 << 20;

/// The JSON need not be whole, since a prefix may come before it, or each key have a line of its own.
fn strings_under(keys: &[&str], line: &str) -> Option<Vec<String>> {
    let rest = &line[memchr::memchr(b'"', line.as_bytes())?..];
    let string_after = |(start, key): (usize, &str)| {
        let value = rest[start + key.len()..].trim_ascii_start().strip_prefix(':')?;
        String::deserialize(&mut serde_json::Deserializer::from_str(value)).ok()
    };
    let of_key = |key: &&str| Vec::from_iter(rest.match_indices(*key).filter_map(string_after));
    keys.iter().map(of_key).find(|texts| !texts.is_empty())
}

/// With the name of the pod or container that wrote them, which is empty if the line has none.
pub(crate) fn contents(line: &str) -> Option<(String, Vec<String>)> {
    let texts = strings_under(&KEYS, line)?;
    Some((strings_under(&WRITER_KEYS, line).and_then(|mut names| names.pop()).unwrap_or_default(), texts))
}

/// A container runtime marks each piece of a line but the last with `P`.
#[derive(Default)]
pub(crate) struct Pieces(String);

pub(crate) enum Joined {
    Alone,
    Unfinished,
    Whole(String),
}

impl Pieces {
    pub(crate) fn add(&mut self, line: &str) -> Joined {
        let piece = || {
            let (time, rest) = line.split_once(' ')?;
            let (mark, text) = rest.strip_prefix("stdout ")?.split_once(' ')?;
            Some((time, mark, text)).filter(|_| matches!(mark, "P" | "F"))
        };
        let starts_with_time = line.starts_with(|first: char| first.is_ascii_digit());
        match starts_with_time.then(piece).flatten() {
            Some((time, mark, text)) if mark == "P" || !self.0.is_empty() => {
                if self.0.is_empty() {
                    self.0 = format!("{time} stdout F ");
                }
                self.0.push_str(text);
                let goes_on = mark == "P" && self.0.len() < MOST_JOINED_BYTES;
                if goes_on { Joined::Unfinished } else { Joined::Whole(std::mem::take(&mut self.0)) }
            }
            _ => Joined::Alone,
        }
    }
}
