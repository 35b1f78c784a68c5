//! What each of many groups of nodes retains as a whole.
//!
//! The dominator tree cannot tell: two members may hold a node between them that neither holds alone. A group
//! retains a node if every path to that node passes through a member.
//!
//! This is an iterative dataflow analysis (Kildall, "A Unified Approach to Global Program Optimization",
//! 1973). It solves the equation for dominators (Cooper, Harvey and Kennedy, "A Simple, Fast Dominance
//! Algorithm", 2001) with groups in place of nodes: a node's set is its own groups, united with the
//! intersection of its referrers' sets. Each set starts as that of one path, and shrinks until nothing
//! changes.
//!
//! On some graphs that takes quadratic time, so the work has a budget. Past it, a node's set is that of its
//! dominators' groups, which is part of the true one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::{swap, take};

use foldhash::HashMap;

use crate::bits::Bits;
use crate::label_sets::{EMPTY, LabelSets};
use crate::order::Sorter;
use crate::{
    Cells, Dominators, Graph, Loader, Marks, Node, OutOfMemory, Progress, Saver, Stop, Ticker, Weight,
    filled, push,
};

const UNSEEN: u32 = u32::MAX;
/// A breadth-first level with this many junctions is split up by kind.
const WIDE_LEVEL: usize = 256;
/// The budget, in the steps of [`LabelSets`]: about half a second, and several times what a dominator tree
/// takes.
const FREE_STEPS: u64 = 100_000_000;
const STEPS_PER_NODE: u64 = 200;
const STEPS_PER_VISIT: u64 = 12;
const VISITS_AT_ONCE: usize = 1 << 12;

/// Which nodes are in which groups, given as the groups of each kind of node. Groups may overlap.
pub struct Groups {
    pub count: usize,
    pub groups_by_kind: Vec<Vec<u32>>,
}

pub struct RetainedByGroup {
    pub retained_by_group: Vec<Weight>,
    /// False if some path passes through too many groups to track, or the work ran over its budget. The
    /// figures are then lower bounds.
    pub is_exact: bool,
}

/// Reports two to four steps of progress per node, and takes 4 bytes per node while it runs.
pub async fn retained_by_groups(
    graph: &Graph,
    marks: &Marks,
    groups: &Groups,
    kind: impl Fn(Node) -> u32,
    bytes: impl Fn(Node) -> u64,
    progress: &dyn Progress,
) -> Result<RetainedByGroup, Stop> {
    let exact = by_dataflow(graph, marks, groups, &kind, progress).await?;
    let is_within_budget = exact.is_some();
    let (set_by_node, labels) = match exact {
        Some(exact) => exact,
        None => by_dominators(graph, marks, groups, &kind, progress).await?,
    };
    let sets = &labels.sets;
    let mut weight_by_set = filled(Weight::default(), sets.len())?;
    for range in crate::parallel::ranges(graph.nodes() as u32) {
        for node in range.map(Node) {
            if let set @ 1.. = set_by_node.get(node.index()) {
                weight_by_set[set as usize] += Weight { bytes: bytes(node), nodes: 1 };
            }
        }
        progress.advance(0).await?;
    }
    let mut retained_by_group = vec![Weight::default(); groups.count];
    // A set comes after the one that it extends, so going backwards finishes each sum before it is used.
    for (number, set) in sets.iter().enumerate().skip(1).rev() {
        let weight = weight_by_set[number];
        retained_by_group[set.label as usize] += weight;
        weight_by_set[set.rest as usize] += weight;
    }
    Ok(RetainedByGroup { retained_by_group, is_exact: is_within_budget && !labels.has_overflowed })
}

