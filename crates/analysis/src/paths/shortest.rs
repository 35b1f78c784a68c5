//! The shortest path from a root to an object, with the insides of collections folded away.

use hg_graph::{Edge, Marks, OutOfMemory, push};
use hg_heap::{Exclusions, Linked, ObjectId};

use super::internals::{Place, is_inner, place_in};

#[derive(Clone, Copy)]
pub enum Reached {
    /// It is where the path starts.
    First,
    /// By this edge from the step before.
    By(Edge),
    /// From inside the collection that is the step before.
    In(Place),
}

#[derive(Clone, Copy)]
pub struct Step {
    pub object: ObjectId,
    pub reached: Reached,
    /// The object that directly refers to this one, which may be a hidden internal of a collection.
    pub holder: Option<ObjectId>,
}

/// Paths as they are, or as they would be without some references.
#[derive(Clone, Copy)]
pub struct Paths<'a> {
    pub linked: Linked<'a>,
    pub marks: &'a Marks,
    pub exclusions: Option<&'a Exclusions>,
}

impl Paths<'_> {
    /// The edge that marking took from `holder`, looked for among its first `slots`.
    #[inline(always)]
    pub(crate) fn edge(self, holder: ObjectId, object: ObjectId, slots: u32) -> Option<Edge> {
        let Paths { linked, marks, exclusions } = self;
        // A loop, since the adapters are not inlined, and the treemap comes here for every object.
        for edge in linked.links.graph.edges(holder) {
            if edge.slot >= slots {
                break;
            } else if edge.target == object
                && marks.counts(marks.strength(holder), edge.strength, object)
                && !exclusions.is_some_and(|exclusions| exclusions.cuts(linked.index, holder, edge.slot))
            {
                return Some(edge);
            }
        }
        None
    }

    /// The path to `object`, the root first. For an unreachable object, it starts as far up as it can.
    pub fn to(self, object: ObjectId) -> Result<Vec<Step>, OutOfMemory> {
        let mut objects = Vec::new();
        std::iter::successors(Some(object), |&object| self.marks.holder(object))
            .try_for_each(|object| push(&mut objects, object))?;
        let mut steps: Vec<Step> = Vec::new();
        // How many steps there were when the path last entered a collection, while it is inside.
        let mut outside = None;
        while let Some(object) = objects.pop() {
            let holder = steps.last().map(|step| step.object);
            let edge = holder.and_then(|holder| self.edge(holder, object, u32::MAX));
            let mut reached = edge.map_or(Reached::First, Reached::By);
            if let Some((holder, edge)) = holder.zip(edge) {
                let via = self.linked.via(holder, edge.slot);
                if is_inner(self.linked, holder, outside.is_some(), via, object) {
                    outside = outside.or(Some(steps.len()));
                } else if let Some(kept) = outside.take()
                    && let Some(place) = place_in(self.linked, steps[kept - 1].object, holder, via)
                {
                    steps.truncate(kept);
                    reached = Reached::In(place);
                }
            }
            push(&mut steps, Step { object, reached, holder })?;
        }
        Ok(steps)
    }
}
