//! Moving a ticket: to a place in a lane, off the board, and back.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::{Edit, expect_live};
use super::receipts::KeyedCall;
use super::results::Report;
use super::{Draft, Signer, Step};
use crate::board::Slot;
use crate::board::ticket::{BOARD_ACTOR, Ticket};
use crate::board::{EventKind, Field};
use crate::error::{Code, Error, Reason, Result};
use crate::settings::Role;
use crate::text::{self, given};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Move {
    /// The ticket: its key (KAN-7) or uuid.
    pub id: String,
    /// The id of the column to move to; its own to reorder.
    pub status: String,
    /// The place among the column's other tickets, from 0. Default: last.
    pub index: Option<usize>,
    /// In place of index: go just ahead of this ticket of that column.
    pub before_id: Option<String>,
    /// In place of index: go just behind this ticket of that column.
    pub after_id: Option<String>,
    #[serde(flatten)]
    pub report: Report,
    /// A comment to post in the same commit: your report, or your reason.
    pub comment: Option<String>,
    /// The updated_at that you read. Fails with CONFLICT if the status changed since.
    pub if_unchanged_since: Option<String>,
    /// Makes a retry safe: the same key has no second effect.
    pub idempotency_key: Option<String>,
    #[serde(flatten)]
    pub signer: Signer,
}

#[derive(Deserialize, JsonSchema)]
pub struct SignedTicket {
    /// The ticket: its key (KAN-7) or uuid.
    pub id: String,
    #[serde(flatten)]
    pub signer: Signer,
}

