//! The repository of a run, and its base.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use anyhow::{Context, anyhow, bail, ensure};
use itertools::{Itertools, chain};
use parking_lot::Mutex;

use super::record::Record;
use super::remote::{Contact, Remote};
pub use crate::files::{is_plain, plain_name};
use crate::repo::Checkout;
use crate::repo::command::Git;
use crate::text;

/// For `merge-tree --write-tree`.
const OLDEST_GIT: (u32, u32) = (2, 38);
pub(super) const PREFIX: &str = "kanban/";

/// Where a repository's worktrees go, and what they get.
#[derive(Default)]
pub struct Layout {
    /// The user's state folder.
    pub state: PathBuf,
    /// Where 0.3.0 kept them.
    pub earlier: PathBuf,
    /// Ignored files of the project, as git's patterns for paths.
    pub copy: Vec<String>,
    /// What the whole paths of the board's own files start with.
    pub board_files: Vec<String>,
    pub remote: Remote,
}

pub struct Repository {
    pub(super) git: Git,
    /// The project's folder, from the top.
    pub(super) inside: PathBuf,
    pub(super) common: PathBuf,
    pub(super) main_tree: Option<PathBuf>,
    pub(super) private: PathBuf,
    pub(super) layout: Layout,
    /// A full ref, or a commit.
    pub(super) base: String,
    pub(super) contact: Mutex<Contact>,
}

/// Where the base and the tickets' branches are at one moment.
pub struct Tips {
    pub base: String,
    pub branches: HashMap<String, String>,
    /// As of the last fetch or push.
    pub pushed: HashMap<String, String>,
}

/// Git's words for its version. Fails if a run cannot work with it.
pub fn fit_git() -> anyhow::Result<String> {
    let (major, minor) = OLDEST_GIT;
    let version = Git::at("/")
        .ask(["version"])
        .map_err(|cause| anyhow!("{cause}; install git {major}.{minor} or later"))?;
    let numbers = version
        .split(|letter: char| !letter.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok())
        .next_tuple();
    ensure!(
        numbers >= Some(OLDEST_GIT),
        "this is {version}, and a run needs {major}.{minor} or later; update git"
    );
    Ok(version)
}

impl Repository {
    /// Fails with the cause if no ticket could get a branch here.
    pub fn open(project: &Path, base: Option<&str>, layout: Layout) -> anyhow::Result<Self> {
        let checkout = Checkout::around(project)?.context(
            "worktrees need a git repository; run `git init` and commit, or pass --no-worktree",
        )?;
        let git = Git::at(&checkout.top);
        fit_git()?;
        git.ask(["rev-parse", "--git-dir"]).context("git refuses this repository")?;
        if git.commit_named("refs/heads/kanban")?.is_some() {
            bail!(
                "a branch is named kanban, so git can have none under kanban/; rename it with `git branch -m kanban NAME`"
            );
        }
        let named = base.unwrap_or("HEAD");
        // A branch comes before a tag of its name.
        let branch = format!("refs/heads/{named}");
        let base = if layout.remote.has_base {
            let own = format!("{}/", layout.remote.name());
            let name = match base {
                Some(name) => name.strip_prefix(&own).unwrap_or(name).into(),
                None => git.ask(["branch", "--show-current"])?,
            };
            let tracking = layout.remote.tracking(&name);
            ensure!(
                !name.starts_with(PREFIX) && git.maybe(["check-ref-format", &tracking])?.is_some(),
                "name the remote's base with --base or `run.base`"
            );
            tracking
        } else if git.commit_named(&branch)?.is_some() {
            branch
        } else {
            let Some(commit) = git.commit_named(named)? else {
                let branches =
                    git.lines(["branch", "--format=%(refname:short)", "--sort=-committerdate"])?;
                let mut others = branches.iter().filter(|name| !name.starts_with(PREFIX));
                match others.next().filter(|_| base.is_some()) {
                    Some(other) => bail!(
                        "there is no branch {named}; name one, such as {other}, with --base or `run.base`"
                    ),
                    None => bail!(
                        "{named} is not a commit to start from; commit first, or name a branch with --base or `run.base`"
                    ),
                }
            };
            // HEAD means something else in each worktree.
            Some(git.ask(["rev-parse", "--symbolic-full-name", named])?)
                .filter(|full| full.starts_with("refs/"))
                .unwrap_or(commit)
        };
        ensure!(
            !base.starts_with(&format!("refs/heads/{PREFIX}")),
            "{base} is a ticket's branch; name the base with --base or `run.base`"
        );
        let (inside, private) =
            (project.strip_prefix(&checkout.top)?.to_owned(), checkout.private_folder());
        Ok(Self {
            git,
            inside,
            private,
            main_tree: checkout.main_tree(),
            common: checkout.common,
            layout,
            base,
            contact: Mutex::default(),
        })
    }

