//! `mcp`, spoken to in plain JSON-RPC. `cargo xtask interop` has the official Python client do the same.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::run::{Saved, fixture, heapglass, items};

struct Assistant(Child, BufReader<ChildStdout>);

impl Assistant {
    fn start(flags: &[&str]) -> Assistant {
        let mut command = Command::new(env!("CARGO_BIN_EXE_heapglass"));
        let mut child =
            command.arg("mcp").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut assistant = Assistant(child, answers);
        let client = json!({ "name": "test", "version": "1" });
        assistant.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        assistant.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        assistant
    }

    fn send(&mut self, message: Value) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = &self.request("tools/call", json!({ "name": tool, "arguments": arguments }))["result"];
        let text = result["content"][0]["text"].as_str().unwrap_or("no such tool").into();
        if result["isError"] == false { Ok(text) } else { Err(text) }
    }
}

impl Drop for Assistant {
    fn drop(&mut self) {
        self.0.stdin.take();
        assert!(self.0.wait().unwrap().success() || std::thread::panicking());
    }
}

fn dump() -> String {
    fixture("jdk21-g1/heap.hprof.gz")
}

#[test]
fn its_pages_add_up_to_what_the_command_prints() {
    let mut assistant = Assistant::start(&["--values"]);
    let whole = heapglass(&["histogram", "--retained", &dump()]).stdout;
    let pages = (1..).map_while(|page| {
        assistant
            .call("histogram", json!({ "files": [dump()], "retained": true, "limit": 9999, "page": page }))
            .ok()
    });
    let pages = Vec::from_iter(pages);
    assert!(assistant.call("histogram", json!({ "files": [dump()] })).unwrap().lines().count() < 30);
    assert!(pages.len() > 3 && pages.iter().all(|page| page.len() < 8200));
    assert_eq!(pages.iter().map(|page| page.rsplit_once("\n[Page").unwrap().0).collect::<String>(), whole);
}

#[test]
fn values_are_hidden_unless_it_was_started_with_them() {
    let sql = r#"SELECT toString(s) FROM java.lang.String s WHERE toString(s) LIKE "Free.*" LIMIT 1"#;
    for (flags, shows) in [(&[][..], false), (&["--values"], true)] {
        let mut assistant = Assistant::start(flags);
        let mut call = |tool, mut arguments: Value| {
            arguments["files"] = json!([dump()]);
            assistant.call(tool, arguments)
        };
        for answer in
            [call("query", json!({ "sql": sql })), call("waste", json!({ "format": "json", "limit": 1 }))]
        {
            assert_eq!(answer.unwrap().contains("Free shipping"), shows);
        }
        assert_eq!(call("waste", json!({ "search": "Free" })).is_ok(), shows);
        assert!(call("leaks", json!({})).unwrap().contains("shop.SessionCache.SESSIONS"));
    }
}

#[test]
fn no_tool_writes_and_a_wrong_call_ends_nothing() {
    let mut assistant = Assistant::start(&[]);
    let tools = assistant.request("tools/list", json!({}));
    let tools = items(&tools["result"]["tools"]);
    assert_eq!(tools.len(), 13);
    assert!(tools.iter().all(|tool| tool["inputSchema"]["properties"]["files"]["type"] == "array"));
    let target = Saved::new(b"");
    for (tool, arguments, words) in [
        ("report", json!({ "files": [dump()], "to": *target }), "no such tool"),
        ("object", json!({ "files": [dump()], "at": "0x10", "save": *target }), "takes no `save`"),
        ("leaks", json!({ "files": ["-"] }), "must list the paths"),
        ("leaks", json!({ "files": ["--help"] }), "--help cannot be read"),
        ("histogram", json!({ "files": [dump()], "limit": "many" }), "invalid value 'many'"),
        ("query", json!({ "files": [dump()], "sql": "SELECT FROM" }), "error:"),
    ] {
        let complaint = assistant.call(tool, arguments).unwrap_err();
        assert!(complaint.contains(words), "{complaint}");
    }
    let piped = assistant.call("diff", json!({ "files": [dump(), dump()], "mapping": "-" }));
    assert!(piped.unwrap_or_else(|complaint| complaint).contains("carries the conversation"));
}

/// The packed file is first blanked with its size and time kept, so that only a kept analysis can answer.
#[test]
fn the_analysis_is_kept_until_the_file_changes() {
    let bytes = std::fs::read(dump()).unwrap();
    let file = Saved::new(&bytes);
    let mut assistant = Assistant::start(&[]);
    let mut leaks = || assistant.call("leaks", json!({ "files": [*file] }));
    let first = leaks().unwrap();
    let modified = file.0.as_file().metadata().unwrap().modified().unwrap();
    std::fs::write(&*file, vec![0; bytes.len()]).unwrap();
    file.0.as_file().set_modified(modified).unwrap();
    assert_eq!(leaks().unwrap(), first);
    std::fs::write(&*file, "").unwrap();
    assert!(leaks().unwrap_err().contains("is empty"));
}
