//! What the dump does not show: bytes without a path, and values that were wiped.

use std::cmp::Reverse;

use hg_graph::Strength;
use hg_protocol::{Bytes, FindingKind, Grouped, Plural, Severity, Wording};

use super::Draft;
use super::blame::listed;
use super::case::Case;

const LEAST_BYTES: u64 = 1 << 20;
const NAMED_CLASSES: usize = 3;

/// A backlog of finalizers is what the weakly held bytes are, and has a finding of its own.
pub(super) fn findings(case: &Case, has_backlog: bool) -> impl Iterator<Item = Draft> {
    [
        without_path(case, Strength::None),
        without_path(case, Strength::Weak).filter(|_| !has_backlog),
        wiped(case),
    ]
    .into_iter()
    .flatten()
}

fn largest_classes(case: &Case, strength: Strength, bytes: u64) -> String {
    let linked = case.linked;
    let mut rows: Vec<_> =
        linked.heap.classes.iter().map(|(class, _)| (class, linked.links.row(class, strength))).collect();
    rows.sort_by_key(|(_, row)| Reverse(row.bytes));
    let large = rows
        .iter()
        .take(NAMED_CLASSES)
        .enumerate()
        .filter(|(place, (_, row))| *place == 0 || row.bytes > bytes / 50);
    let words = large.map(|(_, &(class, row))| {
        format!("{} `{}` ({})", Grouped(row.instances), case.simple_name(class), Bytes(row.bytes))
    });
    format!("Most of that is {}.", listed(words.collect()))
}

fn without_path(case: &Case, strength: Strength) -> Option<Draft> {
    let linked = case.linked;
    let all = linked.heap.grand_total().bytes;
    let bytes = Some(linked.bytes_held(strength)).filter(|&bytes| bytes >= LEAST_BYTES && bytes > all / 2)?;
    let how = if strength == Strength::Weak {
        "has only weak, final or phantom paths"
    } else {
        "has no path from a root"
    };
    let title = format!(
        "{}% of this dump, {}, {how}. {} is live.",
        (u128::from(bytes) * 100 / u128::from(all)),
        Bytes(bytes),
        Bytes(linked.live_bytes())
    );
    let mut details = vec![largest_classes(case, strength, bytes)];
    let parked = case.checked(linked.threads())?.len() - linked.links.threads().len();
    let hides_locals = parked > 0 && strength == Strength::None;
    let advice = if hides_locals {
        details.push(format!(
            "The JVM had {}, and JDK 21 leaves their locals out of a dump. So these bytes may well be alive.",
            Plural(parked as u64, "parked virtual thread")
        ));
        "Take the dump on JDK 22 or later, or see where they wait with `jcmd PID Thread.dump_to_file`."
    } else if strength == Strength::Weak {
        "A collection frees these bytes, unless they wait for finalizers."
    } else if case.struck.is_some() {
        "It may be what filled the heap, in a method that the error had ended by the time of the dump. The \
         log \
         of that error has its stack."
    } else if case.dump.is_partial() {
        "The dump is damaged, and the lost part may have held them."
    } else {
        "It is most likely garbage that no collection had freed yet. `jcmd PID GC.heap_dump` collects first, \
         unless it is given `-all`."
    };
    let severity = if hides_locals || (case.struck.is_some() && strength == Strength::None) {
        Severity::Warning
    } else {
        Severity::Note
    };
    let wording = Wording { title, details, advice: advice.into() };
    // It has no `bytes`, since nothing is known to keep them.
    Some(Draft { weight: bytes, ..Draft::new(FindingKind::WithoutPath, severity, wording, None) })
}

fn wiped(case: &Case) -> Option<Draft> {
    let (what, lost) = match (case.wiping.text, case.wiping.numbers) {
        (false, false) => return None,
        (true, false) => ("text", "Names of threads and duplicate strings cannot be told."),
        (false, true) => ("numbers", "Limits and states cannot be told, and collections are counted."),
        (true, true) => ("text and numbers", "Names, duplicates, limits and states cannot be told."),
    };
    let (title, lost) = match case.linked.heap.is_redacted {
        true => (
            "This dump was redacted.".into(),
            "Names of threads, duplicates, and limits that the application sets cannot be told. Nor can \
             whether a recording is of this process, so its samples are not joined.",
        ),
        false => (format!("A sanitiser seems to have overwritten this dump's {what}."), lost),
    };
    let wording = Wording {
        title,
        details: vec![format!("Sizes and paths are still exact. {lost}")],
        advice: "For those, open the original.".into(),
    };
    Some(Draft::new(FindingKind::Wiped, Severity::Note, wording, None))
}
