//! Reads the two blocks that follow a C2 compilation from JDK 25 on.
//!
//! ```text
//! Phase                         Total        ra      node
//! parse                        458192     32728    425464
//!
//! Phase seq. number                             Bytes                  Nodes
//! >0                            (outside)    102120 (+102120)       3 (+3)
//!  >1                               parse   1051272 (+949152)    1984 (+1981)
//! <0 (cont.)                    (outside)    229096 (-822176)       0 (-1984)
//! ```

use std::rc::Rc;

use hg_protocol::{Compilation, PhaseStep, PhaseUsage};

use super::{ArenaNames, MOST_ARENAS, add_to};
use crate::fields::{bytes, decimal, value_of, word};
use crate::printout::Line;

const FIGURE_COLUMNS: usize = 10;

#[derive(Default)]
pub(super) enum Reader {
    #[default]
    Outside,
    Usage(Vec<Rc<str>>),
    /// With the indent of its header.
    Timeline(usize),
}

impl Reader {
    /// Without an `owner`, whose line was torn, the rows are passed over.
    pub(super) fn read(
        &mut self,
        indented: &str,
        names: &mut ArenaNames,
        owner: Option<&mut Compilation>,
    ) -> Line {
        let line = indented.trim_start();
        let indent = indented.len() - line.len();
        if line.starts_with("Phase seq. number") {
            *self = Reader::Timeline(indent);
            return Line::Read;
        } else if let Some(arenas) =
            line.strip_prefix("Phase ").and_then(|rest| rest.trim_start().strip_prefix("Total "))
        {
            *self = Reader::Usage(
                arenas.split_whitespace().take(MOST_ARENAS).map(|name| names.of(name)).collect(),
            );
            return Line::Read;
        } else if line == "---" {
            *self = Reader::Outside;
        }
        let Some(owner) = owner else { return Line::Foreign };
        match self {
            Reader::Usage(arenas) if has_figures(line) => {
                Line::read_if_some(usage(indented, arenas).map(|row| owner.phases.push(row)))
            }
            Reader::Timeline(_) if line.ends_with(" older entries lost)") => {
                Line::read_if_some(value_of(line, "(").and_then(decimal).map(|lost| owner.lost_steps = lost))
            }
            Reader::Timeline(margin) if is_step(line) => Line::read_if_some(
                step(line, indent.saturating_sub(*margin)).map(|step| owner.timeline.push(step)),
            ),
            _ => Line::Foreign,
        }
    }
}

/// Prose has single spaces between its words.
fn has_figures(line: &str) -> bool {
    line.rsplit_once("  ")
        .is_some_and(|(_, last)| last.split_whitespace().all(|word| decimal(word).is_some()))
}

/// Figures of ten digits touch, so a row is cut by width, from its end.
fn usage(line: &str, arenas: &[Rc<str>]) -> Option<PhaseUsage> {
    let (phase, figures) =
        line.split_at_checked(line.len().checked_sub((arenas.len() + 1) * FIGURE_COLUMNS)?)?;
    let mut figures =
        figures.as_bytes().chunks(FIGURE_COLUMNS).map(|cell| bytes(str::from_utf8(cell).ok()?.trim_start()));
    let mut row =
        PhaseUsage { phase: phase.trim().into(), total_bytes: figures.next()??, arenas: Vec::new() };
    for (arena, bytes) in arenas.iter().zip(figures) {
        add_to(&mut row.arenas, arena, bytes?);
    }
    (row.arenas.iter().map(|(_, bytes)| bytes).sum::<u64>() == row.total_bytes).then_some(row)
}

fn is_step(line: &str) -> bool {
    let numbered = line.strip_prefix(['>', '<']);
    numbered.unwrap_or(line).starts_with(|letter: char| letter.is_ascii_digit())
        && (numbered.is_some() || line.contains(" (+") || line.contains(" (-"))
}

fn step(line: &str, indent: usize) -> Option<PhaseStep> {
    // A step on the same level has a blank where the arrow would be.
    let (depth, line) =
        line.strip_prefix(['>', '<']).map_or((indent.saturating_sub(1), line), |rest| (indent, rest));
    let (mut rest, peak_bytes) = match line.split_once("significant temporary peak:") {
        Some((row, peak)) => (row.trim_end(), Some(bytes(peak.trim_start().split_once(" (")?.0)?)),
        None => (line, None),
    };
    decimal(word(&mut rest)?)?;
    let continued = rest.strip_prefix("(cont.)");
    let (rest, nodes) = last_figure(continued.unwrap_or(rest))?;
    let (phase, bytes) = last_figure(rest)?;
    Some(PhaseStep {
        phase: phase.trim().into(),
        depth: depth as u32,
        is_continued: continued.is_some(),
        bytes,
        nodes,
        peak_bytes,
    })
}

/// Takes `1984 (+1981)` off the end.
fn last_figure(text: &str) -> Option<(&str, u64)> {
    let (text, change) = text.trim_end().strip_suffix(')')?.rsplit_once(" (")?;
    change.parse::<i64>().ok()?;
    let (rest, figure) = text.rsplit_once(' ').unwrap_or(("", text));
    Some((rest, bytes(figure)?))
}
