//! The loop of a run: ask the board for attempts while a slot is free, and hear how they ended.

use std::process;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use tokio::sync::{broadcast, watch};
use tokio::task::JoinSet;
use tokio::time::sleep_until;

use super::attempt::{Conclusion, RunningAttempt};
use super::breaker::{AT_ONCE, Breaker};
use super::log::{self, Log};
use super::tending::Tending;
use super::{Pass, Run, Screen, resources};
use crate::api::attempt::{Assignment, Ended, Started};
use crate::app;
use crate::board::Id;
use crate::board::rules::attempts::StartAttempt;
use crate::board::rules::retries::Forgive;
use crate::board::work::{Ending, RetryRule};
use crate::error::{Code, Error, Reason};

/// No event tells that an outage is over, or that a disk has room again.
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(400);
/// A claim outlasts its agent's time by this, for the git before and after.
const LEASE_MARGIN: Duration = Duration::from_secs(600);

/// What a look at the board came to.
enum Outlook {
    /// No agent runs on this machine, and no ticket waits for a pause to end.
    Idle,
    Busy {
        next_retry: Option<Instant>,
    },
}

pub struct Dispatcher {
    run: Arc<Run>,
    screen: Box<dyn Screen>,
    free_slots: Vec<usize>,
    attempts: JoinSet<(usize, RunningAttempt, Conclusion)>,
    /// For the next attempt. It stays the same until a start has been answered.
    pass: Option<Pass>,
    tending: Option<Tending>,
    told_by_gate: broadcast::Receiver<String>,
    breaker: Breaker,
    last_failure: String,
    trouble: Option<String>,
    /// Since the last start, the person has been told why nothing runs.
    has_explained: bool,
    fatal: Option<anyhow::Error>,
}

impl Dispatcher {
    pub fn new(run: Arc<Run>, screen: Box<dyn Screen>) -> Self {
        Self {
            screen,
            free_slots: (0..run.orders.agents.into()).rev().collect(),
            attempts: JoinSet::new(),
            pass: None,
            tending: run
                .repository
                .clone()
                .map(|repository| Tending::new(run.gate.clone(), repository)),
            told_by_gate: run.gate.lines.subscribe(),
            breaker: Breaker::default(),
            last_failure: String::new(),
            trouble: None,
            has_explained: false,
            fatal: None,
            run,
        }
    }

    pub async fn run_to_end(mut self) -> anyhow::Result<()> {
        let (run, mut changes) = (self.run.clone(), self.run.changes.subscribe());
        while !(run.stopping.is_cancelled() || self.breaker.is_tripped && self.attempts.is_empty())
        {
            changes.mark_unchanged();
            let alarm = match self.look().await {
                Ok(Outlook::Idle) if run.orders.once => break,
                Ok(outlook) => {
                    self.trouble = None;
                    let next_retry =
                        if let Outlook::Busy { next_retry } = outlook { next_retry } else { None };
                    next_retry
                        .into_iter()
                        .chain(self.tending.as_ref().map(|tending| tending.due))
                        .min()
                }
                Err(cause)
                    if run.orders.once && self.attempts.is_empty() && !is_passing(&cause) =>
                {
                    return Err(cause);
                }
                Err(cause) => {
                    self.tell_of(&cause);
                    Some(Instant::now() + LOOK_AGAIN_AFTER)
                }
            };
            tokio::select! {
                Ok(()) = changes.changed() => {}
                Some(ended) = self.attempts.join_next() => self.conclude(ended?),
                Ok(line) = self.told_by_gate.recv() => self.screen.say(&line),
                () = sleep_until(alarm.unwrap_or_else(Instant::now).into()), if alarm.is_some() => {}
                () = run.stopping.cancelled() => {}
            }
        }
        run.stopping.cancel();
        while let Some(ended) = self.attempts.join_next().await {
            self.conclude(ended?);
        }
        if self.breaker.is_tripped {
            run.board.call(&Forgive { tickets: self.breaker.suspects() }).await?;
            let failure = self.last_failure;
            return Err(anyhow!(
                "stopped, since the agent or prepare fails at once on ticket after ticket; they are ready again. {failure}"
            ));
        }
        self.fatal.map_or(Ok(()), Err)
    }

