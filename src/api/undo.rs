//! `kanban::board::undo`

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::board::Draft;

use crate::board::rules::undo::{Skipped, Undo};
use crate::error::Result;

const MOST_NAMED: usize = 10;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Undone {
    /// The keys of the tickets that are as they were before the batch.
    pub restored: Vec<String>,
    /// The tickets that were left as they are, since they have changed.
    pub skipped: Vec<Skipped>,
    /// Both, in words for a person.
    pub message: String,
}

pub fn undo(draft: &mut Draft<'_>, request: &Undo) -> Result<Undone> {
    let (restored, skipped) = draft.undo(request)?;
    let mut message = match restored.len() {
        0 => "Nothing was undone.".into(),
        1 => format!("Undid the change to {}.", restored[0]),
        count => format!("Undid the change to {count} tickets."),
    };
    if !skipped.is_empty() {
        let named = skipped.iter().take(MOST_NAMED);
        let named = named.map(|Skipped { key, reason }| format!("{key} ({reason})"));
        let rest = skipped.iter().skip(MOST_NAMED).map(|other| other.key.clone());
        message += &format!(" Left as they are: {}.", named.chain(rest).format(", "));
    }
    Ok(Undone { restored, skipped, message })
}
