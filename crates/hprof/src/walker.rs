//! Steps through a dump's records, and finds its way back to them after damage.

mod heap_records;
mod top_level;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::class_dump::ClassDump;
use crate::damage::Damage;
use crate::header::Header;
use crate::object::Object;
use crate::part::Part;
use crate::plausible::{self, LOOKAHEAD};
use crate::root::Root;
use crate::stack::{Frame, Trace};
use crate::value::{Id, IdSize};

/// Sub-records up to this length are always shown whole.
const SMALL: u64 = 4 << 10;

pub trait Visitor {
    /// Instances and arrays of objects are shown whole up to this length.
    const WHOLE_BYTES: u64 = SMALL;

    /// `data` is the object's fields or elements, found at file offset `data_at`. It may be empty for
    /// an object past [`Self::WHOLE_BYTES`], and for a primitive array of more than 4 KiB.
    fn object(&mut self, object: Object, data_at: u64, data: &[u8]);
    /// An array whose elements were left out. Its record ends at `at`.
    fn emptied_array(&mut self, array: Object, at: u64) {
        self.object(array, at, &[]);
    }
    /// Android's code for the heap that holds what follows, up to the end of the segment.
    fn space(&mut self, _code: u32) {}
    fn class(&mut self, _class: ClassDump) {}
    fn symbol(&mut self, _id: Id, _text: &[u8]) {}
    fn class_name(&mut self, _serial: u32, _class: Id, _symbol: Id) {}
    fn root(&mut self, _root: Root) {}
    fn frame(&mut self, _id: Id, _frame: Frame) {}
    fn trace(&mut self, _trace: Trace) {}
    fn boundary(&mut self, _boundary: Boundary) {}
    fn damage(&mut self, _damage: Damage) {}
    /// In the order of the file.
    fn part(&mut self, _part: Part) {}
}

/// What tells the dumps of one file apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    /// A record that holds a whole dump.
    WholeDump {
        at: u64,
    },
    Segment {
        at: u64,
    },
    /// Closes a run of segments.
    End,
    /// The header of another file, appended to this one.
    NextFile,
}

/// A position between records or sub-records, with all that is needed to go on from there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    offset: u64,
    place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Place {
    BetweenRecords,
    Heap(Extent),
    /// Looking for a record after damage. `tag` is that of the sub-record that could not be read.
    Lost {
        since: u64,
        tag: Option<u8>,
    },
    /// Looking for an object to start from.
    Guessing {
        give_up_at: u64,
    },
    Finished,
}

/// What is known about where the current heap record ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Extent {
    Stated {
        at: u64,
        end: u64,
        whole_dump: bool,
    },
    /// Its length proved wrong, so it ends where the next record is seen.
    Open,
    /// The walk began in the middle of it.
    Unseen,
}

/// The assumptions of a walk that began in the middle of the heap. See [`Cursor::join`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guess {
    pub start: u64,
    first_record_end: Option<u64>,
}

impl Cursor {
    pub const FIRST_RECORD: Cursor = Cursor::record_at(Header::BYTES as u64);

    pub const fn record_at(offset: u64) -> Cursor {
        Cursor { offset, place: Place::BetweenRecords }
    }

    /// Starts at the first thing soon after `offset` that looks like an object, or not at all.
    pub fn guess_from(offset: u64) -> Cursor {
        // Further on, the offset is inside a giant array, which a walk in order skips for nothing.
        const PATIENCE: u64 = 2 << 20;
        Cursor { offset, place: Place::Guessing { give_up_at: offset + PATIENCE } }
    }

    pub fn offset(self) -> u64 {
        self.offset
    }

    /// Checks a walk that began with `guess` and stopped at `last`. If walking on from `self` would
    /// have visited the very same things, returns where that would have stopped.
    pub fn join(self, guess: Guess, last: Cursor) -> Option<Cursor> {
        let Place::Heap(extent) = self.place else { return None };
        let agrees = match (extent, guess.first_record_end) {
            (Extent::Stated { end, .. }, Some(seen)) => end == seen,
            (Extent::Stated { end, .. }, None) => last.offset <= end,
            _ => true,
        };
        let place = if guess.first_record_end.is_some() { last.place } else { self.place };
        (self.offset == guess.start && agrees).then_some(Cursor { offset: last.offset, place })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Until {
    /// The first record or sub-record at or after this offset.
    Offset(u64),
    /// The first instance or array. The VM writes names and classes before it.
    FirstObject,
}

impl Until {
    pub const END: Until = Until::Offset(u64::MAX);

    /// Nothing that starts here or later is visited.
    pub fn offset(self) -> u64 {
        if let Until::Offset(offset) = self { offset } else { u64::MAX }
    }
}

/// Something too long to read, which counts once its last byte is known to exist.
struct Skipped {
    at: u64,
    then: AfterSkip,
}

enum AfterSkip {
    Nothing,
    Visit(Object),
    Report(Damage),
}

/// The bytes from the cursor on.
#[derive(Clone, Copy)]
struct View<'a> {
    bytes: &'a [u8],
    reaches_end: bool,
}

/// A step cannot be taken without this many bytes in view.
struct Need(usize);

impl View<'_> {
    /// Succeeds if `count` bytes are in view, or all that the file has.
    fn require(self, count: usize) -> Result<(), Need> {
        if self.bytes.len() >= count || self.reaches_end { Ok(()) } else { Err(Need(count)) }
    }
}

pub struct Walker {
    id_size: IdSize,
    cursor: Cursor,
    until: Until,
    stopped: bool,
    needed: usize,
    skipped: Option<Skipped>,
    guess: Option<Guess>,
}

