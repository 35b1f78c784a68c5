//! Finds the cuts that free what a finding is about, and how many bytes they free.
//!
//! Where named references fence the objects in, the dominator tree is the proof. Elsewhere the heap is
//! searched from its roots: cut the holders of the paths found, search again, and so on until few objects are
//! reached.

use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};
use hg_graph::{Bits, OutOfMemory, Progress, Reach, Stop, Strength};
use hg_heap::{Cut, Exclusions, Linked, ObjectId, Via};
use hg_hprof::Id;

use super::namer::Naming;
use super::nearby::Fence;
use super::{Pile, Survey};
use crate::paths::{HolderKind, Holding};

const MOST_SEARCHES: usize = 8;
/// More cuts than this are no fix. Loaders may each have their own.
const MOST_CUTS: usize = 6;
const SAMPLES: usize = 32;
/// More objects than this are not fenced in one by one.
const MOST_FENCED: usize = 2000;
/// The searches for one kind of claim together visit the heap this many times over at most, or else this many
/// objects.
const MOST_HEAPS_VISITED: u64 = 2;
const LEAST_VISITS: u64 = 30_000_000;

/// Objects that a finding would like to blame on something.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub pile: Pile,
    pub aim: Aim,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Aim {
    /// Find what holds the objects.
    Holders,
    /// They are class loaders. Find what holds them from outside their own code.
    Pins,
    /// The cuts are known. Find what they free.
    Bytes(Vec<Cut>),
    /// The cuts are known to remove the only way to each of the objects.
    Known(Vec<Cut>),
}

#[derive(Clone, Debug)]
pub struct Held {
    /// The likeliest first.
    pub holdings: Vec<Holding>,
    pub cuts: Vec<Cut>,
    /// Without the cuts' references, at least these bytes lose their strong paths. For a soft pile, they lose
    /// their soft paths too.
    pub bytes: u64,
    /// The highest object that is known to go, and dominates the first of the claim's.
    pub top: ObjectId,
}

#[derive(Clone, Debug)]
pub enum Proof {
    Held(Held),
    /// The cuts of the claim at this place free these objects too.
    Within(usize),
    /// These references lead to the objects, but no few cuts free them.
    Reached(Vec<Holding>),
}

/// A proof for each claim. Earlier claims take in the later ones that they explain.
pub async fn prove(
    survey: Survey<'_>,
    claims: &[Claim],
    progress: &dyn Progress,
) -> Result<Vec<Proof>, Stop> {
    let visits = (u64::from(survey.linked.index.objects()) * MOST_HEAPS_VISITED).max(LEAST_VISITS);
    let mut prover = Prover { survey, progress, reach: None, visits };
    let mut proofs: Vec<Option<Proof>> = vec![None; claims.len()];
    for (place, claim) in claims.iter().enumerate() {
        if proofs[place].is_some() {
            continue;
        }
        if claim.aim == Aim::Bytes(Vec::new()) {
            proofs[place] = Some(Proof::Reached(Vec::new()));
            continue;
        }
        // Each kind of claim has a budget of its own, so that small ones leave some for the piles.
        if place == 0 || std::mem::discriminant(&claim.aim) != std::mem::discriminant(&claims[place - 1].aim)
        {
            prover.visits = visits;
        }
        let fenced = survey.fenced(claim)?;
        let is_fenced = fenced.is_some();
        let held = if is_fenced { fenced } else { prover.search(claim).await? };
        let Some(held) = held else {
            proofs[place] = Some(survey.unproven(claim));
            continue;
        };
        let known: HashSet<&ObjectId> =
            claim.pile.objects.iter().filter(|_| matches!(claim.aim, Aim::Known(_))).collect();
        let goes = |object| match &prover.reach {
            Some(reach) if !is_fenced => !reach.has(object),
            _ if matches!(claim.aim, Aim::Known(_)) => {
                survey.dominators(object).take(1000).any(|above| known.contains(&above))
            }
            _ => survey.dominators(object).take(1000).any(|above| above == held.top),
        };
        // Ending a thread frees all that it holds, which need have nothing to do with the loaders that it
        // pins.
        let loaders = survey.loaders_of(claim);
        let is_its_own = |object| {
            let mut path = survey.path(object).take(1000);
            let is_pinning =
                |step| held.holdings.iter().any(|pin| pin.kind != HolderKind::Root && pin.target == step);
            claim.aim != Aim::Pins || path.any(|step| survey.is_of(step, &loaders) || is_pinning(step))
        };
        for (later, proof) in claims.iter().zip(&mut proofs).skip(place + 1) {
            let sampled = || sample(&later.pile.objects);
            let is_comparable = later.aim == Aim::Holders && (is_fenced || !later.pile.is_soft());
            if is_comparable
                && sampled().filter(|&object| goes(object) && is_its_own(object)).count() * 2
                    > sampled().count()
            {
                proof.get_or_insert(Proof::Within(place));
            }
        }
        proofs[place] = Some(Proof::Held(held));
    }
    Ok(proofs.into_iter().flatten().collect())
}

