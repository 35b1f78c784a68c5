//! The sections about a heap dump.

use hg_protocol::{
    Bytes, Certainty, ClassRow, ClassTable, ClassView, Column, Columns, DumpSummary, Look, Plural, Rows,
    Share, StrengthRow, Subject, TreeRow, Unit, Value, WasteKind, WasteTable, WasteView, ask, printable,
};
use maud::{Markup, html};

use crate::Source;
use crate::parts::{TOP, count, heading, rows, section, size, table, text, titled_rows};

const VALUE_UNITS: u32 = 200;
/// The first rows of a tree open by themselves, and their children come before its other top rows.
const TREE_ROWS: Rows = Rows { first: 0, count: 2000 };

pub(crate) fn sections(dump: &DumpSummary, has_values: bool, source: Source) -> Markup {
    let whole = dump.shallow_bytes;
    let jvm = source.ask(ask::Jvm {}).unwrap_or_default();
    let classes = ask::Classes { view: ClassView::default(), rows: TOP };
    html! {
        h2 { "The heap" }
        p {
            (Plural(dump.objects, "object")) " take " (Bytes(whole)) "."
            @if let Some(native) = dump.native_bytes { " They declare " (Bytes(native)) " of native memory." }
            @if let Some(version) = jvm.version {
                " The VM was " (printable(&jvm.name.unwrap_or_default())) " " (printable(&version)) "."
            }
        }
        (rows("By reachability", StrengthRow::all_of(dump).iter(), 0))
        (section(source.ask(classes), |found| class_table("Classes by their own bytes", &found, whole)))
        (tree("What retains most", Subject::Dominated(None), whole, source))
        (tree("Threads by what they retain", Subject::Threads(Default::default()), whole, source))
        (waste(has_values, source))
    }
}

pub(crate) fn class_table(caption: &str, classes: &ClassTable, whole: u64) -> Markup {
    let cells = |row: &ClassRow| {
        let name =
            format!("{}{}", row.name, if row.certainty == Certainty::Exact { "" } else { " (an estimate)" });
        let figures = classes.columns().flat_map(|column| {
            let value = column.value(row);
            let figure = match column.unit {
                Unit::Count => count(value),
                Unit::Bytes => size(value, whole),
            };
            let share = || html! { td.number { (Share(value.unwrap_or(0), whole)) } };
            std::iter::once(figure).chain(column.has_share.then(share))
        });
        Vec::from_iter(std::iter::once(text(&name)).chain(figures))
    };
    let titles =
        classes.columns().flat_map(|column| [Some(column.title), column.has_share.then_some("Share")]);
    let figures = titles.flatten().map(|title| heading(title, None, true));
    let headings = std::iter::once(heading("Class", None, false)).chain(figures);
    table(caption, headings, classes.rows.iter().map(cells).collect())
}

fn tree(caption: &str, subject: Subject, whole: u64, source: Source) -> Markup {
    let Ok(found) = source.ask(ask::Tree { view: subject.clone().into(), rows: TREE_ROWS }) else {
        return html! {};
    };
    let is_large = |row: &TreeRow| row.retained.is_some_and(|size| size.bytes >= whole / 100);
    let mut tops = 0;
    let is_listed = |row: &&TreeRow| {
        tops += u32::from(row.depth == 0);
        tops <= TOP.count && (row.depth == 0 || is_large(row))
    };
    let listed = Vec::from_iter(found.rows.iter().filter(is_listed));
    titled_rows(
        caption,
        subject.own_columns(TreeRow::titled()),
        |column| subject.title(column),
        listed.into_iter(),
        whole,
    )
}

struct Wasted(WasteKind, WasteTable);

impl Columns for Wasted {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::shown("Kind", Look::Name, |Wasted(kind, _)| Some(Value::text(kind.title()))),
        Column::shown("Could be saved", Look::Figure, |Wasted(kind, found)| {
            Some(found.totals[*kind as usize].map_or(Value::text("cannot be told"), Value::bytes))
        }),
        Column::shown("Most is held by", Look::Text, |Wasted(_, found)| {
            Some(Value::text(&found.holders.first()?.0))
        }),
    ];
}

fn waste(has_values: bool, source: Source) -> Markup {
    let of_kind = |kind| {
        let view = WasteView { kind, units: VALUE_UNITS };
        Some(Wasted(kind, source.ask(ask::Waste { view, rows: TOP }).ok()?))
    };
    let kinds: Vec<_> = WasteKind::ALL.into_iter().filter_map(of_kind).collect();
    let strings = kinds
        .iter()
        .filter(|Wasted(kind, _)| has_values && *kind == WasteKind::Strings)
        .flat_map(|Wasted(_, found)| &found.rows);
    html! {
        (rows("Waste", kinds.iter(), 0))
        (rows("Duplicate strings", strings, 0))
    }
}
