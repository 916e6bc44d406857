//! The rounds of a ticket's review, and the order in which tickets are best reviewed.

use std::collections::HashMap;

use itertools::chain;

use super::order::blockers_first;
use super::view::TicketSummary;
use crate::board::ticket::{Activity, Comment, Ticket};
use crate::board::{Field, Reader, Slot};

impl Ticket {
    /// Each commit that it has ever handed in, the latest first.
    pub fn heads(&self) -> impl Iterator<Item = &str> {
        let changes = self.history().filter(|(_, change)| change.field == Field::Head);
        changes.filter_map(|(_, change)| change.to.as_str())
    }
}

impl Activity {
    /// From here on, the ticket's work is not the one that had landed.
    pub(super) fn ends_landing(&self) -> bool {
        self.change(Field::Landed).is_some_and(|change| change.to.is_null())
    }
}

impl Reader<'_> {
    /// The head that was last accepted or sent back, and by whom. A red check is no verdict, and
    /// work that follows a landing starts with none.
    pub fn last_verdict(self, ticket: &Ticket) -> Option<(String, String)> {
        let (mut head, mut reviewed) = (None, None);
        for entry in ticket.timeline() {
            head = entry.change(Field::Head).map_or(head, |change| change.to.as_str());
            let is_accepting = entry.change(Field::Accepted).is_some_and(|it| it.to == true);
            if is_accepting || self.is_rejection(entry) {
                reviewed = head.zip(Some(&entry.actor)).or(reviewed);
            }
            head.take_if(|_| self.is_sending_back(entry));
            reviewed.take_if(|_| entry.ends_landing());
        }
        reviewed.map(|(head, actor)| (head.into(), actor.clone()))
    }

    /// The comment with remarks on lines that the work is to answer.
    pub fn last_remarks(self, ticket: &Ticket) -> Option<&Comment> {
        // A hand-in that cannot count goes back under its agent's name.
        let is_own =
            |entry: &Activity| ticket.workers().any(|attempt| attempt.actor == entry.actor);
        let begins_round =
            |it: &&Activity| it.ends_landing() || self.is_rejection(it) && !is_own(it);
        let last = ticket.timeline().rev().find(begins_round);
        let comment = ticket.comments.iter().rfind(|comment| comment.remarks.get().is_some())?;
        last.is_none_or(|last| comment.created_at >= last.at).then_some(comment)
    }

    /// Each row after those that it waits for, and otherwise in the order given.
    pub(super) fn put_blockers_first(self, rows: &mut [TicketSummary]) {
        let board = self.board;
        let is_open = |slot: &Slot| self.is_open(&board[*slot]);
        let slots = rows.iter().filter_map(|row| board.by_id(&row.id)).filter(is_open);
        let order = blockers_first(slots, |slot| {
            let under = chain(self.prerequisites(&board[slot]), board.children(&board[slot]));
            under.filter(is_open).collect()
        });
        let places: HashMap<_, _> =
            order.into_iter().map(|slot| &board[slot].id).zip(0..).collect();
        rows.sort_by_key(|row| places.get(&row.id).copied().unwrap_or(usize::MAX));
    }
}
