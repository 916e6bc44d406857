//! The real binary as a worker, on the stand-in or on the engine that `III_BIN` names.

#[path = "../support/mod.rs"]
mod support;

mod quickstart;
