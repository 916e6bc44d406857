//! What a batch did to one ticket, as much of it as the timeline does not keep.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::places::Place;
use crate::board::grouping::{GroupingKind, Groupings};
use crate::board::rules::edit::Edit;
use crate::board::ticket::{Activity, BOARD_ACTOR, Change, DecisionStatus, Receipt, Ticket};
use crate::board::undone::UndoMark;
use crate::board::{EventKind, Field, Id, Loose, Name, Stamp, list};
use crate::error::{Error, Result};

/// These say who works on the ticket, so none goes back once any has changed.
const WORK: [Field; 4] = [Field::Status, Field::Assignee, Field::Claim, Field::DeletedAt];
/// What the board tells a ticket of others and of the time.
const NOTICES: [Field; 4] = [Field::Blockers, Field::Progress, Field::OnHold, Field::Stalled];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reversal {
    /// The ticket's `updated_at` after the batch.
    at: Stamp,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    created: bool,
    /// With the values as they are stored, such as a whole claim.
    pub changes: Vec<Change>,
    entries: Vec<Id>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    withdrawn: Vec<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
}

impl Reversal {
    /// `None` if there is nothing to take back.
    pub fn new(was: Option<&Ticket>, now: &Ticket, place: Option<Place>) -> Result<Option<Self>> {
        let at = now.updated_at;
        let Some(was) = was else {
            let changes = changes(&Ticket { deleted_at: Some(at), ..now.clone() }, now);
            return Ok(Some(Self { at, created: true, changes, ..Self::default() }));
        };
        let decided = list::changed(&was.decisions, &now.decisions).collect_vec();
        let is_lasting = was.attachments != now.attachments
            || list::changed(&was.comments, &now.comments).any(|(at, _)| at < was.comments.len())
            || decided.iter().any(|(_, decision)| decision.status != DecisionStatus::Withdrawn)
            || was.decisions.len() != now.decisions.len();
        if is_lasting {
            return Err(Error::invalid(format!(
                "invalid undoable: on {} the batch asks or answers a question, changes a comment \
                 or removes a file, which cannot be undone",
                now.key
            )));
        }
        let added = now.activity.iter().skip(was.activity.len()).filter(|entry| !is_notice(entry));
        let reversal = Self {
            at,
            created: false,
            changes: changes(was, now),
            entries: added.map(|entry| entry.id.clone()).collect(),
            withdrawn: decided.into_iter().map(|(_, decision)| decision.id.clone()).collect(),
            place,
        };
        Ok((!reversal.entries.is_empty() || reversal.place.is_some()).then_some(reversal))
    }

    pub fn read(receipt: &Receipt) -> Result<Self, String> {
        let stored = receipt.results.first().and_then(|stored| Self::deserialize(stored).ok());
        stored.ok_or_else(|| "its record of the batch is damaged".into())
    }

    pub fn sets(&self, field: Field) -> bool {
        self.changes.iter().any(|change| change.field == field)
    }

    /// Itself, or else what has happened to the ticket that it would overwrite.
    pub fn fitting(mut self, ticket: &Ticket) -> Result<Self, String> {
        self.follow_columns(ticket);
        let mut watched = self.changes.iter().map(|change| change.field.clone()).collect_vec();
        if WORK.into_iter().any(|field| self.sets(field)) {
            watched.extend(WORK.map(Name::from));
        }
        let heir = ticket.claim.as_ref().filter(|_| self.sets(Field::Claim));
        for entry in ticket.timeline().filter(|entry| entry.at > self.at && !is_notice(entry)) {
            let actor = &entry.actor;
            if let Some(field) = watched.iter().find(|field| entry.touches(field)) {
                return Err(format!("{field} was changed by {actor}"));
            }
            if self.created || heir.is_some_and(|claim| claim.actor == *actor) {
                return Err(format!("{actor} has taken it up"));
            }
        }
        // An edit of the file leaves no entry.
        let held = Value::from(ticket.fields());
        let is_stale = |it: &&Change| !is_same(&it.field, &held[it.field.to_string()], &it.to);
        match self.changes.iter().find(is_stale) {
            Some(change) => Err(format!("{} has changed", change.field)),
            None => Ok(self),
        }
    }

