//! Narrows a view to some of the objects.

use std::rc::Rc;

use hg_graph::{Bits, OutOfMemory, Strength};

use crate::classes::ClassId;
use crate::heap::{Heap, Row};
use crate::index::{Index, ObjectId};
use crate::links::Links;

/// Any objects, with their totals by class.
pub struct Subset {
    members: Bits,
    row_by_class: Vec<Row>,
}

impl Subset {
    /// An object may come more than once.
    pub fn new(
        heap: &Heap,
        index: &Index,
        objects: impl Iterator<Item = ObjectId>,
    ) -> Result<Subset, OutOfMemory> {
        let empty = |(class, _)| Row { caveat: heap.row(class).caveat, ..Row::default() };
        let mut row_by_class: Vec<Row> = heap.classes.iter().map(empty).collect();
        let mut members = Bits::new(index.objects() as usize)?;
        for object in objects.filter(|&object| members.insert(object)) {
            let row = &mut row_by_class[index.class(object).index()];
            row.instances += 1;
            row.bytes = row.bytes.saturating_add(index.bytes(heap, object));
        }
        Ok(Subset { members, row_by_class })
    }

    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.members.iter()
    }
}

#[derive(Clone)]
pub enum Sieve {
    All,
    Held(Strength, Rc<Links>),
    Subset(Rc<Subset>),
}

impl Sieve {
    #[inline(always)]
    pub fn has(&self, object: ObjectId) -> bool {
        match self {
            Sieve::All => true,
            Sieve::Held(strength, links) => links.marks.strength(object) == *strength,
            Sieve::Subset(subset) => subset.members.has(object),
        }
    }

    pub fn row(&self, heap: &Heap, class: ClassId) -> Row {
        match self {
            Sieve::All => heap.row(class),
            Sieve::Held(strength, links) => links.row(class, *strength),
            Sieve::Subset(subset) => subset.row_by_class[class.index()],
        }
    }

    pub fn total(&self, heap: &Heap, classes: impl IntoIterator<Item = ClassId>) -> Row {
        classes.into_iter().map(|class| self.row(heap, class)).fold(Row::default(), Row::plus)
    }
}

/// Two subsets are the same only if they were made together.
impl PartialEq for Sieve {
    fn eq(&self, other: &Sieve) -> bool {
        match (self, other) {
            (Sieve::All, Sieve::All) => true,
            (Sieve::Held(own, _), Sieve::Held(other, _)) => own == other,
            (Sieve::Subset(own), Sieve::Subset(other)) => Rc::ptr_eq(own, other),
            _ => false,
        }
    }
}
