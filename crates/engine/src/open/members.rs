//! Unpacks a gzip file of many members on the host's helpers.
//!
//! As in counting, each helper guesses where a member starts in its range, and the guess is proved when the
//! members before it end exactly there. Whatever is not proved is unpacked here, in order.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};

use async_trait::async_trait;
use futures::channel::oneshot::Receiver;
use hg_source::{MemberReader, Source, SourceReader, Unpacker};

use crate::base::host::Host;
use crate::base::jobs::{Job, Order, Outcome, Piece, Unpacked};

/// Each range that is under way takes several times as much of new memory, which is slow to get.
const RANGE_BYTES: u64 = 1 << 20;
/// More ranges than this would only wait to be counted.
const MOST_RUNNING: usize = 16;

pub(super) struct Members<'a, H> {
    host: &'a H,
    file: &'a dyn Source,
    reader: MemberReader,
    /// With the end of each one's range.
    running: VecDeque<(u64, Receiver<Piece>)>,
    next_range: u64,
    /// It starts past the reader's position.
    waiting: Option<Unpacked>,
    unpacked: Cursor<Vec<u8>>,
}

impl<'a, H: Host> Members<'a, H> {
    pub(super) fn new(host: &'a H, file: &'a dyn Source, reader: &SourceReader) -> Self {
        Members {
            host,
            file,
            reader: MemberReader::new(reader),
            running: VecDeque::new(),
            next_range: 0,
            waiting: None,
            unpacked: Cursor::default(),
        }
    }

    /// What a helper has unpacked from this very offset on.
    async fn unpacked_from(&mut self, offset: u64) -> Option<Unpacked> {
        while self.waiting.as_ref().is_none_or(|waiting| waiting.packed.start < offset) {
            self.waiting = None;
            self.next_range = self.next_range.max(offset);
            let most = (2 * self.host.helpers(self.file) + 1).min(MOST_RUNNING);
            while self.running.len() < most && self.next_range < self.file.size() {
                let range = self.next_range..self.next_range + self.host.piece_bytes(0).min(RANGE_BYTES);
                self.next_range = range.end;
                self.running.push_back((range.end, self.host.delegate(self.file, Job(Order::Unpack(range)))));
            }
            let (end, piece) = self.running.pop_front()?;
            self.waiting = Some(match piece.await {
                Ok(Piece(Outcome::Unpacked(piece))) if !piece.packed.is_empty() => piece,
                _ => Unpacked { packed: end - 1..end - 1, bytes: Vec::new() },
            });
        }
        self.waiting
            .take_if(|waiting| waiting.packed.start == offset)
            .filter(|piece| !piece.packed.is_empty())
    }
}

#[async_trait(?Send)]
impl<H: Host> Unpacker for Members<'_, H> {
    async fn unpack(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let count @ 1.. = self.unpacked.read(buffer)? {
                return Ok(count);
            } else if let count @ 1.. = self.reader.read(buffer)? {
                return Ok(count);
            }
            // The first member may be the only one, so no helper starts before its end.
            let piece = match self.reader.position()? {
                0 => None,
                _ if self.host.helpers(self.file) == 0 => None,
                offset => self.unpacked_from(offset).await,
            };
            if let Some(Unpacked { packed, bytes }) = piece {
                self.reader.skip(packed.end - packed.start)?;
                self.unpacked = Cursor::new(bytes);
            } else if !self.reader.begin()? {
                return Ok(0);
            }
        }
    }
}
