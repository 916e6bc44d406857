//! The tickets that wait for a person, each in one list.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::marks::Mark;
use super::stuck::Stuck;
use super::view::TicketSummary;
use crate::board::work::AttemptRole;
use crate::board::{Reader, Slot, Slots, Stamp, slots};
use crate::settings::Role;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct InboxTickets {
    /// The tickets that wait for a person, in these lists or with a question, each counted once.
    pub total: usize,
    /// Each after those that it waits for.
    pub review: InboxList,
    /// What no agent will take, the most awaited first.
    pub stuck: Vec<Stuck>,
    pub stuck_total: usize,
    pub stalled: InboxList,
    pub proposed: InboxList,
    pub overdue: InboxList,
    /// Done, and not in the base; kanban::ticket::land takes one.
    pub unlanded: InboxList,
    /// Accepted, in the order of landing. Only those that are held up are in total.
    pub landing: InboxList,
    /// Handed in, and not yet checked, or still with the reviewer. Only those that are held up are in total.
    pub checking: InboxList,
    /// No run and no `kanban land` is at work on those two lists.
    pub unattended: bool,
    /// Accepted by a reviewer or by the check, and landed after landed_since; the latest first. Not in total.
    pub landed: InboxList,
    /// Handed in on work that has changed since. A run carries it over, so it is not in total.
    pub stale: InboxList,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct InboxList {
    pub tickets: Vec<TicketSummary>,
    pub count: usize,
    /// Before limit.
    pub total: usize,
}

impl Reader<'_> {
    /// A ticket stands in the first of the lists that it fits.
    pub fn inbox(
        self,
        limit: usize,
        landed_since: Option<Stamp>,
        profiles: &[String],
        is_attended: impl FnOnce() -> bool,
        is_landing_on: impl FnOnce() -> bool,
    ) -> InboxTickets {
        let marks = self.marks();
        let (stuck, mut listed) = self.stuck_with(
            &(self.unattended(profiles) | self.canceled_foundations() | self.last_parts()),
            limit,
        );
        let stuck_total = slots::count(&listed);
        let unclosed = (&marks[Mark::OpenPull] - &marks[Mark::Accepted]) & self.held_in_gate();
        let queued = unclosed.iter().chain(self.landing_order()).collect_vec();
        let first = queued.iter().take(limit).map(|slot| self.view(*slot).summary());
        let landing =
            InboxList { count: first.len(), total: queued.len(), tickets: first.collect() };
        // No reviewer starts on work with an open question.
        let in_gate = self.in_gate() - (&marks[Mark::Reviewing] & &marks[Mark::Waiting]);
        let is_due = |slot: &Slot| {
            let ticket = &self.board[*slot];
            self.wait_in_queue(ticket).is_none() || !self.is_landing(ticket) && !ticket.is_waiting()
        };
        let unattended = in_gate.iter().any(|slot| is_due(&slot)) && !is_attended();
        let mut held = self.held_in_gate();
        held.extend(in_gate.iter().filter(|slot| unattended && is_due(slot)));
        listed |= &marks[Mark::Accepted];
        let mut list = |members: &Slots| {
            let own = members - &listed;
            listed |= members;
            let first = self.board.in_lanes(&own).take(limit);
            let tickets: Vec<_> = first.map(|place| self.summary(place)).collect();
            InboxList { count: tickets.len(), total: slots::count(&own), tickets }
        };
        let asked = self.board.live() & &marks[Mark::Waiting];
        let checking = list(&(&marks[Mark::Checking] | (&marks[Mark::Reviewing] - &asked)));
        let unlanded =
            Some(&marks[Mark::Unlanded]).filter(|any| !any.is_empty() && is_landing_on());
        let unlanded = list(unlanded.unwrap_or(&Slots::new()));
        let mut review = list(&self.to_review());
        self.put_blockers_first(&mut review.tickets);
        let stalled = list(&marks[Mark::Stalled]);
        // A plan is judged as a whole.
        let is_part_of_plan = |slot: &Slot| {
            self.board.parent(&self.board[*slot]).is_some_and(|parent| {
                self.is_draft(&self.board[parent])
                    && self.board[parent]
                        .attempts()
                        .last()
                        .is_some_and(|last| last.role == AttemptRole::Plan)
            })
        };
        let proposed =
            list(&marks[Mark::Proposed].iter().filter(|slot| !is_part_of_plan(slot)).collect());
        let overdue = list(&(self.overdue() - &asked));
        let stale = &marks[Mark::Stale] & &marks[Mark::Watched];
        let (only_stale, stale) = (&stale - self.overdue(), list(&stale));
        let total = slots::count(&((listed - only_stale - in_gate) | asked | held));
        InboxTickets {
            total,
            review,
            stuck,
            stuck_total,
            stalled,
            proposed,
            overdue,
            unlanded,
            landing,
            checking,
            landed: self.landed_unattended(landed_since, limit),
            unattended,
            stale,
        }
    }

    fn in_gate(self) -> Slots {
        let marks = self.marks();
        &marks[Mark::Accepted] | &marks[Mark::Checking] | &marks[Mark::Reviewing]
    }

    /// Its check or its landing cannot go on, whoever attends to it.
    pub(super) fn held_in_gate(self) -> Slots {
        let is_held = |slot: &Slot| self.board[*slot].landing().is_some_and(|it| it.hold.is_some());
        (self.in_gate() | &self.marks()[Mark::OpenPull]).into_iter().filter(is_held).collect()
    }

    /// A hand-in counts once its agent has gone, and its check and its reviewer are done.
    pub(super) fn to_review(self) -> Slots {
        let (board, marks) = (self.board, self.marks());
        let at_work: Slots = board
            .running()
            .into_iter()
            .filter(|slot| board[*slot].open_worker().is_some())
            .collect();
        (self.lane(Role::Review) & &marks[Mark::Open])
            - at_work
            - self.in_gate()
            - &marks[Mark::Stale]
    }

    fn landed_unattended(self, since: Option<Stamp>, limit: usize) -> InboxList {
        let new = || self.board.index.landed_unattended.after(since);
        let tickets = self.summaries(new().rev().take(limit).collect());
        InboxList { count: tickets.len(), total: new().count(), tickets }
    }

    /// The children that a parent in work still waits for, if no agent will take any of them.
    fn last_parts(self) -> Slots {
        let (board, marks) = (self.board, self.marks());
        let parents = (self.lane(Role::Ready) | self.lane(Role::Active)) & &marks[Mark::Heading];
        let open = |parent: Slot| {
            board.children(&board[parent]).filter(move |child| self.is_open(&board[*child]))
        };
        let stopped = parents
            .into_iter()
            .filter(|parent| open(*parent).all(|child| self.stuck_reason(child).is_some()));
        stopped.flat_map(open).collect::<Slots>() - &marks[Mark::Proposed]
    }

    /// What keeps stale work from being carried over until a person decides.
    fn canceled_foundations(self) -> Slots {
        let stale = self.marks()[Mark::Stale].clone().into_iter();
        let blockers = stale.flat_map(|slot| self.prerequisites(&self.board[slot]));
        blockers.filter(|slot| self.is_in(Role::Canceled, &self.board[*slot])).collect()
    }
}
