//! Gives the engine threads, temporary files and a progress bar.

pub(crate) mod budget;
pub(crate) mod files;

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Mutex;

use futures::channel::oneshot::{Receiver, channel};
use hg_engine::{Cancelled, Host, Job, Piece};
use hg_protocol::wire::{decode, encode};
use hg_protocol::{Activity, printable};
use hg_source::{Scratch, Source};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_bytes::ByteBuf;

use crate::arguments::Resources;
use crate::host::files::DiskFile;
use crate::system;

pub(crate) struct Terminal {
    /// Draws nothing unless standard error is a terminal.
    bar: ProgressBar,
    /// A packed dump is only written out for commands that read it twice.
    keeps_copies: bool,
    /// Where a count's pieces are to be saved, or were. With any, no job is run.
    pub(crate) pieces: Option<Mutex<Vec<ByteBuf>>>,
}

impl Terminal {
    pub(crate) fn new(keeps_copies: bool) -> Terminal {
        let style = ProgressStyle::with_template("{msg} [{wide_bar}] {percent:>3}%");
        let style = style.expect("the template is valid").progress_chars("=> ");
        Terminal { bar: ProgressBar::no_length().with_style(style), keeps_copies, pieces: None }
    }

    pub(crate) fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

/// For bytes whose total is not known.
pub(crate) fn byte_counter(what: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg}: {bytes}").expect("the template is valid");
    ProgressBar::no_length().with_style(style).with_message(what)
}

/// The one that the user named, or else one on a disk: a file in memory would save none.
pub(crate) fn temporary_folder() -> PathBuf {
    let usual = std::env::temp_dir();
    let lasting = Path::new("/var/tmp");
    if std::env::var_os("TMPDIR").is_none()
        && system::is_in_memory(&usual)
        && tempfile::tempfile_in(lasting).is_ok()
    {
        lasting.into()
    } else {
        usual
    }
}

impl Resources {
    /// Only the first call counts.
    pub(crate) fn take(&self) {
        // The allocator reserves 64 MiB of addresses for each thread: too much for a small `ulimit -v`.
        let is_cramped = system::address_space_limit().is_some_and(|limit| limit < 16 << 30);
        // Each thread has buffers of its own.
        let affordable = self.memory.map_or(usize::MAX, |bytes| (bytes / budget::LEAST_BYTES) as usize);
        let processors = std::thread::available_parallelism().map_or(1, usize::from);
        let threads =
            if is_cramped { 1 } else { self.threads.map_or(processors, usize::from).min(affordable) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        let _ = if threads == 1 { pool.use_current_thread() } else { pool }.build_global();
        budget::set(self.memory);
    }
}

impl Host for Terminal {
    type File = DiskFile;

    fn piece_bytes(&self, size: u64) -> u64 {
        // Many pieces each, so that no thread is left to finish alone.
        match rayon::current_num_threads() as u64 {
            1 if self.pieces.is_none() => u64::MAX,
            threads => (size / (16 * threads)).max(8 << 20),
        }
    }

    async fn count(&self, file: &Rc<DiskFile>, jobs: Vec<Job>) -> Result<Vec<Piece>, Cancelled> {
        let file = &**file;
        let run = |job: Job| {
            let mut stream = Rc::new(file.clone()).stream();
            pollster::block_on(job.run(&mut *stream, async |bytes| self.advance(bytes).await))
        };
        // The bridge hands jobs out in order, which suits a disk's read-ahead.
        let run_all = || jobs.into_iter().par_bridge().map(run).collect::<Result<Vec<Piece>, _>>();
        let Some(saved) = &self.pieces else { return run_all() };
        let saved = &mut *saved.lock().expect("a panic ends the process");
        if !saved.is_empty() {
            return Ok(saved.iter().filter_map(|piece| decode(piece)).collect());
        }
        let pieces = run_all()?;
        saved.extend(pieces.iter().filter(|piece| piece.has_no_values()).map(|piece| encode(piece).into()));
        Ok(pieces)
    }

    fn helpers(&self, _: &dyn Source) -> usize {
        Some(rayon::current_num_threads()).filter(|&threads| threads > 1).unwrap_or(0)
    }

    fn delegate(&self, source: &dyn Source, job: Job) -> Receiver<Piece> {
        let (sender, receiver) = channel();
        if let Some(source) = source.shared() {
            rayon::spawn_fifo(move || {
                let piece = pollster::block_on(job.run(&mut *Rc::new(source).stream(), async |_| Ok(())));
                let _ = piece.map(|piece| sender.send(piece));
            });
        }
        receiver
    }

    async fn scratch(&self) -> io::Result<Rc<dyn Scratch>> {
        if !self.keeps_copies {
            return Err(io::ErrorKind::Unsupported.into());
        }
        // It has no name, so the system removes it however this process ends.
        Ok(Rc::new(DiskFile::from(tempfile::tempfile_in(temporary_folder())?)))
    }

    fn memory_limit(&self) -> Option<u64> {
        None
    }

    fn memory_left(&self) -> Option<u64> {
        let addresses =
            || Some(system::address_space_limit()?.saturating_sub(system::own_kilobytes("VmSize")? << 10));
        addresses().into_iter().chain(budget::left()).min()
    }

    fn begin(&self, activity: Activity, file: &str, total: u64) {
        self.bar.update(|state| {
            state.set_len(total);
            state.set_pos(0);
        });
        self.bar.set_message(format!(
            "{activity} {}",
            printable(file.rsplit(['/', '\\']).next().unwrap_or(file))
        ));
    }

    async fn advance(&self, steps: u64) -> Result<(), Cancelled> {
        self.bar.inc(steps);
        Ok(())
    }
}
