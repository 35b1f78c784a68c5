//! Long messages between the lead and a helper. They go by way of the page, since Firefox is slow to pass
//! them from worker to worker. Each buffer is sent back, since new memory takes longer to get than to fill.
//!
//! A parcel is `[the helper's number, bytes, perhaps a file]`. A buffer that comes back shows no bytes.

use std::cell::RefCell;
use std::io::{self, BufWriter, Write};

use gloo::timers::callback::Timeout;
use hg_protocol::wire::encode_into;
use js_sys::{Array, ArrayBuffer, Uint8Array};
use serde::Serialize;
use wasm_bindgen::{JsCast, JsValue};

use crate::scope::scope;

/// How long spare buffers are kept after the last has come back.
const KEPT_MILLIS: u32 = 2000;

thread_local! {
    static SPARE_BUFFERS: RefCell<Vec<ArrayBuffer>> = const { RefCell::new(Vec::new()) };
    static EXPIRY: RefCell<Option<Timeout>> = const { RefCell::new(None) };
}

/// What is left of an array.
struct Filling(Uint8Array);

impl Write for Filling {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.subarray(0, bytes.len() as u32).copy_from(bytes);
        self.0 = self.0.subarray(bytes.len() as u32, self.0.length());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn pack(message: &impl Serialize, length: u32) -> Uint8Array {
    let spare = SPARE_BUFFERS.with_borrow_mut(Vec::pop).filter(|buffer| buffer.byte_length() >= length);
    // Room that is never written costs nothing.
    let buffer = spare.unwrap_or_else(|| ArrayBuffer::new(2 * length));
    let bytes = Uint8Array::new_with_byte_offset_and_length(&buffer, 0, length);
    encode_into(message, BufWriter::new(Filling(bytes.clone())));
    bytes
}

fn post(helper: &JsValue, bytes: &Uint8Array, file: &JsValue) -> Result<(), JsValue> {
    scope().post_message_with_transfer(&Array::of3(helper, bytes, file), &Array::of1(&bytes.buffer()))
}

/// `length` is that of the encoded message. The page fills in a helper's own number.
pub(crate) fn send(
    helper: u32,
    message: &impl Serialize,
    length: u32,
    file: &JsValue,
) -> Result<(), JsValue> {
    post(&helper.into(), &pack(message, length), file)
}

/// `None` if it only brings a buffer back.
pub(crate) fn open(parcel: &Array) -> Option<Vec<u8>> {
    let bytes: Uint8Array = parcel.get(1).unchecked_into();
    if bytes.length() == 0 {
        keep(bytes.buffer());
        return None;
    }
    let message = bytes.to_vec();
    // Without it, the sender makes another.
    let _ = post(&parcel.get(0), &bytes.subarray(0, 0), &JsValue::NULL);
    Some(message)
}

fn keep(buffer: ArrayBuffer) {
    SPARE_BUFFERS.with_borrow_mut(|spare| spare.push(buffer));
    EXPIRY.set(Some(Timeout::new(KEPT_MILLIS, || drop(SPARE_BUFFERS.take()))));
}

#[cfg(test)]
mod tests {
    use hg_protocol::wire::{encode, encoded_length};
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn a_buffer_that_came_back_is_filled_again_if_it_is_large_enough() {
        let packed = |text_bytes: usize| {
            let message = (7_u8, "x".repeat(text_bytes), vec![300_u32; 5000]);
            let bytes = pack(&message, encoded_length(&message) as u32);
            assert_eq!(bytes.to_vec(), encode(&message));
            assert_eq!(open(&Array::of2(&0.into(), &bytes.subarray(0, 0))), None);
            bytes.buffer()
        };
        let [first, shorter, longer] = [100_000, 50, 900_000].map(packed);
        assert!(first == shorter && first != longer);
    }
}
