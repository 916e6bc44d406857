//! What becomes of the tickets of a column that was renamed or removed.

use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Draft, limits};
use crate::board::ticket::{Activity, Ticket};
use crate::board::{EventKind, Field};
use crate::error::{Error, Result};
use crate::text;

#[derive(Deserialize, JsonSchema)]
pub struct ColumnMove {
    /// The id that the settings no longer have.
    pub from: String,
    /// The column that takes its place.
    pub to: String,
    /// Who acts. Default "user".
    pub actor: Option<String>,
}

impl Draft<'_> {
    /// Timelines get the new id too, and no entry: to counts and metrics, nothing has moved.
    /// Returns how many tickets were in the column.
    pub fn move_column(&mut self, request: &ColumnMove) -> Result<usize> {
        let (from, to) = (request.from.trim(), self.settings.status(&request.to)?);
        if self.settings.has_column(from) {
            let problem = format!(
                "invalid from: {} is still a column; change the settings first",
                text::excerpt(from)
            );
            return Err(Error::invalid(problem).of_argument("from"));
        }
        let actor = limits::actor(&request.actor)?;
        let others = self.board.tickets().filter(|(_, ticket)| {
            ticket.lane() != Some(from)
                && (ticket.status == from || ticket.activity.iter().any(|entry| names(entry, from)))
        });
        let concerned = self.board.lane(from).iter().copied().chain(others.map(|(slot, _)| slot));
        let mut moved = 0;
        for slot in concerned.collect_vec() {
            let mut edit = self.open_beside(slot, &actor);
            rename_in_timeline(&mut edit.ticket, from, to);
            if edit.ticket.status == from {
                edit.ticket.status = to.into();
                edit.announce(EventKind::Moved);
                self.save(edit);
                moved += 1;
            } else {
                self.put(edit.ticket);
            }
        }
        Ok(moved)
    }
}

fn names(entry: &Activity, status: &str) -> bool {
    entry.change(Field::Status).is_some_and(|change| change.from == status || change.to == status)
}

fn rename_in_timeline(ticket: &mut Ticket, from: &str, to: &str) {
    for place in ticket.activity.iter().positions(|entry| names(entry, from)).collect_vec() {
        let changes = Arc::make_mut(&mut ticket.activity[place]).changes.iter_mut().flatten();
        let moves = changes.filter(|change| change.field == Field::Status);
        for end in
            moves.flat_map(|change| [&mut change.from, &mut change.to]).filter(|end| *end == from)
        {
            *end = to.into();
        }
    }
}
