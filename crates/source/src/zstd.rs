//! Unpacks all the frames of a zstd file.

use std::io::{self, BufRead, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// An empty last block, and room for a checksum. The decoder holds back a window of output until it sees one.
const FRAME_END: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

pub(crate) struct ZstdFrames<R> {
    packed: R,
    frame: FrameDecoder,
    is_inside: bool,
    /// It waits until all that came before it has been read.
    failure: Option<io::Error>,
}

fn damaged(_: FrameDecoderError) -> io::Error {
    io::Error::other("its zstd data is cut short or damaged")
}

impl<R: BufRead> ZstdFrames<R> {
    pub(crate) fn new(packed: R) -> Self {
        ZstdFrames { packed, frame: FrameDecoder::new(), is_inside: false, failure: None }
    }

    fn begin_frame(&mut self) -> io::Result<()> {
        match self.frame.reset(&mut self.packed) {
            Ok(()) => self.is_inside = true,
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length, ..
            })) => {
                io::copy(&mut self.packed.by_ref().take(length.into()), &mut io::sink())?;
            }
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => {
                return Err(io::Error::other(
                    "it was packed with `zstd --long`, so unpack it with that first",
                ));
            }
            Err(error) => return Err(damaged(error)),
        }
        Ok(())
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if !self.is_inside {
                if self.packed.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                self.begin_frame()?;
            } else if self.frame.can_collect() > 0 {
                return self.frame.read(buffer);
            } else if let Some(failure) = &self.failure {
                return Err(io::Error::other(failure.to_string()));
            } else if !self.frame.is_finished() {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.failure = self.frame.decode_blocks(&mut self.packed, one_block).err().map(damaged);
                if self.failure.is_some() {
                    let _ = self.frame.decode_blocks(&FRAME_END[..], BlockDecodingStrategy::All);
                }
            } else if self
                .frame
                .get_checksum_from_data()
                .is_some_and(|stated| Some(stated) != self.frame.get_calculated_checksum())
            {
                return Err(io::Error::other("its zstd checksum is wrong"));
            } else {
                self.is_inside = false;
            }
        }
    }
}
