//! Hands out the rows that `FROM` stands for, a batch at a time.

use std::sync::Arc;

use hg_graph::{Node, push};
use hg_heap::Index;

use crate::eval::{Batch, Evaluator, Row, Tables, too_many_items};
use crate::failure::Failure;
use crate::limits::MOST_LIST_BYTES;
use crate::syntax::{Candidates, Expr, Select, Source};
use crate::value::{Series, Value};

pub(super) struct Feed {
    /// Every owner gets all of these. With `None`, each record has an owner of its own.
    shared: Option<Arc<Candidates>>,
    owner_by_record: Vec<u32>,
    pub(super) owners: u32,
    pub(super) next: u64,
}

/// As in MAT, a row that has lists in it becomes a row for each place in those.
fn unnested(item: Value) -> Vec<Value> {
    let Value::Record(parts) = &item else { return vec![item] };
    let Some(longest) = parts.iter().filter_map(|(_, part)| part.length()).max() else { return vec![item] };
    let at = |place: usize, part: &Value| match part.length() {
        Some(_) => part.item(place).unwrap_or_default(),
        None => part.clone(),
    };
    let row =
        |place| Value::Record(parts.iter().map(|(name, part)| (name.clone(), at(place, part))).collect());
    (0..longest.max(1)).map(row).collect()
}

/// The rows that each of the values stands for after `FROM`, each with the place of its value.
pub(super) fn records(
    values: &[Value],
    index: &Index,
    expr: &Expr,
) -> Result<(Vec<Value>, Vec<u32>), Failure> {
    let (mut records, mut owners) = (Vec::new(), Vec::new());
    let mut bytes = 0;
    for (value, owner) in values.iter().zip(0..) {
        for outer in value.spread() {
            for record in outer.spread().filter(|item| *item != Value::Null).flat_map(unnested) {
                bytes += record.bytes();
                if bytes > MOST_LIST_BYTES {
                    return Err(too_many_items(expr));
                }
                push(&mut records, record.referent(index).map_or(record, Value::Object))?;
                push(&mut owners, owner)?;
            }
        }
    }
    Ok((records, owners))
}

impl Evaluator<'_> {
    /// It fills in the records of `tables`.
    pub(super) async fn feed(&mut self, select: &Select, tables: &mut Tables) -> Result<Feed, Failure> {
        let owners = tables.captured.first().map_or(1, |series| series.values.len() as u32);
        let mut feed = Feed { shared: None, owner_by_record: Vec::new(), owners, next: 0 };
        match &select.from.source {
            Source::Found(candidates) => {
                if let Candidates::Values(records) = &**candidates {
                    tables.records = records.clone();
                }
                feed.shared = Some(candidates.clone());
            }
            Source::Expression(expr) => {
                let rows: Vec<Row> = (0..owners).map(|owner| Row { owner, ..Row::default() }).collect();
                let Series { values, is_secret } = self.series(expr, Batch { rows: &rows, tables }).await?;
                let (values, owner_by_record) = records(&values, self.reader.linked.index, expr)?;
                tables.records = Arc::new(Series { values, is_secret });
                feed.owner_by_record = owner_by_record;
            }
            _ => {}
        }
        Ok(feed)
    }
}

impl Feed {
    /// Up to `size` rows, and the steps of progress that they stand for. None are left if there are none.
    pub(super) fn next(&mut self, index: &Index, tables: &Tables, size: usize) -> (Vec<Row>, u64) {
        let first = self.next;
        let records = &tables.records.values;
        let record = |place: u64, owner: u32| Row {
            object: records[place as usize].object(),
            record: Some(place as u32),
            owner,
            group: 0,
        };
        let for_each_owner = |count: usize| {
            let count = count as u64;
            (first..count * u64::from(self.owners))
                .take(size)
                .map(move |at| (at % count, (at / count) as u32))
        };
        let rows: Vec<Row> = match self.shared.as_deref() {
            Some(Candidates::Instances(is_chosen)) => {
                let all = (first as u32..index.objects()).map(Node);
                let rows: Vec<Row> = all
                    .filter(|&object| is_chosen[index.class(object).index()])
                    .take(size)
                    .map(Row::from)
                    .collect();
                self.next = rows
                    .get(size - 1)
                    .and_then(|row| row.object)
                    .map_or(index.objects(), |last| last.0 + 1)
                    .into();
                return (rows, self.next - first);
            }
            Some(Candidates::Listed(objects)) => for_each_owner(objects.len())
                .map(|(at, owner)| Row { owner, ..objects[at as usize].into() })
                .collect(),
            Some(Candidates::Values(_)) => {
                for_each_owner(records.len()).map(|(at, owner)| record(at, owner)).collect()
            }
            None => (first..records.len() as u64)
                .take(size)
                .map(|at| record(at, self.owner_by_record[at as usize]))
                .collect(),
        };
        self.next += rows.len() as u64;
        (rows, self.next - first)
    }
}
