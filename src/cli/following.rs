//! Seeing queued work into the base, for `kanban accept`, `review`, `land` and `revert`.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::bail;
use itertools::Itertools;

use super::input::writing::Writing;
use super::print::output;
use crate::api::Written;
use crate::api::batch::{BatchReply, CallResult};
use crate::api::inbox::GetInbox;
use crate::api::work::GetQueue;
use crate::board::Id;
use crate::board::reads::landing::Queue;
use crate::board::reads::view::{FullTicket, TicketSummary};
use crate::board::reads::work::{WorkState, WorkView};
use crate::board::sharing::LandBy;
use crate::client::{Client, Follower, Target};
use crate::{text, tokens};

/// A hold leaves no entry in the feed.
const LOOK_EVERY: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Following {
    /// Return once it is queued, and leave landing to the board
    #[arg(long)]
    no_wait: bool,
}

impl Following {
    /// A reviewer under a run gives its word, and lands nothing.
    fn waits(&self) -> bool {
        !self.no_wait && !tokens::is_under_run()
    }

    /// To be held from before the call, so that the board leaves landing to this process.
    pub fn attend(&self, target: &Target) -> Option<File> {
        target.project().ok().filter(|_| self.waits() && target.url.is_none())?.attend_in_front()
    }

    /// Prints the tickets' rows once nothing more will come of waiting. Fails unless all have landed.
    pub async fn conclude(
        &self,
        mut written: Written<BatchReply>,
        writing: &Writing,
        mut client: Client,
        target: &Target,
    ) -> anyhow::Result<()> {
        let awaited = if self.waits() { &mut written.reply.results[..] } else { &mut [] };
        let left = see_through(awaited, &mut client, target).await?;
        writing.print_batch(&written)?;
        expect_none(left)
    }
}

/// Waits for the work that these calls have queued, and returns how many tickets did not land.
pub async fn see_through(
    results: &mut [CallResult],
    client: &mut Client,
    target: &Target,
) -> anyhow::Result<usize> {
    let rows = results.iter_mut().filter_map(|result| match result {
        CallResult::Ticket(row) => Some(&mut **row),
        CallResult::Parts { .. } => None,
    });
    let rows = rows
        .filter(|row| work_of(row).is_some_and(|work| work.accepted_by.is_some()))
        .collect_vec();
    let mut progress = Progress::of(rows.iter().map(|row| &**row));
    if !rows.is_empty() {
        if io::stderr().is_terminal() {
            output::remark("Waiting for the landing queue. After Ctrl+C it goes on without you.");
        }
        wait_for(&mut progress, client, target).await?;
    }
    progress.catch_up(rows, client).await
}

pub fn expect_none(left: usize) -> anyhow::Result<()> {
    match left {
        0 => Ok(()),
        1 => bail!("1 ticket did not land"),
        _ => bail!("{left} tickets did not land"),
    }
}

/// This process lands them, unless another is landing already, or the board is elsewhere.
async fn wait_for(
    progress: &mut Progress,
    client: &mut Client,
    target: &Target,
) -> anyhow::Result<()> {
    let (tickets, is_remote) =
        (progress.queued.keys().cloned().collect_vec(), target.url.is_some());
    let watching = progress.follow(client, async |queue, client| {
        let is_abandoned = is_remote
            && client
                .call(&GetInbox { limit: Some(1), ..GetInbox::default() })
                .await?
                .tickets
                .unattended;
        let advancing = queue.advancing();
        Ok(is_abandoned || tickets.iter().all(|id| !advancing.contains(id)))
    });
    #[cfg(unix)]
    if !is_remote {
        use crate::runner::gate::{Duty, Gate, Overrides};
        let gate = Gate::new(target, Overrides::default(), None)?;
        return super::land::in_foreground(&gate, gate.clone().keep(Duty::Landing), watching).await;
    }
    watching.await
}

/// Tells what becomes of each ticket in the queue. It reads the board, so it holds whoever is landing.
pub struct Progress {
    /// Each with whether it is a revert.
    queued: HashMap<Id, bool>,
    told: HashSet<String>,
}

