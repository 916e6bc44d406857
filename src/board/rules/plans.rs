//! An agent's plan for a goal: drafts under an epic, which a person accepts or rejects as a whole.

use itertools::Itertools;

use super::attempts::StartAttempt;
use super::edit::Edit;
use super::{Draft, Signer};
use crate::board::work::{AttemptRole, PLANNER};
use crate::board::{EventKind, Id, Slot};
use crate::error::{Error, Result};

impl Draft<'_> {
    pub(super) fn start_plan(&mut self, request: &StartAttempt, epic: &Id) -> Result<Slot> {
        let slot = self.board.find_only(&epic.to_string())?;
        let mut edit = self.open_beside(slot, PLANNER);
        let ticket = &edit.ticket;
        let obstacle = match () {
            () if !self.reader().is_draft(ticket) => Some("is no draft"),
            () if ticket.parent_id.is_some() => Some("is a child, and so can have none"),
            () if ticket.open_attempt().is_some() => Some("has an agent at work"),
            () => None,
        };
        if let Some(obstacle) = obstacle {
            return Err(Error::invalid(format!(
                "{} cannot be planned, since it {obstacle}",
                ticket.key
            )));
        }
        let (attempt, _) =
            self.new_attempt(request, AttemptRole::Plan, &request.scope.routing.agent, &edit)?;
        edit.ticket.add_attempt(attempt);
        edit.announce(EventKind::Updated);
        self.save(edit);
        Ok(slot)
    }

    /// The epic, if the caller is its planner. All that it creates is a draft under that.
    pub(super) fn epic_in_planning(&self) -> Option<Slot> {
        self.board
            .by_id(&self.caller.permit().filter(|permit| permit.role == AttemptRole::Plan)?.ticket)
    }

    pub(super) fn expect_plan_stays_draft(&self, edit: &Edit) -> Result<()> {
        if self.epic_in_planning().is_some() && self.settings.is_workable(&edit.ticket.status) {
            return Err(Error::forbidden("a plan starts only when a person accepts it")
                .advising("; leave the status out"));
        }
        Ok(())
    }

    /// Gives the drafts under a plan that was just accepted their epic's column.
    pub(super) fn start_children(&mut self, epic: Slot, signer: &Signer) -> Result<()> {
        let status = self.board[epic].status.clone();
        let drafts = self
            .board
            .children(&self.board[epic])
            .filter(|child| self.reader().is_draft(&self.board[*child]));
        for child in drafts.sorted().collect_vec() {
            let mut edit = self.open(child, signer)?;
            edit.move_to(&status);
            self.guard_move(&mut edit)?;
            self.record(&mut edit, EventKind::Updated);
            self.save(edit);
        }
        Ok(())
    }
}
