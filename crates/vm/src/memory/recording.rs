//! Reads the memory events of a JFR recording, a chunk at a time.

use std::collections::BTreeMap;

use hg_jfr::{Chunk, Record};
use hg_protocol::{
    Address, Cause, Collection, Figure, LoaderUse, Moment, NativeMemory, NativeUse, PauseKind, Reading,
};

use super::allocations::SampleReader;
use super::amount::MOST_BYTES;
use super::gc_log::pause_kind;
use super::histogram::{MOST_ROW_BYTES, Rows};
use super::loader_list::{LoaderCounts, StatsList};
use super::native::MOST_CATEGORIES;
use super::{Census, Facts, Source, Track};

/// `jvmStartTime` is when the JVM had finished starting, which is at most this long after its clock did.
pub(super) const MOST_STARTUP_MILLIS: i64 = 30_000;

#[derive(Default)]
pub struct RecordingReader {
    tracks: Vec<Track>,
    /// Of the last chunk, and the `jvmStartTime` that it told.
    last: (i64, Option<i64>),
    rows: Rows,
    samples: SampleReader,
    gc_ids: Vec<u32>,
    paused_ids: Vec<u32>,
    /// The track's latest chunk that lists the class loaders. Only its last list is shown.
    with_loaders: Option<Chunk>,
}

/// The events of one chunk, put together.
#[derive(Default)]
struct Gathered<'a> {
    facts: Facts,
    jvm_start_time: Option<i64>,
    /// Before and after.
    by_collection: BTreeMap<u32, [Reading; 2]>,
    periodic: Vec<Reading>,
    /// Each lacks its kind if only its collection tells that.
    pauses: Vec<Reading>,
    mixed: Vec<u32>,
    /// By collection, those of each of the two events, which may be the same.
    counts: BTreeMap<u32, [Vec<Record<'a>>; 2]>,
    code_heaps: Vec<Record<'a>>,
    categories: Vec<Record<'a>>,
    native_total: Option<Record<'a>>,
}

pub(super) fn size(record: Record, name: &str) -> Option<u64> {
    u64::try_from(record.integer(name)?).ok().filter(|&bytes| bytes < MOST_BYTES)
}

fn ticks(event: &Record) -> i64 {
    event.integer("startTime").unwrap_or(0)
}

pub(super) fn epoch_millis(chunk: &Chunk, ticks: i64) -> Option<i64> {
    Some(chunk.header.epoch_millis(ticks).round() as i64).filter(|millis| (0..1 << 48).contains(millis))
}

fn millis(chunk: &Chunk, event: &Record) -> Option<i64> {
    epoch_millis(chunk, event.integer("startTime")?)
}

fn micros(chunk: &Chunk, ticks: i64) -> Option<u64> {
    Some((chunk.header.seconds(ticks) * 1e6).round() as u64).filter(|&micros| micros < MOST_BYTES)
}

/// At its end, as a log has it.
fn pause(chunk: &Chunk, event: Record, kind: Option<PauseKind>) -> Option<Reading> {
    let duration = event.integer("duration")?;
    let mut reading = Reading {
        millis: epoch_millis(chunk, ticks(&event).saturating_add(duration)),
        gc_id: event.integer("gcId").map(|id| id as u32),
        pause: kind,
        ..Reading::default()
    };
    reading.set(Figure::PauseMicros, micros(chunk, duration)?);
    Some(reading)
}

fn kind(name: &str) -> Collection {
    match name {
        "G1New" | "ParallelScavenge" | "DefNew" | "ParNew" | "ZGC Minor" => Collection::Young,
        "G1Full" | "SerialOld" | "ParallelOld" | "PSMarkSweep" => Collection::Full,
        _ => Collection::Concurrent,
    }
}

pub(super) fn class_name(class: Record) -> Option<String> {
    Some(class.text("name")?.replace("/0x", "+0x").replace('/', "."))
}

