//! A column of numbers in frame-of-reference packing (Goldstein, Ramakrishnan and Shaft, "Compressing
//! Relations and Indexes", 1998). Each block stores its least value once, and the differences from it in as
//! few bits as they need. Any value can be read in constant time.

use hg_graph::{Cells, FarStore, Loader, OutOfMemory, Raw, Saver, Stop, push, with_room};
use serde::{Deserialize, Serialize};

/// Sizes are read a block at a time.
pub(super) const BLOCK: usize = hg_graph::SIZED_AT_ONCE;
/// Fixed pages, because a growing vector would leave holes in a wasm memory.
const PAGE_BYTES: usize = 64 << 10;
/// A value is read as the word from its first byte on. So a page ends in a spare one.
const WORD: usize = 8;
/// A value of more bits might not lie within that word, and is given a whole one.
const MOST_PACKED_BITS: u32 = 56;

/// Holds `(value - base) >> shift` for 64 values, which takes exactly `bits` words.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Block {
    base: u64,
    page: u32,
    word: u16,
    shift: u8,
    bits: u8,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Column {
    blocks: Raw<Block>,
    /// Those that have been moved out are empty.
    pages: Vec<Raw<u8>>,
    /// The first pages, as halves of words.
    #[serde(skip)]
    far_pages: Vec<Cells>,
    len: usize,
}

impl Column {
    pub(super) fn with_room(values: usize) -> Result<Column, OutOfMemory> {
        Ok(Column { blocks: Raw(with_room(values / BLOCK + 1)?), ..Column::default() })
    }

    /// Adds the values of another column. Those so far must fill their blocks.
    pub(super) fn append(&mut self, mut part: Column) -> Result<(), OutOfMemory> {
        self.blocks.try_reserve(part.blocks.len())?;
        let first_page = self.pages.len() as u32;
        self.blocks.extend(part.blocks.iter().map(|&block| Block { page: first_page + block.page, ..block }));
        self.pages.iter_mut().rev().take(1).for_each(|page| page.shrink_to_fit());
        self.pages.append(&mut part.pages);
        self.len += part.len;
        Ok(())
    }

    /// Moves the finished pages to the host's store, if the index of so many objects belongs there.
    pub(super) fn move_out(&mut self, objects: usize) -> Result<(), OutOfMemory> {
        while self.far_pages.len() + 1 < self.pages.len() && FarStore::takes(objects) {
            let bytes = std::mem::take(&mut self.pages[self.far_pages.len()]);
            let halves = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
            let mut page = Cells::filled(0, halves.len(), objects)?;
            page.write(0, &halves);
            push(&mut self.far_pages, page)?;
        }
        Ok(())
    }

