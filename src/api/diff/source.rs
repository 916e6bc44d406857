//! Finding a ticket's change in the owner's repository.

use std::io;
use std::path::Path;
use std::time::Duration;

use itertools::chain;

use super::out_of_sight;
use crate::board::Reader;
use crate::board::ticket::Ticket;
use crate::error::{Error, Result};
use crate::project::{Note, Project};
use crate::repo::work::{Comparison, Layout, Patch, Remote, Repository};
use crate::repo::{Checkout, lacks_branch};
use crate::text;

/// Of each ticket under it.
const MOST_HEADS: usize = 20;

pub struct Source<'a> {
    pub repository: Repository,
    pub head: String,
    pub reviewed: Option<String>,
    pub reviewed_by: Option<String>,
    pub whole: Patch,
    ticket: &'a Ticket,
    /// Commits of the work that it stands on, or once stood on.
    others: Vec<String>,
}

/// Brings work that another clone has pushed. It waits on the network, so it is not for a rule.
pub fn fetch(root: &Path, reader: Reader<'_>, ticket: &Ticket) -> Result<()> {
    let Some(facts) = ticket.work().map(|work| &work.facts).filter(|it| it.is_pushed()) else {
        return Ok(());
    };
    let Some(project) = Project::at(root).ok().filter(|own| own.has_noted(Note::Shared)) else {
        return Ok(());
    };
    let repository = repository_of(&project, reader, ticket)?;
    let is_here = |commit: &String| repository.has(commit).unwrap_or(false);
    if !facts.head.iter().chain(&facts.landed).any(is_here) || repository.base_commit().is_err() {
        let brought = repository.fetch(facts.branch.as_slice(), Duration::ZERO);
        brought
            .and_then(|()| repository.note_fetched(&ticket.id.to_string(), facts.head.as_deref()))
            .map_err(|cause| out_of_sight(&ticket.key, cause))?;
    }
    Ok(())
}

/// Of the base that the ticket's work is for, as of the last fetch.
pub fn base_commit(root: &Path, reader: Reader<'_>, ticket: &Ticket) -> Option<String> {
    repository_of(&Project::at(root).ok()?, reader, ticket).ok()?.base_commit().ok()
}

fn repository_of(project: &Project, reader: Reader<'_>, ticket: &Ticket) -> Result<Repository> {
    if !matches!(Checkout::around(&project.checkout), Ok(Some(_))) {
        return Err(out_of_sight(&ticket.key, "its owner does not run in a git repository"));
    }
    let facts = ticket.work_facts();
    let base = facts.base.as_deref();
    let has_base = facts.lands_on_remote()
        || facts.is_pushed() && base.is_some_and(|base| lacks_branch(&project.checkout, base));
    let layout = Layout {
        board_files: project.board_files(reader.settings),
        remote: Remote { name: project.run_setting("remote"), takes_branches: false, has_base },
        ..Layout::default()
    };
    Repository::open(&project.checkout, base.filter(|base| !base.starts_with('-')), layout)
        .map_err(|cause| out_of_sight(&ticket.key, format!("{cause:#}")))
}

impl<'a> Source<'a> {
    pub fn open(root: &Path, reader: Reader<'_>, ticket: &'a Ticket) -> Result<Self> {
        let unseen = |why: String| out_of_sight(&ticket.key, why);
        let facts = ticket.work_facts();
        let head = facts.head.clone().ok_or_else(|| {
            unseen(match ticket.open_attempt() {
                Some(_) => "its agent is at work, and has not handed it in".into(),
                None => "no run has handed in a commit for it".into(),
            })
        })?;
        let project = Project::at(root).map_err(|cause| unseen(cause.to_string()))?;
        let repository = repository_of(&project, reader, ticket)?;
        let is_here = |commit: &str| repository.has(commit).unwrap_or(false);
        // The remote keeps no branch of work that has landed.
        let stand_in = facts.landed.as_deref().filter(|landed| !is_here(&head) && is_here(landed));
        if stand_in.is_none() && !is_here(&head) {
            let remedy = facts.way_to_head();
            let head = text::clip(&head, 10);
            return Err(unseen(format!("its repository lacks the commit {head}; {remedy}")));
        }
        let under = facts.stands_on.iter().filter_map(|footing| reader.board.by_id(&footing.id));
        let earlier = under.flat_map(|slot| reader.board[slot].heads().take(MOST_HEADS));
        let others: Vec<_> = chain(facts.foreign().cloned(), earlier.map(str::to_owned)).collect();
        let whole = match facts.files {
            _ if let Some(landed) = stand_in => Patch::between(&format!("{landed}^"), landed),
            Some(0) => Patch::between(&head, &head),
            _ => repository
                .handed_in(&ticket.id.to_string(), &head, &others)
                .map_err(|cause| unseen(cause.to_string()))?,
        };
        let (reviewed, reviewed_by) = reader.last_verdict(ticket).unzip();
        Ok(Self { repository, head, reviewed, reviewed_by, whole, ticket, others })
    }

    pub fn compare(&self, patch: &Patch) -> Result<Comparison> {
        self.repository.compare(patch).map_err(|cause| self.failed(cause))
    }

    /// `None` if there was no verdict, or git no longer has what it was about.
    pub fn since_review(&self) -> Result<Option<Patch>> {
        let Some(earlier) = self.reviewed.as_ref().and_then(|head| self.change_at(head)) else {
            return Ok(None);
        };
        let patch =
            self.repository.between_rounds(&self.ticket.id.to_string(), &earlier, &self.whole);
        patch.map_err(|cause| self.failed(cause))
    }

    pub fn change_at(&self, head: &str) -> Option<Patch> {
        self.repository.has(head).ok().filter(|is_here| *is_here)?;
        self.repository.handed_in(&self.ticket.id.to_string(), head, &self.others).ok()
    }

    pub fn failed(&self, cause: io::Error) -> Error {
        out_of_sight(&self.ticket.key, cause)
    }
}
