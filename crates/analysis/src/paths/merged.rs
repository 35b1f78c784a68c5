//! Merges many objects' paths, or the dominator tree, into one small tree of classes and fields.

use std::ops::Range;

use foldhash::HashMap;
use hg_graph::parallel::ranges;
use hg_graph::{Cells, Dominators, Node, OutOfMemory, Progress, Stop, push};
use hg_heap::{ClassId, Linked, ObjectId, Via};

use super::internals::{is_inner, place_in};
use super::{Paths, Place};

/// Past this many branches, or this depth, objects are counted in the nearest branch above.
const MOST_BRANCHES: usize = 1 << 20;
const DEEPEST: u32 = 200;
/// How far up to look for the same step, to fold a recursive structure into one branch.
const LONGEST_CYCLE: usize = 6;

const PAGE: usize = 1 << 14;
const MEMO_LINES: usize = 1 << 12;
const UNSEEN: u32 = u32::MAX;
/// A flag on an object's branch number: it is an internal of a collection, and shares that collection's
/// branch.
const INNER: u32 = 1 << 31;

/// How a branch's objects are reached from those of the branch above.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BranchEdge {
    /// From outside, or by more than one way.
    Indirect,
    Slot(u32),
    Element,
    Key,
    Local,
    Defined,
}

#[derive(Clone, Copy)]
pub struct Branch {
    pub parent: u32,
    pub edge: BranchEdge,
    /// The objects' class. The flag is set for class objects, and it is then the class that they describe.
    class: (ClassId, bool),
    pub depth: u32,
    /// The object here that retains most.
    pub example: ObjectId,
    /// The objects at this very branch, and their bytes.
    pub own: (u64, u64),
    /// The chosen objects at it and below it, and their bytes.
    pub total: (u64, u64),
    /// Objects here also hold one another, as in a linked list.
    pub repeats: bool,
}

impl Branch {
    fn new(parent: u32, edge: BranchEdge, class: (ClassId, bool), depth: u32, example: ObjectId) -> Branch {
        Branch { parent, edge, class, depth, example, own: (0, 0), total: (0, 0), repeats: false }
    }
}

/// A tree of branches, each of the objects that are reached by the same steps. Branch 0 is the root, and a
/// branch comes after its parent.
pub struct Merged {
    pub branches: Vec<Branch>,
    /// The branches' numbers, sorted by parent and then by falling bytes.
    by_parent: Vec<u32>,
}

fn upwards(branches: &[Branch], branch: u32) -> impl Iterator<Item = u32> {
    let parent = |&number: &u32| Some(branches[number as usize].parent);
    std::iter::successors(Some(branch), parent).take_while(|&number| number > 0)
}

impl Merged {
    /// The shortest paths to the objects that `is_chosen`.
    pub async fn paths(
        paths: Paths<'_>,
        tree: &Dominators,
        is_chosen: impl Fn(ObjectId) -> bool,
        progress: &dyn Progress,
    ) -> Result<Merged, Stop> {
        Merger::new(paths, tree, false).run(is_chosen, progress).await
    }

    /// Every object under its dominator, so that a branch's total is what its objects retain.
    pub async fn dominators(
        paths: Paths<'_>,
        tree: &Dominators,
        progress: &dyn Progress,
    ) -> Result<Merged, Stop> {
        Merger::new(paths, tree, true).run(|_| true, progress).await
    }

    /// In a tree by dominators, the branch that the object is counted in.
    pub fn branch_of(&self, paths: Paths, tree: &Dominators, object: ObjectId) -> Result<u32, OutOfMemory> {
        let mut alone = Merger::new(paths, tree, true);
        let mut above = alone.climb(object)?;
        while let Some(next) = alone.pending.pop() {
            let bytes = paths.linked.index.bytes(paths.linked.heap, next);
            above = Some((next, alone.place(above, next, bytes, false)?));
        }
        let last = above.map_or(0, |(_, branch)| branch & !INNER);
        let steps = Vec::from_iter(upwards(&alone.branches, last));
        let mut found = 0;
        for step in steps.into_iter().rev().map(|number| &alone.branches[number as usize]) {
            let is_same = |&&child: &&u32| {
                let child = &self.branches[child as usize];
                (child.edge, child.class) == (step.edge, step.class)
            };
            found = self.children(found).iter().find(is_same).map_or(found, |&child| child);
        }
        Ok(found)
    }

    /// A branch and those above it, without the whole heap.
    pub fn upwards(&self, branch: u32) -> impl Iterator<Item = u32> {
        upwards(&self.branches, branch)
    }

    pub fn children(&self, parent: u32) -> &[u32] {
        let parent_of = |&branch: &u32| self.branches[branch as usize].parent;
        let rest = &self.by_parent[self.by_parent.partition_point(|branch| parent_of(branch) < parent)..];
        &rest[..rest.partition_point(|branch| parent_of(branch) == parent)]
    }
}

/// How an object is reached from the one above it.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// There is none above, or no reference from there.
    Indirect,
    Element,
    Slot(u32),
    /// As a thread's local, or a loader's class.
    Extra,
}

/// All that decides the branch of an object, unless it or the one above is a class object.
#[derive(Clone, Copy, PartialEq)]
struct Step {
    above: u32,
    holder: ClassId,
    link: Link,
    class: ClassId,
}