    /// As the board stores it.
    pub fn base_name(&self) -> &str {
        let shown = self.shown_base();
        if self.remote().has_base { &shown[self.remote().name().len() + 1..] } else { shown }
    }

    /// The ref of the base that a person can check out.
    pub(super) fn local_base(&self) -> String {
        if self.remote().has_base {
            format!("refs/heads/{}", self.base_name())
        } else {
            self.base.clone()
        }
    }

    /// Where a base of that name is.
    pub fn base_tip(&self, name: &str) -> Option<String> {
        if self.remote().has_base { self.pushed_tip(name).ok()? } else { self.branch_tip(name) }
    }

    /// As a person would type it.
    pub fn shown_base(&self) -> &str {
        ["refs/heads/", "refs/remotes/"]
            .iter()
            .find_map(|kind| self.base.strip_prefix(kind))
            .unwrap_or(&self.base)
    }

    pub fn base_commit(&self) -> io::Result<String> {
        self.git
            .commit_named(&self.base)?
            .ok_or_else(|| io::Error::other(format!("the base {} is gone", self.shown_base())))
    }

    pub fn expect_identity(&self) -> io::Result<()> {
        let lack = "git lacks a name or an address to commit under; set `user.name` and `user.email` with `git config`";
        self.git.ask(["var", "GIT_COMMITTER_IDENT"]).map(drop).map_err(|_| io::Error::other(lack))
    }

    /// Not a tag, a commit or a remote's branch, none of which a landing here could move.
    pub fn is_base_local_branch(&self) -> bool {
        self.base.starts_with("refs/heads/")
    }

    pub fn exists(&self, name: &str) -> bool {
        !self.git.commit_named(name).is_ok_and(|found| found.is_none())
    }

    pub fn branch_tip(&self, name: &str) -> Option<String> {
        self.git.commit_named(&format!("refs/heads/{name}")).ok()?
    }

    /// Changes whenever the branch may have moved, and takes no git process.
    pub fn branch_stamp(&self, name: &str) -> [Option<SystemTime>; 3] {
        [&format!("refs/heads/{name}"), "packed-refs", "reftable/tables.list"]
            .map(|file| fs::metadata(self.common.join(file)).and_then(|it| it.modified()).ok())
    }

    pub fn upstream_commit(&self) -> Option<String> {
        self.git.commit_named(&format!("{}@{{upstream}}", self.base_name())).ok()?
    }

    /// The base's upstream and how many commits it is ahead, as of the last fetch.
    pub fn lag(&self) -> Option<(String, usize)> {
        let upstream = self
            .git
            .ask(["rev-parse", "--abbrev-ref", &format!("{}@{{upstream}}", self.base_name())])
            .ok()?;
        let count = self
            .git
            .ask(["rev-list", "--count", &format!("{}..{upstream}", self.base), "--"])
            .ok()?;
        Some((upstream, count.parse().ok().filter(|count| *count > 0)?))
    }

    /// How many commits the local branch has that the remote's base lacks.
    pub fn unpushed(&self) -> Option<usize> {
        let range = format!("{}..{}", self.base, self.local_base());
        self.git.ask(["rev-list", "--count", &range, "--"]).ok()?.parse().ok().filter(|it| *it > 0)
    }

    pub fn tips(&self) -> io::Result<Tips> {
        let [local, pushed] = ["refs/heads/".into(), self.remote().tracking("")];
        let [one, other] = [&local, &pushed].map(|folder| format!("{folder}{PREFIX}"));
        let lines =
            self.git.lines(["for-each-ref", "--format=%(refname) %(objectname)", &one, &other])?;
        let under = |folder: String| {
            let own = lines.iter().filter_map(|line| line.strip_prefix(&folder));
            own.filter_map(|line| line.split(' ').map_into().collect_tuple()).collect()
        };
        Ok(Tips { base: self.base_commit()?, branches: under(local), pushed: under(pushed) })
    }

