//! `kanban logs`

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use itertools::Itertools;
use same_file::Handle;
use serde_json::{Value, json};

use super::print::output;
use crate::api::transcript::{GetOutput, GetTranscript, TranscriptPage};
use crate::api::{attempt, runner};
use crate::board::Id;
use crate::board::reads::view::FullTicket;
use crate::board::reads::work::WorkState;
use crate::board::work::Attempt;
use crate::client::{Client, Target};
use crate::logs::transcript::{Step, StepKind, TranscriptEvent, read_after};
use crate::logs::{TicketLogs, older_part};
use crate::settings::Role;
use crate::text::printable;

const LOOK_EVERY: Duration = Duration::from_millis(200);
const LOOK_FROM_AFAR_EVERY: Duration = Duration::from_secs(1);
/// Of a tool's output and of an edit.
const SHOWN_LINES: usize = 12;

#[derive(clap::Args)]
#[command(after_help = "\
The output of the checks follows the attempts; in JSON its lines have the type check.

A text over 8,000 bytes loses its middle. An attempt keeps its last 4 to 8 MiB, and a ticket
its last 20 attempts, with up to 24 MiB for the earlier ones.")]
pub struct Options {
    /// Its key, number or uuid
    ticket: String,
    /// Keep printing until the run has finished with the ticket
    #[arg(long, short)]
    follow: bool,
    /// Print all that is kept of each tool's output and each edit
    #[arg(long)]
    full: bool,
    /// Print each event as a line of JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let root = target.workplace()?.root;
    let mut client = Client::connect(target).await?;
    let ticket = client.ticket(&options.ticket).await?.ticket;
    let at_first =
        if options.follow { outlook(&mut client, &ticket.id).await? } else { Outlook::Over };
    if at_first == Outlook::Due {
        output::remark(format_args!("Waiting for an agent to start on {}.", ticket.key));
    }
    if target.is_afar(&root)? {
        return from_afar(&ticket.id, client, &options).await;
    }
    let logs = TicketLogs::of(&root, &ticket.id, &ticket.key);
    let mut earlier = logs.plain_logs().map(|path| PlainLog::new(path, "output"));
    let mut checks = PlainLog::new(logs.checks(), "check");
    let list = attempt::List { ticket_id: ticket.id.to_string() };
    let attempts = client.call(&list).await?.attempts;
    ensure!(
        attempts.iter().any(|attempt| logs.transcript(attempt.started_at).exists())
            || earlier.iter().chain([&checks]).any(|log| log.path.exists())
            || at_first != Outlook::Over,
        "{} has no log: `kanban run` has started no agent on it",
        ticket.key
    );
    earlier.iter_mut().try_for_each(|log| log.print_new(&options))?;
    let mut printed = HashMap::<Id, u64>::new();
    loop {
        let is_last = !options.follow || outlook(&mut client, &ticket.id).await? == Outlook::Over;
        for attempt in client.call(&list).await?.attempts {
            let after = printed.get(&attempt.id).copied().unwrap_or(0);
            let events = read_after(&logs.transcript(attempt.started_at), after)?;
            print_new(events, &attempt, &mut printed, &options)?;
        }
        checks.print_new(&options)?;
        if is_last {
            return Ok(());
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

/// The output of the checks comes at the end, since the board gets each once it is over.
async fn from_afar(ticket: &Id, mut client: Client, options: &Options) -> anyhow::Result<()> {
    let list = attempt::List { ticket_id: ticket.to_string() };
    let (mut printed, mut cursors) = (HashMap::new(), HashMap::new());
    loop {
        let is_last = !options.follow || outlook(&mut client, ticket).await? == Outlook::Over;
        for attempt in client.call(&list).await?.attempts {
            let mut has_more = true;
            while has_more {
                let (named, after) = (Some(attempt.id.to_string()), cursors.remove(&attempt.id));
                let request =
                    GetTranscript { ticket_id: ticket.to_string(), attempt: named, after };
                let TranscriptPage { events, cursor, more, .. } = client.call(&request).await?;
                print_new(events, &attempt, &mut printed, options)?;
                cursors.insert(attempt.id.clone(), cursor);
                has_more = more;
            }
        }
        if is_last {
            let lines = client.call(&GetOutput { id: ticket.clone() }).await?.lines;
            return Ok(lines.iter().try_for_each(|line| print_plain("check", line, options))?);
        }
        tokio::time::sleep(LOOK_FROM_AFAR_EVERY).await;
    }
}

#[derive(PartialEq)]
enum Outlook {
    AtWork,
    /// It is ready or was sent back, and a run is there that may take it.
    Due,
    Over,
}

async fn outlook(client: &mut Client, id: &Id) -> anyhow::Result<Outlook> {
    let FullTicket { ticket, standing, .. } = client.ticket(&id.to_string()).await?;
    let state = standing.work.as_ref().and_then(|work| work.state);
    if matches!(state, Some(WorkState::Running | WorkState::Checking)) {
        return Ok(Outlook::AtWork);
    }
    let settings = client.info().await?.settings;
    let is_in = |role| ticket.lane().is_some_and(|lane| settings.role(role) == Some(lane));
    let is_due = (is_in(Role::Ready) || is_in(Role::Active) && standing.work.is_some())
        && !standing.waiting
        && !client.call(&runner::List {}).await?.runs.runners.is_empty();
    Ok(if is_due { Outlook::Due } else { Outlook::Over })
}

/// `printed` has the number of each attempt's last event that was.
fn print_new(
    events: impl IntoIterator<Item = TranscriptEvent>,
    attempt: &Attempt,
    printed: &mut HashMap<Id, u64>,
    options: &Options,
) -> io::Result<()> {
    let last = printed.entry(attempt.id.clone()).or_default();
    let before = *last;
    for event in events.into_iter().filter(|event| event.n > before) {
        if *last == 0 && !options.json {
            let heading = format!("--- {} {}", attempt.started_at, attempt.actor);
            output::line(printable::line(&heading))?;
        }
        let dropped = event.n.saturating_sub(std::mem::replace(last, event.n) + 1);
        if options.json {
            let mut fields = json!(event);
            fields["attempt"] = json!(attempt.id);
            print_json(&fields)?;
            continue;
        }
        if dropped > 0 {
            output::line(format!("* {dropped} earlier events are no longer kept."))?;
        }
        lines(&event.step, options.full).iter().try_for_each(|line| print_text(line))?;
    }
    Ok(())
}

fn lines(step: &Step, is_full: bool) -> Vec<String> {
    let indented = |text: &str| {
        let mut lines = text.lines().map(|line| format!("    {line}")).collect_vec();
        if !is_full && lines.len() > SHOWN_LINES + 1 {
            let (start, count) = (SHOWN_LINES / 3, lines.len() - SHOWN_LINES);
            lines.splice(start..start + count, [format!("    … {count} more lines, with --full")]);
        }
        lines
    };
    match step.kind {
        StepKind::Result => {
            [indented(&step.text), Vec::from_iter(step.failed.then(|| "    ! Failed".into()))]
                .concat()
        }
        _ => {
            let diff = indented(step.diff.as_deref().unwrap_or_default());
            step.words(&step.text).split('\n').map_into().chain(diff).collect()
        }
    }
}

fn print_plain(kind: &str, text: &str, options: &Options) -> io::Result<()> {
    if options.json { print_json(&json!({ "type": kind, "text": text })) } else { print_text(text) }
}

fn print_text(line: &str) -> io::Result<()> {
    output::line(line.split('\t').map(printable::line).join("\t"))
}

fn print_json(event: &Value) -> io::Result<()> {
    output::line(printable::compact_json(event))
}

/// A log of plain text, which may be growing.
struct PlainLog {
    path: PathBuf,
    /// The type of its lines as events.
    kind: &'static str,
    part: Option<Handle>,
}

impl PlainLog {
    fn new(path: PathBuf, kind: &'static str) -> Self {
        Self { path, kind, part: None }
    }

    fn print_new(&mut self, options: &Options) -> io::Result<()> {
        let Ok(newest) = Handle::from_path(&self.path) else { return Ok(()) };
        let before = match self.part.take() {
            None => Handle::from_path(older_part(&self.path)).ok(),
            known => known,
        };
        before.iter().try_for_each(|part| self.print(part.as_file(), options))?;
        let part = before.filter(|part| *part == newest).unwrap_or(newest);
        self.print(part.as_file(), options)?;
        self.part = Some(part);
        Ok(())
    }

    fn print(&self, rest: &File, options: &Options) -> io::Result<()> {
        let mut lines = BufReader::new(rest).split(b'\n');
        lines.try_for_each(|line| print_plain(self.kind, &String::from_utf8_lossy(&line?), options))
    }
}
