//! `paused`, `not_before` and `due`.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Draft;
use super::edit::Edit;
use crate::board::nullable::present;
use crate::board::ticket::Ticket;
use crate::board::{EventKind, Field, Slot, Stamp};
use crate::error::{Code, Error, Result};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Schedule {
    /// true keeps it and its children from being ready.
    pub paused: Option<bool>,
    /// Keeps it and its children from being ready until then: a timestamp, a UTC date, or a delay
    /// such as 2h. Null or "" clears it.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub not_before: Option<Option<String>>,
    /// When it should be done, in the same forms. A date counts to its end.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub due: Option<Option<String>>,
}

impl Draft<'_> {
    pub(super) fn set_schedule(&self, edit: &mut Edit, schedule: &Schedule) -> Result<()> {
        if let Some(paused) = schedule.paused.filter(|paused| *paused != edit.ticket.is_paused()) {
            edit.note(Field::Paused, !paused, paused);
            edit.ticket.paused = paused.then_some(true).into();
        }
        if let Some(start) = &schedule.not_before {
            let start = Stamp::deadline("not_before", start, self.now)?;
            edit.set_loose(Field::NotBefore, |ticket| &mut ticket.not_before, start);
        }
        if let Some(due) = &schedule.due {
            let due = Stamp::deadline("due", due, self.now)?;
            edit.set_loose(Field::Due, |ticket| &mut ticket.due, due);
        }
        Ok(())
    }

    /// Clears each `not_before` that has come, which fires its event once.
    pub(super) fn release_scheduled(&mut self) {
        for slot in self.board.index.starts.up_to(self.now).collect_vec() {
            let mut edit = self.open_as_board(slot);
            edit.set_loose(Field::NotBefore, |ticket| &mut ticket.not_before, None);
            self.record(&mut edit, EventKind::Updated);
            self.save(edit);
        }
    }

    pub(super) fn expect_released(&self, ticket: &Ticket, actor: &str) -> Result<()> {
        let Some(cause) =
            self.reader().held_back_by(ticket).filter(|_| !self.board.is_person(actor))
        else {
            return Ok(());
        };
        let hold = match cause.not_before.get().filter(|_| !cause.is_paused()) {
            Some(start) => format!("is not to start before {start}"),
            None => "is paused".into(),
        };
        let message =
            format!("{} is on hold: {} {hold}; take another ticket", ticket.key, cause.key);
        Err(Error::new(Code::NotClaimable, message))
    }

    /// By what is stored, so that a time that comes is a change too.
    pub(super) fn is_holding(&self, ticket: &Ticket) -> bool {
        (ticket.is_paused() || ticket.not_before.get().is_some())
            && self.reader().is_blocking(ticket)
    }

    /// A hold that begins concerns the children in work; one that ends, all that it sets free.
    pub(super) fn tell_children(&mut self, parent: Slot, is_held: bool) {
        let reader = self.reader();
        let concerned = self.board.children(&self.board[parent]).filter(|slot| {
            let child = &self.board[*slot];
            reader.is_open(child)
                && !self.is_holding(child)
                && (!is_held || reader.claim(child).is_some())
        });
        for slot in concerned.collect_vec() {
            let mut edit = self.open_as_board(slot);
            edit.note(Field::OnHold, !is_held, is_held);
            self.record(&mut edit, EventKind::Updated);
            self.save(edit);
        }
    }
}
