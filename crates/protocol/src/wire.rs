//! Messages as bytes. The format has no field names, so a message type cannot skip or flatten a field.

use std::io::Write;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The name of the `meta` tag in which `heapglass serve` gives the page its [`VERSION`].
pub const SERVER_TAG: &str = "heapglass-server";
/// It changes with any message.
pub const VERSION: &str = env!("PROTOCOL_HASH");

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("messages are plain values")
}

pub fn encoded_length(message: &impl Serialize) -> usize {
    postcard::serialize_with_flavor(message, postcard::ser_flavors::Size::default())
        .expect("messages are plain values")
}

/// `out` must have room for the [`encoded_length`].
pub fn encode_into(message: &impl Serialize, out: impl Write) {
    postcard::to_io(message, out).expect("messages are plain values");
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
