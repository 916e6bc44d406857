//! Waiting on the board's feed, for all that follows it.

use std::time::{Duration, Instant};

use super::Client;
use crate::api::activity::{Feed, FeedReply};
use crate::error::Result;

/// The longest that the board holds one request open.
const LONGEST_WAIT: Duration = Duration::from_secs(25);

/// A place in the feed, and one deadline for all waits from there.
pub struct Follower {
    pub cursor: Option<String>,
    deadline: Option<Instant>,
}

impl Follower {
    pub fn new(cursor: Option<String>, timeout: Option<Duration>) -> Self {
        Self { cursor, deadline: timeout.and_then(|timeout| Instant::now().checked_add(timeout)) }
    }

    pub fn is_due(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Moves to the end of the feed. Do this before a look at the board, and no change can fall
    /// between the look and the next wait.
    pub async fn catch_up(&mut self, client: &mut Client) -> Result<()> {
        self.advance(client, last_entry()).await.map(drop)
    }

    /// The feed's reply to `request` once it has news, or else at the deadline or after
    /// [`LONGEST_WAIT`].
    pub async fn next(&mut self, client: &mut Client, request: Feed) -> Result<FeedReply> {
        client.wait_until(self.deadline);
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let wait = left.unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT);
        let wait_ms = wait.as_micros().div_ceil(1000).try_into().ok();
        self.advance(client, Feed { wait_ms, ..request }).await
    }

    /// Like `next`, for one who will look at the board itself.
    pub async fn await_change(
        &mut self,
        client: &mut Client,
        ticket_id: Option<String>,
    ) -> Result<()> {
        self.next(client, Feed { ticket_id, ..last_entry() }).await.map(drop)
    }

    async fn advance(&mut self, client: &mut Client, request: Feed) -> Result<FeedReply> {
        let reply = client.call(&Feed { after: self.cursor.clone(), ..request }).await?;
        self.cursor = Some(reply.cursor.clone());
        Ok(reply)
    }
}

fn last_entry() -> Feed {
    Feed { latest: true, limit: Some(1), ..Feed::default() }
}
