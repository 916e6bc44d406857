//! Finding tickets by what callers and other tickets call them.

use itertools::Itertools;

use super::ticket::{Ticket, key_number};
use super::{Board, Id, Slot};
use crate::error::{Code, Error, Reason, Result};
use crate::text;

/// One way to name a ticket, in a form that compares equal however it was typed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reference {
    /// `7` or `#7`.
    Number(u64),
    /// A key or an id, folded.
    Name(String),
}

impl Reference {
    pub fn read(text: &str) -> Self {
        let name = text.trim().trim_start_matches('#');
        match name.parse() {
            Ok(number) if !name.starts_with('+') => Self::Number(number),
            _ => Self::Name(text::fold(name)),
        }
    }

    /// Those that `ticket` has on this board.
    pub fn all(ticket: &Ticket) -> impl Iterator<Item = Self> {
        let names = [ticket.key.clone(), ticket.id.to_string(), ticket.entry.to_string()];
        let number = ticket.number().map(Self::Number);
        names.into_iter().map(|name| Self::read(&name)).chain(number).unique()
    }
}

impl Board {
    pub fn by_entry(&self, entry: &Id) -> Option<Slot> {
        self.index.entries.get(entry).copied()
    }

    pub fn by_id(&self, id: &Id) -> Option<Slot> {
        self.by_entry(id).or_else(|| self.index.stray_ids.get(id.clone()).next())
    }

    /// The ticket meant by a uuid, a key, a number or else an old id, deleted or not.
    pub fn lookup(&self, text: &str) -> Result<Option<Slot>> {
        Ok(self.namesakes(text)?.first().copied())
    }

    /// Like `find`, but for a write, which must not guess between tickets that share a key.
    pub fn find_only(&self, text: &str) -> Result<Slot> {
        let twins = self.namesakes(text)?;
        if twins.len() < 2 {
            return self.find(text);
        }
        let listed = twins.iter().map(|slot| &self[*slot]);
        let listed = listed.map(|twin| format!("{} {:?}", twin.entry, text::excerpt(&twin.title)));
        let key = &self[twins[0]].key;
        Err(Error::invalid(format!("invalid id: more than one ticket has the key {key}"))
            .advising(format!("; use a uuid: {}", listed.format(" or ")))
            .because(Reason::SharedKey)
            .about(key))
    }

    /// More than one only after a merge gave tickets the same key. Live ones hide deleted ones.
    fn namesakes(&self, text: &str) -> Result<Vec<Slot>> {
        if let Some(slot) = self.by_id(&text.trim().into()) {
            return Ok(vec![slot]);
        }
        let mut slots = match Reference::read(text) {
            Reference::Name(key) => {
                let candidates = self.index.numbers.get(key_number(&key));
                candidates.filter(|slot| text::fold(&self[*slot].key) == key).collect_vec()
            }
            Reference::Number(number) => self.index.numbers.get(Some(number)).collect_vec(),
        };
        let keys = slots.iter().map(|slot| &self[*slot].key).unique_by(|key| text::fold(key));
        if let Err(keys) = keys.at_most_one() {
            let (number, keys) = (text.trim(), keys.format(" or "));
            return Err(Error::invalid(format!(
                "invalid id: {number} could be {keys}; use the whole key"
            )));
        }
        let is_old_id = slots.is_empty();
        if is_old_id {
            slots.extend(self.by_old_name(text));
        }
        if slots.iter().any(|slot| self[*slot].is_live()) {
            slots.retain(|slot| self[*slot].is_live());
        }
        if is_old_id && slots.len() > 1 {
            let keys = slots.iter().take(5).map(|slot| &self[*slot].key).format(" or ");
            let name = text::excerpt(text.trim());
            return Err(Error::invalid(format!("invalid id: {name} could be {keys}; use the key")));
        }
        Ok(slots)
    }

    pub fn find(&self, text: &str) -> Result<Slot> {
        self.lookup(text)?.ok_or_else(|| {
            let name = text::excerpt(text);
            Error::new(Code::TicketNotFound, format!("ticket not found: {name}"))
                .advising(" (use a key or uuid from kanban::ticket::list)")
                .about(&name)
        })
    }

    /// What a timeline calls the ticket of a link, also if that is gone from the file.
    pub(super) fn key_of(&self, id: &Id) -> String {
        self.by_id(id).map_or_else(|| id.to_string(), |slot| self[slot].key.clone())
    }

    /// The children of a ticket, deleted ones included.
    pub fn children(&self, parent: &Ticket) -> impl Iterator<Item = Slot> {
        self.index.children.to(&parent.id)
    }

    pub fn with_children(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        [slot].into_iter().chain(self.children(&self[slot]))
    }

    pub fn parent(&self, child: &Ticket) -> Option<Slot> {
        self.by_id(child.parent_id.as_ref()?)
    }

    /// What a ticket is blocked by, finished or not.
    pub fn prerequisites(&self, ticket: &Ticket) -> impl Iterator<Item = Slot> {
        ticket.blocked_by.iter().filter_map(|id| self.by_id(id))
    }

    /// The blockers that a ticket's children wait for too. One of its own children is only a
    /// part of its work.
    pub fn passed_down(&self, parent: &Ticket) -> impl Iterator<Item = Slot> {
        self.prerequisites(parent).filter(|slot| self[*slot].parent_id.as_ref() != Some(&parent.id))
    }

    /// All that must be done before a ticket can be: its blockers, its parent's, and its children.
    pub fn awaited(&self, ticket: &Ticket) -> impl Iterator<Item = Slot> {
        let inherited =
            self.parent(ticket).into_iter().flat_map(|parent| self.passed_down(&self[parent]));
        self.prerequisites(ticket).chain(inherited).chain(self.children(ticket))
    }

    /// The tickets that name this one in `blocked_by`, deleted ones included.
    pub fn dependents(&self, blocker: &Ticket) -> impl Iterator<Item = Slot> {
        self.index.dependents.to(&blocker.id)
    }

    /// Tickets from the most recently updated to the least.
    pub(super) fn by_recency(&self) -> impl Iterator<Item = Slot> {
        self.index.updated.iter().rev().map(|(_, slot)| *slot)
    }
}
