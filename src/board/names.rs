//! The names in a timeline: of what happened, and of the fields that it changed.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator, schema::Schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::{Display, EnumString};

use super::from_text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
pub enum EventKind {
    #[strum(to_string = "ticket.created")]
    Created,
    #[strum(to_string = "ticket.updated")]
    Updated,
    #[strum(to_string = "ticket.moved")]
    Moved,
    #[strum(to_string = "ticket.deleted")]
    Deleted,
    #[strum(to_string = "ticket.restored")]
    Restored,
    #[strum(to_string = "comment.created")]
    Commented,
}

/// What an activity entry can report a change of. Some are stored, and some derived.
#[derive(Debug, Clone, Copy, PartialEq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Field {
    Key,
    DeletedAt,
    Title,
    Description,
    Status,
    Priority,
    Assignee,
    Labels,
    ParentId,
    BlockedBy,
    Blockers,
    Acceptance,
    Attachments,
    Checked,
    Progress,
    Claim,
    Stalled,
    Waiting,
    Result,
    Refs,
    DiscoveredFrom,
    DuplicateOf,
    Paused,
    NotBefore,
    Due,
    OnHold,
    Comment,
    Source,
    Redacted,
    Work,
    Attempt,
    Head,
    Stale,
    Landed,
    Check,
    Accepted,
    Review,
    Pull,
    Project,
    ProjectId,
    Release,
    ReleaseId,
    ReleaseNote,
}

/// A name from a file or a caller. One that this release does not know is kept as found.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name<T> {
    Known(T),
    Other(Arc<str>),
}

impl<T: FromStr> Name<T> {
    pub fn read(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Other(text.into()), Self::Known)
    }
}

impl<T> From<T> for Name<T> {
    fn from(known: T) -> Self {
        Self::Known(known)
    }
}

impl<T: PartialEq> PartialEq<T> for Name<T> {
    fn eq(&self, other: &T) -> bool {
        matches!(self, Self::Known(known) if known == other)
    }
}

impl<T: fmt::Display> fmt::Display for Name<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(known) => known.fmt(formatter),
            Self::Other(text) => text.fmt(formatter),
        }
    }
}

impl<T: fmt::Display> Serialize for Name<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de, T: FromStr> Deserialize<'de> for Name<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text::deserialize(deserializer, "a string", |text| Some(Self::read(text)))
    }
}

impl<T> JsonSchema for Name<T> {
    fn is_referenceable() -> bool {
        false
    }

    fn schema_name() -> String {
        "Name".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

/// A caller's choice of event names. An empty one admits all.
pub struct EventKinds(Vec<Name<EventKind>>);

impl EventKinds {
    pub fn read(names: &Option<Vec<String>>) -> Self {
        let names = names.iter().flatten().map(|name| name.trim());
        Self(names.filter(|name| !name.is_empty()).map(Name::read).collect())
    }

    pub fn admit(&self, kind: &Name<EventKind>) -> bool {
        self.0.is_empty() || self.0.contains(kind)
    }
}
