//! Shapes on which a recursive walk overflows its stack, or a simple one takes quadratic time.

use std::cell::Cell;

use async_trait::async_trait;
use hg_graph::{Bits, Groups, Node, Progress, Stop, Strength, Ticker, retained_by_groups, retained_set};
use pollster::block_on;

use crate::analysis::{Analysis, Slot};

const LONG: u32 = 300_000;

fn strong(targets: impl IntoIterator<Item = u32>) -> Vec<Slot> {
    targets.into_iter().map(|target| Some((target, Strength::Strong))).collect()
}

/// Nodes 0 and 1 are groups of their own, and the rest are the third.
fn retained_nodes(analysis: &Analysis) -> Vec<u32> {
    let groups = Groups { count: 3, groups_by_kind: vec![vec![0], vec![1], vec![2]] };
    let by_group = analysis.by_group(&groups, |node| node.0.min(2));
    assert!(analysis.steps.0.get() < 12 * analysis.graph.nodes() as u64);
    by_group.retained_by_group.iter().map(|weight| weight.nodes).collect()
}

#[test]
fn a_deep_list_linked_both_ways() {
    let links = |node: u32| strong([node.saturating_sub(1), (node + 1).min(LONG - 1)]);
    let analysis = Analysis::new(&(0..LONG).map(links).collect::<Vec<_>>(), &[0]);
    assert_eq!(analysis.dominator(LONG - 1), Some(LONG - 2));
    assert_eq!(analysis.tree.retained(Node(7)).nodes, LONG - 7);
    assert_eq!(retained_nodes(&analysis), [LONG, LONG - 1, LONG - 2]);
}

#[test]
fn a_queue_whose_nodes_are_also_in_an_array() {
    // The nodes of the first half are held by the queue alone, so the way up from its end is long.
    let mut slots = vec![strong([2, 1]), strong(LONG / 2..LONG)];
    slots.extend((2..LONG).map(|node| strong([(node - 1).clamp(2, LONG / 2 - 1)])));
    (2..LONG / 2 - 1).for_each(|node| slots[node as usize].extend(strong([node + 1])));
    slots[LONG as usize / 2 - 1].extend(strong(LONG / 2..LONG));
    let analysis = Analysis::new(&slots, &[0]);
    assert!((LONG / 2..LONG).all(|node| analysis.dominator(node) == Some(0)));
    assert_eq!(retained_nodes(&analysis), [LONG, 1, LONG - 2]);
}

#[test]
fn one_sparse_array_of_nodes_that_all_refer_to_one() {
    let mut slots = vec![[vec![None; 200_000], strong(2..LONG)].concat(), Vec::new()];
    slots.resize(LONG as usize, strong([1]));
    let analysis = Analysis::new(&slots, &[0]);
    assert_eq!(analysis.graph.target(Node(0), 200_005), Some(Node(7)));
    assert_eq!(analysis.graph.referrers(Node(1)).unwrap(), (2..LONG).map(Node).collect::<Vec<_>>());
    assert_eq!(analysis.dominator(1), Some(0));
    assert_eq!(retained_nodes(&analysis), [LONG, 1, LONG - 1]);
}

#[test]
fn the_sizes_of_groups_pause_within_a_huge_array() {
    #[derive(Default)]
    struct Pauses(Cell<u32>);

    #[async_trait(?Send)]
    impl Progress for Pauses {
        async fn advance(&self, _: u64) -> Result<(), Stop> {
            self.0.update(|pauses| pauses + 1);
            Ok(())
        }
    }

    let mut elements = strong((0..10 * Ticker::BATCH as u32).map(|_| 1));
    elements[0] = Some((2, Strength::Strong));
    let Analysis { graph, marks, .. } = Analysis::new(&[elements, Vec::new(), Vec::new()], &[0]);
    let (groups, pauses) =
        (Groups { count: 1, groups_by_kind: vec![vec![0], Vec::new()] }, Pauses::default());
    let sizes = block_on(retained_by_groups(&graph, &marks, &groups, |node| node.0.min(1), |_| 8, &pauses));
    assert_eq!(sizes.unwrap().retained_by_group[0].nodes, 3);
    assert!(pauses.0.get() >= 10);
}

#[test]
fn a_path_through_too_many_groups_says_that_its_figures_are_bounds() {
    let analysis = Analysis::new(&(1..=2000).map(|next| strong([next % 2000])).collect::<Vec<_>>(), &[0]);
    let groups = Groups { count: 2000, groups_by_kind: (0..2000).map(|group| vec![group]).collect() };
    let by_group = analysis.by_group(&groups, |node| node.0);
    assert!(!by_group.is_exact);
    assert_eq!(by_group.retained_by_group[1].nodes, 1999);
}

#[test]
fn a_chain_of_events_of_many_groups_gets_bounds_in_linear_time() {
    const GROUPS: u32 = 200;
    let scattered = |node: u32, below: u32| {
        (node.wrapping_mul(0x9e37_79b9).rotate_left(9).wrapping_mul(40_503) >> 8) % below
    };
    let links = |node: u32| strong([node + 1, node + 1 + scattered(node, 20)].map(|next| next.min(LONG - 1)));
    let analysis = Analysis::new(&(0..LONG).map(links).collect::<Vec<_>>(), &[0]);
    let groups =
        Groups { count: GROUPS as usize, groups_by_kind: (0..GROUPS).map(|own| vec![own]).collect() };
    let kind = |node: Node| scattered(!node.0, GROUPS);
    let by_group = analysis.by_group(&groups, kind);
    assert!(analysis.steps.0.get() < 30 * u64::from(LONG));
    assert!(!by_group.is_exact);
    for (group, bound) in (0..GROUPS).zip(&by_group.retained_by_group).step_by(40) {
        let mut members = Bits::new(LONG as usize).unwrap();
        (0..LONG).map(Node).filter(|&node| kind(node) == group).for_each(|node| _ = members.insert(node));
        let exact =
            block_on(retained_set(&analysis.graph, &analysis.marks, &members, &analysis.steps)).unwrap();
        let largest = members.iter().map(|node| analysis.tree.retained(node).nodes).max().unwrap();
        assert!((largest..=exact.len() as u32).contains(&bound.nodes));
    }
}
