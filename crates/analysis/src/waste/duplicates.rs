//! Finds equal arrays, and the equal strings among them, by sorting a 64-bit XXH3 hash of each.

use hg_graph::parallel::in_order;
use hg_graph::{OutOfMemory, Progress, Stop, with_room};
use hg_heap::{Digest, Linked, ObjectId};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::ledger::{Ledger, WastedGroup};
use crate::strings::Texts;

/// The hashes are partitioned, since small parts sort within the cache and fit in a fragmented wasm memory.
const PARTS: usize = 256;

pub(super) type Hashed = ([u32; 2], ObjectId);

/// The hash of each array, in 12 bytes per array.
pub(super) struct Fingerprints {
    parts: Vec<Vec<Hashed>>,
}

/// Its hint is the seed.
#[derive(Default)]
pub struct ArrayHasher {
    /// The hash so far of a long array that comes in pieces.
    partial: Option<u64>,
}

impl Digest for ArrayHasher {
    fn piece(&mut self, seed: u32, bytes: &[u8], is_last: bool) -> u64 {
        let hash = xxh3_64_with_seed(bytes, self.partial.unwrap_or(seed.into()));
        self.partial = (!is_last).then_some(hash);
        hash
    }
}

impl Fingerprints {
    pub(super) fn with_room(arrays: u64) -> Result<Fingerprints, OutOfMemory> {
        let parts =
            (0..PARTS).map(|_| with_room(arrays as usize / PARTS * 7 / 8)).collect::<Result<_, _>>()?;
        Ok(Fingerprints { parts })
    }

    pub(super) fn add(&mut self, arrays: Vec<Hashed>) -> Result<(), OutOfMemory> {
        for hashed in arrays {
            let part = &mut self.parts[hashed.0[1] as usize % PARTS];
            // Grow by a quarter, since a browser tab may have no room for doubling.
            if part.len() == part.capacity() {
                part.try_reserve_exact(part.len() / 4 + 16)?;
            }
            part.push(hashed);
        }
        Ok(())
    }

    pub(super) async fn group(
        self,
        linked: Linked<'_>,
        texts: &Texts<'_>,
        strings: &mut Ledger,
        arrays: &mut Ledger,
        progress: &dyn Progress,
    ) -> Result<(), Stop> {
        let steps = u64::from(linked.index.objects()) / PARTS as u64 / 2;
        let sorted = |mut part: Vec<Hashed>| {
            part.sort_unstable_by_key(|&([high, low], _)| u64::from(high) << 32 | u64::from(low));
            part
        };
        let take = |mut part: Vec<Hashed>| Ok(group_part(&mut part, linked, texts, strings, arrays)?);
        in_order(self.parts.into_iter().map(|part| (steps, part)), sorted, take, progress).await
    }
}

#[inline(never)]
fn group_part(
    part: &mut [Hashed],
    linked: Linked,
    texts: &Texts,
    strings: &mut Ledger,
    arrays: &mut Ledger,
) -> Result<(), OutOfMemory> {
    let Linked { heap, index, links } = linked;
    let string_bytes = texts.layout.string_bytes();
    // The same bytes are another text in another encoding.
    let kind = |array| (texts.is_text.has(array), texts.is_wide.has(array));
    let sharers = |array| {
        if links.marks.is_junction(array) {
            texts.sharers_by_array.get(&array).map_or(0, |&more| u64::from(more))
        } else {
            0
        }
    };
    for same in part.chunk_by_mut(|a, b| a.0 == b.0).filter(|same| same.len() > 1 || sharers(same[0].1) > 0) {
        same.sort_unstable_by_key(|&(_, array)| (kind(array), array));
        for equal in same.chunk_by(|a, b| kind(a.1) == kind(b.1)) {
            let first = equal[0].1;
            let middle = equal[equal.len() / 2].1;
            let (is_text, is_wide) = kind(first);
            let (ledger, own_bytes) = if is_text { (&mut *strings, string_bytes) } else { (&mut *arrays, 0) };
            let array_bytes = index.bytes(heap, first);
            let mut group = WastedGroup { example: middle, is_wide, count: 0, bytes: 0 };
            for &(_, array) in equal.iter().filter(|_| is_text || index.extent(first) > 0) {
                let bytes =
                    sharers(array) * own_bytes + if array == first { 0 } else { own_bytes + array_bytes };
                group.count += 1 + sharers(array) as u32;
                group.bytes += bytes;
                ledger.charge(array, bytes);
            }
            ledger.add_group(group)?;
        }
    }
    Ok(())
}
