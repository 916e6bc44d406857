//! `ask` and `wait`. Each has a connection of its own, so other tools answer meanwhile.

use std::time::Duration;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::reply::Reply;
use super::session::Session;
use super::tools::Arguments;
use crate::agent::question::Inquiry;
use crate::agent::wait::{self, Awaited, WakeCause};
use crate::api::arguments;
use crate::board::reads::route::Route;
use crate::board::rules::Author;
use crate::client::{Client, Follower, assignment};
use crate::error::{Code, Result};
use crate::text;

#[derive(Deserialize)]
struct Ask {
    id: String,
    question: String,
    #[serde(default)]
    choices: Vec<String>,
    recommended: Option<String>,
    timeout: Option<u64>,
}

#[derive(Deserialize)]
struct Wait {
    #[serde(flatten)]
    route: Route,
    timeout: Option<u64>,
}

impl Session {
    pub async fn ask(&self, arguments: Arguments) -> Result<Reply> {
        let Ask { id, question, choices, recommended, timeout } = arguments::parse(arguments)?;
        let before = self.look(id.clone()).await?;
        let uuid = &before.full.ticket.id;
        let claim_id = self.memory().claims.on(uuid).map(ToString::to_string);
        let author = Author { author: Some(self.actor.clone()), claim_id };
        let inquiry = Inquiry { ticket: id, words: question, choices, recommended, author };
        // The question is a write, after which the board no longer counts this as news.
        let mut news = self.unseen_news(&before);
        let mut client = Client::connect(&self.pool.target).await?;
        // Under `kanban run`, a wait would keep a slot from other work.
        let is_restarted = assignment::ticket().is_some();
        let may_wait = news.is_empty() && !is_restarted;
        let patience = if may_wait { self.patience(timeout) } else { Duration::ZERO };
        let asked = inquiry.put(&mut client, Some(patience)).await;
        let mut asked =
            asked.inspect_err(|error| self.memory().claims.note_refusal(uuid, error))?;

        let reply = Reply::from(match asked.await_answer(&mut client).await {
            Ok(()) => json!({ "ticket_key": asked.key, "answer": asked.decision.answer }),
            Err(timeout) if timeout.code == Code::WaitTimeout => json!({
                "code": timeout.code,
                "next": if is_restarted {
                    "The question is saved. End this session now; you are started again with the answer."
                } else {
                    "The question stays open, and silence is not consent. Call ask again with the same words."
                },
            }),
            Err(error) => return Err(error),
        });
        news.extend(self.unseen_news(&self.look(uuid).await?));
        asked.mark_heard();
        let news = news.into_iter().unique_by(text::digest).collect_vec();
        Ok(if news.is_empty() { reply } else { reply.with("news", news) })
    }

    pub async fn wait(&self, arguments: Arguments) -> Result<Reply> {
        let Wait { route, timeout } = arguments::parse(arguments)?;
        let (actor, after) = (Some(self.actor.clone()), self.memory().cursor.clone());
        let awaited = Awaited { actor, route, heeds_own: true, after };
        let follower = Follower::new(None, Some(self.patience(timeout)));
        let wake =
            wait::wait(Client::connect(&self.pool.target).await?, follower, &awaited).await?;
        self.memory().cursor.clone_from(&wake.cursor);
        let (key, title, status, priority) = match &wake.cause {
            WakeCause::Ready { ticket, .. } => {
                let row = ticket.brief();
                (&row.key, &row.title, &row.status, &row.priority)
            }
            WakeCause::CalledBack { ticket, .. } => {
                let ticket = &ticket.full.ticket;
                (&ticket.key, &ticket.title, &ticket.status, &ticket.priority)
            }
            WakeCause::Idle { .. } => {
                return Ok(Reply::of(&wake)
                    .with("next", "Nothing came. Call wait again to go on listening."));
            }
        };
        let ticket = json!({ "key": key, "title": title, "status": status, "priority": priority });
        let next = "Call claim with its key to work on it, or show to read it.";
        Ok(Reply::of(&wake).with("ticket", ticket).with("next", next))
    }

    fn patience(&self, seconds: Option<u64>) -> Duration {
        seconds.map_or(self.longest_wait, |asked| Duration::from_secs(asked).min(self.longest_wait))
    }
}
