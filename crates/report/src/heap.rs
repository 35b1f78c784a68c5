//! The sections about a heap dump.

use hg_protocol::{
    Bytes, Certainty, ClassRow, ClassTable, ClassView, DumpSummary, Grouped, Plural, Reachability, Rows,
    Subject, TreeRow, Unit, WasteKind, WasteView, ask, printable,
};
use maud::{Markup, html};

use crate::Source;
use crate::parts::{TOP, any_table, count, rows, section, size, table, text};

const VALUE_UNITS: u32 = 200;
/// The first rows of a tree open by themselves, and their children come before its other top rows.
const TREE_ROWS: Rows = Rows { first: 0, count: 2000 };

pub(crate) fn sections(dump: &DumpSummary, has_values: bool, source: Source) -> Markup {
    let whole = dump.shallow_bytes;
    let strengths = dump.reachability.into_iter().flatten().zip(Reachability::ALL).map(|(totals, kind)| {
        [text(&kind.to_string()), count(totals.instances), size(totals.shallow_bytes, whole)]
    });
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
        (table("By reachability", ["Kind", "#Objects", "#Bytes"], strengths))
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
        let figures = classes.columns().map(|column| match column.unit {
            Unit::Count => count(column.value(row)),
            Unit::Bytes => size(column.value(row), whole),
        });
        Vec::from_iter(std::iter::once(text(&name)).chain(figures))
    };
    let titles = classes.columns().map(|column| format!("#{}", column.title));
    let titles: Vec<String> = std::iter::once("Class".into()).chain(titles).collect();
    any_table(caption, &titles, classes.rows.iter().map(cells).collect())
}

fn tree(caption: &str, subject: Subject, whole: u64, source: Source) -> Markup {
    let Ok(found) = source.ask(ask::Tree { view: subject.into(), rows: TREE_ROWS }) else { return html! {} };
    let cells = |row: &TreeRow| {
        let times = row
            .count
            .filter(|&count| count > 1)
            .map(|count| format!("{} ×", Grouped(count)))
            .unwrap_or_default();
        let class = format!("{times} {}", row.class).trim().to_string();
        let indent = "\u{2003}".repeat(row.depth as usize);
        let what = [&row.label, &class, &row.flag].into_iter().filter(|part| !part.is_empty());
        [
            text(&(indent + &what.cloned().collect::<Vec<_>>().join(" · "))),
            size(row.retained.map(|size| size.bytes), whole),
        ]
    };
    let is_large = |row: &TreeRow| row.retained.is_some_and(|size| size.bytes >= whole / 100);
    let mut tops = 0;
    let is_listed = |row: &&TreeRow| {
        tops += u32::from(row.depth == 0);
        tops <= TOP.count && (row.depth == 0 || is_large(row))
    };
    table(caption, ["What", "#Retained"], found.rows.iter().filter(is_listed).map(cells))
}

fn waste(has_values: bool, source: Source) -> Markup {
    let of_kind = |kind| {
        let view = WasteView { kind, units: VALUE_UNITS };
        Some((kind, source.ask(ask::Waste { view, rows: TOP }).ok()?))
    };
    let kinds: Vec<_> = WasteKind::ALL.into_iter().filter_map(of_kind).collect();
    let totals = kinds.iter().map(|(kind, found)| {
        [
            text(kind.title()),
            found.totals[*kind as usize].map_or_else(|| text("cannot be told"), |bytes| size(bytes, 0)),
            text(found.holders.first().map_or("", |holder| &holder.0)),
        ]
    });
    let strings = kinds
        .iter()
        .filter(|(kind, _)| has_values && *kind == WasteKind::Strings)
        .flat_map(|(_, found)| &found.rows);
    html! {
        (table("Waste", ["Kind", "#Could be saved", "Most is held by"], totals))
        (rows("Duplicate strings", strings, 0))
    }
}
