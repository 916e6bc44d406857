//! `kanban run`

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use clap::value_parser;

use super::detached_run;
use super::input::budget_flags::BudgetFlags;
use super::input::gate_flags::GateFlags;
use super::input::narrowing::Narrowing;
use super::print::aligned_text::{self, Cell};
use super::print::output;
use super::print::run_lines::RunLines;
use crate::api::work::RoutedOrder;
use crate::board::budget::Budget;
use crate::board::review::Acceptor;
use crate::client::Target;
use crate::runner::{self, Crew, MOST_AGENTS, Orders, Places, Run, RunSettings};
use crate::text::{duration, printable};
use crate::{setup, tokens};

const USUAL_PATIENCE: Duration = Duration::from_secs(300);
const USUAL_TIMEOUT: Duration = Duration::from_secs(3600);

#[derive(clap::Args)]
#[command(after_help = "\
Most flags override the setting of the same name under run: in kanban.yaml. Those for
checking and landing also hold for what you accept later, until the next run or until you
change that setting.

Claude Code gets the flags after -- as they are, and --settings is laid over the run's own.
Flags that choose its streams, its session or its folder are refused. Codex takes --model,
-c, --enable, --disable, --strict-config, --sandbox, --add-dir, --ephemeral,
--approve-for-me and its two --dangerously-bypass flags. It ignores --json, --color,
--full-auto and --skip-git-repo-check, and the rest are refused.

--detach refuses while this clone has a run, since each has a budget of its own. It writes
to .kanban/run.log, which is emptied at 1 MiB. With --once, a run waits for a usage limit to
reset, and exits with 1 if only a login is missing.

Examples:
  kanban run claude --agents 3 --budget-usd 20 --detach
  kanban run claude -- --model haiku --allowedTools 'WebFetch(domain:docs.rs)'
  kanban run codex -- -c sandbox_workspace_write.network_access=true
  kanban run -- ./my-agent.sh
  kanban run --stop --drain")]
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
    /// The agent to which green work goes first: claude, codex, a profile, or none [default: run.reviewer]
    #[arg(long, value_name = "AGENT", conflicts_with = "no_worktree")]
    reviewer: Option<String>,
    /// Whose word is enough for routine work to land [default: run.accept, or person]
    #[arg(long, value_name = "WHO", conflicts_with = "no_worktree")]
    accept: Option<Acceptor>,
    /// Run one agent at a time, in the project's own folder
    #[arg(long, conflicts_with = "GateFlags")]
    no_worktree: bool,
    /// Stop an agent after this long [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = duration::flag)]
    timeout: Option<Duration>,
    /// Stop an agent this long after its hand-in [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = duration::flag)]
    linger: Option<Duration>,
    /// How long an agent keeps its slot while it waits for a permission [default: 5m]
    #[arg(long, value_name = "TIME", value_parser = duration::flag)]
    patience: Option<Duration>,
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
    /// Go on in the background, also after this terminal is closed
    #[arg(long, conflicts_with = "dry_run")]
    detach: bool,
    /// Set by --detach, for the process that it starts
    #[arg(long, hide = true)]
    detached: bool,
    /// End the project's runs in this clone, and start none
    #[arg(long, conflicts_with_all = ["agent", "command", "once", "dry_run", "detach"])]
    stop: bool,
    /// With --stop: let the agents at work finish first
    #[arg(long, requires = "stop")]
    drain: bool,
    #[command(flatten)]
    budget: BudgetFlags,
    #[command(flatten)]
    gate: GateFlags,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    tokens::expect_no_attempt("run")?;
    if options.stop {
        return detached_run::stop(options.drain, target).await;
    }
    let project = target.workplace()?;
    let places = Places::of(&project.root);
    if options.detach {
        return detached_run::launch(&places.run_log());
    }
    let stored = RunSettings::of(&project.root)?;
    let mut crew = stored.crew(options.agent.as_deref(), options.command)?;
    let reviewer = options.reviewer.or(stored.reviewer.clone().filter(|_| !options.no_worktree));
    let reviewer = runner::reviewer_named(reviewer);
    reviewer.iter().try_for_each(|name| stored.hire_reviewer(&mut crew, name))?;
    let budget = options.budget.over(stored.budget);
    output::warnings(
        &[stored.warnings, crew.warnings(budget), setup::leftover_grants(&project.checkout)]
            .concat(),
    );
    let mut agents = options.agents.or(stored.agents.filter(|_| !options.no_worktree)).unwrap_or(1);
    if let Some((allowed, warning)) = runner::make_room(agents) {
        output::warnings(&[warning]);
        agents = allowed;
    }
    let orders = Orders {
        agents,
        route: options.narrowing.route(!options.no_stack),
        routing: crew.routing.clone(),
        budget,
        reviewer,
        accept: options
            .accept
            .or(stored.accept.filter(|_| !options.no_worktree))
            .unwrap_or_default(),
        base: options.base.or(stored.base),
        overrides: options.gate.overrides(),
        no_worktree: options.no_worktree,
        timeout: options.timeout.or(stored.timeout).unwrap_or(USUAL_TIMEOUT),
        attempts: options.attempts.or(stored.attempts).unwrap_or(3),
        pause: options.pause.or(stored.pause).unwrap_or(Duration::from_secs(10)),
        linger: options.linger.or(stored.linger).unwrap_or(Duration::from_secs(30)),
        patience: options.patience.or(stored.patience).unwrap_or(USUAL_PATIENCE),
        once: options.once,
    };
    let run = Run::open(orders, target).await?;
    if options.dry_run {
        return preview(&run, &crew, budget, agents.into()).await;
    }
    if options.detached {
        detached_run::expect_no_other(target).await?;
    }
    let log = options.detached.then(|| places.create().map(|()| places.run_log())).transpose()?;
    run.work(crew, Arc::new(RunLines::new(agents.into(), log))).await
}

