//! The little of JSON-RPC that Codex's app server and the Agent Client Protocol need.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::{Outbox, remember, text};

const METHOD_NOT_FOUND: i64 = -32601;

/// Remembers the method of each request, so that its response is known by that.
#[derive(Default)]
pub struct Rpc {
    count: u64,
    open: VecDeque<(u64, &'static str)>,
}

pub enum Message<'a> {
    Response { method: &'static str, outcome: Result<&'a Value, &'a Value> },
    Request { id: &'a Value, method: &'a str, params: &'a Value },
    Notification { method: &'a str, params: &'a Value },
}

impl Rpc {
    pub fn request(&mut self, method: &'static str, params: Value, out: &mut Outbox) {
        self.count += 1;
        remember(&mut self.open, (self.count, method));
        out.messages.push(
            json!({ "jsonrpc": "2.0", "id": self.count, "method": method, "params": params }),
        );
    }

    pub fn read<'a>(&mut self, message: &'a Value) -> Option<Message<'a>> {
        let (id, params) = (&message["id"], &message["params"]);
        match message["method"].as_str() {
            Some(method) if id.is_null() => Some(Message::Notification { method, params }),
            Some(method) => Some(Message::Request { id, method, params }),
            None => {
                let (_, method) =
                    self.open.remove(self.open.iter().position(|(own, _)| id == own)?)?;
                let error = &message["error"];
                let outcome = if error.is_null() { Ok(&message["result"]) } else { Err(error) };
                Some(Message::Response { method, outcome })
            }
        }
    }
}

pub fn notify(method: &str, params: Value, out: &mut Outbox) {
    out.messages.push(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
}

pub fn respond(id: &Value, result: Value, out: &mut Outbox) {
    out.messages.push(json!({ "jsonrpc": "2.0", "id": id, "result": result }));
}

/// Otherwise the host would wait for ever.
pub fn decline_unknown(id: &Value, out: &mut Outbox) {
    let error = json!({ "code": METHOD_NOT_FOUND, "message": "Nobody is here to answer this. Use the board's tool ask." });
    out.messages.push(json!({ "jsonrpc": "2.0", "id": id, "error": error }));
}

pub fn error_words(method: &str, error: &Value) -> String {
    format!("{method} failed: {}", text(&error["message"]))
}
