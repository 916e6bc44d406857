//! Projects and releases, which are both *groupings*: named sets of tickets. This is what
//! `board.json` holds of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use imbl::OrdMap;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::ticket::{Ticket, Unknown};
use super::{Board, Field, Id, Loose, Stamp};
use crate::error::{Code, Error, Result};
use crate::text;

/// So many names are offered to a caller whose own is unknown.
const MOST_OFFERED: usize = 12;

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum GroupingKind {
    #[default]
    Project,
    Release,
}

impl GroupingKind {
    pub const ALL: [Self; 2] = [Self::Project, Self::Release];

    /// Under this a timeline has their names.
    pub fn field(self) -> Field {
        match self {
            Self::Project => Field::Project,
            Self::Release => Field::Release,
        }
    }

    /// Under this a ticket stores the id.
    pub fn stored_field(self) -> Field {
        match self {
            Self::Project => Field::ProjectId,
            Self::Release => Field::ReleaseId,
        }
    }

    pub fn of_field(field: Field) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.field() == field)
    }

    /// The member of the file that lists them.
    pub fn member(self, is_deleted: bool) -> String {
        format!("{}{self}s", if is_deleted { "deleted_" } else { "" })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Grouping {
    #[serde(default)]
    pub id: Id,
    pub name: String,
    #[serde(default, deserialize_with = "super::nullable::blank_if_null")]
    pub description: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lead: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    pub repos: Loose<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_at: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_label: Option<String>,
    #[serde(default)]
    pub created_at: Stamp,
    #[serde(default)]
    pub updated_at: Stamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archived_at: Option<Stamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub released_at: Option<Stamp>,
    /// It stays in the file, so that a merge or a checkout can tell a deletion from a loss.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deleted_at: Option<Stamp>,
    /// Of a deleted one: its namesake, which has taken its tickets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merged_into: Option<Id>,
    /// When a call last changed each field. It does for a grouping what a timeline does for a ticket.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub changed_at: BTreeMap<String, Stamp>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Grouping {
    pub fn is_live(&self) -> bool {
        self.deleted_at.is_none()
    }

    /// Archived or released.
    pub fn is_closed(&self) -> bool {
        self.archived_at.or(self.released_at).is_some()
    }

    pub fn is_named(&self, name: &str) -> bool {
        text::same(self.name.trim(), name.trim())
    }

    /// What a call can change, by name. An absent field reads as null.
    pub fn fields(&self) -> Value {
        let mut fields = json!(self);
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|name, _| {
                !["id", "created_at", "updated_at", "changed_at"].contains(&&**name)
            });
        }
        fields
    }

    /// A copy with those values, or with its own if they make no grouping.
    pub fn with(&self, values: impl IntoIterator<Item = (String, Value)>) -> Self {
        let mut stored = json!(self).as_object().cloned().unwrap_or_default();
        for (name, value) in values {
            match value {
                Value::Null => stored.shift_remove(&name),
                value => stored.insert(name, value),
            };
        }
        serde_json::from_value(stored.into()).unwrap_or_else(|_| self.clone())
    }

    /// The fields in which `other` differs, with its values.
    pub fn differences(&self, other: &Self) -> Vec<(String, Value)> {
        let (own, theirs) = (self.fields(), other.fields());
        let names = [&own, &theirs].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
        let differing = names.unique().filter(|name| own[*name] != theirs[*name]);
        differing.map(|name| (name.clone(), theirs[name].clone())).collect()
    }

    /// Of those, the ones that a call on `other` changed later.
    pub fn later_changes(&self, other: &Self) -> Vec<(String, Value)> {
        let mut changes = self.differences(other);
        changes.retain(|(name, _)| other.changed_at.get(name) > self.changed_at.get(name));
        changes
    }

    /// With the later of its own and `other`'s times of change.
    pub fn stamped_like(mut self, other: &Self) -> Self {
        self.updated_at = self.updated_at.max(other.updated_at);
        for (name, at) in &other.changed_at {
            let own = self.changed_at.entry(name.clone()).or_insert(*at);
            *own = (*own).max(*at);
        }
        self
    }

    /// `wanted`, with what differs noted as changed at `at`, or just after its last change.
    pub fn changed_to(&self, mut wanted: Self, at: Stamp) -> Self {
        let at = at.max(self.updated_at.plus_millis(1));
        for (name, _) in self.differences(&wanted) {
            wanted.changed_at.insert(name, at);
            wanted.updated_at = at;
        }
        wanted
    }
}

/// All of a board's, deleted ones included.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Groupings(OrdMap<(GroupingKind, Id), Arc<Grouping>>);

impl Groupings {
    /// Takes those that can be read out of a file's members. Anything else stays as found.
    pub fn take_from(members: &mut Map<String, Value>) -> Self {
        let mut groupings = Self::default();
        for (is_deleted, kind) in [true, false].into_iter().cartesian_product(GroupingKind::ALL) {
            let member = kind.member(is_deleted);
            let Some(Value::Object(entries)) = members.get_mut(&member) else { continue };
            let count = entries.len();
            entries.retain(|id, entry| match Grouping::deserialize(&*entry) {
                Ok(read) => {
                    groupings.put(kind, Grouping { id: id.as_str().into(), ..read });
                    false
                }
                Err(_) => true,
            });
            if count > 0 && entries.is_empty() {
                members.shift_remove(&member);
            }
        }
        groupings
    }

