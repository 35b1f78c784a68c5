//! Lists the strings and arrays that a search has found.

use hg_analysis::Found;
use hg_analysis::Holders;
use hg_heap::{ObjectId, Reader};
use hg_protocol::{Bytes, Match, Matches, Plural, Rows, Search};

use crate::base::catalog::Catalog;
use crate::base::digests::matcher;
use crate::base::error::Error;
use crate::dump::Dump;
use crate::dump::passes::{Done, Pass, Requester};
use crate::words::holders::name_holder;

pub(crate) fn string_matches(
    dump: &Dump,
    catalog: Catalog,
    reader: &mut Reader,
    search: &Search,
    units: u32,
    rows: Rows,
) -> Result<Matches, Error> {
    let holders = Holders::new(catalog.linked()?);
    drop(matcher(search)?);
    let Some(Done::Found(found)) =
        dump.analysis.passes.want(Requester::Search, Pass::Search(search.clone()))?
    else {
        return Err(Error::Pending);
    };
    let mut listed = Vec::new();
    let strings = found.strings.iter().map(|&string| (string, None));
    let all = strings.chain(found.arrays.iter().map(|&(array, at)| (array, Some(at))));
    for (object, at) in all.skip(rows.first as usize).take(rows.count as usize) {
        let (value, is_cut) = match at.filter(|_| !reader.hides_values) {
            Some(at) => excerpt(reader, object, at, units)?,
            None => reader.string(object, units)?.map(|text| (text.lossy(), text.is_cut)).unwrap_or_default(),
        };
        listed.push(Match {
            address: catalog.address(object),
            class: catalog.class_name(object),
            value,
            is_cut,
            held_by: name_holder(catalog, reader, holders.on_path(object))?.name,
        });
    }
    let cut = (found.cut_count > 0).then(|| {
        format!(
            "Of {}, only the first {} was searched.",
            Plural(found.cut_count, "long string"),
            Bytes(Found::SEARCHED_BYTES)
        )
    });
    let notes = Vec::from_iter(cut);
    let row_count = (found.strings.len() + found.arrays.len()) as u32;
    Ok(Matches { count: found.count, array_count: found.array_count, row_count, rows: listed, notes })
}

/// An array's text from a little before the byte `at`, and whether more follows.
fn excerpt(reader: &mut Reader, array: ObjectId, at: u64, units: u32) -> Result<(String, bool), Error> {
    const LEAD_BYTES: u64 = 16;
    const MOST_BYTES: u32 = 256;
    let Some(payload) = reader.payload(array)? else { return Ok(Default::default()) };
    let start = at.saturating_sub(LEAD_BYTES);
    let end = start + u64::from(units.min(MOST_BYTES));
    let text = reader.payload_text(payload, start..end)?;
    Ok((format!("{}{}", if start > 0 { "…" } else { "" }, text.trim_matches('\0')), end < payload.bytes))
}