    async fn look(&mut self) -> anyhow::Result<Outlook> {
        while let Some(ended) = self.attempts.try_join_next() {
            self.conclude(ended?);
        }
        let has_room = !self.free_slots.is_empty();
        self.tend(|tending| {
            Ok(tending.due <= Instant::now() || has_room && tending.has_base_moved()?)
        })
        .await?;
        let mut outlook = self.fill_slots().await?;
        // An attempt may have ended since that look, and carrying a stack over can bring more work.
        if matches!(outlook, Outlook::Idle) && (self.run.orders.once || !self.has_explained) {
            outlook = self.look_closely().await?;
        }
        if matches!(outlook, Outlook::Idle)
            && self.tending.as_ref().is_some_and(|tending| tending.was_locked_out)
        {
            outlook = Outlook::Busy { next_retry: None };
        }
        if matches!(outlook, Outlook::Idle) && !self.has_explained {
            self.run.explain_idleness().await?.iter().for_each(|line| self.screen.say(line));
            self.has_explained = true;
        }
        Ok(outlook)
    }

    /// A check or a landing can bring more work too.
    async fn look_closely(&mut self) -> anyhow::Result<Outlook> {
        let gate = self.tending.is_some().then(|| self.run.gate.clone());
        let is_at_rest = async || match &gate {
            Some(gate) => gate.is_at_rest().await,
            None => Ok(true),
        };
        if is_at_rest().await? {
            self.tend(|_| Ok(true)).await?;
            if is_at_rest().await? {
                while let Ok(line) = self.told_by_gate.try_recv() {
                    self.screen.say(&line);
                }
                return self.fill_slots().await;
            }
        }
        Ok(Outlook::Busy { next_retry: Some(Instant::now() + LOOK_AGAIN_AFTER / 4) })
    }

    async fn tend(
        &mut self,
        is_due: impl FnOnce(&Tending) -> anyhow::Result<bool>,
    ) -> anyhow::Result<()> {
        let Some(tending) = &mut self.tending else { return Ok(()) };
        if !is_due(tending)? {
            return Ok(());
        }
        let outcome = tending.tend().await;
        tending.complaints.drain(..).for_each(|complaint| self.screen.say(&complaint));
        outcome
    }

    async fn fill_slots(&mut self) -> anyhow::Result<Outlook> {
        let (run, mut only) = (self.run.clone(), self.breaker.trial());
        while !self.free_slots.is_empty()
            && !self.breaker.is_tripped
            && !run.stopping.is_cancelled()
        {
            if let Some(folder) =
                run.written_folders().find(|folder| resources::is_disk_full(folder))
            {
                anyhow::bail!("the disk of {} is full, so nothing starts", folder.display());
            }
            let Started { assignment, next_retry, running } =
                self.ask_for_start(only.clone()).await?;
            match (assignment, next_retry) {
                (Some(assignment), _) => self.start(assignment)?,
                (None, None) if only.is_some() && self.attempts.is_empty() => only = None,
                (None, None) if running == 0 && self.attempts.is_empty() => {
                    return Ok(Outlook::Idle);
                }
                (None, at) => {
                    let next_retry = at.map(|at| {
                        Instant::now() + app::system_clock()().until(at) + Duration::from_millis(1)
                    });
                    return Ok(Outlook::Busy { next_retry });
                }
            }
        }
        Ok(Outlook::Busy { next_retry: None })
    }

    async fn ask_for_start(&mut self, only: Option<Vec<Id>>) -> anyhow::Result<Started> {
        let (run, orders) = (&self.run, &self.run.orders);
        let pass = match &self.pass {
            Some(pass) => pass,
            None => self.pass.insert(run.new_pass()?),
        };
        let request = StartAttempt {
            attempt: pass.attempt.clone(),
            runner: format!("{}/{}", pass.machine, process::id()),
            agent: run.program.name(),
            route: orders.route.clone(),
            only,
            retries: RetryRule {
                attempts: orders.attempts.try_into()?,
                first_pause_ms: orders.pause.as_millis().try_into().unwrap_or(u64::MAX),
            },
            lease_seconds: orders.timeout.saturating_add(LEASE_MARGIN).as_secs(),
        };
        Ok(run.board.call(&request).await?.reply)
    }

