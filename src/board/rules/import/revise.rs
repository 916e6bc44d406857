//! Writing what a further import changes into a ticket that is here.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::baseline::{COMPARED, is_redacted, values};
use super::timeline;
use crate::board::grouping::GroupingKind;
use crate::board::rules::Draft;
use crate::board::rules::edit::Edit;
use crate::board::source::Source;
use crate::board::ticket::{Comment, Ticket};
use crate::board::{EventKind, Field, Id, Slot};

impl Draft<'_> {
    /// Makes the ticket `wanted`, which has their comments, and returns the fields that changed.
    /// A ticket that cannot store a baseline notes the import `from` in its timeline instead.
    pub(super) fn revise(
        &mut self,
        slot: Slot,
        wanted: Ticket,
        from: &Source,
        actor: &str,
    ) -> Vec<Field> {
        let ours = &self.board[slot];
        let is_changed = |field: &Field| values(ours, *field) != values(&wanted, *field);
        let mut fields = COMPARED.into_iter().filter(is_changed).collect_vec();
        let (added, reworded) = comment_changes(ours, &wanted);
        if fields.is_empty() && added.is_empty() && reworded.is_empty() {
            return fields;
        }

        let mut edit = self.open_beside(slot, actor);
        edit.ticket.source.clone_from(&wanted.source);
        let is_toggled = fields.contains(&Field::DeletedAt);
        if is_toggled && wanted.is_live() {
            edit.ticket.deleted_at = None;
            self.record(&mut edit, EventKind::Restored);
        }
        fields.iter().for_each(|field| self.set_imported(&mut edit, *field, &wanted));
        edit.ticket.acceptance.clone_from(&wanted.acceptance);
        edit.ticket.last_condition = wanted.last_condition;
        self.record_changes(&mut edit, EventKind::Updated);
        if is_toggled && !wanted.is_live() {
            edit.ticket.deleted_at = Some(edit.at);
            self.record(&mut edit, EventKind::Deleted);
        }
        let has_baseline = |own: &Source| own.is(from) && own.baseline.is_some();
        if !fields.is_empty() && !wanted.source.get().is_some_and(has_baseline) {
            edit.note(Field::Source, (), from);
            self.append(&mut edit, EventKind::Updated, None);
        }

        fields.extend((!added.is_empty() || !reworded.is_empty()).then_some(Field::Comment));
        for (place, theirs) in reworded {
            let comment = Arc::make_mut(&mut edit.ticket.comments[place]);
            comment.body.clone_from(&theirs.body);
            comment.edited_at.clone_from(&theirs.edited_at);
            comment.redacted_at.clone_from(&theirs.redacted_at);
            comment.remarks.clone_from(&theirs.remarks);
            edit.note(Field::Comment, (), "edited");
            self.append(&mut edit, EventKind::Updated, Some(theirs.clone()));
        }
        for comment in &added {
            let said = timeline::said(&edit.ticket, comment, edit.at);
            edit.ticket.append(said);
            edit.ticket.comments.push_back(Arc::clone(comment));
        }
        if !added.is_empty() && fields == [Field::Comment] {
            edit.announce(EventKind::Updated);
        }
        self.save(edit);
        fields
    }

    /// The links are sound already, and the guards on agents' edits do not apply.
    fn set_imported(&self, edit: &mut Edit, field: Field, wanted: &Ticket) {
        let key = |id: &Id| self.board.key_of(id);
        match field {
            Field::Status => edit.set(field, |ticket| &mut ticket.status, wanted.status.clone()),
            Field::Title => edit.set(field, |ticket| &mut ticket.title, wanted.title.clone()),
            Field::Description => {
                edit.set(field, |ticket| &mut ticket.description, wanted.description.clone());
            }
            Field::Priority => edit.set(field, |one| &mut one.priority, wanted.priority.clone()),
            Field::Assignee => edit.set(field, |one| &mut one.assignee, wanted.assignee.clone()),
            Field::Labels => edit.set(field, |ticket| &mut ticket.labels, wanted.labels.clone()),
            Field::Due => edit.set_loose(field, |one| &mut one.due, wanted.due.get().copied()),
            Field::NotBefore => {
                edit.set_loose(field, |one| &mut one.not_before, wanted.not_before.get().copied());
            }
            Field::Result => {
                edit.set_loose(field, |ticket| &mut ticket.result, wanted.result.get().cloned());
            }
            Field::ReleaseNote => {
                edit.set_loose(
                    field,
                    |it| &mut it.release_note,
                    wanted.release_note.get().cloned(),
                );
            }
            _ if let Some(kind) = GroupingKind::of_field(field) => {
                self.file_under(edit, kind, wanted.grouping_id(kind).cloned());
            }
            Field::Paused => {
                edit.note(field, edit.ticket.is_paused(), wanted.is_paused());
                edit.ticket.paused.clone_from(&wanted.paused);
            }
            Field::ParentId => {
                let from = std::mem::replace(&mut edit.ticket.parent_id, wanted.parent_id.clone());
                edit.note(field, from.as_ref().map(key), wanted.parent_id.as_ref().map(key));
            }
            Field::BlockedBy => {
                let from =
                    std::mem::replace(&mut edit.ticket.blocked_by, wanted.blocked_by.clone());
                let keys = |ids: &[Id]| ids.iter().map(key).collect_vec();
                edit.note(field, keys(&from), keys(&wanted.blocked_by));
            }
            Field::Acceptance => {
                edit.note(field, values(&edit.ticket, field), values(wanted, field))
            }
            Field::Checked => edit.note(field, edit.ticket.checked_ids(), wanted.checked_ids()),
            _ => {}
        }
    }
}

type Reworded<'a> = (usize, &'a Arc<Comment>);

/// Their comments that are new, and those that only they have edited, each with its place here.
pub(super) fn comment_changes<'a>(
    ours: &Ticket,
    theirs: &'a Ticket,
) -> (Vec<&'a Arc<Comment>>, Vec<Reworded<'a>>) {
    let places: HashMap<_, _> = ours.comments.iter().map(|one| &one.id).zip(0..).collect();
    // Comments of one minute differ only by their count, which shifts when one is deleted.
    let bodies: HashSet<_> =
        ours.comments.iter().map(|one| (one.created_at.millis(), &one.body)).collect();
    let (mut added, mut reworded) = (Vec::new(), Vec::new());
    for comment in &theirs.comments {
        let Some(&place) = places.get(&comment.id) else {
            added.push(comment);
            continue;
        };
        let held: &Comment = &ours.comments[place];
        if held.body != comment.body
            && !bodies.contains(&(comment.created_at.millis(), &comment.body))
            && held.edited_at.get() <= comment.edited_at.get()
            && !is_redacted(&held.body)
        {
            reworded.push((place, comment));
        }
    }
    (added, reworded)
}
