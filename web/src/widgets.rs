//! Parts that any screen can use.

mod choice;
mod columns;
mod command;
mod export;
mod file_drop;
mod filter;
mod measure;
mod menu;
mod palette;
mod pointer;
mod sorting;
mod table;
mod text;
mod work_bar;

pub(crate) use choice::{chosen, segments, select};
pub(crate) use columns::{Listed, cells, heading, headings, short_table, value_cell};
pub(crate) use command::{CommandLine, HIERARCHY_COMMAND};
pub(crate) use export::{EXPORTED_ROWS, Export, ExportButtons};
pub(crate) use file_drop::{FileDrop, show_picker};
pub(crate) use filter::{FilterBox, chip, on_enter};
pub(crate) use measure::use_size;
pub(crate) use menu::Menu;
pub(crate) use palette::{swatch, textures};
pub(crate) use pointer::{share_of, use_wheel};
pub(crate) use sorting::Sorting;
pub(crate) use table::{Column, Gesture, TableRow, VirtualTable, by_row, expander, with_margin};
pub(crate) use text::{
    bar, bounded, class_name, fact, member_name, method_name, prose, retained, share, size,
};
pub(crate) use work_bar::WorkBar;
