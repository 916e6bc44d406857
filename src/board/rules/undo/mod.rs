//! Taking a batch back. No rule runs: the tickets get their earlier values, and the timeline its
//! marks, so nothing takes this for new work.

mod places;
mod reversal;

use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Draft, Step, limits};
use crate::board::index::call_key;
use crate::board::ticket::{BOARD_ACTOR, Change, Receipt, Ticket, Unknown};
use crate::board::{EventKind, Field, Id, Slot};
use crate::error::{Error, Result};
use crate::text::{self, given};
use reversal::Reversal;

/// The receipts on each ticket of the batch: of how to undo it, and of having done so.
const UNDOABLE: &str = "undoable";
const UNDONE: &str = "undone";

#[derive(Deserialize, JsonSchema)]
pub struct Undo {
    /// The undo_id of a batch that was sent with undoable: true.
    pub id: String,
    /// Who acts. Default "user".
    pub actor: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub key: String,
    /// What has happened to the ticket since.
    pub reason: String,
}

/// A ticket of the batch, and what it is to become.
struct Return {
    slot: Slot,
    reversal: Reversal,
}

impl Draft<'_> {
    /// The same for each try of a batch that has a key.
    pub fn undo_id(&self, actor: &Option<String>, key: &Option<String>) -> Id {
        given(key).map_or_else(self.new_id, |key| Id::derived(&json!([actor, key]).to_string()))
    }

    /// Runs a batch, and leaves on each ticket that it changed how to take that back.
    pub fn undoably<T>(&mut self, id: &Id, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = self.board.clone();
        let made = run(self)?;
        let mut places = places::left(&before, &self.steps);
        for (slot, was) in self.changed() {
            let reversal = Reversal::new(was.as_deref(), &self.board[slot], places.remove(&slot))?;
            if let Some(reversal) = reversal {
                let mut ticket = self.board[slot].clone();
                let receipt = Receipt { results: vec![json!(reversal)], ..receipt(UNDOABLE, id) };
                ticket.receipts.push_back(receipt.into());
                self.put(ticket);
            }
        }
        Ok(made)
    }

    pub fn can_undo(&self, id: &Id) -> bool {
        self.receipts(UNDOABLE, id).next().is_some()
    }

    /// The keys of the finished tickets that this call has opened again.
    pub fn reopened(&self) -> Vec<String> {
        let reader = self.reader();
        let reopened = self.changed().into_iter().filter(|(slot, was)| {
            was.as_ref().is_some_and(|was| was.is_live() && !reader.is_open(was))
                && reader.is_open(&self.board[*slot])
        });
        reopened.map(|(slot, _)| self.board[slot].key.clone()).collect()
    }

    /// Returns the keys of the tickets that are as before, and those that were left alone.
    pub fn undo(&mut self, request: &Undo) -> Result<(Vec<String>, Vec<Skipped>)> {
        let (id, actor) = (Id::from(request.id.trim()), limits::actor(&request.actor)?);
        if !self.board.is_person(&actor) {
            return Err(Error::forbidden("only a person may undo a batch"));
        }
        if !self.can_undo(&id) {
            return Err(Error::invalid(format!(
                "unknown undo_id: {} (a batch answers with one when it is sent with undoable: true)",
                text::excerpt(&request.id)
            )));
        }
        let earlier: HashSet<_> = self.receipts(UNDONE, &id).map(|(slot, _)| slot).collect();
        let (mut returns, mut skipped) = (Vec::new(), Vec::new());
        for (slot, receipt) in self.receipts(UNDOABLE, &id).filter(|it| !earlier.contains(&it.0)) {
            let ticket = &self.board[slot];
            match Reversal::read(receipt)
                .and_then(|reversal| reversal.fitting(ticket))
                .and_then(|reversal| reversal.among(self.board.groupings()))
            {
                Ok(reversal) => returns.push(Return { slot, reversal }),
                Err(reason) => skipped.push((slot, reason)),
            }
        }
        let tangled = self.drop_tangled(&mut returns).into_iter();
        skipped.extend(tangled.map(|slot| (slot, "its links no longer fit the board".into())));

        returns.iter().for_each(|one| self.take_back(one, &id, &actor));
        self.return_to_places(&returns);
        let key = |slot: Slot| self.board[slot].key.clone();
        let restored = returns.iter().map(|one| one.slot).chain(earlier).sorted().map(key);
        let skipped = skipped.into_iter().sorted();
        let skipped = skipped.map(|(slot, reason)| Skipped { key: key(slot), reason });
        Ok((restored.collect(), skipped.collect()))
    }

    fn take_back(&mut self, Return { slot, reversal }: &Return, id: &Id, actor: &str) {
        let mut edit = self.open_beside(*slot, actor);
        let (now, restored) = (edit.ticket.clone(), reversal.applied_to(&edit.ticket));
        reversal.note_changes(&mut edit);
        let kind = match (now.lane(), restored.lane()) {
            (Some(_), None) => EventKind::Deleted,
            (None, Some(_)) => EventKind::Restored,
            (left, entered) if left != entered || reversal.place.is_some() => EventKind::Moved,
            _ => EventKind::Updated,
        };
        (edit.ticket, edit.is_undo) = (restored, true);
        edit.ticket.receipts.push_back(receipt(UNDONE, id).into());
        self.append(&mut edit, kind, None);
        self.save(edit);
    }

    /// Takes out those whose old links would now close a cycle or nest too deep.
    fn drop_tangled(&self, returns: &mut Vec<Return>) -> Vec<Slot> {
        let is_relinked = |one: &Return| {
            [Field::ParentId, Field::BlockedBy].into_iter().any(|link| one.reversal.sets(link))
        };
        let mut trial = self.board.clone();
        for one in returns.iter().filter(|one| is_relinked(one)) {
            trial.put(one.reversal.applied_to(&self.board[one.slot]));
        }
        let mut dropped = Vec::new();
        // A link that stays can be in the way of another.
        loop {
            let known = dropped.len();
            returns.retain(|one| {
                let is_dropped = is_relinked(one)
                    && (trial.is_nested_too_deep(one.slot) || trial.cycle_at(one.slot).is_some());
                if is_dropped {
                    dropped.push(trial.put(self.board[one.slot].clone()));
                }
                !is_dropped
            });
            if dropped.len() == known {
                return dropped;
            }
        }
    }

    /// Each ticket that this call has stored, with its version from before the call.
    fn changed(&self) -> Vec<(Slot, Option<Arc<Ticket>>)> {
        let puts = self.steps.iter().filter_map(|step| match step {
            Step::Put { before, after } => {
                Some((self.board.by_entry(&after.entry)?, before.clone()))
            }
            _ => None,
        });
        puts.unique_by(|(slot, _)| *slot).collect()
    }

    fn receipts(&self, function: &str, id: &Id) -> impl Iterator<Item = (Slot, &Receipt)> {
        let key = call_key(&receipt(function, id));
        self.board.index.receipts.get(key.clone()).filter_map(move |slot| {
            let held = self.board[slot].receipts.iter().rfind(|held| call_key(held) == key)?;
            Some((slot, &**held))
        })
    }
}

impl Ticket {
    /// The changes of the batches that both versions have, and that only this one has undone.
    pub(in crate::board) fn undone_beyond(&self, other: &Self) -> Vec<Change> {
        let shared = other.receipts.iter().filter(|held| held.function == UNDOABLE);
        let undone = shared.filter(|batch| {
            let proof = Arc::new(receipt(UNDONE, &batch.made));
            self.receipts.contains(&proof) && !other.receipts.contains(&proof)
        });
        undone.flat_map(|batch| Reversal::read(batch)).flat_map(|it| it.changes).collect()
    }
}

fn receipt(function: &str, id: &Id) -> Receipt {
    Receipt {
        function: function.into(),
        actor: BOARD_ACTOR.into(),
        key: id.to_string(),
        made: id.clone(),
        results: Vec::new(),
        unknown: Unknown::default(),
    }
}
