//! A subquery as a value: null without rows, and otherwise the list of them.

use std::sync::Arc;

use foldhash::HashSet;
use hg_graph::push;

use super::outcome::{Part, listed};
use crate::eval::{Evaluator, Values, too_many_items};
use crate::failure::Failure;
use crate::limits::MOST_LIST_BYTES;
use crate::syntax::{Expr, Kind, Query, Yield};
use crate::value::{Series, Value};

/// The rows so far, by owner.
struct Gathered<'a> {
    lists: Vec<Vec<Value>>,
    bytes: usize,
    expr: &'a Expr,
}

impl Gathered<'_> {
    fn add(&mut self, owner: u32, value: Value) -> Result<(), Failure> {
        self.bytes += value.bytes();
        if self.bytes > MOST_LIST_BYTES {
            return Err(too_many_items(self.expr));
        }
        Ok(push(&mut self.lists[owner as usize], value)?)
    }

    /// A subquery that only sums up its rows in one column gives that figure, and no list.
    fn finish(self, query: &Query) -> Values {
        let is_figure = matches!(&query.0[..], [only]
            if only.is_grouped() && only.group_by.is_empty() && only.columns.len() == 1);
        let value = |mut rows: Vec<Value>| match rows.pop_if(|_| is_figure) {
            Some(Value::Record(parts)) => Ok(parts[0].1.clone()),
            Some(figure) => Ok(figure),
            None if rows.is_empty() => Ok(Value::Null),
            None => {
                Value::list(rows.into_iter(), &mut { usize::MAX }).ok_or_else(|| too_many_items(self.expr))
            }
        };
        self.lists.into_iter().map(value).collect()
    }
}

impl Evaluator<'_> {
    pub(super) async fn subquery_once(&mut self, query: &Query, expr: &Expr) -> Result<Kind, Failure> {
        let parts = self.parts(query).await?;
        if query.0[0].is_of_objects() && parts.iter().all(|part| part.tables.records.values.is_empty()) {
            let objects = Some(listed(&parts)?).filter(|objects| !objects.is_empty());
            return Ok(Kind::Known(
                objects.map_or(Value::Null, |objects| Value::List(objects.into())),
                false,
            ));
        }
        // What the filter has read is not in the rows.
        self.has_read_secret = false;
        let mut gathered = Gathered { lists: vec![Vec::new()], bytes: 0, expr };
        for part in &parts {
            self.gather(part, query, &mut gathered).await?;
        }
        Ok(Kind::Known(gathered.finish(query)?.remove(0), self.has_read_secret))
    }

    /// Its value for each of the outer rows that the aliases were `captured` from.
    pub(crate) async fn subquery_for_each(
        &mut self,
        query: &Query,
        captured: Arc<[Series]>,
        expr: &Expr,
    ) -> Values {
        let mut gathered = Gathered { lists: vec![Vec::new(); captured[0].values.len()], bytes: 0, expr };
        for select in &query.0 {
            let part = self.part(select, captured.clone()).await?;
            self.gather(&part, query, &mut gathered).await?;
        }
        gathered.finish(query)
    }

    async fn gather(
        &mut self,
        part: &Part,
        query: &Query,
        gathered: &mut Gathered<'_>,
    ) -> Result<(), Failure> {
        let select = &part.select;
        let names: Vec<Arc<str>> =
            query.0[0].columns.iter().map(|column| column.name.as_str().into()).collect();
        let mut count_by_owner = vec![0; gathered.lists.len()];
        let mut seen = HashSet::default();
        let (mut first, mut size) = (0, 0);
        while first < part.rows.len() {
            size = self.next_batch_size(size);
            let columns = self.columns(part, first..first + size).await?;
            for (place, row) in part.rows.within(first..first + size).into_iter().enumerate() {
                let mut add = |value| {
                    count_by_owner[row.owner as usize] += 1;
                    if count_by_owner[row.owner as usize] > select.most_rows() {
                        Ok(())
                    } else {
                        gathered.add(row.owner, value)
                    }
                };
                let values = columns.iter().map(|column| column.values[place].clone());
                if select.yields != Yield::Columns {
                    let mut add = |object| match !select.is_distinct || seen.insert((row.owner, object)) {
                        true => add(Value::Object(object)),
                        false => Ok(()),
                    };
                    values.enumerate().try_for_each(|(at, value)| {
                        self.each_object(&value, select.columns.get(at), &mut add)
                    })?;
                } else if query.0[0].is_of_records() {
                    add(Value::Record(names.iter().cloned().zip(values).collect()))?;
                } else {
                    add(columns[0].values[place].clone())?;
                }
            }
            first += size;
        }
        Ok(())
    }
}
