//! `kanban::work::*`: what a run asks about branches, and what it reports of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::attempt::Done;
use crate::board::reads::landing::Queue;
use crate::board::reads::run_queue::{Scope, WorkOrder};
use crate::board::rules::gate::ReportStep;
use crate::board::rules::work::ReportWork;
use crate::board::{Draft, Id};
use crate::error::Result;
use crate::store::Snapshot;

const MOST_UPCOMING: usize = 100;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct GetUpcoming(pub Scope);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Upcoming {
    pub orders: Vec<RoutedOrder>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RoutedOrder {
    #[serde(flatten)]
    pub order: WorkOrder,
    pub agent: String,
}

pub fn upcoming(snapshot: &Snapshot, GetUpcoming(scope): GetUpcoming) -> Result<Upcoming> {
    let reader = snapshot.reader();
    let most = if snapshot.state.missing.is_some() { 0 } else { MOST_UPCOMING };
    let orders = reader.startable(&scope)?.filter_map(|(slot, agent)| {
        let ticket = &reader.board[slot];
        let is_affordable = scope.ticket_budget.reached_by(ticket.charged()).is_none();
        is_affordable.then(|| RoutedOrder { order: reader.work_order(ticket), agent: agent.into() })
    });
    Ok(Upcoming { orders: orders.take(most).collect() })
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetAgenda {
    /// The uuids of the tickets that have a worktree.
    pub worktrees: Vec<Id>,
    /// Also the work that is done and landed.
    #[serde(default)]
    pub with_landed: bool,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Agenda {
    /// Handed in, and not yet both done and landed.
    pub watched: Vec<WorkOrder>,
    /// Of the worktrees asked about, those of done and canceled tickets.
    pub closed: Vec<Closed>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Closed {
    pub id: Id,
    pub landed: bool,
}

pub fn agenda(snapshot: &Snapshot, request: GetAgenda) -> Result<Agenda> {
    if snapshot.state.missing.is_some() {
        return Ok(Agenda::default());
    }
    let reader = snapshot.reader();
    let closed = request.worktrees.into_iter().filter_map(|id| {
        Some(Closed { landed: reader.closure(&reader.board[reader.board.by_id(&id)?])?, id })
    });
    Ok(Agenda { watched: reader.watched(request.with_landed), closed: closed.collect() })
}

pub fn report(draft: &mut Draft<'_>, request: &ReportWork) -> Result<Done> {
    draft.report_work(request).map(|_| Done {})
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetQueue {}

pub fn queue(snapshot: &Snapshot, _: GetQueue) -> Result<Queue> {
    Ok(if snapshot.state.missing.is_some() { Queue::default() } else { snapshot.reader().queue() })
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetOrder {
    /// The ticket: its key (KAN-7) or uuid.
    pub id: String,
}

pub fn order(snapshot: &Snapshot, request: GetOrder) -> Result<WorkOrder> {
    let reader = snapshot.reader();
    Ok(reader.work_order(&reader.board[reader.board.find(&request.id)?]))
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Stepped {
    /// False if the ticket has been overtaken.
    pub is_taken: bool,
}

pub fn step(draft: &mut Draft<'_>, report: &ReportStep) -> Result<Stepped> {
    draft.report_step(report).map(|is_taken| Stepped { is_taken })
}
