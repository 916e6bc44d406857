//! Walking a set of tickets in order, and no further than a page needs.

use std::collections::{HashMap, HashSet};

use itertools::{Either, Itertools};

use crate::board::index::{Group, Table};
use crate::board::ticket::Ticket;
use crate::board::{Board, Reader, Slot, Slots, slots};

/// So many steps along a table take about as long as reading one ticket.
const STEPS_PER_READ: usize = 4;

/// A ticket with its order in its column.
pub type Place = (Slot, u64);

impl Board {
    /// Those of `slots` that are in the lane, in its order.
    pub(super) fn in_lane<'a>(
        &'a self,
        status: &str,
        slots: &Slots,
    ) -> impl Iterator<Item = Place> + use<'a> {
        let own = (slots & self.group(Group::Status(status.into()))) - self.group(Group::Deleted);
        let (count, lane) = (slots::count(&own), self.lanes.get(status));
        let has = (count < self.lane(status).len()).then(|| slots::membership(own));
        let places = lane.into_iter().flat_map(|lane| lane.places());
        places.filter(move |(slot, _)| has.as_ref().is_none_or(|has| has(*slot))).take(count)
    }

    /// By order, then age, then place in the file.
    pub(super) fn in_lanes<'a>(&'a self, slots: &Slots) -> impl Iterator<Item = Place> + use<'a> {
        let rank = |(slot, order): &Place| (*order, self[*slot].created_at, *slot);
        let deleted = (self.group(Group::Deleted) & slots).into_iter();
        let deleted = deleted.map(|slot| (slot, self[slot].order)).sorted_by_key(rank);
        let lanes = self.statuses().map(|status| Either::Left(self.in_lane(status, slots)));
        let runs = lanes.chain([Either::Right(deleted)]).collect_vec();
        runs.into_iter().kmerge_by(move |one, other| {
            one.1 < other.1 || one.1 == other.1 && rank(one) < rank(other)
        })
    }

    /// With one walk along each lane concerned, in place of one for each ticket.
    pub(super) fn places(&self, rows: Vec<Slot>) -> Vec<Place> {
        let wanted = Slots::from_iter(rows.iter().copied());
        let found = self.statuses().flat_map(|status| self.in_lane(status, &wanted));
        let orders: HashMap<Slot, u64> = found.collect();
        rows.into_iter()
            .map(|slot| (slot, orders.get(&slot).copied().unwrap_or(self[slot].order)))
            .collect()
    }

    /// In the order of a table that has each ticket under `key`, or backwards.
    pub(super) fn along<'a, K: Ord + Clone>(
        &'a self,
        table: &'a Table<K>,
        key: fn(&Ticket) -> K,
        backwards: bool,
        slots: Slots,
    ) -> impl Iterator<Item = Slot> + use<'a, K> {
        // A large set is soon met in the table. A small one is sorted, once that is no dearer.
        let count = slots::count(&slots);
        let mut near =
            directed(table.iter(), backwards).take(STEPS_PER_READ * count).map(|(_, slot)| *slot);
        let mut sorted = None;
        (0..count).map_while(move |met| {
            near.find(|slot| slots.contains(*slot)).or_else(|| {
                let sort = || slots.iter().sorted_by_cached_key(|slot| key(&self[*slot]));
                sorted.get_or_insert_with(|| directed(sort(), backwards).skip(met)).next()
            })
        })
    }

    pub(super) fn latest_first(&self, slots: Slots) -> impl Iterator<Item = Slot> + use<'_> {
        self.along(&self.index.updated, |ticket| ticket.updated_at, true, slots)
    }
}

impl Reader<'_> {
    /// The most urgent first, and last those whose priority is no longer configured.
    pub(super) fn by_urgency(self, mut slots: Slots) -> Vec<Slots> {
        let mut tiers = Vec::new();
        for priority in self.settings.priorities.iter().rev() {
            let tier = &slots & self.board.group(Group::Priority(priority.as_str().into()));
            slots -= &tier;
            tiers.push(tier);
        }
        tiers.push(slots);
        tiers.retain(|tier| !tier.is_empty());
        tiers
    }
}

/// Those of `slots` that are among `first`, and then the others.
pub(super) fn parted(slots: Slots, first: &Slots) -> [Slots; 2] {
    [&slots & first, slots - first]
}

pub(super) fn directed<I: DoubleEndedIterator>(
    items: I,
    backwards: bool,
) -> impl Iterator<Item = I::Item> {
    if backwards { Either::Left(items.rev()) } else { Either::Right(items) }
}

/// `wanted` and all that is `under` them: each after what is under it, and otherwise as given.
pub(super) fn blockers_first(
    wanted: impl DoubleEndedIterator<Item = Slot>,
    under: impl Fn(Slot) -> Vec<Slot>,
) -> Vec<Slot> {
    let mut pending = wanted.rev().map(|slot| (slot, false)).collect_vec();
    let (mut seen, mut order) = (HashSet::new(), Vec::new());
    while let Some((slot, is_next)) = pending.pop() {
        if is_next {
            order.push(slot);
        } else if seen.insert(slot) {
            pending.push((slot, true));
            pending.extend(under(slot).into_iter().rev().map(|other| (other, false)));
        }
    }
    order
}
