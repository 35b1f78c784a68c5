//! The references between objects, the roots, and how strongly each object is held.
//!
//! This is the one policy that every view uses. Edges are fields, array slots and statics; an object's class;
//! a class's superclass, loader, signers and protection domain; a thread's locals; and the classes that a
//! loader defined. Only the `referent` of `java.lang.ref.Reference` is not strong.

mod cut;
mod draft;
mod drafter;
mod exclusions;
mod linked;
mod linker;
mod object_filter;
mod roots;
mod slots;

use hg_graph::{Graph, Loader, Marks, Progress, Saver, Stop, Strength};
use hg_hprof::RootKind;

use crate::classes::{ClassId, Field};
use crate::heap::{FieldPlace, Heap, Row};
use crate::index::{Index, ObjectId};
pub use cut::Cut;
pub use draft::{Draft, DraftPart, DraftRules};
pub use drafter::Drafter;
pub use exclusions::Exclusions;
pub use linked::Linked;
pub use linker::{Edges, LinkPlan, Linker, Missing};
pub use object_filter::{ObjectFilter, Subset};
use roots::Roots;
pub use roots::{Local, Thread};
use slots::Slots;

/// What kind of reference an edge stands for.
#[derive(Clone, Copy, Debug)]
pub enum Via<'a> {
    Class,
    /// A field, with the class that declares it.
    Field(ClassId, &'a Field),
    Static(ClassId, &'a Field),
    Element(u32),
    Superclass,
    Loader,
    Signers,
    ProtectionDomain,
    Local(Local),
    Defined,
}

pub struct Links {
    pub graph: Graph,
    pub marks: Marks,
    pub missing: Missing,
    slots: Slots,
    roots: Roots,
    /// Each class's histogram row, split by the objects' strength.
    rows_by_class: Vec<[Row; 4]>,
}

impl LinkPlan<'_> {
    /// Marks from the roots. Nearly all objects are strongly held, so only the others are counted.
    pub async fn finish(self, edges: Edges, progress: &dyn Progress) -> Result<Links, Stop> {
        let LinkPlan { heap, index, slots, mut roots } = self;
        let Edges { mut graph, missing } = edges;
        graph.finish();
        roots.settle(&graph, progress).await?;
        let all_strong = |(class, _)| {
            let none = Row { caveat: heap.row(class).caveat, ..Row::default() };
            [heap.row(class), none, none, none]
        };
        let mut rows_by_class: Vec<[Row; 4]> = heap.classes.iter().map(all_strong).collect();
        let count = |object, strength| {
            if strength != Strength::Strong {
                let rows = &mut rows_by_class[index.class(object).index()];
                let bytes = index.bytes(heap, object);
                rows[0].instances = rows[0].instances.saturating_sub(1);
                rows[0].bytes = rows[0].bytes.saturating_sub(bytes);
                let row = &mut rows[strength as usize];
                row.instances += 1;
                row.bytes = row.bytes.saturating_add(bytes);
            }
        };
        let marks = Marks::new(&graph, roots.objects(), |_, _| false, count, progress).await?;
        Ok(Links { graph, marks, missing, slots, roots, rows_by_class })
    }
}

impl Links {
    pub fn row(&self, class: ClassId, strength: Strength) -> Row {
        self.rows_by_class[class.index()][strength as usize]
    }

    pub fn root_kind(&self, object: ObjectId) -> Option<RootKind> {
        self.roots.kind(object)
    }

    pub fn roots(&self) -> impl Iterator<Item = ObjectId> {
        self.roots.objects()
    }

    pub fn thread(&self, object: ObjectId) -> Option<Thread> {
        let threads = self.threads();
        threads.binary_search_by_key(&object, |thread| thread.object).ok().map(|place| threads[place])
    }

    /// The threads that are roots.
    pub fn threads(&self) -> &[Thread] {
        &self.roots.threads
    }

    pub fn locals(&self, thread: ObjectId) -> impl Iterator<Item = (ObjectId, Local)> {
        self.roots.extras(thread).iter().filter_map(|extra| Some((extra.target, extra.local?)))
    }

    pub fn via<'a>(&self, heap: &'a Heap, index: &Index, source: ObjectId, slot: u32) -> Via<'a> {
        self.slots.via(heap, index, source, slot).unwrap_or_else(|beyond| {
            let local = self.roots.extras(source).get(beyond as usize).and_then(|extra| extra.local);
            local.map_or(Via::Defined, Via::Local)
        })
    }

    /// How many of an object's slots are its class, fields, statics or elements.
    #[inline(always)]
    pub fn own_slots(&self, heap: &Heap, index: &Index, object: ObjectId) -> u32 {
        self.slots.count(heap, index, object)
    }

    /// The slot of a reference field. Of several with this name, it is that of the lowest class in `java.*`:
    /// a `WeakHashMap.Entry` hides its superclass's `next`, and an application's subclass may hide anything.
    pub fn slot(&self, heap: &Heap, class: ClassId, name: &str) -> Option<u32> {
        let mut named = self.slots.fields(heap, class).filter(|(_, _, field)| &*field.name == name);
        let mut found = named.next()?;
        while !heap.classes[found.1].name.starts_with("java.")
            && let Some(higher) = named.next()
        {
            found = higher;
        }
        Some(found.0)
    }

    /// The slot of the field at this place. `None` unless the field is a reference.
    pub(crate) fn slot_at(&self, class: ClassId, place: FieldPlace) -> Option<u32> {
        let found =
            self.slots.by_class[class.index()].fields.iter().position(|slot| slot.offset == place.start)?;
        Some(self.slots.first_own(class) + found as u32)
    }

    /// The elements of an array that are not null, with their places.
    pub(crate) fn elements(&self, index: &Index, array: ObjectId) -> impl Iterator<Item = (u32, ObjectId)> {
        let first = self.slots.first_own(index.class(array));
        self.graph.edges(array).filter_map(move |edge| Some((edge.slot.checked_sub(first)?, edge.target)))
    }

    /// Marks again, as if the excluded references were null.
    pub async fn marks_without(
        &self,
        index: &Index,
        exclusions: &Exclusions,
        progress: &dyn Progress,
    ) -> Result<Marks, Stop> {
        let is_cut = |source, slot| exclusions.cuts(index, source, slot);
        Marks::new(&self.graph, self.roots.objects(), is_cut, |_, _| {}, progress).await
    }
}

impl Links {
    pub fn save(&self, out: &mut Saver) -> std::io::Result<()> {
        self.graph.save(out)?;
        self.marks.save(out)?;
        out.all([self.missing.from_fields, self.missing.from_elsewhere])?;
        out.all(self.rows_by_class.iter().map(|rows| rows.map(|row| [row.instances, row.bytes])))
    }

    pub async fn load(input: &mut Loader<'_>, heap: &Heap, index: &Index) -> Result<Links, Stop> {
        let LinkPlan { slots, mut roots, .. } = LinkPlan::new(heap, index);
        let graph = Graph::load(input).await?;
        let marks = Marks::load(input).await?;
        let [from_fields, from_elsewhere] = input.numbers().await?;
        let rows = |(rows, (class, _)): ([[u64; 2]; 4], _)| {
            rows.map(|[instances, bytes]| Row { instances, bytes, ..heap.row(class) })
        };
        let rows_by_class = input.column().await?.into_iter().zip(heap.classes.iter()).map(rows).collect();
        roots.settle(&graph, input.progress).await?;
        Ok(Links {
            graph,
            marks,
            missing: Missing { from_fields, from_elsewhere },
            slots,
            roots,
            rows_by_class,
        })
    }
}
