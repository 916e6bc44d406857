//! The steps that every rule takes: open a ticket, change it, record that, save it.

use std::sync::Arc;

use serde::Serialize;
use serde_json::json;

use super::{Author, Draft, Signer, Step, limits, work};
use crate::board::event::Happening;
use crate::board::ticket::{Activity, BOARD_ACTOR, Change, Comment, Ticket};
use crate::board::undone::UndoMark;
use crate::board::{EventKind, Field, Loose, Reader, Slot, Stamp};
use crate::error::{Error, Result};
use crate::settings::Role;
use crate::text::given;

/// A ticket in the middle of being changed.
pub(super) struct Edit {
    pub ticket: Ticket,
    pub actor: String,
    pub at: Stamp,
    /// Whether the ticket was in the active column when something was last recorded.
    pub was_active: bool,
    pub was_stalled: bool,
    /// Saving starts the lease afresh.
    pub renews: bool,
    /// The call has a comment and no result.
    pub reports_by_comment: bool,
    pub is_undo: bool,
    changes: Vec<Change>,
    happenings: Vec<Happening>,
}

impl Edit {
    pub fn note(&mut self, field: Field, from: impl Serialize, to: impl Serialize) {
        let change = Change::new(field, from, to);
        if change.from != change.to {
            self.changes.push(change);
        }
    }

    pub fn set<T: Serialize + Clone>(
        &mut self,
        field: Field,
        place: fn(&mut Ticket) -> &mut T,
        to: T,
    ) {
        let from = std::mem::replace(place(&mut self.ticket), to.clone());
        self.note(field, from, to);
    }

    pub fn set_loose<T: Serialize>(
        &mut self,
        field: Field,
        place: fn(&mut Ticket) -> &mut Loose<T>,
        to: Option<T>,
    ) {
        let (from, to) = (json!(place(&mut self.ticket)), Loose::from(to));
        self.note(field, from, &to);
        *place(&mut self.ticket) = to;
    }

    /// Those that are not yet in the timeline.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    pub fn has_changed(&self, field: Field) -> bool {
        self.changes.iter().any(|change| change.field == field)
    }

    /// Fires an event that leaves no activity entry.
    pub fn announce(&mut self, kind: EventKind) {
        self.fire(kind, None, None);
    }

    fn fire(
        &mut self,
        kind: EventKind,
        activity: Option<Arc<Activity>>,
        comment: Option<Arc<Comment>>,
    ) {
        let mut changes = activity.iter().flat_map(|activity| activity.changes());
        let entered =
            kind == EventKind::Restored || changes.any(|change| change.field == Field::Status);
        self.ticket.updated_at = self.at;
        self.happenings.push(Happening {
            kind,
            at: self.at,
            actor: Some(self.actor.clone()),
            entered: entered.then(|| self.ticket.status.clone()),
            activity,
            comment,
        });
    }
}

