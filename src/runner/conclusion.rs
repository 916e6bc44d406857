//! What the board is told when an agent has gone.

use std::time::Duration;

use itertools::Itertools;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::attempt::{Attempt, Exit};
use super::board_calls::OUTAGE_LOOK_EVERY;
use super::schedule::{Ending, Sequel};
use crate::board::Id;
use crate::board::rules::decisions::{NewChoice, Question};
use crate::client;
use crate::error::{Code, Result};
use crate::settings::Role;

pub const RUN_STOPPED: &str = "The run was stopped before this was finished.";

pub struct Conclusion {
    pub ending: Ending,
    /// For the person at the terminal; after a failure also for the board.
    pub words: String,
}

impl Attempt {
    /// Sits out an outage, since the ticket's standing decides what comes next.
    pub async fn settle(&self, exit: &Exit) -> Conclusion {
        loop {
            match self.try_settle(exit).await {
                Ok((ending, words)) => return Conclusion { ending, words },
                Err(error)
                    if error.code == Code::BoardUnavailable
                        && !self.run.stopping.is_cancelled() =>
                {
                    sleep(OUTAGE_LOOK_EVERY).await;
                }
                Err(error) => {
                    return Conclusion { ending: Ending::Interrupted, words: error.message };
                }
            }
        }
    }

    async fn try_settle(&self, exit: &Exit) -> Result<(Ending, String)> {
        let (board, held) = (&self.run.board, &self.held);
        let (now, settings) =
            (board.look(&held.ticket.to_string()).await?, board.settings().await?);
        let (standing, is_held) = (&now.standing, self.holds(&now));
        if now.is_handed_in(&settings) {
            self.report().await?;
            let took = clock(self.start.elapsed());
            return Ok((Ending::Worked, format!("Handed in after {took}.")));
        }
        board.renew(held, settings.claim_seconds).await?;
        let (ending, words) = match exit {
            _ if is_held && standing.waiting => (Ending::Worked, "It waits for an answer."),
            Exit::RunStopped | Exit::CannotStart(_) => {
                board.give_back(held, RUN_STOPPED).await?;
                (Ending::Interrupted, "Given back.")
            }
            _ if is_held && standing.on_hold => {
                board.give_back(held, "The agent was stopped, since this was put on hold.").await?;
                (Ending::Interrupted, "Stopped, since it was put on hold.")
            }
            // Without a pause and a count, an agent that gives up would be started for ever.
            _ if now.is_in(Role::Ready, &settings) && now.ticket.assignee.is_none() => {
                (Ending::Failed, "The ticket was given back.")
            }
            _ if !is_held => (Ending::Interrupted, "Stopped, since the claim has ended."),
            _ if now.answers() > self.before.answers() => (Ending::Worked, "It has its answer."),
            _ if now.is_blocked(&settings, self.run.orders.route.stack) => {
                (Ending::Worked, "It waits for a blocker.")
            }
            Exit::TicketWithdrawn => (Ending::Interrupted, "Stopped, and free to start again."),
            Exit::Ended(how) => {
                return Ok((Ending::Failed, format!("The agent {how}, and handed nothing in.")));
            }
        };
        Ok((ending, words.into()))
    }

    async fn report(&self) -> Result<()> {
        let mut report = format!("The agent took {}.", clock(self.start.elapsed()));
        if let Some(worktree) = self.worktree.clone() {
            self.run.board.name_branch(&self.held, &worktree.branch).await?;
            report += &format!(" Its work is on the branch `{}`.", worktree.branch);
            let summary = spawn_blocking(move || worktree.summary()).await;
            let parts = summary.unwrap_or_else(|panic| Err(panic.into()));
            for (heading, lines) in parts.unwrap_or_else(|cause| vec![("Git", cause.to_string())]) {
                report += &quoted(heading, &lines);
            }
        }
        self.run.board.comment(&self.held, &report).await
    }

    /// Says what follows a failure. Returns those words, and the id of the question if it put one.
    pub async fn announce(&self, failure: &str, sequel: &Sequel) -> (String, Result<Option<Id>>) {
        let (board, held, key) = (&self.run.board, &self.held, &self.before.ticket.key);
        let count = format!("That was attempt {} of {}", self.number, self.run.orders.attempts);
        if let Sequel::Retry { after } = sequel {
            let words = format!("{failure} {count}; the next is in {}.", clock(*after));
            let posted = board.comment(held, &words).await;
            return (words, posted.map(|()| None));
        }
        // The output stays off the board, which is committed: it could hold a secret.
        let question = format!(
            "{failure} {count}. `kanban logs {key}` has its output. What should it do differently? \
             Any answer starts it again; cancel or reassign the ticket to stop."
        );
        let request = Question {
            ticket_id: held.ticket.to_string(),
            question,
            choices: Some(vec![NewChoice::Text("Try again".into())]),
            recommended: None,
            author: held.signer().into(),
            idempotency_key: client::new_key(),
        };
        let id = board.call(&request).await.map(|asked| Some(asked.reply.decision.decision.id));
        (format!("{failure} {count}, so a person is asked."), id)
    }
}

/// As an indented block, which no line of its own can end.
fn quoted(heading: &str, lines: &str) -> String {
    let lines = lines.lines().map(|line| format!("    {}", crate::text::clip(line, 200)));
    format!("\n\n{heading}:\n\n{}", lines.format("\n"))
}

pub fn clock(time: Duration) -> String {
    match time.as_secs() {
        seconds @ 0..60 => format!("{seconds} s"),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
    }
}
