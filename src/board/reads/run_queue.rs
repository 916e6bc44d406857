//! What there is for a run to do: agents to start, and branches to look after.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::marks::Mark;
use super::profiles::Routing;
use super::route::Route;
use crate::board::budget::Allowance;
use crate::board::landing::CheckOutcome;
use crate::board::review::{Acceptor, Policy};
use crate::board::ticket::Ticket;
use crate::board::work::{Attempt, AttemptRole, Ending, Footing, WorkFacts};
use crate::board::{Id, Reader, Slot};
use crate::error::Result;
use crate::settings::Role;

/// A base that loses an earlier landing loses the later ones too.
const MOST_WATCHED: usize = 10;
const WATCHED_FOR_MS: i64 = 30 * 24 * 3_600_000;

/// Which tickets a run takes, and with which agents.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Scope {
    #[serde(flatten)]
    pub route: Route,
    #[serde(flatten)]
    pub routing: Routing,
    /// What a ticket may cost before a person is asked.
    #[serde(default)]
    pub ticket_budget: Allowance,
    /// The agent to which green work goes first.
    pub reviewer: Option<String>,
    /// Whose word is enough for routine work to land.
    #[serde(default)]
    pub accept: Acceptor,
}

impl Scope {
    pub fn policy(&self) -> Policy {
        Policy { has_reviewer: self.reviewer.is_some(), accept: self.accept }
    }
}

/// All that a run needs to find a ticket's branch and bring it up to date.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WorkOrder {
    pub id: Id,
    pub key: String,
    pub title: String,
    pub work: WorkFacts,
    /// The latest commit that an agent is known to have made.
    pub last_commit: Option<String>,
    /// A run of 0.3.0 made its branch, and stored no commit.
    pub is_of_earlier_release: bool,
    /// For such a branch: the tickets that may have been merged into it, whatever has become of them.
    pub kin: Vec<Kin>,
    /// What it has to stand on; null while some of that is not firm.
    pub footings: Option<Vec<Footing>>,
    pub stale: bool,
    pub inspected: bool,
    /// A person has been told that work is missing, and has answered.
    pub may_do_without: bool,
    pub landed_under: Vec<LandedWork>,
    /// It is done, and nobody has asked for it to land.
    pub is_done: bool,
    /// The place in which it was last worked on.
    pub home: Option<String>,
    /// The last attempt that began on its branch.
    pub last_worker: Option<Id>,
    /// Where the board last knew its branch to be.
    pub last_tip: Option<String>,
    /// Its own and those of what it builds on, as far as the remote has them.
    pub pushed_branches: Vec<String>,
    /// It is in review, and nothing has checked it or is about to.
    pub is_unchecked: bool,
    /// It starts over: from the base, and in a new conversation.
    pub is_fresh: bool,
    pub has_failed_check: bool,
    /// Why it came back from the base, or from the way there.
    pub returned: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LandedWork {
    /// With its head.
    pub footing: Footing,
    /// The commit with which the base has it.
    pub landed: String,
    /// It may have landed in another clone.
    pub is_shared: bool,
    pub pushed_branch: Option<String>,
}

impl LandedWork {
    pub(super) fn of(ticket: &Ticket) -> Option<Self> {
        let (facts, id, key) = (&ticket.work()?.facts, ticket.id.clone(), ticket.key.clone());
        Some(Self {
            footing: Footing { id, key, commit: facts.head.clone()? },
            landed: facts.landed.clone()?,
            is_shared: facts.share.is_some(),
            pushed_branch: pushed_branch(ticket),
        })
    }
}

fn pushed_branch(ticket: &Ticket) -> Option<String> {
    ticket.work().filter(|work| work.facts.is_pushed())?.facts.branch.clone()
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Kin {
    pub id: Id,
    pub key: String,
    pub branch: String,
    pub head: Option<String>,
}

/// What an attempt's ticket means for its agent.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stand {
    Working,
    /// The agent may still commit and tidy up.
    HandedIn,
    Withdrawn,
}

