//! Reads the log of `-Xlog:gc`, with any decorators or none.
//!
//! ```text
//! [1.187s][info][gc,metaspace] GC(0) Metaspace: 2345K(2496K)->2345K(2496K) NonClass: … Class: 259K(320K)->…
//! [1.187s][info][gc          ] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 7M->2M(128M) 15.174ms
//! [0.466s][info][gc,metaspace] GC(1) O: Metaspace: 9M used, 10M committed, 1088M reserved
//! [0.466s][info][gc          ] GC(1) Major Collection (Warmup) 18M(28%)->4M(6%) 0.016s
//! ```

use std::iter::successors;

use hg_protocol::{Cause, Collection, Figure, Moment, PauseKind};

use super::log::{Log, Stamp};
use super::{Change, cause_in, epoch_millis, pause_kind, split_at_arrow, trigger};
use crate::fields::{decimal, split_at_byte, value_of};
use crate::memory::amount::{Amount, scaled, seconds_as_millis};
use crate::printout::Line;

const COLLECTORS: [&str; 7] =
    ["G1", "Serial", "Parallel", "Concurrent Mark Sweep", "The Z Garbage Collector", "Shenandoah", "Epsilon"];
/// More milliseconds than these are a date, and no uptime.
const MOST_UPTIME_MILLIS: u64 = 500_000_000_000;

#[derive(Default)]
pub(super) struct Reader {
    /// `timenanos` counts from any moment, so the log's first line stands for the start.
    nanos_origin_millis: i64,
    /// Shenandoah tells why it starts a cycle before that has a number.
    trigger: Option<Cause>,
    /// Two outputs of one JVM in one file have each line twice.
    last_numbered: String,
}

/// The decorators with their brackets, and the message.
fn split(line: &str) -> (&str, &str) {
    let bytes = line.as_bytes();
    let mut end = 0;
    while bytes.get(end) == Some(&b'[')
        && let Some(length) = bytes[end..].iter().position(|&byte| byte == b']')
    {
        end += length + 1;
    }
    (&line[..end], line[end..].trim_ascii_start())
}

/// From a line that ends in `15.174ms`.
fn pause_micros(text: &str) -> Option<u64> {
    let text = text.strip_suffix("ms")?;
    let start = text.bytes().rposition(|byte| byte == b' ').map_or(0, |space| space + 1);
    Some(scaled(&text[start..], 1000)?.bytes)
}

fn collection_id(message: &str) -> Option<(u32, &str)> {
    let (id, rest) = split_at_byte(message.strip_prefix("GC(")?, b')')?;
    let rest = rest.trim_ascii_start();
    // Generational ZGC names the generation.
    let text = if let [b'Y' | b'y' | b'O', b':', ..] = rest.as_bytes() {
        rest[2..].trim_ascii_start()
    } else {
        rest
    };
    Some((id.parse().ok()?, text))
}

fn kind(text: &str) -> Option<Collection> {
    Some(if let Some(pause) = text.strip_prefix("Pause ") {
        match split_at_byte(pause, b' ').map_or(pause, |(word, _)| word) {
            "Young" | "Mixed" => Collection::Young,
            "Initial" if pause.starts_with("Initial Mark (") => Collection::Young,
            "Full" | "Degenerated" => Collection::Full,
            "Remark" => Collection::Remark,
            _ => Collection::Marking,
        }
    } else if text.starts_with("Minor Collection") || text.starts_with("Concurrent cleanup (Young") {
        Collection::Young
    } else if ["Garbage Collection (", "Major Collection", "Concurrent cleanup"]
        .iter()
        .any(|start| text.starts_with(start))
    {
        Collection::Concurrent
    } else {
        return None;
    })
}

impl Reader {
    /// With it comes the time that nanoseconds gave, if nothing else gave one.
    fn stamp(&self, decorators: &str) -> (Stamp, Option<i64>) {
        let mut stamp = Stamp::default();
        let mut nanos = None;
        let mut first_number = None;
        let pieces = successors(split_at_byte(decorators, b']'), |(_, rest)| split_at_byte(rest, b']'));
        let all = pieces.filter_map(|(text, _)| text.get(1..)).map(str::trim_ascii);
        for text in all.filter(|text| text.starts_with(|first: char| first.is_ascii_digit())) {
            if let Some(number) = text.strip_suffix("ns") {
                nanos = decimal(number).map(|nanos| (nanos / 1_000_000) as i64).or(nanos);
            } else if let Some(millis) =
                text.strip_suffix("ms").and_then(decimal).filter(|&millis| millis < 1 << 48)
            {
                *(if millis > MOST_UPTIME_MILLIS { &mut stamp.epoch } else { &mut stamp.uptime }) =
                    Some(millis as i64);
            } else if let Some(seconds) = text.strip_suffix('s') {
                stamp.uptime = seconds_as_millis(seconds).or(stamp.uptime);
            } else if let Ok(number) = text.parse() {
                // A number on its own could be the thread's.
                stamp.pid = first_number.replace(number);
            } else {
                stamp.epoch = stamp.epoch.or_else(|| epoch_millis(text));
            }
        }
        let nanos = nanos.filter(|_| stamp.uptime.or(stamp.epoch).is_none());
        stamp.uptime = stamp.uptime.or(nanos.map(|millis| millis - self.nanos_origin_millis));
        (stamp, nanos)
    }

