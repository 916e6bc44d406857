//! The loop of a run: ask the board for attempts while a slot is free, and hear how they ended.

mod attempts;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use itertools::Itertools;
use tokio::sync::broadcast;
use tokio::task::JoinSet;
use tokio::time::sleep_until;

use super::attempt::{Conclusion, RunningAttempt};
use super::breaker::Breaker;
use super::crew::Crew;
use super::tending::Tending;
use super::{Pass, Run, Screen, name_of_clone, resources};
use crate::api::attempt::Started;
use crate::board::Stamp;
use crate::board::rules::attempts::Waits;
use crate::board::rules::retries::Forgive;
use crate::board::rules::reviews::SetPolicy;
use crate::board::run_report::{EndCause, HostHold, RunMode};
use crate::error::{Code, Error, Reason};
use crate::{app, text};

/// A wait is for the wall clock, which goes on while a laptop sleeps.
const LONGEST_SLEEP: Duration = Duration::from_secs(5);
/// No event tells that an outage is over, or that a disk has room again.
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(400);

const LONGEST_CAUSE: usize = 400;

/// What a look at the board came to.
enum Outlook {
    /// No agent runs in this place, and no ticket waits for a pause or a hold to end.
    Idle,
    Busy {
        next_retry: Option<Instant>,
    },
}

pub struct Dispatcher {
    run: Arc<Run>,
    crew: Crew,
    screen: Arc<dyn Screen>,
    attempts: JoinSet<(RunningAttempt, Conclusion)>,
    /// For the next attempt. It stays the same until a start has been answered.
    pass: Option<Pass>,
    tending: Option<Tending>,
    told_by_gate: broadcast::Receiver<String>,
    /// By profile, since one that works says nothing of another.
    breakers: BTreeMap<String, Breaker>,
    /// Those that the person has been told of.
    said_holds: Vec<HostHold>,
    last_failure: String,
    /// The last trouble, and when it was last met.
    trouble: Option<(String, Instant)>,
    /// Since the last start, the person has been told why nothing runs.
    has_explained: bool,
    has_set_policy: bool,
    /// With `--once`: why the tickets that are left cannot start, if only a person can change that.
    stranded: Option<String>,
    fatal: Option<anyhow::Error>,
}

impl Dispatcher {
    pub fn new(run: Arc<Run>, crew: Crew, screen: Arc<dyn Screen>) -> Self {
        Self {
            screen,
            crew,
            attempts: JoinSet::new(),
            pass: None,
            tending: run
                .repository
                .clone()
                .map(|repository| Tending::new(run.gate.clone(), repository)),
            told_by_gate: run.gate.lines.subscribe(),
            breakers: BTreeMap::new(),
            said_holds: Vec::new(),
            last_failure: String::new(),
            trouble: None,
            has_explained: false,
            has_set_policy: false,
            stranded: None,
            fatal: None,
            run,
        }
    }

