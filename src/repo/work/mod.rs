//! The branches and worktrees of a run. Everything here runs git, and blocks.

mod base;
mod base_notes;
mod branch;
mod candidate;
mod check_tree;
mod conflicts;
mod furnishing;
mod gathering;
mod history;
mod nested;
mod own_change;
mod record;
mod repository;
mod worktree;

use std::env;
use std::process::Command;

pub use base::{BasePlace, Obstacle};
pub use base_notes::rewritten_bases;
pub use branch::Branch;
pub use candidate::{Candidate, Patch, TRAILER};
pub use check_tree::{CheckResult, CheckTree};
pub use history::Part;
pub use own_change::{OwnChange, Size};
pub use repository::{Layout, Repository, Tips, plain_name};
pub use worktree::Worktree;

use super::command::REDIRECTING;

/// What `git -c` passes on. Codex would drop the `KEY` variables of git's other way.
const SETTINGS: &str = "GIT_CONFIG_PARAMETERS";
/// Nobody is there to give a passphrase, and a repack would be killed with the agent.
const IN_A_WORKTREE: &str = "'commit.gpgSign=false' 'tag.gpgSign=false' 'core.logAllRefUpdates=true' 'gc.auto=0' 'maintenance.auto=false'";

/// Keeps the git of an agent, or of `prepare`, to the folder that it starts in, and gives both
/// the same package caches.
pub fn set_environment(command: &mut Command, is_in_worktree: bool) {
    for name in REDIRECTING {
        command.env_remove(name);
    }
    if is_in_worktree {
        let inherited = env::var(SETTINGS).unwrap_or_default();
        command.env(SETTINGS, format!("{inherited} {IN_A_WORKTREE}").trim_start());
        command.envs(crate::sandbox::cache_variables());
    }
}
