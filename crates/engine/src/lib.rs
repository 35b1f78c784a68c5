//! Holds the open files and answers questions. The only crate that knows all the readers; it knows
//! nothing of terminals, browsers or threads, which a [`Host`] supplies.
//!
//! Its layers, from the bottom up. Each imports only from those before it.
//!
//! | Layer | What it adds |
//! |---|---|
//! | `base` | The host, the one error type, and what is in memory about a dump's objects |
//! | `open` | Finds out what a file holds, and runs the count phase |
//! | `words` | Names for references, roots, paths and holders, the same in every view |
//! | `dump` | One open dump: its later phases, and the passes that only some views need |
//! | `heap_views` | Tables and trees about a dump |
//! | `vm_views` | Tables and charts about logs, recordings and what `jcmd` prints |
//! | `findings` | What to fix, from all the files |
//! | `session` | [`Engine`], which holds the files, and [`Server`], the loop that serves a page |

mod base;
mod dump;
mod findings;
mod heap_views;
mod open;
mod session;
mod vm_views;
mod words;

pub use base::host::{Cancelled, Host};
pub use base::jobs::{Job, Piece};
pub use dump::saved::SavedAnalysis;
pub use dump::saved_verdict::SavedVerdict;
pub use heap_views::export::{Column, Datum, Export, Sink, Table};
pub use hg_graph::{FarCells, FarStore};
pub use session::Engine;
pub use session::answers::Answerable;
pub use session::server::{CancelToken, Platform, Server};
