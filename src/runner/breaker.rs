//! Telling a broken command, such as one with a lapsed login, from hard tickets.

use std::time::Duration;

use itertools::Itertools;

use crate::board::Id;

/// A failure sooner than this may be the command's fault, and not the ticket's.
pub const AT_ONCE: Duration = Duration::from_secs(60);
const SUSPICIOUS_FAILURES: usize = 3;

#[derive(Default)]
pub struct Breaker {
    /// The tickets that failed at once, since an agent last showed that the command works.
    streak: Vec<Id>,
    /// Nothing starts, and only an agent that still runs can clear the command.
    pub is_tripped: bool,
}

impl Breaker {
    /// `was_last` if the ticket has no attempt left.
    pub fn note_failure(&mut self, ticket: Id, was_last: bool) {
        let is_confirmed = was_last || self.streak.contains(&ticket);
        self.streak.push(ticket);
        self.is_tripped |=
            is_confirmed && self.streak.len() >= SUSPICIOUS_FAILURES && self.suspects().len() > 1;
    }

    pub fn suspects(&self) -> Vec<Id> {
        self.streak.iter().unique().cloned().collect()
    }

    /// A retry of one of these will show whether the command is broken, and spends no further ticket.
    pub fn trial(&self) -> Option<Vec<Id>> {
        Some(self.suspects()).filter(|suspects| suspects.len() >= SUSPICIOUS_FAILURES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(tickets: &str) -> Breaker {
        let mut breaker = Breaker::default();
        tickets.split(' ').for_each(|ticket| breaker.note_failure(ticket.into(), false));
        breaker
    }

    #[test]
    fn after_three_quick_failures_a_retry_decides() {
        assert!(after("a b").trial().is_none());
        assert!(after("a b c").trial().is_some() && !after("a b c").is_tripped);
        assert!(after("a b c a").is_tripped && after("a b a").is_tripped);
    }

    #[test]
    fn one_hard_ticket_says_nothing_of_the_command() {
        assert!(!after("a a a a").is_tripped);
    }
}
