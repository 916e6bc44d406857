//! One attempt at one ticket: its worktree, its agent, and what the board is told of its end.

use std::io::{Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{future, io};

use anyhow::Context;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, sleep_until, timeout};

use super::log::Log;
use super::program::readable_claude_event;
use super::supervisor::{self, Supervised, Termination};
use super::workplace::{self, Setup, Workplace};
use super::{Pass, Run, clock, hand_in, prompt};
use crate::api::attempt::{Assignment, Ended, Watch};
use crate::api::config::GetInfo;
use crate::api::ticket::Brief;
use crate::board::reads::run_queue::Stand;
use crate::board::rules::attempts::{EndAttempt, Exit};
use crate::board::rules::work::{Findings, ReportWork};
use crate::board::work::Ending;
use crate::client::assignment;
use crate::client::host::Host;
use crate::error::Result;
use crate::repo::work::{self, Branch};
use crate::tokens;

/// A process that cannot be ended may keep the log's pipe open for ever.
const LAST_OUTPUT_WITHIN: Duration = Duration::from_secs(1);
const LOOK_FOR_LOCK_EVERY: Duration = Duration::from_millis(50);

/// Why no agent runs any more.
enum Halt {
    /// In words that follow "The agent".
    Ended {
        how: String,
        is_success: bool,
    },
    RunStopped,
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
}

impl RunningAttempt {
    pub async fn carry_out(&mut self) -> Conclusion {
        let (mut exit, mut fatal) = (Exit::Ended, None);
        let words = match self.work().await {
            Ok(Halt::Ended { how, .. }) => format!("The agent {how}, so nothing was handed in."),
            Ok(Halt::WorkMissing(question)) => {
                exit = Exit::WorkMissing;
                question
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
        let run = self.run.clone();
        if let Some(repository) = &run.repository {
            while self.branch.is_none() {
                self.branch = repository.try_branch(&self.assignment.order.id.to_string())?;
                anyhow::ensure!(
                    self.start.elapsed() < run.orders.timeout || self.branch.is_some(),
                    "another process has its branch"
                );
                if self.branch.is_none()
                    && run.stopping.run_until_cancelled(sleep(LOOK_FOR_LOCK_EVERY)).await.is_none()
                {
                    return Ok(Halt::RunStopped);
                }
            }
            if let Some(halt) = self.set_up().await? {
                return Ok(halt);
            }
        }
        let mut input = tempfile::tempfile()?;
        input.write_all(
            prompt::write(&self.briefed().await?, self.workplace.as_deref()).as_bytes(),
        )?;
        input.rewind()?;
        let command = run.program.command(self.workplace.as_ref().map(|place| &place.worktree));
        let readable: fn(&str) -> String = if run.program.preset == Some(Host::Claude) {
            readable_claude_event
        } else {
            str::to_owned
        };
        self.supervise(&command, input.into(), readable).await
    }

    /// Returns why the agent is not to start, if it is not.
    async fn set_up(&mut self) -> anyhow::Result<Option<Halt>> {
        let (order, mark) = (self.assignment.order.clone(), self.mark());
        let (id, attempt) = (order.id.clone(), Some(self.assignment.attempt.id.clone()));
        let place =
            match self.with_branch(move |branch| workplace::set_up(branch, &order, &mark)).await? {
                Setup::Ready(place) => self.workplace.insert(place),
                Setup::WorkMissing(question) => return Ok(Some(Halt::WorkMissing(question))),
            };
        let worktree = place.worktree.clone();
        self.run.insist(&ReportWork { id, attempt, findings: place.findings.clone() }).await?;

        let Some(script) = self.run.orders.prepare.clone() else { return Ok(None) };
        let (mut command, tree) = (Command::new("/bin/sh"), worktree.clone());
        command.args(["-c", &script]);
        let is_due = {
            let script = script.clone();
            move |branch: &mut Branch| {
                (!branch.is_prepared(&tree, &script)?)
                    .then(|| branch.uncommitted_work(&tree))
                    .transpose()
            }
        };
        let Some(before) = self.with_branch(is_due).await? else { return Ok(None) };
        Ok(match self.supervise(&command, Stdio::null(), str::to_owned).await? {
            Halt::Ended { is_success: true, .. } => self
                .with_branch(move |branch| branch.note_prepared(&worktree, &script, &before))
                .await
                .map(|()| None)?,
            Halt::Ended { how, .. } => Some(Halt::Ended {
                how: format!("did not start, since prepare {how}"),
                is_success: false,
            }),
            halt => Some(halt),
        })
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
            command.env("PATH", run.program.search_path()).env("PWD", folder);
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
            Supervised::start(&run.program.kanban, command, &locks, self.mark(), equip)
                .context("cannot start its supervisor")?;
        let stopped = |how: &str| Halt::Ended { how: how.into(), is_success: false };
        let halt = tokio::select! {
            () = process.ended() => stopped("was stopped"),
            () = self.withdrawal() => stopped("was stopped"),
            () = run.stopping.cancelled() => Halt::RunStopped,
            () = sleep(run.orders.timeout.saturating_sub(self.start.elapsed())) => stopped("ran out of time"),
        };
        let report = process.stop().await?;
        timeout(LAST_OUTPUT_WITHIN, copying).await.ok();
        Ok(match report {
            Termination::Ended(raw) => Halt::Ended {
                how: format!("ended ({})", ExitStatus::from_raw(raw)),
                is_success: raw == 0,
            },
            Termination::CannotStart(cause) => Halt::CannotStart(cause),
            Termination::Stopped => halt,
        })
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

    async fn findings(&mut self) -> Option<Findings> {
        let (stands_on, took) =
            (self.workplace.as_ref()?.findings.work.stands_on.clone(), clock(self.start.elapsed()));
        Some(match self.with_branch(|branch| hand_in::inspect(branch, stands_on)).await {
            Ok(found) => Findings {
                account: found.account.map(|account| format!("The agent took {took}. {account}")),
                ..found
            },
            Err(cause) => Findings {
                flaw: Some(format!("Its branch cannot be read: {cause}.")),
                ..Findings::default()
            },
        })
    }

    async fn with_branch<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut Branch) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let mut branch = self.branch.take().ok_or_else(|| io::Error::other("it has no branch"))?;
        let (outcome, branch) = spawn_blocking(move || (job(&mut branch), branch)).await?;
        self.branch = Some(branch);
        outcome
    }

    fn mark(&self) -> String {
        supervisor::mark(&self.assignment.attempt.claim_id.to_string())
    }
}
