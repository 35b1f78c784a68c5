//! Each node's outgoing edges, in compressed sparse row (CSR) form. Incoming edges are never stored.
//!
//! A node has numbered slots, each empty or holding an edge. One array of entries holds all nodes' edges in
//! slot order. Empty slots have entries too, mostly one for a run, so an edge's slot needs no column of its
//! own.

mod revising;

use serde::{Deserialize, Serialize};

use crate::bits::Bits;
use crate::scan::chunks_with;
use crate::{Loader, Node, OutOfMemory, Raw, Saver, Stop, Strength, push, with_room};

/// An entry below this is a strong edge. From here on it is a soft or weak one, up to `GAP`.
const NOT_STRONG: u32 = 1 << 31;
/// An entry from here on stands for one or more empty slots.
const GAP: u32 = u32::MAX - 0xFFFF;
pub const MOST_NODES: u32 = GAP - NOT_STRONG;

#[inline(always)]
fn slots_of(entry: u32) -> u32 {
    if entry >= GAP { entry - GAP } else { 1 }
}

pub(crate) const BLOCK: usize = 64;
/// Marks a block whose nodes' ends all fit in 16 bits.
const NARROW: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub slot: u32,
    pub target: Node,
    pub strength: Strength,
}

/// The offset that 64 consecutive nodes share, so that each needs only 16 bits of its own.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Block {
    first_entry: usize,
    /// Where in `wide_ends` this block's ends are, if 16 bits do not hold them.
    wide: u32,
}

/// 2.2 bytes per node, and 4 per edge or run of empty slots.
#[derive(Serialize, Deserialize)]
pub struct Graph {
    entries: Raw<u32>,
    blocks: Vec<Block>,
    /// Where each node's entries end, from the start of its block.
    end_by_node: Raw<u16>,
    wide_ends: Vec<usize>,
    /// An entry only says that its edge is not strong. It is soft if its source is in this set, and else
    /// weak.
    soft_sources: Bits,
    empty_slots: u32,
}

/// Nodes are added in order: first a node's slots, then [`Graph::end_node`].
impl Graph {
    pub fn with_room(nodes: u32, entries: usize) -> Result<Graph, OutOfMemory> {
        let nodes = if nodes <= MOST_NODES { nodes as usize } else { return Err(OutOfMemory) };
        let mut blocks = with_room(nodes / BLOCK + 1)?;
        blocks.push(Block { first_entry: 0, wide: NARROW });
        Ok(Graph {
            blocks,
            end_by_node: Raw(with_room(nodes)?),
            wide_ends: Vec::new(),
            soft_sources: Bits::new(nodes)?,
            // Last, so that what `finish` gives back lies next to the free memory.
            entries: Raw(with_room(entries)?),
            empty_slots: 0,
        })
    }

    #[inline(always)]
    pub fn skip_slots(&mut self, count: u32) {
        self.empty_slots = self.empty_slots.saturating_add(count);
    }

    #[inline(always)]
    pub fn add_edge(&mut self, target: Node) -> Result<(), OutOfMemory> {
        while self.empty_slots > 0 {
            let run = self.empty_slots.min(u32::MAX - GAP);
            push(&mut self.entries, GAP + run)?;
            self.empty_slots -= run;
        }
        push(&mut self.entries, target.0)
    }

    /// A node cannot have both soft and weak edges.
    pub fn add_weaker_edge(&mut self, target: Node, is_soft: bool) -> Result<(), OutOfMemory> {
        if is_soft {
            self.soft_sources.insert(Node(self.end_by_node.len() as u32));
        }
        self.add_edge(Node(target.0 + NOT_STRONG))
    }

    #[inline(always)]
    pub fn end_node(&mut self) -> Result<(), OutOfMemory> {
        self.empty_slots = 0;
        self.end_node_at(self.entries.len())
    }

