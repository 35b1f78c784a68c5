//! Readings packed to about 6 bytes each, so that a gigabyte of log fits in a tab.
//!
//! Each is a word of flags, then the differences of the fields that changed, all as varints. The flags are
//! stored against those of the last reading but one, since readings before and after collections alternate.

use std::ops::RangeInclusive;

use hg_protocol::{Cause, Collection, Figure, Moment, PauseKind, Reading};

const BLOCK_READINGS: u32 = 1024;
/// The time, the collection's id, and the pause's kind and cause in one. The figures follow.
const LABELS: usize = 3;
const FIELDS: usize = LABELS + Figure::COUNT;
const FIELD_BITS: u64 = (1 << FIELDS) - 1;

#[derive(Default)]
struct Block {
    bytes: Vec<u8>,
    count: u32,
    /// The earliest and the latest time.
    span: Option<(i64, i64)>,
}

#[derive(Default)]
struct Coder {
    fields: [i64; FIELDS],
    flags: [u64; 2],
}

#[derive(Default)]
pub(super) struct Readings {
    blocks: Vec<Block>,
    coder: Coder,
}

fn write(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn read(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    let mut shift = 0;
    loop {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7F) << shift;
        shift += 7;
        if byte < 0x80 {
            return Some(number);
        }
    }
}

fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(place as usize)
    })
}

pub(super) fn widened(span: Option<(i64, i64)>, millis: Option<i64>) -> Option<(i64, i64)> {
    millis.map(|at| span.map_or((at, at), |(first, last)| (first.min(at), last.max(at)))).or(span)
}

impl Coder {
    fn encode(&mut self, reading: &Reading, bytes: &mut Vec<u8>) {
        let pause = reading.pause.map_or(0, |kind| kind as i64 + 1)
            | reading.cause.map_or(0, |cause| i64::from(cause.number()) + 1) << 4;
        let told = u64::from(reading.millis.is_some())
            | u64::from(reading.gc_id.is_some()) << 1
            | u64::from(pause != 0) << 2
            | u64::from(reading.told) << LABELS;
        let value = |field: usize| match field {
            0 => reading.millis.unwrap_or(0),
            1 => reading.gc_id.unwrap_or(0).into(),
            2 => pause,
            _ => reading.values[field - LABELS] as i64,
        };
        let changed =
            ones(told).fold(0, |bits, field| bits | u64::from(value(field) != self.fields[field]) << field);
        let kind = reading.moment as u64 | reading.collection.map_or(0, |kind| kind as u64 + 1) << 2;
        let flags = changed | kind << FIELDS | told << (FIELDS + 5);
        write(bytes, flags ^ self.flags[0]);
        self.flags = [self.flags[1], flags];
        for field in ones(changed) {
            // Most sizes are whole KiB or MiB, so up to 30 low bits are left out.
            let step = value(field) - std::mem::replace(&mut self.fields[field], value(field));
            let unit = (step.trailing_zeros() / 10).min(3);
            write(
                bytes,
                (step.unsigned_abs() >> (10 * unit)) << 3 | u64::from(step < 0) << 2 | u64::from(unit),
            );
        }
    }

    /// Overwrites the last reading, which is too large to be moved for each.
    fn decode(&mut self, bytes: &mut &[u8], reading: &mut Reading) -> Option<()> {
        let flags = read(bytes)? ^ self.flags[0];
        self.flags = [self.flags[1], flags];
        for field in ones(flags & FIELD_BITS) {
            let code = read(bytes)?;
            let step = ((code >> 3) << (10 * (code & 3))) as i64;
            self.fields[field] += if code & 4 == 0 { step } else { -step };
        }
        let kind = (flags >> FIELDS) as usize & 31;
        let told = flags >> (FIELDS + 5);
        let pause = if told & 4 == 0 { 0 } else { self.fields[2] as usize };
        reading.millis = (told & 1 != 0).then_some(self.fields[0]);
        reading.gc_id = (told & 2 != 0).then_some(self.fields[1] as u32);
        reading.moment = Moment::ALL[kind & 3];
        reading.collection = (kind >> 2).checked_sub(1).map(|place| Collection::ALL[place]);
        reading.pause = (pause & 15).checked_sub(1).map(|place| PauseKind::ALL[place]);
        reading.cause = (pause >> 4).checked_sub(1).and_then(|number| Cause::from_number(number as u8));
        reading.told = (told >> LABELS) as u16;
        reading.values = [0; Figure::COUNT];
        ones(told >> LABELS).for_each(|figure| reading.values[figure] = self.fields[figure + LABELS] as u64);
        Some(())
    }
}

