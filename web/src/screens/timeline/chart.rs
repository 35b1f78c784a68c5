//! One chart: its lines with their values at the cursor, and the bars of a snapshot.

use std::fmt::Write;
use std::rc::Rc;

use hg_protocol::{Chart, ChartLine, ChartPoint, ChartUnit, Charts, Role, printable};
use yew::prelude::*;

use super::cursor::is_same;
use super::scale::{View, grid_step, place_text};
use crate::widgets::size;

/// Up to so many points, each is drawn as a dot.
const FEW_POINTS: usize = 40;
/// As a share of the axis: about two pixels.
const SPIKE_REACH: f64 = 0.003;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) charts: Rc<Charts>,
    pub(super) place: usize,
    pub(super) view: View,
    pub(super) shows_all: bool,
    pub(super) cursor: Option<ChartPoint>,
    /// As shares of the axis.
    pub(super) selection: Option<(f64, f64)>,
}

pub(super) fn percent(share: f64) -> String {
    format!("{}%", (share * 1e4).round() / 1e2)
}

fn class_of(role: Role) -> String {
    let name = match role {
        Role::Used => "used",
        Role::Swing => "swing",
        Role::Committed => "committed",
        Role::Reserved => "reserved",
        Role::Limit => "limit",
        Role::Pause => "pause",
        Role::FullPause => "full-pause",
        Role::Stall => "stall",
        Role::Class(place) => return format!("series counted-{place}"),
    };
    format!("series {name}")
}

fn figure(chart: &Chart, value: f64) -> Html {
    if chart.unit == ChartUnit::Bytes { size(value as u64) } else { chart.unit.text(value).into() }
}

fn name(text: &str, role: Role) -> Html {
    let simple = if matches!(role, Role::Class(_)) { text.rsplit('.').next().unwrap_or(text) } else { text };
    html! {
        <span class="quiet file-name" title={printable(text).into_owned()}>{ &*printable(simple) }</span>
    }
}

/// The line's reading at the cursor, or else its latest before that. A break has none.
fn reading_at(line: &ChartLine, cursor: ChartPoint) -> Option<ChartPoint> {
    let is_due = |point: &&ChartPoint| {
        (point.at, point.order) <= (cursor.at, cursor.order)
            || (line.role == Role::Limit && point.at <= cursor.at)
    };
    let point = *line.points.iter().rfind(is_due)?;
    let is_broken = line.points.iter().find(|next| !is_due(next)).is_some_and(|next| next.value.is_none());
    Some(point).filter(|&point| is_same(point, cursor) || !is_broken)
}

/// The one that the cursor touches. A recording tells of a pause a moment apart from its collection.
fn spike_at(line: &ChartLine, cursor: ChartPoint, view: View) -> Option<ChartPoint> {
    let distance = |point: &ChartPoint| (view.share(point.at) - view.share(cursor.at)).abs();
    let touched = line.points.iter().filter(|point| point.value.is_some() && distance(point) <= SPIKE_REACH);
    touched.min_by_key(|point| (distance(point).to_bits(), point.order.abs_diff(cursor.order))).copied()
}

fn path(line: &ChartLine, view: View, top: f64) -> Html {
    let mut strokes = String::new();
    let mut dots = String::new();
    let mut is_drawing = false;
    for (place, &ChartPoint { at, value, .. }) in line.points.iter().enumerate() {
        if let Some(value) = value {
            let spot =
                format!("{:.1} {:.1}", view.share(at) * 1000.0, (1.0 - value / top).max(-1000.0) * 100.0);
            if line.role.is_spike() {
                let _ = write!(strokes, "M{spot}V100");
                continue;
            }
            let is_alone = !is_drawing && line.points.get(place + 1).is_none_or(|next| next.value.is_none());
            let is_dotted =
                line.points.len() <= FEW_POINTS && matches!(line.role, Role::Used | Role::Class(_));
            let _ = write!(strokes, "{}{spot}", if is_drawing { 'L' } else { 'M' });
            if is_alone || is_dotted {
                let _ = write!(dots, "M{spot}h0");
            }
        }
        is_drawing = value.is_some();
    }
    html! { <g class={class_of(line.role)}><path d={strokes} /><path class="dots" d={dots} /></g> }
}

fn backdrop(charts: &Charts, chart: &Chart, view: View, top: f64) -> Html {
    let step = grid_step(top, matches!(chart.unit, ChartUnit::Bytes | ChartUnit::BytesPerSecond));
    let level = |value: f64| {
        let text = chart.unit.text(value).replace(".00 ", " ").replace(".0 ", " ").replace("/s", "");
        let y = percent(1.0 - value / top);
        html! {
            <>
                <line x2="100%" y1={y.clone()} y2={y.clone()} />
                <text x="-6" {y} dy="4" text-anchor="end">{ text }</text>
            </>
        }
    };
    let upright = |at: f64, class: &'static str| {
        let x = percent(view.share(at));
        html! { <line {class} x1={x.clone()} x2={x} y2="100%" /> }
    };
    let restarts = charts.restarts.iter().filter(|&&at| (0.0..=1.0).contains(&view.share(at)));
    let levels = (0..5).map(|place| f64::from(place) * step).take_while(|&value| value <= top);
    html! {
        <>
            <g>{ for levels.map(level) }</g>
            <g>{ for view.ticks(charts.is_timed).map(|at| upright(at, "tick")) }</g>
            <g>{ for restarts.map(|&at| upright(at, "restart")) }</g>
            <svg viewBox="0 0 1000 100" preserveAspectRatio="none">
                { for chart.lines.iter().rev().map(|line| path(line, view, top)) }
            </svg>
        </>
    }
}

