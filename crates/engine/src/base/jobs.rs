//! The jobs that a host may give to another thread or worker. Most are on one range of a file.

use std::io;
use std::ops::Range;

use async_trait::async_trait;
use hg_graph::{Errand, Progress, Raw, Stop, apart};
use hg_heap::{
    Census, Counter, DraftPart, DraftRules, Drafter, IndexPart, PartIndexer, SpecialClasses, StackSizeField,
    Wish, excerpts,
};
use hg_hprof::{Cursor, Guess, IdSize, Until, Visitor, Walker};
use hg_source::{Stream, Window, unpack_members};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::digests::DigestKind;
use super::host::Cancelled;
use super::partner::survey;
use super::walk::walk;

/// How far apart a count notes its splits.
const SPLIT_BYTES: u64 = 4 << 20;
/// A member of the JVM's is at most a little over a MiB.
const MEMBER_BYTES: u64 = 1100 << 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job(pub(crate) Order);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Order {
    Count(CountJob),
    Index(IndexJob),
    /// The gzip members that start in this range.
    Unpack(Range<u64>),
    Excerpt(ExcerptJob),
    Survey(Errand),
}

/// What a job found.
#[derive(Serialize, Deserialize)]
pub struct Piece(pub(crate) Outcome);

#[derive(Serialize, Deserialize)]
pub(crate) enum Outcome {
    Counted(Box<Counted>),
    Indexed(Box<Indexed>),
    Unpacked(Unpacked),
    /// `None` if that failed. The engine then reads them itself, and learns why.
    Excerpted(Option<ByteBuf>),
    Surveyed(Option<Raw<u32>>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CountJob {
    pub(crate) id_size: IdSize,
    pub(crate) from: Cursor,
    pub(crate) until: Until,
    pub(crate) special_classes: Option<SpecialClasses>,
    /// There is no room for more, so counting stops there.
    pub(crate) most_classes: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Counted {
    pub(crate) guess: Option<Guess>,
    pub(crate) last: Cursor,
    pub(crate) census: Census,
    pub(crate) records: u64,
    pub(crate) splits: Vec<Split>,
    pub(crate) failure: Option<String>,
}

/// A place from which a later walk can start, with the instances and arrays before it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Split {
    pub(crate) cursor: Cursor,
    pub(crate) records: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct IndexJob {
    pub(crate) id_size: IdSize,
    pub(crate) from: Split,
    pub(crate) end: u64,
    pub(crate) most_objects: u32,
    pub(crate) stack_size: Option<StackSizeField>,
    /// With these, the edges are drafted too.
    pub(crate) rules: Option<DraftRules>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Indexed {
    pub(crate) objects: IndexPart,
    pub(crate) edges: Option<DraftPart>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Unpacked {
    /// Where the members lie in the file. It is empty if none was found.
    pub(crate) packed: Range<u64>,
    #[serde(with = "serde_bytes")]
    pub(crate) bytes: Vec<u8>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ExcerptJob {
    pub(crate) wishes: Raw<Wish>,
    pub(crate) digest_kind: DigestKind,
}

impl Job {
    /// They count and index all of a dump with 8-byte ids, for a helper to rehearse with.
    pub fn rehearsals() -> [Job; 2] {
        let (id_size, cursor) = (IdSize::Eight, Cursor::FIRST_RECORD);
        let count = CountJob {
            id_size,
            from: cursor,
            until: Until::END,
            special_classes: None,
            most_classes: u64::MAX,
        };
        let index = IndexJob {
            id_size,
            from: Split { cursor, records: 0 },
            end: u64::MAX,
            most_objects: 0,
            stack_size: None,
            rules: Some(DraftRules::default()),
        };
        [Order::Count(count), Order::Index(index)].map(Job)
    }

    /// In a file that a JVM wrote, it reads little or nothing past this offset.
    pub fn end(&self) -> u64 {
        match &self.0 {
            Order::Count(job) => job.until.offset(),
            Order::Index(job) => job.end,
            Order::Unpack(range) => range.end + MEMBER_BYTES,
            Order::Excerpt(job) => job.wishes.last().map_or(0, |wish| wish.end()),
            Order::Survey(_) => 0,
        }
    }

    /// `advance` is told each number of bytes passed.
    pub async fn run(
        &self,
        stream: &mut dyn Stream,
        advance: impl AsyncFn(u64) -> Result<(), Cancelled>,
    ) -> Result<Piece, Cancelled> {
        Ok(Piece(match &self.0 {
            Order::Count(job) => Outcome::Counted(Box::new(apart(job.run(stream, advance)).await?)),
            Order::Index(job) => Outcome::Indexed(Box::new(apart(job.run(stream, advance)).await?)),
            Order::Unpack(range) => {
                let (packed, bytes) = apart(unpack_members(stream, range)).await.unwrap_or_default();
                Outcome::Unpacked(Unpacked { packed, bytes })
            }
            Order::Excerpt(job) => {
                Outcome::Excerpted(apart(job.run(stream, advance)).await.map(ByteBuf::from))
            }
            Order::Survey(errand) => Outcome::Surveyed(apart(survey(errand, &Alive(advance))).await.map(Raw)),
        }))
    }
}

impl Piece {
    /// Whether it is nothing but counts, ids and offsets.
    pub fn has_no_values(&self) -> bool {
        matches!(&self.0, Outcome::Counted(counted) if !counted.census.has_values())
    }
}

impl CountJob {
    pub(crate) async fn run(
        &self,
        stream: &mut dyn Stream,
        advance: impl AsyncFn(u64) -> Result<(), Cancelled>,
    ) -> Result<Counted, Cancelled> {
        let mut walker = Walker::new(self.id_size, self.from, self.until);
        let mut counter = Counter::new(self.special_classes.clone(), self.id_size);
        let mut splits = Vec::new();
        let mut next_split = self.from.offset() + SPLIT_BYTES;
        let failure = walk(stream, &mut walker, &mut counter, async |counter, walker, bytes| {
            if let Some(cursor) = walker.resting_cursor().filter(|cursor| cursor.offset() >= next_split) {
                splits.push(Split { cursor, records: counter.records() });
                next_split = cursor.offset() + SPLIT_BYTES;
            }
            advance(bytes).await.map(|()| !counter.is_over_limit() && counter.classes() <= self.most_classes)
        })
        .await?;
        Ok(Counted {
            guess: walker.guess(),
            last: walker.cursor(),
            records: counter.records(),
            census: counter.finish(),
            splits,
            failure: failure.as_ref().map(io::Error::to_string),
        })
    }
}

impl IndexJob {
    /// A read that fails leaves the part short, which shows when it is appended.
    pub(crate) async fn run(
        &self,
        stream: &mut dyn Stream,
        advance: impl AsyncFn(u64) -> Result<(), Cancelled>,
    ) -> Result<Indexed, Cancelled> {
        let mut indexer = PartIndexer::new(self.from.records, self.stack_size);
        let Some(rules) = &self.rules else {
            self.walk(stream, &mut indexer, advance).await?;
            return Ok(Indexed { objects: indexer.finish(), edges: None });
        };
        let mut drafter = Drafter::new(indexer, rules, self.id_size, self.most_objects);
        self.walk(stream, &mut drafter, advance).await?;
        let (objects, edges) = drafter.finish();
        Ok(Indexed { objects, edges })
    }

    async fn walk(
        &self,
        stream: &mut dyn Stream,
        visitor: &mut impl Visitor,
        advance: impl AsyncFn(u64) -> Result<(), Cancelled>,
    ) -> Result<(), Cancelled> {
        let mut walker = Walker::new(self.id_size, self.from.cursor, Until::Offset(self.end));
        let go_on = async |_: &mut _, _: &Walker, bytes| advance(bytes).await.map(|()| true);
        walk(stream, &mut walker, visitor, go_on).await.map(drop)
    }
}

impl ExcerptJob {
    async fn run(
        &self,
        stream: &mut dyn Stream,
        advance: impl AsyncFn(u64) -> Result<(), Cancelled>,
    ) -> Option<Vec<u8>> {
        let mut digest = self.digest_kind.maker().ok()?();
        excerpts(&mut Window::new(stream), &self.wishes, &mut *digest, &Alive(advance)).await.ok()
    }
}

/// Passes on only that the work goes on, since its steps are no bytes.
struct Alive<A>(A);

#[async_trait(?Send)]
impl<A: AsyncFn(u64) -> Result<(), Cancelled>> Progress for Alive<A> {
    async fn advance(&self, _: u64) -> Result<(), Stop> {
        self.0(0).await.or(Err(Stop::Cancelled))
    }
}
