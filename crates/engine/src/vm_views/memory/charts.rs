//! Draws every series in one pass over the readings in view.

use hg_protocol::Figure::{self, *};
use hg_protocol::{
    Chart, ChartLine, ChartUnit, ChartView, Charts, Collection, FindingKind, Limits, Moment, PauseKind,
    Period, Reading, Role,
};

use super::Memory;
use super::pauses::PauseTally;
use super::thinning::{Spot, Thinner, column_of};
use Draws::{AfterCollections, Any, Limit, Pause, Rate};

/// The rate of allocation is taken over at least this share of the view.
const RATE_WINDOW: f64 = 0.01;

#[derive(Clone, Copy)]
enum Draws {
    Any(Figure),
    AfterCollections(Figure),
    Limit(fn(Limits) -> Option<u64>),
    Pause(Role),
    Rate,
}

type LinePlan = (&'static str, Role, Draws);

const fn space([used, committed, reserved]: [Figure; 3], limit: fn(Limits) -> Option<u64>) -> [LinePlan; 4] {
    [
        ("used", Role::Used, Any(used)),
        ("committed", Role::Committed, Any(committed)),
        ("reserved", Role::Reserved, Any(reserved)),
        ("limit", Role::Limit, Limit(limit)),
    ]
}

const HEAP: &str = "Heap";
const PAUSES: &str = "Pauses";
const METASPACE: &str = "Metaspace";
const CLASS_SPACE: &str = "Class space";
const CODE_CACHE: &str = "Code cache";
const PLANS: [(&str, ChartUnit, &[LinePlan]); 8] = [
    (
        HEAP,
        ChartUnit::Bytes,
        &[
            ("after collections", Role::Used, AfterCollections(HeapUsed)),
            ("used", Role::Swing, Any(HeapUsed)),
            ("committed", Role::Committed, Any(HeapCommitted)),
            ("limit", Role::Limit, Limit(|limits| limits.heap)),
        ],
    ),
    (
        PAUSES,
        ChartUnit::Micros,
        &[
            ("full", Role::FullPause, Pause(Role::FullPause)),
            ("other", Role::Pause, Pause(Role::Pause)),
            ("stall", Role::Stall, Pause(Role::Stall)),
        ],
    ),
    ("Allocation", ChartUnit::BytesPerSecond, &[("rate", Role::Used, Rate)]),
    (METASPACE, ChartUnit::Bytes, &space(Figure::METASPACE, |limits| limits.metaspace)),
    (CLASS_SPACE, ChartUnit::Bytes, &space(Figure::CLASS_SPACE, |limits| limits.class_space)),
    (
        CODE_CACHE,
        ChartUnit::Bytes,
        &[("used", Role::Used, Any(CodeUsed)), ("reserved", Role::Reserved, Any(CodeReserved))],
    ),
    (
        "Classes",
        ChartUnit::Count,
        &[("loaded", Role::Used, Any(Classes)), ("unloaded so far", Role::Swing, Any(UnloadedClasses))],
    ),
    (
        "Native memory",
        ChartUnit::Bytes,
        &[
            ("committed", Role::Committed, Any(NativeCommitted)),
            ("reserved", Role::Reserved, Any(NativeReserved)),
        ],
    ),
];

/// The titles of the charts that show the evidence of such a finding.
pub(crate) fn charts_of(kind: FindingKind) -> &'static [&'static str] {
    use FindingKind::*;
    match kind {
        HeapExhausted | HeapGrowth => &[HEAP],
        LongPauses => &[PAUSES],
        MetaspaceFull | MetaspaceGrowth | MetaspaceUnused | ManyLoaders => &[METASPACE, CLASS_SPACE],
        HeapFull => &[CODE_CACHE],
        _ => &[],
    }
}

impl Draws {
    fn of(self, reading: &Reading) -> Option<u64> {
        match self {
            Any(figure) => reading.get(figure),
            AfterCollections(figure) => {
                let frees_little =
                    matches!(reading.collection, Some(Collection::Marking | Collection::Remark));
                reading.get(figure).filter(|_| reading.moment == Moment::After && !frees_little)
            }
            Pause(role) => {
                let own = match reading.pause? {
                    PauseKind::Full | PauseKind::Degenerated => Role::FullPause,
                    PauseKind::Stall => Role::Stall,
                    _ => Role::Pause,
                };
                reading.get(PauseMicros).filter(|_| own == role)
            }
            Limit(_) | Rate => None,
        }
    }
}

/// A line while it is drawn.
#[derive(Default)]
pub(super) struct Sketch {
    pub(super) thinner: Thinner,
    /// The last value that has no place on the axis.
    pub(super) unplaced: Option<u64>,
}

/// What has only one place on the whole axis becomes bars.
pub(super) fn chart(
    title: &str,
    unit: ChartUnit,
    is_zoomed: bool,
    sketches: Vec<(String, Role, Sketch)>,
) -> Option<Chart> {
    let mut lines = Vec::new();
    let mut bars = Vec::new();
    for (name, role, Sketch { thinner, unplaced }) in sketches {
        bars.extend(unplaced.map(|value| (name.clone(), role, value as f64)));
        lines.extend(
            Some(ChartLine { name, role, points: thinner.finish() }).filter(|line| !line.points.is_empty()),
        );
    }
    let measured = || lines.iter().filter(|line| line.role != Role::Limit).flat_map(|line| &line.points);
    let first = measured().next().map(|point| point.at);
    let last_of = |line: &ChartLine| Some((line.name.clone(), line.role, line.points.last()?.value?));
    let is_snapshot = first.is_none() || (!is_zoomed && measured().all(|point| Some(point.at) == first));
    if !bars.is_empty() {
        bars.extend(lines.iter().filter(|line| line.role == Role::Limit).filter_map(last_of));
    } else if is_snapshot && first.is_some() {
        bars = lines.iter().filter_map(last_of).collect();
    }
    let is_told = measured().any(|point| point.value > Some(0.0))
        || bars.iter().any(|&(_, role, value)| role != Role::Limit && value > 0.0);
    lines.retain(|_| !is_snapshot);
    is_told.then(|| Chart { title: title.into(), unit, lines, bars })
}

