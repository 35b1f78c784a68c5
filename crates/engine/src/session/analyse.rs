//! Has a dump's phases and passes run, one at a time.

use std::io;
use std::rc::Rc;

use hg_protocol::{DumpId, Phase, Problem, QueryFault, Unanswered, ask};

use super::Engine;
use crate::base::error::Error;
use crate::base::host::{Cancelled, Host};
use crate::base::progress::HostProgress;
use crate::dump::Dump;
use crate::dump::passes::Requester;
use crate::dump::passes::run::NextPass;
use crate::dump::phases::{NextPhase, keep_phase};
use crate::dump::redaction::Redaction;
use crate::dump::scope::phase_for_query;

impl Engine {
    /// Runs `goal` and the phases that it needs, unless they are done. Any other dump gives up its
    /// analysis, to leave room.
    pub async fn analyse(&self, host: &impl Host, id: DumpId, goal: Phase) -> Result<(), Cancelled> {
        self.analyse_on_the_way(host, id, goal, goal).await
    }

    /// The same as far as `last`, for a caller who means to go on to `goal`.
    pub async fn analyse_on_the_way(
        &self,
        host: &impl Host,
        id: DumpId,
        last: Phase,
        goal: Phase,
    ) -> Result<(), Cancelled> {
        self.0.borrow_mut().free_all_but(id);
        for phase in Phase::ALL.into_iter().filter(|&phase| last.needs(phase)) {
            self.run_phase(host, id, phase, goal).await?;
        }
        Ok(())
    }

    /// If an earlier dump of the same process is open, adds up what its fields hold, so that the findings can
    /// tell growth. That takes its analysis, so call this before the later dump's.
    pub async fn prepare_baseline(&self, host: &impl Host, id: DumpId) {
        let baseline = self.with_dump(id, |dump| dump.baseline);
        let Some(baseline) =
            baseline.filter(|&id| self.with_dump(id, |dump| dump.holder_totals.clone()).is_none())
        else {
            return;
        };
        if self.analyse(host, baseline, Phase::Dominators).await.is_ok() {
            // Without the totals, the findings go by size alone.
            let _ = self.after_passes(host, Some(baseline), || self.answer(baseline, &ask::Holders {})).await;
        }
    }

