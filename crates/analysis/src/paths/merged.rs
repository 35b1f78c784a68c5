//! Merges many objects' paths, or the dominator tree, into one small tree of classes and fields.

mod merger;
mod steps;

use hg_graph::{Dominators, OutOfMemory, Progress, Stop};
use hg_heap::{ClassId, ObjectId};

use super::Paths;
use merger::Merger;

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
        Merger::new(paths, tree, false)
            .run(|merger, page| merger.add_chosen(page, &is_chosen), progress)
            .await
    }

    /// Every object under its dominator, so that a branch's total is what its objects retain.
    pub async fn dominators(
        paths: Paths<'_>,
        tree: &Dominators,
        progress: &dyn Progress,
    ) -> Result<Merged, Stop> {
        Merger::new(paths, tree, true).run(Merger::add_dominated, progress).await
    }

    /// In a tree by dominators, the branch that the object is counted in.
    pub fn branch_of(&self, paths: Paths, tree: &Dominators, object: ObjectId) -> Result<u32, OutOfMemory> {
        let (alone, last) = Merger::new(paths, tree, true).trace(object)?;
        let steps = Vec::from_iter(upwards(&alone, last));
        let mut found = 0;
        for step in steps.into_iter().rev().map(|number| &alone[number as usize]) {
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
