//! `kanban::activity::*`

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep_until};

use super::Service;
use crate::board::reads::feed::{FeedEntry, Interest, Position};
use crate::board::ticket::Activity;
use crate::board::{EventKinds, Stamp};
use crate::error::{Code, Error, Result};
use crate::store::{Snapshot, State};
use crate::text::given;

#[derive(Deserialize, JsonSchema)]
pub struct List {
    /// The ticket: its key (KAN-7) or uuid.
    ticket_id: String,
    /// Only these types, such as ticket.moved or comment.created.
    types: Option<Vec<String>>,
    /// Only entries after this: a timestamp, a UTC date, or an age such as 12h.
    since: Option<String>,
    /// Only the first this many. Default: all.
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct ListReply {
    activity: Vec<Arc<Activity>>,
    count: usize,
    /// The matches before limit.
    total: usize,
}

pub fn list(snapshot: &Snapshot, request: List) -> Result<ListReply> {
    let board = &snapshot.state.board;
    let kinds = EventKinds::read(&request.types);
    let since = Stamp::argument("since", &request.since, snapshot.now)?;
    let matches = (board.lookup(&request.ticket_id)?.into_iter())
        .flat_map(|slot| &board[slot].activity)
        .filter(|entry| kinds.admit(&entry.kind) && Some(entry.at) > since)
        .sorted_by_key(|entry| entry.seq);
    let total = matches.len();
    let activity = matches.take(super::most(request.limit)).cloned().collect_vec();
    Ok(ListReply { count: activity.len(), total, activity })
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Feed {
    /// The cursor of an earlier reply, or of kanban::board::progress.
    pub after: Option<String>,
    /// Only entries after this: a timestamp, a UTC date, or an age such as 12h.
    pub since: Option<String>,
    /// Only this ticket.
    pub ticket_id: Option<String>,
    /// Only these types, such as ticket.moved or comment.created.
    pub types: Option<Vec<String>>,
    /// Not what this actor did: pass your own id.
    pub exclude_actor: Option<String>,
    /// Only what calls this actor back: others' comments on its tickets, and their being sent back.
    pub for_assignee: Option<String>,
    /// At most this many entries. Default 100; 0 for all.
    pub limit: Option<usize>,
    /// Return the newest entries that match, not the oldest.
    #[serde(default)]
    pub latest: bool,
    /// Also count all matches, as total.
    #[serde(default)]
    pub include_total: bool,
    /// If nothing matches, wait this long for something that does. At most 25000.
    pub wait_ms: Option<u64>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct FeedReply {
    pub activity: Vec<FeedEntry>,
    pub count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<usize>,
    /// Pass this as the next after.
    pub cursor: String,
    /// limit left entries out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
    /// The file was edited from outside since after; such edits leave no entries.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reset: bool,
}

pub async fn feed(service: Arc<Service>, mut request: Feed) -> Result<FeedReply> {
    let wait = super::wait(request.wait_ms.unwrap_or(0));
    let deadline = Instant::now() + wait;
    // Subscribed before the first read, so that no change falls between.
    let mut changes = service.store.changes();
    loop {
        let asked = request.clone();
        let reply = service.scan(move |snapshot| page(snapshot, &asked)).await?;
        if reply.count > 0 || reply.reset || Instant::now() >= deadline {
            return Ok(reply);
        }
        request.after = Some(reply.cursor);
        tokio::select! {
            _ = changes.changed() => {}
            () = sleep_until(deadline) => {}
            () = service.stopping.cancelled() => return Err(Error::stopping()),
        }
    }
}

fn page(snapshot: &Snapshot, request: &Feed) -> Result<FeedReply> {
    let (state, board) = (&snapshot.state, &snapshot.state.board);
    let cursor = given(&request.after).map(|text| Cursor::read(text, state)).transpose()?;
    let after = cursor.as_ref().map_or(Position::START, |cursor| cursor.position);
    let since = Stamp::argument("since", &request.since, snapshot.now)?;
    let interest = Interest {
        after: after.max(since.map_or(Position::START, Position::after)),
        ticket: given(&request.ticket_id).map(|id| board.find(id)).transpose()?,
        kinds: EventKinds::read(&request.types),
        exclude_actor: given(&request.exclude_actor),
        for_assignee: given(&request.for_assignee),
    };
    let mut matches = snapshot.reader().feed(&interest, request.latest);
    let positions =
        matches.by_ref().take(super::most(request.limit.or(Some(100)))).sorted().collect_vec();
    let more = matches.next().is_some();
    let reached = positions.last().copied().filter(|_| more && !request.latest);
    Ok(FeedReply {
        count: positions.len(),
        total: request.include_total.then(|| positions.len() + usize::from(more) + matches.count()),
        activity: positions.into_iter().map(|position| board.feed_entry(position)).collect(),
        cursor: Cursor::new(state, reached.unwrap_or(board.feed_head())).to_string(),
        more,
        reset: cursor.is_some_and(|cursor| cursor.edition != state.edition as u32),
    })
}

/// A place in one board's feed, and the edition of the file at that time.
pub struct Cursor {
    board: u32,
    edition: u32,
    position: Position,
}

impl Cursor {
    pub fn new(state: &State, position: Position) -> Self {
        Self { board: state.identity as u32, edition: state.edition as u32, position }
    }

    fn read(text: &str, state: &State) -> Result<Self> {
        let parse = || {
            let parts =
                text.strip_prefix('k')?.split('.').map(|part| u64::from_str_radix(part, 16).ok());
            let (board, edition, at, slot, entry) = parts.collect_tuple()?;
            let small = |number: Option<u64>| u32::try_from(number?).ok();
            let at = Stamp::from_millis(at?.cast_signed());
            let position = Position { at, slot: small(slot)?, entry: small(entry)? };
            Some(Self { board: small(board)?, edition: small(edition)?, position })
        };
        parse().filter(|cursor| cursor.board == state.identity as u32).ok_or_else(|| {
            let message = "invalid cursor: it is not one of this board's; take a new one from \
                           kanban::board::progress, or use since";
            Error::new(Code::CursorInvalid, message)
        })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { at, slot, entry } = self.position;
        write!(
            formatter,
            "k{:x}.{:x}.{:x}.{slot:x}.{entry:x}",
            self.board,
            self.edition,
            at.millis()
        )
    }
}
