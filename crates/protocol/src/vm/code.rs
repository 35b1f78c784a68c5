//! Code blobs and their heaps, as a table and as a map.

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Address, Bytes, CodeHeap, Column, Columns, Finding, Look, Method, Value};

/// Named as in HotSpot's WhiteBox, whose numbers for them change between versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum BlobType {
    MethodNonProfiled,
    MethodProfiled,
    MethodHot,
    NonNMethod,
    /// The one heap of a cache that is not segmented.
    All,
}

impl BlobType {
    pub const EACH: [BlobType; 5] =
        [Self::MethodNonProfiled, Self::MethodProfiled, Self::MethodHot, Self::NonNMethod, Self::All];

    pub fn keyword(self) -> &'static str {
        ["MethodNonProfiled", "MethodProfiled", "MethodHot", "NonNMethod", "All"][self as usize]
    }

    /// As the JVM prints it.
    pub fn heap_name(self) -> &'static str {
        ["non-profiled nmethods", "profiled nmethods", "hot nmethods", "non-nmethods", "CodeCache"]
            [self as usize]
    }
}

impl FromStr for BlobType {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = Self::EACH.into_iter().find(|each| each.keyword().eq_ignore_ascii_case(text));
        found.ok_or("the types are MethodNonProfiled, MethodProfiled, MethodHot, NonNMethod and All")
    }
}

/// In the order that compiled code goes through them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CodeState {
    Installing,
    InUse,
    NotEntrant,
    Dead,
}

impl CodeState {
    pub fn title(self) -> &'static str {
        ["installing", "in use", "not entrant", "dead"][self as usize]
    }

    pub fn is_replaced(self) -> bool {
        self >= CodeState::NotEntrant
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    #[default]
    Exact,
    AtLeast,
    AtMost,
    /// Rounded by the JVM, or a sum of bounds from both sides.
    About,
}

impl Bound {
    pub fn mark(self) -> &'static str {
        ["", "≥ ", "≤ ", "≈ "][self as usize]
    }

    pub fn keyword(self) -> &'static str {
        ["exact", "at_least", "at_most", "about"][self as usize]
    }
}

/// Bytes, as far as the files tell them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub bytes: u64,
    pub bound: Bound,
}

impl Size {
    pub const UNKNOWN: Size = Size { bytes: 0, bound: Bound::AtLeast };

    pub fn exact(bytes: u64) -> Size {
        Size { bytes, bound: Bound::Exact }
    }

    pub fn known(self) -> Option<Size> {
        (self != Size::UNKNOWN).then_some(self)
    }
}

impl std::ops::AddAssign for Size {
    fn add_assign(&mut self, other: Size) {
        self.bytes += other.bytes;
        self.bound = match (self.bound, other.bound) {
            (Bound::Exact, bound) | (bound, Bound::Exact) => bound,
            (ours, theirs) if ours == theirs => ours,
            _ => Bound::About,
        };
    }
}

