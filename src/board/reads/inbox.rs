//! The tickets that wait for a person, each in one list.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::marks::Mark;
use super::stuck::Stuck;
use super::view::TicketSummary;
use crate::board::{Reader, Slot, Slots, slots};
use crate::settings::Role;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct InboxTickets {
    /// The tickets that wait for a person, in these lists or with a question, each counted once.
    pub total: usize,
    pub review: InboxList,
    /// What no agent will take, the most awaited first.
    pub stuck: Vec<Stuck>,
    pub stuck_total: usize,
    pub stalled: InboxList,
    pub proposed: InboxList,
    pub overdue: InboxList,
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
    pub fn inbox(self, limit: usize, profiles: &[String]) -> InboxTickets {
        let marks = self.marks();
        let (stuck, mut listed) = self.stuck_with(
            &(self.unattended(profiles) | self.canceled_foundations() | self.last_parts()),
            limit,
        );
        let stuck_total = slots::count(&listed);
        let mut list = |members: &Slots| {
            let own = members - &listed;
            listed |= members;
            let first = self.board.in_lanes(&own).take(limit);
            let tickets: Vec<_> = first.map(|place| self.summary(place)).collect();
            InboxList { count: tickets.len(), total: slots::count(&own), tickets }
        };
        let asked = self.board.live() & &marks[Mark::Waiting];
        // A hand-in counts once its agent has gone.
        let in_review = (self.lane(Role::Review) & &marks[Mark::Open]) - self.board.running();
        let review = list(&(in_review - &marks[Mark::Stale]));
        let stalled = list(&marks[Mark::Stalled]);
        let proposed = list(&marks[Mark::Proposed]);
        let overdue = list(&(self.overdue() - &asked));
        let stale = &marks[Mark::Stale] & &marks[Mark::Watched];
        let (only_stale, stale) = (&stale - self.overdue(), list(&stale));
        let total = slots::count(&((listed - only_stale) | asked));
        InboxTickets { total, review, stuck, stuck_total, stalled, proposed, overdue, stale }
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
