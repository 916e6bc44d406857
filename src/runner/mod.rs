//! Starts an agent on each ticket that the board gives it, and tells the board what git holds.

mod account;
mod attempt;
mod breaker;
mod dispatch;
pub mod gate;
mod hand_in;
mod inspection;
mod log;
mod places;
mod program;
mod prompt;
#[allow(dead_code)]
pub mod pulse;
mod resources;
mod setting_up;
mod settings;
mod shell;
pub mod supervisor;
mod tending;
mod workplace;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::api::attempt::Assignment;
use crate::api::config::GetInfo;
use crate::api::inbox::GetReadiness;
use crate::api::ticket;
use crate::api::work::GetUpcoming;
use crate::board::Id;
use crate::board::reads::held_back::Readiness;
use crate::board::reads::route::Route;
use crate::board::reads::run_queue::WorkOrder;
use crate::client::{Callable, Pool, Target};
use crate::error::{Code, Result};
use crate::owner::Owner;
use crate::project::Project;
use crate::repo::work::{Layout, Repository};
use crate::settings::{Role, Settings};
use crate::text::given;
use crate::tokens::{Notice, Tokens};
use dispatch::Dispatcher;
use gate::{Gate, GateSettings, Overrides};
pub use log::{Log, older_part};
pub use places::Places;
pub use program::Program;
pub use resources::make_room;
pub use settings::{MOST_AGENTS, RunSettings};
use shell::Shell;

const OUTAGE_LOOK_EVERY: Duration = Duration::from_secs(1);
/// For the agent of a run that was just killed.
const MAIN_TREE_FREE_WITHIN: Duration = Duration::from_secs(5);

/// What the person asked of a run. The flags of `kanban run` describe each.
pub struct Orders {
    pub agents: u8,
    pub route: Route,
    pub base: Option<String>,
    pub overrides: Overrides,
    pub no_worktree: bool,
    pub timeout: Duration,
    pub attempts: u32,
    pub pause: Duration,
    pub linger: Duration,
    pub once: bool,
}

/// Where a run shows what it does.
pub trait Screen {
    fn say(&self, words: &str);
    fn show(&self, slot: usize, assignment: &Assignment, log: Log);
    fn clear(&self, slot: usize);
}

/// What all the tasks of a run share.
pub struct Run {
    pub program: Arc<Program>,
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
    changes: watch::Sender<()>,
    stopping: CancellationToken,
}

/// An attempt's id and token. The board takes the attempt for lost once the notice is gone.
struct Pass {
    attempt: Id,
    machine: String,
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
    pub async fn open(orders: Orders, program: Program, target: &Target) -> anyhow::Result<Self> {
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
        // To the list, a mistyped parent is one without children.
        if let Some(parent) = given(&orders.route.parent_id) {
            board.call(&ticket::Get::without_thread(parent)).await?;
        }
        let base = repository.as_ref().map(|repository| repository.base_name().to_owned());
        let gate = Gate::new(target, orders.overrides.clone(), base)?;
        let (changes, stopping) = (gate.changes.clone(), gate.stopping.clone());
        Ok(Self {
            program: program.into(),
            orders,
            settings: own,
            shell,
            gate,
            project,
            places,
            repository,
            main_tree: None,
            board,
            changes,
            stopping,
        })
    }

    pub async fn work(mut self, screen: Box<dyn Screen>) -> anyhow::Result<()> {
        if self.orders.no_worktree {
            self.main_tree = Some(lock_folder(&self.project.checkout).await?);
        }
        self.project.note_run_flags(&self.orders.overrides.flags)?;
        self.about_base().iter().for_each(|line| screen.say(line));
        if self.repository.is_some() && self.settings.check.is_none() {
            screen.say("No check is set, so nothing tests the work before you see it, or before it lands. Set `run.check` in kanban.yaml.");
        }
        self.gate.listen()?;
        let attending = self
            .repository
            .is_some()
            .then(|| tokio::spawn(self.gate.clone().attend(Duration::ZERO)));
        let stopping = self.stopping.clone();
        let outcome = Dispatcher::new(Arc::new(self), screen).run_to_end().await;
        stopping.cancel();
        if let Some(attending) = attending {
            attending.await?;
        }
        outcome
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
    pub async fn upcoming(&self) -> anyhow::Result<Vec<(WorkOrder, Option<String>)>> {
        let orders =
            self.board.call(&GetUpcoming { route: self.orders.route.clone() }).await?.orders;
        let with_branch = |order: WorkOrder| {
            let name = |repository: &Arc<Repository>| {
                order
                    .work
                    .branch
                    .clone()
                    .map_or_else(|| repository.free_name(&order.key, &order.id.to_string()), Ok)
            };
            let branch = self.repository.as_ref().map(name).transpose()?;
            Ok((order, branch))
        };
        orders.into_iter().map(with_branch).collect()
    }

    /// A heading, and a line for each reason that keeps tickets in the ready column.
    pub async fn explain_idleness(&self) -> Result<Vec<String>> {
        let route = self.orders.route.clone();
        let is_narrowed =
            route.labels.is_some() || route.exclude_labels.is_some() || route.parent_id.is_some();
        let Readiness { status, held_back, .. } =
            self.board.call(&GetReadiness { actor: None, route }).await?;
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

    fn new_pass(&self) -> anyhow::Result<Pass> {
        let (tokens, attempt) =
            (Tokens::of(Owner::last(&self.project.root).as_ref()), Id::random());
        let (token, notice) = tokens.issue(&attempt.to_string())?;
        Ok(Pass { attempt, machine: tokens.machine()?, token, notice })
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

pub fn clock(time: Duration) -> String {
    match time.as_secs() {
        seconds @ 0..60 => format!("{seconds} s"),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
    }
}
