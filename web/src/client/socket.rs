//! The way to an engine that `heapglass serve` runs.

use gloo::utils::{document, window};
use hg_protocol::Problem;
use hg_protocol::wire::{SERVER_TAG, VERSION};
use web_sys::{BinaryType, Url, WebSocket};

fn server_version() -> Option<String> {
    let tag = document().query_selector(&format!("meta[name={SERVER_TAG}]")).ok()??;
    tag.get_attribute("content").filter(|version| !version.is_empty())
}

/// Whether the files and the engine are on a server, and not in this tab.
pub(crate) fn is_served() -> bool {
    thread_local!(static IS_SERVED: bool = server_version().is_some());
    IS_SERVED.with(|is_served| *is_served)
}

pub(super) fn lost() -> Problem {
    Problem::new(
        "The connection to `heapglass serve` is lost. If it still runs, and so does any `ssh -L` or `kubectl \
         port-forward`, reload this page. If it was started again, open the new address that it printed.",
    )
}

pub(super) fn connect() -> Result<WebSocket, Problem> {
    if server_version().as_deref() != Some(VERSION) {
        return Err(Problem::new(
            "This page is of another version of Heapglass than the `heapglass serve` that gave it. Give \
             `--site` the page of that same version, or use a release, which has its page inside.",
        ));
    }
    let address = window().location().href().and_then(|page| Url::new_with_base("socket", &page));
    let socket = address.and_then(|address| WebSocket::new(&address.href().replacen("http", "ws", 1)));
    socket.inspect(|socket| socket.set_binary_type(BinaryType::Arraybuffer)).map_err(|_| lost())
}
