//! The edges that the depth-first walk finds from one region to an earlier junction, in the order of finding.

use crate::memory::Paged;
use crate::{OutOfMemory, Stop, Ticker};

const IS_SOURCE: u32 = 1 << 31;

/// A word for each edge's target, and one for its source where that is not the last edge's.
pub(crate) struct BackEdges {
    /// No edge leads to a junction before this one.
    pub(crate) first_target: u32,
    words: Paged<u32>,
    source: u32,
}

impl BackEdges {
    pub(crate) fn new(first_target: u32) -> BackEdges {
        BackEdges { first_target, words: Paged::new(), source: IS_SOURCE }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, source: u32, target: u32) -> Result<(), OutOfMemory> {
        if std::mem::replace(&mut self.source, source) != source {
            self.words.push(source | IS_SOURCE)?;
        }
        self.words.push(target)
    }

    /// Gives `visit` each source with some of its targets.
    pub(crate) async fn for_each(
        &self,
        ticker: &mut Ticker<'_>,
        mut visit: impl FnMut(u32, &[u32]) -> Result<(), OutOfMemory>,
    ) -> Result<(), Stop> {
        let mut source = 0;
        for words in self.words.pages() {
            visit_runs(words, &mut source, &mut visit)?;
            if ticker.steps(words.len() / 4) {
                ticker.pause().await?;
            }
        }
        Ok(())
    }
}

#[inline(never)]
fn visit_runs(
    words: &[u32],
    source: &mut u32,
    visit: &mut impl FnMut(u32, &[u32]) -> Result<(), OutOfMemory>,
) -> Result<(), OutOfMemory> {
    for mut run in words.chunk_by(|_, &next| next < IS_SOURCE) {
        if let [first @ (IS_SOURCE..), targets @ ..] = run {
            (*source, run) = (first - IS_SOURCE, targets);
        }
        visit(*source, run)?;
    }
    Ok(())
}