    pub(super) fn read(&mut self, line: &str, log: &mut Log) -> Line {
        let (decorators, message) = split(line);
        if let Some((gc_id, text)) = collection_id(message) {
            if line == self.last_numbered {
                return Line::Read;
            }
            self.last_numbered.clear();
            self.last_numbered.push_str(line);
            // A restart shows in the numbers first, and must not be taken for lost collections.
            if log.track.numbering.goes_back(gc_id) {
                log.at(self.stamp(decorators).0);
            }
            log.track.numbering.see(gc_id);
            return self.read_collection(decorators, gc_id, text, log).or_else(|| Line::Read);
        } else if let Some(outcome) = self.read_want(decorators, message, log) {
            return outcome;
        } else if message.strip_prefix("Using ").is_some_and(|name| COLLECTORS.contains(&name)) {
            self.nanos_origin_millis =
                self.stamp(decorators).1.filter(|&millis| millis > 60_000).unwrap_or(0);
            log.start(self.stamp(decorators).0);
            log.track.facts.identity.read_collector(&message["Using ".len()..]);
            return Line::Read;
        }
        let tags = decorators.rsplit('[').next().unwrap_or_default();
        let is_tagged = tags.strip_prefix("gc").is_some_and(|rest| rest.starts_with([',', ' ', ']']));
        if !is_tagged && (decorators.is_empty() || !log.track.has_start && log.track.count == 0) {
            return Line::Foreign;
        }
        self.read_other(decorators, message, log)
            .or_else(|| if is_tagged { Line::Read } else { Line::Foreign })
    }

    /// The lines in which a concurrent collector tells of the need for memory.
    fn read_want(&mut self, decorators: &str, message: &str, log: &mut Log) -> Option<Line> {
        if message.starts_with("Allocation Stall (") {
            let Some(micros) = pause_micros(message) else { return Some(Line::Torn) };
            log.at(self.stamp(decorators).0);
            log.add_pause(None, PauseKind::Stall, micros);
        } else if message.starts_with("Out Of Memory (") {
            log.track.facts.exhausted_heap = true;
        } else {
            self.trigger = Some(trigger(message).filter(|_| !decorators.is_empty())?);
        }
        Some(Line::Read)
    }

    /// The first line of a pause or a cycle, or the last of a pause that has no figures.
    fn read_step(&mut self, decorators: &str, gc_id: u32, text: &str, log: &mut Log) -> Line {
        let name = text.strip_prefix("Pause ");
        let cause = self.trigger.take().or_else(|| cause_in(text).filter(|_| name.is_none()));
        let micros = name.and_then(pause_micros);
        if micros.is_some() {
            log.at(self.stamp(decorators).0);
        }
        if cause.is_some() {
            log.cycle(Some(gc_id)).cause = cause;
        }
        match (name, micros) {
            (Some(name), Some(micros)) => {
                log.track.numbering.end(gc_id);
                log.add_pause(Some(gc_id), pause_kind(name), micros)
            }
            (Some(_), None) => log.track.numbering.begin(gc_id),
            (None, _) => {}
        }
        Line::Read
    }

