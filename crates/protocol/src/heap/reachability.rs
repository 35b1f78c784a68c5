//! How strongly objects are held, and what they keep alive.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Column, Columns, DumpSummary, Look, Value};

/// That of an object's strongest path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reachability {
    Strong,
    Soft,
    Weak,
    None,
}

impl Reachability {
    pub const ALL: [Reachability; 4] = [Self::Strong, Self::Soft, Self::Weak, Self::None];

    pub fn keyword(self) -> &'static str {
        ["strong", "soft", "weak", "none"][self as usize]
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Strong => {
                "A chain of ordinary references leads to it from a root, so no collection frees it."
            }
            Self::Soft => "Only soft references hold it. The collector frees it before memory runs out.",
            Self::Weak => "Only weak, final or phantom references hold it. The next collections can free it.",
            Self::None => "It is garbage, or the VM holds it by a reference that dumps leave out.",
        }
    }
}

impl fmt::Display for Reachability {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["Strongly held", "Softly held", "Weakly held", "No path in this dump"][*self as usize])
    }
}

impl FromStr for Reachability {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|one| one.keyword() == text).ok_or("it is strong, soft, weak or none")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub instances: u64,
    pub shallow_bytes: u64,
}

/// The objects of a dump that are held in one way.
pub struct StrengthRow {
    strength: Reachability,
    totals: Totals,
    all_bytes: u64,
}

impl StrengthRow {
    /// Empty until the dump is linked.
    pub fn all_of(dump: &DumpSummary) -> Vec<StrengthRow> {
        let all = Reachability::ALL.into_iter().zip(dump.reachability.into_iter().flatten());
        all.map(|(strength, totals)| StrengthRow { strength, totals, all_bytes: dump.shallow_bytes })
            .collect()
    }
}

impl Columns for StrengthRow {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::shown("Reachability", Look::Name, |row| Some(Value::text(row.strength.to_string()))),
        Column::shown("Instances", Look::Figure, |row: &Self| Some(Value::Count(row.totals.instances)))
            .saved(1, "instances"),
        Column::shown("Bytes", Look::Bar, |row: &Self| Some(Value::bytes(row.totals.shallow_bytes)))
            .saved(2, "shallow_bytes"),
        Column::shown("Share", Look::Number, |row| {
            Some(Value::Share(row.totals.shallow_bytes, row.all_bytes))
        }),
        Column::only_saved(0, "reachability", |row| Some(Value::text(row.strength.keyword()))),
    ];

    fn whole(&self) -> Option<u64> {
        Some(self.all_bytes)
    }
}

/// What would be freed without an object or a set of them, themselves included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RetainedSize {
    pub bytes: u64,
    pub objects: u64,
    /// The true figures may be greater.
    pub is_bound: bool,
}
