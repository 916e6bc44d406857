//! `kanban worktree`

use std::io::{self, Write};

use anyhow::Context;

use crate::client::{Client, Target};
use crate::runner::{self, RunSettings};

#[derive(clap::Args)]
pub struct Options {
    /// Its key, number or uuid
    ticket: String,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let project = target.project()?;
    let full = Client::connect(target).await?.ticket(&options.ticket).await?;
    let repository = runner::open_repository(
        &project,
        RunSettings::of(&project.root)?.base.as_deref(),
        Vec::new(),
    )?;
    let (id, key) = (full.ticket.id.to_string(), &full.ticket.key);
    let named = full
        .standing
        .work
        .as_ref()
        .map_or(full.ticket.branch(), |work| work.facts.branch.as_deref());
    let mut folder = repository.worktree_of(&id)?;
    if folder.is_none()
        && let Some(mut branch) = repository.try_branch(&id)?
        && branch.find(named)?.is_some()
    {
        folder = branch.open_worktree()?.map(|worktree| worktree.folder);
    }
    let folder = folder.with_context(|| match named {
        Some(branch) => format!("{key} has no worktree here; its branch is {branch}"),
        None => format!("{key} has no worktree: `kanban run` has started no agent on it"),
    })?;
    Ok(io::stdout().write_all(&[folder.as_os_str().as_encoded_bytes(), b"\n"].concat())?)
}
