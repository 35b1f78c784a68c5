//! Figures over time.

use hg_protocol::{Chart, ChartLine, Charts, Elapsed, Role, printable};
use maud::{Markup, html};

use crate::parts::{heading, table, text};

/// Lines differ by their dashes too.
const DASHES: [&str; 7] = ["none", "7 2", "2 3", "4 4", "8 2 2 2", "none", "none"];

/// As on the page. The style sheet has the colour of each.
fn style_of(role: Role) -> usize {
    match role {
        Role::Used | Role::Pause => 0,
        Role::Committed | Role::Stall => 1,
        Role::Reserved => 2,
        Role::Limit => 3,
        Role::Class(place) => usize::from(place) % 5,
        Role::Swing => 5,
        Role::FullPause => 6,
    }
}

pub(crate) fn over_time(all: &Charts, chart: &Chart) -> Markup {
    let figure = |value: f64| chart.unit.text(value);
    let values = chart
        .lines
        .iter()
        .flat_map(|line| line.points.iter().filter_map(|point| Some((line.role, point.value?))));
    let top = Role::top(values, false);
    let length = all.whole.length().max(1.0);
    let stroke = |line: &ChartLine, path: &str| {
        let style = style_of(line.role);
        html! { path class={ "line line-" (style) } stroke-dasharray=(DASHES[style]) d=(path) {} }
    };
    let bars =
        chart.bars.iter().map(|(name, _, value)| vec![text(name), html! { td.number { (figure(*value)) } }]);
    html! {
        @if !chart.lines.is_empty() { figure {
            figcaption {
                (chart.title) ", from 0 to " (figure(top))
                @if all.is_timed { ", over " (Elapsed(length / 1000.0)) }
            }
            svg.plot viewBox="0 -2 1000 104" preserveAspectRatio="none" role="img" aria-label=(chart.title) {
                @for line in &chart.lines {
                    (stroke(line, &line.path(all.whole, top)))
                }
            }
            ul.legend { @for line in &chart.lines { li {
                svg width="26" height="8" aria-hidden="true" { (stroke(line, "M0 4h26")) }
                " " (printable(&line.name))
                @if let Some(last) = line.points.iter().rev().find_map(|point| point.value) {
                    ", last " (figure(last))
                }
            } } }
        } }
        (table(&chart.title, [heading("Figure", None, false), heading("Value", None, true)], bars.collect()))
    }
}
