//! `kanban::comment::*`

use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ticket::written;
use crate::board::attachment::Attachment;
use crate::board::reads::view::{TicketDetail, TicketPayload};
use crate::board::rules::comments::NewComment;
use crate::board::rules::corrections::{Correction, Redaction};
use crate::board::ticket::Comment;
use crate::board::{Draft, Id, Slot, Stamp};
use crate::error::Result;
use crate::store::Snapshot;
use crate::text::given;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Commented {
    comment: Arc<Comment>,
    pub ticket: TicketPayload,
}

pub fn create(draft: &mut Draft<'_>, new: &NewComment, detail: TicketDetail) -> Result<Commented> {
    draft.comment(new).map(|made| commented(draft, made, detail))
}

pub fn update(
    draft: &mut Draft<'_>,
    request: &Correction,
    detail: TicketDetail,
) -> Result<Commented> {
    draft.correct(request).map(|made| commented(draft, made, detail))
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CommentRedacted {
    pub comment: Arc<Comment>,
    /// Those that were removed with it.
    pub attachments: Vec<Attachment>,
    pub ticket: TicketPayload,
}

pub fn redact(
    draft: &mut Draft<'_>,
    request: &Redaction,
    detail: TicketDetail,
) -> Result<CommentRedacted> {
    let (slot, comment, attachments) = draft.redact(request)?;
    Ok(CommentRedacted { comment, attachments, ticket: written(draft, slot, detail) })
}

fn commented(
    draft: &Draft<'_>,
    (slot, comment): (Slot, Arc<Comment>),
    detail: TicketDetail,
) -> Commented {
    Commented { comment, ticket: written(draft, slot, detail) }
}

#[derive(Deserialize, JsonSchema)]
pub struct List {
    /// The ticket: its key (KAN-7) or uuid.
    ticket_id: String,
    /// Only comments by this author.
    author: Option<String>,
    /// Not comments by this author.
    exclude_author: Option<String>,
    /// Only the replies to this comment.
    parent_id: Option<String>,
    /// No replies.
    #[serde(default)]
    root_only: bool,
    /// Only comments after this: a timestamp, a UTC date, or an age such as 12h.
    since: Option<String>,
    /// Also when the ticket is deleted.
    #[serde(default)]
    include_deleted: bool,
    /// Only the first this many. Default: all.
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct ListReply {
    comments: Vec<Arc<Comment>>,
    count: usize,
    /// The matches before limit.
    total: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

pub fn list(snapshot: &Snapshot, request: List) -> Result<ListReply> {
    let board = &snapshot.state.board;
    let since = Stamp::argument("since", &request.since, snapshot.now)?;
    let parent = given(&request.parent_id).map(Id::from);
    let ticket = board.lookup(&request.ticket_id)?.map(|slot| &board[slot]);
    let thread = ticket
        .filter(|ticket| ticket.is_live() || request.include_deleted)
        .into_iter()
        .flat_map(|ticket| &ticket.comments);
    let matches = thread
        .clone()
        .filter(|comment| {
            given(&request.author).is_none_or(|author| comment.author == author)
                && given(&request.exclude_author) != Some(&comment.author)
                && (parent.is_none() || comment.parent_id == parent)
                && !(request.root_only && comment.parent_id.is_some())
                && Some(comment.created_at) > since
        })
        .sorted_by_key(|comment| comment.created_at);
    let total = matches.len();
    let comments = matches.take(super::most(request.limit)).cloned().collect_vec();
    let authors = thread.filter(|_| total == 0).map(|comment| comment.author.as_str());
    let warnings = super::near_miss("author", &request.author, authors);
    Ok(ListReply { count: comments.len(), total, comments, warnings })
}
