//! The calls on Linux, macOS and their kin.

use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io::{self, IsTerminal};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};

use crate::system::{Owner, mask_has};
pub(crate) use hg_spill::{keep_no_freed_blocks, spill_into, take_refusal};

pub(crate) const CAN_SPILL: bool = cfg!(target_os = "linux");

#[global_allocator]
static ALLOCATOR: hg_spill::Allocator = hg_spill::Allocator;

pub(crate) fn own_user() -> Option<u32> {
    Some(rustix::process::geteuid().as_raw())
}

pub(crate) fn owner(metadata: &Metadata) -> Option<Owner> {
    Some(Owner { user: metadata.uid(), group: metadata.gid() })
}

pub(crate) fn mode(metadata: &Metadata) -> u32 {
    metadata.mode()
}

pub(crate) fn is_disk(metadata: &Metadata) -> bool {
    metadata.file_type().is_block_device()
}

pub(crate) fn has_access_list(path: &Path) -> bool {
    cfg_select! {
        target_os = "linux" => rustix::fs::getxattr(path, "system.posix_acl_access", &mut [0u8; 0]).is_ok(),
        _ => path.exists(),
    }
}

pub(crate) fn create_new(path: &Path, mode: u32) -> io::Result<File> {
    OpenOptions::new().read(true).write(true).create_new(true).mode(mode).open(path)
}

pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

pub(crate) fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
}

pub(crate) fn give(file: &File, owner: Owner) -> io::Result<()> {
    std::os::unix::fs::fchown(file, Some(owner.user), Some(owner.group))
}

pub(crate) fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

/// Fails on a link, and does not wait at a named pipe.
pub(crate) fn open_itself(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

pub(crate) fn free_bytes(folder: &Path) -> Option<u64> {
    rustix::fs::statvfs(folder).ok().map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize))
}

pub(crate) fn is_in_memory(folder: &Path) -> bool {
    cfg_select! {
        target_os = "linux" => {
            const TMPFS: rustix::fs::FsWord = 0x0102_1994;
            rustix::fs::statfs(folder).is_ok_and(|disk| disk.f_type == TMPFS)
        }
        _ => folder.starts_with("/dev/shm"),
    }
}

/// The signals that would end this process: not those that `nohup` or a shell told it to ignore.
pub(crate) fn ending_signals() -> Vec<i32> {
    // Where the system does not tell, `nohup` shows in that it takes the terminal away.
    let guess = |signal| signal == SIGHUP && !io::stderr().is_terminal();
    let is_heeded = |&signal: &i32| !mask_has("self", "SigIgn", signal).unwrap_or_else(|| guess(signal));
    [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU].into_iter().filter(is_heeded).collect()
}

/// A write past `ulimit -f` then fails like any other, and does not end the process.
pub(crate) fn survive_size_limit() -> io::Result<()> {
    signal_hook::flag::register(SIGXFSZ, std::sync::Arc::default()).map(drop)
}

/// In a process group of its own, so that Ctrl-C reaches us alone, and we clean up in order.
pub(crate) fn spawn(command: &mut Command, user: Option<Owner>) -> io::Result<Child> {
    if let Some(owner) = user {
        command.uid(owner.user).gid(owner.group);
    }
    command.process_group(0).spawn()
}

/// Asks first, so that a JVM removes its own files.
pub(crate) fn end(child: &mut Child) {
    let _ = kill_process(Pid::from_child(child), Signal::TERM);
    for _ in 0..100 {
        if !matches!(child.try_wait(), Ok(None)) {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let _ = child.kill().and_then(|()| child.wait());
}

/// What `ulimit -v` has set.
pub(crate) fn address_space_limit() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

/// Past `preferred` bytes of memory, blocks go to the file of [`spill_into`].
pub(crate) fn keep_to(preferred: u64, most: u64) {
    let [preferred, most] = [preferred, most].map(|bytes| bytes.try_into().unwrap_or(usize::MAX));
    hg_spill::set_budget(preferred, most);
}

/// No program can set the time of a change back.
pub(crate) fn stamp(metadata: &Metadata) -> Option<[i64; 4]> {
    Some([metadata.dev() as i64, metadata.ino() as i64, metadata.ctime(), metadata.ctime_nsec()])
}
