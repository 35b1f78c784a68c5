//! Runs everything on a graph given as lists of slots.

use std::cell::Cell;

use async_trait::async_trait;
use hg_graph::{
    Dominators, Graph, Groups, Marks, Node, Progress, RetainedByGroup, Stop, Strength, retained_by_groups,
};
use pollster::block_on;

pub(crate) type Slot = Option<(u32, Strength)>;

#[derive(Default)]
pub(crate) struct Steps(pub(crate) Cell<u64>);

#[async_trait(?Send)]
impl Progress for Steps {
    async fn advance(&self, steps: u64) -> Result<(), Stop> {
        self.0.update(|sum| sum + steps);
        Ok(())
    }
}

/// Some are too large or too odd for a small cell.
pub(crate) fn bytes(node: Node) -> u64 {
    [16, 24, 8 << 20, 48, 13, 5 << 32, 32][node.index() % 7]
}

pub(crate) fn sizes(first: Node, sizes: &mut [u64]) {
    sizes.iter_mut().zip(first.0..).for_each(|(size, node)| *size = bytes(Node(node)))
}

pub(crate) fn graph_of(slots_by_node: &[Vec<Slot>]) -> Graph {
    let mut graph = Graph::with_room(slots_by_node.len() as u32, 0).unwrap();
    for slots in slots_by_node {
        for slot in slots {
            match *slot {
                None => graph.skip_slots(1),
                Some((target, Strength::Strong)) => graph.add_edge(Node(target)).unwrap(),
                Some((target, own)) => graph.add_weaker_edge(Node(target), own == Strength::Soft).unwrap(),
            }
        }
        graph.end_node().unwrap();
    }
    graph
}

pub(crate) struct Analysis {
    pub(crate) graph: Graph,
    pub(crate) marks: Marks,
    pub(crate) tree: Dominators,
    pub(crate) visits: Vec<(Node, Strength)>,
    pub(crate) steps: Steps,
}

impl Analysis {
    pub(crate) fn new(slots_by_node: &[Vec<Slot>], roots: &[u32]) -> Analysis {
        let graph = graph_of(slots_by_node);
        let steps = Steps::default();
        let mut visits = Vec::new();
        let roots = roots.iter().copied().map(Node);
        let visit = |node, strength| visits.push((node, strength));
        let marks = block_on(Marks::new(&graph, roots, |_, _| false, visit, &steps)).unwrap();
        let tree = block_on(Dominators::new(&graph, &marks, sizes, None, &steps)).unwrap();
        Analysis { graph, marks, tree, visits, steps }
    }

    pub(crate) fn dominator(&self, node: u32) -> Option<u32> {
        self.tree.dominator(&self.marks, Node(node)).map(|node| node.0)
    }

    pub(crate) fn by_group(&self, groups: &Groups, kind: impl Fn(Node) -> u32) -> RetainedByGroup {
        block_on(retained_by_groups(&self.graph, &self.marks, groups, kind, bytes, &self.steps)).unwrap()
    }
}
