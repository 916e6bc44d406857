//! Confining a command that runs an agent's code. `docs/trust.md` has the rules and their limits.

mod caches;
#[cfg(target_os = "linux")]
pub mod landlock;
mod refusal;
#[cfg(any(test, not(target_os = "linux")))]
#[cfg_attr(target_os = "linux", expect(dead_code))]
mod seatbelt;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, ensure};
use itertools::{Itertools, chain};

#[cfg(target_os = "linux")]
use self::landlock as mechanism;
pub use caches::{cache_variables, package_caches};
pub use refusal::explain;
#[cfg(not(target_os = "linux"))]
use seatbelt as mechanism;

/// All paths are absolute.
#[derive(Default)]
pub struct Bounds {
    /// `run.writable`.
    pub writable: Vec<PathBuf>,
    /// Neither read nor written.
    pub hidden: Vec<PathBuf>,
    /// Not written, even under a writable folder. A writable path inside one holds, unless that
    /// one is a git folder.
    pub guarded: Vec<PathBuf>,
}

pub struct Sandbox {
    bounds: Bounds,
}

/// What a mechanism enforces. No path has a link in it, and of two that overlap the inner decides.
#[derive(clap::Args)]
struct Rules {
    #[arg(long)]
    writable: Vec<PathBuf>,
    #[arg(long)]
    guarded: Vec<PathBuf>,
    #[arg(long)]
    hidden: Vec<PathBuf>,
}

impl Sandbox {
    /// Fails where the system has no mechanism, or `run.writable` asks for what is never allowed.
    pub fn new(mut bounds: Bounds) -> anyhow::Result<Self> {
        mechanism::launcher().context(
            "cannot confine `prepare` and `check`; to run them with all your rights, set `sandbox: off` under `run` in kanban.yaml",
        )?;
        for path in chain(&mut bounds.hidden, &mut bounds.guarded) {
            *path = resolved(path);
        }
        for path in &bounds.writable {
            ensure!(
                !bounds.forbids(&resolved(path)),
                "invalid run.writable in kanban.yaml: {} is never writable, since the project's settings, git's files or the board's tokens are there",
                path.display()
            );
        }
        Ok(Self { bounds })
    }

    /// The program and arguments that run those of `command` confined. Nothing else is carried over.
    pub fn confine(&self, command: &Command, tree: &Path, temporary: &Path) -> io::Result<Command> {
        let Bounds { writable, hidden, guarded } = &self.bounds;
        // Only what exists can be allowed. If it cannot be made, the command's own error says so.
        for missing in writable.iter().filter(|path| !path.exists()) {
            fs::create_dir_all(missing).ok();
        }
        let own = [tree.canonicalize()?, temporary.canonicalize()?];
        let named = chain!(own, mechanism::DEVICES.map(PathBuf::from), writable.clone());
        let named = chain!(named, package_caches(), caches::cargo_locks()).collect_vec();
        let rules = Rules {
            writable: self.bounds.allowed(&named),
            guarded: guarded.clone(),
            hidden: hidden.clone(),
        };
        let mut confined = Command::new(mechanism::launcher().map_err(io::Error::other)?);
        confined.args(mechanism::arguments(&rules));
        confined.arg("--").arg(command.get_program()).args(command.get_args());
        Ok(confined)
    }
}

impl Bounds {
    pub fn allowed(&self, named: &[PathBuf]) -> Vec<PathBuf> {
        without_planted_links(named).filter(|path| !self.forbids(path)).collect()
    }

    fn forbids(&self, path: &Path) -> bool {
        let is_git = |folder: &Path| folder.join("HEAD").is_file() && folder.join("refs").is_dir();
        self.hidden.iter().any(|folder| path.starts_with(folder))
            || self.guarded.iter().any(|it| path == it || path.starts_with(it) && is_git(it))
    }
}

/// Resolves each. A link in a writable folder may be an earlier command's, and lead anywhere.
fn without_planted_links(paths: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let real = paths.iter().map(|path| resolved(path)).collect_vec();
    let is_planted = move |step: &Path| {
        let folder = step.parent().filter(|_| step.is_symlink()).map(resolved);
        folder.is_some_and(|folder| real.iter().any(|open| folder.starts_with(open)))
    };
    paths.iter().filter(move |path| !path.ancestors().any(&is_planted)).map(|path| resolved(path))
}

/// Without links, as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.into(),
    })
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn naming_a_path_opens_neither_git_nor_the_tokens_nor_where_a_planted_link_leads() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path: &str| folder.path().canonicalize().unwrap().join(path);
        for path in ["main/.git/refs", "cache", "home", "disk"] {
            fs::create_dir_all(at(path)).unwrap();
        }
        fs::write(at("main/.git/HEAD"), "").unwrap();
        for (link, target) in [("cache/pip", "home"), ("moved", "disk"), ("git", "main/.git")] {
            symlink(at(target), at(link)).unwrap();
        }
        let guarded = vec![at("main"), at("main/.git")];
        let bounds = Bounds { writable: Vec::new(), hidden: vec![at("tokens")], guarded };
        let named = "main main/target main/.git/hooks git/hooks tokens/a cache cache/pip moved";
        assert_eq!(
            bounds.allowed(&named.split(' ').map(at).collect_vec()),
            ["main/target", "cache", "disk"].map(at)
        );
    }
}
