//! A table's columns, listed once. The terminal, CSV, the page, the report, links and sorting go by the list.

use std::borrow::{Borrow, Cow};
use std::fmt;

use crate::{Address, Bytes, Grouped, Method, Micros, Share, Signed, Size, cell};

/// What a cell holds. Each output spells it in its own way.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Text(Cow<'a, str>),
    Class(&'a str),
    Method(&'a Method),
    /// A string from the heap, and whether its end is cut off.
    Quoted(&'a str, bool),
    /// One of a few, with its rank among them.
    Word(&'static str, u8),
    Id(u64),
    Count(u64),
    Size(Size),
    Address(Address),
    /// Since the JVM started.
    Millis(u64),
    /// A reading's time, for lists in which neighbours may be a millisecond apart.
    Seconds(f64),
    /// How long something took.
    Micros(u64),
    CountChange(i64),
    ByteChange(i64),
    /// A part, and the whole.
    Share(u64, u64),
}

impl<'a> Value<'a> {
    pub fn text(text: impl Into<Cow<'a, str>>) -> Value<'a> {
        Value::Text(text.into())
    }

    pub fn bytes(bytes: u64) -> Value<'a> {
        Value::Size(Size::exact(bytes))
    }

    /// For a program: whole, and without units or separators.
    pub fn plain(&self) -> String {
        match self {
            Value::Method(method) => method.as_str().into(),
            Value::Quoted(text, _) => (*text).into(),
            Value::Word(word, _) => word.replace(' ', "_"),
            Value::Count(number) | Value::Micros(number) => number.to_string(),
            Value::Size(size) => cell(size.known().map(|size| size.bytes)),
            Value::Millis(millis) => format!("{}.{:03}", millis / 1000, millis % 1000),
            Value::Seconds(seconds) => seconds.to_string(),
            Value::Share(part, whole) => format!("{:.6}", ratio(*part, *whole)),
            Value::CountChange(change) | Value::ByteChange(change) => change.to_string(),
            Value::Text(_) | Value::Class(_) | Value::Id(_) | Value::Address(_) => self.to_string(),
        }
    }

    /// What it is sorted by, and what its bar is as long as. Text has none.
    pub fn figure(&self) -> Option<i64> {
        let unsigned = match *self {
            Value::CountChange(change) | Value::ByteChange(change) => return Some(change),
            Value::Id(number) | Value::Count(number) | Value::Millis(number) | Value::Micros(number) => {
                number
            }
            Value::Word(_, rank) => rank.into(),
            Value::Size(size) => size.bytes,
            Value::Seconds(seconds) => return Some((seconds * 1e3) as i64),
            Value::Share(part, whole) => (ratio(part, whole) * 1e15) as u64,
            _ => return None,
        };
        Some(unsigned.try_into().unwrap_or(i64::MAX))
    }
}

fn ratio(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// For people.
impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Value::Text(ref text) => out.write_str(text),
            Value::Class(text) | Value::Word(text, _) => out.write_str(text),
            Value::Method(method) => method.fmt(out),
            Value::Quoted(text, is_cut) => write!(out, "\"{text}{}\"", if is_cut { "…" } else { "" }),
            Value::Id(id) => id.fmt(out),
            Value::Count(count) => Grouped(count).fmt(out),
            Value::Size(size) => size.fmt(out),
            Value::Address(address) => address.fmt(out),
            Value::Millis(millis @ ..10_000) => write!(out, "{}.{:03} s", millis / 1000, millis % 1000),
            Value::Millis(millis) => write!(out, "{}.{} s", millis / 1000, millis % 1000 / 100),
            Value::Seconds(seconds) => write!(out, "{seconds:.3}"),
            Value::Share(0, _) => out.write_str("0.0%"),
            Value::Share(part, whole) => Share(part, whole).fmt(out),
            Value::Micros(micros) => Micros(micros).fmt(out),
            Value::CountChange(change) => Signed(change, Grouped).fmt(out),
            Value::ByteChange(change) => Signed(change, Bytes).fmt(out),
        }
    }
}

/// How much room a column takes, and which side it keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// What the row is about. It takes the room that is left.
    Name,
    /// Of any length, such as a path.
    Text,
    /// Up to about twelve letters.
    Words,
    /// Up to about six letters.
    Tag,
    Address,
    /// Up to about six digits.
    Number,
    /// A size, or a large count.
    Figure,
    /// A figure, with a bar for its share of the table's greatest.
    Bar,
    /// Text where nothing can be drawn.
    Drawing,
}

