//! The clone that a run works in: its repository, its remote and its name.

use std::env;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::gate::GateSettings;
use super::{Places, RunSettings};
use crate::board::sharing::LandBy;
use crate::project::Project;
use crate::repo::work::{Layout, Remote, Repository};
use crate::settings::Settings;
use crate::tokens::Tokens;

pub fn open_repository(
    project: &Project,
    board: &Settings,
    base: Option<&str>,
    copy: Vec<String>,
    remote: Remote,
) -> anyhow::Result<Arc<Repository>> {
    let layout = Layout {
        state: Tokens::of_this_account().folder,
        earlier: Places::of(&project.root).earlier_worktrees(),
        copy,
        remote,
        board_files: project.board_files(board),
    };
    Repository::open(&project.checkout, base, layout).map(Arc::new)
}

/// For reading the base, if work lands on the remote's.
pub fn remote_base(folder: &Path) -> anyhow::Result<Option<Repository>> {
    let project = Project::at(folder)?;
    let remote = GateSettings::of(&project, &Default::default())?.remote(false);
    let (base, has_base) = (RunSettings::of(&project.root)?.base, remote.has_base);
    let layout = Layout { remote, ..Layout::default() };
    has_base.then(|| Repository::open(folder, base.as_deref(), layout)).transpose()
}

pub fn name_of_clone(project: &Project) -> String {
    let home = env::home_dir().unwrap_or_default();
    let folder = project.root.strip_prefix(home).unwrap_or(&project.root);
    format!("{}:{}", sysinfo::System::host_name().unwrap_or_default(), folder.display())
}

/// Fails if work that is built on this base could not land.
pub fn expect_way_to_land(
    repository: &Repository,
    land: LandBy,
    names_base: bool,
) -> anyhow::Result<()> {
    anyhow::ensure!(
        land != LandBy::Local || repository.remote().has_base || repository.is_base_local_branch(),
        "the base {} is no local branch, so nothing could land on it. Switch to a branch, or name one with --base or `run.base`. To merge the work yourself, set `run.land: off`",
        repository.shown_base()
    );
    if !repository.remote().takes_branches {
        return Ok(());
    }
    repository.fetch(&[], Duration::ZERO)?;
    let (remote, base) = (repository.remote().name(), repository.base_name());
    anyhow::ensure!(
        repository.base_commit().is_ok(),
        "the remote {remote} has no branch {base}; push that first, or name another base with --base or `run.base`"
    );
    anyhow::ensure!(
        land != LandBy::Pr || which::which("gh").is_ok(),
        "`land: pr` opens pull requests with GitHub's `gh`, which is not on the PATH"
    );
    if let Some(usual) = repository.remotes_default().filter(|usual| !names_base && usual != base) {
        anyhow::bail!(
            "this clone is on {base}, and the remote's main branch is {usual}; say which is the base with --base or `run.base`"
        );
    }
    Ok(())
}
