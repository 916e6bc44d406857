//! The tools and their arguments. Those that a function has keep its names, types and words.

use serde_json::{Map, Value, json};
use strum::{Display, EnumIter, IntoEnumIterator};

use super::reads::{PROGRESS_ROWS, SEARCH_ROWS};
use crate::api;
use crate::api::arguments::{CLEARED_BY_WORD, Kind, Signature};
use crate::api::board::Progress;
use crate::api::diff::GetDiff;
use crate::api::work::GetOrder;
use crate::api::{Call, Write, ticket};
use crate::board::rules::attachments::NewAttachment;
use crate::board::rules::claims::{NewClaim, Unclaim};
use crate::board::rules::comments::NewComment;
use crate::board::rules::create::NewTicket;
use crate::board::rules::decisions::Question;
use crate::board::rules::update::Update;
use crate::board::rules::verdicts::{Accept, Reject};
use crate::board::work::AttemptRole;
use crate::client::assignment;
use crate::error::Result;

pub type Arguments = Map<String, Value>;

#[derive(Debug, Clone, Copy, PartialEq, Display, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Tool {
    Progress,
    Search,
    Show,
    Create,
    Plan,
    Update,
    Claim,
    Unclaim,
    Comment,
    Attach,
    Ask,
    Wait,
    Check,
    Diff,
    Accept,
    Reject,
}

const ROUTE: &str = "labels exclude_labels parent_id release_id project_id stack";
const CHILD: &str =
    "title description status priority assignee labels acceptance blocked_by release project";

impl Tool {
    pub fn all() -> impl Iterator<Item = Self> {
        let is_reviewer = assignment::role() == Some(AttemptRole::Review);
        Self::iter().filter(move |tool| match tool {
            Self::Diff | Self::Accept | Self::Reject => is_reviewer,
            Self::Plan | Self::Update | Self::Claim | Self::Unclaim | Self::Wait => !is_reviewer,
            _ => true,
        })
    }

