//! Streams a JFR recording, and hands each finished chunk to the reader of its events.

use hg_jfr::{Chunk, Header, HeaderFault, MetadataCache, event_size};
use hg_protocol::{Grouped, Plural, Problem};
use hg_source::{Source, Stream, Window};
use hg_vm::{MOST_TRACKS, Printout, RecordingReader};

use super::refuse;
use crate::base::error::{Error, cause};
use crate::base::host::Cancelled;

/// Of one event, of what is kept of a chunk, and of a packed chunk up to its metadata.
const MOST_HELD_MIB: u64 = 512;
/// Up to here, a chunk is held until its metadata comes. Past it, a read out of order costs less.
const HELD_CHUNK_BYTES: u64 = 2 << 20;
const SIZE_BYTES: usize = 9;

enum Fault {
    Cancelled,
    Header(HeaderFault),
    TooLarge,
    /// The chunk's size is known, so the next one can still be read.
    Inside,
}

const CUT: Fault = Fault::Header(HeaderFault::Cut);

fn held(bytes: u64) -> Result<usize, Fault> {
    if bytes > MOST_HELD_MIB << 20 { Err(Fault::TooLarge) } else { Ok(bytes as usize) }
}

struct Chunks<'a, A> {
    window: Window<'a>,
    /// Only a file that is not packed can be read out of order.
    file: Option<&'a dyn Source>,
    advance: A,
    reported: u64,
    metadata: MetadataCache,
}

impl<A: AsyncFn(u64) -> Result<(), Cancelled>> Chunks<'_, A> {
    /// Bytes from within the chunk at `start`, without moving past that.
    async fn peek(&mut self, start: u64, offset: u64, count: usize) -> Result<Vec<u8>, Fault> {
        if let Some(file) = self.file.filter(|_| offset > HELD_CHUNK_BYTES) {
            let mut bytes = vec![0; count];
            return file
                .fill(start.saturating_add(offset), &mut bytes)
                .ok()
                .filter(|&filled| filled == count)
                .map(|_| bytes)
                .ok_or(CUT);
        }
        let end = held(offset + count as u64)?;
        self.window.at(start, end).await.get(end - count..end).map(Vec::from).ok_or(CUT)
    }

    async fn open(&mut self, start: u64, header: Header) -> Result<Chunk, Fault> {
        let offset = header.metadata_offset;
        let room = header.size - header.metadata_offset;
        let size = event_size(&self.peek(start, offset, room.min(SIZE_BYTES as u64) as usize).await?);
        let metadata =
            self.peek(start, offset, held(size.filter(|&size| size <= room).ok_or(Fault::Inside)?)?).await?;
        Chunk::new(header, (&metadata, &mut self.metadata), &RecordingReader::EVENTS, RecordingReader::ASIDE)
            .ok_or(Fault::Inside)
    }

    async fn read_events(&mut self, start: u64, chunk: &mut Chunk) -> Result<(), Fault> {
        let mut at = start + Header::BYTES as u64;
        let end = start + chunk.header.size;
        let mut wanted = SIZE_BYTES;
        while at < end {
            wanted = wanted.min((end - at).try_into().unwrap_or(usize::MAX));
            let bytes =
                Some(self.window.at(at, wanted).await).filter(|bytes| bytes.len() >= wanted).ok_or(CUT)?;
            let bytes = &bytes[..(bytes.len() as u64).min(end - at) as usize];
            let rest = chunk.add_all(bytes).ok_or(Fault::Inside)?;
            at += (bytes.len() - rest.len()) as u64;
            wanted = SIZE_BYTES;
            if at < end && rest.len() as u64 >= (end - at).min(SIZE_BYTES as u64) {
                let size = event_size(rest).filter(|&size| size <= end - at).ok_or(Fault::Inside)?;
                wanted = held(size)?.max(SIZE_BYTES);
            }
            held(chunk.kept_bytes() as u64)?;
            (self.advance)(at - std::mem::replace(&mut self.reported, at))
                .await
                .map_err(|_| Fault::Cancelled)?;
        }
        Ok(())
    }

    /// What precedes damage in a chunk is still read.
    async fn read(&mut self, start: u64, header: Header, reader: &mut RecordingReader) -> Result<(), Fault> {
        if self.file.is_some_and(|file| header.size > file.size().saturating_sub(start)) {
            return Err(CUT);
        }
        let mut chunk = self.open(start, header).await?;
        let outcome = self.read_events(start, &mut chunk).await;
        if matches!(outcome, Ok(()) | Err(Fault::Inside)) {
            reader.add(chunk);
        }
        outcome
    }
}

