//! The class histogram as a table.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Address, Phase, RetainedSize, Scope, Selector};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassView {
    /// Words that a name must contain, in any case. A word after `-` must be absent.
    pub filter: String,
    pub grouping: Grouping,
    /// Counts each class with all that is assignable to it. The other groupings ignore this.
    pub assignable: bool,
    pub scope: Scope,
    pub sort: ClassSort,
    /// Smallest first, or Z to A.
    pub reversed: bool,
    /// Rows at a lesser depth start open.
    pub open_depth: u32,
    /// Rows that were opened or closed since.
    pub toggled: Vec<Selector>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    #[default]
    Class,
    Package,
    Loader,
    Superclass,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClassSort {
    #[default]
    Bytes,
    Retained,
    Native,
    Instances,
    Name,
    Loader,
}

impl ClassSort {
    /// Each order, with its word after `--sort` and in a link.
    pub fn keywords() -> Vec<(ClassSort, &'static str)> {
        let figures = ClassRow::COLUMNS.iter().map(|column| (column.sort, column.keyword));
        figures.chain([(ClassSort::Name, "name"), (ClassSort::Loader, "loader")]).collect()
    }
}

/// A column of figures. Unlike a [`Column`](crate::Column), it may wait for a phase, and has keys in JSON.
pub struct ClassColumn {
    /// Over the column, for people.
    pub title: &'static str,
    /// In JSON and CSV.
    pub key: &'static str,
    pub sort: ClassSort,
    /// After `--sort`, and in a link.
    pub keyword: &'static str,
    pub unit: Unit,
    /// A column with its share of the heap follows it.
    pub has_share: bool,
    /// The phase that works the figures out, unless counting does.
    pub phase: Option<Phase>,
    /// `None` if the figure is not known, or not yet.
    pub figure: fn(&ClassRow) -> Option<Marked>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Count,
    Bytes,
}

/// A figure, and how far it can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marked {
    pub value: u64,
    pub certainty: Certainty,
}

impl ClassColumn {
    pub fn value(&self, row: &ClassRow) -> Option<u64> {
        (self.figure)(row).map(|figure| figure.value)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassTable {
    pub row_count: u32,
    pub rows: Vec<ClassRow>,
    /// Totals of the classes that pass the filter, with each object counted once.
    pub classes: u32,
    pub instances: u64,
    pub shallow_bytes: u64,
    /// Each column that has figures in this table, with the greatest of them, to scale bars by.
    pub greatest: Vec<(ClassSort, u64)>,
}

impl ClassTable {
    pub fn columns(&self) -> impl Iterator<Item = &'static ClassColumn> + Clone {
        ClassRow::COLUMNS.iter().filter(|column| self.greatest(column).is_some())
    }

    pub fn greatest(&self, column: &ClassColumn) -> Option<u64> {
        self.greatest.iter().find(|(sort, _)| *sort == column.sort).map(|&(_, figure)| figure)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassRow {
    pub kind: RowKind,
    pub name: String,
    /// `None` where the row spans loaders.
    pub loader: Option<Loader>,
    pub instances: u64,
    pub shallow_bytes: u64,
    /// `None` until it is worked out.
    pub retained: Option<RetainedSize>,
    /// What its instances have declared of native memory, if the dump has any such bytes.
    pub native_bytes: Option<u64>,
    pub certainty: Certainty,
    /// Why the figures are not exact, unless they are.
    pub caveat: Option<String>,
    /// Selects the objects behind the figures.
    pub selector: Selector,
    pub depth: u32,
    /// `None` for a row without children.
    pub is_open: Option<bool>,
}

impl ClassRow {
    pub const COLUMNS: &[ClassColumn] = &[
        ClassColumn {
            title: "Instances",
            key: "instances",
            sort: ClassSort::Instances,
            keyword: "instances",
            unit: Unit::Count,
            has_share: false,
            phase: None,
            figure: |row| row.counted(row.instances),
        },
        ClassColumn {
            title: "Shallow",
            key: "shallow_bytes",
            sort: ClassSort::Bytes,
            keyword: "bytes",
            unit: Unit::Bytes,
            has_share: true,
            phase: None,
            figure: |row| row.counted(row.shallow_bytes),
        },
        ClassColumn {
            title: "Retained",
            key: "retained_bytes",
            sort: ClassSort::Retained,
            keyword: "retained",
            unit: Unit::Bytes,
            has_share: false,
            phase: Some(Phase::ClassSizes),
            figure: |row| {
                let size = row.retained?;
                let certainty = if size.is_bound { Certainty::AtLeast } else { Certainty::Exact };
                Some(Marked { value: size.bytes, certainty })
            },
        },
        ClassColumn {
            title: "Native",
            key: "native_bytes",
            sort: ClassSort::Native,
            keyword: "native",
            unit: Unit::Bytes,
            has_share: false,
            phase: Some(Phase::Link),
            figure: |row| Some(Marked { value: row.native_bytes?, certainty: Certainty::Exact }),
        },
    ];

    /// A row that has only what every histogram tells.
    pub fn new(kind: RowKind, name: String, selector: Selector, instances: u64, bytes: u64) -> ClassRow {
        ClassRow {
            kind,
            name,
            loader: None,
            instances,
            shallow_bytes: bytes,
            retained: None,
            native_bytes: None,
            certainty: Certainty::Exact,
            caveat: None,
            selector,
            depth: 0,
            is_open: None,
        }
    }

    fn counted(&self, value: u64) -> Option<Marked> {
        Some(Marked { value, certainty: self.certainty })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RowKind {
    Class,
    Group,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    #[default]
    Exact,
    /// The JVM's own figures may differ, for a reason that the dump cannot settle.
    Estimate,
    /// More classes may implement this interface.
    AtLeast,
    /// It may be an interface, and nothing says who implements it.
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Loader {
    /// `None` for the boot loader, which is no object.
    pub address: Option<Address>,
    pub class: Option<String>,
    pub name: Option<String>,
}

impl fmt::Display for Loader {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(address) = self.address else { return out.write_str("boot") };
        let simple_name = self
            .class
            .as_deref()
            .and_then(|class| class.rsplit(['.', '$']).find(|part| part.starts_with(char::is_alphabetic)));
        write!(out, "{} {address}", self.name.as_deref().or(simple_name).unwrap_or("loader"))
    }
}
