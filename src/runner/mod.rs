//! Starts an agent on each ticket that the board gives it, and tells the board what git holds.

mod account;
mod attempt;
mod breaker;
pub mod budget_setting;
mod conversation;
mod crew;
mod dispatch;
mod drivers;
mod driving;
mod flags;
pub mod gate;
mod hand_in;
mod heartbeat;
mod holds;
mod inspection;
mod launching;
mod log;
mod permissions;
mod places;
mod planning;
mod program;
mod prompt;
pub mod pulse;
mod reading;
mod resources;
mod setting_up;
mod settings;
mod shell;
mod shift;
mod slot;
mod steering;
pub mod supervisor;
mod tending;
mod transcript;
mod workplace;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, process};

use tokio::sync::{Mutex, watch};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::api::attempt::Assignment;
use crate::api::config::GetInfo;
use crate::api::inbox::GetReadiness;
use crate::api::runner::Report;
use crate::api::ticket;
use crate::api::work::{GetUpcoming, RoutedOrder};
use crate::app;
use crate::board::Id;
use crate::board::budget::Budget;
use crate::board::reads::held_back::Readiness;
use crate::board::reads::profiles::Routing;
use crate::board::reads::route::Route;
use crate::board::reads::run_queue::Scope;
use crate::board::review::Acceptor;
use crate::board::rules::attempts::StartAttempt;
use crate::board::run_report::{EndCause, HostHold, RunEnd, RunReport};
use crate::board::work::RetryRule;
use crate::client::{Callable, Pool, Target};
use crate::error::{Code, Result};
use crate::logs::TicketLogs;
use crate::owner::Owner;
use crate::project::Project;
use crate::repo::work::{Layout, Repository};
use crate::settings::{AcceptBy, Role, Settings};
use crate::text::duration::clock;
use crate::text::{self, given};
use crate::tokens::{self, Notice, Tokens};
pub use crew::Crew;
use dispatch::Dispatcher;
use gate::{Gate, GateSettings, Overrides};
use permissions::Grants;
pub use places::Places;
use pulse::Pulse;
pub use resources::make_room;
pub use settings::{MOST_AGENTS, RunSettings};
use shell::Shell;
use shift::Shift;
use transcript::Transcript;

const OUTAGE_LOOK_EVERY: Duration = Duration::from_secs(1);
/// A claim outlasts its agent's time by this, for the git before and after.
const LEASE_MARGIN: Duration = Duration::from_secs(600);
const LONGEST_ENDING: usize = 500;
/// For the agent of a run that was just killed.
const MAIN_TREE_FREE_WITHIN: Duration = Duration::from_secs(5);

/// What the person asked of a run. The flags of `kanban run` describe each.
pub struct Orders {
    pub agents: u8,
    pub route: Route,
    pub routing: Routing,
    pub budget: Budget,
    pub reviewer: Option<String>,
    pub accept: Acceptor,
    pub base: Option<String>,
    pub overrides: Overrides,
    pub no_worktree: bool,
    pub timeout: Duration,
    pub attempts: u32,
    pub pause: Duration,
    pub linger: Duration,
    pub patience: Duration,
    pub once: bool,
}

impl Orders {
    fn expect_fit_for_review(&self, own: &GateSettings, board: &Settings) -> anyhow::Result<()> {
        if self.reviewer.is_some() || self.accept != Acceptor::Person {
            board.require(Role::Review)?;
        }
        let lack = match self.accept {
            Acceptor::Person => return Ok(()),
            _ if own.check.is_none() => "a check, and `run.check` is not set",
            Acceptor::Reviewer if self.reviewer.is_none() => {
                "a reviewer, and `run.reviewer` is not set"
            }
            _ if !own.lands => "landing, and `run.land` is off",
            _ if board.accept_by == AcceptBy::User => "another setting than `accept_by: user`",
            _ => return Ok(()),
        };
        anyhow::bail!("to accept work with no person, `run.accept` needs {lack}")
    }
}

/// Where a run shows what it does.
pub trait Screen: Send + Sync {
    /// The run has come through its start, and the board knows of it.
    fn begin(&self) -> io::Result<()>;
    fn say(&self, words: &str);
    fn say_held(&self, hold: &HostHold);
    fn show(&self, report: &RunReport);
}

/// What all the tasks of a run share.
pub struct Run {
    /// Its machine, a slash, and a name that no other run has.
    id: String,
    orders: Orders,
    /// As they were at the start.
    settings: GateSettings,
    shell: Shell,
    gate: Arc<Gate>,
    project: Project,
    places: Places,
    /// Absent with `--no-worktree`.
    repository: Option<Arc<Repository>>,
    /// The lock that keeps other runs out of the project's folder, with `--no-worktree`.
    main_tree: Option<File>,
    board: Pool,
    grants: Grants,
    changes: watch::Sender<()>,
    stopping: CancellationToken,
    shift: watch::Sender<Shift>,
    /// Held from the look at whether an agent may start until it has.
    starting: Mutex<()>,
}

