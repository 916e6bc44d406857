//! Starting an attempt, and what its end means for the ticket.

use std::time::Duration;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::Edit;
use super::update::Update;
use super::work::Findings;
use super::{Draft, Signer, limits};
use crate::board::cost::{self, Usage};
use crate::board::reads::run_queue::Scope;
use crate::board::ticket::{Activity, BOARD_ACTOR, Claim, Ticket, Unknown};
use crate::board::work::{Attempt, AttemptRole, Ending, RetryRule, place_of, slot_name};
use crate::board::{EventKind, Field, Id, Slot, Stamp};
use crate::error::{Code, Error, Reason, Result};
use crate::settings::{LONGEST_LEASE_SECONDS, Role};
use crate::text;

const LONGEST_MODEL: usize = 100;
/// Far beyond any attempt, and small enough for every sum to stay a number.
const MOST_USD: f64 = 1e9;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct StartAttempt {
    /// The id that it is to have. The same one again returns the same ticket.
    pub attempt: Id,
    /// The run's id.
    pub runner: String,
    #[serde(flatten)]
    pub scope: Scope,
    /// The agents that cannot start now. Their tickets wait.
    #[serde(default)]
    pub held: Vec<String>,
    /// Only one of these tickets.
    pub only: Option<Vec<Id>>,
    /// In place of any work: plan this draft.
    pub plan: Option<Id>,
    /// How often a ticket is tried, and the pause after its first failure.
    pub retries: RetryRule,
    /// The longest that it can take.
    pub lease_seconds: u64,
}

/// Why no agent runs any more, as its run saw it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    Ended,
    RunStopped,
    WorkMissing,
    Lost,
    /// Its run is in another clone and has gone silent, perhaps before it had pushed everything.
    Silent,
    // These spend no attempt. The run holds the host or the remote, or a budget runs out, so none loops.
    Limited,
    LoggedOut,
    OverBudget,
    NoRemote,
}

