//! Reads made-up dumps while the user is still looking for a real one.
//!
//! A browser compiles wasm when it is first called, and optimises it only after it has run for a while, on
//! the processors that are then wanted for the work. This gets that done beforehand.

use std::cell::Cell;

use hg_engine::{CancelToken, Engine, Job};
use hg_protocol::{ClassView, Diagnosis, DumpSummary, Phase, Rows, ask};
use web_sys::Blob;

use crate::blob::{BlobSource, BlobStream};
use crate::made_up::{dump_to_count, dump_with_a_leak};
use crate::task::Task;

async fn count(task: &Task, dump: Blob) -> Option<(Engine, DumpSummary)> {
    let engine = Engine::default();
    engine.open(task, "", BlobSource(dump)).await.ok()?;
    let dump = engine.session().dumps.pop()?;
    engine.answer(dump.id, &ask::Classes { view: ClassView::default(), rows: Rows::ALL }).ok()?;
    Some((engine, dump))
}

/// Returns how many objects it counted first, and the verdict, unless it was cancelled.
pub(crate) async fn rehearse(task: &Task) -> Option<(u64, Diagnosis)> {
    let objects = count(task, dump_to_count()?).await?.1.objects;
    let (engine, DumpSummary { id, .. }) = count(task, dump_with_a_leak()?).await?;
    engine.analyse(task, id, Phase::Dominators).await.ok()?;
    let verdict = engine.after_passes(task, Some(id), || engine.answer(id, &ask::Findings {})).await.ok()?;
    let treemap = ask::Treemap { zoom: None, width: 1000, height: 400 };
    engine.after_passes(task, Some(id), || engine.answer(id, &treemap)).await.ok()?;
    Some((objects, verdict))
}

/// Returns how many bytes it passed, unless it was cancelled.
pub(crate) async fn rehearse_as_helper(token: CancelToken) -> Option<u64> {
    let dump = dump_to_count()?;
    let passed = Cell::new(0);
    let advance = async |bytes| {
        passed.update(|passed| passed + bytes);
        token.check()
    };
    for job in Job::rehearsals() {
        job.run(&mut BlobStream::for_job(&dump, &job), &advance).await.ok()?;
    }
    Some(passed.get())
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;
    use crate::made_up::{GROUPS_PER_SEGMENT, SEGMENTS};

    #[wasm_bindgen_test]
    async fn one_made_up_dump_is_counted_to_its_end_and_the_other_gets_its_verdict() {
        let task = Task::new(Default::default(), CancelToken::default(), |_| {});
        let (counted, verdict) = rehearse(&task).await.unwrap();
        assert_eq!(counted, 3 * GROUPS_PER_SEGMENT * SEGMENTS as u64);
        assert!(format!("{:?}", verdict.findings[0]).contains("made.Up.MAP"), "{verdict:?}");
    }

    #[wasm_bindgen_test]
    async fn a_helper_rehearses_to_the_end_unless_a_job_comes() {
        let token = CancelToken::default();
        let passed = rehearse_as_helper(token.clone()).await.unwrap();
        assert!(Job::rehearsals().len() as u64 * dump_to_count().unwrap().size() as u64 - passed < 100);
        token.cancel();
        assert_eq!(rehearse_as_helper(token).await, None);
    }
}
