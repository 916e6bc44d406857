//! Tickets and time: what is kept from starting, and what is late.

use super::marks::Mark;
use crate::board::ticket::Ticket;
use crate::board::{Reader, Slots};

impl<'a> Reader<'a> {
    /// The ticket itself or its parent, if that is paused or its time has not come.
    pub fn held_back_by(self, ticket: &'a Ticket) -> Option<&'a Ticket> {
        let parent = self.board.parent(ticket).map(|slot| &self.board[slot]);
        [ticket].into_iter().chain(parent).find(|one| {
            (one.is_paused() || one.not_before.get().is_some_and(|start| *start > self.now))
                && self.is_blocking(one)
        })
    }

    pub fn is_on_hold(self, ticket: &'a Ticket) -> bool {
        self.is_open(ticket) && self.held_back_by(ticket).is_some()
    }

    pub(super) fn overdue(self) -> Slots {
        Slots::from_iter(self.board.index.due.up_to(self.now)) & &self.marks()[Mark::Open]
    }

    pub fn is_overdue(self, ticket: &Ticket) -> bool {
        ticket.due.get().is_some_and(|due| due.end_of_deadline() <= self.now)
            && self.is_open(ticket)
    }
}