    pub fn function(self) -> &'static str {
        match self {
            Self::Progress => Progress::FUNCTION,
            Self::Search | Self::Wait => ticket::List::FUNCTION,
            Self::Show => ticket::Get::FUNCTION,
            Self::Create | Self::Plan => NewTicket::FUNCTION,
            Self::Update => Update::FUNCTION,
            Self::Claim => NewClaim::FUNCTION,
            Self::Unclaim => Unclaim::FUNCTION,
            Self::Comment => NewComment::FUNCTION,
            Self::Attach => Write::<NewAttachment>::FUNCTION,
            Self::Ask => Question::FUNCTION,
            Self::Check => GetOrder::FUNCTION,
            Self::Diff => GetDiff::FUNCTION,
            Self::Accept => Accept::FUNCTION,
            Self::Reject => Reject::FUNCTION,
        }
    }

    fn purpose(self) -> &'static str {
        match self {
            Self::Diff => {
                "The change under review, as a patch for each file. Read on while there is a next_offset, or a file has more_from."
            }
            Self::Accept => {
                "Your verdict: this work can go into the base as it is, perhaps with no person looking. Say in comment what you verified."
            }
            Self::Reject => {
                "Your verdict: this work has to change. Say how, in comment or in remarks on its lines."
            }
            Self::Progress => {
                "What there is to work on, your own tickets first; what is stuck; the open releases and projects."
            }
            Self::Search => "Find tickets. Every filter must match.",
            Self::Show => {
                "Read one ticket with its conditions, questions, comments and attachments."
            }
            Self::Create => "File a ticket. It goes to the backlog unless you give a status.",
            Self::Plan => {
                "Create a parent, as create does, with its children: all or none. Each child has the parent's status, priority, release and project unless it says otherwise."
            }
            Self::Update => {
                "Change the fields that you send. Hand work to review with check or status, and a result, a release_note and a comment."
            }
            Self::Claim => {
                "Take a ticket, or resume one of yours, and get its brief. Without id, the next ready one."
            }
            Self::Unclaim => "Give back a ticket that you will not finish.",
            Self::Comment => {
                "Record a plan, progress or a reply on a ticket. It renews your claim."
            }
            Self::Attach => {
                "Attach a file, such as a screenshot that proves a change. Markdown shows an image as ![what](attachment:ID)."
            }
            Self::Ask => {
                "Put a question to a person, and wait for the answer. If it returns unanswered, do what next says."
            }
            Self::Wait => {
                "Wait until a ticket is ready, or one of yours is sent back or commented on. It takes the filters of claim, and claims nothing."
            }
            Self::Check => {
                "Run the project's check on your files as they are, merged with the base. Make it pass before you hand in."
            }
        }
    }

    /// The arguments that go to the function as they are.
    fn passed_on(self) -> Vec<&'static str> {
        let names: &[&str] = match self {
            Self::Progress => &["include_pending include_done limit"],
            Self::Search => &[
                "query status assignee priority labels parent_id release_id project_id",
                "open ready sort offset limit",
            ],
            Self::Show => &["id last_comments"],
            Self::Create => &[CHILD, "parent_id discovered_from"],
            Self::Plan => &["title description status priority labels acceptance release project"],
            Self::Update => &[
                "id title description status priority assignee add_labels remove_labels parent_id",
                "add_blocked_by remove_blocked_by add_acceptance check uncheck result refs comment",
                "release_note release project",
            ],
            Self::Claim => &["id", ROUTE],
            Self::Unclaim => &["id comment"],
            Self::Comment => &["ticket_id body parent_id"],
            Self::Attach => &["ticket_id comment"],
            Self::Ask => &["ticket_id question recommended"],
            Self::Wait => &[ROUTE],
            Self::Check => &[],
            Self::Diff => &["id since_review stat path offset from"],
            Self::Accept => &["id comment"],
            Self::Reject => &["id comment uncheck"],
        };
        names.iter().flat_map(|names| names.split(' ')).collect()
    }

    /// For an argument of which the function's words would be wrong, since the tool has its own default.
    fn reworded(self, argument: &str) -> Option<String> {
        Some(match (self, argument) {
            (Self::Progress, "limit") => format!("Default {PROGRESS_ROWS} rows; 0 for all."),
            (Self::Search, "limit") => format!("Default {SEARCH_ROWS} rows."),
            (Self::Search, "sort") => {
                "Oldest or lowest first; a leading - reverses. Default: relevance for a query, else the board's order.".into()
            }
            (Self::Create, "status") => "A column id.".into(),
            (Self::Create, "priority") => {
                "One of the board's priorities. Default: the parent's, else the lowest.".into()
            }
            _ => return None,
        })
    }

    /// The arguments that only the tool has, and which of them are required.
    fn own(self) -> (Value, &'static [&'static str]) {
        let typed =
            |kind: &str, description: &str| json!({ "type": kind, "description": description });
        let rest = typed("integer", "Go on where a cut reply ended.");
        let timeout = typed("integer", "Return after this many seconds; 0 does not wait.");
        match self {
            Self::Show => (
                json!({
                    "brief": typed("boolean", "Return the brief that claim gives."),
                    "images": typed("boolean", "Also return its latest attached images."),
                    "attachment": typed("string", "Also return this one image: its id or name."),
                    "offset": rest,
                }),
                &[],
            ),
            Self::Diff => (json!({ "skip": rest }), &[]),
            Self::Plan => (json!({ "children": children() }), &["children"]),
            Self::Attach => (
                json!({
                    "path": typed("string", "A file inside the project, of at most 10 MiB. One that git ignores must be an image."),
                    "name": typed("string", "A label. Default: the file's name."),
                }),
                &["path"],
            ),
            Self::Ask => {
                let choices = json!({ "type": "array", "items": { "type": "string" }, "description": "Up to 10 answers to offer." });
                (json!({ "choices": choices, "timeout": timeout }), &[])
            }
            Self::Wait => (json!({ "timeout": timeout }), &[]),
            Self::Check => (
                json!({ "id": typed("string", "Default: your ticket, or your working tree.") }),
                &[],
            ),
            Self::Reject => (json!({ "remarks": remarks() }), &[]),
            _ => (json!({}), &[]),
        }
    }

    fn schema(self) -> Value {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        let signature = api::find(self.function()).map(|function| function.signature());
        for parameter in
            self.passed_on().into_iter().filter_map(|name| signature.as_ref().ok()?.parameter(name))
        {
            let name = if parameter.name == "ticket_id" { "id" } else { &parameter.name };
            let mut property = property(&parameter.kind);
            // Every tool's words are in the agent's context all the time.
            if !matches!(self, Self::Plan | Self::Wait) {
                let words = self.reworded(name).unwrap_or_else(|| parameter.description.clone());
                property["description"] = words.into();
            }
            properties.insert(name.into(), property);
            required.extend(parameter.is_required.then_some(name));
        }
        let (own, also_required) = self.own();
        properties.extend(own.as_object().cloned().unwrap_or_default());
        required.extend(also_required);
        json!({ "type": "object", "properties": properties, "required": required })
    }

    pub fn describe(self) -> rmcp::model::Tool {
        let is_read =
            matches!(self, Self::Progress | Self::Search | Self::Show | Self::Wait | Self::Diff);
        let hints = rmcp::model::ToolAnnotations::new()
            .read_only(is_read)
            .destructive(false)
            .open_world(false);
        let schema = self.schema().as_object().cloned().unwrap_or_default();
        rmcp::model::Tool::new(self.to_string(), self.purpose(), schema).with_annotations(hints)
    }

    /// Anything else is refused, so an agent can name no actor and no claim.
    pub fn read(self, mut sent: Arguments) -> Result<Arguments> {
        if let Some(ticket) = assignment::ticket()
            && self.schema()["properties"].get("id").is_some()
        {
            sent.entry("id").or_insert(ticket.into());
        }
        unquote_nulls(&mut sent);
        // A signature reads lists of texts. A list of objects passes by it, and is read later.
        let list = if self == Self::Plan { "children" } else { "remarks" };
        let objects = sent.get_mut(list).filter(|_| matches!(self, Self::Plan | Self::Reject));
        let mut objects = objects.map(|objects| std::mem::replace(objects, json!([])));
        let each = objects.iter_mut().filter_map(Value::as_array_mut).flatten();
        each.filter_map(Value::as_object_mut).for_each(unquote_nulls);
        let mut values =
            Signature::new(&self.schema()).read(sent.into())?.refuse_strangers()?.values;
        values.extend(objects.map(|objects| (list.into(), objects)));
        Ok(values)
    }
}

