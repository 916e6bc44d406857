//! The commands that agents and people run, through the real binary.

mod ask;
mod harness;
mod hook;
mod progress;
mod scripted;
mod setup;
mod setup_iii;
#[cfg(unix)]
mod skill;
#[path = "../support/mod.rs"]
mod support;
mod wait;
