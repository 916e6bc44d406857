//! Starts an agent on each ready ticket. It is a client like any other.

mod attempt;
mod board_calls;
mod conclusion;
mod dispatch;
mod log;
mod places;
mod process_group;
mod program;
mod prompt;
mod schedule;
mod sweep;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::api::inbox::GetReadiness;
use crate::app;
use crate::board::reads::held_back::Readiness;
use crate::board::reads::route::Route;
use crate::board::reads::view::{TicketBrief, TicketSummary};
use crate::client::Target;
use crate::error::Result;
use crate::project::Project;
use crate::repo::worktree::{self, Repository};
use crate::settings::{Role, Settings};
use crate::text::given;
use board_calls::BoardCalls;
pub use conclusion::clock;
use dispatch::{Clearance, Dispatcher};
pub use log::{Log, older_part};
pub use places::{Places, stem};
pub use program::Program;

/// What the person asked of a run. The flags of `kanban run` describe each.
pub struct Orders {
    pub agents: usize,
    pub route: Route,
    pub base: Option<String>,
    pub prepare: Option<String>,
    pub no_worktree: bool,
    pub timeout: Duration,
    pub attempts: u32,
    pub pause: Duration,
    pub once: bool,
}

/// Where a run shows what it does.
pub trait Screen {
    fn say(&self, words: &str);
    fn show(&self, slot: usize, ticket: &TicketBrief, log: Log);
    fn clear(&self, slot: usize);
}

/// What all the tasks of a run share.
pub struct Run {
    pub program: Program,
    orders: Orders,
    project: Project,
    places: Places,
    /// Absent with `--no-worktree`.
    repository: Option<Repository>,
    board: BoardCalls,
    changes: watch::Sender<()>,
    stopping: CancellationToken,
}

impl Run {
    /// Fails if the orders cannot be carried out here. It claims nothing.
    pub async fn open(orders: Orders, program: Program, target: &Target) -> anyhow::Result<Self> {
        anyhow::ensure!(
            !orders.no_worktree || orders.agents == 1,
            "--no-worktree runs one agent, since several would change the same files"
        );
        let project = target.project()?;
        let (places, board) = (Places::of(&project.root), BoardCalls::new(target));
        let repository = (!orders.no_worktree).then(|| {
            let (folder, lock) = (places.worktrees(), places.worktrees_lock());
            Repository::open(&project.checkout, given(&orders.base), folder, lock)
        });
        let repository = repository.transpose()?;
        let settings = board.settings().await?;
        settings.require(Role::Ready).and(settings.require(Role::Active))?;
        // To the list, a mistyped parent is one without children.
        if let Some(parent) = given(&orders.route.parent_id) {
            board.look(parent).await?;
        }
        let (changes, stopping) = (watch::Sender::new(()), CancellationToken::new());
        Ok(Self { program, orders, project, places, repository, board, changes, stopping })
    }

    /// `screen` is given the slots' names.
    pub async fn work<S: Screen + 'static>(self, screen: fn(&[String]) -> S) -> anyhow::Result<()> {
        let run = Arc::new(self);
        let in_place = run.orders.no_worktree.then(|| run.places.try_main_tree()).transpose()?;
        let _main_tree =
            in_place.map(|lock| lock.context("another run works in this folder")).transpose()?;
        let slots = run.places.take_slots(run.orders.agents)?;
        let names: Vec<String> = slots.iter().map(|(name, _)| name.clone()).collect();

        let (termination, background) = (app::termination()?, run.clone());
        tokio::spawn(async move {
            tokio::select! {
                () = termination => background.stopping.cancel(),
                never = background.board.announce_changes(&background.changes) => match never {},
            }
        });
        let dispatching = async {
            let _ends_the_sweeping = run.stopping.drop_guard_ref();
            let screen = Box::new(screen(&names));
            Dispatcher::new(run.clone(), names, screen).run_to_end().await
        };
        tokio::join!(dispatching, sweep::keep_sweeping(&run)).0
    }

    /// The tickets that could start now, in order, each with its branch.
    pub async fn upcoming(&self) -> anyhow::Result<Vec<(TicketBrief, Option<String>)>> {
        let (settings, mut upcoming) = (self.board.settings().await?, Vec::new());
        for row in self.candidates(&settings).await? {
            if let Clearance::Clear { ticket, .. } = self.clearance(&row, &settings, None).await? {
                let branch = self.repository.as_ref().map(|_| worktree::branch(&ticket.stem()));
                upcoming.push((row.brief, branch));
            }
        }
        Ok(upcoming)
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

    async fn candidates(&self, settings: &Settings) -> Result<Vec<TicketSummary>> {
        self.board.candidates(&self.orders.route, settings, &self.places.slot_names()).await
    }
}
