//! Putting work into the landing queue, and when it drops out again.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Draft;
use super::edit::{Edit, expect_live};
use super::receipts::KeyedCall;
use super::verdicts::Verdict;
use crate::board::landing::{Acceptance, MOVE_WITHIN_MS};
use crate::board::ticket::Ticket;
use crate::board::work::{Work, WorkFacts};
use crate::board::{EventKind, Field, Slot};
use crate::error::{Code, Error, Reason, Result};
use crate::settings::Role;
use crate::text::given;

const SHORTEST_COMMIT: usize = 7;

/// How a ticket's work gets into the base.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Queue,
    /// It is there already, or it has neither a head nor a branch.
    Needless,
    /// `run.land` is off.
    ByHand,
}

/// Only the project's files can tell.
pub type FindWay = Arc<dyn Fn(&WorkFacts) -> Way + Send + Sync>;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Land {
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Revert {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Why it has to come out. The next agent reads it.
    pub comment: String,
}

impl Draft<'_> {
    pub fn land(&mut self, Land { verdict }: &Land) -> Result<Slot> {
        let keyed = KeyedCall::new("land", &verdict.signer.actor, &verdict.idempotency_key)?;
        if let Some((slot, _)) = keyed.earlier(self, Some(&verdict.id)) {
            return Ok(slot);
        }
        let (slot, mut edit) = self.open_for_verdict(verdict)?;
        let (reader, ticket) = (self.reader(), &edit.ticket);
        let is_done = ticket.lane().is_some_and(|status| self.settings.is_finished(status));
        if !is_done && !reader.is_landing(ticket) || ticket.open_worker().is_some() {
            let problem = format!("{} is not done, so it lands by being accepted", ticket.key);
            return Err(Error::invalid(problem).about(&ticket.key));
        }
        if ticket.acceptance_to_land().is_none() {
            self.expect_firm_ground(ticket)?;
        }
        match self.way_of(ticket) {
            Way::ByHand => return Err(landing_is_off(ticket)),
            Way::Needless if ticket.acceptance_to_land().is_none() => edit.note_in_base(),
            _ => self.enqueue(&mut edit, self.board[slot].is_reverting()),
        }
        self.record_changes(&mut edit, EventKind::Updated);
        keyed.remember(&mut edit, &self.board[slot].id);
        self.save(edit);
        Ok(slot)
    }

    pub fn revert(&mut self, Revert { verdict, comment }: &Revert) -> Result<Slot> {
        let keyed = KeyedCall::new("revert", &verdict.signer.actor, &verdict.idempotency_key)?;
        if let Some((slot, _)) = keyed.earlier(self, Some(&verdict.id)) {
            return Ok(slot);
        }
        if comment.trim().is_empty() {
            return Err(Error::invalid("a reason is required: say what is wrong with it")
                .of_argument("comment"));
        }
        let (slot, mut edit) = self.open_for_verdict(verdict)?;
        let ticket = &edit.ticket;
        expect_live(ticket, "revert")?;
        if !ticket.has_landed() {
            return Err(Error::invalid(format!("{} has no work in the base", ticket.key))
                .about(&ticket.key));
        }
        if (self.landing_way)(&ticket.work_facts()) == Way::ByHand {
            return Err(landing_is_off(ticket));
        }
        self.settings.require(Role::Ready)?;
        let above = self.board.dependents(ticket).map(|slot| &self.board[slot]);
        let above = above.filter(|it| it.has_landed() && !it.is_reverting());
        let warnings = above.map(|it| format!("{} was built on it, and stays in the base", it.key));
        self.warnings.extend(warnings.collect::<Vec<_>>());
        if !self.reader().is_handed_in(ticket) {
            // Or a run would start on it while its work is still in the base.
            edit.move_to(&self.settings.done_status);
            self.record_handover(&mut edit);
        }
        self.enqueue(&mut edit, true);
        self.attach_comment(&mut edit, &Some(comment.clone()))?;
        keyed.remember(&mut edit, &self.board[slot].id);
        self.save(edit);
        Ok(slot)
    }

    /// Refuses a verdict on anything but what its giver saw.
    pub(super) fn open_for_verdict(&mut self, verdict: &Verdict) -> Result<(Slot, Edit)> {
        self.caller.expect_no_attempt("give a verdict")?;
        let slot = self.board.find_only(&verdict.id)?;
        let edit = self.open(slot, &verdict.signer)?;
        self.expect_unchanged(&edit, &verdict.if_unchanged_since, &[Field::Status])?;
        expect_head(&edit.ticket, &verdict.head)?;
        Ok((slot, edit))
    }

    pub(super) fn expect_firm_ground(&self, ticket: &Ticket) -> Result<()> {
        if !self.reader().stands_on_outdated(ticket) {
            return Ok(());
        }
        let problem = format!("{} is stale: the work that it stands on has changed", ticket.key);
        Err(Error::new(Code::Blocked, problem)
            .advising(". A run carries it over once its blockers are handed in again, or removed"))
    }

    pub(super) fn way_of(&self, ticket: &Ticket) -> Way {
        let (facts, is_inspected) =
            (ticket.work_facts(), ticket.work().is_some_and(|work| work.inspected));
        let may_have_change =
            if is_inspected { facts.has_change() } else { facts.branch.is_some() };
        if may_have_change && facts.landed.is_none() {
            (self.landing_way)(&facts)
        } else {
            Way::Needless
        }
    }

    /// A second word for the same work keeps its place, and has whatever held it up tried again.
    pub(super) fn enqueue(&mut self, edit: &mut Edit, is_revert: bool) {
        let (by, at, work) = (edit.actor.clone(), edit.at, edit.ticket.work_mut());
        let (WorkFacts { head, change, .. }, landing) = (work.facts.clone(), &mut work.landing);
        let was_accepted = landing.accepted.is_some();
        work.review.is_unattended &= is_revert;
        work.review.is_for_person = is_revert;
        landing.accepted.take_if(|earlier| earlier.is_revert != is_revert);
        landing.accepted.get_or_insert(Acceptance { by, at, head, change, is_revert });
        (landing.hold, landing.is_check_due, landing.repairs) = (None, false, 0);
        edit.note(Field::Accepted, was_accepted && !is_revert, !is_revert);
        edit.announce(EventKind::Updated);
        self.has_queued = true;
    }

    pub(super) fn take_out_of_queue(&self, edit: &mut Edit) -> Result<()> {
        self.expect_base_at_rest(&edit.ticket)?;
        let Work { landing, review, .. } = edit.ticket.work_mut();
        (landing.accepted, landing.hold, review.is_for_person) = (None, None, true);
        edit.note(Field::Accepted, true, false);
        self.record(edit, EventKind::Updated);
        Ok(())
    }

    /// On a move or a deletion. Only the moves of a repair leave an acceptance standing.
    pub(super) fn leave_gate(&self, edit: &mut Edit) {
        let reader = self.reader();
        let was_handed_in = self.stored(edit).is_some_and(|before| reader.is_handed_in(before));
        let is_dropped = !edit.ticket.is_live() || reader.is_in(Role::Canceled, &edit.ticket);
        if edit.ticket.work().is_some()
            && (was_handed_in || is_dropped || self.board.is_person(&edit.actor))
        {
            let Work { landing, review, .. } = edit.ticket.work_mut();
            (landing.accepted, landing.hold, landing.is_check_due) = (None, None, false);
            if self.board.is_person(&edit.actor) && was_handed_in {
                (review.is_for_person, review.rejections) = (true, 0);
            }
        }
    }

    /// A verdict that came now would be too late to keep the work out.
    pub(super) fn expect_base_at_rest(&self, ticket: &Ticket) -> Result<()> {
        let moving = ticket.landing().and_then(|landing| landing.moving.as_ref());
        if moving.is_none_or(|moving| moving.at.plus_millis(MOVE_WITHIN_MS) < self.now) {
            return Ok(());
        }
        let problem = format!("{} is going into the base at this moment", ticket.key);
        Err(Error::new(Code::Blocked, problem)
            .advising("; `kanban revert` takes landed work out again")
            .about(&ticket.key))
    }
}

