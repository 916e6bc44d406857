//! The remote through which branches travel. Nothing else here uses the network.

use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

use itertools::{Itertools, chain};
use parking_lot::MutexGuard;

use super::branch::unique_name;
use super::repository::{PREFIX, Repository, is_commit_id, is_plain};
use super::starting_over::earlier_ref;
use crate::processes::output_within;
use crate::repo::command::{Arguments, Git};

/// A dead connection gives no error by itself.
const ANSWER_WITHIN: Duration = Duration::from_secs(180);
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Shorter trouble is not worth a person's sleep.
const LASTING: Duration = Duration::from_secs(20);
const USUAL: &str = "origin";
const PUSH: [&str; 4] = ["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"];
const FETCH: [&str; 6] = [
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
];

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Remote {
    /// `run.remote`
    pub name: Option<String>,
    /// A setting says that branches are pushed.
    pub takes_branches: bool,
    /// Work is built on its base, and not on the local one.
    pub has_base: bool,
}

/// What this process knows of how the remote answers.
#[derive(Default)]
pub(super) struct Contact {
    /// When it was last asked about each branch.
    looks: HashMap<String, Instant>,
    /// It was found among the repository's remotes.
    is_known: bool,
    fetching: Option<Trouble>,
    pushing: Option<Trouble>,
}

struct Trouble {
    words: String,
    since: Instant,
    last: Instant,
}

impl Trouble {
    fn note<T>(known: &mut Option<Self>, outcome: &io::Result<T>) {
        let last = Instant::now();
        let since = known.as_ref().filter(|it| it.is_current()).map_or(last, |it| it.since);
        *known = outcome.as_ref().err().map(|cause| Self { words: cause.to_string(), since, last });
    }

    fn is_current(&self) -> bool {
        self.last.elapsed() < 2 * LONGEST_PAUSE
    }

    /// The longer it has lasted, the longer the remote is left alone.
    fn is_pausing(&self) -> bool {
        self.last.elapsed() < (self.last - self.since).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
    }
}

impl Remote {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(USUAL)
    }

    pub(super) fn tracking(&self, branch: &str) -> String {
        format!("refs/remotes/{}/{branch}", self.name())
    }

    /// A setting can name only a remote that the person has added, and never an address.
    pub(super) fn url(&self, git: &Git) -> io::Result<String> {
        let name = self.name();
        git.maybe(["config", "--get", &format!("remote.{name}.url")])?.ok_or_else(|| {
            io::Error::other(format!(
                "this repository has no remote named {name}; add it, or name another in `run.remote`"
            ))
        })
    }
}

impl Repository {
    pub fn remote(&self) -> &Remote {
        &self.layout.remote
    }

    pub fn remote_url(&self) -> io::Result<String> {
        self.remote().url(&self.git)
    }

    /// Its main branch, as of the cloning.
    pub fn remotes_default(&self) -> Option<String> {
        let named = self.git.maybe(["symbolic-ref", "--quiet", &self.remote().tracking("HEAD")]);
        named.ok()??.strip_prefix(&self.remote().tracking("")).map(str::to_owned)
    }

    /// Where the remote had the branch at the last fetch or push.
    pub fn pushed_tip(&self, branch: &str) -> io::Result<Option<String>> {
        self.git.commit_named(&self.remote().tracking(branch))
    }

    /// Whether another clone could not get `commit` as the tip of a branch that the remote has at `pushed`.
    pub fn is_unpushed(&self, commit: &str, pushed: Option<&str>) -> io::Result<bool> {
        if let Some(pushed) = pushed {
            return Ok(pushed != commit);
        }
        let base = self.pushed_tip(self.base_name())?;
        base.map_or(Ok(true), |base| self.contains(&base, commit).map(|has| !has))
    }

    /// Brings the base and these tickets' branches, but not those that were asked for within `age`.
    pub fn fetch(&self, branches: &[String], age: Duration) -> io::Result<()> {
        if let Some(trouble) = self.contact().fetching.as_ref().filter(|it| it.is_pausing()) {
            return Err(io::Error::other(trouble.words.clone()));
        }
        let outcome = self.fetch_now(branches, age);
        Trouble::note(&mut self.contact().fetching, &outcome);
        outcome
    }

    pub fn has_failed_to_fetch(&self) -> bool {
        self.contact().fetching.as_ref().is_some_and(Trouble::is_current)
    }

    /// Why fetching, or pushing branches, has been failing for a while.
    pub fn lasting_trouble(&self) -> Option<String> {
        let contact = self.contact();
        let mut troubles = chain(&contact.fetching, &contact.pushing);
        let lasting = troubles.find(|it| it.is_current() && it.since.elapsed() > LASTING);
        lasting.map(|trouble| trouble.words.clone())
    }