impl Draft<'_> {
    pub fn move_ticket(&mut self, request: &Move) -> Result<Slot> {
        let keyed = KeyedCall::new("move", &request.signer.actor, &request.idempotency_key)?;
        if let Some((slot, _)) = keyed.earlier(self, Some(&request.id)) {
            return Ok(slot);
        }
        let found = self.board.find_only(&request.id);
        let own = found.as_ref().ok().map(|slot| &self.board[*slot]);
        let status = &self.status_for(own, &request.status)?;
        let slot = found?;
        let mut edit = self.open(slot, &request.signer)?;
        expect_live(&edit.ticket, "move")?;
        let index = self.destination(slot, status, request)?;
        let is_moving = self.position(status, slot) != Some(index);
        let (entry, left) = (edit.ticket.entry.clone(), edit.ticket.status.clone());

        edit.move_to(status);
        edit.report(&request.report, &request.comment)?;
        self.set_release_note(&mut edit, &request.report, false)?;
        let fields = request.report.fields().chain([Field::Status]).collect_vec();
        self.expect_unchanged(&edit, &request.if_unchanged_since, &fields)?;
        self.guard_move(&mut edit)?;
        self.expect_news_read(&edit, &edit.actor, &request.report.news_seen)?;
        if is_moving && left == *status {
            edit.announce(EventKind::Moved);
        }
        let kind = if left == *status { EventKind::Updated } else { EventKind::Moved };
        self.record_changes(&mut edit, kind);
        self.attach_comment(&mut edit, &request.comment)?;
        keyed.remember(&mut edit, &entry);
        self.save(edit);
        if is_moving {
            self.place(slot, index, &left);
        }
        Ok(slot)
    }

    /// Puts a ticket at `index` of its lane, to which it came from the lane `left`.
    pub(super) fn place(&mut self, slot: Slot, index: usize, left: &str) {
        self.board.place(slot, index, left);
        let entry = self.board[slot].entry.clone();
        self.steps.push(Step::Place { entry, index, left: left.into() });
    }

    pub fn delete(&mut self, target: &SignedTicket) -> Result<Slot> {
        let earlier = self.happenings.len();
        let slot = self.set_deleted(target, true)?;
        let freed = self.happenings[earlier..].iter().filter(|(_, what)| {
            let mut changes = what.activity.iter().flat_map(|entry| entry.changes());
            changes.any(|change| change.field == Field::Blockers || change.field == Field::OnHold)
        });
        let freed = freed.map(|(slot, _)| &self.board[*slot].key).unique().join(", ");
        if !freed.is_empty() {
            let (freed, key) = (text::clip(&freed, 1000), &self.board[slot].key);
            self.warnings.push(format!("deleting {key} set free what waited on it: {freed}"));
        }
        Ok(slot)
    }

    pub fn restore(&mut self, target: &SignedTicket) -> Result<Slot> {
        self.set_deleted(target, false)
    }

    /// All that can stand against a ticket's new status.
    pub(super) fn guard_move(&mut self, edit: &mut Edit) -> Result<()> {
        if edit.has_changed(Field::Status) {
            self.expect_base_at_rest(&edit.ticket)?;
        }
        self.expect_plan_stays_draft(edit)?;
        self.guard_canceled(edit)?;
        self.guard_taken_away(edit)?;
        self.expect_no_verdict_by_attempt(edit)?;
        self.guard_done(edit)?;
        self.guard_room(edit)?;
        self.count_agent_made(edit)
    }

    /// An agent that has missed a cancel must not undo it by going on with its work.
    fn guard_canceled(&self, edit: &Edit) -> Result<()> {
        let reader = self.reader();
        let Some(before) = self.stored(edit).filter(|before| reader.is_in(Role::Canceled, before))
        else {
            return Ok(());
        };
        let cancel = before.history().find(|(_, change)| change.field == Field::Status);
        let canceler = cancel.map(|(entry, _)| entry.actor.as_str());
        let goes_on = || {
            self.settings.is_handed_in(&edit.ticket.status)
                || reader.has_worked_on(before, &edit.actor)
        };
        if !edit.has_changed(Field::Status)
            || self.board.is_person(&edit.actor)
            || canceler == Some(&edit.actor)
            || !goes_on()
        {
            return Ok(());
        }
        let by = canceler.map(|actor| format!(" by {actor}")).unwrap_or_default();
        Err(Error::new(Code::ClaimLost, format!("{} was canceled{by}", before.key))
            .advising("; stop work on it, and say in a comment how far you got")
            .because(Reason::Canceled)
            .about(&before.key))
    }

    /// Nor may it hand in a ticket that was finished, pulled back or reassigned under it.
    fn guard_taken_away(&self, edit: &Edit) -> Result<()> {
        let is_hand_in = !self.board.is_person(&edit.actor)
            && edit.has_changed(Field::Status)
            && self.settings.is_handed_in(&edit.ticket.status);
        let Some(before) = self
            .stored(edit)
            .filter(|before| is_hand_in && !self.reader().is_in(Role::Review, before))
        else {
            return Ok(());
        };
        let is_its_own =
            self.reader().is_workable(before) && before.assignee.as_ref() == Some(&edit.actor);
        let ending = before
            .history()
            .find(|(_, change)| change.field == Field::Claim && change.from["actor"] == edit.actor);
        match ending.map(|(entry, _)| entry.actor.as_str()) {
            Some(taker) if !is_its_own && ![&edit.actor, BOARD_ACTOR].contains(&taker) => {
                Err(Error::new(
                    Code::ClaimLost,
                    format!(
                        "{taker} has ended your claim on {}, which is in {}",
                        before.key, before.status
                    ),
                )
                .advising("; stop work on it, and say in a comment how far you got")
                .about(&before.key))
            }
            _ => Ok(()),
        }
    }

    /// The column that `name` means. A ticket may stay in one that is no longer configured.
    pub(super) fn status_for(&self, ticket: Option<&Ticket>, name: &str) -> Result<String> {
        match ticket.filter(|ticket| ticket.status == name.trim()) {
            Some(ticket) => Ok(ticket.status.clone()),
            None => self.settings.status(name).map(str::to_owned),
        }
    }

    fn set_deleted(&mut self, target: &SignedTicket, deleted: bool) -> Result<Slot> {
        let slot = self.board.find_only(&target.id)?;
        let mut edit = self.open(slot, &target.signer)?;
        if edit.ticket.is_live() == deleted {
            self.expect_base_at_rest(&edit.ticket)?;
            edit.ticket.deleted_at = deleted.then_some(edit.at);
            // Its claim sleeps meanwhile. Only if that has ended does the assignee need a lease.
            let mut since = edit
                .ticket
                .timeline()
                .rev()
                .take_while_inclusive(|entry| entry.kind != EventKind::Deleted);
            edit.was_active |= !deleted && since.all(|entry| entry.change(Field::Claim).is_none());
            drop(since);
            edit.renews = false;
            self.record(&mut edit, if deleted { EventKind::Deleted } else { EventKind::Restored });
            self.save(edit);
        }
        Ok(slot)
    }

    /// The index that the ticket is to have among the others in `status`.
    fn destination(&self, slot: Slot, status: &str, request: &Move) -> Result<usize> {
        let own = self.position(status, slot);
        let others = self.board.lane(status).len() - usize::from(own.is_some());
        let (neighbour, step) =
            match (request.index, given(&request.before_id), given(&request.after_id)) {
                (index, None, None) => return Ok(index.map_or(others, |index| index.min(others))),
                (None, Some(neighbour), None) => (self.board.find_only(neighbour)?, 0),
                (None, None, Some(neighbour)) => (self.board.find_only(neighbour)?, 1),
                _ => {
                    return Err(Error::invalid(
                        "invalid place: give one of index, before_id and after_id",
                    ));
                }
            };
        let theirs = self.position(status, neighbour).ok_or_else(|| {
            let key = &self.board[neighbour].key;
            Error::invalid(format!("invalid place: {key} is not in {status}"))
                .because(Reason::NeighbourMoved)
                .about(key)
        })?;
        Ok(match own {
            Some(own) if own == theirs => own,
            Some(own) if own < theirs => theirs - 1 + step,
            _ => theirs + step,
        })
    }

    fn position(&self, status: &str, slot: Slot) -> Option<usize> {
        self.board.lanes.get(status)?.position(slot)
    }
}