/// One agent, which reads the base.
pub fn orders_of_planner(stored: &RunSettings, crew: &Crew) -> Orders {
    Orders {
        agents: 1,
        route: Default::default(),
        routing: crew.routing.clone(),
        budget: stored.budget,
        reviewer: None,
        accept: Acceptor::Person,
        base: stored.base.clone(),
        overrides: Default::default(),
        no_worktree: false,
        timeout: stored.timeout.unwrap_or(USUAL_TIMEOUT),
        patience: stored.patience.unwrap_or(USUAL_PATIENCE),
        attempts: 1,
        pause: Duration::ZERO,
        linger: Duration::ZERO,
        once: true,
    }
}

async fn preview(run: &Run, crew: &Crew, budget: Budget, agents: usize) -> anyhow::Result<()> {
    let upcoming = run.upcoming().await?;
    run.opening_lines().iter().try_for_each(|line| output::line(printable::line(line)))?;
    printable::remark(format_args!("{budget}"));
    if upcoming.is_empty() {
        let reasons = run.explain_idleness().await?;
        return Ok(reasons.iter().try_for_each(|line| output::line(printable::line(line)))?);
    }
    let program = |name: &str| crew.member(name).and_then(|member| member.program.as_ref().ok());
    let is_routed = upcoming.iter().any(|(routed, _)| routed.agent != crew.routing.agent);
    match program(&crew.routing.agent).filter(|_| !is_routed) {
        Some(own) => printable::remark(format_args!("Would run {} on:", own.path.display())),
        None => printable::remark(format_args!("Would run:")),
    }
    let mut turns = (0..).map(|place| if place < agents { "now" } else { "next" });
    let lines = upcoming.iter().map(|(RoutedOrder { order, agent }, branch)| {
        let when = program(agent).and_then(|_| turns.next()).unwrap_or("held");
        let cells = [when, &order.key, branch.as_deref().unwrap_or("in place")].into_iter();
        let cells = cells.chain(is_routed.then_some(agent.as_str())).chain([order.title.as_str()]);
        cells.map(Cell::new).collect()
    });
    Ok(aligned_text::print_fitted(lines.collect(), 3 + usize::from(is_routed))?)
}
