//! The news that a run brings to its agent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::attempt::Done;
use crate::board::reads::news::NewsItem;
use crate::board::rules::unread_news::Heard;
use crate::board::{Draft, Id, Stamp};
use crate::error::Result;
use crate::store::Snapshot;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetNews {
    /// The ticket's uuid.
    pub id: Id,
    /// The `until` of an earlier reply. With none, there is no news.
    pub since: Option<Stamp>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AttemptNews {
    /// What others than its own agents did, oldest first.
    pub items: Vec<NewsItem>,
    pub until: Stamp,
}

pub fn news(snapshot: &Snapshot, GetNews { id, since }: GetNews) -> Result<AttemptNews> {
    let reader = snapshot.reader();
    let ticket = &reader.board[reader.board.find_only(&id.to_string())?];
    let items = since.map(|since| reader.news_since(ticket, since)).unwrap_or_default();
    Ok(AttemptNews { items, until: ticket.updated_at })
}

pub fn heard(draft: &mut Draft<'_>, request: &Heard) -> Result<Done> {
    draft.note_heard(request).map(|()| Done {})
}
