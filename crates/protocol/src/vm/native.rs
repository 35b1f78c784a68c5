//! Where a process's memory is, by native memory tracking.

use serde::{Deserialize, Serialize};

use crate::{Column, Columns, Look, Value};

/// What native memory tracking told at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NativeMemory {
    pub file: String,
    pub seconds: Option<f64>,
    pub total: Option<NativeUse>,
    pub categories: Vec<NativeUse>,
    /// The calls that allocated most, if the details were printed.
    pub sites: Vec<NativeSite>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NativeUse {
    pub name: String,
    pub reserved: u64,
    pub committed: u64,
    /// Since the baseline, in a diff.
    pub committed_change: Option<i64>,
}

/// A part, a category or the total, as a row of a table.
#[derive(Clone, Debug, PartialEq)]
pub struct NativeRow {
    pub told: NativeUse,
    /// The place among all parts of the one that it is, or is in. `None` for the total.
    pub part: Option<usize>,
    all_committed: u64,
}

impl Columns for NativeRow {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::shown("Part", Look::Name, |row| Some(Value::text(&row.told.name))),
        Column::shown("Committed", Look::Bar, |row| Some(Value::bytes(row.told.committed))),
        // In a diff the change takes its place.
        Column::shown("Share", Look::Number, |row| {
            row.told.committed_change.is_none().then_some(Value::Share(row.told.committed, row.all_committed))
        }),
        Column::shown("Change", Look::Figure, |row: &Self| row.told.committed_change.map(Value::ByteChange))
            .explained("Of what is committed, since the baseline"),
        Column::shown("Reserved", Look::Figure, |row| Some(Value::bytes(row.told.reserved))),
    ];

    fn whole(&self) -> Option<u64> {
        Some(self.all_committed)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NativeSite {
    /// The innermost first.
    pub frames: Vec<String>,
    pub category: Option<String>,
    pub bytes: u64,
}

impl NativeMemory {
    /// The JVM's categories, gathered under the parts that people know. Any other is in the last.
    const PARTS: [(&str, &[&str]); 7] = [
        ("Heap", &["Java Heap"]),
        ("Metaspace", &["Class", "Metaspace"]),
        ("Code", &["Code"]),
        ("Compiler", &["Compiler", "JVMCI"]),
        ("Threads", &["Thread", "Thread Stack"]),
        ("GC", &["GC", "GCCardSet"]),
        ("The rest", &[]),
    ];

    fn part_of(category: &NativeUse) -> usize {
        let place = Self::PARTS.iter().position(|(_, names)| names.contains(&&*category.name));
        place.unwrap_or(Self::PARTS.len() - 1)
    }

    /// The JVM leaves small categories out, and a damaged file may lack the total.
    pub fn all_committed(&self) -> u64 {
        let listed = self.categories.iter().map(|category| category.committed).fold(0, u64::saturating_add);
        listed.max(self.total.as_ref().map_or(0, |total| total.committed))
    }

    fn rows(&self, all: impl Iterator<Item = (Option<usize>, NativeUse)>) -> Vec<NativeRow> {
        let all_committed = self.all_committed();
        all.map(|(part, told)| NativeRow { told, part, all_committed }).collect()
    }

    /// The parts, and then the total. A part that the file does not list is left out.
    pub fn part_rows(&self) -> Vec<NativeRow> {
        let part = |(place, &(name, _)): (usize, &(&str, _))| {
            let own = || self.categories.iter().filter(move |category| Self::part_of(category) == place);
            own().next()?;
            let sum = NativeUse {
                name: name.into(),
                reserved: own().map(|category| category.reserved).sum(),
                committed: own().map(|category| category.committed).sum(),
                committed_change: own().map(|category| category.committed_change).sum(),
            };
            Some((Some(place), sum))
        };
        let total = self.total.clone().map(|total| (None, total));
        self.rows(Self::PARTS.iter().enumerate().filter_map(part).chain(total))
    }

    /// In the JVM's order.
    pub fn category_rows(&self) -> Vec<NativeRow> {
        self.rows(self.categories.iter().map(|category| (Some(Self::part_of(category)), category.clone())))
    }
}
