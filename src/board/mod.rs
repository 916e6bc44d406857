//! Tickets and their rules, as plain data and functions. Time and ids are passed in.
//!
//! A [`Board`] is a persistent value: a clone costs a few pointers, and changing one copy leaves
//! the others alone. Readers keep the copy that they were given, and a failed write is undone
//! by dropping its copy. [`Reader`] reads a board and [`Draft`] changes one.

pub mod attachment;
pub mod budget;
mod conditions;
pub mod cost;
mod cycles;
pub mod differences;
pub mod event;
pub mod file_edits;
mod from_text;
pub mod grouping;
mod id;
mod index;
pub mod landing;
mod lane;
pub mod list;
mod lookup;
mod loose;
pub mod merge;
mod milestones;
mod names;
mod nullable;
pub mod people;
pub mod reads;
pub mod remark;
pub mod review;
pub mod rules;
pub mod run_report;
mod search;
pub mod secret;
pub mod sharing;
mod slots;
pub mod source;
mod stamp;
pub mod ticket;
mod titles;
pub mod undone;
pub mod work;

use std::collections::BTreeMap;
use std::sync::Arc;

use grouping::Groupings;
pub use id::Id;
use index::Index;
use lane::Lane;
use list::List;
pub use lookup::Reference;
pub use loose::Loose;
use milestones::Milestones;
pub use names::{EventKind, EventKinds, Field, Name};
use people::People;
pub use reads::Reader;
use reads::marks::Marks;
pub use rules::Draft;
pub use search::Matched;
use search::TextIndex;
use slots::Slots;
pub use stamp::Stamp;
use ticket::{Ticket, Unknown};

/// A ticket's position in the file. It holds until the file is edited from outside.
pub type Slot = u32;

/// What the file holds besides the tickets.
#[derive(Debug, Clone, PartialEq)]
pub struct Header {
    pub version: u64,
    pub next_number: u64,
    pub people: People,
    pub groupings: Groupings,
    pub unknown: Unknown,
}

impl Default for Header {
    fn default() -> Self {
        let (people, groupings, unknown) = Default::default();
        Self { version: 1, next_number: 1, people, groupings, unknown }
    }
}

/// One version of a ticket, shared by every copy of the board that has it.
#[derive(Debug)]
pub struct Card {
    pub ticket: Arc<Ticket>,
    milestones: Milestones,
}

#[derive(Debug, Clone, Default)]
pub struct Board {
    header: Arc<Header>,
    cards: List<Card>,
    lanes: Arc<BTreeMap<String, Arc<Lane>>>,
    index: Arc<Index>,
    marks: Arc<Marks>,
    text_index: Arc<TextIndex>,
    /// When an import filled the empty board with tickets that kept their stamps. Never stored.
    restored_at: Option<Stamp>,
}

impl std::ops::Index<Slot> for Board {
    type Output = Ticket;

    fn index(&self, slot: Slot) -> &Ticket {
        &self.card(slot).ticket
    }
}

impl Board {
    /// A board of stored tickets, in file order. Their entries must differ.
    pub fn new(header: Header, tickets: impl IntoIterator<Item = Ticket>) -> Self {
        let mut board = Self { header: Arc::new(header), ..Self::default() };
        let mut places = Vec::new();
        for (slot, mut ticket) in (0..).zip(tickets) {
            if ticket.is_live() {
                places.push((std::mem::take(&mut ticket.order), ticket.created_at, slot));
            }
            board.shelve(slot, ticket);
        }
        places.sort_unstable();
        for (order, _, slot) in places {
            let status = board[slot].status.clone();
            board.lane_mut(&status).insert(slot, Some(order));
        }
        board
    }

