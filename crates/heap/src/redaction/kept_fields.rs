//! The primitive fields that a redacted dump keeps. `docs/redacting.md` lists them for users.

use std::ops::Range;

use hg_hprof::ValueType;

use crate::classes::{ClassId, Role};
use crate::heap::Heap;
use crate::read::CollectionHeader;

/// By how the declaring class's name ends, so that a shaded copy is known too.
const KEPT: &[(&str, &[&str])] = &[
    ("java.lang.String", &["coder", "count", "offset"]),
    ("java.lang.AbstractStringBuilder", &["coder", "count"]),
    ("java.lang.Enum", &["ordinal"]),
    ("java.lang.Thread", &["threadStatus", "daemon", "priority", "tid"]),
    ("java.lang.Thread$FieldHolder", &["threadStatus", "daemon", "priority"]),
    ("java.lang.VirtualThread", &["state"]),
    ("jdk.internal.vm.StackChunk", &["size"]),
    ("java.lang.ref.ReferenceQueue", &["queueLength"]),
    ("java.nio.Buffer", &["capacity"]),
    ("java.util.ArrayDeque", &["tail"]),
    ("java.util.LinkedHashMap", &["accessOrder"]),
    ("java.util.TimerTask", &["state", "period"]),
    ("java.util.concurrent.FutureTask", &["state"]),
    ("ScheduledThreadPoolExecutor$ScheduledFutureTask", &["period"]),
    ("jdk.internal.loader.URLClassPath", &["closed"]),
    ("sun.misc.URLClassPath", &["closed"]),
    ("cache.LocalCache", &["maxWeight"]),
    ("disruptor.RingBufferFields", &["bufferSize"]),
    ("lmax.disruptor.Value", &["value"]),
    ("buffer.PoolChunk", &["chunkSize", "freeBytes"]),
    ("component.AbstractLifeCycle", &["_state"]),
    ("catalina.session.StandardSession", &["maxInactiveInterval"]),
    ("spark.storage.RDDBlockId", &["rddId"]),
    ("android.app.Activity", &["mDestroyed", "mFinished"]),
    (".app.Fragment", &["mCalled"]),
    ("android.graphics.Bitmap", &["mWidth", "mHeight"]),
    ("libcore.util.NativeAllocationRegistry", &["size"]),
    ("leakcanary.KeyedWeakReference", &["retainedUptimeMillis"]),
];

fn is_listed(declarer: &str, field: &str) -> bool {
    // Caffeine generates a class for each set of features.
    (field == "maximum" && declarer.contains(".caffeine.cache."))
        || KEPT.iter().any(|(ending, fields)| declarer.ends_with(ending) && fields.contains(&field))
}

impl Heap {
    /// Whether a redaction has zeroed this primitive field of the class's instances.
    pub fn is_blanked(&self, class: ClassId, field: &str) -> bool {
        let is_kept = || {
            let place = self.nearest_field_place(class, field)?;
            Some(self.kept_places(class).any(|(kept, _)| kept.start == place.start))
        };
        self.is_redacted && is_kept() != Some(true)
    }

    /// The parts of an instance's data that are kept, in order, each with whether it is a reference.
    pub(super) fn kept_places(&self, class: ClassId) -> impl Iterator<Item = (Range<u32>, bool)> {
        let header = match self.role(class) {
            Role::Collection(shape) => Some(CollectionHeader::of(self, class, shape)),
            _ => None,
        };
        let declarers =
            self.classes.lineage(class).flat_map(|declarer| declarer.fields.iter().map(move |_| declarer));
        self.field_places(class).zip(declarers).filter_map(move |((field, place), declarer)| {
            let is_reference = field.kind == ValueType::Reference;
            let is_in_header =
                header.iter().flat_map(CollectionHeader::places).any(|own| own.start == place.start);
            (is_reference || is_in_header || is_listed(&declarer.name, &field.name))
                .then_some((place.start..place.end() as u32, is_reference))
        })
    }
}
