//! Merging the two versions of one ticket.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::{attempts, conditions, record, redactions, thread, values};
use crate::board::ticket::{Change, Ticket};
use crate::board::{Field, Name, Stamp};

pub fn merge(base: Option<&Ticket>, mut sides: [&Ticket; 2], settled: &mut Vec<String>) -> Ticket {
    // From here on nothing can tell which side was ours.
    sides.sort_by(|one, other| {
        let text = |ticket: &Ticket| json!(ticket).to_string();
        one.updated_at.cmp(&other.updated_at).then_with(|| text(one).cmp(&text(other)))
    });
    let (base, sides) = redactions::share(base, sides);
    let (base, sides) = (base.as_ref(), sides.each_ref());
    let [earlier, later] = sides;
    let mut was = base.map_or(Value::Null, |base| base.fields().into());
    // Against a base from before the batch, its undoing would look like no change.
    for change in earlier.undone_beyond(later).into_iter().chain(later.undone_beyond(earlier)) {
        was[change.field.to_string()] = change.to;
    }
    let held = sides.map(|side| Value::from(side.fields()));
    let names = held.iter().filter_map(Value::as_object).flat_map(Map::keys).unique();

    let (mut fields, mut overruled) = (Map::new(), Vec::new());
    for name in names {
        let (field, both) = (Name::<Field>::read(name), held.each_ref().map(|side| &side[name]));
        let value = match values::undisputed(&was[name], both) {
            Some(value) => value.clone(),
            None if name == "updated_at" || name == "last_condition" => highest(both),
            None if field == Field::Acceptance => conditions::merge(&was[name], both),
            None if values::are_lists(both) => values::merge(&was[name], both),
            None if field == Field::Claim && both[0]["id"] == both[1]["id"] => both
                [usize::from(both[0]["expires_at"].as_str() <= both[1]["expires_at"].as_str())]
            .clone(),
            None => {
                let [first, second] =
                    [0, 1].map(|side| changed_at(sides[side], &field, sides[1 - side]));
                let [lost, won] = if first > second { [both[1], both[0]] } else { both };
                overruled.push(Change::new(field, lost, won));
                won.clone()
            }
        };
        if !value.is_null() || held.iter().any(|side| side.get(name) == Some(&value)) {
            fields.insert(name.clone(), value);
        }
    }

    let mut ticket = serde_json::from_value(fields.into()).unwrap_or_else(|_| later.clone());
    (ticket.entry, ticket.updated_at) = (later.entry.clone(), later.updated_at);
    ticket.order = place(&ticket, base, sides);
    ticket.claim.take_if(|claim| ticket.assignee.as_ref() != Some(&claim.actor));
    drop_overtaken_acceptance(&mut ticket, sides);
    thread::merge(&mut ticket, base.unwrap_or(&Ticket::default()), [earlier, later], settled);
    // Its file is gone, also where no base tells that both sides had it.
    let removed = ticket.removed_attachments().map(|gone| gone.id).collect_vec();
    ticket.retain_attachments(|held| !removed.contains(&held.id));
    attempts::settle(&mut ticket, base, sides);
    conditions::separate_ids(&mut ticket, settled);
    settled.extend(overruled.iter().map(|change| {
        match (&change.from["actor"], &change.to["actor"]) {
            (Value::String(loser), Value::String(winner)) => {
                format!(
                    "{}: claimed by both {loser} and {winner}; {winner} claimed later and holds it",
                    ticket.key
                )
            }
            _ => format!(
                "{}: both sides changed {}; the later change stands",
                ticket.key, change.field
            ),
        }
    }));
    record(&mut ticket, overruled);
    ticket
}

/// As on one board, a move by the other side takes accepted work out of the queue.
fn drop_overtaken_acceptance(merged: &mut Ticket, sides: [&Ticket; 2]) {
    let Some(accepted) = merged.acceptance_to_land() else { return };
    let holds =
        |side: &Ticket| side.acceptance_to_land() == Some(accepted) && side.lane() == merged.lane();
    if !sides.into_iter().any(holds) {
        merged.work_mut().landing.accepted = None;
    }
}

/// Of two stamps, or of two counts.
fn highest(both: [&Value; 2]) -> Value {
    let rank = |value: &&Value| (value.as_u64(), value.as_str().map(str::to_owned));
    both.into_iter().max_by_key(rank).cloned().unwrap_or_default()
}

/// Of the entries that `other` lacks, the last that changed the field. None for an edit by hand.
fn changed_at(ticket: &Ticket, field: &Name<Field>, other: &Ticket) -> Option<Stamp> {
    let last = ticket.activity.iter().rfind(|entry| entry.touches(field))?;
    other.activity.iter().all(|shared| shared.id != last.id).then_some(last.at)
}

/// The order that the ticket has on the side whose lane it ended in.
fn place(merged: &Ticket, base: Option<&Ticket>, [earlier, later]: [&Ticket; 2]) -> u64 {
    let is_there = |side: &Ticket| side.lane() == merged.lane();
    let has_stayed =
        base.is_some_and(|base| (base.lane(), base.order) == (later.lane(), later.order));
    if is_there(earlier) && (has_stayed || !is_there(later)) { earlier.order } else { later.order }
}
