//! A ticket's branch. It belongs to the ticket's uuid, whatever becomes of its key.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;

use super::own_change::OwnChange;
use super::record::Record;
use super::repository::{PREFIX, Repository, is_commit_id, is_plain, plain_name};
use crate::files;
use crate::repo::command::Git;

const MOST_UNDER: usize = 100;

/// Whoever has this is the only one to touch the branch and its worktree.
pub struct Branch {
    pub repository: Arc<Repository>,
    pub lock: Arc<File>,
    pub(super) git: Git,
    pub(super) record: Record,
}

impl Repository {
    /// `None` while another has it.
    pub fn try_branch(self: &Arc<Self>, ticket: &str) -> io::Result<Option<Branch>> {
        let Some(lock) = self.try_lock(&format!("ticket-{}", plain_name(ticket)))? else {
            return Ok(None);
        };
        let record = Record { ticket: ticket.into(), ..Record::read(&self.record_file(ticket))? };
        let git = Git { lock: Some(lock.clone()), ..self.git.clone() };
        Ok(Some(Branch { repository: self.clone(), lock, git, record }))
    }

    /// For while another has the branch.
    pub fn worktree_of(&self, ticket: &str) -> io::Result<Option<PathBuf>> {
        Ok(self.worktree_top(ticket)?.map(|top| top.iter().chain(&self.inside).collect()))
    }

    pub fn worktree_top(&self, ticket: &str) -> io::Result<Option<PathBuf>> {
        let Record { worktree, is_unfinished, .. } = Record::read(&self.record_file(ticket))?;
        Ok(worktree.filter(|top| !is_unfinished && top.is_dir()))
    }

    /// The name that a ticket with no branch would get now.
    pub fn free_name(&self, key: &str, ticket: &str) -> io::Result<String> {
        let id = plain_name(ticket);
        let stem = if is_plain(key) && key.len() <= 64 { key } else { &id };
        let unique = unique_name(stem, ticket);
        // Another board may push to the same remote, with the same keys.
        let (first, second) = match self.remote().takes_branches {
            true => (None, unique.as_str()),
            false => (Some(stem.to_owned()), stem),
        };
        let numbered = (2..).map(|number| format!("{second}-{number}"));
        for stem in first.into_iter().chain([unique.clone()]).chain(numbered) {
            let name = format!("{PREFIX}{stem}");
            if self.is_open_to(&name, ticket)
                && self.git.ask(["for-each-ref", &format!("refs/heads/{name}")])?.is_empty()
            {
                return Ok(name);
            }
        }
        unreachable!("the numbers do not end")
    }

    /// A name from the board may be anything, and may be another ticket's in this repository.
    pub(super) fn is_open_to(&self, name: &str, ticket: &str) -> bool {
        name.strip_prefix(PREFIX).is_some_and(is_plain)
            && !fs::read(self.owner_file(name)).is_ok_and(|owner| owner != ticket.as_bytes())
    }

    fn owner_file(&self, name: &str) -> PathBuf {
        self.private.join("owners").join(name.trim_start_matches(PREFIX))
    }
}

/// With enough of the ticket's uuid to be no other ticket's, on any board.
pub fn unique_name(stem: &str, ticket: &str) -> String {
    format!("{stem}-{:.8}", plain_name(ticket))
}

impl Branch {
    pub fn name(&self) -> Option<&str> {
        self.record.branch.as_deref()
    }

    pub fn tip(&self) -> io::Result<Option<String>> {
        self.name().map_or(Ok(None), |name| self.git.commit_named(&format!("refs/heads/{name}")))
    }

    pub(super) fn full_name(&self) -> String {
        format!("refs/heads/{}", self.name().unwrap_or_default())
    }

    pub fn expect_tip(&self) -> io::Result<String> {
        self.tip()?.ok_or_else(|| io::Error::other(format!("{} is gone", self.full_name())))
    }

    /// Takes up the branch that the board names, if it is here and no other ticket's. Returns the tip.
    pub fn find(&mut self, named: Option<&str>) -> io::Result<Option<String>> {
        if let Some(name) = named.filter(|name| {
            self.name().is_none() && self.repository.is_open_to(name, &self.record.ticket)
        }) && self.git.commit_named(&format!("refs/heads/{name}"))?.is_some()
        {
            self.take_name(name)?;
        }
        self.tip()
    }

