//! Whom `serve` lets in, and what its tabs share. The page's own tests run against it too.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use hg_protocol::wire::{decode, encode};
use hg_protocol::{Event, Phase, Request, Session};
use tempfile::TempDir;
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

use crate::run::{fixture, heapglass};

const DUMP: &str = "jdk21-g1/heap.hprof.gz";

fn site(page: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("index.html", page), ("boot.js", "// boot"), ("other.hprof", "private")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

struct Served {
    child: Child,
    host: String,
    token: String,
}

impl Served {
    fn start() -> Served {
        let site = site(r#"<meta name="heapglass-server" content="">"#);
        let mut command = Command::new(env!("CARGO_BIN_EXE_heapglass"));
        command.args(["serve", &fixture(DUMP), "--port", "0", "--site"]).arg(site.path());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let ["http:", "", host, token, ""] = address.split('/').collect::<Vec<_>>()[..] else {
            panic!("{address}")
        };
        assert!(host.starts_with("127.0.0.1:") && token.len() == 32);
        Served { child, host: host.into(), token: token.into() }
    }

    fn status(&self, path: &str, headers: &str) -> u16 {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response[9..12].parse().unwrap()
    }

    fn tab(&self, token: &str, origin: &str) -> Option<Tab> {
        let mut request = format!("ws://{}/{token}/socket", self.host).into_client_request().unwrap();
        request.headers_mut().insert("Origin", origin.parse().unwrap());
        tungstenite::client(request, TcpStream::connect(&self.host).unwrap())
            .ok()
            .map(|(socket, _)| Tab(socket))
    }

    fn own_tab(&self) -> Tab {
        self.tab(&self.token, &format!("http://{}", self.host)).unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

struct Tab(WebSocket<TcpStream>);

impl Tab {
    /// The session that the request ends with.
    fn send(&mut self, request: Request) -> Session {
        self.0.send(Message::binary(encode(&request))).unwrap();
        loop {
            match (decode(&self.0.read().unwrap().into_data()), &request) {
                (Some(Event::Opened { session, .. } | Event::Analysed { session, .. }), _) => return session,
                (Some(Event::Changed(session)), Request::HideValues(_) | Request::Close(_)) => {
                    return session;
                }
                _ => {}
            }
        }
    }
}

#[test]
fn only_its_own_page_with_the_token_is_let_in() {
    let served = Served::start();
    let Served { host, token, .. } = &served;
    let own = format!("Host: {host}");
    for (path, headers, status) in [
        (format!("/{token}/"), own.clone(), 200),
        (format!("/{token}/boot.js"), "Host: localhost:9000\r\nOrigin: http://localhost:9000".into(), 200),
        (format!("/{token}"), own.clone(), 303),
        ("/".into(), own.clone(), 403),
        ("/boot.js".into(), own.clone(), 403),
        (format!("/{}/", "0".repeat(32)), own.clone(), 403),
        (format!("/{token}/"), "Host: example.com".into(), 403),
        (format!("/{token}/"), "Host: 127.0.0.1.example.com".into(), 403),
        (format!("/{token}/"), format!("{own}\r\nOrigin: http://example.com"), 403),
        (format!("/{token}/other.hprof"), own.clone(), 404),
        (format!("/{token}/../{token}/boot.js"), own.clone(), 404),
    ] {
        assert_eq!(served.status(&path, &headers), status, "{path} {headers}");
    }
    assert!(served.tab("wrong", &format!("http://{host}")).is_none());
    assert!(served.tab(token, "http://127.0.0.1:1").is_none() && served.tab(token, "null").is_none());
    assert_ne!(*token, Served::start().token);
}

#[test]
fn tabs_keep_their_own_settings_and_outlive_each_other() {
    let served = Served::start();
    let [mut first, mut second] = [served.own_tab(), served.own_tab()];
    let dump = first.send(Request::Open).dumps.remove(0);
    assert!(first.send(Request::HideValues(true)).hides_values);
    assert!(first.send(Request::Analyse(dump.id)).dumps[0].has(Phase::ClassSizes));
    assert!(first.send(Request::Close(dump.file)).dumps.is_empty());
    first.0.send(Message::binary(vec![0xFF; 9])).unwrap();
    assert!(std::iter::repeat_with(|| first.0.read()).take(100).any(|message| message.is_err()));

    for tab in [&mut second, &mut served.own_tab()] {
        assert!(!tab.send(Request::Open).hides_values);
        assert!(tab.send(Request::Analyse(dump.id)).dumps[0].has(Phase::Dominators));
    }
}

#[test]
fn it_says_what_it_lacks() {
    let older = site("<title>Heapglass</title>");
    let good = site(r#"<meta name="heapglass-server" content="">"#);
    let [older, good] = [&older, &good].map(|site| site.path().to_str().unwrap());
    for (arguments, words) in [
        (&[&*fixture(DUMP)][..], "cargo xtask dist"),
        (&[&fixture(DUMP), "--site", older], "another version"),
        (&["missing.hprof", "--site", good, "--port", "0"], "missing.hprof cannot be read"),
    ] {
        let outcome = heapglass(&[&["serve"], arguments].concat());
        assert!(
            outcome.status == 1 && outcome.stdout.is_empty() && outcome.stderr.contains(words),
            "{}",
            outcome.stderr
        );
    }
}
