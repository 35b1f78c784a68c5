//! Gathers what the parts of one printout tell of the same moment, and keeps the finest of each figure.

use hg_protocol::{Figure, Reading};

use super::Track;
use super::amount::Amount;

#[derive(Clone, Copy)]
pub(super) enum Teller {
    HeapInfo,
    Metaspace,
    Native,
    Code,
}

#[derive(Default)]
pub(super) struct Snapshot {
    earlier: Vec<Reading>,
    current: Reading,
    grains: [u64; Figure::COUNT],
    /// By teller, a bit for each figure. One that tells a figure again has gone on to another moment.
    told: [u16; 4],
    metaspace_grain: u64,
}

impl Snapshot {
    pub(super) fn set(&mut self, teller: Teller, figure: Figure, amount: Amount) {
        let bit = 1 << figure as u16;
        if self.told[teller as usize] & bit != 0 {
            self.next();
        }
        self.told[teller as usize] |= bit;
        if self.current.get(figure).is_none() || amount.grain < self.grains[figure as usize] {
            self.current.set(figure, amount.bytes);
            self.grains[figure as usize] = amount.grain;
        }
    }

    fn next(&mut self) {
        self.metaspace_grain = self.metaspace_grain.max(self.grains[Figure::MetaspaceUsed as usize]);
        self.earlier.push(std::mem::take(&mut self.current));
        (self.grains, self.told) = Default::default();
    }

    /// One time cannot be that of several moments.
    pub(super) fn finish(mut self, track: &mut Track, millis: Option<i64>) {
        self.next();
        let millis = millis.filter(|_| self.earlier.len() == 1);
        self.earlier.iter().for_each(|reading| track.push(&Reading { millis, ..*reading }));
        track.grain = self.metaspace_grain;
        if let [census] = &mut track.censuses[..] {
            census.millis = millis;
        }
        if let [native] = &mut track.native[..] {
            native.seconds = millis.map(|millis| millis as f64 / 1000.0);
        }
    }
}
