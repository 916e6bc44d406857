//! What the agents of runs have cost, and how their work was received.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::calendar::Calendar;
use super::journey::Arrival;
use crate::board::cost::Cost;
use crate::board::ticket::{BOARD_ACTOR, Ticket};
use crate::board::{Field, Stamp};
use crate::settings::Settings;

/// A verdict and a landing count for the profile of the last attempt before them. A red check or a
/// conflict is no verdict.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct ProfileFigures {
    pub profile: String,
    /// Those that ended in the period.
    pub attempts: usize,
    /// Of those attempts.
    pub cost: Cost,
    /// The tickets that got their first verdict in the period.
    pub reviewed: usize,
    /// Of those, the ones that it accepted.
    pub accepted_first: usize,
    /// The tickets that were finished in the period, and are in the base.
    pub landed: usize,
    /// The mean of those, each with all its attempts.
    pub cost_per_landed: Cost,
}

/// Until `figures`, `cost_per_landed` holds the sum.
#[derive(Default)]
pub struct ProfileSums<'a>(BTreeMap<&'a str, ProfileFigures>);

impl<'a> ProfileSums<'a> {
    /// Attempts that the ticket no longer lists count with the first that it does.
    pub fn add_attempts(&mut self, ticket: &'a Ticket, calendar: &Calendar) {
        let mut earlier = ticket.work().map(|work| (work.earlier_attempts, work.earlier_cost));
        for attempt in ticket.attempts() {
            let (count, cost) = earlier.take().unwrap_or_default();
            if attempt.ended_at.is_some_and(|end| calendar.contains(end)) {
                let sums = self.0.entry(&attempt.agent).or_default();
                sums.attempts += 1 + count;
                sums.cost = sums.cost + attempt.cost() + cost;
            }
        }
    }

    /// A red check or a conflict also takes work out of review, and is no verdict.
    pub fn add_first_verdict(
        &mut self,
        ticket: &'a Ticket,
        arrivals: &[Arrival<'a>],
        settings: &Settings,
        calendar: &Calendar,
    ) {
        if ticket.attempts().is_empty() {
            return;
        }
        let is_reviewer = |actor: &str| {
            actor != BOARD_ACTOR && ticket.workers().all(|attempt| attempt.actor != actor)
        };
        let moves = arrivals.iter().tuple_windows().filter_map(|(left, arrival)| {
            let is_accepted = settings.is_finished(arrival.status);
            // A column between review and done, such as QA, is still part of the review.
            let is_rejected =
                !settings.is_handed_in(arrival.status) && arrival.actor.is_some_and(is_reviewer);
            let was_in_review =
                settings.is_handed_in(left.status) && !settings.is_finished(left.status);
            (was_in_review && (is_accepted || is_rejected)).then_some((arrival.at, is_accepted))
        });
        // Accepted work stays in review until it has landed.
        let acceptances = ticket
            .history()
            .filter(|(_, change)| change.field == Field::Accepted && change.to == true)
            .map(|(entry, _)| (entry.at, true));
        if let Some((at, is_accepted)) = moves.chain(acceptances).min()
            && calendar.contains(at)
            && let Some(sums) = self.of_last_before(ticket, at)
        {
            sums.reviewed += 1;
            sums.accepted_first += usize::from(is_accepted);
        }
    }

    pub fn add_finished(&mut self, ticket: &'a Ticket, at: Stamp) {
        if ticket.has_landed()
            && let Some(sums) = self.of_last_before(ticket, at)
        {
            sums.landed += 1;
            sums.cost_per_landed = sums.cost_per_landed + ticket.cost();
        }
    }

    fn of_last_before(&mut self, ticket: &'a Ticket, at: Stamp) -> Option<&mut ProfileFigures> {
        let last = ticket.workers().rfind(|attempt| attempt.started_at <= at)?;
        Some(self.0.entry(&last.agent).or_default())
    }

    pub fn figures(self) -> Vec<ProfileFigures> {
        let finish = |(profile, sums): (&str, ProfileFigures)| ProfileFigures {
            profile: profile.into(),
            cost_per_landed: sums.cost_per_landed.per(sums.landed).unwrap_or_default(),
            ..sums
        };
        self.0.into_iter().map(finish).collect()
    }
}
