//! The branches and worktrees of a run. Everything here runs git, and blocks.

mod base;
mod base_notes;
mod branch;
mod candidate;
mod check_tree;
mod comparison;
mod conflicts;
mod furnishing;
mod gathering;
mod history;
mod nested;
mod own_change;
mod record;
mod remote;
mod repository;
mod rounds;
mod starting_over;
mod taking_over;
mod touched;
mod worktree;

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;

pub use base::{BasePlace, Obstacle};
pub use base_notes::rewritten_bases;
pub use branch::{Branch, unique_name};
pub use candidate::{Candidate, Patch};
pub use check_tree::{CheckResult, CheckTree};
pub use comparison::{ComparedFile, Comparison, Replacement, Version};
pub use furnishing::script_words;
pub use history::Part;
pub use own_change::{OwnChange, Size};
pub use remote::Remote;
pub use repository::{Layout, Repository, Tips, fit_git, plain_name};
pub use taking_over::Handover;
pub use touched::TouchedFile;
pub use worktree::Worktree;

use super::command::REDIRECTING;

/// What `git -c` passes on. Codex would drop the `KEY` variables of git's other way.
const SETTINGS: &str = "GIT_CONFIG_PARAMETERS";
/// Nobody is there to give a passphrase, and a repack would be killed with the agent.
const IN_A_WORKTREE: [(&str, &str); 5] = [
    ("commit.gpgSign", "false"),
    ("tag.gpgSign", "false"),
    ("core.logAllRefUpdates", "true"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
];
const COUNT: &str = "GIT_CONFIG_COUNT";

/// Keeps the git of an agent, or of `prepare`, to the folder that it starts in, and gives both
/// the same package caches.
pub fn set_environment(command: &mut Command, is_in_worktree: bool) {
    for name in REDIRECTING {
        command.env_remove(name);
    }
    if is_in_worktree {
        let inherited = env::var(SETTINGS).unwrap_or_default();
        command.envs(crate::sandbox::cache_variables());
        let own = IN_A_WORKTREE.iter().map(|(name, value)| format!("'{name}={value}'")).join(" ");
        command.env(SETTINGS, format!("{inherited} {own}").trim_start());
    }
}

/// The same settings in git's other way, since Claude Code's sandbox overwrites the first. Git is
/// also to ignore the patterns in the file `exclusions`.
pub fn set_counted_settings(command: &mut Command, is_in_worktree: bool, exclusions: &Path) {
    let mut count = env::var(COUNT).ok().and_then(|count| count.parse().ok()).unwrap_or(0_usize);
    let own = IN_A_WORKTREE
        .iter()
        .filter(|_| is_in_worktree)
        .map(|(name, value)| (*name, OsStr::new(value)));
    for (name, value) in own.chain([("core.excludesFile", exclusions.as_os_str())]) {
        command
            .env(format!("GIT_CONFIG_KEY_{count}"), name)
            .env(format!("GIT_CONFIG_VALUE_{count}"), value);
        count += 1;
    }
    command.env(COUNT, count.to_string());
}
