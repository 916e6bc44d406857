//! Who makes a call, whom it names as its actor, and what an agent under a run may change.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Draft;
use super::edit::Edit;
use crate::board::ticket::Ticket;
use crate::board::work::AttemptRole;
use crate::board::{Field, Id, Stamp};
use crate::error::{Error, Result};
use crate::settings::Role;

/// As a front end has established it. An actor, in contrast, is only declared.
#[derive(Debug, Clone)]
pub enum Caller {
    /// Has the owner's token.
    Owner,
    /// Was admitted by the engine.
    Engine,
    Attempt(Arc<Permit>),
}

/// What the token of an attempt stands for.
#[derive(Debug)]
pub struct Permit {
    pub actor: String,
    pub ticket: Id,
    pub claim: Id,
    pub role: AttemptRole,
    /// Tells the tickets that it made from those of an earlier agent under the same name.
    pub since: Stamp,
}

impl Caller {
    pub fn permit(&self) -> Option<&Permit> {
        match self {
            Self::Attempt(permit) => Some(permit),
            Self::Owner | Self::Engine => None,
        }
    }

    /// `what` follows "cannot".
    pub fn expect_no_attempt(&self, what: &str) -> Result<()> {
        let refusal = |_| Error::forbidden(format!("an agent under `kanban run` cannot {what}"));
        self.permit().map(refusal).map_or(Ok(()), Err)
    }
}

/// Who makes a write.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Signer {
    /// Who acts: your agent profile id. Default "user".
    pub actor: Option<String>,
    /// Fail with CLAIM_LOST unless this claim still holds the ticket.
    pub claim_id: Option<String>,
}

/// Who writes a comment, a question or an answer.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Author {
    /// Who speaks: your agent profile id. Default "user".
    pub author: Option<String>,
    /// Fail with CLAIM_LOST unless this claim still holds the ticket.
    pub claim_id: Option<String>,
}

impl From<&Author> for Signer {
    fn from(author: &Author) -> Self {
        Self { actor: author.author.clone(), claim_id: author.claim_id.clone() }
    }
}

impl From<Signer> for Author {
    fn from(Signer { actor, claim_id }: Signer) -> Self {
        Self { author: actor, claim_id }
    }
}

impl Draft<'_> {
    /// An attempt changes its own ticket, while it holds that, and the tickets that it made.
    pub(super) fn expect_changeable(&self, ticket: &Ticket) -> Result<()> {
        let Some(permit) = self.caller.permit() else { return Ok(()) };
        let is_of_plan = permit.role == AttemptRole::Plan
            && self.reader().is_draft(ticket)
            && (ticket.id == permit.ticket || ticket.parent_id.as_ref() == Some(&permit.ticket));
        if is_of_plan {
            return Ok(());
        }
        if ticket.id == permit.ticket && permit.role == AttemptRole::Work {
            return self.expect_claim(ticket, &permit.claim);
        }
        if ticket.id == permit.ticket && permit.role == AttemptRole::Review {
            return Err(Error::forbidden("a reviewer changes nothing")
                .advising("; give your verdict with accept or reject"));
        }
        if ticket.created_by == permit.actor && ticket.created_at >= permit.since {
            return Ok(());
        }
        let problem = format!(
            "{} is not this agent's: under `kanban run` it changes only its own ticket and those that it made",
            ticket.key
        );
        Err(Error::forbidden(problem).advising("; comment on it instead").about(&ticket.key))
    }

    /// An attempt hands work in, and another judges it.
    pub(super) fn expect_no_verdict_by_attempt(&self, edit: &Edit) -> Result<()> {
        let settings = self.settings;
        let is_judging = self.stored(edit).is_some_and(|was| settings.is_handed_in(&was.status))
            || settings.is_finished(&edit.ticket.status)
                && settings.role(Role::Review).is_some_and(|review| !settings.is_finished(review));
        if !is_judging || !edit.has_changed(Field::Status) {
            return Ok(());
        }
        let refusal = self.caller.expect_no_attempt("accept work or send it back");
        refusal.map_err(|refusal| refusal.advising("; hand it to review"))
    }
}
