//! How work flows, added up from the tickets' timelines.

mod calendar;
mod journey;
mod profiles;
mod report;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::groupings::Within;
use super::marks::Mark;
use super::route::Route;
use super::select::{Filters, Selection};
use super::team_filters::TeamFilters;
use crate::board::ticket::Ticket;
use crate::board::{Reader, Stamp};
use crate::error::Result;
use crate::settings::{Role, Settings};
use crate::text;
use calendar::{Calendar, MOST_DAYS};
use journey::Arrival;
pub use profiles::ProfileFigures;
use profiles::ProfileSums;
use report::{
    ActorFigures, AgingTicket, DayCount, DayFlow, FinishedTicket, FlowColumn, TicketPoint,
};
pub use report::{Metrics, Percentiles};

const USUAL_POINTS: usize = 50;
const MOST_POINTS: usize = 2000;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Period {
    /// From this on: a timestamp, a date, or an age such as 7d. Default: 30 days before until.
    pub since: Option<String>,
    /// Up to this, which is not included. Default: now.
    pub until: Option<String>,
    /// Where days begin, also those of since and until: a name such as Europe/Berlin. Default UTC.
    pub time_zone: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Survey {
    #[serde(flatten)]
    pub period: Period,
    /// Only tickets with this label, in any case.
    pub label: Option<String>,
    /// Only the children of this ticket.
    pub parent_id: Option<String>,
    /// Only tickets that have this assignee now; "" for the unassigned.
    pub assignee: Option<String>,
    #[serde(flatten)]
    pub within: Within,
    /// The most tickets to list under aging and under finished. Default 50, at most 2,000.
    pub limit: Option<usize>,
}

impl Reader<'_> {
    pub fn metrics(self, survey: Survey) -> Result<Metrics> {
        let Survey { period, label, parent_id, assignee, within, limit } = survey;
        within.expect_known(self.board)?;
        // Stamps can run ahead of the clock, and the last write has to count.
        let end = self.now.max(self.board.latest().min(self.now.plus_seconds(3600))).plus_millis(1);
        let mut sums = Sums::new(self.settings, Calendar::read(&period, self.now, end)?);
        let filters = Filters { label, assignee, ..Filters::default() };
        let team = TeamFilters {
            route: Route { parent_id, within, ..Route::default() },
            ..TeamFilters::default()
        };
        let slots = Selection::new(self, &filters, &team)?.slots - &self.marks()[Mark::Sample];
        slots.into_iter().for_each(|slot| sums.add(&self.board[slot]));
        Ok(sums.report(match limit {
            None => USUAL_POINTS,
            Some(0) => MOST_POINTS,
            Some(limit) => limit.min(MOST_POINTS),
        }))
    }
}

struct Sums<'a> {
    settings: &'a Settings,
    calendar: Calendar,
    /// By how many tickets each column grew on each day.
    growth: BTreeMap<&'a str, Vec<i64>>,
    /// Each with the time that it was done, and its cycle time.
    finished: Vec<(&'a Ticket, Stamp, Option<u64>)>,
    /// Each with its column and its age.
    aging: Vec<(&'a Ticket, &'a str, Option<u64>)>,
    canceled: usize,
    actors: BTreeMap<&'a str, ActorFigures>,
    profiles: ProfileSums<'a>,
}

impl<'a> Sums<'a> {
    fn new(settings: &'a Settings, calendar: Calendar) -> Self {
        let (growth, actors, profiles) = Default::default();
        Self {
            settings,
            calendar,
            growth,
            actors,
            profiles,
            finished: vec![],
            aging: vec![],
            canceled: 0,
        }
    }

    fn add(&mut self, ticket: &'a Ticket) {
        let (settings, until) = (self.settings, self.calendar.until);
        let mut arrivals = journey::arrivals(ticket);
        arrivals.retain(|arrival| arrival.at < until);
        // A move on from one finished column to the next finishes nothing.
        let finishing = arrivals.iter().rev().take_while(|step| settings.is_finished(step.status));
        let Some(last) = finishing.last().or(arrivals.last()) else { return };
        let worker = self.follow(&arrivals);
        self.profiles.add_attempts(ticket, &self.calendar);
        self.profiles.add_first_verdict(ticket, &arrivals, settings, &self.calendar);

        let is = |role, status: &str| settings.role(role) == Some(status);
        let seconds_since_first = |fits: &dyn Fn(&str) -> bool, to: Stamp| {
            let start = arrivals.iter().find(|step| step.actor.is_some() && fits(step.status));
            start.map(|start| start.at.until(to).as_secs())
        };
        let (is_done, is_canceled) =
            (settings.is_finished(last.status), is(Role::Canceled, last.status));
        let is_canceled = is_canceled || is_done && ticket.was_imported_as_canceled();
        let is_done = is_done && !is_canceled;
        let is_undated =
            ticket.source.get().is_some() && arrivals.len() == 1 && last.actor.is_none();
        let is_recent = self.calendar.contains(last.at) && !is_undated;
        if is_done && is_recent {
            let cycle = seconds_since_first(&|status| is(Role::Active, status), last.at);
            self.finished.push((ticket, last.at, cycle));
            self.profiles.add_finished(ticket, last.at);
            if let Some(worker) = worker.or(last.former_assignee).or(last.actor) {
                self.actors.entry(worker).or_default().finished += 1;
            }
        } else if settings.is_in_progress(last.status) {
            let age = seconds_since_first(&|status| settings.is_in_progress(status), until);
            self.aging.push((ticket, last.status, age));
        }
        self.canceled += usize::from(is_canceled && is_recent);

        let end = if is_done || is_canceled { last.at } else { until };
        for (asker, millis) in journey::waits(ticket, &self.calendar, end) {
            self.actors.entry(asker).or_default().waiting_seconds += (millis as u64 + 500) / 1000;
        }
    }

