//! Checks the JVM's counters against their own rules, and against the pools. A rule that the files cannot
//! decide gives no check.

use hg_protocol::{Check, Figure, Grouped, Moment, Plural, Reading};
use hg_vm::{Counters, Placed, Run, Source, SpaceCounters};

use super::ALL_TIME;

const TORN: &str = "The JVM does not update its counters at once, so this is likely a torn copy of a live \
                    file. Take it again.";
/// Readings further apart than this are not of one moment.
const SAME_MOMENT_MILLIS: i64 = 2000;
/// With fewer, they may all have come after the last collection.
const MANY_CLASSES: u64 = 100;
/// Checks that hold are left out past this many.
const MOST_CHECKS: usize = 200;

fn check(rule: impl Into<String>, files: &[&Placed], figures: String, cause: Option<&str>) -> Check {
    let mut files: Vec<String> = files.iter().map(|placed| placed.file.to_string()).collect();
    files.dedup();
    Check { rule: rule.into(), holds: cause.is_none(), figures, files, cause: cause.map(String::from) }
}

fn listed(space: &SpaceCounters) -> String {
    let figure = |(name, value): (&str, Option<i64>)| {
        Some(format!("{name} {}{}", if value? < 0 { "-" } else { "" }, Grouped(value?.unsigned_abs())))
    };
    SpaceCounters::NAMES.into_iter().zip(space.0).filter_map(figure).collect::<Vec<_>>().join(", ")
}

pub(super) fn of(runs: &[Run]) -> Vec<Check> {
    let mut checks = Vec::new();
    for run in runs {
        let all = run
            .tracks
            .iter()
            .flat_map(|placed| placed.track.counters.iter().map(move |counters| (placed, counters)));
        checks.extend(all.clone().flat_map(|(placed, counters)| own_rules(run, placed, counters)));
        let mut copies: Vec<_> = all
            .filter(|(placed, counters)| placed.track.source == Source::Counters && !counters.are_unset())
            .collect();
        copies.sort_by_key(|(_, counters)| (counters.loaded_classes, counters.collections));
        checks.extend(copies.windows(2).filter_map(|pair| growth_between_copies(pair[0], pair[1])));
        checks.extend(growth_over_time(run));
        let pools = run.tracks.iter().filter(|placed| {
            placed.track.source != Source::Counters && placed.track.tells(Figure::MetaspaceUsed)
        });
        checks.extend(
            pools
                .take(MOST_CHECKS)
                .filter_map(|pool| agreement(&copies[copies.len().saturating_sub(MOST_CHECKS)..], pool)),
        );
    }
    checks.sort_by_key(|check| check.holds);
    checks.truncate(MOST_CHECKS);
    checks
}

fn own_rules(run: &Run, placed: &Placed, counters: &Counters) -> Vec<Check> {
    let spaces = [("Metaspace", &counters.metaspace), ("Class space", &counters.class_space)];
    let order = |(title, space): (&str, &SpaceCounters)| {
        let rule = format!("{title}: 0 <= minCapacity <= used <= capacity <= maxCapacity");
        check(rule, &[placed], listed(space), (!space.is_ordered()).then_some(TORN))
    };
    let is_told = |space: &SpaceCounters| space.0.iter().any(Option::is_some);
    let mut checks: Vec<Check> = spaces.into_iter().filter(|(_, space)| is_told(space)).map(order).collect();
    let space = &counters.class_space;
    let reserves_none = space.0[3] == Some(0) && !counters.are_unset();
    if is_told(space) && (run.facts.has_class_space == Some(false) || reserves_none) {
        let cause = "The flags and the counters are likely from different JVMs, or the copy is torn.";
        let rule = "Class space counters are all 0 without compressed class pointers";
        checks.push(check(rule, &[placed], listed(space), (!space.is_zero()).then_some(cause)));
    }
    checks
}

/// Where classes were unloaded too, or few were loaded, no growth proves nothing.
fn growth(files: &[&Placed], loaded: u64, unloaded: u64, [before, after]: [u64; 2]) -> Option<Check> {
    let is_decided = after > before || (unloaded == 0 && (after < before || loaded >= MANY_CLASSES));
    let figures = format!(
        "{} loaded and {} unloaded; used went from {} to {}",
        Plural(loaded, "class"),
        Grouped(unloaded),
        Grouped(before),
        Grouped(after)
    );
    let cause = match after.cmp(&before) {
        std::cmp::Ordering::Greater => None,
        std::cmp::Ordering::Equal => Some(
            "The classes may all have come after the last collection, or the counter is stale. Run `jcmd \
             PID GC.run` and read it again.",
        ),
        std::cmp::Ordering::Less => Some("This is likely a torn copy, or the files are from different JVMs."),
    };
    (loaded > 0 && is_decided).then(|| check("Used grew where classes were loaded", files, figures, cause))
}

