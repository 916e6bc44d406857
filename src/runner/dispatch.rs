//! The loop of a run: look at the board, start what the schedule allows, and hear how it ended.

use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use tokio::task::JoinSet;
use tokio::time::sleep_until;

use super::Run;
use super::Screen;
use super::attempt::{Attempt, Exit};
use super::board_calls::SlotClaim;
use super::conclusion::{Conclusion, RUN_STOPPED};
use super::log::Log;
use super::schedule::{Ending, Schedule};
use crate::app;
use crate::board::Id;
use crate::board::reads::view::FullTicket;
use crate::board::reads::view::TicketSummary;
use crate::board::rules::decisions::Withdrawal;
use crate::settings::Settings;

/// No event tells that a lock has come free, or that an outage is over.
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(400);

pub struct Dispatcher {
    run: Arc<Run>,
    names: Vec<String>,
    schedule: Schedule,
    screen: Box<dyn Screen>,
    attempts: JoinSet<(Attempt, Exit, Conclusion)>,
    /// Failed attempts, with their locks, so that no other run cuts the pause short.
    pausing: HashMap<Id, Attempt>,
    /// The questions that the run itself has put.
    questions: HashMap<Id, (SlotClaim, Id)>,
    last_failure: String,
    trouble: Option<String>,
    /// Since the last start, the person has been told why nothing runs.
    has_explained: bool,
    fatal: Option<anyhow::Error>,
}

/// Whether a ticket that is there to be worked on can start.
pub enum Clearance {
    Clear {
        ticket: Box<FullTicket>,
        foundations: Vec<String>,
        lock: File,
    },
    /// An agent is still on it or on a blocker, or it has just changed.
    Soon,
    Blocked,
}

impl Run {
    pub async fn clearance(
        &self,
        row: &TicketSummary,
        settings: &Settings,
        own_lock: Option<File>,
    ) -> anyhow::Result<Clearance> {
        let stem = super::places::stem(&row.brief.key, &row.id);
        let lock = if own_lock.is_some() { own_lock } else { self.places.try_ticket(&stem)? };
        let Some(lock) = lock else { return Ok(Clearance::Soon) };
        let ticket = self.board.look(&row.id.to_string()).await?;
        if ticket.ticket.updated_at != row.updated_at {
            return Ok(Clearance::Soon);
        }
        if ticket.is_blocked(settings, self.orders.route.stack) {
            return Ok(Clearance::Blocked);
        }
        let foundations = self.board.foundations(&ticket).await?;
        // A blocker's agent may commit after its hand-in.
        for other in foundations.iter().filter(|other| **other != stem) {
            if self.places.try_ticket(other)?.is_none() {
                return Ok(Clearance::Soon);
            }
        }
        Ok(Clearance::Clear { ticket: ticket.into(), foundations, lock })
    }
}

impl Dispatcher {
    pub fn new(run: Arc<Run>, names: Vec<String>, screen: Box<dyn Screen>) -> Self {
        Self {
            schedule: Schedule::new(names.len(), run.orders.attempts, run.orders.pause),
            screen,
            run,
            names,
            attempts: JoinSet::new(),
            pausing: HashMap::new(),
            questions: HashMap::new(),
            last_failure: String::new(),
            trouble: None,
            has_explained: false,
            fatal: None,
        }
    }

    pub async fn run_to_end(mut self) -> anyhow::Result<()> {
        let (run, mut changes) = (self.run.clone(), self.run.changes.subscribe());
        while !run.stopping.is_cancelled() && !self.schedule.is_command_broken() {
            changes.mark_unchanged();
            let now = Instant::now();
            let is_settled = self.look(now).await;
            if run.orders.once && is_settled && self.schedule.is_idle() {
                break;
            }
            let soon = (!is_settled).then(|| Instant::now() + LOOK_AGAIN_AFTER);
            let alarm = self.schedule.next_retry(now).into_iter().chain(soon).min();
            tokio::select! {
                Ok(()) = changes.changed() => {}
                Some(ended) = self.attempts.join_next() => self.conclude(ended?).await,
                () = sleep_until(alarm.unwrap_or(now).into()), if alarm.is_some() => {}
                () = run.stopping.cancelled() => {}
            }
        }
        run.stopping.cancel();
        while let Some(ended) = self.attempts.join_next().await {
            self.conclude(ended?).await;
        }
        self.leave().await
    }

    /// Returns whether only a change of the board, or a attempt's end, can bring more work.
    async fn look(&mut self, now: Instant) -> bool {
        let outcome = self.fill_slots(now).await;
        let trouble = outcome.as_ref().err().map(|cause| format!("Still trying: {cause:#}"));
        if let Some(new) = trouble.as_ref().filter(|_| trouble != self.trouble) {
            self.screen.say(new);
        }
        self.trouble = trouble;
        outcome.unwrap_or(false)
    }

