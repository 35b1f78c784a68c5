//! Small scattered reads. A browser charges a millisecond for a read of any size up to 64 KiB.

use std::collections::hash_map::Entry;
use std::io;
use std::rc::Rc;

use foldhash::HashMap;

use crate::Source;

const BLOCK: usize = 32 << 10;
const MOST_BLOCKS: usize = 256;

pub struct BlockCache {
    source: Rc<dyn Source>,
    block_by_number: HashMap<u64, Vec<u8>>,
}

impl BlockCache {
    pub fn new(source: Rc<dyn Source>) -> Self {
        BlockCache { source, block_by_number: HashMap::default() }
    }

    /// Reads `count` bytes. The result grows with what the source has, not with what is asked.
    pub fn read(&mut self, offset: u64, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < count {
            let at = offset + bytes.len() as u64;
            match self.block(at / BLOCK as u64)?.get((at % BLOCK as u64) as usize..) {
                None | Some([]) => return Err(io::ErrorKind::UnexpectedEof.into()),
                Some(rest) => bytes.extend_from_slice(&rest[..rest.len().min(count - bytes.len())]),
            }
        }
        Ok(bytes)
    }

    fn block(&mut self, number: u64) -> io::Result<&[u8]> {
        if self.block_by_number.len() > MOST_BLOCKS {
            self.block_by_number.clear();
        }
        Ok(match self.block_by_number.entry(number) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let mut block = vec![0; BLOCK];
                let filled = self.source.fill(number * BLOCK as u64, &mut block)?;
                block.truncate(filled);
                entry.insert(block)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_across_blocks_and_refuses_to_read_past_the_end() {
        let bytes: Vec<u8> = (0..100_000_u32).map(|n| (n % 251) as u8).collect();
        let mut cache = BlockCache::new(Rc::new(bytes.clone()));
        assert_eq!(cache.read(30_000, 70_000).unwrap(), bytes[30_000..]);
        assert!(cache.read(99_999, usize::MAX).is_err());
    }
}