    pub async fn run_to_end(mut self) -> anyhow::Result<(EndCause, String)> {
        let (run, mut changes) = (self.run.clone(), self.run.changes.subscribe());
        while !(run.stopping.is_cancelled() || self.tripped().is_some() && self.attempts.is_empty())
        {
            changes.mark_unchanged();
            let alarm = match self.look().await {
                Ok(Outlook::Idle) if self.ends_when_idle() => {
                    self.fatal = self.fatal.take().or(self.stranded.take().map(|why| anyhow!(why)));
                    break;
                }
                Ok(outlook) => {
                    let next_retry =
                        if let Outlook::Busy { next_retry } = outlook { next_retry } else { None };
                    next_retry
                        .into_iter()
                        .chain(self.tending.as_ref().map(|tending| tending.due))
                        .chain(
                            run.shift
                                .borrow()
                                .holds
                                .iter()
                                .filter_map(|hold| hold.until)
                                .map(alarm_for),
                        )
                        .min()
                }
                Err(cause)
                    if self.ends_when_idle() && self.attempts.is_empty() && !is_passing(&cause) =>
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
        let ending = self.early_ending().unwrap_or_else(|| match run.stopping.is_cancelled() {
            true => (EndCause::Stopped, "It was stopped.".into()),
            false => (EndCause::Finished, "Nothing more was ready.".into()),
        });
        run.stopping.cancel();
        while let Some(ended) = self.attempts.join_next().await {
            self.conclude(ended?);
        }
        if let Some(breaker) = self.tripped() {
            run.board.call(&Forgive { tickets: breaker.suspects() }).await?;
            let failure = self.last_failure;
            return Err(anyhow!(
                "stopped, since the agent or prepare fails at once on ticket after ticket; they are ready again. {failure}"
            ));
        }
        if ending.0 == EndCause::Budget {
            self.screen.say(&format!("Ended. {}", ending.1));
        }
        self.fatal.map_or(Ok(ending), Err)
    }

    /// Why nothing starts any more, though the run still finishes what it has begun.
    fn early_ending(&self) -> Option<(EndCause, String)> {
        let shift = self.run.shift.borrow();
        let drained = (shift.steering.mode == RunMode::Drain && !self.run.stopping.is_cancelled())
            .then(|| (EndCause::Stopped, "It was stopped, once its agents had finished.".into()));
        shift.exhaustion().map(|words| (EndCause::Budget, words)).or(drained)
    }

    fn ends_when_idle(&self) -> bool {
        self.run.orders.once || self.early_ending().is_some()
    }

    fn tripped(&self) -> Option<&Breaker> {
        self.breakers.values().find(|breaker| breaker.is_tripped)
    }

    fn has_room(&self) -> bool {
        self.attempts.len() < self.run.orders.agents.into()
    }

    async fn look(&mut self) -> anyhow::Result<Outlook> {
        while let Some(ended) = self.attempts.try_join_next() {
            self.conclude(ended?);
        }
        self.run.shift.send_if_modified(|shift| shift.holds.lift_due(app::system_clock()()));
        // An attempt that builds on the remote's base fetches that itself, so no look need come first.
        if self.has_set_policy && self.run.repository.iter().any(|it| it.remote().has_base) {
            self.fill_slots().await?;
        }
        let has_room = self.has_room();
        self.tend(|tending| {
            Ok(tending.due <= Instant::now() || has_room && tending.has_base_moved()?)
        })
        .await?;
        // Only after the first look, which flags what this run's settings protect.
        if !self.has_set_policy && self.tending.is_some() {
            self.run.board.call(&SetPolicy { scope: self.run.orders.scope() }).await?;
            self.has_set_policy = true;
        }
        let mut outlook = self.fill_slots().await?;
        // An attempt may have ended since that look, and carrying a stack over can bring more work.
        if matches!(outlook, Outlook::Idle) && (self.ends_when_idle() || !self.has_explained) {
            outlook = self.look_closely().await?;
        }
        if matches!(outlook, Outlook::Idle)
            && self.tending.as_ref().is_some_and(|tending| tending.was_locked_out)
        {
            outlook = Outlook::Busy { next_retry: None };
        }
        self.note_remote_trouble();
        self.say_holds();
        if matches!(outlook, Outlook::Idle)
            && !self.has_explained
            && self.early_ending().is_none()
            && self.stranded.is_none()
        {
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
        let (run, mut only) = (self.run.clone(), self.breakers.values().find_map(Breaker::trial));
        self.crew.look_for_missing();
        while self.has_room() && self.tripped().is_none() && !run.stopping.is_cancelled() {
            let _starting = run.starting.lock().await;
            if self.early_ending().is_some() && self.attempts.is_empty() {
                return Ok(Outlook::Idle);
            }
            if self.early_ending().is_some() || run.shift.borrow().steering.mode != RunMode::Work {
                break;
            }
            // Its tickets are better left to other clones. The tending finds out when that is over.
            if run
                .repository
                .iter()
                .any(|it| it.remote().takes_branches && it.has_failed_to_fetch())
            {
                break;
            }
            resources::expect_disk_space(run.written_folders())?;
            let Started { assignment, waits, running } = self.ask_for_start(only.clone()).await?;
            match assignment {
                Some(assignment) => self.start(assignment)?,
                None if only.is_some()
                    && waits.next_retry.is_none()
                    && self.attempts.is_empty() =>
                {
                    only = None
                }
                None => {
                    return Ok(self.outlook_with(&waits, running == 0 && self.attempts.is_empty()));
                }
            }
        }
        Ok(Outlook::Busy { next_retry: None })
    }

    fn outlook_with(&mut self, waits: &Waits, is_quiet: bool) -> Outlook {
        self.stranded = None;
        let awaited = waits.awaited.iter().filter_map(|name| self.crew.member(name)).collect_vec();
        let uninstalled = awaited.iter().filter_map(|member| {
            let words =
                format!("The profile {}: {:#}", member.name, member.program.as_ref().err()?);
            Some(HostHold { host: member.name.clone(), words, until: None })
        });
        let uninstalled = uninstalled.collect_vec();
        self.run.shift.send_if_modified(|shift| {
            std::mem::replace(&mut shift.uninstalled, uninstalled) != shift.uninstalled
        });
        if !is_quiet || waits.next_retry.is_some() {
            return Outlook::Busy { next_retry: waits.next_retry.map(alarm_for) };
        }
        let shift = self.run.shift.borrow();
        let holds =
            awaited.iter().map(|member| shift.all_holds().find(|hold| member.is_held_by(hold)));
        let lasting = holds.map(|hold| hold.filter(|hold| hold.needs_person()));
        match lasting.collect::<Option<Vec<_>>>().as_deref() {
            Some([]) => Outlook::Idle,
            Some([first, ..]) if self.run.orders.once => {
                self.stranded = Some(first.words.clone());
                Outlook::Idle
            }
            _ => Outlook::Busy { next_retry: None },
        }
    }

    fn note_remote_trouble(&self) {
        let trouble =
            self.run.repository.as_ref().and_then(|it| it.lasting_trouble()).map(|cause| {
                let cause = text::clip(&text::one_line(&cause), LONGEST_CAUSE).into_owned();
                let words = format!(
                    "A clone cannot use its git remote: on {}, {cause}",
                    name_of_clone(&self.run.project)
                );
                HostHold { host: "git remote".into(), words, until: None }
            });
        self.run.shift.send_if_modified(|shift| {
            std::mem::replace(&mut shift.of_remote, trouble) != shift.of_remote
        });
    }

    fn say_holds(&mut self) {
        let holds = self.run.shift.borrow().all_holds().cloned().collect_vec();
        let new = holds.iter().filter(|hold| !self.said_holds.contains(hold));
        new.for_each(|hold| self.screen.say_held(hold));
        self.said_holds = holds;
    }

    fn tell_of(&mut self, cause: &anyhow::Error) {
        let hold = cause.downcast_ref::<Error>().filter(|error| error.is(Reason::MissingWrites));
        let trouble = hold.map_or_else(
            || format!("Still trying: {cause:#}"),
            |error| format!("On hold: {}", error.message),
        );
        let is_said =
            |(said, at): &(String, Instant)| *said == trouble && at.elapsed() < LONGEST_SLEEP;
        if !self.trouble.as_ref().is_some_and(is_said) {
            self.screen.say(&trouble);
        }
        self.trouble = Some((trouble, Instant::now()));
    }
}

fn alarm_for(at: Stamp) -> Instant {
    Instant::now() + app::system_clock()().until(at).min(LONGEST_SLEEP) + Duration::from_millis(1)
}

/// Whether it may end with nobody doing anything.
fn is_passing(cause: &anyhow::Error) -> bool {
    cause.downcast_ref::<Error>().is_some_and(|error| error.code == Code::BoardUnavailable)
}
