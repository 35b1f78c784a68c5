//! Lays a process's runs end to end on one axis: of time if most readings have one, or else of their order.

use hg_protocol::{Period, Reading};
use hg_vm::{Census, Placed, Run};

use super::ALL_TIME;

pub(super) struct Axis {
    pub(super) is_timed: bool,
    pub(super) whole: Period,
    pub(super) epoch_millis: Option<i64>,
    /// For each run, where its time 0 is, and the stretch that it takes.
    pub(super) runs: Vec<(f64, Period)>,
}

/// A reading's place on the axis. One without a time has none on an axis of time.
pub(super) type Place = Option<f64>;

fn places(placed: &Placed) -> u64 {
    placed.track.count.max(placed.track.censuses.len() as u64)
}

fn time_span(run: &Run) -> Option<(i64, i64)> {
    let counted = run.censuses().into_iter().filter_map(|(millis, _)| millis);
    let times = run.span.into_iter().flat_map(<[i64; 2]>::from).chain(counted);
    times.map(|at| (at, at)).reduce(|span, (at, _)| (span.0.min(at), span.1.max(at)))
}

impl Axis {
    pub(super) fn of(runs: &[Run]) -> Axis {
        let has_time = |placed: &Placed| {
            placed.span().is_some()
                || placed.track.censuses.iter().any(|census| placed.time(census.millis).is_some())
        };
        let count = |is_timed| {
            runs.iter()
                .flat_map(|run| &run.tracks)
                .filter(|placed| has_time(placed) == is_timed)
                .map(places)
                .sum::<u64>()
        };
        let is_timed = count(true) >= count(false).max(1);
        let epoch_millis =
            runs[0].epoch_millis.filter(|_| is_timed && runs.iter().all(|run| run.epoch_millis.is_some()));
        let mut end = 0.0;
        let place = |run: &Run| {
            let by_date = run.epoch_millis.zip(epoch_millis).map(|(own, first)| (own - first) as f64);
            let zero = by_date.unwrap_or(end);
            let (first, last) = match is_timed {
                true => time_span(run).unwrap_or_default(),
                false => (1, run.tracks.iter().map(places).sum::<u64>().max(1) as i64),
            };
            end = zero + last as f64;
            (zero, Period { from: zero + first as f64, to: end })
        };
        let runs: Vec<_> = runs.iter().map(place).collect();
        let whole = runs
            .iter()
            .map(|&(_, period)| period)
            .reduce(|a, b| Period { from: a.from.min(b.from), to: a.to.max(b.to) });
        Axis { is_timed, whole: whole.unwrap_or_default(), epoch_millis, runs }
    }

    /// Each track with the place that precedes its own, on an axis of order.
    fn starts(zero: f64, run: &Run) -> impl Iterator<Item = (f64, &Placed)> {
        run.tracks
            .iter()
            .scan(zero, |next, placed| Some((std::mem::replace(next, *next + places(placed) as f64), placed)))
    }

    /// Those of the run at `place` that lie in `view`, and some on either side.
    pub(super) fn for_each_reading(
        &self,
        place: usize,
        run: &Run,
        view: Period,
        mut visit: impl FnMut(Place, &Placed, &Reading),
    ) {
        let zero = self.runs[place].0;
        if self.is_timed {
            let millis = (view.from - zero).floor() as i64..=(view.to - zero).ceil() as i64;
            return run.for_each_reading(millis, |placed, reading| {
                visit(reading.millis.map(|at| zero + at as f64), placed, reading)
            });
        }
        for (start, placed) in Self::starts(zero, run) {
            for (reading, step) in placed.readings(ALL_TIME).zip(1_u32..) {
                visit(Some(start + f64::from(step)), placed, &reading);
            }
        }
    }

    pub(super) fn censuses<'a>(&self, place: usize, run: &'a Run) -> Vec<(Place, &'a Census)> {
        let zero = self.runs[place].0;
        if self.is_timed {
            return run
                .censuses()
                .into_iter()
                .map(|(millis, census)| (millis.map(|at| zero + at as f64), census))
                .collect();
        }
        let of_track = |(start, placed): (f64, &'a Placed)| {
            placed
                .track
                .censuses
                .iter()
                .zip(1_u32..)
                .map(move |(census, step)| (Some(start + f64::from(step)), census))
        };
        Self::starts(zero, run).flat_map(of_track).collect()
    }
}
