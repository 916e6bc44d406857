//! One attempt at one ticket: its worktree, its agent, and what the board is told of its end.

use std::future;
use std::io::{Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use tokio::sync::watch;
use tokio::time::{sleep, sleep_until, timeout};

use super::log::Log;
use super::program::{Program, readable_claude_event};
use super::pulse::Pulse;
use super::supervisor::{self, Supervised, Termination};
use super::workplace::Workplace;
use super::{Pass, Run, prompt};
use crate::api::attempt::{Assignment, Ended, Watch};
use crate::api::config::GetInfo;
use crate::api::ticket::Brief;
use crate::board::reads::run_queue::Stand;
use crate::board::rules::attempts::{EndAttempt, Exit};
use crate::board::work::Ending;
use crate::client::assignment;
use crate::client::host::Host;
use crate::error::Result;
use crate::repo::work::{self, Branch};
use crate::tokens;

/// A process that cannot be ended may keep the log's pipe open for ever.
const LAST_OUTPUT_WITHIN: Duration = Duration::from_secs(1);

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
    pub log: Log,
    pub last_log: String,
    pub start: Instant,
    pub branch: Option<Branch>,
    pub workplace: Option<Box<Workplace>>,
    pub pulse: watch::Sender<Pulse>,
    /// Once this is set, the attempt interrupts its agent, and ends with that exit and those words.
    pub interruption: watch::Receiver<Option<(Exit, String)>>,
    pub program: Arc<Program>,
    /// What is left of the budgets, for a host that can keep to that by itself.
    #[allow(dead_code)]
    pub most_usd: Option<f64>,
}

impl RunningAttempt {
    pub async fn carry_out(&mut self) -> Conclusion {
        let (mut exit, mut fatal) = (Exit::Ended, None);
        let words = match self.work().await {
            Ok(Halt::Ended { how }) => format!("The agent {how}, so nothing was handed in."),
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
                self.log.add(&format!("{cause:#}"));
                format!(
                    "The agent could not be set up: {}.",
                    crate::text::one_line(&format!("{cause:#}")).trim_end_matches('.')
                )
            }
        };
        let findings = self.findings().await;
        let is_untouched = self.stand().await == Some(Stand::Working);
        let Assignment { order, attempt, .. } = &self.assignment;
        let request = EndAttempt {
            id: order.id.clone(),
            attempt: attempt.id.clone(),
            exit,
            words,
            findings,
            usage: Default::default(),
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
        if let Some(halt) = self.set_up().await? {
            return Ok(halt);
        }
        let mut input = tempfile::tempfile()?;
        input.write_all(
            prompt::write(&self.briefed().await?, self.workplace.as_deref()).as_bytes(),
        )?;
        input.rewind()?;
        let command = self.program.command(self.workplace.as_ref().map(|place| &place.worktree));
        let readable: fn(&str) -> String = if self.program.preset == Some(Host::Claude) {
            readable_claude_event
        } else {
            str::to_owned
        };
        self.supervise(&command, input.into(), readable).await
    }

    async fn briefed(&self) -> Result<prompt::Briefed> {
        let Assignment { order, previous, .. } = &self.assignment;
        let brief = self.run.insist(&Brief { id: order.id.to_string() }).await?;
        let columns = self.run.insist(&GetInfo {}).await?.settings;
        let failed = previous
            .as_ref()
            .filter(|last| matches!(last.ending, Some(Ending::Failed | Ending::Lost)));
        Ok(prompt::Briefed {
            brief,
            review_column: columns.review_status.unwrap_or(columns.done_status),
            last_failure: failed.and_then(|last| last.summary.clone()),
            last_log: failed.map(|_| self.last_log.clone()),
            returned: order.returned.clone(),
            check_output: order
                .has_failed_check
                .then(|| self.run.places.failed_check(&order.id))
                .flatten(),
            conflicts: self
                .workplace
                .as_ref()
                .map(|place| place.conflicts.clone())
                .unwrap_or_default(),
        })
    }

    async fn supervise(
        &self,
        command: &Command,
        input: Stdio,
        readable: fn(&str) -> String,
    ) -> anyhow::Result<Halt> {
        let (run, Assignment { order, attempt, .. }) = (&self.run, &self.assignment);
        if run.stopping.is_cancelled() {
            return Ok(Halt::RunStopped);
        }
        let (output, copying) = self.log.pipe(readable)?;
        let errors = output.try_clone()?;
        let folder =
            self.workplace.as_ref().map_or(&run.project.checkout, |place| &place.worktree.folder);
        let equip = |command: &mut Command| {
            command.current_dir(folder).stdin(input).stdout(output).stderr(errors);
            command.env("PATH", self.program.search_path()).env("PWD", folder);
            command.env(assignment::TICKET, &order.key).env(assignment::ACTOR, &attempt.actor);
            command
                .env(assignment::CLAIM, attempt.claim_id.to_string())
                .env(assignment::PROJECT, &run.project.root);
            command.env(tokens::VARIABLE, &self.pass.token);
            work::set_environment(command, self.workplace.is_some());
        };
        let place =
            self.branch.as_ref().map(|branch| branch.lock.as_ref()).or(run.main_tree.as_ref());
        let locks: Vec<_> = place.into_iter().chain([&self.pass.notice.lock]).collect();
        let mut process =
            Supervised::start(&self.program.kanban, command, &locks, self.mark(), equip)
                .context("cannot start its supervisor")?;
        let halt = tokio::select! {
            () = process.ended() => Halt::Ended { how: "was stopped".into() },
            halt = self.halting() => halt,
        };
        let report = process.stop().await?;
        timeout(LAST_OUTPUT_WITHIN, copying).await.ok();
        Ok(match report {
            Termination::Ended(raw) => {
                Halt::Ended { how: format!("ended ({})", ExitStatus::from_raw(raw)) }
            }
            Termination::CannotStart(cause) => Halt::CannotStart(cause),
            Termination::Stopped => halt,
        })
    }

    /// Returns once whatever runs for this attempt has to be stopped.
    pub(super) async fn halting(&self) -> Halt {
        let (run, stopped) = (&self.run, |how: &str| Halt::Ended { how: how.into() });
        let mut interruption = self.interruption.clone();
        let interrupted = async { interruption.wait_for(Option::is_some).await.ok()?.clone() };
        tokio::select! {
            Some((exit, words)) = interrupted => Halt::Interrupted(exit, words),
            () = self.withdrawal() => stopped("was stopped"),
            () = run.stopping.cancelled() => Halt::RunStopped,
            () = sleep(run.orders.timeout.saturating_sub(self.start.elapsed())) => stopped("ran out of time"),
        }
    }

    /// Returns once the ticket is no longer the agent's, or it has lingered after its hand-in.
    /// An agent outlasts an outage of the board.
    async fn withdrawal(&self) {
        let (mut changes, mut deadline) = (self.run.changes.subscribe(), None);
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

    async fn stand(&self) -> Option<Stand> {
        self.run
            .board
            .call(&Watch { attempt: self.assignment.attempt.id.clone() })
            .await
            .ok()?
            .stand
    }

    pub(super) fn mark(&self) -> String {
        supervisor::mark(&self.assignment.attempt.claim_id.to_string())
    }
}
