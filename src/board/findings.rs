//! What is odd about a board that was edited by hand, though it loads.

use itertools::Itertools;

use super::{Board, Stamp};

const MOST_FINDINGS: usize = 20;
const A_DAY: u64 = 24 * 3600;

impl Board {
    pub fn findings(&self, now: Stamp) -> Vec<String> {
        let tickets = || self.tickets().map(|(_, ticket)| ticket);
        let twins = tickets().duplicates_by(|ticket| ticket.key.to_lowercase()).map(|ticket| {
            format!(
                "the key {} belongs to more than one ticket; {} is reachable only by that uuid",
                ticket.key, ticket.entry
            )
        });
        let strays = tickets().filter(|ticket| ticket.id != ticket.entry).map(|ticket| {
            format!("{} has the id {} but is listed under {}", ticket.key, ticket.id, ticket.entry)
        });
        let dangling = tickets().flat_map(|ticket| {
            let links = ticket.parent_id.iter().chain(&ticket.blocked_by);
            links
                .filter(|id| self.by_id(id).is_none())
                .map(|id| format!("{} is linked to {id}, which is no ticket's uuid", ticket.key))
        });
        let ahead = (self.latest() > now.plus_seconds(A_DAY)).then(|| {
            format!("a timestamp lies in the future ({}); new ones will follow it", self.latest())
        });
        let findings = twins.chain(strays).chain(dangling).chain(ahead);
        findings.take(MOST_FINDINGS).map(|finding| format!("board: {finding}")).collect()
    }
}
