//! Feeds a walker from a stream.

use std::io;

use hg_hprof::{Visitor, Walker};
use hg_source::{Stream, Window};

use super::host::Cancelled;

/// Walks until the walker is done, or `go_on` says to stop. That is called after each chunk, with the
/// number of bytes passed. Returns the read error that ended the stream, if one did.
pub(crate) async fn walk<V: Visitor>(
    stream: &mut dyn Stream,
    walker: &mut Walker,
    visitor: &mut V,
    mut go_on: impl AsyncFnMut(&mut V, &Walker, u64) -> Result<bool, Cancelled>,
) -> Result<Option<io::Error>, Cancelled> {
    let mut window = Window::new(stream);
    while let Some((offset, count)) = walker.wants() {
        let before = walker.cursor().offset();
        walker.feed(window.at(offset, count).await, visitor);
        if !go_on(visitor, walker, walker.cursor().offset().saturating_sub(before)).await? {
            break;
        }
    }
    Ok(window.take_failure())
}
