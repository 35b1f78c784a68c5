//! Writes a dump again without its values.

use std::io;
use std::rc::Rc;

use hg_analysis::class_folders;
use hg_graph::Progress;
use hg_heap::{Folders, Heap, NeededSymbols, Stencil, redacted_mark};
use hg_hprof::{Cursor, Header, Until, Walker};
use hg_protocol::Activity;
use hg_source::{Source, Window};

use super::Dump;
use super::analysis::IndexResult;
use crate::base::error::Error;
use crate::base::host::{Cancelled, Host};
use crate::base::progress::HostProgress;
use crate::base::walk::walk;

/// The copy is handed on in pieces of about this size.
const PIECE_BYTES: usize = 4 << 20;

/// It borrows nothing of its dump, so questions can be asked meanwhile.
pub(crate) struct Redaction {
    /// All that are in the dump's file.
    heaps: Vec<Rc<Heap>>,
    folders: Folders,
    damaged: Option<Rc<IndexResult>>,
    store: Rc<dyn Source>,
}

impl Redaction {
    /// It needs the index.
    pub(crate) fn of(dump: &Dump, all: &[Dump]) -> Result<Redaction, Error> {
        let folders = dump.inspect(|_, reader| Ok(class_folders(reader)?))?;
        let store = dump.checked_store()?;
        let is_beside = |other: &&Dump| other.store.as_ref().is_ok_and(|other| Rc::ptr_eq(other, &store));
        Ok(Redaction {
            heaps: all.iter().filter(is_beside).map(|dump| dump.heap.clone()).collect(),
            folders,
            damaged: dump.analysis.index.get().filter(|_| !dump.damage.is_empty()).cloned(),
            store,
        })
    }

    /// The inner error is that of `write`.
    pub(crate) async fn run(
        self,
        progress: &HostProgress<'_, impl Host>,
        write: &mut dyn FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<io::Result<()>, Error> {
        let Redaction { heaps, folders, damaged, store } = self;
        let heaps = Vec::from_iter(heaps.iter().map(Rc::as_ref));
        let id_size = heaps[0].id_size;
        let size = store.size();
        let progress = progress.begin(Activity::Redact, size + size / 4);
        let new_walker = || Walker::new(id_size, Cursor::FIRST_RECORD, Until::END);

        let mut symbols = NeededSymbols::default();
        let go_on = async |_: &mut _, _: &_, bytes: u64| {
            progress.advance(bytes / 4).await.map(|()| true).or(Err(Cancelled))
        };
        walk(&mut *store.clone().stream(), &mut new_walker(), &mut symbols, go_on)
            .await?
            .map_or(Ok(()), Err)?;

        let mut stencil =
            Stencil::new(&heaps, symbols, folders, damaged.as_ref().map(|result| &result.index));
        let mut walker = new_walker();
        // The walk skips long arrays, which the copy needs.
        let [mut walked, mut copied] = [store.clone().stream(), store.stream()];
        let [mut walked, mut copied] = [Window::new(&mut *walked), Window::new(&mut *copied)];
        let mut mark = (!heaps[0].is_redacted).then(|| redacted_mark(id_size));
        let mut piece = Vec::new();
        let mut done = 0;
        while done < size {
            let end = match walker.wants() {
                Some((offset, count)) if stencil.decided() <= done => {
                    walker.feed(walked.at(offset, count).await, &mut stencil);
                    progress.advance(0).await?;
                    continue;
                }
                Some(_) => stencil.decided().min(size),
                None => size,
            };
            let wanted = (end - done).min(PIECE_BYTES as u64 / 16) as usize;
            let bytes = copied.at(done, wanted).await.get(..wanted);
            let Some(bytes) = bytes else { break };
            let count = stencil.copy(done, bytes, &mut piece) as u64;
            done += count;
            mark.take().into_iter().for_each(|mark| drop(piece.splice(Header::BYTES..Header::BYTES, mark)));
            if piece.len() >= PIECE_BYTES {
                if let Err(error) = write(&piece) {
                    return Ok(Err(error));
                }
                piece.clear();
            }
            progress.advance(count).await?;
        }
        match walked.take_failure().or(copied.take_failure()) {
            Some(failure) => Err(failure.into()),
            None if done < size => Err(Error::file_changed()),
            None => Ok(write(&piece)),
        }
    }
}
