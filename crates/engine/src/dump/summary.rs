//! A dump's totals and state, as the session lists them.

use std::rc::Rc;

use hg_graph::Strength;
use hg_heap::{Links, NativeSizes, ObjectFilter};
use hg_protocol::{DumpSummary, Phase, Plural, Problem, Totals};

use super::Dump;
use super::lineage::process_name;

pub(crate) fn dump_summary(dump: &Dump) -> DumpSummary {
    let heap = &dump.heap;
    let total = dump.heap.grand_total();
    let links = dump.analysis.links();
    let natives = dump.analysis.natives().into_iter();
    let totals = |links: &Rc<Links>, strength| {
        let row = ObjectFilter::Held(strength, links.clone())
            .total(heap, heap.classes.iter().map(|(class, _)| class));
        Totals { instances: row.instances, shallow_bytes: row.bytes }
    };
    let missing_references = links.map(|links| links.missing.from_fields + links.missing.from_elsewhere);
    let is_partial = dump.is_partial();
    let partial = missing_references.filter(|_| is_partial).map(|missing| {
        Problem::new(format!(
            "Reachability and retained sizes are partial: they cover what could be read. The dump has \
             {} to missing objects.",
            Plural(missing, "reference")
        ))
    });
    DumpSummary {
        id: dump.id,
        file: dump.file,
        name: dump.name.clone(),
        epoch_millis: dump.header.epoch_millis,
        process: process_name(dump),
        objects: total.instances,
        shallow_bytes: total.bytes,
        classes: heap.classes.iter().filter(|&(class, _)| heap.row(class).instances > 0).count() as u32,
        layout: heap.layout(),
        layout_basis: heap.layout_basis(),
        own_layout: heap.own_layout(),
        phases: Phase::ALL.map(|phase| dump.analysis.state(phase)),
        unfinished: dump.analysis.passes.failure(),
        reachability: links.map(|links| Strength::ALL.map(|strength| totals(links, strength))),
        runtime: heap.runtime,
        spaces: dump.analysis.spaces(),
        native_bytes: natives.flat_map(NativeSizes::iter).map(|(_, bytes)| bytes).reduce(u64::saturating_add),
        has_interfaces: heap.has_if_tables(),
        missing_references,
        has_holders: dump.holder_totals.is_some(),
        baseline: dump.baseline,
        is_partial,
        problems: dump
            .damage
            .iter()
            .cloned()
            .chain(heap.problems())
            .chain(dump.mapping_problem.clone())
            .chain(dump.saved.as_ref().and_then(|saved| saved.fault()))
            .chain(partial)
            .chain(heap.is_redacted.then(|| {
                Problem::new(format!(
                    "{} was redacted. Its text is gone, and its numbers read 0, apart from sizes and states.",
                    dump.name
                ))
            }))
            .collect(),
    }
}
