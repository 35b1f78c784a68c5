//! Gives each object its branch of a merged tree, below that of its holder or dominator.

use std::ops::Range;

use foldhash::HashMap;
use hg_graph::{
    Cells, Dominators, MaybeNode, Node, OutOfMemory, Progress, SIZED_AT_ONCE, Stop, Ticker, push, runs,
};
use hg_heap::{ClassId, Linked, ObjectId, Via};

use super::steps::{Link, MEMO_LINES, Step, UNSEEN};
use super::{Branch, BranchEdge, Merged};
use crate::paths::internals::{is_inner, place_in};
use crate::paths::{Paths, Place};

/// Past this many branches, or this depth, objects are counted in the nearest branch above.
const MOST_BRANCHES: usize = 1 << 20;
const DEEPEST: u32 = 200;
/// How far up to look for the same step, to fold a recursive structure into one branch.
const LONGEST_CYCLE: usize = 6;

const PAGE: usize = 1 << 14;
/// A graph of so many nodes has its columns near.
const NEAR: usize = 0;
/// A flag on an object's branch number: it is an internal of a collection, and shares that collection's
/// branch.
const INNER: u32 = 1 << 31;

/// What is read in bulk about the objects of one page.
struct Page {
    first: u32,
    dominators: Vec<MaybeNode>,
    steps: Vec<Step>,
    bytes: Vec<u64>,
    retained: Vec<u64>,
}

pub(super) struct Merger<'a> {
    paths: Paths<'a>,
    tree: &'a Dominators,
    is_by_dominator: bool,
    branches: Vec<Branch>,
    branch_by_step: HashMap<(u32, BranchEdge, (ClassId, bool)), u32>,
    /// Pages come as they are needed, so a few objects' paths cost little.
    branch_by_object: Vec<Option<Cells>>,
    /// A direct-mapped cache of where steps lead, since most objects repeat the step of one shortly before.
    memo: Vec<(Step, u32)>,
    /// What each branch's example retains.
    most_by_branch: Vec<u64>,
    pending: Vec<ObjectId>,
}

