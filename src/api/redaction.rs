//! `kanban::ticket::redact`

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::function::Write;
use super::ticket::written;
use crate::board::reads::view::TicketPayload;
use crate::board::rules::{Caller, Signer};
use crate::board::secret::Secret;
use crate::board::{Draft, Id};
use crate::error::{Error, Result};
use crate::logs::TicketLogs;
use crate::store::Snapshot;

const MOST_NAMED: usize = 50;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TextRedaction {
    /// The ticket: its key (KAN-7) or uuid.
    pub id: String,
    /// What to take out, in its exact spelling.
    pub text: String,
    /// true: only count the places, and write nothing.
    #[serde(default)]
    pub dry_run: bool,
    #[serde(flatten)]
    pub signer: Signer,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TextRedacted {
    /// How often the ticket held the text, its history and its logs included.
    pub places: usize,
    /// The keys of up to 50 other tickets that hold it too.
    pub also_in: Vec<String>,
    pub ticket: TicketPayload,
}

pub struct Search {
    request: Write<TextRedaction>,
    secret: Secret,
    also_in: Vec<String>,
    in_logs: usize,
}

/// Reads the whole board, which must not hold the writer up.
pub fn search(_: &Caller, snapshot: &Snapshot, request: Write<TextRedaction>) -> Result<Search> {
    let (secret, board) = (Secret::new(&request.change.text)?, &snapshot.state.board);
    let own = board.find_only(&request.change.id)?;
    let others = board.tickets().filter(|(slot, _)| *slot != own).map(|(_, ticket)| ticket);
    let also_in = secret.holders(others).take(MOST_NAMED).map(|other| other.key.clone()).collect();
    let in_logs =
        TicketLogs::of(&snapshot.state.paths.root, &board[own].id, &board[own].key).count(&secret);
    Ok(Search { request, secret, also_in, in_logs })
}

pub fn redact(draft: &mut Draft<'_>, search: &Search) -> Result<TextRedacted> {
    let Search { request, secret, also_in, in_logs } = search;
    let TextRedaction { id, dry_run, signer, .. } = &request.change;
    let rule = |draft: &mut Draft<'_>| -> Result<_> {
        let (slot, places) = draft.redact_text(id, secret, signer)?;
        Ok((places + in_logs, written(draft, slot, request.detail())))
    };
    let (places, ticket) = if *dry_run { draft.rehearse(rule) } else { rule(draft) }?;
    if !also_in.is_empty() {
        let keys = also_in.iter().format(", ");
        draft.warnings.push(format!("the same text is also in {keys}; redact it there too"));
    }
    Ok(TextRedacted { places, also_in: also_in.clone(), ticket })
}

pub(super) fn reach_logs(snapshot: &Snapshot, redacted: &[(Id, String, Secret)]) -> Result<()> {
    redacted.iter().try_for_each(|(id, key, secret)| {
        TicketLogs::of(&snapshot.state.paths.root, id, key).redact(secret).map_err(|cause| {
            Error::internal(format!(
                "the board no longer has the text, but the logs of {key} may: {cause}; remove .kanban/logs/{id}.*"
            ))
        })
    })
}