    fn contact(&self) -> MutexGuard<'_, Contact> {
        self.contact.lock()
    }

    fn fetch_now(&self, branches: &[String], age: Duration) -> io::Result<()> {
        let (asked_at, remote) = (Instant::now(), self.remote());
        // Git fails when two fetches write one ref.
        let _turn = self.wait_for_lock("fetch")?;
        let named = branches.iter().map(String::as_str).filter(|name| is_ours(name));
        let is_due =
            |name: &&str| self.contact().looks.get(*name).is_none_or(|at| *at + age < asked_at);
        let names = chain([self.base_name()], named).unique().filter(is_due).collect_vec();
        if names.is_empty() {
            return Ok(());
        }
        let (start, full) = (Instant::now(), |name: &&str| format!("refs/heads/{name}"));
        let question = ["ls-remote", "--heads", "--", remote.name()].map(String::from);
        let theirs = tips_in(&self.over_network(chain(question, names.iter().map(full)))?);
        let question = ["for-each-ref", "--format=%(objectname) %(refname)"].map(String::from);
        let tracking = names.iter().map(|name| remote.tracking(name));
        let ours = tips_in(&self.git.ask(chain(question, tracking))?);
        let mut wanted = Vec::new();
        for name in &names {
            let (source, tracking) = (full(name), remote.tracking(name));
            match (theirs.get(&source), ours.get(&tracking)) {
                (None, Some(_)) => drop(self.git.ask(["update-ref", "-d", &tracking])?),
                (there, here) if there != here => wanted.push(format!("+{source}:{tracking}")),
                _ => {}
            }
        }
        if !wanted.is_empty() {
            let wanted = wanted.iter().map(String::as_str);
            self.over_network(chain!(FETCH, ["--", remote.name()], wanted))?;
        }
        self.contact().looks.retain(|_, at| at.elapsed() < ANSWER_WITHIN);
        self.contact().looks.extend(names.into_iter().map(|name| (name.into(), start)));
        Ok(())
    }

    /// Fails unless the remote has the branch at `seen`. If that is a commit which would be lost,
    /// and was never on the branch here, the remote keeps it under the ref that is returned.
    pub fn push_branch(
        &self,
        ticket: &str,
        branch: &str,
        commit: &str,
        seen: Option<&str>,
    ) -> io::Result<Option<String>> {
        if !is_ours(branch) {
            return Err(io::Error::other(format!("{branch} is no ticket's branch")));
        }
        let target = format!("refs/heads/{branch}");
        let was_here = |seen: &str| {
            let visited = self.git.visited(&target);
            visited.is_ok_and(|visited| visited.iter().any(|earlier| earlier == seen))
        };
        let (mut moves, mut kept) = (vec![format!("{commit}:{target}")], None);
        if let Some(seen) = seen
            && !self.contains(commit, seen)?
            && !was_here(seen)
        {
            if !branch.contains(&unique_name("", ticket)) {
                return Err(io::Error::other(format!(
                    "the remote has another branch named {branch}"
                )));
            }
            let name = kept.insert(earlier_ref(branch, seen));
            moves.push(format!("{seen}:{name}"));
        }
        let lease = format!("--force-with-lease={target}:{}", seen.unwrap_or_default());
        let outcome = self.push(commit, &["--atomic", &lease], &moves);
        Trouble::note(&mut self.contact().pushing, &outcome);
        outcome?;
        // A clone of one branch has git track no other. If a fetch is in the way, it notes this.
        self.git.ask(["update-ref", &self.remote().tracking(branch), commit]).ok();
        Ok(kept)
    }

    /// Never by force: the remote refuses it unless `commit` has all of its base.
    pub fn push_base(&self, commit: &str) -> io::Result<()> {
        let name = self.base_name();
        self.push(commit, &[], &[format!("{commit}:refs/heads/{name}")])
    }

    /// Unless it has moved on from `commit`.
    pub fn delete_pushed(&self, branch: &str, commit: &str) {
        let target = format!("refs/heads/{branch}");
        if is_ours(branch) && is_commit_id(commit) {
            let lease = format!("--force-with-lease={target}:{commit}");
            let deletion = [&lease, "--", self.remote().name(), &format!(":{target}")];
            self.over_network(chain(PUSH, deletion)).ok();
        }
    }

    fn push(&self, commit: &str, flags: &[&str], moves: &[String]) -> io::Result<()> {
        let name = self.remote().name();
        // Git LFS sends its files from a hook, and no hook runs here.
        if self.common.join("lfs/objects").is_dir() {
            self.over_network(["lfs", "push", name, commit])?;
        }
        let moves = moves.iter().map(String::as_str);
        self.over_network(chain!(PUSH, flags.iter().copied(), ["--", name], moves)).map(drop)
    }

    fn over_network(&self, arguments: impl Arguments) -> io::Result<String> {
        if !self.contact().is_known {
            self.remote_url()?;
            self.contact().is_known = true;
        }
        let name = self.remote().name();
        output_within(self.git.command(arguments)?, ANSWER_WITHIN).map_err(|cause| {
            io::Error::other(format!("git failed with the remote {name}: {cause}"))
        })
    }
}

/// A name from the board may be anything.
fn is_ours(branch: &str) -> bool {
    branch.strip_prefix(PREFIX).is_some_and(|rest| rest.split('/').all(is_plain))
}

/// From lines of a commit and its ref.
fn tips_in(listing: &str) -> HashMap<String, String> {
    let pairs = listing.lines().filter_map(|line| line.split_whitespace().collect_tuple());
    pairs.map(|(commit, name)| (name.into(), commit.into())).collect()
}
