//! What `board.json` holds for one ticket. Fields are written in the order declared here.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::attachment::Attachment;
use super::file_edits::FileEdits;
use super::grouping::GroupingKind;
use super::list::List;
use super::remark::QuotedRemark;
use super::source::Source;
use super::undone::UndoMark;
use super::work::{Attempt, Work};
use super::{EventKind, Field, Id, Loose, Name, Stamp};

/// The board's owner, and the actor of a call that names none. [`super::Board::is_person`] knows
/// the other people.
pub const USER: &str = "user";
/// The actor of what the board does by itself.
pub const BOARD_ACTOR: &str = "kanban";
pub const SAMPLE_LABEL: &str = "sample";
/// What a timeline calls the changes of a ticket's `work`.
const OF_WORK: [Field; 8] = [
    Field::Attempt,
    Field::Head,
    Field::Stale,
    Field::Landed,
    Field::Check,
    Field::Accepted,
    Field::Review,
    Field::Pull,
];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ticket {
    /// The name under which the file lists this ticket: its id, unless a person changed one.
    #[serde(skip)]
    pub entry: Id,
    #[serde(skip)]
    pub file_edits: FileEdits,
    pub id: Id,
    pub key: String,
    pub title: String,
    #[serde(default)]
    pub description: Arc<str>,
    pub status: String,
    pub priority: String,
    #[serde(default)]
    pub assignee: Option<String>,
    #[serde(default)]
    pub labels: Vec<String>,
    // Zero on a live ticket inside a `Board`, whose lane holds the number instead.
    #[serde(default)]
    pub order: u64,
    pub created_at: Stamp,
    pub updated_at: Stamp,
    #[serde(default)]
    pub deleted_at: Option<Stamp>,
    #[serde(default = "user")]
    pub created_by: String,
    #[serde(default)]
    #[schemars(with = "Vec<Comment>")]
    pub comments: List<Comment>,
    #[serde(default)]
    #[schemars(with = "Vec<Activity>")]
    pub activity: List<Activity>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_id: Option<Id>,
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<Id>")]
    pub project_id: Loose<Id>,
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<Id>")]
    pub release_id: Loose<Id>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocked_by: Vec<Id>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub acceptance: Vec<Condition>,
    /// The highest number that a condition of this ticket has had.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub last_condition: Option<u64>,
    /// What the work came to. In a reply, the comment of the handoff stands in for it.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<String>")]
    pub result: Loose<Arc<str>>,
    /// What it means to users. A reply lacks it while the result stands in for it.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<String>")]
    pub release_note: Loose<Arc<str>>,
    /// Branches, commits and links.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<Vec<String>>")]
    pub refs: Loose<Vec<String>>,
    /// The ticket during whose work this one was found.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<Id>")]
    pub discovered_from: Loose<Id>,
    /// The ticket in favour of which this one was canceled.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<Id>")]
    pub duplicate_of: Loose<Id>,
    /// Neither it nor its children are ready.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<bool>")]
    pub paused: Loose<bool>,
    /// Until then, neither it nor its children are ready.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<Stamp>")]
    pub not_before: Loose<Stamp>,
    /// Midnight UTC stands for that whole day.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<Stamp>")]
    pub due: Loose<Stamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claim: Option<Box<Claim>>,
    #[serde(default, skip_serializing_if = "List::is_empty")]
    #[schemars(with = "Vec<Decision>")]
    pub decisions: List<Decision>,
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<Vec<Attachment>>")]
    pub attachments: Loose<Vec<Attachment>>,
    /// The ticket that a person made ready, and whose agents led to this one.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<Id>")]
    pub led_from: Loose<Id>,
    /// A reply has what follows from this, as `work` too.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(skip)]
    pub work: Loose<Box<Work>>,
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(skip)]
    pub attempts: Loose<Vec<Attempt>>,
    /// Where it was imported from. Its id there finds it too.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<Source>")]
    pub source: Loose<Source>,
    #[serde(default, skip_serializing_if = "List::is_empty")]
    #[schemars(skip)]
    pub receipts: List<Receipt>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

impl Ticket {
    pub fn is_live(&self) -> bool {
        self.deleted_at.is_none()
    }

    pub fn lane(&self) -> Option<&str> {
        self.is_live().then_some(&self.status)
    }

