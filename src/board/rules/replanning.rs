//! Changes that reach other tickets: a parent's to its children, and a duplicate's to its original.

use itertools::Itertools;

use super::Draft;
use super::edit::{Edit, expect_live};
use super::update::Update;
use crate::board::{EventKind, Field, Slot};
use crate::error::{Error, Result};
use crate::settings::Role;

impl Draft<'_> {
    /// Gives the priority or the cancellation that `update` sent to the parent's open children.
    pub(super) fn cascade(&mut self, slot: Slot, update: &Update, actor: &str) -> Result<()> {
        let (reader, parent) = (self.reader(), &self.board[slot]);
        let priority = update.priority.is_some().then(|| parent.priority.clone());
        let is_canceled = update.status.is_some() && reader.is_in(Role::Canceled, parent);
        let status = is_canceled.then(|| parent.status.clone());
        if priority.is_none() && status.is_none() {
            let warning =
                "cascade did nothing: it passes on a priority or a cancellation sent with it";
            self.warnings.push(warning.into());
            return Ok(());
        }
        let open = self.board.children(parent).filter(|child| reader.is_open(&self.board[*child]));
        for child in open.collect_vec() {
            self.expect_changeable(&self.board[child])?;
            let mut edit = self.open_beside(child, actor);
            if let Some(priority) = &priority {
                edit.set(Field::Priority, |ticket| &mut ticket.priority, priority.clone());
            }
            if let Some(status) = &status {
                edit.move_to(status);
            }
            self.record_changes(&mut edit, EventKind::Updated);
            self.save(edit);
        }
        Ok(())
    }

    /// Cancels the ticket in favour of the one named, which it returns. No name drops the mark.
    pub(super) fn mark_duplicate(
        &self,
        edit: &mut Edit,
        name: Option<&str>,
    ) -> Result<Option<Slot>> {
        let slot = name.map(|name| self.board.find_only(name)).transpose()?;
        if let Some(original) = slot.map(|slot| &self.board[slot]) {
            let canceled = self.settings.require(Role::Canceled)?;
            expect_live(&edit.ticket, "cancel")?;
            expect_live(original, "keep")?;
            let flaw = if original.entry == edit.ticket.entry {
                Some("it names the ticket itself".into())
            } else if self.reader().is_in(Role::Canceled, original) {
                Some(format!("{} is canceled; name the ticket that stays", original.key))
            } else if edit.has_changed(Field::Status) && edit.ticket.status != canceled {
                Some("it cancels the ticket, so leave status out".into())
            } else {
                None
            };
            if let Some(flaw) = flaw {
                return Err(Error::invalid(format!("invalid duplicate_of: {flaw}")));
            }
            edit.move_to(canceled);
        }
        self.set_link(edit, Field::DuplicateOf, |ticket| &mut ticket.duplicate_of, slot);
        Ok(slot)
    }

    /// Moves the duplicate's dependents and children to the original.
    pub(super) fn bequeath(&mut self, duplicate: Slot, original: Slot, actor: &str) -> Result<()> {
        let (gone, kept) = (self.board[duplicate].clone(), self.board[original].clone());
        let linked = self.board.dependents(&gone).chain(self.board.children(&gone)).unique();
        let linked = linked.filter(|slot| self.board[*slot].is_live());
        // An original that was a child must cease to be one before it can be a parent.
        for slot in linked.sorted_by_key(|slot| *slot != original) {
            self.expect_changeable(&self.board[slot])?;
            let mut edit = self.open_beside(slot, actor);
            if edit.ticket.parent_id.as_ref() == Some(&gone.id) {
                let parent = (slot != original).then(|| kept.entry.to_string());
                self.set_parent(&mut edit, parent.as_deref())?;
            }
            let blockers = edit.ticket.blocked_by.iter();
            let blockers = blockers.map(|id| if *id == gone.id { &kept.id } else { id });
            let blockers = blockers.filter(|id| **id != edit.ticket.id).unique().cloned().collect();
            self.set_blocker_ids(&mut edit, blockers)?;
            self.record_changes(&mut edit, EventKind::Updated);
            self.save(edit);
        }
        self.refuse_cycle(original)
    }
}
