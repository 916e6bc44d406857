//! The look-up tables that spare calls a pass over the board.

mod groups;
mod headcounts;
mod links;
mod table;
mod timeline;

use imbl::{HashMap, OrdSet};
use itertools::Itertools;

pub use groups::Group;
use groups::Groups;
use headcounts::Headcounts;
pub use headcounts::{Cohort, Headcount};
use links::Links;
use table::Edit;
pub use table::Table;
use timeline::Timeline;

use super::ticket::{DecisionStatus, Receipt, Ticket};
use super::titles::Title;
use super::{Id, Reference, Slot, Stamp};

/// Function, actor and idempotency key.
pub(super) type CallKey = (String, String, String);

pub(super) fn call_key(receipt: &Receipt) -> CallKey {
    (receipt.function.clone(), receipt.actor.clone(), receipt.key.clone())
}

#[derive(Debug, Clone, Default)]
pub(super) struct Index {
    pub entries: HashMap<Id, Slot>,
    /// Only the tickets whose id is not their entry's name.
    pub stray_ids: Table<Id>,
    /// By the number in the key; `None` for a key without one.
    pub numbers: Table<Option<u64>>,
    pub prefixes: OrdSet<String>,
    pub updated: Table<Stamp>,
    pub created: Table<Stamp>,
    pub groups: Groups,
    pub headcounts: Headcounts,
    /// The open decisions of live tickets, by when they were asked and their place in the ticket.
    pub questions: Table<(Stamp, usize)>,
    pub children: Links,
    pub dependents: Links,
    pub decisions: Table<Id>,
    pub receipts: Table<CallKey>,
    pub attachments: Table<Id>,
    /// By the id of the attempt that is open.
    pub attempts: Table<Id>,
    /// By the tickets that their work stands on.
    pub standing_on: Table<Id>,
    /// Live tickets that have landed with no person's word, by when.
    pub landed_unattended: Table<Option<Stamp>>,
    /// By what imported tickets were called.
    pub sources: Table<Reference>,
    /// Claims that can still lapse, by when they will.
    pub leases: Table<Stamp>,
    /// By `not_before`.
    pub starts: Table<Stamp>,
    /// By when they become overdue.
    pub due: Table<Stamp>,
    /// By the keys that titles which are nearly the same share.
    pub titles: Table<u64>,
    pub timeline: Timeline,
}

impl Index {
    /// Activity, decisions and receipts only ever grow between `before` and `after`.
    pub fn update(&mut self, slot: Slot, before: Option<&Ticket>, after: &Ticket) {
        if before.is_none() {
            self.entries.insert(after.entry.clone(), slot);
        }
        let edit = Edit { before, after };
        self.stray_ids.replace(slot, edit, |t| (t.id != t.entry).then(|| t.id.clone()));
        self.numbers.replace(slot, edit, |t| [t.number()]);
        if let Some((prefix, _)) = after.key.rsplit_once('-')
            && !self.prefixes.contains(prefix)
        {
            self.prefixes.insert(prefix.into());
        }
        self.updated.replace(slot, edit, |t| [t.updated_at]);
        self.created.replace(slot, edit, |t| [t.created_at]);
        self.groups.update(slot, before, after);
        self.headcounts.update(before, after);
        self.questions.replace(slot, edit, |t| {
            let open = t
                .decisions
                .iter()
                .positions(|one| t.is_live() && one.status == DecisionStatus::Open);
            open.map(|place| (t.decisions[place].created_at, place)).collect_vec()
        });
        self.children.replace(slot, edit, |t| t.parent_id.as_slice());
        self.dependents.replace(slot, edit, |t| &t.blocked_by);
        self.decisions.append(slot, edit, |t| &t.decisions, |decision| decision.id.clone());
        self.receipts.append(slot, edit, |t| &t.receipts, call_key);
        self.attachments.replace(slot, edit, |t| {
            t.attachments().iter().map(|attachment| attachment.id.clone()).collect::<Vec<_>>()
        });
        self.attempts.replace(slot, edit, |t| {
            let open = t.attempts().iter().filter(|attempt| attempt.ending.is_none());
            open.map(|attempt| attempt.id.clone()).collect_vec()
        });
        self.standing_on.replace(slot, edit, |t| {
            let footings = t.work().into_iter().flat_map(|work| &work.facts.stands_on);
            footings.map(|footing| footing.id.clone()).collect_vec()
        });
        self.landed_unattended.replace(slot, edit, |t| {
            let work = t.work().filter(|work| t.is_live() && work.review.is_unattended);
            work.filter(|work| work.facts.landed.is_some()).map(|work| work.landing.landed_at)
        });
        self.sources.replace(slot, edit, Ticket::old_names);
        self.leases.replace(slot, edit, |t| {
            let running =
                t.claim.as_ref().filter(|claim| !claim.lapsed && t.is_live() && !t.is_waiting());
            running.map(|claim| claim.expires_at)
        });
        self.starts.replace(slot, edit, |t| t.not_before.get().copied().filter(|_| t.is_live()));
        self.due.replace(slot, edit, |t| t.due.get().map(|due| due.end_of_deadline()));
        if before.is_none_or(|before| before.title != after.title) {
            self.titles.replace(slot, edit, |t| Title::read(&t.title).keys());
        }
        let known = before.map_or(0, |ticket| ticket.activity.len());
        self.timeline.extend(slot, after, known);
    }
}
