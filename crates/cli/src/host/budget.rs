//! How much memory the process may allocate, and where the rest of an analysis goes.

use std::sync::OnceLock;

use hg_protocol::{Bytes, DumpSummary, Problem};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::temporary_folder;
use crate::system;

/// The program, its buffers and the smallest analysis fit in this.
pub(crate) const LEAST_BYTES: u64 = 32 << 20;
/// A little more than a server's heap takes.
const OBJECT_BYTES: u64 = 40;

static BUDGET: OnceLock<u64> = OnceLock::new();

/// What the machine has free, or the container if that is less. Cached files count as free.
fn free_bytes() -> Option<u64> {
    let mut machine = System::new().ok()?;
    machine.refresh_memory();
    let own = sysinfo::get_current_pid().ok()?;
    machine.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing(),
    );
    let groups = [machine.process(own).and_then(sysinfo::Process::cgroup_limits), machine.cgroup_limits()];
    let of_groups = groups.into_iter().flatten().map(|group| group.total_memory.saturating_sub(group.rss));
    of_groups.chain([machine.available_memory()]).filter(|&bytes| bytes > 0).min()
}

/// A quarter is left for small blocks, stacks and the program itself.
fn for_blocks(budget: u64) -> u64 {
    (budget - budget / 4).saturating_sub(LEAST_BYTES / 4)
}

/// Only the first call counts.
pub(crate) fn set(given: Option<u64>) {
    BUDGET.get_or_init(|| {
        let budget = given.or_else(free_bytes).unwrap_or(u64::MAX).max(LEAST_BYTES);
        system::keep_to(for_blocks(budget), for_blocks(budget));
        // Mapping the file would use up a limit on addresses. Without the file, a lack of room is reported.
        let folder = temporary_folder();
        if system::address_space_limit().is_none() && !system::is_in_memory(&folder) {
            let _ = tempfile::tempfile_in(folder).and_then(system::spill_into);
        }
        budget
    });
}

/// What is allocated first is needed least. So if not all fits, nearly all goes to the file, and the system
/// keeps in memory what is used.
pub(crate) fn prepare_for(dump: &DumpSummary) {
    if let Some(&budget) = BUDGET.get().filter(|&&budget| dump.objects * OBJECT_BYTES > for_blocks(budget)) {
        system::keep_to(budget / 16, for_blocks(budget));
    }
}

/// For what cannot go to the file, such as the names of classes.
pub(super) fn left() -> Option<u64> {
    Some(BUDGET.get()?.saturating_sub(system::own_kilobytes("RssAnon")? << 10))
}

/// Why memory ran out, if the budget was the cause.
pub(crate) fn refusal() -> Option<Problem> {
    let budget = Bytes(*BUDGET.get().filter(|_| system::take_refusal())?);
    let place = temporary_folder();
    Some(Problem::new(format!(
        "What did not fit in {budget} of memory found no room in {} either. Free some, name a folder on \
         another disk in TMPDIR, or allow more with --memory.",
        place.display()
    )))
}
