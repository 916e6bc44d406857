//! `kanban land` and `kanban revert`

use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use tokio::time::sleep;

use super::following::{self, Following};
use super::input::fields;
use super::input::writing::Writing;
use super::print::{aligned_text, output, rows};
use super::shown::Heads;
use crate::api::inbox::GetInbox;
use crate::board::reads::landing::QueueEntry;
use crate::board::rules::landing::{Land, Revert};
use crate::board::rules::verdicts::Verdict;
use crate::client::{Client, Target};
use crate::runner::gate::{Gate, Overrides};
use crate::runner::tend_once;
use crate::tokens;

const LOOK_EVERY: Duration = Duration::from_millis(100);
/// A run or a waiting command goes first: it has the person's environment, and shows its progress.
const HEAD_START: Duration = Duration::from_millis(300);
const BACKGROUND_LOOK_EVERY: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kanban land
  kanban land 7")]
pub struct Options {
    /// Tickets that are done and not in the base. With none, all that is queued
    #[arg(value_name = "TICKET")]
    tickets: Vec<String>,
    #[command(flatten)]
    following: Following,
    #[command(flatten)]
    writing: Writing,
    /// As the board starts it: it stays while anything is held up, and ends when stdin closes
    #[arg(long, hide = true)]
    background: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kanban revert 7 'It drops the last row of each export.'")]
pub struct RevertOptions {
    /// A key or a number
    ticket: String,
    /// What is wrong with it; - reads stdin
    #[arg(allow_hyphen_values = true)]
    reason: String,
    #[command(flatten)]
    following: Following,
    #[command(flatten)]
    writing: Writing,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    tokens::expect_no_attempt("land")?;
    if options.background {
        return in_background(Gate::new(target, Overrides::default(), None)?).await;
    }
    let mut client = Client::connect(target).await?;
    if options.tickets.is_empty() {
        return whole_queue(client, target, options.writing.json).await;
    }
    let heads = Heads::of(&options.tickets, &mut client).await;
    let written = options
        .writing
        .send_each(&options.tickets, |id| Land { verdict: heads.verdict(id) }, &mut client)
        .await?;
    heads.forget(&client);
    options.following.conclude(written, &options.writing, client, target).await
}

pub async fn revert(options: RevertOptions, target: &Target) -> anyhow::Result<()> {
    let (reason, mut client) = (fields::text(&options.reason)?, Client::connect(target).await?);
    let revert =
        |id| Revert { verdict: Verdict { id, ..Verdict::default() }, comment: reason.clone() };
    let written = options.writing.send_each(&[options.ticket], revert, &mut client).await?;
    options.following.conclude(written, &options.writing, client, target).await
}

async fn whole_queue(mut client: Client, target: &Target, as_json: bool) -> anyhow::Result<()> {
    let gate = Gate::new(target, Overrides::default(), None)?;
    let inbox = client.call(&GetInbox { limit: Some(0) }).await?;
    anyhow::ensure!(
        inbox.missing.is_none(),
        "board.json lacks answered writes, so nothing lands; see `kanban recover`"
    );
    let queued = inbox.tickets.landing.tickets;
    if queued.is_empty() && inbox.tickets.checking.total == 0 {
        output::remark("Nothing is queued.");
    } else {
        in_foreground(&gate, gate.clone().attend(), async || Ok(gate.is_at_rest().await?)).await?;
    }
    let (mut now, mut left) = (Vec::new(), Vec::new());
    for mut row in queued {
        let full = client.ticket(&row.id.to_string()).await?;
        left.extend(following::catch_up(&mut row, full));
        now.push(row);
    }
    if as_json {
        output::json(&now)?;
    } else {
        aligned_text::print_fitted(
            now.iter().map(|row| rows::cells(&row.brief)).collect(),
            rows::TITLE,
        )?;
    }
    following::expect_none(left)
}

/// Tells what the gate does in `duty`, until `is_over` or Ctrl+C.
pub async fn in_foreground(
    gate: &Arc<Gate>,
    duty: impl Future<Output = ()>,
    mut is_over: impl AsyncFnMut() -> anyhow::Result<bool>,
) -> anyhow::Result<()> {
    gate.listen()?;
    let (_attendance, mut lines, mut changes) =
        (gate.project.attend(), gate.lines.subscribe(), gate.changes.subscribe());
    let watching = async {
        let _stop = gate.stopping.drop_guard_ref();
        while !gate.stopping.is_cancelled() && !is_over().await? {
            tokio::select! {
                Ok(line) = lines.recv() => output::remark(line),
                Ok(()) = changes.changed() => {}
                () = sleep(LOOK_EVERY) => {}
            }
        }
        Ok(())
    };
    let (outcome, ()) = tokio::join!(watching, duty);
    std::iter::from_fn(|| lines.try_recv().ok()).for_each(output::remark);
    outcome
}

async fn in_background(gate: Arc<Gate>) -> anyhow::Result<()> {
    let stopping = gate.stopping.clone();
    thread::spawn(move || {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        stopping.cancel();
    });
    gate.stopping.run_until_cancelled(sleep(HEAD_START)).await;
    gate.listen()?;
    let has_nothing_left = async || {
        let waits_for_others = |entry: &QueueEntry| !entry.is_ready && entry.moving.is_none();
        gate.queue()
            .await
            .is_ok_and(|queue| queue.checks.iter().chain(&queue.landings).all(waits_for_others))
    };
    let watching = async {
        // What has landed may conflict with work in review, and that look may find more to check.
        loop {
            if has_nothing_left().await {
                tend_once(&gate).await.ok();
                if has_nothing_left().await {
                    break;
                }
            }
            sleep(BACKGROUND_LOOK_EVERY).await;
        }
        gate.stopping.cancel();
    };
    tokio::join!(gate.stopping.run_until_cancelled(watching), gate.clone().attend());
    Ok(())
}
