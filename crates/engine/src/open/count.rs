//! Splits the counting of one file among workers, and joins what they find.
//!
//! Finding segment boundaries would take a slow read per megabyte, and old dumps have none. So each
//! worker guesses where an object starts in its piece. The guess is proved when the piece before
//! it ends exactly there; whatever is not proved is walked again in order.

use std::rc::Rc;

use hg_graph::apart;
use hg_heap::{Census, SpecialClasses};
use hg_hprof::{Cursor, IdSize, Until, Walker};
use hg_protocol::{Bytes, Plural};
use hg_source::{Source, Stream};

use crate::base::host::{Cancelled, Host};
use crate::base::jobs::{CountJob, Counted, Job, Order, Outcome, Split};
use crate::base::memory::{CLASS_BYTES, needed_bytes};

/// The count of a file up to a cursor.
pub(crate) struct Count {
    id_size: IdSize,
    cursor: Cursor,
    pub(crate) census: Census,
    pub(crate) failure: Option<String>,
    most_classes: u64,
    records: u64,
    splits: Vec<Split>,
}

impl Count {
    fn new(id_size: IdSize, memory_left: Option<u64>) -> Count {
        let most_classes = memory_left.map_or(u64::MAX, |left| left / CLASS_BYTES);
        Count {
            most_classes,
            id_size,
            cursor: Cursor::FIRST_RECORD,
            census: Census::default(),
            failure: None,
            records: 0,
            splits: Vec::new(),
        }
    }

    /// One pass, for a stream that cannot be split.
    pub(crate) async fn of_stream(
        id_size: IdSize,
        memory_left: Option<u64>,
        stream: &mut dyn Stream,
        advance: impl AsyncFn(u64) -> Result<(), Cancelled>,
    ) -> Result<Count, Cancelled> {
        let mut count = Count::new(id_size, memory_left);
        count.extend(stream, Until::END, advance).await?;
        Ok(count)
    }

    pub(crate) async fn of_file<H: Host>(
        host: &H,
        id_size: IdSize,
        file: &Rc<H::File>,
    ) -> Result<Count, Cancelled> {
        let mut count = Count::new(id_size, host.memory_left());
        let advance = async |bytes| host.advance(bytes).await;
        count.extend(&mut *file.clone().stream(), Until::FirstObject, advance).await?;

        let first = count.cursor.offset();
        let size = file.size();
        let step = host.piece_bytes(size);
        let jobs = (0..size.saturating_sub(first).div_ceil(step)).map(|number| first + number * step);
        let jobs: Vec<Job> = jobs
            .map(|start| count.job(Cursor::guess_from(start), Until::Offset(start.saturating_add(step))))
            .map(|job| Job(Order::Count(job)))
            .collect();
        let may_split =
            jobs.len() > 1 && count.census.special_classes().is_some_and(SpecialClasses::allows_splitting);
        let pieces =
            if may_split && count.can_go_on() { apart(host.count(file, jobs)).await? } else { Vec::new() };
        let mut pieces = Vec::from_iter(pieces.into_iter().filter_map(|piece| match piece.0 {
            Outcome::Counted(piece) if piece.failure.is_none() => Some(*piece),
            _ => None,
        }));
        pieces.sort_by_key(|piece| piece.guess.map(|guess| guess.start));

        for piece in pieces {
            let Some(guess) = piece.guess else { continue };
            count.extend(&mut *file.clone().stream(), Until::Offset(guess.start), advance).await?;
            if let Some(cursor) = count.cursor.join(guess, piece.last).filter(|_| count.can_go_on()) {
                count.absorb(Counted { last: cursor, ..piece });
            }
        }
        count.extend(&mut *file.clone().stream(), Until::END, advance).await?;
        Ok(count)
    }

    /// Refuses a dump whose classes alone do not fit. Its objects were then not counted, so the size of the
    /// file stands for them, unless it is packed.
    pub(crate) fn check_room(&self, file_bytes: Option<u64>) -> Result<(), String> {
        /// Few objects take less in a dump.
        const RECORD_BYTES: u64 = 40;
        if self.census.classes() <= self.most_classes {
            return Ok(());
        }
        let classes = self.census.named_classes();
        let needed = Bytes(needed_bytes(classes, file_bytes.unwrap_or(0) / RECORD_BYTES, 0));
        let more = if file_bytes.is_some() { "" } else { ", and 40 bytes for each object" };
        Err(format!(
            "There is not enough memory for its {}. Allow about {needed}{more}.",
            Plural(classes, "class")
        ))
    }

    /// Where the file can be split to be walked again. A walk from there knows too little to get past damage.
    pub(crate) fn splits(&self) -> Rc<[Split]> {
        if self.census.is_damaged() || self.failure.is_some() {
            Rc::default()
        } else {
            self.splits[..].into()
        }
    }

    #[inline(never)]
    fn absorb(&mut self, piece: Counted) {
        let records = self.records;
        self.splits.push(Split { cursor: self.cursor, records });
        self.splits
            .extend(piece.splits.iter().map(|&split| Split { records: records + split.records, ..split }));
        self.records += piece.records;
        self.cursor = piece.last;
        self.failure = piece.failure;
        self.census.absorb(piece.census);
    }

    fn job(&self, from: Cursor, until: Until) -> CountJob {
        CountJob {
            id_size: self.id_size,
            from,
            until,
            most_classes: self.most_classes,
            special_classes: self.census.special_classes().cloned(),
        }
    }

    fn can_go_on(&self) -> bool {
        self.failure.is_none()
            && self.census.check_limits().is_ok()
            && self.census.classes() <= self.most_classes
    }

    async fn extend(
        &mut self,
        stream: &mut dyn Stream,
        until: Until,
        advance: impl AsyncFn(u64) -> Result<(), Cancelled>,
    ) -> Result<(), Cancelled> {
        if self.can_go_on() && Walker::new(self.id_size, self.cursor, until).wants().is_some() {
            self.absorb(self.job(self.cursor, until).run(stream, advance).await?);
        }
        Ok(())
    }
}
