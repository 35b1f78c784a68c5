//! Reads GC logs. The readers of the two formats find the figures, and a [`Log`] gathers them.

mod jdk8;
mod log;
mod numbering;
mod prefix;
mod unified;

use hg_protocol::{Cause, PauseKind};

use super::Track;
use super::amount::Amount;
use super::identity::Identity;
use crate::fields::split_at_byte;
use crate::printout::Line;
use log::Log;
pub(super) use numbering::{Numbering, lost_collections};
use prefix::Prefix;

/// Of the pods, containers or processes whose lines one file mixes. Any more are taken as the last.
const MOST_WRITERS: usize = 64;
const HEAP_ERRORS: [&str; 2] = ["Java heap space", "GC overhead limit exceeded"];

#[derive(Default)]
pub(super) struct Reader {
    prefix: Prefix,
    writers: Vec<Writer>,
}

/// What one JVM, or several after each other, wrote under one name.
#[derive(Default)]
struct Writer {
    name: String,
    log: Log,
    unified: unified::Reader,
    jdk8: jdk8::Reader,
}

impl Writer {
    fn read(&mut self, line: &str) -> Line {
        let log = &mut self.log;
        let (outcome, format) = match self.unified.read(line, log) {
            Line::Foreign => (self.jdk8.read(line, log), Identity::OLD_LOGGING),
            outcome => (outcome, Identity::UNIFIED_LOGGING),
        };
        if outcome == Line::Read && log.event.kind.is_some() {
            log.track.facts.identity.add(format);
        } else if outcome == Line::Foreign
            && log.has_begun()
            && let Some((_, message)) = line.split_once("java.lang.OutOfMemoryError: ")
        {
            log.track.facts.exhausted_heap |= HEAP_ERRORS.iter().any(|error| message.starts_with(error));
        }
        outcome
    }
}

impl Reader {
    pub(super) fn read(&mut self, writer: &str, line: &str) -> Line {
        let (name, text) = self.prefix.split(line);
        let name = if name.is_empty() { writer } else { name };
        // With AVX-512, `==` on an empty `String` takes as long as reading the line.
        let known = self.writers.iter().position(|writer| writer.name.bytes().eq(name.bytes()));
        match known.or((self.writers.len() == MOST_WRITERS).then_some(MOST_WRITERS - 1)) {
            Some(place) => self.writers[place].read(text),
            None => {
                let mut writer = Writer { name: name.into(), ..Writer::default() };
                let outcome = writer.read(text);
                // A name that writes no log takes no place.
                self.writers.extend((outcome != Line::Foreign || name.is_empty()).then_some(writer));
                outcome
            }
        }
    }

    pub(super) fn is_reversed(&self) -> bool {
        self.writers.iter().any(|writer| writer.log.is_reversed())
    }

    pub(super) fn track_count(&self) -> usize {
        self.writers.iter().map(|writer| writer.log.tracks.len()).sum()
    }

    pub(super) fn finish(self) -> Vec<Track> {
        let tracks = |Writer { mut log, .. }| {
            log.end_track();
            log.tracks
        };
        self.writers.into_iter().flat_map(tracks).collect()
    }
}

/// From what follows the word "Pause", as both formats and JFR name the pauses of concurrent cycles.
pub(super) fn pause_kind(name: &str) -> PauseKind {
    const STARTS: [(&str, PauseKind); 11] = [
        ("Young (Mixed", PauseKind::Mixed),
        ("Young", PauseKind::Young),
        ("Mixed", PauseKind::Mixed),
        ("Full", PauseKind::Full),
        ("Degenerated", PauseKind::Degenerated),
        ("Initial Mark", PauseKind::MarkStart),
        ("Init Mark", PauseKind::MarkStart),
        ("Mark Start", PauseKind::MarkStart),
        ("Remark", PauseKind::MarkEnd),
        ("Final Mark", PauseKind::MarkEnd),
        ("Mark End", PauseKind::MarkEnd),
    ];
    let other = if name.starts_with("Cleanup") { PauseKind::Cleanup } else { PauseKind::Relocation };
    STARTS.iter().find(|(start, _)| name.starts_with(start)).map_or(other, |&(_, kind)| kind)
}

/// From Shenandoah's `Trigger: Average GC time (…) is above…`, as the cause that JFR gives for it.
fn trigger(line: &str) -> Option<Cause> {
    let (generation, reason) = line.strip_prefix("Trigger")?.split_once(": ")?;
    if !generation.is_empty() && !generation.starts_with(" (") {
        return None;
    }
    let own = reason.strip_prefix("Handle ").unwrap_or(reason);
    Cause::named(own).or_else(|| cause_in(reason)).or(Cause::named("Concurrent GC"))
}

/// The first in brackets, as in `Young (Normal) (G1 Evacuation Pause)`.
fn cause_in(text: &str) -> Option<Cause> {
    let after_bracket = |text| Some(split_at_byte(text, b'(')?.1);
    std::iter::successors(after_bracket(text), |&text| after_bracket(text)).take(3).find_map(|rest| {
        match &rest[..rest.bytes().position(|byte| matches!(byte, b'(' | b')')).unwrap_or(rest.len())] {
            "System.gc" | "System" => Cause::named("System.gc()"),
            name => Cause::named(name),
        }
    })
}

fn split_at_arrow(text: &str) -> Option<(&str, &str)> {
    let at = text.as_bytes().array_windows().position(|pair| pair == b"->")?;
    Some((&text[..at], &text[at + 2..]))
}

/// `7M->2M(128M)` or `2345K(2496K)->2345K(2496K)`. A share in brackets counts as none.
struct Change {
    before: Amount,
    before_size: Option<Amount>,
    after: Amount,
    after_size: Option<Amount>,
}

impl Change {
    /// From the two sides of an arrow. With it comes the text that precedes it.
    fn around<'a>(left: &'a str, right: &str) -> Option<(&'a str, Change)> {
        let (left, before_size) = match left.strip_suffix(')') {
            Some(left) => left.rsplit_once('(').map(|(left, size)| (left, Amount::parse(size)))?,
            None => (left, None),
        };
        let (lead, before) = Amount::ending(left)?;
        let (after, rest) = split_at_byte(right, b'(')?;
        let after = Amount::parse(after)?;
        let after_size = Amount::parse(split_at_byte(rest, b')')?.0);
        Some((lead, Change { before, before_size, after, after_size }))
    }

    fn first_in(text: &str) -> Option<Change> {
        let (left, right) = split_at_arrow(text)?;
        Some(Change::around(left, right)?.1)
    }
}

fn epoch_millis(text: &str) -> Option<i64> {
    let is_date = text.as_bytes().get(10) == Some(&b'T');
    is_date.then(|| text.parse().ok().map(jiff::Timestamp::as_millisecond))?
}
