//! Finds the junctions' dominators by Semi-NCA (Georgiadis, Tarjan and Werneck, "Finding Dominators in
//! Practice", 2006). That computes semidominators as Lengauer and Tarjan do ("A Fast Algorithm for Finding
//! Dominators in a Flowgraph", 1979), and then each dominator as a nearest common ancestor.
//!
//! It is adapted to save memory. Most nodes have one referrer, which is their dominator, so they get no row
//! here. They can still dominate a junction. But a dominator is an ancestor in the depth-first walk, so two
//! candidates can be compared by their levels.
//!
//! The junctions are settled in two *stages*, the late ones first. Most edges lead to the few early ones, and
//! can then be evaluated in the order of their sources.

use std::ops::Range;

use crate::back_edges::BackEdges;
use crate::memory::Paged;
use crate::survey::{OUTSIDE, Rows, Survey};
use crate::{Cells, OutOfMemory, Progress, Stop, Ticker, batches, with_room};

/// Each junction's immediate dominator, by the junction's rank.
pub(crate) async fn junction_dominators(
    survey: Survey,
    junctions: usize,
    nodes: usize,
    progress: &dyn Progress,
) -> Result<Vec<u32>, Stop> {
    let mut ticker = Ticker::new(progress);
    let Rows { count: rows, number_by_rank, above, level, semi, semi_node, edges } =
        survey.into_rows(junctions, nodes, &mut ticker).await?;
    let column = || Cells::scratch(rows, nodes);
    let mut forest =
        Forest { above, semi, semi_node, ancestor: column()?, least: column()?, path: Paged::new() };
    let mut end = rows as u32;
    for edges in [edges.late, edges.early] {
        let first = edges.first_target.min(end);
        forest.settle(edges, first..end, nodes, &mut ticker).await?;
        end = first;
    }

    let Forest { above, semi, semi_node, ancestor: jump, least: height, .. } = forest;
    let mut tree = Tree { level, up: above, jump, height, dominator: semi, dominator_node: semi_node };
    tree.height.set(0, 0);
    for junctions in batches(1..rows as u32) {
        tree.attach_all(junctions.clone());
        if ticker.steps(junctions.len()) {
            ticker.pause().await?;
        }
    }
    let Tree { dominator_node, .. } = { tree };
    let mut dominators = with_room(junctions)?;
    dominators.extend((0..junctions).map(|rank| dominator_node.get(number_by_rank.get(rank) as usize)));
    Ok(dominators)
}

/// Lengauer and Tarjan's link-eval forest with path compression, over the junctions that are done.
struct Forest {
    above: Cells,
    semi: Cells,
    semi_node: Cells,
    /// It is 0 until the junction is done.
    ancestor: Cells,
    /// The junction with the least semidominator on the way up to the `ancestor`, which is left out. To save
    /// a column, it says where a junction's sources start until that junction is done, and is 0 before its
    /// stage.
    least: Cells,
    path: Paged<u32>,
}

impl Forest {
    /// Finds the semidominators of a stage's junctions, last first. All later ones must be done.
    async fn settle(
        &mut self,
        edges: BackEdges,
        stage: Range<u32>,
        nodes: usize,
        ticker: &mut Ticker<'_>,
    ) -> Result<(), Stop> {
        let (sources, mut end) = self.sort_by_target(edges, stage.clone(), nodes, ticker).await?;
        for junctions in batches(stage).rev() {
            let start = self.settle_batch(junctions.clone(), &sources, end)?;
            if ticker.steps(junctions.len() + end - start) {
                ticker.pause().await?;
            }
            end = start;
        }
        Ok(())
    }

    /// Takes the end of the junctions' sources, and returns their start.
    #[inline(never)]
    fn settle_batch(
        &mut self,
        junctions: Range<u32>,
        sources: &Cells,
        mut end: usize,
    ) -> Result<usize, OutOfMemory> {
        for junction in junctions.rev() {
            let row = junction as usize;
            let start = self.least.get(row) as usize;
            for place in start..end {
                let least = self.least_below(sources.get(place), junction)?;
                self.lower(row, least);
            }
            self.least.set(row, junction);
            self.ancestor.set(row, self.above.get(row));
            end = start;
        }
        Ok(end)
    }

