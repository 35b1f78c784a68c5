//! Works out `WHERE` for the next batches on other threads.
//!
//! They are the very batches that one thread would take. One that gives anything but its rows, such as a note
//! or a fault, is done again in its turn. So the result does not depend on the number of threads.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use hg_graph::Unwatched;
use hg_graph::parallel::{in_order, threads};
use hg_heap::BatchReader;

use super::feed::Feed;
use crate::eval::{Batch, Evaluator, Row, Tables};
use crate::failure::Failure;
use crate::syntax::{Expr, Kind};
use crate::vocabulary::Function;

/// Larger batches take too much memory to have one for each thread.
const LARGEST_BATCH: usize = 1 << 17;

struct Passed {
    /// Where the feed stood, and the size that it was asked for.
    batch: (u64, usize),
    feed_after: u64,
    rows: Vec<Row>,
    stretch: Option<Range<u64>>,
    has_read_secret: bool,
}

pub(super) struct Ahead<'a> {
    /// `None` once the work is best done on one thread.
    condition: Option<&'a Expr>,
    passed: VecDeque<Passed>,
}

impl<'a> Ahead<'a> {
    /// Only for rows that are plain objects.
    pub(super) fn new(condition: Option<&'a Expr>) -> Ahead<'a> {
        // These may pass over the whole heap, which another thread could not be stopped in.
        let is_long = |part: &Expr| matches!(part.kind, Kind::Subquery(_) | Kind::Call(Function::Related(_)));
        let condition = condition.filter(|condition| threads() > 1 && !condition.parts().any(is_long));
        Ahead { condition, passed: VecDeque::new() }
    }

    /// The rows of the next batch that pass, with its steps of progress. `None` leaves it to the caller.
    pub(super) async fn next(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        feed: &mut Feed,
        size: usize,
    ) -> Result<Option<(Vec<Row>, u64)>, Failure> {
        let first = feed.next;
        if self.passed.front().is_none_or(|passed| passed.batch != (first, size)) {
            self.passed.clear();
            // The first batch may fill a limit, and tells how large the others are to be.
            if first > 0 && size <= LARGEST_BATCH {
                self.fill(evaluator, feed, size).await?;
                feed.next = first;
            }
        }
        let Some(passed) = self.passed.pop_front() else { return Ok(None) };
        feed.next = passed.feed_after;
        passed.stretch.into_iter().for_each(|stretch| evaluator.reader.note_passed(stretch));
        evaluator.has_read_secret |= passed.has_read_secret;
        Ok(Some((passed.rows, feed.next - first)))
    }

    async fn fill(&mut self, evaluator: &Evaluator<'_>, feed: &mut Feed, size: usize) -> Result<(), Failure> {
        let Some((condition, source)) = self.condition.zip(evaluator.reader.shared_source()) else {
            return Ok(());
        };
        let &Evaluator { tree, types, root_kind, .. } = evaluator;
        let linked = evaluator.reader.linked;
        let tables = &Tables::default();
        let batches = std::iter::from_fn(|| {
            let first = feed.next;
            let (rows, _) = feed.next(linked.index, tables, size);
            (!rows.is_empty()).then_some((0, (first, feed.next, rows)))
        });
        let pass = |(first, feed_after, rows): (u64, u64, Vec<Row>)| {
            let reader = BatchReader::new(linked, Rc::new(source.clone()), Some(&Unwatched));
            let mut own = Evaluator::new(reader, tree, types, root_kind);
            let rows =
                pollster::block_on(own.passing(Some(condition), Batch { rows: &rows, tables })).ok()?;
            (own.take_notes().is_empty() && !own.has_scanned).then_some(Passed {
                batch: (first, size),
                feed_after,
                rows,
                stretch: own.reader.passed,
                has_read_secret: own.has_read_secret,
            })
        };
        let take = |passed: Option<Passed>| {
            self.condition = self.condition.filter(|_| passed.is_some());
            self.passed.extend(passed.filter(|_| self.condition.is_some()));
            Ok(())
        };
        Ok(in_order(batches.take(4 * threads()), pass, take, &Unwatched).await?)
    }
}
