//! The commands that agents and people run, through the real binary.

mod ask;
#[cfg(unix)]
mod background;
#[cfg(unix)]
mod callers;
#[cfg(unix)]
mod demo;
#[cfg(unix)]
mod doctor;
mod exchange;
#[cfg(unix)]
mod finding;
mod harness;
mod hook;
#[cfg(unix)]
mod invitations;
#[cfg(unix)]
mod mcp;
#[cfg(unix)]
mod merging;
#[cfg(unix)]
mod notify;
#[cfg(unix)]
mod packaged;
mod people;
#[cfg(unix)]
mod privacy;
mod progress;
#[cfg(unix)]
mod recovery;
#[cfg(unix)]
mod run;
#[cfg(target_os = "linux")]
mod sandbox;
mod scripted;
mod setup;
mod setup_iii;
#[cfg(unix)]
mod skill;
#[cfg(not(unix))]
mod unix_only;
mod wait;
#[cfg(unix)]
mod workspace;
