//! A ticket's own branch and working tree. Every method runs git, and blocks.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;
use itertools::Itertools;

use super::Checkout;
use super::command::git;

const MOST_REPORTED_LINES: usize = 30;
/// In the worktree's own git folder, so that it goes when the worktree does.
const PREPARED: &str = "kanban-prepared";

pub fn branch(stem: &str) -> String {
    format!("kanban/{stem}")
}

#[derive(Clone)]
pub struct Repository {
    top: PathBuf,
    /// The project's folder, from the top.
    inside: PathBuf,
    common: PathBuf,
    pub base: String,
    /// The folder that the worktrees lie in.
    worktrees: PathBuf,
    lock: PathBuf,
}

#[derive(Clone)]
pub struct Worktree {
    top: PathBuf,
    common: PathBuf,
    pub folder: PathBuf,
    git_folder: PathBuf,
    pub branch: String,
    /// The base and the blockers' branches, whose commits are not this ticket's.
    foundations: Vec<String>,
    /// The blockers' branches that could not be merged in.
    pub unmerged: Vec<String>,
}

/// Without hooks: they may be files of the worktree, and this git is outside the agent's sandbox.
fn ask(folder: &Path, arguments: &[&str]) -> io::Result<String> {
    let arguments = ["-c", "core.hooksPath=/dev/null"].iter().chain(arguments);
    Ok(String::from_utf8_lossy(&git(folder, arguments)?).trim_end().to_owned())
}

/// An agent can point its worktree at another git folder, whose settings would name commands.
fn expect_linked(top: &Path, common: &Path) -> io::Result<()> {
    let found = Checkout::around(top).ok().flatten();
    let is_linked = found.is_some_and(|found| {
        found.top == top && same_file::is_same_file(found.common, common).unwrap_or(false)
    });
    is_linked.then_some(()).ok_or_else(|| {
        let top = top.display();
        io::Error::other(format!("{top} is no longer a worktree of this repository; remove it, or run `git worktree repair`"))
    })
}