impl Draft<'_> {
    pub(super) fn open(&mut self, slot: Slot, signer: &Signer) -> Result<Edit> {
        self.expect_changeable(&self.board[slot])?;
        self.open_signed(slot, signer)
    }

    /// For a comment or a question, which any caller may put on any ticket.
    pub(super) fn open_to_discuss(&mut self, slot: Slot, author: &Author) -> Result<Edit> {
        self.open_signed(slot, &author.into())
    }

    fn open_signed(&mut self, slot: Slot, signer: &Signer) -> Result<Edit> {
        let actor = limits::actor(&signer.actor)?;
        let ticket = self.board[slot].clone();
        if let Some(claim_id) = given(&signer.claim_id) {
            self.expect_claim(&ticket, &claim_id.into())?;
        }
        let reader = self.reader();
        let renews = reader.is_claimed_by(&ticket, &actor) || given(&signer.claim_id).is_some();
        if renews {
            self.news = reader.news(&ticket);
        } else if reader.is_in(Role::Canceled, &ticket) {
            self.news = reader.news_after_claim(&ticket, &actor);
        }
        Ok(Edit { renews, ..self.start(ticket, actor) })
    }

    /// Opens a ticket for something that the board does by itself.
    pub(super) fn open_as_board(&mut self, slot: Slot) -> Edit {
        self.open_beside(slot, BOARD_ACTOR)
    }

    /// Opens a ticket that a call changes besides the one that it names.
    pub(super) fn open_beside(&mut self, slot: Slot, actor: &str) -> Edit {
        self.start(self.board[slot].clone(), actor.into())
    }

    pub(super) fn start(&mut self, ticket: Ticket, actor: String) -> Edit {
        self.at = self.at.max(ticket.updated_at.plus_millis(1));
        Edit {
            was_active: self.reader().is_in(Role::Active, &ticket),
            was_stalled: self.reader().is_stalled(&ticket),
            ticket,
            actor,
            at: self.at,
            renews: false,
            reports_by_comment: false,
            is_undo: false,
            changes: Vec::new(),
            happenings: Vec::new(),
        }
    }

    /// The ticket as it was before this edit; `None` for a new one.
    pub(super) fn stored(&self, edit: &Edit) -> Option<&Ticket> {
        self.board.by_entry(&edit.ticket.entry).map(|slot| &self.board[slot])
    }

    /// Writes the changes so far into the timeline, if there are any.
    pub(super) fn record_changes(&self, edit: &mut Edit, kind: EventKind) {
        if !edit.changes.is_empty() {
            self.record(edit, kind);
        }
    }

    pub(super) fn record(&self, edit: &mut Edit, kind: EventKind) {
        self.settle_claim(edit);
        let is_moved = edit.has_changed(Field::Status);
        let is_canceled = self.reader().is_in(Role::Canceled, &edit.ticket);
        if is_moved {
            self.retire_result(edit);
        }
        if is_moved || kind == EventKind::Deleted {
            self.leave_gate(edit);
        }
        if is_moved && !is_canceled && edit.ticket.duplicate_of.get().is_some() {
            self.set_link(edit, Field::DuplicateOf, |ticket| &mut ticket.duplicate_of, None);
        }
        self.append(edit, kind, None);
        if is_moved && is_canceled {
            self.withdraw_all(edit);
        }
    }

    pub(super) fn append(&self, edit: &mut Edit, kind: EventKind, comment: Option<Arc<Comment>>) {
        let changes = std::mem::take(&mut edit.changes);
        let entry = Activity {
            changes: (!changes.is_empty()).then(|| changes.into()),
            comment_id: comment.as_ref().map(|comment| comment.id.clone()),
            undo: edit.is_undo.then_some(UndoMark::Undoing).into(),
            ..Activity::new((self.new_id)(), &edit.ticket, kind, &edit.actor, edit.at)
        };
        let activity = edit.ticket.append(entry);
        edit.fire(kind, Some(activity), comment.filter(|_| kind == EventKind::Commented));
    }

    /// Stores the ticket if anything happened to it, or its holder showed a sign of life.
    pub(super) fn save(&mut self, edit: Edit) {
        let footprint = self.stored(&edit).map(work::footprint);
        let (entry, is_changed) =
            (edit.ticket.entry.clone(), footprint != Some(work::footprint(&edit.ticket)));
        self.save_alone(edit);
        if let Some(slot) = self.board.by_entry(&entry).filter(|_| is_changed) {
            self.update_stack(slot);
        }
    }

    /// Without a look at the work that stands on it.
    pub(super) fn save_alone(&mut self, mut edit: Edit) {
        if edit.happenings.is_empty() && !edit.renews {
            return;
        }
        if edit.renews {
            self.renew_lease(&mut edit);
        }
        let ceases = |state: fn(Reader<'_>, &Ticket) -> bool| {
            self.stored(&edit).is_some_and(|before| state(self.reader(), before))
                && !state(self.reader(), &edit.ticket)
        };
        let is_finished = ceases(|reader, ticket| reader.is_open(ticket))
            || ceases(|reader, ticket| reader.is_blocking(ticket));
        let before = is_finished.then(|| self.board.clone());
        let was_holding = self.stored(&edit).is_some_and(|before| self.is_holding(before));
        let slot = self.put(edit.ticket);
        self.happenings.extend(edit.happenings.into_iter().map(|what| (slot, what)));
        if let Some(before) = before {
            self.tell_waiters(&before, slot);
        }
        if was_holding != self.is_holding(&self.board[slot]) {
            self.tell_children(slot, !was_holding);
        }
    }

    pub(super) fn put(&mut self, ticket: Ticket) -> Slot {
        let before =
            self.board.by_entry(&ticket.entry).map(|slot| self.board.card(slot).ticket.clone());
        let slot = self.board.put(ticket);
        self.steps.push(Step::Put { before, after: self.board.card(slot).ticket.clone() });
        slot
    }
}

pub(super) fn expect_live(ticket: &Ticket, action: &str) -> Result<()> {
    if ticket.is_live() {
        return Ok(());
    }
    Err(Error::invalid(format!("cannot {action} a deleted ticket: restore {} first", ticket.key)))
}
