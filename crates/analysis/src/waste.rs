//! Finds the bytes that could be saved among the live objects, in one pass over the file.

mod collections;
mod duplicates;
mod ledger;

use foldhash::HashSet;
use hg_graph::{OutOfMemory, Progress, Stop, Strength, push};
use hg_heap::{ClassId, Form, Linked, ObjectId, STRING, Scanner, Wanted};
use hg_hprof::ValueType;
use hg_protocol::{Runtime, Space, WasteKind};

use crate::paths::Holders;
use crate::strings::{StringLayout, TextScanner, Texts};
use collections::Container;
pub use duplicates::ArrayHasher;
use duplicates::{Fingerprints, Hashed};
use ledger::Ledger;
pub use ledger::{Wasted, WastedGroup};

/// The boxes that can be wasteful, each with its primitive's bytes. Every `Byte` and `Boolean` is cached.
const BOXES: [(&str, u64); 6] =
    [("Character", 2), ("Short", 2), ("Integer", 4), ("Float", 4), ("Long", 8), ("Double", 8)];

pub struct Waste {
    /// In the order of [`WasteKind::ALL`].
    pub kinds: [Wasted; 5],
    pub substring_count: u64,
}

/// What the scan does with a class's instances.
#[derive(Clone, Copy)]
enum Plan {
    Pass,
    String,
    InlineString,
    PrimitiveArray,
    Container(Container),
    /// A box, with the bytes that a primitive would save.
    Boxed(u64),
}

/// What the scans of all ranges go by.
pub struct WasteRules<'a> {
    linked: Linked<'a>,
    plan_by_class: Vec<Plan>,
    cached_boxes: HashSet<ObjectId>,
    strings: StringLayout<'a>,
}

/// The scan of one range, whose digests are those of an [`ArrayHasher`].
pub struct WasteScanner<'a> {
    rules: &'a WasteRules<'a>,
    texts: TextScanner<'a>,
    hashed: Vec<Hashed>,
    /// Objects that waste bytes by themselves.
    wasteful: Vec<(WasteKind, ObjectId, u64)>,
}

/// Adds up what the scans found.
pub struct WasteFinder<'a> {
    linked: Linked<'a>,
    texts: Texts<'a>,
    fingerprints: Fingerprints,
    ledgers: [Ledger; 5],
}

fn plan(linked: Linked, id: ClassId) -> Plan {
    let heap = linked.heap;
    let class = &linked.heap.classes[id];
    let width = BOXES.iter().find(|(name, _)| class.name.strip_prefix("java.lang.") == Some(name));
    match (heap.form(id), width) {
        (Form::Array(ValueType::Reference), _) => Plan::Pass,
        (Form::Array(_), _) => Plan::PrimitiveArray,
        (Form::InlineString, _) => Plan::InlineString,
        _ if Some(id) == heap.classes.boot(STRING) => Plan::String,
        // The primitive would take the place of the reference.
        (_, Some((_, width))) => Plan::Boxed(
            heap.object_bytes(id, 0).saturating_sub(width.saturating_sub(heap.layout().reference.into())),
        ),
        _ => Container::of(linked, id).map_or(Plan::Pass, Plan::Container),
    }
}

/// The CDS archive brings the caches of boxes with it, even those whose classes are not loaded. Only the
/// JVM's own table of roots holds them then.
fn archived_caches(linked: Linked) -> Result<Vec<ObjectId>, OutOfMemory> {
    const MOST_ARRAYS: u64 = 64;
    let Linked { heap, index, links } = linked;
    let classes: Vec<ClassId> =
        BOXES.iter().filter_map(|(name, _)| heap.classes.boot(&format!("java.lang.{name}[]"))).collect();
    let mut arrays = index.list(heap, &[&classes], MOST_ARRAYS)?.swap_remove(0);
    let is_array = |object| heap.is_object_array(index.class(object));
    arrays.retain(|&array| {
        let mut path = std::iter::successors(Some(array), |&object| links.marks.holder(object));
        matches!(index.extent(array), 128 | 256) && path.clone().count() <= 3 && path.all(is_array)
    });
    Ok(arrays)
}

