//! The open files, and the answers about them that are worth keeping.

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::HashMap;
use hg_heap::{Interfaces, ObjectId};
use hg_protocol::{
    Changes, ClassView, CompareView, Diagnosis, DumpId, Figure, FileId, FileSummary, InstanceView, Plural,
    Problem, Side,
};
use hg_vm::{ClassHierarchy, GivenFile, Mapping, Printout, Source, Track};

use super::shared::SharedPhases;
use crate::base::latest::Latest;
use crate::dump::Dump;
use crate::dump::analysis::Analysis;
use crate::dump::android::use_mappings;
use crate::dump::lineage::find_baselines;
use crate::heap_views::classes::ClassTree;
use crate::heap_views::compare::Capture;
use crate::heap_views::tree::OpenTrees;
use crate::open::Found;
use crate::vm_views::Printouts;

/// What a dump's latest views were made from. Scrolling asks for the same view again and again.
#[derive(Default)]
pub(super) struct ViewCache {
    pub(super) classes: Option<(ClassView, ClassTree)>,
    pub(super) instances: Option<(InstanceView, Vec<ObjectId>)>,
    pub(super) trees: OpenTrees,
    pub(super) diagnosis: Option<Diagnosis>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) revision: u32,
    pub(super) next_id: u32,
    pub(super) hides_values: bool,
    pub(super) own_prefixes: Vec<String>,
    pub(super) files: Vec<OpenFile>,
    pub(super) dumps: Vec<Dump>,
    /// With the engines that were forked from the same one.
    pub(super) shared: Option<Rc<SharedPhases>>,
    pub(super) caches: HashMap<DumpId, ViewCache>,
    /// Joined when first asked for, so once for all the files of a drop.
    printouts: OnceCell<Printouts>,
    /// The latest comparison, by the revision and the question that it answers.
    pub(super) changes: Latest<(u32, [Side; 2], CompareView), Changes>,
}

#[derive(Clone)]
pub(super) struct OpenFile {
    pub(super) summary: FileSummary,
    pub(super) hierarchies: Rc<[ClassHierarchy]>,
    pub(super) mappings: Vec<Rc<Mapping>>,
    pub(super) printouts: Rc<[(String, Printout)]>,
}

/// What a file turned out to hold, in a few words.
pub(super) fn contents(found: &Found) -> Option<String> {
    let printouts = || found.printouts.iter().map(|(_, printout)| printout);
    let has = |is: fn(&Track) -> bool| printouts().flat_map(|each| &each.tracks).any(|track| is(track));
    let dumps = Plural(found.dumps.len() as u64, "heap dump").to_string();
    let parts = [
        (!found.dumps.is_empty()).then_some(&*dumps),
        (!found.hierarchies.is_empty()).then_some("class hierarchy"),
        (!found.mappings.is_empty()).then_some("name mapping"),
        printouts().any(|each| !each.snapshots.is_empty()).then_some("code cache"),
        printouts().any(|each| !each.mem_stats.is_empty()).then_some("compiler memory"),
        has(|track| track.source == Source::Recording).then_some("JFR recording"),
        has(|track| track.source == Source::Log && track.count > 0).then_some("GC log"),
        has(|track| track.source == Source::Jstat).then_some("jstat"),
        has(|track| track.source == Source::Counters).then_some("counters"),
        has(|track| {
            track.source == Source::Snapshot
                && (track.tells(Figure::MetaspaceUsed) || track.tells(Figure::HeapUsed))
        })
        .then_some("memory pools"),
        has(|track| track.source == Source::Snapshot && track.has_loaders()).then_some("class loaders"),
        has(|track| track.source == Source::Snapshot && !track.native.is_empty()).then_some("native memory"),
        has(|track| track.source != Source::Recording && !track.censuses.is_empty())
            .then_some("class histogram"),
    ];
    let named =
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty());
    named.or_else(|| {
        has(|_| true).then(|| if has(Track::has_figures) { "memory figures" } else { "JVM flags" }.into())
    })
}