    #[inline(always)]
    fn end_node_at(&mut self, entry: usize) -> Result<(), OutOfMemory> {
        let end = entry - self.blocks[self.end_by_node.len() / BLOCK].first_entry;
        if end > u16::MAX.into() {
            self.end_wide_node(end)?;
        }
        self.end_by_node.push(end as u16);
        if self.end_by_node.len().is_multiple_of(BLOCK) {
            self.blocks.push(Block { first_entry: entry, wide: NARROW });
        }
        Ok(())
    }

    #[cold]
    fn end_wide_node(&mut self, end: usize) -> Result<(), OutOfMemory> {
        let number = self.end_by_node.len() / BLOCK;
        self.wide_ends.try_reserve(BLOCK)?;
        if self.blocks[number].wide == NARROW {
            self.blocks[number].wide = self.wide_ends.len() as u32;
            self.wide_ends.extend(self.end_by_node[number * BLOCK..].iter().map(|&end| usize::from(end)));
        }
        self.wide_ends.push(end);
        Ok(())
    }

    /// Adds the nodes of a graph that was built apart.
    pub fn append(&mut self, part: &Graph) -> Result<(), OutOfMemory> {
        for source in part.soft_sources.iter() {
            self.soft_sources.insert(Node(source.0 + self.nodes() as u32));
        }
        let first_entry = self.entries.len();
        self.entries.try_reserve(part.entries.len())?;
        self.entries.extend_from_slice(&part.entries);
        for (block, narrow_ends) in part.blocks.iter().zip(part.end_by_node.chunks(BLOCK)) {
            let first_entry = first_entry + block.first_entry;
            if block.wide == NARROW {
                self.end_nodes_at(narrow_ends.iter().map(|&end| first_entry + usize::from(end)))?;
            } else {
                let ends = &part.wide_ends[block.wide as usize..][..narrow_ends.len()];
                self.end_nodes_at(ends.iter().map(|end| first_entry + end))?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn end_nodes_at(&mut self, mut entries: impl Iterator<Item = usize>) -> Result<(), OutOfMemory> {
        entries.try_for_each(|entry| self.end_node_at(entry))
    }

    /// Gives back the room that was not needed.
    pub fn finish(&mut self) {
        self.entries.shrink_to_fit();
    }
}

impl Graph {
    pub fn nodes(&self) -> usize {
        self.end_by_node.len()
    }

    #[inline(always)]
    fn span(&self, node: Node) -> (usize, usize) {
        let Block { first_entry, wide } = self.blocks[node.index() / BLOCK];
        let place = node.index() % BLOCK;
        let (start, end) = if wide == NARROW {
            let before = self.end_by_node[node.index().saturating_sub(1)];
            (before.into(), self.end_by_node[node.index()].into())
        } else {
            let at = wide as usize + place;
            (self.wide_ends[at.saturating_sub(1)], self.wide_ends[at])
        };
        (first_entry + if place == 0 { 0 } else { start }, first_entry + end)
    }

    #[inline(always)]
    pub(crate) fn entries(&self, node: Node) -> &[u32] {
        let (start, end) = self.span(node);
        &self.entries[start..end]
    }

    /// Reads the first entry of each node, all at once. One by one, each would be waited for.
    #[inline(never)]
    pub(crate) fn fetch_each(&self, nodes: &[Node]) {
        let first_entry = |&node: &Node| self.entries.get(self.span(node).0).copied().unwrap_or(0);
        std::hint::black_box(nodes.iter().map(first_entry).fold(0, |all, entry| all ^ entry));
    }

    /// Reads a word of each cache line that the node's block has, all at once. One by one, each would be
    /// waited for. Wasm has no instruction for this.
    #[inline(never)]
    pub(crate) fn fetch_block(&self, node: Node) {
        const LINE_BYTES: usize = 64;
        /// Enough for three entries of each node.
        const ENTRY_LINES: usize = 12;
        let number = node.index() / BLOCK;
        let first = self.blocks[number].first_entry;
        let end = self.blocks.get(number + 1).map_or(first, |next| next.first_entry);
        let entry =
            |line: usize| self.entries.get((first + line * LINE_BYTES / 4).min(end)).copied().unwrap_or(0);
        let node_end =
            |place: usize| self.end_by_node.get(number * BLOCK + place).copied().map_or(0, u32::from);
        let words = (0..ENTRY_LINES).map(entry).chain([0, BLOCK / 2, BLOCK - 1].map(node_end));
        std::hint::black_box(words.fold(0, |all, word| all ^ word));
    }

    /// The target and strength in one of `source`'s entries. `None` for a run of empty slots.
    #[inline(always)]
    pub(crate) fn decode(&self, source: Node, entry: u32) -> Option<(Node, Strength)> {
        match entry {
            ..NOT_STRONG => Some((Node(entry), Strength::Strong)),
            GAP.. => None,
            _ if self.soft_sources.has(source) => Some((Node(entry - NOT_STRONG), Strength::Soft)),
            _ => Some((Node(entry - NOT_STRONG), Strength::Weak)),
        }
    }

    #[inline(always)]
    pub fn edges(&self, node: Node) -> impl Iterator<Item = Edge> {
        let mut next_slot = 0_u32;
        self.entries(node).iter().filter_map(move |&entry| {
            let slot = next_slot;
            next_slot = slot.wrapping_add(slots_of(entry));
            self.decode(node, entry).map(|(target, strength)| Edge { slot, target, strength })
        })
    }

    /// The node that one slot refers to. Takes time in proportion to `slot`.
    pub fn target(&self, node: Node, slot: u32) -> Option<Node> {
        self.edges(node)
            .find(|edge| edge.slot >= slot)
            .filter(|edge| edge.slot == slot)
            .map(|edge| edge.target)
    }

    /// Each node with an edge to `target`, once. This is a linear scan of all edges.
    pub fn referrers(&self, target: Node) -> Result<Vec<Node>, OutOfMemory> {
        let mut referrers = Vec::new();
        let leads_there = |entry: u32| entry & !NOT_STRONG == target.0;
        let entries =
            chunks_with(&self.entries, leads_there).flat_map(|(entries, first)| entries.iter().zip(first..));
        let places = entries.filter(|(entry, _)| leads_there(**entry)).map(|(_, at)| at);
        for source in places.map(self.source_finder()) {
            if referrers.last() != Some(&source) {
                push(&mut referrers, source)?;
            }
        }
        Ok(referrers)
    }

    /// It gives the node that has the entry at a place. The places must rise.
    fn source_finder(&self) -> impl FnMut(usize) -> Node {
        let mut node = 0;
        move |at| {
            while self.blocks.get(node / BLOCK + 1).is_some_and(|next| next.first_entry <= at) {
                node = (node / BLOCK + 1) * BLOCK;
            }
            while self.span(Node(node as u32)).1 <= at {
                node += 1;
            }
            Node(node as u32)
        }
    }
}

impl Graph {
    pub fn save(&self, out: &mut Saver) -> std::io::Result<()> {
        out.column(&self.entries)?;
        out.all(self.blocks.iter().map(|block| [block.first_entry, block.wide as usize]))?;
        out.column(&self.end_by_node)?;
        out.column(&self.wide_ends)?;
        self.soft_sources.save(out)
    }

    pub async fn load(input: &mut Loader<'_>) -> Result<Graph, Stop> {
        let block = |[first_entry, wide]: [usize; 2]| Block { first_entry, wide: wide as u32 };
        Ok(Graph {
            entries: Raw(input.column().await?),
            blocks: input.column().await?.into_iter().map(block).collect(),
            end_by_node: Raw(input.column().await?),
            wide_ends: input.column().await?,
            soft_sources: Bits::load(input).await?,
            empty_slots: 0,
        })
    }
}
