//! What a run reads from the board and writes to it.

use std::convert::Infallible;
use std::time::Duration;

use itertools::Itertools;
use tokio::sync::watch;

use super::places;
use crate::api::config::GetInfo;
use crate::api::ticket;
use crate::board::Id;
use crate::board::reads::route::Route;
use crate::board::reads::team_filters::TeamFilters;
use crate::board::reads::view::{FullTicket, TicketPayload, TicketRow, TicketSummary};
use crate::board::rules::Signer;
use crate::board::rules::claims::{NewClaim, Unclaim};
use crate::board::rules::comments::NewComment;
use crate::board::rules::results::Report;
use crate::board::rules::update::Update;
use crate::board::ticket::{Claim, Ticket};
use crate::client::{Callable, Client, Follower, Pool, Target, new_key};
use crate::error::{Code, Error, Result};
use crate::settings::{Role, Settings};

/// A claim has this lease exactly while its agent runs, which is how a card knows.
pub const RUNNING_LEASE: Duration = Duration::from_secs(90);
pub const OUTAGE_LOOK_EVERY: Duration = Duration::from_secs(1);
const MOST_READY: usize = 100;

/// What a run asks of a ticket.
impl FullTicket {
    pub(super) fn stem(&self) -> String {
        places::stem(&self.ticket.key, &self.ticket.id)
    }

    pub(super) fn is_in(&self, role: Role, settings: &Settings) -> bool {
        self.ticket.lane().is_some_and(|status| settings.role(role) == Some(status))
    }

    pub(super) fn is_handed_in(&self, settings: &Settings) -> bool {
        self.ticket.lane().is_some_and(|status| settings.is_handed_in(status))
    }

    pub(super) fn is_blocked(&self, settings: &Settings, stack: bool) -> bool {
        let met = settings.role(Role::Review).filter(|_| stack);
        self.blocked_by_tickets.iter().any(|other| !other.done && met != Some(&other.status))
    }

    pub(super) fn answers(&self) -> usize {
        self.ticket.decisions.iter().filter(|decision| decision.answer.is_some()).count()
    }
}

/// A slot's claim on a ticket.
#[derive(Clone)]
pub struct SlotClaim {
    pub ticket: Id,
    pub actor: String,
    pub claim: Id,
}

impl SlotClaim {
    /// For a write that stands whether the claim does or not.
    pub fn signer(&self) -> Signer {
        Signer { actor: Some(self.actor.clone()), claim_id: None }
    }
}

/// Its writes have keys, so that the client may send them again to the next owner.
pub struct BoardCalls {
    pool: Pool,
}

impl BoardCalls {
    pub fn new(target: &Target) -> Self {
        Self { pool: Pool::new(target) }
    }

    pub async fn call<C: Callable>(&self, request: &C) -> Result<C::Reply> {
        self.pool.call(request).await
    }

    pub async fn settings(&self) -> Result<Settings> {
        Ok(self.call(&GetInfo {}).await?.settings)
    }

    pub async fn look(&self, id: &str) -> Result<FullTicket> {
        Ok(self.call(&ticket::Get::without_thread(id)).await?.full)
    }

    /// The tickets that runs have begun and could go on with, and then the ready ones.
    pub async fn candidates(
        &self,
        route: &Route,
        settings: &Settings,
        slot_names: &[String],
    ) -> Result<Vec<TicketSummary>> {
        let on_route = || TeamFilters { route: route.clone(), ..TeamFilters::default() };
        let ready_for = |name: &str| {
            ticket::List::from(TeamFilters {
                ready: Some(true),
                actor: Some(name.into()),
                ..on_route()
            })
        };
        let statuses = Some(vec![settings.require(Role::Active)?.into()]);
        let mut work = self.list(&TeamFilters { statuses, ..on_route() }.into()).await?;
        work.retain(|TicketSummary { brief, .. }| {
            brief.assignee.as_deref().is_some_and(places::is_slot_name)
                && !brief.standing.waiting
                && !brief.standing.on_hold
        });
        // One that was sent back to the ready column is ready only for the name that had it.
        for name in slot_names {
            let mut own = ready_for(name);
            own.wanted.filters.assignee = Some(name.clone());
            work.extend(self.list(&own).await?);
        }
        work.extend(
            self.list(&ticket::List { limit: Some(MOST_READY), ..ready_for("run-0") }).await?,
        );
        Ok(work.into_iter().unique_by(|row| row.id.clone()).collect())
    }

    /// The stems of the tickets whose work this one builds on: its blockers, and their children
    /// and its own.
    pub async fn foundations(&self, full: &FullTicket) -> Result<Vec<String>> {
        let blockers = full.blocked_by_tickets.iter().filter(|other| !other.deleted);
        let mut stems =
            blockers.clone().map(|other| places::stem(&other.key, &other.id)).collect_vec();
        for parent in blockers.map(|other| &other.id).chain([&full.ticket.id]).collect_vec() {
            let route = Route { parent_id: Some(parent.to_string()), ..Route::default() };
            let done = TeamFilters {
                route,
                done_since: Some("1970-01-01".into()),
                ..TeamFilters::default()
            };
            let children = self.list(&done.into()).await?;
            stems.extend(children.iter().map(|child| places::stem(&child.brief.key, &child.id)));
        }
        Ok(stems)
    }

