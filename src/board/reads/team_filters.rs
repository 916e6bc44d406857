//! The filters that only `ticket::list` takes.

use roaring::MultiOps;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::marks::Mark;
use super::route::Route;
use super::select::Selection;
use crate::board::index::Group;
use crate::board::{Slots, Stamp};
use crate::error::Result;
use crate::settings::Role;
use crate::text::{self, given};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct TeamFilters {
    /// Only these columns.
    pub statuses: Option<Vec<String>>,
    /// Only tickets that became done after this, and still are: a timestamp, a UTC date, or an
    /// age such as 7d.
    pub done_since: Option<String>,
    #[serde(flatten)]
    pub route: Route,
    /// true: only tickets that are not done, canceled or deleted.
    pub open: Option<bool>,
    /// true: only open tickets that wait for a blocker.
    pub blocked: Option<bool>,
    /// Only tickets that have this one as a blocker, met or not, themselves or by their parent.
    pub blocked_by: Option<String>,
    /// Only tickets that this actor created.
    pub created_by: Option<String>,
    /// true: only what agents put in the backlog, and no person has acted on.
    pub proposed: Option<bool>,
    /// true: only open tickets that are past their due.
    pub overdue: Option<bool>,
    /// true: only tickets held back by paused or not_before, their own or their parent's.
    pub on_hold: Option<bool>,
    /// true: only tickets that can be claimed now, in the order in which claim takes them.
    pub ready: Option<bool>,
    /// Whom `ready` is judged for: tickets assigned to this actor count too.
    pub actor: Option<String>,
    /// true: only tickets with an open decision.
    pub waiting: Option<bool>,
    /// true: only tickets whose claim has lapsed.
    pub stalled: Option<bool>,
    /// true: only deleted tickets.
    pub deleted: Option<bool>,
}

impl Selection<'_> {
    /// `assignee` stands in for a missing `actor`: what is ready for an assignee includes its own.
    pub(super) fn keep_for_team(
        &mut self,
        filters: &TeamFilters,
        assignee: Option<&str>,
    ) -> Result<()> {
        let (reader, board) = (self.reader, self.reader.board);
        let named = text::distinct(filters.statuses.as_deref().unwrap_or_default());
        if !named.is_empty() {
            let statuses =
                named.iter().map(|name| Group::Status(reader.status_filter(name).into()));
            self.slots &= statuses.map(|status| board.group(status)).union();
        }
        if let Some(creator) = given(&filters.created_by) {
            self.slots &= board.group(Group::Creator(creator.into()));
        }
        filters.route.narrow(board, &mut self.slots)?;
        self.keep_by_states(filters);
        if filters.ready.is_some() {
            reader.settings.require(Role::Ready)?;
            let ready = reader.ready(given(&filters.actor).or(assignee), filters.route.stack);
            self.keep_if(filters.ready, &ready);
        }
        if let Some(since) = Stamp::argument("done_since", &filters.done_since, reader.now)? {
            self.keep_done_since(since);
        }
        if let Some(blocker) = given(&filters.blocked_by) {
            let blocker = board.lookup(blocker)?;
            let dependents = blocker.into_iter().flat_map(|slot| board.dependents(&board[slot]));
            self.slots &= Slots::from_iter(dependents.flat_map(|slot| board.with_children(slot)));
            self.keep(|ticket| reader.prerequisites(ticket).any(|slot| Some(slot) == blocker));
        }
        Ok(())
    }

    fn keep_by_states(&mut self, filters: &TeamFilters) {
        let (reader, board, marks) = (self.reader, self.reader.board, self.reader.marks());
        for (wanted, mark) in [
            (filters.open, Mark::Open),
            (filters.on_hold, Mark::OnHold),
            (filters.blocked, Mark::blocked(filters.route.stack)),
            (filters.stalled, Mark::Stalled),
            (filters.proposed, Mark::Proposed),
            (filters.waiting, Mark::Waiting),
        ] {
            self.keep_if(wanted, &marks[mark]);
        }
        self.keep_if(filters.deleted, board.group(Group::Deleted));
        if filters.overdue.is_some() {
            self.keep_if(filters.overdue, &reader.overdue());
        }
    }

    fn keep_if(&mut self, wanted: Option<bool>, members: &Slots) {
        match wanted {
            Some(true) => self.slots &= members,
            Some(false) => self.slots -= members,
            None => {}
        }
    }
}
