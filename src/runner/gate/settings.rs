//! The part of `run:` that says how work is prepared, checked and landed.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::board::sharing::LandBy;
use crate::project::Project;
use crate::repo::work::Remote;
use crate::runner::settings::Section;
use crate::settings::{self, RUN};
use crate::text::duration;

pub(super) const USUAL_LEASE: Duration = Duration::from_secs(60);
const SHORTEST_LEASE: Duration = Duration::from_secs(5);

/// The fields' comments become `docs/settings.md`.
#[derive(Clone, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GateSettings {
    /// A shell command for each new worktree, such as `npm ci`. It runs again when a manifest, a
    /// lock file or a file that it names changes, so make it safe to repeat. Of several lines,
    /// each has to succeed.
    pub prepare: Option<String>,
    /// Ignored files that a worktree needs, as paths or git's patterns. Each is copied where it is
    /// missing.
    pub copy: Vec<String>,
    /// A shell command that work has to pass, such as `npm test`. Of several lines, each has to
    /// succeed. With none, work lands unchecked.
    pub check: Option<String>,
    /// A check that takes longer has failed. Default `30m`.
    pub check_timeout: Duration,
    /// How many checks run side by side, up to 64. In the landing queue, each ticket is then
    /// checked on top of those ahead of it. Default 1.
    pub checks_at_once: u8,
    /// `auto` (the default) confines `prepare` and `check`, and `off` gives them all your rights.
    /// It does not affect the agents' own sandboxes.
    #[cfg_attr(test, schemars(rename = "sandbox"))]
    pub is_confined: bool,
    /// Further folders that `prepare`, `check` and the agents' commands may write. A relative path
    /// starts at the project, and a missing folder is made. The main tree as a whole, git's folder
    /// and the tokens cannot be allowed.
    pub writable: Vec<PathBuf>,
    /// Patterns as in `.gitignore`. A change to such a path never lands without a person.
    pub protect: Vec<String>,
    /// How accepted work reaches the base: `local` (the default), `push` or `pr`. With `off`,
    /// accepting makes the ticket done and touches no branch.
    pub land: LandBy,
    /// `squash` (the default) makes one commit for a ticket. `merge` keeps the agent's commits,
    /// behind a merge commit.
    pub land_as: LandAs,
    /// The git remote for pushes and pull requests. Default `origin`.
    pub remote: Option<String>,
    /// `true` pushes the tickets' branches even with `land: local`, so that other clones can take
    /// their work over.
    pub share_branches: bool,
    /// How long the board waits for a silent run in another clone, from `5s`. Default `60s`.
    pub lease: Duration,
}

#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum LandAs {
    Squash,
    Merge,
}

/// What a command's flags put in place of settings, by the settings' names.
#[derive(Clone, Default)]
pub struct Overrides {
    pub flags: Map<String, Value>,
    /// For any command but a run, the last run's flags come next.
    pub is_of_run: bool,
}

impl GateSettings {
    pub fn of(project: &Project, overrides: &Overrides) -> anyhow::Result<Self> {
        let stored = settings::stored_in(&project.root)?[RUN].clone();
        let mut run = Section::new(RUN.into(), stored.clone())?;
        if !overrides.is_of_run {
            run.entries.extend(project.run_flags(&stored));
        }
        run.entries.extend(overrides.flags.clone());
        Self::take(&mut run, &project.root)
    }

    pub fn pushes_branches(&self) -> bool {
        self.share_branches || self.land.is_remote()
    }

    /// A clone that shares its work with a board elsewhere lands nothing in its own base.
    pub fn remote(&self, is_afar: bool) -> Remote {
        Remote {
            name: self.remote.clone(),
            takes_branches: self.pushes_branches(),
            has_base: self.land.is_remote() || is_afar && self.share_branches,
        }
    }

    pub(in crate::runner) fn take(run: &mut Section, root: &Path) -> anyhow::Result<Self> {
        let switch = |on: &'static str| {
            move |word: &str| {
                if settings::is_off(word) {
                    Some(false)
                } else {
                    word.eq_ignore_ascii_case(on).then_some(true)
                }
            }
        };
        let place = |written: String| match Path::new(&written).strip_prefix("~") {
            Ok(rest) => env::home_dir().unwrap_or_default().join(rest),
            Err(_) => root.join(written),
        };
        let one = |text: &str| Some(vec![text.into()]);
        Ok(Self {
            prepare: run.text("prepare")?,
            copy: run.list("copy", one)?,
            check: run.text("check")?,
            check_timeout: run.time("check_timeout")?.unwrap_or(Duration::from_secs(1800)),
            checks_at_once: run.count("checks_at_once")?.unwrap_or(1),
            is_confined: run.one("sandbox", "auto or off", switch("auto"))?.unwrap_or(true),
            writable: run.list("writable", one)?.into_iter().map(place).collect(),
            protect: run.list("protect", one)?,
            land: run
                .one("land", "local, push, pr or off", |text| LandBy::from_str(text, true).ok())?
                .unwrap_or_default(),
            remote: run.text("remote")?,
            share_branches: run
                .one("share_branches", "true or false", switch("true"))?
                .unwrap_or(false),
            lease: run
                .one("lease", "a time of 5s or more, such as 2m", |text| {
                    duration::flag(text).ok().filter(|lease| *lease >= SHORTEST_LEASE)
                })?
                .unwrap_or(USUAL_LEASE),
            land_as: run
                .one("land_as", "squash or merge", |text| LandAs::from_str(text, true).ok())?
                .unwrap_or(LandAs::Squash),
        })
    }
}
