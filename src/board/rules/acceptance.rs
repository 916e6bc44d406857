//! Acceptance conditions, the guard on done, and finishing by the last check.

use itertools::Itertools;

use super::edit::Edit;
use super::{Draft, limits};
use crate::board::conditions::number;
use crate::board::people::People;
use crate::board::ticket::{BOARD_ACTOR, Condition, Ticket, USER};
use crate::board::{EventKind, Field};
use crate::error::{Code, Error, Reason, Result};
use crate::settings::{AcceptBy, OnAcceptance, Role};
use crate::text;

impl Edit {
    /// Starts from the texts in `all`, or else from the conditions that the ticket has.
    pub(super) fn set_conditions(
        &mut self,
        all: Option<&[String]>,
        added: &[String],
        people: &People,
    ) -> Result<()> {
        let texts = |ticket: &Ticket| {
            ticket.acceptance.iter().map(|held| held.text.trim().to_owned()).collect_vec()
        };
        let before = texts(&self.ticket);
        if let Some(all) = all {
            self.replace_conditions(&[all, added].concat(), people)?;
        }
        for text in text::distinct(added) {
            if self.ticket.condition_with(&text).is_none() {
                limits::count(
                    "acceptance",
                    self.ticket.acceptance.len() + 1,
                    limits::MOST_PER_TICKET,
                )?;
                self.ticket.add_condition(limits::sentence("a condition", &text)?);
            }
        }
        self.note(Field::Acceptance, before, texts(&self.ticket));
        Ok(())
    }

    fn replace_conditions(&mut self, texts: &[String], people: &People) -> Result<()> {
        let texts = text::distinct(texts);
        limits::count("acceptance", texts.len(), limits::MOST_PER_TICKET)?;
        let held = &self.ticket.acceptance;
        let is_kept =
            |condition: &Condition| texts.iter().any(|text| text == condition.text.trim());
        let dropped = held.iter().filter(|condition| !condition.done && !is_kept(condition));
        let dropped = dropped.map(describe).join("; ");
        if !dropped.is_empty()
            && !people.is_person(&self.actor)
            && self.actor != self.ticket.created_by
        {
            let message = format!(
                "only a person or {} may remove an unchecked condition of {}; send it again: {dropped}",
                self.ticket.created_by, self.ticket.key
            );
            return Err(Error::new(Code::AcceptanceUnmet, message));
        }

        for new in texts.iter().filter(|text| self.ticket.condition_with(text).is_none()) {
            limits::sentence("a condition", new)?;
        }
        self.ticket.replace_conditions(&texts);
        Ok(())
    }

    pub(super) fn tick(&mut self, check: &[String], uncheck: &[String]) -> Result<()> {
        let before = self.ticket.checked_ids();
        for (names, done) in [(check, true), (uncheck, false)] {
            for name in text::distinct(names) {
                let position = find_condition(&self.ticket, &name)?;
                self.ticket.acceptance[position].done = done;
            }
        }
        let after = self.ticket.checked_ids();
        self.note(Field::Checked, before, after);
        Ok(())
    }
}