impl Look {
    pub fn is_number(self) -> bool {
        matches!(self, Look::Number | Look::Figure | Look::Bar)
    }
}

type Read<Row> = for<'a> fn(&'a Row) -> Option<Value<'a>>;

pub struct Column<Row, Sort> {
    /// Empty for a column that is only in CSV.
    pub title: &'static str,
    /// What the title does not say, if anything.
    pub hint: Option<&'static str>,
    pub look: Look,
    pub sort: Option<Sort>,
    /// `None` if the value is not known.
    pub value: Read<Row>,
    keyword: &'static str,
    /// Its place and name in CSV. A released one keeps both, so a new one takes the next place.
    in_csv: Option<(u8, &'static str)>,
    is_off_the_page: bool,
}

impl<Row, Sort: Copy> Column<Row, Sort> {
    pub const fn shown(title: &'static str, look: Look, value: Read<Row>) -> Self {
        Column {
            title,
            hint: None,
            look,
            sort: None,
            value,
            keyword: "",
            in_csv: None,
            is_off_the_page: false,
        }
    }

    pub const fn only_saved(place: u8, key: &'static str, value: Read<Row>) -> Self {
        Column::shown("", Look::Text, value).saved(place, key)
    }

    /// Puts it in CSV too.
    pub const fn saved(self, place: u8, key: &'static str) -> Self {
        Column { in_csv: Some((place, key)), ..self }
    }

    /// `keyword` names the order in a link.
    pub const fn sorted(self, sort: Sort, keyword: &'static str) -> Self {
        Column { sort: Some(sort), keyword, ..self }
    }

    pub const fn explained(self, hint: &'static str) -> Self {
        Column { hint: Some(hint), ..self }
    }

    /// For what the page shows in another way.
    pub const fn off_the_page(self) -> Self {
        Column { is_off_the_page: true, ..self }
    }

    /// Its name in CSV. Empty if it is not there.
    pub fn key(&self) -> &'static str {
        self.in_csv.map_or("", |(_, key)| key)
    }

    /// The row's cell in CSV.
    pub fn plain(&self, row: &Row) -> String {
        (self.value)(row).map(|value| value.plain()).unwrap_or_default()
    }
}

/// A row of a table.
pub trait Columns: Sized + 'static {
    type Sort: Copy + PartialEq + 'static;
    /// In the page's order.
    const COLUMNS: &[Column<Self, Self::Sort>];

    /// What the row's bar is a share of, where each row has a whole of its own.
    fn whole(&self) -> Option<u64> {
        None
    }

    /// Those of the page.
    fn on_the_page() -> Vec<&'static Column<Self, Self::Sort>> {
        Self::titled().into_iter().filter(|column| !column.is_off_the_page).collect()
    }

    /// Those of the report.
    fn titled() -> Vec<&'static Column<Self, Self::Sort>> {
        Self::COLUMNS.iter().filter(|column| !column.title.is_empty()).collect()
    }

    /// Those of the terminal. What can be long comes last, where it pushes nothing aside.
    fn printed() -> Vec<&'static Column<Self, Self::Sort>> {
        let mut columns = Self::titled();
        columns.sort_by_key(|column| matches!(column.look, Look::Name | Look::Text));
        columns
    }

    /// Those of CSV.
    fn saved() -> impl Iterator<Item = &'static Column<Self, Self::Sort>> {
        const { assert!(has_no_gap(Self::COLUMNS), "a place in CSV is skipped or taken twice") };
        let at = |wanted| {
            Self::COLUMNS.iter().find(|column| column.in_csv.is_some_and(|(place, _)| place == wanted))
        };
        (0..).map_while(at)
    }

    /// With a record for each row.
    fn csv<R: Borrow<Self>>(
        rows: impl IntoIterator<Item = R>,
    ) -> (Vec<&'static str>, impl Iterator<Item = Vec<String>>) {
        let columns = Vec::from_iter(Self::saved());
        let header = columns.iter().map(|column| column.key()).collect();
        (
            header,
            rows.into_iter()
                .map(move |row| columns.iter().map(|column| column.plain(row.borrow())).collect()),
        )
    }

    /// Each order, with its word in a link.
    fn sort_keywords() -> Vec<(Self::Sort, &'static str)> {
        Self::COLUMNS.iter().filter_map(|column| Some((column.sort?, column.keyword))).collect()
    }

    fn value(&self, sort: Self::Sort) -> Option<Value<'_>> {
        (Self::COLUMNS.iter().find(|column| column.sort == Some(sort))?.value)(self)
    }

    fn figure(&self, sort: Self::Sort) -> Option<i64> {
        self.value(sort)?.figure()
    }
}

