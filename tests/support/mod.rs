//! Runs the real binary in a project folder of its own, alone or on an engine.
//!
//! ```ignore
//! let (project, engine) = (Project::new(), Engine::start());
//! let _worker = Worker::start(&project, &engine);
//! engine.client().call("kanban::ticket::create", json!({ "title": "Hello" }));
//! ```
#![allow(dead_code, reason = "the benchmark uses only a part")]

pub mod boards;
mod client;
mod engine;
mod listener;
pub mod mcp_host;
mod modern;
mod process;
mod project;
mod prose;
mod relay;
mod seeding;
mod serve;
mod stand_in;
mod waiting;
mod wire;
mod worker;

#[allow(unused_imports, reason = "the benchmark uses only a part")]
pub use {
    client::{Client, Delivery, Pending, Subscription},
    engine::Engine,
    listener::Listener,
    modern::{ModernWorker, Observation},
    process::Process,
    project::{Project, program},
    prose::Prose,
    relay::Relay,
    serve::{Events, Serve, log_in, stranger},
    stand_in::Release,
    waiting::{PATIENCE, eventually, until},
    worker::Worker,
};

/// One field of each row, as a JSON list to compare with.
#[track_caller]
pub fn pluck(rows: &serde_json::Value, field: &str) -> serde_json::Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

/// A refused call.
#[derive(Debug, Clone, PartialEq, serde::Deserialize)]
pub struct Failure {
    pub code: String,
    pub message: String,
    #[serde(default)]
    pub details: serde_json::Value,
}

#[track_caller]
pub fn assert_mentions(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "{phrase:?} is missing from: {text}");
}