fn is_commit(folder: &Path, name: &str) -> bool {
    ask(folder, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
        .is_ok()
}

impl Repository {
    pub fn open(
        project: &Path,
        base: Option<&str>,
        worktrees: PathBuf,
        lock: PathBuf,
    ) -> anyhow::Result<Self> {
        let Checkout { top, common, .. } = Checkout::around(project)?.context(
            "worktrees need a git repository; run `git init` and commit, or pass --no-worktree",
        )?;
        let named = base.unwrap_or("HEAD");
        anyhow::ensure!(
            !named.starts_with('-') && is_commit(&top, named),
            "{named} is not a commit to start from; commit first, or name a branch with --base"
        );
        // HEAD means something else in each worktree.
        let full = ask(&top, &["rev-parse", "--symbolic-full-name", named])?;
        let base = if full.starts_with("refs/") { full } else { ask(&top, &["rev-parse", named])? };
        let inside = project.strip_prefix(&top)?.to_owned();
        Ok(Self { top, inside, common, base, worktrees, lock })
    }

    /// The ticket's worktree, made if need be, with the branches of `blockers` merged in.
    pub fn worktree(&self, stem: &str, blockers: &[String]) -> io::Result<Worktree> {
        let (top, own) = (self.worktrees.join(stem), branch(stem));
        if !top.join(".git").exists() {
            self.add(&top, &own)?;
        }
        expect_linked(&top, &self.common)?;
        let folder: PathBuf = top.iter().chain(&self.inside).collect();
        fs::create_dir_all(&folder)?;
        let branches = blockers.iter().map(|stem| branch(stem)).filter(|name| *name != own);
        let branches = branches.filter(|name| is_commit(&top, name)).collect_vec();
        let is_in = |name: &str, line: &str| {
            ask(&top, &["merge-base", "--is-ancestor", name, line]).is_ok()
        };
        let lacking =
            branches.iter().filter(|name| !is_in(name, &self.base) && !is_in(name, "HEAD"));
        Ok(Worktree {
            unmerged: lacking.filter(|name| !merge(&top, name)).cloned().collect(),
            foundations: branches.into_iter().chain([self.base.clone()]).collect(),
            git_folder: ask(&top, &["rev-parse", "--absolute-git-dir"])?.into(),
            common: self.common.clone(),
            branch: own,
            folder,
            top,
        })
    }

    /// Fails, and leaves it, if anything in it is on no branch.
    pub fn remove(&self, stem: &str) -> io::Result<()> {
        let top = self.worktrees.join(stem);
        let _turn = self.take_turn()?;
        expect_linked(&top, &self.common)?;
        ask(&top, &["symbolic-ref", "HEAD"])?;
        let arguments = ["-c", "status.showUntrackedFiles=normal", "worktree", "remove"];
        ask(&self.top, &[&arguments[..], &[&top.to_string_lossy()]].concat()).map(drop)
    }

    /// Git fails when two worktrees are added or removed at once.
    fn take_turn(&self) -> io::Result<fs::File> {
        self.lock.parent().map(fs::create_dir_all).transpose()?;
        let file = fs::File::options().append(true).create(true).open(&self.lock)?;
        file.lock().map(|()| file)
    }

    fn add(&self, top: &Path, branch: &str) -> io::Result<()> {
        let (_turn, top) = (self.take_turn()?, top.to_string_lossy());
        // Git may still list one whose folder was deleted.
        ask(&self.top, &["worktree", "remove", &top]).ok();
        if !is_commit(&self.top, &format!("refs/heads/{branch}")) {
            ask(&self.top, &["branch", "--no-track", branch, &self.base])?;
        }
        ask(&self.top, &["worktree", "add", &top, branch]).map(drop)
    }
}

fn uncommitted(top: &Path) -> io::Result<String> {
    ask(top, &["-c", "core.quotePath=false", "status", "--porcelain", "--untracked-files=normal"])
}

/// Only into a clean tree, where a conflict can be undone without loss.
fn merge(top: &Path, branch: &str) -> bool {
    if !uncommitted(top).is_ok_and(|files| files.is_empty()) || is_commit(top, "MERGE_HEAD") {
        return false;
    }
    let merged = ask(top, &["merge", "--ff", "--no-edit", branch]);
    merged.inspect_err(|_| drop(ask(top, &["merge", "--abort"]))).is_ok()
}

impl Worktree {
    pub fn is_prepared(&self) -> bool {
        self.git_folder.join(PREPARED).exists()
    }

    pub fn mark_prepared(&self) -> io::Result<()> {
        fs::write(self.git_folder.join(PREPARED), "")
    }

    /// Not the whole git folder: its hooks and settings are a way out of a sandbox.
    pub fn needed_to_commit(&self) -> Vec<PathBuf> {
        let shared = ["objects", "refs/heads/kanban", "logs/refs/heads/kanban", "reftable"];
        let shared = shared.into_iter().map(|folder| self.common.join(folder));
        shared.chain([self.git_folder.clone()]).filter(|folder| folder.is_dir()).collect()
    }

    /// What a reviewer will find, as headings with their lines.
    pub fn summary(&self) -> io::Result<Vec<(&'static str, String)>> {
        expect_linked(&self.top, &self.common)?;
        let mut log = vec!["log", "--no-merges", "--no-show-signature", "--reverse"];
        log.extend(["--format=%h %s", &self.branch, "--not"]);
        log.extend(self.foundations.iter().map(String::as_str).chain(["--"]));
        let commits = ask(&self.top, &log)?;
        let most = format!("--stat=100,70,{}", MOST_REPORTED_LINES - 2);
        let changes = commits.split_whitespace().next().map(|first| {
            ask(&self.top, &["diff", "--no-color", &most, &format!("{first}^"), &self.branch, "--"])
        });
        let parts = [
            ("Commits", if commits.is_empty() { "none".into() } else { commits.clone() }),
            ("Changes", changes.transpose()?.unwrap_or_default()),
            ("Not committed", uncommitted(&self.top)?),
        ];
        let parts = parts.into_iter().filter(|(_, lines)| !lines.is_empty());
        Ok(parts.map(|(heading, lines)| (heading, shortened(&lines))).collect())
    }
}

fn shortened(lines: &str) -> String {
    let more = lines.lines().count().saturating_sub(MOST_REPORTED_LINES);
    let rest = (more > 0).then(|| format!("and {more} more"));
    lines.lines().take(MOST_REPORTED_LINES).chain(rest.as_deref()).join("\n")
}
