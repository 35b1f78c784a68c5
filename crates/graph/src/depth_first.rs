//! One depth-first walk along the counting edges, the same every time.

use crate::bits::Bits;
use crate::memory::Paged;
use crate::{Graph, Marks, Node, OutOfMemory, Pace, Stop, Stride};

/// A node's depth is the length of the path above it. Junctions go by their rank in [`Marks::junctions`].
pub(crate) trait Visitor {
    /// `path` runs from a top down to the node's parent.
    fn enter(&mut self, node: Node, junction: Option<usize>, path: &Path) -> Result<(), OutOfMemory>;
    /// An edge from the node last entered and not left, to a junction that was entered before or is a top.
    fn meet(&mut self, junction: usize) -> Result<(), OutOfMemory>;
    fn leave(&mut self, node: Node, path: &Path) -> Result<(), OutOfMemory>;
}

/// Each node with the number of its entries that have been followed. 8 bytes per level.
pub(crate) type Path = Paged<(Node, u32)>;

pub(crate) async fn walk(
    graph: &Graph,
    marks: &Marks,
    visitor: &mut impl Visitor,
    pace: &dyn Pace,
) -> Result<(), Stop> {
    let mut walk = Walk { graph, marks, entered: Bits::new(graph.nodes())?, path: Paged::new(), next_top: 0 };
    // A top is held from outside, so edges into it change nothing.
    for &top in &marks.tops {
        walk.entered.insert(top);
    }
    while walk.batch(visitor)? {
        pace.advance(Stride::BATCH as u64).await?;
    }
    Ok(())
}

struct Walk<'a> {
    graph: &'a Graph,
    marks: &'a Marks,
    /// Kept for junctions only, since nothing else can be reached twice.
    entered: Bits,
    path: Path,
    next_top: usize,
}

impl Walk<'_> {
    /// False when the walk is over.
    #[inline(never)]
    fn batch(&mut self, visitor: &mut impl Visitor) -> Result<bool, OutOfMemory> {
        let Walk { graph, marks, entered, path, next_top } = self;
        let mut budget = Stride::BATCH;
        'nodes: while budget > 0 {
            let Some(depth) = path.len().checked_sub(1) else {
                let Some(&top) = marks.tops.get(*next_top) else { return Ok(false) };
                *next_top += 1;
                budget -= 1;
                visitor.enter(top, None, path)?;
                path.push((top, 0))?;
                continue;
            };
            let (node, followed) = path[depth];
            let (entries, strength) = (graph.entries(node), marks.strength(node));
            for (&entry, followed) in entries[followed as usize..].iter().zip(followed + 1..) {
                let Some((target, own)) = graph.decode(node, entry) else { continue };
                if !marks.counts(strength, own, target) {
                    continue;
                }
                let junction = marks.junctions.rank(target);
                if let Some(junction) = junction.filter(|_| !entered.insert(target)) {
                    visitor.meet(junction)?;
                    continue;
                }
                budget -= 1;
                visitor.enter(target, junction, path)?;
                if budget > 0 && graph.entries(target).is_empty() {
                    visitor.leave(target, path)?;
                    continue;
                }
                path[depth].1 = followed;
                path.push((target, 0))?;
                continue 'nodes;
            }
            path.pop();
            visitor.leave(node, path)?;
        }
        Ok(true)
    }
}
