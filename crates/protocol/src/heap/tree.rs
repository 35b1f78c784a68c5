//! Trees that open row by row: dominators, threads, loaders, and the inspector's.

use serde::{Deserialize, Serialize};

use crate::{
    Address, Bound, Bytes, Column, Columns, Grouped, Look, Owner, Plural, Problem, Reachability,
    RetainedSize, Selection, Selector, Size, ThreadView, Value, printable,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    /// What an object dominates, or the top of the tree.
    Dominated(Option<Address>),
    Threads(ThreadView),
    Loaders,
    Fields(Address),
    References(Address),
    Referrers(Address),
    /// With the classes and fields that the path must avoid.
    Path(Address, Vec<String>),
    MergedPaths(Selection, Vec<String>),
    /// The frames of the thread at this address.
    Stack(Address),
}

impl Subject {
    /// Whether its tree has the column of this sort.
    pub fn has_column(&self, sort: TreeSort) -> bool {
        use Subject::{Dominated, Loaders, MergedPaths};
        match sort {
            TreeSort::Name => true,
            TreeSort::Classes => matches!(self, Loaders),
            TreeSort::Count => matches!(self, Loaders | MergedPaths(..)),
            TreeSort::Shallow => matches!(self, Dominated(None) | Loaders | MergedPaths(..)),
            TreeSort::Natural => !matches!(self, MergedPaths(..)),
        }
    }

    /// Those of `columns` that its tree has.
    pub fn own_columns(&self, mut columns: Vec<&'static TreeColumn>) -> Vec<&'static TreeColumn> {
        columns.retain(|column| column.sort.is_none_or(|sort| self.has_column(sort)));
        columns
    }

    /// What the column is called in its tree.
    pub fn title(&self, column: &TreeColumn) -> &'static str {
        match (column.sort, self) {
            (Some(TreeSort::Name), Subject::Dominated(None)) => "Object",
            (Some(TreeSort::Name), Subject::Threads(_)) => "Thread, frame or local",
            (Some(TreeSort::Name), Subject::Loaders) => "Loader or class",
            (Some(TreeSort::Name), Subject::MergedPaths(..)) => "From the roots down",
            (Some(TreeSort::Name), Subject::Path(..)) => "From the root down",
            (Some(TreeSort::Count), Subject::MergedPaths(..)) => "Leads to",
            _ => column.title,
        }
    }
}

type TreeColumn = Column<TreeRow, TreeSort>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeView {
    pub subject: Subject,
    pub sort: TreeSort,
    pub reversed: bool,
    /// The keys of the rows that were opened or closed.
    pub toggled: Vec<u32>,
}

impl From<Subject> for TreeView {
    fn from(subject: Subject) -> Self {
        TreeView { subject, sort: TreeSort::Natural, reversed: false, toggled: Vec::new() }
    }
}

/// Fields, frames and the steps of a path always keep their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TreeSort {
    /// What retains most comes first.
    #[default]
    Natural,
    Name,
    Classes,
    Count,
    Shallow,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    pub row_count: u32,
    pub rows: Vec<TreeRow>,
    /// What to know about the rows, or why there are none.
    pub notes: Vec<Problem>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TreeRow {
    /// Made from the names and addresses on the way to the row, so that links can hold it.
    pub key: u32,
    pub depth: u32,
    /// `None` for a row without children.
    pub is_open: Option<bool>,
    /// A field, a place in a collection, a frame, or a heading.
    pub label: String,
    /// More about the label, such as the class that declares a field.
    pub hint: String,
    /// The simple name of the superclass that declares a field.
    pub inherited_from: String,
    /// Something to notice, in a word or two.
    pub flag: String,
    pub class: String,
    /// The row's object, or for a row of many the one that retains most.
    pub address: Option<Address>,
    pub value: String,
    pub classes: Option<u64>,
    /// Set if the row stands for any number of objects.
    pub count: Option<u64>,
    pub shallow_bytes: Option<u64>,
    pub retained: Option<RetainedSize>,
    pub reachability: Option<Reachability>,
    /// Selects the objects behind the count, if a selector can.
    pub selector: Option<Selector>,
    /// The name that excludes this step from a path.
    pub exclusion: Option<String>,
    /// The name that cuts this one reference.
    pub cut: Option<String>,
}

