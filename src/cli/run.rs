//! `kanban run`

use std::ffi::OsString;
use std::time::Duration;

use clap::value_parser;

use super::input::gate_flags::GateFlags;
use super::input::narrowing::Narrowing;
use super::print::aligned_text::{self, Cell};
use super::print::output;
use super::print::run_lines::RunLines;
use crate::client::Target;
use crate::runner::{self, MOST_AGENTS, Orders, Program, Run, RunSettings};
use crate::text::{duration, printable};
use crate::{setup, tokens};

#[derive(clap::Args)]
pub struct Options {
    /// claude, codex, or a profile of kanban.yaml. For any other, put its command after -- [default: run.agent]
    agent: Option<String>,
    /// The agent's command, or further flags for claude or codex
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    /// How many agents work at once [default: run.agents, or 1]
    #[arg(long, value_parser = value_parser!(u8).range(1..=i64::from(MOST_AGENTS)))]
    agents: Option<u8>,
    #[command(flatten)]
    narrowing: Narrowing,
    /// Start a ticket only when its blockers are done, and not already when they are in review
    #[arg(long)]
    no_stack: bool,
    /// What work is built on [default: run.base, or the current branch]
    #[arg(long, value_name = "BRANCH", conflicts_with = "no_worktree")]
    base: Option<String>,
    /// Run one agent at a time, in the project's own folder
    #[arg(long, conflicts_with = "GateFlags")]
    no_worktree: bool,
    /// Stop an agent after this long [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = duration::flag)]
    timeout: Option<Duration>,
    /// Stop an agent this long after its hand-in [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = duration::flag)]
    linger: Option<Duration>,
    /// How often to try a ticket before a person is asked [default: 3]
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    attempts: Option<u32>,
    /// The pause after a first failed attempt. It doubles each time, up to five minutes [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration::flag)]
    pause: Option<Duration>,
    /// End when nothing is running or ready
    #[arg(long)]
    once: bool,
    /// Show what would start now, and start nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    gate: GateFlags,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    tokens::expect_no_attempt("run")?;
    let project = target.project()?;
    let stored = RunSettings::of(&project.root)?;
    let program = Program::find(stored.profile(options.agent.as_deref(), options.command)?)?;
    output::warnings(&[stored.warnings, setup::leftover_grants(&project.checkout)].concat());
    let mut agents = options.agents.or(stored.agents.filter(|_| !options.no_worktree)).unwrap_or(1);
    if let Some((limit, allowed)) = runner::make_room(agents) {
        output::warnings(&[format!(
            "the limit of {limit} open files allows {allowed} agents at once, not {agents}; raise it with `ulimit -n`"
        )]);
        agents = allowed;
    }
    let orders = Orders {
        agents,
        route: options.narrowing.route(!options.no_stack),
        base: options.base.or(stored.base),
        overrides: options.gate.overrides(),
        no_worktree: options.no_worktree,
        timeout: options.timeout.or(stored.timeout).unwrap_or(Duration::from_secs(3600)),
        attempts: options.attempts.or(stored.attempts).unwrap_or(3),
        pause: options.pause.or(stored.pause).unwrap_or(Duration::from_secs(10)),
        linger: options.linger.or(stored.linger).unwrap_or(Duration::from_secs(30)),
        once: options.once,
    };
    let run = Run::open(orders, program, target).await?;
    if options.dry_run {
        preview(&run, agents.into()).await
    } else {
        run.work(Box::new(RunLines::new(agents.into()))).await
    }
}

async fn preview(run: &Run, agents: usize) -> anyhow::Result<()> {
    let upcoming = run.upcoming().await?;
    run.about_base().iter().try_for_each(|line| output::line(printable::line(line)))?;
    if upcoming.is_empty() {
        let reasons = run.explain_idleness().await?;
        return Ok(reasons.iter().try_for_each(|line| output::line(printable::line(line)))?);
    }
    printable::remark(format_args!("Would run {} on:", run.program.path.display()));
    let lines = upcoming.iter().enumerate().map(|(place, (order, branch))| {
        let when = if place < agents { "now" } else { "next" };
        [when, &order.key, branch.as_deref().unwrap_or("in place"), &order.title]
            .map(Cell::new)
            .into()
    });
    Ok(aligned_text::print_fitted(lines.collect(), 3)?)
}
