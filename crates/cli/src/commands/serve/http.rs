//! Lets in only the browser that has the token, gives it the page, and carries its messages.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{State, WebSocketUpgrade};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_TYPE, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS,
};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use futures::StreamExt;
use futures::channel::mpsc::UnboundedSender;
use hg_protocol::wire::decode;

use super::site::Site;
use super::tabs::{Tab, TabsEnd};

/// The longest request is a query's text.
const MOST_REQUEST_BYTES: usize = 16 << 20;
/// Tunnels close a connection on which nothing is sent.
const PING_EVERY: Duration = Duration::from_secs(20);

pub(super) struct Door {
    pub(super) token: String,
    pub(super) site: Site,
    pub(super) arrivals: UnboundedSender<Tab>,
}

pub(super) fn listen(listener: TcpListener, door: Door) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        use axum::serve::ListenerExt;
        let listener =
            tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(
            listener,
            axum::Router::new().fallback(axum::routing::get(answer)).with_state(Arc::new(door)),
        )
        .await
    })
}

/// Any port will do, since a tunnel has its own. Another name is some other site's, made to point here.
fn is_from_own_page(headers: &HeaderMap) -> bool {
    let Some(host) = headers.get(HOST).and_then(|host| host.to_str().ok()) else { return false };
    let is_loopback = |host: Authority| ["127.0.0.1", "localhost", "[::1]"].contains(&host.host());
    !host.contains('@')
        && host.parse().is_ok_and(is_loopback)
        && headers.get(ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
}

/// It takes as long wherever the two differ.
fn is_token(given: &str, token: &str) -> bool {
    given.len() == token.len()
        && given.bytes().zip(token.bytes()).fold(0, |differ, (a, b)| differ | (a ^ b)) == 0
}

async fn answer(
    State(door): State<Arc<Door>>,
    headers: HeaderMap,
    uri: Uri,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    let mut steps = uri.path().splitn(3, '/').skip(1);
    if !is_from_own_page(&headers) {
        let words = "Heapglass answers only its own page, at 127.0.0.1 or localhost.\n";
        return (StatusCode::FORBIDDEN, words).into_response();
    } else if !steps.next().is_some_and(|given| is_token(given, &door.token)) {
        let words = "Open the whole address that `heapglass serve` printed. It is new at each start.\n";
        return (StatusCode::FORBIDDEN, words).into_response();
    }
    let Some(name) = steps.next() else { return Redirect::to(&format!("/{}/", door.token)).into_response() };
    match (name, upgrade, door.site.file(name)) {
        ("socket", Ok(upgrade), _) => upgrade
            .max_message_size(MOST_REQUEST_BYTES)
            .on_upgrade(async move |socket| carry(socket, &door).await),
        (.., Some((media_type, bytes))) => {
            let headers = [
                (CONTENT_TYPE, media_type),
                (CACHE_CONTROL, "no-store"),
                (REFERRER_POLICY, "same-origin"),
                (X_CONTENT_TYPE_OPTIONS, "nosniff"),
                (X_FRAME_OPTIONS, "DENY"),
            ];
            (headers, bytes).into_response()
        }
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

/// Until either side ends, or the page says something that is no request.
async fn carry(mut socket: WebSocket, door: &Door) {
    let (tab, TabsEnd { requests, mut events, backlog }) = Tab::new();
    let mut pings = tokio::time::interval_at(tokio::time::Instant::now() + PING_EVERY, PING_EVERY);
    let mut is_open = door.arrivals.unbounded_send(tab).is_ok();
    while is_open {
        is_open = tokio::select! {
            message = socket.recv() => match message {
                Some(Ok(Message::Binary(bytes))) => {
                    decode(&bytes).is_some_and(|request| requests.unbounded_send(request).is_ok())
                }
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => true,
                _ => false,
            },
            Some(event) = events.next() => {
                backlog.take_off(event.len());
                socket.send(Message::Binary(event.into())).await.is_ok()
            }
            _ = pings.tick() => socket.send(Message::Ping(Default::default())).await.is_ok(),
        };
    }
}
