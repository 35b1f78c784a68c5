//! Reads a made-up dump while the user is still looking for a real one.
//!
//! A browser optimises wasm only after it has run for a while, and on the processors that are then
//! wanted for counting. This gets that done beforehand.

use std::cell::Cell;

use hg_engine::{CancelToken, Engine, Job};
use hg_protocol::{ClassView, Rows, ask};
use js_sys::{Array, Uint8Array};
use web_sys::Blob;

use crate::blob::{BlobSource, BlobStream};
use crate::task::Task;

const GROUPS_PER_SEGMENT: u64 = 5000;
const SEGMENTS: usize = 50;

fn record(tag: u8, body: &[u8]) -> Vec<u8> {
    [&[tag, 0, 0, 0, 0][..], &(body.len() as u32).to_be_bytes(), body].concat()
}

fn made_up_dump() -> Option<Blob> {
    let mut start = [&b"JAVA PROFILE 1.0.2\0\0\0\0\x08"[..], &[0; 8]].concat();
    let mut objects = Vec::new();
    for group in 1..=GROUPS_PER_SEGMENT {
        let id = (group * 256).to_be_bytes();
        let trace = [0; 4];
        let one = 1_u32.to_be_bytes();
        start.extend(record(0x01, &id).repeat(8));
        objects.extend([&[0x21][..], &id, &trace, &[1; 8], &one, &[0]].concat());
        objects.extend([&[0x22][..], &id, &trace, &one, &[2; 8], &[0; 8]].concat());
        objects.extend([&[0x23][..], &id, &trace, &one, &[8, 0]].concat());
    }
    let blob =
        |bytes: Vec<u8>| Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(&bytes[..]))).ok();
    let start = blob(start)?;
    let segment = blob(record(0x1C, &objects))?;
    Blob::new_with_blob_sequence(&[&start].into_iter().chain([&segment; SEGMENTS]).collect::<Array>()).ok()
}

/// Returns how many objects it counted, unless it was cancelled.
pub(crate) async fn rehearse(task: &Task) -> Option<u64> {
    let engine = Engine::default();
    engine.open(task, "", BlobSource(made_up_dump()?)).await.ok()?;
    let dump = engine.session().dumps.pop()?;
    engine.answer(dump.id, &ask::Classes { view: ClassView::default(), rows: Rows::ALL }).ok()?;
    Some(dump.objects)
}

/// Returns how many bytes it passed, unless it was cancelled.
pub(crate) async fn rehearse_as_helper(token: CancelToken) -> Option<u64> {
    let dump = made_up_dump()?;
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

    #[wasm_bindgen_test]
    async fn the_made_up_dump_is_read_to_its_end() {
        let counted = rehearse(&Task::new(Default::default(), CancelToken::default(), |_| {})).await;
        assert_eq!(counted, Some(3 * GROUPS_PER_SEGMENT * SEGMENTS as u64));
    }

    #[wasm_bindgen_test]
    async fn a_helper_rehearses_to_the_end_unless_a_job_comes() {
        let token = CancelToken::default();
        let passed = rehearse_as_helper(token.clone()).await.unwrap();
        assert!(Job::rehearsals().len() as u64 * made_up_dump().unwrap().size() as u64 - passed < 100);
        token.cancel();
        assert_eq!(rehearse_as_helper(token).await, None);
    }
}
