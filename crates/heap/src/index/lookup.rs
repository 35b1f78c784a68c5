//! Finds an object by its address.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::column::Column;
use super::{OutOfMemory, with_room};

/// With more runs than this, trying each costs more than the table is worth.
pub(super) const MOST_RUNS: usize = 512;

pub(super) enum Lookup {
    /// Where each stretch of rising addresses starts, and the end of the last. Costs nothing per object.
    Runs(Vec<u32>),
    /// For dumps in no order: objects grouped by a hash of their address. 5 bytes per object.
    Buckets { hasher: RandomState, starts: Vec<u32>, objects: Vec<u32> },
}

fn bucket(hasher: &RandomState, address: u64, buckets: usize) -> usize {
    (((hasher.hash_one(address) >> 32) * buckets as u64) >> 32) as usize
}

impl Lookup {
    pub(super) fn buckets(addresses: &Column, count: u32) -> Result<Lookup, OutOfMemory> {
        let (hasher, buckets) = (RandomState::default(), count as usize / 4 + 1);
        let (mut starts, mut objects) = (with_room(buckets + 1)?, with_room(count as usize)?);
        starts.resize(buckets + 1, 0);
        objects.resize(count as usize, 0);
        for object in 0..count {
            starts[bucket(&hasher, addresses.get(object), buckets)] += 1;
        }
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        for object in (0..count).rev() {
            let start = &mut starts[bucket(&hasher, addresses.get(object), buckets)];
            *start -= 1;
            objects[*start as usize] = object;
        }
        Ok(Lookup::Buckets { hasher, starts, objects })
    }

    pub(super) fn find(&self, addresses: &Column, address: u64) -> Option<u32> {
        match self {
            Lookup::Runs(starts) => {
                starts.windows(2).find_map(|run| search(addresses, run[0], run[1], address))
            }
            Lookup::Buckets { hasher, starts, objects } => {
                let bucket = bucket(hasher, address, starts.len() - 1);
                let candidates = &objects[starts[bucket] as usize..starts[bucket + 1] as usize];
                candidates.iter().copied().find(|&object| addresses.get(object) == address)
            }
        }
    }
}

fn search(addresses: &Column, mut low: u32, mut high: u32, address: u64) -> Option<u32> {
    if low == high || address < addresses.get(low) || address > addresses.get(high - 1) {
        return None;
    }
    while high - low > 1 {
        let middle = low.midpoint(high);
        if addresses.get(middle) <= address { low = middle } else { high = middle }
    }
    (addresses.get(low) == address).then_some(low)
}