impl<'a> Reader<'a> {
    pub fn stand(self, attempt: &Id) -> Stand {
        match self.board.open_attempt(attempt).map(|(slot, attempt)| (&self.board[slot], attempt)) {
            Some((ticket, _)) if ticket.is_paused() => Stand::Withdrawn,
            Some((ticket, attempt)) if attempt.role == AttemptRole::Review => {
                self.stand_of_reviewer(ticket, attempt)
            }
            Some((ticket, attempt)) if attempt.role == AttemptRole::Plan => {
                if self.is_draft(ticket) { Stand::Working } else { Stand::Withdrawn }
            }
            Some((ticket, _)) if self.is_handed_in(ticket) => Stand::HandedIn,
            Some((ticket, attempt)) if self.holds(ticket, attempt) && !self.is_on_hold(ticket) => {
                Stand::Working
            }
            _ => Stand::Withdrawn,
        }
    }

    /// Like a hand-in, its verdict leaves it a moment to end by itself.
    pub(in crate::board) fn stand_of_reviewer(self, ticket: &Ticket, attempt: &Attempt) -> Stand {
        let Some(work) = ticket.work().filter(|work| work.facts.head == attempt.began_on) else {
            return Stand::Withdrawn;
        };
        match work.review.advice {
            Some(_) => Stand::HandedIn,
            None if self.is_with_reviewer(ticket) => Stand::Working,
            None => Stand::Withdrawn,
        }
    }

    /// The work that waits for a reviewer to start, the oldest first.
    pub fn reviewable(self, route: &Route) -> Result<Vec<Slot>> {
        let mut due =
            &self.marks()[Mark::Reviewing] - self.board.running() - &self.marks()[Mark::Waiting];
        route.narrow(self.board, &mut due)?;
        Ok(due.into_iter().sorted_by_key(|slot| self.board[*slot].updated_at).collect())
    }

    pub(in crate::board) fn holds(self, ticket: &Ticket, attempt: &Attempt) -> bool {
        self.claim(ticket).is_some_and(|claim| claim.id == attempt.claim_id)
    }

    pub fn work_order(self, ticket: &'a Ticket) -> WorkOrder {
        let work = ticket.work().cloned().unwrap_or_default();
        let ended = || ticket.workers().rev().filter(|attempt| attempt.ending.is_some());
        // What a person let go is not asked for again.
        let is_question = |attempt: &&Attempt| attempt.ending == Some(Ending::WorkMissing);
        let recent = || {
            ended().skip_while(is_question).take_while(|attempt| {
                !is_question(attempt) && Some(attempt.started_at) > work.landing.landed_at
            })
        };
        let last_worker = recent().find(|attempt| attempt.began_on.is_some());
        let left_on = last_worker.and_then(|last| last.ended_on.clone().or(last.began_on.clone()));
        let last_made =
            recent().find_map(|it| it.ended_on.clone().filter(|_| it.ended_on != it.began_on));
        let changed = work.facts.head.clone().filter(|_| work.facts.has_change());
        let is_of_earlier_release = ticket.branch().is_some() && work.facts.base.is_none();
        let blockers = self.prerequisites(ticket).flat_map(|slot| self.board.with_children(slot));
        let related =
            blockers.chain(self.board.children(ticket)).take_while(|_| is_of_earlier_release);
        let kin = related
            .unique()
            .map(|slot| &self.board[slot])
            .filter(|other| other.id != ticket.id)
            .filter_map(|other| {
                Some(Kin {
                    id: other.id.clone(),
                    key: other.key.clone(),
                    branch: other.branch()?.into(),
                    head: other.head().cloned(),
                })
            });
        WorkOrder {
            id: ticket.id.clone(),
            key: ticket.key.clone(),
            title: ticket.title.clone(),
            last_commit: changed.or(last_made),
            is_of_earlier_release,
            kin: kin.collect(),
            footings: self.footings(ticket).filter(|_| self.unmet(ticket, true).next().is_none()),
            stale: self.stands_on_outdated(ticket),
            inspected: work.inspected,
            landed_under: self.landed_under(ticket),
            is_done: !self.is_open(ticket) && work.landing.accepted.is_none(),
            home: ticket.home().map(str::to_owned),
            last_worker: last_worker.map(|last| last.id.clone()),
            last_tip: work.facts.head.clone().or(left_on),
            pushed_branches: [ticket]
                .into_iter()
                .chain(self.foundations(ticket))
                .filter_map(pushed_branch)
                .collect(),
            is_unchecked: self.is_unchecked(ticket),
            has_failed_check: work
                .landing
                .check
                .is_some_and(|check| check.outcome == CheckOutcome::Failed),
            returned: work.landing.returned.and_then(|id| Some(ticket.comment(&id)?.body.clone())),
            is_fresh: ticket.is_fresh(),
            may_do_without: ended().next().is_some_and(|last| is_question(&last)),
            work: ticket.work_facts(),
        }
    }

