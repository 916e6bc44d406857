//! Going on with a branch that another clone has worked on.

use std::io;

use super::branch::Branch;
use super::record::Record;
use super::repository::Repository;

const MOST_EARLIER: &str = "--max-count=10";

/// What the board says of a branch.
pub struct Handover<'a> {
    pub key: &'a str,
    pub name: &'a str,
    pub last_tip: Option<&'a str>,
    /// That was handed in, so no other tip will do.
    pub is_head: bool,
    pub last_worker: Option<String>,
}

impl Repository {
    /// So that a head outlasts the remote's branch, and the rounds of its review can be compared.
    pub fn note_fetched(&self, ticket: &str, head: Option<&str>) -> io::Result<()> {
        if let Some(head) = head.filter(|head| self.has(head).unwrap_or(false)) {
            self.keep(head)?;
        }
        let file = self.record_file(ticket);
        file.parent().map(std::fs::create_dir_all).transpose()?;
        let blank = serde_json::to_vec(&Record { ticket: ticket.into(), ..Record::default() })?;
        crate::files::create(&file, &blank)
            .or_else(|it| if file.exists() { Ok(()) } else { Err(it) })
    }
}

impl Branch {
    /// Puts the branch on the last pushed commit, unless this clone has the latest work itself.
    /// What an overtaken attempt has left here is kept under a ref. Returns false if there is no
    /// such branch, or if uncommitted work or a person's checkout is in the way.
    pub fn take_over(&mut self, handover: Handover<'_>) -> io::Result<bool> {
        let Handover { key, name, last_tip, is_head, last_worker } = handover;
        let repository = self.repository.clone();
        let known = last_tip.filter(|commit| repository.has(commit).unwrap_or(false));
        let (pushed, is_own) = (
            repository.pushed_tip(name)?,
            self.record.worker.is_none() || self.record.worker == last_worker,
        );
        let is_rewritten = match &pushed {
            Some(pushed) => self.has_what_was_dropped(name, pushed)?,
            None => false,
        };
        let Some(latest) = pushed.or(known.map(str::to_owned)) else {
            return Ok(!is_head && self.tip()?.is_some());
        };
        let is_ahead =
            |tip: &str| io::Result::Ok(repository.contains(tip, &latest)? || self.was_on(&latest)?);
        let is_there = match self.tip()? {
            None => self.create_as(key, name, &latest).map(|()| true)?,
            Some(tip) if is_own && (tip == latest || !is_rewritten && is_ahead(&tip)?) => true,
            Some(_) if self.is_checked_out()? => false,
            Some(tip) => match self.open_worktree()? {
                Some(worktree) if is_own => {
                    self.keep_aside(&tip, &latest).and_then(|_| self.move_to(&worktree, &latest))?
                }
                Some(worktree) => {
                    self.end_strays();
                    self.gather(&worktree)?;
                    self.start_over(&worktree, &latest).map(|_| true)?
                }
                None => {
                    self.keep_aside(&tip, &latest)?;
                    let reason = "kanban: take over";
                    self.git.ask(["update-ref", "-m", reason, &self.full_name(), &latest, &tip])?;
                    true
                }
            },
        };
        if is_there && self.record.worker != last_worker {
            self.record.worker = last_worker;
            self.save()?;
        }
        Ok(is_there)
    }

    /// Whether it has a commit that the remote's branch once had, and that somebody has taken out there.
    fn has_what_was_dropped(&self, name: &str, pushed: &str) -> io::Result<bool> {
        let Some(tip) = self.tip()?.filter(|tip| tip != pushed) else { return Ok(false) };
        let tracking = self.repository.remote().tracking(name);
        for earlier in
            self.git.lines(["rev-list", "--walk-reflogs", MOST_EARLIER, &tracking, "--"])?
        {
            if self.git.contains(&tip, &earlier)? && !self.git.contains(pushed, &earlier)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Under the name that it has in the other clones, if that is free here.
    fn create_as(&mut self, key: &str, name: &str, commit: &str) -> io::Result<()> {
        if self.name().is_none() && self.repository.is_open_to(name, &self.record.ticket) {
            self.take_name(name)?;
        }
        self.create(key, commit)
    }
}
