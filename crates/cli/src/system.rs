//! Users, permissions and signals, as far as the operating system has them.

#[cfg_attr(unix, path = "system/unix.rs")]
#[cfg_attr(not(unix), path = "system/other.rs")]
mod calls;
pub(crate) mod links;

pub(crate) use calls::*;

pub(crate) const ROOT: u32 = 0;

#[derive(Clone, Copy)]
pub(crate) struct Owner {
    pub(crate) user: u32,
    pub(crate) group: u32,
}

/// What follows `name:` in a process's `status` file, which only Linux has.
pub(crate) fn process_status(process: &str, name: &str) -> Option<String> {
    let status = std::fs::read(format!("/proc/{process}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    status.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim().into()))
}

/// Whether a mask of that file, such as `SigIgn`, has the signal.
pub(crate) fn mask_has(process: &str, mask: &str, signal: i32) -> Option<bool> {
    Some(u128::from_str_radix(&process_status(process, mask)?, 16).ok()? >> (signal - 1) & 1 == 1)
}

/// A size in this process's `status` file.
pub(crate) fn own_kilobytes(name: &str) -> Option<u64> {
    process_status("self", name)?.strip_suffix(" kB")?.parse().ok()
}
