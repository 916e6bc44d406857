//! `kanban worktree`

use std::io::{self, Write};

use anyhow::Context;

use crate::board::work::BRANCH_PREFIX;
use crate::client::{Client, Target};
use crate::runner::{self, RunSettings};

#[derive(clap::Args)]
#[command(after_help = "\
Worktrees lie under kanban/worktrees in XDG_STATE_HOME, by default ~/.local/state, so that
nothing in them finds the main tree's files. Each gets the submodules that the main tree has
checked out. An agent's commits in a submodule are fetched into the main tree's, under
refs/kanban/, and pushing them is up to you.

A run removes the worktree of a finished ticket, unless it has uncommitted work, submodules,
or ignored files and work that has not landed. `git worktree remove` takes those.

Examples:
  cd \"$(kanban worktree 7)\"")]
pub struct Options {
    /// Its key, number or uuid
    ticket: String,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let project = target.workplace()?;
    let mut client = Client::connect(target).await?;
    let full = client.ticket(&options.ticket).await?;
    let repository = runner::open_repository(
        &project,
        &client.info().await?.settings,
        RunSettings::of(&project.root)?.base.as_deref(),
        Vec::new(),
        Default::default(),
    )?;
    let (id, key) = (full.ticket.id.to_string(), &full.ticket.key);
    let in_refs =
        full.ticket.refs.get().into_iter().flatten().find(|name| name.starts_with(BRANCH_PREFIX));
    let named = full.standing.work.as_ref().map_or(in_refs, |work| work.facts.branch.as_ref());
    let folder = match repository.try_branch(&id)? {
        Some(mut branch) => {
            branch.find(named.map(String::as_str))?;
            branch.open_worktree()?.map(|worktree| worktree.folder)
        }
        None => repository.worktree_of(&id)?,
    };
    let folder = folder.with_context(|| match named {
        Some(branch) => format!("{key} has no worktree here; its branch is {branch}"),
        None => format!("{key} has no worktree: `kanban run` has started no agent on it"),
    })?;
    Ok(io::stdout().write_all(&[folder.as_os_str().as_encoded_bytes(), b"\n"].concat())?)
}
