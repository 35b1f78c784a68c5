//! Pages through a breakdown, and puts its rows into words.

use std::cmp::Reverse;

use foldhash::HashSet;
use hg_analysis::{Band, Bins};
use hg_graph::Strength;
use hg_heap::{Heap, ObjectId, Reader, Row};
use hg_protocol::{
    Base, BreakdownRow, BreakdownSort, BreakdownTable, BreakdownView, Criterion, Grouped, Phase, Plural,
    Problem, Rows, Step, Totals,
};

use super::query::{add_preview, evaluate};
use super::selection::{is_container, selected_classes};
use crate::base::catalog::Catalog;
use crate::base::error::Error;
use crate::dump::Dump;
use crate::dump::passes::breakdown::{Breakdown, Line, Plan, Start};
use crate::dump::passes::{Done, Pass, Requester};
use crate::dump::scope::scope_filter;
use crate::words::cuts::field_holding;
use crate::words::holders::simple;

const MOST_OFFERED_FIELDS: usize = 100;
const NAMED_FIELDS: usize = 3;

pub(crate) fn breakdown_table(
    dump: &Dump,
    catalog: Catalog,
    reader: &mut Reader,
    view: &BreakdownView,
    wanted: Rows,
) -> Result<BreakdownTable, Error> {
    dump.analysis.require(Phase::Dominators)?;
    let start = match &view.base {
        Base::Object(address) => Start::Object(catalog.find(*address)?),
        Base::Selection(selection) => {
            let object_filter = scope_filter(dump, &selection.scope)?;
            Start::Classes(selected_classes(dump, selection, &object_filter), object_filter)
        }
    };
    let field = match start {
        Start::Object(object) if view.steps.is_empty() => field_holding(catalog.linked()?, object),
        _ => None,
    };
    let plan = Plan { start, steps: view.steps.clone(), by: view.by.clone() };
    let Some(Done::Breakdown(found)) =
        dump.analysis.passes.want(Requester::Breakdown, Pass::Breakdown(plan))?
    else {
        return Err(Error::Pending);
    };
    let found = found?;
    let lines = sorted(&found.rows.listed, view);
    let lines = wanted.of(&lines);
    let mut rows = Vec::new();
    for line in lines {
        rows.push(row(catalog, reader, line, &view.by)?);
    }
    if let Some(formula) = &found.rows.formula {
        let examples: Vec<ObjectId> = lines.iter().map(|line| line.example).collect();
        let cells = evaluate(dump, catalog, async |evaluator| {
            evaluator.cells_by(formula, &examples, dump.hides_values || dump.heap.is_redacted).await
        })?;
        for (row, mut cell) in rows.iter_mut().zip(cells.map_err(|fault| Problem::new(fault.to_string()))?) {
            add_preview(catalog, reader, &mut cell)?;
            row.label = cell.as_value();
        }
    }
    let heap = catalog.heap;
    let total = found.classes.iter().map(|&(_, row)| row).fold(Row::default(), Row::plus);
    Ok(BreakdownTable {
        subject: subject(heap, &found, total)
            + &field.map(|field| format!(", in {field}")).unwrap_or_default(),
        totals: Totals { instances: total.instances, shallow_bytes: total.bytes },
        fields: fields(heap, &found),
        has_collections: found.classes.iter().any(|&(class, _)| is_container(heap, class)),
        row_count: found.rows.listed.len() as u32,
        rows,
        most_bytes: found.rows.listed.iter().map(|line| line.retained.bytes).max().unwrap_or(0),
        notes: notes(&found, &view.by, total.instances),
    })
}

fn sorted<'a>(lines: &'a [Line], view: &BreakdownView) -> Vec<&'a Line> {
    let mut lines: Vec<&Line> = lines.iter().collect();
    lines.sort_by_key(|line| Reverse(line.retained.bytes));
    match view.sort {
        BreakdownSort::Range if view.by.has_ranges() => lines.sort_by_key(|line| line.key),
        BreakdownSort::Range | BreakdownSort::Retained => {}
        BreakdownSort::Count => lines.sort_by_key(|line| Reverse(line.count)),
        BreakdownSort::Holders => lines.sort_by_key(|line| Reverse(line.holders)),
        BreakdownSort::Shallow => lines.sort_by_key(|line| Reverse(line.shallow_bytes)),
    }
    if view.reversed {
        lines.reverse();
    }
    lines
}

fn subject(heap: &Heap, found: &Breakdown, total: Row) -> String {
    let names: HashSet<&str> = found.classes.iter().map(|&(class, _)| &*heap.classes[class].name).collect();
    match Vec::from_iter(names)[..] {
        [] => "No objects".into(),
        [name] => format!("{} of {name}", Plural(total.instances, "instance")),
        ref all => format!("{} of {}", Plural(total.instances, "object"), Plural(all.len() as u64, "class")),
    }
}

/// Those of the commonest classes first.
fn fields(heap: &Heap, found: &Breakdown) -> Vec<String> {
    let mut classes = found.classes.clone();
    classes.sort_by_key(|(_, row)| Reverse(row.instances));
    let mut seen = HashSet::default();
    let all =
        classes.iter().flat_map(|&(class, _)| heap.classes.lineage(class)).flat_map(|class| class.fields());
    let names = all.filter_map(|field| field.name.split('|').next()).filter(|&name| seen.insert(name));
    names.take(MOST_OFFERED_FIELDS).map(String::from).collect()
}

