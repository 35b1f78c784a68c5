//! Runs one pass.

use std::cell::RefCell;
use std::rc::Rc;

use hg_analysis::{
    Authors, Found, LiveSizes, MarksAfterCuts, Matches, Merged, Namer, ObjectWeights, Retained, Survey,
    TextSearch, Texts, WasteFinder, prove, retained_by_sets,
};
use hg_graph::{Dominators, Strength, apart};
use hg_heap::{BatchReader, Heap, Linked, Links, Reader, Types};
use hg_protocol::{Activity, Problem, Search};
use hg_query::{Evaluator, Failure, parse};
use hg_source::BlockCache;

use super::breakdown::{Breaker, Plan};
use super::holder_totals::{totals_by_dominator, totals_by_path};
use super::{Done, Pass, Requester};
use crate::base::digests::{DigestKind, matcher};
use crate::base::error::Error;
use crate::base::host::Host;
use crate::base::progress::HostProgress;
use crate::base::scan::{other_readers, scan};
use crate::dump::Dump;
use crate::dump::analysis::{DominatorsResult, IndexResult};
use crate::open::Store;
use crate::words::cuts::cuts_named;
use crate::words::roots::root_note;

/// Tells which pass an outcome is of.
#[derive(Clone)]
pub(crate) struct PassTicket {
    pub(crate) requester: Requester,
    pass: Rc<Pass>,
}

impl PassTicket {
    /// False once its requester has asked for another pass.
    pub(crate) fn is_wanted(&self, dump: &Dump) -> bool {
        dump.analysis.passes.has(self.requester, &self.pass)
    }

    /// Puts the pass's result, or why it failed, in its place.
    pub(crate) fn keep(self, dump: &mut Dump, outcome: Result<Done, Error>) {
        let passes = &mut dump.analysis.passes;
        let outcome = match outcome {
            Err(Error::Pending | Error::Lacks(_)) => {
                passes.entry_by_requester.get_mut().remove(&self.requester);
                return;
            }
            Err(Error::Cancelled) => Err(Problem::new("The work for this view was cancelled.")),
            Err(Error::OutOfMemory) => Err(Problem::new("There is not enough memory left for this view.")),
            Err(Error::Unreadable(error)) => Err(crate::dump::unreadable(&dump.name, &error)),
            Err(Error::Problem(problem)) => Err(problem),
            Ok(done) => Ok(done),
        };
        if let Ok(Done::Holders(totals)) = &outcome {
            dump.holder_totals = Some(totals.clone());
        }
        passes.finish(self.requester, self.pass, outcome);
    }
}

/// The pass whose turn it is. It borrows nothing of its dump, so questions can be asked meanwhile.
pub(crate) struct NextPass {
    pub(crate) ticket: PassTicket,
    heap: Rc<Heap>,
    indexed: Rc<IndexResult>,
    links: Rc<Links>,
    dominators: Option<Rc<DominatorsResult>>,
    after_cuts: Option<Rc<MarksAfterCuts>>,
    types: Option<Rc<Types>>,
    store: Store,
}

impl NextPass {
    pub(crate) fn of(dump: &Dump) -> Option<NextPass> {
        let analysis = &dump.analysis;
        let (requester, pass) = analysis.passes.next()?;
        let store = dump.checked_store().map_err(|error| dump.explain(error).into_problem());
        Some(NextPass {
            heap: dump.heap.clone(),
            indexed: analysis.index.get()?.clone(),
            links: analysis.links()?.clone(),
            dominators: analysis.dominators.get().cloned(),
            after_cuts: match &*pass {
                Pass::MergedPaths { excluded, .. } => analysis.passes.after_cuts(excluded),
                _ => None,
            },
            types: matches!(*pass, Pass::Query(_) | Pass::Breakdown(_)).then(|| dump.types()),
            store,
            ticket: PassTicket { requester, pass },
        })
    }

