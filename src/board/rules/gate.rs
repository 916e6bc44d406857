//! What a check or a landing has come to, and what that means for the ticket.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::decisions::NewChoice;
use super::edit::Edit;
use super::{Draft, limits};
use crate::board::landing::{BaseMove, Check, CheckOutcome, Landing, Pull, PullState};
use crate::board::ticket::{BOARD_ACTOR, Ticket};
use crate::board::work::{Ending, WorkFacts};
use crate::board::{EventKind, Field, Id};
use crate::error::Result;
use crate::text;

const LONGEST_WORDS: usize = 1500;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// With words, it cannot go on; with none, it can again. The base has not moved.
    #[default]
    Held,
    /// It is fit for review: with its check, or with none since none is set.
    Cleared,
    Red,
    Conflict,
    /// Its head has the lines that were accepted, but in other places.
    Altered,
    /// The base is about to move to the commit.
    Moving,
    /// The base has the commit.
    Moved,
    /// A pull request is about to be opened for it.
    Offering,
    /// Its pull request was opened, or has got a new commit.
    Offered,
    /// Its pull request was closed; or, with a commit, merged although it was no longer accepted.
    Closed,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct ReportStep {
    /// The ticket's uuid.
    pub id: Id,
    /// The head that this is about.
    pub head: Option<String>,
    /// What has happened.
    pub step: Step,
    /// Why, as sentences. The board is often committed, so never a check's output.
    pub words: Option<String>,
    /// For a move of the base.
    pub commit: Option<String>,
    /// The check that has passed, if one is set.
    pub check: Option<Check>,
    /// With offered.
    pub pull: Option<Pull>,
    /// The reporter's, whose word on a landing counts only until another has had the turn.
    pub place: Option<String>,
}

