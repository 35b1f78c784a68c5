//! The engine behind `postMessage`, and the browser's byte sources. Knows nothing of what is on screen.
//!
//! The page starts one lead worker, which holds the open files, and helpers from the same code, which
//! count, unpack and index. Workers share no memory, so the page needs no special headers.

mod blob;
mod copy;
mod far_cells;
mod helper;
mod lead;
mod rehearsal;
mod scope;
mod scratch;
mod task;

fn main() {
    if scope::scope().name() == hg_protocol::wire::HELPER_NAME { helper::serve() } else { lead::serve() }
}

#[cfg(test)]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);
