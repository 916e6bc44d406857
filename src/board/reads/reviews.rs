//! Which work goes to a reviewer first, and which may land with no person.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::board::Board;
use crate::board::Reader;
use crate::board::landing::CheckOutcome;
use crate::board::review::{Acceptor, FlagKind, Opinion};
use crate::board::ticket::{Comment, Ticket};
use crate::board::work::{AttemptRole, Ending, Work};
use crate::settings::{AcceptBy, Role};
use crate::text;

const LONGEST_WORDS: usize = 600;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct AdviceView {
    pub verdict: Opinion,
    pub by: String,
    /// The start of its comment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub words: Option<String>,
}

impl AdviceView {
    pub(super) fn of(ticket: &Ticket) -> Option<Self> {
        let advice = ticket.work()?.review.advice.as_ref()?;
        let comment = advice.comment.as_ref().and_then(|id| ticket.comment(id));
        let words = comment.map(|comment| text::clip(&without_code(comment), LONGEST_WORDS).into());
        Some(Self { verdict: advice.verdict, by: advice.by.clone(), words })
    }
}

fn without_code(comment: &Comment) -> String {
    comment.remarks.get().into_iter().flatten().fold(comment.body.clone(), |body, quoted| {
        body.replace(
            &quoted.to_string(),
            &format!("{}: {}", quoted.remark.place(), quoted.remark.body),
        )
    })
}

/// A comment since the hand-in, which the work cannot have heeded.
fn has_word_of_person(board: &Board, ticket: &Ticket) -> bool {
    let handed_in = ticket.last_worker().and_then(|last| last.ended_at);
    let mut later = ticket.comments.iter().filter(|comment| Some(comment.created_at) > handed_in);
    later.any(|comment| board.is_person(&comment.author))
}

impl<'a> Reader<'a> {
    /// The work of a ticket that is in review, past its check, and not accepted.
    pub(in crate::board) fn unjudged(self, ticket: &Ticket) -> Option<&Work> {
        ticket.work().filter(|Work { facts, landing, .. }| {
            self.is_in(Role::Review, ticket)
                && self.is_firm(ticket)
                && facts.has_change()
                && facts.landed.is_none()
                && !landing.is_check_due
                && landing.accepted.is_none()
        })
    }

    /// A reviewer is at work on it, or has yet to start.
    pub(in crate::board) fn is_with_reviewer(self, ticket: &Ticket) -> bool {
        // The reviewer's host would obey settings that the work has changed.
        let is_safe =
            |work: &Work| work.facts.flags.iter().all(|flag| flag.kind != FlagKind::HostSettings);
        let is_due = |work: &Work| {
            work.review.policy.has_reviewer && work.review.advice.is_none() && is_safe(work)
        };
        self.unjudged(ticket).is_some_and(is_due) && !ticket.is_paused()
    }

    pub(in crate::board) fn may_land_unattended(self, ticket: &'a Ticket) -> bool {
        let Some(Work { facts, landing, review, .. }) = self.unjudged(ticket) else { return false };
        let is_approved =
            review.advice.as_ref().is_some_and(|advice| advice.verdict == Opinion::Approved);
        let has_word = match review.policy.accept {
            Acceptor::Person => false,
            Acceptor::Reviewer => is_approved,
            Acceptor::Check => {
                is_approved || !review.policy.has_reviewer && review.advice.is_none()
            }
        };
        let is_routine = facts.flags.is_empty()
            && !review.is_for_person
            && ticket.acceptance.iter().all(|condition| condition.done)
            && !ticket.is_waiting()
            && !self.is_on_hold(ticket)
            && self.unmet(ticket, true).next().is_none()
            && !has_word_of_person(self.board, ticket)
            && !self.has_open_children(ticket);
        let is_green = landing.check.is_some_and(|check| check.outcome == CheckOutcome::Passed);
        has_word && is_routine && is_green && self.settings.accept_by != AcceptBy::User
    }

    /// A draft that `kanban plan` has filled to the end.
    pub(in crate::board) fn is_planned(self, ticket: &Ticket) -> bool {
        let is_plan = ticket.attempts().last().is_some_and(|last| {
            last.role == AttemptRole::Plan && last.ending == Some(Ending::HandedIn)
        });
        is_plan && self.is_draft(ticket) && self.has_open_children(ticket)
    }
}