impl Columns for TreeRow {
    type Sort = TreeSort;
    const COLUMNS: &[TreeColumn] = &[
        Column::shown("Name and value", Look::Name, |row: &Self| Some(Value::text(row.in_one_line())))
            .sorted(TreeSort::Name, "name"),
        Column::shown("Classes", Look::Figure, |row: &Self| row.classes.map(Value::Count))
            .saved(6, "classes")
            .sorted(TreeSort::Classes, "classes"),
        Column::shown("Instances", Look::Figure, |row: &Self| row.count.map(Value::Count))
            .saved(7, "count")
            .sorted(TreeSort::Count, "count"),
        Column::shown("Shallow", Look::Figure, |row: &Self| row.shallow_bytes.map(Value::bytes))
            .saved(8, "shallow_bytes")
            .sorted(TreeSort::Shallow, "shallow"),
        Column::shown("Retained", Look::Bar, |row: &Self| {
            let RetainedSize { bytes, is_bound, .. } = row.retained?;
            Some(Value::Size(Size { bytes, bound: if is_bound { Bound::AtLeast } else { Bound::Exact } }))
        })
        .saved(9, "retained_bytes")
        .sorted(TreeSort::Natural, "retained"),
        Column::only_saved(0, "depth", |row| Some(Value::Id(row.depth.into()))),
        Column::only_saved(1, "label", |row| Some(Value::text(&row.label))),
        Column::only_saved(2, "class", |row| Some(Value::Class(&row.class))),
        Column::only_saved(3, "address", |row| row.address.map(Value::Address)),
        Column::only_saved(4, "flag", |row| Some(Value::text(&row.flag))),
        Column::only_saved(5, "value", |row| Some(Value::text(&row.value))),
    ];
}

impl TreeRow {
    /// Indented by its depth, and without its value.
    fn in_one_line(&self) -> String {
        let times = self.count.filter(|&count| count > 1).map(|count| format!("{} ×", Grouped(count)));
        let class = format!("{} {}", times.unwrap_or_default(), self.class);
        let parts = [&*self.label, class.trim(), &self.flag].into_iter().filter(|part| !part.is_empty());
        "\u{2003}".repeat(self.depth as usize) + &Vec::from_iter(parts).join(" · ")
    }
}

/// One box of the icicle: objects of one class, dominated in the same way by those of the box above.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Icicle {
    /// Boxes above the one zoomed to have the depths before its own, and are as wide.
    pub depth: u32,
    /// In bytes from the left.
    pub start: u64,
    pub width: u64,
    pub bytes: u64,
    pub count: u64,
    pub label: String,
    pub class: String,
    pub owner: Owner,
    /// The object that retains most. `None` for the whole heap.
    pub address: Option<Address>,
}

impl Icicle {
    fn times(&self) -> String {
        let is_many = self.count > 1 && self.address.is_some();
        if is_many { format!("{} × ", Grouped(self.count)) } else { String::new() }
    }

    /// Without its package.
    pub fn simple_class(&self) -> String {
        let class = self.class.trim_start_matches("class ");
        let stable = class.split_once("$$Lambda").map_or(class, |(host, _)| &class[..host.len() + 8]);
        printable(stable.rsplit('.').next().unwrap_or(stable)).into()
    }

    pub fn name(&self) -> String {
        let prefix = if self.class.starts_with("class ") { "class " } else { "" };
        format!("{}{prefix}{}", self.times(), self.simple_class())
    }

    /// The field that leads to it, if one does.
    pub fn field(&self) -> Option<String> {
        (!self.label.is_empty() && !self.label.starts_with(['<', '['])).then(|| printable(&self.label).into())
    }

    pub fn tooltip(&self) -> String {
        let [label, class] = [&self.label, &self.class].map(|text| printable(text));
        let size = format!("{} ({})", Bytes(self.bytes), Plural(self.bytes, "byte"));
        format!("{label} {}{class}\n{size}", self.times()).trim().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn titles(subject: Subject) -> Vec<&'static str> {
        subject.own_columns(TreeRow::on_the_page()).iter().map(|column| subject.title(column)).collect()
    }

    #[test]
    fn each_tree_has_its_own_columns_and_all_share_one_csv() {
        assert_eq!(titles(Subject::Dominated(None)), ["Object", "Shallow", "Retained"]);
        assert_eq!(titles(Subject::Dominated(Some(Address(8)))), ["Name and value", "Retained"]);
        assert_eq!(
            titles(Subject::Loaders),
            ["Loader or class", "Classes", "Instances", "Shallow", "Retained"]
        );
        let paths = Subject::MergedPaths(Selection::default(), Vec::new());
        assert_eq!(titles(paths), ["From the roots down", "Leads to", "Shallow"]);
        assert_eq!(
            TreeRow::csv(&[]).0.join(","),
            "depth,label,class,address,flag,value,classes,count,shallow_bytes,retained_bytes"
        );
    }
}
