//! One open dump, and the answers about it that are worth keeping.

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::HashMap;
use hg_heap::{Heap, Index, Interfaces, ObjectId, Previewer, Types};
use hg_hprof::Id;
use hg_protocol::{
    Address, ClassView, DumpId, DumpSummary, FileId, IndexState, InstanceView, Loader, Problem,
};
use hg_source::BlockCache;

use crate::class_table::ClassTree;
use crate::open::{FoundDump, Store};

pub(crate) struct Indexed {
    pub(crate) index: Index,
    pub(crate) file: BlockCache,
}

/// Scrolling asks for the same view again and again.
#[derive(Default)]
pub(crate) struct Remembered {
    pub(crate) types: OnceCell<Types>,
    pub(crate) classes: Option<(ClassView, ClassTree)>,
    pub(crate) instances: Option<(InstanceView, Vec<ObjectId>)>,
}

pub(crate) struct Dump {
    pub(crate) id: DumpId,
    pub(crate) file: FileId,
    pub(crate) name: String,
    epoch_millis: u64,
    damage: Vec<Problem>,
    pub(crate) heap: Heap,
    pub(crate) interfaces: Rc<Interfaces>,
    pub(crate) store: Store,
    /// `None` until indexing is tried.
    pub(crate) indexed: Option<Result<Indexed, Problem>>,
    name_by_loader: HashMap<Id, String>,
    pub(crate) remembered: Remembered,
}

impl Dump {
    pub(crate) fn new(id: DumpId, file: FileId, found: FoundDump) -> Dump {
        let FoundDump { name, epoch_millis, heap, store, damage } = found;
        let (interfaces, name_by_loader, remembered) = Default::default();
        Dump {
            id,
            file,
            name,
            epoch_millis,
            damage,
            heap,
            interfaces,
            store,
            indexed: None,
            name_by_loader,
            remembered,
        }
    }

    pub(crate) fn summary(&self) -> DumpSummary {
        let (heap, total) = (&self.heap, self.heap.grand_total());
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
            index: match &self.indexed {
                None => IndexState::Missing,
                Some(Ok(_)) => IndexState::Ready,
                Some(Err(problem)) => IndexState::Failed(problem.clone()),
            },
            problems: self.damage.iter().cloned().chain(heap.problems()).collect(),
        }
    }

    pub(crate) fn types(&self) -> &Types {
        self.remembered.types.get_or_init(|| Types::new(&self.heap, &self.interfaces))
    }

    /// The class and name come as they become known: the first while counting, the second once shown.
    pub(crate) fn loader(&self, id: Id) -> Loader {
        let index =
            self.indexed.as_ref().and_then(|indexed| indexed.as_ref().ok()).map(|indexed| &indexed.index);
        let class =
            self.heap.loader_class(id).or_else(|| index.and_then(|index| Some(index.class(index.find(id)?))));
        Loader {
            address: (id != Id::NULL).then_some(Address(id.0)),
            class: class.map(|class| self.heap.classes[class].name.to_string()),
            name: self.name_by_loader.get(&id).filter(|name| !name.is_empty()).cloned(),
        }
    }

    /// Reads the names of the loaders that are about to be shown, if there is an index to find them by.
    pub(crate) fn name_loaders(&mut self, loaders: impl IntoIterator<Item = Id>) {
        let Some(Ok(Indexed { index, file })) = &mut self.indexed else { return };
        for id in loaders {
            self.name_by_loader.entry(id).or_insert_with(|| {
                let mut previewer = Previewer { heap: &self.heap, index, file };
                index.find(id).and_then(|loader| previewer.loader_name(loader).ok()?).unwrap_or_default()
            });
        }
    }
}
