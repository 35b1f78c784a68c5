//! What was counted in a range of a file. Ranges merge in file order, and the whole then splits into dumps.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use hg_hprof::{ClassDump, Id, Root};
use hg_protocol::{Grouped, Problem};
use serde::{Deserialize, Serialize};

use super::damage_log::DamageLog;
use super::names::{Names, Symbols, Wanted};
use super::special_classes::SpecialClasses;
use super::stacks::{StackFrame, StackRecords, Stacks};
use super::tally::Tally;

/// Set well above what any JVM holds, so that a hostile file cannot fill the memory.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Limit {
    Dumps,
    Classes,
    ArrayClasses,
    Fields,
    Symbols,
    Roots,
    Frames,
}

impl Limit {
    pub(super) const MOST_DUMPS: usize = 1000;
    const MOST_CLASSES: usize = 2_000_000;
    const MOST_ARRAY_CLASSES: usize = 200_000;
    const MOST_FIELDS: usize = 20_000_000;
    const MOST_SYMBOL_MIB: usize = 768;
    const MOST_ROOTS: usize = 30_000_000;
    const MOST_FRAMES: usize = 30_000_000;

    fn problem(self) -> Problem {
        let (most, things) = match self {
            Limit::Dumps => (Self::MOST_DUMPS, "dumps"),
            Limit::Classes => (Self::MOST_CLASSES, "classes"),
            Limit::ArrayClasses => (Self::MOST_ARRAY_CLASSES, "array classes"),
            Limit::Fields => (Self::MOST_FIELDS, "declared fields"),
            Limit::Symbols => (Self::MOST_SYMBOL_MIB, "MiB of names"),
            Limit::Roots => (Self::MOST_ROOTS, "roots"),
            Limit::Frames => (Self::MOST_FRAMES, "stack frames"),
        };
        Problem::new(format!("The file has more than the limit of {} {things}.", Grouped(most as u64)))
    }
}

/// The records between two dump boundaries.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Part {
    pub(super) symbols: Symbols,
    pub(super) class_names: Vec<(Id, Id)>,
    pub(super) classes: Vec<ClassDump>,
    pub(super) field_count: usize,
    pub(super) tally: Tally,
    pub(super) roots: Vec<Root>,
    pub(super) stacks: StackRecords,
    /// The offset of its first heap record.
    pub(super) first_record: Option<u64>,
    pub(super) has_segments: bool,
    pub(super) has_end: bool,
}

impl Part {
    fn absorb(&mut self, mut next: Part) {
        self.symbols.absorb(next.symbols);
        self.class_names.append(&mut next.class_names);
        self.classes.append(&mut next.classes);
        self.field_count += next.field_count;
        self.tally.absorb(next.tally);
        self.roots.append(&mut next.roots);
        self.stacks.absorb(next.stacks);
        self.first_record = self.first_record.or(next.first_record);
        self.has_segments |= next.has_segments;
        self.has_end |= next.has_end;
    }

    pub(super) fn classes(&self) -> u64 {
        // Some JDKs name each class twice.
        self.classes.len().max(self.class_names.len() / 2) as u64
    }

    pub(super) fn exceeded(&self) -> Option<Limit> {
        let classes = self.classes.len().max(self.tally.instances.len()).max(self.class_names.len() / 2);
        [
            (classes.max(self.tally.invented.overheads.len()) > Limit::MOST_CLASSES, Limit::Classes),
            (self.tally.object_arrays.len() > Limit::MOST_ARRAY_CLASSES, Limit::ArrayClasses),
            (self.field_count > Limit::MOST_FIELDS, Limit::Fields),
            (self.symbols.memory() >> 20 >= Limit::MOST_SYMBOL_MIB, Limit::Symbols),
            (self.roots.len() > Limit::MOST_ROOTS, Limit::Roots),
            (self.stacks.frames.len().max(self.stacks.trace_entries) > Limit::MOST_FRAMES, Limit::Frames),
        ]
        .into_iter()
        .find_map(|(is_over, limit)| is_over.then_some(limit))
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Census {
    pub(super) parts: Vec<Part>,
    pub(super) damage: DamageLog,
    pub(super) exceeded: Option<Limit>,
    #[serde(skip)]
    pub(super) special_classes: Option<SpecialClasses>,
}

/// The records of one dump, still by raw id.
pub(crate) struct CountedDump<'a> {
    pub(crate) span: Range<u64>,
    pub(crate) names: &'a Names,
    pub(crate) special_classes: &'a SpecialClasses,
    pub(crate) classes: Vec<ClassDump>,
    pub(crate) tally: Tally,
    pub(crate) roots: Vec<Root>,
    pub(crate) frames_by_trace: HashMap<u32, Vec<Arc<StackFrame>>>,
}

impl Census {
    /// Adds the census of the range that comes right after this one.
    pub fn absorb(&mut self, next: Census) {
        let mut parts = next.parts.into_iter();
        if let Some(last) = self.parts.last_mut() {
            last.absorb(parts.next().unwrap_or_default());
            self.exceeded = self.exceeded.or(last.exceeded());
        }
        self.parts.extend(parts);
        self.damage.absorb(next.damage);
        self.special_classes = self.special_classes.take().or(next.special_classes);
        self.exceeded = self.exceeded.or(next.exceeded);
    }

