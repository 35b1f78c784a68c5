//! Keeps the open files and their analysis from one command to the next, for a process that runs many.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::SystemTime;

use hg_engine::Engine;
use hg_protocol::Problem;

/// Each path with its file's size and time, as far as it has them.
type Files = Vec<(PathBuf, Option<(u64, Option<SystemTime>)>)>;
type Open = (Rc<Engine>, Vec<Problem>);

thread_local! {
    static IS_KEEPING: Cell<bool> = const { Cell::new(false) };
    static HIDES_VALUES: Cell<bool> = const { Cell::new(false) };
    static KEPT: RefCell<Option<(Files, Open)>> = const { RefCell::new(None) };
}

pub(crate) fn begin_keeping(hides_values: bool) {
    IS_KEEPING.set(true);
    HIDES_VALUES.set(hides_values);
}

pub(super) fn is_keeping() -> bool {
    IS_KEEPING.get()
}

/// The one that was kept goes, to leave room.
pub(crate) fn new_engine() -> Rc<Engine> {
    KEPT.take();
    let engine = Engine::default();
    engine.hide_values(HIDES_VALUES.get());
    Rc::new(engine)
}

/// `open` is called unless these files, unchanged, were also the last to be opened.
pub(super) fn kept_or(paths: &[PathBuf], open: impl FnOnce() -> Open) -> Open {
    let stamp = |path: &PathBuf| path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
    let files: Files = paths.iter().map(|path| (path.clone(), stamp(path))).collect();
    let (engine, problems) = KEPT.take().filter(|(own, _)| *own == files).map_or_else(open, |(_, kept)| kept);
    let session = engine.session();
    session.files.iter().filter(|file| file.label.is_some()).for_each(|file| engine.set_label(file.id, None));
    if !session.own_prefixes.is_empty() {
        engine.set_own_prefixes(Vec::new());
    }
    session.dumps.iter().for_each(|dump| engine.retry_passes(dump.id));
    KEPT.set(Some((files, (engine.clone(), problems.clone()))));
    (engine, problems)
}
