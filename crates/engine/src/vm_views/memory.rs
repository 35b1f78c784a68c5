//! Answers about one process's memory over time.

pub(crate) mod allocations;
mod axis;
mod charts;
mod checks;
mod counts;
mod findings;
mod growth;
mod heap;
mod loaders;
mod metaspace;
mod pauses;
mod thinning;
mod thumbnails;

use std::cell::OnceCell;

use hg_protocol::{
    AllocationView, Figure, MemorySummary, NativeMemory, Plural, Sample, Samples, Series, Thumbnail,
};
use hg_vm::{Loaders, Run, Source, Timeline};

use crate::base::latest::Latest;
use allocations::Groups;
use axis::Axis;
pub(super) use charts::charts_of;
use counts::CountedClasses;

const ALL_TIME: std::ops::RangeInclusive<i64> = i64::MIN..=i64::MAX;
const MOST_NATIVE_REPORTS: usize = 100;

pub(crate) struct Memory {
    pub(crate) timeline: Timeline,
    axis: Axis,
    counted: OnceCell<CountedClasses>,
    summary: OnceCell<MemorySummary>,
    thumbnails: OnceCell<Vec<Thumbnail>>,
    /// The latest grouping of the allocation samples. Scrolling asks for it again and again.
    allocation_groups: Latest<AllocationView, Groups>,
    /// With the place of their run, which is the last that lists any.
    loaders: OnceCell<Option<(usize, Loaders)>>,
}

impl Memory {
    pub(crate) fn new(timeline: Timeline) -> Memory {
        Memory {
            axis: Axis::of(&timeline.runs),
            timeline,
            counted: OnceCell::new(),
            summary: OnceCell::new(),
            thumbnails: OnceCell::new(),
            allocation_groups: Latest::default(),
            loaders: OnceCell::new(),
        }
    }

    fn runs(&self) -> &[Run] {
        &self.timeline.runs
    }

    pub(crate) fn facts(&self) -> Vec<&hg_vm::Facts> {
        self.runs().iter().map(|run| &run.facts).collect()
    }

    fn tracks(&self) -> impl Iterator<Item = &hg_vm::Placed> {
        self.runs().iter().flat_map(|run| &run.tracks)
    }

    /// More than a list of loaders.
    pub(crate) fn has_history(&self) -> bool {
        self.tracks().any(|placed| {
            placed.track.count > 0
                || placed.track.allocations.is_some()
                || !placed.track.censuses.is_empty()
                || !placed.track.counters.is_empty()
        })
    }

    pub(crate) fn has_allocations(&self) -> bool {
        self.tracks().any(|placed| placed.track.allocations.is_some())
    }

    pub(crate) fn has_loaders(&self) -> bool {
        self.tracks().any(|placed| placed.track.has_loaders())
    }

    fn loaders(&self) -> Option<&(usize, Loaders)> {
        let last =
            || self.runs().iter().enumerate().rev().find_map(|(place, run)| Some((place, run.loaders()?)));
        self.loaders.get_or_init(last).as_ref()
    }

    pub(crate) fn summary(&self) -> &MemorySummary {
        self.summary.get_or_init(|| self.summarise())
    }

    fn summarise(&self) -> MemorySummary {
        let native = self.tracks().flat_map(|placed| {
            placed.track.native.iter().map(|told| NativeMemory {
                file: placed.file.to_string(),
                seconds: placed
                    .time(told.seconds.map(|seconds| (seconds * 1000.0).round() as i64))
                    .map(|millis| millis as f64 / 1000.0),
                ..told.clone()
            })
        });
        let mut native: Vec<NativeMemory> = native.collect();
        native.drain(..native.len().saturating_sub(MOST_NATIVE_REPORTS));
        MemorySummary {
            limits: self.runs().last().map(|run| run.facts.limits()).unwrap_or_default(),
            checks: checks::of(self.runs()),
            native,
            notes: self.notes(),
            ..self.judge()
        }
    }

    fn notes(&self) -> Vec<String> {
        let any = |is: &dyn Fn(&hg_vm::Track) -> bool| self.tracks().any(|placed| is(&placed.track));
        let restarts = (self.runs().len() > 1).then(|| {
            format!(
                "The JVM was restarted: the files cover {}. Listed times count from the start of each.",
                Plural(self.runs().len() as u64, "run")
            )
        });
        let notes = [
            (self
                .runs()
                .iter()
                .any(|run| run.epoch_millis.is_some() && run.facts.start_epoch_millis.is_none()))
            .then_some(
                "The files do not tell when the JVM started, so times count from their first reading.",
            ),
            (!self.axis.is_timed && self.axis.whole.length() > 0.0).then_some(
                "Most readings have no time, so they stand in the order of the files. `jstat -t`, an uptime \
                 decorator, or `VM.uptime` before a command gives one.",
            ),
            any(&|track| {
                matches!(track.source, Source::Jstat | Source::Counters)
                    && track.tells(Figure::MetaspaceCommitted)
            })
            .then_some("jstat and the counters refresh metaspace only at collections."),
            any(&|track| track.counters.iter().any(|counters| counters.are_unset())).then_some(
                "The counters of metaspace are 0, as they can be until the first collection, and are left \
                 out.",
            ),
            any(&|track| track.source == Source::Recording && !track.censuses.is_empty()).then_some(
                "JFR counts only the classes with over 0.5% of the heap. A class that is missing from a \
                 count is below that, not at zero.",
            ),
            (any(&|track| track.source == Source::Log && track.count > 0)
                && !any(&|track| track.tells(Figure::MetaspaceUsed)))
            .then_some(
                "The log has no figures of metaspace. Log with `-Xlog:gc*`, or on JDK 8 with \
                 `-XX:+PrintGCDetails`.",
            ),
        ];
        restarts.into_iter().chain(notes.into_iter().flatten().map(String::from)).collect()
    }

    pub(crate) fn samples(&self, series: &[Series], has_object_counts: bool, most: u32) -> Samples {
        let mut is_thinned = false;
        let one = |&series: &Series| {
            let may_have = |placed: &hg_vm::Placed| {
                series == Series::Collections
                    || series.figures().iter().any(|&(_, figure)| placed.track.tells(figure))
            };
            let runs = || self.runs().iter().zip(1..).filter(|(run, _)| run.tracks.iter().any(may_have));
            let mut count = 0;
            for (run, _) in runs() {
                run.for_each_reading(ALL_TIME, |_, reading| count += usize::from(series.has(reading)));
            }
            is_thinned |= count > most as usize;
            let mut peaks = thinning::Peaks::new(count, most as usize);
            for (run, number) in runs() {
                run.for_each_reading(ALL_TIME, |placed, reading| {
                    if series.has(reading) {
                        let sample =
                            || Sample { series, run: number, file: placed.file.clone(), reading: *reading };
                        peaks.add(reading.get(series.figures()[0].1), sample);
                    }
                });
            }
            (series, peaks.kept)
        };
        let series = series.iter().map(one).collect();
        let object_counts = if has_object_counts { self.object_counts() } else { Vec::new() };
        Samples { series, object_counts, is_thinned }
    }
}
