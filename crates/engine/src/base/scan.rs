//! Splits a scan among the threads, or else leaves its reading and digesting to the host's helpers.

use std::future::ready;
use std::rc::Rc;

use hg_graph::parallel::{by_ranges, threads};
use hg_graph::{OutOfMemory, Progress, Raw, Stop, Unwatched, apart};
use hg_heap::{Delegated, Index, OtherReaders, Scan, Scanner, Wish, excerpts};
use hg_source::{SharedSource, Source, Window};

use super::digests::DigestKind;
use super::error::Error;
use super::host::Host;
use super::jobs::{ExcerptJob, Job, Order, Outcome, Piece};
use super::progress::HostProgress;

/// Of the file and of the objects, for one job. Each takes a new stream, and the last runs alone.
const MOST_JOB_BYTES: u64 = 16 << 20;
const MOST_JOB_OBJECTS: u32 = 1 << 18;

/// `None` if all reading is best left to this thread.
pub(crate) fn for_threads(source: &dyn Source) -> Option<SharedSource> {
    source.shared().filter(|_| threads() > 1)
}

/// `None` where there are none, and where threads can do all of the work and not only the reading.
pub(crate) fn other_readers(
    host: &impl Host,
    source: Rc<dyn Source>,
    digest_kind: DigestKind,
) -> Option<OtherReaders<'_>> {
    let jobs_at_once = 2 * host.helpers(&*source);
    let job_bytes = host.piece_bytes(source.size()).min(MOST_JOB_BYTES);
    if jobs_at_once == 0 || source.size() <= job_bytes || for_threads(&*source).is_some() {
        return None;
    }
    let start = move |wishes: Vec<Wish>| -> Delegated {
        if wishes.iter().all(|wish| wish.has_empty_excerpt()) {
            return Box::pin(ready(Some(Vec::new())));
        }
        let job = ExcerptJob { wishes: Raw(wishes), digest_kind: digest_kind.clone() };
        let piece = host.delegate(&*source, Job(Order::Excerpt(job)));
        Box::pin(async {
            let Ok(Piece(Outcome::Excerpted(excerpts))) = piece.await else { return None };
            Some(excerpts?.into_vec())
        })
    };
    Some(OtherReaders { jobs_at_once, job_bytes, start: Box::new(start) })
}

/// Runs a new scanner on each range of the objects, and gives them to `take` in order. Takes a step for each
/// object.
pub(crate) async fn scan<S: Scanner + Send>(
    index: &Index,
    source: Rc<dyn Source>,
    digest_kind: DigestKind,
    scanner: impl Fn() -> S + Sync,
    mut take: impl FnMut(S) -> Result<(), OutOfMemory>,
    progress: &HostProgress<'_, impl Host>,
) -> Result<(), Error> {
    let new_digest = digest_kind.maker()?;
    if let Some(source) = for_threads(&*source) {
        let scan = |objects| -> Result<S, Stop> {
            let scan = Scan::new(index, objects, u64::MAX, scanner())?;
            let (mut stream, mut digest) = (Rc::new(source.clone()).stream(), new_digest());
            let mut window = Window::new(&mut *stream);
            let excerpts = pollster::block_on(excerpts(&mut window, &scan.wishes, &mut *digest, &Unwatched));
            Ok(scan.finish(&excerpts?)?)
        };
        return Ok(by_ranges(index.objects(), scan, |scanner| Ok(take(scanner?)?), progress).await?);
    }

    let others = other_readers(progress.host, source.clone(), digest_kind).unwrap_or_else(|| OtherReaders {
        jobs_at_once: 0,
        job_bytes: MOST_JOB_BYTES,
        start: Box::new(|_| Box::pin(ready(None))),
    });
    let mut next = 0_u32;
    let scans = std::iter::from_fn(|| {
        let objects = next..index.objects().min(next.saturating_add(MOST_JOB_OBJECTS));
        let scan = (!objects.is_empty()).then(|| Scan::new(index, objects, others.job_bytes, scanner()))?;
        next = scan.as_ref().map_or(index.objects(), |scan| scan.objects.end);
        Some(scan)
    });
    let (mut stream, mut digest) = (source.stream(), new_digest());
    let mut window = Window::new(&mut *stream);
    for (delegated, scan) in
        others.ahead(scans, |scan| scan.as_ref().map_or(Vec::new(), |scan| scan.wishes.clone()))
    {
        let scan = scan?;
        let excerpts = match delegated.await {
            Some(excerpts) => excerpts,
            None => apart(excerpts(&mut window, &scan.wishes, &mut *digest, progress)).await?,
        };
        let steps = scan.objects.len() as u64;
        take(scan.finish(&excerpts)?)?;
        progress.advance(steps).await?;
    }
    Ok(())
}
