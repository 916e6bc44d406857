//! Plays an agent's host against the real `kanban mcp`.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde_json::{Value, json};

use super::PATIENCE;

pub struct Host {
    server: Child,
    messages: Receiver<Value>,
    early: HashMap<u64, Value>,
    requests: u64,
}

impl Host {
    pub fn start(mut command: Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = mpsc::channel();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        let mut host = Self { server, messages, early: HashMap::new(), requests: 0 };
        let client = json!({ "name": "test", "version": "1" });
        let id = host.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        host.result(id);
        host.send(json!({ "method": "notifications/initialized" }));
        host
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.send_line(&message.to_string());
    }

    pub fn send_line(&mut self, line: &str) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> u64 {
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": params }));
        self.requests
    }

    pub fn next_message(&mut self) -> Value {
        self.messages.recv_timeout(PATIENCE).unwrap()
    }

    pub fn result(&mut self, id: u64) -> Value {
        while !self.early.contains_key(&id) {
            let mut message = self.next_message();
            self.early.extend(message["id"].as_u64().map(|id| (id, message["result"].take())));
        }
        self.early.remove(&id).unwrap()
    }

    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Value {
        let id = self.begin(tool, arguments);
        self.result(id)
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        data(&self.try_call(tool, arguments))
    }

    /// The whole of a reply that is cut, by passing where each part ends as `argument`.
    pub fn read_in_parts(&mut self, tool: &str, mut arguments: Value, argument: &str) -> Value {
        let (mut whole, mut next) = (String::new(), Some(0));
        while let Some(start) = next {
            arguments[argument] = json!(start);
            let result = self.try_call(tool, arguments.clone());
            assert!(result.to_string().len() < 40_000);
            let lines: Vec<&str> = text(&result).lines().skip(usize::from(start > 0)).collect();
            whole += lines[0];
            let end = |cut: &&str| cut.split(['=', '.']).nth(2).unwrap().parse::<usize>().unwrap();
            next = lines.get(1).map(end);
        }
        serde_json::from_str(&whole).unwrap()
    }

    #[track_caller]
    pub fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.try_call(tool, arguments);
        assert_eq!(result["isError"], true, "{result}");
        text(&result).into()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

pub fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}

#[track_caller]
pub fn data(result: &Value) -> Value {
    assert_ne!(result["isError"], true, "{result}");
    serde_json::from_str(text(result)).unwrap()
}
