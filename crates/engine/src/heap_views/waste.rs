//! Lists the waste that a pass over the file has found.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hg_analysis::{Holders, Wasted, WastedGroup};
use hg_heap::{ObjectId, Reader};
use hg_protocol::{Bound, Plural, Rows, Size, WasteKind, WasteRow, WasteTable, WasteView};

use crate::base::catalog::Catalog;
use crate::base::error::Error;
use crate::dump::Dump;
use crate::dump::passes::{Done, Pass, Requester};
use crate::words::holders::name_holder;

const LISTED_HOLDERS: usize = 10;
/// Of the holders, which is more than are listed since several can have one name.
const NAMED_HOLDERS: usize = 200;

fn substrings_note(count: u64) -> Option<String> {
    (count > 0).then(|| {
        format!(
            "The dump has {} that are only parts of their arrays, and those are left out.",
            Plural(count, "string")
        )
    })
}

pub(crate) fn waste_table(
    dump: &Dump,
    catalog: Catalog,
    reader: &mut Reader,
    view: &WasteView,
    rows: Rows,
) -> Result<WasteTable, Error> {
    let linked = catalog.linked()?;
    let Some(Done::Waste(waste)) = dump.analysis.passes.want(Requester::Waste, Pass::Waste)? else {
        return Err(Error::Pending);
    };
    let wiping = reader.wiping()?;
    let unknown = Wasted::default();
    let kinds = WasteKind::ALL.map(|kind| match kind {
        WasteKind::Strings | WasteKind::Arrays if wiping.text => None,
        WasteKind::Empty | WasteKind::Sparse if wiping.numbers => None,
        _ => Some(&waste.kinds[kind as usize]),
    });
    let wiped = [
        wiping
            .text
            .then_some("This dump's text was overwritten, so duplicate strings and arrays cannot be told."),
        wiping.numbers.then_some(
            "This dump's numbers were overwritten, so empty and sparse collections cannot be told.",
        ),
    ];
    let own = kinds[view.kind as usize].unwrap_or(&unknown);
    let holders = Holders::new(linked);
    let rows = rows
        .of(&own.groups)
        .iter()
        .map(|group| waste_row(catalog, reader, group, view, &holders))
        .collect::<Result<_, _>>()?;
    Ok(WasteTable {
        totals: kinds.map(|kind| Some(kind?.bytes)),
        row_count: own.groups.len() as u32,
        rows,
        most_bytes: own.groups.first().map_or(0, |group| group.bytes),
        holders: waste_holders(catalog, reader, own)?,
        notes: wiped
            .into_iter()
            .flatten()
            .map(String::from)
            .chain(substrings_note(waste.substring_count))
            .collect(),
    })
}

fn waste_holders(
    catalog: Catalog,
    reader: &mut Reader,
    wasted: &Wasted,
) -> Result<Vec<(String, Size)>, Error> {
    let mut largest = wasted.holders.clone();
    let mut by_name = BTreeMap::<String, u64>::new();
    largest.sort_by_key(|&(holding, bytes)| (Reverse(bytes), holding.source));
    for (holding, bytes) in largest.into_iter().take(NAMED_HOLDERS) {
        *by_name.entry(name_holder(catalog, reader, holding)?.name).or_default() += bytes;
    }
    let bound = if wasted.is_sampled { Bound::About } else { Bound::Exact };
    let mut named: Vec<_> = by_name
        .into_iter()
        .map(|(name, bytes)| (name, Size { bytes: bytes.min(wasted.bytes), bound }))
        .collect();
    named.sort_by_key(|(_, size)| Reverse(size.bytes));
    named.truncate(LISTED_HOLDERS);
    Ok(named)
}

fn waste_row(
    catalog: Catalog,
    reader: &mut Reader,
    group: &WastedGroup,
    view: &WasteView,
    holders: &Holders,
) -> Result<WasteRow, Error> {
    let is_string =
        |&holder: &ObjectId| &*catalog.heap.classes[catalog.index.class(holder)].name == "java.lang.String";
    let string = holders
        .linked
        .links
        .marks
        .holder(group.example)
        .filter(is_string)
        .filter(|_| view.kind == WasteKind::Strings);
    let (value, is_cut) = match view.kind {
        WasteKind::Strings => reader
            .array_as_text(group.example, group.is_wide, view.units)
            .map(|text| (Some(text.lossy()), text.is_cut))?,
        WasteKind::Arrays => (Some(hg_preview::preview(reader, group.example)?), false),
        _ => (None, false),
    };
    Ok(WasteRow {
        value,
        is_cut,
        class: if view.kind == WasteKind::Strings {
            "java.lang.String".into()
        } else {
            catalog.class_name(group.example)
        },
        count: group.count.into(),
        wasted_bytes: group.bytes,
        address: catalog.address(string.unwrap_or(group.example)),
        held_by: name_holder(catalog, reader, holders.on_path(group.example))?.name,
    })
}
