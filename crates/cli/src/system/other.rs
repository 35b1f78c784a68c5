//! The calls on Windows, where a file takes its permissions from its folder.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;
use std::process::{Child, Command};

use crate::system::Owner;

pub(crate) fn own_user() -> Option<u32> {
    None
}

pub(crate) fn owner(_: &Metadata) -> Option<Owner> {
    None
}

pub(crate) fn mode(_: &Metadata) -> u32 {
    0
}

pub(crate) fn is_disk(_: &Metadata) -> bool {
    false
}

pub(crate) fn has_access_list(_: &Path) -> bool {
    true
}

pub(crate) fn create_new(path: &Path, _mode: u32) -> io::Result<File> {
    File::create_new(path)
}

pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)
}

pub(crate) fn set_mode(_: &File, _mode: u32) -> io::Result<()> {
    Ok(())
}

pub(crate) fn give(_: &File, _: Owner) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn link(_original: &Path, _link: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn open_itself(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub(crate) fn free_bytes(_: &Path) -> Option<u64> {
    None
}

pub(crate) fn is_in_memory(_: &Path) -> bool {
    false
}

pub(crate) fn ending_signals() -> Vec<i32> {
    signal_hook::consts::TERM_SIGNALS.into()
}

pub(crate) fn survive_size_limit() -> io::Result<()> {
    Ok(())
}

pub(crate) fn spawn(command: &mut Command, _: Option<Owner>) -> io::Result<Child> {
    command.spawn()
}

pub(crate) fn end(child: &mut Child) {
    let _ = child.kill();
}

pub(crate) fn address_space_limit() -> Option<u64> {
    None
}

pub(crate) const CAN_SPILL: bool = false;

pub(crate) fn keep_to(_: u64, _: u64) {}

pub(crate) fn keep_no_freed_blocks() {}

pub(crate) fn spill_into(_: File) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn take_refusal() -> bool {
    false
}

pub(crate) fn stamp(_: &Metadata) -> Option<[i64; 4]> {
    None
}