fn growth_between_copies(
    (first, early): (&Placed, &Counters),
    (second, late): (&Placed, &Counters),
) -> Option<Check> {
    let rise = |figure: fn(&Counters) -> Option<u64>| figure(late)?.checked_sub(figure(early)?);
    rise(|counters| counters.collections).filter(|&collections| collections > 0)?;
    let used = |counters: &Counters| u64::try_from(counters.metaspace.used()?).ok();
    let loaded = rise(|counters| counters.loaded_classes)?;
    let unloaded = rise(|counters| counters.unloaded_classes)?;
    growth(&[first, second], loaded, unloaded, [used(early)?, used(late)?])
}

/// From the first figure of metaspace to the first that a collection refreshed after the last count of
/// classes.
fn growth_over_time(run: &Run) -> Option<Check> {
    let is_series = |placed: &Placed| placed.track.source.is_series();
    run.tracks.iter().find(|placed| is_series(placed) && placed.track.tells(Figure::Classes))?;
    let mut first_used = None;
    let mut first_classes = None;
    let mut classes = None;
    let mut last = None;
    let mut has_counted = false;
    run.for_each_reading(ALL_TIME, |placed, reading| {
        if !is_series(placed) || reading.millis.is_none() {
            return;
        }
        if let Some(used) = reading.get(Figure::MetaspaceUsed) {
            first_used = first_used.or(Some(used));
            if matches!(reading.moment, Moment::After | Moment::Since) && std::mem::take(&mut has_counted) {
                last = Some((placed, used, classes));
            }
        }
        if let Some(told) = reading
            .get(Figure::Classes)
            .zip(reading.get(Figure::UnloadedClasses))
            .filter(|_| first_used.is_some())
        {
            first_classes = first_classes.or(Some(told));
            classes = Some((placed, told));
            has_counted = true;
        }
    });
    let (pool, used, then) = last?;
    let first = first_classes?;
    let (counter, then) = then?;
    let loaded = (then.0 + then.1).checked_sub(first.0 + first.1)?;
    // Unloading at any time of the run could have freed something.
    growth(&[pool, counter], loaded, classes?.1.1, [first_used?, used])
}

/// The pools are live, and so can only be ahead of the counters. At a collection the two are equal.
fn agreement(copies: &[(&Placed, &Counters)], pool: &Placed) -> Option<Check> {
    let is_snapshot = pool.track.source == Source::Snapshot;
    let pair = |&(placed, counters): &(&'_ Placed, &Counters)| {
        let counted = u64::try_from(counters.metaspace.used()?).ok()?;
        let collected = counters.last_collection_millis;
        let is_then = |reading: &Reading| match reading.millis {
            Some(at) if is_snapshot => {
                collected <= Some(at) && counters.millis.is_none_or(|own| at <= own + SAME_MOMENT_MILLIS)
            }
            Some(at) => {
                reading.moment == Moment::After
                    && collected.is_some_and(|collected| collected.abs_diff(at) <= 20)
            }
            None => is_snapshot,
        };
        let around = if is_snapshot { ALL_TIME } else { collected?..=collected? };
        let live =
            pool.readings(around).filter(is_then).filter_map(|reading| reading.get(Figure::MetaspaceUsed));
        Some((placed.file.clone(), counted, live.min_by_key(|live| live.abs_diff(counted))?))
    };
    let slack = |counted: u64| 2 * pool.track.grain + if is_snapshot { 0 } else { counted / 100 };
    let agrees = |counted: u64, live: u64| {
        live + slack(counted) >= counted && (is_snapshot || live <= counted + slack(counted))
    };
    let (file, counted, live) = copies
        .iter()
        .filter_map(pair)
        .min_by_key(|&(_, counted, live)| (!agrees(counted, live), counted.abs_diff(live)))?;
    let lag = live.checked_sub(counted).filter(|&lag| is_snapshot && lag > slack(counted));
    let lag = lag.map(|lag| format!("; {} came after the last collection", Grouped(lag))).unwrap_or_default();
    let figures = format!("used {} in the counters, {} in the pool{lag}", Grouped(counted), Grouped(live));
    let cause = "The files are likely of different moments or JVMs, or the copy of the counters is torn.";
    let mut check = check(
        "The counters agree with the pool, as of the last collection",
        &[pool],
        figures,
        (!agrees(counted, live)).then_some(cause),
    );
    check.files.insert(0, file.to_string());
    check.files.dedup();
    Some(check)
}
