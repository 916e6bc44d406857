//! What an agent has left, once it has gone. It blocks.

use std::io;

use super::account::{self, named};
use crate::board::rules::work::Findings;
use crate::board::work::Footing;
use crate::repo::work::{Branch, Part};

pub fn inspect(branch: &mut Branch, stands_on: Vec<Footing>) -> io::Result<Findings> {
    let mut flaw = loose_ends(branch, &stands_on)
        .unwrap_or_else(|cause| Some(format!("Its worktree cannot be read: {cause}.")));
    let (tip, base) = (branch.expect_tip()?, branch.repository.base_commit()?);
    branch.disown(branch.repository.upstream_commit().iter().chain([&base]))?;
    let change = branch.own_change(&tip, &base)?;
    let (work, marked) =
        (account::sized(account::facts(branch, stands_on), &change)?, change.marked_files()?);
    if !marked.is_empty() {
        flaw.get_or_insert(with_markers(&marked));
    } else if work.files == Some(0) && branch.has_stash()? {
        flaw.get_or_insert(
            "It was handed in with no commit, and with changes in `git stash`.".into(),
        );
    }
    let (mut account, untouched) =
        (account::of(&work, &tip, &change)?, branch.untouched_conflicts(&tip)?);
    if !untouched.is_empty() {
        account += &format!(
            "\n\n**Look at {}.** There it conflicted with what it builds on, and the agent left one side's version.",
            named(&untouched)
        );
    }
    Ok(Findings { work, tip: Some(tip), flaw, account: Some(account), ..Findings::default() })
}

fn loose_ends(branch: &mut Branch, stands_on: &[Footing]) -> io::Result<Option<String>> {
    let Some(worktree) = branch.open_worktree()? else { return Ok(None) };
    let is_on_branch = branch.gather(&worktree)?;
    // After a rebase or a squash, copies of those commits would pass for its own.
    let under: Vec<Part> = stands_on.iter().map(Part::from).collect();
    let is_on_footings = branch.merge_cleanly(&worktree, &under)?;
    let (files, marked) = (branch.uncommitted_work(&worktree)?, branch.marked_conflicts(&worktree));
    Ok(match worktree.unfinished() {
        Some(command) => Some(format!("It was handed in with an unfinished {command}.")),
        None if !files.is_empty() => Some(format!("It was handed in with uncommitted changes in {}.", named(&files))),
        None if !marked.is_empty() => Some(with_markers(&marked)),
        None if !is_on_branch => Some("It was handed in from another branch than the ticket's.".into()),
        None if !is_on_footings => Some("It was handed in without the commits of the tickets that it builds on. Do not rebase or amend those.".into()),
        None => None,
    })
}

fn with_markers(files: &[String]) -> String {
    format!("It was handed in with conflict markers in {}.", named(files))
}

impl From<&Footing> for Part {
    fn from(footing: &Footing) -> Self {
        Self { name: footing.key.clone(), commit: footing.commit.clone() }
    }
}
