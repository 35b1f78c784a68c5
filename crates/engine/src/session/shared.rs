//! Lets several engines have the same files open, each with its own settings, while a dump is analysed once.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hg_protocol::{DumpId, Phase};

use super::Engine;
use super::state::State;
use crate::base::host::{Cancelled, Host};
use crate::dump::Dump;
use crate::dump::phases::PhaseResult;

#[derive(Default)]
pub(super) struct SharedPhases {
    is_running: Cell<bool>,
    /// Of the dump that was analysed last.
    results: RefCell<Vec<(DumpId, Phase, PhaseResult)>>,
}

/// While it lasts, no other engine runs a phase.
pub(super) struct Turn(Rc<SharedPhases>);

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.is_running.set(false);
    }
}

impl Turn {
    pub(super) async fn take(shared: Rc<SharedPhases>, host: &impl Host) -> Result<Turn, Cancelled> {
        while shared.is_running.replace(true) {
            host.wait().await?;
        }
        Ok(Turn(shared))
    }

    /// The results of any other dump go, to leave room.
    pub(super) fn known(&self, dump: DumpId, phase: Phase) -> Option<PhaseResult> {
        let results = &mut *self.0.results.borrow_mut();
        results.retain(|(own, ..)| *own == dump);
        results.iter().find(|(_, own, _)| *own == phase).map(|(.., result)| result.clone())
    }

    pub(super) fn share(&self, dump: DumpId, phase: Phase, result: &PhaseResult) {
        self.0.results.borrow_mut().push((dump, phase, result.clone()));
    }
}

impl Engine {
    /// Another engine with the same files, and the default settings.
    pub fn fork(&self) -> Engine {
        let state = &mut *self.0.borrow_mut();
        let mut own = State::default();
        own.next_id = state.next_id;
        own.files = state.files.clone();
        own.dumps = state.dumps.iter().map(Dump::fork).collect();
        own.shared = Some(state.shared.get_or_insert_default().clone());
        own.files_changed();
        Engine(RefCell::new(own))
    }
}