    /// The reverse, oldest first. A member that holds something else is moved aside.
    pub fn add_to(&self, members: &mut Map<String, Value>) {
        let by_age =
            |(kind, one): &(GroupingKind, &Arc<Grouping>)| (!one.is_live(), *kind, one.created_at);
        for (kind, grouping) in self.all().sorted_by_key(by_age) {
            let name = kind.member(!grouping.is_live());
            if members.get(&name).is_some_and(|found| !found.is_object()) {
                let found = members.shift_remove(&name).unwrap_or_default();
                members.insert(format!("{name}_as_found"), found);
            }
            members.entry(name).or_insert_with(|| json!({}))[grouping.id.to_string()] =
                json!(grouping);
        }
    }

    pub fn all(&self) -> impl Iterator<Item = (GroupingKind, &Arc<Grouping>)> {
        self.0.iter().map(|((kind, _), grouping)| (*kind, grouping))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn live(&self, kind: GroupingKind) -> impl Iterator<Item = &Arc<Grouping>> {
        self.all().filter(move |(own, one)| *own == kind && one.is_live()).map(|(_, one)| one)
    }

    /// By target day with the undated last, then by name, with `1.9` before `1.10`.
    pub fn listed(&self, kind: GroupingKind) -> impl Iterator<Item = &Arc<Grouping>> {
        let keyed =
            self.live(kind).map(|one| (one.target_at.is_none(), text::fold(&one.name), one));
        let sorted = keyed.sorted_by(|(is_undated, name, one), (other_is, other_name, other)| {
            let by_day = (is_undated, &one.target_at).cmp(&(other_is, &other.target_at));
            by_day.then_with(|| alphanumeric_sort::compare_str(name, other_name))
        });
        sorted.map(|(.., one)| one)
    }

    /// Also a deleted one.
    pub fn get(&self, kind: GroupingKind, id: &Id) -> Option<&Arc<Grouping>> {
        self.0.get(&(kind, id.clone()))
    }

    /// That one, or the one into which it was merged.
    pub fn heir(&self, kind: GroupingKind, id: &Id) -> Option<&Arc<Grouping>> {
        let line = std::iter::successors(self.get(kind, id), |one| {
            self.get(kind, one.merged_into.as_ref().filter(|_| !one.is_live())?)
        });
        // A file that was edited by hand may lead in a circle.
        line.take(self.0.len()).last()
    }

    pub fn named(&self, kind: GroupingKind, name: &str) -> Option<&Arc<Grouping>> {
        // To the iii worker, two names that differ only in the case of an É are two names.
        self.live(kind).filter(|one| one.is_named(name)).min_by_key(|one| one.name != name.trim())
    }

    /// The live one with that id or name.
    pub fn lookup(&self, kind: GroupingKind, reference: &str) -> Option<&Arc<Grouping>> {
        let by_id = self.heir(kind, &reference.trim().into()).filter(|one| one.is_live());
        by_id.or_else(|| self.named(kind, reference))
    }

    pub fn find(&self, kind: GroupingKind, reference: &str) -> Result<&Arc<Grouping>> {
        self.lookup(kind, reference).ok_or_else(|| {
            not_found(kind, reference, self.listed(kind).map(|one| (one.is_closed(), &*one.name)))
        })
    }

    pub fn put(&mut self, kind: GroupingKind, grouping: impl Into<Arc<Grouping>>) {
        let grouping = grouping.into();
        self.0.insert((kind, grouping.id.clone()), grouping);
    }
}

/// `known` has the names that there are, each with whether it is closed.
pub fn not_found<'a>(
    kind: GroupingKind,
    reference: &str,
    known: impl Iterator<Item = (bool, &'a str)>,
) -> Error {
    let code = match kind {
        GroupingKind::Project => Code::ProjectNotFound,
        GroupingKind::Release => Code::ReleaseNotFound,
    };
    let known =
        known.sorted_by_key(|(is_closed, _)| *is_closed).map(|(_, name)| text::excerpt(name));
    let known = match known.len() {
        0 => format!("no {kind}s"),
        count => {
            known.take(MOST_OFFERED).chain((count > MOST_OFFERED).then_some("…".into())).join(", ")
        }
    };
    Error::new(
        code,
        format!("{kind} not found: {} (the board has {known})", text::excerpt(reference)),
    )
}

impl Serialize for Groupings {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut members = Map::new();
        self.add_to(&mut members);
        members.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Groupings {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Map::deserialize(deserializer).map(|mut members| Self::take_from(&mut members))
    }
}

impl Ticket {
    pub fn grouping_id(&self, kind: GroupingKind) -> Option<&Id> {
        match kind {
            GroupingKind::Project => self.project_id.get(),
            GroupingKind::Release => self.release_id.get(),
        }
    }

    pub fn set_grouping_id(&mut self, kind: GroupingKind, id: Option<Id>) {
        match kind {
            GroupingKind::Project => self.project_id = id.into(),
            GroupingKind::Release => self.release_id = id.into(),
        }
    }
}

impl Board {
    pub fn groupings(&self) -> &Groupings {
        &self.header.groupings
    }

    pub fn put_grouping(&mut self, kind: GroupingKind, grouping: impl Into<Arc<Grouping>>) {
        Arc::make_mut(&mut self.header).groupings.put(kind, grouping);
    }

    pub fn grouping_of(&self, ticket: &Ticket, kind: GroupingKind) -> Option<&Arc<Grouping>> {
        self.groupings().get(kind, ticket.grouping_id(kind)?)
    }

    pub fn grouping_name(&self, ticket: &Ticket, kind: GroupingKind) -> Option<String> {
        self.grouping_of(ticket, kind).map(|grouping| grouping.name.clone())
    }
}
