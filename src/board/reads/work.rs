//! How a ticket's work stands, and what it is to be built on.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reviews::AdviceView;
use crate::board::cost::Cost;
use crate::board::landing::{CheckOutcome, Pull};
use crate::board::ticket::Ticket;
use crate::board::work::{Attempt, AttemptRole, Ending, Footing, Work, WorkFacts};
use crate::board::{Board, Id, Reader, Slot, Slots, Stamp};
use crate::settings::Role;

/// waiting is for an answer, a hold or a pause; failed means that a person was asked; stale, that
/// the work under it has changed; unlanded, that it is done and not in the base.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorkState {
    Ready,
    Running,
    Waiting,
    Failed,
    Stale,
    Checking,
    Reviewing,
    ReadyForReview,
    Landing,
    Unlanded,
    Landed,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct WorkView {
    /// Absent on a canceled or deleted ticket, and on a done one that has no commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<WorkState>,
    #[serde(flatten)]
    pub facts: WorkFacts,
    #[serde(flatten)]
    pub cost: Cost,
    /// Absent if it was not checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<CheckOutcome>,
    /// The check has failed and then passed on the same files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
    /// Only in the inbox: the first files in which it conflicts with the base; empty if it merges cleanly.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conflicts: Option<Vec<String>>,
    /// What the reviewer has said of this head.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<AdviceView>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub landed_at: Option<Stamp>,
    /// It was accepted by a reviewer or by the check, and by no person.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unattended: bool,
    /// Who has accepted it, until it has landed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted_by: Option<String>,
    /// What is landing is its revert.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reverting: bool,
    /// Its latest pull request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pull: Option<Pull>,
    /// Why its check or its landing does not go on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<String>,
    /// What it waits for is no other ticket and no agent, so a person may have to act.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub held: bool,
    /// After a failed attempt: when the next may start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_at: Option<Stamp>,
}

impl Board {
    pub fn open_attempts(&self) -> impl Iterator<Item = (Slot, &Attempt)> {
        self.index.attempts.iter().filter_map(|(id, _)| self.open_attempt(id))
    }

    pub fn open_attempt(&self, id: &Id) -> Option<(Slot, &Attempt)> {
        let slot = self.index.attempts.get(id.clone()).next()?;
        Some((slot, self[slot].attempts().iter().find(|attempt| attempt.id == *id)?))
    }

    pub(in crate::board) fn running(&self) -> Slots {
        self.index.attempts.iter().map(|(_, slot)| *slot).collect()
    }
}

impl<'a> Reader<'a> {
    pub(super) fn work_view(self, ticket: &Ticket) -> Option<Box<WorkView>> {
        let work = ticket.work()?;
        let mut facts = work.facts.clone();
        // A merge can give a ticket another key.
        for footing in &mut facts.stands_on {
            self.board
                .by_id(&footing.id)
                .inspect(|slot| footing.key.clone_from(&self.board[*slot].key));
        }

        let cost = ticket.cost().known().unwrap_or_default();
        let (check, accepted) = (work.landing.check, work.landing.accepted.as_ref());
        let wait = self.wait_in_queue(ticket);
        Some(Box::new(WorkView {
            state: self.work_state(ticket, work),
            facts,
            cost,
            check: check.map(|check| check.outcome),
            flaky: check.is_some_and(|check| check.flaky),
            accepted_by: accepted.map(|accepted| accepted.by.clone()),
            reverting: ticket.is_reverting(),
            conflicts: None,
            pull: work.landing.pull.clone(),
            landed_at: work.landing.landed_at.filter(|_| work.facts.landed.is_some()),
            review: AdviceView::of(ticket),
            unattended: work.review.is_unattended
                && (accepted.is_some() || work.facts.landed.is_some()),
            held: wait.is_none() && work.landing.hold.is_some(),
            waits_for: wait.or_else(|| work.landing.hold.clone()),
            retry_at: self.end_of_pause(ticket),
        }))
    }

    pub(super) fn work_state(self, ticket: &Ticket, work: &Work) -> Option<WorkState> {
        if ticket.open_attempt().is_some_and(|attempt| attempt.role != AttemptRole::Review) {
            return Some(WorkState::Running);
        }
        let status = ticket.lane().filter(|_| !self.is_in(Role::Canceled, ticket))?;
        let WorkFacts { head, files, landed, .. } = &work.facts;
        Some(if self.is_stale(ticket) {
            WorkState::Stale
        } else if self.is_landing(ticket) {
            WorkState::Landing
        } else if self.is_checking(ticket) {
            WorkState::Checking
        } else if self.is_with_reviewer(ticket) {
            if ticket.is_waiting() { WorkState::Waiting } else { WorkState::Reviewing }
        } else if self.settings.is_finished(status) {
            head.as_ref().or(landed.as_ref())?;
            if landed.is_some() || *files == Some(0) {
                WorkState::Landed
            } else {
                WorkState::Unlanded
            }
        } else if self.settings.is_handed_in(status) {
            if landed.is_some() { WorkState::Landed } else { WorkState::ReadyForReview }
        } else if self.has_given_up(ticket) {
            WorkState::Failed
        } else if ticket.is_waiting()
            || self.end_of_pause(ticket).is_some()
            || self.is_on_hold(ticket)
            || ticket.awaits_host()
        {
            WorkState::Waiting
        } else {
            WorkState::Ready
        })
    }

