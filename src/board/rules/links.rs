//! Parents and blockers.

use itertools::Itertools;
use serde_json::json;

use super::edit::{Edit, expect_live};
use super::{Draft, limits};
use crate::board::ticket::Ticket;
use crate::board::{Board, Id, Loose, Reader, Slot};
use crate::board::{EventKind, Field};
use crate::error::{Code, Error, Result};
use crate::text;

impl Draft<'_> {
    pub(super) fn set_parent(&self, edit: &mut Edit, parent: Option<&str>) -> Result<()> {
        let board = &self.board;
        let parent = parent.map(|name| board.find_only(name)).transpose()?.map(|slot| &board[slot]);
        if let Some(parent) =
            parent.filter(|parent| edit.ticket.parent_id.as_ref() != Some(&parent.id))
        {
            let too_deep = |reason: String| {
                Err(Error::invalid(format!(
                    "invalid parent_id: {reason}, and tickets nest one level deep"
                )))
            };
            if let Some(grandparent) = board.parent(parent) {
                return too_deep(format!(
                    "{} is a child of {}",
                    parent.key, board[grandparent].key
                ));
            }
            if let Some(child) = board.children(&edit.ticket).next() {
                return too_deep(format!(
                    "{} is the parent of {}",
                    edit.ticket.key, board[child].key
                ));
            }
            expect_live(parent, "add a child to")?;
        }
        let from = edit.ticket.parent_id.as_ref().map(|id| self.board.key_of(id));
        edit.note(Field::ParentId, from, parent.map(|parent| &parent.key));
        edit.ticket.parent_id = parent.map(|parent| parent.id.clone());
        Ok(())
    }

    /// Starts from the blockers named in `all`, or else from those that the ticket has.
    pub(super) fn set_blockers(
        &self,
        edit: &mut Edit,
        all: Option<&[String]>,
        added: &[String],
        removed: &[String],
    ) -> Result<()> {
        let held = &edit.ticket.blocked_by;
        let ids_of = |names: &[String]| -> Result<Vec<Id>> {
            let names = text::distinct(names);
            limits::count("blocked_by", names.len(), limits::MOST_PER_TICKET)?;
            names
                .iter()
                .map(|name| Ok(self.board[self.board.find_only(name)?].id.clone()))
                .collect()
        };
        // A link to a ticket that is gone from the file can be removed by its uuid.
        let (loose, named): (Vec<_>, Vec<_>) =
            removed.iter().cloned().partition(|name| held.contains(&name.trim().into()));
        let mut removed = ids_of(&named)?;
        removed.extend(loose.iter().map(|name| Id::from(name.trim())));
        let kept = all.map_or_else(|| Ok(held.clone()), ids_of)?;
        let kept = kept.into_iter().filter(|id| !removed.contains(id));
        let ids = kept.chain(ids_of(added)?).unique().collect();
        self.set_blocker_ids(edit, ids)
    }

    pub(super) fn set_blocker_ids(&self, edit: &mut Edit, ids: Vec<Id>) -> Result<()> {
        if ids.len() > edit.ticket.blocked_by.len() {
            limits::count("blocked_by", ids.len(), limits::MOST_PER_TICKET)?;
        }
        let keys = |ids: &[Id]| ids.iter().map(|id| self.board.key_of(id)).collect_vec();
        edit.note(Field::BlockedBy, keys(&edit.ticket.blocked_by), keys(&ids));
        edit.ticket.blocked_by = ids;
        Ok(())
    }

    /// Sets a link on which nothing waits. The timeline has keys, as for the other links.
    pub(super) fn set_link(
        &self,
        edit: &mut Edit,
        field: Field,
        place: fn(&mut Ticket) -> &mut Loose<Id>,
        to: Option<Slot>,
    ) {
        let other = to.map(|slot| &self.board[slot]);
        let from = place(&mut edit.ticket).get().map(|id| self.board.key_of(id));
        edit.note(field, from, other.map(|other| &other.key));
        *place(&mut edit.ticket) = other.map(|other| other.id.clone()).into();
    }

    /// Fails if the ticket, or a child by its blockers, now waits for itself, however indirectly.
    pub(super) fn refuse_cycle(&self, slot: Slot) -> Result<()> {
        let Some(keys) = self.board.cycle_keys(slot) else { return Ok(()) };
        Err(Error::new(Code::DependencyCycle, format!("dependency cycle: {}", shortened(&keys)))
            .advising(" (each waits for the next; a parent waits for its children, and they for its blockers)")
            .with(|details| details.tickets = keys))
    }

    /// Tells the tickets that had only `finished` left to wait for, on the board as it was `before`.
    pub(super) fn tell_waiters(&mut self, before: &Board, finished: Slot) {
        let former = Reader { board: before, ..self.reader() };
        let (now, ticket) = (self.reader(), &before[finished]);
        let dependents = before.dependents(ticket).flat_map(|slot| before.with_children(slot));
        let mut news = Vec::new();
        for slot in dependents.chain(before.children(ticket)).unique() {
            if !now.is_blocked(&now.board[slot]) {
                let keys = former.blockers(&before[slot]).map(|blocker| &blocker.key);
                news.push((slot, Field::Blockers, json!(keys.collect_vec()), json!([])));
            }
        }
        if let Some(slot) =
            before.parent(ticket).filter(|slot| !now.has_open_children(&now.board[*slot]))
        {
            let progress =
                |reader: Reader<'_>| json!(reader.standing(&reader.board[slot]).progress);
            news.push((slot, Field::Progress, progress(former), progress(now)));
        }
        news.retain(|(slot, ..)| now.is_open(&now.board[*slot]));
        for (slot, field, from, to) in news {
            let mut edit = self.open_as_board(slot);
            edit.note(field, from, to);
            self.record_changes(&mut edit, EventKind::Updated);
            self.save(edit);
        }
    }
}

/// Of a long path, its two ends.
fn shortened(keys: &[String]) -> String {
    const SHOWN: usize = 10;
    match keys.len().checked_sub(2 * SHOWN) {
        Some(between @ 2..) => {
            let (first, last) = (keys[..SHOWN].join(" → "), keys[SHOWN + between..].join(" → "));
            format!("{first} → ({between} more) → {last}")
        }
        _ => keys.join(" → "),
    }
}