    async fn fill_slots(&mut self, now: Instant) -> anyhow::Result<bool> {
        if !self.schedule.has_room() {
            return Ok(true);
        }
        let (run, mut is_settled) = (self.run.clone(), true);
        let settings = run.board.settings().await?;
        let work = run.candidates(&settings).await?;
        self.schedule.keep_retries(|ticket| work.iter().any(|row| row.id == *ticket));
        self.pausing.retain(|ticket, _| self.schedule.will_retry(ticket));
        for row in work.iter().take_while(|_| !run.stopping.is_cancelled()) {
            let last = self.names.iter().position(|name| row.brief.assignee.as_ref() == Some(name));
            let Some(slot) = self.schedule.slot_for(&row.id, last, now) else { continue };
            let own_lock =
                self.pausing.get(&row.id).map(|attempt| attempt.lock.try_clone()).transpose()?;
            match run.clearance(row, &settings, own_lock).await? {
                Clearance::Clear { ticket, foundations, lock } => {
                    self.start(slot, row, *ticket, foundations, lock).await?;
                }
                Clearance::Soon => is_settled = false,
                Clearance::Blocked => self.schedule.keep_retries(|ticket| *ticket != row.id),
            }
        }
        if is_settled && self.schedule.is_idle() && !self.has_explained {
            run.explain_idleness().await?.iter().for_each(|line| self.screen.say(line));
            self.has_explained = true;
        }
        Ok(is_settled)
    }

    async fn start(
        &mut self,
        slot: usize,
        row: &TicketSummary,
        before: FullTicket,
        foundations: Vec<String>,
        lock: File,
    ) -> anyhow::Result<()> {
        let (run, name) = (self.run.clone(), &self.names[slot]);
        let heading = format!("{} {name}", app::system_clock()());
        let log = Log::open(run.places.log(&before.stem()), &heading)?;
        let held = run.board.take(&before.ticket, name, run.orders.route.stack).await?;
        let start = Instant::now();
        let number = self.schedule.start(slot, row.id.clone(), start);
        let last_log = self.pausing.remove(&row.id).map(|failed| failed.log.tail());
        self.questions.remove(&row.id);
        self.has_explained = false;
        self.screen.say(&format!("{} {name}: Started. {}", row.brief.key, row.brief.title));
        self.screen.show(slot, &row.brief, log.clone());
        let worktree = None;
        let mut attempt = Attempt {
            run,
            slot,
            number,
            before,
            foundations,
            held,
            lock,
            log,
            last_log,
            start,
            worktree,
        };
        self.attempts.spawn(async move {
            let exit = attempt.work().await;
            let outcome = attempt.settle(&exit).await;
            (attempt, exit, outcome)
        });
        Ok(())
    }

    async fn conclude(&mut self, (attempt, exit, outcome): (Attempt, Exit, Conclusion)) {
        let Conclusion { ending, mut words } = outcome;
        if let Exit::CannotStart(cause) = exit {
            self.fatal = Some(cause);
            self.run.stopping.cancel();
        }
        let output = Some(attempt.log.last_line()).filter(|line| !line.is_empty());
        let output = output.filter(|_| ending == Ending::Failed);
        let output = output.map(|line| format!(" Its last output: {line}")).unwrap_or_default();
        if ending == Ending::Failed {
            self.last_failure = format!("{words}{output}");
        }
        let (ticket, key) = (attempt.held.ticket.clone(), &attempt.before.ticket.key);
        let sequel = self.schedule.end(attempt.slot, ending, Instant::now());
        let is_final = self.schedule.is_command_broken() || self.run.stopping.is_cancelled();
        if let Some(sequel) = sequel.as_ref().filter(|_| !is_final) {
            let question;
            (words, question) = attempt.announce(&words, sequel).await;
            match question {
                Ok(id) => {
                    self.questions.extend(id.map(|id| (ticket.clone(), (attempt.held.clone(), id))))
                }
                Err(error) => words += &format!(" The board was not told: {}", error.message),
            }
        }
        self.screen.clear(attempt.slot);
        self.screen.say(&format!("{key} {}: {words}{output}", attempt.held.actor));
        if self.schedule.will_retry(&ticket) || sequel.is_some() && is_final {
            self.pausing.insert(ticket, attempt);
        }
    }

    /// Gives back what was to be tried again, and what only a broken command had made a question.
    async fn leave(self) -> anyhow::Result<()> {
        let (board, is_broken) = (&self.run.board, self.schedule.is_command_broken());
        for ticket in self.schedule.suspects().filter(|_| is_broken) {
            if let Some((held, id)) = self.questions.get(ticket) {
                board
                    .call(&Withdrawal { id: id.to_string(), author: held.signer().into() })
                    .await
                    .ok();
                board.give_back(held, RUN_STOPPED).await?;
            }
        }
        for attempt in self.pausing.values() {
            board.give_back(&attempt.held, RUN_STOPPED).await?;
        }
        let broken = is_broken.then(|| {
            anyhow!(
                "stopped, since the agent fails at once on ticket after ticket; they are ready again. {}",
                self.last_failure
            )
        });
        self.fatal.or(broken).map_or(Ok(()), Err)
    }
}
