//! Allocation that reports failure, since a browser tab has a hard limit.

use std::collections::TryReserveError;
use std::ops::{Index, IndexMut};

#[derive(Debug)]
pub struct OutOfMemory;

impl From<TryReserveError> for OutOfMemory {
    fn from(_: TryReserveError) -> Self {
        OutOfMemory
    }
}

pub fn with_room<T>(count: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut items = Vec::new();
    items.try_reserve_exact(count)?;
    Ok(items)
}

pub fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut items = with_room(count)?;
    items.resize(count, value);
    Ok(items)
}

#[inline(always)]
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
    if items.len() == items.capacity() {
        items.try_reserve(1)?;
    }
    items.push(item);
    Ok(())
}

const PAGE: usize = 1 << 12;

/// A list that grows a page at a time. A vector that doubles needs three times the room while it moves.
pub(crate) struct Paged<T> {
    pages: Vec<Box<[T; PAGE]>>,
    len: usize,
}

impl<T: Copy> Paged<T> {
    pub(crate) fn new() -> Self {
        Paged { pages: Vec::new(), len: 0 }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, item: T) -> Result<(), OutOfMemory> {
        let place = self.len;
        if place == self.pages.len() * PAGE {
            self.grow(item)?;
        }
        self[place] = item;
        self.len += 1;
        Ok(())
    }

    #[cold]
    fn grow(&mut self, filler: T) -> Result<(), OutOfMemory> {
        // Places are passed around as `u32`.
        u32::try_from(self.len + 2 * PAGE).map_err(|_| OutOfMemory)?;
        push(&mut self.pages, filled(filler, PAGE)?.try_into().map_err(|_| OutOfMemory)?)
    }

    #[inline(always)]
    pub(crate) fn reverse_from(&mut self, first: usize) {
        for (low, high) in (first..self.len).zip(((first + self.len).div_ceil(2)..self.len).rev()) {
            (self[low], self[high]) = (self[high], self[low]);
        }
    }

    pub(crate) fn pages(&self) -> impl Iterator<Item = &[T]> {
        let firsts = (0..self.len).step_by(PAGE);
        self.pages.iter().zip(firsts).map(|(page, first)| &page[..PAGE.min(self.len - first)])
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        Some(self[self.len])
    }
}

impl<T> Index<usize> for Paged<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, place: usize) -> &T {
        &self.pages[place / PAGE][place % PAGE]
    }
}

impl<T> IndexMut<usize> for Paged<T> {
    #[inline(always)]
    fn index_mut(&mut self, place: usize) -> &mut T {
        &mut self.pages[place / PAGE][place % PAGE]
    }
}
