//! Taking what a run has found in git, and keeping stacks true.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Draft;
use super::edit::Edit;
use crate::board::landing::CheckOutcome;
use crate::board::ticket::Ticket;
use crate::board::work::{Ending, Footing, WorkFacts};
use crate::board::{EventKind, Field, Id, Loose, Slot};
use crate::error::Result;
use crate::settings::Role;

/// What a run has found on a ticket's branch.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Findings {
    /// Without head, which is the tip of work that is handed in.
    pub work: WorkFacts,
    /// Absent if this repository has no such branch.
    pub tip: Option<String>,
    /// The base has also all that it stands on.
    #[serde(default)]
    pub landed_whole: bool,
    /// The reporter has a check that work has to pass.
    #[serde(default)]
    pub has_check: bool,
    /// Why this cannot count as a hand-in.
    pub flaw: Option<String>,
    /// Why it could not be carried over with no agent.
    pub conflict: Option<String>,
    /// Its commits and files, as Markdown.
    pub account: Option<String>,
    /// The ref that keeps its earlier work, if it was started over.
    pub set_aside: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ReportWork {
    /// The ticket's uuid.
    pub id: Id,
    /// The attempt for which the branch was just made ready, if any.
    pub attempt: Option<Id>,
    /// What the board said when the look began. The findings are dropped if that has changed.
    pub known: Option<WorkFacts>,
    /// What is on the branch.
    pub findings: Findings,
}

/// All of a ticket that bears on whether work is stale: its own, or what stands on it.
pub(super) fn footprint(ticket: &Ticket) -> impl PartialEq + use<> {
    let work = ticket.work().map(|work| (work.facts.clone(), work.inspected));
    let links = (ticket.parent_id.clone(), ticket.blocked_by.clone());
    (ticket.lane().map(str::to_owned), links, work, ticket.open_worker().is_some())
}

