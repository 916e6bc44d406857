//! Why work waits: the tickets at the root of it that no agent will take.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ANY_AGENT;
use super::marks::Mark;
use crate::board::ticket::USER;
use crate::board::{Id, Reader, Slot, Slots};
use crate::settings::Role;

const MOST_ROOTS: usize = 50;

/// A ticket that no agent will take, and that other work waits on, however indirectly. One that
/// itself waits on another is left out. board::progress lists 50 at most.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Stuck {
    pub id: Id,
    pub key: String,
    pub title: String,
    pub reason: StuckReason,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignee: Option<String>,
    /// How many tickets wait on it, directly or not.
    pub waiting: usize,
}

/// assigned is only in the inbox: the assignee holds no claim, and has been silent for
/// claim_seconds. lapsed follows three lapsed claims; any write by a person allows three more.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StuckReason {
    Draft,
    Paused,
    Canceled,
    AssignedToPerson,
    // To a name that is not at work. Only the inbox tells, since that changes with the clock.
    Assigned,
    Lapsed,
}

/// Who waits on whom, as far as work that agents would take is concerned.
struct Waiters<'a> {
    reader: Reader<'a>,
    /// The tickets in the ready and active columns that are work themselves.
    work: Slots,
    /// For each awaited ticket, the others that wait on it directly, and that work waits on.
    between: HashMap<Slot, Vec<Slot>>,
}

impl<'a> Waiters<'a> {
    /// Follows the waiting from `snags` until it comes back to work, which has its own snags.
    fn beyond(reader: Reader<'a>, work: Slots, snags: &Slots) -> (Self, Slots) {
        let mut waiters = Self { reader, work, between: HashMap::new() };
        let mut pending = snags.iter().filter(|snag| !waiters.of(*snag).is_empty()).collect_vec();
        let mut reached = Slots::from_iter(&pending);
        while let Some(slot) = pending.pop() {
            for awaited in reader.waits_on(slot).filter(|_| !waiters.work.contains(slot)) {
                waiters.between.entry(awaited).or_default().push(slot);
                pending.extend(reached.insert(awaited).then_some(awaited));
            }
        }
        (waiters, reached)
    }

    fn of(&self, slot: Slot) -> Vec<Slot> {
        let waits = |other: &Slot| {
            self.work.contains(*other) && self.reader.waits_on(*other).contains(&slot)
        };
        let work = self.reader.possible_waiters(slot).filter(waits).unique();
        work.chain(self.between.get(&slot).into_iter().flatten().copied()).collect()
    }

    /// All that wait on one of `roots`, however indirectly.
    fn behind(&self, roots: impl IntoIterator<Item = Slot>) -> Slots {
        let (mut pending, mut found) = (Vec::from_iter(roots), Slots::new());
        while let Some(slot) = pending.pop() {
            pending.extend(self.of(slot).into_iter().filter(|waiter| found.insert(*waiter)));
        }
        found
    }
}

