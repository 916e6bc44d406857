//! The working trees in which checks run, and what is known of the files that have been checked.
//!
//! They are kept from one check to the next, for what `prepare` made and for build caches. Git
//! does not list them, since their git folders lie apart from those of its worktrees.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::furnishing;
use super::repository::Repository;
use super::worktree::Worktree;
use crate::repo::command::Git;
use crate::{files, text};

/// By which a tool says that a folder holds only what it can make again.
const CACHE_TAG: &str = "CACHEDIR.TAG";
const RESULTS_KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);

/// Whoever has this is the only one to use the tree.
pub struct CheckTree {
    repository: Arc<Repository>,
    pub lock: Arc<File>,
    pub worktree: Worktree,
}

#[derive(Default, Serialize, Deserialize)]
struct Preparation {
    digest: String,
    /// The untracked files and folders that it left.
    made: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum CheckResult {
    Passed,
    Failed,
    /// It has passed, after it had failed.
    Flaky,
}

impl Repository {
    /// One of the first `count`; `None` while all are taken.
    pub fn try_check_tree(self: &Arc<Self>, count: u8) -> io::Result<Option<CheckTree>> {
        self.first_free((1..=count).map(|number| number.to_string()))
    }

    /// A tree at `commit` for an agent that only reads. Nothing that it does there is on any branch.
    pub fn reading_tree(self: &Arc<Self>, commit: &str) -> io::Result<CheckTree> {
        let tree = self.any_free("reading")?;
        tree.fill_with(commit, None).map(|_| tree)
    }

    /// One with nothing in it, for which no check has to be waited for.
    pub fn scratch_tree(self: &Arc<Self>) -> io::Result<CheckTree> {
        let tree = self.any_free("scratch")?;
        tree.discard().map(|()| tree)
    }

    fn any_free(self: &Arc<Self>, kind: &str) -> io::Result<CheckTree> {
        let tree = self.first_free((1..=u8::MAX).map(|number| format!("{kind}-{number}")))?;
        tree.ok_or_else(|| io::Error::other(format!("every {kind} tree is taken")))
    }

    fn first_free(
        self: &Arc<Self>,
        names: impl Iterator<Item = String>,
    ) -> io::Result<Option<CheckTree>> {
        for name in names {
            let Some(lock) = self.try_lock(&format!("check-{name}"))? else { continue };
            let folder = self.worktrees().with_added_extension("checks");
            files::create_private_folder(&self.layout.state)
                .and_then(|()| fs::create_dir_all(&folder))?;
            let top = dunce::canonicalize(folder)?.join(&name);
            let worktree = Worktree {
                folder: top.iter().chain(&self.inside).collect(),
                git: Git { folder: top, lock: Some(lock.clone()) },
                git_folder: self.private.join("check-trees").join(&name),
                common: self.common.clone(),
            };
            return Ok(Some(CheckTree { repository: self.clone(), lock, worktree }));
        }
        Ok(None)
    }

    /// `how` is all else that a result depends on.
    pub fn check_result(&self, tree: &str, how: &impl Serialize) -> Option<CheckResult> {
        serde_json::from_slice(&fs::read(self.result_file(tree, how)).ok()?).ok()
    }

    pub fn note_check_result(
        &self,
        tree: &str,
        how: &impl Serialize,
        result: CheckResult,
    ) -> io::Result<()> {
        let folder = self.private.join("checked");
        fs::create_dir_all(&folder)?;
        let is_old = |file: &fs::DirEntry| {
            file.metadata()
                .and_then(|found| found.modified())
                .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > RESULTS_KEPT_FOR))
        };
        fs::read_dir(folder)?
            .flatten()
            .filter(is_old)
            .for_each(|file| drop(fs::remove_file(file.path())));
        fs::write(self.result_file(tree, how), serde_json::to_vec(&result)?)
    }

    fn result_file(&self, tree: &str, how: &impl Serialize) -> PathBuf {
        self.private
            .join("checked")
            .join(format!("{tree}-{}", text::digest(&(how, self.inside.to_string_lossy()))))
    }
}

impl CheckTree {
    /// Leaves only the files of `tree`, those that `copy` names, what `prepare` made, and caches.
    /// Returns whether `prepare` has to run.
    pub fn fill(&self, tree: &str, parent: &str, prepare: Option<&str>) -> io::Result<bool> {
        let commit = self.repository.git.commit(tree, &[parent], "To be checked", None)?;
        let is_due = self.fill_with(&commit, prepare)?;
        self.repository.copy_ignored(&self.worktree).map(|()| is_due)
    }

