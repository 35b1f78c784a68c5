//! Reads the last collections that `hs_err` and `VM.info` list.
//!
//! ```text
//! Event: 22.925 GC heap after
//! Event: 48.546 {metaspace Before GC invocations=41 (full 23):
//! ```

use hg_protocol::{Moment, Reading};

use super::amount::seconds_as_millis;
use super::{Source, Track, heap_info};
use crate::printout::Line;

#[derive(Default)]
pub(super) struct Reader {
    readings: Vec<Reading>,
    is_in_event: bool,
    heap_info: heap_info::Reader,
}

fn event(text: &str) -> Option<Reading> {
    let (seconds, what) = text.split_once(' ')?;
    let moment = match what {
        _ if what == "GC heap before" || what.contains(" Before GC invocations") => Moment::Before,
        _ if what == "GC heap after" || what.contains(" After GC invocations") => Moment::After,
        _ => return None,
    };
    Some(Reading { millis: Some(seconds_as_millis(seconds)?), moment, ..Reading::default() })
}

impl Reader {
    pub(super) fn read(&mut self, line: &str) -> Line {
        if let Some(text) = line.strip_prefix("Event: ") {
            let reading = event(text);
            self.is_in_event = reading.is_some();
            self.readings.extend(reading);
            return if self.is_in_event { Line::Read } else { Line::Foreign };
        }
        self.is_in_event &= line != "}";
        match self.readings.last_mut().filter(|_| self.is_in_event) {
            Some(_) if line.contains(" GC invocations=") => Line::Read,
            Some(reading) => self.heap_info.read(line, |figure, amount| reading.set(figure, amount.bytes)),
            None => Line::Foreign,
        }
    }

    pub(super) fn finish(mut self) -> Option<Track> {
        let mut track = Track::new(Source::History);
        track.grain = 1 << 10;
        // JDK 25 lists the heap and metaspace apart.
        self.readings.sort_by_key(|reading| reading.millis);
        self.readings.iter().for_each(|reading| track.push(reading));
        (track.count > 0).then_some(track)
    }
}
