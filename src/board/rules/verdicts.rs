//! Accepting and rejecting: work in review, and proposals.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::moves::SignedTicket;
use super::receipts::KeyedCall;
use super::update::Update;
use super::{Draft, Signer, limits};
use crate::board::ticket::USER;
use crate::board::{Field, Slot};
use crate::error::{Code, Error, Reason, Result};
use crate::settings::Role;

/// The arguments that both verdicts take.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    /// The ticket: its key (KAN-7) or uuid.
    pub id: String,
    /// The updated_at that you read. Fails with CONFLICT if the status changed since.
    pub if_unchanged_since: Option<String>,
    /// Makes a retry safe: the same key has no second effect.
    pub idempotency_key: Option<String>,
    #[serde(flatten)]
    pub signer: Signer,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Accept {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// A comment to post in the same commit.
    pub comment: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Reject {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// What has to change, or why a proposal is not wanted.
    pub comment: String,
    /// Ids of the conditions that do not hold, such as AC-2.
    pub uncheck: Option<Vec<String>>,
}

impl Verdict {
    fn as_update(&self) -> Update {
        let Self { id, if_unchanged_since, signer, .. } = self.clone();
        Update { id, if_unchanged_since, signer, ..Update::default() }
    }
}

impl Draft<'_> {
    pub fn accept(&mut self, Accept { verdict, comment }: &Accept) -> Result<Slot> {
        let keyed = KeyedCall::new("accept", &verdict.signer.actor, &verdict.idempotency_key)?;
        if let Some((slot, _)) = keyed.earlier(self, Some(&verdict.id)) {
            return Ok(slot);
        }
        let (slot, is_proposal) = self.awaiting(verdict)?;
        if self.reader().stands_on_outdated(&self.board[slot]) && !is_proposal {
            let problem = format!(
                "{} is stale: the work that it stands on has changed",
                self.board[slot].key
            );
            return Err(not_due(problem).advising(
                ". A run carries it over once its blockers are handed in again, or removed",
            ));
        }
        let status = self.settings.require(if is_proposal { Role::Ready } else { Role::Done })?;
        let update =
            Update { status: Some(status.into()), comment: comment.clone(), ..verdict.as_update() };
        self.change(slot, &update, keyed)
    }

    pub fn reject(&mut self, Reject { verdict, comment, uncheck }: &Reject) -> Result<Slot> {
        let keyed = KeyedCall::new("reject", &verdict.signer.actor, &verdict.idempotency_key)?;
        if let Some((slot, _)) = keyed.earlier(self, Some(&verdict.id)) {
            return Ok(slot);
        }
        if comment.trim().is_empty() {
            return Err(Error::invalid("a reason is required: say what has to change")
                .of_argument("comment"));
        }
        let (slot, is_proposal) = self.awaiting(verdict)?;
        let (ticket, settings) = (&self.board[slot], self.settings);
        let status = if is_proposal {
            settings.role(Role::Canceled)
        } else {
            // Work that nobody holds goes where it can be claimed.
            let held = settings.role(Role::Active).filter(|_| ticket.assignee.is_some());
            held.or(settings.role(Role::Ready)).or(Some(&settings.default_status))
        };
        if status.is_none() && limits::actor(&verdict.signer.actor)? != USER {
            return Err(Error::forbidden(format!(
                "with no canceled column, rejecting {} deletes it, which only {USER} may",
                ticket.key
            )));
        }
        let update = Update {
            status: status.map(str::to_owned),
            comment: Some(comment.clone()),
            uncheck: uncheck.clone(),
            ..verdict.as_update()
        };
        self.change(slot, &update, keyed)?;
        if status.is_none() {
            self.delete(&SignedTicket { id: update.id, signer: update.signer })?;
            let key = &self.board[slot].key;
            self.warnings
                .push(format!("{key} was deleted, since the board has no canceled column"));
        }
        Ok(slot)
    }

    /// Also says whether it is a proposal. A mistyped number must not finish or send back a
    /// ticket that asked for no verdict.
    fn awaiting(&mut self, verdict: &Verdict) -> Result<(Slot, bool)> {
        self.caller.expect_no_attempt("give a verdict")?;
        let slot = self.board.find_only(&verdict.id)?;
        // Before the refusal below, since this one says who moved it.
        let edit = self.open(slot, &verdict.signer)?;
        self.expect_unchanged(&edit, &verdict.if_unchanged_since, &[Field::Status])?;
        let (reader, ticket) = (self.reader(), &edit.ticket);
        if ticket.open_attempt().is_some() && reader.is_in(Role::Review, ticket) {
            let problem = format!(
                "{} is handed in, but its agent has not gone yet, and may still commit",
                ticket.key
            );
            return Err(not_due(problem).advising("; try again in a moment"));
        }
        let is_proposal = reader.is_proposed(ticket);
        if is_proposal || reader.is_in(Role::Review, ticket) {
            return Ok((slot, is_proposal));
        }
        let place = ticket.lane().map_or("deleted".into(), |status| format!("in {status}"));
        Err(Error::invalid(format!("{} is {place}, neither in review nor proposed", ticket.key))
            .advising("; kanban::ticket::move moves any ticket")
            .because(Reason::NoVerdictDue)
            .about(&ticket.key))
    }
}

/// For work in review that is not yet what would be judged.
fn not_due(problem: String) -> Error {
    Error::new(Code::Blocked, problem)
}
