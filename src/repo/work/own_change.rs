//! What a commit has beyond the base and the work under it, and whether the base has that by now.

use std::io;
use std::path::{Path, PathBuf};

use itertools::{Itertools, chain};
use sha2::{Digest, Sha256};

use super::candidate::Patch;
use super::history::{Built, Merged, Part};
use super::repository::Repository;
use crate::repo::command::Git;

const MARKER: &str = "^(<{7}|>{7}) ";
const MOST_LISTED: usize = 30;
/// A commit of the base is compared if it touches one of these first files.
const MOST_PATHS: usize = 200;
const MOST_COMPARED: usize = 100;

pub struct Size {
    pub files: usize,
    pub added: usize,
    pub removed: usize,
}

pub struct Landing {
    pub commit: String,
    /// With all that is under it.
    pub is_whole: bool,
}

pub struct OwnChange {
    pub(super) git: Git,
    /// The project's folder, from the top.
    pub(super) inside: PathBuf,
    tip: String,
    /// The latest commits in it that are not its own.
    shared: Vec<String>,
    /// Those as one commit.
    ground: String,
    /// Patterns that leave out the board's own files, which never land.
    left_out: Vec<String>,
}

impl OwnChange {
    pub(super) fn of(repository: &Repository, tip: &str, foreign: &[String]) -> io::Result<Self> {
        let git = &repository.git;
        let inside = repository
            .layout
            .board_files
            .iter()
            .filter_map(|path| Path::new(path).strip_prefix(&git.folder).ok());
        let left_out =
            inside.map(|path| format!(":(exclude,icase,literal){}", path.display())).collect();
        // Git may have pruned some.
        let known = || {
            git.lines(chain!(
                ["rev-list", "--no-walk", "--ignore-missing"],
                foreign.iter().map(String::as_str),
                ["--"]
            ))
        };
        let shared = git.shared(tip, foreign).or_else(|_| git.shared(tip, &known()?))?;
        Ok(Self {
            git: git.clone(),
            inside: repository.inside.clone(),
            tip: tip.into(),
            ground: git.ground(&shared)?,
            shared,
            left_out,
        })
    }

    pub fn patch(&self) -> Patch {
        Patch { from: self.ground.clone(), to: self.tip.clone() }
    }

    pub fn size(&self) -> io::Result<Size> {
        let lines = self.diff(&["--numstat", "--find-renames"])?;
        let sum = |column: usize| {
            lines
                .iter()
                .filter_map(|line| line.split('\t').nth(column)?.parse::<usize>().ok())
                .sum()
        };
        Ok(Size { files: lines.len(), added: sum(0), removed: sum(1) })
    }

    /// The first of its commits, a line each.
    pub fn commits(&self) -> io::Result<Vec<String>> {
        let log = ["log", "--no-merges", "--reverse", "--format=%h %s", &self.tip, "--not"];
        let mut lines = self
            .git
            .lines(log.into_iter().chain(self.shared.iter().map(String::as_str)).chain(["--"]))?;
        let more = lines.drain(MOST_LISTED.min(lines.len())..).count();
        lines.extend((more > 0).then(|| format!("and {more} more")));
        Ok(lines)
    }

    pub fn statistics(&self) -> io::Result<Vec<String>> {
        self.diff(&[&format!("--stat=100,70,{MOST_LISTED}"), "--find-renames"])
    }

    /// The files with conflict markers that nothing under it has.
    pub fn marked_files(&self) -> io::Result<Vec<String>> {
        let differing = |part: &String| {
            self.git.entries([
                "diff-tree",
                "-r",
                "-z",
                "--name-only",
                "--diff-filter=d",
                "-G",
                MARKER,
                part,
                &self.tip,
            ])
        };
        let lists: Vec<Vec<String>> = self.shared.iter().map(differing).try_collect()?;
        let suspects = lists
            .iter()
            .flatten()
            .unique()
            .filter(|file| lists.iter().all(|list| list.contains(file)));
        let suspects = suspects.collect_vec();
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        // They may also have been taken out.
        let found = self
            .git
            .maybe(["grep", "-l", "-z", "-I", "-E", MARKER, &self.tip, "--"])?
            .unwrap_or_default();
        let marked = found
            .split('\0')
            .filter_map(|entry| entry.split_once(':'))
            .map(|(_, file)| file.to_owned());
        Ok(marked.filter(|file| suspects.contains(&file)).collect())
    }

    /// The same for the same change on other ground.
    pub fn digest(&self) -> io::Result<String> {
        let flags = "diff-tree -r --patch --unified=0 --binary --ignore-submodules=none".split(' ');
        let patch = self.git.bytes(flags.chain(self.range()))?;
        let lines = patch.split_inclusive(|byte| *byte == b'\n');
        let own = lines.filter(|line| !line.starts_with(b"@@") && !line.starts_with(b"index "));
        Ok(format!("{:.32x}", own.fold(Sha256::new(), Sha256::chain_update).finalize()))
    }

    /// The first commit of the base that has this change, as after a squash or a rebase. Those up
    /// to `searched` are known not to.
    pub fn landing(&self, base: &str, searched: Option<&str>) -> io::Result<Option<Landing>> {
        let git = &self.git;
        let files =
            git.entries(["diff-tree", "-r", "-z", "--name-only", &self.ground, &self.tip])?;
        if files.is_empty() {
            return Ok(None);
        }
        let range = [
            "--literal-pathspecs",
            "rev-list",
            "--reverse",
            "--topo-order",
            base,
            "--not",
            &self.tip,
        ];
        let paths = files.iter().take(MOST_PATHS).map(String::as_str);
        let touching = git.lines(range.into_iter().chain(searched).chain(["--"]).chain(paths))?;
        let latest = touching.first().map(|_| base);
        for commit in touching.iter().take(MOST_COMPARED).map(String::as_str).chain(latest).unique()
        {
            let tree = git.tree_of(commit)?;
            let changes_nothing =
                |merged: Merged| merged.conflicts.is_empty() && merged.tree == tree;
            let is_whole = changes_nothing(git.merge_trees(commit, &self.tip)?);
            if is_whole || changes_nothing(git.apply(commit, &self.ground, &self.tip)?) {
                return Ok(Some(Landing { commit: commit.into(), is_whole }));
            }
        }
        Ok(None)
    }

    /// Whether it holds a commit of others that none of `wanted` has.
    pub fn holds_withdrawn(&self, wanted: &[Part]) -> io::Result<bool> {
        let listing = ["rev-list", "-1"]
            .into_iter()
            .chain(self.shared.iter().map(String::as_str))
            .chain(["--not"]);
        Ok(!self
            .git
            .ask(listing.chain(wanted.iter().map(|part| part.commit.as_str())).chain(["--"]))?
            .is_empty())
    }

    /// The same change on `wanted` and on nothing else. What is only added is merged in, so that
    /// its commits stay what they are.
    pub fn rebuilt_on(&self, wanted: &[Part]) -> io::Result<Built> {
        match wanted.split_first() {
            Some((base, rest)) if self.holds_withdrawn(wanted)? => {
                self.git.carry(&self.tip, &self.shared, self.git.join(&base.commit, rest)?)
            }
            _ => self.git.join(&self.tip, wanted),
        }
    }

    fn diff(&self, flags: &[&str]) -> io::Result<Vec<String>> {
        self.git.lines(chain!(["diff-tree", "-r"], flags.iter().copied(), self.range()))
    }

    pub(super) fn range(&self) -> impl Iterator<Item = &str> {
        chain([&*self.ground, &self.tip, "--"], self.left_out.iter().map(String::as_str))
    }
}
