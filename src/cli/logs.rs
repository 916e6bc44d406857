//! `kanban logs`

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use itertools::Itertools;
use same_file::Handle;
use serde_json::{Value, json};

use super::print::output;
use crate::api::attempt;
use crate::api::ticket::Get;
use crate::board::Id;
use crate::board::reads::work::WorkState;
use crate::board::work::Attempt;
use crate::client::{Client, Target};
use crate::logs::transcript::{Step, StepKind, read_after};
use crate::logs::{TicketLogs, older_part};
use crate::runner::Places;
use crate::text::printable;

const LOOK_EVERY: Duration = Duration::from_millis(200);
/// Of a tool's output and of an edit.
const SHOWN_LINES: usize = 12;

#[derive(clap::Args)]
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
    let root = target.project()?.root;
    let mut client = Client::connect(target).await?;
    let ticket = client.ticket(&options.ticket).await?.ticket;
    let logs = TicketLogs::of(&root, &ticket.id, &ticket.key);
    let mut earlier = logs.plain_logs().map(|path| PlainLog::new(path, "output"));
    let mut checks = PlainLog::new(Places::of(&root).check_log(&ticket.id), "check");
    let list = attempt::List { ticket_id: ticket.id.to_string() };
    let attempts = client.call(&list).await?.attempts;
    ensure!(
        attempts.iter().any(|attempt| logs.transcript(attempt.started_at).exists())
            || earlier.iter().chain([&checks]).any(|log| log.path.exists())
            || options.follow && is_running(&mut client, &ticket.id).await?,
        "{} has no log: `kanban run` has started no agent on it here",
        ticket.key
    );
    earlier.iter_mut().try_for_each(|log| log.print_new(&options))?;
    let mut printed = HashMap::<Id, u64>::new();
    loop {
        let is_last = !options.follow || !is_running(&mut client, &ticket.id).await?;
        for attempt in client.call(&list).await?.attempts {
            print_new(&logs.transcript(attempt.started_at), &attempt, &mut printed, &options)?;
        }
        checks.print_new(&options)?;
        if is_last {
            return Ok(());
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

async fn is_running(client: &mut Client, ticket: &Id) -> anyhow::Result<bool> {
    let work = client.call(&Get::without_thread(ticket.to_string())).await?.full.standing.work;
    Ok(work
        .is_some_and(|work| matches!(work.state, Some(WorkState::Running | WorkState::Checking))))
}

/// `printed` has the number of each attempt's last event that was.
fn print_new(
    file: &Path,
    attempt: &Attempt,
    printed: &mut HashMap<Id, u64>,
    options: &Options,
) -> io::Result<()> {
    if !file.exists() {
        return Ok(());
    }
    if !printed.contains_key(&attempt.id) && !options.json {
        output::line(printable::line(&format!("--- {} {}", attempt.started_at, attempt.actor)))?;
    }
    let last = printed.entry(attempt.id.clone()).or_default();
    for event in read_after(file, *last)? {
        let dropped = event.n - std::mem::replace(last, event.n) - 1;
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
        BufReader::new(rest).split(b'\n').try_for_each(|line| {
            let text = String::from_utf8_lossy(&line?).into_owned();
            if options.json {
                print_json(&json!({ "type": self.kind, "text": text }))
            } else {
                print_text(&text)
            }
        })
    }
}
