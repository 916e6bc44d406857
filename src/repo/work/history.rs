//! Merging and replaying commits. It touches no working tree and no branch.

use std::io;

use itertools::Itertools;

use crate::repo::command::{Arguments, Git, finish};
use crate::text;

const IDENTITY: [&str; 2] = ["kanban", "kanban@localhost"];
/// A message is one argument.
const LONGEST_MESSAGE: usize = 20_000;
/// More commits than this are carried over as one.
const MOST_REPLAYED: usize = 100;

/// Something that work is built on: the base, or another ticket's head.
#[derive(Clone)]
pub struct Part {
    pub name: String,
    pub commit: String,
}

/// A commit, which has git's markers in the files that conflicted.
pub struct Built {
    pub commit: String,
    pub conflicts: Vec<String>,
}

pub(super) struct Merged {
    pub tree: String,
    pub conflicts: Vec<String>,
}

impl Git {
    pub(super) fn lines(&self, arguments: impl Arguments) -> io::Result<Vec<String>> {
        Ok(self.ask(arguments)?.lines().map_into().collect())
    }

    /// For a command with `-z`.
    pub(super) fn entries(&self, arguments: impl Arguments) -> io::Result<Vec<String>> {
        Ok(self.ask(arguments)?.split_terminator('\0').map_into().collect())
    }

    pub(super) fn commit_named(&self, name: &str) -> io::Result<Option<String>> {
        self.maybe([
            "rev-parse",
            "--quiet",
            "--verify",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])
    }

    pub(super) fn tree_of(&self, commit: &str) -> io::Result<String> {
        self.ask(["rev-parse", &format!("{commit}^{{tree}}")])
    }

    pub(super) fn contains(&self, line: &str, commit: &str) -> io::Result<bool> {
        Ok(line == commit || self.maybe(["merge-base", "--is-ancestor", commit, line])?.is_some())
    }

    /// The commits that the ref has been on, latest first.
    pub(super) fn visited(&self, name: &str) -> io::Result<Vec<String>> {
        self.lines(["rev-list", "--walk-reflogs", name, "--"])
    }

    /// The latest commits that `tip` shares with any of `others`.
    pub(super) fn shared(&self, tip: &str, others: &[String]) -> io::Result<Vec<String>> {
        let arguments =
            ["merge-base", "--all", tip].into_iter().chain(others.iter().map(String::as_str));
        Ok(self.maybe(arguments)?.unwrap_or_default().lines().map_into().sorted().collect())
    }

    pub(super) fn merge_trees(&self, ours: &str, theirs: &str) -> io::Result<Merged> {
        let flags =
            "merge-tree --write-tree --name-only --no-messages --allow-unrelated-histories -z";
        let output = finish(self.command(flags.split(' ').chain([ours, theirs]))?, &[0, 1])?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let mut entries = printed.split_terminator('\0').map(str::to_owned);
        let tree = entries
            .next()
            .ok_or_else(|| io::Error::other(String::from_utf8_lossy(&output.stderr)))?;
        Ok(Merged { tree, conflicts: entries.collect() })
    }

    /// The change between `from` and `to`, made on `onto`.
    pub(super) fn apply(&self, onto: &str, from: &str, to: &str) -> io::Result<Merged> {
        // Git before 2.40 cannot be told the merge base, so both sides are given it as their parent.
        let side = |commit: &str| {
            self.commit(&format!("{commit}^{{tree}}"), &[from], "A side of a merge", None)
        };
        self.merge_trees(&side(onto)?, &side(to)?)
    }

    /// `start` with each of `parts` merged in.
    pub(super) fn join(&self, start: &str, parts: &[Part]) -> io::Result<Built> {
        let mut built = Built { commit: start.into(), conflicts: Vec::new() };
        for Part { name, commit } in parts {
            if self.contains(&built.commit, commit)? {
                continue;
            }
            built.commit = if self.contains(commit, &built.commit)? {
                commit.clone()
            } else {
                let Merged { tree, conflicts } = self.merge_trees(&built.commit, commit)?;
                built.conflicts.extend(conflicts);
                self.commit(&tree, &[&built.commit, commit], &format!("Merge {name}"), None)?
            };
        }
        Ok(built)
    }

    /// One commit with all of `commits`.
    pub(super) fn ground(&self, commits: &[String]) -> io::Result<String> {
        let (first, rest) = commits
            .split_first()
            .ok_or_else(|| io::Error::other("the branch shares no history with the base"))?;
        let rest = rest.iter().map(|commit| Part { name: commit.clone(), commit: commit.clone() });
        Ok(self.join(first, &rest.collect_vec())?.commit)
    }

    /// What `tip` has beyond `shared`, made on `target`. It keeps the commits if each applies by
    /// itself, and else makes one of them all.
    pub(super) fn carry(
        &self,
        tip: &str,
        shared: &[String],
        mut target: Built,
    ) -> io::Result<Built> {
        let whole = self.apply(&target.commit, &self.ground(shared)?, tip)?;
        let own = self.own_commits(tip, shared)?;
        let replayed = match whole.conflicts.is_empty() && own.len() <= MOST_REPLAYED {
            true => self.replay(&own, &target.commit)?,
            false => None,
        };
        target.commit = match replayed {
            Some(last) if self.tree_of(&last)? == whole.tree => last,
            _ => {
                let range = ["log", "--reverse", "--no-merges", "--format=%B", tip, "--not"];
                let messages = self.ask(
                    range.into_iter().chain(shared.iter().map(String::as_str)).chain(["--"]),
                )?;
                self.commit(
                    &whole.tree,
                    &[&target.commit],
                    &messages,
                    Some(own.last().map_or(tip, String::as_str)),
                )?
            }
        };
        target.conflicts.extend(whole.conflicts);
        Ok(target)
    }

    /// Oldest first, without merges.
    pub(super) fn own_commits(&self, tip: &str, shared: &[String]) -> io::Result<Vec<String>> {
        let range = [
            "rev-list",
            "--reverse",
            "--topo-order",
            "--no-merges",
            "--min-parents=1",
            tip,
            "--not",
        ];
        self.lines(range.into_iter().chain(shared.iter().map(String::as_str)).chain(["--"]))
    }

    fn replay(&self, commits: &[String], onto: &str) -> io::Result<Option<String>> {
        let mut last = onto.to_owned();
        for commit in commits {
            let Merged { tree, conflicts } = self.apply(&last, &format!("{commit}^"), commit)?;
            if !conflicts.is_empty() {
                return Ok(None);
            }
            if tree != self.tree_of(&last)? {
                let message = self.ask(["log", "-1", "--format=%B", commit, "--"])?;
                last = self.commit(&tree, &[&last], &message, Some(commit))?;
            }
        }
        Ok(Some(last))
    }

    pub(super) fn commit(
        &self,
        tree: &str,
        parents: &[&str],
        message: &str,
        authored_as: Option<&str>,
    ) -> io::Result<String> {
        let message = text::clip(message, LONGEST_MESSAGE);
        let mut command = self.command(["commit-tree", "--no-gpg-sign", "-m", &message, tree])?;
        command.args(parents.iter().flat_map(|parent| ["-p", parent]));
        command.envs(["GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"].into_iter().zip(IDENTITY));
        let author = match authored_as {
            Some(commit) => self.lines(["log", "-1", "--format=%an%n%ae%n%aI", commit, "--"])?,
            None => IDENTITY.map(String::from).into(),
        };
        command.envs(
            ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"].into_iter().zip(author),
        );
        Ok(String::from_utf8_lossy(finish(command, &[0])?.stdout.trim_ascii()).into())
    }
}
