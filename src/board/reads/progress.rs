//! The progress table: what there is to work on, without bodies or history.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::marks::Mark;
use super::order::parted;
use super::view::{Standing, Tally, Timing, WorkResult};
use crate::board::ticket::Ticket;
use crate::board::{Reader, Slot, slots};
use crate::settings::Role;
use crate::text;

const LONGEST_QUESTION: usize = 200;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ProgressRow {
    pub key: String,
    pub title: String,
    pub assignee: Option<String>,
    pub status: String,
    pub priority: String,
    #[serde(flatten)]
    pub standing: Standing,
    #[serde(flatten)]
    pub timing: Timing,
    /// Of a done ticket.
    #[serde(flatten)]
    pub outcome: WorkResult,
    /// The first open question, on a waiting ticket.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Group {
    /// Null for the tickets that have no parent.
    pub parent: Option<Parent>,
    pub tickets: Vec<ProgressRow>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Parent {
    pub key: String,
    pub title: String,
    pub progress: Option<Tally>,
}

impl<'a> Reader<'a> {
    /// The first `limit` workable tickets in their groups, and how many there are in all.
    pub fn workable(self, actor: Option<&str>, limit: usize) -> (Vec<Group>, usize) {
        let (marks, ready) = (self.marks(), self.lane(Role::Ready));
        let begun = self.lane(Role::Active);
        // A parent that nobody has started is only the heading of its children.
        let workable = (&begun - &ready) | (ready - &marks[Mark::Heading]);
        let workable = workable - &marks[Mark::Waiting] - &marks[Mark::Sample];
        let total = slots::count(&workable);
        let own = actor.map(|_| self.board.assigned_to(actor).clone()).unwrap_or_default();
        let unhindered = &workable - &marks[Mark::Blocked] - &marks[Mark::OnHold];
        let ranked = (parted(workable, &own).into_iter())
            .flat_map(|tier| parted(tier, &begun))
            .flat_map(|tier| parted(tier, &unhindered))
            .flat_map(|tier| self.in_claim_order(tier));

        let mut groups: Vec<(Option<Slot>, Vec<ProgressRow>)> = Vec::new();
        for ticket in ranked.take(limit).map(|(slot, _)| &self.board[slot]) {
            let parent = self.board.parent(ticket).filter(|slot| self.board[*slot].is_live());
            match groups.iter_mut().find(|(known, _)| *known == parent) {
                Some((_, rows)) => rows.push(self.progress_row(ticket)),
                None => groups.push((parent, vec![self.progress_row(ticket)])),
            }
        }
        let groups = groups.into_iter().map(|(parent, tickets)| Group {
            parent: parent.map(|slot| &self.board[slot]).map(|parent| Parent {
                key: parent.key.clone(),
                title: parent.title.clone(),
                progress: self.standing(parent).progress,
            }),
            tickets,
        });
        (groups.collect(), total)
    }

    /// The first `limit` live tickets that wait on a decision, and how many there are in all.
    pub fn pending(self, limit: usize) -> (Vec<ProgressRow>, usize) {
        let marks = self.marks();
        let waiting = (self.board.live() & &marks[Mark::Waiting]) - &marks[Mark::Sample];
        let rows = waiting.iter().take(limit).map(|slot| self.progress_row(&self.board[slot]));
        (rows.collect(), slots::count(&waiting))
    }

    /// The `count` done tickets that changed last.
    pub fn lately_done(self, count: usize) -> Vec<ProgressRow> {
        let done = self.board.latest_first(self.finished() - &self.marks()[Mark::Sample]);
        let row =
            |ticket| ProgressRow { outcome: self.work_result(ticket), ..self.progress_row(ticket) };
        done.take(count).map(|slot| row(&self.board[slot])).collect()
    }

    fn progress_row(self, ticket: &'a Ticket) -> ProgressRow {
        let question = ticket.open_decisions().next().map(|decision| &decision.question);
        ProgressRow {
            key: ticket.key.clone(),
            title: ticket.title.clone(),
            assignee: ticket.assignee.clone(),
            status: ticket.status.clone(),
            priority: ticket.priority.clone(),
            standing: self.standing(ticket),
            timing: Timing::of(ticket),
            outcome: WorkResult::default(),
            question: question.map(|question| text::clip(question, LONGEST_QUESTION).into()),
        }
    }
}
