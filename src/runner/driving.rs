//! One process of an agent, from its prompt to its end: what it reports, and what it is told.

use std::os::unix::process::ExitStatusExt;
use std::pin::pin;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use tokio::time::{sleep_until, timeout};

use super::attempt::{Halt, RunningAttempt};
use super::conversation::{Conversation, Session};
use super::drivers::{Driver, Event, Incoming, Launch, Outbox, Request, TurnEnd, Wire};
use super::permissions::{Permissions, Verdict};
use super::pulse::Trouble;
use super::steering::Steering;
use super::supervisor::{LAST_OUTPUT_WITHIN, Supervised, Termination};
use crate::board::Stamp;
use crate::board::reads::run_queue::Stand;
use crate::board::rules::attempts::Exit;
use crate::logs::transcript::StepKind;

/// For the model to read that its ticket is canceled, and for a host to end an interrupted turn.
const GRACE: Duration = Duration::from_secs(3);
/// For a host to store its session once its input has ended.
const EXIT_WITHIN: Duration = Duration::from_secs(2);

pub enum Outcome {
    Halted(Halt),
    /// The host could not continue the session.
    SessionGone,
    NoSandbox,
}

/// What an agent is started with.
pub struct Opening {
    pub prompt: String,
    /// The prompt has all that happened on the ticket until then.
    pub until: Stamp,
}

struct Driving<'a> {
    attempt: &'a RunningAttempt,
    conversation: &'a mut Conversation,
    driver: Box<dyn Driver>,
    wire: Wire,
    outbox: Outbox,
    steering: Steering<'a>,
    permissions: Permissions<'a>,
    /// As the host names it. It is stored once it has the prompt.
    session: Option<String>,
    has_heard: bool,
    has_worked: bool,
    is_stopping: bool,
    turn_end: Option<TurnEnd>,
}

/// Returns when no process of the agent is left.
pub async fn drive(
    attempt: &RunningAttempt,
    conversation: &mut Conversation,
    Launch { command, driver }: Launch,
    Opening { prompt, until }: Opening,
) -> anyhow::Result<Outcome> {
    let (errors, last_error) = attempt.log.pipe()?;
    let (wire, streams) =
        if driver.has_protocol() { Wire::new()? } else { Wire::plain(&prompt, &errors)? };
    let mut process = attempt.supervise(&command, streams, errors)?;
    let is_resumed = conversation.session.is_some();
    let mut driving = Driving {
        attempt,
        conversation,
        driver,
        wire,
        outbox: Outbox::default(),
        steering: Steering::after(attempt, &prompt, until),
        permissions: Permissions::new(attempt),
        session: None,
        has_heard: false,
        has_worked: false,
        is_stopping: false,
        turn_end: None,
    };
    driving.driver.begin(&prompt, &mut driving.outbox);
    let halt = driving.attend(&mut process).await;
    if driving.driver.has_protocol() {
        driving.wind_down(&mut process).await;
    }
    let termination = process.stop().await?;
    timeout(LAST_OUTPUT_WITHIN, driving.read_rest()).await.ok();
    timeout(LAST_OUTPUT_WITHIN, last_error).await.ok();
    Ok(driving.conclude(halt, termination, is_resumed).await)
}

fn ended(how: impl Into<String>) -> Halt {
    Halt::Ended { how: how.into() }
}