    fn read_collection(&mut self, decorators: &str, gc_id: u32, text: &str, log: &mut Log) -> Line {
        let figures = kind(text).map(|kind| (kind, split_at_arrow(text)));
        if let Some((_, None)) = figures {
            return self.read_step(decorators, gc_id, text, log);
        }
        let trigger = self.trigger.take_if(|_| text.starts_with("Pause") || text.starts_with("Concurrent"));
        if trigger.is_some() {
            log.cycle(Some(gc_id)).cause = trigger;
        }
        let enter = |log: &mut Log, is_new: bool| {
            if is_new || log.event.gc_id != Some(gc_id) {
                log.end_event();
            }
            log.at(self.stamp(decorators).0);
            log.touch().gc_id = Some(gc_id);
        };
        if let Some(figures) = text.strip_prefix("Metaspace: ") {
            enter(log, log.event.has_metaspace_line);
            Line::read_if_some(metaspace(figures, Moment::After, log))
        } else if let Some((kind, Some((left, right)))) = figures {
            let Some((title, change)) = Change::around(left, right) else { return Line::Torn };
            let pause = title.strip_prefix("Pause ");
            enter(log, pause.is_some() && log.event.kind.is_some());
            log.track.numbering.end(gc_id);
            log.set_collection(kind, &change);
            log.event.after.cause = cause_in(title);
            log.event.is_pause |= pause.is_some();
            if let Some((name, micros)) = pause.zip(pause_micros(right)) {
                let is_young = kind == Collection::Young && !name.contains("Mixed");
                log.set_pause(if is_young { PauseKind::Young } else { pause_kind(name) }, micros);
            }
            Line::Read
        } else if let Some(row) = text.strip_prefix("Capacity: ") {
            // ZGC's fourth column is for the end of the cycle.
            let committed = row.split_whitespace().filter_map(Amount::parse).nth(3);
            enter(log, false);
            log.event.after.set(Figure::HeapCommitted, committed.map(|amount| amount.bytes));
            Line::Read
        } else if text.starts_with("Heap ") && text.contains(" GC invocations") {
            let is_before = text.starts_with("Heap before") || text.starts_with("Heap Before");
            enter(log, is_before && log.event.kind.is_some());
            log.summary = if is_before { Moment::Before } else { Moment::After };
            let inline = text.split_once("): ").map_or("", |(_, summary)| summary.trim_ascii_start());
            log.read_summary(inline, |_| {})
        } else if text.starts_with(|first: char| first.is_ascii_digit() || first == 'n' || first == 'T')
            && let line @ (Line::Read | Line::Torn) = self.read_histogram(decorators, gc_id, text, log)
        {
            line
        } else if log.summary != Moment::Any && log.event.gc_id == Some(gc_id) {
            log.read_summary(text, |_| {})
        } else {
            Line::Foreign
        }
    }

    fn read_histogram(&self, decorators: &str, gc_id: u32, text: &str, log: &mut Log) -> Line {
        if text.starts_with("num ") {
            log.at(self.stamp(decorators).0);
        }
        let millis = log.millis;
        log.histogram.read(text, || (millis, Some(gc_id)))
    }

    fn read_other(&self, decorators: &str, message: &str, log: &mut Log) -> Line {
        let enter = |log: &mut Log| {
            log.at(self.stamp(decorators).0);
            log.summary = Moment::Any;
        };
        if let Some(figures) = message.strip_prefix("Metaspace: ") {
            // Older Shenandoah prints it after its cycle's last line.
            if log.event.has_metaspace_line {
                log.end_event();
            }
            enter(log);
            Line::read_if_some(metaspace(figures, Moment::Any, log))
        } else if message.starts_with("Heap: ") && message.contains(" reserved, ") {
            enter(log);
            Line::read_if_some(named_figures(
                message,
                &[(Figure::HeapUsed, " used"), (Figure::HeapCommitted, " committed")],
                log,
            ))
        } else if message.starts_with("Heap Max Capacity: ") || message.starts_with("Max Capacity: ") {
            enter(log);
            Line::read_if_some(
                value_of(message, "Capacity:").map(|size| log.track.facts.set_flag("MaxHeapSize", size)),
            )
        } else {
            log.track.facts.read(message);
            log.read_summary(message, enter)
        }
    }
}

fn named_figures(text: &str, wanted: &[(Figure, &str)], log: &mut Log) -> Option<()> {
    wanted.iter().try_for_each(|&(figure, keyword)| {
        Amount::before(text, keyword)?.map(|amount| log.set(figure, amount))
    })
}

/// Figures without an arrow are those of `moment`.
fn metaspace(text: &str, moment: Moment, log: &mut Log) -> Option<()> {
    if text.contains(" reserved") {
        let [used, committed, reserved] = Figure::METASPACE;
        let summary = std::mem::replace(&mut log.summary, moment);
        let read =
            named_figures(text, &[(used, " used"), (committed, " committed"), (reserved, " reserved")], log);
        log.summary = summary;
        log.event.has_metaspace_line = moment == Moment::After;
        return read;
    }
    log.set_space(Figure::METASPACE, &Change::first_in(text)?);
    log.touch().has_metaspace_line = true;
    if text.contains(" N") {
        log.set_space(Figure::CLASS_SPACE, &Change::first_in(text.split_once(" Class: ")?.1)?);
    }
    Some(())
}