/// An attempt's id and token. The board takes the attempt for lost once the notice is gone.
struct Pass {
    attempt: Id,
    token: String,
    notice: Notice,
}

pub fn open_repository(
    project: &Project,
    board: &Settings,
    base: Option<&str>,
    copy: Vec<String>,
) -> anyhow::Result<Arc<Repository>> {
    let layout = Layout {
        state: Tokens::of_this_account().folder,
        earlier: Places::of(&project.root).earlier_worktrees(),
        copy,
        board_files: project.board_files(board),
    };
    Repository::open(&project.checkout, base, layout).map(Arc::new)
}

impl Run {
    /// Fails if the orders cannot be carried out here. It claims nothing.
    pub async fn open(orders: Orders, target: &Target) -> anyhow::Result<Self> {
        anyhow::ensure!(
            !orders.no_worktree || orders.agents == 1,
            "--no-worktree runs one agent, since several would change the same files"
        );
        let project = target.project()?;
        let (places, board) = (Places::of(&project.root), Pool::new(target));
        let mut own = GateSettings::of(&project, &orders.overrides)?;
        if orders.no_worktree {
            (own.prepare, own.check) = (None, None);
        }
        let shell = Shell::new(&project, &own)?;
        let settings = board.call(&GetInfo {}).await?.settings;
        let repository = (!orders.no_worktree)
            .then(|| open_repository(&project, &settings, given(&orders.base), own.copy.clone()));
        let repository = repository.transpose()?;
        settings.require(Role::Ready).and(settings.require(Role::Active))?;
        orders.expect_fit_for_review(&own, &settings)?;
        // To the list, a mistyped parent is one without children.
        if let Some(parent) = given(&orders.route.parent_id) {
            board.call(&ticket::Get::without_thread(parent)).await?;
        }
        let base = repository.as_ref().map(|repository| repository.base_name().to_owned());
        let gate = Gate::new(target, orders.overrides.clone(), base)?;
        let (changes, stopping) = (gate.changes.clone(), gate.stopping.clone());
        let machine = Tokens::of(Owner::last(&project.root).as_ref()).machine()?;
        let id = format!("{machine}/{}", &tokens::new_secret()[..8]);
        let outline = RunReport {
            id: id.clone(),
            pid: process::id(),
            started_at: app::system_clock()(),
            agent: orders.routing.agent.clone(),
            profiles: orders.routing.names(),
            agents: orders.agents.into(),
            budget: orders.budget,
            ..RunReport::default()
        };
        Ok(Self {
            id,
            shift: watch::Sender::new(Shift::new(outline)),
            starting: Mutex::default(),
            orders,
            settings: own,
            shell,
            gate,
            project,
            places,
            repository,
            main_tree: None,
            board,
            grants: Grants::default(),
            changes,
            stopping,
        })
    }

    pub async fn work(mut self, crew: Crew, screen: Arc<dyn Screen>) -> anyhow::Result<()> {
        if self.orders.no_worktree {
            self.main_tree = Some(lock_folder(&self.project.checkout).await?);
        }
        self.project.note_run_flags(&self.orders.overrides.flags)?;
        self.about_base().iter().for_each(|line| screen.say(line));
        if self.orders.budget != Budget::default() {
            screen.say(&self.orders.budget.to_string());
        }
        if self.repository.is_some() && self.settings.check.is_none() {
            screen.say("No check is set, so nothing tests the work before you see it, or before it lands. Set `run.check` in kanban.yaml.");
        }
        self.gate.listen()?;
        let _attendance = self.repository.as_ref().and_then(|_| self.project.attend_in_front());
        let run = Arc::new(self);
        let _at_work = run.tokens().announce_run(&run.id)?;
        run.board.call(&Report { run: run.report() }).await?;
        let heartbeat = tokio::spawn(run.clone().beat(screen.clone()));
        let outcome = run.clone().dispatch(crew, screen).await;
        heartbeat.abort();
        // It has the screen, whose live lines must go before the process does.
        heartbeat.await.ok();
        run.report_end(&outcome).await;
        outcome.map(drop)
    }

    async fn dispatch(
        self: Arc<Self>,
        crew: Crew,
        screen: Arc<dyn Screen>,
    ) -> anyhow::Result<(EndCause, String)> {
        screen.begin()?;
        let dispatcher = Dispatcher::new(self.clone(), crew, screen);
        let attending = self.repository.is_some().then(|| tokio::spawn(self.gate.clone().attend()));
        let outcome = dispatcher.run_to_end().await;
        self.stopping.cancel();
        if let Some(attending) = attending {
            attending.await?;
        }
        outcome
    }

    fn report(&self) -> RunReport {
        self.shift.borrow().report()
    }

    async fn report_end(&self, outcome: &anyhow::Result<(EndCause, String)>) {
        let (cause, words) = match outcome {
            Ok(ending) => ending.clone(),
            Err(failure) => (EndCause::Failed, format!("It ended with an error: {failure:#}")),
        };
        let (at, words) = (app::system_clock()(), text::clip(&words, LONGEST_ENDING).into());
        let report = RunReport { end: Some(RunEnd { at, cause, words }), ..self.report() };
        self.board.call(&Report { run: report }).await.ok();
    }

