//! What work came to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::Edit;
use super::{Draft, limits};
use crate::board::Field;
use crate::board::nullable::present;
use crate::board::ticket::Ticket;
use crate::error::Result;
use crate::text::{self, given};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// What the work came to, for its reviewer and for those who build on it. Default: the comment
    /// of the handoff. Null or "" clears it.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub result: Option<Option<String>>,
    /// One sentence for the product's users on what is new or fixed. Default: the first result.
    /// A hand-in does not replace it; a call without status and check does.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub release_note: Option<Option<String>>,
    /// Replaces its branches, commits and links.
    pub refs: Option<Vec<String>>,
    /// For a hand-in: the time of the last item of news that you have read. Later news refuses
    /// it once (UNREAD_NEWS).
    pub news_seen: Option<String>,
}

impl Report {
    pub(super) fn fields(&self) -> impl Iterator<Item = Field> {
        let result = self.result.is_some().then_some(Field::Result);
        let note = self.release_note.is_some().then_some(Field::ReleaseNote);
        result.into_iter().chain(note).chain(self.refs.is_some().then_some(Field::Refs))
    }
}

impl Edit {
    pub(super) fn report(&mut self, report: &Report, comment: &Option<String>) -> Result<()> {
        self.reports_by_comment = report.result.is_none() && given(comment).is_some();
        if let Some(result) = &report.result {
            let result = given(result).map(|text| limits::prose("result", text)).transpose()?;
            self.set_loose(Field::Result, |ticket| &mut ticket.result, result.map(Into::into));
        }
        if let Some(refs) = &report.refs {
            let refs = text::distinct(refs);
            limits::count("refs", refs.len(), limits::MOST_PER_TICKET)?;
            refs.iter().try_for_each(|one| limits::sentence("a ref", one).map(drop))?;
            self.set_loose(
                Field::Refs,
                |ticket| &mut ticket.refs,
                (!refs.is_empty()).then_some(refs),
            );
        }
        Ok(())
    }
}

impl Draft<'_> {
    /// A hand-in only gives a ticket its first note, since a later one tends to be about the rework.
    pub(super) fn set_release_note(
        &mut self,
        edit: &mut Edit,
        report: &Report,
        has_checked: bool,
    ) -> Result<()> {
        let Some(sent) = &report.release_note else { return Ok(()) };
        let note = given(sent).map(|text| limits::sentence("release_note", text)).transpose()?;
        let is_handoff =
            |before: &Ticket| self.settings.is_handoff(&before.status, &edit.ticket.status);
        let is_hand_in = has_checked || self.stored(edit).is_some_and(is_handoff);
        let before = self.stored(edit);
        let is_persons =
            before.is_some_and(|it| self.has_persons_note(it)) && self.caller.permit().is_some();
        let held =
            before.and_then(|it| self.reader().settled_note(it)).filter(|held| Some(*held) != note);
        match held.filter(|_| is_hand_in || is_persons).map(|held| text::excerpt(held).into_owned()) {
            Some(held) if is_persons => {
                self.warnings.push(format!("the release note stays {held:?}, since a person wrote it"))
            }
            Some(held) => self.warnings.push(format!(
                "the release note stays {held:?}; if users now get something else, send release_note in a call of its own"
            )),
            None => edit.set_loose(Field::ReleaseNote, |it| &mut it.release_note, note.map(Into::into)),
        }
        Ok(())
    }

    /// For work that begins again from the base.
    pub(super) fn drop_agents_note(&self, edit: &mut Edit) {
        if edit.ticket.release_note.get().is_some() && !self.has_persons_note(&edit.ticket) {
            edit.set_loose(Field::ReleaseNote, |it| &mut it.release_note, None);
        }
    }

    fn has_persons_note(&self, ticket: &Ticket) -> bool {
        let last = ticket.timeline().rev().find(|entry| entry.change(Field::ReleaseNote).is_some());
        let writer = last.map_or(&ticket.created_by, |entry| &entry.actor);
        ticket.release_note.get().is_some() && self.board.is_person(writer)
    }

    /// The result of work that was sent back gives way to the comment of the next handoff.
    pub(super) fn retire_result(&self, edit: &mut Edit) {
        let ticket = &edit.ticket;
        let is_handoff = self
            .stored(edit)
            .is_some_and(|before| self.settings.is_handoff(&before.status, &ticket.status));
        if !is_handoff || !edit.reports_by_comment || ticket.result.get().is_none() {
            return;
        }
        let since = || ticket.timeline().rev().take_while(|e| e.change(Field::Result).is_none());
        if since().any(|entry| self.reader().is_sending_back(entry)) {
            edit.set_loose(Field::Result, |ticket| &mut ticket.result, None);
        }
    }
}
