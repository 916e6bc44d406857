//! `kanban land` and `kanban revert`

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{io, thread};

use tokio::time::sleep;

use super::following::{self, Following, Progress};
use super::input::fields;
use super::input::writing::Writing;
use super::print::{aligned_text, output, rows};
use super::shown::Heads;
use crate::api::inbox::GetInbox;
use crate::api::work::GetQueue;
use crate::board::reads::landing::QueueEntry;
use crate::board::rules::landing::{Land, Revert};
use crate::board::rules::verdicts::Verdict;
use crate::client::{Client, Target};
use crate::runner::gate::{Gate, Overrides};
use crate::tokens;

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
    /// As the board starts it: only find out which work a reset of the base has taken out
    #[arg(long, hide = true)]
    losses: bool,
}

#[derive(clap::Args)]
#[command(after_help = "\
The reverse of its latest landing goes through the same queue and check. The next agent then
starts from the base, with your reason. If the revert conflicts or fails the check, the base
stays as it is.

Examples:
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
    let gate = || Gate::new(target, Overrides::default(), None);
    if options.background {
        return in_background(gate()?).await;
    }
    if target.url.is_none() {
        gate()?.look_for_losses().await?;
    }
    if options.losses {
        return Ok(());
    }
    if let Ok(gate) = gate() {
        // The queue says what is wrong with the settings or the remote.
        gate.look_for_losses_afar().await.ok();
    }
    let _attendance = options.following.attend(target);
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
    let _attendance = options.following.attend(target);
    let revert =
        |id| Revert { verdict: Verdict { id, ..Verdict::default() }, comment: reason.clone() };
    let written = options.writing.send_each(&[options.ticket], revert, &mut client).await?;
    options.following.conclude(written, &options.writing, client, target).await
}

async fn whole_queue(mut client: Client, target: &Target, as_json: bool) -> anyhow::Result<()> {
    let gate = Gate::new(target, Overrides::default(), None)?;
    let inbox = client.call(&GetInbox { limit: Some(0), ..GetInbox::default() }).await?;
    anyhow::ensure!(
        inbox.missing.is_none(),
        "board.json lacks answered writes, so nothing lands; see `kanban recover`"
    );
    let mut queued = inbox.tickets.landing.tickets;
    let mut progress = Progress::of(queued.iter());
    if queued.is_empty() && inbox.tickets.checking.total == 0 {
        output::remark("Nothing is queued.");
    } else {
        let watching = progress.follow(&mut client, async |_, _| Ok(gate.is_at_rest().await?));
        in_foreground(&gate, gate.clone().attend(), watching).await?;
    }
    let left = progress.catch_up(queued.iter_mut().collect(), &mut client).await?;
    if as_json {
        output::json(&queued)?;
    } else {
        aligned_text::print_fitted(
            queued.iter().map(|row| rows::cells(&row.brief)).collect(),
            rows::TITLE,
        )?;
    }
    following::expect_none(left)
}

/// Does `duty`, and tells of the gate's steps, until `watching` ends or Ctrl+C.
pub async fn in_foreground(
    gate: &Arc<Gate>,
    duty: impl Future<Output = ()>,
    watching: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<()> {
    gate.listen()?;
    gate.about_flags().into_iter().for_each(output::remark);
    let mut steps = gate.steps.subscribe();
    let telling = async {
        loop {
            steps.recv().await.map(output::remark).ok();
        }
    };
    let until_over = async {
        let _stop = gate.stopping.drop_guard_ref();
        tokio::select! {
            biased;
            () = telling => Ok(()),
            outcome = watching => outcome,
            () = gate.stopping.cancelled() => Ok(()),
        }
    };
    tokio::join!(until_over, duty).0
}

async fn in_background(gate: Arc<Gate>) -> anyhow::Result<()> {
    gate.is_in_background.store(true, Ordering::Relaxed);
    let stopping = gate.stopping.clone();
    thread::spawn(move || {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        stopping.cancel();
    });
    gate.listen()?;
    let waits_for_others =
        |entry: &QueueEntry| !entry.is_ready && !entry.is_withdrawn && entry.moving.is_none();
    let watching = async {
        // The whole of it, since a run that it leaves work to may go.
        while !gate
            .board
            .call(&GetQueue::default())
            .await
            .is_ok_and(|queue| queue.checks.iter().chain(&queue.landings).all(waits_for_others))
        {
            sleep(BACKGROUND_LOOK_EVERY).await;
        }
        gate.stopping.cancel();
    };
    tokio::join!(gate.stopping.run_until_cancelled(watching), gate.clone().attend());
    Ok(())
}
