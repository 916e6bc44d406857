//! A second agent's review, and accepting routine work with no person.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::attempts::{Exit, StartAttempt, Waits};
use super::edit::Edit;
use super::verdicts::Verdict;
use super::{Caller, Draft};
use crate::board::reads::run_queue::{Scope, Stand};
use crate::board::review::{Advice, Opinion};
use crate::board::ticket::{BOARD_ACTOR, Ticket};
use crate::board::work::{Attempt, AttemptRole, Ending, REVIEWER};
use crate::board::{EventKind, Field, Slot};
use crate::error::{Code, Error, Reason, Result};
use crate::settings::Role;

/// After so many, a further one leaves the ticket to a person.
const MOST_REJECTIONS: usize = 2;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SetPolicy {
    #[serde(flatten)]
    pub scope: Scope,
}

impl Draft<'_> {
    /// At a run's start, for the work that earlier runs have left in review.
    pub fn set_policy(&mut self, SetPolicy { scope }: &SetPolicy) -> Result<()> {
        self.expect_whole()?;
        let mut in_review = self.reader().lane(Role::Review);
        scope.route.narrow(&self.board, &mut in_review)?;
        for slot in in_review {
            if self.board[slot].work().is_some_and(|work| work.review.policy != scope.policy()) {
                let mut edit = self.open_as_board(slot);
                edit.ticket.work_mut().review.policy = scope.policy();
                edit.announce(EventKind::Updated);
                self.accept_if_routine(&mut edit);
                self.save(edit);
            }
        }
        Ok(())
    }

    /// Reviews come before new work, which would only pile up behind them.
    pub(super) fn start_review(
        &mut self,
        request: &StartAttempt,
        waits: &mut Waits,
        is_out_of_reach: impl Fn(&Ticket) -> bool,
    ) -> Result<Option<Slot>> {
        let Some(reviewer) = request.scope.reviewer.as_ref().filter(|_| request.only.is_none())
        else {
            return Ok(None);
        };
        let mut due = self.reader().reviewable(&request.scope.route)?;
        due.retain(|slot| !is_out_of_reach(&self.board[*slot]));
        if !due.is_empty() && request.held.contains(reviewer) {
            waits.awaited.push(reviewer.clone());
            return Ok(None);
        }
        let pause = |slot: &Slot| self.reader().end_of_pause(&self.board[*slot]);
        waits.next_retry = due.iter().filter_map(pause).min();
        let Some(slot) = due.into_iter().find(|slot| pause(slot).is_none()) else {
            return Ok(None);
        };
        let mut edit = self.open_beside(slot, REVIEWER);
        let (attempt, _) = self.new_attempt(request, AttemptRole::Review, reviewer, &edit)?;
        let work = edit.ticket.work_mut();
        (work.retries, work.retry_at) = (request.retries, None);
        let began_on = work.facts.head.clone();
        edit.ticket.add_attempt(Attempt { began_on, ..attempt });
        edit.announce(EventKind::Updated);
        self.save(edit);
        Ok(Some(slot))
    }

    /// The end of a reviewer or a planner, which hold no claim.
    pub(super) fn judge_reader(
        &self,
        ticket: &Ticket,
        attempt: &Attempt,
        exit: Exit,
        words: &str,
    ) -> (Ending, String) {
        let (reader, is_plan) = (self.reader(), attempt.role == AttemptRole::Plan);
        let (stand, advice) =
            (reader.stand(&attempt.id), ticket.work().and_then(|work| work.review.advice.as_ref()));
        let took = self.time_of(attempt);
        let has_asked = is_plan
            && exit == Exit::Ended
            && ticket.decisions.last().is_some_and(|asked| {
                asked.author == attempt.actor && asked.created_at >= attempt.started_at
            });
        match (exit, advice.filter(|_| stand == Stand::HandedIn)) {
            (_, Some(Advice { verdict: Opinion::Approved, .. })) => {
                (Ending::Reviewed, format!("Approved after {took}."))
            }
            (_, Some(_)) => (Ending::Reviewed, format!("Rejected after {took}.")),
            _ if stand == Stand::Withdrawn => {
                (Ending::Stopped, "Stopped, since the ticket has moved on.".into())
            }
            // An answer may come before the one who asked has exited.
            _ if ticket.is_waiting() || has_asked && !reader.has_open_children(ticket) => {
                (Ending::Asked, "It waits for an answer.".into())
            }
            (Exit::RunStopped, _) => {
                (Ending::Stopped, "It was stopped before it had finished.".into())
            }
            _ if let Some(ending) = exit.interruption() => (ending, words.into()),
            _ if is_plan && reader.has_open_children(ticket) => {
                (Ending::HandedIn, format!("Planned in {took}."))
            }
            _ => (Ending::Failed, words.into()),
        }
    }

    /// A reviewer is started as often as a worker is, and then a person looks.
    pub(super) fn count_silence(&self, edit: &mut Edit, ended: &Attempt) {
        if ended.role != AttemptRole::Review
            || !matches!(ended.ending, Some(Ending::Failed | Ending::Lost | Ending::OverBudget))
        {
            return;
        }
        let work = edit.ticket.work_mut();
        work.review.silences += 1;
        if work.review.silences < work.retries.attempts {
            work.retry_at = Some(
                self.now
                    .plus_millis(work.retries.first_pause_ms.min(i32::MAX as u64).cast_signed()),
            );
        } else {
            work.review.advice =
                Some(Advice { verdict: Opinion::Silent, by: ended.actor.clone(), comment: None });
        }
    }

    /// The ticket, if the caller is its reviewer and may give this verdict now.
    pub(super) fn under_review(&self, verdict: &Verdict) -> Result<Option<Slot>> {
        let Some(permit) = self.caller.permit().filter(|permit| permit.role == AttemptRole::Review)
        else {
            return Ok(None);
        };
        let slot = self.board.find_only(&verdict.id)?;
        let ticket = &self.board[slot];
        let Some(attempt) =
            ticket.open_attempt().filter(|attempt| attempt.claim_id == permit.claim)
        else {
            return Err(Error::forbidden(format!(
                "a reviewer gives a verdict only on its own ticket, and not on {}",
                ticket.key
            )));
        };
        match self.reader().stand_of_reviewer(ticket, attempt) {
            Stand::Working => Ok(Some(slot)),
            Stand::HandedIn => {
                Err(Error::new(Code::Conflict, format!("{} has your verdict already", ticket.key))
                    .because(Reason::NoVerdictDue))
            }
            Stand::Withdrawn => Err(Error::new(
                Code::Conflict,
                format!("{} is no longer the work that you were given; stop", ticket.key),
            )
            .because(Reason::HeadMoved)),
        }
    }

    /// Runs `give` with a person's rights, under the reviewer's name, and notes its opinion.
    /// `give` is told whether a rejection is to go back to the worker.
    pub(super) fn advise(
        &mut self,
        slot: Slot,
        verdict: Opinion,
        give: impl FnOnce(&mut Self, bool) -> Result<Slot>,
    ) -> Result<Slot> {
        let earlier = self.board[slot].comments.len();
        let goes_back = verdict == Opinion::Rejected
            && self.board[slot].work().is_some_and(|work| work.review.rejections < MOST_REJECTIONS);
        let caller = std::mem::replace(&mut self.caller, Caller::Owner);
        let given = give(self, goes_back);
        self.caller = caller;
        given?;
        let mut edit = self.open_beside(slot, REVIEWER);
        let comment = edit.ticket.comments.get(earlier).map(|comment| comment.id.clone());
        let review = &mut edit.ticket.work_mut().review;
        review.advice = Some(Advice { verdict, by: REVIEWER.into(), comment });
        review.rejections += usize::from(goes_back);
        edit.note(Field::Review, (), verdict);
        self.record(&mut edit, EventKind::Updated);
        self.accept_if_routine(&mut edit);
        self.save(edit);
        Ok(slot)
    }

    pub(super) fn accept_if_routine(&mut self, edit: &mut Edit) {
        if !self.reader().may_land_unattended(&edit.ticket) {
            return;
        }
        self.record_changes(edit, EventKind::Updated);
        let advice = edit.ticket.work().and_then(|work| work.review.advice.as_ref());
        edit.actor = advice.map_or(BOARD_ACTOR.into(), |advice| advice.by.clone());
        self.enqueue(edit, false);
        edit.ticket.work_mut().review.is_unattended = true;
        self.record(edit, EventKind::Updated);
    }
}
