//! How much memory the process may allocate, and where the rest of an analysis goes.

use std::sync::OnceLock;

use hg_protocol::{Bytes, DumpSummary, Problem};
use sysinfo::{CGroupLimits, ProcessRefreshKind, ProcessesToUpdate, System};

use super::temporary_folder;
use crate::system;

/// The program, its buffers and the smallest analysis fit in this.
pub(crate) const LEAST_BYTES: u64 = 32 << 20;
/// A little more than a server's heap takes.
const OBJECT_BYTES: u64 = 40;

struct Budget {
    bytes: u64,
    /// What blocks may take in memory when the file has no room for them.
    most: u64,
    has_file: bool,
}

static BUDGET: OnceLock<Budget> = OnceLock::new();

/// The memory and the swap that the machine has free, or the container if that is less. Cached files count as
/// free.
fn free_bytes() -> Option<(u64, u64)> {
    let mut machine = System::new().ok().filter(|_| system::CAN_SPILL)?;
    machine.refresh_memory();
    let own = sysinfo::get_current_pid().ok()?;
    machine.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing(),
    );
    let groups = [machine.process(own).and_then(sysinfo::Process::cgroup_limits), machine.cgroup_limits()];
    let free = |group: CGroupLimits| (group.total_memory.saturating_sub(group.rss), group.free_swap);
    let of_machine = (machine.available_memory(), machine.free_swap());
    groups.into_iter().flatten().map(free).chain([of_machine]).filter(|&(bytes, _)| bytes > 0).min()
}

/// A quarter is left for small blocks, stacks and the program itself.
fn for_blocks(budget: u64) -> u64 {
    (budget - budget / 4).saturating_sub(LEAST_BYTES / 4)
}

/// What the threads may have freed and the system's allocator kept. It counts against the budget too.
fn kept_bytes() -> u64 {
    rayon::current_num_threads() as u64 * LEAST_BYTES
}

/// Only the first call counts.
pub(crate) fn set(given: Option<u64>) {
    BUDGET.get_or_init(|| {
        let (bytes, most) = given.map(|bytes| (bytes, for_blocks(bytes))).unwrap_or_else(|| {
            let (memory, swap) = free_bytes().unwrap_or((u64::MAX, 0));
            (memory.max(LEAST_BYTES), memory.saturating_add(swap))
        });
        system::keep_to(for_blocks(bytes), most);
        if kept_bytes() > bytes / 4 {
            system::keep_no_freed_blocks();
        }
        // Mapping the file would use up a limit on addresses. Without the file, a lack of room is reported.
        let folder = temporary_folder();
        let has_file = system::address_space_limit().is_none()
            && !system::is_in_memory(&folder)
            && tempfile::tempfile_in(folder).and_then(system::spill_into).is_ok();
        Budget { bytes, most, has_file }
    });
}

/// What is allocated first is needed least. So if not all fits, nearly all goes to the file, and the system
/// keeps in memory what is used.
pub(crate) fn prepare_for(dump: &DumpSummary) {
    let needed = dump.objects * OBJECT_BYTES + kept_bytes();
    let room = |budget: &Budget| for_blocks(budget.bytes).min(left().unwrap_or(u64::MAX));
    if let Some(budget) = BUDGET.get().filter(|budget| needed > room(budget)) {
        system::keep_to(budget.bytes / 16, budget.most);
    }
}

/// For what cannot go to the file, such as the names of classes.
pub(super) fn left() -> Option<u64> {
    let budget = BUDGET.get()?;
    Some(budget.bytes.max(budget.most).saturating_sub(system::own_kilobytes("RssAnon")? << 10))
}

/// Why memory ran out, if the budget was the cause.
pub(crate) fn refusal() -> Option<Problem> {
    let budget = BUDGET.get().filter(|_| system::take_refusal())?;
    let (bytes, place) = (Bytes(budget.bytes), temporary_folder());
    let why = match budget.has_file {
        true => format!("found no room in {} either. Free some,", place.display()),
        false => format!("cannot go to a file in {}. Lift any `ulimit -v`,", place.display()),
    };
    Some(Problem::new(format!(
        "What did not fit in {bytes} of memory {why} name a folder on another disk in TMPDIR, or allow more \
         with --memory."
    )))
}
