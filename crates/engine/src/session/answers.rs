//! Leads each question to the view that answers it.

mod heap;
mod vm;

use hg_protocol::ask::{self, Question};
use hg_protocol::{Changes, Diagnosis, DumpId, Problem, Unanswered};

use super::Engine;
use super::state::{State, ViewCache};
use crate::base::error::Error;
use crate::dump::Dump;
use crate::dump::passes::{Pass, Requester};
use crate::findings::{Baseline, Context, heap_diagnosis, merge};
use crate::heap_views::compare::{changes, page};

/// A question that the engine answers by itself, which is any but the report.
pub trait Answerable: Question {
    /// It takes no pass over the heap. What needs one is pending or left out, and noted for
    /// [`Engine::run_pass`].
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered>;
}

impl Engine {
    pub fn answer<Q: Answerable>(
        &self,
        dump: impl Into<Option<DumpId>>,
        question: &Q,
    ) -> Result<Q::Answer, Unanswered> {
        question.answer(self, dump.into())
    }

    pub(super) fn about_dump<T>(
        &self,
        id: Option<DumpId>,
        answer: impl FnOnce(&Dump, &mut ViewCache) -> Result<T, Error>,
    ) -> Result<T, Unanswered> {
        let State { dumps, caches, .. } = &mut *self.0.borrow_mut();
        let dump = dumps.iter().find(|dump| Some(dump.id) == id);
        let dump = dump.ok_or_else(|| Problem::new("The dump is closed."))?;
        answer(dump, caches.entry(dump.id).or_default()).map_err(|error| dump.explain(error))
    }
}

impl Answerable for ask::Findings {
    /// The dump's part is left out until its retained sizes are known, and its findings are proven.
    fn answer(&self, engine: &Engine, id: Option<DumpId>) -> Result<Diagnosis, Unanswered> {
        let state = &mut *engine.0.borrow_mut();
        if let Some(saved) = state.saved_verdict(id) {
            return Ok(saved);
        }
        let mut diagnosis = Diagnosis::default();
        if let Some(dump) =
            state.dumps.iter().find(|dump| Some(dump.id) == id && dump.analysis.retained().is_some())
        {
            let cached = state.caches.entry(dump.id).or_default().diagnosis.take();
            let earlier = state.dumps.iter().find(|earlier| Some(earlier.id) == dump.baseline);
            match cached.map_or_else(|| diagnose(dump, earlier, state), Ok) {
                Ok(found) => {
                    diagnosis = state.caches.entry(dump.id).or_default().diagnosis.insert(found).clone()
                }
                Err(Error::Pending) => {}
                Err(error) => return Err(dump.explain(error)),
            }
        }
        let printouts = state.printouts();
        let numbers = printouts.runs().into_iter().map(|(number, _)| number);
        let own = Vec::from_iter(numbers.filter(|number| !diagnosis.other_processes.contains(number)));
        merge(&mut diagnosis.findings, printouts.findings(), own.first().copied().filter(|_| own.len() == 1));
        Ok(Diagnosis { over_time: printouts.heap_verdict(), ..diagnosis })
    }
}

fn diagnose(dump: &Dump, earlier: Option<&Dump>, state: &State) -> Result<Diagnosis, Error> {
    let before = earlier.and_then(|earlier| Some((earlier, earlier.holder_totals.as_deref()?)));
    let passes = &dump.analysis.passes;
    if before.is_some()
        && dump.holder_totals.is_none()
        && passes.want(Requester::Holders, Pass::Holders).is_ok()
    {
        return Err(Error::Pending);
    }
    let baseline = before.zip(dump.holder_totals.as_deref()).map(|((earlier, before), after)| Baseline {
        name: &earlier.name,
        seconds: (dump.header.epoch_millis - earlier.header.epoch_millis) as f64 / 1000.0,
        before,
        after,
    });
    let recordings = &state.printouts().recordings();
    let processes = &state.printouts().runs();
    let context = Context { own_prefixes: &state.own_prefixes, baseline, recordings, processes };
    dump.inspect(|catalog, reader| heap_diagnosis(dump, catalog, reader, context))
}

impl Answerable for ask::Compare {
    fn answer(&self, engine: &Engine, _: Option<DumpId>) -> Result<Changes, Unanswered> {
        let state = engine.0.borrow();
        let captures = [state.capture(self.sides[0])?, state.capture(self.sides[1])?];
        let key = (state.revision, self.sides, self.view.clone());
        Ok(page(&state.changes.get(key, || changes(captures, &self.view)), self.rows))
    }
}