    /// [`Error::Pending`] if its inputs have gone, and it has to be asked for again.
    pub(crate) async fn run(self, progress: HostProgress<'_, impl Host>) -> Result<Done, Error> {
        let run = Run {
            linked: Linked { heap: &self.heap, index: &self.indexed.index, links: &self.links },
            retained: self.dominators.as_ref().map(|result| &result.retained),
            after_cuts: self.after_cuts.as_deref(),
            types: self.types,
            store: self.store,
            file: &self.indexed.file,
            progress,
        };
        apart(run.pass(&self.ticket.pass)).await
    }
}

struct Run<'a, H> {
    linked: Linked<'a>,
    retained: Option<&'a Retained>,
    after_cuts: Option<&'a MarksAfterCuts>,
    types: Option<Rc<Types>>,
    store: Store,
    file: &'a RefCell<BlockCache>,
    progress: HostProgress<'a, H>,
}

impl<H: Host> Run<'_, H> {
    async fn pass(&self, pass: &Pass) -> Result<Done, Error> {
        let Run { linked, retained, after_cuts, ref progress, .. } = *self;
        let Linked { heap, index, .. } = linked;
        let paths = MarksAfterCuts::paths(after_cuts, linked);
        let objects = u64::from(index.objects());
        let tree = retained.map(|retained| &retained.tree);
        let has_path = |object| paths.marks.strength(object) != Strength::None;
        Ok(match (pass, tree) {
            (Pass::Sizes(sets, object_filter), _) => Done::Sizes(Rc::new(
                retained_by_sets(linked, sets, object_filter, progress.begin(Activity::Retain, 2 * objects))
                    .await?,
            )),
            (Pass::MarksAfterCuts(names), _) => {
                Done::MarksAfterCuts(Rc::new(apart(self.after(names)).await?))
            }
            (Pass::Waste, _) => {
                let mut finder = WasteFinder::new(linked)?;
                let rules = finder.rules()?;
                let progress = progress.begin(Activity::Scan, objects * 3 / 2);
                let take = |part| finder.add(part);
                apart(scan(index, self.store.clone()?, DigestKind::Hash, || rules.scanner(), take, progress))
                    .await?;
                Done::Waste(Rc::new(apart(finder.finish(progress)).await?))
            }
            (Pass::Search(search), _) => Done::Found(Rc::new(apart(self.search(search)).await?)),
            (Pass::Query(text), _) => return apart(self.query(text)).await,
            (_, None) => return Err(Error::Pending),
            (Pass::MergedPaths { excluded, .. }, _) if after_cuts.is_none() && !excluded.is_empty() => {
                return Err(Error::Pending);
            }
            (Pass::MergedPaths { classes, object_filter, .. }, Some(tree)) => {
                let mut is_chosen_by_class = vec![false; heap.classes.iter().len()];
                classes.iter().for_each(|class| is_chosen_by_class[class.index()] = true);
                let is_chosen = |object| {
                    is_chosen_by_class[index.class(object).index()]
                        && object_filter.has(object)
                        && has_path(object)
                };
                Done::Merged(Rc::new(
                    Merged::paths(paths, tree, is_chosen, progress.begin(Activity::Trace, objects)).await?,
                ))
            }
            (Pass::Breakdown(plan), Some(tree)) => return apart(self.breakdown(plan, tree)).await,
            (Pass::PathHolders, Some(tree)) => {
                let merged =
                    Merged::paths(paths, tree, has_path, progress.begin(Activity::Trace, objects)).await?;
                Done::PathHolders(Rc::new(totals_by_path(linked, &merged)))
            }
            (Pass::Holders, Some(tree)) => {
                let merged =
                    Merged::dominators(paths, tree, progress.begin(Activity::Trace, objects)).await?;
                let namer = &Namer::new(linked, Authors::by_name(linked));
                let survey = Survey { linked, tree, namer, sizes: &LiveSizes::default() };
                Done::Holders(Rc::new(totals_by_dominator(survey, &merged)))
            }
            (Pass::Prove(claims), Some(tree)) => {
                let survey = Survey { linked, tree, namer: &claims.namer, sizes: &claims.sizes };
                Done::Proofs(Rc::new(
                    apart(prove(survey, &claims.claims, progress.begin(Activity::Prove, objects))).await?,
                ))
            }
            (Pass::Icicle, Some(tree)) => Done::Merged(Rc::new(
                Merged::dominators(paths, tree, progress.begin(Activity::Trace, objects)).await?,
            )),
        })
    }

    async fn after(&self, names: &[String]) -> Result<MarksAfterCuts, Error> {
        let Linked { heap, index, links } = self.linked;
        let mut cuts = Vec::new();
        let mut unknown = Vec::new();
        for name in names {
            let file = &mut *self.file.borrow_mut();
            let named = cuts_named(self.linked, &mut Reader::new(heap, index, Some(links), file), name)?;
            unknown.extend(named.is_empty().then(|| name.clone()));
            cuts.extend(named);
        }
        let weights = ObjectWeights { heap, index, tree: self.retained.map(|retained| &retained.tree) };
        let progress = self.progress.begin(Activity::Mark, 2 * u64::from(index.objects()));
        Ok(MarksAfterCuts { unknown, ..MarksAfterCuts::new(self.linked, weights, &cuts, progress).await? })
    }

    async fn query(&self, text: &str) -> Result<Done, Error> {
        let Some((types, query)) = self.types.as_ref().zip(parse(text).ok()) else {
            return Err(Error::Pending);
        };
        let linked = self.linked;
        let root_kind = |object| Some(root_note(linked, object)?.kind);
        self.progress.begin(Activity::Query, u64::from(linked.index.objects()) * query.select_count() as u64);
        let evaluator = Evaluator::new(
            self.batch_reader()?,
            self.retained.map(|retained| &retained.tree),
            types,
            &root_kind,
        );
        match evaluator.run(&query).await {
            Ok(outcome) => Ok(Done::Query(Ok(Rc::new(outcome)))),
            Err(Failure::Fault(fault)) => Ok(Done::Query(Err(fault))),
            Err(Failure::Stop(error)) => Err(error.into()),
        }
    }

    async fn breakdown(&self, plan: &Plan, tree: &Dominators) -> Result<Done, Error> {
        let types = self.types.as_ref().ok_or(Error::Pending)?;
        let linked = self.linked;
        let root_kind = |object| Some(root_note(linked, object)?.kind);
        let breaker = Breaker {
            linked,
            tree,
            evaluator: Evaluator::new(self.batch_reader()?, Some(tree), types, &root_kind),
            progress: &self.progress,
            begin: &|activity, total| _ = self.progress.begin(activity, total),
        };
        match breaker.run(plan).await {
            Ok(found) => Ok(Done::Breakdown(Ok(Rc::new(found)))),
            Err(Failure::Fault(fault)) => Ok(Done::Breakdown(Err(Problem::new(fault.to_string())))),
            Err(Failure::Stop(error)) => Err(error.into()),
        }
    }

    fn batch_reader(&self) -> Result<BatchReader<'_>, Error> {
        let store = self.store.clone()?;
        let mut reader = BatchReader::new(self.linked, store.clone(), Some(&self.progress));
        reader.other_readers = other_readers(self.progress.host, store, DigestKind::UNUSED);
        Ok(reader)
    }

    async fn search(&self, search: &Search) -> Result<Found, Error> {
        let linked @ Linked { heap, index, .. } = self.linked;
        let find = matcher(search)?;
        let store = self.store.clone()?;
        let progress = self.progress.begin(Activity::Scan, 2 * u64::from(index.objects()));
        let mut texts = Texts::new(linked)?;
        let layout = texts.layout;
        let take = |part| texts.add(part);
        apart(scan(index, store.clone(), DigestKind::UNUSED, || layout.scanner(), take, progress)).await?;
        let kind = DigestKind::Match { search: search.clone(), is_big_endian: heap.has_big_endian_text() };
        let search = TextSearch { linked, texts };
        let mut matches = Matches::new(linked)?;
        apart(scan(index, store, kind, || search.searcher(), |part| matches.add(part), progress)).await?;
        Ok(search.finish(matches, |text| find(text, 0).is_some(), &mut self.batch_reader()?).await?)
    }
}
