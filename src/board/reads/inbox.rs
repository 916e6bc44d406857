//! The tickets that wait for a person, each in one list.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::marks::Mark;
use super::stuck::Stuck;
use super::view::TicketSummary;
use crate::board::{Reader, Slots, slots};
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
    pub fn inbox(self, limit: usize) -> InboxTickets {
        let marks = self.marks();
        let (stuck, mut listed) = self.stuck_with(&self.unattended(), limit);
        let stuck_total = slots::count(&listed);
        let mut list = |members: &Slots| {
            let own = members - &listed;
            listed |= members;
            let first = self.board.in_lanes(&own).take(limit);
            let tickets: Vec<_> = first.map(|place| self.summary(place)).collect();
            InboxList { count: tickets.len(), total: slots::count(&own), tickets }
        };
        let asked = self.board.live() & &marks[Mark::Waiting];
        let review = list(&self.lane(Role::Review));
        let stalled = list(&marks[Mark::Stalled]);
        let proposed = list(&marks[Mark::Proposed]);
        let overdue = list(&(self.overdue() - &asked));
        let total = slots::count(&(listed | asked));
        InboxTickets { total, review, stuck, stuck_total, stalled, proposed, overdue }
    }
}
