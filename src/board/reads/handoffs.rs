//! What a ticket's moves say: when it was handed in or sent back, and with which words.

use std::sync::Arc;

use crate::board::milestones::Milestones;
use crate::board::ticket::{Activity, BOARD_ACTOR, Comment, Ticket};
use crate::board::{EventKind, Field, Reader, Stamp};

/// A change of status in a ticket's timeline.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    ticket: &'a Ticket,
    place: usize,
}

impl<'a> Passage<'a> {
    pub fn entry(self) -> &'a Activity {
        &self.ticket.activity[self.place]
    }

    /// The comment that came in the same write.
    pub fn comment(self) -> Option<&'a Arc<Comment>> {
        let timeline = &self.ticket.activity;
        let is_same_write = |place: &usize| timeline[*place].at == self.entry().at;
        let later = (self.place + 1..timeline.len()).take_while(is_same_write);
        let earlier = (0..self.place).rev().take_while(is_same_write);
        later.chain(earlier).find_map(|place| self.comment_at(place))
    }

    /// That, or else the one which the mover posted right after the move or right before it.
    pub fn reason(self) -> Option<&'a Arc<Comment>> {
        let neighbours = [self.place + 1, self.place.saturating_sub(1)];
        let mut comments = neighbours.into_iter().filter_map(|place| self.comment_at(place));
        self.comment().or_else(|| comments.find(|comment| comment.author == self.entry().actor))
    }

    fn comment_at(self, place: usize) -> Option<&'a Arc<Comment>> {
        let entry = self.ticket.activity.get(place)?;
        let is_said = entry.kind == EventKind::Commented && entry.actor != BOARD_ACTOR;
        self.ticket.comment(entry.comment_id.as_ref().filter(|_| is_said)?)
    }
}

/// From where to where; `None` unless the entry moves a ticket that existed.
fn columns(entry: &Activity) -> Option<(&str, &str)> {
    let change = entry.change(Field::Status).filter(|_| entry.counts())?;
    change.from.as_str().zip(change.to.as_str())
}

impl<'a> Reader<'a> {
    pub fn is_sending_back(self, entry: &Activity) -> bool {
        columns(entry).is_some_and(|(from, to)| self.settings.is_sending_back(from, to))
    }

    pub(super) fn is_handing_in(self, entry: &Activity) -> bool {
        columns(entry).is_some_and(|(from, to)| self.settings.is_handoff(from, to))
    }

    /// A red check or a conflict is nobody's verdict.
    pub(super) fn is_rejection(self, entry: &Activity) -> bool {
        entry.actor != BOARD_ACTOR && self.is_sending_back(entry)
    }

    /// The rejections, the latest first.
    pub(in crate::board) fn sendings_back(
        self,
        ticket: &'a Ticket,
    ) -> impl Iterator<Item = Passage<'a>> {
        self.passages(ticket).filter(move |passage| self.is_rejection(passage.entry()))
    }

    /// The comment that stands as the result of a ticket that was given none.
    pub(super) fn handoff_comment(self, ticket: &'a Ticket) -> Option<&'a Arc<Comment>> {
        let passages = self.passages(ticket).take_while(|_| ticket.result.is_absent());
        let mut handoffs = passages.filter(|passage| self.is_handing_in(passage.entry()));
        handoffs.find_map(Passage::comment)
    }

    /// When the ticket came into its column. An edit of the file leaves no entry that says so.
    pub(super) fn entered_at(self, ticket: &'a Ticket) -> Stamp {
        let last = self.passages(ticket).next().map(Passage::entry);
        let leads_here = |entry: &&Activity| {
            entry.change(Field::Status).is_some_and(|change| change.to == *ticket.status)
        };
        let has_stayed = last.is_none() && ticket.source.get().is_some();
        let bound = if has_stayed { ticket.created_at } else { ticket.updated_at };
        last.filter(leads_here).map_or(bound, |entry| entry.at)
    }

    /// When a finished ticket became so. A move from one finished column to another does not count.
    pub(super) fn finished_at(self, ticket: &'a Ticket) -> Stamp {
        let is_finished =
            |status: Option<&str>| status.is_some_and(|id| self.settings.is_finished(id));
        let moves = self.passages(ticket).map(Passage::entry);
        let moves = moves.filter_map(|entry| Some((entry.at, entry.change(Field::Status)?)));
        let arrival = moves.take_while(|(_, change)| is_finished(change.to.as_str())).last();
        arrival.map_or_else(|| self.entered_at(ticket), |(at, _)| at)
    }

    /// An agent put it among the drafts, and no person has acted on it since.
    pub fn is_proposed(self, ticket: &Ticket) -> bool {
        self.is_draft(ticket)
            && !ticket.is_sample()
            && (self.milestones(ticket).is_some_and(|known| known.is_placed_by_agent)
                || self.is_planned(ticket))
    }

    pub(in crate::board) fn is_draft(self, ticket: &Ticket) -> bool {
        ticket.is_live() && self.settings.holds_drafts(&ticket.status)
    }

    pub(super) fn milestones(self, ticket: &Ticket) -> Option<&'a Milestones> {
        Some(&self.board.card(self.board.by_entry(&ticket.entry)?).milestones)
    }

    pub(super) fn passages(
        self,
        ticket: &'a Ticket,
    ) -> impl DoubleEndedIterator<Item = Passage<'a>> {
        let moves = self.milestones(ticket).map_or(&[][..], |known| &known.moves);
        moves.iter().rev().map(move |place| Passage { ticket, place: *place })
    }
}