    /// A counting sort of the edges into a stage. Returns their sources, and how many those are.
    ///
    /// The part of an edge's way up that lies in later stages is evaluated here, where the sources come in
    /// order and cost no cache miss. For most edges to the early junctions, that is all of it.
    async fn sort_by_target(
        &mut self,
        edges: BackEdges,
        stage: Range<u32>,
        nodes: usize,
        ticker: &mut Ticker<'_>,
    ) -> Result<(Cells, usize), Stop> {
        let count = |source: u32, targets: &[u32]| {
            if source >= stage.end {
                let least = self.least_below(source, stage.end - 1)?;
                targets.iter().for_each(|&target| self.lower(target as usize, least));
            }
            let source = self.within(&stage, source);
            for &target in targets.iter().filter(|&&target| target < source) {
                self.least.set(target as usize, self.least.get(target as usize) + 1);
            }
            Ok(())
        };
        edges.for_each(ticker, count).await?;
        let mut end = 0;
        for row in stage.start as usize..stage.end as usize {
            end += self.least.get(row);
            self.least.set(row, end);
        }
        // It comes at the peak of the analysis, and each cell is used twice. So it goes far at half the size.
        let mut sources = Cells::filled(OUTSIDE, end as usize, nodes.saturating_mul(2))?;
        let place = |source: u32, targets: &[u32]| {
            let source = self.within(&stage, source);
            for &target in targets.iter().filter(|&&target| target < source) {
                let place = self.least.get(target as usize) - 1;
                self.least.set(target as usize, place);
                sources.set(place as usize, source);
            }
            Ok(())
        };
        edges.for_each(ticker, place).await?;
        Ok((sources, end as usize))
    }

    /// The source, or if it is of a later stage and was evaluated, its nearest ancestor that is not.
    #[inline(always)]
    fn within(&self, stage: &Range<u32>, source: u32) -> u32 {
        if source < stage.end { source } else { self.ancestor.get(source as usize) }
    }

    #[inline(always)]
    fn lower(&mut self, junction: usize, to_that_of: usize) {
        if self.semi.get(to_that_of) < self.semi.get(junction) {
            self.semi.set(junction, self.semi.get(to_that_of));
            self.semi_node.set(junction, self.semi_node.get(to_that_of));
        }
    }

    /// The paper's `eval`: of `source` and its ancestors numbered above `bound`, the one with the least
    /// semidominator.
    #[inline(always)]
    fn least_below(&mut self, source: u32, bound: u32) -> Result<usize, OutOfMemory> {
        let mut top = source as usize;
        while self.ancestor.get(top) > bound {
            self.path.push(top as u32)?;
            top = self.ancestor.get(top) as usize;
        }
        let ancestor = self.ancestor.get(top);
        let mut least = self.least.get(top) as usize;
        while let Some(junction) = self.path.pop() {
            let own = self.least.get(junction as usize) as usize;
            if self.semi.get(own) < self.semi.get(least) {
                least = own;
            }
            self.ancestor.set(junction as usize, ancestor);
            self.least.set(junction as usize, least as u32);
        }
        Ok(least)
    }
}

/// The dominator tree of the junctions, grown in preorder.
struct Tree {
    level: Cells,
    /// The nearest dominating junction; for one not yet attached, the nearest above it in the walk.
    up: Cells,
    /// Skew-binary jump pointers (Myers, "An Applicative Random-Access Stack", 1983), which find an ancestor
    /// in logarithmic time. Without them, a queue whose nodes are also in an array takes quadratic time.
    jump: Cells,
    height: Cells,
    /// The dominator's level. For a junction not yet attached, the semidominator's.
    dominator: Cells,
    dominator_node: Cells,
}

impl Tree {
    #[inline(never)]
    fn attach_all(&mut self, junctions: Range<u32>) {
        junctions.for_each(|junction| self.attach(junction as usize));
    }

    /// The NCA step: the dominator is the nearest ancestor in this tree that is not below the semidominator.
    #[inline(always)]
    fn attach(&mut self, junction: usize) {
        let semi = self.dominator.get(junction);
        let is_below_semi = |other: u32| self.level.get(other as usize) > semi;
        let mut up = self.up.get(junction);
        if is_below_semi(up) {
            let mut last = up as usize;
            while is_below_semi(self.up.get(last)) {
                let far = self.jump.get(last);
                last = if is_below_semi(far) { far } else { self.up.get(last) } as usize;
            }
            up = self.up.get(last);
            if self.dominator.get(last) < semi {
                self.dominator.set(junction, self.dominator.get(last));
                self.dominator_node.set(junction, self.dominator_node.get(last));
            }
        }
        let height = |other: u32| self.height.get(other as usize);
        let near = self.jump.get(up as usize);
        let far = self.jump.get(near as usize);
        self.jump
            .set(junction, if height(up) - height(near) == height(near) - height(far) { far } else { up });
        self.up.set(junction, up);
        self.height.set(junction, height(up) + 1);
    }
}