    /// Only the last block may be short.
    pub(super) fn push_block(&mut self, values: &[u64]) -> Result<(), OutOfMemory> {
        let differences = |base: u64| values.iter().fold(0, |used, value| used | value.wrapping_sub(base));
        // Most blocks start with their least value. A lesser one sets the top bit here, or the first has it.
        let mut base = values.first().copied().unwrap_or(0);
        let mut used = differences(base);
        if (used | base).leading_zeros() == 0 {
            base = values.iter().copied().min().unwrap_or(0);
            used = differences(base);
        }
        let shift = used.trailing_zeros() % 64;
        let bits =
            Some(64 - (used >> shift).leading_zeros()).filter(|&bits| bits <= MOST_PACKED_BITS).unwrap_or(64);
        if self.pages.last().is_none_or(|page| page.len() + BLOCK * WORD > page.capacity().min(PAGE_BYTES)) {
            let mut page = with_room(PAGE_BYTES)?;
            page.resize(WORD, 0);
            self.pages.push(Raw(page));
        }
        self.len += values.len();
        let number = self.pages.len() - 1;
        let page = &mut self.pages[number];
        let start = page.len() - WORD;
        self.blocks.push(Block {
            base,
            page: number as u32,
            word: (start / WORD) as u16,
            shift: shift as u8,
            bits: bits as u8,
        });

        page.resize(start + (bits as usize + 1) * WORD, 0);
        let packed = &mut page[start..];
        let (mut pending, mut bit) = (0_u64, 0);
        for value in values {
            pending |= (value - base) >> shift << (bit % 8);
            packed[bit as usize / 8..][..WORD].copy_from_slice(&pending.to_le_bytes());
            pending = pending.unbounded_shr((bit % 8 + bits) & !7);
            bit += bits;
        }
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn blocks(&self) -> usize {
        self.len.div_ceil(BLOCK)
    }

    pub(super) fn block<'a>(&self, number: usize, values: &'a mut [u64; BLOCK]) -> &'a [u64] {
        let block = self.blocks[number];
        let values = &mut values[..(self.len - number * BLOCK).min(BLOCK)];
        match self.far_pages.get(block.page as usize) {
            Some(page) => {
                let halves = (0..2 * (usize::from(block.bits) + 1))
                    .map(|half| page.get(2 * usize::from(block.word) + half));
                block.unpack(&Vec::from_iter(halves.flat_map(u32::to_le_bytes)), values)
            }
            None => block.unpack(&self.pages[block.page as usize][WORD * usize::from(block.word)..], values),
        }
        values
    }

    #[inline(always)]
    pub(super) fn get(&self, index: u32) -> u64 {
        let block = &self.blocks[index as usize / BLOCK];
        let bit = 8 * WORD * usize::from(block.word) + index as usize % BLOCK * usize::from(block.bits);
        match self.pages[block.page as usize].get(bit / 8..bit / 8 + WORD) {
            Some(bytes) => block.value(word(bytes) >> (bit % 8)),
            None => block.get_far(&self.far_pages, bit),
        }
    }
}

#[inline(always)]
fn word(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(bytes.try_into().expect("they are a word"))
}

impl Block {
    /// Reads no more cells than the value lies in, since each read leaves the program.
    #[cold]
    #[inline(never)]
    fn get_far(&self, pages: &[Cells], bit: usize) -> u64 {
        let page = &pages[self.page as usize];
        let cells = 0..(bit % 32 + usize::from(self.bits)).div_ceil(32);
        let packed: u128 = cells.map(|cell| u128::from(page.get(bit / 32 + cell)) << (32 * cell)).sum();
        self.value((packed >> (bit % 32)) as u64)
    }

    /// `bytes` start with the block's own.
    #[inline(never)]
    fn unpack(self, bytes: &[u8], values: &mut [u64]) {
        for (place, value) in values.iter_mut().enumerate() {
            let bit = place * usize::from(self.bits);
            *value = self.value(word(&bytes[bit / 8..bit / 8 + WORD]) >> (bit % 8));
        }
    }

    /// Of bits that start with a value's own.
    #[inline(always)]
    fn value(self, packed: u64) -> u64 {
        self.base + ((packed & u64::MAX.unbounded_shr(64 - u32::from(self.bits))) << self.shift)
    }
}

impl Column {
    pub(super) fn save(&self, out: &mut Saver) -> std::io::Result<()> {
        out.all([self.len as u64, self.pages.len() as u64])?;
        out.column(&self.blocks)?;
        self.pages.iter().try_for_each(|page| out.column(page))
    }

    pub(super) async fn load(input: &mut Loader<'_>) -> Result<Column, Stop> {
        let [len, pages] = input.numbers().await?;
        let mut column =
            Column { blocks: Raw(input.column().await?), len: len as usize, ..Column::default() };
        for _ in 0..pages {
            column.pages.push(Raw(input.column().await?));
        }
        Ok(column)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn gives_back_what_was_pushed(
            raw in prop::collection::vec(any::<u64>(), 0..300),
            left in 0..64_u32,
            right in 0..=64_u32,
        ) {
            let values: Vec<u64> = raw.iter().map(|value| value.unbounded_shr(right) << left).collect();
            let mut column = Column::with_room(values.len()).unwrap();
            values.chunks(BLOCK).for_each(|block| column.push_block(block).unwrap());
            let read: Vec<u64> = (0..values.len() as u32).map(|index| column.get(index)).collect();
            prop_assert_eq!(&read, &values);
            let unpack = |number| column.block(number, &mut [0; BLOCK]).to_vec();
            prop_assert_eq!(Vec::from_iter((0..column.blocks()).flat_map(unpack)), values);
        }
    }
}