    /// Claims a ready ticket, or takes over the claim of a slot whose agent has gone.
    pub async fn take(&self, ticket: &Ticket, actor: &str, stack: bool) -> Result<SlotClaim> {
        let claim = match ticket.assignee.as_deref().filter(|last| places::is_slot_name(last)) {
            Some(last) if last == actor => ticket.claim.as_ref().map(|claim| claim.id.clone()),
            Some(last) => {
                let handover =
                    Update { assignee: Some(Some(actor.into())), ..update_of(ticket, last) };
                claim_in(Some(&self.call(&handover).await?.reply)).map(|claim| claim.id.clone())
            }
            None => None,
        };
        let request = NewClaim {
            route: Route { stack, ..Route::default() },
            ..lease(&ticket.id, actor, claim.as_ref(), RUNNING_LEASE.as_secs())
        };
        let claimed = self.call(&request).await?.reply.ticket;
        let claim = claim_in(claimed.as_ref())
            .ok_or_else(|| Error::new(Code::ClaimLost, "the claim ended at once"))?;
        Ok(SlotClaim { ticket: ticket.id.clone(), actor: actor.into(), claim: claim.id.clone() })
    }

    pub async fn renew(&self, held: &SlotClaim, seconds: u64) -> Result<()> {
        unless_lost(self.call(&lease(&held.ticket, &held.actor, Some(&held.claim), seconds)).await)
    }

    pub async fn give_back(&self, held: &SlotClaim, why: &str) -> Result<()> {
        let signer = Signer { claim_id: Some(held.claim.to_string()), ..held.signer() };
        let request = Unclaim {
            id: held.ticket.to_string(),
            comment: Some(why.into()),
            signer,
            if_unchanged_since: None,
        };
        unless_lost(self.call(&request).await)
    }

    pub async fn comment(&self, held: &SlotClaim, body: &str) -> Result<()> {
        let comment = NewComment {
            ticket_id: held.ticket.to_string(),
            body: body.into(),
            parent_id: None,
            author: held.signer().into(),
            idempotency_key: new_key(),
        };
        self.call(&comment).await.map(drop)
    }

    pub async fn name_branch(&self, held: &SlotClaim, branch: &str) -> Result<()> {
        loop {
            let ticket = self.look(&held.ticket.to_string()).await?.ticket;
            let mut refs = ticket.refs.get().cloned().unwrap_or_default();
            if refs.iter().any(|named| named == branch) {
                return Ok(());
            }
            refs.push(branch.into());
            let report = Report { refs: Some(refs), ..Report::default() };
            match self.call(&Update { report, ..update_of(&ticket, &held.actor) }).await {
                Err(error) if error.code == Code::Conflict => {}
                outcome => return outcome.map(drop),
            }
        }
    }

    /// Signals each change of the board, and at least each end of a long poll.
    pub async fn announce_changes(&self, changes: &watch::Sender<()>) -> Infallible {
        loop {
            self.follow(changes).await.ok();
            tokio::time::sleep(OUTAGE_LOOK_EVERY).await;
        }
    }

    async fn follow(&self, changes: &watch::Sender<()>) -> Result<Infallible> {
        let mut client = Client::connect(&self.pool.target).await?;
        let mut follower = Follower::new(None, None);
        follower.catch_up(&mut client).await?;
        loop {
            changes.send_replace(());
            follower.await_change(&mut client, None).await?;
        }
    }

    async fn list(&self, request: &ticket::List) -> Result<Vec<TicketSummary>> {
        let summaries = self.call(request).await?.tickets.into_iter().filter_map(|row| match row {
            TicketRow::Summary(summary) => Some(*summary),
            TicketRow::Brief(_) => None,
        });
        Ok(summaries.collect())
    }
}

/// One that fails if the ticket is no longer as it was read.
fn update_of(ticket: &Ticket, actor: &str) -> Update {
    Update {
        id: ticket.id.to_string(),
        if_unchanged_since: Some(ticket.updated_at.to_string()),
        idempotency_key: new_key(),
        signer: Signer { actor: Some(actor.into()), claim_id: None },
        ..Update::default()
    }
}

fn lease(ticket: &Id, actor: &str, claim: Option<&Id>, seconds: u64) -> NewClaim {
    NewClaim {
        id: Some(ticket.to_string()),
        actor: actor.into(),
        route: Route::default(),
        lease_seconds: Some(seconds),
        claim_id: claim.map(Id::to_string),
        idempotency_key: new_key(),
    }
}

fn claim_in(ticket: Option<&TicketPayload>) -> Option<&Claim> {
    ticket?.summary()?.claim.as_deref()
}

/// A claim that has ended needs neither keeping nor giving back.
fn unless_lost<T>(outcome: Result<T>) -> Result<()> {
    outcome
        .map(drop)
        .or_else(|error| if error.code == Code::ClaimLost { Ok(()) } else { Err(error) })
}
