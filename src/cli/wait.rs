//! `kanban wait`

use std::time::Duration;

use itertools::Itertools;
use serde_json::Value;

use super::input::narrowing::Narrowing;
use super::print::aligned_text::Cell;
use super::print::{aligned_text, output};
use crate::agent::wait::{self, Awaited, WakeCause};
use crate::api::activity::Feed;
use crate::api::activity::FeedReply;
use crate::board::EventKind;
use crate::board::reads::feed::FeedEntry;
use crate::board::ticket::{Activity, Change};
use crate::client::Client;
use crate::client::Follower;
use crate::client::Target;
use crate::error::{Code, Error};
use crate::text::duration;
use crate::text::{given, one_line, printable};

const DETAIL_WIDTH: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "\
--until change prints up to 100 entries and the next cursor, and at the deadline fails with
WAIT_TIMEOUT. Reordering a column and changing the settings do not count. The other two
print IDLE_TIMEOUT and what is held back, and exit with 0. --timeout 0 only looks. The wait
carries on through a restart of the board.

  --until change --json   the reply of activity::feed
  otherwise               {reason: ready|sent_back|comment, ticket, news?, cursor}
  at the deadline         {code: IDLE_TIMEOUT, ticket: null, stuck, held_back, full?, cursor}")]
pub struct Options {
    /// A cursor from `kanban progress` or an earlier wait: changes since then count [default: now]
    #[arg(long, value_name = "CURSOR")]
    after: Option<String>,
    /// What to wait for
    #[arg(long, value_enum, ignore_case = true, default_value_t = Until::Change)]
    until: Until,
    /// Who waits: tickets assigned to this actor are ready too
    #[arg(long, env = "KANBAN_ACTOR")]
    actor: Option<String>,
    #[command(flatten)]
    narrowing: Narrowing,
    /// Count a blocker in review as met
    #[arg(long)]
    stack: bool,
    /// Give up after this long [default: never]
    #[arg(long, value_name = "TIME", value_parser = duration::flag)]
    timeout: Option<Duration>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Until {
    /// Any new activity, or an edit of the board's file
    Change,
    /// A ticket that can be claimed; it is named, and not claimed
    Task,
    /// That, or a ticket of the actor's being sent back or commented on by another
    Work,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    // The feed would read a blank one, as from an unset shell variable, as its very beginning.
    if options.after.as_ref().is_some_and(|cursor| cursor.trim().is_empty()) {
        let message = "invalid cursor: --after is empty; take one from `kanban progress`";
        return Err(Error::new(Code::CursorInvalid, message).into());
    }
    if options.until == Until::Change
        && (options.stack || options.narrowing != Narrowing::default())
    {
        let message = "--label, --exclude-label, --parent, --release, --in-project and --stack need --until task or work";
        return Err(Error::invalid(message).into());
    }
    if options.until == Until::Work && given(&options.actor).is_none() {
        return Err(Error::invalid("--until work needs --actor, or KANBAN_ACTOR").into());
    }
    let follower = Follower::new(options.after.clone(), options.timeout);
    let client = Client::connect(target).await?;
    if options.until == Until::Change {
        return until_change(client, follower, &options).await;
    }
    let Options { actor, narrowing, stack, until, after, json, .. } = options;
    let awaited =
        Awaited { actor, route: narrowing.route(stack), heeds_own: until == Until::Work, after };
    let wake = wait::wait(client, follower, &awaited).await?;
    if json {
        return Ok(output::json(&wake)?);
    }
    let cursor =
        wake.cursor.filter(|_| awaited.heeds_own).map(|cursor| format!("Cursor: {cursor}"));
    let mut lines = wake_lines(&wake.cause).into_iter().chain(cursor);
    Ok(lines.try_for_each(|line| output::line(printable::line(&line)))?)
}

fn wake_lines(cause: &WakeCause) -> Vec<String> {
    match cause {
        WakeCause::Ready { ticket, .. } => {
            vec![format!("{} is ready: {}", ticket.brief().key, ticket.brief().title)]
        }
        WakeCause::CalledBack { news, .. } => news.iter().map(ToString::to_string).collect(),
        WakeCause::Idle { code, stuck, held_back, full, .. } => {
            [format!("{code}: no ticket became ready in time")]
                .into_iter()
                .chain(full.iter().map(ToString::to_string))
                .chain(held_back.iter().map(ToString::to_string))
                .chain(stuck.iter().map(ToString::to_string))
                .collect()
        }
    }
}

async fn until_change(
    mut client: Client,
    mut follower: Follower,
    options: &Options,
) -> anyhow::Result<()> {
    if follower.cursor.is_none() {
        follower.catch_up(&mut client).await?;
    }
    loop {
        let news = follower.next(&mut client, Feed::default()).await?;
        if news.reset || !news.activity.is_empty() {
            let printed =
                if options.json { output::json(&news) } else { aligned_text::print(lines(&news)) };
            return Ok(printed?);
        }
        if follower.is_due() {
            let message =
                format!("the board did not change in time; wait on with --after {}", news.cursor);
            return Err(Error::new(Code::WaitTimeout, message).into());
        }
    }
}

fn lines(news: &FeedReply) -> Vec<Vec<Cell>> {
    let entries = news.activity.iter().map(|entry| {
        let Activity { kind, actor, .. } = &entry.activity;
        let cells = [&entry.ticket_key, &kind.to_string(), actor, &detail(entry)];
        cells.map(|text| Cell::new(text).within(DETAIL_WIDTH)).into()
    });
    let remarks = [
        news.reset.then(|| "The board's file was edited; `kanban progress` shows it now.".into()),
        news.more.then(|| "More has happened; wait again after this cursor.".into()),
        Some(format!("Cursor: {}", news.cursor)),
    ];
    entries.chain(remarks.into_iter().flatten().map(|text: String| vec![Cell::new(text)])).collect()
}

fn detail(entry: &FeedEntry) -> String {
    match (&entry.body, &entry.activity.changes) {
        (Some(body), _) => one_line(body),
        (None, Some(changes)) if entry.activity.kind != EventKind::Created => {
            let each = changes.iter().map(|Change { field, to, .. }| match to {
                Value::Array(_) | Value::Object(_) => field.to_string(),
                _ => format!("{field}={to}"),
            });
            each.format(", ").to_string()
        }
        _ => entry.ticket_title.clone(),
    }
}
