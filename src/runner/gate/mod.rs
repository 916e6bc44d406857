//! What lies between a hand-in and the base: the check, and landing.
//!
//! The board has the queue, and each round starts from there. So any process may attend the gate,
//! one at a time for each duty, and may be killed at any moment.

mod blame;
pub(super) mod checker;
mod excerpt;
mod gh;
mod hand_ins;
mod landing;
mod losses;
mod message;
mod moving;
mod outdated;
mod pulls;
mod reporting;
mod repositories;
mod settings;
mod trial;
mod turn;

use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use itertools::Itertools;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{broadcast, watch};
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::api::work::GetQueue;
use crate::app;
use crate::board::Id;
use crate::board::reads::landing::Queue;
use crate::board::sharing::{LandBy, Post, Share};
use crate::client::{Client, Follower, Pool, Target};
use crate::error::Error;
use crate::project::Project;
use crate::repo::work::{Remote, Repository};
use crate::settings::RUN;
use reporting::{Setback, trouble};
pub use settings::{GateSettings, LandAs, Overrides};

/// No event tells that an edit is out of the way, or that another process has ended its round.
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// A look takes longer in a large tree, so it is rarer there.
const REST_PER_LOOK: u32 = 20;
const LONGEST_REST: Duration = Duration::from_secs(5);
/// Each change has every run ask the board, and a board can have many runs.
const GAP_FROM_AFAR: Duration = Duration::from_secs(1);
const MOST_UNREAD_LINES: usize = 1024;
const LOOK_SOON: Duration = Duration::from_millis(100);
/// For what would only fail again, unless the base or the settings change.
const RETRY_AFTER: Duration = Duration::from_secs(600);

#[derive(Clone, Copy)]
pub enum Duty {
    Checking,
    Landing,
}

pub struct Gate {
    pub project: Project,
    pub board: Pool,
    pub stopping: CancellationToken,
    pub changes: watch::Sender<()>,
    /// It leaves the work to a run or a waiting command, which has the person's environment.
    pub is_in_background: AtomicBool,
    /// The board is another clone's.
    pub is_afar: bool,
    /// An agent's check, in its sandbox, neither has one nor needs one.
    place: Result<String, Error>,
    overrides: Overrides,
    /// For work that names none. Default: `run.base`, or the current branch.
    base: Option<String>,
    /// In which it tells what it does.
    pub lines: broadcast::Sender<String>,
    /// Those of them that the board does not know of.
    pub steps: broadcast::Sender<String>,
    /// For each duty: it has had a round, and is in none now.
    is_resting: [AtomicBool; 2],
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    settings: Option<GateSettings>,
    repositories: HashMap<(Option<String>, Vec<String>, Remote), Arc<Repository>>,
    pulls: HashMap<Id, pulls::LastLook>,
    setbacks: HashMap<Id, Setback>,
    /// The last files of the base that failed by themselves, and when.
    red_base: Option<(String, GateSettings, Instant)>,
}

impl Gate {
    pub fn new(
        target: &Target,
        overrides: Overrides,
        base: Option<String>,
    ) -> anyhow::Result<Arc<Self>> {
        let project = target.workplace()?;
        let gate = Self {
            is_afar: target.is_afar(&project.root)?,
            place: target.place(&project.root),
            project,
            board: Pool::new(target),
            stopping: CancellationToken::new(),
            changes: watch::Sender::new(()),
            is_in_background: AtomicBool::new(false),
            overrides,
            base,
            lines: broadcast::Sender::new(MOST_UNREAD_LINES),
            steps: broadcast::Sender::new(MOST_UNREAD_LINES),
            is_resting: Default::default(),
            memory: Mutex::default(),
        };
        Ok(Arc::new(gate))
    }

    /// As they are now, so that every process goes by the same. A check that has gone from the file
    /// stays, as after a switch to an old branch.
    pub fn settings(&self) -> anyhow::Result<GateSettings> {
        let (now, mut memory) = (GateSettings::of(&self.project, &self.overrides)?, self.memory());
        memory.settings.take_if(|last| last.check.is_none() || now.check.is_some());
        Ok(memory.settings.get_or_insert(now).clone())
    }

    /// A sentence, if any override the file.
    pub fn about_flags(&self) -> Option<String> {
        let flags =
            self.project.run_flags(&crate::settings::stored_in(&self.project.root).ok()?[RUN]);
        let shown = flags
            .iter()
            .map(|(name, value)| format!("--{} {value}", name.replace('_', "-")))
            .join(" ");
        (!shown.is_empty())
            .then(|| format!("The last run's flags hold until the next run: {shown}"))
    }

    pub fn has_check(&self) -> bool {
        self.settings().map_or(true, |settings| settings.check.is_some())
    }

