//! One attempt at one ticket: its worktree, its agent, and the watch over its claim.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use tokio::task::spawn_blocking;
use tokio::time::{interval_at, sleep, timeout};

use super::board_calls::{RUNNING_LEASE, SlotClaim};
use super::log::Log;
use super::process_group::ProcessGroup;
use super::program::readable_claude_event;
use super::{Run, prompt};
use crate::api::ticket::Brief;
use crate::app;
use crate::board::reads::view::FullTicket;
use crate::board::rules::callers::Permit;
use crate::client::assignment;
use crate::client::host::Host;
use crate::error::{Code, Result};
use crate::owner::Owner;
use crate::repo::worktree::Worktree;
use crate::tokens::{self, Notice, Tokens};

/// A process that left the group may keep the log's pipe open for ever.
const LAST_OUTPUT_WITHIN: Duration = Duration::from_secs(1);

/// Why the agent is no longer running.
pub enum Exit {
    /// By itself, by the clock, or for want of a worktree: in words that follow "The agent".
    Ended(String),
    TicketWithdrawn,
    RunStopped,
    CannotStart(anyhow::Error),
}

pub struct Attempt {
    pub run: Arc<Run>,
    pub slot: usize,
    /// Which attempt at the ticket this is, from 1.
    pub number: u32,
    /// The ticket as it was before the claim.
    pub before: FullTicket,
    pub foundations: Vec<String>,
    pub held: SlotClaim,
    pub lock: File,
    pub log: Log,
    pub last_log: Option<String>,
    pub start: Instant,
    pub worktree: Option<Worktree>,
}

impl Attempt {
    pub async fn work(&mut self) -> Exit {
        self.try_work().await.unwrap_or_else(|cause| {
            self.log.add(&format!("{cause:#}"));
            Exit::Ended("could not be set up".into())
        })
    }

    async fn try_work(&mut self) -> anyhow::Result<Exit> {
        let run = self.run.clone();
        if let Some(repository) = run.repository.clone() {
            let (stem, blockers) = (self.before.stem(), self.foundations.clone());
            let worktree = spawn_blocking(move || repository.worktree(&stem, &blockers)).await??;
            run.board.name_branch(&self.held, &worktree.branch).await?;
            self.worktree = Some(worktree);
        }
        let worktree = self.worktree.as_ref();
        if let Some((script, new)) = run.orders.prepare.as_ref().zip(worktree)
            && !new.is_prepared()
        {
            let mut command = Command::new("/bin/sh");
            command.args(["-c", script]).stdin(Stdio::null());
            match self.supervise(command, str::to_owned).await? {
                (_, true) => new.mark_prepared()?,
                (Exit::Ended(how), _) => {
                    return Ok(Exit::Ended(format!("did not start, since --prepare {how}")));
                }
                (exit, _) => return Ok(exit),
            }
        }
        if self.before.ticket.claim.is_some() {
            run.board.comment(&self.held, "The agent starts again.").await?;
        }
        let brief = run.board.call(&Brief { id: self.held.ticket.to_string() }).await?;
        let columns = run.board.settings().await?;
        let review_column = columns.review_status.unwrap_or(columns.done_status);
        let briefing = prompt::Briefed { brief, review_column, last_log: self.last_log.clone() };
        let mut input = tempfile::tempfile()?;
        input.write_all(prompt::write(&briefing, worktree).as_bytes())?;
        input.rewind()?;
        let mut command = run.program.command(worktree);
        command.stdin(input);
        let is_claude = run.program.preset == Some(Host::Claude);
        let readable: fn(&str) -> String =
            if is_claude { readable_claude_event } else { str::to_owned };
        Ok(self.supervise(command, readable).await?.0)
    }

    /// Also returns whether the command succeeded.
    async fn supervise(
        &self,
        mut command: Command,
        readable: fn(&str) -> String,
    ) -> anyhow::Result<(Exit, bool)> {
        let (run, (output, copying)) = (&self.run, self.log.pipe(readable)?);
        let folder = self.worktree.as_ref().map_or(&run.project.checkout, |tree| &tree.folder);
        command.current_dir(folder).stdout(output.try_clone()?).stderr(output);
        command.env("PATH", run.program.search_path()).env("PWD", folder);
        command.env(assignment::TICKET, &self.before.ticket.key);
        command.env(assignment::ACTOR, &self.held.actor);
        command.env(assignment::CLAIM, self.held.claim.to_string());
        command.env(assignment::PROJECT, &run.project.root);
        let (token, _in_force) = self.token().context("cannot give the agent a token")?;
        command.env(tokens::VARIABLE, token);
        let name = command.get_program().display().to_string();
        let started = ProcessGroup::start(command, &self.lock);
        let mut group = match started.with_context(|| format!("cannot start {name}")) {
            Ok(group) => group,
            Err(cause) => return Ok((Exit::CannotStart(cause), false)),
        };
        let left = run.orders.timeout.saturating_sub(self.start.elapsed());
        let outcome = tokio::select! {
            status = group.exit() => {
                status.map(|status| (Exit::Ended(format!("ended ({status})")), status.success()))
            }
            () = self.withdrawal() => Ok((Exit::TicketWithdrawn, false)),
            () = run.stopping.cancelled() => Ok((Exit::RunStopped, false)),
            () = sleep(left) => Ok((Exit::Ended("ran out of time".into()), false)),
        };
        group.stop().await;
        timeout(LAST_OUTPUT_WITHIN, copying).await.ok();
        Ok(outcome?)
    }

    fn token(&self) -> io::Result<(String, Notice)> {
        let SlotClaim { ticket, actor, claim } = self.held.clone();
        let permit = Permit { actor, ticket, claim, since: app::system_clock()() };
        Tokens::of(Owner::last(&self.run.project.root).as_ref()).issue(&permit)
    }

    /// Keeps the claim, and returns once the ticket is no longer the agent's. An agent outlasts
    /// an outage of the board.
    async fn withdrawal(&self) {
        let (period, mut changes) = (RUNNING_LEASE / 3, self.run.changes.subscribe());
        let mut renewals = interval_at((self.start + period).into(), period);
        while !self.is_withdrawn().await.unwrap_or_else(|error| error.code == Code::TicketNotFound)
        {
            tokio::select! {
                Ok(()) = changes.changed() => {}
                _ = renewals.tick() => {
                    self.run.board.renew(&self.held, RUNNING_LEASE.as_secs()).await.ok();
                }
            }
        }
    }

    async fn is_withdrawn(&self) -> Result<bool> {
        let now = self.run.board.look(&self.held.ticket.to_string()).await?;
        if self.holds(&now) {
            return Ok(now.standing.on_hold);
        }
        // After its hand-in an agent may still commit and tidy up.
        Ok(!now.is_handed_in(&self.run.board.settings().await?))
    }

    pub fn holds(&self, now: &FullTicket) -> bool {
        now.ticket.claim.as_ref().is_some_and(|claim| claim.id == self.held.claim)
    }
}
