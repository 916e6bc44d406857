//! Accepting and rejecting: work in review, and proposals.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::landing::Way;
use super::moves::SignedTicket;
use super::receipts::KeyedCall;
use super::update::Update;
use super::{Draft, Signer, limits};
use crate::board::remark::LineRemark;
use crate::board::review::Opinion;
use crate::board::ticket::Ticket;
use crate::board::{EventKind, Slot};
use crate::error::{Code, Error, Reason, Result};
use crate::settings::Role;

/// The arguments that both verdicts take.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    /// The ticket: its key (KAN-7) or uuid.
    pub id: String,
    /// The work.head that you reviewed. Fails with CONFLICT if it is no longer the ticket's.
    pub head: Option<String>,
    /// The updated_at that you read. Fails with CONFLICT if the status changed since.
    pub if_unchanged_since: Option<String>,
    /// Makes a retry safe: the same key has no second effect.
    pub idempotency_key: Option<String>,
    #[serde(flatten)]
    pub signer: Signer,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Accept {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// A comment to post in the same commit.
    pub comment: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Reject {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// What has to change, or why a proposal is not wanted. Required unless there are remarks.
    #[serde(default, deserialize_with = "crate::board::nullable::blank_if_null")]
    pub comment: String,
    /// On lines of the files in kanban::ticket::diff. The comment gets each with its code quoted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<LineRemark>,
    /// Ids of the conditions that do not hold, such as AC-2.
    pub uncheck: Option<Vec<String>>,
    /// true: a run starts over, from the base and in a new conversation, with no condition checked.
    #[serde(default)]
    pub fresh: bool,
}

impl Verdict {
    fn as_update(&self) -> Update {
        let Self { id, if_unchanged_since, signer, .. } = self.clone();
        Update { id, if_unchanged_since, signer, ..Update::default() }
    }
}

impl<'a> Draft<'a> {
    pub fn accept(&mut self, Accept { verdict, comment }: &Accept) -> Result<Slot> {
        let keyed = KeyedCall::new("accept", &verdict.signer.actor, &verdict.idempotency_key)?;
        if let Some((slot, _)) = keyed.earlier(self, Some(&verdict.id)) {
            return Ok(slot);
        }
        if let Some(slot) = self.under_review(verdict)? {
            return self.advise(slot, Opinion::Approved, |draft, _| {
                draft.open_for_verdict(verdict)?;
                draft.change(
                    slot,
                    &Update { comment: comment.clone(), ..verdict.as_update() },
                    keyed,
                )
            });
        }
        let (slot, is_proposal) = self.awaiting(verdict)?;
        let is_plan = self.reader().is_planned(&self.board[slot]);
        let way = if is_proposal { Way::ByHand } else { self.way_of(&self.board[slot]) };
        if !is_proposal {
            self.expect_firm_ground(&self.board[slot])?;
        }
        let status = self.settings.require(if is_proposal { Role::Ready } else { Role::Done })?;
        let update =
            Update { status: Some(status.into()), comment: comment.clone(), ..verdict.as_update() };
        if way != Way::Queue {
            // What has waited for it can land now.
            self.has_queued |= way == Way::Needless
                && self.board[slot].branch().is_some()
                && self.reader().has_accepted_work();
            let mut edit = self.open_as_board(slot);
            if way == Way::Needless {
                edit.note_in_base();
            }
            self.record_changes(&mut edit, EventKind::Updated);
            self.save(edit);
            self.change(slot, &update, keyed)?;
            return if is_plan {
                self.start_children(slot, &verdict.signer).map(|()| slot)
            } else {
                Ok(slot)
            };
        }
        // Whoever could not make it done now does not have it made done later.

        self.rehearse(|draft| draft.change(slot, &update, KeyedCall::NONE))?;
        let mut edit = self.open(slot, &verdict.signer)?;
        self.enqueue(&mut edit, false);
        self.record_changes(&mut edit, EventKind::Updated);
        self.attach_comment(&mut edit, comment)?;
        keyed.remember(&mut edit, &self.board[slot].id);
        self.save(edit);
        Ok(slot)
    }

    pub fn reject(&mut self, request: &Reject) -> Result<Slot> {
        let Verdict { id, signer, idempotency_key, .. } = &request.verdict;
        let keyed = KeyedCall::new("reject", &signer.actor, idempotency_key)?;
        match keyed.earlier(self, Some(id)) {
            Some((slot, _)) => Ok(slot),
            None if request.remarks.is_empty() => self.reject_by_comment(request, keyed),
            None => self.reject_with_remarks(request, keyed),
        }
    }

    pub(super) fn reject_by_comment(
        &mut self,
        Reject { verdict, comment, uncheck, fresh, .. }: &Reject,
        keyed: KeyedCall,
    ) -> Result<Slot> {
        if comment.trim().is_empty() {
            return Err(Error::invalid("a reason is required: say what has to change")
                .of_argument("comment"));
        }
        let update = Update {
            comment: Some(comment.clone()),
            uncheck: uncheck.clone(),
            ..verdict.as_update()
        };
        if let Some(slot) = self.under_review(verdict)? {
            return self.advise(slot, Opinion::Rejected, |draft, goes_back| {
                draft.open_for_verdict(verdict)?;
                let status = goes_back.then(|| draft.way_back(&draft.board[slot]).to_owned());
                draft.change(slot, &Update { status, ..update }, keyed)
            });
        }
        let (slot, mut edit) = self.open_for_verdict(verdict)?;
        if edit.ticket.acceptance_to_land().is_some()
            && !self.reader().is_in(Role::Review, &edit.ticket)
        {
            // It is back with an agent already, or it is done, so only its place in the queue goes.
            self.take_out_of_queue(&mut edit)?;
            self.save(edit);
            return self.change(slot, &update, keyed);
        }
        let (slot, is_proposal) = self.awaiting(verdict)?;
        let (ticket, settings) = (&self.board[slot], self.settings);
        let status =
            if is_proposal { settings.role(Role::Canceled) } else { Some(self.way_back(ticket)) };
        if status.is_none() && !self.board.is_person(&limits::actor(&verdict.signer.actor)?) {
            return Err(Error::forbidden(format!(
                "with no canceled column, rejecting {} deletes it, which only a person may",
                ticket.key
            )));
        }
        let all = || ticket.acceptance.iter().map(|one| one.id.clone()).collect();
        let update = Update {
            status: status.map(str::to_owned),
            uncheck: fresh.then(all).or(update.uncheck),
            cascade: status.is_some() && self.reader().is_planned(ticket),
            ..update
        };
        self.change(slot, &update, keyed)?;
        self.set_fresh(slot, *fresh);
        if status.is_none() {
            self.delete(&SignedTicket { id: update.id, signer: update.signer })?;
            let key = &self.board[slot].key;
            self.warnings
                .push(format!("{key} was deleted, since the board has no canceled column"));
        }
        Ok(slot)
    }

    fn set_fresh(&mut self, slot: Slot, is_fresh: bool) {
        if is_fresh {
            let mut edit = self.open_as_board(slot);
            self.drop_agents_note(&mut edit);
            self.record_changes(&mut edit, EventKind::Updated);
            self.save(edit);
        }
        let mut ticket = self.board[slot].clone();
        if ticket.work().is_some_and(|work| is_fresh || work.fresh_at.is_some()) {
            ticket.work_mut().fresh_at = is_fresh.then_some(ticket.updated_at);
            self.put(ticket);
        }
    }

    /// Work that nobody holds goes where it can be claimed.
    fn way_back(&self, ticket: &Ticket) -> &'a str {
        let held = self.settings.role(Role::Active).filter(|_| ticket.assignee.is_some());
        held.or(self.settings.role(Role::Ready)).unwrap_or(&self.settings.default_status)
    }

    /// Also says whether it is a proposal. A mistyped number must not finish or send back a
    /// ticket that asked for no verdict.
    fn awaiting(&mut self, verdict: &Verdict) -> Result<(Slot, bool)> {
        // Before the refusal below, since that one says who moved it.
        let (slot, edit) = self.open_for_verdict(verdict)?;
        let (reader, ticket) = (self.reader(), &edit.ticket);
        if ticket.open_worker().is_some() && reader.is_in(Role::Review, ticket) {
            let problem = format!(
                "{} is handed in, but its agent has not gone yet, and may still commit",
                ticket.key
            );
            return Err(Error::new(Code::Blocked, problem).advising("; try again in a moment"));
        }
        let is_proposal = reader.is_proposed(ticket);
        if is_proposal || reader.is_in(Role::Review, ticket) {
            return Ok((slot, is_proposal));
        }
        let place = ticket.lane().map_or("deleted".into(), |status| format!("in {status}"));
        Err(Error::invalid(format!("{} is {place}, neither in review nor proposed", ticket.key))
            .advising("; kanban::ticket::move moves any ticket")
            .because(Reason::NoVerdictDue)
            .about(&ticket.key))
    }
}
