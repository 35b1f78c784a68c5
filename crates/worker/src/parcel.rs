//! A helper's long replies. They go by way of the page, since Firefox is slow to pass them from worker to
//! worker. The lead sends each buffer back, since new memory takes longer to get than to fill.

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

/// In a helper. `length` is that of the encoded message.
pub(crate) fn send(message: &impl Serialize, length: u32) -> Result<(), JsValue> {
    let bytes = pack(message, length);
    scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer()))
}

/// In the lead, with the message that brought the parcel.
pub(crate) fn send_back(message: &Array) {
    let buffer = message.get(1).unchecked_into::<Uint8Array>().buffer();
    // Without it, the helper makes another.
    let _ = scope().post_message_with_transfer(message, &Array::of1(&buffer));
}

/// In a helper.
pub(crate) fn take_back(bytes: Uint8Array) {
    SPARE_BUFFERS.with_borrow_mut(|spare| spare.push(bytes.buffer()));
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
            take_back(bytes.clone());
            bytes.buffer()
        };
        let [first, shorter, longer] = [100_000, 50, 900_000].map(packed);
        assert!(first == shorter && first != longer);
    }
}