impl Draft<'_> {
    /// Findings that an attempt has overtaken are dropped.
    pub fn report_work(
        &mut self,
        ReportWork { id, attempt, known, findings }: &ReportWork,
    ) -> Result<Slot> {
        self.expect_whole()?;
        let slot = self.board.find_only(&id.to_string())?;
        match (self.board[slot].open_worker().cloned(), attempt) {
            (Some(open), Some(id)) if open.id == *id => {
                let mut edit = self.open_beside(slot, &open.actor);
                edit.ticket
                    .change_attempt(id, |attempt| attempt.began_on.clone_from(&findings.tip));
                let before =
                    std::mem::replace(&mut edit.ticket.work_mut().facts, findings.work.clone());
                if let Some((old, new)) =
                    before.base.zip(findings.work.base.as_ref()).filter(|(old, new)| old != *new)
                {
                    self.post(&mut edit, format!("It was built for `{old}`. This run's base is `{new}`, so it is now built for that."), None);
                }
                let landing = &mut edit.ticket.work_mut().landing;
                landing.check.take_if(|check| check.outcome == CheckOutcome::Passed);
                if let Some(kept) = &findings.set_aside {
                    self.post(
                        &mut edit,
                        format!("It starts over. The earlier work is kept as `{kept}`."),
                        None,
                    );
                }
                edit.name_branch();
                edit.announce(EventKind::Updated);
                self.record_changes(&mut edit, EventKind::Updated);
                self.save(edit);
            }
            (None, None) if self.reader().is_handed_in(&self.board[slot]) => {
                let ticket = &self.board[slot];
                let facts = ticket.work().map(|work| &work.facts);
                let is_overtaken = known.as_ref().zip(facts).is_some_and(|(known, facts)| {
                    (&known.head, &known.landed) != (&facts.head, &facts.landed)
                });
                // Whoever is moving the base reports how that went.
                if !is_overtaken && ticket.landing().is_none_or(|landing| landing.moving.is_none())
                {
                    self.take_findings(slot, findings)?;
                }
            }
            _ => {}
        }
        Ok(slot)
    }

    /// Pins the head of work that is handed in, or sends it back to an agent.
    pub(super) fn take_findings(&mut self, slot: Slot, findings: &Findings) -> Result<()> {
        let ticket = &self.board[slot];
        let is_new = !ticket.work().is_some_and(|work| work.inspected);
        let hand_in = ticket
            .last_worker()
            .filter(|last| is_new && last.ending == Some(Ending::HandedIn))
            .cloned();
        let mut edit = match &hand_in {
            Some(attempt) => self.open_beside(slot, &attempt.actor),
            None => self.open_as_board(slot),
        };
        if let Some(attempt) = &hand_in {
            edit.ticket
                .change_attempt(&attempt.id, |attempt| attempt.ended_on.clone_from(&findings.tip));
            if let Some(flaw) = &findings.flaw {
                self.return_to_agent(&mut edit)?;
                return self.fail(edit, Ending::Failed, flaw);
            }
        }
        if let Some(conflict) = &findings.conflict {
            let tell = |draft: &Self, edit: &mut Edit| {
                draft.post(edit, format!("{conflict} An agent takes it from here."), None);
            };
            return self.return_for_repair(edit, |work| &mut work.stale_returns, conflict, tell);
        }

        let work = edit.ticket.work_mut();
        let before = work.facts.clone();
        work.inspected = true;
        match &findings.tip {
            Some(tip) => {
                work.facts = WorkFacts { head: Some(tip.clone()), ..findings.work.clone() }
            }
            None => work.facts.landed = findings.work.landed.clone(),
        }
        // A later run's settings do not take back what a person was to look at.
        if work.facts.head == before.head && work.facts.landed.is_none() {
            let flags = before.flags.iter().chain(&work.facts.flags);
            work.facts.flags = flags.unique_by(|flag| flag.kind).cloned().collect();
        }
        let after = work.facts.clone();
        if !self.reader().stands_on_outdated(&edit.ticket) {
            edit.ticket.work_mut().stale_returns = 0;
        }
        edit.note(Field::Head, &before.head, &after.head);
        edit.note(Field::Landed, &before.landed, &after.landed);
        edit.name_branch();
        self.record_changes(&mut edit, EventKind::Updated);
        if let Some(account) = findings.account.as_ref().filter(|_| before.head != after.head) {
            self.post(&mut edit, account.clone(), None);
            // This is not what was accepted.
            let is_accepted =
                !is_new && self.settings.is_finished(&edit.ticket.status) && after.landed.is_none();
            if let Some(review) = self.settings.role(Role::Review).filter(|_| is_accepted) {
                edit.move_to(review);
                self.record_handover(&mut edit);
            }
        }
        self.review_gate(&mut edit, is_new || before.head != after.head, findings.has_check);
        if is_new || before != after {
            edit.announce(EventKind::Updated);
        }
        self.save(edit);
        if let Some(landed) = after.landed.filter(|_| findings.landed_whole) {
            self.land_footings(after.stands_on, &landed);
        }
        Ok(())
    }

    /// For a stack that reached the base as one commit.
    fn land_footings(&mut self, mut pending: Vec<Footing>, landed: &str) {
        while let Some(Footing { id, commit, .. }) = pending.pop() {
            let is_that_work = |slot: &Slot| {
                !self.board[*slot].has_landed() && self.board[*slot].head() == Some(&commit)
            };
            let Some(slot) = self.board.by_id(&id).filter(is_that_work) else { continue };
            let mut edit = self.open_as_board(slot);
            pending.extend(edit.ticket.work_mut().facts.stands_on.clone());
            edit.note_landed(landed.into());
            self.finish_landing(&mut edit);
            self.save(edit);
        }
    }

    /// After a change of `changed`: marks what has become stale, or firm again, all the way up.
    pub(super) fn update_stack(&mut self, changed: Slot) {
        if self.board.index.standing_on.len() == 0 && !self.reader().is_stale(&self.board[changed])
        {
            return;
        }
        let mut pending =
            self.board.with_children(changed).chain(self.standing_on(changed)).collect_vec();
        while let Some(slot) = pending.pop() {
            let ticket = &self.board[slot];
            let is_stale = self.reader().stands_on_outdated(ticket);
            if ticket.work().is_none_or(|work| work.stale == is_stale) {
                continue;
            }
            let mut edit = self.open_as_board(slot);
            edit.ticket.work_mut().stale = is_stale;
            edit.note(Field::Stale, !is_stale, is_stale);
            self.record(&mut edit, EventKind::Updated);
            self.save_alone(edit);
            pending.extend(self.standing_on(slot));
        }
    }

    fn standing_on(&self, slot: Slot) -> Vec<Slot> {
        self.board.index.standing_on.get(self.board[slot].id.clone()).collect()
    }
}

impl Edit {
    /// Among the refs, where dependents and reports look for it.
    fn name_branch(&mut self) {
        let mut refs = self.ticket.refs.get().cloned().unwrap_or_default();
        if let Some(branch) =
            self.ticket.branch().filter(|branch| !refs.iter().any(|named| named == branch))
            && !matches!(self.ticket.refs, Loose::Other(_))
        {
            refs.push(branch.into());
            self.set_loose(Field::Refs, |ticket| &mut ticket.refs, Some(refs));
        }
    }
}
