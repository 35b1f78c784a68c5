//! Passes over the whole graph that only some views need. A question notes what it lacks and is answered
//! without it; the host has the pass run, and asks again.

pub(crate) mod breakdown;
pub(crate) mod holder_totals;
pub(crate) mod run;
pub(crate) mod sizer;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use hg_analysis::{Claim, Found, LiveSizes, MarksAfterCuts, Merged, Namer, ObjectSet, Pile, Proof, Waste};
use hg_graph::RetainedByGroup;
use hg_heap::{ClassId, ObjectFilter};
use hg_protocol::{Phase, Problem, QueryFault, RetainedSize, Search};
use hg_query::Outcome;

use super::Dump;
use crate::base::catalog::group_size;
use crate::base::error::Error;
use breakdown::{Breakdown, Plan};
use holder_totals::HolderTotals;

/// Past this many, the sizes of earlier views are forgotten.
const MOST_SIZES: usize = 100_000;

/// Who wants a pass. Each has one at a time, and a new one stops the last. The first here is served first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Requester {
    MarksAfterCuts,
    Query,
    Breakdown,
    MergedPaths,
    Classes,
    Loaders,
    Selection,
    Findings,
    Icicle,
    Search,
    Waste,
    Holders,
    PathHolders,
}

#[derive(PartialEq)]
pub(crate) enum Pass {
    Sizes(Vec<ObjectSet>, ObjectFilter),
    Query(String),
    Breakdown(Plan),
    MarksAfterCuts(Vec<String>),
    MergedPaths { classes: Vec<ClassId>, object_filter: ObjectFilter, excluded: Vec<String> },
    Icicle,
    Waste,
    Search(Search),
    Holders,
    PathHolders,
    Prove(Rc<Claims>),
}

/// What the findings would like to say, and the rules that they go by.
pub(crate) struct Claims {
    pub(crate) namer: Rc<Namer>,
    pub(crate) sizes: Rc<LiveSizes>,
    /// The heap's own, by those rules. They are kept so that the findings need not look for them again.
    pub(crate) piles: Rc<Vec<Pile>>,
    pub(crate) claims: Vec<Claim>,
}

impl PartialEq for Claims {
    /// In one analysis the sizes are always the same, and the piles follow from the namer.
    fn eq(&self, other: &Self) -> bool {
        self.namer == other.namer && self.claims == other.claims
    }
}

#[derive(Clone)]
pub(crate) enum Done {
    Sizes(Rc<RetainedByGroup>),
    MarksAfterCuts(Rc<MarksAfterCuts>),
    Merged(Rc<Merged>),
    Waste(Rc<Waste>),
    Found(Rc<Found>),
    Holders(Rc<HolderTotals>),
    PathHolders(Rc<HolderTotals>),
    Proofs(Rc<Vec<Proof>>),
    Query(Result<Rc<Outcome>, QueryFault>),
    Breakdown(Result<Rc<Breakdown>, Problem>),
}

struct Entry {
    pass: Rc<Pass>,
    outcome: Option<Result<Done, Problem>>,
}

#[derive(Default)]
pub(crate) struct Passes {
    entry_by_requester: RefCell<BTreeMap<Requester, Entry>>,
    /// One for the objects of each strength, one for all objects, and one for the latest subset.
    size_by_set: [Option<(ObjectFilter, HashMap<ObjectSet, RetainedSize>)>; 6],
}

pub(super) fn filter_place(object_filter: &ObjectFilter) -> usize {
    match object_filter {
        ObjectFilter::Held(strength, _) => *strength as usize,
        ObjectFilter::All => 4,
        ObjectFilter::Subset(_) => 5,
    }
}

impl Passes {
    /// `None` until it is done.
    pub(crate) fn want(&self, requester: Requester, pass: Pass) -> Result<Option<Done>, Problem> {
        let mut entries = self.entry_by_requester.borrow_mut();
        match entries.get(&requester).filter(|entry| *entry.pass == pass) {
            Some(entry) => entry.outcome.clone().transpose(),
            None => {
                entries.insert(requester, Entry { pass: Rc::new(pass), outcome: None });
                Ok(None)
            }
        }
    }

    /// The last that the findings made.
    pub(crate) fn claims(&self) -> Option<Rc<Claims>> {
        match &*self.entry_by_requester.borrow().get(&Requester::Findings)?.pass {
            Pass::Prove(claims) => Some(claims.clone()),
            _ => None,
        }
    }

