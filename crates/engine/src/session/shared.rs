//! Lets several engines have the same files open, each with its own settings, while a dump is analysed once.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use hg_protocol::{DumpId, Phase};

use super::Engine;
use super::state::State;
use crate::base::host::{Cancelled, Host};
use crate::dump::Dump;
use crate::dump::passes::holder_totals::HolderTotals;
use crate::dump::phases::PhaseResult;

#[derive(Default)]
pub(super) struct SharedPhases {
    is_running: Cell<bool>,
    /// Of the dump that was analysed last.
    results: RefCell<Vec<(DumpId, Phase, PhaseResult)>>,
    /// With these, a new engine need not analyse an earlier dump again to tell growth.
    holder_totals: RefCell<HashMap<DumpId, Rc<HolderTotals>>>,
}

/// While it lasts, no other engine runs a phase.
pub(super) struct Turn(Rc<SharedPhases>);

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.is_running.set(false);
    }
}

impl SharedPhases {
    /// Waits until the phase's result is known, or it is this engine's turn to run it.
    pub(super) async fn result_or_turn(
        self: Rc<Self>,
        dump: DumpId,
        phase: Phase,
        host: &impl Host,
    ) -> Result<Result<PhaseResult, Turn>, Cancelled> {
        loop {
            let is_it = |&&(own, known, _): &&(_, _, _)| (own, known) == (dump, phase);
            if let Some((.., result)) = self.results.borrow().iter().find(is_it) {
                return Ok(Ok(result.clone()));
            }
            if !self.is_running.replace(true) {
                // The results of any other dump go, to leave room.
                self.results.borrow_mut().retain(|(own, ..)| *own == dump);
                return Ok(Err(Turn(self)));
            }
            host.wait().await?;
        }
    }

    pub(super) fn share_totals(&self, dump: &Dump) {
        let totals = dump.holder_totals.clone().filter(|_| dump.has_own_layout());
        self.holder_totals.borrow_mut().extend(totals.map(|totals| (dump.id, totals)));
    }
}

impl Turn {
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
        own.files_changed();
        let shared = state.shared.get_or_insert_default();
        for dump in &mut own.dumps {
            dump.holder_totals = shared.holder_totals.borrow().get(&dump.id).cloned();
        }
        own.shared = Some(shared.clone());
        Engine(RefCell::new(own))
    }
}