impl<'a> WasteFinder<'a> {
    pub fn new(linked: Linked<'a>) -> Result<WasteFinder<'a>, OutOfMemory> {
        let heap = linked.heap;
        Ok(WasteFinder {
            linked,
            texts: Texts::new(linked)?,
            fingerprints: Fingerprints::with_room(heap.total(heap.classes.of_primitive_arrays).instances)?,
            ledgers: Default::default(),
        })
    }

    pub fn rules(&self) -> Result<WasteRules<'a>, OutOfMemory> {
        let linked = self.linked;
        let heap = linked.heap;
        let cache = |(name, _): &(&str, u64)| {
            let cache = heap.boot_static(&format!("java.lang.{name}${name}Cache"), "cache");
            linked.index.find(
                cache.or_else(|| heap.boot_static(&format!("java.lang.{name}"), "SMALL_VALUES"))?.target()?,
            )
        };
        let caches = BOXES.iter().filter_map(cache).chain(archived_caches(linked)?);
        let cached_boxes =
            caches.flat_map(|cache| linked.elements(Some(cache))).map(|(_, boxed)| boxed).collect();
        let plan_by_class = heap.classes.iter().map(|(id, _)| plan(linked, id)).collect();
        Ok(WasteRules { linked, plan_by_class, cached_boxes, strings: self.texts.layout })
    }

    /// Takes the next range.
    pub fn add(
        &mut self,
        WasteScanner { texts, hashed, wasteful, .. }: WasteScanner,
    ) -> Result<(), OutOfMemory> {
        for (kind, object, bytes) in wasteful {
            self.ledgers[kind as usize].add_to_class(self.linked.index.class(object), object, bytes);
        }
        self.texts.add(texts)?;
        self.fingerprints.add(hashed)
    }

    pub async fn finish(mut self, progress: &dyn Progress) -> Result<Waste, Stop> {
        let [strings, arrays, ..] = &mut self.ledgers;
        self.fingerprints.group(self.linked, &self.texts, strings, arrays, progress).await?;
        let holders = Holders::new(self.linked);
        Ok(Waste {
            kinds: self.ledgers.map(|ledger| ledger.close(&holders)),
            substring_count: self.texts.substring_count,
        })
    }
}

impl WasteRules<'_> {
    pub fn scanner(&self) -> WasteScanner<'_> {
        let texts = self.strings.scanner();
        WasteScanner { rules: self, texts, hashed: Vec::new(), wasteful: Vec::new() }
    }

    #[inline(always)]
    fn plan(&self, object: ObjectId) -> Plan {
        self.plan_by_class[self.linked.index.class(object).index()]
    }
}

impl Scanner for WasteScanner<'_> {
    #[inline(always)]
    fn wanted(&mut self, object: ObjectId) -> Result<Option<Wanted>, OutOfMemory> {
        let Linked { heap, index, links } = self.rules.linked;
        let hashed = |hint| {
            index
                .elements(heap, object)
                .map(|_| Wanted::Digest { bytes: index.data_bytes(heap, object), hint })
        };
        Ok(match self.rules.plan(object) {
            Plan::Pass => None,
            _ if links.marks.strength(object) == Strength::None
                || index.described_class(object).is_some() =>
            {
                None
            }
            // An app cannot change what is in Android's boot image.
            _ if heap.runtime != Runtime::Jvm && index.space(object) == Space::Image => None,
            // Dalvik invents an array for each class's statics, at an odd address.
            Plan::PrimitiveArray if heap.runtime == Runtime::Dalvik && index.address(object).0 % 2 == 1 => {
                None
            }
            Plan::String => self.texts.wanted(object)?,
            Plan::PrimitiveArray => hashed(index.class(object).index() as u32),
            // The extent includes the encoding, so as the seed it keeps encodings apart.
            Plan::InlineString => hashed(index.extent(object)),
            Plan::Container(container) => Some(Wanted::Copy { bytes: container.data_bytes() }),
            Plan::Boxed(_) if self.rules.cached_boxes.contains(&object) => None,
            Plan::Boxed(bytes) => {
                push(&mut self.wasteful, (WasteKind::Boxes, object, bytes))?;
                None
            }
        })
    }

    #[inline(always)]
    fn take_copy(&mut self, object: ObjectId, data: &[u8]) -> Result<(), OutOfMemory> {
        let Plan::Container(container) = self.rules.plan(object) else {
            return self.texts.take_copy(object, data);
        };
        container
            .waste(self.rules.linked, object, data)
            .map_or(Ok(()), |waste| push(&mut self.wasteful, waste))
    }

    #[inline(always)]
    fn take_digest(&mut self, object: ObjectId, hash: u64) -> Result<(), OutOfMemory> {
        if let Plan::InlineString = self.rules.plan(object) {
            self.texts.take_copy(object, &[])?;
        }
        push(&mut self.hashed, ([(hash >> 32) as u32, hash as u32], object))
    }
}
