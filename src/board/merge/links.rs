//! Links that were sound on each side, and are not together.

use itertools::Itertools;
use serde_json::json;

use super::record;
use crate::board::ticket::{Change, Ticket};
use crate::board::{Board, Field, Id, Slot};

#[derive(Clone)]
enum Link {
    Parent(Id),
    Blocker(Id),
}

impl Link {
    fn all(ticket: &Ticket) -> impl Iterator<Item = Self> {
        let parent = ticket.parent_id.iter().cloned().map(Self::Parent);
        parent.chain(ticket.blocked_by.iter().cloned().map(Self::Blocker))
    }

    fn field(&self) -> Field {
        match self {
            Self::Parent(_) => Field::ParentId,
            Self::Blocker(_) => Field::BlockedBy,
        }
    }

    fn is_on(&self, ticket: &Ticket) -> bool {
        match self {
            Self::Parent(id) => ticket.parent_id.as_ref() == Some(id),
            Self::Blocker(id) => ticket.blocked_by.contains(id),
        }
    }

    fn set(&self, board: &mut Board, slot: Slot, is_set: bool) {
        let mut ticket = board[slot].clone();
        match self {
            Self::Parent(id) => ticket.parent_id = is_set.then(|| id.clone()),
            Self::Blocker(id) if is_set => ticket.blocked_by.push(id.clone()),
            Self::Blocker(id) => ticket.blocked_by.retain(|blocker| blocker != id),
        }
        board.put(ticket);
    }
}

/// Makes the links that only one side has once more, oldest first, and drops each that a call
/// would be refused for.
pub fn settle(mut merged: Board, sides: [&Board; 2], settled: &mut Vec<String>) -> Board {
    let is_shared = |ticket: &Ticket, link: &Link| {
        sides
            .iter()
            .all(|side| side.by_entry(&ticket.entry).is_some_and(|at| link.is_on(&side[at])))
    };
    let new = merged.tickets().flat_map(|(slot, ticket)| {
        Link::all(ticket).filter(|link| !is_shared(ticket, link)).map(move |link| {
            let made = ticket.history().find(|(_, change)| change.field == link.field());
            // Parents first: whether a blocker is passed down depends on them.
            ((link.field() != Field::ParentId, made.map(|(entry, _)| entry.at)), slot, link)
        })
    });
    let new = new.sorted_by_key(|(rank, ..)| *rank).collect_vec();

    let mut sound = merged.clone();
    new.iter().for_each(|(_, slot, link)| link.set(&mut sound, *slot, false));
    for (_, slot, link) in new {
        let was_flawed = flaw(&sound, slot).is_some();
        link.set(&mut sound, slot, true);
        if let Some(flaw) = flaw(&sound, slot).filter(|_| !was_flawed) {
            link.set(&mut sound, slot, false);
            let outcome = cut(&mut merged, slot, &link);
            settled.push(format!("{}: {outcome}, since it {flaw}", merged[slot].key));
        }
    }
    merged
}

fn flaw(board: &Board, slot: Slot) -> Option<String> {
    let cycle = board.cycle_keys(slot).map(|keys| format!("closed the cycle {}", keys.join(" → ")));
    cycle
        .or_else(|| board.is_nested_too_deep(slot).then(|| "nested tickets two levels deep".into()))
}

/// Takes the link off, and says so in the timeline and in the result.
fn cut(board: &mut Board, slot: Slot, link: &Link) -> String {
    let key = |id: &Id| board.key_of(id);
    let (from, to, outcome) = match link {
        Link::Parent(id) => {
            (json!(key(id)), json!(null), format!("its parent {} was dropped", key(id)))
        }
        Link::Blocker(id) => {
            let all = board[slot].blocked_by.iter();
            let rest = all.clone().filter(|other| *other != id).map(key).collect();
            (all.map(key).collect(), rest, format!("its blocker {} was dropped", key(id)))
        }
    };
    link.set(board, slot, false);
    let mut ticket = board[slot].clone();
    record(&mut ticket, vec![Change::new(link.field(), from, to)]);
    board.put(ticket);
    outcome
}