    /// If this fails, the pass is kept, and so the board gives the same ticket again.
    fn start(&mut self, assignment: Assignment) -> anyhow::Result<()> {
        let (run, Assignment { order, attempt, .. }) = (self.run.clone(), &assignment);
        run.places.create()?;
        let file = run.places.log(&order.id, &order.key);
        let last_log = log::tail(&file);
        let log = Log::open(file, &format!("{} {}", attempt.started_at, attempt.actor))?;
        let Some((slot, pass)) = self.free_slots.pop().zip(self.pass.take()) else { return Ok(()) };
        self.tending.iter_mut().for_each(|tending| tending.note_start(&order.id));
        self.has_explained = false;
        self.screen.say(&format!("{} {}: Started. {}", order.key, attempt.actor, order.title));
        self.screen.show(slot, &assignment, log.clone());
        let mut attempt = RunningAttempt {
            program: run.program.clone(),
            run,
            assignment,
            pass,
            log,
            last_log,
            start: Instant::now(),
            branch: None,
            workplace: None,
            pulse: watch::Sender::default(),
            interruption: watch::channel(None).1,
            most_usd: None,
        };
        self.attempts.spawn(async move {
            let conclusion = attempt.carry_out().await;
            // The ticket can start again at once, in another slot.
            attempt.branch = None;
            (slot, attempt, conclusion)
        });
        Ok(())
    }

    fn conclude(&mut self, (slot, attempt, conclusion): (usize, RunningAttempt, Conclusion)) {
        let (Conclusion { ended, is_untouched, fatal }, order) =
            (conclusion, &attempt.assignment.order);
        if let Some(cause) = fatal {
            self.fatal = Some(anyhow!(cause));
            self.run.stopping.cancel();
        }
        let mut words = match ended {
            Ok(Ended { attempt: ended, waiting }) => {
                let (mut words, output) =
                    (ended.summary.unwrap_or_default(), attempt.log.last_line());
                if ended.ending == Some(Ending::Failed) && is_untouched && !output.is_empty() {
                    words += &format!(" Its last output: {output}");
                }
                match ended.ending {
                    Some(Ending::Failed) if is_untouched && attempt.start.elapsed() < AT_ONCE => {
                        self.breaker.note_failure(order.id.clone(), waiting);
                        self.last_failure = format!(
                            "{}: {}",
                            order.key,
                            if output.is_empty() { &words } else { &output }
                        );
                    }
                    Some(
                        Ending::Stopped
                        | Ending::WorkMissing
                        | Ending::Lost
                        | Ending::Limited
                        | Ending::LoggedOut,
                    ) => {}
                    _ => self.breaker = Breaker::default(),
                }
                words
            }
            Err(error) => format!("It has ended, and the board was not told: {}", error.message),
        };
        words.extend(attempt.log.failure().map(|cause| format!(" Its log is not whole: {cause}.")));
        self.screen.clear(slot);
        self.screen.say(&format!("{} {}: {words}", order.key, attempt.assignment.attempt.actor));
        self.free_slots.push(slot);
    }

    fn tell_of(&mut self, cause: &anyhow::Error) {
        let hold = cause.downcast_ref::<Error>().filter(|error| error.is(Reason::MissingWrites));
        let trouble = hold.map_or_else(
            || format!("Still trying: {cause:#}"),
            |error| format!("On hold: {}", error.message),
        );
        if self.trouble.as_ref() != Some(&trouble) {
            self.screen.say(&trouble);
        }
        self.trouble = Some(trouble);
    }
}

/// Whether it may end with nobody doing anything.
fn is_passing(cause: &anyhow::Error) -> bool {
    cause.downcast_ref::<Error>().is_some_and(|error| error.code == Code::BoardUnavailable)
}