    fn fill_with(&self, commit: &str, prepare: Option<&str>) -> io::Result<bool> {
        // The last check may have left anything.
        let is_due = self.check_out(commit, prepare).or_else(|_| {
            self.discard()?;
            self.check_out(commit, prepare)
        })?;
        furnishing::fill_submodules(&self.worktree.git, &self.repository.git.folder, &[])?;
        Ok(is_due)
    }

    pub fn discard(&self) -> io::Result<()> {
        [self.worktree.top(), &self.worktree.git_folder].into_iter().try_for_each(remove)
    }

    /// Its key is taken before it runs, since it may rewrite a lock file.
    pub fn preparation(&self, script: &str) -> io::Result<(String, Vec<String>)> {
        Ok((self.digest(script)?, self.untracked()?))
    }

    pub fn note_prepared(&self, (digest, before): (String, Vec<String>)) -> io::Result<()> {
        self.attach()?;
        let made = self.untracked()?.into_iter().filter(|path| !before.contains(path)).collect();
        files::replace(&self.note(), &serde_json::to_vec(&Preparation { digest, made })?)
    }

    fn check_out(&self, commit: &str, prepare: Option<&str>) -> io::Result<bool> {
        let (git, top) = (&self.worktree.git, self.worktree.top());
        self.attach()?;
        // Each has a pointer of its own, which a check may have bent.
        git.inner_repositories()?.iter().try_for_each(|path| remove_inside(top, path))?;
        git.ask(["read-tree", "--reset", "-u", "--no-sparse-checkout", commit])?;
        git.ask(["-c", "core.logAllRefUpdates=false", "update-ref", "--no-deref", "HEAD", commit])?;
        let noted =
            fs::read(self.note()).ok().and_then(|noted| serde_json::from_slice(&noted).ok());
        let Preparation { digest, made } = noted.unwrap_or_default();
        let is_prepared = prepare.map(|script| self.digest(script)).transpose()? == Some(digest)
            && made.iter().all(|path| top.join(path).symlink_metadata().is_ok());
        if !is_prepared {
            remove(&self.note())?;
        }
        for path in self.untracked()? {
            if !(is_prepared && made.contains(&path) || top.join(&path).join(CACHE_TAG).is_file()) {
                remove_inside(top, &path)?;
            }
        }
        Ok(prepare.is_some() && !is_prepared)
    }

    /// Makes git find this tree's own git folder, whatever a command has put in its place.
    fn attach(&self) -> io::Result<()> {
        let Worktree { git_folder, common, .. } = &self.worktree;
        let pointer = self.worktree.top().join(".git");
        fs::create_dir_all(self.worktree.top())?;
        fs::create_dir_all(git_folder)?;
        if !git_folder.join("HEAD").exists() {
            fs::write(git_folder.join("HEAD"), "ref: refs/heads/.invalid\n")?;
        }
        if common.join("reftable").is_dir() {
            fs::create_dir_all(git_folder.join("reftable"))?;
        }
        let line = |lead: &str, path: &Path| {
            [lead.as_bytes(), path.as_os_str().as_encoded_bytes(), b"\n"].concat()
        };
        fs::write(git_folder.join("commondir"), line("", common))?;
        fs::write(git_folder.join("gitdir"), line("", &pointer))?;
        ["index.lock", "HEAD.lock"].iter().try_for_each(|lock| remove(&git_folder.join(lock)))?;
        remove(&pointer).and_then(|()| fs::write(&pointer, line("gitdir: ", git_folder)))
    }

    fn digest(&self, script: &str) -> io::Result<String> {
        Ok(text::digest(&(
            self.worktree.preparation(script, false)?,
            self.repository.inside.to_string_lossy(),
        )))
    }

    /// Ignored ones too. A folder stands for all that is in it.
    fn untracked(&self) -> io::Result<Vec<String>> {
        self.worktree.git.entries(["ls-files", "-z", "--others", "--directory"])
    }

    fn note(&self) -> PathBuf {
        self.worktree.git_folder.join("prepared.json")
    }
}

/// Never through a link, which could lead anywhere.
fn remove_inside(top: &Path, path: &str) -> io::Result<()> {
    let path = top.join(path.trim_end_matches('/'));
    let is_direct = path
        .ancestors()
        .skip(1)
        .take_while(|folder| *folder != top)
        .all(|folder| !folder.is_symlink());
    // A name that is no text cannot be found by what git's listing was read as.
    if !is_direct || path.to_string_lossy().contains(char::REPLACEMENT_CHARACTER) {
        return Err(io::Error::other(format!("cannot remove {}", path.display())));
    }
    remove(&path)
}

fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            // Tests of permissions leave folders that their owner cannot enter.
            Command::new("chmod").args(["-R", "u+rwx"]).arg(path).output()?;
            fs::remove_dir_all(path)
        }),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