impl Reader<'_> {
    /// Those on which the most wait come first. Drafts that only wait on drafts hold nothing up.
    pub fn stuck(self) -> Vec<Stuck> {
        self.stuck_with(&Slots::new(), MOST_ROOTS).0
    }

    /// The first `limit` of those and the `unattended` ones, and the set of them all.
    pub(super) fn stuck_with(self, unattended: &Slots, limit: usize) -> (Vec<Stuck>, Slots) {
        let marks = self.marks();
        let workable = (self.lane(Role::Active) | self.lane(Role::Ready)) - &marks[Mark::Sample];
        let lapsed = &workable & &marks[Mark::GivenUp];
        // A parent is only the heading of its children.
        let (waiters, reached) = Waiters::beyond(
            self,
            workable - &marks[Mark::Heading],
            &(&marks[Mark::Snag] | (unattended & &marks[Mark::Awaited])),
        );
        // Nothing waits on the others, of which a board can have thousands.
        let awaited = |slots: &Slots| slots & &reached;
        let is_stuck = |slot: &Slot| self.stuck_reason(*slot).is_some();
        let found: Slots = ((&reached | lapsed) - unattended).iter().filter(is_stuck).collect();
        let found = found | unattended;
        let all = &found - waiters.behind(awaited(&found));
        let first = awaited(&all).into_iter();
        let first = first.sorted_by_cached_key(|slot| Reverse(waiters.of(*slot).len()));
        let rows = first.chain(&all - &reached).take(limit).map(|slot| {
            let ticket = &self.board[slot];
            Stuck {
                id: ticket.id.clone(),
                key: ticket.key.clone(),
                title: ticket.title.clone(),
                reason: self.stuck_reason(slot).unwrap_or(StuckReason::Assigned),
                assignee: ticket.assignee.clone(),
                waiting: waiters.behind([slot]).difference_len(&marks[Mark::Heading]) as usize,
            }
        });
        (rows.sorted_by_key(|row| Reverse(row.waiting)).collect(), all)
    }

    /// Work that only its assignee can take, who holds no claim, and who for as long as one lasts
    /// has neither written to any work of theirs nor had some sent back. A run sees to the work
    /// of its `profiles`.
    pub(super) fn unattended(self, profiles: &[String]) -> Slots {
        let (board, marks) = (self.board, self.marks());
        let assigned = (self.lane(Role::Active) | self.lane(Role::Ready))
            - board.assigned_to(None)
            - self.assigned_to_people()
            - self.assigned_to_any(profiles);
        let since = self.now.minus_seconds(self.settings.claim_seconds);
        let shows_assignee_at_work = |slot: &Slot| {
            let ticket = &board[*slot];
            ticket.timeline().rev().take_while(|entry| entry.at > since).any(|entry| {
                ticket.assignee.as_ref() == Some(&entry.actor) || self.is_sending_back(entry)
            })
        };
        let written = board.index.updated.after(since).filter(|slot| assigned.contains(*slot));
        let held = &assigned & (&marks[Mark::Claimed] - &marks[Mark::Stalled]);
        let at_work = held.iter().chain(written.filter(shows_assignee_at_work));
        let at_work = at_work.map(|slot| board[slot].assignee.as_deref()).unique();
        let others = [
            Mark::Claimed,
            Mark::Sample,
            Mark::Heading,
            Mark::Blocked,
            Mark::OnHold,
            Mark::Waiting,
            Mark::LeftToRun,
        ];
        let others = others.into_iter().map(|mark| &marks[mark]);
        let excluded = at_work.map(|name| board.assigned_to(name)).chain(others);
        excluded.fold(assigned.clone(), |rest, members| rest - members)
    }

    /// Work may wait on it; and it is stuck, or leads on to what is not work.
    pub(super) fn is_snag(self, slot: Slot) -> bool {
        let ticket = &self.board[slot];
        let is_work =
            || self.is_workable(ticket) && !ticket.is_sample() && !self.has_open_children(ticket);
        self.is_awaited(slot)
            && (self.stuck_reason(slot).is_some()
                || !is_work() && self.waits_on(slot).next().is_some())
    }

    pub(super) fn is_awaited(self, slot: Slot) -> bool {
        self.is_blocking(&self.board[slot])
            && self.possible_waiters(slot).any(|other| self.is_workable(&self.board[other]))
    }

    /// What must move before the ticket can. Paused and canceled work waits on nothing.
    pub(super) fn waits_on(self, slot: Slot) -> impl Iterator<Item = Slot> {
        let (board, ticket) = (self.board, &self.board[slot]);
        let children = board.children(ticket).filter(move |child| self.is_open(&board[*child]));
        let parent = board.parent(ticket).filter(|parent| board[*parent].is_paused());
        let others = self
            .prerequisites(ticket)
            .chain(parent)
            .filter(move |other| self.is_blocking(&board[*other]));
        let waits = self.is_open(ticket) && !ticket.is_paused();
        others.chain(children).take_while(move |_| waits)
    }

    /// At least those that wait on it, apart from its parent.
    fn possible_waiters(self, slot: Slot) -> impl Iterator<Item = Slot> {
        let (board, ticket) = (self.board, &self.board[slot]);
        let held = ticket.is_paused().then(|| board.children(ticket)).into_iter().flatten();
        board.dependents(ticket).flat_map(|dependent| board.with_children(dependent)).chain(held)
    }

    pub(super) fn stuck_reason(self, slot: Slot) -> Option<StuckReason> {
        let ticket = &self.board[slot];
        let is_workable = self.is_workable(ticket);
        if self.is_in(Role::Canceled, ticket) {
            Some(StuckReason::Canceled)
        } else if ticket.is_paused() && !self.is_in(Role::Review, ticket) {
            Some(StuckReason::Paused)
        } else if self.has_open_children(ticket) {
            None
        } else if self.is_draft(ticket) {
            Some(StuckReason::Draft)
        } else if is_workable
            && self.holder(ticket, ANY_AGENT).is_some_and(|name| self.board.is_person(name))
        {
            Some(StuckReason::AssignedToPerson)
        } else {
            (is_workable && self.is_given_up(slot)).then_some(StuckReason::Lapsed)
        }
    }

    fn assigned_to_people(self) -> Slots {
        let people = self.board.people().named().chain([USER]);
        people.fold(Slots::new(), |all, name| all | self.board.assigned_to(Some(name)))
    }

    pub(super) fn is_given_up(self, slot: Slot) -> bool {
        let card = self.board.card(slot);
        card.milestones.has_lapsed_too_often()
            && (self.claim(&card.ticket).is_none() || self.is_stalled(&card.ticket))
    }
}