fn sample(objects: &[ObjectId]) -> impl Iterator<Item = ObjectId> {
    objects.iter().copied().step_by(objects.len().div_ceil(SAMPLES).max(1))
}

fn distinct(cuts: impl Iterator<Item = Cut>) -> Vec<Cut> {
    let mut seen = HashSet::default();
    cuts.filter(|cut| seen.insert(cut.clone())).collect()
}

impl Survey<'_> {
    /// What can be said without a proof.
    pub fn unproven(self, claim: &Claim) -> Proof {
        let mut holdings =
            self.blamed(claim, &claim.pile.objects, |object| self.linked.links.marks.holder(object));
        holdings.truncate(1);
        Proof::Reached(holdings)
    }

    fn fenced(self, claim: &Claim) -> Result<Option<Held>, OutOfMemory> {
        let pile = &claim.pile;
        if let Aim::Known(cuts) = &claim.aim {
            let top = pile.objects[0];
            return Ok(Some(Held {
                holdings: Vec::new(),
                cuts: cuts.clone(),
                bytes: pile.strong_bytes,
                top,
            }));
        }
        let is_strong = |&object: &ObjectId| self.linked.links.marks.strength(object) == Strength::Strong;
        let can_be_fenced = pile.objects.len() <= MOST_FENCED && pile.objects.iter().all(is_strong);
        if claim.aim != Aim::Holders || pile.is_soft() || !can_be_fenced {
            return Ok(None);
        }
        let held = |naming| {
            Ok::<_, OutOfMemory>(self.fence(&pile.objects, naming)?.and_then(|fence| self.held(pile, fence)))
        };
        let outside = held(Naming::Outside)?;
        let is_own = |held: &Held| held.holdings.iter().all(|holding| holding.kind >= HolderKind::OwnLocal);
        Ok(match outside {
            Some(outside) if is_own(&outside) => Some(outside),
            // The application's own reference is the better name, if little else hangs from it.
            Some(outside) if outside.cuts.len() == 1 => {
                let is_as_close =
                    |own: &Held| own.cuts.len() == 1 && own.bytes <= outside.bytes + outside.bytes / 4;
                held(Naming::Own)?.filter(is_as_close).or(Some(outside))
            }
            _ => outside.into_iter().chain(held(Naming::Any)?).min_by_key(|held| held.cuts.len()),
        })
    }

    fn held(self, pile: &Pile, Fence { mut holdings, inside }: Fence) -> Option<Held> {
        self.keep_outermost_locals(&mut holdings);
        holdings.sort_by_key(|holding| std::cmp::Reverse(holding.kind));
        let cuts = distinct(holdings.iter().map(|&holding| self.cut(holding, pile.objects.len() > 1)));
        let top = self
            .dominators(pile.objects[0])
            .take(inside.len())
            .filter(|above| inside.contains(above))
            .last()?;
        let bytes = self.strong_bytes(top).max(pile.strong_bytes);
        (1..=MOST_CUTS).contains(&cuts.len()).then_some(Held { holdings, cuts, bytes, top })
    }

    /// Returning from a frame also ends the frames that it called.
    fn keep_outermost_locals(self, holdings: &mut Vec<Holding>) {
        let mut outermost_by_thread: HashMap<ObjectId, u32> = HashMap::default();
        for holding in &*holdings {
            if let Some(depth) = self.depth(holding.source, holding.slot) {
                let outermost = outermost_by_thread.entry(holding.source).or_default();
                *outermost = depth.max(*outermost);
            }
        }
        holdings.retain(|holding| {
            self.depth(holding.source, holding.slot)
                .is_none_or(|at| at == outermost_by_thread[&holding.source])
        });
    }

    /// A reference to blame on the path to each of `objects`, or to a sample of them. The commonest is first.
    fn blamed(
        self,
        claim: &Claim,
        objects: &[ObjectId],
        holder: impl Fn(ObjectId) -> Option<ObjectId>,
    ) -> Vec<Holding> {
        let path = |object| std::iter::successors(Some(object), |&object| holder(object));
        let mut blamed: Vec<Holding> = if claim.aim == Aim::Pins {
            let loaders = self.loaders_of(claim);
            objects
                .iter()
                .take(MOST_FENCED)
                .filter_map(|&loader| self.pin(path(loader).collect(), &loaders))
                .collect()
        } else {
            let paths: Vec<Vec<Holding>> = sample(objects)
                .map(|object| self.named_along(path(object), Naming::Outside).take(64).collect())
                .collect();
            // A reference that many paths share leads to a container of the objects, and not just to one.
            let sharers = |holding: &Holding| paths.iter().filter(|path| path.contains(holding)).count();
            let blame = |path: &Vec<Holding>| {
                let near =
                    path.iter().find(|holding| sharers(holding) * 4 > paths.len() && sharers(holding) > 1);
                near.or(path.first()).copied()
            };
            paths.iter().filter_map(blame).collect()
        };
        let mut votes: HashMap<Cut, usize> = HashMap::default();
        blamed.iter().for_each(|&holding| *votes.entry(self.cut(holding, true)).or_default() += 1);
        blamed.sort_by_cached_key(|&holding| std::cmp::Reverse(votes[&self.cut(holding, true)]));
        if claim.aim != Aim::Pins {
            // The rare ones may lead to too few objects to matter. If not, the next search finds them again.
            let most = votes.values().copied().max().unwrap_or(0);
            blamed.retain(|&holding| votes[&self.cut(holding, true)] * 4 > most);
        }
        blamed
    }

    fn loaders_of(self, claim: &Claim) -> HashSet<Id> {
        let loaders = claim.pile.objects.iter().filter(|_| claim.aim == Aim::Pins);
        loaders.map(|&loader| self.linked.index.address(loader)).collect()
    }

    /// Whether it is one of the loaders, a class of theirs, or an instance of such a class.
    fn is_of(self, object: ObjectId, loaders: &HashSet<Id>) -> bool {
        let Linked { heap, index, .. } = self.linked;
        let class = index.described_class(object).unwrap_or(index.class(object));
        loaders.contains(&heap.classes[class].loader) || loaders.contains(&index.address(object))
    }

    /// The reference by which a path, given from its end, first enters the code of one of `loaders`.
    fn pin(self, path: Vec<ObjectId>, loaders: &HashSet<Id>) -> Option<Holding> {
        let linked = self.linked;
        let is_theirs = |&object: &ObjectId| self.is_of(object, loaders);
        let entry = path.iter().rposition(is_theirs)?;
        let root = *path.last()?;
        let ends_thread = linked.links.thread(root).and_then(|_| {
            let slot = linked.links.graph.edges(root).next()?.slot;
            Some(Holding { kind: HolderKind::Root, source: root, target: root, slot })
        });
        let mut named = self.named_along(path[entry..].iter().copied(), Naming::Outside).peekable();
        let nearest = named.peek().copied();
        // The platform's fields in between, as of a protection domain or a method, are only the way there.
        let is_telling = |holding: &Holding| {
            holding.kind != HolderKind::LibraryField || self.author(holding.source) != crate::Author::Platform
        };
        match named.find(is_telling).or(nearest) {
            Some(holding) if matches!(linked.via(holding.source, holding.slot), Via::Local(_)) => {
                if is_theirs(&root) || self.runs_code_of(root, loaders) { ends_thread } else { Some(holding) }
            }
            Some(holding) if holding.kind != HolderKind::Thread => Some(holding),
            _ => ends_thread,
        }
    }

    fn runs_code_of(self, thread: ObjectId, loaders: &HashSet<Id>) -> bool {
        let linked = self.linked;
        let task = linked.follow(thread, "target").or(linked.follow(thread, "holder.task"));
        let context = linked.follow(thread, "contextClassLoader").map(|loader| linked.index.address(loader));
        task.map(|task| linked.class(task).loader).into_iter().chain(context).any(|id| loaders.contains(&id))
    }
}

