//! Which slot takes which ticket, when a ticket is tried again, and when the run gives up.
//! It does no I/O, and is told the time.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use itertools::Itertools;

use crate::board::Id;

const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// A failure sooner than this may be the command's fault, and not the ticket's.
const AT_ONCE: Duration = Duration::from_secs(60);
const SUSPICIOUS_FAILURES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    /// The agent handed the ticket in, or asked.
    Worked,
    /// Someone took the ticket away, which says nothing about the agent.
    Interrupted,
    Failed,
}

/// What follows a failure.
#[derive(Debug, PartialEq)]
pub enum Sequel {
    Retry { after: Duration },
    AskPerson,
}

struct Retry {
    failures: u32,
    due: Instant,
}

pub struct Schedule {
    attempts: u32,
    first_pause: Duration,
    /// Each slot's ticket, and since when it has run.
    slots: Vec<Option<(Id, Instant)>>,
    retries: HashMap<Id, Retry>,
    /// The tickets that failed at once, since an agent last showed that the command works.
    streak: Vec<Id>,
    /// Nothing starts, and only an agent that still runs can clear the command.
    is_doubted: bool,
}

impl Schedule {
    pub fn new(slots: usize, attempts: u32, first_pause: Duration) -> Self {
        let (slots, retries) = (vec![None; slots], HashMap::new());
        Self { attempts, first_pause, slots, retries, streak: Vec::new(), is_doubted: false }
    }

    pub fn has_room(&self) -> bool {
        !self.is_doubted && self.slots.contains(&None)
    }

    /// The slot that may start the ticket now: the one that had it last, if that is free.
    pub fn slot_for(&self, ticket: &Id, last: Option<usize>, now: Instant) -> Option<usize> {
        let is_due = match self.retries.get(ticket) {
            Some(retry) => retry.due <= now,
            // A retry will show whether the command is broken, and spends no further ticket.
            None => self.retries.is_empty() || self.suspects().count() < SUSPICIOUS_FAILURES,
        };
        let mut slots = last.into_iter().chain(0..self.slots.len());
        slots
            .find(|slot| self.slots[*slot].is_none())
            .filter(|_| is_due && !self.is_doubted && !self.is_running(ticket))
    }

    /// Returns which attempt this is, from 1.
    pub fn start(&mut self, slot: usize, ticket: Id, now: Instant) -> u32 {
        let failures = self.retries.get(&ticket).map_or(0, |retry| retry.failures);
        self.slots[slot] = Some((ticket, now));
        failures + 1
    }

    pub fn end(&mut self, slot: usize, ending: Ending, now: Instant) -> Option<Sequel> {
        let (ticket, start) = self.slots[slot].take()?;
        let failures = 1 + self.retries.remove(&ticket).map_or(0, |retry| retry.failures);
        let is_last = failures >= self.attempts;
        match ending {
            Ending::Interrupted => {}
            Ending::Failed if now - start < AT_ONCE => {
                let is_confirmed = is_last || self.streak.contains(&ticket);
                self.streak.push(ticket.clone());
                self.is_doubted |= is_confirmed
                    && self.streak.len() >= SUSPICIOUS_FAILURES
                    && self.suspects().count() > 1;
            }
            Ending::Worked | Ending::Failed => (self.streak, self.is_doubted) = (Vec::new(), false),
        }
        if ending != Ending::Failed {
            return None;
        }
        if is_last {
            return Some(Sequel::AskPerson);
        }
        let grown = self.first_pause.saturating_mul(2_u32.saturating_pow(failures - 1));
        let after = grown.min(LONGEST_PAUSE);
        self.retries.insert(ticket, Retry { failures, due: now + after });
        Some(Sequel::Retry { after })
    }

    /// Forgets the retries whose tickets are no longer there to be worked on.
    pub fn keep_retries(&mut self, is_wanted: impl Fn(&Id) -> bool) {
        let running = self.slots.iter().flatten().map(|(ticket, _)| ticket).collect_vec();
        self.retries.retain(|ticket, _| is_wanted(ticket) || running.contains(&ticket));
    }

