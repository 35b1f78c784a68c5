//! Serves the built site on loopback, with no more than any static host would add.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response, Server};

use crate::shell::say;

pub(crate) fn serve(site: &Path, port: u16) -> Result<()> {
    let server = Server::http(("127.0.0.1", port))
        .map_err(|error| anyhow!("cannot listen on port {port}: {error}; try --port"))?;
    say(format!("Serving on http://{}/ until Ctrl-C", server.server_addr()));
    for request in server.incoming_requests() {
        let name = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
        let name = if name.is_empty() { "index.html" } else { name };
        // The site is one flat folder. Only its own entries are served, so no path can lead out of it.
        let entry = fs::read_dir(site)?.flatten().find(|entry| entry.file_name() == name);
        let content_type = match name.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("js") => "text/javascript",
            Some("css") => "text/css",
            Some("wasm") => "application/wasm",
            Some("svg") => "image/svg+xml",
            _ => "application/octet-stream",
        };
        let header = Header::from_bytes("Content-Type", content_type).expect("it is ASCII");
        // A browser that hangs up early is no reason to stop.
        let _ = match entry.and_then(|entry| File::open(entry.path()).ok()) {
            Some(file) => request.respond(Response::from_file(file).with_header(header)),
            None => request.respond(Response::empty(404)),
        };
    }
    Ok(())
}
