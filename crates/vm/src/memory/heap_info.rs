//! Reads the JVM's summary of its heap: from `GC.heap_info`, a crash report or a GC log.
//!
//! ```text
//!  garbage-first heap   total 45056K, used 11983K [0x00000000f8000000, 0x0000000100000000)
//!  Metaspace       used 17324K, capacity 18064K, committed 18176K, reserved 57344K
//!   class space    used 1632K, capacity 1974K, committed 2048K, reserved 40960K
//! ```

use hg_protocol::Figure;

use super::amount::Amount;
use crate::fields::value_of;
use crate::printout::Line;

const YOUNG: [&str; 4] = ["PSYoungGen", "def new generation", "par new generation", "DefNew"];
const OLD: [&str; 5] =
    ["ParOldGen", "PSOldGen", "tenured generation", "concurrent mark-sweep generation", "Tenured"];

#[derive(Default)]
pub(super) struct Reader {
    /// Used and committed, until the old generation's line comes.
    young: Option<[Amount; 2]>,
}

fn after(line: &str, key: &str) -> Option<Amount> {
    Amount::parse(value_of(line, key)?)
}

fn used_and_committed(line: &str) -> Option<[Amount; 2]> {
    let committed = ["committed ", "total ", "capacity "].into_iter().find_map(|key| after(line, key));
    Some([after(line, "used ")?, committed?])
}

impl Reader {
    pub(super) fn read(&mut self, line: &str, mut set: impl FnMut(Figure, Amount)) -> Line {
        let is = |names: &[&str], next: &str| {
            names
                .iter()
                .any(|name| line.strip_prefix(name).is_some_and(|rest| rest.trim_start().starts_with(next)))
        };
        let space = [(["Metaspace"], Figure::METASPACE), (["class space"], Figure::CLASS_SPACE)];
        if let Some((_, figures)) = space.into_iter().find(|(name, _)| is(name, "used ")) {
            // The "capacity" of JDK 8 and 11 is neither of these.
            let amounts = ["used ", "committed ", "reserved "].map(|key| after(line, key));
            let [Some(used), Some(committed), Some(reserved)] = amounts else { return Line::Torn };
            figures
                .into_iter()
                .zip([used, committed, reserved])
                .for_each(|(figure, amount)| set(figure, amount));
            return Line::Read;
        }
        let heap = if is(&YOUNG, "total ") {
            self.young = used_and_committed(line);
            return Line::read_if_some(self.young);
        } else if is(&OLD, "total ") {
            let Some(young) = self.young.take() else { return Line::Foreign };
            used_and_committed(line).map(|old| [old[0].plus(young[0]), old[1].plus(young[1])])
        } else if is(&["garbage-first heap"], "total ") || is(&["ZHeap"], "used ") {
            used_and_committed(line)
        } else if line.ends_with(" used") && (line.contains(" max, ") || line.contains(" total, ")) {
            // Shenandoah puts each figure before its name.
            let [used, committed] = [" used", " committed"].map(|key| Amount::before(line, key).flatten());
            let Some(both) = used.zip(committed) else { return Line::Foreign };
            Some(both.into())
        } else {
            return Line::Foreign;
        };
        Line::read_if_some(heap.map(|[used, committed]| {
            set(Figure::HeapUsed, used);
            set(Figure::HeapCommitted, committed);
        }))
    }
}
