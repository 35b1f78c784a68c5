//! Keeps the wanted events of a chunk, and the constants that they may refer to, as undecoded bytes.

use std::rc::Rc;

use foldhash::HashMap;

use crate::cursor::{Cursor, event_size};
use crate::header::Header;
use crate::metadata::{Encoding, Metadata, MetadataCache};
use crate::record::Record;

const CHECKPOINT: i64 = 1;
/// The JDK numbers its own events below this.
const SMALL_IDS: usize = 4096;

pub struct Chunk {
    pub header: Header,
    pub(crate) metadata: Rc<Metadata>,
    pub(crate) string_type: Option<usize>,
    /// Those of the wanted events that it has, by type.
    wanted: Vec<Option<&'static str>>,
    is_skipped_by_id: [bool; SMALL_IDS],
    is_pool_kept: Vec<bool>,
    /// Whole events, one after another. They wait for the end, since constants can follow their users.
    events: Vec<u8>,
    /// The type that is kept apart from `events`, and its events.
    aside: (Option<usize>, Vec<u8>),
    constants: Vec<u8>,
    offset_by_key: HashMap<(usize, i64), usize>,
}

impl Chunk {
    /// The names of the `wanted` events lack their package, which differs in format 1.0. The one that is
    /// `aside` comes in such numbers that it is only gone through on demand.
    pub fn new(
        header: Header,
        (metadata_event, cache): (&[u8], &mut MetadataCache),
        wanted: &[&'static str],
        aside: &str,
    ) -> Option<Chunk> {
        let metadata = cache.decode(metadata_event)?;
        let name = |name: &str| {
            let simple = name.strip_prefix("jdk.").or(name.strip_prefix("com.oracle.jdk."))?;
            wanted.iter().copied().find(|&wanted| wanted == simple)
        };
        let wanted: Vec<_> = metadata.types.iter().map(|kind| name(&kind.name)).collect();
        let string_type = metadata.types.iter().position(|kind| kind.encoding == Encoding::Text);

        let mut is_pool_kept = vec![false; wanted.len()];
        let mut pending: Vec<_> = (0..wanted.len()).filter(|&kind| wanted[kind].is_some()).collect();
        while let Some(kind) = pending.pop() {
            if !std::mem::replace(&mut is_pool_kept[kind], true) {
                pending.extend(metadata.types[kind].fields.iter().map(|field| field.kind));
            }
        }
        let is_wanted = |id| metadata.place_by_id.get(&id).is_some_and(|&kind| wanted[kind].is_some());
        Some(Chunk {
            header,
            string_type,
            is_skipped_by_id: std::array::from_fn(|id| id as i64 != CHECKPOINT && !is_wanted(id as i64)),
            is_pool_kept,
            events: Vec::new(),
            aside: (wanted.iter().position(|&name| name == Some(aside)), Vec::new()),
            constants: Vec::new(),
            offset_by_key: HashMap::default(),
            wanted,
            metadata,
        })
    }

    /// Takes the whole events that `bytes` start with, and returns what is left. `None` if one is damaged.
    #[inline(never)]
    pub fn add_all<'a>(&mut self, mut bytes: &'a [u8]) -> Option<&'a [u8]> {
        while let Some(event) = event_size(bytes).and_then(|size| bytes.split_off(..size.try_into().ok()?)) {
            let mut cursor = Cursor(event);
            let _size = cursor.integer()?;
            let id = usize::try_from(cursor.integer()?).unwrap_or(usize::MAX);
            if self.is_skipped_by_id.get(id) != Some(&true) {
                self.add(event)?;
            }
        }
        Some(bytes)
    }

    #[inline(never)]
    fn add(&mut self, event: &[u8]) -> Option<()> {
        let mut cursor = Cursor(event);
        let _size = cursor.integer()?;
        let id = cursor.integer()?;
        if id == CHECKPOINT {
            return self.add_constants(cursor);
        } else if let Some(&kind) = self.metadata.place_by_id.get(&id)
            && self.wanted[kind].is_some()
        {
            self.metadata.skip_value(kind, &mut cursor, 0)?;
            let kept = if self.aside.0 == Some(kind) { &mut self.aside.1 } else { &mut self.events };
            kept.extend_from_slice(event);
        }
        Some(())
    }

    fn add_constants(&mut self, mut cursor: Cursor) -> Option<()> {
        let _start = cursor.integer()?;
        let _duration = cursor.integer()?;
        let _previous = cursor.integer()?;
        cursor.take(1)?;
        for _ in 0..cursor.count()? {
            let kind = *self.metadata.place_by_id.get(&cursor.integer()?)?;
            for _ in 0..cursor.count()? {
                let key = cursor.integer()?;
                let start = cursor;
                self.metadata.skip_value(kind, &mut cursor, 0)?;
                if self.is_pool_kept[kind] {
                    self.offset_by_key.entry((kind, key)).or_insert_with(|| {
                        let offset = self.constants.len();
                        self.constants.extend_from_slice(cursor.since(start));
                        offset
                    });
                }
            }
        }
        Some(())
    }

    pub fn kept_bytes(&self) -> usize {
        self.events.len() + self.aside.1.len() + self.constants.len() + 32 * self.offset_by_key.len()
    }

    pub(crate) fn constant(&self, kind: usize, key: i64) -> Option<Record<'_>> {
        let offset = *self.offset_by_key.get(&(kind, key))?;
        Some(Record { chunk: self, kind, cursor: Cursor(&self.constants[offset..]) })
    }

    /// Each with its name as it was asked for, in the order of the file, which is not that of time.
    pub fn events(&self) -> impl Iterator<Item = (&'static str, Record<'_>)> {
        self.records(&self.events)
    }

    pub fn events_aside(&self) -> impl Iterator<Item = Record<'_>> {
        self.records(&self.aside.1).map(|(_, event)| event)
    }

    fn records<'a>(&'a self, events: &'a [u8]) -> impl Iterator<Item = (&'static str, Record<'a>)> {
        let mut rest = Cursor(events);
        std::iter::from_fn(move || {
            let mut cursor = Cursor(rest.take(rest.clone().integer()? as usize)?);
            let _size = cursor.integer()?;
            let id = cursor.integer()?;
            let kind = self.metadata.place_by_id[&id];
            Some((self.wanted[kind]?, Record { chunk: self, kind, cursor }))
        })
    }
}
