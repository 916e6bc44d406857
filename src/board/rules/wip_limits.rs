//! The limit on how much work a column holds.

use super::Draft;
use super::edit::Edit;
use crate::board::Field;
use crate::error::{Code, Error, Result};
use crate::settings::Role;

impl Draft<'_> {
    /// Agents bring nothing new into a full column. Work can always go back.
    pub(super) fn guard_room(&self, edit: &Edit) -> Result<()> {
        let (reader, ticket) = (self.reader(), &edit.ticket);
        let limit = reader.reached_limit(&ticket.status, Some(&edit.actor));
        let Some(limit) = limit.filter(|_| edit.has_changed(Field::Status)) else {
            return Ok(());
        };
        let goes_back = self.stored(edit).is_some_and(|before| {
            self.settings.is_sending_back(&before.status, &ticket.status)
                || reader.is_in(Role::Active, before) && reader.is_in(Role::Ready, ticket)
        });
        if goes_back {
            return Ok(());
        }
        let message = format!(
            "{} is full: its wip_limit is {limit}, and it holds {}; finish one of those, or wait \
             for room",
            ticket.status,
            self.board.lane(&ticket.status).len()
        );
        Err(Error::new(Code::WipLimit, message).with(|details| details.limit = Some(limit)))
    }
}