    /// The tickets on which an agent can start now, or after their pause, each with that agent.
    /// What runs have begun comes first.
    pub fn startable<'s>(
        self,
        Scope { route, routing, .. }: &'s Scope,
    ) -> Result<impl Iterator<Item = (Slot, &'s str)> + use<'a, 's>> {
        let marks = self.marks();
        let mut begun = &marks[Mark::LeftToRun] - &marks[Mark::blocked(route.stack)];
        if self.reached_limit(self.settings.require(Role::Active)?, None).is_some() {
            begun &= self.lane(Role::Active);
        }
        let ready = self.ready_with(Some(super::ANY_AGENT), &routing.names(), route.stack);
        let mut fresh = ready - self.board.running() - &begun;
        route.narrow(self.board, &mut begun)?;
        route.narrow(self.board, &mut fresh)?;
        let in_order =
            self.in_claim_order(begun).chain(self.in_claim_order(fresh)).map(|(slot, _)| slot);
        let firm = in_order.filter(move |slot| self.footings(&self.board[*slot]).is_some());
        Ok(firm.filter_map(move |slot| Some((slot, routing.agent_for(&self.board[slot])?))))
    }

    pub(super) fn is_left_to_run(self, slot: Slot) -> bool {
        let ticket = &self.board[slot];
        let is_free = ticket.assignee.as_deref() == ticket.kept_profile();
        let is_retried = || is_free && ticket.work().is_some() && self.is_on_offer(slot);
        self.is_workable(ticket)
            && (ticket.is_assigned_to_run() || is_retried())
            && ticket.open_attempt().is_none()
            && !ticket.is_waiting()
            && !self.is_given_up(slot)
            && self.held_back_by(ticket).is_none()
            && !self.has_open_children(ticket)
    }

    pub fn watched(self, with_landed: bool, keeps: impl Fn(&Ticket) -> bool) -> Vec<WorkOrder> {
        let mut slots = self.marks()[Mark::Watched].clone();
        if with_landed {
            let landed = self.board.tickets().filter(|(_, ticket)| {
                self.closure(ticket) == Some(true) && self.is_handed_in(ticket)
            });
            slots.extend(landed.map(|(slot, _)| slot));
        }
        let kept = slots.iter().map(|slot| &self.board[slot]).filter(|ticket| keeps(ticket));
        kept.map(|ticket| self.work_order(ticket)).collect()
    }

    /// The commits of the latest landings on a remote's base of that name.
    pub fn last_pushed_landings(self, base: &str) -> Vec<String> {
        let recent = self.board.index.updated.after(self.now.plus_millis(-WATCHED_FOR_MS));
        let works = recent.filter_map(|slot| self.board[slot].work());
        let there =
            works.filter(|it| it.facts.lands_on_remote() && it.facts.base.as_deref() == Some(base));
        let landings =
            there.filter_map(|it| Some((it.landing.landed_at, it.facts.landed.clone()?)));
        landings.k_largest(MOST_WATCHED).map(|(_, commit)| commit).collect()
    }

    /// Whether no agent will need its worktree, and if so whether its work has landed.
    pub fn closure(self, ticket: &Ticket) -> Option<bool> {
        (ticket.is_live() && !self.is_open(ticket) && ticket.open_attempt().is_none())
            .then(|| ticket.has_landed())
    }
}
