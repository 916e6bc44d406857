//! Asking a person and waiting for the answer, in a way that the same words resume.

use std::sync::Arc;
use std::time::Duration;

use super::local_notes::LocalNote;
use crate::board::rules::Author;
use crate::board::rules::decisions::{NewChoice, Question};
use crate::board::ticket::{Decision, DecisionStatus, Ticket};
use crate::client::{Client, Follower};
use crate::error::{Code, Error, Result};
use crate::text;

pub struct Inquiry {
    pub ticket: String,
    pub words: String,
    pub choices: Vec<String>,
    pub recommended: Option<String>,
    pub author: Author,
}

pub struct Asked {
    pub key: String,
    pub decision: Decision,
    follower: Follower,
    /// Exists until the answer has been passed on. Such an answer is what a repeated question is
    /// after; later, the same words are a new one: last week's "yes" must not approve today's
    /// deployment.
    unheard: Option<LocalNote>,
}

impl Inquiry {
    /// Puts the question, unless it is open already or has an answer that nobody has heard.
    pub async fn put(&self, client: &mut Client, timeout: Option<Duration>) -> Result<Asked> {
        let mut follower = Follower::new(None, timeout);
        follower.catch_up(client).await?;
        let root = client.root.clone();
        let unheard =
            |decision: &Decision| Some(LocalNote::new(root.as_ref()?, "asked", &decision.id));

        let ticket = client.ticket(&self.ticket).await?.ticket;
        let earlier =
            ticket.decisions.iter().map(Arc::as_ref).rfind(|decision| self.repeats(decision));
        let decision = match earlier {
            Some(open) if open.status == DecisionStatus::Open => standing(&ticket, open)?,
            Some(missed)
                if missed.answer.is_some() && unheard(missed).is_some_and(|note| note.exists()) =>
            {
                missed.clone()
            }
            _ => self.send(client, &ticket, earlier).await?,
        };
        let unheard = unheard(&decision).inspect(|note| drop(note.open()));
        Ok(Asked { key: ticket.key, decision, follower, unheard })
    }

    /// The same words, however they are wrapped, with the same choices or with none named.
    fn repeats(&self, decision: &Decision) -> bool {
        let labels = decision.choices.iter().map(|choice| choice.label.as_str());
        self.words.split_whitespace().eq(decision.question.split_whitespace())
            && (self.choices.is_empty() || self.choices.iter().map(|c| c.trim()).eq(labels))
    }

    async fn send(
        &self,
        client: &mut Client,
        ticket: &Ticket,
        earlier: Option<&Decision>,
    ) -> Result<Decision> {
        // Askers that race saw the same earlier decision, so they send one key and share one question.
        let round = earlier.map(|earlier| &earlier.id);
        let question = Question {
            ticket_id: self.ticket.clone(),
            question: self.words.clone(),
            choices: Some(self.choices.iter().cloned().map(NewChoice::Text).collect()),
            recommended: self.recommended.clone(),
            author: self.author.clone(),
            idempotency_key: Some(text::digest(&(&ticket.id, &self.words, &self.choices, round))),
        };
        Ok(client.call(&question).await?.reply.decision.decision)
    }
}

impl Asked {
    /// Fails if the time runs out, or the question is withdrawn.
    pub async fn await_answer(&mut self, client: &mut Client) -> Result<()> {
        let resumable = |error: Error| match error.code {
            Code::BoardUnavailable | Code::WaitTimeout => {
                let advice = "the question stays open, and the same command resumes the wait";
                error.advising(format!(" ({advice})"))
            }
            _ => error,
        };
        let ticket_id = self.decision.ticket_id.to_string();
        while self.decision.status == DecisionStatus::Open {
            self.follower.await_change(client, Some(ticket_id.clone())).await.map_err(resumable)?;
            let is_last_look = self.follower.is_due();
            let ticket = client.ticket(&ticket_id).await.map_err(resumable)?.ticket;
            self.decision = standing(&ticket, &self.decision)?;
            if is_last_look && self.decision.status == DecisionStatus::Open {
                return Err(resumable(Error::new(Code::WaitTimeout, "nobody answered in time")));
            }
        }
        if self.decision.status == DecisionStatus::Withdrawn {
            self.mark_heard();
            let message = format!(
                "the question on {} was withdrawn; read the ticket's comments before you go on",
                self.key
            );
            return Err(Error::new(Code::DecisionClosed, message));
        }
        Ok(())
    }

    /// Call this once the outcome has been passed on.
    pub fn mark_heard(&self) {
        if self.decision.status != DecisionStatus::Open {
            self.unheard.as_ref().inspect(|note| note.forget());
        }
    }
}

/// The decision as the ticket has it now, unless nobody can answer it any more.
fn standing(ticket: &Ticket, asked: &Decision) -> Result<Decision> {
    let key = &ticket.key;
    match ticket.decisions.iter().find(|decision| decision.id == asked.id) {
        None => Err(Error::new(
            Code::DecisionNotFound,
            format!("an edit of the board's file took the question off {key}; ask it again"),
        )),
        Some(open) if open.status == DecisionStatus::Open && ticket.deleted_at.is_some() => {
            Err(Error::new(
                Code::TicketNotFound,
                format!("{key} was deleted, so nobody can answer; stop work on it"),
            ))
        }
        Some(decision) => Ok(Decision::clone(decision)),
    }
}
