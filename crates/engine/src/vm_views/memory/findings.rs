//! The verdict on a process's memory over time, from one pass over each run.

use hg_protocol::{Bytes, Elapsed, Finding, FindingKind, Growth, MemorySummary, Severity, Wording};

use super::Memory;
use super::growth::Level;
use super::heap::HeapSurvey;
use super::metaspace::MetaspaceSurvey;
use super::pauses::PauseTally;

/// The latest runs, of a log with many restarts.
const EXAMINED_RUNS: usize = 20;

impl Memory {
    /// Of each kind of finding, it gives that of the latest run that has one.
    pub(super) fn judge(&self) -> MemorySummary {
        let mut summary = MemorySummary::default();
        let mut findings: Vec<Finding> = Vec::new();
        let mut all_pauses = PauseTally::default();
        for (place, age) in (0..self.runs().len()).rev().zip(0..) {
            let period = self.axis.runs[place].1;
            let run = &self.runs()[place];
            let mut metaspace = MetaspaceSurvey::over(period);
            let mut heap = HeapSurvey::new(period, run);
            let mut pauses = PauseTally::over(self.covered(place), run);
            self.axis.for_each_reading(place, run, period, |at, placed, reading| {
                metaspace.add(at, reading);
                heap.add(at, reading);
                pauses.add(at, placed, reading);
            });
            if age < EXAMINED_RUNS {
                let health = self.heap_health(place, heap, metaspace.loaded_at(), &pauses);
                let (growth, grown) = self.metaspace_growth(place, &metaspace).unzip();
                summary.growth = summary.growth.or(growth);
                summary.heap_growth = summary.heap_growth.or(health.growth);
                let own = [self.metaspace_exhaustion(place), self.full_code_cache(place), grown];
                for finding in own.into_iter().flatten().chain(health.findings) {
                    let known = findings.iter().position(|known| known.kind == finding.kind);
                    match known {
                        Some(known) if finding.severity < findings[known].severity => {
                            findings[known] = finding
                        }
                        Some(_) => {}
                        None => findings.push(finding),
                    }
                }
                if age == 0 {
                    summary.heap_verdict = health.verdict.map(|verdict| self.subject(place, &verdict));
                    findings.extend(self.many_loaders().into_iter().chain(metaspace.unused()));
                }
            }
            all_pauses.absorb(pauses);
        }
        findings.sort_by_key(|finding| (finding.severity, finding.kind.rank()));
        MemorySummary { findings, pauses: all_pauses.finish(), ..summary }
    }

    /// The start of a sentence about a run.
    pub(super) fn subject(&self, place: usize, noun: &str) -> String {
        match self.runs().len() {
            1 => noun.into(),
            runs => format!("In run {} of {runs}, {}", place + 1, noun[..1].to_lowercase() + &noun[1..]),
        }
    }

    /// ` at 26.8 s`, or nothing if the axis has no times.
    pub(super) fn at_text(&self, place: usize, at: f64) -> String {
        let seconds = (at - self.axis.runs[place].0) / 1000.0;
        if self.axis.is_timed { format!(" at {}", Elapsed(seconds)) } else { String::new() }
    }

    /// It lacks its advice.
    pub(super) fn growth_wording(
        &self,
        place: usize,
        noun: &str,
        [from, to]: [Level; 2],
        limit: Option<u64>,
    ) -> (Growth, Wording) {
        let bytes_per_second = self.axis.is_timed.then(|| (to.1 - from.1) as f64 / (to.0 - from.0) * 1000.0);
        let seconds_left =
            limit.zip(bytes_per_second).map(|(limit, rate)| limit.saturating_sub(to.1) as f64 / rate);
        let level = |(at, used): Level| format!("{}{}", Bytes(used), self.at_text(place, at));
        let rate = bytes_per_second.map(|rate| {
            let units = [(1.0, "a second"), (60.0, "a minute"), (3600.0, "an hour")];
            let (seconds, unit) =
                units.into_iter().find(|(seconds, _)| rate * seconds >= 100_000.0).unwrap_or(units[2]);
            format!(", or {} {unit}", Bytes((rate * seconds) as u64))
        });
        let outlook = match (limit, seconds_left) {
            (Some(limit), Some(left)) => {
                format!("At that rate, {} were left to the limit of {}.", about(left), Bytes(limit))
            }
            (Some(limit), None) => {
                format!("The limit is {}. Without times, the files give no rate.", Bytes(limit))
            }
            (None, _) => "The files tell of no limit; `jcmd PID VM.flags` shows whether there is one.".into(),
        };
        let title = format!(
            "{} keeps growing after collections: from {} to {}{}.",
            self.subject(place, noun),
            level(from),
            level(to),
            rate.unwrap_or_default()
        );
        let growth = Growth { from_bytes: from.1, to_bytes: to.1, bytes_per_second, seconds_left };
        (growth, Wording { title, details: vec![outlook], advice: String::new() })
    }

    fn full_code_cache(&self, place: usize) -> Option<Finding> {
        let wording = Wording {
            title: format!(
                "{} filled up, and the JVM stopped compiling.",
                self.subject(place, "The code cache")
            ),
            details: vec!["Methods that were not compiled by then run in the interpreter.".into()],
            advice: "Raise `-XX:ReservedCodeCacheSize`. To see what fills it, add the output of `jcmd PID \
                     Compiler.codelist`."
                .into(),
        };
        let is_full = self.runs()[place].facts.exhausted_code_cache;
        is_full.then(|| Finding::new(FindingKind::HeapFull, Severity::Error, wording, None))
    }
}

fn about(seconds: f64) -> String {
    format!(
        "about {}",
        Elapsed(if seconds < 10.0 { (seconds * 10.0).round() / 10.0 } else { seconds.round() })
    )
}