pub fn ticket_in(arguments: &Arguments) -> Option<&str> {
    arguments.get("id")?.as_str()
}

fn property(kind: &Kind) -> Value {
    match kind {
        Kind::Word(words) => json!({ "type": "string", "enum": words }),
        Kind::Count => json!({ "type": "integer" }),
        Kind::Flag => json!({ "type": "boolean" }),
        Kind::List { .. } => json!({ "type": "array", "items": { "type": "string" } }),
        _ => json!({ "type": "string" }),
    }
}

pub fn child_schema() -> Value {
    let signature = api::find(Tool::Create.function()).map(|function| function.signature());
    let parameters = CHILD.split(' ').filter_map(|name| signature.as_ref().ok()?.parameter(name));
    let properties =
        parameters.map(|parameter| (parameter.name.as_str(), property(&parameter.kind)));
    let properties = Value::from_iter(properties.chain([("as", property(&Kind::Text))]));
    json!({ "type": "object", "properties": properties, "required": ["title"] })
}

fn remarks() -> Value {
    let properties = json!({
        "path": property(&Kind::Text),
        "line": property(&Kind::Count),
        "end_line": property(&Kind::Count),
        "side": { "type": "string", "enum": ["new", "old", "reviewed"] },
        "body": property(&Kind::Text),
    });
    let remark =
        json!({ "type": "object", "properties": properties, "required": ["path", "line", "body"] });
    let description = "Each on lines of a changed file. For removed lines side is old, or reviewed if since_review showed them.";
    json!({ "type": "array", "description": description, "items": remark })
}

fn children() -> Value {
    let description = "As for create. In blocked_by, \"$1\" is the first child, and \"$api\" the earlier one with as: \"api\".";
    json!({ "type": "array", "description": description, "items": child_schema() })
}

/// Some models quote the null by which a field is cleared.
fn unquote_nulls(sent: &mut Arguments) {
    for name in CLEARED_BY_WORD {
        if let Some(value) = sent.get_mut(name).filter(|value| *value == "null") {
            *value = "".into();
        }
    }
}
