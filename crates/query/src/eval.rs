//! Works out an expression for a batch of rows. Each operator handles a whole column of values at a time, as
//! in vectorised execution (Boncz, Zukowski and Nes, "MonetDB/X100", 2005), so that reads can be sorted.

mod classes;
mod contents;
mod functions;
mod membership;
mod misses;
mod operators;
mod relations;
mod sequences;
mod string_methods;
mod texts;

use std::sync::Arc;

use foldhash::HashSet;
use hg_graph::Dominators;
use hg_heap::{BatchReader, ClassId, Linked, Numbered, ObjectId, Role, Types};
use hg_preview::Spelling;
use hg_protocol::{Bytes, Plural, Runtime};

use crate::failure::Failure;
use crate::pattern::too_slow;
use crate::syntax::{Expr, Kind};
use crate::value::{Series, Value, chained};
use crate::vocabulary::{Function, OfContents};
use misses::{Miss, Takes, demand};
pub(crate) use sequences::{Sequence, too_many_items};
pub(crate) use texts::too_much_text;

/// What an expression is evaluated for: an object or another value, or a group with its first one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Row {
    pub(crate) object: Option<ObjectId>,
    /// Its place among the records, if it is no object.
    pub(crate) record: Option<u32>,
    pub(crate) group: u32,
    /// In a subquery, the outer row that it is for.
    pub(crate) owner: u32,
}

impl From<ObjectId> for Row {
    fn from(object: ObjectId) -> Row {
        Row { object: Some(object), ..Row::default() }
    }
}

/// What the numbers in a row refer to.
#[derive(Default)]
pub(crate) struct Tables {
    pub(crate) records: Arc<Series>,
    /// Each aggregate's value, by group.
    pub(crate) totals: Vec<Series>,
    /// Each outer alias's value, by owner.
    pub(crate) captured: Arc<[Series]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub(crate) rows: &'a [Row],
    pub(crate) tables: &'a Tables,
}

pub struct Evaluator<'a> {
    pub reader: BatchReader<'a>,
    pub(crate) tree: Option<&'a Dominators>,
    pub(crate) types: &'a Types,
    pub(crate) notes: Vec<String>,
    /// It has had to pass over all objects, or a long list, for one batch.
    pub(crate) has_scanned: bool,
    /// Where in the file the last batch that streamed it ended.
    pub(crate) last_read_end: Option<u64>,
    /// Set by each read of what a string, a box or an array holds. Noting the reads covers every expression
    /// that is built on one.
    pub(crate) has_read_secret: bool,
    /// Names an object's kind of root, if it is a root.
    pub(crate) root_kind: &'a (dyn Fn(ObjectId) -> Option<String> + Sync),
    misses: Vec<Miss>,
    /// Filled in as classes are met.
    spelling_by_class: Vec<Option<Option<Spelling>>>,
}

pub(crate) type Values = Result<Vec<Value>, Failure>;

pub(crate) fn objects(values: &[Value]) -> impl Iterator<Item = Numbered> {
    (0..).zip(values).filter_map(|(number, value)| Some((number, value.object()?)))
}

/// Null in place of the values that fail the test.
fn only(values: &[Value], mut is_kept: impl FnMut(usize, &Value) -> bool) -> Vec<Value> {
    values
        .iter()
        .enumerate()
        .map(|(row, value)| if is_kept(row, value) { value.clone() } else { Value::Null })
        .collect()
}

/// Puts each of `others` that is not null in its place.
fn overlaid(mut values: Vec<Value>, others: Vec<Value>) -> Vec<Value> {
    values
        .iter_mut()
        .zip(others)
        .filter(|(_, other)| *other != Value::Null)
        .for_each(|(value, other)| *value = other);
    values
}

impl<'a> Evaluator<'a> {
    pub fn new(
        reader: BatchReader<'a>,
        tree: Option<&'a Dominators>,
        types: &'a Types,
        root_kind: &'a (dyn Fn(ObjectId) -> Option<String> + Sync),
    ) -> Self {
        Evaluator {
            spelling_by_class: vec![None; reader.linked.heap.classes.iter().len()],
            reader,
            tree,
            types,
            notes: Vec::new(),
            has_scanned: false,
            last_read_end: None,
            has_read_secret: false,
            root_kind,
            misses: Vec::new(),
        }
    }

