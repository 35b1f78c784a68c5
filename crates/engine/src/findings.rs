//! What to fix: a dump's piles and known patterns, ranked with the findings of the other files.
//!
//! Each rule gives *leads*. One pass finds the cuts that prove them, and only then are they put into words.

mod android;
mod blame;
mod case;
mod finalizers;
mod frameworks;
mod growth;
mod kinship;
mod loaders;
mod native;
mod origins;
mod out_of_memory;
mod picture;
mod piles;
mod ranking;
mod thread_locals;
mod threads;
mod unseen;

use std::rc::Rc;

use hg_analysis::{Authors, Claim, LiveSizes, Namer, Proof, Survey};
use hg_heap::Reader;
use hg_protocol::{
    Diagnosis, Evidence, Finding, FindingKind, RankedFinding, Runtime, Severity, Suspect, Wording,
};
use hg_vm::Facts;

use crate::base::catalog::Catalog;
use crate::base::error::Error;
use crate::dump::Dump;
use crate::dump::passes::{Claims, Done, Pass, Requester};
use crate::vm_views::memory::allocations::survivors::Recording;
use blame::Blame;
use case::Case;
pub(crate) use growth::Baseline;
use kinship::Process;
pub(crate) use kinship::is_of_other_process;
use origins::Origins;
pub(crate) use ranking::merge;

/// Something that may be a finding, once it is known what holds it.
trait Lead {
    fn claim(&self, case: &Case) -> Claim;

    /// `None` if it turns out to be nothing.
    fn draft(&self, case: &Case, blame: &Blame) -> Option<Draft>;

    /// Whether it is a finding even if another lead explains it.
    fn stands_alone(&self) -> bool {
        false
    }

    /// A sentence for the finding of another lead that explains this one.
    fn as_part(&self, _case: &Case) -> Option<String> {
        None
    }
}

/// A finding that has not been ranked yet.
struct Draft {
    ranked: RankedFinding,
    /// How bad it is among those of its severity, in bytes or the like of them.
    weight: u64,
    suspect: Option<Suspect>,
    /// Its details name a pile inside it already. Only the first, which is the largest, is named.
    has_part: bool,
}

impl Draft {
    fn new(kind: FindingKind, severity: Severity, wording: Wording, evidence: Option<Evidence>) -> Draft {
        Draft {
            ranked: Finding::new(kind, severity, wording, evidence).into(),
            weight: 0,
            suspect: None,
            has_part: false,
        }
    }

    /// Whether `inner` may be dropped for it. Not if that is graver, or tells of growth and this only of
    /// size.
    fn can_speak_for(&self, inner: &Draft) -> bool {
        let [own, inner] = [self, inner].map(|draft| &draft.ranked.finding);
        own.severity <= inner.severity
            && (own.kind, inner.kind) != (FindingKind::Suspect, FindingKind::HeapGrowth)
    }

    fn with_bytes(mut self, bytes: u64) -> Draft {
        self.ranked.bytes = Some(bytes);
        Draft { weight: bytes, ..self }
    }

    fn with_blame(mut self, blame: &Blame) -> Draft {
        self.ranked.cuts = blame.cuts.clone();
        self.with_bytes(blame.bytes)
    }
}

/// What a verdict takes besides the dump.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    /// How the names of the application's classes start, if the user has said.
    pub(crate) own_prefixes: &'a [String],
    pub(crate) baseline: Option<Baseline<'a>>,
    /// One for each process that has allocation samples.
    pub(crate) recordings: &'a [Recording<'a>],
    /// The number of each process that the other files tell of, with its runs.
    pub(crate) processes: &'a [(usize, Vec<&'a Facts>)],
}

