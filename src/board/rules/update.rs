//! Changing a ticket's fields.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::{Edit, expect_live};
use super::filing::Filing;
use super::holds::Schedule;
use super::receipts::KeyedCall;
use super::results::Report;
use super::{Draft, Signer, limits};
use crate::board::nullable::present;
use crate::board::{EventKind, Field, Slot};
use crate::error::{Error, Reason, Result};
use crate::text::{self, given};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Update {
    /// The ticket: its key (KAN-7) or uuid.
    pub id: String,
    /// A new title.
    pub title: Option<String>,
    /// Replaces the whole description; "" clears it.
    pub description: Option<String>,
    /// A column id. The ticket goes to the end of that column.
    pub status: Option<String>,
    /// One of the board's priorities.
    pub priority: Option<String>,
    /// Null or "" unassigns. A new assignee ends the claim, and gets a lease of their own.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub assignee: Option<Option<String>>,
    /// Replaces all labels. add_labels and remove_labels leave the others alone.
    pub labels: Option<Vec<String>>,
    /// Labels to add.
    pub add_labels: Option<Vec<String>>,
    /// Labels to remove.
    pub remove_labels: Option<Vec<String>>,
    /// The ticket that this one is a part of; null or "" clears it.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub parent_id: Option<Option<String>>,
    /// Replaces the tickets that must be done first.
    pub blocked_by: Option<Vec<String>>,
    /// Blockers to add; the others stay.
    pub add_blocked_by: Option<Vec<String>>,
    /// Blockers to remove; the others stay.
    pub remove_blocked_by: Option<Vec<String>>,
    /// Replaces the conditions. A text that is sent again keeps its id and state. Only a person or
    /// the ticket's creator may drop an unchecked one.
    pub acceptance: Option<Vec<String>>,
    /// Conditions to add; the others stay.
    pub add_acceptance: Option<Vec<String>>,
    /// Ids of conditions that you have verified, such as AC-1. A check that leaves all of them
    /// checked hands an active ticket on, by default to review.
    pub check: Option<Vec<String>>,
    /// Ids of conditions that turn out not to hold.
    pub uncheck: Option<Vec<String>>,
    #[serde(flatten)]
    pub report: Report,
    #[serde(flatten)]
    pub schedule: Schedule,
    #[serde(flatten)]
    pub filing: Filing,
    /// Cancels this ticket, and moves its dependents and children to that one.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub duplicate_of: Option<Option<String>>,
    /// Also give the priority that you send, or the cancellation, to its open children.
    #[serde(default)]
    pub cascade: bool,
    /// A comment to post in the same commit: your report, or your reason.
    pub comment: Option<String>,
    /// The updated_at that you read. Fails with CONFLICT if a field that you send changed since.
    pub if_unchanged_since: Option<String>,
    /// Makes a retry safe: the same key has no second effect.
    pub idempotency_key: Option<String>,
    #[serde(flatten)]
    pub signer: Signer,
}

impl Update {
    /// What the call writes, by the names that activity entries use.
    fn fields(&self) -> Vec<Field> {
        let fields = [
            (Field::Title, self.title.is_some()),
            (Field::Description, self.description.is_some()),
            (Field::Status, self.status.is_some() || self.duplicate_of.is_some()),
            (Field::Priority, self.priority.is_some()),
            (Field::Assignee, self.assignee.is_some()),
            (Field::Labels, self.writes_labels()),
            (Field::ParentId, self.parent_id.is_some()),
            (Field::BlockedBy, self.writes_blockers()),
            (Field::Acceptance, self.writes_conditions()),
            (Field::Checked, self.check.is_some() || self.uncheck.is_some()),
            (Field::Paused, self.schedule.paused.is_some()),
            (Field::NotBefore, self.schedule.not_before.is_some()),
            (Field::Due, self.schedule.due.is_some()),
            (Field::DuplicateOf, self.duplicate_of.is_some()),
        ];
        let written = fields.into_iter().filter(|(_, written)| *written).map(|(field, _)| field);
        written.chain(self.report.fields()).chain(self.filing.fields()).collect()
    }

    fn writes_blockers(&self) -> bool {
        self.blocked_by.is_some()
            || self.add_blocked_by.is_some()
            || self.remove_blocked_by.is_some()
    }

    fn writes_conditions(&self) -> bool {
        self.acceptance.is_some() || self.add_acceptance.is_some()
    }

    fn writes_labels(&self) -> bool {
        self.labels.is_some() || self.add_labels.is_some() || self.remove_labels.is_some()
    }
}

