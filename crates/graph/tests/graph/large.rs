//! Random graphs that fill several batches and pages, checked by the iterative algorithm of Cooper, Harvey
//! and Kennedy ("A Simple, Fast Dominance Algorithm", 2001).

use hg_graph::{Node, Strength, Weight};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRng};

use crate::analysis::{Analysis, bytes};

const NODES: usize = 60_000;

/// A tree from node 0 with a few long chains, and edges to near nodes, to far ones, and to a few that all
/// share.
pub(crate) fn targets_by_node(mut random: TestRng) -> Vec<Vec<usize>> {
    let mut targets = vec![Vec::new(); NODES];
    let far_share = random.random_range(0.0..0.1);
    for node in 1..NODES {
        let is_in_chain = node % 20_000 > 18_500;
        let parent = match random.random_range(0..4) {
            _ if is_in_chain => node - 1,
            0 => random.random_range(0..node),
            _ => node.saturating_sub(random.random_range(1..6)),
        };
        targets[parent].push(node);
        let others = [(0.3, parent.saturating_sub(3)..node), (far_share, 0..NODES), (0.7, 500..600)];
        for (share, range) in others.into_iter().filter(|_| !is_in_chain) {
            let target = random.random_range(range);
            targets[node].extend(random.random_bool(share).then_some(target));
        }
    }
    targets
}

fn postorder(targets: &[Vec<usize>]) -> Vec<usize> {
    let mut is_seen = vec![false; NODES];
    is_seen[0] = true;
    let (mut order, mut path) = (Vec::new(), vec![(0, targets[0].iter())]);
    while let Some((node, rest)) = path.last_mut() {
        match rest.find(|&&target| !std::mem::replace(&mut is_seen[target], true)) {
            Some(&target) => path.push((target, targets[target].iter())),
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}

/// Node 0 is its own.
fn dominators(targets: &[Vec<usize>], postorder: &[usize]) -> Vec<usize> {
    let mut place = vec![0; NODES];
    postorder.iter().enumerate().for_each(|(at, &node)| place[node] = at);
    let mut dominators = vec![None; NODES];
    dominators[0] = Some(0);
    loop {
        let before = dominators.clone();
        for (source, target) in
            postorder.iter().rev().flat_map(|&node| targets[node].iter().map(move |&to| (node, to)))
        {
            let (mut one, mut other) = (source, dominators[target].unwrap_or(source));
            while one != other {
                let lower = if place[one] < place[other] { &mut one } else { &mut other };
                *lower = dominators[*lower].unwrap();
            }
            dominators[target] = Some(one);
        }
        if dominators == before {
            return dominators.into_iter().flatten().collect();
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::with_cases(8) })]

    #[test]
    fn dominators_and_sizes_do_not_depend_on_how_the_nodes_are_numbered(
        random in Just(()).prop_perturb(|(), random| random),
        stride in prop::sample::select(&[1, 7, 30_011, NODES - 1][..]),
    ) {
        let targets = targets_by_node(random);
        let order = postorder(&targets);
        let dominators = dominators(&targets, &order);
        let renumbered = |node: usize| (node * stride % NODES) as u32;
        let mut slots = vec![Vec::new(); NODES];
        for (node, targets) in targets.iter().enumerate() {
            let edges = targets.iter().map(|&target| Some((renumbered(target), Strength::Strong)));
            slots[renumbered(node) as usize].extend(edges);
        }
        let analysis = Analysis::new(&slots, &[0]);
        let mut retained = vec![Weight::default(); NODES];
        for node in order {
            let own = Node(renumbered(node));
            retained[node] += Weight { bytes: bytes(own), nodes: 1 };
            let whole = retained[node];
            retained[dominators[node]] += whole;
            prop_assert_eq!(analysis.tree.retained(own), whole);
            prop_assert_eq!(analysis.dominator(own.0), (node > 0).then(|| renumbered(dominators[node])));
        }
    }
}
