//! Reads `jstat`, by the names in its header. Sizes are in KiB, and a "capacity" is what is committed.
//!
//! ```text
//! Timestamp          MCMN       MCMX        MC       CCSMN     CCSMX     CCSC     YGC    FGC    FGCT
//!             1.8        0.0   114688.0     4800.0       0.0   49152.0     576.0      9     1     0.016
//! ```

use hg_protocol::{Collection, Figure, Moment, Plural, Reading};

use super::amount::{scaled, seconds_as_millis};
use super::{Counters, Source, SpaceCounters, Track};
use crate::printout::Line;

const MOST_COLUMNS: usize = 40;
/// One decimal of a KiB.
const GRAIN: u64 = 103;

#[derive(Default)]
pub(super) struct Reader {
    columns: Vec<String>,
    tracks: Vec<Track>,
    /// Rows of figures before any header.
    headless_rows: u64,
    /// The last row's time, and its young, concurrent and full collections.
    last: Option<(Option<i64>, [u64; 3])>,
}

struct Row<'a> {
    columns: &'a [String],
    cells: Vec<&'a str>,
}

impl Row<'_> {
    fn cell(&self, name: &str) -> Option<&str> {
        Some(self.cells[self.columns.iter().position(|column| column == name)?])
    }

    fn figure(&self, name: &str, unit: u64) -> Option<u64> {
        Some(scaled(self.cell(name)?, unit)?.bytes)
    }

    /// A collector without a young generation prints dashes for it.
    fn heap(&self, names: [&str; 4]) -> Option<u64> {
        let young =
            names[1..].iter().map(|name| self.cell(name).map(|_| self.figure(name, 1024).unwrap_or(0)));
        Some(self.figure(names[0], 1024)? + young.sum::<Option<u64>>()?)
    }

    fn space(&self, names: [&str; 4]) -> SpaceCounters {
        SpaceCounters(names.map(|name| self.figure(name, 1024).map(|bytes| bytes as i64)))
    }
}

impl Reader {
    pub(super) fn read(&mut self, line: &str) -> Line {
        if line.starts_with(|first: char| first.is_ascii_uppercase()) {
            return self.read_header(line);
        }
        let is_figure = |cell: &&str| *cell == "-" || scaled(cell, 1).is_some();
        if !line.split_whitespace().take(3).all(|cell| is_figure(&cell)) {
            return Line::Foreign;
        } else if self.columns.is_empty() {
            self.headless_rows +=
                u64::from(line.contains(['.', ',']) && line.split_whitespace().all(|cell| is_figure(&cell)));
            return Line::Foreign;
        }
        let cells: Vec<&str> = line.split_whitespace().take(MOST_COLUMNS + 1).collect();
        if cells.len() != self.columns.len() || !cells.iter().all(is_figure) {
            return if cells.iter().any(|cell| cell.contains(['.', ','])) && cells.iter().all(is_figure) {
                Line::Torn
            } else {
                Line::Foreign
            };
        }
        let row = Row { columns: &self.columns, cells };
        let millis = row.cell("Timestamp").and_then(seconds_as_millis);
        let collections = ["YGC", "CGC", "FGC"].map(|name| row.figure(name, 1).unwrap_or(0));
        let last = self.last.replace((millis, collections));
        let last = last.filter(|&(before, counts)| before <= millis && counts[0] <= collections[0]);
        if last.is_none() {
            self.tracks.push(Track::new(Source::Jstat));
        }
        let kinds = [Collection::Young, Collection::Concurrent, Collection::Full];
        let collection = last.and_then(|(_, counts)| (0..3).rfind(|&kind| counts[kind] < collections[kind]));
        let reading = Reading {
            millis,
            moment: if collection.is_some() { Moment::Since } else { Moment::Any },
            collection: collection.map(|kind| kinds[kind]),
            ..Reading::default()
        };
        self.tracks.last_mut().into_iter().for_each(|track| add(&row, reading, track));
        Line::Read
    }

    fn read_header(&mut self, line: &str) -> Line {
        let names = || line.split_whitespace();
        let is_name = |name: &str| {
            matches!(name, "Timestamp" | "Loaded" | "Bytes" | "Unloaded" | "Time")
                || (name.len() <= 6
                    && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()))
        };
        if !names().all(is_name) || !names().any(|name| matches!(name, "YGC" | "Unloaded")) {
            return Line::Foreign;
        } else if !names().eq(self.columns.iter().map(String::as_str)) {
            let has_sizes = names().any(|name| matches!(name, "MC" | "Unloaded"));
            self.columns = names().take(if has_sizes { MOST_COLUMNS } else { 0 }).map(String::from).collect();
            self.last = None;
        }
        if self.columns.is_empty() { Line::Foreign } else { Line::Read }
    }

    pub(super) fn track_count(&self) -> usize {
        self.tracks.len()
    }

    pub(super) fn finish(mut self) -> Vec<Track> {
        if let Some(track) = self.tracks.first_mut().filter(|_| self.headless_rows > 0) {
            track.damage.push(format!(
                "has {} of jstat without the header that names the columns.",
                Plural(self.headless_rows, "row")
            ));
        }
        self.tracks
    }
}

fn add(row: &Row, mut reading: Reading, track: &mut Track) {
    let counters = Counters {
        millis: reading.millis,
        metaspace: row.space(["MCMN", "MU", "MC", "MCMX"]),
        class_space: row.space(["CCSMN", "CCSU", "CCSC", "CCSMX"]),
        ..Counters::default()
    };
    counters.tell(&mut reading);
    reading.set(Figure::HeapUsed, row.heap(["OU", "EU", "S0U", "S1U"]));
    reading.set(Figure::HeapCommitted, row.heap(["OC", "EC", "S0C", "S1C"]));
    if let Some((loaded, unloaded)) = row.figure("Loaded", 1).zip(row.figure("Unloaded", 1)) {
        reading.set(Figure::Classes, loaded.checked_sub(unloaded));
        reading.set(Figure::UnloadedClasses, unloaded);
    }
    track.push(&reading);
    track.grain = GRAIN;
    // The first row that is out of order stands for all, or else the last.
    if row.cell("MC").is_some() && track.counters.iter().all(Counters::is_ordered) {
        track.counters = vec![counters];
    }
}
