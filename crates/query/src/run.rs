//! Takes a select through its clauses, a batch of rows at a time.

mod aggregate;
mod ahead;
mod cells;
mod feed;
mod kept;
mod outcome;
mod prepare;
mod source;
mod subquery;

use std::ops::Range;
use std::sync::Arc;

use hg_graph::{Bits, push, retained_set};
use hg_heap::{Linked, ObjectId};
use hg_hprof::Id;

use crate::eval::{Batch, Evaluator, Row, Tables};
use crate::failure::{Failure, fault};
use crate::syntax::{Column, Expr, Query, Select, Yield};
use crate::value::{Series, Value};
use aggregate::Groups;
use ahead::Ahead;
use kept::Kept;
pub use outcome::Outcome;
use outcome::{Part, Rows};
pub(crate) use prepare::Names;
pub(crate) use source::nameable;

const FIRST_BATCH: usize = 1 << 15;
const LARGEST_BATCH: usize = 1 << 21;
const MOST_SCANS: usize = 16;
/// A batch that goes back over more than this of the file is followed by a larger one, or a dump out of
/// address order would be read again and again.
const SPREAD_BYTES: u64 = 64 << 20;

/// The first batch has no end before it, and is judged by its whole stretch.
fn goes_far_back(passed: Range<u64>, last_end: &mut Option<u64>) -> bool {
    let end = last_end.replace(passed.end).map_or(passed.end, |last| last.min(passed.end));
    end.saturating_sub(passed.start) > SPREAD_BYTES
}