fn notes(found: &Breakdown, by: &Criterion, objects: u64) -> Vec<String> {
    let rows = &found.rows;
    let mut notes = found.notes.clone();
    let left_out = Grouped(objects.saturating_sub(rows.member_count));
    notes.extend(match by {
        Criterion::Keys if rows.member_count == 0 => None,
        Criterion::Keys => Some(format!(
            "Keys or elements: {}. Distinct within their collections: {}. \
             They count as equal if their fields are, whatever `equals` says. \
             Only repeated ones are listed.",
            Grouped(rows.member_count),
            Grouped(rows.group_count)
        )),
        _ if !by.has_ranges() || left_out.0 == 0 => None,
        Criterion::Collisions => {
            Some(format!("Left out: {left_out} that are empty, or no hash tables with chains."))
        }
        _ => Some(format!("Left out: {left_out} that are no collections which Heapglass can list.")),
    });
    let listed: u64 = rows.listed.iter().map(|line| line.count.unwrap_or(1)).sum();
    if *by != Criterion::Keys && listed < rows.member_count {
        let (shown, all) = (Grouped(rows.listed.len() as u64), Grouped(rows.group_count));
        let rest = Plural(rows.member_count - listed, "object");
        notes.push(format!("These are the {shown} heaviest of {all} rows. The others stand for {rest}."));
    }
    notes
}

fn percent_label(band: Band) -> String {
    match band.0 {
        _ if band == Band::WITHOUT_ARRAY => "Without an array".into(),
        0 => "0%".into(),
        101.. => "Over 100%".into(),
        most => format!("Over {}%, up to {most}%", band.lower_percent()),
    }
}

/// About the collection that retains most in its row.
fn measures(
    catalog: Catalog,
    reader: &mut Reader,
    object: ObjectId,
    by: &Criterion,
) -> Result<String, Error> {
    let linked = catalog.linked()?;
    let Some(collection) = reader.collection(object)? else {
        return Ok(format!("The largest has a length of {}", Grouped(catalog.index.extent(object).into())));
    };
    let size = Grouped(collection.size(linked).into());
    let slots = collection.capacity(linked).map(|slots| Plural(slots.into(), "slot"));
    Ok(match (Bins::of(linked, collection).filter(|_| *by == Criterion::Collisions), slots) {
        (Some(bins), Some(slots)) => {
            format!(
                "The largest has {size} in {} of {slots}, and {} in one",
                Grouped(bins.used),
                Grouped(bins.longest)
            )
        }
        (_, Some(slots)) => format!("The largest has {size} in {slots}"),
        (_, None) => format!("The largest has {size}"),
    })
}

fn row(catalog: Catalog, reader: &mut Reader, line: &Line, by: &Criterion) -> Result<BreakdownRow, Error> {
    let Line { example, owner, count, holders, shallow_bytes, retained, .. } = *line;
    let mut address = catalog.address(example);
    let mut step = count.map(|_| Step::Like(by.clone(), address));
    let named = |object| format!("{} {}", simple(&catalog.class_name(object)), catalog.address(object));
    let band = Band(line.key);
    let (label, detail) = match by {
        Criterion::Holder if let Some(holder) = owner => {
            address = catalog.address(holder);
            step = Some(Step::Holders(catalog.title(holder)));
            let more = (line.fields.len() > NAMED_FIELDS).then_some("…");
            let fields =
                Vec::from_iter(line.fields.iter().take(NAMED_FIELDS).map(|field| &**field).chain(more));
            (catalog.title(holder), fields.join(", "))
        }
        Criterion::Holder if catalog.linked()?.links.marks.strength(example) == Strength::None => {
            ("Nothing".into(), "They have no path from a root".into())
        }
        Criterion::Holder => {
            ("No single object".into(), "They are roots, or have separate paths from the roots".into())
        }
        Criterion::Value(_) => Default::default(),
        Criterion::Objects => (catalog.title(example), hg_preview::preview(reader, example)?),
        Criterion::Size => {
            let least = (band.least_size() < band.0).then(|| format!("{} to ", Grouped(band.least_size())));
            (
                format!("{}{}", least.unwrap_or_default(), Grouped(band.0)),
                measures(catalog, reader, example, by)?,
            )
        }
        Criterion::Fill | Criterion::Collisions => {
            (percent_label(band), measures(catalog, reader, example, by)?)
        }
        Criterion::Keys => {
            let place = format!(
                "{} in {}",
                simple(&catalog.class_name(example)),
                owner.map(named).unwrap_or_default()
            );
            (hg_preview::preview(reader, example)?, place)
        }
        Criterion::Entries => {
            let value =
                format!("{} {}", simple(&catalog.class_name(example)), hg_preview::preview(reader, example)?);
            match line.entry.and_then(|entry| entry.key) {
                Some(key) => (hg_preview::preview(reader, key)?, value),
                None => (value, format!("in {}", owner.map(named).unwrap_or_default())),
            }
        }
    };
    Ok(BreakdownRow { label, detail, address, count, holders, shallow_bytes, retained, step })
}
