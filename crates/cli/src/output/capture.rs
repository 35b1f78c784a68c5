//! Takes what a command prints, in place of standard output and standard error.

use std::cell::RefCell;
use std::io::{self, Write};

/// Past this, the command is stopped as if its reader had left.
const MOST_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(crate) struct Captured {
    pub(crate) answer: Vec<u8>,
    pub(crate) is_cut: bool,
    /// The lines of standard error.
    pub(crate) notes: Vec<String>,
}

thread_local! {
    static CAPTURED: RefCell<Option<Captured>> = const { RefCell::new(None) };
}

pub(crate) fn capture<T>(run: impl FnOnce() -> T) -> (T, Captured) {
    CAPTURED.set(Some(Captured::default()));
    let outcome = run();
    (outcome, CAPTURED.take().unwrap_or_default())
}

/// False unless it is being captured.
pub(super) fn takes_note(line: &str) -> bool {
    CAPTURED.with_borrow_mut(|captured| {
        captured.as_mut().map(|captured| captured.notes.push(line.into())).is_some()
    })
}

/// Standard output, unless that is being captured.
pub(crate) struct Answer;

impl Write for Answer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        CAPTURED.with_borrow_mut(|captured| match captured {
            None => io::stdout().write(bytes),
            Some(Captured { answer, is_cut, .. }) => {
                *is_cut = answer.len() >= MOST_BYTES;
                let room = MOST_BYTES - answer.len();
                if *is_cut {
                    Err(io::ErrorKind::BrokenPipe.into())
                } else {
                    answer.write(&bytes[..bytes.len().min(room)])
                }
            }
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        // The protocol's own thread may have standard output locked.
        if CAPTURED.with_borrow(Option::is_some) { Ok(()) } else { io::stdout().flush() }
    }
}