impl Edit {
    /// For work of which git says that the base has its head.
    pub(super) fn note_in_base(&mut self) {
        let facts = self.ticket.work().map(|work| &work.facts);
        let unnoted = facts.filter(|facts| facts.has_change() && facts.landed.is_none());
        if let Some(head) = unnoted.and_then(|facts| facts.head.clone()) {
            self.note_landed(head);
        }
    }

    pub(super) fn note_landed(&mut self, commit: String) {
        self.note(Field::Landed, (), &commit);
        self.ticket.work_mut().facts.landed = Some(commit);
    }
}

pub fn expect_head(ticket: &Ticket, seen: &Option<String>) -> Result<()> {
    let Some(seen) = given(seen).map(str::to_lowercase) else {
        return Ok(());
    };
    let (key, head) = (&ticket.key, ticket.head());
    if head.is_some_and(|head| {
        *head == seen || seen.len() >= SHORTEST_COMMIT && head.starts_with(&seen)
    }) {
        return Ok(());
    }
    let now = head.map_or("none".into(), |head| format!("{head:.10}"));
    let problem =
        format!("the work on {key} has changed: you saw the head {seen:.10}, and it is now {now}");
    Err(Error::new(Code::Conflict, problem)
        .advising("; look at it again")
        .because(Reason::HeadMoved)
        .about(key))
}

fn landing_is_off(ticket: &Ticket) -> Error {
    Error::invalid("landing is off, by `run.land` or by the last run's --land, so kanban does not touch the base").about(&ticket.key)
}
