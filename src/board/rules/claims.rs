//! Claims: taking a ticket, keeping it, giving it back, and losing it by silence.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::edit::{Edit, expect_live};
use super::receipts::KeyedCall;
use super::{Draft, Signer, limits};
use crate::board::reads::marks::Mark;
use crate::board::reads::route::Route;
use crate::board::ticket::{Claim, Ticket, Unknown};
use crate::board::{EventKind, Field};
use crate::board::{Id, Slot, Slots, Stamp};
use crate::error::{Code, Error, Result};
use crate::settings::{LONGEST_LEASE_SECONDS, Role};
use crate::text::given;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct NewClaim {
    /// The ticket: its key (KAN-7) or uuid. Leave it out to take the next ready one.
    pub id: Option<String>,
    /// Who claims: your agent profile id.
    pub actor: String,
    #[serde(flatten)]
    pub route: Route,
    /// How long the claim lasts after each of your writes. Default: the setting claim_seconds.
    pub lease_seconds: Option<u64>,
    /// Renew this claim instead of making one.
    pub claim_id: Option<String>,
    /// Makes a retry safe: the same key returns the same ticket.
    pub idempotency_key: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Unclaim {
    /// The ticket: its key (KAN-7) or uuid.
    pub id: String,
    /// A comment to post in the same commit: why, and how far you got.
    pub comment: Option<String>,
    /// The updated_at that you read. Fails with CONFLICT if the ticket was taken or taken up since.
    pub if_unchanged_since: Option<String>,
    #[serde(flatten)]
    pub signer: Signer,
}

impl Draft<'_> {
    /// `None` when no ticket was named and none is ready.
    pub fn claim(&mut self, request: &NewClaim) -> Result<Option<Slot>> {
        let signer =
            Signer { actor: Some(request.actor.clone()), claim_id: request.claim_id.clone() };
        if request.actor.trim().is_empty() {
            return Err(Error::invalid("actor is required: a claim needs a holder"));
        }
        if request.id.is_some() && given(&request.id).is_none() {
            return Err(Error::invalid(
                "invalid id: it is empty; leave it out to take the next ready ticket",
            ));
        }
        if request.lease_seconds.is_some_and(|lease| !(1..=LONGEST_LEASE_SECONDS).contains(&lease))
        {
            return Err(Error::invalid(format!(
                "invalid lease_seconds: use 1 to {LONGEST_LEASE_SECONDS}"
            )));
        }
        if let Some(claim_id) = given(&request.claim_id) {
            return self.renew(request, claim_id, &signer).map(Some);
        }
        let keyed = KeyedCall::new("claim", &signer.actor, &request.idempotency_key)?;
        if let Some((slot, made)) = keyed.earlier(self, given(&request.id)) {
            // The reply would hand the caller a later claim as if it were theirs.
            if self.reader().claim(&self.board[slot]).is_some() {
                self.expect_claim(&self.board[slot], &made)?;
            }
            return Ok(Some(slot));
        }
        let active = self.settings.require(Role::Active)?;
        // A lapse counts also if the next claim is quicker than the timer.
        self.lapse_claims();
        let Some(slot) = self.choose(request, &limits::actor(&signer.actor)?)? else {
            return Ok(None);
        };

        let mut edit = self.open(slot, &signer)?;
        self.expect_claimable(&edit.ticket, &edit.actor, request.route.stack)?;
        let claim = self.new_claim(edit.actor.clone(), request.lease_seconds);
        keyed.remember(&mut edit, &claim.id);
        edit.hand_to(Some(claim.actor.clone()), active);
        self.guard_room(&edit)?;
        edit.set_claim(Some(claim));
        self.record_handover(&mut edit);
        self.save(edit);
        Ok(Some(slot))
    }

    /// The ticket named, or else the next ready one; either must be on the caller's route.
    fn choose(&mut self, request: &NewClaim, actor: &str) -> Result<Option<Slot>> {
        let route = &request.route;
        given(&route.parent_id).map(|name| self.board.find_only(name)).transpose()?;
        route.within.expect_known(&self.board)?;
        let Some(id) = given(&request.id) else {
            self.settings.require(Role::Ready)?;
            // For a batch of claims, each of which would go over all that came before it.
            self.board.settle(self.settings);
            let mut ready = self.reader().ready(Some(actor), route.stack);
            route.narrow(&self.board, &mut ready)?;
            return Ok(self.reader().in_claim_order(ready).next().map(|(slot, _)| slot));
        };
        let slot = self.board.find_only(id)?;
        let mut on_route = Slots::from([slot]);
        route.narrow(&self.board, &mut on_route)?;
        if on_route.is_empty() {
            let key = &self.board[slot].key;
            let message = format!(
                "{key} does not match the labels, exclude_labels, parent_id, project_id or release_id sent"
            );
            return Err(Error::new(Code::NotClaimable, message));
        }
        Ok(Some(slot))
    }

    pub fn unclaim(&mut self, request: &Unclaim) -> Result<Slot> {
        let slot = self.board.find_only(&request.id)?;
        let ready = self.settings.require(Role::Ready)?;
        let mut edit = self.open(slot, &request.signer)?;
        let (ticket, reader) = (&edit.ticket, self.reader());
        expect_live(ticket, "unclaim")?;
        if !reader.is_in(Role::Active, ticket) && !reader.is_in(Role::Ready, ticket) {
            let message = format!(
                "{} is in {}, so there is no claim to give back",
                ticket.key, ticket.status
            );
            return Err(Error::new(Code::NotClaimable, message));
        }
        let is_entitled =
            self.board.is_person(&edit.actor) || given(&request.signer.claim_id).is_some();
        if let Some(holder) =
            reader.holder(ticket, &edit.actor).filter(|holder| *holder != edit.actor)
            && !is_entitled
        {
            let message = format!(
                "{} is held by {holder}; only they or a person can give it back",
                ticket.key
            );
            return Err(Error::new(Code::AlreadyClaimed, message));
        }
        edit.hand_to(None, ready);
        self.expect_unchanged(
            &edit,
            &request.if_unchanged_since,
            &[Field::Status, Field::Assignee],
        )?;
        self.record_handover(&mut edit);
        self.attach_comment(&mut edit, &request.comment)?;
        self.save(edit);
        Ok(slot)
    }

    /// Announces every claim that has run out, once.
    pub(super) fn lapse_claims(&mut self) {
        for slot in self.board.index.leases.up_to(self.now).collect_vec() {
            let mut edit = self.open_as_board(slot);
            if self.reader().claim(&edit.ticket).is_some() {
                edit.note(Field::Stalled, false, true);
            }
            if let Some(claim) = &mut edit.ticket.claim {
                claim.lapsed = true;
            }
            self.record(&mut edit, EventKind::Updated);
            self.save(edit);
        }
    }

    /// Ends a claim whose ticket left the active column or changed hands. A once-claimed ticket
    /// that comes back, or goes to another agent, gets a lease, so that it cannot be stranded.
    pub(super) fn settle_claim(&self, edit: &mut Edit) {
        let ticket = &edit.ticket;
        if !ticket.is_live() && !edit.has_changed(Field::Assignee) {
            return;
        }
        let is_active = self.reader().is_in(Role::Active, ticket);
        let came_back = is_active && !edit.was_active;
        let is_handed_over = is_active
            && edit.has_changed(Field::Assignee)
            && !ticket.assignee.as_deref().is_some_and(|name| self.board.is_person(name));
        if !edit.has_changed(Field::Claim) && (came_back || self.reader().claim(ticket).is_none()) {
            let heir = ticket
                .assignee
                .clone()
                .filter(|_| (came_back || is_handed_over) && ticket.was_ever_claimed());
            edit.set_claim(heir.map(|heir| self.new_claim(heir, None)));
        }
        edit.was_active = is_active;
    }

    pub fn expect_claim(&self, ticket: &Ticket, id: &Id) -> Result<()> {
        let claim = self.reader().claim(ticket);
        if claim.is_some_and(|claim| claim.id == *id) {
            return Ok(());
        }
        let message = format!(
            "your claim on {} has ended; it is in {} and claimed by {}. Read it again before you \
             go on",
            ticket.key,
            ticket.status,
            claim.map_or("nobody", |claim| &claim.actor)
        );
        Err(Error::new(Code::ClaimLost, message).about(&ticket.key))
    }

    /// Whoever was told of a lapse is told that it is over.
    pub(super) fn renew_lease(&self, edit: &mut Edit) {
        let Some(claim) = &mut edit.ticket.claim else { return };
        let is_revived = edit.was_stalled && (claim.lapsed || claim.expires_at <= self.now);
        claim.expires_at = self.expiry(claim.lease_seconds);
        claim.lapsed = false;
        if is_revived {
            edit.note(Field::Stalled, true, false);
            self.record(edit, EventKind::Updated);
        }
    }

    fn renew(&mut self, request: &NewClaim, claim_id: &str, signer: &Signer) -> Result<Slot> {
        let slot = match given(&request.id) {
            Some(id) => self.board.find_only(id)?,
            None => self.claimed_by(claim_id)?,
        };
        let mut edit = self.open(slot, signer)?;
        if let Some(claim) = &mut edit.ticket.claim {
            claim.lease_seconds = request.lease_seconds.or(claim.lease_seconds);
        }
        self.save(edit);
        Ok(slot)
    }

    fn claimed_by(&self, claim_id: &str) -> Result<Slot> {
        let claim_id = claim_id.into();
        self.settings.require(Role::Active)?;
        self.reader().marks()[Mark::Claimed]
            .iter()
            .find(|slot| self.board[*slot].claim.as_ref().is_some_and(|claim| claim.id == claim_id))
            .ok_or_else(|| {
                Error::new(Code::ClaimLost, "that claim has ended; claim again without claim_id")
            })
    }

    fn expect_claimable(&self, ticket: &Ticket, actor: &str, stack: bool) -> Result<()> {
        let (reader, key) = (self.reader(), &ticket.key);
        if !reader.is_open(ticket) || reader.is_in(Role::Review, ticket) {
            let place = ticket.lane().map_or("deleted".into(), |status| format!("in {status}"));
            let message = format!(
                "{key} is {place} and cannot be claimed; leave id out to take a ready ticket"
            );
            return Err(Error::new(Code::NotClaimable, message));
        }
        if let Some(holder) = reader.holder(ticket, actor) {
            let message = match reader.claim(ticket) {
                Some(claim) => format!(
                    "{key} is already claimed by {holder} until {}; its holder renews with claim_id, \
                     others take another ticket",
                    claim.expires_at
                ),
                None => format!("{key} is assigned to {holder}; take another ticket"),
            };
            return Err(Error::new(Code::AlreadyClaimed, message));
        }
        let blockers = reader.unmet(ticket, stack).map(|blocker| &blocker.key).join(", ");
        if !blockers.is_empty() {
            return Err(Error::new(
                Code::Blocked,
                format!("{key} is blocked until these are done: {blockers}"),
            ));
        }
        self.expect_released(ticket, actor)
    }

    pub(super) fn record_handover(&self, edit: &mut Edit) {
        let kind =
            if edit.has_changed(Field::Status) { EventKind::Moved } else { EventKind::Updated };
        self.record_changes(edit, kind);
    }

    pub(super) fn new_claim(&self, actor: String, lease_seconds: Option<u64>) -> Claim {
        Claim {
            id: (self.new_id)(),
            actor,
            expires_at: self.expiry(lease_seconds),
            lease_seconds,
            lapsed: false,
            unknown: Unknown::default(),
        }
    }

    fn expiry(&self, lease_seconds: Option<u64>) -> Stamp {
        self.now.plus_seconds(lease_seconds.unwrap_or(self.settings.claim_seconds))
    }
}

impl Edit {
    pub(super) fn hand_to(&mut self, assignee: Option<String>, status: &str) {
        self.set(Field::Assignee, |ticket| &mut ticket.assignee, assignee);
        self.move_to(status);
    }

    pub(super) fn move_to(&mut self, status: &str) {
        self.set(Field::Status, |ticket| &mut ticket.status, status.into());
    }

    pub(super) fn set_claim(&mut self, claim: Option<Claim>) {
        let brief = |claim: &Claim| json!({ "id": claim.id, "actor": claim.actor });
        self.note(Field::Claim, self.ticket.claim.as_deref().map(brief), claim.as_ref().map(brief));
        self.ticket.claim = claim.map(Box::new);
    }
}
