//! Asking a person before more is spent on a ticket.

use super::Draft;
use super::decisions::{DENY, NewChoice};
use super::edit::Edit;
use crate::board::ticket::{BOARD_ACTOR, Decision};
use crate::board::{EventKind, Field, Slot};
use crate::error::Result;

const GRANT: &str = "yes";

impl Draft<'_> {
    /// Once the question is closed, the ticket has `amount` again.
    pub(super) fn ask_for_budget(&mut self, slot: Slot, amount: &str) -> Result<()> {
        let ticket = &self.board[slot];
        let (cost, entry) = (ticket.cost(), ticket.entry.clone());
        let actor = self.free_name(ticket);
        let mut edit = self.open_beside(slot, &actor);
        if edit.ticket.is_assigned_to_run() {
            self.give_back(&mut edit)?;
        }
        edit.ticket.work_mut().cost_when_asked = cost;
        edit.announce(EventKind::Updated);
        self.save(edit);
        let question = format!(
            "This ticket has used up its budget of {amount}. So far it has cost {cost}. Should it \
             get another {amount}? If not, it is assigned to you."
        );
        let choices = [(GRANT, "Go on"), (DENY, "Stop")]
            .map(|(id, label)| NewChoice::Named { id: Some(id.into()), label: label.into() });
        self.ask_as(BOARD_ACTOR, &entry, question, choices.into())
    }

    /// No run takes a ticket that is the person's.
    pub(super) fn heed_refused_budget(&self, edit: &mut Edit, answered: &Decision) {
        let is_about_budget = answered.author == BOARD_ACTOR
            && answered.choices.iter().any(|choice| choice.id == GRANT);
        if is_about_budget
            && answered.answer.as_ref().and_then(|answer| answer.choice.as_deref()) == Some(DENY)
        {
            edit.set(Field::Assignee, |ticket| &mut ticket.assignee, Some(edit.actor.clone()));
            self.record_handover(edit);
        }
    }
}
