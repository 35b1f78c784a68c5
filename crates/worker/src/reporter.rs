//! Tells the page how far a piece of work is, a few times a second.

use std::cell::{Cell, RefCell};

use hg_protocol::{Activity, Progress};
use js_sys::Date;

/// Each report is a frame for the page to draw, on processors that are needed for counting.
const REPORT_MILLIS: f64 = 150.0;

pub(crate) struct Reporter {
    progress: RefCell<Option<Progress>>,
    report: fn(Progress),
    next_report: Cell<f64>,
}

impl Reporter {
    pub(crate) fn new(report: fn(Progress)) -> Reporter {
        Reporter { progress: RefCell::new(None), report, next_report: Cell::new(0.0) }
    }

    pub(crate) fn begin(&self, activity: Activity, file: &str, total: u64) {
        // Work that is soon over should not flash a bar.
        if !activity.is_opening() && self.progress.borrow().is_none() {
            self.next_report.set(Date::now() + REPORT_MILLIS);
        }
        self.progress.replace(Some(Progress { activity, file: file.into(), done: 0, total }));
    }

    pub(crate) fn is_at(&self, activity: Activity) -> bool {
        self.progress.borrow().as_ref().is_some_and(|progress| progress.activity == activity)
    }

    pub(crate) fn advance(&self, steps: u64, now: f64) {
        let Some(progress) = &mut *self.progress.borrow_mut() else { return };
        progress.done = progress.done.saturating_add(steps).min(progress.total);
        if now >= self.next_report.get() {
            self.next_report.set(now + REPORT_MILLIS);
            (self.report)(progress.clone());
        }
    }
}
