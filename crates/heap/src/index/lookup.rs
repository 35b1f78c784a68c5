//! Finds an object by its address, in constant time, by rank over a bit vector (Jacobson, "Space-efficient
//! Static Trees and Graphs", 1989).
//!
//! Each page of addresses has a bit for every place where an object starts. If the dump wrote the page's
//! objects in address order, an object's number is the page's first plus the count of bits before its own.
//! Otherwise the page is *shuffled*, and that count indexes a list of its objects.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;
use hg_graph::{Loader, OutOfMemory, Progress, Saver, Stop, Ticker, batches, filled, push, with_room};

use super::column::{BLOCK, Column};

const WORDS: usize = 16;
const PLACES: u64 = 64 * WORDS as u64;
/// Pages come in batches, because a growing vector would leave holes in a wasm memory.
const BATCH: usize = 256;

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Page {
    key: u64,
    /// The first object's number, or if the page is shuffled, where its objects are listed.
    first: u32,
    /// 0 or 1, in a number so that a page can be saved as it is.
    shuffled: u32,
    rank_by_word: [u16; WORDS],
    words: [u64; WORDS],
}

impl Page {
    #[inline(always)]
    fn rank(&self, place: u64) -> Option<u32> {
        let word = (place % PLACES / 64) as usize;
        let bit = 1 << (place % 64);
        let before = (self.words[word] & (bit - 1)).count_ones();
        (self.words[word] & bit != 0).then_some(u32::from(self.rank_by_word[word]) + before)
    }
}

/// Takes 2.4% of the heap's bytes, and 4 bytes more for each object in a shuffled page.
#[derive(Default)]
pub(super) struct Lookup {
    /// All addresses are multiples of 2 to this power. A place is an address without those bits.
    shift: u32,
    number_by_page: HashMap<u64, u32>,
    /// A direct-mapped cache before the map, indexed by a key's low bits. Neighbouring pages share cache
    /// lines here, as they would not in the map.
    number_by_low_bits: Vec<u32>,
    batches: Vec<Vec<Page>>,
    shuffled: Vec<u32>,
}

impl Lookup {
    /// `all_bits` is the bitwise or of all addresses.
    pub(super) async fn new(
        addresses: &Column,
        all_bits: u64,
        progress: &dyn Progress,
    ) -> Result<Lookup, Stop> {
        let mut lookup = Lookup { shift: all_bits.trailing_zeros() % 64, ..Lookup::default() };
        let all = || {
            batches(0..addresses.len() as u32)
                .map(|objects| objects.start as usize / BLOCK..(objects.end as usize).div_ceil(BLOCK))
        };
        let mut last = None;
        let mut page_numbers_by_block = with_room(addresses.blocks())?;
        for blocks in all() {
            lookup.add_blocks(addresses, blocks, &mut last, &mut page_numbers_by_block)?;
            progress.advance(Ticker::BATCH as u64).await?;
        }
        lookup.count_ranks()?;
        lookup.number_by_low_bits = filled(0, (2 * lookup.number_by_page.len()).next_power_of_two())?;
        let mask = lookup.number_by_low_bits.len() - 1;
        for (&key, &number) in &lookup.number_by_page {
            lookup.number_by_low_bits[key as usize & mask] = number;
        }
        for blocks in all() {
            lookup.list_blocks(addresses, blocks, &page_numbers_by_block);
            progress.advance(Ticker::BATCH as u64).await?;
        }
        Ok(lookup)
    }

    #[inline(never)]
    fn add_blocks(
        &mut self,
        addresses: &Column,
        blocks: Range<usize>,
        last: &mut Option<u64>,
        page_numbers_by_block: &mut Vec<Range<u32>>,
    ) -> Result<(), OutOfMemory> {
        let mut values = [0; BLOCK];
        for block in blocks {
            let addresses = addresses.block(block, &mut values);
            page_numbers_by_block.push(self.add_block(addresses, (block * BLOCK) as u32, last)?);
        }
        Ok(())
    }

    #[inline(never)]
    fn list_blocks(
        &mut self,
        addresses: &Column,
        blocks: Range<usize>,
        page_numbers_by_block: &[Range<u32>],
    ) {
        let mut values = [0; BLOCK];
        for block in blocks {
            let mut numbers = page_numbers_by_block[block].clone();
            // Class objects come last, so every dump has a few shuffled pages, which few blocks touch. A wide
            // range of numbers is not worth checking.
            if numbers.len() > BLOCK
                || numbers.any(|number| self.page(number).is_some_and(|page| page.shuffled == 1))
            {
                self.list_shuffled(addresses.block(block, &mut values), (block * BLOCK) as u32);
            }
        }
    }

