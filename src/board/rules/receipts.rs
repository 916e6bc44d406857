//! Idempotency keys. A receipt lives on the ticket, so it is as durable as the write itself.

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::edit::Edit;
use super::{Draft, limits};
use crate::board::index::call_key;
use crate::board::ticket::{Receipt, Unknown};
use crate::board::{Board, Id, Slot};
use crate::error::{Error, Result};
use crate::text::given;

/// A call that may be a retry.
pub(super) struct KeyedCall(Option<Receipt>);

impl KeyedCall {
    pub const NONE: Self = Self(None);

    pub fn new(function: &str, actor: &Option<String>, key: &Option<String>) -> Result<Self> {
        let Some(key) = given(key) else {
            return Ok(Self::NONE);
        };
        Ok(Self(Some(Receipt {
            function: function.into(),
            actor: limits::actor(actor)?,
            key: limits::name("idempotency_key", key)?.into(),
            made: Id::default(),
            results: Vec::new(),
            unknown: Unknown::default(),
        })))
    }

    /// The ticket that an earlier try wrote to, and what it made there. `named` is this try's.
    pub fn earlier(&self, draft: &mut Draft<'_>, named: Option<&str>) -> Option<(Slot, Id)> {
        let (slot, receipt) = self.receipt(&draft.board)?;
        if named.is_some_and(|name| draft.board.lookup(name) != Ok(Some(slot))) {
            draft.warnings.push(format!(
                "nothing was done: this idempotency_key was already used on {}; send a new one",
                draft.board[slot].key
            ));
        }
        draft.news = draft.reader().news_again(&draft.board[slot], &receipt.actor);
        Some((slot, receipt.made.clone()))
    }

    pub fn remember(self, edit: &mut Edit, made: &Id) {
        let receipt = self.0.map(|receipt| Receipt { made: made.clone(), ..receipt }.into());
        edit.ticket.receipts.extend(receipt);
    }

    fn receipt<'b>(&self, board: &'b Board) -> Option<(Slot, &'b Receipt)> {
        let key = call_key(self.0.as_ref()?);
        let slot = board.index.receipts.get(key.clone()).next()?;
        Some((slot, board[slot].receipts.iter().rfind(|held| call_key(held) == key)?))
    }
}

impl Draft<'_> {
    /// A batch's results: those of an earlier try, or else what `run` makes. `run` also names the
    /// ticket that is to hold the receipt; a batch that met no ticket is not remembered.
    pub fn batch_once<T: Serialize + DeserializeOwned>(
        &mut self,
        actor: &Option<String>,
        key: &Option<String>,
        digest: &Id,
        run: impl FnOnce(&mut Self) -> Result<(Option<Id>, Vec<T>)>,
    ) -> Result<Vec<T>> {
        let keyed = KeyedCall::new("batch", actor, key)?;
        if let Some((_, receipt)) = keyed.receipt(&self.board) {
            if receipt.made != *digest {
                let warning = "nothing was done: this idempotency_key was already used for other \
                               calls, whose results these are; send a new one";
                self.warnings.push(warning.into());
            }
            return receipt
                .results
                .iter()
                .map(T::deserialize)
                .try_collect()
                .map_err(Error::internal);
        }
        let (holder, made) = run(self)?;
        if let Some((receipt, slot)) = keyed.0.zip(holder.and_then(|id| self.board.by_id(&id))) {
            let results = made.iter().map(|made| json!(made)).collect();
            let mut ticket = self.board[slot].clone();
            ticket.receipts.push_back(Receipt { made: digest.clone(), results, ..receipt }.into());
            self.put(ticket);
        }
        Ok(made)
    }
}
