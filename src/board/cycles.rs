//! Links that must not be: tickets that wait for themselves, and a parent that has a parent.

use std::collections::{HashMap, VecDeque};

use itertools::Itertools;

use super::{Board, Slot};

impl Board {
    /// It has a parent, and a grandparent or a child besides.
    pub(super) fn is_nested_too_deep(&self, slot: Slot) -> bool {
        self.parent(&self[slot]).is_some_and(|parent| {
            self.parent(&self[parent]).is_some() || self.children(&self[slot]).next().is_some()
        })
    }

    /// The keys along `cycle_at`, with the same one at both ends.
    pub(super) fn cycle_keys(&self, slot: Slot) -> Option<Vec<String>> {
        let ring = self.cycle_at(slot)?;
        Some(ring.last().into_iter().chain(&ring).map(|slot| self[*slot].key.clone()).collect())
    }

    /// A ring through the ticket, or through a child by the ticket's blockers. Each member waits
    /// for the next, and the last for the first.
    pub(super) fn cycle_at(&self, slot: Slot) -> Option<Vec<Slot>> {
        // No path leads to a ticket that only its parent waits for, if nothing waits for that.
        // A batch that builds a long chain would otherwise walk it once for each link.
        let is_awaited = |ticket| self.dependents(ticket).next().is_some();
        let parent = self.parent(&self[slot]).map(|parent| &self[parent]);
        if !is_awaited(&self[slot])
            && self.children(&self[slot]).next().is_none()
            && parent.is_none_or(|parent| !is_awaited(parent) && parent.parent_id.is_none())
        {
            return None;
        }
        let is_child = |other: Slot| self.parent(&self[other]) == Some(slot);
        let own = self.path(self.awaited(&self[slot]), |other| other == slot);
        own.or_else(|| self.path(self.passed_down(&self[slot]), is_child))
    }

    /// A shortest chain of waiting from one of `starts` to a goal. Visits each ticket once.
    fn path(
        &self,
        starts: impl Iterator<Item = Slot>,
        is_goal: impl Fn(Slot) -> bool,
    ) -> Option<Vec<Slot>> {
        let mut frontier: VecDeque<Slot> = starts.collect();
        let mut reached_from: HashMap<_, _> = frontier.iter().map(|slot| (*slot, None)).collect();
        while let Some(slot) = frontier.pop_front() {
            if is_goal(slot) {
                let back = std::iter::successors(Some(slot), |slot| reached_from[slot]);
                return Some(back.collect_vec().into_iter().rev().collect());
            }
            for awaited in self.awaited(&self[slot]) {
                reached_from.entry(awaited).or_insert_with(|| {
                    frontier.push_back(awaited);
                    Some(slot)
                });
            }
        }
        None
    }
}
