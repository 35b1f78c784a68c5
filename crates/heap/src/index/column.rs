//! A column of numbers in frame-of-reference packing (Goldstein, Ramakrishnan and Shaft, "Compressing
//! Relations and Indexes", 1998). Each block stores its least value once, and the differences from it in as
//! few bits as they need. Any value can be read in constant time.

use hg_graph::{Cells, FarStore, Loader, OutOfMemory, Saver, Stop, push, with_room};
use serde::{Deserialize, Serialize};

use super::raw::Raw;

pub(super) const BLOCK: usize = 64;
/// Fixed pages, because a growing vector would leave holes in a wasm memory.
const PAGE_WORDS: usize = 8 << 10;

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
    pages: Vec<Raw<u64>>,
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
            let words = std::mem::take(&mut self.pages[self.far_pages.len()]);
            let halves = Vec::from_iter(words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]));
            let mut page = Cells::filled(0, halves.len(), objects)?;
            page.write(0, &halves);
            push(&mut self.far_pages, page)?;
        }
        Ok(())
    }

    /// Only the last block may be short.
    pub(super) fn push_block(&mut self, values: &[u64]) -> Result<(), OutOfMemory> {
        let base = values.iter().copied().min().unwrap_or(0);
        let used = values.iter().fold(0, |used, value| used | (value - base));
        let shift = used.trailing_zeros() % 64;
        let bits = (64 - (used >> shift).leading_zeros()) as usize;
        if self.pages.last().is_none_or(|page| page.len() + BLOCK >= page.capacity().min(PAGE_WORDS)) {
            self.pages.push(Raw(with_room(PAGE_WORDS)?));
        }
        self.len += values.len();
        let number = self.pages.len() - 1;
        let page = &mut self.pages[number];
        self.blocks.push(Block {
            base,
            page: number as u32,
            word: page.len() as u16,
            shift: shift as u8,
            bits: bits as u8,
        });

        let mut pending = 0_u64;
        let mut pending_bits = 0;
        for value in values {
            let value = (value - base) >> shift;
            pending |= value << pending_bits;
            pending_bits += bits;
            if pending_bits >= 64 {
                page.push(pending);
                pending_bits -= 64;
                pending = value.unbounded_shr((bits - pending_bits) as u32);
            }
        }
        if pending_bits > 0 {
            page.push(pending);
        }
        Ok(())
    }

    pub(super) fn blocks(&self) -> usize {
        self.len.div_ceil(BLOCK)
    }

    pub(super) fn block<'a>(&self, number: usize, values: &'a mut [u64; BLOCK]) -> &'a [u64] {
        let block = self.blocks[number];
        let values = &mut values[..(self.len - number * BLOCK).min(BLOCK)];
        match self.far_pages.get(block.page as usize) {
            Some(page) => {
                let half = |place: usize| u64::from(page.get(2 * usize::from(block.word) + place));
                let words = (0..block.bits.into()).map(|word| half(2 * word) | half(2 * word + 1) << 32);
                Block { word: 0, ..block }.unpack(&Vec::from_iter(words), values)
            }
            None => block.unpack(&self.pages[block.page as usize], values),
        }
        values
    }

    #[inline(always)]
    pub(super) fn get(&self, index: u32) -> u64 {
        let block = &self.blocks[index as usize / BLOCK];
        let place = index as usize % BLOCK;
        block
            .get_at_once(&self.pages[block.page as usize], place)
            .unwrap_or_else(|| self.get_by_parts(block, place))
    }

    #[inline(never)]
    fn get_by_parts(&self, block: &Block, place: usize) -> u64 {
        match self.far_pages.get(block.page as usize) {
            Some(page) => block.get_far(page, place),
            None => block.get_by_words(&self.pages[block.page as usize], place),
        }
    }
}

impl Block {
    /// `None` unless the page has eight bytes from the value's first on, and those hold all of it.
    #[inline(always)]
    fn get_at_once(&self, page: &[u64], place: usize) -> Option<u64> {
        let bit = place * usize::from(self.bits);
        let bytes = bytemuck::cast_slice(page).get(8 * usize::from(self.word) + bit / 8..)?.first_chunk()?;
        (self.bits <= 56 && cfg!(target_endian = "little")).then(|| {
            self.base + ((u64::from_le_bytes(*bytes) >> (bit % 8) & ((1 << self.bits) - 1)) << self.shift)
        })
    }

    fn get_by_words(self, page: &[u64], place: usize) -> u64 {
        let bit = place * usize::from(self.bits);
        let word = usize::from(self.word) + bit / 64;
        let [low, high] = [word, word + 1].map(|word| page.get(word).copied().unwrap_or(0));
        let skipped = (bit % 64) as u32;
        self.value(low >> skipped | high.unbounded_shl(64 - skipped))
    }

    /// Reads no more cells than the value lies in, since each read leaves the program.
    #[cold]
    fn get_far(self, page: &Cells, place: usize) -> u64 {
        let bit = place * usize::from(self.bits);
        let first = 2 * usize::from(self.word) + bit / 32;
        let cells = 0..(bit % 32 + usize::from(self.bits)).div_ceil(32);
        let packed: u128 = cells.map(|cell| u128::from(page.get(first + cell)) << (32 * cell)).sum();
        self.value((packed >> (bit % 32)) as u64)
    }

    fn unpack(self, page: &[u64], values: &mut [u64]) {
        for (place, value) in values.iter_mut().enumerate() {
            *value = self.get_at_once(page, place).unwrap_or_else(|| self.get_by_words(page, place));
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
            prop_assert_eq!(read, values);
        }
    }
}