impl Exit {
    /// The ending of an agent that was cut short, whatever its role.
    pub(super) fn interruption(self) -> Option<Ending> {
        match self {
            Self::Lost | Self::Silent => Some(Ending::Lost),
            Self::Limited => Some(Ending::Limited),
            Self::LoggedOut => Some(Ending::LoggedOut),
            Self::OverBudget => Some(Ending::OverBudget),
            Self::NoRemote => Some(Ending::NoRemote),
            Self::Ended | Self::RunStopped | Self::WorkMissing => None,
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct EndAttempt {
    /// The ticket's uuid.
    pub id: Id,
    /// The attempt's id.
    pub attempt: Id,
    /// Why its agent no longer runs.
    pub exit: Exit,
    /// The same as a sentence. The board is often committed, so never the agent's output.
    pub words: String,
    /// What is on its branch.
    pub findings: Option<Findings>,
    #[serde(flatten)]
    pub usage: Usage,
}

#[derive(Deserialize, JsonSchema)]
pub struct StopAttempt {
    /// The ticket: its key (KAN-7) or uuid.
    pub id: String,
    #[serde(flatten)]
    pub signer: Signer,
}

/// What a run's look for work came to.
pub enum Start {
    On(Slot),
    Nothing(Waits),
}

/// What keeps tickets from starting that otherwise could.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Waits {
    /// The end of the first pause that a ticket waits for.
    pub next_retry: Option<Stamp>,
    /// Of the agents that are held, those for which a ticket waits.
    pub awaited: Vec<String>,
}

impl Draft<'_> {
    /// Picks a ticket and claims it. One that has used up its budget gets a question instead.
    pub fn start_attempt(&mut self, request: &StartAttempt) -> Result<Start> {
        self.expect_whole()?;
        if let Some((slot, _)) = self.board.open_attempt(&request.attempt) {
            return Ok(Start::On(slot));
        }
        if let Some(epic) = &request.plan {
            return self.start_plan(request, epic).map(Start::On);
        }
        self.lapse_claims();
        self.board.settle(self.settings);
        let Scope { routing, ticket_budget, .. } = &request.scope;
        let mut waits = Waits::default();
        let posts = (self.posts)(self.now);
        let is_out_of_reach = |one: &Ticket| posts.is_out_of_reach(place_of(&request.runner), one);
        if let Some(slot) = self.start_review(request, &mut waits, is_out_of_reach)? {
            return Ok(Start::On(slot));
        }
        let (reader, mut costly) = (self.reader(), Vec::new());
        let picked = reader.startable(&request.scope)?.find(|&(slot, agent)| {
            let ticket = &reader.board[slot];
            let pause = reader.end_of_pause(ticket);
            if request.only.as_ref().is_some_and(|only| !only.contains(&ticket.id))
                || [ticket].into_iter().chain(reader.foundations(ticket)).any(is_out_of_reach)
            {
                return false;
            } else if let Some(amount) = ticket_budget.reached_by(ticket.charged()) {
                costly.push((slot, amount));
            } else if request.held.iter().any(|held| held == agent) {
                if !waits.awaited.iter().any(|known| known == agent) {
                    waits.awaited.push(agent.into());
                }
            } else if pause.is_some() {
                waits.next_retry = waits.next_retry.into_iter().chain(pause).min();
            } else {
                return true;
            }
            false
        });
        let picked = picked.map(|(slot, agent)| (slot, agent.to_owned()));
        costly.iter().try_for_each(|(slot, amount)| self.ask_for_budget(*slot, amount))?;
        let Some((slot, agent)) = picked else { return Ok(Start::Nothing(waits)) };

        let profile = routing.assigned(&self.board[slot]).map(str::to_owned);
        let actor = self.free_name(&self.board[slot]);
        let mut edit = self.open_beside(slot, &actor);
        let (attempt, claim) = self.new_attempt(request, AttemptRole::Work, &agent, &edit)?;
        let work = edit.ticket.work_mut();
        (work.retries, work.retry_at, work.inspected) = (request.retries, None, false);
        (work.profile, work.review.policy) = (profile, request.scope.policy());
        edit.ticket.add_attempt(attempt);
        edit.hand_to(Some(actor), self.settings.require(Role::Active)?);
        edit.set_claim(Some(claim));
        self.record_handover(&mut edit);
        self.save(edit);
        Ok(Start::On(slot))
    }

    /// Under the edit's actor. Only a worker's claim goes onto the ticket.
    pub(super) fn new_attempt(
        &self,
        request: &StartAttempt,
        role: AttemptRole,
        agent: &str,
        edit: &Edit,
    ) -> Result<(Attempt, Claim)> {
        let claim = self.new_claim(
            edit.actor.clone(),
            Some(request.lease_seconds.clamp(1, LONGEST_LEASE_SECONDS)),
        );
        let attempt = Attempt {
            id: request.attempt.clone(),
            runner: limits::name("runner", &request.runner)?.into(),
            person: self.caller.person().map(str::to_owned),
            agent: limits::name("agent", agent)?.into(),
            role,
            actor: edit.actor.clone(),
            claim_id: claim.id.clone(),
            started_at: edit.at,
            expires_at: claim.expires_at,
            ended_at: None,
            ending: None,
            summary: None,
            began_on: None,
            ended_on: None,
            heard_until: None,
            usage: Usage::default(),
            unknown: Unknown::default(),
        };
        Ok((attempt, claim))
    }

    pub fn end_attempt(&mut self, request: &EndAttempt) -> Result<Slot> {
        self.expect_whole()?;
        let slot = self.board.find_only(&request.id.to_string())?;
        let Some((_, attempt)) =
            self.board.open_attempt(&request.attempt).filter(|(own, _)| *own == slot)
        else {
            return Ok(slot);
        };
        let (attempt, words) = (attempt.clone(), limits::prose("words", &request.words)?);
        let (ending, summary) = match attempt.role {
            AttemptRole::Work => self.judge(&self.board[slot], &attempt, request.exit, words),
            AttemptRole::Review | AttemptRole::Plan => {
                self.judge_reader(&self.board[slot], &attempt, request.exit, words)
            }
        };
        let mut edit = self.open_beside(slot, &attempt.actor);
        let (ended_at, ended_on) =
            (Some(edit.at), request.findings.as_ref().and_then(|found| found.tip.clone()));
        let ended = Attempt {
            ended_at,
            ending: Some(ending),
            summary: Some(summary.clone()),
            ended_on,
            usage: plausible(&request.usage),
            ..attempt.clone()
        };
        edit.ticket.change_attempt(&attempt.id, |held| *held = ended.clone());
        edit.note(Field::Attempt, (), ending);
        self.record(&mut edit, EventKind::Updated);
        match ending {
            _ if attempt.role != AttemptRole::Work => {
                self.count_silence(&mut edit, &ended);
                self.save(edit);
                return Ok(slot);
            }
            Ending::HandedIn => {
                // With no branch there is nothing to look at.
                let work = edit.ticket.work_mut();
                if work.facts.branch.is_none() {
                    (work.inspected, work.failures) = (true, 0);
                }
            }
            Ending::Asked => {
                edit.ticket.claim.iter_mut().for_each(|claim| claim.lease_seconds = None);
                edit.renews = self.reader().is_claimed_by(&edit.ticket, &attempt.actor);
            }
            Ending::Blocked | Ending::Stopped if self.reader().holds(&edit.ticket, &attempt) => {
                self.give_back(&mut edit)?;
                self.post(&mut edit, summary, None);
            }
            Ending::Stopped | Ending::Reviewed => {}
            // With no comment, since a long limit would fill the thread.
            Ending::Blocked
            | Ending::Limited
            | Ending::LoggedOut
            | Ending::OverBudget
            | Ending::NoRemote => self.take_back_from_slot(&mut edit)?,
            Ending::Failed | Ending::Lost | Ending::WorkMissing => {
                return self.fail(edit, ending, &summary).map(|()| slot);
            }
        }
        self.save(edit);
        match request.findings.as_ref().filter(|_| ending == Ending::HandedIn) {
            Some(findings) => self.take_findings(slot, findings).map(|()| slot),
            None => Ok(slot),
        }
    }

    /// Pauses the ticket, or its run would start the next agent at once.
    pub fn stop_attempt(&mut self, StopAttempt { id, signer }: &StopAttempt) -> Result<Slot> {
        let by_attempt = self.board.open_attempt(&id.trim().into()).map(|(slot, _)| slot);
        let ticket = &self.board[by_attempt.map_or_else(|| self.board.find_only(id), Ok)?];
        if ticket.open_attempt().is_none() {
            return Err(Error::invalid(format!("no agent of a run is at work on {}", ticket.key))
                .about(&ticket.key));
        }
        let mut pause =
            Update { id: ticket.entry.to_string(), signer: signer.clone(), ..Update::default() };
        pause.schedule.paused = Some(true);
        self.update(&pause)
    }

    /// What a run wrote now would overrule what `recover` brings back.
    pub(super) fn expect_whole(&self) -> Result<()> {
        if !self.lacks_writes {
            return Ok(());
        }
        Err(Error::new(
            Code::Conflict,
            "board.json was replaced and lacks answered writes, so nothing starts",
        )
        .advising("; `kanban recover` brings them back, and with --discard forgets them")
        .because(Reason::MissingWrites))
    }

    fn judge(
        &self,
        ticket: &Ticket,
        attempt: &Attempt,
        exit: Exit,
        words: &str,
    ) -> (Ending, String) {
        let reader = self.reader();
        let since = || ticket.timeline().rev().take_while(|entry| entry.at > attempt.started_at);
        let takes_away = |entry: &Activity| {
            let fields =
                [Field::Status, Field::Assignee, Field::Claim, Field::Paused, Field::NotBefore];
            entry.change(Field::OnHold).is_some()
                || ![attempt.actor.as_str(), BOARD_ACTOR].contains(&entry.actor.as_str())
                    && fields.into_iter().any(|field| entry.change(field).is_some())
        };
        let is_withdrawn = since().any(takes_away);
        let is_answered = ticket
            .decisions
            .iter()
            .filter_map(|asked| asked.answer.as_ref())
            .any(|answer| answer.at > attempt.heard_until.unwrap_or(attempt.started_at));
        let (ending, words) = match exit {
            Exit::Silent if reader.is_handed_in(ticket) && !is_withdrawn => (Ending::Lost, words),
            _ if reader.is_handed_in(ticket) => {
                return (Ending::HandedIn, format!("Handed in after {}.", self.time_of(attempt)));
            }
            _ if !reader.is_workable(ticket) => {
                (Ending::Stopped, "Stopped, since the ticket is no longer to be worked on.")
            }
            Exit::WorkMissing => (Ending::WorkMissing, words),
            _ if ticket.is_waiting() => (Ending::Asked, "It waits for an answer."),
            _ if is_withdrawn && reader.is_on_hold(ticket) => {
                (Ending::Stopped, "The agent was stopped, since this was put on hold.")
            }
            _ if is_withdrawn && !reader.holds(ticket, attempt) => {
                (Ending::Stopped, "Stopped, since the claim has ended.")
            }
            Exit::RunStopped => (Ending::Stopped, "The run was stopped before this was finished."),
            _ if reader.unmet(ticket, true).next().is_some()
                || reader.has_open_children(ticket) =>
            {
                (Ending::Blocked, "It waits for another ticket.")
            }
            _ if let Some(ending) = exit.interruption() => (ending, words),
            _ if is_answered => (Ending::Asked, "It has its answer."),
            _ if is_withdrawn => (Ending::Stopped, "Stopped, and free to start again."),
            _ if !reader.holds(ticket, attempt) => {
                (Ending::Failed, "The ticket was given back by its agent.")
            }
            _ => (Ending::Failed, words),
        };
        (ending, words.into())
    }

    /// How long it has taken, in words.
    pub(super) fn time_of(&self, attempt: &Attempt) -> String {
        let seconds = attempt.started_at.until(self.now).as_secs();
        humantime::format_duration(Duration::from_secs(seconds)).to_string()
    }

    /// To the ready column, and to the profile that it was assigned to.
    pub(super) fn give_back(&self, edit: &mut Edit) -> Result<()> {
        let profile = edit.ticket.work().and_then(|work| work.profile.clone());
        edit.hand_to(profile, self.settings.require(Role::Ready)?);
        self.record_handover(edit);
        Ok(())
    }

    /// Unless it has been given to someone else.
    pub(super) fn take_back_from_slot(&self, edit: &mut Edit) -> Result<()> {
        let is_ours = edit.ticket.assignee.is_none() || edit.ticket.is_assigned_to_run();
        if is_ours { self.give_back(edit) } else { Ok(()) }
    }

    /// The name that had the ticket last, or else the first under which no agent runs.
    pub(super) fn free_name(&self, ticket: &Ticket) -> String {
        let taken = self.board.open_attempts().map(|(_, attempt)| &attempt.actor).collect_vec();
        let last = ticket.assignee.clone().filter(|_| ticket.is_assigned_to_run());
        last.into_iter()
            .chain((1..).map(slot_name))
            .find(|name| !taken.contains(&name))
            .unwrap_or_default()
    }
}

/// A host's odd figure is dropped, since refusing it would keep the attempt open.
fn plausible(usage: &Usage) -> Usage {
    Usage {
        model: text::given(&usage.model)
            .map(|model| text::clip(&text::one_line(model), LONGEST_MODEL).into()),
        tokens: usage.tokens,
        cost_usd: usage.cost_usd.filter(|usd| (0.0..MOST_USD).contains(usd)).map(cost::rounded),
    }
}
