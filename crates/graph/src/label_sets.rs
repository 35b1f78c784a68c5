//! Small sets of labels, hash-consed: each is a linked list whose cells are shared, and is named by a `u32`.
//! Unions and intersections are memoised.

use std::iter::successors;

use foldhash::HashMap;

use crate::{OutOfMemory, filled, push};

pub(crate) const EMPTY: u32 = 0;
/// A set grows no larger. No real path passes through more groups, and it would take quadratic time.
const MOST_LABELS: u32 = 512;
const MEMO_BITS: u32 = 15;

/// The set `rest`, with `label` added.
#[derive(Clone, Copy)]
pub(crate) struct Set {
    pub(crate) rest: u32,
    pub(crate) label: u32,
    pub(crate) len: u32,
}

/// A direct-mapped cache of `[operand, operand, result]`. A collision overwrites, so it takes fixed room.
struct Memo(Vec<[u32; 3]>);

impl Memo {
    fn new() -> Result<Memo, OutOfMemory> {
        filled([u32::MAX; 3], 1 << MEMO_BITS).map(Memo)
    }

    #[inline(always)]
    fn line(&mut self, a: u32, b: u32) -> &mut [u32; 3] {
        &mut self.0[(a.wrapping_mul(0x85EB_CA6B).wrapping_add(b).wrapping_mul(0x9E37_79B1)
            >> (32 - MEMO_BITS)) as usize]
    }
}

pub(crate) struct LabelSets<'a> {
    pub(crate) sets: Vec<Set>,
    /// Some set reached [`MOST_LABELS`], and so lacks labels that it should have.
    pub(crate) has_overflowed: bool,
    /// The work so far, in steps of about the time that it takes to pass one member.
    pub(crate) steps: u64,
    labels_by_kind: &'a [Vec<u32>],
    set_by_parts: HashMap<(u32, u32), u32>,
    unions: Memo,
    intersections: Memo,
    is_flagged_by_label: Vec<bool>,
}

fn members(sets: &[Set], set: u32) -> impl Iterator<Item = u32> {
    successors(Some(sets[set as usize]), |set| Some(sets[set.rest as usize]))
        .take_while(|set| set.len > 0)
        .map(|set| set.label)
}

impl<'a> LabelSets<'a> {
    pub(crate) fn new(labels: usize, labels_by_kind: &'a [Vec<u32>]) -> Result<Self, OutOfMemory> {
        Ok(LabelSets {
            sets: vec![Set { rest: EMPTY, label: 0, len: 0 }],
            has_overflowed: false,
            steps: 0,
            labels_by_kind,
            set_by_parts: HashMap::default(),
            unions: Memo::new()?,
            intersections: Memo::new()?,
            is_flagged_by_label: filled(false, labels)?,
        })
    }

    /// The union of `set` and the labels that nodes of this kind have.
    #[inline(always)]
    pub(crate) fn with_kind(&mut self, set: u32, kind: u32) -> Result<u32, OutOfMemory> {
        match *self.unions.line(set, kind) {
            [a, b, union] if (a, b) == (set, kind) => Ok(union),
            _ => self.find_union(set, kind),
        }
    }

    #[cold]
    fn find_union(&mut self, set: u32, kind: u32) -> Result<u32, OutOfMemory> {
        self.flag(set, true);
        let labels = self.labels_by_kind[kind as usize].iter().copied();
        let added: Vec<u32> = labels.filter(|&label| !self.is_flagged_by_label[label as usize]).collect();
        self.flag(set, false);
        let union = added.into_iter().try_fold(set, |set, label| self.with_label(set, label))?;
        *self.unions.line(set, kind) = [set, kind, union];
        Ok(union)
    }

    /// Returns the very number `set` if no label is lost, so that comparing numbers detects a change.
    #[inline(always)]
    pub(crate) fn intersect(&mut self, set: u32, other: u32) -> Result<u32, OutOfMemory> {
        match *self.intersections.line(set, other) {
            [a, b, common] if (a, b) == (set, other) => Ok(common),
            _ => self.find_intersection(set, other),
        }
    }

    #[cold]
    fn find_intersection(&mut self, set: u32, other: u32) -> Result<u32, OutOfMemory> {
        self.flag(other, true);
        self.steps += u64::from(self.sets[set as usize].len);
        let kept: Vec<u32> =
            members(&self.sets, set).filter(|&label| self.is_flagged_by_label[label as usize]).collect();
        self.flag(other, false);
        let common = match kept.len() == self.sets[set as usize].len as usize {
            true => set,
            false => kept.into_iter().try_rfold(EMPTY, |set, label| self.with_label(set, label))?,
        };
        *self.intersections.line(set, other) = [set, other, common];
        Ok(common)
    }

    fn flag(&mut self, set: u32, flag: bool) {
        self.steps += u64::from(self.sets[set as usize].len);
        members(&self.sets, set).for_each(|label| self.is_flagged_by_label[label as usize] = flag);
    }

    fn with_label(&mut self, rest: u32, label: u32) -> Result<u32, OutOfMemory> {
        self.steps += 8;
        let len = self.sets[rest as usize].len + 1;
        if len > MOST_LABELS {
            self.has_overflowed = true;
            return Ok(rest);
        }
        self.set_by_parts.try_reserve(1)?;
        let new = u32::try_from(self.sets.len() + 1).map_err(|_| OutOfMemory)? - 1;
        let set = *self.set_by_parts.entry((rest, label)).or_insert(new);
        if set == new {
            push(&mut self.sets, Set { rest, label, len })?;
        }
        Ok(set)
    }
}
