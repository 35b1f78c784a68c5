//! Messages as bytes. The format has no field names, so a message type cannot skip or flatten a field.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The name of the `meta` tag in which `heapglass serve` gives the page its [`VERSION`].
pub const SERVER_TAG: &str = "heapglass-server";
/// It changes with any message.
pub const VERSION: &str = env!("PROTOCOL_HASH");

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("messages are plain values")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
