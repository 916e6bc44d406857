//! The work that waits for its check, and the order in which accepted work lands.

use std::collections::HashSet;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::marks::Mark;
use super::order::blockers_first;
use super::run_queue::{LandedWork, WorkOrder};
use super::work::WorkState;
use crate::board::landing::{BaseMove, Pull};
use crate::board::ticket::Ticket;
use crate::board::{Id, Reader, Slot};
use crate::settings::Role;

const MOST_NAMED: usize = 3;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Queue {
    /// The hand-ins that are to be checked.
    pub checks: Vec<QueueEntry>,
    /// In the order of landing.
    pub landings: Vec<QueueEntry>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct QueueEntry {
    pub order: WorkOrder,
    pub result: Option<String>,
    pub release_note: Option<String>,
    /// It can land, once those of `after` have. Otherwise it waits for other tickets or an agent.
    pub is_ready: bool,
    pub after: Vec<Id>,
    /// Work under it at which no run has looked yet, such as that of 0.3.0.
    pub unseen: Option<WorkOrder>,
    /// The head that was accepted, if that was another.
    pub earlier_head: Option<String>,
    pub is_revert: bool,
    pub was_checked: bool,
    pub moving: Option<BaseMove>,
    pub hold: Option<String>,
    /// Its pull request, while that is open.
    pub pull: Option<Pull>,
    /// That has what was accepted.
    pub is_offered: bool,
    /// That has to be closed, since the work is no longer accepted.
    pub is_withdrawn: bool,
}

impl Queue {
    /// The tickets that wait for nothing but their turn.
    pub fn advancing(&self) -> HashSet<&Id> {
        let mut advancing = HashSet::new();
        for entry in self.checks.iter().chain(&self.landings) {
            let is_free = (entry.is_ready && !entry.is_offered || entry.is_withdrawn)
                && entry.hold.is_none()
                && entry.after.iter().all(|id| advancing.contains(id));
            advancing.extend((is_free || entry.moving.is_some()).then_some(&entry.order.id));
        }
        advancing
    }
}

impl<'a> Reader<'a> {
    /// With only the tickets that the two filters let through.
    pub fn queue(self, checks: impl Fn(&Ticket) -> bool, lands: impl Fn(&Ticket) -> bool) -> Queue {
        let marks = self.marks();
        let checking = marks[Mark::Checking].iter().map(|slot| &self.board[slot]);
        let checking =
            checking.filter(|ticket| checks(ticket)).sorted_by_key(|ticket| ticket.updated_at);
        let withdrawn = &marks[Mark::OpenPull] - &marks[Mark::Accepted];
        let landings = self.landing_order().into_iter().map(|slot| &self.board[slot]);
        let is_due = |ticket: &&Ticket| {
            self.is_landing(ticket) || ticket.landing().is_some_and(|it| it.moving.is_some())
        };
        Queue {
            checks: checking
                .map(|ticket| QueueEntry { is_ready: true, ..self.entry(ticket) })
                .collect(),
            landings: (withdrawn.iter().map(|slot| &self.board[slot]))
                .chain(landings.filter(is_due))
                .filter(|ticket| lands(ticket))
                .map(|ticket| self.entry(ticket))
                .collect(),
        }
    }

    fn entry(self, ticket: &'a Ticket) -> QueueEntry {
        let landing = ticket.landing().cloned().unwrap_or_default();
        let after = landing.accepted.as_ref().map(|_| self.lands_after(ticket)).unwrap_or_default();
        QueueEntry {
            order: self.work_order(ticket),
            result: self.result(ticket).map(str::to_owned),
            release_note: self.release_note(ticket).map(str::to_owned),
            is_ready: self.is_landing(ticket) && self.unaccepted_under(ticket).is_empty(),
            unseen: after
                .iter()
                .find(|other| self.is_unseen(other))
                .map(|other| self.work_order(other)),
            earlier_head: landing
                .accepted
                .as_ref()
                .and_then(|it| it.head.clone().filter(|_| !it.is_revert))
                .filter(|head| ticket.head() != Some(head)),
            after: after
                .iter()
                .filter(|other| !self.is_unseen(other))
                .map(|other| other.id.clone())
                .collect(),
            pull: ticket.open_pull().cloned(),
            is_offered: ticket.is_offered(),
            is_withdrawn: ticket.open_pull().is_some() && landing.accepted.is_none(),
            is_revert: ticket.is_reverting(),
            was_checked: landing.check.is_some(),
            moving: landing.moving,
            hold: landing.hold,
        }
    }

    /// All that is accepted, also what is back with an agent: as it was accepted, but blockers first.
    pub(super) fn landing_order(self) -> Vec<Slot> {
        let (board, accepted) = (self.board, self.marks()[Mark::Accepted].clone());
        let by_time =
            accepted.iter().sorted_by_key(|slot| board[*slot].acceptance_to_land().map(|it| it.at));
        blockers_first(by_time, |slot| {
            let under = self
                .lands_after(&board[slot])
                .into_iter()
                .filter_map(|other| board.by_entry(&other.entry));
            under.filter(|other| accepted.contains(*other)).collect()
        })
    }

    pub(in crate::board) fn has_accepted_work(self) -> bool {
        !self.marks()[Mark::Accepted].is_empty()
    }

    pub(in crate::board) fn is_landing(self, ticket: &Ticket) -> bool {
        ticket.acceptance_to_land().is_some()
            && self.is_handed_in(ticket)
            && ticket.open_worker().is_none()
    }

    pub(in crate::board) fn may_land_now(self, ticket: &'a Ticket) -> bool {
        self.is_landing(ticket) && self.lands_after(ticket).is_empty()
    }

    pub(in crate::board) fn is_checking(self, ticket: &Ticket) -> bool {
        ticket.landing().is_some_and(|landing| landing.is_check_due) && self.is_firm(ticket)
    }

    pub(in crate::board) fn is_unchecked(self, ticket: &Ticket) -> bool {
        ticket.work().is_some_and(|work| {
            let is_ready = self.work_state(ticket, work) == Some(WorkState::ReadyForReview);
            (is_ready || self.is_with_reviewer(ticket))
                && work.facts.has_change()
                && work.landing.check.is_none()
        })
    }

    pub(in crate::board) fn is_unlanded(self, ticket: &Ticket) -> bool {
        ticket.work().and_then(|work| self.work_state(ticket, work)) == Some(WorkState::Unlanded)
    }

    /// Why accepted work cannot land yet, as far as the board knows.
    pub(super) fn wait_in_queue(self, ticket: &'a Ticket) -> Option<String> {
        ticket.acceptance_to_land()?;
        if ticket.is_waiting() && !self.is_landing(ticket) {
            return Some("It waits for an answer to its question.".into());
        }
        if !self.is_landing(ticket) {
            let why = ticket.landing()?.returned.as_ref().and_then(|id| ticket.comment(id));
            let why = why.map_or("It is back with an agent of a run.", |comment| &comment.body);
            return Some(format!("{why} If its change stays as it was, it then lands."));
        }
        let under = self.unaccepted_under(ticket);
        let named = under.iter().take(MOST_NAMED).map(|other| match other.acceptance_to_land() {
            Some(_) if other.is_offered() => format!("the pull request of {}", other.key),
            Some(_) if self.is_landing(other) => format!("{}, which is held up", other.key),
            Some(_) => format!("{}, which is back with an agent", other.key),
            None if self.is_unlanded(other) => {
                format!("{0}, which is done but not landed (`kanban land {0}`)", other.key)
            }
            None if self.is_in(Role::Canceled, other) => {
                format!("{}, which is canceled (reopen it, or remove it as a blocker)", other.key)
            }
            None => format!("{}, which is not accepted", other.key),
        });
        let more = (under.len() > MOST_NAMED).then(|| format!("{} more", under.len() - MOST_NAMED));
        (!under.is_empty())
            .then(|| format!("It waits for {}.", named.chain(more).join(", and for ")))
    }

    /// The nearest unlanded changes that it builds on.
    fn lands_after(self, ticket: &'a Ticket) -> Vec<&'a Ticket> {
        if ticket.is_reverting() {
            return Vec::new();
        }
        let is_empty = |other: &Ticket| {
            self.is_firm(other) && other.work().is_some_and(|work| !work.facts.has_change())
        };
        self.search_under(ticket, is_empty)
            .into_iter()
            .filter(|other| !other.has_landed())
            .collect()
    }

    fn is_unseen(self, ticket: &Ticket) -> bool {
        self.is_watched(ticket) && ticket.work().is_none_or(|work| !work.inspected)
    }

    fn unaccepted_under(self, ticket: &'a Ticket) -> Vec<&'a Ticket> {
        let (mut pending, mut seen, mut found) =
            (self.lands_after(ticket), HashSet::new(), Vec::new());
        while let Some(other) = pending.pop() {
            if !seen.insert(&other.id) || self.is_unseen(other) {
                continue;
            }
            let is_free = other.landing().is_some_and(|it| it.hold.is_none());
            if self.is_landing(other) && is_free && !other.is_offered() {
                pending.extend(self.lands_after(other))
            } else {
                found.push(other)
            }
        }
        found
    }

    /// The nearest work under it that the base has, perhaps by other commits.
    pub fn landed_under(self, ticket: &'a Ticket) -> Vec<LandedWork> {
        // A clone whose base lacks one of these has yet to put it under the ticket.
        let shared = self
            .relatives(ticket)
            .filter(|other| other.work().is_some_and(|work| work.facts.share.is_some()));
        let under = self.search_under(ticket, |_| true).into_iter().chain(shared);
        under.unique_by(|other| &other.id).filter_map(LandedWork::of).collect()
    }

    /// What it builds on. In place of an unlanded one that `is_passed`, what that builds on.
    fn search_under(
        self,
        ticket: &'a Ticket,
        is_passed: impl Fn(&Ticket) -> bool,
    ) -> Vec<&'a Ticket> {
        let (mut pending, mut seen, mut found) =
            (vec![ticket], HashSet::from([&ticket.id]), Vec::new());
        while let Some(upper) = pending.pop() {
            let footings = upper.work().into_iter().flat_map(|work| &work.facts.stands_on);
            let held =
                footings.filter_map(|footing| Some(&self.board[self.board.by_id(&footing.id)?]));
            // It can be carried over at once to do without one that is deleted, or no blocker any more.
            let held = held
                .filter(|other| {
                    other.has_landed() || self.relatives(upper).any(|one| one.id == other.id)
                })
                .collect_vec();
            for other in held
                .into_iter()
                .chain(self.foundations(upper))
                .filter(|other| seen.insert(&other.id))
            {
                if !other.has_landed() && is_passed(other) {
                    pending.push(other)
                } else {
                    found.push(other)
                }
            }
        }
        found
    }
}
