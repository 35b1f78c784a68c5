//! Notes which bytes of a dump are kept, as a walk passes them, and copies those.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashMap;
use hg_hprof::{ClassDump, Header, Id, IdSize, Object, Part, Shape, Visitor};

use super::NeededSymbols;
use crate::count::IdTable;
use crate::heap::Heap;
use crate::index::Index;

/// The arrays of the paths from which classes were loaded, if those are folders. Each is filled with slashes,
/// in this encoding: the findings tell the application's classes by that.
pub type Folders = HashMap<Id, [u8; 2]>;

#[derive(Clone, Copy, PartialEq)]
enum Keep {
    Bytes,
    /// Each only if it is an object's. After damage, any bytes may have been taken for ids.
    Ids,
    Pattern([u8; 2]),
}

/// The kept parts of an instance's data.
type Places = Vec<(Range<u32>, Keep)>;

pub struct Stencil<'a> {
    id_size: IdSize,
    /// Of the dumps in the file, which may give one id to two classes.
    heaps: &'a [&'a Heap],
    symbols: NeededSymbols,
    folders: Folders,
    /// Only that of a damaged dump.
    damaged: Option<&'a Index>,
    heap_place: usize,
    number_by_class: IdTable,
    places: Vec<Places>,
    kept: VecDeque<(Range<u64>, Keep)>,
}

impl<'a> Stencil<'a> {
    pub fn new(
        heaps: &'a [&'a Heap],
        symbols: NeededSymbols,
        folders: Folders,
        damaged: Option<&'a Index>,
    ) -> Self {
        Stencil {
            id_size: heaps[0].id_size,
            heaps,
            symbols,
            folders,
            damaged,
            heap_place: 0,
            number_by_class: IdTable::default(),
            places: Vec::new(),
            kept: [(0..Header::BYTES as u64, Keep::Bytes)].into(),
        }
    }

    /// Up to this offset, it is known what is kept.
    pub fn decided(&self) -> u64 {
        self.kept.back().map_or(0, |(range, _)| range.end)
    }

    /// Adds the copy of `bytes`, which start at `offset`, to `copy`. It returns how many it took, which is
    /// all unless they end within an id.
    pub fn copy(&mut self, offset: u64, bytes: &[u8], copy: &mut Vec<u8>) -> usize {
        let id_bytes = self.id_size.bytes();
        let first = copy.len();
        let mut end = offset + bytes.len() as u64;
        copy.resize(first + bytes.len(), 0);
        while let Some((range, keep)) = self.kept.front_mut().filter(|(range, _)| range.start < end) {
            if range.end > end && *keep != Keep::Bytes && end - offset >= id_bytes as u64 {
                end -= (end - range.start) % id_bytes as u64;
            }
            let within = (range.start - offset) as usize..(range.end.min(end) - offset) as usize;
            let from = &bytes[within.clone()];
            let to = &mut copy[first..][within];
            match (*keep, self.damaged) {
                (Keep::Pattern(pattern), _) => {
                    to.iter_mut().zip(pattern.iter().cycle()).for_each(|(to, byte)| *to = *byte)
                }
                (Keep::Ids, Some(index)) => {
                    let is_known =
                        |id: &[u8]| self.id_size.read(id, 0).is_some_and(|id| index.find(id).is_some());
                    let pairs = to.chunks_mut(id_bytes).zip(from.chunks(id_bytes));
                    pairs.filter(|(_, id)| is_known(id)).for_each(|(to, id)| to.copy_from_slice(id));
                }
                _ => to.copy_from_slice(from),
            }
            range.start = range.end.min(end);
            if range.is_empty() {
                self.kept.pop_front();
            }
        }
        copy.truncate(first + (end - offset) as usize);
        (end - offset) as usize
    }

    fn references(&self) -> Keep {
        if self.damaged.is_some() { Keep::Ids } else { Keep::Bytes }
    }

    #[inline(always)]
    fn keep(kept: &mut VecDeque<(Range<u64>, Keep)>, range: Range<u64>, keep: Keep) {
        match kept.back_mut() {
            Some((last, Keep::Bytes)) if keep == Keep::Bytes && last.end == range.start => {
                last.end = range.end
            }
            _ if range.is_empty() => {}
            _ => kept.push_back((range, keep)),
        }
    }

    fn keep_bytes(&mut self, range: Range<u64>) {
        Self::keep(&mut self.kept, range, Keep::Bytes);
    }

    /// After damage, a class without a name is likely to be other bytes that were taken for an id.
    fn is_doubtful(&self, class: Id) -> bool {
        self.damaged.is_some() && !self.symbols.named_classes.contains(&class)
    }

    /// The number of a class's places. With no record of the class, references cannot be told from numbers.
    fn places_of(&mut self, class: Id, at: u64) -> usize {
        while self.heaps.get(self.heap_place + 1).is_some_and(|next| next.span.start <= at) {
            self.heap_place += 1;
            self.number_by_class = IdTable::default();
        }
        let number = self.number_by_class.get(class).unwrap_or_else(|| {
            let heap = self.heaps[self.heap_place];
            let places =
                heap.classes.with_object(class).into_iter().flat_map(|class| heap.kept_places(class));
            let keep = |is_reference| if is_reference { self.references() } else { Keep::Bytes };
            let places = places.map(|(place, is_reference)| (place, keep(is_reference))).collect();
            self.places.push(places);
            self.number_by_class.insert(class, self.places.len() as u32 - 1);
            self.places.len() as u32 - 1
        });
        number as usize
    }

    fn class_record(&mut self, at: u64, bytes: &[u8]) {
        let Some((class, primitives)) = ClassDump::primitives(bytes, self.id_size) else { return };
        let mut start = at;
        if self.is_doubtful(class.id) {
            self.keep_bytes(at..at + 1);
            start += 9 + 7 * self.id_size.bytes() as u64;
        }
        for (name, place) in primitives {
            let NeededSymbols { boot_statics, class_fields, .. } = &self.symbols;
            let is_kept = |name| {
                class_fields.contains(&name) || (class.loader == Id::NULL && boot_statics.contains(&name))
            };
            if !name.is_some_and(is_kept) {
                self.keep_bytes(start..at + place.start as u64);
                start = at + place.end as u64;
            }
        }
        self.keep_bytes(start..at + bytes.len() as u64);
    }
}