    /// What the reader of the result should know of how it came about.
    pub fn take_notes(&mut self) -> Vec<String> {
        let mut notes = std::mem::take(&mut self.notes);
        notes.extend(self.misses.drain(..).map(|miss| miss.to_string()));
        notes.extend((self.reader.cut_texts > 0).then(|| {
            format!(
                "Of {}, only the first {} was read.",
                Plural(self.reader.cut_texts, "long text"),
                Bytes(BatchReader::TEXT_BYTES.into())
            )
        }));
        notes.extend(
            self.reader
                .linked
                .heap
                .is_redacted
                .then(|| "In a redacted dump, text of one length is all equal, and so are numbers.".into()),
        );
        let mut seen = HashSet::default();
        notes.retain(|note| seen.insert(note.clone()));
        notes
    }

    pub(crate) fn note_once(&mut self, note: &str) {
        if !self.notes.iter().any(|other| other == note) {
            self.notes.push(note.into());
        }
    }

    fn spelling_of(&mut self, class: ClassId) -> Option<Spelling> {
        let heap = self.reader.linked.heap;
        *self.spelling_by_class[class.index()].get_or_insert_with(|| Spelling::of(heap, class))
    }

    #[inline(always)]
    pub(crate) fn spelling(&mut self, object: ObjectId) -> Option<Spelling> {
        self.spelling_of(self.reader.linked.index.class(object))
    }

    pub(crate) async fn values(&mut self, expr: &Expr, batch: Batch<'_>) -> Values {
        Box::pin(self.own_values(expr, batch)).await
    }

    pub(crate) async fn series(&mut self, expr: &Expr, batch: Batch<'_>) -> Result<Series, Failure> {
        let was_secret = std::mem::take(&mut self.has_read_secret);
        let values = self.values(expr, batch).await?;
        let is_secret = self.has_read_secret;
        self.has_read_secret |= was_secret;
        Ok(Series { values, is_secret })
    }

    /// Those of different owners differ. Strings and boxes count by their values.
    pub(crate) async fn fingerprints(
        &mut self,
        exprs: impl Iterator<Item = &Expr>,
        batch: Batch<'_>,
    ) -> Result<Vec<u128>, Failure> {
        let mut fingerprints: Vec<u128> = batch.rows.iter().map(|row| row.owner.into()).collect();
        for expr in exprs {
            let values = self.values(expr, batch).await?;
            let keys = self.keys(&values).await?;
            fingerprints.iter_mut().zip(keys).for_each(|(before, own)| *before = chained(*before, own));
        }
        Ok(fingerprints)
    }

    fn looked_up(&mut self, series: &Series, places: impl Iterator<Item = u32>) -> Values {
        self.has_read_secret |= series.is_secret;
        Ok(places.map(|place| series.values[place as usize].clone()).collect())
    }

