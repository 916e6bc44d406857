//! `kanban run`

use std::ffi::OsString;
use std::time::Duration;

use clap::value_parser;

use super::input::narrowing::Narrowing;
use super::print::aligned_text::{self, Cell};
use super::print::output;
use super::print::run_lines::RunLines;
use crate::client::Target;
use crate::client::host::Host;
use crate::runner::{Orders, Program, Run};
use crate::text::{duration, printable};
use crate::{setup, tokens};

#[derive(clap::Args)]
pub struct Options {
    /// The agent to start. For any other, leave this out and put its command after --
    #[arg(value_enum, ignore_case = true)]
    preset: Option<Host>,
    /// The agent's command, or further flags for claude or codex
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    /// How many agents work at once
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(1..=64))]
    agents: u8,
    #[command(flatten)]
    narrowing: Narrowing,
    /// Start a ticket only when its blockers are done, and not already when they are in review
    #[arg(long)]
    no_stack: bool,
    /// What new branches start from [default: the current branch]
    #[arg(long, value_name = "BRANCH", conflicts_with = "no_worktree")]
    base: Option<String>,
    /// A shell command to run once in each new worktree, such as 'npm ci'
    #[arg(long, value_name = "COMMAND", conflicts_with = "no_worktree")]
    prepare: Option<String>,
    /// Run one agent at a time, in the project's own folder
    #[arg(long)]
    no_worktree: bool,
    /// Stop an agent after this long
    #[arg(long, value_name = "TIME", value_parser = duration::flag, default_value = "1h")]
    timeout: Duration,
    /// How often to try a ticket before a person is asked
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    attempts: u32,
    /// The pause after a first failed attempt. It doubles each time, up to five minutes
    #[arg(long, value_name = "TIME", value_parser = duration::flag, default_value = "10s")]
    pause: Duration,
    /// End when nothing is running or ready
    #[arg(long)]
    once: bool,
    /// Show what would start now, and start nothing
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    tokens::expect_no_attempt("run")?;
    let Options {
        preset,
        command,
        agents,
        narrowing,
        no_stack,
        base,
        prepare,
        no_worktree,
        timeout,
        attempts,
        pause,
        once,
        dry_run,
    } = options;
    let (agents, route) = (agents.into(), narrowing.route(!no_stack));
    let orders =
        Orders { agents, route, base, prepare, no_worktree, timeout, attempts, pause, once };
    output::warnings(&setup::leftover_grants(&target.project()?.checkout));
    let run = Run::open(orders, Program::find(preset, command)?, target).await?;
    if dry_run { preview(&run, agents).await } else { run.work(RunLines::new).await }
}

async fn preview(run: &Run, agents: usize) -> anyhow::Result<()> {
    let upcoming = run.upcoming().await?;
    if upcoming.is_empty() {
        let reasons = run.explain_idleness().await?;
        return Ok(reasons.iter().try_for_each(|line| output::line(printable::line(line)))?);
    }
    printable::remark(format_args!("Would run {} on:", run.program.path.display()));
    let lines = upcoming.iter().enumerate().map(|(place, (ticket, branch))| {
        let when = if place < agents { "now" } else { "next" };
        [when, &ticket.key, branch.as_deref().unwrap_or("in place"), &ticket.title]
            .map(Cell::new)
            .into()
    });
    Ok(aligned_text::print_fitted(lines.collect(), 3)?)
}
