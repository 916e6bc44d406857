//! Runs the real binary in a project folder of its own.
#![allow(dead_code, reason = "each test binary uses its own part")]

mod project;
mod serve;

#[allow(unused_imports, reason = "each test binary uses its own part")]
pub use {project::Project, serve::Serve};

/// A refused call.
#[derive(Debug, Clone, PartialEq, serde::Deserialize)]
pub struct Failure {
    pub code: String,
    pub message: String,
}
