//! What the board learns from the tokens of attempts: who calls, and whose run has gone.

use itertools::Itertools;

use super::Service;
use crate::board::rules::attempts::{EndAttempt, Exit};
use crate::board::rules::callers::{Caller, Permit};
use crate::board::work::{Attempt, machine_of};
use crate::error::{Code, Error, Reason, Result};

impl Service {
    pub fn attempt_with(&self, token: &str) -> Result<Caller> {
        let board = self.store.peek().state.board.clone();
        let id = self.tokens.attempt_of(token);
        if id.is_some_and(|id| board.open_attempt(&id.into()).is_none())
            && self.store.peek().state.missing.is_some()
        {
            return Err(Error::new(
                Code::Conflict,
                "board.json was replaced, and lacks this attempt until a person recovers it",
            )
            .advising("; commit your work, and try again later or end the session")
            .because(Reason::MissingWrites));
        }
        let (slot, attempt) = id.and_then(|id| board.open_attempt(&id.into())).ok_or_else(|| {
            Error::new(Code::Unauthorized, "this token is of an attempt that has ended, or of another board's")
                .advising("; an agent stops here, and a person unsets KANBAN_TOKEN or takes one from `kanban token`")
        })?;
        let Attempt { actor, claim_id: claim, started_at: since, role, .. } = attempt.clone();
        Ok(Caller::Attempt(
            Permit { actor, ticket: board[slot].id.clone(), claim, role, since }.into(),
        ))
    }

    /// Ends the attempts of which no process is left, and says whether any others are open.
    /// Of another machine's, only the time can tell.
    pub async fn end_lost_attempts(&self) -> bool {
        let (board, now) = (self.store.peek().state.board.clone(), self.store.peek().now);
        if board.open_attempts().next().is_none() {
            return false;
        }
        let machine = self.tokens.machine().ok();
        let lost = board.open_attempts().filter(|(_, attempt)| {
            let is_here = Some(machine_of(&attempt.runner)) == machine.as_deref();
            if is_here {
                !self.tokens.is_alive(&attempt.id.to_string())
            } else {
                attempt.expires_at <= now
            }
        });
        let endings = lost.map(|(slot, attempt)| EndAttempt {
            id: board[slot].entry.clone(),
            attempt: attempt.id.clone(),
            exit: Exit::Lost,
            words: "The agent ended with its run.".into(),
            findings: None,
            usage: self.roster.usage(&attempt.id),
        });
        for ending in endings.collect_vec() {
            // One that is refused now is tried again at the next look.
            self.store.write(move |draft| draft.end_attempt(&ending)).await.ok();
        }
        true
    }
}
