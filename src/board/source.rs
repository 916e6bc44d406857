//! Where an imported ticket came from, and finding it by what it was called there.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ticket::{Ticket, Unknown};
use super::{Board, Reference, Slot};
use crate::text;

/// Marks imported work that was given up, on a board that has no column for that.
pub const CANCELED_LABEL: &str = "canceled";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    /// The kind of import, such as beads.
    pub system: String,
    /// The ticket's id there.
    pub id: String,
    /// Fingerprints of its fields as they were there, by which a further import tells who has
    /// changed what.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub baseline: Option<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

impl Source {
    pub fn new(system: &str, id: &str) -> Self {
        Self { system: system.into(), id: id.into(), baseline: None, unknown: Unknown::default() }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.system == other.system && text::same(&self.id, &other.id)
    }

    /// The second still leads to the ticket when the first is a key or a number of ours.
    fn names(&self) -> [String; 2] {
        [self.id.clone(), format!("{}:{}", self.system, self.id)]
    }
}

impl Ticket {
    pub(super) fn old_names(&self) -> Vec<Reference> {
        let names = self.source.get().into_iter().flat_map(Source::names);
        names.map(|name| Reference::read(&name)).collect()
    }

    pub(super) fn was_imported_as_canceled(&self) -> bool {
        self.source.get().is_some() && self.labels.iter().any(|label| label == CANCELED_LABEL)
    }
}

impl Board {
    pub(super) fn by_old_name(&self, name: &str) -> impl Iterator<Item = Slot> + use<'_> {
        self.index.sources.get(Reference::read(name))
    }

    /// Those of a ticket's old names that lead to it and to no other.
    pub(super) fn aliases(&self, slot: Slot) -> Vec<Reference> {
        let names = self[slot].source.get().into_iter().flat_map(Source::names);
        let own = names.filter(|name| self.lookup(name) == Ok(Some(slot)));
        own.map(|name| Reference::read(&name)).collect()
    }
}