    /// Its last attempt came to nothing, and a person was asked about that.
    pub(in crate::board) fn has_given_up(self, ticket: &Ticket) -> bool {
        let ending = ticket.last_worker().and_then(|last| last.ending);
        ticket.is_waiting()
            && matches!(ending, Some(Ending::Failed | Ending::Lost | Ending::WorkMissing))
    }

    /// Of the pause after a failed attempt, while that lasts.
    pub(in crate::board) fn end_of_pause(self, ticket: &Ticket) -> Option<Stamp> {
        ticket.work()?.retry_at.filter(|at| *at > self.now)
    }

    pub(in crate::board) fn is_stale(self, ticket: &Ticket) -> bool {
        ticket.work().is_some_and(|work| work.stale)
            && ticket.is_live()
            && !self.is_in(Role::Canceled, ticket)
    }

    pub(in crate::board) fn is_handed_in(self, ticket: &Ticket) -> bool {
        ticket.lane().is_some_and(|status| self.settings.is_handed_in(status))
    }

    pub(super) fn is_watched(self, ticket: &Ticket) -> bool {
        self.is_handed_in(ticket)
            && ticket.branch().is_some()
            && ticket.open_worker().is_none()
            && (self.is_open(ticket) || !ticket.has_landed())
    }

    /// Its blockers, and their children and its own, in any state.
    pub(super) fn relatives(self, ticket: &'a Ticket) -> impl Iterator<Item = &'a Ticket> {
        let board = self.board;
        let blockers = self.prerequisites(ticket).filter(|slot| board[*slot].is_live());
        let related =
            blockers.flat_map(|slot| board.with_children(slot)).chain(board.children(ticket));
        related
            .unique()
            .map(|slot| &board[slot])
            .filter(move |other| other.entry != ticket.entry && other.is_live())
    }

    /// Those of them whose unlanded work it builds on.
    pub(in crate::board) fn foundations(
        self,
        ticket: &'a Ticket,
    ) -> impl Iterator<Item = &'a Ticket> {
        self.relatives(ticket).filter(move |other| {
            self.is_handed_in(other)
                && (other.branch().is_some() || other.open_worker().is_some())
                && !other.has_landed()
        })
    }

    /// Handed in, its agent gone, its head known, and itself on firm ground.
    pub(in crate::board) fn is_firm(self, ticket: &Ticket) -> bool {
        self.is_handed_in(ticket)
            && ticket.open_worker().is_none()
            && ticket.work().is_some_and(|work| work.inspected && !work.stale)
    }

    /// What it has to be built on now; `None` while some of that is not firm.
    pub(in crate::board) fn footings(self, ticket: &'a Ticket) -> Option<Vec<Footing>> {
        let footings = self.foundations(ticket).map(|other| {
            let is_fit = self.is_firm(other) && !self.is_checking(other);
            let head = other.work().filter(|_| is_fit)?.facts.head.clone();
            Some(head.map(|commit| Footing {
                id: other.id.clone(),
                key: other.key.clone(),
                commit,
            }))
        });
        Some(footings.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Whether it holds a version of another ticket's work that no longer counts.
    pub(in crate::board) fn stands_on_outdated(self, ticket: &'a Ticket) -> bool {
        let Some(work) = ticket.work().filter(|work| work.facts.landed.is_none()) else {
            return false;
        };
        let counts = |Footing { id, commit, .. }: &Footing| {
            let Some(other) = self.board.by_id(id).map(|slot| &self.board[slot]) else {
                return false;
            };
            let has = |pick: fn(&WorkFacts) -> &Option<String>| {
                other.work().is_some_and(|work| pick(&work.facts).as_ref() == Some(commit))
            };
            // Landing takes only its own change, so it need not be carried over. A merge by hand would take more.
            let is_landed = other.work().is_some_and(|work| {
                work.facts.landed.is_some() && work.landing.landed_at.is_some()
            });
            has(|facts| &facts.landed)
                || has(|facts| &facts.head) && is_landed
                || has(|facts| &facts.head)
                    && self.is_firm(other)
                    && self.foundations(ticket).any(|one| one.id == *id)
        };
        !work.facts.stands_on.iter().all(counts)
    }
}
