//! What a ticket stores of runs: each start of an agent, and the work that came of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cost::{Cost, Usage};
use super::landing::Landing;
use super::review::{Flag, Review};
use super::sharing::Share;
use super::ticket::{Ticket, Unknown};
use super::{Id, Loose, Stamp};

/// A ticket lists this many, and counts the rest.
const MOST_ATTEMPTS: usize = 20;
const SLOT_PREFIX: &str = "run-";
pub const REVIEWER: &str = "reviewer";
pub const PLANNER: &str = "planner";
pub const BRANCH_PREFIX: &str = "kanban/";

/// One start of an agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Attempt {
    pub id: Id,
    /// The run that started it: its place, a slash, and a name of its own.
    pub runner: String,
    /// The named person whose run that is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub person: Option<String>,
    /// The profile, or else the program.
    pub agent: String,
    pub role: AttemptRole,
    /// The name under which it works.
    pub actor: String,
    pub claim_id: Id,
    pub started_at: Stamp,
    /// When a board that has never heard from its run takes it for lost.
    pub expires_at: Stamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Stamp>,
    /// Absent while it runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// How it ended, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// The commit that its branch was on at the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub began_on: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_on: Option<String>,
    /// The run has brought its agent all the ticket's news until then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heard_until: Option<Stamp>,
    #[serde(flatten)]
    pub usage: Usage,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AttemptRole {
    Work,
    Review,
    Plan,
}

/// failed and lost (its run was killed or cut off) count against run.attempts. asked and blocked
/// wait for an answer or a ticket. work_missing asks a person about a branch or a commit that the
/// repository lacks, or that they are working on. Nothing is counted for stopped, for a host that
/// is limited or logged_out, for over_budget, or for no_remote, where a fetch failed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    HandedIn,
    Asked,
    Blocked,
    Stopped,
    Failed,
    Lost,
    WorkMissing,
    Limited,
    LoggedOut,
    OverBudget,
    NoRemote,
    /// A reviewer has given its verdict.
    Reviewed,
}

/// What git says of a ticket's work.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WorkFacts {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// The commit that was handed in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    /// The unlanded work that it was built on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stands_on: Vec<Footing>,
    /// Of its own change at head. 0 marks a hand-in with no change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub added: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub removed: Option<usize>,
    /// A digest of its own change, the same for each head that makes that change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<String>,
    /// What in that change a person has to look at.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<Flag>,
    /// The commit with which the base has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub landed: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub share: Option<Share>,
}

/// Another ticket's work, at one commit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Footing {
    pub id: Id,
    pub key: String,
    pub commit: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    #[serde(flatten)]
    pub facts: WorkFacts,
    #[serde(flatten)]
    pub landing: Landing,
    #[serde(skip_serializing_if = "Review::is_blank")]
    pub review: Review,
    /// What it stands on has changed. Kept, since it passes along a whole stack.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    /// A run has looked at the branch since the last start, whether or not it found one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inspected: bool,
    /// Failed attempts since the last hand-in, or since a person was asked.
    #[serde(skip_serializing_if = "is_zero")]
    pub failures: usize,
    /// How often it went back to an agent, since it last stood on firm ground.
    #[serde(skip_serializing_if = "is_zero")]
    pub stale_returns: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_at: Option<Stamp>,
    pub retries: RetryRule,
    /// When it was last sent back, if that was to start over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fresh_at: Option<Stamp>,
    /// Those that the ticket no longer lists.
    #[serde(skip_serializing_if = "is_zero")]
    pub earlier_attempts: usize,
    #[serde(skip_serializing_if = "Cost::is_nothing")]
    pub earlier_cost: Cost,
    /// Its cost when a person was last asked for more. Its budget counts from there.
    #[serde(skip_serializing_if = "Cost::is_nothing")]
    pub cost_when_asked: Cost,
    /// The profile that it was assigned to when a slot took it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    /// How many tickets agents have made ready in its wake.
    #[serde(skip_serializing_if = "is_zero")]
    pub made_ready: usize,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// That of the run which started the last attempt.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RetryRule {
    pub attempts: usize,
    pub first_pause_ms: u64,
}

pub(super) fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// The machine of a run in the board's own project, and the clone of any other.
pub fn place_of(runner: &str) -> &str {
    runner.split_once('/').map_or(runner, |(place, _)| place)
}

pub fn slot_name(number: usize) -> String {
    format!("{SLOT_PREFIX}{number}")
}

impl WorkFacts {
    pub fn has_change(&self) -> bool {
        self.head.is_some() && self.files != Some(0)
    }
}

