//! What a ticket records of an attached file. The bytes are the store's business.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ticket::{Comment, Ticket, Unknown};
use super::{Board, Field, Id, Slot, Stamp};
use crate::error::{Code, Error, Result};
use crate::text;

pub const LARGEST_FILE: usize = 10 << 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Attachment {
    pub id: Id,
    /// Only a label.
    pub name: String,
    /// image/png, image/jpeg, image/gif, image/webp, or else application/octet-stream.
    pub media_type: String,
    pub bytes: usize,
    /// Of the content, and so the name of its file.
    pub sha256: String,
    pub author: String,
    pub created_at: Stamp,
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Unknown,
}

/// Names only the types that are safe to show. A browser would run the scripts of an SVG.
pub fn media_type(content: &[u8]) -> &'static str {
    match content {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1A, b'\n', ..] => "image/png",
        [0xFF, 0xD8, 0xFF, ..] => "image/jpeg",
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
        _ => "application/octet-stream",
    }
}

impl Ticket {
    pub fn attachments(&self) -> &[Attachment] {
        self.attachments.get().map_or(&[], Vec::as_slice)
    }

    /// Those that the comment shows, or that were attached with it.
    pub fn attachments_of(&self, comment: &Comment) -> impl Iterator<Item = &Attachment> {
        self.attachments().iter().filter(|held| {
            comment.body.contains(&format!("attachment:{}", held.id))
                || held.created_at == comment.created_at && held.author == comment.author
        })
    }

    pub fn removed_attachments(&self) -> impl Iterator<Item = Attachment> {
        let changes = self.activity.iter().filter_map(|entry| entry.change(Field::Attachments));
        changes.filter_map(|change| Attachment::deserialize(&change.from).ok())
    }

    pub(super) fn retain_attachments(&mut self, stays: impl Fn(&Attachment) -> bool) {
        if !self.attachments().iter().all(&stays) {
            let rest: Vec<_> =
                self.attachments().iter().filter(|held| stays(held)).cloned().collect();
            self.attachments = (!rest.is_empty()).then_some(rest).into();
        }
    }
}

impl Board {
    /// By its id, bare or as Markdown has it.
    pub fn attachment(&self, typed: &str) -> Result<(Slot, &Attachment)> {
        let id = Id::from(typed.trim().trim_start_matches("attachment:"));
        let found = self.index.attachments.get(id.clone()).find_map(|slot| {
            Some((slot, self[slot].attachments().iter().find(|held| held.id == id)?))
        });
        found.ok_or_else(|| {
            let problem = format!("attachment not found: {}", text::excerpt(typed));
            Error::new(Code::AttachmentNotFound, problem)
                .advising(" (use an id from a ticket's attachments)")
        })
    }
}
