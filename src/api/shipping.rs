//! `kanban::release::ship`, with what only git knows: the work that was reverted by hand.

use itertools::Itertools;

use super::base_history::{Absence, Base};
use super::diff;
use super::grouping::{self, Shipped};
use crate::board::Draft;
use crate::board::grouping::GroupingKind::Release;
use crate::board::rules::Caller;
use crate::board::rules::groupings::{Ship, some_keys};
use crate::board::ticket::Ticket;
use crate::error::Result;
use crate::store::Snapshot;

pub struct Shipment {
    request: Ship,
    /// Their keys.
    reverted: Vec<String>,
}

/// A base that cannot be read does not keep a release from being shipped.
pub fn inspect(_: &Caller, snapshot: &Snapshot, request: Ship) -> Result<Shipment> {
    let (reader, root) = (snapshot.reader(), &snapshot.state.paths.root);
    let release = reader.board.groupings().find(Release, &request.id)?;
    let base_of = |ticket: &&Ticket| {
        ticket.work().map(|work| (work.facts.base.clone(), work.facts.lands_on_remote()))
    };
    let (landed, mut reverted) = (reader.landed_in(&release.id), Vec::new());
    for tickets in landed.into_iter().into_group_map_by(base_of).into_values() {
        let tip = diff::base_commit(root, reader, tickets[0]);
        let Some(base) = tip.and_then(|tip| Base::read(root, &tip, None).ok()) else { continue };
        let is_reverted =
            |ticket: &&Ticket| base.commits_of(&reader.note(ticket)) == Err(Absence::Reverted);
        reverted.extend(tickets.into_iter().filter(is_reverted));
    }
    reverted.sort_by_key(|ticket| ticket.number());
    Ok(Shipment { request, reverted: reverted.iter().map(|ticket| ticket.key.clone()).collect() })
}

pub fn ship(draft: &mut Draft<'_>, Shipment { request, reverted }: &Shipment) -> Result<Shipped> {
    let shipped = grouping::ship(draft, request)?;
    if !reverted.is_empty() {
        let keys = some_keys(reverted.iter());
        draft.warnings.push(format!("done, but reverted, and so not in the base: {keys}"));
    }
    Ok(shipped)
}
