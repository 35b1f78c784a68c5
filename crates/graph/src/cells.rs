//! A column of `u32` that can lie outside the program's own memory.
//!
//! A browser gives wasm 4 GiB, and JavaScript's arrays do not count against that. Reaching into one costs
//! about as much as a cache miss, so only the largest graphs keep their columns there.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::{Loader, OutOfMemory, Progress, Saver, Stop, batches, filled, with_room};

/// An array that the host keeps.
pub trait FarCells: Send + Sync {
    fn get(&self, place: usize) -> u32;
    fn set(&mut self, place: usize, cell: u32);
    fn read(&self, first: usize, cells: &mut [u32]);
    fn write(&mut self, first: usize, cells: &[u32]);
}

/// The host's room for columns.
pub struct FarStore {
    /// The columns of a graph with this many nodes go there.
    pub least_nodes: usize,
    /// Takes the value of every cell, and their number.
    pub allocate: fn(u32, usize) -> Option<Box<dyn FarCells>>,
}

static STORE: OnceLock<FarStore> = OnceLock::new();
static IS_CRAMPED: AtomicBool = AtomicBool::new(false);

impl FarStore {
    /// For the rest of the program. Only the first call counts.
    pub fn install(self) {
        let _ = STORE.set(self);
    }

    pub fn takes(nodes: usize) -> bool {
        STORE.get().is_some_and(|store| nodes >= store.least_nodes || IS_CRAMPED.load(Relaxed))
    }

    /// If the work runs out of memory with its columns near, it is done again with them far.
    pub(crate) async fn if_needed<T>(
        nodes: usize,
        work: impl AsyncFn() -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let outcome = work().await;
        if !matches!(outcome, Err(Stop::OutOfMemory)) || STORE.get().is_none() || FarStore::takes(nodes) {
            return outcome;
        }
        IS_CRAMPED.store(true, Relaxed);
        let outcome = work().await;
        IS_CRAMPED.store(false, Relaxed);
        outcome
    }
}

#[derive(Default)]
pub struct Cells {
    /// Empty if the cells are far, so that the check of the bounds also tells where they are.
    near: Vec<u32>,
    far: Option<Box<dyn FarCells>>,
}

impl Cells {
    /// `nodes` is the size of the graph that the column belongs to.
    pub fn filled(cell: u32, len: usize, nodes: usize) -> Result<Cells, OutOfMemory> {
        let near = match cell {
            _ if FarStore::takes(nodes) => Err(OutOfMemory),
            // The system has pages of zeros ready, and charges only for those that are written.
            0 => bytemuck::try_zeroed_vec(len).or(Err(OutOfMemory)),
            _ => filled(cell, len),
        };
        near.map(|near| Cells { near, far: None }).or_else(|_| {
            let far = STORE.get().and_then(|store| (store.allocate)(cell, len)).ok_or(OutOfMemory)?;
            Ok(Cells { near: Vec::new(), far: Some(far) })
        })
    }

    /// The same `len` cells, in the place where a graph of so many nodes keeps them.
    pub fn moved(self, len: usize, nodes: usize) -> Result<Cells, OutOfMemory> {
        if self.far.is_some() == FarStore::takes(nodes) {
            return Ok(self);
        }
        let mut moved = Cells::filled(0, len, nodes)?;
        moved.write(0, &self.copy_of(0..len));
        Ok(moved)
    }

    /// The same with pauses, for work that often gives way before it has begun.
    pub(crate) async fn filled_gradually(
        cell: u32,
        nodes: usize,
        progress: &dyn Progress,
    ) -> Result<Cells, Stop> {
        let room = if FarStore::takes(nodes) { Err(OutOfMemory) } else { with_room(nodes) };
        let Ok(mut near) = room else { return Ok(Cells::filled(cell, nodes, nodes)?) };
        for batch in batches(0..nodes as u32) {
            progress.advance(0).await?;
            near.resize(batch.end as usize, cell);
        }
        Ok(Cells { near, far: None })
    }

    /// Zeros for a short while. They are near whatever the size of the graph, if that leaves as much room
    /// again.
    pub(crate) fn scratch(len: usize, nodes: usize) -> Result<Cells, OutOfMemory> {
        let has_room = || with_room::<[u32; 2]>(len).map(std::hint::black_box).is_ok();
        Cells::filled(0, len, if FarStore::takes(nodes) && has_room() { 0 } else { nodes })
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> u32 {
        match self.near.get(place) {
            Some(&cell) => cell,
            None => self.get_far(place),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, place: usize, cell: u32) {
        match self.near.get_mut(place) {
            Some(near) => *near = cell,
            None => self.set_far(place, cell),
        }
    }

    /// `None` if they are far.
    pub(crate) fn near_mut(&mut self) -> Option<&mut [u32]> {
        self.far.is_none().then_some(&mut self.near)
    }

    /// A sweep takes them so, since each reach into a far column costs more than the work on its cell.
    pub(crate) fn copy_of(&self, places: Range<usize>) -> Vec<u32> {
        let Some(far) = &self.far else { return self.near[places].to_vec() };
        let mut cells = vec![0; places.len()];
        far.read(places.start, &mut cells);
        cells
    }

    pub fn write(&mut self, first: usize, cells: &[u32]) {
        match &mut self.far {
            Some(far) => far.write(first, cells),
            None => self.near[first..][..cells.len()].copy_from_slice(cells),
        }
    }

    #[cold]
    #[inline(never)]
    fn get_far(&self, place: usize) -> u32 {
        self.far.as_ref().expect("the place is in the column").get(place)
    }

    #[cold]
    #[inline(never)]
    fn set_far(&mut self, place: usize, cell: u32) {
        self.far.as_mut().expect("the place is in the column").set(place, cell);
    }
}

impl Cells {
    pub(crate) fn save(&self, out: &mut Saver) -> std::io::Result<()> {
        if self.far.is_some() { Err(std::io::ErrorKind::Unsupported.into()) } else { out.column(&self.near) }
    }

    pub(crate) async fn load(input: &mut Loader<'_>) -> Result<Cells, Stop> {
        Ok(Cells { near: input.column().await?, far: None })
    }
}
