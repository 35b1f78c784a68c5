//! Bytes that could be saved, the search of strings, and what a dump tells of its JVM.

use serde::{Deserialize, Serialize};

use crate::{Address, Column, Columns, Look, Plural, Size, Value, cell};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum WasteKind {
    #[default]
    Strings,
    Arrays,
    Empty,
    Sparse,
    Boxes,
}

impl WasteKind {
    pub const ALL: [WasteKind; 5] = [Self::Strings, Self::Arrays, Self::Empty, Self::Sparse, Self::Boxes];

    pub fn keyword(self) -> &'static str {
        ["duplicate_strings", "duplicate_arrays", "empty_collections", "sparse_collections", "boxed_numbers"]
            [self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Duplicate strings", "Duplicate arrays", "Empty collections", "Sparse collections", "Boxed numbers"]
            [self as usize]
    }

    /// How the bytes would be saved.
    pub fn remedy(self) -> &'static str {
        [
            "If each text were one string. Intern them where they are made.",
            "If equal arrays were one, which suits those that are never written again.",
            "If they were made when first needed, or were one shared empty collection.",
            "If each had only the room that its elements need. Give a smaller capacity, or trim.",
            "If the numbers were kept as primitives. The JDK’s own cached boxes are not counted.",
        ][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WasteView {
    pub kind: WasteKind,
    /// How much of a string to give.
    pub units: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WasteTable {
    /// In the order of [`WasteKind::ALL`]. `None` where the dump's values were overwritten.
    pub totals: [Option<u64>; 5],
    pub row_count: u32,
    pub rows: Vec<WasteRow>,
    pub most_bytes: u64,
    /// The fields with most of this kind's waste.
    pub holders: Vec<(String, Size)>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WasteRow {
    /// A string's text, or the start of an array.
    pub value: Option<String>,
    pub is_cut: bool,
    pub class: String,
    pub count: u64,
    pub wasted_bytes: u64,
    /// One of them, and what holds that one.
    pub address: Address,
    pub held_by: String,
}

impl Columns for WasteRow {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::shown("What", Look::Name, |row| Some(row.what())),
        Column::shown("Count", Look::Figure, |row: &Self| Some(Value::Count(row.count))).saved(2, "count"),
        Column::shown("Wasted", Look::Bar, |row: &Self| Some(Value::bytes(row.wasted_bytes)))
            .saved(3, "wasted_bytes"),
        Column::shown("One is held by", Look::Text, |row: &Self| Some(Value::text(&row.held_by)))
            .saved(5, "held_by"),
        Column::only_saved(0, "class", |row| Some(Value::Class(&row.class))),
        Column::only_saved(1, "value", |row| row.value.as_ref().map(Value::text)),
        Column::only_saved(4, "address", |row| Some(Value::Address(row.address))),
    ];
}

impl WasteRow {
    pub fn is_text(&self) -> bool {
        self.value.is_some() && self.class == "java.lang.String"
    }

    fn what(&self) -> Value<'_> {
        const ARRAY_LETTERS: usize = 60;
        match &self.value {
            Some(text) if self.is_text() => Value::Quoted(text, self.is_cut),
            value => {
                let start: String = cell(value.as_ref()).chars().take(ARRAY_LETTERS).collect();
                Value::text(format!("{} {start}", self.class))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Search {
    pub text: String,
    /// The text is a regular expression.
    pub is_pattern: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matches {
    /// Of strings.
    pub count: u64,
    /// Of the arrays of bytes or chars that are no string's.
    pub array_count: u64,
    /// Only the first so many are listed.
    pub row_count: u32,
    pub rows: Vec<Match>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub address: Address,
    pub class: String,
    /// Of an array, the text from a little before the match on.
    pub value: String,
    pub is_cut: bool,
    pub held_by: String,
}

impl Match {
    pub fn is_string(&self) -> bool {
        !self.class.ends_with("[]")
    }
}

impl Matches {
    pub fn summary(&self) -> String {
        let arrays = (self.array_count > 0).then(|| format!(" and {}", Plural(self.array_count, "array")));
        format!("{}{} found.", Plural(self.count, "live string"), arrays.unwrap_or_default())
    }
}

impl Columns for Match {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::shown("Address", Look::Address, |one: &Self| Some(Value::Address(one.address)))
            .saved(0, "address")
            .off_the_page(),
        Column::shown("Text", Look::Name, |one: &Self| Some(Value::Quoted(&one.value, one.is_cut)))
            .saved(1, "value"),
        Column::shown("In", Look::Tag, |one: &Self| {
            Some(Value::text(one.class.trim_start_matches("java.lang.")))
        })
        .saved(3, "in"),
        Column::shown("Held by", Look::Text, |one: &Self| Some(Value::text(&one.held_by)))
            .saved(2, "held_by"),
    ];
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Jvm {
    pub version: Option<String>,
    pub name: Option<String>,
    /// By key.
    pub properties: Vec<(String, String)>,
}

impl Jvm {
    pub fn title(&self) -> Option<String> {
        Some(format!("{} {}", self.name.as_deref().unwrap_or("Java"), self.version.as_ref()?))
    }
}