impl Draft<'_> {
    /// Returns false, and changes nothing, if the ticket has been overtaken.
    pub fn report_step(&mut self, report: &ReportStep) -> Result<bool> {
        self.expect_whole()?;
        let slot = self.board.find_only(&report.id.to_string())?;
        if !self.is_current(&self.board[slot], report) {
            return Ok(false);
        }
        let words = report.words.as_ref().map(|words| limits::prose("words", words)).transpose()?;
        let words = words.map(|words| text::clip(words, LONGEST_WORDS).into_owned());
        let (mut edit, now) = (self.open_as_board(slot), self.now);
        let has_pull = edit.ticket.open_pull().is_some();
        let is_unwanted = matches!(report.step, Step::Moved | Step::Closed)
            && edit.ticket.acceptance_to_land().is_none()
            && self.reader().is_open(&edit.ticket);
        let is_revert = edit.ticket.is_reverting();
        let landing = &mut edit.ticket.work_mut().landing;
        let moving = landing.moving.take();
        let moving_back = moving.as_ref().map_or(is_revert, |moving| moving.is_revert);
        landing.hold = None;
        match (report.step, report.commit.clone()) {
            (Step::Held, _) => {
                let is_due = landing.accepted.is_some() || landing.is_check_due || has_pull;
                landing.hold = words.filter(|_| is_due)
            }
            (Step::Offering, _) => {}
            (Step::Offered, _) => {
                let Some(pull) = report.pull.clone() else { return Ok(false) };
                edit.note_check(report.check);
                self.note_pull(&mut edit, pull)?
            }
            (Step::Closed, merged) => {
                let state = merged.as_ref().map_or(PullState::Closed, |_| PullState::Merged);
                let is_that_work = edit.ticket.open_pull().is_some_and(|pull| {
                    !pull.is_revert && edit.ticket.head() == pull.head.as_ref()
                });
                if let Some(commit) = merged.filter(|_| is_that_work) {
                    edit.note_landed(commit);
                }
                self.note_pull_ended(&mut edit, state, words.unwrap_or_default())?
            }
            (Step::Cleared, _) => {
                // A landing has a check of its own to wait for.
                landing.moving = moving;
                edit.note_check(report.check);
                edit.clear_for_review();
                self.accept_if_routine(&mut edit);
            }
            (Step::Red | Step::Conflict, _) if is_revert => {
                return self.give_up_revert(edit, &words.unwrap_or_default()).map(|()| true);
            }
            (Step::Red | Step::Conflict, _) => {
                return self
                    .turn_back(edit, report.step, &words.unwrap_or_default())
                    .map(|()| true);
            }
            (Step::Altered, _) => {
                landing.accepted = None;
                self.note_lapsed_acceptance(&mut edit);
                edit.ticket.work_mut().landing.is_check_due = true;
            }
            (Step::Moving, Some(commit)) => {
                landing.moving = Some(BaseMove { commit, at: now, is_revert });
                edit.note_check(report.check);
            }
            (Step::Moved, Some(_)) if moving_back => {
                self.reopen(&mut edit, &words.unwrap_or_default())?
            }
            (Step::Moved, Some(commit)) => {
                edit.note_landed(commit);
                self.finish_landing(&mut edit);
            }
            (Step::Moving | Step::Moved, None) => return Ok(false),
        }
        self.record_changes(&mut edit, EventKind::Updated);
        edit.announce(EventKind::Updated);
        self.save(edit);
        if let Some(commit) = report.commit.as_ref().filter(|_| is_unwanted && !moving_back) {
            let words = format!(
                "Its work went into the base as {commit:.10}, although it was no longer accepted. `kanban revert` takes it out again."
            );
            self.ask_to_leave_in(&self.board[slot].entry.clone(), words)?;
        }
        Ok(true)
    }

    fn ask_to_leave_in(&mut self, ticket: &Id, question: String) -> Result<()> {
        self.ask_as(BOARD_ACTOR, ticket, question, vec![NewChoice::Text("Leave it in".into())])
    }

    fn is_current(
        &self,
        ticket: &Ticket,
        ReportStep { head, step, commit, place, .. }: &ReportStep,
    ) -> bool {
        let (reader, Some(work)) = (self.reader(), ticket.work()) else { return false };
        let is_landing = reader.is_landing(ticket);
        let is_same_work = work.facts.head == *head && reader.is_firm(ticket);
        let moving = work.landing.moving.as_ref().map(|moving| &moving.commit);
        let has_pull = ticket.open_pull().is_some();
        let has_lost_turn =
            || place.as_ref().is_some_and(|place| (self.posts)(self.now).has_lost_turn(place));
        match step {
            // These two tell of what has happened outside, which no lapse of a turn undoes.
            Step::Offered => true,
            Step::Moved if moving.is_some() => moving == commit.as_ref(),
            Step::Cleared => is_same_work,
            _ if (moving.is_some() || is_landing || has_pull) && has_lost_turn() => false,
            Step::Held => moving.is_some() || is_landing || has_pull || reader.is_checking(ticket),
            Step::Closed => has_pull,
            Step::Red | Step::Conflict | Step::Altered => {
                is_same_work && moving.is_none() && (is_landing || reader.is_checking(ticket))
            }
            Step::Moving | Step::Moved | Step::Offering => {
                is_same_work && reader.may_land_now(ticket)
            }
        }
    }

    /// After a new look at the branch: what the ticket's check and its acceptance are still worth.
    pub(super) fn review_gate(&self, edit: &mut Edit, is_new_head: bool, has_check: bool) {
        let work = edit.ticket.work_mut();
        let (WorkFacts { head, change, .. }, landing) = (&work.facts, &mut work.landing);
        let was_accepted = landing.accepted.is_some();
        if is_new_head {
            (work.review.advice, work.review.silences) = (None, 0);
            (landing.check, landing.hold, landing.returned, landing.is_check_due) =
                (None, None, None, false);
            if let Some(unseen) =
                landing.accepted.as_mut().filter(|accepted| accepted.head.is_none())
            {
                (unseen.head, unseen.change) = (head.clone(), change.clone());
            }
            landing.accepted.take_if(|it| {
                !it.is_revert && it.head != *head && (change.is_none() || it.change != *change)
            });
        }
        let is_to_land = work.facts.has_change() && work.facts.landed.is_none();
        // With no person's word behind it, it holds for one head, and only while that is routine.
        if is_to_land && work.review.is_unattended {
            landing
                .accepted
                .take_if(|it| !it.is_revert && (it.head != *head || !work.facts.flags.is_empty()));
        }
        let accepted = landing.accepted.as_ref().map(|accepted| accepted.is_revert);
        if was_accepted && accepted.is_none() {
            self.note_lapsed_acceptance(edit);
        }
        let is_unchecked = self.reader().is_unchecked(&edit.ticket)
            || is_new_head && edit.ticket.last_worker().is_some();
        match accepted {
            Some(false) if !is_to_land => self.finish_landing(edit),
            Some(_) => edit.ticket.work_mut().failures = 0,
            None if has_check && is_to_land && is_unchecked => {
                edit.ticket.work_mut().landing.is_check_due = true;
                edit.announce(EventKind::Updated);
            }
            None if is_new_head || !is_to_land => edit.clear_for_review(),
            None => {}
        }
    }

    fn note_lapsed_acceptance(&self, edit: &mut Edit) {
        edit.note(Field::Accepted, true, false);
        self.record(edit, EventKind::Updated);
        self.post(
            edit,
            "This is no longer the change that was accepted, so it needs another look.".into(),
            None,
        );
    }

    /// The work is in the base. Accepted work becomes done, under the name of whoever accepted it.
    pub(super) fn finish_landing(&self, edit: &mut Edit) {
        edit.end_pull(PullState::Merged);
        let (at, work) = (edit.at, edit.ticket.work_mut());
        let Landing { accepted, check, pull, .. } = std::mem::take(&mut work.landing);
        work.landing = Landing { check, pull, landed_at: Some(at), ..Landing::default() };
        work.failures = 0;
        self.record_changes(edit, EventKind::Updated);
        if let Some(accepted) = accepted.filter(|_| !self.settings.is_finished(&edit.ticket.status))
        {
            edit.actor = accepted.by;
            edit.move_to(&self.settings.done_status);
            self.record(edit, EventKind::Updated);
        }
    }

    /// Gives handed-in work back to be worked on. Its acceptance holds if its change stays the same.
    pub(super) fn return_to_agent(&self, edit: &mut Edit) -> Result<()> {
        let accepted = edit.ticket.acceptance_to_land().filter(|it| it.head.is_some()).cloned();
        self.give_back(edit)?;
        edit.ticket.work_mut().landing.accepted = accepted;
        Ok(())
    }

    /// A red hand-in is a failed attempt. What the base has brought about is a repair, counted apart.
    fn turn_back(&mut self, mut edit: Edit, step: Step, words: &str) -> Result<()> {
        let ticket = &edit.ticket;
        let is_handed_in_so =
            ticket.last_worker().zip(ticket.work()).is_some_and(|(last, work)| {
                last.ending == Some(Ending::HandedIn) && last.ended_on == work.facts.head
            });
        let is_failure =
            step == Step::Red && is_handed_in_so && ticket.acceptance_to_land().is_none();
        if step == Step::Red {
            edit.note_check(Some(Check { outcome: CheckOutcome::Failed, flaky: false }));
        }
        if is_failure {
            self.return_to_agent(&mut edit)?;
            return self.fail(edit, Ending::Failed, words);
        }
        let tell = |draft: &Self, edit: &mut Edit| {
            let comment =
                draft.post(edit, format!("{words} It goes back to an agent of a run."), None);
            edit.ticket.work_mut().landing.returned = Some(comment.id.clone());
        };
        self.return_for_repair(edit, |work| &mut work.landing.repairs, words, tell)
    }

    fn reopen(&self, edit: &mut Edit, words: &str) -> Result<()> {
        let (at, work) = (edit.at, edit.ticket.work_mut());
        let was_wanted = work.landing.accepted.is_some();
        let left = WorkFacts { base: work.facts.base.clone(), ..WorkFacts::default() };
        let WorkFacts { landed, head, .. } = std::mem::replace(&mut work.facts, left);
        edit.note(Field::Landed, landed, ());
        self.drop_agents_note(edit);
        edit.tick(&[], &edit.ticket.checked_ids())?;
        if was_wanted {
            self.withdraw_all(edit);
            self.give_back(edit)?;
        }
        let head = head.unwrap_or_default();
        let words = format!("{words} That work was {head:.10}.");
        let returned = Some(self.post(edit, words, None).id.clone());
        edit.ticket.work_mut().landing =
            Landing { returned, landed_at: Some(at), ..Landing::default() };
        Ok(())
    }

    /// No agent is on it, and to undo more than was asked for is not the board's to decide.
    fn give_up_revert(&mut self, mut edit: Edit, words: &str) -> Result<()> {
        edit.ticket.work_mut().landing.accepted = None;
        edit.announce(EventKind::Updated);
        let entry = edit.ticket.entry.clone();
        self.save(edit);
        let question = format!(
            "It was not reverted. {words} Revert what builds on it first, or file a ticket to take it out."
        );
        self.ask_to_leave_in(&entry, question)
    }
}

impl Edit {
    fn note_check(&mut self, check: Option<Check>) {
        let Some(check) = check else { return };
        let before = self.ticket.work_mut().landing.check.replace(check);
        self.note(Field::Check, before.map(|check| check.outcome), check.outcome);
    }

    fn clear_for_review(&mut self) {
        let work = self.ticket.work_mut();
        (work.failures, work.landing.is_check_due) = (0, false);
        if work.landing.accepted.is_none() {
            (work.landing.repairs, work.landing.hold) = (0, None);
        }
    }
}
