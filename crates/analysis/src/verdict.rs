//! Where bytes pile up, which references hold them, and the proof that cutting those frees them.

mod authors;
mod contents;
mod live_sizes;
mod namer;
mod nearby;
mod parts;
mod piles;
mod proof;

use std::iter::successors;

use hg_graph::{Dominators, Edge};
use hg_heap::{Linked, ObjectId};

pub use authors::{Authors, class_folders};
pub use contents::{Bulk, Contents};
pub use live_sizes::LiveSizes;
pub use namer::Namer;
pub use piles::Pile;
pub use proof::{Aim, Claim, Held, Proof, prove};

/// All that the rules of a verdict look at, apart from values.
#[derive(Clone, Copy)]
pub struct Survey<'a> {
    pub linked: Linked<'a>,
    pub tree: &'a Dominators,
    pub namer: &'a Namer,
    pub sizes: &'a LiveSizes,
}

impl Survey<'_> {
    /// The object, and then its dominators from the nearest on.
    pub fn dominators(self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        successors(Some(object), move |&object| self.tree.dominator(&self.linked.links.marks, object))
    }

    /// The object, and then those before it on its shortest path.
    pub fn path(self, object: ObjectId) -> impl Iterator<Item = ObjectId> {
        successors(Some(object), move |&object| self.linked.links.marks.holder(object))
    }

    /// What the object retains by strong and soft references.
    #[inline]
    pub fn live_bytes(self, object: ObjectId) -> u64 {
        self.sizes.live(self.tree, object)
    }

    /// The edges to what the object dominates directly.
    fn owned(self, object: ObjectId) -> impl Iterator<Item = Edge> {
        let links = self.linked.links;
        links
            .graph
            .edges(object)
            .filter(move |edge| self.tree.dominator(&links.marks, edge.target) == Some(object))
    }

    /// The one object among those that it refers to which has more than half of what it retains.
    fn heavy_target(self, object: ObjectId) -> Option<ObjectId> {
        let half = self.live_bytes(object) / 2;
        self.owned(object).map(|edge| edge.target).find(|&target| self.live_bytes(target) > half)
    }

    /// Classes, threads and the built-in loaders. They hold everything in any program, so none is a cause.
    pub fn is_infrastructure(self, object: ObjectId) -> bool {
        let name = &self.linked.class(object).name;
        self.linked.index.described_class(object).is_some()
            || ["jdk.internal.loader.ClassLoaders$", "sun.misc.Launcher$"]
                .iter()
                .any(|of| name.starts_with(of))
            || self.linked.links.thread(object).is_some()
    }
}
