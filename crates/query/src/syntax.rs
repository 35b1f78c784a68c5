//! A query as a tree.

mod calls;

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;
use hg_heap::ObjectId;
use hg_protocol::QueryFault;

use crate::failure::fault;
use crate::limits::MOST_DEPTH;
use crate::pattern::Pattern;
use crate::value::{Arithmetic, Series, Value};
use crate::vocabulary::{Aggregate, Function, OfObject, Relation};

/// Selects, joined by `UNION`.
#[derive(Clone, Debug, PartialEq)]
pub struct Query(pub(crate) Vec<Select>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Select {
    pub(crate) span: Span,
    pub(crate) is_distinct: bool,
    pub(crate) yields: Yield,
    /// Empty for `*`.
    pub(crate) columns: Vec<Column>,
    pub(crate) from: From,
    pub(crate) filter: Option<Expr>,
    pub(crate) group_by: Vec<Expr>,
    pub(crate) having: Option<Expr>,
    /// The sort keys, each with whether it is descending.
    pub(crate) order_by: Vec<(Expr, bool)>,
    pub(crate) limit: Option<u64>,
    /// Checking fills these in, each once and in the order of their numbers.
    pub(crate) aggregates: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Yield {
    Columns,
    Objects,
    RetainedSet,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column {
    pub(crate) name: String,
    pub(crate) is_named: bool,
    pub(crate) expr: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct From {
    pub(crate) takes_objects: bool,
    pub(crate) takes_subclasses: bool,
    pub(crate) source: Source,
    pub(crate) span: Span,
    pub(crate) alias: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    Class(String),
    Pattern(Pattern),
    /// Addresses or ids.
    Objects(Vec<Value>),
    /// A subquery too.
    Expression(Expr),
    Faulty(QueryFault),
    /// What any of these becomes once it is looked up, unless it depends on an outer row.
    Found(Arc<Candidates>),
}

#[derive(Debug, PartialEq)]
pub(crate) enum Candidates {
    /// The instances of the classes that are flagged, by class.
    Instances(Vec<bool>),
    Listed(Vec<ObjectId>),
    /// Not all of them are objects.
    Values(Arc<Series>),
}

/// A range of bytes in the query's text. All spans are equal, so that expressions compare by meaning alone.
#[derive(Clone, Debug)]
pub(crate) struct Span(pub(crate) Range<usize>);

impl PartialEq for Span {
    fn eq(&self, _: &Span) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr {
    pub(crate) kind: Kind,
    pub(crate) operands: Vec<Expr>,
    /// Where its own name or operator is, without its operands.
    pub(crate) span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Literal(Value),
    /// What a subquery becomes once it has run, and whether that is secret.
    Known(Value, bool),
    /// The object or value of the row.
    This,
    /// That of an outer row, by its place among the operands of the subquery that this is in.
    Captured(usize),
    Snapshot,
    /// An alias, a column or a field, until it is checked.
    Name(String),
    Field(String),
    Element,
    /// `[from:to]`, both included.
    Range,
    Call(Function),
    /// An aggregate. Checking fills in its index among those of its select.
    Aggregate(Aggregate, usize),
    Not,
    And,
    Or,
    Compare(Comparison),
    Arithmetic(Arithmetic),
    Like(Pattern),
    Rewrite(Rewriting, Pattern),
    Implements(String),
    /// What `Implements` becomes: whether each class is of the type.
    IsOf(String, Arc<[bool]>),
    /// Its operands are the outer aliases that it uses.
    Subquery(Query),
    /// The first operand is, or is within, one of the others.
    In,
    InQuery(Query),
    /// What `InQuery` becomes once it has run: its values' fingerprints, and whether objects count by value.
    InSet(Arc<HashSet<u128>>, bool),
    Faulty(QueryFault),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rewriting {
    ReplaceAll,
    ReplaceFirst,
    Split,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Comparison {
    Is(Ordering),
    IsNot(Ordering),
}

impl Expr {
    /// A tree that would be too deep is dropped, and a fault stands in its place.
    pub(crate) fn new(kind: Kind, operands: Vec<Expr>, span: Range<usize>) -> Expr {
        if operands.iter().any(|operand| operand.depth() >= MOST_DEPTH) {
            return Expr::faulty(fault(
                span,
                format!("The expression is deeper than the limit of {MOST_DEPTH} steps."),
            ));
        }
        Expr { kind, operands, span: Span(span) }
    }

    fn depth(&self) -> u32 {
        1 + self.operands.iter().map(Expr::depth).max().unwrap_or(0)
    }

    pub(crate) fn faulty(fault: QueryFault) -> Expr {
        Expr { span: Span(fault.span.clone()), kind: Kind::Faulty(fault), operands: Vec::new() }
    }

    pub(crate) fn this(span: Range<usize>) -> Expr {
        Expr::new(Kind::This, Vec::new(), span)
    }

    pub(crate) fn literal(value: Value, span: Range<usize>) -> Expr {
        Expr::new(Kind::Literal(value), Vec::new(), span)
    }

    pub(crate) fn query(&self) -> Option<&Query> {
        if let Kind::Subquery(query) | Kind::InQuery(query) = &self.kind { Some(query) } else { None }
    }

    /// This expression and all within it, but not those of its subqueries.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|expr| pending.extend(expr.operands.iter().rev())))
    }
}

impl Select {
    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let columns = self.columns.iter().map(|column| &column.expr);
        let order = self.order_by.iter().map(|key| &key.0);
        columns.chain(&self.filter).chain(&self.group_by).chain(&self.having).chain(order)
    }

    pub(crate) fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let columns = self.columns.iter_mut().map(|column| &mut column.expr);
        let order = self.order_by.iter_mut().map(|key| &mut key.0);
        columns.chain(&mut self.filter).chain(&mut self.group_by).chain(&mut self.having).chain(order)
    }

    /// Those of all its clauses and all within them, but not those of its subqueries.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Expr> {
        let source = if let Source::Expression(expr) = &self.from.source { Some(expr) } else { None };
        source.into_iter().chain(self.expressions()).flat_map(Expr::parts)
    }

    pub(crate) fn is_of_objects(&self) -> bool {
        self.columns.is_empty() || self.yields != Yield::Columns
    }

    /// As a subquery, it gives rows with names and not single values.
    pub(crate) fn is_of_records(&self) -> bool {
        !self.is_of_objects() && (self.columns.len() > 1 || self.columns[0].is_named)
    }

    pub(crate) fn most_rows(&self) -> usize {
        self.limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
    }

    /// Once it is checked.
    pub(crate) fn is_grouped(&self) -> bool {
        !self.aggregates.is_empty() || !self.group_by.is_empty() || self.having.is_some()
    }

    /// Over a subquery with columns, `*` stands for those.
    pub(crate) fn with_star_spelt_out(mut self) -> Select {
        if let Source::Expression(Expr { kind: Kind::Subquery(query), .. }) = &self.from.source
            && query.0[0].is_of_records()
            && self.columns.is_empty()
        {
            let span = || self.span.0.clone();
            let column = |Column { name, .. }: &Column| Column {
                name: name.clone(),
                is_named: true,
                expr: Expr::new(Kind::Field(name.clone()), vec![Expr::this(span())], span()),
            };
            self.columns = query.0[0].columns.iter().map(column).collect();
        }
        self
    }
}

impl Query {
    /// All selects, those of subqueries included.
    pub(crate) fn selects(&self) -> Vec<&Select> {
        let inner = self.0.iter().flat_map(Select::parts).filter_map(Expr::query);
        self.0.iter().chain(inner.flat_map(Query::selects)).collect()
    }

    /// Whether it uses this name without declaring it as an alias.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        let mentions = |part: &Expr| {
            matches!(&part.kind, Kind::Name(own) if own == name)
                || part.query().is_some_and(|inner| inner.mentions(name))
        };
        self.0.iter().any(|select| match &select.from.source {
            _ if select.from.alias.as_deref() != Some(name) => select.parts().any(mentions),
            Source::Expression(source) => source.parts().any(mentions),
            _ => false,
        })
    }

    pub fn select_count(&self) -> usize {
        self.selects().len()
    }

    pub fn needs_dominators(&self) -> bool {
        use OfObject::{DominatorId, DominatorOf, RetainedHeapSize};
        self.selects().into_iter().flat_map(Select::parts).any(|part| {
            matches!(
                part.kind,
                Kind::Call(
                    Function::Object(DominatorId | DominatorOf | RetainedHeapSize)
                        | Function::Related(Relation::Dominators)
                )
            )
        })
    }
}
