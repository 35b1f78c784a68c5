//! Parts that any screen can use.

mod menu;
mod scrolling;
mod table;
mod text;

pub(crate) use menu::Menu;
pub(crate) use table::{Column, Gesture, TableRow, VirtualTable};
pub(crate) use text::{CommandLine, HIERARCHY_COMMAND, bar, class_name, prose, size};
