//! The tickets that name another. Every row of a list asks for these, so they are hashed.

use std::sync::Arc;

use imbl::HashMap;

use super::table::Edit;
use crate::board::ticket::Ticket;
use crate::board::{Id, Slot};

/// Each list is sorted, and none is empty.
#[derive(Debug, Clone, Default)]
pub struct Links(HashMap<Id, Arc<Vec<Slot>>>);

impl Links {
    pub fn to(&self, id: &Id) -> impl Iterator<Item = Slot> + use<'_> {
        self.0.get(id).map_or(&[][..], |slots| slots).iter().copied()
    }

    pub(super) fn replace(&mut self, slot: Slot, edit: Edit<'_>, named: fn(&Ticket) -> &[Id]) {
        let (before, after) = (edit.before.map_or(&[][..], named), named(edit.after));
        if before == after {
            return;
        }
        for id in before {
            let Some(slots) = self.0.get_mut(id).map(Arc::make_mut) else { continue };
            slots.retain(|held| *held != slot);
            if slots.is_empty() {
                self.0.remove(id);
            }
        }
        for id in after {
            let slots = Arc::make_mut(self.0.entry(id.clone()).or_default());
            if let Err(place) = slots.binary_search(&slot) {
                slots.insert(place, slot);
            }
        }
    }
}
