//! One attempt at one ticket: its worktree, its agent, and what the board is told of its end.

use std::sync::{Arc, OnceLock};
use std::time::Instant;
use std::{fs, future};

use tokio::sync::watch;
use tokio::time::{sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::program::Program;
use super::pulse::Pulse;
use super::relay::Relay;
use super::shift::Interruption;
use super::transcript::Transcript;
use super::workplace::Workplace;
use super::{Pass, Run, supervisor};
use crate::api::attempt::{Assignment, Ended, Watch};
use crate::board::cost::Usage;
use crate::board::reads::run_queue::Stand;
use crate::board::rules::attempts::{EndAttempt, Exit};
use crate::board::work::{Attempt, AttemptRole, Ending};
use crate::error::Result;
use crate::logs::TicketLogs;
use crate::logs::transcript::Step;
use crate::repo::work::{Branch, CheckTree};

/// Why no agent runs any more.
pub(super) enum Halt {
    /// In words that follow "The agent".
    Ended {
        how: String,
    },
    RunStopped,
    Interrupted(Exit, String),
    WorkMissing(String),
    CannotStart(String),
}

pub struct Conclusion {
    pub ended: Result<Ended>,
    /// Its agent neither handed the ticket in nor gave it back.
    pub is_untouched: bool,
    /// No agent can start, whatever the ticket.
    pub fatal: Option<String>,
}

pub struct RunningAttempt {
    pub run: Arc<Run>,
    pub assignment: Assignment,
    pub pass: Pass,
    pub log: Transcript,
    pub start: Instant,
    pub branch: Option<Branch>,
    pub workplace: Option<Box<Workplace>>,
    /// In place of a branch and a workplace, for a reviewer or a planner.
    pub reading_tree: Option<CheckTree>,
    pub pulse: watch::Sender<Pulse>,
    /// Once this is set, the attempt interrupts its agent, and ends with that exit and those words.
    pub interruption: watch::Receiver<Interruption>,
    pub program: Arc<Program>,
    /// What is left of the budgets, for a host that can keep to that by itself.
    pub most_usd: Option<f64>,
    /// The ref under which the remote keeps a push of somebody else's that this one's has replaced.
    pub replaced: OnceLock<String>,
}

impl RunningAttempt {
    pub fn new(
        run: Arc<Run>,
        assignment: Assignment,
        pass: Pass,
        (log, pulse): (Transcript, watch::Sender<Pulse>),
        program: Arc<Program>,
        interruption: watch::Receiver<Interruption>,
    ) -> Self {
        let (start, (branch, workplace, reading_tree, most_usd)) =
            (Instant::now(), Default::default());
        Self {
            run,
            assignment,
            pass,
            log,
            start,
            branch,
            workplace,
            reading_tree,
            pulse,
            interruption,
            program,
            most_usd,
            replaced: OnceLock::new(),
        }
    }

    pub async fn carry_out(&mut self) -> Conclusion {
        let (mut exit, mut fatal, mut relay) = (Exit::Ended, None, Relay::of(self));
        let halt = tokio::select! {
            halt = self.work() => halt,
            never = relay.keep_up() => match never {},
        };
        let words = match halt {
            Ok(Halt::Ended { how }) => match self.assignment.attempt.role {
                AttemptRole::Work => format!("The agent {how}, so nothing was handed in."),
                AttemptRole::Review => format!("The reviewer {how}, with no verdict."),
                AttemptRole::Plan => format!("The planner {how}, with no plan."),
            },
            Ok(Halt::WorkMissing(question)) => {
                exit = Exit::WorkMissing;
                question
            }
            Ok(Halt::Interrupted(cause, words)) => {
                exit = cause;
                words
            }
            Ok(halt) => {
                exit = Exit::RunStopped;
                fatal = if let Halt::CannotStart(cause) = halt { Some(cause) } else { None };
                "The run was stopped.".into()
            }
            Err(cause) => {
                self.log.record(Step::failure(format!("{cause:#}")));
                format!(
                    "The agent could not be set up: {}.",
                    crate::text::one_line(&format!("{cause:#}")).trim_end_matches('.')
                )
            }
        };
        let findings = self.findings().await;
        relay.catch_up().await.ok();
        let is_untouched = self.stand().await == Some(Stand::Working);
        let Assignment { order, attempt, .. } = &self.assignment;
        let Pulse { model, tokens, cost_usd, .. } = self.pulse.borrow().clone();
        let request = EndAttempt {
            id: order.id.clone(),
            attempt: attempt.id.clone(),
            exit,
            words,
            findings,
            usage: Usage { model, tokens, cost_usd },
        };
        let ended = self.run.insist(&request).await.map(|written| written.reply);
        if let Some(branch) = &mut self.branch
            && ended.as_ref().is_ok_and(|ended| ended.attempt.ending == Some(Ending::HandedIn))
        {
            branch.clear_conflicts().ok();
        }
        Conclusion { ended, is_untouched, fatal }
    }

    async fn work(&mut self) -> anyhow::Result<Halt> {
        if let Some(halt) = self.fetch().await? {
            return Ok(halt);
        }
        if self.assignment.attempt.role != AttemptRole::Work {
            self.set_up_reading().await?;
            return self.run_agent().await;
        }
        if self.assignment.order.is_fresh {
            fs::remove_file(self.logs().conversation()).ok();
        }
        if let Some(halt) = self.set_up().await? {
            return Ok(halt);
        }
        if let Some(kept) =
            self.workplace.as_ref().and_then(|place| place.findings.set_aside.as_ref())
        {
            self.log.note(format!("It starts over. The earlier work is kept as {kept}."));
        }
        let has_gone = CancellationToken::new();
        let agent = async {
            let _gone = has_gone.drop_guard_ref();
            self.run_agent().await
        };
        tokio::join!(agent, self.keep_pushing(&has_gone)).0
    }

    pub(super) fn logs(&self) -> TicketLogs {
        TicketLogs::of(
            &self.run.project.root,
            &self.assignment.order.id,
            &self.assignment.order.key,
        )
    }

    /// The attempt before this one, if that failed.
    pub(super) fn last_failure(&self) -> Option<&Attempt> {
        let previous = self.assignment.previous.as_ref();
        previous.filter(|last| matches!(last.ending, Some(Ending::Failed | Ending::Lost)))
    }

    /// Returns once whatever runs for this attempt has to be stopped.
    pub(super) async fn halting(&self) -> Halt {
        let (run, stopped) = (&self.run, |how: &str| Halt::Ended { how: how.into() });
        let mut interruption = self.interruption.clone();
        let interrupted = async { interruption.wait_for(Option::is_some).await.ok()?.clone() };
        tokio::select! {
            Some((exit, words)) = interrupted => Halt::Interrupted(exit, words),
            () = run.board.cut_off() => Halt::Interrupted(Exit::Lost, "Its run was cut off from the board.".into()),
            () = self.withdrawal() => stopped("was stopped"),
            () = run.stopping.cancelled() => Halt::RunStopped,
            () = sleep(run.orders.timeout.saturating_sub(self.start.elapsed())) => stopped("ran out of time"),
        }
    }

    /// Returns once the ticket is no longer the agent's, or it has lingered after its hand-in.
    /// An agent outlasts an outage of its own board.
    async fn withdrawal(&self) {
        let (mut changes, mut deadline) = (self.run.for_attempts.subscribe(), None);
        loop {
            match self.stand().await {
                Some(Stand::Withdrawn) => return,
                Some(Stand::HandedIn) => {
                    deadline = deadline.or(Instant::now().checked_add(self.run.orders.linger))
                }
                // It was sent back before it had gone.
                Some(Stand::Working) => deadline = None,
                None => {}
            }
            let lingered = async {
                match deadline {
                    Some(deadline) => sleep_until(deadline.into()).await,
                    None => future::pending().await,
                }
            };
            tokio::select! {
                Ok(()) = changes.changed() => {}
                () = lingered => return,
            }
        }
    }

    pub(super) async fn stand(&self) -> Option<Stand> {
        self.run
            .board
            .call(&Watch { attempt: self.assignment.attempt.id.clone() })
            .await
            .ok()?
            .stand
    }

    pub(super) fn mark(&self) -> String {
        let Attempt { role, claim_id, id, .. } = &self.assignment.attempt;
        // The commands would send a claim with each write, and only a worker has one.
        if *role == AttemptRole::Work {
            supervisor::mark(&claim_id.to_string())
        } else {
            format!("KANBAN_ATTEMPT={id}")
        }
    }
}