impl Walker {
    pub fn new(id_size: IdSize, cursor: Cursor, until: Until) -> Walker {
        Walker { id_size, cursor, until, stopped: false, needed: 1, skipped: None, guess: None }
    }

    pub fn cursor(&self) -> Cursor {
        self.cursor
    }

    /// The cursor, if another walk can go on from it and visit just what this one has left.
    pub fn resting_cursor(&self) -> Option<Cursor> {
        let is_resting = matches!(self.cursor.place, Place::BetweenRecords | Place::Heap(_));
        (is_resting && self.skipped.is_none()).then_some(self.cursor)
    }

    /// Set once a walk from [`Cursor::guess_from`] has found its start.
    pub fn guess(&self) -> Option<Guess> {
        self.guess
    }

    /// The offset and least number of the bytes to feed next, or `None` when the walk is over.
    /// Offsets never decrease.
    pub fn wants(&self) -> Option<(u64, usize)> {
        match self.skipped {
            Some(_) => Some((self.cursor.offset - 1, 1)),
            None => (!self.is_over()).then_some((self.cursor.offset, self.needed)),
        }
    }

    /// Takes the bytes asked for, and any more. Fewer than were asked for mean that the file ends.
    pub fn feed(&mut self, bytes: &[u8], visitor: &mut impl Visitor) {
        let Some((start, needed)) = self.wants() else { return };
        let reaches_end = bytes.len() < needed;
        self.needed = 1;
        loop {
            let rest = plausible::skip(bytes, self.cursor.offset - start);
            if rest.is_none() && !reaches_end {
                return;
            }
            if let Some(skipped) = self.skipped.take() {
                self.settle(skipped, rest.is_some(), visitor);
            }
            if self.is_over() {
                return;
            }
            let view = View { bytes: rest.unwrap_or_default(), reaches_end };
            let step = match self.cursor.place {
                Place::BetweenRecords => self.record(view, visitor),
                Place::Heap(extent) => self.heap(view, extent, visitor),
                Place::Lost { since, tag } => self.recover(view, since, tag, visitor),
                Place::Guessing { .. } => self.find_start(view),
                Place::Finished => return,
            };
            if let Err(Need(count)) = step {
                self.needed = count;
                return;
            }
        }
    }

    fn is_over(&self) -> bool {
        match self.cursor.place {
            Place::Finished => true,
            Place::Lost { .. } => false,
            Place::Guessing { give_up_at } if self.cursor.offset >= give_up_at => true,
            _ => self.stopped || self.cursor.offset >= self.until.offset(),
        }
    }

    /// So many bytes from the cursor on.
    fn ahead(&self, length: u64) -> Range<u64> {
        self.cursor.offset..self.cursor.offset + length
    }

    fn skip(&mut self, length: u64, then: AfterSkip) {
        self.skipped = Some(Skipped { at: self.cursor.offset, then });
        self.cursor.offset += length;
    }

    fn settle(&mut self, Skipped { at, then }: Skipped, is_whole: bool, visitor: &mut impl Visitor) {
        let mut cut_object = None;
        match then {
            AfterSkip::Visit(object) if is_whole => {
                visitor.object(object, at + object.header_bytes(self.id_size) as u64, &[]);
            }
            AfterSkip::Visit(object) => cut_object = Some(object),
            AfterSkip::Report(damage) => visitor.damage(damage),
            AfterSkip::Nothing => {}
        }
        if !is_whole {
            self.cursor.offset = at;
            self.cut(cut_object, visitor);
        }
    }

    fn cut(&mut self, object: Option<Object>, visitor: &mut impl Visitor) {
        // Only a walk that knows the record's length can tell a cut file from a damaged length.
        if self.cursor.place == Place::Heap(Extent::Unseen) {
            self.stopped = true;
        } else {
            visitor.damage(Damage::Cut { at: self.cursor.offset, object: object.map(|object| object.shape) });
            self.cursor.place = Place::Finished;
        }
    }

    fn lose_track(&mut self, tag: Option<u8>) {
        self.cursor =
            Cursor { offset: self.cursor.offset + 1, place: Place::Lost { since: self.cursor.offset, tag } };
    }

    /// Moves to the first offset in view that `accepts` takes. `Ok(false)` if the file ends first.
    fn search(&mut self, view: View, accepts: impl Fn(&[u8], IdSize) -> bool) -> Result<bool, Need> {
        view.require(LOOKAHEAD + 1)?;
        let candidates = view.bytes.len() - if view.reaches_end { 0 } else { LOOKAHEAD };
        // No tag is zero, and a file that was never written to its end can have gigabytes of zeros.
        let found =
            (0..candidates).find(|&at| view.bytes[at] != 0 && accepts(&view.bytes[at..], self.id_size));
        self.cursor.offset += found.unwrap_or(candidates) as u64;
        if found.is_none() && !view.reaches_end { Err(Need(LOOKAHEAD + 1)) } else { Ok(found.is_some()) }
    }

    fn recover(
        &mut self,
        view: View,
        at: u64,
        tag: Option<u8>,
        visitor: &mut impl Visitor,
    ) -> Result<(), Need> {
        let found = self.search(view, plausible::record_start)?;
        let lost = self.cursor.offset - at;
        visitor.damage(match tag {
            Some(tag) => Damage::BadSubRecord { at, tag, lost },
            None => Damage::Unreadable { at, lost },
        });
        self.cursor.place = if found { Place::BetweenRecords } else { Place::Finished };
        Ok(())
    }

    fn find_start(&mut self, view: View) -> Result<(), Need> {
        if self.search(view, plausible::object_start)? {
            self.guess = Some(Guess { start: self.cursor.offset, first_record_end: None });
            self.cursor.place = Place::Heap(Extent::Unseen);
        } else {
            self.stopped = true;
        }
        Ok(())
    }
}