impl Ticket {
    pub fn work(&self) -> Option<&Work> {
        self.work.get().map(Box::as_ref)
    }

    pub fn head(&self) -> Option<&String> {
        self.work()?.facts.head.as_ref()
    }

    pub fn has_landed(&self) -> bool {
        self.work().is_some_and(|work| work.facts.landed.is_some())
    }

    /// Also of a ticket with no `work`, which may have a branch of 0.3.0.
    pub fn work_facts(&self) -> WorkFacts {
        let of_earlier_run =
            || WorkFacts { branch: self.branch().map(str::to_owned), ..WorkFacts::default() };
        self.work().map_or_else(of_earlier_run, |work| work.facts.clone())
    }

    /// Oldest first.
    pub fn attempts(&self) -> &[Attempt] {
        self.attempts.get().map_or(&[], Vec::as_slice)
    }

    pub fn open_attempt(&self) -> Option<&Attempt> {
        self.attempts().iter().rfind(|attempt| attempt.ending.is_none())
    }

    /// The last of those that work on it, and do not only read.
    pub fn last_worker(&self) -> Option<&Attempt> {
        self.workers().next_back()
    }

    /// The attempts at the work itself: not a reviewer's or a planner's.
    pub fn workers(&self) -> impl DoubleEndedIterator<Item = &Attempt> {
        self.attempts().iter().filter(|attempt| attempt.role == AttemptRole::Work)
    }

    pub fn open_worker(&self) -> Option<&Attempt> {
        self.open_attempt().filter(|attempt| attempt.role == AttemptRole::Work)
    }

    /// Its last attempt ended at a limit or a login, and no other agent has taken it since.
    pub fn awaits_host(&self) -> bool {
        let ending = self.attempts().last().and_then(|last| last.ending);
        matches!(ending, Some(Ending::Limited | Ending::LoggedOut))
            && self.assignee.as_deref() == self.kept_profile()
    }

    /// It is to start over, and no agent has begun to.
    pub fn is_fresh(&self) -> bool {
        let Some(Work { fresh_at: Some(at), facts, .. }) = self.work() else { return false };
        let has_begun = |attempt: &Attempt| {
            attempt.began_on.is_some() || facts.branch.is_none() && attempt.ending.is_some()
        };
        !self.attempts().iter().any(|attempt| attempt.started_at > *at && has_begun(attempt))
    }

    /// A run of 0.3.0 stored no attempts, and left only its slot's name and a ref.
    pub fn is_assigned_to_run(&self) -> bool {
        let is_slot =
            |name: &str| name.strip_prefix(SLOT_PREFIX).is_some_and(|n| n.parse::<u32>().is_ok());
        self.assignee.as_deref().is_some_and(|name| match self.last_worker() {
            Some(last) => last.actor == name,
            None => is_slot(name),
        })
    }

    pub fn branch(&self) -> Option<&str> {
        let named = self.refs.get().into_iter().flatten().map(String::as_str);
        let mut of_earlier_run =
            named.filter(|name| name.starts_with(BRANCH_PREFIX) && !name.contains(' '));
        match self.work() {
            Some(work) => work.facts.branch.as_deref(),
            None => of_earlier_run.next().filter(|_| self.was_ever_claimed()),
        }
    }

    pub(super) fn add_attempt(&mut self, attempt: Attempt) {
        if let Loose::Other(found) = &self.attempts {
            self.unknown.keep("attempts_as_found", serde_json::Value::clone(found));
        }
        let mut attempts = self.attempts().to_vec();
        attempts.push(attempt);
        let work = self.work_mut();
        for unlisted in attempts.drain(..attempts.len().saturating_sub(MOST_ATTEMPTS)) {
            work.earlier_attempts += 1;
            work.earlier_cost = work.earlier_cost + unlisted.cost();
        }
        self.attempts = Loose::Known(attempts);
    }

    pub(super) fn change_attempt(&mut self, id: &Id, change: impl FnMut(&mut Attempt)) {
        if let Loose::Known(attempts) = &mut self.attempts {
            attempts.iter_mut().filter(|attempt| attempt.id == *id).take(1).for_each(change);
        }
    }

    /// A field of that name that holds something else is moved aside.
    pub(super) fn work_mut(&mut self) -> &mut Work {
        if self.work().is_none() {
            let work = Loose::Known(Box::new(Work { facts: self.work_facts(), ..Work::default() }));
            if let Loose::Other(found) = std::mem::replace(&mut self.work, work) {
                self.unknown.keep("work_as_found", *found);
            }
        }
        match &mut self.work {
            Loose::Known(work) => work,
            _ => unreachable!("it was just set"),
        }
    }
}
