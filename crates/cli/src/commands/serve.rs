//! `heapglass serve`

mod http;
mod site;
mod tabs;

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use hg_protocol::Problem;

use crate::arguments::{Format, Serve};
use crate::input::files::Opening;
use crate::output::{self, Failure};
use site::Site;

/// It is tried first, so that a tunnel can stay up from one start to the next.
const USUAL_PORT: u16 = 7090;

fn failure(message: String) -> Failure {
    Failure::NoAnswer(vec![Problem::new(message)], Format::Table)
}

pub(crate) fn run(arguments: &Serve) -> Result<(), Failure> {
    let site = Site::load(arguments.site.as_deref()).map_err(failure)?;
    let port = arguments.port.unwrap_or(USUAL_PORT);
    let addresses =
        [port, arguments.port.unwrap_or(0)].map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let listener = TcpListener::bind(&addresses[..]).map_err(|error| {
        failure(format!("Port {port} cannot be listened on: {error}. `--port 0` takes a free one."))
    })?;
    let port = listener.local_addr()?.port();
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|error| failure(format!("No token can be made: {error}.")))?;
    let token = format!("{:032x}", u128::from_le_bytes(secret));

    arguments.resources.take();
    let (engine, problems) =
        Opening { keeps_copies: true, index: arguments.index.as_deref() }.open(&arguments.files)?;
    if engine.session().files.is_empty() {
        return Err(Failure::NoAnswer(problems, Format::Table));
    }
    let mut out = output::stdout();
    writeln!(out, "http://127.0.0.1:{port}/{token}/")?;
    out.flush()?;
    output::warn(&problems);
    output::say(&format!(
        "Open that address. Whoever has it can read the files, until Ctrl-C. From another machine, first run \
         `ssh -L {port}:127.0.0.1:{port} HOST` or `kubectl port-forward POD {port}` there."
    ));

    let (arrivals, arrived) = futures::channel::mpsc::unbounded();
    let listening = std::thread::spawn(move || http::listen(listener, http::Door { token, site, arrivals }));
    tabs::serve_all(&engine, arrived);
    let outcome = listening.join().expect("a panic ends the process");
    outcome.map_err(|error| failure(format!("The server has stopped: {error}.")))
}