impl<'a> Merger<'a> {
    pub(super) fn new(paths: Paths<'a>, tree: &'a Dominators, is_by_dominator: bool) -> Merger<'a> {
        let class = (paths.linked.heap.classes.of_class_objects, false);
        let top = Branch::new(0, BranchEdge::Indirect, class, 0, Node(0));
        Merger {
            paths,
            tree,
            is_by_dominator,
            branches: vec![top],
            branch_by_step: HashMap::default(),
            branch_by_object: (0..=paths.linked.index.objects() as usize / PAGE).map(|_| None).collect(),
            memo: vec![
                (Step { above: UNSEEN, holder: class.0, link: Link::EXTRA, class: class.0 }, 0);
                MEMO_LINES
            ],
            most_by_branch: vec![0],
            pending: Vec::new(),
        }
    }

    /// The branches on the way to one object, and the number of its own.
    pub(super) fn trace(mut self, object: ObjectId) -> Result<(Vec<Branch>, u32), OutOfMemory> {
        self.add_chosen(object.0..object.0 + 1, &|_| true)?;
        let last = self.branch_of(object).map_or(0, |branch| branch & !INNER);
        Ok((self.branches, last))
    }

    /// `add` is given the objects of each page in turn.
    pub(super) async fn run(
        mut self,
        add: impl Fn(&mut Self, Range<u32>) -> Result<(), OutOfMemory>,
        progress: &dyn Progress,
    ) -> Result<Merged, Stop> {
        for page in runs(0..self.paths.linked.index.objects(), PAGE) {
            add(&mut self, page.clone())?;
            progress.advance(page.len() as u64).await?;
        }
        let mut branches = self.branches;
        for number in (1..branches.len()).rev() {
            let Branch { parent, total: (count, bytes), .. } = branches[number];
            let total = &mut branches[parent as usize].total;
            *total = (total.0 + count, total.1.saturating_add(bytes));
        }
        let mut by_parent: Vec<u32> = (1..branches.len() as u32).collect();
        by_parent
            .sort_by_key(|&branch| (branches[branch as usize].parent, !branches[branch as usize].total.1));
        Ok(Merged { branches, by_parent })
    }

    #[inline(never)]
    pub(super) fn add_chosen(
        &mut self,
        objects: Range<u32>,
        is_chosen: &impl Fn(ObjectId) -> bool,
    ) -> Result<(), OutOfMemory> {
        for object in objects.map(Node).filter(|&object| is_chosen(object)) {
            let mut next = Some(object);
            while let Some(object) = next.filter(|&object| self.branch_of(object).is_none()) {
                next = self.climb(object)?;
            }
            let mut above = next.and_then(|object| Some((object, self.branch_of(object)?)));
            while !self.pending.is_empty() {
                above = self.descend(above, is_chosen)?;
            }
        }
        Ok(())
    }

    /// Places some of the queued objects, and returns the last. All of a long list may be queued, and a
    /// browser optimises a function only between its calls.
    #[inline(never)]
    fn descend(
        &mut self,
        mut above: Option<(ObjectId, u32)>,
        is_chosen: &impl Fn(ObjectId) -> bool,
    ) -> Result<Option<(ObjectId, u32)>, OutOfMemory> {
        for _ in 0..Ticker::BATCH {
            let Some(next) = self.pending.pop() else { break };
            let branch = self.place(above, next, is_chosen(next))?;
            above = Some((next, branch));
        }
        Ok(above)
    }

    /// All objects of a page. Most come after their dominator, and what they need is read in bulk.
    #[inline(never)]
    pub(super) fn add_dominated(&mut self, objects: Range<u32>) -> Result<(), OutOfMemory> {
        let Linked { heap, index, .. } = self.paths.linked;
        // Most of the dominators lie on this page, so it is near for as long as it is worked on.
        let page = &mut self.branch_by_object[objects.start as usize / PAGE];
        *page = Some(
            page.take().map_or_else(|| Cells::filled(UNSEEN, PAGE, NEAR), |page| page.moved(PAGE, NEAR))?,
        );
        // A long list may have been climbed from an earlier page.
        if objects.clone().any(|object| self.branch_of(Node(object)).is_none()) {
            let dominators = self.tree.dominators(self.paths.marks, objects.clone());
            let mut bytes = vec![0; objects.len()];
            for (bytes, first) in bytes.chunks_mut(SIZED_AT_ONCE).zip(objects.clone().step_by(SIZED_AT_ONCE))
            {
                index.bytes_from(heap, Node(first), bytes);
            }
            let steps = Step::from_each(self.paths, &dominators, objects.clone());
            let retained = self.tree.retained_by_each(objects.clone()).map(|weight| weight.bytes).collect();
            let page = Page { first: objects.start, dominators, steps, bytes, retained };
            let mut next = 0;
            while let Some(place) = self.place_known(&page, next) {
                let object = page.first + place as u32;
                self.add_chosen(object..object + 1, &|_| true)?;
                next = place + 1;
            }
        }
        let page = &mut self.branch_by_object[objects.start as usize / PAGE];
        *page = page.take().map(|page| page.moved(PAGE, index.objects() as usize)).transpose()?;
        Ok(())
    }

    /// Places a page's objects from one place on. It stops at the first whose step is not in the memo.
    #[inline(never)]
    fn place_known(&mut self, page: &Page, first: usize) -> Option<usize> {
        let number = page.first as usize / PAGE;
        let mut own = self.branch_by_object[number].take().expect("the page was just made");
        let mut place = first;
        while let Some(&step) = page.steps.get(place) {
            if own.get(place) == UNSEEN {
                let Some(dominator) = page.dominators[place].get() else { break };
                let above = match dominator.0.wrapping_sub(page.first) as usize {
                    place @ ..PAGE => own.get(place),
                    _ => self.branch_of(dominator).unwrap_or(UNSEEN),
                };
                let step = Step { above, ..step };
                let (known, branch) = self.memo[step.line()];
                if above == UNSEEN || known != step {
                    break;
                }
                own.set(place, branch);
                let object = Node(page.first + place as u32);
                self.tally(
                    branch,
                    (step.class, false),
                    object,
                    [page.bytes[place], page.retained[place]],
                    true,
                );
            }
            place += 1;
        }
        self.branch_by_object[number] = Some(own);
        (place < page.steps.len()).then_some(place)
    }

    #[inline(always)]
    fn tally(
        &mut self,
        number: u32,
        class: (ClassId, bool),
        object: ObjectId,
        [bytes, retained]: [u64; 2],
        is_chosen: bool,
    ) {
        let branch = &mut self.branches[(number & !INNER) as usize];
        if is_chosen {
            branch.total = (branch.total.0 + 1, branch.total.1.saturating_add(bytes));
        }
        if number & INNER == 0 && branch.class == class {
            branch.own = (branch.own.0 + 1, branch.own.1.saturating_add(bytes));
            if retained > self.most_by_branch[number as usize] {
                self.most_by_branch[number as usize] = retained;
                branch.example = object;
            }
        }
    }

    #[inline(always)]
    fn branch_of(&self, object: ObjectId) -> Option<u32> {
        let page = self.branch_by_object[object.index() / PAGE].as_ref()?;
        Some(page.get(object.index() % PAGE)).filter(|&branch| branch != UNSEEN)
    }

    /// Queues some of the objects from this one up that have no branch, and returns the one above those.
    #[inline(never)]
    fn climb(&mut self, object: ObjectId) -> Result<Option<ObjectId>, OutOfMemory> {
        let mut next = Some(object);
        for _ in 0..Ticker::BATCH {
            let Some(object) = next.filter(|&object| self.branch_of(object).is_none()) else { break };
            push(&mut self.pending, object)?;
            next = match self.is_by_dominator {
                true => self.tree.dominator(self.paths.marks, object),
                false => self.paths.marks.holder(object),
            };
        }
        Ok(next)
    }

    #[inline(always)]
    fn place(
        &mut self,
        above: Option<(ObjectId, u32)>,
        object: ObjectId,
        is_chosen: bool,
    ) -> Result<u32, OutOfMemory> {
        let Linked { heap, index, .. } = self.paths.linked;
        let class = index.described_class(object).map_or((index.class(object), false), |class| (class, true));
        let number = match above {
            None => self.branch(0, BranchEdge::Indirect, class, object)?,
            Some(above) => self.below(above, object, class, is_chosen && !self.is_by_dominator)?,
        };
        let sizes = [index.bytes(heap, object), self.tree.retained(object).bytes];
        self.tally(number, class, object, sizes, is_chosen);
        let page = match &mut self.branch_by_object[object.index() / PAGE] {
            Some(page) => page,
            none => none.insert(Cells::filled(UNSEEN, PAGE, index.objects() as usize)?),
        };
        page.set(object.index() % PAGE, number);
        Ok(number)
    }

    /// The branch of an object below `holder`. It has the flag [`INNER`] if it is a collection's internal.
    #[inline(always)]
    fn below(
        &mut self,
        (holder, above): (ObjectId, u32),
        object: ObjectId,
        class: (ClassId, bool),
        is_shown: bool,
    ) -> Result<u32, OutOfMemory> {
        let index = self.paths.linked.index;
        let link = Link::new(self.paths, holder, object, self.paths.marks.holder(object));
        let step = Step { above, holder: index.class(holder), link, class: class.0 };
        let is_usual = !is_shown && !index.is_class_object(holder.max(object));
        let (known, branch) = self.memo[step.line()];
        if is_usual && known == step {
            return Ok(branch);
        }
        let branch = match self.edge(holder, step, object) {
            (_, true) if !is_shown => above | INNER,
            (edge, _) => self.branch(above & !INNER, edge, class, object)?,
        };
        if is_usual {
            self.memo[step.line()] = (step, branch);
        }
        Ok(branch)
    }

    /// What the step is called, and whether it leads to an internal of a collection.
    #[inline(never)]
    fn edge(&self, holder: ObjectId, step: Step, object: ObjectId) -> (BranchEdge, bool) {
        let linked = self.paths.linked;
        let holder_is_inner = step.above & INNER != 0;
        let is_part = |via| is_inner(linked, holder, holder_is_inner, via, object);
        match step.link {
            Link::INDIRECT => (BranchEdge::Indirect, is_part(Via::Element(0))),
            Link::ELEMENT => (BranchEdge::Element, is_part(Via::Element(0))),
            Link::EXTRA if linked.index.is_class_object(object) => (BranchEdge::Defined, false),
            Link::EXTRA => (BranchEdge::Local, false),
            Link(slot) => {
                let via = linked.via(holder, slot);
                let collection = self.branches[(step.above & !INNER) as usize].example;
                let edge = match holder_is_inner.then(|| place_in(linked, collection, holder, via)) {
                    None => BranchEdge::Slot(slot),
                    Some(Some(Place::Key)) => BranchEdge::Key,
                    Some(Some(_)) => BranchEdge::Element,
                    Some(None) => BranchEdge::Indirect,
                };
                (edge, is_part(via))
            }
        }
    }

    fn branch(
        &mut self,
        parent: u32,
        edge: BranchEdge,
        class: (ClassId, bool),
        example: ObjectId,
    ) -> Result<u32, OutOfMemory> {
        if let Some(&branch) = self.branch_by_step.get(&(parent, edge, class)) {
            return Ok(branch);
        }
        let above = self.branches[parent as usize];
        if self.branch_by_step.len() >= MOST_BRANCHES || above.depth >= DEEPEST {
            return Ok(parent);
        }
        let branch = self.repeated(parent, edge, class).unwrap_or(self.branches.len() as u32);
        match self.branches.get_mut(branch as usize) {
            Some(repeated) => repeated.repeats = true,
            None => {
                let depth = above.depth + 1;
                push(&mut self.branches, Branch::new(parent, edge, class, depth, example))?;
                push(&mut self.most_by_branch, 0)?;
            }
        }
        self.branch_by_step.try_reserve(1)?;
        self.branch_by_step.insert((parent, edge, class), branch);
        Ok(branch)
    }

    /// The branch above that this step would only repeat: one of the same class, or the same field again.
    fn repeated(&self, parent: u32, edge: BranchEdge, class: (ClassId, bool)) -> Option<u32> {
        let branch = |number: u32| &self.branches[number as usize];
        if !matches!(edge, BranchEdge::Slot(_)) {
            return None;
        } else if branch(parent).class == class {
            return Some(parent);
        }
        let above = std::iter::successors(Some(parent), |&number| Some(branch(number).parent));
        above.take_while(|&number| number > 0).take(LONGEST_CYCLE).find(|&number| {
            let earlier = branch(number);
            (earlier.edge, earlier.class, branch(earlier.parent).class) == (edge, class, branch(parent).class)
        })
    }
}
