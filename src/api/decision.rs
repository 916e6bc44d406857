//! `kanban::decision::*`

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ticket::written;
use crate::board::reads::view::{TicketDetail, TicketPayload};
use crate::board::rules::decisions::{NewAnswer, Question, Withdrawal};
use crate::board::ticket::Decision;
use crate::board::{Draft, Slot};
use crate::error::Result;
use crate::store::Snapshot;
use crate::text::given;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DecisionView {
    #[serde(flatten)]
    pub decision: Decision,
    pub ticket_key: String,
    /// In a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket_title: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Decided {
    pub decision: DecisionView,
    pub ticket: TicketPayload,
}

fn decided(draft: &Draft<'_>, (slot, decision): (Slot, Decision), detail: TicketDetail) -> Decided {
    let ticket_key = draft.reader().board[slot].key.clone();
    Decided {
        decision: DecisionView { decision, ticket_key, ticket_title: None },
        ticket: written(draft, slot, detail),
    }
}

pub fn ask(draft: &mut Draft<'_>, question: &Question, detail: TicketDetail) -> Result<Decided> {
    draft.ask(question).map(|made| decided(draft, made, detail))
}

pub fn answer(draft: &mut Draft<'_>, answer: &NewAnswer, detail: TicketDetail) -> Result<Decided> {
    draft.answer(answer).map(|made| decided(draft, made, detail))
}

pub fn withdraw(
    draft: &mut Draft<'_>,
    request: &Withdrawal,
    detail: TicketDetail,
) -> Result<Decided> {
    draft.withdraw(request).map(|made| decided(draft, made, detail))
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {
    /// Only this ticket's. Default: those of all live tickets.
    pub ticket_id: Option<String>,
    /// true: only open ones. false: only answered and withdrawn ones. Default: all.
    pub open: Option<bool>,
    /// Skip this many matches.
    pub offset: Option<usize>,
    /// Return at most this many. Default: all.
    pub limit: Option<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "DecisionList")]
pub struct ListReply {
    pub decisions: Vec<DecisionView>,
    pub count: usize,
    /// The matches before offset and limit.
    pub total: usize,
}

pub fn list(snapshot: &Snapshot, request: List) -> Result<ListReply> {
    let board = &snapshot.state.board;
    let ticket = given(&request.ticket_id).map(|id| board.find(id)).transpose()?;
    let (total, matches) = board.decisions(ticket, request.open);
    let decisions = matches
        .skip(request.offset.unwrap_or(0))
        .take(super::most(request.limit))
        .map(|(ticket, decision)| DecisionView {
            decision: decision.clone(),
            ticket_key: ticket.key.clone(),
            ticket_title: Some(ticket.title.clone()),
        })
        .collect_vec();
    Ok(ListReply { count: decisions.len(), total, decisions })
}