pub(crate) async fn read(
    name: &str,
    stream: &mut dyn Stream,
    file: Option<&dyn Source>,
    advance: impl AsyncFn(u64) -> Result<(), Cancelled>,
) -> Result<(Printout, Vec<Problem>), Error> {
    let mut chunks = Chunks {
        window: Window::new(stream),
        file,
        advance,
        reported: 0,
        metadata: MetadataCache::default(),
    };
    let mut reader = RecordingReader::default();
    let mut start = 0;
    let mut count = 0;
    let mut damaged = 0;
    let fault = loop {
        let header = match chunks.window.at(start, Header::BYTES).await {
            [] => break None,
            bytes => Header::decode(bytes).map_err(Fault::Header),
        };
        let outcome = async {
            chunks.read(start, header.as_ref().copied().map_err(|_| Fault::Inside)?, &mut reader).await
        }
        .await;
        match (header, outcome) {
            (Ok(header), outcome @ (Ok(()) | Err(Fault::Inside))) if header.size < 1 << 60 => {
                (start, count, damaged) =
                    (start + header.size, count + 1, damaged + u64::from(outcome.is_err()))
            }
            (Err(fault), _) | (_, Err(fault)) => break Some(fault),
            _ => break Some(Fault::Inside),
        }
        if reader.track_count() > MOST_TRACKS {
            return Err(refuse(
                name,
                format!("It has more than the limit of {} recordings.", Grouped(MOST_TRACKS as u64)),
            ));
        }
    };
    let why = match (chunks.window.take_failure(), fault) {
        (_, Some(Fault::Cancelled)) => return Err(Error::Cancelled),
        (Some(error), _) => Some(format!("cannot be read on: {}", cause(&error.to_string()))),
        (_, None) => None,
        (_, Some(Fault::Header(HeaderFault::Cut))) => Some("is cut short".into()),
        (_, Some(Fault::Header(HeaderFault::Open))) => {
            Some("was still being written (`jcmd PID JFR.dump` finishes it)".into())
        }
        (_, Some(Fault::Header(HeaderFault::Version(major, minor)))) => {
            Some(format!("has the unknown format {major}.{minor}"))
        }
        (_, Some(Fault::TooLarge)) => {
            Some(format!("needs more than the limit of {MOST_HELD_MIB} MiB at a time"))
        }
        (_, Some(Fault::Header(HeaderFault::Damaged) | Fault::Inside)) => Some("is damaged".into()),
    };
    let mut damage = Vec::from_iter(why.map(|why| format!("Its chunk {} {why}.", count + 1)));
    damage
        .extend((damaged > 0).then(|| format!("Events are lost to damage in {}.", Plural(damaged, "chunk"))));
    let printout = Printout::of_tracks(reader.finish());
    let read = Plural(count, "finished chunk");
    match (printout.is_empty(), damage.join(" ")) {
        (true, damage) if damage.is_empty() => Err(refuse(
            name,
            "It is a JFR recording without any event about memory. Record with `jcmd PID JFR.start \
             settings=profile`.",
        )),
        (true, damage) => {
            Err(refuse(name, format!("It is a JFR recording with no memory events in its {read}. {damage}")))
        }
        (false, damage) => {
            let problem =
                (!damage.is_empty()).then(|| Problem::new(format!("{name} gave its {read}. {damage}")));
            Ok((printout, Vec::from_iter(problem)))
        }
    }
}
