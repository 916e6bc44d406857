//! A kanban board for AI agents and the people who direct them.
//!
//! `docs/architecture.md` explains the modules and which may use which.

mod agent;
mod api;
mod app;
mod assets;
mod board;
mod cli;
mod client;
mod engine;
mod error;
mod events;
mod exchange;
mod files;
mod logs;
mod notifications;
mod owner;
#[cfg(unix)]
mod processes;
mod project;
mod repo;
#[cfg(unix)]
mod runner;
#[cfg(unix)]
mod sandbox;
mod serve;
mod settings;
mod setup;
mod store;
#[cfg(test)]
mod tests;
mod text;
mod tokens;
mod watch;
mod yaml;

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    if env::var_os(engine::NO_TRACE_PAYLOADS).is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { env::set_var(engine::NO_TRACE_PAYLOADS, "1") };
    }
    cli::run()
}
