//! The real binary with no engine: `kanban serve`, `kanban call`, and the board's files.

mod attachments;
mod batch;
mod call;
mod crashes;
mod events;
mod files;
mod limits;
mod routes;
mod settings;
mod starting;

use crate::support::Serve;
use serde_json::{Value, json};

#[track_caller]
fn create(serve: &Serve, title: &str) -> Value {
    serve.call("kanban::ticket::create", json!({ "title": title }))
}

#[track_caller]
fn comment(serve: &Serve, key: &str, body: &str) -> Value {
    serve.call("kanban::comment::create", json!({ "ticket_id": key, "body": body }))
}

#[track_caller]
fn get(serve: &Serve, key: &str) -> Value {
    serve.call("kanban::ticket::get", json!({ "id": key }))
}

#[track_caller]
fn info(serve: &Serve) -> Value {
    serve.call("kanban::config::info", json!({}))
}
