//! The files that the report is made from, and what changed between two of them.

use hg_protocol::{
    Bytes, Column, Columns, CompareBy, CompareView, FileSummary, Grouped, Look, Session, Side, Signed, Value,
    ask, printable,
};
use jiff::Timestamp;
use maud::{Markup, html};

use crate::Source;
use crate::parts::{TOP, prose, rows, section};

/// A report travels, so its times are in UTC.
pub(crate) fn clock(epoch_millis: u64) -> String {
    let moment = Timestamp::from_second((epoch_millis / 1000) as i64);
    moment.map(|moment| moment.to_string().replace('T', " ").replace('Z', " UTC")).unwrap_or_default()
}

struct FileRow {
    file: FileSummary,
    about: String,
}

impl Columns for FileRow {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::shown("File", Look::Name, |row| Some(Value::text(&row.file.name))),
        Column::shown("Holds", Look::Text, |row| Some(Value::text(&row.file.holds))),
        Column::shown("Time, size and process", Look::Text, |row| Some(Value::text(&row.about))),
    ];
}

pub(crate) fn list(session: &Session) -> Markup {
    let row = |file: &FileSummary| FileRow { file: file.clone(), about: session.about_file(file, clock) };
    let files = Vec::from_iter(session.files.iter().map(row));
    html! { h2 { "The files" } (rows("What it is made from", files.iter(), 0)) }
}

pub(crate) fn comparison(
    session: &Session,
    chosen: Option<([Side; 2], CompareView)>,
    source: Source,
) -> Markup {
    let mut dumps = Vec::from_iter(&session.dumps);
    dumps.sort_by_key(|dump| dump.epoch_millis);
    let (sides, view) = match (chosen, &dumps[..]) {
        (Some(chosen), _) => chosen,
        (None, [first, .., last]) => ([first, last].map(|dump| Side::Dump(dump.id)), CompareView::default()),
        (None, _) => return html! {},
    };
    let [before, after] = sides.map(|side| {
        session.about_side(side, clock).map(|(name, about)| format!("{} ({about})", printable(name)))
    });
    let caption = match view.by {
        CompareBy::Class => "Changes by class",
        CompareBy::Loader => "Changes by loader",
        CompareBy::Holder => "Changes by holder",
    };
    let filter = view.filter.trim().to_string();
    let changes = section(source.ask(ask::Compare { sides, view, rows: TOP }), |changes| {
        html! {
            p {
                "From " (before.unwrap_or_default()) " to " (after.unwrap_or_default()) ": "
                (Signed(changes.total.bytes_delta(), Bytes)) " and "
                (Signed(changes.total.instances_delta(), Grouped)) " objects."
                @if !filter.is_empty() { " The rows are filtered by " code { (printable(&filter)) } "." }
            }
            @for note in &changes.notes { p.quiet { (prose(&note.message)) } }
            (rows(caption, changes.rows.iter(), 0))
        }
    });
    html! { h2 { "What changed" } (changes) }
}
