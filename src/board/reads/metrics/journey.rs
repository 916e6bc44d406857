//! One ticket's way across the board, read from its timeline.

use std::collections::HashMap;

use super::calendar::Calendar;
use crate::board::ticket::{Decision, DecisionStatus, Ticket};
use crate::board::{Field, Stamp};

/// The entry into a column.
pub struct Arrival<'a> {
    pub status: &'a str,
    pub at: Stamp,
    /// Who made the move. `None` if the timeline lacks it, and `at` is then only a bound.
    pub actor: Option<&'a str>,
    /// Whose the ticket was until then.
    pub former_assignee: Option<&'a str>,
}

/// The columns that the ticket has been in, in order. Times never go back.
pub fn arrivals(ticket: &Ticket) -> Vec<Arrival<'_>> {
    // Backwards, since a timeline does not say whose a ticket was at first.
    let mut assignee = ticket.assignee.as_deref();
    let (mut arrivals, mut origin) = (Vec::new(), Some(ticket.status.as_str()));
    for entry in ticket.timeline().rev() {
        if let Some(change) = entry.change(Field::Assignee) {
            assignee = change.from.as_str();
        }
        if let Some(change) = entry.change(Field::Status)
            && let Some(status) = change.to.as_str()
        {
            let actor = Some(entry.actor.as_str());
            arrivals.push(Arrival { status, at: entry.at, actor, former_assignee: assignee });
            origin = change.from.as_str();
        }
    }
    let unrecorded = |status, at| Arrival {
        status,
        at,
        actor: None,
        former_assignee: ticket.assignee.as_deref(),
    };
    arrivals.extend(origin.map(|status| unrecorded(status, ticket.created_at)));
    arrivals.reverse();
    if arrivals.last().is_none_or(|last| last.status != ticket.status) {
        arrivals.push(unrecorded(&ticket.status, ticket.updated_at));
    }
    let mut latest = Stamp::EARLIEST;
    for arrival in &mut arrivals {
        latest = latest.max(arrival.at);
        arrival.at = latest;
    }
    arrivals
}

/// For each asker, the milliseconds of the period before `end` in which a question was open.
pub fn waits<'a>(ticket: &'a Ticket, calendar: &Calendar, end: Stamp) -> HashMap<&'a str, i64> {
    let (mut waits, mut counted_to) = (HashMap::new(), HashMap::new());
    for decision in &ticket.decisions {
        let asker = decision.author.as_str();
        let counted_to = counted_to.entry(asker).or_insert(calendar.since);
        let from = decision.created_at.max(*counted_to);
        let to = closed_at(ticket, decision).map_or(end, |closed| closed.min(end));
        if from < to {
            *waits.entry(asker).or_default() += to.millis() - from.millis();
            *counted_to = to;
        }
    }
    waits
}

fn closed_at(ticket: &Ticket, decision: &Decision) -> Option<Stamp> {
    if decision.status != DecisionStatus::Withdrawn {
        return decision.answer.as_ref().map(|answer| answer.at);
    }
    // A withdrawal stores no time. It replies to the question, and may end the ticket's wait.
    let reply = ticket
        .comments
        .iter()
        .rfind(|reply| reply.parent_id.as_ref() == Some(&decision.comment_id));
    let later = ticket.history().take_while(|(entry, _)| entry.at > decision.created_at);
    let relief = later.filter(|(_, change)| change.field == Field::Waiting && change.to == false);
    let bounds = relief.map(|(entry, _)| entry.at).chain(reply.map(|reply| reply.created_at));
    bounds.min().or(Some(decision.created_at))
}
