//! What the rules say of each ticket, kept as sets, so that no call has to ask of every one.
//!
//! A mark depends on the settings and on the ticket's neighbours. A write therefore only notes
//! whose marks it may have changed, and those are asked again before the next reader looks.

use std::ops::Index;
use std::sync::Arc;

use strum::{EnumCount, VariantArray};

use crate::board::ticket::Ticket;
use crate::board::{Board, Reader, Slot, Slots, Stamp};
use crate::settings::Settings;

#[derive(Debug, Clone, Copy, EnumCount, VariantArray)]
pub(in crate::board) enum Mark {
    Open,
    Sample,
    Waiting,
    Proposed,
    Claimed,
    Stalled,
    GivenUp,
    OnHold,
    Blocked,
    /// Blocked even if a blocker in review counts as met.
    BlockedWhenStacking,
    /// It has open children.
    Heading,
    /// A claim without an id may take it, blockers and holders aside.
    OnOffer,
    FreeToAll,
    FreeToAssignee,
    /// A ticket of the ready or the active column may wait on it.
    Awaited,
    /// Where the search for stuck work begins.
    Snag,
    /// Its last agent has gone, and a run may start the next, blockers aside.
    LeftToRun,
    Stale,
    /// Handed in on a branch that a run still has to watch.
    Watched,
    Checking,
    /// Accepted and not landed, or with a move of the base whose outcome is not known.
    Accepted,
    OpenPull,
    Unlanded,
    Reviewing,
}

impl Mark {
    pub fn blocked(stack: bool) -> Self {
        if stack { Self::BlockedWhenStacking } else { Self::Blocked }
    }
}

#[derive(Debug, Clone, Default)]
pub(in crate::board) struct Marks {
    sets: [Arc<Slots>; Mark::COUNT],
    /// Those that the sets were made by. With others, or none, every ticket is stale.
    settings: Option<Arc<Settings>>,
    stale: Slots,
}

impl Index<Mark> for Marks {
    type Output = Slots;

    fn index(&self, mark: Mark) -> &Slots {
        &self.sets[mark as usize]
    }
}

impl Marks {
    fn brought_up_to(mut self, reader: Reader<'_>) -> Self {
        if self.settings.as_deref() != Some(reader.settings) {
            let settings = Some(reader.settings.clone().into());
            self = Self { settings, stale: reader.board.all(), ..Self::default() };
        }
        for slot in std::mem::take(&mut self.stale) {
            for (mark, set) in Mark::VARIANTS.iter().zip(&mut self.sets) {
                match (set.contains(slot), reader.has(*mark, slot)) {
                    (false, true) => drop(Arc::make_mut(set).insert(slot)),
                    (true, false) => drop(Arc::make_mut(set).remove(slot)),
                    _ => {}
                }
            }
        }
        self
    }
}

impl Reader<'_> {
    pub(in crate::board) fn marks(self) -> Marks {
        let (board, mut marks) = (self.board, Marks::clone(&self.board.marks));
        // The timer is about to write to these; until then the clock alone has changed them.
        marks.stale.extend(board.index.leases.up_to(self.now));
        marks
            .stale
            .extend(board.index.starts.up_to(self.now).flat_map(|slot| board.with_children(slot)));
        marks.brought_up_to(self)
    }

    pub(in crate::board) fn has(self, mark: Mark, slot: Slot) -> bool {
        let ticket = &self.board[slot];
        match mark {
            Mark::Open => self.is_open(ticket),
            Mark::Sample => ticket.is_sample(),
            Mark::Waiting => ticket.is_waiting(),
            Mark::Proposed => self.is_proposed(ticket),
            Mark::Claimed => self.claim(ticket).is_some(),
            Mark::Stalled => self.is_stalled(ticket),
            Mark::GivenUp => self.is_given_up(slot),
            Mark::OnHold => self.is_on_hold(ticket),
            Mark::Blocked => self.is_open(ticket) && self.is_blocked(ticket),
            Mark::BlockedWhenStacking => {
                self.is_open(ticket) && self.unmet(ticket, true).next().is_some()
            }
            Mark::Heading => self.is_open(ticket) && self.has_open_children(ticket),
            Mark::OnOffer => self.is_on_offer(slot),
            Mark::FreeToAll => ticket.assignee.is_none() || self.is_stalled(ticket),
            Mark::FreeToAssignee => {
                let is_free = |assignee| self.holder(ticket, assignee).is_none();
                self.is_workable(ticket) && ticket.assignee.as_deref().is_some_and(is_free)
            }
            Mark::Awaited => self.is_awaited(slot),
            Mark::Snag => self.is_snag(slot),
            Mark::LeftToRun => self.is_left_to_run(slot),
            Mark::Stale => self.is_stale(ticket),
            Mark::Watched => self.is_watched(ticket),
            Mark::Checking => self.is_checking(ticket),
            Mark::Accepted => {
                ticket.landing().is_some_and(|it| it.accepted.is_some() || it.moving.is_some())
            }
            Mark::OpenPull => ticket.open_pull().is_some(),
            Mark::Reviewing => self.is_with_reviewer(ticket),
            Mark::Unlanded => self.is_unlanded(ticket),
        }
    }
}

impl Board {
    /// Keeps the marks, so that readers need not work them out. No answer depends on it.
    pub fn settle(&mut self, settings: &Settings) {
        // As of a time when no lease has run out and no hold has ended; `marks` sees to those.
        let reader = Reader { board: self, settings, now: Stamp::EARLIEST };
        self.marks = Marks::clone(&self.marks).brought_up_to(reader).into();
    }

    /// After `slot` has got a new version in place of `before`.
    pub(in crate::board) fn unsettle(&mut self, slot: Slot, before: Option<&Ticket>) {
        let after = &self[slot];
        if self.marks.settings.is_none() {
            return;
        }
        if after.id != after.entry || before.is_some_and(|before| before.id != after.id) {
            // Links to such a ticket cannot be followed backwards.
            self.marks = Arc::default();
            return;
        }
        let mut stale = Slots::from([slot]);
        if before.is_none_or(|before| outline(before) != outline(after)) {
            stale.extend(self.children(after));
            stale.extend(self.dependents(after).flat_map(|slot| self.with_children(slot)));
            for version in before.into_iter().chain([after]) {
                let parent = self.parent(version);
                let linked = [version].into_iter().chain(parent.map(|slot| &self[slot]));
                stale.extend(linked.flat_map(|ticket| self.prerequisites(ticket)).chain(parent));
            }
        }
        Arc::make_mut(&mut self.marks).stale |= stale;
    }
}

/// All of a ticket that bears on the marks of others.
fn outline(ticket: &Ticket) -> impl PartialEq {
    (ticket.lane(), &ticket.parent_id, &ticket.blocked_by, &ticket.paused, &ticket.not_before)
}
