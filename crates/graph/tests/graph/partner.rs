//! Dominators that a partner surveyed equal those found alone, which the other tests check.

use std::cell::{Cell, RefCell};
use std::future::ready;

use hg_graph::{Dominators, Errand, Node, Reply, Strength, Surveyor, Unwatched};
use pollster::block_on;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::analysis::{Analysis, sizes};
use crate::large::targets_by_node;
use crate::oracle::cases;

#[derive(Default)]
struct Partner {
    surveyor: RefCell<Option<Surveyor>>,
    /// The place of an errand that never comes.
    lost: Option<usize>,
    errands: Cell<usize>,
    has_found_dominators: Cell<bool>,
}

impl Partner {
    fn run(&self, errand: Errand) -> Reply {
        if Some(self.errands.replace(self.errands.get() + 1)) == self.lost {
            return Box::pin(ready(None));
        }
        let (surveyor, reply) = block_on(Surveyor::run(self.surveyor.take(), &errand, &Unwatched));
        self.has_found_dominators.update(|has| has || surveyor.is_none() && reply.is_some());
        self.surveyor.replace(surveyor);
        Box::pin(ready(reply))
    }

    /// The first node that gets another dominator or size with its help.
    fn first_difference(&self, Analysis { graph, marks, tree, .. }: &Analysis) -> Option<Node> {
        let partner = |errand| self.run(errand);
        let shared = block_on(Dominators::new(graph, marks, sizes, Some(&partner), &Unwatched)).unwrap();
        let of = |tree: &Dominators, node| (tree.dominator(marks, node), tree.retained(node));
        (0..graph.nodes() as u32).map(Node).find(|&node| of(&shared, node) != of(tree, node))
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), ..ProptestConfig::with_cases(300) })]

    #[test]
    fn a_partner_finds_the_same_tree_in_one_graph_after_another(first in cases(), second in cases()) {
        let partner = Partner::default();
        for case in [first, second] {
            prop_assert_eq!(partner.first_difference(&Analysis::new(&case.slots, &case.roots)), None);
            prop_assert!(partner.has_found_dominators.take());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), ..ProptestConfig::with_cases(2) })]

    #[test]
    fn whichever_errand_is_lost_the_tree_is_the_same(random in Just(()).prop_perturb(|(), random| random)) {
        let slot = |target: usize| Some((target as u32, Strength::Strong));
        let slots = |targets: Vec<usize>| Vec::from_iter(targets.into_iter().map(slot));
        let analysis = Analysis::new(&Vec::from_iter(targets_by_node(random).into_iter().map(slots)), &[0]);
        let whole = Partner::default();
        prop_assert_eq!(whole.first_difference(&analysis), None);
        prop_assert!(whole.has_found_dominators.get());
        // One begins the series, one finishes it, and the last only ends it.
        let errands = whole.errands.get();
        prop_assert!(errands > 4, "the walk was one batch");
        for lost in 0..errands - 1 {
            let partner = Partner { lost: Some(lost), ..Partner::default() };
            prop_assert_eq!(partner.first_difference(&analysis), None);
            prop_assert!(!partner.has_found_dominators.get());
            prop_assert!(partner.surveyor.borrow().is_none(), "its memory is still taken");
        }
    }
}
