//! A text that is to be taken out of a ticket, and the places where a ticket holds text.
//!
//! It reads the ticket as JSON, so that a new or an unknown field is covered without being named.

use std::sync::Arc;

use chrono::DateTime;
use itertools::Itertools;
use serde_json::{Value, json};

use super::Id;
use super::ticket::{BOARD_ACTOR, Ticket, USER};
use crate::error::{Error, Result};

pub const REDACTED: &str = "[redacted]";

/// It cannot be printed or stored.
#[derive(Clone, PartialEq)]
pub struct Secret(Arc<str>);

/// A secret, with the entry of the ticket that held it.
pub type Leak = (Id, Secret);

impl Secret {
    pub fn new(text: &str) -> Result<Self> {
        match text.trim() {
            "" => Err(Error::invalid("text is required: what to take out of the ticket")),
            text => Ok(Self(text.into())),
        }
    }

    pub fn byte_count(&self) -> usize {
        self.0.len()
    }

    /// For finding it in a file.
    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// As it is spelled inside a string of a file.
    pub fn escaped(&self) -> Vec<u8> {
        let quoted = json!(self.0).to_string();
        quoted.as_bytes()[1..quoted.len() - 1].into()
    }

    /// The ticket without it, and the number of places; `None` if there are none.
    pub fn take_out_of(&self, ticket: &Ticket) -> Option<(Ticket, usize)> {
        let (mut stored, mut places) = (json!(ticket), 0);
        visit_texts(&mut stored, "", &mut |text| places += self.replace_in(text));
        let mut clean: Ticket = serde_json::from_value((places > 0).then_some(stored)?).ok()?;
        clean.labels = clean.labels.into_iter().unique().collect();
        let (entry, file_edits) = (ticket.entry.clone(), ticket.file_edits.clone());
        Some((Ticket { entry, file_edits, ..clean }, places))
    }

    /// Those of `tickets` that hold it.
    pub fn holders<'a>(
        &self,
        tickets: impl Iterator<Item = &'a Ticket>,
    ) -> impl Iterator<Item = &'a Ticket> {
        let finder = memchr::memmem::Finder::new(&self.escaped()).into_owned();
        tickets.filter(move |ticket| {
            serde_json::to_vec(ticket).is_ok_and(|stored| finder.find(&stored).is_some())
                && self.take_out_of(ticket).is_some()
        })
    }

    /// Earlier marks stay whole, so that a second try changes nothing.
    fn replace_in(&self, text: &mut String) -> usize {
        let places = text.split(REDACTED).map(|part| part.matches(&*self.0).count()).sum();
        if places > 0 {
            *text =
                text.split(REDACTED).map(|part| part.replace(&*self.0, REDACTED)).join(REDACTED);
        }
        places
    }
}

/// What links, rules and the format rest on. `path` leads from the ticket through its members.
fn is_structure(path: &str) -> bool {
    let (holder, name) = path.rsplit_once('.').unwrap_or(("", path));
    let names = match holder {
        "" => {
            "id key status priority parent_id blocked_by blockers checked discovered_from \
             duplicate_of project_id release_id led_from"
        }
        "comments" => "id ticket_id parent_id",
        "activity" => "id ticket_id type comment_id undo",
        "acceptance" | "claim" => "id",
        "decisions" => "id ticket_id status comment_id",
        "attachments" => "id media_type sha256",
        "source" => "baseline",
        "receipts" => "function made",
        "comments.remarks" => "side head",
        "attempts" => "id runner role claim_id ending began_on ended_on",
        "work" => "head change landed returned",
        "work.stands_on" => "id key commit",
        "work.flags" => "kind",
        "work.share" => "land base_commit",
        "work.check" => "outcome",
        "work.accepted" => "head change",
        "work.moving" => "commit",
        "work.pull" => "state commit head",
        "work.review" => "accept",
        "work.review.advice" => "verdict comment",
        _ => "",
    };
    names.split_ascii_whitespace().any(|known| known == name)
}

/// Shows `visit` each text in the part of a stored ticket that `path` leads to.
pub(super) fn visit_texts(part: &mut Value, path: &str, visit: &mut dyn FnMut(&mut String)) {
    match part {
        _ if is_structure(path) => {}
        Value::String(text) => {
            let is_id = || path.starts_with("receipts") && matches!(Id::from(&**text), Id::Uuid(_));
            if ![USER, BOARD_ACTOR].contains(&&**text)
                && DateTime::parse_from_rfc3339(text).is_err()
                && !is_id()
            {
                visit(text);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| visit_texts(item, path, visit)),
        Value::Object(members) => {
            let field = members.get("field").filter(|_| path.ends_with(".changes"));
            let field = field.and_then(Value::as_str).map(str::to_owned);
            for (mut name, mut member) in std::mem::take(members) {
                let inner = match (&*name, &field) {
                    ("field", Some(_)) => None,
                    ("from" | "to", Some(field)) => (field != "comment").then(|| field.clone()),
                    _ if path.is_empty() => Some(name.clone()),
                    _ => Some(format!("{path}.{name}")),
                };
                inner.inspect(|inner| visit_texts(&mut member, inner, visit));
                // Every name of the format is such a word.
                if !name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
                    && name != "sha256"
                {
                    visit(&mut name);
                }
                members.insert(name, member);
            }
        }
        _ => {}
    }
}