    /// At least so many classes are in what was counted.
    pub fn classes(&self) -> u64 {
        self.parts.iter().map(Part::classes).sum()
    }

    /// At most so many are in the whole dump, since their names come first.
    pub fn named_classes(&self) -> u64 {
        self.parts.iter().map(|part| part.classes.len().max(part.class_names.len()) as u64).sum()
    }

    /// Symbols may be literals, and classes have their statics.
    pub fn has_values(&self) -> bool {
        self.parts.iter().any(|part| part.symbols.memory() > 0 || !part.classes.is_empty())
    }

    pub fn is_damaged(&self) -> bool {
        !self.damage.is_empty()
    }

    pub fn check_limits(&self) -> Result<(), Problem> {
        self.exceeded.map_or(Ok(()), |limit| Err(limit.problem()))
    }

    /// The classes that need more than counting, to hand to the counters of later ranges.
    pub fn special_classes(&self) -> Option<&SpecialClasses> {
        self.special_classes.as_ref()
    }

    /// Damaged bytes can look like the end of a dump. What follows then lacks the root of all classes.
    fn mend_false_boundaries(&mut self) {
        if self.damage.is_empty() {
            return;
        }
        let is_fragment = |part: &Part| part.classes.iter().all(|class| class.superclass != Id::NULL);
        let mut parts: Vec<Part> = Vec::new();
        for part in std::mem::take(&mut self.parts) {
            match parts.last_mut().filter(|last| last.first_record.and(part.first_record).is_some()) {
                Some(last) if is_fragment(last) || is_fragment(&part) => last.absorb(part),
                _ => parts.push(part),
            }
        }
        self.parts = parts;
    }

    /// Gives `take` each dump in the file, and returns what is wrong with the file as a whole.
    /// The dumps' [`Names::markers`] say which of `markers` are in the symbol table.
    pub(crate) fn into_dumps(
        mut self,
        markers: impl Iterator<Item = &'static str>,
        mut take: impl FnMut(CountedDump),
    ) -> Vec<Problem> {
        self.mend_false_boundaries();
        let markers = markers.map(|marker| (marker.as_bytes(), marker)).collect();
        let mut wanted = Wanted { markers, ..Wanted::default() };
        for part in &self.parts {
            wanted.class_symbols.extend(part.class_names.iter().map(|entry| entry.1));
            wanted
                .other_symbols
                .extend(part.stacks.frames.iter().flat_map(|(_, frame)| [frame.method, frame.file]));
            for class in &part.classes {
                wanted.other_symbols.extend(class.fields.iter().map(|field| field.0));
                wanted.other_symbols.extend(class.statics.iter().map(|field| field.0));
            }
        }
        // Ids can be reused between dumps. A dump takes the latest name before its end, or else the first one
        // after.
        let mut names = Names::default();
        for part in self.parts.iter().skip(1).rev() {
            names.learn(&part.symbols, &part.class_names, &wanted);
        }
        let starts: Vec<u64> = self.parts.iter().filter_map(|part| part.first_record).collect();
        let mut problems = self.damage.problems(!starts.is_empty());
        let special_classes = self.special_classes.unwrap_or_default();
        let mut stacks = Stacks::default();
        for part in self.parts {
            names.learn(&part.symbols, &part.class_names, &wanted);
            stacks.learn(part.stacks);
            let Some(start) = part.first_record else { continue };
            let end =
                starts.get(starts.partition_point(|&other| other <= start)).copied().unwrap_or(u64::MAX);
            if part.has_segments && !part.has_end && !(end == u64::MAX && self.damage.is_cut()) {
                problems.push(Problem::new(
                    "The dump has no end record, so it was probably cut short and objects may be missing.",
                ));
            }
            if !part.classes.is_empty() || part.tally.first.is_some() {
                take(CountedDump {
                    span: start..end,
                    names: &names,
                    special_classes: &special_classes,
                    classes: part.classes,
                    tally: part.tally,
                    frames_by_trace: stacks.of_threads(&part.roots, &names),
                    roots: part.roots,
                });
            }
        }
        problems.dedup();
        problems
    }
}
