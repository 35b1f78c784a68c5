//! Pages through a query's result.

use futures::FutureExt;
use hg_heap::{BatchReader, ObjectFilter, Reader};
use hg_protocol::{Cell, QueryFault, QueryRow, QueryTable, Rows, Totals};
use hg_query::{Evaluator, Failure};

use super::selection::is_container;
use crate::base::catalog::Catalog;
use crate::base::error::Error;
use crate::dump::Dump;
use crate::dump::scope::query_outcome;
use crate::words::roots::root_note;

/// Of a list in a cell that is to be read, not processed.
const LISTED: usize = 5;

/// For the few rows of a page, which take no pass. The inner error is a fault in the query.
pub(super) fn evaluate<T>(
    dump: &Dump,
    catalog: Catalog,
    work: impl AsyncFnOnce(&mut Evaluator) -> Result<T, Failure>,
) -> Result<Result<T, QueryFault>, Error> {
    let linked = catalog.linked()?;
    let types = dump.types();
    let root_kind = |object| Some(root_note(linked, object)?.kind);
    let batch_reader = BatchReader::new(linked, dump.store.clone()?, None);
    let mut evaluator =
        Evaluator::new(batch_reader, catalog.retained.map(|retained| &retained.tree), &types, &root_kind);
    match work(&mut evaluator).now_or_never().expect("without a progress, nothing waits") {
        Ok(found) => Ok(Ok(found)),
        Err(Failure::Fault(fault)) => Ok(Err(fault)),
        Err(Failure::Stop(error)) => Err(error.into()),
    }
}

pub(crate) fn query_table(
    dump: &Dump,
    catalog: Catalog,
    reader: &mut Reader,
    text: &str,
    wanted: Rows,
    has_previews: bool,
) -> Result<Result<QueryTable, QueryFault>, Error> {
    let outcome = match query_outcome(&dump.analysis, text)? {
        Ok(outcome) => outcome,
        Err(fault) => return Ok(Err(fault)),
    };
    let wanted = wanted.first as usize..wanted.first.saturating_add(wanted.count) as usize;
    let listed = if has_previews { LISTED } else { usize::MAX };
    let rows = evaluate(dump, catalog, async |evaluator| {
        evaluator.rows(&outcome, wanted, listed, dump.hides_values || dump.heap.is_redacted).await
    })?;
    let mut rows = match rows {
        Ok(rows) => rows,
        Err(fault) => return Ok(Err(fault)),
    };
    let sizes = ["Shallow", "Retained"].into_iter().take(if has_previews {
        1 + usize::from(catalog.retained.is_some())
    } else {
        0
    });
    for row in rows.iter_mut().filter(|_| has_previews) {
        add_previews(catalog, reader, row, outcome.columns().is_none())?;
    }
    let total = ObjectFilter::Subset(outcome.objects.clone())
        .total(catalog.heap, catalog.heap.classes.iter().map(|(class, _)| class));
    Ok(Ok(QueryTable {
        columns: outcome
            .columns()
            .unwrap_or_else(|| ["object"].into_iter().chain(sizes).map(String::from).collect()),
        is_of_objects: outcome.columns().is_none(),
        row_count: outcome.row_count().try_into().unwrap_or(u32::MAX),
        rows,
        objects: Totals { instances: total.instances, shallow_bytes: total.bytes },
        has_collections: catalog
            .heap
            .classes
            .iter()
            .any(|(class, _)| outcome.objects.row(class).instances > 0 && is_container(catalog.heap, class)),
        notes: outcome.notes.clone(),
    }))
}

/// A plain list of objects also gets their sizes.
fn add_previews(
    catalog: Catalog,
    reader: &mut Reader,
    row: &mut QueryRow,
    is_plain: bool,
) -> Result<(), Error> {
    row.cells.iter_mut().try_for_each(|cell| add_preview(catalog, reader, cell))?;
    if is_plain {
        let object = row.object.map(|address| catalog.find(address)).transpose()?;
        let shallow = object.map(|object| catalog.index.bytes(catalog.heap, object));
        let retained = catalog.retained.map(|_| object.map(|object| catalog.weight(object)));
        let sizes = [shallow].into_iter().chain(retained);
        row.cells.extend(sizes.map(|bytes| bytes.map_or(Cell::Null, |bytes| Cell::Integer(bytes as i64))));
    }
    Ok(())
}

pub(super) fn add_preview(catalog: Catalog, reader: &mut Reader, cell: &mut Cell) -> Result<(), Error> {
    match cell {
        Cell::Object { address, preview, .. } => {
            let object = catalog.find(*address)?;
            if catalog.index.described_class(object).is_none() {
                *preview = hg_preview::preview(reader, object)?;
            }
            Ok(())
        }
        Cell::List { first, .. } => first.iter_mut().try_for_each(|cell| add_preview(catalog, reader, cell)),
        Cell::Row(parts) => parts.iter_mut().try_for_each(|(_, cell)| add_preview(catalog, reader, cell)),
        _ => Ok(()),
    }
}
