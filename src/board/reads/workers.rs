//! Who has worked on a ticket, and so cannot be the one to judge it.

use crate::board::ticket::{Change, Ticket};
use crate::board::{EventKind, Field, Reader};
use crate::settings::Role;
use crate::text;

impl Reader<'_> {
    /// Its assignee, whoever wrote as its assignee or handed it in, and whoever did its work while
    /// it had none. One who only planned it, or reviewed it, has not.
    pub(in crate::board) fn has_worked_on(self, ticket: &Ticket, actor: &str) -> bool {
        let is_actor = |name: Option<&str>| name.is_some_and(|name| text::same(name, actor));
        let (mut assignee, mut status) = (ticket.assignee.as_deref(), ticket.status.as_str());
        // From the latest entry back, with the assignee and the status that each one met.
        is_actor(assignee)
            || ticket.timeline().rev().any(|entry| {
                let (left_to, left_in) = (assignee, status);
                let earlier = |field| entry.change(field).map(|change| change.from.as_str());
                assignee = earlier(Field::Assignee).unwrap_or(assignee);
                status = earlier(Field::Status).flatten().unwrap_or(status);
                is_actor(Some(&entry.actor))
                    && (is_actor(assignee)
                        || is_actor(left_to)
                        || self.settings.is_handoff(status, left_in)
                        || left_to.is_none()
                            && entry.kind != EventKind::Created
                            && self.is_work(entry.changes(), status))
            })
    }

    /// Whether these changes start, check or report on a ticket that was in `status`.
    pub(in crate::board) fn is_work(self, changes: &[Change], status: &str) -> bool {
        let is_step = |change: &Change| {
            change.field == Field::Checked
                || change.field == Field::Result
                || change.field == Field::Status
                    && change.to.as_str() == self.settings.role(Role::Active)
        };
        !self.settings.is_handed_in(status) && changes.iter().any(is_step)
    }
}
