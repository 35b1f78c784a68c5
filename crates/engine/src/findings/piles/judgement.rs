//! Tells a pile that is probably a fault from one that is large for a reason.

use hg_analysis::{Author, Contents, HolderKind};
use hg_heap::ObjectId;
use hg_protocol::{Grouped, HIDDEN, Severity};

use super::wording::Bulk;
use super::{FEWEST_WAITING, Scene};
use crate::findings::blame::Blame;
use crate::findings::case::Case;
use crate::findings::frameworks::Insight;
use crate::findings::growth::Growth;

/// Less than this, or than a fifth of the live heap, is no ground for alarm in one dump.
const LEAST_BYTES: u64 = 5 << 20;
/// The same for a long collection in the application's own field.
const LEAST_OWN_BYTES: u64 = 1 << 20;
/// Fewer things than this have not piled up.
const FEWEST_ELEMENTS: u64 = 8;
const GROWING_BUFFERS: [&str; 4] = ["AbstractStringBuilder", "OutputStream", "Writer", "java.util.BitSet"];
const COMPARE: &str = "If it should not be this large, compare with a later dump to see whether it grows.";
const LATER: &str = "If it should not be this large, compare over a longer time.";
const NOTHING: &str = "Nothing needs fixing, unless the heap has no room for it.";

pub(super) struct Judgement {
    pub(super) severity: Severity,
    pub(super) reason: Option<String>,
    /// For a note.
    pub(super) advice: &'static str,
}

fn note(reason: impl Into<String>, advice: &'static str) -> Judgement {
    Judgement {
        severity: Severity::Note,
        reason: Some(reason.into()).filter(|text| !text.is_empty()),
        advice,
    }
}

pub(super) fn judge(
    case: &Case,
    scene: &Scene,
    blame: &Blame,
    insight: &Insight,
    bulk: Option<&Bulk>,
    growth: Option<&Growth>,
) -> Judgement {
    let warning = |reason: Option<String>| Judgement {
        severity: Severity::Warning,
        reason: reason.or_else(|| redacted_limit(case, scene)),
        advice: "",
    };
    let bytes = blame.bytes.max(scene.pile.strong_bytes);
    let is_major = bytes >= case.linked.live_bytes() / 5;
    if scene.pile.is_soft() {
        return note("Only soft references hold it, so the JVM would free it before it ran out.", NOTHING);
    }
    let limit = limit(case, scene);
    if case.struck.is_some() && is_major {
        return warning(limit);
    }
    let inner_count = bulk.map_or(0, |bulk| bulk.inner_count);
    let is_backlog = scene.is_queue(case) && scene.count() >= FEWEST_WAITING;
    // A limit on the outer container is none on a long collection inside one of its few elements.
    let grows_inside = inner_count >= FEWEST_WAITING.max(scene.count() * 10);
    match (insight.severity, growth) {
        (Some(Severity::Note), _) => return note("", NOTHING),
        (_, Some(Growth { is_flat: true, .. })) if !insight.is_backlog => return note("", LATER),
        (Some(_), _) => return warning(None),
        _ if limit.is_some() && !is_backlog && !grows_inside => {
            return note(limit.unwrap_or_default(), NOTHING);
        }
        (_, Some(Growth { bytes: Some(_), .. })) => return warning(None),
        _ => {}
    }
    let is_own = blame.culprits.iter().any(|culprit| culprit.holding.kind >= HolderKind::OwnLocal);
    let count = scene.count().max(inner_count);
    let is_buffer = GROWING_BUFFERS.iter().any(|ending| case.is(scene.container, ending));
    let least = if (is_own || is_backlog) && count >= FEWEST_WAITING { LEAST_OWN_BYTES } else { LEAST_BYTES };
    match &scene.contents {
        _ if bytes < least || !is_major => note("", COMPARE),
        _ if is_buffer || grows_inside => warning(None),
        Some(contents)
            if scene.pile.objects.len() == 1 && (is_fixed(case, contents) || is_read_only(case, scene)) =>
        {
            note("Its size seems to have been set once, and not to have grown.", COMPARE)
        }
        _ if count < FEWEST_ELEMENTS => note("", COMPARE),
        _ if !blame.is_proven() && !blame.is_within && bytes < case.linked.live_bytes() / 2 => {
            note("", COMPARE)
        }
        _ => warning(None),
    }
}

fn is_read_only(case: &Case, scene: &Scene) -> bool {
    let inside =
        scene.around.iter().take_while(|&&object| object != scene.container).chain([&scene.container]);
    let is_frozen = |name: &str| {
        ["Immutable", "$Unmodifiable", "Arrays$ArrayList"].iter().any(|word| name.contains(word))
    };
    inside.take(6).any(|&object| is_frozen(&case.linked.class(object).name))
}

