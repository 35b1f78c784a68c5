//! The engine behind `postMessage`, and the browser's byte sources. Knows nothing of what is on screen.
//!
//! The page starts one lead worker, which holds the open files, and helpers, which run the engine's jobs.
//! Firefox and Safari compile the code anew for each worker, so the helpers are a small program of their own.
//! Workers share no memory, so the page needs no special headers.

mod blob;
mod copy;
mod far_cells;
mod helper;
mod lead;
mod made_up;
mod parcel;
mod rehearsal;
mod reporter;
mod scope;
mod scratch;
mod task;

pub use helper::serve as serve_as_helper;
pub use lead::serve as serve_as_lead;

#[cfg(test)]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);
