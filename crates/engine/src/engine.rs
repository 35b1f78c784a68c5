//! The open files, and the questions that can be put to them.

use std::cell::RefCell;
use std::rc::Rc;

use hg_heap::{IndexBuilder, Interfaces, OutOfMemory};
use hg_hprof::{Cursor, Until, Walker};
use hg_protocol::{Answer, DumpId, FileId, FileSummary, Layout, Phase, Plural, Problem, Question, Session};
use hg_source::BlockCache;
use hg_vm::ClassHierarchy;

use crate::dump::{Dump, Indexed, Remembered};
use crate::host::{Cancelled, Host};
use crate::open::{cause, open};
use crate::walk::walk;

/// The long methods borrow the state only between their waits, so questions can be asked meanwhile.
#[derive(Default)]
pub struct Engine(RefCell<State>);

#[derive(Default)]
struct State {
    revision: u32,
    next_id: u32,
    files: Vec<(FileSummary, Vec<ClassHierarchy>)>,
    dumps: Vec<Dump>,
}

impl State {
    fn dump(&mut self, id: DumpId) -> Option<&mut Dump> {
        self.dumps.iter_mut().find(|dump| dump.id == id)
    }

    fn take_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id
    }

    /// A hierarchy that came packed with dumps is theirs alone. The others serve every other dump.
    fn files_changed(&mut self) {
        let interfaces_in = |is_source: &dyn Fn(FileId) -> bool| {
            let mut interfaces = Interfaces::default();
            let trees = self.files.iter().filter(|(file, _)| is_source(file.id)).flat_map(|(_, trees)| trees);
            for class in trees.flat_map(|tree| &tree.classes) {
                interfaces.add(&class.name, class.is_interface, class.interfaces.as_deref());
            }
            Rc::new(interfaces)
        };
        let shared = interfaces_in(&|id| self.dumps.iter().all(|dump| dump.file != id));
        for dumps in self.dumps.chunk_by_mut(|a, b| a.file == b.file) {
            let own = interfaces_in(&|id| id == dumps[0].file);
            let interfaces = if own.lists_any() { &own } else { &shared };
            dumps.iter_mut().for_each(|dump| dump.interfaces = interfaces.clone());
        }
        self.forget_answers();
    }

    fn forget_answers(&mut self) {
        self.revision += 1;
        self.dumps.iter_mut().for_each(|dump| dump.remembered = Remembered::default());
    }
}

impl Engine {
    /// Reads a file of any kind and counts its dumps. Returns why it was refused, if it was.
    pub async fn open<H: Host>(
        &self,
        host: &H,
        name: &str,
        file: H::File,
    ) -> Result<Vec<Problem>, Cancelled> {
        let found = open(host, name, Rc::new(file)).await?;
        let holds = match (found.dumps.len(), found.hierarchies.len()) {
            (0, 0) => return Ok(found.problems),
            (0, _) => "class hierarchy".into(),
            (dumps, 0) => Plural(dumps as u64, "heap dump").to_string(),
            (dumps, _) => format!("{}, class hierarchy", Plural(dumps as u64, "heap dump")),
        };
        let state = &mut *self.0.borrow_mut();
        let id = FileId(state.take_id());
        for found in found.dumps {
            let dump = Dump::new(DumpId(state.take_id()), id, found);
            state.dumps.push(dump);
        }
        state.files.push((
            FileSummary { id, name: name.into(), holds, problems: found.problems },
            found.hierarchies,
        ));
        state.files_changed();
        Ok(Vec::new())
    }

    pub fn close(&self, file: FileId) {
        let mut state = self.0.borrow_mut();
        state.files.retain(|(summary, _)| summary.id != file);
        state.dumps.retain(|dump| dump.file != file);
        state.files_changed();
    }

    /// `None` goes back to the dump's own layout.
    pub fn set_layout(&self, dump: DumpId, layout: Option<Layout>) {
        let mut state = self.0.borrow_mut();
        if let Some(dump) = state.dump(dump) {
            dump.heap.set_layout(layout.and_then(|layout| layout.checked().ok()));
        }
        state.forget_answers();
    }

    pub fn session(&self) -> Session {
        let state = self.0.borrow();
        Session {
            revision: state.revision,
            files: state.files.iter().map(|(summary, _)| summary.clone()).collect(),
            dumps: state.dumps.iter().map(Dump::summary).collect(),
        }
    }

    pub fn answer(&self, dump: DumpId, question: &Question) -> Result<Answer, Problem> {
        let mut state = self.0.borrow_mut();
        let dump = state.dump(dump).ok_or_else(|| Problem::new("The dump is closed."))?;
        Ok(match question {
            Question::Classes(view, rows) => Answer::Classes(dump.class_table(view, *rows)),
            Question::Listings { selection, limit } => Answer::Listings(dump.listings(selection, *limit)?),
            Question::Instances(view, rows) => Answer::Instances(dump.instance_table(view, *rows)?),
        })
    }

    /// Makes a dump's instances ready to list. Any other dump gives up its index, to leave room.
    pub async fn index(&self, host: &impl Host, id: DumpId) -> Result<(), Cancelled> {
        let (name, store, mut walker, builder, objects, bytes) = {
            let mut state = self.0.borrow_mut();
            for other in state.dumps.iter_mut().filter(|dump| dump.id != id) {
                (other.indexed, other.remembered.instances) = (None, None);
            }
            let Some(dump) = state.dump(id).filter(|dump| dump.indexed.is_none()) else { return Ok(()) };
            let (heap, span) = (&dump.heap, &dump.heap.span);
            let walker = Walker::new(heap.id_size, Cursor::record_at(span.start), Until::Offset(span.end));
            let bytes =
                dump.store.as_ref().map_or(0, |store| span.end.min(store.size()).saturating_sub(span.start));
            (
                dump.name.clone(),
                dump.store.clone(),
                walker,
                IndexBuilder::new(heap),
                heap.grand_total().instances,
                bytes,
            )
        };
        let too_big = |_: OutOfMemory| {
            Problem::new(format!(
                "There is not enough memory to index {}. The histogram is complete; to list instances, use the \
                 heapglass command line on a machine with 16 bytes of memory for each object.",
                Plural(objects, "object")
            ))
        };
        let indexed = match (store, builder) {
            (Err(problem), _) => Err(problem),
            (_, Err(error)) => Err(too_big(error)),
            (Ok(store), Ok(mut builder)) => {
                host.begin(Phase::Index, &name, bytes);
                let go_on = async |_: &mut _, bytes| host.advance(bytes).await.map(|()| true);
                let failure = walk(&mut *store.clone().stream(), &mut walker, &mut builder, go_on).await?;
                builder.finish().map_err(too_big).and_then(|index| {
                    let reason =
                        failure.map_or("it is not as it was when counted".into(), |error| error.to_string());
                    let changed = || {
                        Problem::new(format!("{name} cannot be indexed: {}. Open it again.", cause(&reason)))
                    };
                    Ok(Indexed { index: index.ok_or_else(changed)?, file: BlockCache::new(store) })
                })
            }
        };
        let mut state = self.0.borrow_mut();
        state.revision += 1;
        if let Some(dump) = state.dump(id) {
            dump.indexed = Some(indexed);
        }
        Ok(())
    }
}