    /// Sets the bits of consecutive objects, numbered from `first`. `last` is the place of the one before
    /// them. The numbers of their pages lie in the range returned.
    fn add_block(
        &mut self,
        addresses: &[u64],
        first: u32,
        last: &mut Option<u64>,
    ) -> Result<Range<u32>, OutOfMemory> {
        let shift = self.shift;
        let (mut lowest, mut highest) = (u32::MAX, 0);
        let mut rest = addresses;
        while let Some(address) = rest.first() {
            let key = (address >> shift) / PLACES;
            let (number, is_new) = self.page_or_new(key, first + (addresses.len() - rest.len()) as u32)?;
            (lowest, highest) = (lowest.min(number), highest.max(number));
            let page = &mut self.batches[number as usize / BATCH][number as usize % BATCH];
            let goes_on = last.filter(|last| last / PLACES == key);
            let mut is_shuffled = !is_new && goes_on.is_none_or(|last| last >= address >> shift);
            let mut least = 0;
            while let [address, later @ ..] = rest
                && let place @ ..PLACES = (address >> shift).wrapping_sub(key * PLACES)
            {
                is_shuffled |= place < least;
                least = place + 1;
                page.words[place as usize / 64] |= 1 << (place % 64);
                rest = later;
            }
            page.shuffled |= u32::from(is_shuffled);
            *last = Some(key * PLACES + (least - 1));
        }
        Ok(lowest..highest + 1)
    }

    #[inline(always)]
    fn page(&self, number: u32) -> Option<&Page> {
        self.batches.get(number as usize / BATCH)?.get(number as usize % BATCH)
    }

    fn page_or_new(&mut self, key: u64, first: u32) -> Result<(u32, bool), OutOfMemory> {
        self.number_by_page.try_reserve(1)?;
        let count = self.number_by_page.len();
        let number = match self.number_by_page.entry(key) {
            Entry::Occupied(entry) => *entry.get() as usize,
            Entry::Vacant(entry) => {
                if count.is_multiple_of(BATCH) {
                    push(&mut self.batches, filled(Page::default(), BATCH)?)?;
                }
                self.batches[count / BATCH][count % BATCH] = Page { key, first, ..Page::default() };
                *entry.insert(count as u32) as usize
            }
        };
        Ok((number as u32, number == count))
    }

    fn count_ranks(&mut self) -> Result<(), OutOfMemory> {
        let mut listed = 0;
        for page in self.batches.iter_mut().flatten() {
            let mut rank = 0;
            for (before, word) in page.rank_by_word.iter_mut().zip(page.words) {
                *before = rank;
                rank += word.count_ones() as u16;
            }
            if page.shuffled == 1 {
                page.first = listed;
                listed += u32::from(rank);
            }
        }
        self.shuffled = filled(0, listed as usize)?;
        Ok(())
    }

    fn list_shuffled(&mut self, addresses: &[u64], mut object: u32) {
        let shift = self.shift;
        for run in addresses.chunk_by(|a, b| (a >> shift) / PLACES == (b >> shift) / PLACES) {
            let number = self.number_by_page[&((run[0] >> shift) / PLACES)] as usize;
            let page = &self.batches[number / BATCH][number % BATCH];
            for (address, object) in run.iter().zip(object..).take_while(|_| page.shuffled == 1) {
                if let Some(rank) = page.rank(address >> shift) {
                    self.shuffled[(page.first + rank) as usize] = object;
                }
            }
            object += run.len() as u32;
        }
    }

    #[inline(always)]
    pub(super) fn find(&self, address: u64) -> Option<u32> {
        let place = Some(address >> self.shift).filter(|place| place << self.shift == address)?;
        let key = place / PLACES;
        let likely =
            self.page(self.number_by_low_bits[key as usize & (self.number_by_low_bits.len() - 1)])?;
        let page = if likely.key == key { likely } else { self.page(*self.number_by_page.get(&key)?)? };
        let at = page.first + page.rank(place)?;
        Some(if page.shuffled == 1 { self.shuffled[at as usize] } else { at })
    }
}

impl Lookup {
    pub(super) fn save(&self, out: &mut Saver) -> std::io::Result<()> {
        out.all([self.shift.into(), self.number_by_page.len() as u64])?;
        out.column(&self.number_by_low_bits)?;
        out.column(&self.shuffled)?;
        self.batches.iter().try_for_each(|batch| out.column(batch))
    }

    pub(super) async fn load(input: &mut Loader<'_>) -> Result<Lookup, Stop> {
        let [shift, pages] = input.numbers().await?;
        let mut lookup = Lookup {
            shift: shift as u32,
            number_by_low_bits: input.column().await?,
            shuffled: input.column().await?,
            ..Lookup::default()
        };
        for _ in 0..pages.div_ceil(BATCH as u64) {
            lookup.batches.push(input.column().await?);
        }
        lookup.number_by_page.try_reserve(pages as usize)?;
        lookup
            .number_by_page
            .extend(lookup.batches.iter().flatten().map(|page| page.key).zip(0..pages as u32));
        Ok(lookup)
    }
}
