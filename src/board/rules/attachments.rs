//! Recording an attached file, and taking the record away.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::{Edit, expect_live};
use super::receipts::KeyedCall;
use super::{Draft, Signer, Step, limits};
use crate::board::attachment::{Attachment, media_type};
use crate::board::ticket::{Ticket, Unknown};
use crate::board::{EventKind, Field, Id, Loose, Slot};
use crate::error::{Error, Result};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct NewAttachment {
    /// The ticket: its key (KAN-7) or uuid.
    pub ticket_id: String,
    /// A label, such as empty-search.png.
    pub name: String,
    /// The file in base64, at most 10 MiB. kanban call reads a file with --file data=PATH.
    pub data: String,
    /// A comment to post in the same commit: what the file shows.
    pub comment: Option<String>,
    /// Makes a retry safe: the same key returns the same attachment.
    pub idempotency_key: Option<String>,
    #[serde(flatten)]
    pub signer: Signer,
}

#[derive(Deserialize, JsonSchema)]
pub struct Detach {
    /// The attachment's id.
    pub id: String,
    #[serde(flatten)]
    pub signer: Signer,
}

impl Draft<'_> {
    pub fn attach(
        &mut self,
        new: &NewAttachment,
        content: &[u8],
        sha256: &str,
    ) -> Result<(Slot, Attachment)> {
        let keyed = KeyedCall::new("attach", &new.signer.actor, &new.idempotency_key)?;
        if let Some((slot, id)) = keyed.earlier(self, Some(&new.ticket_id))
            && let Some(earlier) = as_attached(&self.board[slot], &id)
        {
            if earlier.sha256 != sha256 {
                let warning = "nothing was done: this idempotency_key was already used for another \
                               file; send a new one";
                self.warnings.push(warning.into());
            }
            return Ok((slot, earlier));
        }
        let slot = self.board.find_only(&new.ticket_id)?;
        let mut edit = self.open(slot, &new.signer)?;
        expect_live(&edit.ticket, "attach a file to")?;
        let name = limits::name("name", new.name.trim())?;
        if name.is_empty() {
            return Err(Error::invalid("name is required: a label such as screenshot.png"));
        }
        if matches!(&edit.ticket.attachments, Loose::Other(found) if !found.is_null()) {
            return Err(Error::invalid(format!(
                "cannot attach a file to {}: its attachments in board.json hold something else; \
                 repair or rename that field",
                edit.ticket.key
            )));
        }
        let mut attachments = edit.ticket.attachments().to_vec();
        limits::count("attachments", attachments.len() + 1, limits::MOST_PER_TICKET)?;
        let attachment = Attachment {
            id: (self.new_id)(),
            name: name.into(),
            media_type: media_type(content).into(),
            bytes: content.len(),
            sha256: sha256.into(),
            author: edit.actor.clone(),
            created_at: edit.at,
            unknown: Unknown::default(),
        };
        attachments.push(attachment.clone());
        edit.ticket.attachments = Loose::Known(attachments);
        edit.note(Field::Attachments, (), &attachment);
        self.record_changes(&mut edit, EventKind::Updated);
        self.attach_comment(&mut edit, &new.comment)?;
        keyed.remember(&mut edit, &attachment.id);
        self.save(edit);
        Ok((slot, attachment))
    }

    pub fn detach(&mut self, request: &Detach) -> Result<(Slot, Attachment)> {
        let (slot, attachment) = self.board.attachment(&request.id)?;
        let attachment = attachment.clone();
        let mut edit = self.open(slot, &request.signer)?;
        self.take_off(&mut edit, &attachment);
        self.save(edit);
        Ok((slot, attachment))
    }

    pub(super) fn take_off(&self, edit: &mut Edit, attachment: &Attachment) {
        edit.ticket.retain_attachments(|held| held.id != attachment.id);
        edit.note(Field::Attachments, attachment, ());
        self.record_changes(edit, EventKind::Updated);
    }
}

impl Step {
    pub fn removes_attachment(&self) -> bool {
        matches!(self, Self::Put { before: Some(before), after }
            if after.attachments().len() < before.attachments().len())
    }
}

/// From the timeline, so that a retry does not bring back what has been removed since.
fn as_attached(ticket: &Ticket, id: &Id) -> Option<Attachment> {
    let changes = ticket.history().filter(|(_, change)| change.field == Field::Attachments);
    let mut added = changes.filter_map(|(_, change)| Attachment::deserialize(&change.to).ok());
    added.find(|attachment| attachment.id == *id)
}
