//! What follows a failed attempt: a pause, a count, and in the end a question.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Draft;
use super::decisions::NewChoice;
use super::edit::Edit;
use crate::board::ticket::DecisionStatus;
use crate::board::work::{Ending, RetryRule, Work};
use crate::board::{EventKind, Id};
use crate::error::Result;
use crate::text;

const LONGEST_PAUSE_MS: u64 = 300_000;
/// Leaves room in a question for the rest of it.
const LONGEST_CAUSE: usize = 1500;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Forgive {
    /// The uuids of the tickets.
    pub tickets: Vec<Id>,
}

impl Draft<'_> {
    /// Gives the ticket back, and saves it.
    pub(super) fn fail(&mut self, mut edit: Edit, ending: Ending, cause: &str) -> Result<()> {
        self.take_back_from_slot(&mut edit)?;
        let (key, cause) = (edit.ticket.key.clone(), text::clip(cause, LONGEST_CAUSE));
        let work = edit.ticket.work_mut();
        let (RetryRule { attempts, first_pause_ms }, number) = (work.retries, work.failures + 1);
        let count = format!("{cause} That was attempt {number} of {attempts}");
        let (summary, question) = if ending == Ending::WorkMissing {
            (cause.to_string(), Some(cause.to_string()))
        } else if number >= attempts {
            work.failures = 0;
            let question = format!(
                "{count}. `kanban logs {key}` has its output. What should it do differently? Any \
                 answer starts it again; cancel or reassign the ticket to stop."
            );
            (format!("{count}, so a person is asked."), Some(question))
        } else {
            let doubled = first_pause_ms.saturating_mul(1 << (number - 1).min(32));
            // A run that was killed says nothing about the ticket.
            let pause = if ending == Ending::Lost { 0 } else { doubled.min(LONGEST_PAUSE_MS) };
            (work.failures, work.retry_at) =
                (number, Some(self.now.plus_millis(pause.cast_signed())));
            let summary = match humantime::format_duration(Duration::from_millis(pause)) {
                _ if pause == 0 => format!("{count}."),
                pause => format!("{count}; the next is in {pause}."),
            };
            self.post(&mut edit, summary.clone(), None);
            (summary, None)
        };
        if let Some(last) = edit.ticket.last_worker().map(|last| last.id.clone()) {
            edit.ticket.change_attempt(&last, |attempt| {
                (attempt.ending, attempt.summary) = (Some(ending), Some(summary.clone()))
            });
        }
        let (entry, author) = (edit.ticket.entry.clone(), edit.actor.clone());
        edit.announce(EventKind::Updated);
        self.save(edit);
        let Some(question) = question else { return Ok(()) };
        self.ask_as(&author, &entry, question, vec![NewChoice::Text("Try again".into())])
    }

    /// Returns handed-in work for something that is no fault of its agent, and saves it. That is
    /// counted in `times`; beyond the run's attempts a person is asked, and else `tell` says so.
    pub(super) fn return_for_repair(
        &mut self,
        mut edit: Edit,
        times: fn(&mut Work) -> &mut usize,
        cause: &str,
        tell: impl FnOnce(&Self, &mut Edit),
    ) -> Result<()> {
        self.return_to_agent(&mut edit)?;
        let work = edit.ticket.work_mut();
        let attempts = work.retries.attempts;
        *times(work) += 1;
        if *times(work) > attempts.max(1) {
            *times(work) = 0;
            work.failures = attempts.saturating_sub(1);
            return self.fail(
                edit,
                Ending::Failed,
                &format!("{cause} Its agent has not put that right."),
            );
        }
        tell(self, &mut edit);
        self.save(edit);
        Ok(())
    }

    /// For failures that were the fault of the run's command, and not of these tickets.
    pub fn forgive(&mut self, Forgive { tickets }: &Forgive) -> Result<()> {
        self.expect_whole()?;
        for slot in tickets.iter().filter_map(|id| self.board.by_id(id)).collect::<Vec<_>>() {
            let Some(last) =
                self.board[slot].last_worker().filter(|last| last.ending == Some(Ending::Failed))
            else {
                continue;
            };
            let mut edit = self.open_beside(slot, &last.actor.clone());
            let work = edit.ticket.work_mut();
            (work.failures, work.retry_at) = (0, None);
            let own = edit.ticket.decisions.iter().rposition(|asked| asked.author == edit.actor);
            let is_open =
                |place: &usize| edit.ticket.decisions[*place].status == DecisionStatus::Open;
            if let Some(position) = own.filter(is_open) {
                self.withdraw_one(&mut edit, position);
            }
            edit.announce(EventKind::Updated);
            self.save(edit);
        }
        Ok(())
    }
}