/// Of events that come in rounds of one for each `key`, the latest round, in order.
fn last_round<'a, K: Ord>(events: &mut [Record<'a>], key: impl Fn(Record<'a>) -> K) -> Vec<Record<'a>> {
    events.sort_by_cached_key(ticks);
    let mut seen = std::collections::BTreeSet::new();
    let mut round: Vec<_> =
        events.iter().rev().copied().take_while(|&event| seen.insert(key(event))).collect();
    round.reverse();
    round
}

impl<'a> Gathered<'a> {
    fn add(&mut self, chunk: &Chunk, name: &str, event: Record<'a>) -> Option<()> {
        let gc_id = || Some(event.integer("gcId")? as u32);
        let mut periodic = Reading { millis: millis(chunk, &event), ..Reading::default() };
        match name {
            "GCHeapSummary" | "MetaspaceSummary" => {
                let when = event.text("when")?;
                let place = ["Before GC", "After GC"].iter().position(|&own| own == when)?;
                let reading = &mut self.by_collection.entry(gc_id()?).or_default()[place];
                reading.millis = reading.millis.max(periodic.millis);
                reading.set(Figure::HeapUsed, size(event, "heapUsed"));
                reading.set(
                    Figure::HeapCommitted,
                    event.field("heapSpace").and_then(|heap| size(heap, "committedSize")),
                );
                for (figures, space) in
                    [(Figure::METASPACE, "metaspace"), (Figure::CLASS_SPACE, "classSpace")]
                {
                    let space = event.field(space)?;
                    for (figure, name) in figures.into_iter().zip(["used", "committed", "reserved"]) {
                        reading.set(figure, size(space, name));
                    }
                }
            }
            "GarbageCollection" => {
                let [_, after] = self.by_collection.entry(gc_id()?).or_default();
                after.collection = Some(kind(&event.text("name")?));
                after.millis = after.millis.max(periodic.millis);
                after.cause = event.text("cause").and_then(|cause| Cause::named(&cause));
                after.set(Figure::PauseMicros, micros(chunk, event.integer("sumOfPauses")?));
            }
            "GCPhasePause" => {
                let name = event.text("name")?;
                let kind = name.split_once("Pause ").map(|(_, name)| pause_kind(name));
                self.pauses.push(pause(chunk, event, kind)?);
            }
            "ZAllocationStall" => self.pauses.push(pause(chunk, event, Some(PauseKind::Stall))?),
            "G1GarbageCollection" if event.text("type")? == "Mixed" => self.mixed.push(gc_id()?),
            "CodeCacheFull" => self.facts.exhausted_code_cache = true,
            "ObjectCount" | "ObjectCountAfterGC" => {
                self.counts.entry(gc_id()?).or_default()[usize::from(name == "ObjectCount")].push(event)
            }
            "ClassLoadingStatistics" => {
                let unloaded = size(event, "unloadedClassCount")?;
                periodic.set(Figure::Classes, size(event, "loadedClassCount")?.checked_sub(unloaded));
                periodic.set(Figure::UnloadedClasses, unloaded);
                self.periodic.push(periodic);
            }
            "NativeMemoryUsageTotal" => {
                periodic.set(Figure::NativeCommitted, size(event, "committed"));
                periodic.set(Figure::NativeReserved, size(event, "reserved"));
                self.periodic.push(periodic);
                self.native_total = self.native_total.into_iter().chain([event]).max_by_key(ticks);
            }
            "CodeCacheStatistics" => {
                self.facts.exhausted_code_cache |= event.integer("fullCount") > Some(0);
                self.code_heaps.push(event)
            }
            "NativeMemoryUsage" => self.categories.push(event),
            "JVMInformation" => {
                self.jvm_start_time = size(event, "jvmStartTime").map(|millis| millis as i64);
                self.facts.pid = event.integer("pid").and_then(|pid| pid.try_into().ok());
                self.facts.command = event.text("javaArguments").map(|command| (&*command).into());
                self.facts.identity.read_description(&event.text("jvmVersion").unwrap_or_default());
                self.facts.read_arguments(&event.text("jvmArguments")?);
            }
            // Parallel's old collector was once `SerialOld`, so the young one tells more.
            "GCConfiguration" => self.facts.identity.read_collector(&event.text("youngCollector")?),
            "GCHeapConfiguration" => self.facts.set_flag("MaxHeapSize", &size(event, "maxSize")?.to_string()),
            "UnsignedLongFlag" => {
                self.facts.set_flag(&event.text("name")?, &size(event, "value")?.to_string())
            }
            "BooleanFlag" => {
                self.facts.set_flag(&event.text("name")?, &(event.integer("value")? != 0).to_string())
            }
            "MetaspaceOOM" => self.facts.exhausted_metaspace = true,
            _ => {}
        }
        Some(())
    }

    /// Gives each pause the kind and cause of its collection. A collection without any is taken as one.
    fn label_pauses(&mut self) {
        self.mixed.sort_unstable();
        let kind_of = |gc_id: &u32, collection| match collection {
            Some(Collection::Full) => PauseKind::Full,
            Some(Collection::Young) if self.mixed.binary_search(gc_id).is_ok() => PauseKind::Mixed,
            Some(Collection::Young) => PauseKind::Young,
            _ => PauseKind::MarkEnd,
        };
        if self.pauses.iter().all(|pause| pause.gc_id.is_none()) {
            for (gc_id, [_, after]) in &mut self.by_collection {
                after.pause = after.get(Figure::PauseMicros).map(|_| kind_of(gc_id, after.collection));
            }
        }
        for pause in &mut self.pauses {
            let Some(gc_id) = &pause.gc_id else { continue };
            let after = self.by_collection.get(gc_id).map(|[_, after]| after);
            pause.cause = after.and_then(|after| after.cause);
            pause.pause = pause.pause.or(Some(kind_of(gc_id, after.and_then(|after| after.collection))));
        }
    }

    /// The cache's use is that of all its heaps, which are told one after another.
    fn add_code(&mut self, chunk: &Chunk) {
        let start = |heap: Record| heap.integer("startAddress");
        let heap_count = last_round(&mut self.code_heaps, start).len().max(1);
        for round in self.code_heaps.chunks_exact(heap_count) {
            let reserved = |&heap: &Record| {
                u32::try_from(heap.integer("reservedTopAddress")?.checked_sub(start(heap)?)?)
                    .ok()
                    .map(u64::from)
            };
            let free: Option<u64> = round
                .iter()
                .map(|&heap| size(heap, "unallocatedCapacity").filter(|&free| free <= u32::MAX.into()))
                .sum();
            let reserved: Option<u64> = round.iter().map(reserved).sum();
            let mut reading = Reading { millis: millis(chunk, &round[0]), ..Reading::default() };
            reading.set(
                Figure::CodeUsed,
                reserved.zip(free).and_then(|(reserved, free)| reserved.checked_sub(free)),
            );
            reading.set(Figure::CodeReserved, reserved);
            self.periodic.push(reading);
        }
    }

    fn native(&mut self, chunk: &Chunk) -> Option<NativeMemory> {
        let told = |name: &str, event| {
            Some(NativeUse {
                name: name.into(),
                reserved: size(event, "reserved")?,
                committed: size(event, "committed")?,
                committed_change: None,
            })
        };
        let round = last_round(&mut self.categories, |event| event.text("type"));
        Some(NativeMemory {
            seconds: millis(chunk, round.first()?).map(|millis| millis as f64 / 1000.0),
            total: self.native_total.and_then(|total| told("Total", total)),
            categories: round
                .iter()
                .filter_map(|&event| told(&event.text("type")?, event))
                .take(MOST_CATEGORIES)
                .collect(),
            ..NativeMemory::default()
        })
    }
}

fn loader_list(chunk: &Chunk) -> StatsList {
    let mut list = StatsList::default();
    for event in
        last_round(&mut Vec::from_iter(chunk.events_aside()), |event| event.integer("classLoaderData"))
    {
        let counts = |names: [&str; 3]| {
            LoaderCounts::new(size(event, names[0])?, size(event, names[1])?, size(event, names[2])?)
        };
        let loader = event.field("classLoader");
        let class = loader.and_then(|loader| class_name(loader.field("type")?));
        let told = LoaderUse {
            name: loader
                .and_then(|loader| loader.text("name"))
                .filter(|name| {
                    class.as_ref().is_some_and(|class| !name.is_empty() && *class != name.replace('/', "."))
                })
                .map(String::from),
            is_boot: class.is_none(),
            class,
            loader_data: event
                .integer("classLoaderData")
                .filter(|&data| data != 0)
                .map(|data| Address(data as u64)),
            ..LoaderUse::default()
        };
        let Some(own) = counts(["classCount", "chunkSize", "blockSize"]) else { continue };
        list.push(told, own);
        let hidden = counts(["hiddenClassCount", "hiddenChunkSize", "hiddenBlockSize"])
            .or_else(|| counts(["anonymousClassCount", "anonymousChunkSize", "anonymousBlockSize"]))
            .or_else(|| {
                counts(["unsafeAnonymousClassCount", "unsafeAnonymousChunkSize", "unsafeAnonymousBlockSize"])
            });
        hidden.and_then(|hidden| list.add_hidden(hidden));
    }
    list
}

impl RecordingReader {
    /// The one of [`Self::EVENTS`] that comes for every class loader, again and again.
    pub const ASIDE: &str = "ClassLoaderStatistics";
    pub const EVENTS: [&str; 24] = [
        "GCConfiguration",
        "GCPhasePause",
        "ZAllocationStall",
        "G1GarbageCollection",
        "CodeCacheFull",
        "ObjectAllocationSample",
        "ObjectAllocationInNewTLAB",
        "ObjectAllocationOutsideTLAB",
        "OldObjectSample",
        "GCHeapSummary",
        "MetaspaceSummary",
        "GarbageCollection",
        "ObjectCount",
        "ObjectCountAfterGC",
        "ClassLoadingStatistics",
        Self::ASIDE,
        "CodeCacheStatistics",
        "NativeMemoryUsage",
        "NativeMemoryUsageTotal",
        "JVMInformation",
        "GCHeapConfiguration",
        "UnsignedLongFlag",
        "BooleanFlag",
        "MetaspaceOOM",
    ];

    pub fn add(&mut self, chunk: Chunk) {
        self.add_events(&chunk);
        if chunk.events_aside().next().is_some() {
            self.with_loaders = Some(chunk);
        }
    }

    fn add_events(&mut self, chunk: &Chunk) {
        let mut gathered = Gathered::default();
        for (name, event) in chunk.events().filter(|(name, _)| !SampleReader::takes(name)) {
            // An event that lacks a field gives what it has.
            let _ = gathered.add(chunk, name, event);
        }
        gathered.label_pauses();
        gathered.add_code(chunk);
        self.begin(chunk, &mut gathered);
        let track = self.tracks.last_mut().expect("one has begun");
        track.facts.add(&gathered.facts);
        self.samples.add(chunk);
        if let Some(native) = gathered.native(chunk) {
            track.native = vec![native];
        }
        for (gc_id, events) in gathered.counts {
            let events = events.into_iter().max_by_key(Vec::len).unwrap_or_default();
            let row = |&event: &Record| {
                let [instances, bytes] = ["count", "totalSize"]
                    .map(|name| size(event, name).filter(|&figure| figure < MOST_ROW_BYTES));
                self.rows.make(&event.field("objectClass")?.text("name")?, instances?, bytes?)
            };
            let millis = millis(chunk, &events[0]);
            let rows = events.iter().filter_map(row).collect();
            track.censuses.push(Census { millis, gc_id: Some(gc_id), is_whole: false, rows });
        }
        let collections = gathered.by_collection.into_iter().flat_map(|(gc_id, [before, after])| {
            let gc_id = Some(gc_id);
            [
                Reading { gc_id, moment: Moment::Before, ..before },
                Reading { gc_id, moment: Moment::After, ..after },
            ]
        });
        let mut readings: Vec<Reading> =
            gathered.pauses.into_iter().chain(collections).chain(gathered.periodic).collect();
        readings.sort_by_key(|reading| reading.millis);
        readings.iter().for_each(|reading| track.push(reading));
        self.paused_ids.extend(readings.iter().filter_map(|reading| reading.pause.and(reading.gc_id)));
        self.gc_ids.extend(
            readings
                .iter()
                .filter(|reading| reading.collection.is_some())
                .filter_map(|reading| reading.gc_id),
        );
    }

    /// Recordings can be put end to end, in any order and from any run.
    fn begin(&mut self, chunk: &Chunk, gathered: &mut Gathered) {
        let start = chunk.header.start_epoch_nanos;
        let (last_start, last_jvm) = self.last;
        let is_other_jvm = gathered.jvm_start_time.zip(last_jvm).is_some_and(|(new, old)| new != old);
        let is_new = self.tracks.is_empty() || start <= last_start || is_other_jvm;
        self.last = (start, gathered.jvm_start_time.or(last_jvm.filter(|_| !is_new)));
        if is_new {
            self.end_track();
            let mut track = Track::new(Source::Recording);
            track.has_wall_clock = true;
            self.tracks.push(track);
        }
        // Ticks count from the same moment as the uptime in a GC log, if the writer is the JVM itself.
        let tick_zero = chunk.header.epoch_millis(0);
        gathered.facts.start_epoch_millis = gathered.jvm_start_time.map(|started| {
            if (0.0..MOST_STARTUP_MILLIS as f64).contains(&(started as f64 - tick_zero)) {
                tick_zero.round() as i64
            } else {
                started
            }
        });
    }

    fn end_track(&mut self) {
        let Some(track) = self.tracks.last_mut() else { return };
        track.loader_lists.extend(self.with_loaders.take().and_then(|chunk| loader_list(&chunk).finish()));
        track.allocations = std::mem::take(&mut self.samples).finish().map(Box::new);
        self.gc_ids.sort_unstable();
        self.paused_ids.sort_unstable();
        self.paused_ids.dedup();
        track.paused_ids = std::mem::take(&mut self.paused_ids).into();
        track.recorded_ids = std::mem::take(&mut self.gc_ids).into();
    }

    pub fn track_count(&self) -> usize {
        self.tracks.len()
    }

    pub fn finish(mut self) -> Vec<Track> {
        self.end_track();
        self.tracks.retain(Track::has_figures);
        self.tracks.iter_mut().take(1).for_each(|track| track.damage.extend(self.rows.damage()));
        self.tracks
    }
}
