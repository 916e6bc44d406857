//! What finished work means to users.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::select::Selection;
use super::sort::Sort;
use super::view::Tally;
use crate::board::grouping::GroupingKind;
use crate::board::ticket::{Activity, BOARD_ACTOR, Ticket};
use crate::board::{Field, Id, Reader, Stamp};
use crate::text;

const LONGEST_NOTE: usize = 2000;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Notes {
    /// By key.
    pub done: Vec<Note>,
    /// The parents of those, whether or not they are done.
    pub parents: Vec<Note>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    pub id: Id,
    pub key: String,
    pub title: String,
    /// Its release_note, or else the words of its first hand-in.
    pub text: Option<String>,
    /// The text was written as a release note.
    pub is_written: bool,
    pub parent_id: Option<Id>,
    pub refs: Vec<String>,
    pub done_at: Option<Stamp>,
    /// Of its children.
    pub progress: Option<Tally>,
    /// Absent if no run has worked on it.
    pub handed_in: Option<HandedIn>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct HandedIn {
    /// Absent if it changed nothing.
    pub head: Option<String>,
    pub landed: Option<String>,
}

impl<'a> Reader<'a> {
    /// The done tickets of the release whose work has landed.
    pub fn landed_in(self, release: &Id) -> Vec<&'a Ticket> {
        let members = self.board.members(GroupingKind::Release, Some(release)).iter();
        let tickets = members.map(|slot| &self.board[slot]);
        tickets.filter(|ticket| ticket.has_landed() && self.is_delivered(ticket)).collect()
    }

    /// Its own, or else the result of its first hand-in. Later ones tend to be about the rework.
    pub(super) fn release_note(self, ticket: &'a Ticket) -> Option<&'a str> {
        self.settled_note(ticket).or_else(|| self.result(ticket))
    }

    /// The one that a further hand-in leaves as it is.
    pub(in crate::board) fn settled_note(self, ticket: &'a Ticket) -> Option<&'a str> {
        if let Some(written) = ticket.release_note.get() {
            return Some(written);
        }
        let is_revert =
            |entry: &&Activity| entry.ends_landing() && entry.change(Field::Status).is_some();
        let reverted = ticket.work().and_then(|_| ticket.timeline().rev().find(is_revert));
        let started_over =
            ticket.work().and_then(|work| work.fresh_at).max(reverted.map(|it| it.at));
        let mut hand_in = None;
        for passage in self.passages(ticket).rev().filter(|it| Some(it.entry().at) > started_over) {
            let entry = passage.entry();
            if self.is_handing_in(entry) {
                hand_in = Some(passage);
            } else if let Some(hand_in) = hand_in.take_if(|_| self.is_sending_back(entry)) {
                let later = ticket.timeline().filter(|later| later.at >= entry.at);
                let result = match later.filter_map(|later| later.change(Field::Result)).next() {
                    Some(replacement) => replacement.from.as_str(),
                    None => ticket.result.get().map(|result| &**result),
                };
                let words = result.or_else(|| hand_in.comment().map(|comment| &*comment.body));
                // What follows a red check or a conflict is about that.
                if words.is_some() || entry.actor == BOARD_ACTOR {
                    return words;
                }
            }
        }
        None
    }

    /// Unless that is only the result, which a reply has anyway.
    pub(super) fn distinct_release_note(self, ticket: &'a Ticket) -> Option<&'a str> {
        let is_written = ticket.release_note.get().is_some();
        self.release_note(ticket).filter(|note| is_written || Some(*note) != self.result(ticket))
    }

    pub fn note(self, ticket: &'a Ticket) -> Note {
        let is_done = self.is_delivered(ticket);
        let facts = ticket.work().map(|work| &work.facts);
        Note {
            id: ticket.id.clone(),
            key: ticket.key.clone(),
            title: ticket.title.clone(),
            text: self.release_note(ticket).map(|note| text::clip(note, LONGEST_NOTE).into()),
            is_written: ticket.release_note.get().is_some(),
            parent_id: self.board.parent(ticket).map(|slot| self.board[slot].id.clone()),
            refs: ticket.refs.get().cloned().unwrap_or_default(),
            done_at: is_done.then(|| self.finished_at(ticket)),
            progress: self.standing(ticket).progress,
            handed_in: facts.filter(|it| it.head.is_some() || it.landed.is_some()).map(|facts| {
                HandedIn {
                    head: facts.head.clone().filter(|_| facts.has_change()),
                    landed: facts.landed.clone().filter(|_| facts.files != Some(0)),
                }
            }),
        }
    }
}

impl Selection<'_> {
    pub fn notes(mut self) -> Notes {
        let (reader, board) = (self.reader, self.reader.board);
        self.slots &= reader.finished();
        self.keep(|ticket| reader.is_delivered(ticket) && !ticket.is_sample());
        let done =
            self.sorted(Sort::Key, self.slots.clone()).map(|slot| &board[slot]).collect_vec();
        let parents = done.iter().filter_map(|ticket| board.parent(ticket)).unique();
        Notes {
            parents: parents.map(|slot| reader.note(&board[slot])).collect(),
            done: done.into_iter().map(|ticket| reader.note(ticket)).collect(),
        }
    }
}