/// The columns that have a value in one of the rows. Without rows, all of them.
pub fn filled<'a, Row: Columns>(
    mut columns: Vec<&'static Column<Row, Row::Sort>>,
    rows: impl Iterator<Item = &'a Row> + Clone,
) -> Vec<&'static Column<Row, Row::Sort>> {
    if rows.clone().next().is_some() {
        columns.retain(|column| rows.clone().any(|row| (column.value)(row).is_some()));
    }
    columns
}

/// Whether the places in CSV are those from 0 on, each once.
const fn has_no_gap<Row, Sort>(mut columns: &[Column<Row, Sort>]) -> bool {
    let (mut taken, mut count) = (0_u64, 0);
    while let [column, rest @ ..] = columns {
        if let Some((place, _)) = column.in_csv {
            taken |= 1 << place;
            count += 1;
        }
        columns = rest;
    }
    taken.trailing_ones() == count
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Pair(u64, Option<u64>);

    impl Columns for Pair {
        type Sort = ();
        const COLUMNS: &[Column<Self, ()>] = &[
            Column::shown("Name", Look::Name, |_| Some(Value::text("pair"))),
            Column::shown("Size", Look::Bar, |pair: &Self| Some(Value::bytes(pair.0))).saved(1, "bytes"),
            Column::shown("Count", Look::Number, |pair: &Self| pair.1.map(Value::Count))
                .saved(0, "count")
                .off_the_page(),
            Column::only_saved(2, "half", |pair| Some(Value::Count(pair.0 / 2))),
        ];
    }

    fn titles(columns: Vec<&Column<Pair, ()>>) -> Vec<&str> {
        columns.iter().map(|column| column.title).collect()
    }

    #[test]
    fn each_output_takes_its_columns_from_the_one_list() {
        assert_eq!(titles(Pair::titled()), ["Name", "Size", "Count"]);
        assert_eq!(titles(Pair::on_the_page()), ["Name", "Size"]);
        assert_eq!(titles(Pair::printed()), ["Size", "Count", "Name"]);
        assert_eq!(titles(filled(Pair::titled(), [Pair(1, None)].iter())), ["Name", "Size"]);
        let (header, records) = Pair::csv([Pair(2048, Some(1000)), Pair(6, None)]);
        assert_eq!(header, ["count", "bytes", "half"]);
        assert_eq!(Vec::from_iter(records), [["1000", "2048", "1024"], ["", "6", "3"]]);
    }

    #[test]
    fn places_in_csv_may_not_be_skipped_or_taken_twice() {
        let at = |place| Column::<Pair, ()>::only_saved(place, "", |_| None);
        assert!(has_no_gap(&[at(1), at(0)]));
        assert!(!has_no_gap(&[at(0), at(2)]));
        assert!(!has_no_gap(&[at(0), at(1), at(1)]));
    }
}
