//! Writes the results of a dump's phases, and reads them back in place of running those.

use std::cell::RefCell;
use std::io::{self, Write};
use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use hg_analysis::Retained;
use hg_graph::{Loader, Progress, RetainedByGroup, Saver, Stop};
use hg_heap::{Heap, Index, Links};
use hg_protocol::{Diagnosis, Phase, Problem};
use hg_source::{SharedSource, Source};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Dump;
use super::analysis::{DominatorsResult, IndexResult, LinkResult};
use super::phases::{Input, PhaseResult};
use super::saved_verdict::SavedVerdict;
use crate::base::error::{Error, cause};

/// The host has made sure that it is of this dump, and from this program.
pub struct SavedAnalysis {
    pub name: String,
    pub file: SharedSource,
    pub sections: Vec<(Phase, Range<u64>)>,
    /// Of the dump alone, with nothing set.
    pub verdict: Option<SavedVerdict>,
}

/// It is a trait so that a page, which has no saved analyses, has none of their code either.
#[async_trait(?Send)]
pub(crate) trait Restore {
    fn verdict(&self, dump: &Dump) -> Option<Diagnosis>;
    /// Why it was given up.
    fn fault(&self) -> Option<Problem>;
    /// `None` if the phase has to be run.
    fn bytes(&self, phase: Phase) -> Option<u64>;
    async fn load(
        &self,
        input: &Input,
        heap: &Heap,
        store: Rc<dyn Source>,
        progress: &dyn Progress,
    ) -> Result<Option<PhaseResult>, Error>;
}

pub(crate) struct Restorer(pub(crate) SavedAnalysis, pub(crate) RefCell<Option<Problem>>);

/// Columns refer to classes by their numbers.
fn class_order(heap: &Heap) -> u64 {
    let objects = heap.classes.iter().map(|(_, class)| class.object.map_or(0, |object| object.0));
    objects.fold(0, |hash, object| xxh3_64_with_seed(&object.to_le_bytes(), hash))
}

/// The inner error is that of `out`.
pub(crate) fn save_phase(dump: &Dump, phase: Phase, out: &mut dyn Write) -> Result<io::Result<()>, Error> {
    let analysis = &dump.analysis;
    let out = &mut Saver(out);
    let lacking = || Error::Lacks(phase);
    Ok(match (out.all([class_order(&dump.heap)]), phase) {
        (failure @ Err(_), _) | (failure, Phase::Count) => failure,
        (_, Phase::Index) => analysis.index().ok_or_else(lacking)?.save(out),
        (_, Phase::Link) => analysis.links().ok_or_else(lacking)?.save(out),
        (_, Phase::Dominators) => analysis.retained().ok_or_else(lacking)?.save(out),
        (_, Phase::ClassSizes) => analysis.class_sizes.get().ok_or_else(lacking)?.save(out),
    })
}

impl Restorer {
    fn section(&self, phase: Phase) -> Option<Range<u64>> {
        let (_, range) = self.0.sections.iter().find(|(own, _)| *own == phase)?;
        self.1.borrow().is_none().then(|| range.clone())
    }
}

#[async_trait(?Send)]
impl Restore for Restorer {
    fn verdict(&self, dump: &Dump) -> Option<Diagnosis> {
        self.0.verdict.as_ref()?.restore(dump)
    }

    fn fault(&self) -> Option<Problem> {
        self.1.borrow().clone()
    }

    fn bytes(&self, phase: Phase) -> Option<u64> {
        self.section(phase).map(|range| range.end.saturating_sub(range.start))
    }

    async fn load(
        &self,
        input: &Input,
        heap: &Heap,
        store: Rc<dyn Source>,
        progress: &dyn Progress,
    ) -> Result<Option<PhaseResult>, Error> {
        let Some(range) = self.section(input.phase()) else { return Ok(None) };
        let file = &self.0.file;
        let read = |offset, buffer: &mut [u8]| match file.fill(offset, buffer)? == buffer.len() {
            true => Ok(()),
            false => Err(io::Error::other("it is cut short")),
        };
        let loader = &mut Loader { read: &read, range, progress };
        let loaded: Result<PhaseResult, Error> = async {
            if loader.numbers().await? != [class_order(heap)] {
                return Err(Stop::Unreadable(io::Error::other("it is of other classes")).into());
            }
            Ok(match input {
                Input::Index(_) => {
                    PhaseResult::Index(IndexResult::new(heap, Index::load(loader).await?, None, store)?)
                }
                Input::Link(indexed) => {
                    let links = Links::load(loader, heap, &indexed.index).await?;
                    PhaseResult::Link(LinkResult::new(heap, &indexed.index, links, store)?)
                }
                Input::Dominators(..) => {
                    PhaseResult::Dominators(DominatorsResult::new(Retained::load(loader).await?))
                }
                Input::ClassSizes(..) => {
                    PhaseResult::ClassSizes(Rc::new(RetainedByGroup::load(loader).await?))
                }
            })
        }
        .await;
        let Err(Error::Unreadable(error)) = loaded else { return loaded.map(Some) };
        let message = format!("{} was passed over: {}.", self.0.name, cause(&error.to_string()));
        self.1.replace(Some(Problem::new(message)));
        Ok(None)
    }
}
