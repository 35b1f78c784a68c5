//! Small services of the browser.

use gloo::timers::future::TimeoutFuture;
use gloo::utils::{document, window};
use hg_protocol::Problem;
use js_sys::Promise;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlAnchorElement;

/// Resolves once what has been rendered is on screen. In a hidden tab, that is when it is shown.
pub(crate) async fn painted() {
    let frame = Promise::new(&mut |resolve, _| drop(window().request_animation_frame(&resolve)));
    let _ = JsFuture::from(frame).await;
    TimeoutFuture::new(0).await;
}

pub(crate) async fn copy(text: &str) -> Result<(), Problem> {
    let clipboard = window().navigator().clipboard();
    if clipboard.is_undefined() || JsFuture::from(clipboard.write_text(text)).await.is_err() {
        return Err(Problem::new("The browser did not allow copying. It does on HTTPS and on localhost."));
    }
    Ok(())
}

pub(crate) fn save(name: &str, media_type: &str, text: &str) {
    save_blob(name, gloo::file::Blob::new_with_options(text, Some(media_type)));
}

pub(super) fn save_pieces(name: &str, pieces: Vec<gloo::file::Blob>) {
    let pieces: js_sys::Array = pieces.into_iter().map(web_sys::Blob::from).collect();
    if let Ok(whole) = web_sys::Blob::new_with_blob_sequence(&pieces) {
        save_blob(name, whole.into());
    }
}

pub(crate) fn save_blob(name: &str, blob: gloo::file::Blob) {
    let url = gloo::file::ObjectUrl::from(blob);
    if let Ok(link) = document().create_element("a").map(JsCast::unchecked_into::<HtmlAnchorElement>) {
        link.set_href(&url);
        link.set_download(name);
        link.click();
    }
    // The download starts in its own time, and needs the URL until then.
    gloo::timers::callback::Timeout::new(60_000, || drop(url)).forget();
}

pub(crate) fn local_time(epoch_millis: u64) -> String {
    let date = js_sys::Date::new(&(epoch_millis as f64).into());
    let year = date.get_full_year();
    let month = date.get_month() + 1;
    let day = date.get_date();
    let [hours, minutes, seconds] = [date.get_hours(), date.get_minutes(), date.get_seconds()];
    format!("{year}-{month:02}-{day:02} {hours:02}:{minutes:02}:{seconds:02}")
}
