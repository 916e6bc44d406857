//! Runs the real binary in a project folder of its own, alone or on an engine.
//!
//! ```ignore
//! let (project, engine) = (Project::new(), Engine::start());
//! let _worker = Worker::start(&project, &engine);
//! engine.client().call("kanban::ticket::create", json!({ "title": "Hello" }));
//! ```
#![allow(dead_code, reason = "each test binary uses its own part")]

mod client;
mod engine;
mod listener;
mod process;
mod project;
mod relay;
mod serve;
mod stand_in;
mod waiting;
mod wire;
mod worker;

#[allow(unused_imports, reason = "each test binary uses its own part")]
pub use {
    client::{Client, Delivery, Pending, Subscription},
    engine::Engine,
    process::Process,
    project::Project,
    relay::Relay,
    serve::Serve,
    stand_in::Release,
    waiting::{PATIENCE, eventually, until},
    worker::Worker,
};

/// A refused call.
#[derive(Debug, Clone, PartialEq, serde::Deserialize)]
pub struct Failure {
    pub code: String,
    pub message: String,
}
