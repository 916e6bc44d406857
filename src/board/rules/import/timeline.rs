//! A ticket's past, as far as its record tells it.

use std::collections::HashMap;

use super::{Record, fitting};
use crate::board::ticket::{Activity, Change, Comment, Ticket};
use crate::board::{EventKind, Field, Id, Reader, Stamp};
use crate::settings::{Role, Settings};
use crate::text::given;

/// Its id is the same in every clone, so that a merge of two imports doubles no entry.
pub fn entry(ticket: &Ticket, kind: EventKind, actor: &str, at: Stamp, mark: &str) -> Activity {
    Activity::new(Id::derived(&format!("{}\n{kind}\n{mark}", ticket.id)), ticket, kind, actor, at)
}

pub fn said(ticket: &Ticket, comment: &Comment, at: Stamp) -> Activity {
    let id = &comment.id;
    let said = entry(ticket, EventKind::Commented, &comment.author, at, &id.to_string());
    Activity { comment_id: Some(id.clone()), ..said }
}

pub fn comment(ticket: &Ticket, mark: &str, author: &str, at: Stamp, body: &str) -> Comment {
    Comment::new(Id::derived(&format!("{}\n{mark}", ticket.id)), ticket, author, at, body.into())
}

/// The record's comments, oldest first. One that was edited there keeps its id.
pub fn comments(
    ticket: &Ticket,
    record: &Record,
    system: &str,
    reader: Reader<'_>,
) -> Vec<Comment> {
    let Reader { board, now, .. } = reader;
    let (mut comments, mut seen) = (Vec::new(), HashMap::new());
    let mut at = ticket.created_at;
    for remark in &record.comments {
        let author = given(&remark.author).unwrap_or(system);
        let account = fitting::name(given(&remark.account).unwrap_or(author));
        let author = fitting::stranger(author, system, board.people());
        let mark =
            remark.at.map_or_else(|| Id::derived(&remark.body).to_string(), |at| at.to_string());
        at = remark.at.unwrap_or(at).min(now);
        for piece in fitting::pieces(&remark.body).filter(|piece| !piece.trim().is_empty()) {
            let count = seen.entry((account.clone(), mark.clone())).or_insert(0);
            *count += 1;
            comments.push(comment(
                ticket,
                &format!("{account}\n{mark}\n{count}"),
                &author,
                at,
                piece,
            ));
        }
    }
    comments.sort_by_key(|comment| comment.created_at);
    comments
}

pub fn is_closed(settings: &Settings, status: &str) -> bool {
    settings.is_finished(status) || settings.role(Role::Canceled) == Some(status)
}

/// Writes the timeline of a new ticket. It records no move whose time the record lacks.
pub fn write(ticket: &mut Ticket, record: &Record, system: &str, reader: Reader<'_>) {
    let Reader { board, settings, now } = reader;
    let status = ticket.status.as_str();
    let is_closed = is_closed(settings, status);
    let is_under_way = settings.is_in_progress(status);
    let start = settings.role(Role::Active).zip(record.started_at);
    let start = start.filter(|_| is_closed || is_under_way);
    let end = match start {
        _ if is_closed => record.closed_at.or(record.created_at.and(record.updated_at)),
        Some((active, started)) if active != status => record.updated_at.or(Some(started)),
        _ => None,
    };
    let mut moves = Vec::from_iter(start.filter(|_| !is_closed || end.is_some()));
    moves.extend(end.map(|at| (status, at)));

    let waiting = settings.role(Role::Ready).unwrap_or(&settings.default_status);
    let mut former = if moves.is_empty() { status } else { waiting };
    let mut at = ticket.created_at;
    let mut entries = vec![entry(ticket, EventKind::Created, &ticket.created_by, at, "")];
    if !moves.is_empty() || !(is_closed || is_under_way) {
        entries[0].changes = Some([Change::new(Field::Status, (), former)].into());
    }
    let mover =
        &fitting::stranger(ticket.assignee.as_deref().unwrap_or(system), system, board.people());
    for (to, when) in moves {
        at = when.min(now).max(at);
        let changes = Some([Change::new(Field::Status, former, to)].into());
        entries.push(Activity { changes, ..entry(ticket, EventKind::Moved, mover, at, to) });
        former = to;
    }
    for comment in &ticket.comments {
        entries.push(said(ticket, comment, comment.created_at.max(ticket.created_at)));
    }
    if record.is_deleted {
        at = record.updated_at.unwrap_or(at).min(now).max(at);
        ticket.deleted_at = Some(at);
        let actor = fitting::stranger(system, system, board.people());
        entries.push(entry(ticket, EventKind::Deleted, &actor, at, ""));
    }
    entries.sort_by_key(|entry| entry.at);
    for entry in entries {
        ticket.append(entry);
    }
}