    pub fn with_header(self, header: Header) -> Self {
        let has_other_people = header.people != *self.people();
        let mut board = Self { header: Arc::new(header), ..self };
        if has_other_people {
            board.reconsider_people();
        }
        board
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Above every key that the board has or has had, whatever an edit did to the counter.
    pub fn next_number(&self) -> u64 {
        let highest = self.index.numbers.iter().next_back().and_then(|(number, _)| *number);
        highest.unwrap_or(0).saturating_add(1).max(self.header.next_number)
    }

    /// Keeps new keys from the numbers that an earlier version of the file gave out.
    pub fn reserve_numbers_below(&mut self, number: u64) {
        if number > self.next_number() {
            Arc::make_mut(&mut self.header).next_number = number;
        }
    }

    pub fn card(&self, slot: Slot) -> &Arc<Card> {
        &self.cards[slot as usize]
    }

    pub fn tickets(&self) -> impl Iterator<Item = (Slot, &Ticket)> {
        (0..).zip(self.cards.iter().map(|card| &*card.ticket))
    }

    /// Every ticket's order, by slot.
    pub fn orders(&self) -> Vec<u64> {
        let mut orders: Vec<u64> = self.tickets().map(|(_, ticket)| ticket.order).collect();
        for (slot, order) in self.lanes.values().flat_map(|lane| lane.places()) {
            orders[slot as usize] = order;
        }
        orders
    }

    pub fn order(&self, slot: Slot) -> u64 {
        let ticket = &self[slot];
        let lane = ticket.lane().and_then(|status| self.lanes.get(status));
        lane.and_then(|lane| lane.order(slot)).unwrap_or(ticket.order)
    }

    /// The live tickets of a status, in order.
    pub fn lane(&self, status: &str) -> &[Slot] {
        self.lanes.get(status).map_or(&[], |lane| lane.slots())
    }

    /// Every status that a live ticket has.
    pub fn statuses(&self) -> impl Iterator<Item = &str> {
        self.lanes.keys().map(String::as_str).filter(|status| !self.lane(status).is_empty())
    }

    pub fn live_count(&self) -> usize {
        self.lanes.values().map(|lane| lane.slots().len()).sum()
    }

    pub fn deleted_count(&self) -> usize {
        self.cards.len() - self.live_count()
    }

    pub fn key_prefixes(&self) -> Vec<String> {
        self.index.prefixes.iter().cloned().collect()
    }

    /// The latest stamp on any ticket or activity entry.
    pub fn latest(&self) -> Stamp {
        let updated = self.index.updated.iter().next_back().map(|(at, _)| *at);
        updated.max(self.restored_at).unwrap_or(Stamp::EARLIEST).max(self.feed_head().at)
    }

    /// When the next claim lapses, or the next `not_before` comes.
    pub fn next_alarm(&self) -> Option<Stamp> {
        let tables = [&self.index.leases, &self.index.starts];
        tables.into_iter().filter_map(|table| table.iter().next()).map(|(at, _)| *at).min()
    }

    /// Adds a ticket, or replaces the one with its entry. A ticket that changes lanes goes to
    /// the end of the new one and leaves a gap in the old. A new one may bring its order.
    pub fn put(&mut self, mut ticket: Ticket) -> Slot {
        let known = self.by_entry(&ticket.entry);
        let slot = known.unwrap_or(self.cards.len() as Slot);
        let left = known.and_then(|slot| self[slot].lane()).map(str::to_owned);
        if left.as_deref() != ticket.lane() {
            if let Some(left) = &left {
                ticket.order = self.lane_mut(left).remove(slot).unwrap_or_default();
            }
            if let Some(entered) = ticket.lane() {
                let order = Some(ticket.order).filter(|order| known.is_none() && *order > 0);
                self.lane_mut(entered).insert(slot, order);
                ticket.order = 0;
            }
        }
        if let (None, Some(number)) = (known, ticket.number()) {
            let header = Arc::make_mut(&mut self.header);
            header.next_number = header.next_number.max(number.saturating_add(1));
        }
        self.shelve(slot, ticket);
        slot
    }

    /// Puts a ticket at `index` of its lane, and renumbers that lane and the one that it `left`.
    pub fn place(&mut self, slot: Slot, index: usize, left: &str) {
        let status = self[slot].status.clone();
        self.lane_mut(&status).place(slot, index);
        if left != status {
            self.lane_mut(left).renumber();
        }
    }

    fn shelve(&mut self, slot: Slot, ticket: Ticket) {
        let before = self.cards.get(slot as usize).cloned();
        let milestones = before.as_ref().map(|card| card.milestones.clone()).unwrap_or_default();
        let milestones = milestones.brought_up_to(&ticket, self.people());
        let before = before.as_ref().map(|card| &*card.ticket);
        Arc::make_mut(&mut self.index).update(slot, before, &ticket);
        let card = Arc::new(Card { ticket: ticket.into(), milestones });
        match self.cards.get_mut(slot as usize) {
            Some(place) => *place = card,
            None => self.cards.push_back(card),
        }
        self.unsettle(slot, before);
    }

    fn lane_mut(&mut self, status: &str) -> &mut Lane {
        Arc::make_mut(Arc::make_mut(&mut self.lanes).entry(status.to_owned()).or_default())
    }
}