    pub(crate) fn failure(&self) -> Option<Problem> {
        self.entry_by_requester.borrow().values().find_map(|entry| entry.outcome.clone()?.err())
    }

    /// Lets the next questions ask again for what was cancelled or failed. False if nothing was.
    pub(crate) fn forget_failures(&mut self) -> bool {
        let failed = |_: &Requester, entry: &mut Entry| matches!(entry.outcome, Some(Err(_)));
        self.entry_by_requester.get_mut().extract_if(.., failed).count() > 0
    }

    pub(crate) fn has_waiting(&self) -> bool {
        self.next().is_some()
    }

    /// Whether the verdict or its picture waits.
    pub(crate) fn has_urgent(&self) -> bool {
        let entries = self.entry_by_requester.borrow();
        let waits = |requester| entries.get(requester).is_some_and(|entry| entry.outcome.is_none());
        [Requester::Findings, Requester::Icicle].iter().any(waits)
    }

    fn next(&self) -> Option<(Requester, Rc<Pass>)> {
        let entries = self.entry_by_requester.borrow();
        entries
            .iter()
            .find(|(_, entry)| entry.outcome.is_none())
            .map(|(&requester, entry)| (requester, entry.pass.clone()))
    }

    fn has(&self, requester: Requester, pass: &Rc<Pass>) -> bool {
        self.entry_by_requester.borrow().get(&requester).is_some_and(|entry| Rc::ptr_eq(&entry.pass, pass))
    }

    fn after_cuts(&self, excluded: &[String]) -> Option<Rc<MarksAfterCuts>> {
        let entries = self.entry_by_requester.borrow();
        let Entry { pass, outcome: Some(Ok(Done::MarksAfterCuts(after_cuts))) } =
            entries.get(&Requester::MarksAfterCuts)?
        else {
            return None;
        };
        matches!(&**pass, Pass::MarksAfterCuts(own) if own == excluded).then(|| after_cuts.clone())
    }

    fn finish(&mut self, requester: Requester, pass: Rc<Pass>, outcome: Result<Done, Problem>) {
        let entries = self.entry_by_requester.get_mut();
        if let (Pass::Sizes(sets, object_filter), Ok(Done::Sizes(by_group))) = (&*pass, &outcome) {
            let known = &mut self.size_by_set[filter_place(object_filter)];
            known.take_if(|(own, _)| own != object_filter);
            let (_, sizes) = known.get_or_insert_with(|| (object_filter.clone(), HashMap::default()));
            // Only a change of view forgets, or two requesters could undo each other's work for ever.
            if sizes.len() > MOST_SIZES && requester == Requester::Classes {
                sizes.retain(|set, _| !set.loaders.is_empty() || set.classes.len() == 1);
            }
            sizes.extend(
                sets.iter().enumerate().map(|(group, set)| (set.clone(), group_size(by_group, group))),
            );
            entries.remove(&requester);
            return;
        }
        let is_cancelled_too = |entry: &&mut Entry| entry.outcome.is_none() && outcome.is_err();
        entries.values_mut().filter(is_cancelled_too).for_each(|entry| entry.outcome = Some(outcome.clone()));
        entries.insert(requester, Entry { pass, outcome: Some(outcome) });
    }
}

/// `None` if nothing is excluded.
pub(crate) fn marks_after_cuts(
    dump: &Dump,
    excluded: &[String],
) -> Result<Option<Rc<MarksAfterCuts>>, Error> {
    dump.analysis.require(Phase::Link)?;
    if excluded.is_empty() {
        return Ok(None);
    }
    match dump.analysis.passes.want(Requester::MarksAfterCuts, Pass::MarksAfterCuts(excluded.to_vec()))? {
        Some(Done::MarksAfterCuts(after_cuts)) => Ok(Some(after_cuts)),
        _ => Err(Error::Pending),
    }
}

pub(crate) fn path_holders(dump: &Dump) -> Result<Rc<HolderTotals>, Error> {
    dump.analysis.require(Phase::Dominators)?;
    match dump.analysis.passes.want(Requester::PathHolders, Pass::PathHolders)? {
        Some(Done::PathHolders(totals)) => Ok(totals),
        _ => Err(Error::Pending),
    }
}

pub(crate) fn merged_tree(dump: &Dump, requester: Requester, pass: Pass) -> Result<Rc<Merged>, Error> {
    dump.analysis.require(Phase::Dominators)?;
    match dump.analysis.passes.want(requester, pass)? {
        Some(Done::Merged(merged)) => Ok(merged),
        _ => Err(Error::Pending),
    }
}