impl Visitor for Stencil<'_> {
    fn object(&mut self, object: Object, data_at: u64, _: &[u8]) {
        let start = data_at - object.header_bytes(self.id_size) as u64;
        let data = data_at..start + object.record_bytes(self.id_size);
        match object.shape {
            Shape::Instance { class, .. } if self.is_doubtful(class) => {
                self.keep_bytes(start..start + 1);
                self.keep_bytes(data_at - 4..data_at);
            }
            Shape::Instance { class, field_bytes } => {
                self.keep_bytes(start..data_at);
                let number = self.places_of(class, start);
                for (place, keep) in
                    self.places[number].iter().take_while(|(place, _)| place.end <= field_bytes)
                {
                    let range = data_at + u64::from(place.start)..data_at + u64::from(place.end);
                    Self::keep(&mut self.kept, range, *keep);
                }
            }
            Shape::ObjectArray { .. } => {
                self.keep_bytes(start..data_at);
                let keep = self.references();
                Self::keep(&mut self.kept, data, keep);
            }
            Shape::PrimitiveArray { .. } => {
                self.keep_bytes(start..data_at);
                if let Some(&pattern) = self.folders.get(&object.id) {
                    Self::keep(&mut self.kept, data, Keep::Pattern(pattern));
                }
            }
        }
    }

    fn emptied_array(&mut self, array: Object, at: u64) {
        self.keep_bytes(at - array.header_bytes(self.id_size) as u64..at);
    }

    fn part(&mut self, part: Part) {
        match part {
            Part::Root(object, range) if self.damaged.is_some_and(|index| index.find(object).is_none()) => {
                self.keep_bytes(range.start..range.start + 1);
            }
            Part::Structure(range) | Part::Root(_, range) => self.keep_bytes(range),
            Part::Symbol(id, at, text) => {
                // A zero is no part of a name. It starts the records that a wrong length has taken in.
                let name = if self.symbols.names.contains(&id) { text } else { &[] };
                let end = at + name.iter().take_while(|&&byte| byte != 0).count() as u64;
                self.keep_bytes(at..end);
                Self::keep(&mut self.kept, end..at + text.len() as u64, Keep::Pattern(*b"__"));
            }
            Part::Class(at, bytes) => self.class_record(at, bytes),
            Part::Name(_) => {}
        }
    }
}
