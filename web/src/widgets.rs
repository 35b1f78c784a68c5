//! Parts that any screen can use.

mod choice;
mod filter;
mod menu;
mod pointer;
mod scrolling;
mod table;
mod text;

pub(crate) use choice::{chosen, segments, select};
pub(crate) use filter::{FilterBox, on_enter};
pub(crate) use menu::Menu;
pub(crate) use pointer::{share_of, use_wheel};
pub(crate) use table::{Column, Gesture, TableRow, VirtualTable, twisty, with_margin};
pub(crate) use text::{
    CommandLine, HIERARCHY_COMMAND, bar, bounded, class_name, prose, retained, share, size,
};
