//! The real binary as a worker, on the stand-in or on the engine that `III_BIN` names.

mod attachments;
mod batch;
mod calls;
mod configuration;
mod connection;
mod console;
mod dropped_replies;
mod lifecycle;
mod observers;
mod rig;
mod soak;
#[cfg(target_os = "linux")]
mod sockets;
mod team;
mod traces;
mod triggers;