pub(crate) fn heap_diagnosis(
    dump: &Dump,
    catalog: Catalog,
    reader: &mut Reader,
    context: Context,
) -> Result<Diagnosis, Error> {
    let linked = catalog.linked()?;
    let tree = &catalog.dominators()?.tree;
    let notes = context
        .own_prefixes
        .iter()
        .filter(|prefix| !Authors::is_known(linked, prefix))
        .map(|prefix| format!("No class starts with `{prefix}`, so that is ignored."))
        .collect();
    let namer = Rc::new(Namer::new(linked, Authors::new(linked, reader, context.own_prefixes)?));
    let earlier = dump.analysis.passes.claims().filter(|earlier| earlier.namer == namer);
    let sizes = match &earlier {
        Some(earlier) => earlier.sizes.clone(),
        None => Rc::new(LiveSizes::new(linked, tree)?),
    };
    let survey = Survey { linked, tree, namer: &namer, sizes: &sizes };
    let piles = earlier.map_or_else(|| survey.piles().map(Rc::new), |earlier| Ok(earlier.piles.clone()))?;
    let case = Case::new(dump, catalog, survey, reader.reborrow(), context.baseline);

    // A lead takes in the later ones that it explains, so the most telling come first.
    let mut leads = android::leads(&case);
    leads.extend(loaders::leads(&case));
    leads.extend(thread_locals::leads(&case));
    leads.extend(threads::leads(&case));
    leads.extend(piles::leads(&case, &piles));
    let claims: Vec<Claim> = leads.iter().map(|lead| lead.claim(&case)).collect();
    let proofs = proofs(
        dump,
        survey,
        Claims { namer: namer.clone(), sizes: sizes.clone(), piles, claims: claims.clone() },
    )?;

    let process =
        context.processes.first().and_then(|_| case.read(|reader| Process::of(dump, catalog, reader)));
    let origins = process.as_ref().and_then(|process| Origins::new(&case, process, context.recordings));
    let is_other = |runs: &[&Facts]| process.as_ref().is_some_and(|own| own.is_none_of(runs));
    let others = context.processes.iter().filter(|(_, runs)| is_other(runs));
    let other_processes = Vec::from_iter(others.map(|&(number, _)| number));
    let mut drafts: Vec<Option<Draft>> = Vec::new();
    let mut suspects = Vec::new();
    for ((lead, claim), proof) in leads.iter().zip(&claims).zip(proofs.iter()) {
        let blame = Blame::new(&case, claim, proof);
        let mut draft = lead.draft(&case, &blame);
        // One cause is one finding: where another's cuts free this lead too, it becomes a sentence there.
        if let Proof::Within(outer) = *proof
            && !lead.stands_alone()
            && let Some(outer) = &mut drafts[outer]
            && draft.as_ref().is_none_or(|inner| outer.can_speak_for(inner))
        {
            let inner = draft.take().and_then(|inner| inner.suspect).filter(|_| outer.suspect.is_none());
            let is_news =
                |inner: &Suspect| !outer.ranked.finding.summary.contains(&format!("`{}`", inner.held_by));
            let is_first_part =
                inner.as_ref().is_some_and(is_news) && !std::mem::replace(&mut outer.has_part, true);
            if let Some(sentence) = lead.as_part(&case).filter(|_| is_first_part) {
                outer.ranked.finding.add_details(&sentence);
            }
            suspects.extend(inner);
        }
        if let Some((origins, draft)) = origins.as_ref().zip(draft.as_mut()) {
            origins.add_to(&case, draft, &[&claim.pile.objects[..], &[blame.top]].concat());
        }
        draft.iter_mut().for_each(|draft| picture::draw(&case, &claim.pile, &blame, &mut draft.ranked));
        drafts.push(draft);
    }
    let mut drafts: Vec<Draft> = drafts.into_iter().flatten().collect();
    drafts.extend(out_of_memory::finding(&case));
    let backlog = finalizers::finding(&case);
    drafts.extend(unseen::findings(&case, backlog.is_some()));
    drafts.extend(backlog);
    drafts.extend(native::findings(&case));
    suspects.extend(drafts.iter_mut().filter_map(|draft| draft.suspect.take()));
    suspects.sort_by_key(|suspect| std::cmp::Reverse(suspect.retained_bytes));
    let compared_with = context.baseline.map(|baseline| baseline.name.into());
    case.finish()?;
    Ok(Diagnosis {
        suspects,
        findings: ranking::ranked(drafts),
        covers_heap: true,
        compared_with,
        notes,
        over_time: None,
        is_of_other_process: !other_processes.is_empty() && other_processes.len() == context.processes.len(),
        other_processes,
        checked: checked(linked.heap.runtime, context.baseline.is_some()),
        is_partial: dump.is_partial(),
    })
}

fn checked(runtime: Runtime, has_baseline: bool) -> Vec<String> {
    let always = [
        "Whatever keeps a tenth of the heap",
        "Class loaders that outlive their use",
        "Stale thread locals",
        "Piled-up threads and long queues",
        "Finalizers and direct buffers",
        "A thread that ran out of memory",
    ];
    let android = (runtime != Runtime::Jvm).then_some("Destroyed activities and fragments");
    let growth = has_baseline.then_some("Growth since the earlier dump");
    always.into_iter().chain(android).chain(growth).map(String::from).collect()
}

/// If the pass was cancelled or failed, the findings say only what needs no proof.
fn proofs(dump: &Dump, survey: Survey, claims: Claims) -> Result<Rc<Vec<Proof>>, Error> {
    if claims.claims.is_empty() {
        return Ok(Rc::default());
    }
    let claims = Rc::new(claims);
    match dump.analysis.passes.want(Requester::Findings, Pass::Prove(claims.clone())) {
        Ok(Some(Done::Proofs(proofs))) => Ok(proofs),
        Ok(_) => Err(Error::Pending),
        Err(_) => Ok(Rc::new(claims.claims.iter().map(|claim| survey.unproven(claim)).collect())),
    }
}
