//! Finds the junctions' dominators by Semi-NCA (Georgiadis, Tarjan and Werneck, "Finding Dominators in
//! Practice", 2006). That computes semidominators as Lengauer and Tarjan do ("A Fast Algorithm for Finding
//! Dominators in a Flowgraph", 1979), and then each dominator as a nearest common ancestor.
//!
//! It is adapted to save memory. Most nodes have one referrer, which is their dominator, so they get no row
//! here. They can still dominate a junction. But a dominator is an ancestor in the depth-first walk, so two
//! candidates can be compared by their levels.

use crate::memory::Paged;
use crate::survey::{OUTSIDE, Survey};
use crate::{Cells, OutOfMemory, Progress, Stop, Ticker, with_room};

/// Each junction's immediate dominator, by the junction's rank.
pub(crate) async fn junction_dominators(
    survey: Survey,
    junctions: usize,
    nodes: usize,
    progress: &dyn Progress,
) -> Result<Vec<u32>, Stop> {
    let Survey { number_by_rank, above, level, mut semi, mut semi_node, mut source_count, .. } = survey;
    let rows = survey.rows as usize;
    let mut ticker = Ticker::new(progress);
    let mut end = survey.edges.len();
    // It comes at the peak of the analysis, and each cell is used twice. So it goes far at half the size.
    let mut sources = Cells::filled(OUTSIDE, end, nodes.saturating_mul(2))?;
    sort_by_target(survey.edges, &mut source_count, rows, &mut sources, &mut ticker).await?;

    let mut forest = Forest { ancestor: survey.last_source, least: source_count, path: Paged::new() };
    for junction in (1..rows).rev() {
        // `least` does two jobs to save a column: it says where a junction's sources start until that
        // junction is done.
        let start = forest.least.get(junction) as usize;
        for place in start..end {
            let least = forest.least_below(sources.get(place), junction as u32, &semi)?;
            if semi.get(least) < semi.get(junction) {
                semi.set(junction, semi.get(least));
                semi_node.set(junction, semi_node.get(least));
            }
        }
        forest.least.set(junction, junction as u32);
        forest.ancestor.set(junction, above.get(junction));
        if ticker.steps(1 + end - start) {
            ticker.pause().await?;
        }
        end = start;
    }
    drop(sources);

    let Forest { ancestor: jump, least: height, .. } = forest;
    let mut tree = Tree { level, up: above, jump, height, dominator: semi, dominator_node: semi_node };
    tree.height.set(0, 0);
    for junction in 1..rows {
        tree.attach(junction);
        if ticker.step() {
            ticker.pause().await?;
        }
    }
    let Tree { dominator_node, .. } = { tree };
    let mut dominators = with_room(junctions)?;
    dominators.extend((0..junctions).map(|rank| dominator_node.get(number_by_rank.get(rank) as usize)));
    Ok(dominators)
}

/// A counting sort of the edges by target, which fills in their sources. Each target's count becomes the
/// index of its first source.
async fn sort_by_target(
    mut edges: Paged<(u32, u32)>,
    counts: &mut Cells,
    rows: usize,
    sources: &mut Cells,
    ticker: &mut Ticker<'_>,
) -> Result<(), Stop> {
    let mut end = 0;
    for row in 0..rows {
        end += counts.get(row);
        counts.set(row, end);
    }
    while let Some((source, target)) = edges.pop() {
        let place = counts.get(target as usize) - 1;
        counts.set(target as usize, place);
        sources.set(place as usize, source);
        if ticker.step() {
            ticker.pause().await?;
        }
    }
    Ok(())
}

/// Lengauer and Tarjan's link-eval forest with path compression, over the junctions that are done.
struct Forest {
    ancestor: Cells,
    /// The junction with the least semidominator on the way up to the `ancestor`, which is left out.
    least: Cells,
    path: Paged<u32>,
}

impl Forest {
    /// The paper's `eval`: of `source` and its ancestors numbered above `bound`, the one with the least
    /// semidominator.
    #[inline(always)]
    fn least_below(&mut self, source: u32, bound: u32, semi: &Cells) -> Result<usize, OutOfMemory> {
        let mut top = source as usize;
        while self.ancestor.get(top) > bound {
            self.path.push(top as u32)?;
            top = self.ancestor.get(top) as usize;
        }
        let ancestor = self.ancestor.get(top);
        let mut least = self.least.get(top) as usize;
        while let Some(junction) = self.path.pop() {
            let own = self.least.get(junction as usize) as usize;
            if semi.get(own) < semi.get(least) {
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