    fn scope(&self) -> Scope {
        let Orders { route, routing, budget, reviewer, accept, .. } = &self.orders;
        Scope {
            route: route.clone(),
            routing: routing.clone(),
            ticket_budget: budget.of_ticket(),
            reviewer: reviewer.clone(),
            accept: *accept,
        }
    }

    fn tokens(&self) -> Tokens {
        Tokens::of(Owner::last(&self.project.root).as_ref())
    }

    pub fn about_base(&self) -> Option<String> {
        let (repository, base) =
            self.repository.as_ref().map(|repository| (repository, repository.base_name()))?;
        let lag = repository.lag().map(|(upstream, count)| {
            format!(
                " It is {count} commit{} behind {upstream}; pull, or agents start without that.",
                if count == 1 { "" } else { "s" }
            )
        });
        Some(format!("The base is {base}.{}", lag.unwrap_or_default()))
    }

    /// The tickets that could start now, in order, each with its branch.
    pub async fn upcoming(&self) -> anyhow::Result<Vec<(RoutedOrder, Option<String>)>> {
        let orders = self.board.call(&GetUpcoming(self.scope())).await?.orders;
        let with_branch = |routed: RoutedOrder| {
            let order = &routed.order;
            let name = |repository: &Arc<Repository>| {
                order
                    .work
                    .branch
                    .clone()
                    .map_or_else(|| repository.free_name(&order.key, &order.id.to_string()), Ok)
            };
            let branch = self.repository.as_ref().map(name).transpose()?;
            Ok((routed, branch))
        };
        orders.into_iter().map(with_branch).collect()
    }

    /// A heading, and a line for each reason that keeps tickets in the ready column.
    pub async fn explain_idleness(&self) -> Result<Vec<String>> {
        let route = self.orders.route.clone();
        let is_narrowed =
            route.labels.is_some() || route.exclude_labels.is_some() || route.parent_id.is_some();
        let Readiness { status, held_back, .. } = self
            .board
            .call(&GetReadiness { actor: None, profiles: self.orders.routing.names(), route })
            .await?;
        let ready = status.unwrap_or_default();
        if held_back.is_empty() {
            let which = if is_narrowed { " that the flags allow" } else { "" };
            return Ok(vec![format!("No ticket is ready: {ready} has none{which}.")]);
        }
        let lines = held_back.iter().map(|group| format!("  {group}"));
        Ok([format!("No ticket is ready. In {ready}:")].into_iter().chain(lines).collect())
    }

    /// Sits out an outage of the board, unless the run is stopped.
    async fn insist<C: Callable>(&self, request: &C) -> Result<C::Reply> {
        loop {
            match self.board.call(request).await {
                Err(error)
                    if error.code == Code::BoardUnavailable && !self.stopping.is_cancelled() =>
                {
                    sleep(OUTAGE_LOOK_EVERY).await
                }
                outcome => return outcome,
            }
        }
    }

    fn start_request(&self, pass: &Pass) -> anyhow::Result<StartAttempt> {
        let Orders { attempts, pause, timeout, .. } = self.orders;
        Ok(StartAttempt {
            attempt: pass.attempt.clone(),
            runner: self.id.clone(),
            scope: self.scope(),
            held: Vec::new(),
            only: None,
            plan: None,
            retries: RetryRule {
                attempts: attempts.try_into()?,
                first_pause_ms: pause.as_millis().try_into().unwrap_or(u64::MAX),
            },
            lease_seconds: timeout.saturating_add(LEASE_MARGIN).as_secs(),
        })
    }

    fn open_transcript(
        &self,
        Assignment { order, attempt, .. }: &Assignment,
    ) -> io::Result<(Transcript, watch::Sender<Pulse>)> {
        self.places.create()?;
        let (logs, pulse) =
            (TicketLogs::of(&self.project.root, &order.id, &order.key), watch::Sender::default());
        Ok((Transcript::open(&logs, attempt, pulse.clone())?, pulse))
    }

    fn new_pass(&self) -> anyhow::Result<Pass> {
        let attempt = Id::random();
        let (token, notice) = self.tokens().issue(&attempt.to_string())?;
        Ok(Pass { attempt, token, notice })
    }

    fn written_folders(&self) -> impl Iterator<Item = &Path> {
        self.repository
            .iter()
            .flat_map(|repository| repository.written_folders())
            .chain([self.project.root.as_path()])
    }
}

/// The lock is on the folder itself, so `git clean` cannot remove it.
async fn lock_folder(folder: &Path) -> anyhow::Result<File> {
    let (lock, start) = (File::open(folder)?, Instant::now());
    while lock.try_lock().is_err() {
        anyhow::ensure!(
            start.elapsed() < MAIN_TREE_FREE_WITHIN,
            "another run works in this folder"
        );
        sleep(Duration::from_millis(100)).await;
    }
    Ok(lock)
}
