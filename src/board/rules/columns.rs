//! What becomes of the tickets of a column that was renamed or removed.

use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Draft, limits};
use crate::board::ticket::{Activity, Ticket};
use crate::board::{Board, EventKind, Field};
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
    /// Timelines get no entry: to counts and metrics, nothing has moved today. They get a new name
    /// throughout. Of a column that was merged into another, only the present stays are renamed, or
    /// each ticket that once passed through it would seem to have been started or done back then.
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
        let is_merge = have_coexisted(&self.board, from, to);
        let others = self.board.tickets().filter(|(_, ticket)| {
            ticket.lane() != Some(from)
                && (ticket.status == from
                    || !is_merge && ticket.activity.iter().any(|entry| names(entry, from)))
        });
        let concerned = self.board.lane(from).iter().copied().chain(others.map(|(slot, _)| slot));
        let mut moved = 0;
        for slot in concerned.collect_vec() {
            let mut edit = self.open_beside(slot, &actor);
            if is_merge {
                rename_last_arrival(&mut edit.ticket, from, to);
            } else {
                edit.ticket.rename_columns(|id| (id == from).then_some(to));
            }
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

fn enters(entry: &Activity, status: &str) -> bool {
    entry.change(Field::Status).is_some_and(|change| change.to == status)
}

/// Whether `to` was in use while `from` still was, and so is no new name for it.
fn have_coexisted(board: &Board, from: &str, to: &str) -> bool {
    let arrivals = |status| {
        let entries = board.tickets().flat_map(|(_, ticket)| &ticket.activity);
        entries.filter(move |entry| enters(entry, status)).map(|entry| entry.at)
    };
    arrivals(to).min().zip(arrivals(from).max()).is_some_and(|(first, last)| first < last)
}

fn rename_last_arrival(ticket: &mut Ticket, from: &str, to: &str) {
    let last =
        ticket.activity.iter().rposition(|it| it.counts() && it.change(Field::Status).is_some());
    if let Some(place) = last {
        Arc::make_mut(&mut ticket.activity[place]).rename_columns(|id| (id == from).then_some(to));
    }
}

impl Ticket {
    /// In its timeline. `renamed` gives a column's new id, if it has one.
    pub(super) fn rename_columns<'a>(&mut self, renamed: impl Fn(&str) -> Option<&'a str>) {
        let is_renamed = |end: &Value| end.as_str().and_then(&renamed).is_some_and(|id| end != id);
        let is_concerned = |entry: &Arc<Activity>| {
            entry.change(Field::Status).is_some_and(|it| is_renamed(&it.from) || is_renamed(&it.to))
        };
        for place in self.activity.iter().positions(is_concerned).collect_vec() {
            Arc::make_mut(&mut self.activity[place]).rename_columns(&renamed);
        }
    }
}

impl Activity {
    fn rename_columns<'a>(&mut self, renamed: impl Fn(&str) -> Option<&'a str>) {
        let moves = self.changes.iter_mut().flatten().filter(|it| it.field == Field::Status);
        for end in moves.flat_map(|change| [&mut change.from, &mut change.to]) {
            if let Some(id) = end.as_str().and_then(&renamed) {
                *end = id.into();
            }
        }
    }
}