    async fn own_values(&mut self, expr: &Expr, batch: Batch<'_>) -> Values {
        let Batch { rows, tables } = batch;
        let demanded = demand(expr);
        let first = match &expr.kind {
            Kind::Literal(value) => return Ok(vec![value.clone(); rows.len()]),
            Kind::Known(value, is_secret) => {
                self.has_read_secret |= is_secret;
                return Ok(vec![value.clone(); rows.len()]);
            }
            Kind::Snapshot => return Ok(vec![self.snapshot_info(); rows.len()]),
            Kind::This => {
                self.has_read_secret |= tables.records.is_secret;
                let record = |place: u32| tables.records.values[place as usize].clone();
                return Ok(rows
                    .iter()
                    .map(|row| row.record.map_or_else(|| row.object.into(), record))
                    .collect());
            }
            Kind::Captured(place) => {
                return self.looked_up(&tables.captured[*place], rows.iter().map(|row| row.owner));
            }
            Kind::Aggregate(_, number) => {
                return self.looked_up(&tables.totals[*number], rows.iter().map(|row| row.group));
            }
            Kind::And | Kind::Or => return self.short_circuit(expr, batch).await,
            Kind::Subquery(query) => {
                let mut captured = Vec::new();
                for operand in &expr.operands {
                    captured.push(self.series(operand, batch).await?);
                }
                return Box::pin(self.subquery_for_each(query, captured.into(), expr)).await;
            }
            _ => self.values(demanded.map_or(&expr.operands[0], |(_, operand)| operand), batch).await?,
        };
        self.reader.pause().await?;
        if let Some((takes, _)) = demanded {
            self.note_misses(expr, takes, &first)?;
        }
        match &expr.kind {
            Kind::Field(name) if name == "length" => {
                let has_field = self.fitting(Takes::Field(name), &first);
                let others = only(&first, |row, _| !has_field[row]);
                let size = Function::Contents(OfContents::Size);
                let sizes = Box::pin(self.call(size, others, Vec::new(), expr)).await?;
                return Ok(overlaid(self.field(&first, name).await?, sizes));
            }
            Kind::Field(name) => return self.field(&first, name).await,
            Kind::Not => {
                return Ok(self
                    .truths(first)
                    .await?
                    .into_iter()
                    .map(|truth| Value::Boolean(!truth))
                    .collect());
            }
            Kind::In => return self.within(first, expr, batch).await,
            Kind::InSet(set, is_by_value) => return self.within_set(&first, set, *is_by_value).await,
            Kind::IsOf(name, is_chosen) => return Ok(self.are_of(&first, name, is_chosen)),
            Kind::Like(pattern) => {
                let mut has_given_up = false;
                let test = |text: &str| {
                    !has_given_up && pattern.0.is_match(text).map_err(|_| has_given_up = true) == Ok(true)
                };
                let tested = self.test_texts(&first, false, test).await?;
                return if has_given_up { Err(too_slow(expr.span.0.clone()).into()) } else { Ok(tested) };
            }
            Kind::Compare(comparison) if let Kind::Literal(Value::Text(other)) = &expr.operands[1].kind => {
                return self.compared_with_text(*comparison, &first, other, expr).await;
            }
            _ => {}
        }
        let mut arguments = Vec::new();
        for operand in &expr.operands[1..] {
            arguments.push(self.values(operand, batch).await?);
        }
        match &expr.kind {
            Kind::Call(function) => Box::pin(self.call(*function, first, arguments, expr)).await,
            Kind::Rewrite(how, pattern) => self.rewritten(*how, pattern, &first, arguments, expr).await,
            Kind::Element => Box::pin(self.elements(&first, &arguments[0], false, expr)).await,
            Kind::Range => Box::pin(self.ranges(&first, &arguments, expr)).await,
            Kind::Compare(comparison) => self.compared(*comparison, first, arguments.remove(0), expr).await,
            Kind::Arithmetic(operator) => self.combined(*operator, first, arguments.remove(0), expr).await,
            _ => Ok(first),
        }
    }

    pub(crate) async fn field(&mut self, owners: &[Value], name: &str) -> Values {
        let linked @ Linked { heap, index, .. } = self.reader.linked;
        let mut values: Vec<Value> =
            owners.iter().map(|owner| owner.part(name).cloned().unwrap_or_default()).collect();
        for (number, object) in objects(owners).filter(|_| name == "value") {
            let is_own_array =
                || index.length(heap, object).is_none() && index.elements(heap, object).is_some();
            if heap.runtime == Runtime::Art && is_own_array() {
                values[number as usize] = Value::Object(object);
            } else if heap.role(index.class(object)) == Role::Node {
                values[number as usize] = linked.entry(object).value.into();
            }
        }
        self.reader
            .field(objects(owners), name, |number, value| values[number as usize] = Value::of(index, value))
            .await?;
        let primitives = objects(owners).filter(|&(number, _)| values[number as usize].is_plain());
        let classes: HashSet<_> = primitives.map(|(_, owner)| index.class(owner)).collect();
        self.has_read_secret |= classes.into_iter().any(|class| heap.is_value_field(class, name));
        Ok(values)
    }
}
