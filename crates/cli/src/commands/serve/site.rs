//! The page's files, from inside the program or from a folder.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::path::Path;

use axum::body::Bytes;
use hg_protocol::wire::{SERVER_TAG, VERSION};

const INSIDE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/site.zip"));
const PAGE: &str = "index.html";
const NO_PAGE: &str = "This program was built without its page. Use one from a release, which has it inside. \
                       Or unpack `heapglass-site.zip` of the same version, or run `cargo xtask dist` in a \
                       checkout, and give that folder to --site.";

/// Only what a page is made of is ever read, so a dump that lies in the same folder is not.
fn media_type(name: &str) -> Option<&'static str> {
    Some(match name.rsplit_once('.')?.1 {
        "html" if name == PAGE => "text/html; charset=utf-8",
        "js" => "text/javascript",
        "css" => "text/css",
        "wasm" => "application/wasm",
        "svg" => "image/svg+xml",
        _ => return None,
    })
}

pub(super) struct Site(HashMap<String, Bytes>);

fn in_folder(folder: &Path) -> io::Result<HashMap<String, Bytes>> {
    let names = std::fs::read_dir(folder)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let names = names.filter(|name| media_type(name).is_some() && folder.join(name).is_file());
    names.map(|name| Ok((name.clone(), std::fs::read(folder.join(name))?.into()))).collect()
}

fn inside() -> io::Result<HashMap<String, Bytes>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(INSIDE))?;
    let file = |place| {
        let mut entry = archive.by_index(place)?;
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes)?;
        Ok((entry.name()?.rsplit('/').next().unwrap_or_default().into(), bytes.into()))
    };
    (0..zip::ZipArchive::new(Cursor::new(INSIDE))?.len()).map(file).collect()
}

impl Site {
    pub(super) fn load(folder: Option<&Path>) -> Result<Site, String> {
        let place = folder.map_or("This program".into(), |folder| folder.display().to_string());
        let files = match folder {
            None if INSIDE.is_empty() => return Err(NO_PAGE.into()),
            None => inside(),
            Some(folder) => in_folder(folder),
        };
        let mut files = files.map_err(|error| format!("{place} cannot be read: {error}."))?;
        let page =
            files.get_mut(PAGE).ok_or(format!("{place} has no {PAGE}, so it is not the page's folder."))?;
        let html = String::from_utf8_lossy(page);
        let tag = |version| format!(r#"name="{SERVER_TAG}" content="{version}""#);
        if !html.contains(&tag("")) {
            return Err(format!(
                "{place} has a page of another version of Heapglass, which cannot be served. Give --site \
                 that of this version."
            ));
        }
        *page = html.replace(&tag(""), &tag(VERSION)).into();
        Ok(Site(files))
    }

    /// With its media type.
    pub(super) fn file(&self, name: &str) -> Option<(&'static str, Bytes)> {
        let name = if name.is_empty() { PAGE } else { name };
        Some((media_type(name)?, self.0.get(name)?.clone()))
    }
}