    /// Gives `write` a copy of the dump's file without its values, in pieces. The inner error is `write`'s.
    pub async fn redact(
        &self,
        host: &impl Host,
        id: DumpId,
        write: &mut dyn FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<io::Result<()>, Problem> {
        let cancelled = || Problem::new("No redacted copy was saved, since it was cancelled.");
        self.analyse(host, id, Phase::Index).await.map_err(|_| cancelled())?;
        let explain = |error| match (error, self.0.borrow().dumps.iter().find(|dump| dump.id == id)) {
            (Error::Cancelled, _) | (_, None) => cancelled(),
            (error, Some(dump)) => dump.explain(error).into_problem(),
        };
        let (redaction, name) = {
            let dumps = &self.0.borrow().dumps;
            let dump = dumps.iter().find(|dump| dump.id == id).ok_or_else(cancelled)?;
            (Redaction::of(dump, dumps).map_err(explain)?, dump.name.clone())
        };
        let is_wanted = || self.with_dump(id, |_| Some(())).is_some();
        redaction
            .run(&HostProgress { host, name: &name, is_wanted: &is_wanted }, write)
            .await
            .map_err(explain)
    }

    /// How far a dump must be analysed for this query, unless it cannot be read.
    pub fn phase_for_query(text: &str) -> Result<Phase, QueryFault> {
        phase_for_query(text)
    }

    fn with_dump<T>(&self, id: DumpId, look: impl FnOnce(&mut Dump) -> Option<T>) -> Option<T> {
        self.0.borrow_mut().dump(id).and_then(look)
    }

    async fn run_phase(
        &self,
        host: &impl Host,
        id: DumpId,
        phase: Phase,
        goal: Phase,
    ) -> Result<(), Cancelled> {
        let start = |dump: &mut Dump| {
            Some((NextPhase::of(dump, phase)?, dump.name.clone(), dump.analysis.token.clone()))
        };
        let Some((next, name, token)) = self.with_dump(id, start) else { return Ok(()) };
        let is_current =
            || self.with_dump(id, |dump| Some(Rc::ptr_eq(&dump.analysis.token, &token))) == Some(true);
        // What people wait for goes first, and the class sizes start again after it.
        let is_wanted = || is_current() && !(phase == Phase::ClassSizes && self.has_urgent_passes(id));
        let has_own_layout = self.with_dump(id, |dump| Some(dump.has_own_layout())) == Some(true);
        let shared = self.0.borrow().shared.clone().filter(|_| has_own_layout);
        let progress = HostProgress { host, name: &name, is_wanted: &is_wanted };
        let outcome = match shared {
            None => next.run(goal, &progress).await,
            Some(shared) => match shared.result_or_turn(id, phase, host).await? {
                Ok(known) => Ok(known),
                Err(turn) => next.run(goal, &progress).await.inspect(|result| turn.share(id, phase, result)),
            },
        };
        if !is_current() {
            return Err(Cancelled);
        }
        let mut state = self.0.borrow_mut();
        keep_phase(state.dump(id).ok_or(Cancelled)?, phase, outcome, host.memory_limit())?;
        state.forget_answers();
        Ok(())
    }

    /// Whether the answers so far have lacked a pass.
    pub fn has_passes(&self, id: DumpId) -> bool {
        self.with_dump(id, |dump| Some(dump.analysis.passes.has_waiting())) == Some(true)
    }

    pub(super) fn has_urgent_passes(&self, id: DumpId) -> bool {
        self.with_dump(id, |dump| Some(dump.analysis.passes.has_urgent())) == Some(true)
    }

    /// Lets the next questions ask again for the passes that were cancelled or failed.
    pub fn retry_passes(&self, id: DumpId) {
        let mut state = self.0.borrow_mut();
        if state.dump(id).is_some_and(|dump| dump.analysis.passes.forget_failures()) {
            state.forget_answers();
        }
    }

    /// Runs one of the passes that the answers so far have lacked.
    pub async fn run_pass(&self, host: &impl Host, id: DumpId) {
        let start = |dump: &mut Dump| Some((NextPass::of(dump)?, dump.name.clone()));
        let Some((next, name)) = self.with_dump(id, start) else { return };
        let ticket = next.ticket.clone();
        let is_wanted = || self.with_dump(id, |dump| Some(ticket.is_wanted(dump))) == Some(true);
        let outcome = next.run(HostProgress { host, name: &name, is_wanted: &is_wanted }).await;
        let mut state = self.0.borrow_mut();
        let shared = state.shared.clone();
        let Some(dump) = state.dump(id).filter(|dump| ticket.is_wanted(dump)) else { return };
        let is_for_findings = matches!(ticket.requester, Requester::Findings | Requester::Holders);
        ticket.keep(dump, outcome);
        shared.inspect(|shared| shared.share_totals(dump));
        if let Some(cache) = state.caches.get_mut(&id).filter(|_| is_for_findings) {
            cache.diagnosis = None;
        }
        state.forget_figures(id);
    }

    /// Asks until the passes that the answer takes have run, for a host that can wait for them.
    pub async fn after_passes<T>(
        &self,
        host: &impl Host,
        dump: Option<DumpId>,
        ask: impl Fn() -> Result<T, Unanswered>,
    ) -> Result<T, Problem> {
        loop {
            let answer = ask();
            match dump.filter(|&dump| self.has_passes(dump)) {
                Some(dump) => self.run_pass(host, dump).await,
                None => return answer.map_err(Unanswered::into_problem),
            }
        }
    }

    /// Runs `ask` with values hidden or not, whatever the screen shows. It is pending while the questions
    /// that it put wait for a pass.
    pub fn apart_from_the_screen<T>(
        &self,
        id: Option<DumpId>,
        hides_values: bool,
        ask: impl FnOnce() -> T,
    ) -> Result<T, Unanswered> {
        let set_hiding = |hides_values| {
            self.with_dump(id?, |dump| Some(std::mem::replace(&mut dump.hides_values, hides_values)))
        };
        // What is cached of the screen's answers may have values in it, and so is set aside.
        let caches = std::mem::take(&mut self.0.borrow_mut().caches);
        let screen_hides_values = set_hiding(hides_values);
        let answer = ask();
        screen_hides_values.map(set_hiding);
        self.0.borrow_mut().caches = caches;
        if id.is_some_and(|id| self.has_passes(id)) {
            return Err(Unanswered::Pending);
        }
        // These passes may have taken the place of the screen's, which must ask again.
        self.0.borrow_mut().forget_answers();
        Ok(answer)
    }
}
