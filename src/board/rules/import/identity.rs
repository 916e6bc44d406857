//! Which records are on the board already.
//!
//! An id alone does not tell: any two repositories have an issue 1, and tools reuse ids.

use std::collections::HashSet;

use itertools::Itertools;

use super::Record;
use crate::board::ticket::Ticket;
use crate::board::{Board, Field, Id, Slot};
use crate::text;

/// Each record's uuid: that of its ticket, or a new one that is the same in every clone.
pub fn identify(board: &Board, system: &str, records: &[Record]) -> Vec<Id> {
    let namesakes = |record: &Record| {
        let imported = board.by_old_name(&format!("{system}:{}", record.id));
        // A sheet that this board exported has our own keys.
        let own = board.lookup(&record.id).ok().flatten().filter(|slot| {
            board[*slot].key == record.id && Some(board[*slot].created_at) == record.created_at
        });
        imported.chain(own).collect_vec()
    };
    let namesakes = records.iter().map(namesakes).collect_vec();
    let has_title = |record: &Record, ticket: &Ticket| has_had_title(ticket, &record.title);
    let has_time = |record: &Record, ticket: &Ticket| record.created_at == Some(ticket.created_at);
    let likenesses = records.iter().zip(&namesakes).filter(|(_, slots)| !slots.is_empty());
    let (alike, unlike): (Vec<_>, Vec<_>) = likenesses.partition(|(record, slots)| {
        slots.iter().any(|slot| has_title(record, &board[*slot]) || has_time(record, &board[*slot]))
    });
    let is_from_there =
        |ticket: &Ticket| ticket.source.get().is_some_and(|own| own.system == system);
    let is_alone = || board.tickets().filter(|(_, ticket)| is_from_there(ticket)).count() == 1;
    // A match is overwritten, so one that is not sure counts only in a backlog that we know.
    let is_familiar = alike.len() >= unlike.len() || records.len() == 1 && is_alone();

    let (mut known, mut taken) = (vec![None::<Slot>; records.len()], HashSet::new());
    let mut pair = |is_same: &dyn Fn(&Record, &Ticket) -> bool| {
        for ((record, slots), known) in records.iter().zip(&namesakes).zip(&mut known) {
            let mut fitting = slots.iter().filter(|slot| is_same(record, &board[**slot]));
            *known = known.or_else(|| fitting.find(|slot| taken.insert(**slot)).copied());
        }
    };
    pair(&|record, ticket| has_title(record, ticket) && has_time(record, ticket));
    pair(&has_time);
    pair(&|record, ticket| {
        has_title(record, ticket) && (is_familiar || record.created_at.is_none())
    });
    pair(&|record, _| is_familiar && record.created_at.is_none());

    let mut used = HashSet::new();
    let mut new_id = |record: &Record| {
        let mark = record.created_at.map_or_else(|| record.title.clone(), |at| at.to_string());
        let mut id = Id::derived(&format!("{system}\n{}\n{mark}", text::fold(&record.id)));
        while board.by_id(&id).is_some() || !used.insert(id.clone()) {
            id = Id::derived(&format!("{id}\n{}", used.len()));
        }
        id
    };
    let ids = records
        .iter()
        .zip(known)
        .map(|(record, known)| known.map_or_else(|| new_id(record), |slot| board[slot].id.clone()));
    ids.collect()
}

fn has_had_title(ticket: &Ticket, title: &str) -> bool {
    let title = super::fitting::title(title);
    ticket.title == title
        || ticket.history().any(|(_, change)| change.field == Field::Title && change.from == *title)
}
