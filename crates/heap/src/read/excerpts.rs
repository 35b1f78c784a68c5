//! Copies or digests chosen bytes of the file. That needs no index, so a worker without one can do it.

use std::collections::VecDeque;
use std::pin::Pin;

use hg_graph::{OutOfMemory, Progress, Stop, Ticker};
use hg_source::Window;

/// Longer data is digested in pieces of exactly this size, however the file's reads happen to be cut.
pub const PIECE_BYTES: u64 = 1 << 20;

const HINT_BITS: u32 = 28;
const IS_DIGEST: u64 = 1 << HINT_BITS;

/// Makes one number of some bytes.
pub trait Digest {
    /// Only what it returns for the last piece is kept.
    fn piece(&mut self, hint: u32, bytes: &[u8], is_last: bool) -> u64;
}

#[derive(Clone, Copy)]
pub enum Wanted {
    Copy {
        bytes: u64,
    },
    /// The digest is given the low 28 bits of the hint.
    Digest {
        bytes: u64,
        hint: u32,
    },
}

/// What is [`Wanted`] at an offset.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Wish {
    pub(super) offset: u64,
    /// The bytes, above [`IS_DIGEST`] and the hint. No array has more than fit there.
    wanted: u64,
}

impl Wish {
    #[inline(always)]
    pub(super) fn new(offset: u64, wanted: Wanted) -> Wish {
        let (bytes, how) = match wanted {
            Wanted::Copy { bytes } => (bytes, 0),
            Wanted::Digest { bytes, hint } => (bytes, IS_DIGEST | (u64::from(hint) % IS_DIGEST)),
        };
        Wish { offset, wanted: bytes << (HINT_BITS + 1) | how }
    }

    #[inline(always)]
    pub(super) fn wanted(self) -> Wanted {
        let bytes = self.wanted >> (HINT_BITS + 1);
        match self.wanted & IS_DIGEST {
            0 => Wanted::Copy { bytes },
            _ => Wanted::Digest { bytes, hint: (self.wanted % IS_DIGEST) as u32 },
        }
    }

    pub fn has_empty_excerpt(self) -> bool {
        matches!(self.wanted(), Wanted::Copy { bytes: 0 })
    }

    pub fn end(self) -> u64 {
        let (Wanted::Copy { bytes } | Wanted::Digest { bytes, .. }) = self.wanted();
        self.offset + bytes
    }
}

/// The *excerpts* of wishes whose offsets never fall: for each in turn its copy, or its digest in 8 bytes.
/// They end early if the file does.
pub async fn excerpts(
    window: &mut Window<'_>,
    wishes: &[Wish],
    digest: &mut dyn Digest,
    progress: &dyn Progress,
) -> Result<Vec<u8>, Stop> {
    let mut excerpter = Excerpter { wishes, digested: 0, digest, excerpts: Vec::new() };
    while let Some((offset, count)) = excerpter.wants() {
        let bytes = window.at(offset, count).await;
        if bytes.len() < count {
            break;
        }
        // First, since a pattern can take seconds over one piece.
        progress.advance(0).await?;
        excerpter.feed(offset, bytes)?;
    }
    window.take_failure().map_or(Ok(excerpter.excerpts), |failure| Err(Stop::Unreadable(failure)))
}

struct Excerpter<'a> {
    /// Those that are left.
    wishes: &'a [Wish],
    /// Of the first one's bytes.
    digested: u64,
    digest: &'a mut dyn Digest,
    excerpts: Vec<u8>,
}

impl Excerpter<'_> {
    #[inline(always)]
    fn wants(&self) -> Option<(u64, usize)> {
        let wish = self.wishes.first()?;
        let count = match wish.wanted() {
            Wanted::Copy { bytes } => bytes,
            Wanted::Digest { bytes, .. } => (bytes - self.digested).min(PIECE_BYTES),
        };
        Some((wish.offset + self.digested, count as usize))
    }

    #[inline(never)]
    fn feed(&mut self, start: u64, bytes: &[u8]) -> Result<(), OutOfMemory> {
        for _ in 0..Ticker::BATCH {
            let Some((offset, count)) = self.wants() else { break };
            let Some(piece) = bytes[(offset - start).min(bytes.len() as u64) as usize..].get(..count) else {
                break;
            };
            match self.wishes[0].wanted() {
                Wanted::Copy { .. } => self.add(piece)?,
                Wanted::Digest { bytes, hint } => {
                    self.digested += count as u64;
                    let digest = self.digest.piece(hint, piece, self.digested == bytes);
                    if self.digested == bytes {
                        self.add(&digest.to_le_bytes())?;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, excerpt: &[u8]) -> Result<(), OutOfMemory> {
        self.excerpts.try_reserve(excerpt.len())?;
        self.excerpts.extend_from_slice(excerpt);
        (self.wishes, self.digested) = (&self.wishes[1..], 0);
        Ok(())
    }
}

/// [`excerpts`] that another worker is making. They are `None` if it fails.
pub type Delegated = Pin<Box<dyn Future<Output = Option<Vec<u8>>>>>;

/// The other workers that can read the file.
pub struct OtherReaders<'a> {
    pub jobs_at_once: usize,
    /// How much of the file one job is to span.
    pub job_bytes: u64,
    pub start: Box<dyn Fn(Vec<Wish>) -> Delegated + 'a>,
}

impl OtherReaders<'_> {
    /// Starts the job of each item a few items before it is given back.
    pub fn ahead<T>(
        &self,
        items: impl Iterator<Item = T>,
        wishes: impl Fn(&T) -> Vec<Wish>,
    ) -> impl Iterator<Item = (Delegated, T)> {
        let mut started = items.map(move |item| ((self.start)(wishes(&item)), item)).fuse();
        let mut running = VecDeque::new();
        std::iter::from_fn(move || {
            running.extend(started.by_ref().take(self.jobs_at_once + 1 - running.len()));
            running.pop_front()
        })
    }
}