    /// The digits that end the key.
    pub fn number(&self) -> Option<u64> {
        key_number(&self.key)
    }

    pub fn open_decisions(&self) -> impl Iterator<Item = &Decision> {
        self.decisions
            .iter()
            .map(Arc::as_ref)
            .filter(|decision| decision.status == DecisionStatus::Open)
    }

    pub fn is_waiting(&self) -> bool {
        self.open_decisions().next().is_some()
    }

    pub fn is_paused(&self) -> bool {
        self.paused.get() == Some(&true)
    }

    pub fn comment(&self, id: &Id) -> Option<&Arc<Comment>> {
        self.comments.iter().rfind(|comment| comment.id == *id)
    }

    /// Samples show a new user the board; no agent is sent to work on one.
    pub fn is_sample(&self) -> bool {
        self.labels.iter().any(|label| label.eq_ignore_ascii_case(SAMPLE_LABEL))
    }

    /// Every change that counts, with its entry, the latest first.
    pub fn history(&self) -> impl Iterator<Item = (&Activity, &Change)> {
        let entries = self.timeline().rev();
        entries.flat_map(|entry| entry.changes().iter().map(move |change| (entry, change)))
    }

    /// Ends the timeline with `entry`, under the next number.
    pub(super) fn append(&mut self, entry: Activity) -> Arc<Activity> {
        let last = self.activity.last().map_or(0, |last| last.seq).max(self.activity.len() as u64);
        let entry = Arc::new(Activity { seq: last.saturating_add(1), ..entry });
        self.activity.push_back(entry.clone());
        entry
    }

    pub fn was_ever_claimed(&self) -> bool {
        self.history().any(|(_, change)| change.field == Field::Claim)
    }

    /// The stored fields apart from the lists and the order, by name.
    pub fn fields(&self) -> Map<String, Value> {
        let mut fields = match serde_json::to_value(self.without_lists()) {
            Ok(Value::Object(fields)) => fields,
            _ => Map::new(),
        };
        fields.retain(|name, _| !["comments", "activity", "order"].contains(&name.as_str()));
        fields
    }

    /// A copy with those `fields`, or with its own if they make no ticket.
    pub fn with_fields(&self, fields: Map<String, Value>) -> Self {
        let Self { entry, file_edits, order, comments, activity, decisions, receipts, .. } =
            self.clone();
        let read = serde_json::from_value(fields.into()).unwrap_or_else(|_| self.clone());
        Self { entry, file_edits, order, comments, activity, decisions, receipts, ..read }
    }

    /// A copy without the lists that grow for as long as the ticket lives.
    pub fn without_lists(&self) -> Self {
        Self {
            comments: List::new(),
            activity: List::new(),
            decisions: List::new(),
            receipts: List::new(),
            ..self.clone()
        }
    }
}

pub(super) fn key_number(key: &str) -> Option<u64> {
    key.rsplit_once('-')?.1.parse().ok()
}