    /// Counts a ticket's moves, and returns who had it when it last left the active column.
    fn follow(&mut self, arrivals: &[Arrival<'a>]) -> Option<&'a str> {
        let (mut worker, mut former) = (None, None::<&Arrival<'a>>);
        for arrival in arrivals {
            self.grow(arrival.status, arrival.at, 1);
            let Some(left) = former.replace(arrival) else { continue };
            self.grow(left.status, arrival.at, -1);
            if self.settings.role(Role::Active) == Some(left.status) {
                worker = arrival.former_assignee.or(left.actor);
            }
            if self.calendar.contains(arrival.at)
                && self.settings.is_sending_back(left.status, arrival.status)
                && let Some(worker) = worker.or(arrival.former_assignee).or(left.actor)
            {
                self.actors.entry(worker).or_default().sent_back += 1;
            }
        }
        worker
    }

    fn grow(&mut self, status: &'a str, at: Stamp, tickets: i64) {
        let days = self.growth.entry(status).or_insert_with(|| vec![0; self.calendar.day_count()]);
        days[self.calendar.day(at)] += tickets;
    }

    /// The configured columns, then former ones that held a ticket in the period.
    fn flow(&self) -> (Vec<FlowColumn>, Vec<DayFlow>) {
        let configured = self.settings.columns.iter().map(|column| column.id.as_str());
        let used = self.growth.iter().filter(|(_, days)| days.iter().any(|growth| *growth != 0));
        let statuses = configured.chain(used.map(|(status, _)| *status)).unique().collect_vec();
        let mut counts: BTreeMap<String, i64> =
            statuses.iter().map(|id| (id.to_string(), 0)).collect();
        let flow = self.calendar.dates().enumerate().map(|(day, date)| {
            for (status, count) in &mut counts {
                *count += self.growth.get(status.as_str()).map_or(0, |days| days[day]);
            }
            DayFlow { date, counts: counts.clone() }
        });
        let column = |id: &str| FlowColumn { id: id.into(), label: self.settings.label(id).into() };
        (statuses.into_iter().map(column).collect(), flow.collect())
    }

    fn report(mut self, most_points: usize) -> Metrics {
        let (columns, flow) = self.flow();
        let calendar = &self.calendar;
        let mut throughput = calendar.dates().map(|date| DayCount { date, count: 0 }).collect_vec();
        self.finished.iter().for_each(|(_, at, _)| throughput[calendar.day(*at)].count += 1);
        self.finished.sort_by_key(|(_, at, _)| Reverse(*at));
        self.aging.sort_by_key(|(.., age)| Reverse(*age));

        let lead = |ticket: &Ticket, done_at| ticket.created_at.until(done_at).as_secs();
        let point = |ticket: &Ticket| TicketPoint {
            id: ticket.id.clone(),
            key: ticket.key.clone(),
            title: ticket.title.clone(),
        };
        let finished = self.finished.iter().map(|&(ticket, done_at, cycle_seconds)| {
            let lead_seconds = lead(ticket, done_at);
            FinishedTicket { ticket: point(ticket), done_at, cycle_seconds, lead_seconds }
        });
        let aging = self.aging.iter().map(|&(ticket, status, age_seconds)| {
            let assignee = ticket.assignee.clone();
            AgingTicket { ticket: point(ticket), status: status.into(), assignee, age_seconds }
        });
        let actors = whatever_the_case(self.actors);
        let cut = calendar.is_cut.then(|| format!("only the last {MOST_DAYS} days are measured"));
        let profiles = self.profiles.figures();
        Metrics {
            cost: profiles.iter().map(|figures| figures.cost).sum(),
            profiles,
            since: calendar.since,
            until: calendar.until,
            time_zone: calendar.zone.name().into(),
            done: self.finished.len(),
            canceled: self.canceled,
            in_progress: self.aging.len(),
            cycle_time: self.finished.iter().filter_map(|(.., cycle)| *cycle).collect(),
            lead_time: self.finished.iter().map(|(ticket, at, _)| lead(ticket, *at)).collect(),
            actors: actors.sorted_by_key(|sums| Reverse(sums.finished)).collect(),
            aging: aging.take(most_points).collect(),
            finished: finished.take(most_points).collect(),
            throughput,
            columns,
            flow,
            warnings: cut.into_iter().collect(),
        }
    }
}

/// `claude` and `Claude` are one, under the spelling that has finished most.
fn whatever_the_case(actors: BTreeMap<&str, ActorFigures>) -> impl Iterator<Item = ActorFigures> {
    let mut joined = BTreeMap::new();
    for (actor, own) in actors.into_iter().sorted_by_key(|(_, own)| Reverse(own.finished)) {
        let named = || ActorFigures { actor: actor.into(), ..ActorFigures::default() };
        let sums = joined.entry(text::fold(actor)).or_insert_with(named);
        sums.finished += own.finished;
        sums.sent_back += own.sent_back;
        sums.waiting_seconds += own.waiting_seconds;
    }
    joined.into_values()
}