impl State {
    pub(super) fn dump(&mut self, id: DumpId) -> Option<&mut Dump> {
        self.dumps.iter_mut().find(|dump| dump.id == id)
    }

    pub(super) fn printouts(&self) -> &Printouts {
        self.printouts.get_or_init(|| {
            let all = self
                .files
                .iter()
                .flat_map(|file| file.printouts.iter().map(move |read| (&file.summary, read)));
            let given = all.enumerate().map(|(place, (file, (name, read)))| {
                (file.id, GivenFile { name, place, label: file.label }, read)
            });
            Printouts::join(&given.collect::<Vec<_>>())
        })
    }

    pub(super) fn capture(&self, side: Side) -> Result<Capture<'_>, Problem> {
        let capture = match side {
            Side::Dump(id) => self.dumps.iter().find(|dump| dump.id == id).map(Capture::Dump),
            Side::Histogram(place) => {
                self.printouts().histogram(place).ok().map(|histogram| Capture::Histogram(histogram))
            }
        };
        capture.ok_or_else(|| Problem::new("The file is closed."))
    }

    /// Any other file or setting could change it.
    pub(super) fn saved_verdict(&self, id: Option<DumpId>) -> Option<Diagnosis> {
        let ([dump], [_], []) = (&self.dumps[..], &self.files[..], &self.own_prefixes[..]) else {
            return None;
        };
        dump.saved.as_ref().filter(|_| Some(dump.id) == id && dump.has_own_layout())?.verdict(dump)
    }

    /// Every other dump gives up its analysis, to leave room.
    pub(super) fn free_all_but(&mut self, id: DumpId) {
        self.caches.retain(|&dump, _| dump == id);
        for other in self.dumps.iter_mut().filter(|dump| dump.id != id) {
            other.analysis = Analysis::default();
            other.forget_types();
        }
    }

    pub(super) fn take_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id
    }

    /// A hierarchy or mapping that came packed with dumps is theirs alone. The others serve every other dump.
    pub(super) fn files_changed(&mut self) {
        let interfaces_in = |is_source: &dyn Fn(FileId) -> bool| {
            let mut interfaces = Interfaces::default();
            let trees = self
                .files
                .iter()
                .filter(|file| is_source(file.summary.id))
                .flat_map(|file| file.hierarchies.iter());
            for class in trees.flat_map(|tree| &tree.classes) {
                interfaces.add(&class.name, class.is_interface, class.interfaces.as_deref());
            }
            Rc::new(interfaces)
        };
        let shared = interfaces_in(&|id| self.dumps.iter().all(|dump| dump.file != id));
        let mappings_in = |is_source: &dyn Fn(FileId) -> bool| -> Vec<Rc<Mapping>> {
            self.files
                .iter()
                .filter(|file| is_source(file.summary.id))
                .flat_map(|file| file.mappings.clone())
                .collect()
        };
        let shared_mappings = mappings_in(&|id| self.dumps.iter().all(|dump| dump.file != id));
        for dumps in self.dumps.chunk_by_mut(|a, b| a.file == b.file) {
            let own = interfaces_in(&|id| id == dumps[0].file);
            let interfaces = if own.lists_any() { &own } else { &shared };
            let own = mappings_in(&|id| id == dumps[0].file);
            for dump in dumps {
                dump.hierarchy = interfaces.clone();
                use_mappings(dump, if own.is_empty() { &shared_mappings } else { &own }.clone());
            }
        }
        find_baselines(&mut self.dumps);
        self.printouts.take();
        self.forget_answers();
    }

    /// After a pass, which leaves the lists of objects as they were.
    pub(super) fn forget_figures(&mut self, id: DumpId) {
        self.revision += 1;
        if let Some(cache) = self.caches.get_mut(&id) {
            cache.classes = None;
            cache.trees.forget_figures();
        }
    }

    pub(super) fn forget_answers(&mut self) {
        self.revision += 1;
        self.caches.clear();
        self.dumps.iter_mut().for_each(Dump::forget_types);
    }
}