fn user() -> String {
    USER.into()
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Comment {
    pub id: Id,
    pub ticket_id: Id,
    #[serde(default)]
    pub parent_id: Option<Id>,
    pub body: String,
    pub author: String,
    pub created_at: Stamp,
    /// When the body was last replaced.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<Stamp>")]
    pub edited_at: Loose<Stamp>,
    /// When the body was taken out for good.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<Stamp>")]
    pub redacted_at: Loose<Stamp>,
    /// Of a rejection: what its body says of lines. They go when the body is replaced.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<Vec<QuotedRemark>>")]
    pub remarks: Loose<Vec<QuotedRemark>>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

impl Comment {
    pub(super) fn new(id: Id, ticket: &Ticket, author: &str, at: Stamp, body: String) -> Self {
        Self {
            id,
            ticket_id: ticket.id.clone(),
            parent_id: None,
            body,
            author: author.into(),
            created_at: at,
            edited_at: Loose::Absent,
            redacted_at: Loose::Absent,
            remarks: Loose::Absent,
            unknown: Unknown::default(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Activity {
    pub id: Id,
    pub ticket_id: Id,
    pub seq: u64,
    #[serde(rename = "type")]
    pub kind: Name<EventKind>,
    pub actor: String,
    pub at: Stamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Box<[Change]>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment_id: Option<Id>,
    /// It was taken back, or takes others back. Either way it counts for nothing.
    #[serde(default, skip_serializing_if = "Loose::is_absent")]
    #[schemars(with = "Option<UndoMark>")]
    pub undo: Loose<UndoMark>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

impl Activity {
    /// It gets its `seq` from [`Ticket::append`].
    pub(super) fn new(id: Id, ticket: &Ticket, kind: EventKind, actor: &str, at: Stamp) -> Self {
        Self {
            id,
            ticket_id: ticket.id.clone(),
            seq: 0,
            kind: kind.into(),
            actor: actor.into(),
            at,
            changes: None,
            comment_id: None,
            undo: Loose::Absent,
            unknown: Unknown::default(),
        }
    }

    pub fn changes(&self) -> &[Change] {
        self.changes.as_deref().unwrap_or_default()
    }

    pub fn change(&self, field: Field) -> Option<&Change> {
        self.changes().iter().find(|change| change.field == field)
    }

    /// Whether it changed that stored field.
    pub fn touches(&self, field: &Name<Field>) -> bool {
        let is_removal = self.kind == EventKind::Deleted || self.kind == EventKind::Restored;
        is_removal && *field == Field::DeletedAt
            || *field == Field::Acceptance && self.change(Field::Checked).is_some()
            || *field == Field::Work && OF_WORK.into_iter().any(|part| self.change(part).is_some())
            || GroupingKind::ALL
                .iter()
                .any(|kind| *field == kind.stored_field() && self.change(kind.field()).is_some())
            || self.changes().iter().any(|change| change.field == *field)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub field: Name<Field>,
    pub from: Value,
    pub to: Value,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

impl Change {
    pub(super) fn new(
        field: impl Into<Name<Field>>,
        from: impl Serialize,
        to: impl Serialize,
    ) -> Self {
        Self { field: field.into(), from: json!(from), to: json!(to), unknown: Unknown::default() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Condition {
    pub id: String,
    pub text: Arc<str>,
    #[serde(default)]
    pub done: bool,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    /// Pass this as `claim_id`.
    pub id: Id,
    pub actor: String,
    pub expires_at: Stamp,
    /// Absent while the lease follows the setting `claim_seconds`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lease_seconds: Option<u64>,
    /// The lapse has been announced.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lapsed: bool,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    pub id: Id,
    pub ticket_id: Id,
    pub question: String,
    #[serde(default)]
    pub choices: Vec<Choice>,
    /// The id of the choice that the asker would take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recommended: Option<String>,
    pub author: String,
    pub created_at: Stamp,
    pub status: DecisionStatus,
    /// The comment that put the question.
    pub comment_id: Id,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<Answer>,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

impl Decision {
    /// Each write to a ticket has a stamp of its own, and an answer posts one comment.
    pub fn is_answered_by(&self, comment: &Comment) -> bool {
        let answer = self.answer.as_ref();
        answer.is_some_and(|answer| {
            answer.at == comment.created_at && answer.author == comment.author
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DecisionStatus {
    Open,
    Answered,
    Withdrawn,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    pub id: String,
    pub label: String,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    /// The id of the choice taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choice: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub author: String,
    pub at: Stamp,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

/// Proof that a call with an idempotency key has had its effect on this ticket.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub function: String,
    pub actor: String,
    pub key: String,
    /// The ticket, comment, claim or decision that the call made.
    pub made: Id,
    /// Of a batch, what each call made. `made` is then a digest of the calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<Value>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// Fields that this release does not know, kept as found. Boxed, since there are seldom any.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Unknown(Option<Box<Map<String, Value>>>);

impl Unknown {
    pub fn keep(&mut self, name: &str, value: Value) {
        self.0.get_or_insert_default().insert(name.into(), value);
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.as_ref().and_then(|fields| fields.get(name)).is_some_and(|value| !value.is_null())
    }

    pub fn take(&mut self, name: &str) -> Option<Value> {
        let value = self.0.as_mut()?.shift_remove(name);
        self.0.take_if(|fields| fields.is_empty());
        value
    }
}

impl Serialize for Unknown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().flat_map(|fields| fields.iter()))
    }
}

impl<'de> Deserialize<'de> for Unknown {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = Map::deserialize(deserializer)?;
        Ok(Self((!fields.is_empty()).then(|| Box::new(fields))))
    }
}
