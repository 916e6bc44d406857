//! Seeing queued work into the base, for `kanban accept`, `land` and `revert`.

use std::time::Duration;

use anyhow::ensure;
use itertools::Itertools;

use super::input::writing::Writing;
use super::print::output;
use crate::api::Written;
use crate::api::batch::{BatchReply, CallResult};
use crate::api::inbox::GetInbox;
use crate::api::work::GetQueue;
use crate::board::Id;
use crate::board::reads::view::{FullTicket, TicketSummary};
use crate::board::reads::work::WorkState;
use crate::client::{Client, Target};

const LOOK_EVERY: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Following {
    /// Return once it is queued, and leave landing to the board
    #[arg(long)]
    no_wait: bool,
}

impl Following {
    /// Prints the tickets' rows once nothing more will come of waiting. Fails unless all have landed.
    pub async fn conclude(
        &self,
        mut written: Written<BatchReply>,
        writing: &Writing,
        mut client: Client,
        target: &Target,
    ) -> anyhow::Result<()> {
        let rows = written.reply.results.iter_mut().filter_map(|result| match result {
            CallResult::Ticket(row) => Some(&mut **row),
            CallResult::Parts { .. } => None,
        });
        let is_queued = |row: &&mut TicketSummary| {
            row.brief.standing.work.as_ref().is_some_and(|work| work.accepted_by.is_some())
        };
        let queued = rows.filter(is_queued).filter(|_| !self.no_wait).collect_vec();
        if !queued.is_empty() {
            wait_for(&queued.iter().map(|row| row.id.clone()).collect_vec(), &mut client, target)
                .await?;
        }
        let mut left = Vec::new();
        for row in queued {
            let full = client.ticket(&row.id.to_string()).await?;
            left.extend(catch_up(row, full));
        }
        writing.print_batch(&written)?;
        expect_none(left)
    }
}

pub fn expect_none(left: Vec<String>) -> anyhow::Result<()> {
    let left = left.into_iter().unique().collect_vec();
    left.iter().for_each(output::remark);
    ensure!(
        left.is_empty(),
        "{} not land",
        if left.len() == 1 { "1 ticket did".into() } else { format!("{} tickets did", left.len()) }
    );
    Ok(())
}

/// Brings a row from the queue up to date. Returns why it is not where it was to go, if it is not.
pub fn catch_up(row: &mut TicketSummary, full: FullTicket) -> Option<String> {
    let why = shortfall(&full, row.brief.standing.work.as_ref().is_some_and(|work| work.reverting));
    let FullTicket { ticket, standing, .. } = full;
    (row.brief.status, row.brief.assignee, row.brief.standing, row.updated_at) =
        (ticket.status, ticket.assignee, standing, ticket.updated_at);
    why
}

fn shortfall(FullTicket { ticket, standing, .. }: &FullTicket, is_revert: bool) -> Option<String> {
    let work = standing.work.as_ref()?;
    let is_there = if is_revert {
        work.facts.landed.is_none()
    } else {
        work.accepted_by.is_none() && matches!(work.state, None | Some(WorkState::Landed))
    };
    let why = match (&work.waits_for, ticket.open_decisions().last(), work.state) {
        (_, Some(asked), Some(WorkState::Failed | WorkState::Landed)) => asked.question.clone(),
        (Some(words), ..) => words.clone(),
        (None, _, Some(WorkState::Landing)) => {
            "It is still in the queue, and lands in its turn.".into()
        }
        _ => format!(
            "It has left the queue, and is in {}; `kanban show {}` says why.",
            ticket.status, ticket.key
        ),
    };
    (!is_there).then(|| format!("{}: {why}", ticket.key))
}

/// This process lands them, unless another is landing already, or the board is elsewhere.
async fn wait_for(tickets: &[Id], client: &mut Client, target: &Target) -> anyhow::Result<()> {
    let is_remote = target.url.is_some();
    let mut is_over = async || {
        let queue = client.call(&GetQueue {}).await?;
        let advancing = queue.advancing();
        let is_abandoned =
            is_remote && client.call(&GetInbox { limit: Some(1) }).await?.tickets.unattended;
        Ok(is_abandoned || tickets.iter().all(|id| !advancing.contains(id)))
    };
    #[cfg(unix)]
    if !is_remote {
        use crate::runner::gate::{Duty, Gate, Overrides};
        let gate = Gate::new(target, Overrides::default(), None)?;
        return super::land::in_foreground(&gate, gate.clone().keep(Duty::Landing), is_over).await;
    }
    while !is_over().await? {
        tokio::time::sleep(LOOK_EVERY).await;
    }
    Ok(())
}
