//! Findings about the places where bytes pile up.

mod judgement;
mod wording;

use hg_analysis::{Aim, Claim, Contents, HolderKind, Holding, Pile, stable_name};
use hg_graph::Strength;
use hg_heap::ObjectId;
use hg_protocol::{Bytes, FindingKind, Severity, Suspect, Wording};

use super::blame::Blame;
use super::case::Case;
use super::{Draft, Lead, frameworks, growth};
use crate::words::holders::name_holder;
use crate::words::paths::short_path;
pub(super) use judgement::is_fixed;

const FEWEST_WAITING: u64 = 1000;
const EXAMINED_QUEUES: usize = 5;
/// The platform alone takes about a megabyte.
const LEAST_PLATFORM_BYTES: u64 = 2 << 20;

/// The lists of finalizers must not be cut, and Android copies the bitmaps only for the dump.
const RUNTIMES_OWN: [&str; 3] =
    ["java.lang.ref.Finalizer", "java.lang.ref.FinalizerReference", "android.graphics.Bitmap$DumpData"];

struct PileLead {
    pile: Pile,
    /// It has a tenth of the live heap. If not, it is a long queue, or it has grown.
    is_suspect: bool,
}

/// A pile, as the rules about frameworks and bounds see it.
pub(super) struct Scene<'a> {
    pub(super) pile: &'a Pile,
    /// The outermost container, or the object itself.
    pub(super) container: ObjectId,
    pub(super) contents: Option<Contents>,
    /// The objects from the pile up to its holders and a little further, the nearest first.
    pub(super) around: Vec<ObjectId>,
}

impl Scene<'_> {
    /// The nearest object around the pile that passes [`Case::is`].
    pub(super) fn find(&self, case: &Case, ending: &str) -> Option<ObjectId> {
        self.around.iter().copied().find(|&object| case.is(object, ending))
    }

    pub(super) fn count(&self) -> u64 {
        self.contents.as_ref().map_or(self.pile.objects.len() as u64, |contents| contents.count)
    }

    /// Some of the elements.
    pub(super) fn sample(&self) -> Vec<ObjectId> {
        match &self.contents {
            Some(contents) => contents.sample.iter().filter_map(|entry| entry.value).collect(),
            None => self.pile.objects.iter().copied().take(200).collect(),
        }
    }

    pub(super) fn is_queue(&self, case: &Case) -> bool {
        let is_queue =
            |object| ["Queue", "BlockingDeque", "LinkedDeque"].iter().any(|end| case.is(object, end));
        self.contents
            .as_ref()
            .is_some_and(|contents| is_queue(contents.container) || is_queue(self.container))
    }
}

fn long_queues(case: &Case) -> Vec<ObjectId> {
    let classes = case.classes(&["java.util.AbstractQueue", "concurrent.ConcurrentLinkedDeque"]);
    let mut queues = case.catalog.retained.map(|retained| retained.largest(&classes)).unwrap_or_default();
    queues.truncate(EXAMINED_QUEUES);
    queues.retain(|&queue| {
        case.linked.links.marks.strength(queue) == Strength::Strong
            && case.contents(queue).is_some_and(|contents| contents.count >= FEWEST_WAITING)
    });
    queues
}

pub(super) fn leads(case: &Case, suspects: &[Pile]) -> Vec<Box<dyn Lead>> {
    let survey = case.survey;
    let mut leads: Vec<PileLead> =
        suspects.iter().map(|pile| PileLead { pile: pile.clone(), is_suspect: true }).collect();
    let grown = growth::growers(case).into_iter().filter_map(|top| {
        case.checked(survey.piles_below(Some(top), survey.live_bytes(top) / 3))?.into_iter().next()
    });
    for pile in grown.chain(long_queues(case).into_iter().map(|queue| survey.pile(vec![queue]))) {
        let overlap = |inner: &Pile, outer: &Pile| {
            survey.dominators(inner.objects[0]).take(100).any(|at| at == outer.objects[0])
        };
        if !leads.iter().any(|known| overlap(&known.pile, &pile) || overlap(&pile, &known.pile)) {
            leads.push(PileLead { pile, is_suspect: false });
        }
    }
    leads.retain(|lead| {
        let is_runtimes =
            |object| RUNTIMES_OWN.iter().any(|class| case.catalog.title(object).ends_with(class));
        !survey.dominators(lead.pile.objects[0]).take(6).any(is_runtimes)
    });
    leads.into_iter().map(|lead| Box::new(lead) as Box<dyn Lead>).collect()
}

/// A sentence on the application's nearest field or frame, for a reference in a library.
pub(super) fn owner(case: &Case, holding: Holding) -> Option<String> {
    if case.linked.links.thread(holding.source).is_some() && holding.kind == HolderKind::Thread {
        let frame = case.own_frame(holding.source)?;
        return Some(format!("The application's own frame in that thread is `{}` ({frame}).", frame.method));
    }
    let is_instance = case.linked.index.described_class(holding.source).is_none();
    let owner = case.checked(case.survey.owner(Some(holding.source).filter(|_| is_instance)?))??;
    let holder = case.read(|reader| name_holder(case.catalog, reader, owner))?;
    Some(format!("The application reaches it through {}.", holder.prose))
}