/// Each node's set. `None` if that is past the budget.
async fn by_dataflow<'a>(
    graph: &'a Graph,
    marks: &'a Marks,
    groups: &'a Groups,
    kind: impl Fn(Node) -> u32,
    progress: &dyn Progress,
) -> Result<Option<(Cells, LabelSets<'a>)>, Stop> {
    let mut flow = Flow {
        graph,
        marks,
        kind,
        set_by_node: Cells::filled_gradually(UNSEEN, graph.nodes(), progress).await?,
        labels: LabelSets::new(groups.count, &groups.groups_by_kind)?,
        pending: Vec::new(),
        this_level: Vec::new(),
        next_level: Vec::new(),
        postponed: BinaryHeap::new(),
        sorter: Sorter::new(graph.nodes())?,
        next_round: Vec::new(),
        waiting: Bits::new(graph.nodes())?,
        done: Bits::new(graph.nodes())?,
        unfinished: None,
    };
    for &top in &marks.tops {
        flow.set_by_node.set(top.index(), flow.labels.with_kind(EMPTY, (flow.kind)(top))?);
        push(&mut flow.next_round, top)?;
    }
    let budget = FREE_STEPS + STEPS_PER_NODE * graph.nodes() as u64;
    let mut ticker = Ticker::new(progress);
    let mut passed = Vec::new();
    while !flow.next_round.is_empty() {
        flow.start_round(&mut passed);
        while let visits @ 1.. = flow.batch(&mut passed)? {
            flow.labels.steps += STEPS_PER_VISIT * visits as u64;
            if flow.labels.steps > budget {
                return Ok(None);
            } else if ticker.steps(visits) || flow.unfinished.is_some() {
                ticker.pause().await?;
            }
        }
    }
    Ok(Some((flow.set_by_node, flow.labels)))
}

/// For each node, the set of its own groups and those of its dominators.
async fn by_dominators<'a>(
    graph: &Graph,
    marks: &Marks,
    groups: &'a Groups,
    kind: impl Fn(Node) -> u32,
    progress: &dyn Progress,
) -> Result<(Cells, LabelSets<'a>), Stop> {
    let tree = Dominators::new(graph, marks, |_, bytes| bytes.fill(0), None, progress).await?;
    let mut set_by_node = Cells::filled(UNSEEN, graph.nodes(), graph.nodes())?;
    let mut labels = LabelSets::new(groups.count, &groups.groups_by_kind)?;
    let mut ticker = Ticker::new(progress);
    let mut pending = Vec::new();
    for node in (0..graph.nodes() as u32).map(Node) {
        let mut above = Some(node);
        while let Some(node) = above.filter(|node| set_by_node.get(node.index()) == UNSEEN) {
            push(&mut pending, node)?;
            above = tree.dominator(marks, node);
        }
        let mut set = above.map_or(EMPTY, |above| set_by_node.get(above.index()));
        while let Some(node) = pending.pop() {
            set = labels.with_kind(set, kind(node))?;
            set_by_node.set(node.index(), set);
            if ticker.step() {
                ticker.pause().await?;
            }
        }
    }
    Ok((set_by_node, labels))
}

/// The sets and worklists of the analysis. A junction passes its set on at most once in a round, so that
/// several changes to it travel down together.
struct Flow<'a, K> {
    graph: &'a Graph,
    marks: &'a Marks,
    kind: K,
    set_by_node: Cells,
    labels: LabelSets<'a>,
    /// Nodes with one referrer are taken depth first, since they tend to lie next to it.
    pending: Vec<Node>,
    /// Junctions are taken breadth first, since a short first path makes a small first set.
    this_level: Vec<Node>,
    next_level: Vec<Node>,
    /// The parts of wide levels, the smallest first.
    postponed: BinaryHeap<Reverse<(usize, Vec<Node>)>>,
    /// Junctions whose sets shrank after they were passed on in this round.
    next_round: Vec<Node>,
    sorter: Sorter,
    /// The junctions that are on some worklist.
    waiting: Bits,
    /// The junctions that have passed their sets on in this round.
    done: Bits,
    /// A huge array takes several batches, or what people wait for could not go first.
    unfinished: Option<Visit<'a>>,
}

/// A node whose set is being passed on, with the entries that it has left.
struct Visit<'a> {
    node: Node,
    set: u32,
    entries: &'a [u32],
    pending_before: usize,
}

impl<'a, K: Fn(Node) -> u32> Flow<'a, K> {
    /// `passed` lists the junctions that passed their sets on in the last round.
    fn start_round(&mut self, passed: &mut Vec<Node>) {
        passed.drain(..).for_each(|node| self.done.remove(node));
        self.this_level = take(&mut self.next_round);
        self.sorter.sort(&mut self.this_level, 0);
        // Small sets go first: they lie nearer the roots, and what they lose the others will lose too.
        self.this_level.sort_by_cached_key(|node| {
            Reverse(self.labels.sets[self.set_by_node.get(node.index()) as usize].len)
        });
    }

