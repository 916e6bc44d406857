//! Merging acceptance conditions. Two sides give out the same ids, so a text is what counts.

use std::collections::HashSet;

use serde_json::Value;

use super::values;
use crate::board::ticket::Ticket;

pub fn merge(base: &Value, sides: [&Value; 2]) -> Value {
    values::merge_sets(values::items(base), sides.map(values::items), |item| &item["text"]).into()
}

/// Gives a new id to each condition whose id an earlier one has, and says so.
pub fn separate_ids(ticket: &mut Ticket, settled: &mut Vec<String>) {
    let mut taken = HashSet::new();
    for place in 0..ticket.acceptance.len() {
        if !taken.insert(ticket.acceptance[place].id.clone()) {
            let old = ticket.renumber_condition(place);
            let (key, new) = (&ticket.key, &ticket.acceptance[place].id);
            settled
                .push(format!("{key}: {old} was the id of two conditions; the later is now {new}"));
        }
    }
}
