//! What the board has to know of the project's files, for work on a branch.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use super::own_command;
use crate::board::rules::landing::Way;
use crate::board::sharing::LandBy;
use crate::board::work::WorkFacts;
use crate::project::Project;
use crate::{repo, settings};

/// What cannot be told here is left to the queue, which says what is wrong.
pub fn way(root: &Path, facts: &WorkFacts) -> Way {
    let WorkFacts { branch, base, head, landed, share, .. } = facts;
    if facts.lands_on_remote() {
        return Way::Queue;
    }
    if share.as_ref().is_some_and(|share| share.land == LandBy::Off) || is_off(root) {
        return Way::ByHand;
    }
    let is_needless = match (landed.as_ref().or(head.as_ref()), base, branch) {
        (Some(commit), Some(base), _) => repo::branch_contains(root, base, commit),
        (None, _, Some(branch)) => repo::lacks_branch(root, branch),
        _ => false,
    };
    if is_needless { Way::Needless } else { Way::Queue }
}

pub(super) fn is_off(root: &Path) -> bool {
    let land = Project::at(root).ok().and_then(|project| project.run_setting("land"));
    cfg!(not(unix)) || land.is_some_and(|word| settings::is_off(&word))
}

/// So that the inbox lists the work that a reset of the base has taken out. It blocks.
#[cfg(unix)]
pub(super) fn look_for_losses(root: &Path) {
    if !repo::work::rewritten_bases(root).is_empty() {
        command(root, "--losses").and_then(|mut look| look.output()).ok();
    }
}

/// `kanban land`, as the board starts it.
pub fn command(root: &Path, flag: &str) -> io::Result<Command> {
    let mut command = own_command::at(root, ["land", flag])?;
    command.env("KANBAN_AUTOSTART", "0").stdout(Stdio::null());
    Ok(command)
}
