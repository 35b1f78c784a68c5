//! The page's side of the engine: its workers, the state that they report, and the browser's services.

mod arrival;
pub(crate) mod browser;
mod connection;
mod controller;
mod download;
mod folders;
pub(crate) mod marks;
mod socket;
mod state;
mod use_answer;
mod worker_pool;

pub(crate) use arrival::Arrival;
pub(crate) use connection::{Client, decode_answer};
pub(crate) use controller::{Controller, use_controller};
pub(crate) use download::linked_urls;
pub(crate) use socket::is_served;
pub(crate) use state::{Action, State, Work};
pub(crate) use use_answer::{Asked, use_answer};
