//! The changes to a program whose effect on the heap can be worked out, and the references that each removes.

use std::sync::Arc;

use hg_graph::Strength;

use super::{Linked, Thread, Via};
use crate::classes::ClassId;
use crate::index::ObjectId;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cut {
    /// All references from the class, its subclasses and their instances.
    Class(ClassId),
    /// A static, or a field in all instances. The class is the one that declares it.
    Field(ClassId, Arc<str>),
    /// One slot of one object.
    Slot(ObjectId, u32),
    /// From the first object to the second.
    Reference(ObjectId, ObjectId),
    /// The thread ends, and lets go of its locals and fields.
    Thread(ObjectId),
    /// So does every thread that is in this method.
    ThreadsIn(String),
    /// Every thread returns from this method.
    Frame(String),
    /// Every thread removes its value of this `ThreadLocal`, or without one, its stale entries.
    ThreadLocal(Option<ObjectId>),
}

impl Linked<'_> {
    /// The entries of a thread's maps of thread locals.
    pub fn thread_local_entries(self, thread: ObjectId) -> impl Iterator<Item = ObjectId> {
        ["threadLocals.table", "inheritableThreadLocals.table"]
            .into_iter()
            .flat_map(move |table| self.elements(self.follow(thread, table)).map(|(_, entry)| entry))
    }

    /// `None` if the entry is stale: its `ThreadLocal` is gone, or will go with the next collection.
    pub fn thread_local_key(self, entry: ObjectId) -> Option<ObjectId> {
        self.follow(entry, "referent").filter(|&key| self.links.marks.strength(key) <= Strength::Soft)
    }

    /// The place of the outermost frame of this method, counted from the innermost frame.
    pub fn depth_of(self, thread: Thread, method: &str) -> Option<u32> {
        self.heap.frames(thread.trace).iter().rposition(|frame| frame.method == method).map(|at| at as u32)
    }

    /// The slots of the locals that go when the thread returns from the frame at `depth`.
    pub(super) fn local_slots(self, thread: ObjectId, depth: u32) -> impl Iterator<Item = u32> {
        self.links.graph.edges(thread).map(|edge| edge.slot).filter(move |&slot| {
            matches!(self.via(thread, slot), Via::Local(local) if local.frame.is_some_and(|at| at <= depth))
        })
    }
}
