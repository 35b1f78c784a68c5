//! Reads a field, an element or the text of many objects at once, in the order of the file.

mod texts;

use std::io;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use hg_graph::{Progress, Stop, Ticker, apart, push};
use hg_hprof::Value;
use hg_source::{BlockCache, SharedSource, Source, Stream, WindowOn};

use super::collections::{Counts, Header};
use super::excerpts::{OtherReaders, Wanted, Wish};
use super::{Collection, Reader};
use crate::classes::ClassId;
use crate::index::ObjectId;
use crate::links::Linked;

/// Fewer reads than this are quicker one by one than from a stream.
const FEW_READS: usize = 128;
/// Other workers are asked for reads that take up less than one in so many bytes of their stretch. More would
/// take as long to pass on as to read here.
const SPARSE_SHARE: u64 = 4;

/// An object, with a number by which the caller recognises the result for it.
pub type Numbered = (u32, ObjectId);

#[derive(Clone, Copy)]
struct Read<T> {
    offset: u64,
    bytes: u32,
    number: u32,
    how: T,
}

pub struct BatchReader<'a> {
    pub linked: Linked<'a>,
    source: Rc<dyn Source>,
    blocks: BlockCache,
    /// That of the last sweep. The next one often goes on from there, and a new stream is slow to open.
    window: Option<WindowOn<Box<dyn Stream>>>,
    counts: Counts,
    pub other_readers: Option<OtherReaders<'a>>,
    /// With `None`, every read blocks and no future is ever pending.
    pub progress: Option<&'a dyn Progress>,
    /// The stretch of the file that streamed reads have lain in, which callers use to size their batches.
    pub passed: Option<Range<u64>>,
    /// How many texts were longer than [`Self::TEXT_BYTES`].
    pub cut_texts: u64,
}

impl<'a> BatchReader<'a> {
    pub const TEXT_BYTES: u32 = 16 << 20;

