//! Joining two versions of a board, for git and for recovery.
//!
//! The result depends on no clock, no chance and not on which version is called ours, so two
//! clones that merge each other's work arrive at the same file.

mod attempts;
mod conditions;
mod groupings;
mod links;
pub mod loss;
mod redactions;
mod thread;
mod ticket;
mod values;

#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use serde_json::{Value, json};

use super::secret::Leak;
use super::ticket::{Activity, BOARD_ACTOR, Change, Ticket};
use super::{Board, EventKind, Field, Header, Id};
use crate::text;

pub struct Merged {
    pub board: Board,
    /// What had to be decided, a line each. The tickets' timelines have the values.
    pub settled: Vec<String>,
}

/// `base` is the version that both grew from; empty if that is unknown.
pub fn merge(base: &Board, ours: &Board, theirs: &Board) -> Merged {
    let mut settled = Vec::new();
    let [in_base, in_ours, in_theirs] = [base, ours, theirs].map(stored);
    let mut tickets = Vec::new();
    for entry in file_order(base, [ours, theirs]) {
        // A ticket that one side has removed from the file stays: only deleting takes it off.
        tickets.extend(match (in_ours.get(entry), in_theirs.get(entry)) {
            (Some(one), Some(other)) if one != other => {
                Some(ticket::merge(in_base.get(entry), [one, other], &mut settled))
            }
            (one, other) => one.or(other).cloned(),
        });
    }
    let mut header = merge_headers([base, ours, theirs].map(Board::header));
    let sides = [ours, theirs].map(Board::groupings);
    header.groupings = groupings::merge(base.groupings(), sides, &mut tickets, &mut settled);
    separate_keys(&mut tickets, &mut header, &mut settled);
    separate_places(&mut tickets);
    let board = links::settle(Board::new(header, tickets), [ours, theirs], &mut settled);
    Merged { board, settled }
}

/// `copy` without the comments that `board` has redacted, and without the `leaks`. None if it has
/// none of them.
pub fn redacted(copy: &Board, board: &Board, leaks: &[Leak]) -> Option<Board> {
    let mut redacted: Option<Board> = None;
    for (_, ticket) in copy.tickets() {
        let current = board.by_entry(&ticket.entry).map(|slot| &board[slot]);
        let mut clean = current.and_then(|current| ticket.with_redactions_of(current));
        for (_, secret) in leaks.iter().filter(|(entry, _)| *entry == ticket.entry) {
            let cleaner = secret.take_out_of(clean.as_ref().unwrap_or(ticket));
            clean = cleaner.map(|(ticket, _)| ticket).or(clean);
        }
        if let Some(ticket) = clean {
            redacted.get_or_insert_with(|| copy.clone()).put(ticket);
        }
    }
    redacted
}

/// The tickets as the file has them, by entry.
fn stored(board: &Board) -> HashMap<&Id, Ticket> {
    let tickets = board.tickets().zip(board.orders());
    tickets
        .map(|((_, ticket), order)| {
            (&ticket.entry, Ticket { order, file_edits: None, ..ticket.clone() })
        })
        .collect()
}

/// The tickets of `base` as they were, and then the new ones by age.
fn file_order<'a>(base: &Board, sides: [&'a Board; 2]) -> impl Iterator<Item = &'a Id> {
    let ranked = sides.into_iter().flat_map(Board::tickets).map(|(slot, ticket)| {
        let known = base.by_entry(&ticket.entry);
        (known.is_none(), known, ticket.created_at, slot, &ticket.entry)
    });
    ranked.sorted().map(|(.., entry)| entry).unique()
}

fn merge_headers([base, ours, theirs]: [&Header; 3]) -> Header {
    let mut sides = [json!(ours.unknown), json!(theirs.unknown)];
    sides.sort_by_cached_key(Value::to_string);
    let unknown = values::merge(&json!(base.unknown), sides.each_ref());
    Header {
        version: ours.version.max(theirs.version),
        next_number: ours.next_number.max(theirs.next_number),
        people: ours.people.with(&theirs.people),
        unknown: serde_json::from_value(unknown).unwrap_or_default(),
        ..Header::default()
    }
}

/// Of tickets that share a key, all but the oldest get a new one.
fn separate_keys(tickets: &mut [Ticket], header: &mut Header, settled: &mut Vec<String>) {
    let highest = tickets.iter().filter_map(Ticket::number).max().unwrap_or(0);
    header.next_number = header.next_number.max(highest.saturating_add(1));
    let mut taken = HashSet::new();
    for ticket in tickets.iter_mut().sorted_by_key(|t| (t.created_at, t.entry.clone())) {
        if taken.insert(text::fold(&ticket.key)) {
            continue;
        }
        let prefix = ticket.key.rsplit_once('-').map_or(&*ticket.key, |(prefix, _)| prefix);
        let key = format!("{prefix}-{}", header.next_number);
        header.next_number = header.next_number.saturating_add(1);
        let old = std::mem::replace(&mut ticket.key, key.clone());
        let title = text::excerpt(&ticket.title);
        settled.push(format!("{old} was the key of two tickets; {title:?} is now {key}"));
        record(ticket, vec![Change::new(Field::Key, old, key)]);
    }
}

/// Numbers a lane afresh if both sides gave out the same place in it.
fn separate_places(tickets: &mut [Ticket]) {
    let live = tickets.iter_mut().filter(|ticket| ticket.is_live());
    for mut lane in live.into_group_map_by(|ticket| ticket.status.clone()).into_values() {
        if !lane.iter().map(|ticket| ticket.order).all_unique() {
            lane.sort_by_key(|ticket| (ticket.order, ticket.created_at));
            lane.into_iter().zip(1..).for_each(|(ticket, order)| ticket.order = order);
        }
    }
}

/// Writes what the merge decided into the ticket's timeline, just after all that it has.
fn record(ticket: &mut Ticket, changes: Vec<Change>) {
    if changes.is_empty() {
        return;
    }
    let last = ticket.activity.last();
    let at = last.map_or(ticket.updated_at, |last| last.at.max(ticket.updated_at)).plus_millis(1);
    let id = Id::derived(&json!([ticket.id, at, changes]).to_string());
    let entry = Activity::new(id, ticket, EventKind::Updated, BOARD_ACTOR, at);
    ticket.append(Activity { changes: Some(changes.into()), ..entry });
    ticket.updated_at = at;
}
