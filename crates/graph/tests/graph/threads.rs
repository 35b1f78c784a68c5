//! Graphs with levels wide enough to be shared out, marked on several threads and on one.

use hg_graph::{Node, Strength};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRng};

use crate::analysis::{Analysis, Slot};

/// A narrow level is taken in the order in which it was reached, which decides the holders of the next.
const LEVELS: [usize; 7] = [1, 9000, 12_000, 60, 7000, 9000, 3];
const NODES: usize = 37_100;

/// Most nodes have several holders on the level before. Some edges are weak, or lead anywhere back.
fn slots_by_node(mut random: TestRng, stride: usize) -> Vec<Vec<Slot>> {
    let renumbered = |node: usize| node * stride % NODES;
    let mut slots = vec![Vec::new(); NODES];
    let mut above = 0..1;
    for width in &LEVELS[1..] {
        let level = above.end..above.end + width;
        for _ in 0..3 * width {
            let source = renumbered(random.random_range(above.clone()));
            let strength = if random.random_bool(0.05) { Strength::Weak } else { Strength::Strong };
            let first = if random.random_bool(0.1) { 0 } else { level.start };
            slots[source].push(Some((renumbered(random.random_range(first..level.end)) as u32, strength)));
        }
        // More edges than a thread may set aside.
        let table = &mut slots[renumbered(above.start)];
        *table = table.iter().copied().cycle().take(300_000).collect();
        above = level;
    }
    slots
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::with_cases(8) })]

    #[test]
    fn marks_do_not_depend_on_the_number_of_threads(
        random in Just(()).prop_perturb(|(), random| random),
        stride in prop::sample::select(&[1, 11, 20_011, NODES - 1][..]),
        threads in 2..9_usize,
    ) {
        let slots = slots_by_node(random, stride);
        let marked = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let Analysis { marks, mut visits, .. } = Analysis::new(&slots, &[0]);
                visits.sort();
                let of = |visit: (Node, _)| (visit, marks.holder(visit.0), marks.is_junction(visit.0));
                Vec::from_iter(visits.into_iter().map(of))
            })
        };
        let [alone, shared] = [1, threads].map(marked);
        prop_assert_eq!(shared.len(), NODES);
        prop_assert_eq!(alone.iter().zip(&shared).find(|(alone, shared)| alone != shared), None);
    }
}