/// Whether it is a bare array or a list that is exactly full, as one that was sized in advance is.
pub(in crate::findings) fn is_fixed(case: &Case, contents: &Contents) -> bool {
    let linked = case.linked;
    let is_bare = linked.index.length(linked.heap, contents.container).is_some();
    let array = if is_bare {
        Some(contents.container)
    } else {
        linked.follow(contents.container, "elementData|items")
    };
    let Some(length) = array.and_then(|array| linked.index.length(linked.heap, array)) else { return false };
    let is_queue = case.is(contents.container, "Queue");
    // A full queue of bare buffers is a pool. One of anything else is a backlog.
    let holds_buffers = contents.class.is_some_and(|class| {
        let name = &linked.heap.classes[class].name;
        name.ends_with("byte[]") || name.ends_with("Buffer")
    });
    u64::from(length) == contents.count && (!is_queue || holds_buffers)
}

/// What a field's name says that it limits.
fn is_limit(name: &str) -> bool {
    let name = name.to_lowercase().replace('_', "");
    let is_upper = name.starts_with("max")
        || name.ends_with("limit")
        || name.ends_with("max")
        || name.contains("cachesize");
    let is_other = [
        "time", "millis", "nanos", "age", "wait", "interval", "index", "id", "seen", "active", "doc", "value",
    ];
    is_upper && !is_other.iter().any(|word| name.ends_with(word) || name.contains(&format!("max{word}")))
}

/// The container, its owners and their classes.
fn limiters(case: &Case, scene: &Scene, contents: &Contents) -> Vec<ObjectId> {
    const OWNERS: usize = 2;
    let linked = case.linked;
    let inside = scene.around.iter().position(|&object| object == scene.container).unwrap_or(0);
    let mut objects: Vec<ObjectId> = scene.around.iter().copied().take(inside + 1 + OWNERS).collect();
    objects.push(contents.container);
    // A subclass of a map, as of an LRU cache, often has its limit as a constant or in its outer object.
    let outer = objects.iter().filter_map(|&object| linked.follow(object, "this$0")).collect::<Vec<_>>();
    objects.extend(outer);
    let own = objects.iter().filter(|&&object| case.survey.author(object) == Author::Own);
    let classes: Vec<ObjectId> =
        own.filter_map(|&object| linked.class_object(linked.index.class(object))).collect();
    [objects, classes].concat()
}

fn redacted_limit(case: &Case, scene: &Scene) -> Option<String> {
    let contents = scene.contents.as_ref().filter(|_| case.linked.heap.is_redacted)?;
    let limiters = limiters(case, scene, contents);
    let fields = limiters.into_iter().flat_map(|object| case.read(|reader| reader.fields(object))).flatten();
    let blanked = fields.filter(|found| found.value.integer() == Some(0));
    let name =
        blanked.map(|found| found.field.name.trim_start_matches("val$")).find(|name| is_limit(name))?;
    Some(format!("It may have a limit, and then be no fault: `{name}` was redacted."))
}

/// A sentence on a limit that the container or its owner states, if the pile is near it.
fn limit(case: &Case, scene: &Scene) -> Option<String> {
    let linked = case.linked;
    let contents = scene.contents.as_ref()?;
    let count = contents.count;
    let bytes = scene.pile.live_bytes;
    for object in limiters(case, scene, contents) {
        let fields = case.read(|reader| reader.fields(object))?;
        for found in fields.iter().filter(|found| is_limit(found.field.name.trim_start_matches("val$"))) {
            let Some(most) = case.unboxed(found.value).and_then(|most| u64::try_from(most).ok()) else {
                continue;
            };
            let name = found.field.name.trim_start_matches("val$");
            let is_of_bytes = ["weight", "bytes", "memory", "maximum", "maxsize"]
                .iter()
                .any(|word| name.to_lowercase().contains(word));
            let is_near_count = most > 1 && (most / 4..=most + most / 20).contains(&count);
            // A constant in the application's class may be about anything. Bytes are not tied to it as a
            // count is.
            let is_of_bytes = is_of_bytes && linked.index.described_class(object).is_none();
            if is_near_count || (is_of_bytes && (most / 4..=most.saturating_mul(3)).contains(&bytes)) {
                let is_hidden = case.dump.hides_values && found.value.integer().is_none();
                let figure = if is_hidden { HIDDEN.into() } else { Grouped(most).to_string() };
                return Some(format!("It seems to have a limit: `{name}` is {figure}."));
            }
        }
    }
    let is_subclass = !linked.class(contents.container).name.starts_with("java.");
    let evicts = is_subclass && case.is_true(contents.container, "accessOrder");
    evicts.then(|| "It is a subclass of LinkedHashMap in access order, as a cache with a limit is.".into())
}
