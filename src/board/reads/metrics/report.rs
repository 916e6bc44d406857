//! What `board::metrics` answers.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::profiles::ProfileFigures;
use crate::board::cost::Cost;
use crate::board::{Id, Stamp};

/// Worked out from the timelines on each call, for at most 3,660 days. Filters and column roles
/// apply as they are now, also to the past, and times include nights and weekends.
///
/// A reopened ticket counts once, when it is last done, and is timed from its first start. Deleted
/// tickets and those labelled sample count nowhere. One that is done with no recorded start has no
/// cycle time, and one that was imported as done with no time for that is only in flow. An edit of
/// the file counts as a move at updated_at, and never as a start.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Metrics {
    pub since: Stamp,
    pub until: Stamp,
    /// Of the dates.
    pub time_zone: String,
    /// The tickets that were finished in the period.
    pub done: usize,
    pub canceled: usize,
    /// The tickets in progress at its end.
    pub in_progress: usize,
    /// From first active to done.
    pub cycle_time: Percentiles,
    /// From created to done.
    pub lead_time: Percentiles,
    pub actors: Vec<ActorFigures>,
    /// Of the attempts that ended in the period.
    pub cost: Cost,
    /// The agents that runs started, by name.
    pub profiles: Vec<ProfileFigures>,
    /// The tickets in progress, oldest first, up to limit.
    pub aging: Vec<AgingTicket>,
    /// The finished tickets, latest first, up to limit.
    pub finished: Vec<FinishedTicket>,
    pub throughput: Vec<DayCount>,
    /// The columns of flow, left to right.
    pub columns: Vec<FlowColumn>,
    pub flow: Vec<DayFlow>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// In seconds, by nearest rank; null when there is no ticket to measure.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Percentiles {
    count: usize,
    pub p50: Option<u64>,
    pub p85: Option<u64>,
    p95: Option<u64>,
}

impl FromIterator<u64> for Percentiles {
    fn from_iter<I: IntoIterator<Item = u64>>(seconds: I) -> Self {
        let mut seconds = Vec::from_iter(seconds);
        seconds.sort_unstable();
        let count = seconds.len();
        let at = |percent: usize| Some(seconds[(count * percent).div_ceil(100).checked_sub(1)?]);
        Self { count, p50: at(50), p85: at(85), p95: at(95) }
    }
}

/// Work counts for whoever was assigned when the ticket last left the active column, or else for
/// whoever moved it. Questions that are open together on one ticket count once.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct ActorFigures {
    pub actor: String,
    pub finished: usize,
    /// How often their work came back.
    pub sent_back: usize,
    /// For answers to their questions.
    pub waiting_seconds: u64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TicketPoint {
    pub id: Id,
    pub key: String,
    pub title: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AgingTicket {
    #[serde(flatten)]
    pub ticket: TicketPoint,
    pub status: String,
    pub assignee: Option<String>,
    /// Since it was first in progress; null if its timeline does not say.
    pub age_seconds: Option<u64>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct FinishedTicket {
    #[serde(flatten)]
    pub ticket: TicketPoint,
    pub done_at: Stamp,
    /// Null if its timeline has no move to the active column.
    pub cycle_seconds: Option<u64>,
    pub lead_seconds: u64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DayCount {
    pub date: String,
    pub count: usize,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct FlowColumn {
    pub id: String,
    pub label: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DayFlow {
    pub date: String,
    /// The tickets in each column at the end of the day.
    pub counts: BTreeMap<String, i64>,
}