    /// For an id from the board, which anyone may have written.
    pub fn has(&self, commit: &str) -> io::Result<bool> {
        Ok(is_commit_id(commit) && self.git.commit_named(commit)?.is_some())
    }

    /// A file in the project's folder, as the commit has it.
    pub fn project_file(&self, commit: &str, name: &str) -> Option<String> {
        let object = format!("{commit}:{}", self.inside.join(name).display());
        self.git.ask(["cat-file", "blob", &object]).ok()
    }

    pub fn tree_of(&self, commit: &str) -> io::Result<String> {
        self.git.tree_of(commit)
    }

    pub fn contains(&self, line: &str, commit: &str) -> io::Result<bool> {
        self.git.contains(line, commit)
    }

    /// Those of `commits` that `line` does not have, be they in this repository or not.
    pub fn missing_from<'a>(&self, line: &str, commits: &[&'a str]) -> io::Result<Vec<&'a str>> {
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let ids = || commits.iter().copied().filter(|id| is_commit_id(id));
        let listing = ["rev-list", "--ignore-missing"];
        let known = self.git.lines(chain!(listing, ["--no-walk", line], ids(), ["--"]))?;
        let beyond = self.git.lines(chain!(listing, ids(), ["--not", line, "--"]))?;
        let is_among = |list: &[String], commit: &str| list.iter().any(|one| one == commit);
        Ok(commits
            .iter()
            .copied()
            .filter(|it| !is_among(&known, it) || is_among(&beyond, it))
            .collect())
    }

    /// The latest commit that both have.
    pub fn fork_point(&self, one: &str, other: &str) -> io::Result<Option<String>> {
        self.git.maybe(["merge-base", one, other])
    }

    /// Whether a run has had the ticket's branch here, which no clone can claim.
    pub fn knows(&self, ticket: &str) -> bool {
        self.record_file(ticket).exists()
    }

    pub fn tickets_with_worktrees(&self) -> Vec<String> {
        let files = fs::read_dir(self.private.join("work")).into_iter().flatten().flatten();
        let records = files.filter_map(|file| Record::read(&file.path()).ok());
        records.filter(|record| record.worktree.is_some()).map(|record| record.ticket).collect()
    }

    /// The folders on whose disks a run writes.
    pub fn written_folders(&self) -> [&Path; 2] {
        [&self.common, &self.layout.state]
    }

    pub(super) fn record_file(&self, ticket: &str) -> PathBuf {
        self.private.join("work").join(format!("{}.json", plain_name(ticket)))
    }

    pub(super) fn worktrees(&self) -> PathBuf {
        let name = self.git.folder.file_name().unwrap_or_default().to_string_lossy();
        let name = if is_plain(&name) { &name } else { "repository" };
        self.layout
            .state
            .join("worktrees")
            .join(format!("{name}-{}", &text::digest(&self.common.to_string_lossy())[..8]))
    }

    /// `None` while another has it.
    pub(super) fn try_lock(&self, name: &str) -> io::Result<Option<Arc<fs::File>>> {
        let file = self.lock_file(name)?;
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            locked => Ok(locked.map(|()| Some(file.into()))?),
        }
    }

    pub(super) fn wait_for_lock(&self, name: &str) -> io::Result<fs::File> {
        let file = self.lock_file(name)?;
        file.lock().map(|()| file)
    }

    fn lock_file(&self, name: &str) -> io::Result<fs::File> {
        let folder = self.private.join("locks");
        fs::create_dir_all(&folder)?;
        fs::File::options().read(true).append(true).create(true).open(folder.join(name))
    }
}

pub(super) fn is_commit_id(text: &str) -> bool {
    [40, 64].contains(&text.len()) && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_text_becomes_a_name() {
        assert_eq!(plain_name("KAN-7"), "KAN-7");
        for key in ["../KAN-7", "-f", "A B-1", "", "x.lock", "Ü-1"] {
            assert!(is_plain(&plain_name(key)) && plain_name(key) != key);
        }
    }
}
