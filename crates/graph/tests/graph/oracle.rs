//! Random graphs, checked by removing nodes and marking again.

use std::iter::successors;
use std::ops::ControlFlow;

use hg_graph::{Groups, Node, Reach, Strength, Unwatched, Weight};
use pollster::block_on;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::analysis::{Analysis, Slot, bytes};

#[derive(Debug)]
pub(crate) struct Case {
    pub(crate) slots: Vec<Vec<Slot>>,
    pub(crate) roots: Vec<u32>,
}

/// Mostly a tree, as a heap is, with anything from no other edges to many.
pub(crate) fn cases() -> impl Strategy<Value = Case> {
    (1..70_u32, 0..4_u32).prop_flat_map(|(nodes, density)| {
        let parents = prop::collection::vec((0..6_u32, 0..nodes), nodes as usize);
        let extras = prop::collection::vec(
            (0..nodes, 0..nodes, 0..8_u8),
            0..=(nodes * density * density / 4) as usize,
        );
        (parents, extras, prop::collection::vec(0..nodes, 0..3)).prop_map(
            move |(parents, extras, mut roots)| {
                let mut slots = vec![Vec::new(); nodes as usize];
                let tree = parents.iter().zip(0..).skip(1).filter(|((near, far), _)| near + far > 1);
                let tree = tree.map(|(&(near, far), node): (_, u32)| {
                    (
                        if near > 2 { far % node } else { node.saturating_sub(near + 1) },
                        node,
                        (far % 13) as u8,
                    )
                });
                for (source, target, flavour) in tree.chain(extras) {
                    let weaker = if source % 2 == 0 { Strength::Soft } else { Strength::Weak };
                    slots[source as usize].extend((flavour == 1).then_some(None));
                    slots[source as usize]
                        .push(Some((target, if flavour == 0 { weaker } else { Strength::Strong })));
                }
                // Nodes with many edges are walked in another way.
                for wide in slots.iter_mut().step_by(5).filter(|_| nodes % 3 == 0) {
                    *wide = wide.repeat(70);
                }
                roots.extend((nodes % 8 > 0).then_some(0));
                Case { slots, roots }
            },
        )
    })
}

impl Case {
    fn edges(&self) -> impl Iterator<Item = (usize, usize, Strength)> {
        let slots = self.slots.iter().enumerate();
        slots.flat_map(|(source, slots)| {
            slots.iter().flatten().map(move |edge| (source, edge.0 as usize, edge.1))
        })
    }

    fn distances(
        &self,
        starts: &[u32],
        follows: impl Fn(usize, usize, Strength) -> bool,
    ) -> Vec<Option<usize>> {
        let mut distances = vec![None; self.slots.len()];
        starts.iter().for_each(|&start| distances[start as usize] = Some(0));
        for distance in 0.. {
            let edges = self.edges().filter(|&(source, target, own)| {
                distances[source] == Some(distance)
                    && distances[target].is_none()
                    && follows(source, target, own)
            });
            let reached: Vec<usize> = edges.map(|edge| edge.1).collect();
            if reached.is_empty() {
                break;
            }
            reached.into_iter().for_each(|node| distances[node] = Some(distance + 1));
        }
        distances
    }

    fn strengths(&self) -> Vec<Strength> {
        let mut strengths = vec![Strength::None; self.slots.len()];
        for limit in [Strength::Weak, Strength::Soft, Strength::Strong] {
            let reached = self.distances(&self.roots, |_, _, own| own <= limit);
            strengths
                .iter_mut()
                .zip(reached)
                .filter(|pair| pair.1.is_some())
                .for_each(|pair| *pair.0 = limit);
        }
        strengths
    }

    /// What can no longer be reached along counting edges without the removed nodes.
    fn freed(&self, tops: &[u32], strengths: &[Strength], is_removed: impl Fn(usize) -> bool) -> Vec<usize> {
        let tops: Vec<u32> = tops.iter().copied().filter(|&top| !is_removed(top as usize)).collect();
        let reached = self.distances(&tops, |source, target, own| {
            strengths[source].max(own) == strengths[target] && !is_removed(target)
        });
        (0..reached.len()).filter(|&node| reached[node].is_none()).collect()
    }
}

fn weight(nodes: &[usize]) -> Weight {
    Weight { bytes: nodes.iter().map(|&node| bytes(Node(node as u32))).sum(), nodes: nodes.len() as u32 }
}

