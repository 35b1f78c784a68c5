//! Thins a series to what can be drawn or listed, and keeps its peaks.

use hg_protocol::{ChartPoint, Charts, Moment, Period};

/// Of more than `most` items, keeps the greatest of each of `most - 1` stretches, and the last.
pub(super) struct Peaks<T> {
    pub(super) kept: Vec<T>,
    count: u64,
    most: u64,
    added: u64,
    greatest: Option<u64>,
}

impl<T> Peaks<T> {
    pub(super) fn new(count: usize, most: usize) -> Self {
        Peaks {
            kept: Vec::new(),
            count: count as u64,
            most: most.min(count) as u64,
            added: 0,
            greatest: None,
        }
    }

    pub(super) fn add(&mut self, figure: Option<u64>, item: impl FnOnce() -> T) {
        let Some(stretches) = self.most.checked_sub(1) else { return };
        let stretch = self.added * stretches / (self.count - 1).max(1);
        self.added += 1;
        match self.kept.get_mut(stretch as usize) {
            Some(peak) if figure >= self.greatest => *peak = item(),
            Some(_) => return,
            None => self.kept.push(item()),
        }
        self.greatest = figure;
    }
}

/// From -1, for all before the view, to `Charts::COLUMNS` for all after it.
pub(super) fn column_of(view: Period, at: f64) -> i32 {
    let last = Charts::COLUMNS as i32 - 1;
    match () {
        () if at < view.from => -1,
        () if at > view.to => last + 1,
        () => (((at - view.from) / view.length() * Charts::COLUMNS as f64) as i32).min(last),
    }
}

/// Where a reading is: on the axis, in the columns of the view, and in the order of the readings.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub(super) at: f64,
    pub(super) column: i32,
    pub(super) order: u32,
    pub(super) moment: Moment,
}

impl Spot {
    /// Of what is not in the order of the readings.
    pub(super) fn apart(view: Period, at: f64) -> Spot {
        Spot { at, column: column_of(view, at), order: u32::MAX, moment: Moment::Any }
    }
}

/// Its place in the order of adding, where it is, and its value.
type Point = (u64, Spot, u64);

/// Keeps the least, the greatest and the last point of each column, and the nearest outside the view.
#[derive(Default)]
pub(super) struct Thinner {
    points: Vec<ChartPoint>,
    open: Option<(i32, [Point; 3])>,
    added: u64,
    is_broken: bool,
}

impl Thinner {
    pub(super) fn add(&mut self, spot: Spot, value: u64) {
        let Spot { at, column, .. } = spot;
        self.added += 1;
        let point = (self.added, spot, value);
        let is_broken = std::mem::take(&mut self.is_broken);
        match &mut self.open {
            Some((open, _)) if *open == Charts::COLUMNS as i32 => {}
            Some((-1, kept)) if column == -1 => *kept = [point; 3],
            Some((open, [least, most, last])) if column <= *open => {
                *least = if value < least.2 { point } else { *least };
                *most = if value > most.2 { point } else { *most };
                *last = point;
            }
            open => {
                let gap = open.is_some() && is_broken;
                self.close();
                self.points.extend(gap.then_some(ChartPoint { at, ..ChartPoint::default() }));
                self.open = Some((column, [point; 3]));
            }
        }
    }

    /// No line leads to the next point.
    pub(super) fn interrupt(&mut self) {
        self.is_broken = true;
    }

    fn close(&mut self) {
        let mut kept = self.open.take().map_or(Vec::new(), |(_, kept)| kept.into());
        kept.sort_by_key(|point| point.0);
        kept.dedup_by_key(|point| point.0);
        self.points.extend(kept.into_iter().map(|(_, Spot { at, order, moment, .. }, value)| ChartPoint {
            at,
            value: Some(value as f64),
            order,
            moment,
        }));
    }

    pub(super) fn finish(mut self) -> Vec<ChartPoint> {
        self.close();
        self.points
    }
}