    /// Settings that cannot be read count as the last that could, and the gate's rounds say what is wrong.
    pub fn post(&self) -> Result<Post, Error> {
        let settings = self.settings().ok().or_else(|| self.memory().settings.clone());
        let (land, shares) = settings.map(|it| (it.land, it.pushes_branches())).unwrap_or_default();
        let stands_by = self.is_in_background.load(Ordering::Relaxed);
        Ok(Post { place: self.place.clone()?, land, shares, base: None, stands_by })
    }

    /// How work is to land. The clone that has it last decides, unless that would strand it there.
    pub fn land_for(&self, known: Option<&Share>, is_home: bool) -> Result<LandBy, Error> {
        let post = self.post()?;
        let decides = is_home && (post.shares || !self.is_afar);
        let kept =
            known.map(|known| known.land).filter(|land| !decides && (land.is_remote() || !is_home));
        Ok(kept.filter(|land| !post.land.stands_in_for(*land)).unwrap_or(post.land))
    }

    /// What falls to this clone.
    pub async fn queue(&self) -> Result<Queue, Error> {
        self.board.call(&GetQueue { post: Some(self.post()?) }).await
    }

    /// Whether nothing more will be checked or land, unless something else happens first.
    pub async fn is_at_rest(&self) -> Result<bool, Error> {
        let is_resting = || self.is_resting.iter().all(|duty| duty.load(Ordering::Relaxed));
        Ok(is_resting() && self.queue().await?.advancing().is_empty() && is_resting())
    }

    /// Signals each change of the board, and at least each end of a long poll. SIGTERM and Ctrl+C stop it.
    pub fn listen(self: &Arc<Self>) -> io::Result<()> {
        let (termination, gate) = (app::termination()?, self.clone());
        let follow = async |gate: &Self| -> Result<Infallible, Error> {
            let (mut client, mut follower) =
                (Client::connect(&gate.board.target).await?, Follower::new(None, None));
            follower.catch_up(&mut client).await?;
            loop {
                gate.changes.send_replace(());
                if gate.is_afar {
                    sleep(GAP_FROM_AFAR).await;
                }
                follower.await_change(&mut client, None).await?;
            }
        };
        tokio::spawn(async move {
            let following = async {
                loop {
                    follow(&gate).await.ok();
                    sleep(LOOK_EVERY).await;
                }
            };
            tokio::select! {
                () = termination => gate.stopping.cancel(),
                () = following => {}
            }
        });
        Ok(())
    }

    /// Does both duties until it is stopped.
    pub async fn attend(self: Arc<Self>) {
        tokio::join!(self.clone().keep(Duty::Checking), self.clone().keep(Duty::Landing));
    }

    /// Does one duty until it is stopped.
    pub async fn keep(self: Arc<Self>, duty: Duty) {
        let mut changes = self.changes.subscribe();
        while !self.stopping.is_cancelled() {
            changes.mark_unchanged();
            // After an outage, the next round starts from what the board says then.
            let pause = self.round(duty).await.unwrap_or(Some(LOOK_EVERY));
            tokio::select! {
                Ok(()) = changes.changed() => {}
                () = sleep(pause.unwrap_or_default()), if pause.is_some() => {}
                () = self.stopping.cancelled() => {}
            }
        }
    }

    fn is_outranked(&self) -> bool {
        self.is_in_background.load(Ordering::Relaxed) && self.project.is_attended_in_front()
    }

    /// Returns how long the next may wait for a change of the board.
    async fn round(self: &Arc<Self>, duty: Duty) -> Result<Option<Duration>, Error> {
        let (Queue { checks, landings }, is_resting) =
            (self.queue().await?, &self.is_resting[duty as usize]);
        let (name, entries) = match duty {
            Duty::Checking => ("checking", checks),
            Duty::Landing => ("landing", landings),
        };
        if entries.is_empty() {
            is_resting.store(true, Ordering::Relaxed);
            return Ok(None);
        }
        if self.is_outranked() {
            return Ok(Some(LOOK_EVERY));
        }
        let turn = match self.project.try_turn(name) {
            Ok(Some(turn)) => Arc::new(turn),
            Ok(None) => return Ok(Some(LOOK_SOON)),
            Err(cause) => {
                for entry in &entries {
                    self.hold(entry, Some(trouble(&cause))).await?;
                }
                is_resting.store(true, Ordering::Relaxed);
                return Ok(Some(LOOK_EVERY));
            }
        };
        is_resting.store(false, Ordering::Relaxed);
        let start = Instant::now();
        let has_moved = match duty {
            Duty::Checking => hand_ins::check_all(self).await?,
            Duty::Landing => match self.in_turn(landing::land_all(self, turn.clone())).await? {
                Some(has_moved) => has_moved,
                None => return Ok(Some(LOOK_EVERY)),
            },
        };
        is_resting.store(!has_moved, Ordering::Relaxed);
        Ok(Some(if has_moved {
            Duration::ZERO
        } else {
            (REST_PER_LOOK * start.elapsed()).clamp(LOOK_EVERY, LONGEST_REST)
        }))
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock()
    }
}

async fn blocking<T: Send + 'static>(
    job: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    spawn_blocking(job).await?
}