    /// Itself, unless the ticket would return to a release that has been deleted.
    pub fn among(mut self, groupings: &Groupings) -> Result<Self, String> {
        for kind in GroupingKind::ALL {
            let change = self.changes.iter_mut().find(|change| change.field == kind.stored_field());
            let Some(former) = change.map(|change| &mut change.from) else { continue };
            match former.as_str().and_then(|id| groupings.heir(kind, &id.into())) {
                Some(heir) if heir.is_live() => *former = json!(heir.id),
                Some(_) => return Err(format!("its former {kind} has been deleted")),
                None => {}
            }
        }
        Ok(self)
    }

    /// A column that is replaced gets its new id in the timeline.
    fn follow_columns(&mut self, ticket: &Ticket) {
        let own = ticket.activity.iter().filter(|entry| self.entries.contains(&entry.id));
        let moves = own.filter_map(|entry| entry.change(Field::Status)).collect_vec();
        let status = self.changes.iter_mut().find(|change| change.field == Field::Status);
        if let (Some(status), Some(first), Some(last)) = (status, moves.first(), moves.last()) {
            (status.from, status.to) = (first.from.clone(), last.to.clone());
        }
    }

    pub fn applied_to(&self, ticket: &Ticket) -> Ticket {
        let mut fields = ticket.fields();
        for Change { field, from, .. } in &self.changes {
            match from {
                Value::Null => fields.shift_remove(&field.to_string()),
                value => fields.insert(field.to_string(), value.clone()),
            };
        }
        let mut restored = ticket.with_fields(fields);
        for decision in restored.decisions.iter_mut().filter(|it| self.withdrawn.contains(&it.id)) {
            if decision.status == DecisionStatus::Withdrawn {
                Arc::make_mut(decision).status = DecisionStatus::Open;
            }
        }
        // A claim that the batch gave out may have lapsed since.
        let is_own_lapse = |entry: &Activity| {
            self.sets(Field::Claim) && entry.at > self.at && entry.change(Field::Stalled).is_some()
        };
        let is_own =
            |entry: &Arc<Activity>| self.entries.contains(&entry.id) || is_own_lapse(entry);
        for place in ticket.activity.iter().positions(is_own) {
            Arc::make_mut(&mut restored.activity[place]).undo = Loose::Known(UndoMark::Undone);
        }
        restored.drop_undone_comments();
        restored
    }

    /// The batch's changes the other way round, in the words of the timeline.
    pub fn note_changes(&self, edit: &mut Edit) {
        let timeline = edit.ticket.activity.clone();
        let own = timeline.iter().filter(|entry| self.entries.contains(&entry.id));
        let changes = own.flat_map(|entry| entry.changes()).collect_vec();
        for first in changes.iter().unique_by(|change| change.field.to_string()) {
            let last = changes.iter().rfind(|change| change.field == first.field).unwrap_or(first);
            if let Name::Known(field) = first.field
                && !NOTICES.contains(&field)
            {
                edit.note(field, &last.to, &first.from);
            }
        }
    }
}

fn changes(was: &Ticket, now: &Ticket) -> Vec<Change> {
    let (was, now) = (was.fields(), now.fields());
    // These two only ever rise.
    let names = was.keys().chain(now.keys()).unique();
    let names = names.filter(|name| !["updated_at", "last_condition"].contains(&name.as_str()));
    let changes =
        names.map(|name| Change::new(Name::<Field>::read(name), was.get(name), now.get(name)));
    changes.filter(|change| !is_same(&change.field, &change.from, &change.to)).collect()
}

/// A claim that is renewed, or lapses, is still the same claim.
fn is_same(field: &Name<Field>, one: &Value, other: &Value) -> bool {
    if *field == Field::Claim { one["id"] == other["id"] } else { one == other }
}

fn is_notice(entry: &Activity) -> bool {
    let is_told = |change: &Change| NOTICES.iter().any(|field| change.field == *field);
    entry.actor == BOARD_ACTOR
        && entry.kind == EventKind::Updated
        && entry.changes().iter().all(is_told)
}