impl Memory {
    pub(crate) fn charts(&self, view: &ChartView) -> Charts {
        let axis = &self.axis;
        let zoom = view.zoom.filter(|zoom| zoom.length() > 0.0 && zoom.overlaps(axis.whole));
        let shown: Period = zoom.unwrap_or(axis.whole);
        let plans = PLANS.iter().flat_map(|(.., lines)| *lines);
        let mut sketches: Vec<(Draws, Sketch)> =
            plans.map(|&(.., draws)| (draws, Sketch::default())).collect();
        let mut collections = vec![None::<(Collection, f64)>; Charts::COLUMNS];
        let mut all_pauses = PauseTally::default();
        let mut orders = 0..u32::MAX;
        for (place, run) in self.runs().iter().enumerate() {
            let period = axis.runs[place].1;
            for (draws, Sketch { thinner, .. }) in &mut sketches {
                thinner.interrupt();
                if let Some(limit) = if let Limit(limit) = draws { limit(run.facts.limits()) } else { None } {
                    [period.from, period.to]
                        .into_iter()
                        .for_each(|at| thinner.add(Spot::apart(shown, at), limit));
                }
            }
            let in_view = |covered: Period| {
                zoom.map_or(covered, |zoom| Period {
                    from: covered.from.max(zoom.from),
                    to: covered.to.min(zoom.to),
                })
            };
            let mut pauses = PauseTally::over(self.covered(place).map(in_view), run);
            let mut rated = pauses.allocated();
            // Most lines have nothing in most files.
            let may_draw = |draws: Draws| match draws {
                Any(figure) | AfterCollections(figure) => {
                    run.tracks.iter().any(|placed| placed.track.tells(figure))
                }
                Limit(_) => false,
                Pause(_) | Rate => true,
            };
            let mut drawn: Vec<_> = sketches.iter_mut().filter(|(draws, _)| may_draw(*draws)).collect();
            axis.for_each_reading(place, run, shown, |at, placed, reading| {
                let order = orders.next().unwrap_or(0);
                let spot =
                    at.map(|at| Spot { at, column: column_of(shown, at), order, moment: reading.moment });
                if axis.is_timed
                    || spot.is_some_and(|spot| (0..Charts::COLUMNS as i32).contains(&spot.column))
                {
                    pauses.add(at, placed, reading);
                }
                let (bytes, millis) = pauses.allocated();
                let rate = (millis - rated.1 > shown.length() * RATE_WINDOW
                    && reading.moment == Moment::Before)
                    .then(|| {
                        let earlier = std::mem::replace(&mut rated, (bytes, millis));
                        ((bytes - earlier.0) as f64 / (millis - earlier.1) * 1e3) as u64
                    });
                for (draws, sketch) in &mut drawn {
                    match (if let Rate = draws { rate } else { draws.of(reading) }, spot) {
                        (Some(value), Some(spot)) => sketch.thinner.add(spot, value),
                        (Some(value), None) => sketch.unplaced = Some(value),
                        (None, _) => {}
                    }
                }
                if let Some((kind, Spot { column, at, .. })) = reading.collection.zip(spot)
                    && let Some(mark) = collections.get_mut(column as usize)
                    && mark.is_none_or(|(other, _)| other < kind)
                {
                    *mark = Some((kind, at));
                }
            });
            all_pauses.absorb(pauses);
        }
        let mut sketches = sketches.into_iter();
        let drawn = PLANS.iter().filter_map(|&(title, unit, lines)| {
            let named = lines
                .iter()
                .zip(sketches.by_ref())
                .map(|(&(name, role, _), (_, sketch))| (name.into(), role, sketch));
            chart(title, unit, zoom.is_some(), named.collect())
        });
        let mut charts: Vec<Chart> =
            drawn.chain(self.count_chart(&view.classes, shown, zoom.is_some())).collect();
        let leading =
            Vec::from_iter(self.summary().findings.iter().flat_map(|finding| charts_of(finding.kind)));
        charts.sort_by_key(|chart| {
            leading.iter().position(|&&title| title == chart.title).unwrap_or(usize::MAX)
        });
        let mut restarts: Vec<f64> = axis.runs.iter().skip(1).map(|&(zero, _)| zero).collect();
        restarts.dedup_by_key(|at| column_of(shown, *at));
        Charts {
            whole: axis.whole,
            is_timed: axis.is_timed,
            epoch_millis: axis.epoch_millis.map(|millis| millis as f64),
            charts,
            pauses: all_pauses.finish(),
            collections: collections.into_iter().flatten().map(|(kind, at)| (at, kind)).collect(),
            restarts,
            has_object_counts: self.tracks().any(|placed| !placed.track.censuses.is_empty()),
        }
    }
}