struct Prover<'a> {
    survey: Survey<'a>,
    progress: &'a dyn Progress,
    reach: Option<Reach<'a>>,
    /// How many more objects the searches may visit.
    visits: u64,
}

impl Prover<'_> {
    async fn search(&mut self, claim: &Claim) -> Result<Option<Held>, Stop> {
        let survey = self.survey;
        let linked = survey.linked;
        let pile = &claim.pile;
        let mut members = Bits::new(linked.links.graph.nodes())?;
        for &object in &pile.objects {
            members.insert(object);
        }
        let mut holdings = Vec::new();
        let mut cuts = if let Aim::Bytes(cuts) = &claim.aim { cuts.clone() } else { Vec::new() };
        let mut blamed = survey.blamed(claim, &pile.objects, |object| linked.links.marks.holder(object));
        for _ in 0..MOST_SEARCHES {
            if !matches!(claim.aim, Aim::Bytes(_)) {
                holdings.append(&mut blamed);
                survey.keep_outermost_locals(&mut holdings);
                let cut = |&holding: &Holding| match holding.kind {
                    HolderKind::Root => Cut::Thread(holding.source),
                    _ => survey
                        .cut(holding, holdings.iter().any(|other| survey.is_same_field(holding, *other))),
                };
                let more = distinct(holdings.iter().map(cut));
                let is_too_many = more.len() > MOST_CUTS && claim.aim != Aim::Pins;
                if is_too_many || more == cuts {
                    break;
                }
                cuts = more;
            }
            match self.lost_bytes(claim, &members, &cuts).await? {
                Ok(bytes) => return Ok(Some(Held { holdings, cuts, bytes, top: pile.objects[0] })),
                Err(reached) => {
                    let reach = self.reach.as_ref();
                    blamed = survey.blamed(claim, &reached, |object| reach?.holder(object));
                }
            }
        }
        Ok(None)
    }

    /// The bytes that the roots no longer reach after the cuts. If they reach too many of the claim's
    /// objects, the search ends early, and gives those.
    async fn lost_bytes(
        &mut self,
        claim: &Claim,
        members: &Bits,
        cuts: &[Cut],
    ) -> Result<Result<u64, Vec<ObjectId>>, Stop> {
        let survey = self.survey;
        let linked = survey.linked;
        let graph = &linked.links.graph;
        let pile = &claim.pile;
        let reach = match &mut self.reach {
            Some(reach) => reach,
            none => none.insert(Reach::with_paths(graph, &linked.links.marks)?),
        };
        let (weakest, mut lost) = match pile.is_soft() && claim.aim == Aim::Holders {
            true => (Strength::Soft, linked.live_bytes()),
            false => (Strength::Strong, linked.bytes_held(Strength::Strong)),
        };
        let exclusions = Exclusions::new(linked, cuts);
        let mut reached = Vec::new();
        let mut reached_bytes = 0;
        let visit = |object| {
            lost = lost.saturating_sub(linked.index.bytes(linked.heap, object));
            if members.has(object) {
                reached.push(object);
                reached_bytes += survey.live_bytes(object);
            }
            self.visits = self.visits.saturating_sub(1);
            let is_refuted = claim.aim == Aim::Holders && reached_bytes > pile.live_bytes / 10;
            if is_refuted || self.visits == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let is_cut = |source, slot| exclusions.cuts(linked.index, source, slot);
        let ended = reach.search(graph, linked.links.roots(), weakest, is_cut, visit, self.progress).await?;
        let are_pinned = claim.aim == Aim::Pins && reached.len() > pile.objects.len() / 10;
        Ok(if ended.is_break() || are_pinned { Err(reached) } else { Ok(lost) })
    }
}

impl Survey<'_> {
    /// Whether these are the same field of two objects.
    fn is_same_field(self, one: Holding, other: Holding) -> bool {
        let class = |holding: Holding| self.linked.index.class(holding.source);
        one.source != other.source && one.slot == other.slot && class(one) == class(other)
    }
}
