//! The worker's global scope, and JavaScript's ways made fit for Rust.

use std::io;

use js_sys::{Array, Promise, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{DedicatedWorkerGlobalScope, DomException, MessageChannel, MessagePort};

pub(crate) fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// The lead's to its helpers, or a helper's to the lead. `web/boot.js` puts them here.
pub(crate) fn ports() -> Vec<MessagePort> {
    let ports = Reflect::get(&scope(), &"ports".into()).unwrap_or_default();
    Array::from(&ports).iter().map(JsCast::unchecked_into).collect()
}

pub(crate) fn io_error(error: JsValue) -> io::Error {
    io::Error::other(match error.dyn_ref::<DomException>().map(DomException::name).as_deref() {
        Some("NotFoundError") => "the file is gone, or is a folder".into(),
        Some("NotReadableError") => "the file has changed or is no longer allowed to be read".into(),
        Some("QuotaExceededError") => "the browser's storage is full".into(),
        _ => String::from(error.unchecked_into::<js_sys::Error>().message()),
    })
}

pub(crate) async fn settled<T: JsCast>(promise: Promise) -> io::Result<T> {
    JsFuture::from(promise).await.map(JsCast::unchecked_into).map_err(io_error)
}

/// Lets waiting messages in. A timer would do, but costs 4 ms when repeated.
pub(crate) async fn take_turn() {
    let Ok(channel) = MessageChannel::new() else { return };
    let received = Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    if channel.port2().post_message(&JsValue::NULL).is_ok() {
        let _ = JsFuture::from(received).await;
    }
    channel.port1().close();
}

pub(crate) fn memory_bytes() -> u64 {
    let memory: js_sys::WebAssembly::Memory = wasm_bindgen::memory().unchecked_into();
    u64::from(memory.grow(0)) << 16
}

/// Of a message, which is a typed array.
pub(crate) fn bytes(message: JsValue) -> Vec<u8> {
    message.unchecked_into::<js_sys::Uint8Array>().to_vec()
}

/// A typed array. Unlike the constructor's own binding, this lives through a lack of memory.
pub(crate) fn new_array<T: JsCast>(kind: &str, length: u32) -> Option<T> {
    let constructor = Reflect::get(&js_sys::global(), &kind.into()).ok()?;
    Reflect::construct(constructor.unchecked_ref::<js_sys::Function>(), &Array::of1(&length.into()))
        .ok()
        .map(JsCast::unchecked_into)
}
