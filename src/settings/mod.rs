//! The board's settings, as they are after repair.

mod file;
mod paths;
mod repair;
mod workflow;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

pub use file::{seed, stored_in};
pub use paths::Paths;

use crate::error::{Error, Result};
use crate::text;

/// Where `kanban serve` keeps the settings, in the project root.
pub const FILE_NAME: &str = "kanban.yaml";
/// The part of that file that only `kanban run` reads. It names commands, so no function sets it.
pub const RUN: &str = "run";
pub const DEFAULT_DATA_PATH: &str = "data/kanban";
/// A year: the longest lease, which also keeps every expiry a valid timestamp.
pub const LONGEST_LEASE_SECONDS: u64 = 365 * 24 * 3600;

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Settings {
    /// The folder that holds board.json, relative to the project root. Changing it switches boards
    /// and copies nothing.
    pub data_path: String,
    /// Keys of new tickets start with this: capital letters and digits, a letter first. Old keys
    /// stay valid, and the numbers carry on.
    pub id_prefix: String,
    /// The column of a new ticket that names none. Unless it is set, the first.
    pub default_status: String,
    /// The columns, left to right, each an id or {id, label, wip_limit?}. Agents bring no ticket
    /// into a column that holds its wip_limit, except to send or give work back.
    pub columns: Vec<Column>,
    /// The priorities, lowest first. The first is the default.
    pub priorities: Vec<String>,
    /// The folder of agent profiles to use when iii-directory offers none.
    pub agents_path: String,
    /// The column from which work is claimed.
    pub ready_status: Option<String>,
    /// The column of claimed work.
    pub active_status: Option<String>,
    /// The column of work that awaits review.
    pub review_status: Option<String>,
    /// The column of finished work. Unless it is set: done, or else the last that is not the
    /// canceled one. Columns after it that have no role are finished too.
    pub done_status: String,
    /// The column of work that was given up. Unless it is set: canceled or cancelled, if the board
    /// has one.
    pub canceled_status: Option<String>,
    /// How long a claim lasts without a write by its holder, up to a year.
    pub claim_seconds: u64,
    /// Where a ticket goes once its last condition is checked: review, done or off.
    pub on_acceptance: OnAcceptance,
    /// Who may make a ticket done: anyone, other (nobody who worked on it; planning and reviewing
    /// do not count) or user (only people). A person always may. kanban init sets other.
    pub accept_by: AcceptBy,
    /// The project's standing rules, such as its definition of done: a text or a list. Every agent
    /// gets them with its ticket.
    pub guidance: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Column {
    pub id: String,
    pub label: String,
    /// Agents bring no ticket into a column that holds this many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wip_limit: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnAcceptance {
    Review,
    Done,
    Off,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AcceptBy {
    Anyone,
    Other,
    User,
}

/// What a column means to a team.
#[derive(Debug, Clone, Copy)]
pub enum Role {
    Ready,
    Active,
    Review,
    Done,
    Canceled,
}

impl Default for Settings {
    fn default() -> Self {
        Self::repair(&Value::Null).0
    }
}

impl Settings {
    pub fn deserialize_repaired<'de, D: Deserializer<'de>>(stored: D) -> Result<Self, D::Error> {
        Ok(Self::repair(&Value::deserialize(stored)?).0)
    }

    /// The column meant by an id, an id in another case, or a label.
    pub fn find_status(&self, name: &str) -> Option<&str> {
        find_column(&self.columns, name)
    }

    pub fn status(&self, name: &str) -> Result<&str> {
        self.find_status(name).ok_or_else(|| {
            let ids: Vec<&str> = self.columns.iter().map(|column| &*column.id).collect();
            unknown("status", name, &ids.join(", "))
        })
    }

    pub fn priority(&self, name: &str) -> Result<&str> {
        let (name, folded) = (name.trim(), text::fold(name.trim()));
        let known = || self.priorities.iter().map(String::as_str);
        known()
            .find(|priority| *priority == name)
            .or_else(|| known().find(|priority| text::fold(priority) == folded))
            .ok_or_else(|| unknown("priority", name, &self.priorities.join(", ")))
    }

    pub fn label<'a>(&'a self, status: &'a str) -> &'a str {
        let column = self.columns.iter().find(|column| column.id == status);
        column.map_or(status, |column| &column.label)
    }

    pub fn role(&self, role: Role) -> Option<&str> {
        match role {
            Role::Ready => self.ready_status.as_deref(),
            Role::Active => self.active_status.as_deref(),
            Role::Review => self.review_status.as_deref(),
            Role::Done => Some(&self.done_status),
            Role::Canceled => self.canceled_status.as_deref(),
        }
    }

    pub fn require(&self, role: Role) -> Result<&str> {
        self.role(role).ok_or_else(|| {
            let name = format!("{role:?}").to_lowercase();
            Error::invalid(format!(
                "this board has no {name} column: set {name}_status in the settings to a column id"
            ))
        })
    }

    /// The value to store. Team settings that would be derived anyway are left out, so that
    /// they keep following the columns.
    pub fn to_stored(&self) -> Value {
        let mut stored = json!(self);
        let derived = json!(Self::repair(&json!({ "columns": self.columns })).0);
        if let Some(fields) = stored.as_object_mut() {
            fields.retain(|name, value| {
                !repair::TEAM_SETTINGS.contains(&name.as_str()) || derived[name] != *value
            });
        }
        stored
    }

    /// Describes the settings and refuses nothing: the engine would otherwise withhold the very
    /// values that need repair.
    pub fn schema() -> Value {
        let typed = json!(schemars::schema_for!(Settings));
        let properties: serde_json::Map<String, Value> = typed["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, field)| (name.clone(), json!({ "description": field["description"] })))
            .collect();
        json!({ "$schema": typed["$schema"], "title": "Kanban", "properties": properties })
    }
}

/// Of a setting under `run`. YAML reads a bare `off` as false.
pub fn is_off(word: &str) -> bool {
    ["off", "false"].iter().any(|off| word.trim().eq_ignore_ascii_case(off))
}

fn find_column<'a>(columns: &'a [Column], name: &str) -> Option<&'a str> {
    let name = name.trim();
    let loosely = |part: fn(&Column) -> &str| {
        let folded = text::fold(name);
        columns.iter().find(|column| text::fold(part(column)) == folded)
    };
    let exact = columns.iter().find(|column| column.id == name);
    exact
        .or_else(|| loosely(|column| &column.id))
        .or_else(|| loosely(|column| &column.label))
        .map(|column| column.id.as_str())
}

fn unknown(what: &str, name: &str, known: &str) -> Error {
    let name = text::excerpt(name.trim());
    Error::invalid(format!("unknown {what}: {name} (use one of: {known})")).of_argument(what)
}
