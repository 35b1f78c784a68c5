//! A graph that is drafted in parts and then completed has the edges of one that is built at once.

use hg_graph::{Graph, Node, Strength, Unwatched};
use pollster::block_on;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::analysis::{Slot, graph_of};

/// The key of a target that cannot be found.
const LOST: u32 = 1 << 30;

#[derive(Clone, Debug)]
struct Planned {
    /// `None` for an empty slot, or one whose target is lost. The flag makes the edge weaker, or else lost.
    slots: Vec<(Option<Index>, bool)>,
    added: Option<Vec<Index>>,
    /// With many, the ends in its block need more than 16 bits.
    repeats: [usize; 2],
    starts_part: bool,
}

fn planned() -> impl Strategy<Value = Planned> {
    let slot = (prop::option::weighted(0.7, any::<Index>()), prop::bool::weighted(0.2));
    let added = prop::option::weighted(0.1, prop::collection::vec(any::<Index>(), 0..3));
    let repeats = || prop_oneof![200 => Just(1), 1 => Just(40_000)];
    (prop::collection::vec(slot, 0..4), added, [repeats(), repeats()], prop::bool::weighted(0.03))
        .prop_map(|(slots, added, repeats, starts_part)| Planned { slots, added, repeats, starts_part })
}

impl Planned {
    /// Its targets are raised by `offset`.
    fn own_slots(&self, nodes: usize, offset: u32, lost: Slot) -> Vec<Slot> {
        let weaker = if self.slots.len() == 2 { Strength::Soft } else { Strength::Weak };
        let slot = |&(target, flag): &(Option<Index>, bool)| match target {
            Some(target) => {
                Some((target.index(nodes) as u32 + offset, if flag { weaker } else { Strength::Strong }))
            }
            None => lost.filter(|_| flag),
        };
        Vec::from_iter(self.slots.iter().map(slot)).repeat(self.repeats[0])
    }

    fn added_slots(&self, nodes: usize) -> Vec<Slot> {
        let slot = |target: &Index| Some((target.index(nodes) as u32, Strength::Strong));
        Vec::from_iter(self.added.iter().flatten().map(slot)).repeat(self.repeats[1])
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::with_cases(150) })]

    #[test]
    fn edges_keep_their_slots(plan in prop::collection::vec(planned(), 1..300)) {
        let nodes = plan.len();
        let mut graph = Graph::with_room(nodes as u32, 0).unwrap();
        let mut runs = Vec::new();
        for (part, offset) in plan.chunk_by(|_, next| !next.starts_part).zip(1..) {
            let slots = |node: &Planned| node.own_slots(nodes, offset, Some((LOST, Strength::Strong)));
            let part = graph_of(&Vec::from_iter(part.iter().map(slots)));
            runs.push((part.entry_count(), offset));
            graph.append(&part).unwrap();
        }
        let mut losers = Vec::new();
        let find = |offset: &u32, key| (key != LOST).then(|| Node(key - offset));
        block_on(graph.renumber(&runs, find, |node| losers.push(node), &Unwatched)).unwrap();

        let numbered = || plan.iter().zip((0..).map(Node));
        let (extended, additions): (Vec<Node>, Vec<Vec<Slot>>) = numbered()
            .filter(|(planned, _)| planned.added.is_some())
            .map(|(planned, node)| {
                let unused = planned.own_slots(nodes, 0, None).len() - graph.used_slots(node) as usize;
                (node, [vec![None; unused], planned.added_slots(nodes)].concat())
            })
            .unzip();
        graph.extend_nodes(&extended, &graph_of(&additions)).unwrap();

        let mut expected_losers = Vec::new();
        for (planned, node) in numbered() {
            let slots = [planned.own_slots(nodes, 0, None), planned.added_slots(nodes)].concat();
            let expected = slots.iter().zip(0..).filter_map(|(slot, number)| Some((number, (*slot)?)));
            let edges = graph.edges(node).map(|edge| (edge.slot, (edge.target.0, edge.strength)));
            prop_assert!(edges.eq(expected), "{node:?}");
            let lost = planned.slots.iter().filter(|slot| slot.0.is_none() && slot.1).count();
            expected_losers.extend(vec![node; lost * planned.repeats[0]]);
        }
        prop_assert!(losers == expected_losers);
    }
}
