//! Has the survey made by a *partner*: a worker that shares no memory with the walk's.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use crate::bits::RankedBits;
use crate::depth_first::Walk;
use crate::semidominators::junction_dominators;
use crate::survey::{Step, Survey};
use crate::{Bits, Graph, Marks, Progress, Raw, Stop};

/// The walk goes so many batches ahead, so that it need not wait while a message is under way.
const MOST_UNANSWERED: usize = 16;

/// One message of a series.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Errand {
    series: u32,
    place: u32,
    work: Work,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Work {
    Begin { junctions: Raw<u64> },
    Follow(Raw<Step>),
    Finish,
    Abandon,
}

/// What [`Surveyor::run`] gave.
pub type Reply = Pin<Box<dyn Future<Output = Option<Vec<u32>>>>>;

/// Sends an errand at once. They must reach one [`Surveyor`] in order.
pub type Partner<'a> = &'a dyn Fn(Errand) -> Reply;

/// The partner's side.
pub struct Surveyor {
    last: (u32, u32),
    junctions: RankedBits,
    survey: Survey,
}

impl Surveyor {
    /// Takes what the last errand left, and returns the same for the next. The reply to the last is the
    /// junctions' dominators. It is `None` if an errand was missed, or memory ran out.
    pub async fn run(
        earlier: Option<Surveyor>,
        errand: &Errand,
        progress: &dyn Progress,
    ) -> (Option<Surveyor>, Option<Vec<u32>>) {
        // A partner keeps no columns far.
        const NODES: usize = 0;
        let &Errand { series, place, ref work } = errand;
        let mut earlier = earlier.filter(|earlier| (series, place) == (earlier.last.0, earlier.last.1 + 1));
        let kept = match work {
            Work::Begin { junctions } => {
                RankedBits::new(Bits::of_words(junctions.to_vec())).ok().and_then(|junctions| {
                    let survey = Survey::new(junctions.len(), NODES).ok()?;
                    Some(Surveyor { last: (series, place), junctions, survey })
                })
            }
            Work::Follow(steps) => earlier.take_if(|own| {
                own.last.1 = place;
                own.survey.follow(&own.junctions, steps).is_ok()
            }),
            Work::Finish if let Some(Surveyor { junctions, survey, .. }) = earlier => {
                return (None, junction_dominators(survey, junctions.len(), NODES, progress).await.ok());
            }
            Work::Finish | Work::Abandon => None,
        };
        let reply = kept.is_some().then(Vec::new);
        (kept, reply)
    }
}

/// The walk's side. Dropping it frees the partner's memory for other work.
pub(crate) struct Series<'a> {
    partner: Partner<'a>,
    series: u32,
    sent: u32,
    unanswered: VecDeque<Reply>,
}

impl<'a> Series<'a> {
    /// Walks the graph, and leaves the partner at the rest. `None` if that has failed.
    pub(crate) async fn walk(
        graph: &Graph,
        marks: &Marks,
        partner: Partner<'a>,
        progress: &dyn Progress,
    ) -> Result<Option<Series<'a>>, Stop> {
        static NEXT_SERIES: AtomicU32 = AtomicU32::new(0);
        let series = NEXT_SERIES.fetch_add(1, Relaxed);
        let mut series = Series { partner, series, sent: 0, unanswered: VecDeque::new() };
        series.send(Work::Begin { junctions: Raw(marks.junctions.words().to_vec()) });
        let mut walk = Walk::new(graph, marks)?;
        loop {
            let work = walk.batch()?;
            if work == 0 && walk.steps.is_empty() {
                series.send(Work::Finish);
                return Ok(Some(series));
            }
            series.send(Work::Follow(Raw(walk.steps.clone())));
            walk.steps.clear();
            if series.unanswered.len() > MOST_UNANSWERED
                && let Some(reply) = series.unanswered.pop_front()
                && reply.await.is_none()
            {
                return Ok(None);
            }
            progress.advance(work).await?;
        }
    }

    /// Each junction's immediate dominator, by its rank.
    pub(crate) async fn dominators(mut self) -> Option<Vec<u32>> {
        self.unanswered.pop_back()?.await
    }

    fn send(&mut self, work: Work) {
        self.unanswered.push_back((self.partner)(Errand { series: self.series, place: self.sent, work }));
        self.sent += 1;
    }
}

impl Drop for Series<'_> {
    fn drop(&mut self) {
        self.send(Work::Abandon);
    }
}
