//! Decides which references are worth naming, and what cutting each means.

use std::sync::Arc;

use hg_graph::{Edge, Strength};
use hg_heap::{Cut, Linked, ObjectId, Via, is_invented};

use super::parts::Part;
use super::{Authors, Survey};
use crate::paths::{Author, HolderKind, Holding, THREAD_LOCAL_ENTRY};

/// A path is followed this far for a name. Beyond it, only the inside of a linked list is skipped.
const MOST_STEPS: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Namer {
    pub authors: Authors,
    part_by_class: Vec<Part>,
}

/// Which references may be named.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Naming {
    /// Only the application's fields, locals and thread locals.
    Own,
    /// Any but those inside containers.
    Outside,
    /// Also those inside what only seems to be a container.
    Any,
}

impl Namer {
    pub fn new(linked: Linked, authors: Authors) -> Namer {
        let part = |(class, _)| Part::of(linked.heap, class, authors.of_class(class));
        Namer { part_by_class: linked.heap.classes.iter().map(part).collect(), authors }
    }
}

impl Survey<'_> {
    pub(super) fn part(self, object: ObjectId) -> Part {
        self.namer.part_by_class[self.linked.index.class(object).index()]
    }

    /// Whether the object is neither a container nor a wrapper, nor a piece of one.
    pub fn is_plain(self, object: ObjectId) -> bool {
        self.part(object) == Part::Plain
    }

    /// Of the object's class, or of the class that a class object stands for.
    pub fn author(self, object: ObjectId) -> Author {
        let index = self.linked.index;
        self.namer.authors.of_class(index.described_class(object).unwrap_or(index.class(object)))
    }

    fn kind(self, source: ObjectId, edge: Edge, naming: Naming) -> Option<HolderKind> {
        let Linked { heap, index, links } = self.linked;
        let authors = &self.namer.authors;
        let kind = match self.linked.via(source, edge.slot) {
            Via::Static(_, field) if is_invented(&field.name) => return None,
            Via::Static(class, _) => match authors.of_class(class) {
                Author::Own => HolderKind::OwnStatic,
                Author::Library => HolderKind::LibraryField,
                Author::Platform => HolderKind::PlatformStatic,
            },
            Via::Field(class, field) => match (&*heap.classes[class].name, self.part(source)) {
                ("java.lang.Thread", _) => links.thread(source).map(|_| HolderKind::Thread)?,
                (THREAD_LOCAL_ENTRY, _) => HolderKind::ThreadLocal,
                // The compiler makes such fields, and a link between objects of one class names no owner.
                _ if ["this$", "val$", "arg$", "f$", "$outer"]
                    .iter()
                    .any(|of| field.name.starts_with(of))
                    || index.class(source) == index.class(edge.target) =>
                {
                    return None;
                }
                _ if authors.of_class(class) == Author::Own => HolderKind::OwnField,
                (_, Part::Container | Part::Wrapper) => return None,
                (_, Part::LikelyContainer) if naming < Naming::Any => return None,
                _ => HolderKind::LibraryField,
            },
            Via::Local(local) => match local.frame.and_then(|at| heap.frames(local.trace).get(at as usize)) {
                Some(frame) if authors.of_frame(self.linked, frame) == Author::Own => HolderKind::OwnLocal,
                _ => HolderKind::Thread,
            },
            _ => return None,
        };
        let is_own = || match kind {
            HolderKind::ThreadLocal => {
                let keeper = self.linked.thread_local_key(source).and_then(|key| links.marks.holder(key));
                keeper.is_some_and(|keeper| self.author(keeper) == Author::Own)
            }
            _ => kind >= HolderKind::OwnLocal,
        };
        (naming > Naming::Own || is_own()).then_some(kind)
    }

    /// Each reference from `source` to `target` that is no weaker than `weakest`: by name, or `None` if it
    /// has none. Of locals, only the outermost is given, since the others go with it.
    pub(super) fn holdings(
        self,
        source: ObjectId,
        target: ObjectId,
        weakest: Strength,
        naming: Naming,
    ) -> Vec<Option<Holding>> {
        let linked = self.linked;
        if linked.heap.is_object_array(linked.index.class(source)) {
            return vec![None];
        }
        let edges = linked.links.graph.edges(source);
        let mut edges: Vec<Edge> =
            edges.filter(|edge| edge.target == target && edge.strength <= weakest).collect();
        let outermost = edges.iter().filter_map(|edge| self.depth(source, edge.slot)).max();
        edges.retain(|edge| self.depth(source, edge.slot).is_none_or(|depth| Some(depth) == outermost));
        let holding = |edge: Edge| {
            Some(Holding { kind: self.kind(source, edge, naming)?, source, target, slot: edge.slot })
        };
        edges.into_iter().map(holding).collect()
    }

    /// The place of the frame, if the slot is a local in a frame that the dump lists.
    pub(super) fn depth(self, source: ObjectId, slot: u32) -> Option<u32> {
        let Via::Local(local) = self.linked.via(source, slot) else { return None };
        local.frame.filter(|&at| (at as usize) < self.linked.heap.frames(local.trace).len())
    }

    /// The references on a path that have names, from its end up to its root.
    pub(super) fn named_along(
        self,
        mut path: impl Iterator<Item = ObjectId>,
        naming: Naming,
    ) -> impl Iterator<Item = Holding> {
        let first = path.next();
        let steps = path.scan(first, |target, source| Some((source, target.replace(source)?)));
        let class = move |object| self.linked.index.class(object);
        let is_list_link = move |&(source, target): &_| {
            class(source) == class(target) && self.linked.index.described_class(source).is_none()
        };
        steps.filter(move |step| !is_list_link(step)).take(MOST_STEPS).filter_map(move |(source, target)| {
            let named = self.holdings(source, target, Strength::Soft, naming).into_iter().flatten();
            named.max_by_key(|holding| holding.kind)
        })
    }

    /// The references on the object's shortest path that are not inside a container, the nearest first.
    pub fn named_above(self, object: ObjectId) -> impl Iterator<Item = Holding> {
        self.named_along(self.path(object), Naming::Outside)
    }

    /// What a programmer would do to remove this reference. The application's own field is cut in every
    /// instance, as a fix in its code would do. So is any field if `is_one_of_many`.
    pub fn cut(self, holding: Holding, is_one_of_many: bool) -> Cut {
        let Holding { kind, source, target, slot } = holding;
        let linked = self.linked;
        match linked.via(source, slot) {
            _ if kind == HolderKind::ThreadLocal => Cut::ThreadLocal(linked.thread_local_key(source)),
            Via::Field(..) if kind == HolderKind::Thread => Cut::Thread(source),
            Via::Field(..) if kind < HolderKind::OwnField && !is_one_of_many => Cut::Slot(source, slot),
            Via::Field(class, field) | Via::Static(class, field) => {
                Cut::Field(class, Arc::clone(&field.name))
            }
            Via::Local(local) => match self.depth(source, slot) {
                Some(depth) => Cut::Frame(linked.heap.frames(local.trace)[depth as usize].method.clone()),
                None => Cut::Reference(source, target),
            },
            _ => Cut::Reference(source, target),
        }
    }
}
