//! Asking a person before more is spent on a ticket.

use super::decisions::{NewChoice, Question};
use super::{Author, Draft};
use crate::board::{EventKind, Slot};
use crate::error::Result;

impl Draft<'_> {
    /// Once the question is closed, the ticket has `amount` again.
    pub(super) fn ask_for_budget(&mut self, slot: Slot, amount: &str) -> Result<()> {
        let ticket = &self.board[slot];
        let (cost, ticket_id) = (ticket.cost(), ticket.entry.to_string());
        let actor = self.free_name(ticket);
        let mut edit = self.open_beside(slot, &actor);
        if edit.ticket.is_assigned_to_run() {
            self.give_back(&mut edit)?;
        }
        edit.ticket.work_mut().cost_when_asked = cost;
        edit.announce(EventKind::Updated);
        self.save(edit);
        let question = format!(
            "This ticket has used up its budget of {amount}. So far it has cost {cost}. Any \
             answer grants another {amount}; cancel or reassign the ticket to stop."
        );
        let choices = Some(vec![NewChoice::Text("Go on".into())]);
        let author = Author { author: Some(actor), claim_id: None };
        self.ask(&Question { ticket_id, question, choices, author, ..Question::default() })
            .map(drop)
    }
}
