//! Keeps the columns of the largest dumps in JavaScript's arrays, which take none of wasm's 4 GiB.

use hg_engine::{FarCells, FarStore};
use js_sys::{Reflect, Uint32Array};

use crate::scope::{new_array, scope};

/// With fewer objects, a heap shaped like a server's fits in the wasm memory, where it is quicker.
const LEAST_OBJECTS: usize = 105_000_000;
/// The tab of a dump that needs this store takes 4 GB or more.
const LEAST_DEVICE_GIB: f64 = 8.0;

struct ArrayCells(Uint32Array);

impl FarCells for ArrayCells {
    fn get(&self, place: usize) -> u32 {
        self.0.get_index(place as u32)
    }

    fn set(&mut self, place: usize, cell: u32) {
        self.0.set_index(place as u32, cell);
    }

    fn read(&self, first: usize, cells: &mut [u32]) {
        self.0.subarray(first as u32, (first + cells.len()) as u32).copy_to(cells);
    }

    fn write(&mut self, first: usize, cells: &[u32]) {
        self.0.subarray(first as u32, (first + cells.len()) as u32).copy_from(cells);
    }
}

fn allocate(cell: u32, len: usize) -> Option<Box<dyn FarCells>> {
    let array: Uint32Array = new_array("Uint32Array", len as u32)?;
    Some(Box::new(ArrayCells(if cell == 0 { array } else { array.fill(cell, 0, len as u32) })))
}

/// Unless the browser says that the machine is small. Only Chromium tells.
pub(crate) fn install() {
    let device_gib =
        Reflect::get(&scope().navigator(), &"deviceMemory".into()).ok().and_then(|gib| gib.as_f64());
    if device_gib.is_none_or(|gib| gib >= LEAST_DEVICE_GIB) {
        FarStore { least_nodes: LEAST_OBJECTS, allocate }.install();
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn cells_keep_all_their_bits() {
        let mut cells = allocate(u32::MAX, 5).unwrap();
        cells.write(1, &[1 << 31, 7]);
        cells.set(3, u32::MAX - 1);
        assert_eq!(
            [0, 1, 2, 3, 4].map(|place| cells.get(place)),
            [u32::MAX, 1 << 31, 7, u32::MAX - 1, u32::MAX]
        );
        let mut run = [0; 2];
        cells.read(2, &mut run);
        assert_eq!(run, [7, u32::MAX - 1]);
    }
}
