//! `kanban plan`

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::thread;

use anyhow::{Context, bail, ensure};
use tokio::sync::mpsc;

use super::input::fields;
use super::print::aligned_text::{FAINT, KEY, STRONG};
use super::print::output;
use super::print::page::{PLAIN, Page};
use super::{answer, inbox};
use crate::api::ticket::List;
use crate::board::Id;
use crate::board::reads::sort::Sort;
use crate::board::rules::create::NewTicket;
use crate::board::work::Ending;
use crate::client::{Client, Follower, Target};
use crate::runner::{Run, RunSettings};
use crate::text::printable;
use crate::{text, tokens};

const LONGEST_TITLE: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "\
The goal becomes a draft ticket. The agent reads a copy of the base, and proposes children
with their conditions and blockers; if it has a question, the command waits. Nothing starts
until you accept the draft, and rejecting it cancels the children too. run.timeout bounds
the agent, and a run's budget does not.

Examples:
  kanban plan 'Guest checkout, with tests'
  kanban plan - < proposal.md
  kanban plan --ticket 7")]
pub struct Options {
    /// What is to be built; - reads stdin
    #[arg(required_unless_present = "ticket", allow_hyphen_values = true)]
    goal: Option<String>,
    /// In place of a goal: plan this draft, or go on with its plan after your comments
    #[arg(long, conflicts_with = "goal")]
    ticket: Option<String>,
    /// claude, codex, or a profile of kanban.yaml [default: run.agent]
    #[arg(long)]
    agent: Option<String>,
    /// The agent's command, or further flags for claude or codex
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    tokens::expect_no_attempt("plan")?;
    let goal = fields::optional_text(&options.goal)?;
    let stored = RunSettings::of(&target.project()?.root)?;
    let crew = stored.crew(options.agent.as_deref(), options.command)?;
    let run =
        Run::open(super::run::orders_of_planner(&stored, &crew), target).await?.for_planning()?;
    let mut client = Client::connect(target).await?;
    let name = match options.ticket {
        Some(name) => name,
        None => draft(goal.as_deref().unwrap_or_default(), &mut client).await?.to_string(),
    };
    let epic = client.ticket(&name).await?.ticket;
    let (key, again) = (&epic.key, format!("`kanban plan --ticket {}` goes on with it", epic.key));
    let mut typed = None;
    loop {
        tokio::select! {
            answered = see_answered(&epic.id, &mut typed, &mut client) => answered?,
            () = run.stopped() => bail!("{key} waits for an answer; {again}"),
        }
        output::remark(format_args!("{key}: Planning, with {}.", crew.routing.agent));
        let attempt = run
            .plan(&crew, &epic.id, |step| {
                output::remark(format_args!("  {}", printable::line(step)))
            })
            .await?;
        match attempt.ending {
            Some(Ending::Asked) => {}
            Some(Ending::HandedIn) => return print(&epic.id, &mut client).await,
            _ => bail!(
                "{key}: {} `kanban logs {key}` has its output, and {again}.",
                attempt.summary.unwrap_or_default()
            ),
        }
    }
}

async fn draft(goal: &str, client: &mut Client) -> anyhow::Result<Id> {
    ensure!(!goal.trim().is_empty(), "the goal is empty");
    let settings = client.info().await?.settings;
    let status =
        settings.columns.iter().map(|column| &column.id).find(|id| settings.holds_drafts(id));
    let status =
        status.context("a plan needs a column for drafts, to the left of the ready one")?;
    let first =
        text::one_line(goal.trim().lines().next().unwrap_or_default().trim_start_matches('#'));
    let title = if first.is_empty() {
        "A plan".into()
    } else {
        text::clip(&first, LONGEST_TITLE).into_owned()
    };
    let new = NewTicket {
        title,
        description: Some(goal.into()),
        status: Some(status.clone()),
        ..NewTicket::default()
    };
    Ok(client.call(&new).await?.reply.summary().context("the board returned no row")?.id.clone())
}

/// Returns once no question is open. An answer can be typed here, or given anywhere else.
async fn see_answered(
    epic: &Id,
    typed: &mut Option<mpsc::UnboundedReceiver<String>>,
    client: &mut Client,
) -> anyhow::Result<()> {
    let (mut follower, mut shown) = (Follower::new(None, None), None);
    loop {
        follower.catch_up(client).await?;
        let ticket = client.ticket(&epic.to_string()).await?.ticket;
        let Some(asked) = ticket.open_decisions().next() else { return Ok(()) };
        if shown.replace(asked.id.clone()).as_ref() != Some(&asked.id) {
            let mut page = Page::new();
            inbox::question(&mut page, 0, asked);
            let here = if io::stdin().is_terminal() { "here, " } else { "" };
            page.entry(
                "> ",
                FAINT,
                &format!("Answer {here}in the page, or with `kanban answer {}`.", ticket.key),
                FAINT,
            );
            page.print()?;
        }
        let lines = typed.get_or_insert_with(typed_lines);
        let line = tokio::select! {
            Some(line) = lines.recv() => line,
            changed = follower.await_change(client, Some(epic.to_string())) => changed.map(|()| String::new())?,
        };
        if !line.trim().is_empty()
            && let Err(refusal) = client.call(&answer::typed(asked, line)).await
        {
            output::remark(refusal);
        }
    }
}

fn typed_lines() -> mpsc::UnboundedReceiver<String> {
    let (sender, lines) = mpsc::unbounded_channel();
    if io::stdin().is_terminal() {
        thread::spawn(move || {
            io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
    }
    lines
}

async fn print(epic: &Id, client: &mut Client) -> anyhow::Result<()> {
    let (epic, mut children, mut page) =
        (client.ticket(&epic.to_string()).await?.ticket, List::default(), Page::new());
    (children.wanted.team.route.parent_id, children.wanted.sort) =
        (Some(epic.id.to_string()), Some(Sort::Key));
    page.entry(&format!("{}  ", epic.key), KEY, &epic.title, STRONG);
    for row in client.call(&children).await?.tickets {
        let child = client.ticket(&row.brief().key).await?;
        page.entry(&format!("  {}  ", child.ticket.key), KEY, &child.ticket.title, PLAIN);
        child
            .ticket
            .acceptance
            .iter()
            .for_each(|condition| page.entry("    [ ] ", FAINT, &condition.text, PLAIN));
        if !child.standing.blockers.is_empty() {
            page.entry("    after ", FAINT, &child.standing.blockers.join(", "), PLAIN);
        }
    }
    let advice = format!(
        "`kanban accept {0}` makes these ready. For changes, comment, and `kanban plan --ticket {0}`.",
        epic.key
    );
    page.entry("> ", FAINT, &advice, FAINT);
    Ok(page.print()?)
}
