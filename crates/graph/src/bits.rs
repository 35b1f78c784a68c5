//! Sets of nodes, at a bit each.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Loader, Node, OutOfMemory, Saver, Stop, filled, with_room};

#[derive(Default, Serialize, Deserialize)]
pub struct Bits(Vec<u64>);

impl Bits {
    pub fn new(nodes: usize) -> Result<Bits, OutOfMemory> {
        filled(0, nodes / 64 + 1).map(Bits)
    }

    pub(crate) fn of_words(words: Vec<u64>) -> Bits {
        Bits(words)
    }

    #[inline(always)]
    pub fn has(&self, node: Node) -> bool {
        self.0[node.index() / 64] >> (node.0 % 64) & 1 != 0
    }

    /// True if the node was not in the set.
    #[inline(always)]
    pub fn insert(&mut self, node: Node) -> bool {
        let word = &mut self.0[node.index() / 64];
        let bit = 1 << (node.0 % 64);
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, node: Node) {
        self.0[node.index() / 64] &= !(1 << (node.0 % 64));
    }

    /// In rising order.
    pub fn iter(&self) -> impl Iterator<Item = Node> {
        members(self.0.iter().copied())
    }

    /// The same for a batch of the nodes, which is of whole words unless it is the last.
    pub(crate) fn within(&self, nodes: Range<u32>) -> impl Iterator<Item = Node> {
        let words = &self.0[nodes.start as usize / 64..(nodes.end as usize).div_ceil(64)];
        members(words.iter().copied()).map(move |node| Node(nodes.start + node.0))
    }

    pub(crate) fn copy(&self) -> Result<Bits, OutOfMemory> {
        let mut words = with_room(self.0.len())?;
        words.extend_from_slice(&self.0);
        Ok(Bits(words))
    }

    pub(crate) fn words_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }

    /// Moves the members to the end of `nodes`, in rising order.
    pub(crate) fn drain_into(&mut self, nodes: &mut Vec<Node>) {
        append_members(self.0.iter_mut().map(std::mem::take), nodes);
    }

    /// Adds the members that `other` lacks to `nodes`, in rising order.
    pub(crate) fn add_those_not_in(&self, other: &Bits, nodes: &mut Vec<Node>) -> Result<(), OutOfMemory> {
        let words = || self.0.iter().zip(&other.0).map(|(own, other)| own & !other);
        nodes.try_reserve_exact(words().map(|word| word.count_ones() as usize).sum())?;
        append_members(words(), nodes);
        Ok(())
    }

    /// The nodes of `0..nodes` that are not in the set, in rising order.
    pub(crate) fn absent(&self, nodes: usize) -> impl Iterator<Item = Node> {
        members(self.0.iter().map(|word| !word)).take_while(move |node| node.index() < nodes)
    }
}

/// A bit vector with rank in constant time (Jacobson, "Space-efficient Static Trees and Graphs", 1989). A
/// member's rank is the number of members before it, so a column indexed by rank has rows for members only.
#[derive(Default)]
pub(crate) struct RankedBits {
    words: Vec<u64>,
    rank_by_word: Vec<u32>,
    len: u32,
}

impl RankedBits {
    pub(crate) fn new(Bits(words): Bits) -> Result<RankedBits, OutOfMemory> {
        let mut rank_by_word = with_room(words.len())?;
        let mut len = 0;
        for word in &words {
            rank_by_word.push(len);
            len += word.count_ones();
        }
        Ok(RankedBits { words, rank_by_word, len })
    }

    /// Those of its [`Bits`].
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    pub(crate) fn len(&self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub(crate) fn has(&self, node: Node) -> bool {
        self.words[node.index() / 64] >> (node.0 % 64) & 1 != 0
    }

    #[inline(always)]
    pub(crate) fn rank(&self, node: Node) -> Option<usize> {
        self.has(node).then(|| self.before(node))
    }

    /// How many members come before this node.
    #[inline(always)]
    pub(crate) fn before(&self, node: Node) -> usize {
        let number = node.index() / 64;
        (self.rank_by_word[number] + (self.words[number] & ((1 << (node.0 % 64)) - 1)).count_ones()) as usize
    }

    /// Pairs part of a column that is indexed by rank with its nodes. `cells` starts at rank `first`.
    #[inline(always)]
    pub(crate) fn zip(&self, first: usize, cells: &[u32], mut visit: impl FnMut(Node, u32)) {
        let mut number = self.rank_by_word.partition_point(|&rank| rank as usize <= first) - 1;
        let earlier = self.rank_by_word[number] as usize..first;
        let mut rest = earlier.fold(self.words[number], |rest, _| rest & (rest - 1));
        for &cell in cells {
            while rest == 0 {
                number += 1;
                rest = self.words[number];
            }
            visit(Node(number as u32 * 64 + rest.trailing_zeros()), cell);
            rest &= rest - 1;
        }
    }
}

/// Unlike [`members`], it checks for room once for each word.
fn append_members(words: impl Iterator<Item = u64>, nodes: &mut Vec<Node>) {
    for (mut rest, number) in words.zip(0_u32..).filter(|(word, _)| *word != 0) {
        nodes.extend((0..rest.count_ones()).map(|_| {
            let node = Node(64 * number + rest.trailing_zeros());
            rest &= rest - 1;
            node
        }));
    }
}

fn members(words: impl Iterator<Item = u64>) -> impl Iterator<Item = Node> {
    words.zip(0..).flat_map(|(word, number): (u64, u32)| {
        let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(move |rest| Node(number * 64 + rest.trailing_zeros()))
    })
}

impl Bits {
    pub(crate) fn save(&self, out: &mut Saver) -> std::io::Result<()> {
        out.column(&self.0)
    }

    pub(crate) async fn load(input: &mut Loader<'_>) -> Result<Bits, Stop> {
        input.column().await.map(Bits)
    }
}
