//! Carries the errands of the dominators' survey to a helper, which keeps the survey between them.

use std::cell::Cell;

use hg_graph::{Errand, Progress, Reply, Surveyor};

use super::host::Host;
use super::jobs::{Job, Order, Outcome, Piece};

pub(crate) fn send_to_partner(host: &impl Host, errand: Errand) -> Reply {
    let piece = host.delegate_to_partner(Job(Order::Survey(errand)));
    Box::pin(async {
        let Ok(Piece(Outcome::Surveyed(reply))) = piece.await else { return None };
        Some(reply?.0)
    })
}

/// In the helper.
pub(super) async fn survey(errand: &Errand, progress: &dyn Progress) -> Option<Vec<u32>> {
    thread_local! {
        static SURVEYOR: Cell<Option<Surveyor>> = const { Cell::new(None) };
    }
    let (surveyor, reply) = Surveyor::run(SURVEYOR.take(), errand, progress).await;
    SURVEYOR.set(surveyor);
    reply
}
