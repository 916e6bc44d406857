//! How the runs stand: what each has reported, and what has become of its tickets.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::marks::Mark;
use crate::board::cost::Cost;
use crate::board::run_report::{EndCause, HostHold, RunMode, RunReport};
use crate::board::ticket::Ticket;
use crate::board::work::Ending;
use crate::board::{Reader, Stamp};

/// For how long an ended run counts towards `other_cost`.
pub const RECENT_SECONDS: u64 = 24 * 3600;
const MOST_KEYS: usize = 10;
/// By how much a run's clock may be ahead of the board's.
const CLOCK_SLACK_MS: i64 = 600_000;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Runs {
    /// The runs that are at work, oldest first.
    pub runners: Vec<Runner>,
    /// While there is none: the one that ended last. One that found nothing to do is passed over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_run: Option<Runner>,
    /// What further runs have cost, of those that ended in the last 24 hours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_cost: Option<Cost>,
    /// While there is none: what runs have begun, and a run would go on with.
    pub left_ready: Keys,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Runner {
    #[serde(flatten)]
    pub report: RunReport,
    pub state: RunState,
    /// Its last sign of life.
    pub seen_at: Stamp,
    /// What its agents handed in, and has not come back.
    pub handed_in: Keys,
    /// Of those, what the base has.
    pub landed: Keys,
    /// Where its last attempt failed, and nothing has been handed in since.
    pub failed: Keys,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    Working,
    Idle,
    Holding,
    Paused,
    Draining,
    Stopping,
    Ended,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Keys {
    pub total: usize,
    /// The first ten.
    pub keys: Vec<String>,
}

impl<'a> FromIterator<&'a Ticket> for Keys {
    fn from_iter<I: IntoIterator<Item = &'a Ticket>>(tickets: I) -> Self {
        let tickets = Vec::from_iter(tickets);
        let keys = tickets.iter().take(MOST_KEYS).map(|ticket| ticket.key.clone()).collect();
        Self { total: tickets.len(), keys }
    }
}

impl Runner {
    pub(super) fn found_nothing(&self) -> bool {
        let has_finished =
            self.report.end.as_ref().is_some_and(|end| end.cause == EndCause::Finished);
        has_finished
            && self.report.cost.is_nothing()
            && self.handed_in.total + self.failed.total == 0
    }
}

impl Runs {
    pub fn shown(&self) -> impl Iterator<Item = &Runner> {
        self.runners.iter().chain(&self.last_run)
    }

    /// One for each host, however many runs have met it.
    pub fn awaiting_person(&self) -> impl Iterator<Item = &HostHold> {
        let holds = self.runners.iter().flat_map(|runner| &runner.report.holds);
        holds.filter(|hold| hold.needs_person()).unique_by(|hold| &hold.host)
    }

    /// The assignees that stand for a run.
    pub fn profiles(&self) -> Vec<String> {
        self.shown().flat_map(|runner| &runner.report.profiles).unique().cloned().collect()
    }
}

impl Reader<'_> {
    /// Each report comes with the time that it was received.
    pub fn runs(self, reports: Vec<(RunReport, Stamp)>) -> Runs {
        let all = reports.into_iter().map(|(report, seen_at)| self.runner(report, seen_at));
        let (runners, mut ended): (Vec<_>, Vec<_>) =
            all.partition(|runner| runner.report.end.is_none());
        ended.sort_by_key(|runner| (!runner.found_nothing(), runner.seen_at));
        let last_run = ended.pop_if(|_| runners.is_empty());
        let recent =
            ended.iter().filter(|runner| runner.seen_at.plus_seconds(RECENT_SECONDS) > self.now);
        let other_cost = recent.map(|runner| runner.report.cost).sum::<Cost>().known();
        if !runners.is_empty() {
            return Runs { runners, other_cost, ..Runs::default() };
        }
        let marks = self.marks();
        let left = &marks[Mark::LeftToRun] - &marks[Mark::blocked(true)];
        Runs {
            runners,
            last_run,
            other_cost,
            left_ready: left.iter().map(|slot| &self.board[slot]).collect(),
        }
    }

    pub(super) fn runner(self, mut report: RunReport, seen_at: Stamp) -> Runner {
        let goes_on = report.end.is_none();
        report.slots.retain(|slot| goes_on && self.board.open_attempt(&slot.attempt).is_some());
        report.holds.retain(|_| goes_on);
        report.windows.retain(|window| window.resets_at.is_none_or(|reset| reset > self.now));
        let state = match report.steering.mode {
            _ if !goes_on => RunState::Ended,
            RunMode::Stop => RunState::Stopping,
            RunMode::Drain => RunState::Draining,
            RunMode::Pause => RunState::Paused,
            RunMode::Work if !report.slots.is_empty() => RunState::Working,
            RunMode::Work if !report.holds.is_empty() => RunState::Holding,
            RunMode::Work => RunState::Idle,
        };
        let touched =
            self.board.index.updated.after(report.started_at.plus_millis(-CLOCK_SLACK_MS));
        let endings =
            touched.sorted_unstable().map(|slot| &self.board[slot]).filter_map(|ticket| {
                let own = ticket.workers().rfind(|attempt| attempt.runner == report.id)?;
                Some((ticket, own.ending?))
            });
        let (mut handed_in, mut failed) = (Vec::new(), Vec::new());
        for (ticket, ending) in endings {
            match (ending, self.is_handed_in(ticket)) {
                (Ending::HandedIn, true) => handed_in.push(ticket),
                (Ending::Failed | Ending::Lost | Ending::WorkMissing, false) => failed.push(ticket),
                _ => {}
            }
        }

        Runner {
            report,
            state,
            seen_at,
            landed: handed_in.iter().copied().filter(|ticket| ticket.has_landed()).collect(),
            handed_in: handed_in.into_iter().collect(),
            failed: failed.into_iter().collect(),
        }
    }
}