    /// Makes the branch have `commit`, from a remote's branch of that name if need be. Returns false
    /// if it cannot. One that was there, and was moved on purpose, stays as it is.
    pub fn catch_up(&mut self, key: &str, name: &str, commit: &str) -> io::Result<bool> {
        if !name.starts_with(PREFIX) || !self.repository.has(commit)? {
            return Ok(false);
        }
        let Some(tip) = self.tip()? else {
            let listing = [
                "for-each-ref",
                "--format=%(objectname)",
                "--contains",
                commit,
                &format!("refs/remotes/*/{name}"),
            ];
            return self
                .git
                .lines(listing)?
                .first()
                .map_or(Ok(false), |fetched| self.create(key, fetched).map(|()| true));
        };
        if self.git.contains(&tip, commit)? || self.was_on(commit)? {
            return Ok(true);
        }
        let listing = ["for-each-ref", "--format=%(refname)", &format!("refs/remotes/*/{name}")];
        let mut was_shared = self.git.contains(commit, &tip)?;
        for remote in self.git.lines(listing)? {
            was_shared |= self.git.visited(&remote)?.contains(&tip);
        }
        if !was_shared {
            return Ok(false);
        }
        let worktree = self.ensure_worktree()?;
        self.move_to(&worktree, commit)
    }

    pub(super) fn was_on(&self, commit: &str) -> io::Result<bool> {
        Ok(self.git.visited(&self.full_name())?.iter().any(|earlier| earlier == commit))
    }

    pub fn is_checked_out(&self) -> io::Result<bool> {
        let Some(_) = self.name() else { return Ok(false) };
        let place = PathBuf::from(self.git.ask([
            "for-each-ref",
            "--format=%(worktreepath)",
            &self.full_name(),
        ])?);
        Ok(place.is_dir() && self.record.worktree.as_ref() != Some(&place))
    }

    pub fn has_stash(&self) -> io::Result<bool> {
        let own = format!("n {}: ", self.name().unwrap_or_default());
        Ok(self
            .git
            .lines(["stash", "list", "--format=%gs"])?
            .iter()
            .any(|entry| entry.contains(&own)))
    }

    pub fn create(&mut self, key: &str, commit: &str) -> io::Result<()> {
        if self.name().is_none() {
            self.take_name(&self.repository.free_name(key, &self.record.ticket)?)?;
        }
        self.clear_branch_lock();
        self.git.ask(["update-ref", "-m", "kanban: start", &self.full_name(), commit, ""]).map(drop)
    }

    /// Notes commits that are not this ticket's own work.
    pub fn disown<'a>(&mut self, commits: impl IntoIterator<Item = &'a String>) -> io::Result<()> {
        let known = self.record.under.clone();
        let mut under = known
            .iter()
            .cloned()
            .chain(commits.into_iter().cloned())
            .filter(|id| is_commit_id(id))
            .collect_vec();
        under = under.into_iter().rev().unique().take(MOST_UNDER).collect();
        under.reverse();
        self.record.under = under;
        if self.name().is_none() || self.record.under.iter().all(|commit| known.contains(commit)) {
            Ok(())
        } else {
            self.save()
        }
    }

    /// Once `head` has landed, the worktree and the branch go, unless they hold anything more.
    pub fn retire(&mut self, head: &str) -> io::Result<()> {
        let full_name = self.full_name();
        if self.name().is_some()
            && self.remove_worktree(true)?
            && !self.is_checked_out()?
            && self.repository.operation_on(&full_name).is_none()
        {
            self.git.ask(["update-ref", "-d", &full_name, head])?;
        }
        Ok(())
    }

    pub fn own_change(&self, tip: &str, base: &str) -> io::Result<OwnChange> {
        OwnChange::of(&self.repository, tip, &[&[base.to_owned()], &self.record.under[..]].concat())
    }

    pub(super) fn save(&self) -> io::Result<()> {
        let file = self.repository.record_file(&self.record.ticket);
        file.parent().map(fs::create_dir_all).transpose()?;
        self.record.write(&file)
    }

    pub(super) fn clear_branch_lock(&self) {
        fs::remove_file(self.repository.common.join(format!("{}.lock", self.full_name()))).ok();
    }

    pub(super) fn take_name(&mut self, name: &str) -> io::Result<()> {
        let file = self.repository.owner_file(name);
        file.parent().map(fs::create_dir_all).transpose()?;
        files::create(&file, self.record.ticket.as_bytes()).or_else(|cause| {
            if file.exists() && self.repository.is_open_to(name, &self.record.ticket) {
                Ok(())
            } else {
                Err(cause)
            }
        })?;
        self.record.branch = Some(name.into());
        self.save()
    }
}
