//! Holds the open files and answers questions. The only crate that knows all the readers; it knows
//! nothing of terminals, browsers or threads, which a [`Host`] supplies.

mod class_table;
mod count;
mod dump;
mod engine;
mod filter;
mod host;
mod instances;
mod open;
mod refusal;
mod selection;
mod walk;

pub use count::{Job, Piece};
pub use engine::Engine;
pub use host::{Cancelled, Host};
