//! Starts an agent on each ticket that the board gives it, and tells the board what git holds.

mod account;
mod attempt;
mod breaker;
pub mod budget_setting;
pub mod checkup;
mod clone;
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
mod looking;
mod orders;
mod permissions;
mod places;
mod planning;
mod preview;
mod program;
mod prompt;
mod publishing;
pub mod pulse;
mod reading;
mod relay;
mod resources;
mod setting_up;
mod settings;
mod sharing;
mod shell;
mod shift;
mod slot;
mod starting;
mod steering;
pub mod supervisor;
mod tending;
mod transcript;
mod workplace;

use std::fs::File;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{io, process};

use tokio::sync::{Mutex, watch};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::api::config::GetInfo;
use crate::api::runner::Report;
use crate::api::ticket;
use crate::app;
use crate::board::budget::Budget;
use crate::board::run_report::{Afar, EndCause, HostHold, RunEnd, RunReport};
use crate::board::sharing::LandBy;
use crate::client::{Callable, Pool, Target};
use crate::error::{Code, Error, Result};
use crate::project::Project;
use crate::repo::work::Repository;
use crate::text::{self, given};
use crate::tokens::{self, Tokens};
use clone::{expect_way_to_land, name_of_clone};
pub use clone::{open_repository, remote_base};
pub use crew::Crew;
use dispatch::Dispatcher;
use gate::{Gate, GateSettings};
pub use orders::Orders;
use permissions::Grants;
pub use places::Places;
pub use resources::make_room;
pub use settings::{MOST_AGENTS, RunSettings, reviewer_named};
use shell::Shell;
use shift::Shift;
use starting::Pass;

const OUTAGE_LOOK_EVERY: Duration = Duration::from_secs(1);
const NO_CHECK: &str = "No check is set, so nothing tests the work before you see it, or before it \
    lands. Set `run.check` in kanban.yaml.";
const LONGEST_ENDING: usize = 500;
/// For the agent of a run that was just killed.
const MAIN_TREE_FREE_WITHIN: Duration = Duration::from_secs(5);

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
    /// Its place, a slash, and a name that no other run has.
    id: String,
    orders: Orders,
    /// As they were at the start.
    settings: GateSettings,
    shell: Shell,
    gate: Arc<Gate>,
    project: Project,
    /// Absent with `--no-worktree`.
    repository: Option<Arc<Repository>>,
    /// The lock that keeps other runs out of the project's folder, with `--no-worktree`.
    main_tree: Option<File>,
    board: Pool,
    grants: Grants,
    changes: watch::Sender<()>,
    /// From afar, only the changes that may concern an attempt.
    for_attempts: watch::Sender<()>,
    stopping: CancellationToken,
    shift: watch::Sender<Shift>,
    /// Held from the look at whether an agent may start until it has.
    starting: Mutex<()>,
    /// Why the board no longer lets it in.
    refusal: OnceLock<Error>,
}

impl Run {
    /// Fails if the orders cannot be carried out here. It claims nothing.
    pub async fn open(mut orders: Orders, target: &Target) -> anyhow::Result<Self> {
        anyhow::ensure!(
            !orders.no_worktree || orders.agents == 1,
            "--no-worktree runs one agent, since several would change the same files"
        );
        let project = target.workplace()?;
        let board = Pool::new(target);
        let mut own = GateSettings::of(&project, &orders.overrides)?;
        if orders.no_worktree {
            (own.prepare, own.check) = (None, None);
            (own.land, own.share_branches) = (LandBy::Off, false);
        }
        let shell = Shell::new(&project, &own)?;
        let info = board.call(&GetInfo {}).await?;
        orders.route.within = info.resolve(&orders.route.within)?;
        let settings = info.settings;
        let remote = own.remote(target.is_afar(&project.root)?);
        let shares = remote.takes_branches;
        let repository = (!orders.no_worktree).then(|| {
            open_repository(&project, &settings, given(&orders.base), own.copy.clone(), remote)
        });
        let repository = repository.transpose()?;
        if let Some(repository) = &repository {
            repository.expect_identity()?;
            expect_way_to_land(repository, own.land, given(&orders.base).is_some())?;
        }
        orders::expect_fit(orders.reviewer.is_some(), orders.accept, &own, &settings)?;
        // To the list, a mistyped parent is one without children.
        if let Some(parent) = given(&orders.route.parent_id) {
            board.call(&ticket::Get::without_thread(parent)).await?;
        }
        let base = repository.as_ref().map(|repository| repository.base_name().to_owned());
        let gate = Gate::new(target, orders.overrides.clone(), base.clone())?;
        let (changes, stopping) = (gate.changes.clone(), gate.stopping.clone());
        let id = format!("{}/{}", gate.post()?.place, &tokens::new_secret()[..8]);
        let name = name_of_clone(&project);
        let outline = RunReport {
            id: id.clone(),
            afar: gate.is_afar.then_some(Afar { name, lease_seconds: own.lease.as_secs() }),
            land: own.land,
            base,
            shares,
            pid: process::id(),
            started_at: app::system_clock()(),
            agent: orders.routing.agent.clone(),
            profiles: orders.routing.names(),
            agents: orders.agents.into(),
            budget: orders.budget,
            ..RunReport::default()
        };
        let for_attempts = if gate.is_afar { watch::Sender::new(()) } else { changes.clone() };
        Ok(Self {
            id,
            for_attempts,
            shift: watch::Sender::new(Shift::new(outline)),
            starting: Mutex::default(),
            refusal: OnceLock::new(),
            orders,
            settings: own,
            shell,
            gate,
            project,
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
        self.opening_lines().iter().for_each(|line| screen.say(line));
        if self.orders.budget != Budget::default() {
            screen.say(&self.orders.budget.to_string());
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
        run.refusal.get().map_or(outcome.map(drop), |refusal| Err(refusal.clone().into()))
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

    fn tokens(&self) -> Tokens {
        Tokens::at(&self.project.root)
    }

    /// For how long a board that is elsewhere waits for a sign of life.
    fn lease(&self) -> Option<Duration> {
        self.gate.is_afar.then_some(self.settings.lease)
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
