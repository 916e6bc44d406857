//! Comments and replies.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::{Edit, expect_live};
use super::receipts::KeyedCall;
use super::{Author, Draft, limits};

use crate::board::ticket::{Comment, Ticket};
use crate::board::{EventKind, Id, Slot};
use crate::error::{Error, Reason, Result};
use crate::text::{self, given};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct NewComment {
    /// The ticket: its key (KAN-7) or uuid.
    pub ticket_id: String,
    /// Markdown.
    pub body: String,
    /// The id of the comment to reply to. A reply to a reply joins the same thread.
    pub parent_id: Option<String>,
    #[serde(flatten)]
    pub author: Author,
    /// Makes a retry safe: the same key returns the same comment.
    pub idempotency_key: Option<String>,
}

impl Draft<'_> {
    pub fn comment(&mut self, new: &NewComment) -> Result<(Slot, Arc<Comment>)> {
        let keyed = KeyedCall::new("comment", &new.author.author, &new.idempotency_key)?;
        if let Some((slot, id)) = keyed.earlier(self, Some(&new.ticket_id))
            && let Some(comment) = self.board[slot].comment(&id)
        {
            return Ok((slot, comment.clone()));
        }
        let slot = self.board.find_only(&new.ticket_id)?;
        let mut edit = self.open_to_discuss(slot, &new.author)?;
        expect_live(&edit.ticket, "comment on")?;
        let body = checked_body(&new.body)?;
        let parent = given(&new.parent_id).map(|id| {
            thread_root(&edit.ticket, &id.into()).ok_or_else(|| {
                let (id, key) = (text::excerpt(id), &edit.ticket.key);
                Error::invalid(format!("unknown comment: {id}"))
                    .advising(format!(" (parent_id must be a comment of {key})"))
                    .because(Reason::UnknownComment)
            })
        });
        let parent = parent.transpose()?;
        let comment = self.post(&mut edit, body.into(), parent);
        keyed.remember(&mut edit, &comment.id);
        self.save(edit);
        Ok((slot, comment))
    }

    /// Posts the `comment` argument of another call, unless it is blank.
    pub(super) fn attach_comment(&self, edit: &mut Edit, body: &Option<String>) -> Result<()> {
        if let Some(body) = given(body) {
            expect_live(&edit.ticket, "comment on")?;
            self.post(edit, limits::prose("comment", body)?.into(), None);
        }
        Ok(())
    }

    pub(super) fn post(
        &self,
        edit: &mut Edit,
        body: String,
        parent_id: Option<Id>,
    ) -> Arc<Comment> {
        let comment = Comment::new((self.new_id)(), &edit.ticket, &edit.actor, edit.at, body);
        let comment = Arc::new(Comment { parent_id, ..comment });
        edit.ticket.comments.push_back(comment.clone());
        self.append(edit, EventKind::Commented, Some(comment.clone()));
        comment
    }
}

pub(super) fn checked_body(sent: &str) -> Result<&str> {
    match sent.trim() {
        "" => Err(Error::invalid("comment body is required")),
        body => limits::prose("body", body),
    }
}

pub(super) fn thread_root(ticket: &Ticket, id: &Id) -> Option<Id> {
    let comment = ticket.comment(id)?;
    Some(comment.parent_id.as_ref().unwrap_or(&comment.id).clone())
}