impl Draft<'_> {
    /// Only a person puts unfinished work into the done column.
    pub(super) fn guard_done(&self, edit: &Edit) -> Result<()> {
        let ticket = &edit.ticket;
        if self.board.is_person(&edit.actor)
            || !edit.has_changed(Field::Status)
            || !self.settings.is_finished(&ticket.status)
            || self.stored(edit).is_some_and(|before| self.settings.is_finished(&before.status))
        {
            return Ok(());
        }
        if let Some(who) = self.acceptor_instead(edit) {
            let message = format!(
                "{} can be made done only by {who} (the setting accept_by); hand it to review",
                ticket.key
            );
            return Err(Error::new(Code::Forbidden, message));
        }
        let unchecked = ticket.acceptance.iter().filter(|condition| !condition.done).map(describe);
        let open = ticket.open_decisions().map(|decision| {
            format!("open decision {} {:?}", decision.id, text::excerpt(&decision.question))
        });
        let children = self.reader().open_children(ticket).map(|child| &child.key).join(", ");
        let children = (!children.is_empty())
            .then(|| format!("open children {}", text::clip(&children, 1000)));
        let unmet = unchecked.chain(open).chain(children).join("; ");
        if unmet.is_empty() {
            return Ok(());
        }
        let message =
            format!("{} cannot be done until these are checked or closed: {unmet}", ticket.key);
        Err(Error::new(Code::AcceptanceUnmet, message))
    }

    /// Who must accept the ticket, if the edit's actor may not.
    fn acceptor_instead(&self, edit: &Edit) -> Option<&'static str> {
        let (reader, actor) = (self.reader(), &edit.actor);
        // Before the edit too, or dropping the assignee in the same call would get past this.
        let mut versions = self.stored(edit).into_iter().chain([&edit.ticket]);
        let status = &self.stored(edit).unwrap_or(&edit.ticket).status;
        let is_own = versions.any(|ticket| reader.has_worked_on(ticket, actor))
            || self.stored(edit).is_some()
                && edit.ticket.assignee.is_none()
                && reader.is_work(edit.changes(), status);
        match self.settings.accept_by {
            _ if self.board.is_person(&edit.actor) => None,
            AcceptBy::User => Some(USER),
            AcceptBy::Other if is_own => Some("someone who has not worked on it"),
            AcceptBy::Other | AcceptBy::Anyone => None,
        }
    }

    /// After a check: moves an active ticket on if its conditions are all checked. If it stays
    /// nonetheless, the caller is told, lest it think that it has handed off.
    pub(super) fn hand_on(&mut self, edit: &mut Edit) {
        let role = match self.settings.on_acceptance {
            OnAcceptance::Review => Role::Review,
            OnAcceptance::Done if self.acceptor_instead(edit).is_some() => Role::Review,
            OnAcceptance::Done => Role::Done,
            OnAcceptance::Off => return,
        };
        let ticket = &edit.ticket;
        let is_met =
            !ticket.acceptance.is_empty() && ticket.acceptance.iter().all(|held| held.done);
        if !is_met || !self.reader().is_in(Role::Active, ticket) {
            return;
        }
        if ticket.is_waiting() || self.reader().has_open_children(ticket) {
            let cause = if ticket.is_waiting() { "a decision" } else { "a child" };
            let warning = format!(
                "the ticket stays where it is while {cause} is open; then check again, or send status to hand it on"
            );
            return self.warnings.push(warning);
        }
        match self.settings.require(role) {
            Ok(status) if status == edit.ticket.status => {}
            Ok(status) => {
                edit.actor = BOARD_ACTOR.into();
                edit.move_to(status);
                self.record(edit, EventKind::Moved);
                let label = self.settings.label(status);
                self.post(
                    edit,
                    format!("Every condition is checked, so this moved to {label}."),
                    None,
                );
            }
            Err(unset) => {
                self.warnings.push(format!("the ticket stays where it is: {}", unset.message))
            }
        }
    }
}

fn describe(condition: &Condition) -> String {
    format!("{} {:?}", condition.id, text::excerpt(&condition.text))
}

fn find_condition(ticket: &Ticket, name: &str) -> Result<usize> {
    let conditions = || ticket.acceptance.iter();
    let by_number =
        || conditions().position(|held| number(name).is_some() && number(&held.id) == number(name));
    let by_text = || conditions().position(|held| *held.text == *name);
    let by_id = conditions().position(|held| held.id == name);
    by_id.or_else(by_number).or_else(by_text).ok_or_else(|| {
        let known = conditions().map(|held| &held.id).join(", ");
        let known = if known.is_empty() { "none" } else { &known };
        Error::invalid(format!(
            "unknown condition: {} ({} has {known})",
            text::excerpt(name),
            ticket.key
        ))
        .because(Reason::UnknownCondition)
    })
}