pub(super) fn bars(chart: &Chart, shows_all: bool) -> Html {
    let top = Role::top(chart.bars.iter().map(|&(_, role, value)| (role, value)), shows_all);
    let row = |(text, role, value): &(String, Role, f64)| {
        html! {
            <tr>
                <th scope="row">{ name(text, *role) }</th>
                <td class="number">{ figure(chart, *value) }</td>
                <td class="quiet">
                    if *value > top {
                        { "beyond the scale" }
                    } else {
                        <svg class={class_of(*role)} width="100%" height="11" aria-hidden="true">
                            <rect width={percent(value / top)} height="11" />
                        </svg>
                    }
                </td>
            </tr>
        }
    };
    html! {
        <figure>
            <figcaption>
                <h2>{ &chart.title }</h2>
                <span class="quiet">
                    { (!chart.lines.is_empty()).then_some("in the last snapshot without a time") }
                </span>
            </figcaption>
            <table class="snapshot"><tbody>{ for chart.bars.iter().map(row) }</tbody></table>
        </figure>
    }
}

#[component]
pub(super) fn ChartFigure(props: &Props) -> Html {
    let &Props { ref charts, place, view, shows_all, cursor, selection } = props;
    let chart = &charts.charts[place];
    // The cursor moves far more often than the lines change.
    let drawn = use_memo((charts.clone(), view, shows_all), |_| {
        // A line leads to its neighbours outside the view, and a spike does not.
        let values = chart.lines.iter().flat_map(|line| {
            let is_drawn =
                |point: &&ChartPoint| !line.role.is_spike() || (0.0..=1.0).contains(&view.share(point.at));
            line.points.iter().filter(is_drawn).filter_map(|point| Some((line.role, point.value?)))
        });
        let top = Role::top(values, shows_all) * 1.08;
        (top, backdrop(charts, chart, view, top))
    });
    let (top, backdrop) = &*drawn;
    // Without a cursor it is the last in view, or the highest spike.
    let shown = |line: &ChartLine| {
        let in_view = line.points.iter().filter(|point| {
            point.value.is_some() && (view.share(point.at) <= 1.0 || line.role == Role::Limit)
        });
        match cursor {
            Some(cursor) if line.role.is_spike() => spike_at(line, cursor, view),
            Some(cursor) => reading_at(line, cursor),
            None if line.role.is_spike() => in_view
                .filter(|point| view.share(point.at) >= 0.0)
                .max_by_key(|point| point.value.map(|micros| micros as u64))
                .copied(),
            None => in_view.copied().next_back(),
        }
    };
    let own_moments = || chart.lines.iter().filter(|line| line.role != Role::Limit).filter_map(shown);
    let aside = match cursor {
        None => (chart.unit == ChartUnit::Micros).then(|| "(the longest of each)".into()),
        Some(cursor) if own_moments().any(|point| point.at == cursor.at) => None,
        Some(_) => own_moments().next().map(|point| format!("at {}", place_text(charts, point.at))),
    };
    let entry = |line: &ChartLine| {
        let value = shown(line).and_then(|point| point.value);
        html! {
            <li>
                <svg class={class_of(line.role)} width="16" height="6" aria-hidden="true">
                    <path d="M0 3h16" />
                </svg>
                { name(&line.name, line.role) }
                { value.map_or("–".into(), |value| figure(chart, value)) }
                if value > Some(*top) { <span class="quiet" title="Above the chart">{ "↑" }</span> }
            </li>
        }
    };
    let dot = |line: &ChartLine| {
        let (at, value) =
            shown(line).and_then(|point| Some((point.at, point.value?))).filter(|&(at, value)| {
                line.role != Role::Limit && value <= *top && (0.0..=1.0).contains(&view.share(at))
            })?;
        Some(html! {
            <circle
                class={class_of(line.role)}
                cx={percent(view.share(at))}
                cy={percent(1.0 - value / top)}
                r="3"
            />
        })
    };
    html! {
        <figure>
            <figcaption>
                <h2>{ &chart.title }</h2>
                <ul class="legend">{ for chart.lines.iter().map(entry) }</ul>
                <span class="quiet">{ aside }</span>
            </figcaption>
            <svg class="chart plot" width="100%" role="img" aria-label={format!("{} over time", chart.title)}>
                { backdrop.clone() }
                if let Some((left, right)) = selection {
                    <rect class="selection" x={percent(left)} width={percent(right - left)} height="100%" />
                }
                if let Some(share) = cursor.map(|cursor| view.share(cursor.at)) {
                    <line class="cursor" x1={percent(share)} x2={percent(share)} y2="100%" />
                    <g>{ for chart.lines.iter().rev().filter_map(dot) }</g>
                }
            </svg>
        </figure>
    }
}