fn tops(analysis: &Analysis) -> Vec<u32> {
    (0..analysis.graph.nodes() as u32).filter(|&node| analysis.marks.holder(Node(node)).is_none()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::with_cases(600) })]

    #[test]
    fn edges_keep_their_slots_and_referrers_are_found(case in cases()) {
        let graph = Analysis::new(&case.slots, &case.roots).graph;
        for (slots, node) in case.slots.iter().zip(0..) {
            let expected = slots.iter().zip(0..).filter_map(|(slot, number)| Some((number, (*slot)?)));
            let edges = graph.edges(Node(node)).map(|edge| (edge.slot, (edge.target.0, edge.strength)));
            prop_assert_eq!(edges.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
            let mut referrers: Vec<Node> =
                case.edges().filter(|edge| edge.1 == node as usize).map(|edge| Node(edge.0 as u32)).collect();
            referrers.dedup();
            prop_assert_eq!(graph.referrers(Node(node)).unwrap(), referrers);
        }
    }

    #[test]
    fn each_node_is_marked_once_with_its_strongest_shortest_path(case in cases()) {
        let mut analysis = Analysis::new(&case.slots, &case.roots);
        let strengths = case.strengths();
        analysis.visits.sort();
        prop_assert_eq!(&analysis.visits, &(0..).map(Node).zip(strengths.clone()).collect::<Vec<_>>());

        let counts = |source: usize, target: usize, own| strengths[source].max(own) == strengths[target];
        for (distance, node) in case.distances(&case.roots, counts).into_iter().zip(0..) {
            prop_assert_eq!(analysis.marks.strength(Node(node)), strengths[node as usize]);
            let path: Vec<Node> =
                successors(Some(Node(node)), |&node| analysis.marks.holder(node)).collect();
            prop_assert!(distance.is_none_or(|distance| distance + 1 == path.len()));
            for step in path.windows(2).map(|pair| (pair[1].index(), pair[0].index())) {
                let mut edges = case.edges();
                prop_assert!(edges.any(|edge| (edge.0, edge.1) == step && counts(edge.0, edge.1, edge.2)));
            }
        }
        let unheld: Vec<u32> = tops(&analysis).into_iter().filter(|top| !case.roots.contains(top)).collect();
        for &top in &unheld {
            let reached = case.distances(&[top], counts);
            prop_assert!(unheld.iter().all(|&other| other == top || reached[other as usize].is_none()));
        }
    }

    #[test]
    fn each_search_finds_the_shortest_paths_that_its_cuts_leave(case in cases()) {
        let Analysis { graph, marks, .. } = &Analysis::new(&case.slots, &case.roots);
        let mut reach = Reach::with_paths(graph, marks).unwrap();
        let weakest = [Strength::Weak, Strength::Soft, Strength::Strong, Strength::Soft];
        for (weakest, every) in weakest.into_iter().zip([3, 4, 5, 9]) {
            let is_cut = |source: Node, _| source.0 % every == 1;
            let roots = case.roots.iter().copied().map(Node);
            let go_on = |_| ControlFlow::Continue(());
            let _ = block_on(reach.search(graph, roots, weakest, is_cut, go_on, &Unwatched)).unwrap();

            let is_followed = |source: usize, _, own| own <= weakest && !is_cut(Node(source as u32), 0);
            for (distance, node) in case.distances(&case.roots, is_followed).into_iter().zip(0..) {
                let path = successors(Some(Node(node)), |&node| reach.holder(node));
                let path = Vec::from_iter(path.take(1000));
                prop_assert_eq!(reach.has(Node(node)).then_some(path.len() - 1), distance);
                for step in path.windows(2).map(|pair| (pair[1].index(), pair[0].index())) {
                    let mut edges = case.edges().filter(|edge| is_followed(edge.0, edge.1, edge.2));
                    prop_assert!(edges.any(|edge| (edge.0, edge.1) == step));
                }
            }
        }
    }

    #[test]
    fn a_node_retains_what_its_removal_frees(case in cases()) {
        let analysis = Analysis::new(&case.slots, &case.roots);
        let strengths = case.strengths();
        let nodes = 0..case.slots.len();
        let tops = tops(&analysis);
        let freed: Vec<_> =
            nodes.clone().map(|node| case.freed(&tops, &strengths, |other| other == node)).collect();
        let dominator = |node| {
            let all = nodes.clone().filter(|&other| other != node && freed[other].contains(&node));
            all.min_by_key(|&other| freed[other].len()).map(|other| other as u32)
        };
        let dominators: Vec<Option<u32>> = nodes.clone().map(dominator).collect();
        for node in nodes.clone() {
            prop_assert_eq!(analysis.tree.retained(Node(node as u32)), weight(&freed[node]));
            prop_assert_eq!(analysis.dominator(node as u32), dominators[node]);
        }
        for parent in nodes.clone().map(|node| Some(node as u32)).chain([None]) {
            let mut children =
                analysis.tree.children(&analysis.graph, &analysis.marks, parent.map(Node)).unwrap();
            children.sort();
            let expected =
                nodes.clone().filter(|&node| dominators[node] == parent).map(|node| Node(node as u32));
            prop_assert_eq!(children, expected.collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_group_retains_what_its_removal_frees(case in cases(), kinds in 1..8_u32) {
        let analysis = Analysis::new(&case.slots, &case.roots);
        let strengths = case.strengths();
        let groups_by_kind = vec![vec![0], vec![1, 4], vec![], vec![2, 4, 0], vec![3], vec![4], vec![5, 1]];
        let groups = Groups { count: 6, groups_by_kind };
        let kind = |node: usize| node * 5 / 3 % kinds as usize;
        let freed = |group| {
            let is_member = |node: usize| groups.groups_by_kind[kind(node)].contains(&group);
            weight(&case.freed(&tops(&analysis), &strengths, is_member))
        };
        let by_group = analysis.by_group(&groups, |node| kind(node.index()) as u32);
        prop_assert!(by_group.is_exact);
        prop_assert_eq!(by_group.retained_by_group, (0..6).map(freed).collect::<Vec<_>>());
    }
}
