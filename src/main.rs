//! A kanban board for AI agents and the people who direct them.
//!
//! `docs/architecture.md` explains the modules and which may use which.

#![cfg_attr(not(unix), allow(dead_code, reason = "much of each module is for the runner"))]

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
mod executable;
mod files;
mod home;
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

/// With a large board in memory, the system's allocator takes a quarter of a list's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if env::var_os(engine::NO_TRACE_PAYLOADS).is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { env::set_var(engine::NO_TRACE_PAYLOADS, "1") };
    }
    #[cfg(all(target_env = "gnu", target_os = "linux", target_feature = "crt-static"))]
    use_built_in_look_ups();
    executable::hold();
    cli::run()
}

/// A static glibc would load the modules that `/etc/nsswitch.conf` names, and crashes in those of
/// another version. It has these two built in.
#[cfg(all(target_env = "gnu", target_os = "linux", target_feature = "crt-static"))]
fn use_built_in_look_ups() {
    use std::ffi::{c_char, c_int};
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
        // SAFETY: both are C strings that last, and no other thread exists yet.
        unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
    }
}