impl PileLead {
    fn scene(&self, case: &Case, holdings: &[Holding]) -> Scene<'_> {
        const AROUND: usize = 12;
        let survey = case.survey;
        let first = self.pile.objects[0];
        let shared_in = |holding: &Holding| {
            let contents = case.contents(holding.target)?;
            (contents.count * 4 >= self.pile.objects.len() as u64).then_some((holding.target, contents))
        };
        let own = survey.outermost(first);
        let (container, contents) =
            match holdings.iter().filter(|_| self.pile.objects.len() > 1).find_map(shared_in) {
                Some((container, contents))
                    if survey.live_bytes(own) * 2 < self.pile.live_bytes && container != own =>
                {
                    (container, Some(contents))
                }
                _ => (own, case.contents(own)),
            };
        let start = if container == own {
            first
        } else {
            contents.as_ref().map_or(container, |inner| inner.container)
        };
        let mut around: Vec<ObjectId> = survey.dominators(start).take(AROUND).collect();
        around.extend(holdings.iter().flat_map(|holding| survey.path(holding.source).take(3)));
        Scene { pile: &self.pile, container, contents, around }
    }

    fn suspect(&self, case: &Case, scene: &Scene, blame: &Blame, summary: &str) -> Option<Suspect> {
        let tree = case.survey.tree;
        let is_one = self.pile.objects.len() == 1;
        let objects = if is_one { &[blame.top][..] } else { &self.pile.objects };
        Some(Suspect {
            summary: summary.into(),
            held_by: blame
                .culprits
                .first()
                .map_or("a root of the JVM".into(), |culprit| culprit.holder.name.clone()),
            retained_bytes: objects.iter().map(|&object| case.survey.live_bytes(object)).sum(),
            retained_objects: objects.iter().map(|&object| u64::from(tree.retained(object).nodes)).sum(),
            instances: objects.len() as u64,
            class: stable_name(&case.catalog.class_name(objects[0])),
            address: case.catalog.address(objects[0]),
            contents: case.catalog.address(scene.container),
            soft_only: self.pile.is_soft(),
            path: case.read(|reader| short_path(case.catalog, reader, objects[0], None))?,
        })
    }
}

impl Lead for PileLead {
    fn claim(&self, _: &Case) -> Claim {
        Claim { pile: self.pile.clone(), aim: Aim::Holders }
    }

    fn draft(&self, case: &Case, blame: &Blame) -> Option<Draft> {
        let holdings: Vec<Holding> = blame.culprits.iter().map(|culprit| culprit.holding).collect();
        let scene = self.scene(case, &holdings);
        let is_platforms = |&object: &ObjectId| case.survey.author(object) == hg_analysis::Author::Platform;
        let is_only_platforms = holdings
            .iter()
            .all(|holding| holding.kind < HolderKind::OwnLocal && is_platforms(&holding.source))
            && scene.sample().iter().all(is_platforms);
        if self.is_suspect && is_only_platforms && self.pile.live_bytes < LEAST_PLATFORM_BYTES {
            return None;
        }
        let bulk = wording::bulk(case, &scene);
        let mut insight = frameworks::about_pile(case, &scene);
        let growth = growth::of(case, &self.pile);
        let judged = judgement::judge(case, &scene, blame, &insight, bulk.as_ref(), growth.as_ref());
        let grown_bytes =
            growth.as_ref().and_then(|growth| growth.bytes).filter(|_| judged.severity == Severity::Warning);
        let is_backlog = insight.is_backlog
            || (scene.is_queue(case) && scene.count() >= FEWEST_WAITING && insight.severity.is_none());
        let kind = match grown_bytes {
            Some(_) => FindingKind::HeapGrowth,
            None if is_backlog => FindingKind::PiledQueue,
            None if self.is_suspect => FindingKind::Suspect,
            None => return None,
        };
        let mut details = Vec::from_iter(growth.map(|growth| growth.sentence));
        details.append(&mut insight.details);
        details.extend(wording::holders(case, &scene, blame, insight.subject.is_none()));
        details.extend(wording::known_as(case, &scene));
        details.extend(bulk.map(|bulk| bulk.sentence));
        details.extend(wording::own_objects(case, &scene, blame).filter(|_| scene.contents.is_some()));
        details.extend(judged.reason);
        let advice = match judged.severity {
            Severity::Note => judged.advice.into(),
            _ => insight.advice.unwrap_or_else(|| wording::advice(case, &scene, blame).into()),
        };
        let title = wording::title(case, &scene, blame, insight.subject);
        let mut draft =
            Draft::new(kind, judged.severity, Wording { title, details, advice }, case.evidence(blame.top))
                .with_blame(blame);
        draft.weight = grown_bytes.unwrap_or(blame.bytes);
        draft.ranked.contents = Some(case.catalog.address(scene.container));
        draft.ranked.collection = scene.contents.as_ref().and_then(|contents| {
            let is_array = case.linked.heap.is_object_array(case.linked.index.class(contents.container));
            let is_map = case.linked.is_map(contents.container).or(is_array.then_some(false))?;
            Some((case.catalog.address(contents.container), is_map))
        });
        draft.suspect =
            self.suspect(case, &scene, blame, &draft.ranked.finding.summary).filter(|_| self.is_suspect);
        Some(draft)
    }

    fn as_part(&self, case: &Case) -> Option<String> {
        let first = self.pile.objects[0];
        let holding = case.survey.named_above(first).next()?;
        let holder = case.read(|reader| name_holder(case.catalog, reader, holding))?;
        let what = wording::objects(case, &self.scene(case, &[]));
        Some(format!(
            "Among what is kept is {what} with {}, under {}.",
            Bytes(self.pile.live_bytes),
            holder.prose
        ))
    }
}