impl Driving<'_> {
    /// Until the turn or the process ends, or else returns why it has to.
    async fn attend(&mut self, process: &mut Supervised) -> Option<Halt> {
        let (attempt, has_protocol) = (self.attempt, self.driver.has_protocol());
        let (mut halting, mut changes) =
            (pin!(attempt.halting()), attempt.run.for_attempts.subscribe());
        changes.mark_changed();
        loop {
            self.flush().await;
            if self.turn_end.is_some() || attempt.pulse.borrow().trouble.is_some() {
                return None;
            }
            if self.wire.is_clogged() {
                return Some(ended("does not read its input"));
            }
            let deadline = self.permissions.deadline();
            tokio::select! {
                Some(incoming) = self.wire.next() => self.receive(incoming),
                () = process.ended() => return None,
                halt = &mut halting => return Some(halt),
                Ok(()) = changes.changed(), if has_protocol => self.look().await,
                () = sleep_until(deadline.unwrap_or_else(Instant::now).into()), if deadline.is_some() => {
                    attempt.log.note("Nobody has answered yet. The answer will continue this conversation.");
                    return Some(ended("waited for a permission"));
                }
            }
        }
    }

    /// Lets the host report its cost and store its session, so that it can be resumed.
    async fn wind_down(&mut self, process: &mut Supervised) {
        self.is_stopping = true;
        if self.turn_end.is_none() && self.attempt.stand().await == Some(Stand::Withdrawn) {
            self.steer().await;
            if self.steering.is_canceled {
                self.listen(process, GRACE, |driving| driving.turn_end.is_some()).await;
            }
        }
        if self.turn_end.is_none() {
            self.driver.interrupt(&mut self.outbox);
            self.listen(process, GRACE, |driving| driving.turn_end.is_some()).await;
        }
        self.wire.end_input();
        self.listen(process, EXIT_WITHIN, |_| false).await;
    }

    async fn listen(
        &mut self,
        process: &mut Supervised,
        longest: Duration,
        is_enough: fn(&Self) -> bool,
    ) {
        let deadline = (Instant::now() + longest).into();
        loop {
            self.flush().await;
            if is_enough(self) {
                return;
            }
            tokio::select! {
                Some(incoming) = self.wire.next() => self.receive(incoming),
                () = process.ended() => return,
                () = sleep_until(deadline) => return,
            }
        }
    }

    async fn read_rest(&mut self) {
        while let Some(incoming) = self.wire.next().await {
            self.receive(incoming);
            self.flush().await;
        }
    }

    fn receive(&mut self, incoming: Incoming) {
        match incoming {
            Incoming::Message(message) => self.driver.receive(&message, &mut self.outbox),
            Incoming::Text(line) => self.attempt.log.add(&line),
            Incoming::TooLong => {
                self.attempt.log.note("A message of the host was too long to read.")
            }
        }
    }

    /// Answers before news, so that what a person wrote beside an answer reaches the model with it.
    async fn look(&mut self) {
        let settled = self.permissions.settle(self.conversation).await;
        self.steer().await;
        settled.into_iter().for_each(|settled| self.reply(settled));
    }

    async fn steer(&mut self) {
        if self.has_heard
            && let Some(message) = self.steering.next_message(&self.permissions.passed_on).await
        {
            self.driver.steer(&message, &mut self.outbox);
        }
    }

    fn reply(&mut self, (request, verdict): (Request, Verdict)) {
        self.driver.reply(&request, verdict, &mut self.outbox);
    }

    /// Acts on all that the driver has put out.
    async fn flush(&mut self) {
        loop {
            self.outbox.messages.drain(..).for_each(|message| self.wire.send(&message));
            let Some(event) = self.outbox.events.pop_front() else { return };
            self.take(event).await;
        }
    }

    async fn take(&mut self, event: Event) {
        let (log, pulse) = (&self.attempt.log, &self.attempt.pulse);
        match event {
            Event::Step(step) => {
                self.has_worked |= step.kind != StepKind::Notice;
                log.record(step);
            }
            Event::Session(id) => self.session = Some(id),
            Event::Heard(echo) => self.note_heard(&echo).await,
            Event::Model(model) => pulse.send_modify(|pulse| pulse.model = Some(model)),
            Event::Spent { own, total } => {
                pulse.send_modify(|pulse| (pulse.tokens, pulse.cost_usd) = (own.tokens, own.usd));
                let session = self.conversation.session.as_mut().filter(|_| self.has_heard);
                if let Some(session) = session.filter(|session| session.total != total) {
                    session.total = total;
                    self.conversation.save();
                }
            }
            Event::Window(window) => pulse.send_modify(|pulse| pulse.window = Some(window)),
            Event::Trouble(trouble) => pulse.send_modify(|pulse| {
                pulse.trouble.get_or_insert(trouble);
            }),
            Event::Request(request) if self.is_stopping => {
                self.reply((request, Err("This session is ending.")))
            }
            Event::Request(request) => match self.permissions.take(request) {
                Some(refused) => self.reply(refused),
                None => self.look().await,
            },
            Event::RequestDropped(id) => self.permissions.drop_request(&id),
            Event::Refused(subject) => self.permissions.note_refusal(&subject),
            Event::TurnEnded(end) => {
                self.turn_end.get_or_insert(end);
            }
        }
    }

    async fn note_heard(&mut self, echo: &str) {
        let Some(heard_until) = self.steering.note_heard(echo).await else { return };
        let total =
            self.conversation.session.take().map(|session| session.total).unwrap_or_default();
        self.conversation.session =
            self.session.clone().map(|id| Session { id, total, heard_until });
        self.conversation.save();
        self.has_heard = true;
        if !self.is_stopping {
            self.steer().await;
        }
    }

    async fn conclude(
        self,
        halt: Option<Halt>,
        termination: Termination,
        is_resumed: bool,
    ) -> Outcome {
        let Self {
            attempt,
            conversation,
            permissions,
            steering,
            turn_end,
            has_heard,
            has_worked,
            ..
        } = self;
        let is_over = attempt.stand().await.is_some_and(|stand| stand != Stand::Working);
        if let Some((session, until)) = conversation.session.as_mut().zip(steering.heard_until) {
            session.heard_until = until;
            conversation.save();
        }
        permissions.conclude(conversation, is_over).await;
        let trouble = attempt.pulse.borrow().trouble.clone();
        Outcome::Halted(match (trouble, halt, turn_end, termination) {
            (.., Termination::CannotStart(cause)) => Halt::CannotStart(cause),
            (Some(Trouble::Limit { .. }), ..) => Halt::Interrupted(
                Exit::Limited,
                "Its host's usage limit is reached. It goes on when that is over.".into(),
            ),
            (Some(Trouble::Login { words }), ..) => {
                Halt::Interrupted(Exit::LoggedOut, format!("Its host cannot log in: {words}"))
            }
            (_, Some(halt), ..) => halt,
            (_, _, Some(TurnEnd::NoSandbox), _) => return Outcome::NoSandbox,
            (_, _, Some(TurnEnd::Unfit(cause)), _) => Halt::CannotStart(cause),
            (_, _, Some(TurnEnd::OverBudget), _) => Halt::Interrupted(
                Exit::OverBudget,
                "It has spent what the budget left for it.".into(),
            ),
            _ if is_resumed && !has_heard => return Outcome::SessionGone,
            (_, _, Some(TurnEnd::Finished), _) => ended("ended its turn"),
            (_, _, Some(TurnEnd::Failed), _) => {
                // A session can be beyond repair, as when it has outgrown the model.
                if is_resumed && !has_worked && attempt.last_failure().is_some() {
                    conversation.session = None;
                    conversation.save();
                }
                ended("ended with an error")
            }
            (.., Termination::Ended(raw)) => {
                ended(format!("ended ({})", ExitStatus::from_raw(raw)))
            }
            (.., Termination::Stopped) => ended("was stopped"),
        })
    }
}