impl Progress {
    pub fn of<'a>(rows: impl Iterator<Item = &'a TicketSummary>) -> Self {
        Self {
            queued: rows.map(|row| (row.id.clone(), is_revert(row))).collect(),
            told: HashSet::new(),
        }
    }

    pub async fn follow(
        &mut self,
        client: &mut Client,
        mut is_over: impl AsyncFnMut(&Queue, &mut Client) -> anyhow::Result<bool>,
    ) -> anyhow::Result<()> {
        let mut follower = Follower::new(None, None);
        follower.catch_up(client).await?;
        loop {
            let queue = client.call(&GetQueue::default()).await?;
            let entries = queue.checks.iter().chain(&queue.landings);
            let now: HashMap<_, _> =
                entries.map(|entry| (entry.order.id.clone(), entry.is_revert)).collect();
            for (id, is_revert) in std::mem::replace(&mut self.queued, now) {
                if !self.queued.contains_key(&id) {
                    self.tell(&client.ticket(&id.to_string()).await?, is_revert);
                }
            }
            if is_over(&queue, client).await? {
                return Ok(());
            }
            follower = Follower::new(follower.cursor, Some(LOOK_EVERY));
            follower.await_change(client, None).await?;
        }
    }

    /// Brings rows from the queue up to date. Returns how many are not where they were to go.
    pub async fn catch_up(
        &mut self,
        rows: Vec<&mut TicketSummary>,
        client: &mut Client,
    ) -> anyhow::Result<usize> {
        let mut left = HashSet::new();
        for row in rows {
            let full = client.ticket(&row.id.to_string()).await?;
            left.extend((!self.tell(&full, is_revert(row))).then(|| row.id.clone()));
            let FullTicket { ticket, standing, .. } = full;
            (row.brief.status, row.brief.assignee, row.brief.standing, row.updated_at) =
                (ticket.status, ticket.assignee, standing, ticket.updated_at);
        }
        Ok(left.len())
    }

    /// Returns whether it is where it was to go.
    fn tell(&mut self, FullTicket { ticket, standing, .. }: &FullTicket, is_revert: bool) -> bool {
        let Some(work) = &standing.work else { return true };
        let (key, asked) = (&ticket.key, ticket.open_decisions().last());
        let is_for_pull = work.facts.share.as_ref().is_some_and(|share| share.land == LandBy::Pr);
        let (is_there, words) = match (work.state, &work.facts.landed, &work.waits_for) {
            (_, None, _) if is_revert => (true, "Reverted, and open again.".into()),
            (_, Some(commit), _) if !is_revert => (true, format!("Landed, at {commit:.10}.")),
            (Some(WorkState::Landed), None, _) => (true, "It has no change to land.".into()),
            (Some(WorkState::Failed | WorkState::Landed), ..) if let Some(asked) = asked => {
                (false, asked.question.clone())
            }
            // In a stack, each pull request waits for the one before.
            (Some(WorkState::Landing), _, Some(words)) if is_for_pull && !work.held => {
                (true, words.clone())
            }
            (.., Some(words)) => (false, words.clone()),
            (Some(WorkState::Landing), ..) if let Some(pull) = work.open_pull() => {
                (true, format!("It lands when {} is merged.", pull.url))
            }
            (Some(WorkState::ReadyForReview), ..) if let Some(pull) = work.closed_pull() => {
                (false, format!("{} was closed, so it is in review again.", pull.url))
            }
            (Some(WorkState::Landing), ..) => {
                (false, "It is still in the queue, and lands in its turn.".into())
            }
            (Some(WorkState::Checking | WorkState::ReadyForReview), ..) => (
                false,
                format!("It is not accepted as it is now. `kanban show {key}` has its work."),
            ),
            _ if let Some(said) = ticket.comments.last() => (
                false,
                format!(
                    "It is in {}. {}",
                    ticket.status,
                    text::clip(&text::one_line(&said.body), 300)
                ),
            ),
            _ => (false, format!("It is in {}; `kanban show {key}` says why.", ticket.status)),
        };
        let line = format!("{key}: {words}");
        if self.told.insert(line.clone()) {
            output::remark(line);
        }
        is_there || work.facts.head.is_none() && work.state.is_none()
    }
}

fn work_of(row: &TicketSummary) -> Option<&WorkView> {
    row.brief.standing.work.as_deref()
}

fn is_revert(row: &TicketSummary) -> bool {
    work_of(row).is_some_and(|work| work.reverting)
}