    /// Picks the next junctions to work on. A wide level is split by kind, and large parts are postponed: the
    /// small ones may yet shrink their sets, which would mean doing them again.
    fn start_level(&mut self) -> Result<(), OutOfMemory> {
        if self.next_level.len() >= WIDE_LEVEL {
            self.sorter.sort(&mut self.next_level, 0);
            let mut junctions_by_kind: HashMap<u32, Vec<Node>> = HashMap::default();
            for junction in take(&mut self.next_level) {
                push(junctions_by_kind.entry((self.kind)(junction)).or_default(), junction)?;
            }
            self.postponed.extend(
                junctions_by_kind.into_values().map(|junctions| Reverse((junctions.len(), junctions))),
            );
        }
        if !self.next_level.is_empty() {
            swap(&mut self.this_level, &mut self.next_level);
        } else if let Some(Reverse((_, junctions))) = self.postponed.pop() {
            self.this_level = junctions;
        }
        Ok(())
    }

    /// Passes on the sets of up to [`VISITS_AT_ONCE`] nodes, and returns how many. 0 ends the round.
    #[inline(never)]
    fn batch(&mut self, passed: &mut Vec<Node>) -> Result<usize, OutOfMemory> {
        let graph = self.graph;
        let marks = self.marks;
        for steps in 0..VISITS_AT_ONCE {
            let visit =
                if self.unfinished.is_some() { self.unfinished.take() } else { self.next_visit(passed)? };
            let Some(Visit { node, set, entries, pending_before }) = visit else { return Ok(steps) };
            let strength = marks.strength(node);
            let (left, entries) = entries.split_at(entries.len().saturating_sub(Ticker::BATCH));
            for &entry in entries.iter().rev() {
                if let Some((target, own)) = graph.decode(node, entry)
                    && marks.counts(strength, own, target)
                {
                    self.offer(set, target)?;
                }
            }
            if !left.is_empty() {
                self.unfinished = Some(Visit { node, set, entries: left, pending_before });
                return Ok(steps + 1);
            }
            self.sorter.sort(&mut self.pending, pending_before);
        }
        Ok(VISITS_AT_ONCE)
    }

    #[inline(always)]
    fn next_visit(&mut self, passed: &mut Vec<Node>) -> Result<Option<Visit<'a>>, OutOfMemory> {
        let node = match self.pending.pop() {
            Some(node) => node,
            None => {
                if self.this_level.is_empty() {
                    self.start_level()?;
                }
                let Some(junction) = self.this_level.pop() else { return Ok(None) };
                self.waiting.remove(junction);
                self.done.insert(junction);
                push(passed, junction)?;
                junction
            }
        };
        let set = self.set_by_node.get(node.index());
        Ok(Some(Visit { node, set, entries: self.graph.entries(node), pending_before: self.pending.len() }))
    }

    /// Meets `node`'s set with the `set` of one referrer, and queues the node if that changed it.
    #[inline(always)]
    fn offer(&mut self, set: u32, node: Node) -> Result<(), OutOfMemory> {
        let old = self.set_by_node.get(node.index());
        let is_junction = self.marks.junctions.has(node);
        let mut new = self.labels.with_kind(set, (self.kind)(node))?;
        if is_junction && old != UNSEEN {
            new = self.labels.intersect(old, new)?;
        }
        if new == old {
            return Ok(());
        }
        self.set_by_node.set(node.index(), new);
        if !is_junction {
            return push(&mut self.pending, node);
        }
        if self.waiting.insert(node) {
            push(if self.done.has(node) { &mut self.next_round } else { &mut self.next_level }, node)?;
        }
        Ok(())
    }
}

impl RetainedByGroup {
    pub fn save(&self, out: &mut Saver) -> std::io::Result<()> {
        out.all(self.retained_by_group.iter().map(|weight| [weight.bytes, weight.nodes.into()]))?;
        out.all([u64::from(self.is_exact)])
    }

    pub async fn load(input: &mut Loader<'_>) -> Result<RetainedByGroup, Stop> {
        let weight = |[bytes, nodes]: [u64; 2]| Weight { bytes, nodes: nodes as u32 };
        let retained_by_group = input.column().await?.into_iter().map(weight).collect();
        Ok(RetainedByGroup { retained_by_group, is_exact: input.numbers().await? == [1] })
    }
}