    pub fn new(
        linked: Linked<'a>,
        source: Rc<dyn Source>,
        progress: Option<&'a dyn Progress>,
    ) -> BatchReader<'a> {
        BatchReader {
            linked,
            blocks: BlockCache::new(source.clone()),
            window: None,
            counts: Counts::default(),
            other_readers: None,
            source,
            progress,
            passed: None,
            cut_texts: 0,
        }
    }

    /// For readers on other threads.
    pub fn shared_source(&self) -> Option<SharedSource> {
        self.source.shared()
    }

    /// For what takes a few reads here and there.
    pub fn single(&mut self) -> Reader<'_> {
        let Linked { heap, index, links } = self.linked;
        Reader::new(heap, index, Some(links), &mut self.blocks)
    }

    pub fn note_passed(&mut self, more: Range<u64>) {
        let passed = self.passed.get_or_insert(more.clone());
        *passed = passed.start.min(more.start)..passed.end.max(more.end);
    }

    pub async fn pause(&self) -> Result<(), Stop> {
        match self.progress {
            Some(progress) => progress.advance(0).await,
            None => Ok(()),
        }
    }

    async fn read<T>(
        &mut self,
        mut reads: Vec<Read<T>>,
        mut take: impl FnMut(&Read<T>, &[u8]),
    ) -> Result<(), Stop> {
        reads.sort_unstable_by_key(|read| read.offset);
        if self.progress.is_none() || reads.len() < FEW_READS {
            for read in &reads {
                take(read, &self.blocks.read(read.offset, read.bytes as usize).map_err(Stop::Unreadable)?);
            }
            return Ok(());
        }
        self.note_passed(reads[0].offset..reads[reads.len() - 1].offset);
        let mut rest = &reads[apart(self.read_by_others(&reads, &mut take)).await?..];
        let window = self.window.take().filter(|window| window.reaches_back_to(reads[0].offset));
        let mut window = window.unwrap_or_else(|| WindowOn::new(self.source.clone().stream()));
        while let Some(first) = rest.first() {
            let bytes = window.at(first.offset, first.bytes as usize).await;
            match take_within(&rest[..rest.len().min(Ticker::BATCH)], bytes, &mut take) {
                0 => {
                    let failure = window.take_failure().unwrap_or(io::ErrorKind::UnexpectedEof.into());
                    return Err(Stop::Unreadable(failure));
                }
                taken => rest = &rest[taken..],
            }
            self.pause().await?;
        }
        self.window = Some(window);
        Ok(())
    }

    /// Returns how many of the first reads were served, which is none unless they lie far apart.
    async fn read_by_others<T>(
        &self,
        reads: &[Read<T>],
        take: &mut dyn FnMut(&Read<T>, &[u8]),
    ) -> Result<usize, Stop> {
        let stretch = reads[reads.len() - 1].offset - reads[0].offset;
        let bytes = || reads.iter().map(|read| u64::from(read.bytes)).sum::<u64>();
        let is_worth =
            |others: &&OtherReaders| stretch > 2 * others.job_bytes && stretch / SPARSE_SHARE > bytes();
        let Some(others) = self.other_readers.as_ref().filter(is_worth) else { return Ok(0) };
        let mut rest = reads;
        let jobs = std::iter::from_fn(|| {
            let first = rest.first()?.offset;
            let mut copied = 0;
            let count = rest.iter().take(Ticker::BATCH).position(|read| {
                let is_full = copied.max(read.offset - first) >= others.job_bytes;
                copied += u64::from(read.bytes);
                is_full
            });
            rest.split_off(..count.unwrap_or(rest.len().min(Ticker::BATCH)))
        });
        let wish = |read: &Read<T>| Wish::new(read.offset, Wanted::Copy { bytes: read.bytes.into() });
        let mut served = 0;
        for (copies, reads) in others.ahead(jobs, |reads| reads.iter().map(wish).collect()) {
            let copies = copies.await.unwrap_or_default();
            let mut copies = &copies[..];
            for read in reads {
                let Some(copy) = copies.split_off(..read.bytes as usize) else { return Ok(served) };
                take(read, copy);
                served += 1;
            }
            self.pause().await?;
        }
        Ok(served)
    }

    /// Gives `take` the field that Java code would see by this name, or a class object's static. Objects that
    /// have none are skipped.
    pub async fn field(
        &mut self,
        objects: impl Iterator<Item = Numbered>,
        name: &str,
        mut take: impl FnMut(u32, Value),
    ) -> Result<(), Stop> {
        let Linked { heap, index, links } = self.linked;
        let mut place_by_class = HashMap::<ClassId, _>::default();
        let mut reads = Vec::new();
        for (number, object) in objects {
            if let Some(class) = index.described_class(object) {
                heap.classes
                    .lineage(class)
                    .find_map(|class| class.static_value(name))
                    .into_iter()
                    .for_each(|value| take(number, value));
                continue;
            }
            let class = index.class(object);
            let find = || {
                heap.nearest_field_place(class, name)
                    .map(|place| (place, links.slot_at(class, place), heap.field_bytes(class)))
            };
            match *place_by_class.entry(class).or_insert_with(find) {
                Some((_, Some(slot), _)) => {
                    take(number, self.linked.reference(links.graph.target(object, slot)))
                }
                Some((place, None, bytes)) => {
                    let offset = index.fields_offset(heap, object, bytes);
                    push(&mut reads, Read { offset, bytes: place.end() as u32, number, how: place })?;
                }
                None => {}
            }
        }
        self.read(reads, |read, data| {
            read.how.read(data, heap).into_iter().for_each(|value| take(read.number, value))
        })
        .await
    }

    /// Gives `take` the objects that are collections, each with its size at hand.
    pub async fn collections(
        &mut self,
        objects: impl Iterator<Item = Numbered>,
        mut take: impl FnMut(u32, Collection),
    ) -> Result<(), Stop> {
        let linked @ Linked { heap, index, .. } = self.linked;
        let mut header_by_class = HashMap::<ClassId, Header>::default();
        let mut reads = Vec::new();
        for (number, object) in objects {
            let Some(collection) = Collection::within(linked, object) else { continue };
            let class = index.class(collection.object());
            let header =
                header_by_class.entry(class).or_insert_with(|| Header::of(heap, class, collection.shape));
            let offset = index.data_offset(collection.object());
            push(&mut reads, Read { offset, bytes: header.bytes(), number, how: collection })?;
        }
        let mut counts = std::mem::take(&mut self.counts);
        self.read(reads, |read, data| {
            let header = &header_by_class[&index.class(read.how.object())];
            take(read.number, counts.complete(linked, header.complete(linked, read.how, data)))
        })
        .await?;
        self.counts = counts;
        Ok(())
    }

    /// Gives `take` the data of primitive arrays of up to [`Self::TEXT_BYTES`]. Other objects are skipped.
    pub async fn primitives(
        &mut self,
        arrays: impl Iterator<Item = Numbered>,
        mut take: impl FnMut(u32, &[u8]),
    ) -> Result<(), Stop> {
        let Linked { heap, index, .. } = self.linked;
        let mut reads = Vec::new();
        for (number, array) in arrays.filter(|&(_, array)| !heap.is_object_array(index.class(array))) {
            let Some((element, length)) = index.elements(heap, array) else { continue };
            let bytes = u64::from(length) * element.width(0) as u64;
            if bytes <= Self::TEXT_BYTES.into() {
                let offset = index.data_offset(array);
                push(&mut reads, Read { offset, bytes: bytes as u32, number, how: () })?;
            }
        }
        self.read(reads, |read, data| take(read.number, data)).await
    }

    /// Gives `take` one element of each array. Other objects, and indices past the end, are skipped.
    pub async fn element(
        &mut self,
        arrays: impl Iterator<Item = (Numbered, u32)>,
        mut take: impl FnMut(u32, Value),
    ) -> Result<(), Stop> {
        let Linked { heap, index, .. } = self.linked;
        let mut reads = Vec::new();
        for ((number, array), place) in arrays {
            if let Some((element, _)) = index.elements(heap, array).filter(|&(_, length)| place < length) {
                let bytes = element.width(heap.id_size.bytes()) as u32;
                let offset = index.data_offset(array) + u64::from(place) * u64::from(bytes);
                push(&mut reads, Read { offset, bytes, number, how: element })?;
            }
        }
        self.read(reads, |read, data| {
            read.how.read(data, heap.id_size).into_iter().for_each(|value| take(read.number, value))
        })
        .await
    }
}

/// Serves as many of `reads` as lie within `bytes`, and returns how many. `bytes` start where the first read
/// does.
#[inline(never)]
fn take_within<T>(reads: &[Read<T>], bytes: &[u8], take: &mut impl FnMut(&Read<T>, &[u8])) -> usize {
    let within = |read: &Read<T>| {
        bytes.get(usize::try_from(read.offset - reads[0].offset).ok()?..)?.get(..read.bytes as usize)
    };
    reads.iter().map_while(|read| within(read).map(|data| take(read, data))).count()
}
