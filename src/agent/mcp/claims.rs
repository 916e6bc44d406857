//! The claims that this agent holds, so that it need not pass them and still learns of a loss.

use std::collections::HashMap;
use std::fs::{File, TryLockError};

use serde::Serialize;
use serde_json::json;

use super::reply::Reply;
use super::session::Session;
use super::tools::Arguments;
use super::writes::LastWrite;
use crate::agent::local_notes::LocalNote;
use crate::api::inbox::GetReadiness;
use crate::api::{arguments, ticket};
use crate::board::Id;
use crate::board::reads::briefing::Briefing;
use crate::board::reads::news::NewsItem;
use crate::board::reads::view::{TicketPayload, TicketSummary};
use crate::board::rules::claims::NewClaim;
use crate::error::{Code, Error, Result};

/// By the ticket's uuid.
#[derive(Default)]
pub struct Claims(HashMap<Id, Held>);

struct Held {
    id: Id,
    /// The agent has been told that it is over.
    is_lost: bool,
    /// Shows other sessions under the same name that this one is alive.
    _presence: Option<File>,
}

#[derive(Serialize)]
struct Claimed {
    #[serde(flatten)]
    brief: Briefing,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    news: Vec<NewsItem>,
}

impl Claims {
    pub fn on(&self, ticket: &Id) -> Option<&Id> {
        self.0.get(ticket).map(|held| &held.id)
    }

    /// Forgets a claim that the agent's own write has ended.
    pub fn note_write(&mut self, written: &TicketSummary) {
        let claim = written.claim.as_ref().map(|claim| &claim.id);
        self.0.retain(|ticket, held| *ticket != written.id || claim == Some(&held.id));
    }

    pub fn note_refusal(&mut self, ticket: &Id, refusal: &Error) {
        if let Some(held) = self.0.get_mut(ticket) {
            held.is_lost |= refusal.code == Code::ClaimLost;
        }
    }

    /// A lost claim refuses every write, until the agent has read how the ticket stands.
    pub fn note_reading(&mut self, ticket: &Id) {
        self.0.retain(|id, held| id != ticket || !held.is_lost);
    }
}

impl Session {
    pub async fn claim(&self, mut arguments: Arguments) -> Result<Reply> {
        let mut last = self.last_write.lock().await;
        let idempotency_key = LastWrite::begin(&mut last, &("claim", &arguments), None);
        arguments.insert("actor".into(), self.actor.as_str().into());
        let request = NewClaim { idempotency_key, ..arguments::parse(arguments)? };
        // Once it is answered, the same call asks for a further ticket.
        self.take(request).await.inspect(|_| *last = None)
    }

    async fn take(&self, request: NewClaim) -> Result<Reply> {
        let note = |subject: &Id| self.root().map(|root| LocalNote::new(&root, "claims", subject));
        // Sessions take turns, so that none finds a claim in the instant before its presence.
        let _turn = note(&"turn".into()).and_then(|turn| turn.open().ok());
        let (mut reply, mut presence) = (self.pool.call(&request).await, None);
        if reply.as_ref().is_err_and(|refusal| refusal.code == Code::AlreadyClaimed)
            && let Some(id) = request.id.clone()
            && let ticket = self.look(id).await?.full.ticket
            && let Some(claim) = ticket.claim.filter(|claim| claim.actor == self.actor)
        {
            presence = note(&claim.id).map(|note| note.try_open());
            let is_elsewhere = matches!(presence, Some(Err(TryLockError::WouldBlock)))
                && self.memory().claims.on(&ticket.id) != Some(&claim.id);
            if !is_elsewhere {
                let (id, claim_id) = (Some(ticket.id.to_string()), Some(claim.id.to_string()));
                let renewal = NewClaim { id, claim_id, actor: claim.actor, ..NewClaim::default() };
                reply = self.pool.call(&renewal).await;
            }
        }
        let written = reply?;
        let Some(ticket) = written.reply.ticket.as_ref().and_then(TicketPayload::summary) else {
            let why = GetReadiness {
                actor: Some(request.actor),
                profiles: Vec::new(),
                route: request.route,
            };
            let held_back = self.pool.call(&why).await?.held_back;
            let next = "No ticket is ready. Call wait, or stop.";
            return Ok(json!({ "ticket": null, "held_back": held_back, "next": next }).into());
        };
        if let Some(id) = ticket.claim.as_ref().map(|claim| claim.id.clone())
            && self.memory().claims.on(&ticket.id) != Some(&id)
        {
            let _presence =
                presence.or_else(|| note(&id).map(|note| note.try_open())).and_then(Result::ok);
            self.memory()
                .claims
                .0
                .insert(ticket.id.clone(), Held { id, is_lost: false, _presence });
        }
        let brief = self.pool.call(&ticket::Brief { id: ticket.id.to_string() }).await?;
        Ok(Reply::of(&Claimed { brief, news: written.news }))
    }
}