impl Draft<'_> {
    pub fn update(&mut self, update: &Update) -> Result<Slot> {
        let keyed = KeyedCall::new("update", &update.signer.actor, &update.idempotency_key)?;
        if let Some((slot, _)) = keyed.earlier(self, Some(&update.id)) {
            return Ok(slot);
        }
        self.change(self.board.find_only(&update.id)?, update, keyed)
    }

    pub(super) fn change(&mut self, slot: Slot, update: &Update, keyed: KeyedCall) -> Result<Slot> {
        let mut edit = self.open(slot, &update.signer)?;
        self.set_fields(&mut edit, update)?;
        self.set_schedule(&mut edit, &update.schedule)?;
        self.set_filing(&mut edit, &update.filing)?;
        edit.report(&update.report, &update.comment)?;
        let has_checked = !text::distinct(listed(&update.check)).is_empty();
        self.set_release_note(&mut edit, &update.report, has_checked)?;
        let original = match &update.duplicate_of {
            Some(name) => self.mark_duplicate(&mut edit, given(name))?,
            None => None,
        };
        self.expect_unchanged(&edit, &update.if_unchanged_since, &update.fields())?;
        if let Some(parent) = &update.parent_id {
            self.set_parent(&mut edit, given(parent))?;
        }
        if update.writes_blockers() {
            let (added, removed) =
                (listed(&update.add_blocked_by), listed(&update.remove_blocked_by));
            self.set_blockers(&mut edit, update.blocked_by.as_deref(), added, removed)?;
        }
        if update.writes_conditions() {
            edit.set_conditions(
                update.acceptance.as_deref(),
                listed(&update.add_acceptance),
                self.board.people(),
            )?;
        }
        edit.tick(listed(&update.check), listed(&update.uncheck))?;
        self.guard_move(&mut edit)?;

        let is_relinked = edit.has_changed(Field::ParentId) || edit.has_changed(Field::BlockedBy);
        self.record_changes(&mut edit, EventKind::Updated);
        self.attach_comment(&mut edit, &update.comment)?;
        let actor = edit.actor.clone();
        if has_checked && update.status.is_none() {
            self.hand_on(&mut edit);
        }
        self.expect_news_read(&edit, &actor, &update.report.news_seen)?;
        keyed.remember(&mut edit, &self.board[slot].id);
        self.save(edit);
        if is_relinked {
            self.refuse_cycle(slot)?;
        }
        if let Some(original) = original {
            self.bequeath(slot, original, &actor)?;
        } else if update.cascade {
            self.cascade(slot, update, &actor)?;
        }
        Ok(slot)
    }

    fn set_fields(&self, edit: &mut Edit, update: &Update) -> Result<()> {
        if let Some(title) = &update.title {
            let title = limits::title(title.trim())?;
            if title.is_empty() {
                return Err(Error::invalid("title cannot be empty")
                    .advising(": leave it out to keep the title")
                    .because(Reason::EmptyTitle));
            }
            edit.set(Field::Title, |ticket| &mut ticket.title, title.into());
        }
        let status = update
            .status
            .as_deref()
            .map(|name| self.status_for(Some(&edit.ticket), name))
            .transpose()?;
        if let Some(description) = &update.description {
            let description = limits::prose("description", description)?;
            edit.set(Field::Description, |ticket| &mut ticket.description, description.into());
        }
        // Sending back a priority that is no longer configured is no change, so no error.
        if let Some(name) =
            update.priority.as_ref().filter(|name| name.trim() != edit.ticket.priority)
        {
            edit.set(
                Field::Priority,
                |ticket| &mut ticket.priority,
                self.settings.priority(name)?.into(),
            );
        }
        if let Some(assignee) = &update.assignee {
            edit.set(Field::Assignee, |ticket| &mut ticket.assignee, limits::assignee(assignee)?);
        }
        if let Some(status) = status.filter(|status| *status != edit.ticket.status) {
            expect_live(&edit.ticket, "move")?;
            edit.move_to(&status);
        }
        if update.writes_labels() {
            let labels = merged_labels(&edit.ticket.labels, update)?;
            edit.set(Field::Labels, |ticket| &mut ticket.labels, labels);
        }
        Ok(())
    }
}

fn listed(list: &Option<Vec<String>>) -> &[String] {
    list.as_deref().unwrap_or_default()
}

fn merged_labels(held: &[String], update: &Update) -> Result<Vec<String>> {
    let mut labels = update.labels.as_deref().map_or(Ok(held.to_vec()), limits::labels)?;
    let removed = text::distinct(listed(&update.remove_labels));
    let is_among = |all: &[String], label: &str| all.iter().any(|one| text::same(one, label));
    labels.retain(|label| !is_among(&removed, label));
    for label in limits::labels(listed(&update.add_labels))? {
        if !is_among(&labels, &label) {
            labels.push(label);
            limits::count("labels", labels.len(), limits::MOST_PER_TICKET)?;
        }
    }
    Ok(labels)
}