impl Step {
    #[inline(always)]
    fn line(self) -> usize {
        let slot = if let Link::Slot(slot) = self.link { slot } else { 0 };
        let parts = [self.above, self.holder.index() as u32, slot, self.class.index() as u32];
        let hash = parts.into_iter().fold(0_u32, |hash, part| (hash ^ part).wrapping_mul(0x9E37_79B1));
        (hash >> 16) as usize % MEMO_LINES
    }
}

struct Merger<'a> {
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
    fn new(paths: Paths<'a>, tree: &'a Dominators, is_by_dominator: bool) -> Merger<'a> {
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
                (Step { above: UNSEEN, holder: class.0, link: Link::Extra, class: class.0 }, 0);
                MEMO_LINES
            ],
            most_by_branch: vec![0],
            pending: Vec::new(),
        }
    }

    async fn run(
        mut self,
        is_chosen: impl Fn(ObjectId) -> bool,
        progress: &dyn Progress,
    ) -> Result<Merged, Stop> {
        for range in ranges(self.paths.linked.index.objects()) {
            let steps = range.len() as u64;
            self.add_all(range, &is_chosen)?;
            progress.advance(steps).await?;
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
    fn add_all(
        &mut self,
        objects: Range<u32>,
        is_chosen: &impl Fn(ObjectId) -> bool,
    ) -> Result<(), OutOfMemory> {
        let Linked { heap, index, .. } = self.paths.linked;
        for object in objects.map(Node).filter(|&object| is_chosen(object)) {
            let mut above = self.climb(object)?;
            while let Some(next) = self.pending.pop() {
                let counts = is_chosen(next);
                let bytes = index.bytes(heap, next);
                let branch = self.place(above, next, bytes, counts && !self.is_by_dominator)?;
                if counts {
                    let total = &mut self.branches[(branch & !INNER) as usize].total;
                    *total = (total.0 + 1, total.1.saturating_add(bytes));
                }
                above = Some((next, branch));
            }
        }
        Ok(())
    }

    /// Queues `object` and its ancestors up to the first that has a branch. Returns that ancestor and its
    /// branch.
    #[inline(always)]
    fn climb(&mut self, object: ObjectId) -> Result<Option<(ObjectId, u32)>, OutOfMemory> {
        let mut next = Some(object);
        while let Some(object) = next {
            let page = self.branch_by_object[object.index() / PAGE].as_ref();
            match page.map(|page| page.get(object.index() % PAGE)) {
                None | Some(UNSEEN) => push(&mut self.pending, object)?,
                Some(branch) => return Ok(Some((object, branch))),
            }
            next = match self.is_by_dominator {
                true => self.tree.dominator(self.paths.marks, object),
                false => self.paths.marks.holder(object),
            };
        }
        Ok(None)
    }

    #[inline(always)]
    fn place(
        &mut self,
        above: Option<(ObjectId, u32)>,
        object: ObjectId,
        bytes: u64,
        is_shown: bool,
    ) -> Result<u32, OutOfMemory> {
        let index = self.paths.linked.index;
        let class = index.described_class(object).map_or((index.class(object), false), |class| (class, true));
        let number = match above {
            None => self.branch(0, BranchEdge::Indirect, class, object)?,
            Some(above) => self.below(above, object, class, is_shown)?,
        };
        if let Some(branch) = self.branches.get_mut(number as usize).filter(|branch| branch.class == class) {
            branch.own = (branch.own.0 + 1, branch.own.1.saturating_add(bytes));
            let retained = self.tree.retained(object).bytes;
            if retained > self.most_by_branch[number as usize] {
                self.most_by_branch[number as usize] = retained;
                branch.example = object;
            }
        }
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
        let step =
            Step { above, holder: index.class(holder), link: self.link(holder, object), class: class.0 };
        let is_usual = !is_shown && !class.1 && index.described_class(holder).is_none();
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

    /// A dominator with a reference to the object is its holder on the shortest path. So no other's slots are
    /// searched. Nor are an array's, or a loader's classes, which would take quadratic time.
    #[inline(always)]
    fn link(&self, holder: ObjectId, object: ObjectId) -> Link {
        let Linked { heap, index, links } = self.paths.linked;
        if self.paths.marks.holder(object) != Some(holder) {
            return Link::Indirect;
        } else if heap.is_object_array(index.class(holder)) {
            return Link::Element;
        }
        let slots = links.own_slots(heap, index, holder).min(u16::MAX.into());
        self.paths.edge(holder, object, slots).map_or(Link::Extra, |edge| Link::Slot(edge.slot))
    }

    /// What the step is called, and whether it leads to an internal of a collection.
    #[inline(never)]
    fn edge(&self, holder: ObjectId, step: Step, object: ObjectId) -> (BranchEdge, bool) {
        let linked = self.paths.linked;
        let holder_is_inner = step.above & INNER != 0;
        let is_part = |via| is_inner(linked, holder, holder_is_inner, via, object);
        match step.link {
            Link::Indirect => (BranchEdge::Indirect, is_part(Via::Element(0))),
            Link::Element => (BranchEdge::Element, is_part(Via::Element(0))),
            Link::Extra if linked.index.described_class(object).is_some() => (BranchEdge::Defined, false),
            Link::Extra => (BranchEdge::Local, false),
            Link::Slot(slot) => {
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
