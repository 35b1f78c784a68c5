//! One open dump, and the answers about it that are worth keeping.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use hg_graph::Strength;
use hg_heap::{ClassId, Heap, Interfaces, ObjectId, ObjectSet, Row, Types};
use hg_hprof::Id;
use hg_protocol::{
    Address, ClassView, Diagnosis, DumpId, DumpSummary, FileId, InstanceView, Loader, Plural, Problem,
    Reachability, Stage, Totals,
};

use crate::analysis::Analysis;
use crate::class_table::ClassTree;
use crate::compare::HolderTotals;
use crate::open::{FoundDump, Store};
use crate::outline::Outlines;

/// Scrolling asks for the same view again and again.
#[derive(Default)]
pub(crate) struct Remembered {
    pub(crate) types: OnceCell<Types>,
    pub(crate) classes: Option<(ClassView, ClassTree)>,
    pub(crate) instances: Option<(InstanceView, Vec<ObjectId>)>,
    pub(crate) outlines: Outlines,
    pub(crate) diagnosis: OnceCell<Result<Diagnosis, Problem>>,
}

pub(crate) fn strength(reachability: Reachability) -> Strength {
    Strength::ALL[reachability as usize]
}

pub(crate) fn reachability(strength: Strength) -> Reachability {
    Reachability::ALL[strength as usize]
}

pub(crate) struct Dump {
    pub(crate) id: DumpId,
    pub(crate) file: FileId,
    pub(crate) name: String,
    pub(crate) epoch_millis: u64,
    damage: Vec<Problem>,
    pub(crate) heap: Rc<Heap>,
    pub(crate) interfaces: Rc<Interfaces>,
    pub(crate) store: Store,
    pub(crate) analysis: Analysis,
    /// It outlasts the analysis.
    pub(crate) holder_totals: Option<Rc<HolderTotals>>,
    name_by_loader: RefCell<HashMap<Id, Option<String>>>,
    pub(crate) remembered: Remembered,
}

impl Dump {
    pub(crate) fn new(id: DumpId, file: FileId, found: FoundDump) -> Dump {
        let FoundDump { name, epoch_millis, heap, store, damage } = found;
        let (interfaces, analysis, name_by_loader, remembered) = Default::default();
        Dump {
            id,
            file,
            name,
            epoch_millis,
            damage,
            heap: Rc::new(heap),
            interfaces,
            store,
            analysis,
            holder_totals: None,
            name_by_loader,
            remembered,
        }
    }

    pub(crate) fn summary(&self) -> DumpSummary {
        let (heap, total) = (&self.heap, self.heap.grand_total());
        let links = self.analysis.links.as_deref();
        let totals = |reachability| {
            let row = self.total(heap.classes.iter().map(|(class, _)| class), Some(reachability));
            Totals { instances: row.instances, shallow_bytes: row.bytes }
        };
        let missing_references = links.map(|links| links.missing.from_fields + links.missing.from_elsewhere);
        let is_partial = !self.damage.is_empty()
            || heap.lacks_fields()
            || links.is_some_and(|links| links.missing.from_fields > 0);
        let partial = missing_references.filter(|_| is_partial).map(|missing| {
            Problem::new(format!(
                "Reachability and retained sizes are partial: they cover what could be read. The dump has {} to missing objects.",
                Plural(missing, "reference")
            ))
        });
        DumpSummary {
            id: self.id,
            file: self.file,
            name: self.name.clone(),
            epoch_millis: self.epoch_millis,
            objects: total.instances,
            shallow_bytes: total.bytes,
            classes: heap.classes.iter().filter(|&(class, _)| heap.row(class).instances > 0).count() as u32,
            layout: heap.layout(),
            layout_basis: heap.layout_basis(),
            own_layout: heap.own_layout(),
            stages: Stage::ALL.map(|stage| self.analysis.state(stage)),
            unfinished: self.analysis.chores.failure(),
            reachability: links.map(|_| Reachability::ALL.map(totals)),
            missing_references,
            has_holders: self.holder_totals.is_some(),
            is_partial,
            problems: self.damage.iter().cloned().chain(heap.problems()).chain(partial).collect(),
        }
    }

    /// Without the links, no object has any reachability.
    pub(crate) fn row(&self, class: ClassId, reachability: Option<Reachability>) -> Row {
        match (reachability, &self.analysis.links) {
            (None, _) => self.heap.row(class),
            (Some(reachability), Some(links)) => links.row(class, strength(reachability)),
            (Some(_), None) => Row::default(),
        }
    }

    pub(crate) fn total(
        &self,
        classes: impl IntoIterator<Item = ClassId>,
        reachability: Option<Reachability>,
    ) -> Row {
        classes.into_iter().map(|class| self.row(class, reachability)).fold(Row::default(), Row::plus)
    }

    pub(crate) fn require_reachability(&self, reachability: Option<Reachability>) -> Result<(), Problem> {
        reachability.map_or(Ok(()), |_| self.analysis.require(Stage::Links))
    }

    pub(crate) fn types(&self) -> &Types {
        self.remembered.types.get_or_init(|| Types::new(&self.heap, &self.interfaces))
    }

    /// With the loaders that defined none.
    pub(crate) fn classes_by_loader(&self) -> BTreeMap<Id, Vec<ClassId>> {
        let mut classes_by_loader: BTreeMap<Id, Vec<ClassId>> =
            self.heap.loaders().map(|id| (id, Vec::new())).collect();
        for (id, class) in self.heap.classes.iter() {
            classes_by_loader.entry(class.loader).or_default().push(id);
        }
        classes_by_loader
    }

    /// A loader is freed with its classes and their instances or not at all, so they are one set.
    pub(crate) fn loader_set<'a>(
        &self,
        loaders: impl Iterator<Item = (Id, &'a [ClassId])> + Clone,
    ) -> ObjectSet {
        let classes = loaders.clone().flat_map(|(_, classes)| classes).copied();
        let classes = classes.filter(|&class| self.heap.row(class).instances > 0).collect();
        ObjectSet { classes, loaders: loaders.map(|(id, _)| id).collect() }
    }

    /// The class and name come as they become known: the first while counting, the second once shown.
    pub(crate) fn loader(&self, id: Id) -> Loader {
        let index = self.analysis.index.as_ref();
        let class =
            self.heap.loader_class(id).or_else(|| index.and_then(|index| Some(index.class(index.find(id)?))));
        Loader {
            address: (id != Id::NULL).then_some(Address(id.0)),
            class: class.map(|class| self.heap.classes[class].name.to_string()),
            name: self.name_by_loader.borrow().get(&id).cloned().flatten(),
        }
    }

    /// Reads the names of the loaders that are about to be shown, if there is an index to find them by.
    pub(crate) fn name_loaders(&self, loaders: impl IntoIterator<Item = Id>) {
        let _ = self.inspect(|inspector| {
            for id in loaders {
                let name = || inspector.reader.name(inspector.index.find(id)?).ok()?;
                self.name_by_loader.borrow_mut().entry(id).or_insert_with(name);
            }
            Ok(())
        });
    }
}
