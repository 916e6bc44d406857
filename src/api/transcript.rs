//! `kanban::attempt::transcript`

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::board::Id;
use crate::error::{Error, Result};
use crate::logs::TicketLogs;
use crate::logs::transcript::{TranscriptEvent, read_after};
use crate::store::Snapshot;
use crate::text::{self, given};

const MOST_BYTES: usize = 400_000;
const BYTES_BESIDE_TEXTS: usize = 120;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetTranscript {
    /// The ticket: its key (KAN-7) or uuid.
    ticket_id: String,
    /// The attempt's id. Default: the latest.
    attempt: Option<String>,
    /// The cursor of an earlier reply. Default: from the start.
    after: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TranscriptPage {
    attempt: Id,
    /// Oldest first. None if the attempt ran on another machine.
    events: Vec<TranscriptEvent>,
    cursor: String,
    /// There are further events already.
    more: bool,
    /// The events start at the beginning, as after a redaction: forget those that you have.
    from_start: bool,
}

pub fn get(snapshot: &Snapshot, request: GetTranscript) -> Result<TranscriptPage> {
    let board = &snapshot.state.board;
    let ticket = &board[board.find(&request.ticket_id)?];
    let named = given(&request.attempt).map(Id::from);
    let mut attempts = ticket.attempts().iter();
    let attempt = attempts.rfind(|attempt| named.as_ref().is_none_or(|id| attempt.id == *id));
    let attempt = attempt.ok_or_else(|| {
        Error::invalid(format!("{} has no such attempt", ticket.key))
            .advising("; kanban::attempt::list gives those that it has")
    })?;
    let logs = TicketLogs::of(&snapshot.state.paths.root, &ticket.id, &ticket.key);
    let version = text::digest(&(&attempt.id, logs.edition()));
    let (seen, after) = given(&request.after).map(read_cursor).transpose()?.unwrap_or_default();
    let after = if seen == version { after } else { 0 };

    let mut rest =
        read_after(&logs.transcript(attempt.started_at), after).map_err(Error::internal)?;
    let mut bytes = 0;
    let fitting = rest.by_ref().take_while_inclusive(|TranscriptEvent { step, .. }| {
        bytes += BYTES_BESIDE_TEXTS + step.text.len() + step.diff.as_ref().map_or(0, String::len);
        bytes < MOST_BYTES
    });
    let events = fitting.collect_vec();
    Ok(TranscriptPage {
        attempt: attempt.id.clone(),
        cursor: format!("{version}-{}", events.last().map_or(after, |last| last.n)),
        more: rest.next().is_some(),
        from_start: after == 0,
        events,
    })
}

fn read_cursor(cursor: &str) -> Result<(&str, u64)> {
    let read = cursor.split_once('-').and_then(|(version, n)| Some((version, n.parse().ok()?)));
    read.ok_or_else(|| {
        Error::invalid("invalid after: expected the cursor of an earlier reply")
            .of_argument("after")
    })
}