/// Goes through readings, and lends each in turn.
pub(super) struct Cursor<'a> {
    blocks: &'a [Block],
    bytes: &'a [u8],
    coder: Coder,
    shift: Option<i64>,
    reading: Reading,
}

impl Cursor<'_> {
    pub(super) fn advance(&mut self) -> Option<&Reading> {
        if self.bytes.is_empty() {
            self.bytes = &self.blocks.split_off_first()?.bytes;
            self.coder = Coder::default();
        }
        self.coder.decode(&mut self.bytes, &mut self.reading)?;
        self.reading.millis = self.reading.millis.zip(self.shift).map(|(at, shift)| at + shift);
        Some(&self.reading)
    }

    pub(super) fn current(&self) -> &Reading {
        &self.reading
    }
}

impl Iterator for Cursor<'_> {
    type Item = Reading;

    fn next(&mut self) -> Option<Reading> {
        self.advance().copied()
    }
}

impl Readings {
    /// Its time and figures must be below 2^59.
    pub(super) fn push(&mut self, reading: &Reading) {
        if self.blocks.last().is_none_or(|block| block.count == BLOCK_READINGS) {
            // A copy leaves one hole that the next block fills, where shrinking would leave one behind each.
            let bytes = self.blocks.last_mut().map_or(Vec::new(), |full| {
                let exact = full.bytes.clone();
                std::mem::replace(&mut full.bytes, exact)
            });
            self.blocks.push(Block { bytes, ..Block::default() });
            self.blocks.last_mut().iter_mut().for_each(|block| block.bytes.clear());
            self.coder = Coder::default();
        }
        let block = self.blocks.last_mut().expect("there is one now");
        self.coder.encode(reading, &mut block.bytes);
        block.count += 1;
        block.span = widened(block.span, reading.millis);
    }

    /// All that lie within `millis` once `shift` is added to their times, and some on either side. Without a
    /// shift it is all of them, and they have no times.
    pub(super) fn around(&self, millis: RangeInclusive<i64>, shift: Option<i64>) -> Cursor<'_> {
        let millis = shift.map_or(i64::MIN..=i64::MAX, |shift| {
            millis.start().saturating_sub(shift)..=millis.end().saturating_sub(shift)
        });
        let blocks = &self.blocks;
        let early = blocks.iter().take_while(|block| block.span.is_some_and(|span| span.1 < *millis.start()));
        let late =
            blocks.iter().rev().take_while(|block| block.span.is_some_and(|span| span.0 > *millis.end()));
        let early = early.count().saturating_sub(1);
        let late = late.count().saturating_sub(1);
        let blocks = &blocks[early..blocks.len() - late];
        Cursor { blocks, bytes: &[], coder: Coder::default(), shift, reading: Reading::default() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn reading() -> impl Strategy<Value = Reading> {
        let figure = prop::option::of((0..1_u64 << 12, select(&[0, 10, 20, 40][..])));
        let kind = (select(&Moment::ALL[..]), prop::option::of(select(&Collection::ALL[..])));
        (
            prop::option::of(-5..1_i64 << 42),
            any::<Option<u32>>(),
            kind,
            (prop::option::of(select(&PauseKind::ALL[..])), (0..50_u8).prop_map(Cause::from_number)),
            [(); Figure::COUNT].map(|()| figure.clone()),
        )
            .prop_map(|(millis, gc_id, (moment, collection), (pause, cause), figures)| Reading {
                millis,
                gc_id,
                moment,
                collection,
                pause,
                cause,
                told: figures.iter().rev().fold(0, |told, figure| told << 1 | u16::from(figure.is_some())),
                values: figures.map(|figure| figure.map_or(0, |(number, shift)| number << shift)),
            })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn what_is_packed_comes_back(all in prop::collection::vec(reading(), 0..2500)) {
            let mut readings = Readings::default();
            all.iter().for_each(|reading| readings.push(reading));
            prop_assert_eq!(readings.around(i64::MIN..=i64::MAX, Some(0)).collect::<Vec<_>>(), all);
        }
    }

    #[test]
    fn a_stretch_comes_with_its_neighbours_and_not_with_everything() {
        let mut readings = Readings::default();
        (0..10_000).for_each(|at| readings.push(&Reading { millis: Some(at), ..Reading::default() }));
        let times: Vec<i64> =
            readings.around(4096..=5119, Some(0)).filter_map(|reading| reading.millis).collect();
        assert_eq!(times, Vec::from_iter(3072..6144));
    }
}