impl std::iter::Sum for Size {
    fn sum<I: Iterator<Item = Size>>(sizes: I) -> Size {
        let mut sum = Size::default();
        sizes.for_each(|size| sum += size);
        sum
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.known() {
            Some(size) => write!(out, "{}{}", size.bound.mark(), Bytes(size.bytes)),
            None => out.write_str("unknown"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blob {
    /// Of the header. Where no file tells that, it equals `code_begin`.
    pub address: Address,
    pub name: Cow<'static, str>,
    pub size: Size,
    pub blob_type: Option<BlobType>,
    pub method: Option<Method>,
    pub tier: Option<u8>,
    pub state: Option<CodeState>,
    pub compile_id: Option<u32>,
    pub code_begin: Option<Address>,
}

impl Columns for Blob {
    type Sort = CodeSort;
    const COLUMNS: &[Column<Self, CodeSort>] = &[
        Column::shown("Name", Look::Name, |blob: &Self| Some(name_value(&blob.method, &blob.name)))
            .sorted(CodeSort::Name, "name"),
        Column::shown("Address", Look::Address, |blob: &Self| Some(Value::Address(blob.address)))
            .saved(0, "address")
            .sorted(CodeSort::Address, "address"),
        Column::shown("Type", Look::Words, |blob: &Self| Some(Value::text(blob.blob_type?.keyword())))
            .saved(4, "code_blob_type")
            .off_the_page(),
        Column::shown("Tier", Look::Number, |blob: &Self| Some(Value::Id(blob.tier?.into())))
            .saved(6, "tier")
            .sorted(CodeSort::Tier, "tier"),
        Column::shown("State", Look::Words, |blob: &Self| {
            blob.state.map(|it| Value::Word(it.title(), it as u8))
        })
        .saved(7, "state")
        .sorted(CodeSort::State, "state"),
        Column::shown("Id", Look::Number, |blob: &Self| Some(Value::Id(blob.compile_id?.into())))
            .saved(8, "compile_id")
            .sorted(CodeSort::Number, "number"),
        Column::shown("Size", Look::Bar, |blob: &Self| Some(Value::Size(blob.size)))
            .saved(2, "size")
            .sorted(CodeSort::Size, "size"),
        Column::only_saved(1, "name", |blob| Some(Value::text(&*blob.name))),
        Column::only_saved(3, "size_bound", |blob| Some(Value::text(blob.size.known()?.bound.keyword()))),
        Column::only_saved(5, "method", |blob| blob.method.as_ref().map(Value::Method)),
        Column::only_saved(9, "code_begin", |blob| blob.code_begin.map(Value::Address)),
    ];
}

fn name_value<'a>(method: &'a Option<Method>, name: &'a str) -> Value<'a> {
    method.as_ref().map_or(Value::text(name), Value::Method)
}

impl Blob {
    pub fn has_header(&self) -> bool {
        self.code_begin != Some(self.address)
    }

    /// A blob of unknown size still has its first byte.
    pub fn end(&self) -> u64 {
        self.address.0 + self.size.bytes.max(1)
    }

    pub fn is_compiled_method(&self) -> bool {
        self.name.ends_with("nmethod")
    }

    pub fn title(&self) -> String {
        self.method.as_ref().map_or_else(|| self.name.to_string(), Method::to_string)
    }
}

/// The addresses from `start` up to `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: Address,
    pub end: Address,
}

impl Span {
    pub fn new(start: u64, end: u64) -> Span {
        Span { start: Address(start), end: Address(end) }
    }

    pub fn bytes(self) -> u64 {
        self.end.0.saturating_sub(self.start.0)
    }

    pub fn contains(self, address: Address) -> bool {
        self.start <= address && address < self.end
    }

    /// The first of `zooms` that starts in this span, cut off at its end.
    pub fn zoom_within(self, zooms: &[Span]) -> Option<Span> {
        let zoom = zooms.iter().find(|zoom| self.contains(zoom.start) && zoom.start < zoom.end)?;
        Some(Span { end: zoom.end.min(self.end), ..*zoom })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeSummary {
    pub heaps: Vec<CodeHeap>,
    /// The file that the heaps' figures are from.
    pub figures_from: Option<String>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lookup {
    pub blob: Option<Blob>,
    pub offset: Option<u64>,
    /// The answer as a sentence.
    pub verdict: String,
    /// Of the blob's method: how many blobs it has, and how many compilations in the memory statistics.
    pub versions: u32,
    pub compilations: u32,
}

/// Which blobs are listed, and lit on the map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeFilter {
    /// As for classes.
    pub words: String,
    pub blob_type: Option<BlobType>,
    pub method: Option<String>,
    /// Only code that is no longer entered.
    pub replaced: bool,
    pub grouping: CodeGrouping,
    /// The name of the open group.
    pub group: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CodeGrouping {
    #[default]
    Blob,
    Method,
    Class,
    Package,
    Tier,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CodeSort {
    #[default]
    Size,
    Address,
    Name,
    Tier,
    State,
    /// Blobs by compile id, and groups by their number of blobs.
    Number,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeView {
    pub filter: CodeFilter,
    pub sort: CodeSort,
    pub reversed: bool,
    /// The blob that contains this is selected. Its group is open, unless another one is.
    pub at: Option<Address>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeTable {
    pub row_count: u32,
    pub rows: Vec<CodeRow>,
    pub selected_row: Option<u32>,
    /// Totals of what passes the filter.
    pub blobs: u32,
    pub size: Size,
    pub most_bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CodeRow {
    Group(CodeGroup),
    Blob(Blob),
}

impl CodeRow {
    pub fn group(&self) -> Option<&CodeGroup> {
        if let CodeRow::Group(group) = self { Some(group) } else { None }
    }

    pub fn blob(&self) -> Option<&Blob> {
        if let CodeRow::Blob(blob) = self { Some(blob) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeGroup {
    pub name: String,
    pub method: Option<Method>,
    pub blobs: u32,
    pub size: Size,
    pub is_open: bool,
}

/// On the page, each stands in the column of blobs that sorts the same way.
impl Columns for CodeGroup {
    type Sort = CodeSort;
    const COLUMNS: &[Column<Self, CodeSort>] = &[
        Column::shown("Group", Look::Name, |group: &Self| Some(name_value(&group.method, &group.name)))
            .sorted(CodeSort::Name, "name"),
        Column::shown("Blobs", Look::Number, |group: &Self| Some(Value::Count(group.blobs.into())))
            .saved(1, "blobs")
            .sorted(CodeSort::Number, "number"),
        Column::shown("Size", Look::Bar, |group: &Self| Some(Value::Size(group.size)))
            .sorted(CodeSort::Size, "size"),
        Column::only_saved(0, "name", |group| Some(Value::text(&group.name))),
        Column::only_saved(2, "size", |group| Some(Value::bytes(group.size.bytes))),
        Column::only_saved(3, "size_bound", |group| Some(Value::text(group.size.bound.keyword()))),
    ];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Colouring {
    #[default]
    Tier,
    State,
    Package,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapView {
    pub filter: CodeFilter,
    pub colouring: Colouring,
    pub columns: u32,
    /// The parts of heaps that are zoomed to.
    pub zooms: Vec<Span>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeMap {
    /// The name and bytes of each colour. The last is for the blobs that the filter leaves out.
    pub legend: Vec<(String, Size)>,
    /// In the order of the heaps. One without blobs has none.
    pub strips: Vec<Option<Rc<Strip>>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strip {
    pub span: Span,
    /// For each colour, SVG path data in a box of the view's columns by [`Strip::HEIGHT`].
    pub layers: Vec<String>,
    /// For each column, how far into the span its largest blob is first seen.
    pub anchors: Vec<Option<u32>>,
    /// Takes the place of the layers once the blobs in view are few, each with its colour.
    pub blobs: Vec<(Blob, u8)>,
}

impl Strip {
    pub const HEIGHT: u32 = 64;
}