impl Evaluator<'_> {
    /// Runs a query. Each select reports a step of progress for each object in the dump.
    pub async fn run(mut self, query: &Query) -> Result<Outcome, Failure> {
        let mut query = query.clone();
        let parts = Names::parts_in(query.selects());
        self.prepare(&mut query, Names { captured: &[], parts: &parts }).await?;
        let parts = self.parts(&query).await?;
        for part in parts.iter().filter(|part| !part.select.columns.is_empty()) {
            self.audit_columns(part).await?;
        }
        Ok(Outcome::new(self.reader.linked, parts, self.take_notes())?)
    }

    /// How many rows to take at once, given how many the last batch had. It starts from 0.
    pub fn next_batch_size(&mut self, size: usize) -> usize {
        let is_spread =
            self.reader.passed.take().is_some_and(|passed| goes_far_back(passed, &mut self.last_read_end));
        if std::mem::take(&mut self.has_scanned) {
            // So few scans in all keep the time linear.
            size.max(self.reader.linked.index.objects() as usize / MOST_SCANS).max(FIRST_BATCH)
        } else if is_spread {
            (4 * size).clamp(FIRST_BATCH, LARGEST_BATCH)
        } else {
            size.max(FIRST_BATCH)
        }
    }

    async fn audit_columns(&mut self, part: &Part) -> Result<(), Failure> {
        let (mut first, mut size) = (0, 0);
        while first < part.rows.len() {
            size = self.next_batch_size(size);
            let rows = part.rows.within(first..first + size);
            for column in &part.select.columns {
                // A whole batch may pass a limit that no page of the result does.
                if let Err(Failure::Stop(stop)) =
                    self.audit(&column.expr, Batch { rows: &rows, tables: &part.tables }).await
                {
                    return Err(stop.into());
                }
            }
            self.reader.pause().await?;
            first += size;
        }
        Ok(())
    }

    /// For a prepared query that uses no outer alias.
    async fn parts(&mut self, query: &Query) -> Result<Vec<Part>, Failure> {
        let mut parts = Vec::new();
        for select in &query.0 {
            let part = self.part(select, Arc::default()).await?;
            parts.push(if select.yields == Yield::Columns { part } else { self.flattened(part).await? });
        }
        Ok(parts)
    }

    /// With `captured` aliases, it finds the rows for all the outer rows at once.
    async fn part(&mut self, select: &Select, captured: Arc<[Series]>) -> Result<Part, Failure> {
        let is_nested = !captured.is_empty();
        let mut tables = Tables { captured, ..Tables::default() };
        let mut feed = self.feed(select, &mut tables).await?;
        let mut groups = select.is_grouped().then(|| Groups::new(select, feed.owners));
        let is_plain = groups.is_none() && !is_nested && tables.records.values.is_empty();
        let mut kept = Kept::new(
            select,
            if is_plain { Rows::Objects(Vec::new()) } else { Rows::Any(Vec::new()) },
            is_nested,
        );

        let is_of_objects = !is_nested && tables.records.values.is_empty();
        let mut ahead = Ahead::new(select.filter.as_ref().filter(|_| is_of_objects));
        let mut size = 0;
        while !kept.is_full() {
            size = self.next_batch_size(size);
            let passed = ahead.next(self, &mut feed, size).await?;
            let is_passed = passed.is_some();
            let (mut rows, steps) =
                passed.unwrap_or_else(|| feed.next(self.reader.linked.index, &tables, size));
            if let Some(progress) = self.reader.progress {
                progress.advance(if is_nested { 0 } else { steps }).await?;
            }
            if !is_passed && rows.is_empty() {
                break;
            } else if !is_passed {
                rows = self.passing(select.filter.as_ref(), Batch { rows: &rows, tables: &tables }).await?;
            }
            let batch = Batch { rows: &rows, tables: &tables };
            match &mut groups {
                Some(groups) => groups.add(self, batch).await?,
                None => kept.add(self, batch).await?,
            }
        }
        tables.totals = groups.as_mut().map(Groups::totals).unwrap_or_default();
        for rows in groups.iter().flat_map(|groups| groups.rows.chunks(size.max(FIRST_BATCH))) {
            let rows = self.passing(select.having.as_ref(), Batch { rows, tables: &tables }).await?;
            kept.add(self, Batch { rows: &rows, tables: &tables }).await?;
        }
        kept.sort_and_cut()?;
        let members = groups.map(|groups| groups.members).unwrap_or_default();
        Ok(Part { select: select.clone(), rows: kept.rows, tables, members })
    }

    async fn passing(&mut self, condition: Option<&Expr>, batch: Batch<'_>) -> Result<Vec<Row>, Failure> {
        let Some(condition) = condition else { return Ok(batch.rows.to_vec()) };
        let values = self.values(condition, batch).await?;
        let truths = self.truths(values).await?;
        Ok(batch.rows.iter().zip(truths).filter(|&(_, truth)| truth).map(|(&row, _)| row).collect())
    }

    /// Gives `add` the objects that a value of `SELECT OBJECTS` stands for.
    fn each_object(
        &self,
        value: &Value,
        column: Option<&Column>,
        add: &mut dyn FnMut(ObjectId) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let index = self.reader.linked.index;
        match value {
            Value::Null => Ok(()),
            Value::List(_) | Value::Values(_) => {
                value.items().try_for_each(|item| self.each_object(&item, column, add))
            }
            Value::Record(parts) => {
                parts.iter().try_for_each(|(_, part)| self.each_object(part, column, add))
            }
            _ => {
                let object = value.referent(index).or_else(|| index.find(Id(value.integer()? as u64)));
                let span = column.map_or(0..0, |column| column.expr.span.0.clone());
                add(object.ok_or_else(|| {
                    fault(span, format!("This must give objects, and gives {}.", value.kind()))
                })?)
            }
        }
    }

    /// Makes one list of the objects in all columns.
    async fn flattened(&mut self, part: Part) -> Result<Part, Failure> {
        let Linked { index, links, .. } = self.reader.linked;
        let select = &part.select;
        let mut listed = Vec::new();
        let mut seen = Bits::new(index.objects() as usize)?;
        let is_distinct = select.is_distinct || select.yields == Yield::RetainedSet;
        let mut add = |object: ObjectId| {
            if seen.insert(object) || !is_distinct {
                push(&mut listed, object).map_err(Failure::from)
            } else {
                Ok(())
            }
        };
        let (mut first, mut size) = (0, 0);
        while first < part.rows.len() {
            size = self.next_batch_size(size);
            let columns = self.columns(&part, first..first + size).await?;
            for row in 0..columns[0].values.len() {
                for (place, column) in columns.iter().enumerate() {
                    self.each_object(&column.values[row], select.columns.get(place), &mut add)?;
                }
            }
            first += size;
        }
        if let Some(progress) = self.reader.progress.filter(|_| select.yields == Yield::RetainedSet) {
            listed = retained_set(&links.graph, &links.marks, &seen, progress).await?;
        }
        listed.truncate(select.most_rows());
        let select = Select { columns: Vec::new(), yields: Yield::Columns, ..part.select };
        Ok(Part { select, rows: Rows::Objects(listed), tables: Tables::default(), members: Vec::new() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_grow_when_they_read_the_same_stretch_again() {
        let verdicts = |mebibytes: [(u64, u64); 3]| {
            let mut last_end = None;
            mebibytes.map(|(start, end)| goes_far_back(start << 20..end << 20, &mut last_end))
        };
        assert_eq!(verdicts([(0, 40), (30, 300), (300, 900)]), [false; 3]);
        assert_eq!(verdicts([(0, 900), (1, 900), (890, 900)]), [true, true, false]);
    }
}
