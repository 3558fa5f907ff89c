//! What is kept of an agent's games. The tools are tested through a real client, in Python.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use super::*;

struct Caller {
    server: Child,
    replies: BufReader<ChildStdout>,
}

impl Caller {
    fn start(scratch: &Scratch) -> Self {
        let mut command =
            scratch.command(&format!("mcp house:turtle --out cup {SHORT_GAMES}"), &[]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut caller = Self { server, replies };
        let client = json!({ "name": "test", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        caller.request("initialize", hello);
        caller.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        caller
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> String {
        let reply = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        reply["result"]["content"][0]["text"].as_str().unwrap().into()
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

#[test]
fn an_agents_game_outlives_a_kill_and_has_a_whole_transcript() {
    let scratch = Scratch::new();
    let mut caller = Caller::start(&scratch);
    let first = caller.call("new_game", json!({}));
    let front = first.split("(armies)\n- ").nth(1).unwrap().split(" (").next().unwrap();
    let plan = json!({ "memo": "my secret memo", "deploy": [{ "territory": front, "armies": 1 }] });
    let second = caller.call("play", plan.clone());
    assert_contains(&second, "It is round 2");
    assert_contains(&second, "my secret memo");
    drop(caller);

    let mut caller = Caller::start(&scratch);
    let resumed = caller.call("new_game", json!({}));
    assert!(resumed.ends_with(&second), "{resumed}");
    assert_contains(&caller.call("resign", json!({})), "The game is over");
    drop(caller);

    scratch.assert_all_recorded(1);
    assert_eq!(faults(&scratch.games()[0]), ["resigned", "-"]);
    let rows = scratch.transcripts();
    assert_eq!(rows.len(), 2);
    assert!(first.starts_with(rows[0]["instructions"].as_str().unwrap()));
    assert!(first.ends_with(rows[0]["request"].as_str().unwrap()));
    assert_eq!(rows[0]["answer"], plan.to_string());
    assert_eq!([&rows[1]["request"], &rows[1]["answer"]], [second.as_str(), "resign"]);
    let shared = scratch.run("replay export cup/replays/000001.replay --to -", &[]).ok();
    assert!(!shared.contains("my secret"));
}
