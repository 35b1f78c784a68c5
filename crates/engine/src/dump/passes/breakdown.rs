//! The pass that follows a breakdown's steps to some objects, and puts those into groups.

mod batches;
mod entries;
mod groups;

use std::rc::Rc;
use std::sync::Arc;

use hg_graph::{Bits, Dominators, Node, Progress};
use hg_heap::{ClassId, Entry, Linked, ObjectFilter, ObjectId, Row, Subset};
use hg_hprof::Id;
use hg_protocol::{Activity, Criterion, QueryFault, Size, Step};
use hg_query::{Evaluator, Failure, Formula};

/// Past these, the rest are summed up in a note.
pub(crate) const MOST_ROWS: u64 = 10_000;
/// Of progress: for its key, its sorting and its weighing.
const STEPS_PER_MEMBER: u64 = 3;

#[derive(PartialEq)]
pub(crate) enum Start {
    Classes(Vec<ClassId>, ObjectFilter),
    Object(ObjectId),
}

#[derive(PartialEq)]
pub(crate) struct Plan {
    pub(crate) start: Start,
    pub(crate) steps: Vec<Step>,
    pub(crate) by: Criterion,
}

/// A row before it is put into words.
pub(crate) struct Line {
    /// Of a range, its upper end.
    pub(crate) key: u64,
    /// The member that retains most.
    pub(crate) example: ObjectId,
    /// The holder of the example, or the collection that it is in.
    pub(crate) owner: Option<ObjectId>,
    pub(crate) entry: Option<Entry>,
    pub(crate) count: Option<u64>,
    pub(crate) holders: Option<u64>,
    /// Those of the holders that lead to the members, the commonest first.
    pub(crate) fields: Vec<Arc<str>>,
    pub(crate) shallow_bytes: Option<u64>,
    pub(crate) retained: Size,
}

impl Line {
    fn of(example: ObjectId, retained_bytes: u64) -> Line {
        Line {
            key: 0,
            example,
            owner: None,
            entry: None,
            count: None,
            holders: None,
            fields: Vec::new(),
            shallow_bytes: None,
            retained: Size::exact(retained_bytes),
        }
    }
}

#[derive(Default)]
pub(crate) struct Rows {
    pub(crate) listed: Vec<Line>,
    /// Of all groups, those that are not listed too.
    pub(crate) group_count: u64,
    /// How many objects, keys or entries went into them.
    pub(crate) member_count: u64,
    pub(crate) formula: Option<Formula>,
}

pub(crate) struct Breakdown {
    /// The objects that the steps led to, by class.
    pub(crate) classes: Vec<(ClassId, Row)>,
    pub(crate) rows: Rows,
    pub(crate) notes: Vec<String>,
}

pub(super) struct Breaker<'a> {
    pub(super) linked: Linked<'a>,
    pub(super) tree: &'a Dominators,
    pub(super) evaluator: Evaluator<'a>,
    pub(super) progress: &'a dyn Progress,
    pub(super) begin: &'a dyn Fn(Activity, u64),
}

struct Members {
    subset: Rc<Subset>,
    classes: Vec<(ClassId, Row)>,
    count: u64,
}

fn refusal(message: String) -> Failure {
    Failure::Fault(QueryFault { message, span: 0..0, suggestion: None })
}

impl Breaker<'_> {
    pub(super) async fn run(mut self, plan: &Plan) -> Result<Breakdown, Failure> {
        let Linked { heap, index, .. } = self.linked;
        let mut members = match &plan.start {
            Start::Object(object) => self.members([*object].into_iter())?,
            Start::Classes(classes, object_filter) => {
                let mut is_chosen = vec![false; heap.classes.iter().len()];
                classes.iter().for_each(|class| is_chosen[class.index()] = true);
                let all = (0..index.objects()).map(Node);
                self.members(
                    all.filter(|&object| is_chosen[index.class(object).index()] && object_filter.has(object)),
                )?
            }
        };
        for step in &plan.steps {
            (self.begin)(Activity::Group, members.count);
            let next = self.follow(&members, step).await?;
            members = self.members(next.iter())?;
        }
        self.evaluator.take_notes();
        (self.begin)(Activity::Group, STEPS_PER_MEMBER * members.count);
        let rows = match &plan.by {
            Criterion::Value(formula) if formula.trim().is_empty() => Rows::default(),
            Criterion::Objects => self.heaviest_objects(&members).await?,
            Criterion::Keys if heap.is_redacted => {
                return Err(refusal("Which keys are equal cannot be told in a redacted dump.".into()));
            }
            Criterion::Keys => self.equal_keys(&members).await?,
            Criterion::Entries => self.heaviest_entries(&members).await?,
            by => self.groups(&members, by).await?,
        };
        Ok(Breakdown { classes: members.classes, rows, notes: self.evaluator.take_notes() })
    }

    fn members(&self, objects: impl Iterator<Item = ObjectId>) -> Result<Members, Failure> {
        let Linked { heap, index, .. } = self.linked;
        let subset = Rc::new(Subset::new(heap, index, objects)?);
        let rows = heap.classes.iter().map(|(class, _)| (class, subset.row(class)));
        let classes: Vec<_> = rows.filter(|(_, row)| row.instances > 0).collect();
        Ok(Members { count: classes.iter().map(|(_, row)| row.instances).sum(), subset, classes })
    }

    async fn follow(&mut self, members: &Members, step: &Step) -> Result<Bits, Failure> {
        let mut next = Bits::new(self.linked.index.objects() as usize)?;
        match step {
            Step::Holders(name) => self.add_holders(members, name, &mut next).await?,
            Step::Elements => self.add_elements(members, &mut next).await?,
            Step::Like(by, address) => {
                let example = self.linked.index.find(Id(address.0));
                let example =
                    example.ok_or_else(|| refusal(format!("No object is at {address} in this dump.")))?;
                match by {
                    Criterion::Objects | Criterion::Entries => _ = next.insert(example),
                    Criterion::Keys => self.add_equal_keys(members, example, &mut next).await?,
                    _ => self.add_alike(members, by, example, &mut next).await?,
                }
            }
        }
        Ok(next)
    }
}
