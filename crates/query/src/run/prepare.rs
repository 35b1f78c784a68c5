//! Does all that a query needs only once: finds its sources, runs the subqueries that use no outer alias,
//! and checks its names.

use std::sync::Arc;

use foldhash::HashSet;

use super::LARGEST_BATCH;
use crate::check::Checker;
use crate::eval::Evaluator;
use crate::failure::{Failure, fault};
use crate::syntax::{Expr, Kind, Query, Select, Yield};
use crate::value::Value;

/// What a name may stand for, besides a field and the select's own alias. See [`Checker`].
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub(crate) captured: &'a [String],
    pub(crate) parts: &'a [String],
}

impl Names<'_> {
    pub(crate) fn parts_in<'a>(selects: impl IntoIterator<Item = &'a Select>) -> Vec<String> {
        let with_records = selects.into_iter().filter(|select| select.is_of_records());
        with_records.flat_map(|select| &select.columns).map(|column| column.name.clone()).collect()
    }
}

impl Evaluator<'_> {
    pub(super) async fn prepare(&mut self, query: &mut Query, names: Names<'_>) -> Result<(), Failure> {
        let width = |select: &Select| if select.is_of_objects() { 0 } else { select.columns.len() };
        if let Some(odd) = query.0.iter().find(|select| width(select) != width(&query.0[0])) {
            let message = "All parts of a UNION must give objects, or all the same number of columns.";
            return Err(fault(odd.span.0.clone(), message).into());
        }
        for select in &mut query.0 {
            if select.yields == Yield::RetainedSet && !names.captured.is_empty() {
                let message =
                    "A retained set takes a pass over the heap, so it cannot depend on an outer row.";
                return Err(fault(select.span.0.clone(), message).into());
            }
            let own = self.find_source(&mut select.from, names).await?;
            let alias = select.from.alias.clone();
            let visible: Vec<String> = alias.iter().chain(names.captured).cloned().collect();
            for expr in select.expressions_mut() {
                self.prepare_within(expr, Names { captured: &visible, ..names }).await?;
            }
            let classes = &self.reader.linked.heap.classes;
            let Names { captured, parts } = names;
            Checker { classes, own: own.as_deref(), alias: alias.as_deref(), captured, parts }
                .select(select)?;
        }
        Ok(())
    }

    /// Subqueries may capture any of the aliases in `names`.
    pub(crate) async fn prepare_within(&mut self, expr: &mut Expr, names: Names<'_>) -> Result<(), Failure> {
        for operand in &mut expr.operands {
            Box::pin(self.prepare_within(operand, names)).await?;
        }
        let has_escape = match &expr.kind {
            Kind::Literal(Value::Text(text)) => {
                [r"\n", r"\r", r"\t", r"\\"].iter().any(|own| text.contains(own))
            }
            Kind::Like(pattern) | Kind::Rewrite(_, pattern) => pattern.0.as_str().contains(r"\x{5c}"),
            _ => false,
        };
        if has_escape {
            self.note_once(
                "As in MAT, and unlike in Java, a backslash stays in a quoted text. So a pattern needs \
                 only one, and `\\n` is a new line only in a pattern.",
            );
        }
        let span = expr.span.0.clone();
        let is_after_in = matches!(expr.kind, Kind::InQuery(_));
        let query = match &mut expr.kind {
            Kind::Subquery(query) | Kind::InQuery(query) => query,
            Kind::Implements(name) => {
                expr.kind = Kind::IsOf(name.clone(), self.assignable_to(name, span)?.into());
                return Ok(());
            }
            Kind::In => {
                self.gather_literals(expr);
                return Ok(());
            }
            _ => return Ok(()),
        };
        if is_after_in && query.0.iter().any(|select| !select.is_of_objects() && select.columns.len() > 1) {
            return Err(fault(span, "A subquery after IN must give objects or one column.").into());
        }
        let captured: Vec<String> =
            names.captured.iter().filter(|name| query.mentions(name)).cloned().collect();
        Box::pin(self.prepare(query, Names { captured: &captured, ..names })).await?;
        let mut query = std::mem::replace(query, Query(Vec::new()));
        if is_after_in {
            query
                .0
                .iter_mut()
                .flat_map(|select| &mut select.columns)
                .for_each(|column| column.is_named = false);
        }
        let aliases =
            captured.iter().map(|name| Expr::new(Kind::Name(name.clone()), Vec::new(), span.clone()));
        match (captured.is_empty(), is_after_in) {
            (true, true) => expr.kind = Box::pin(self.set_of(&query)).await?,
            (true, false) => expr.kind = Box::pin(self.subquery_once(&query, expr)).await?,
            (false, true) => {
                expr.kind = Kind::In;
                expr.operands.push(Expr::new(Kind::Subquery(query), aliases.collect(), span.clone()));
            }
            (false, false) => *expr = Expr::new(Kind::Subquery(query), aliases.collect(), span.clone()),
        }
        Ok(())
    }

    /// Makes a set of `IN (1, 2, 3)`, so that each row's text is read once.
    fn gather_literals(&self, expr: &mut Expr) {
        let literal = |operand: &Expr| {
            if let Kind::Literal(value) = &operand.kind { Some(value.clone()) } else { None }
        };
        let Some(literals) = expr.operands[1..].iter().map(literal).collect::<Option<Vec<Value>>>() else {
            return;
        };
        let other_form = |value: &Value| match value {
            Value::Char(_) => value.plain_text().map(Value::Text),
            _ => value.referent(self.reader.linked.index).map(Value::Object),
        };
        let all = literals.iter().filter_map(other_form).chain(literals.iter().cloned());
        let is_by_value = literals.iter().any(|value| !matches!(value, Value::Address(_)));
        expr.kind = Kind::InSet(Arc::new(all.map(|value| value.fingerprint()).collect()), is_by_value);
        expr.operands.truncate(1);
    }

    /// Objects are in it as themselves, and the strings and boxes of a column by their values.
    async fn set_of(&mut self, query: &Query) -> Result<Kind, Failure> {
        let mut set = HashSet::default();
        let mut is_by_value = !query.0[0].is_of_objects();
        for part in self.parts(query).await? {
            for first in (0..part.rows.len()).step_by(LARGEST_BATCH) {
                let column = self.columns(&part, first..first + LARGEST_BATCH).await?.swap_remove(0);
                let values: Vec<Value> = column
                    .values
                    .iter()
                    .flat_map(Value::spread)
                    .filter(|value| *value != Value::Null)
                    .collect();
                set.try_reserve(values.len())?;
                is_by_value |= values.iter().any(Value::is_plain);
                match is_by_value {
                    true => set.extend(self.keys(&values).await?),
                    false => set.extend(values.iter().map(Value::fingerprint)),
                }
            }
        }
        Ok(Kind::InSet(Arc::new(set), is_by_value))
    }
}
