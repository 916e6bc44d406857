//! The tools that write: signed, fenced by the agent's claim, and safe to send twice.

use serde::Serialize;
use serde_json::{Value, json};

use super::plan;
use super::reply::Reply;
use super::session::Session;
use super::tools::{self, Arguments, Tool};
use crate::api::Written;
use crate::api::batch::CallResult;
use crate::api::ticket::GetReply;
use crate::board::Stamp;
use crate::client;
use crate::error::{Code, Result};
use crate::text;

/// The same call again is a retry, unless its ticket has changed since it was answered.
pub struct LastWrite {
    call: String,
    key: Option<String>,
    /// Once it is answered: the `updated_at` in which it left a ticket that was there before.
    left: Option<Stamp>,
}

impl LastWrite {
    /// Returns the call's `idempotency_key`.
    pub fn begin(
        last: &mut Option<Self>,
        call: &impl Serialize,
        updated_at: Option<Stamp>,
    ) -> Option<String> {
        let call = text::digest(call);
        let is_retry =
            |last: &Self| last.call == call && (last.left.is_none() || last.left == updated_at);
        let key = last.take().filter(is_retry).map_or_else(client::new_key, |last| last.key);
        last.insert(Self { call, key, left: None }).key.clone()
    }
}

impl Session {
    pub async fn write(&self, tool: Tool, mut arguments: Arguments) -> Result<Reply> {
        let mut last = self.last_write.lock().await;
        if tool == Tool::Attach {
            self.read_file(&mut arguments)?;
        }
        let before = match tools::ticket_in(&arguments) {
            Some(id) => Some(self.look(id).await?),
            None => None,
        };
        let ticket = before.as_ref().map(|before| &before.full.ticket);
        let call = (tool.to_string(), &arguments);
        let key = LastWrite::begin(&mut last, &call, ticket.map(|ticket| ticket.updated_at));
        if tool == Tool::Plan {
            let batch = plan::batch(arguments, &self.actor, key)?;
            return Ok(plan::summary(self.pool.call(&batch).await?));
        }

        let claim = ticket.and_then(|ticket| self.memory().claims.on(&ticket.id).cloned());
        let added = [
            ("actor", json!(self.actor)),
            ("ticket", json!("summary")),
            ("claim_id", json!(claim)),
            ("idempotency_key", json!(key.filter(|_| tool != Tool::Unclaim))),
            ("inherit_priority", json!((tool == Tool::Create).then_some(true))),
            (
                "news_seen",
                json!(
                    before
                        .as_ref()
                        .filter(|_| tool == Tool::Update)
                        .and_then(|before| self.news_seen(before))
                ),
            ),
        ];
        let added = added.into_iter().filter(|(_, value)| !value.is_null());
        arguments.extend(added.map(|(name, value)| (name.into(), value)));
        let written: Written<CallResult> = match self
            .pool
            .call_json(tool.function(), arguments.into())
            .await
        {
            Ok(reply) => client::read(reply)?,
            Err(refusal) if refusal.code == Code::UnreadNews => {
                let next =
                    "Nothing was written. Deal with this news, and then hand the ticket in again.";
                let refusal =
                    json!({ "code": refusal.code, "next": next, "news": refusal.details.news });
                return Ok(Reply { is_refusal: true, ..refusal.into() });
            }
            Err(refusal) => {
                ticket.inspect(|ticket| self.memory().claims.note_refusal(&ticket.id, &refusal));
                return Err(refusal);
            }
        };
        if let Some((row, last)) =
            written.reply.ticket().filter(|_| ticket.is_some()).zip(last.as_mut())
        {
            self.memory().claims.note_write(row);
            last.left = Some(row.updated_at);
        }
        Ok(shown(written).into())
    }

    /// The time up to which the agent has been shown the ticket's news.
    fn news_seen(&self, ticket: &GetReply) -> Option<Stamp> {
        let first_unseen = self.unseen_news(ticket).first().map(|item| item.at.plus_millis(-1));
        first_unseen.or(Some(ticket.full.ticket.updated_at))
    }
}

/// The ticket always under that name, and without the comment: the agent knows what it wrote.
fn shown(Written { reply, news, warnings, .. }: Written<CallResult>) -> Value {
    let reply = match reply {
        CallResult::Ticket(ticket) => json!({ "ticket": ticket }),
        CallResult::Parts { comment: Some(comment), ticket, .. } => {
            json!({ "comment": { "id": comment.id }, "ticket": ticket })
        }
        parts => json!(parts),
    };
    json!(Written { reply, news, warnings, similar: Vec::new() })
}