    pub fn will_retry(&self, ticket: &Id) -> bool {
        self.retries.contains_key(ticket)
    }

    pub fn next_retry(&self, after: Instant) -> Option<Instant> {
        self.retries.values().map(|retry| retry.due).filter(|due| *due > after).min()
    }

    pub fn is_idle(&self) -> bool {
        self.slots.iter().all(Option::is_none) && self.retries.is_empty()
    }

    pub fn is_command_broken(&self) -> bool {
        self.is_doubted && self.slots.iter().all(Option::is_none)
    }

    pub fn suspects(&self) -> impl Iterator<Item = &Id> {
        self.streak.iter().unique()
    }

    fn is_running(&self, ticket: &Id) -> bool {
        self.slots.iter().flatten().any(|(running, _)| running == ticket)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAUSE: Duration = Duration::from_secs(10);

    fn work(schedule: &mut Schedule, ticket: &str, ending: Ending, now: Instant) -> Option<Sequel> {
        let slot = schedule.slot_for(&ticket.into(), None, now).expect("it may start");
        schedule.start(slot, ticket.into(), now);
        schedule.end(slot, ending, now)
    }

    #[test]
    fn a_ticket_has_one_slot_and_prefers_its_last() {
        let (mut schedule, now) = (Schedule::new(2, 3, PAUSE), Instant::now());
        assert_eq!(schedule.slot_for(&"a".into(), Some(1), now), Some(1));
        schedule.start(1, "a".into(), now);
        assert_eq!(schedule.slot_for(&"a".into(), None, now), None);
        assert_eq!(schedule.slot_for(&"b".into(), Some(1), now), Some(0));
        schedule.start(0, "b".into(), now);
        assert!(!schedule.has_room());
    }

    #[test]
    fn pauses_grow_to_a_limit_and_then_a_person_is_asked() {
        let (mut schedule, mut now) = (Schedule::new(1, 8, PAUSE), Instant::now());
        for seconds in [10, 20, 40, 80, 160, 300, 300] {
            let after = Duration::from_secs(seconds);
            assert_eq!(
                work(&mut schedule, "a", Ending::Failed, now),
                Some(Sequel::Retry { after })
            );
            assert_eq!(schedule.slot_for(&"a".into(), None, now + after / 2), None);
            assert_eq!(schedule.next_retry(now), Some(now + after));
            now += after;
        }
        assert_eq!(work(&mut schedule, "a", Ending::Failed, now), Some(Sequel::AskPerson));
        assert!(schedule.is_idle() && !schedule.is_command_broken());
    }

    #[test]
    fn after_three_quick_failures_a_retry_decides_about_the_command() {
        for (ending, is_broken) in [(Ending::Failed, true), (Ending::Worked, false)] {
            let (mut schedule, now) = (Schedule::new(1, 3, PAUSE), Instant::now());
            for ticket in ["a", "b", "c"] {
                work(&mut schedule, ticket, Ending::Failed, now);
            }
            assert_eq!(schedule.slot_for(&"d".into(), None, now), None);
            work(&mut schedule, "a", ending, now + PAUSE);
            assert_eq!(schedule.is_command_broken(), is_broken);
            assert_eq!(schedule.slot_for(&"d".into(), None, now + PAUSE).is_none(), is_broken);
        }
    }

    #[test]
    fn an_agent_that_finishes_clears_the_command() {
        let (mut schedule, now) = (Schedule::new(2, 3, PAUSE), Instant::now());
        schedule.start(0, "healthy".into(), now);
        for (ticket, at) in [("a", now), ("b", now), ("a", now + PAUSE)] {
            work(&mut schedule, ticket, Ending::Failed, at);
        }
        assert!(!schedule.has_room() && !schedule.is_command_broken());
        schedule.end(0, Ending::Worked, now + PAUSE);
        assert!(schedule.has_room() && !schedule.is_command_broken());
    }
}
